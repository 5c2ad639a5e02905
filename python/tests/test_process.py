"""Threads, signals, forks and the command."""

import ast
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

import pycollinear as pc
from conftest import COMMAND, collinear, collinear_rows

STUDY = 'replications = 100\ndesign = { n = 20, p = 3, correlation = 0.5 }\nestimator = [{ method = "ols" }]'


def run_script(script):
    """The limit on time only turns a hang into a failure."""
    script = f"import pycollinear as pc\nfrom conftest import *\n{script}"
    options = {"cwd": Path(__file__).parent, "capture_output": True, "text": True, "timeout": 300}
    done = subprocess.run([sys.executable, "-c", script], check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_fork_after_a_fit_works():
    script = """
import multiprocessing
def work(rows):
    model = pc.PLS().fit(*collinear_rows(rows, 4))
    page = pc.compare(houses(40), "price")._repr_html_()
    return model.predict_interval(np.ones((1, 4))).tolist(), page
here = [work(30), work(20_000)]
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map(work, [30, 20_000]) == here)
"""
    assert run_script(script) == "True\n"


@pytest.mark.parametrize(
    "job",
    [
        "pc.simulate({'replications': 10**9, 'design': design, 'estimator': [{'method': 'pls'}]})",
        "pc.compare(pd.DataFrame(x).assign(y=y), 'y', repeats=1000, folds=100)",
        "pc.PLS('loo').fit(x, y)",
    ],
    ids=["simulate", "compare", "estimator"],
)
def test_ctrl_c_stops_a_long_job(job):
    script = f"""
import _thread, threading
x, y = collinear_rows(4000, 300)
design = {{'n': 100, 'p': 20, 'correlation': 0.5}}
pc.Ridge, pc.compare
threading.Timer(0.5, _thread.interrupt_main).start()
try:
    {job}
except KeyboardInterrupt:
    print(pc.Ridge(0.1).fit(x, y).coef_.shape)
"""
    assert run_script(script) == "(300,)\n"


@pytest.mark.parametrize(
    ("job", "is_terminal", "is_shown"),
    [
        ("pc.compare(frame, 'y', repeats=1000)", False, True),
        ("pc.compare(frame, 'y', repeats=1000, progress=False)", True, False),
        ("pc.fit(frame, 'y', method='pls', components='loo', progress=True)", False, True),
        ("pc.PLS('loo').fit(x, y)", True, True),
        ("pc.PLS('loo').fit(x, y)", False, False),
    ],
)
def test_long_work_shows_its_progress_where_that_is_wanted(job, is_terminal, is_shown):
    script = f"""
import _thread, io, sys, threading
x, y = collinear_rows(4000, 300)
frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
pc.PLS, pc.compare
class Screen(io.StringIO):
    def isatty(self):
        return {is_terminal}
    def flush(self):
        if "%" in self.getvalue().split("\\r")[-1] and "Reading" not in self.getvalue()[-60:]:
            raise KeyboardInterrupt
sys.stderr = Screen()
if not {is_shown}:
    threading.Timer(1.5, _thread.interrupt_main).start()
try:
    {job}
except KeyboardInterrupt:
    print(ascii(sys.stderr.getvalue()))
"""
    written = ast.literal_eval(run_script(script))
    assert re.search(r"\] \d+%, [\dhms ]+ (left|so far) *\r +\r$", written) if is_shown else written == ""


def test_other_threads_run_during_a_fit():
    (x, y), model, seen = collinear_rows(20_000, 60), pc.PLS(), []
    model.fit(x[:50], y[:50])
    gate = threading.Event()
    other = threading.Thread(target=lambda: (gate.wait(), seen.append(hasattr(model, "coef_"))))
    interval = sys.getswitchinterval()
    other.start()
    # The other thread now gets the GIL only if this one gives it up.
    sys.setswitchinterval(1000)
    try:
        gate.set()
        model.fit(x, y)
    finally:
        sys.setswitchinterval(interval)
    other.join()
    assert seen == [False]


def test_threads_share_a_model():
    x, y = collinear_rows(3000, 10)
    model = pc.PLS().fit(x, y)
    with ThreadPoolExecutor(4) as threads:
        for intervals in threads.map(model.predict_interval, [x] * 8):
            assert_array_equal(intervals, pc.PLS().fit(x, y).predict_interval(x))


def test_the_command_has_the_programs_exit_statuses():
    assert collinear("--version") == f"collinear {pc.__version__}\n"
    assert "cannot be read" in collinear("fit", "absent.csv", "-y", "y", status=1)
    assert "Usage" in collinear("fit", status=2)


def test_the_command_imports_nothing_heavy():
    script = "import sys, pycollinear._command; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_cluster_scripts_start_the_command_and_not_python(tmp_path):
    (tmp_path / "study.toml").write_text(STUDY)
    collinear("slurm", tmp_path / "study.toml", "--out", tmp_path / "job", "--shards", 2)
    assert any(f"{COMMAND} simulate" in script.read_text() for script in (tmp_path / "job").glob("*.s*"))
