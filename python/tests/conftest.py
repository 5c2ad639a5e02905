import json
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

COMMAND = Path(sysconfig.get_path("scripts")) / "collinear"


def collinear(*arguments, status=0):
    """What the command that came with the package prints."""
    done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done.stdout if status == 0 else done.stderr


def collinear_json(*arguments):
    return json.loads(collinear(*arguments, "--format", "json"))


def collinear_rows(rows, columns, seed=0):
    """Predictors that are correlated by 0.9 and differ in their units, and a response."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(rows, columns)) + 3 * rng.normal(size=(rows, 1))
    return 5 + z * rng.uniform(0.1, 10, columns), z @ rng.normal(size=columns) + 4 * rng.normal(size=rows)


def houses(rows, seed=0):
    """A frame with a date, an identifier, a category, a truth value, weights and gaps."""
    rng = np.random.default_rng(seed)
    area = rng.uniform(40, 200, rows)
    frame = pd.DataFrame(
        {
            "id": np.arange(rows) + 1,
            "sold": pd.Timestamp("2001-01-01") + pd.to_timedelta(np.arange(rows), unit="D"),
            "area": area,
            "rooms": area / 25 + rng.normal(0, 0.4, rows),
            "zone": rng.choice(["north", "east", "south"], rows),
            "garden": rng.random(rows) < 0.4,
            "w": rng.uniform(0.5, 2, rows),
        }
    )
    frame["price"] = 90 + 2 * area + 15 * (frame.zone == "south") + 9 * frame.garden + rng.normal(0, 12, rows)
    frame.loc[[3, 17], "rooms"] = np.nan
    frame.loc[8, "zone"] = None
    return frame


@pytest.fixture
def frame():
    return houses(120)


@pytest.fixture
def file(frame, tmp_path):
    frame.to_csv(tmp_path / "houses.csv", index=False)
    return tmp_path / "houses.csv"
