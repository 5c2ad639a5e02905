"""From a workbook or a Parquet file to a ridge fit, with polars and scikit-learn.

    python formats_sklearn.py FILE ROWS K

Writes ROWS rows of a response and 20 predictors to FILE, which ends in .xlsx or .parquet. Then prints the
seconds from that file to a fit, without Python's start-up and imports. K is the penalty on the correlation scale.
"""

import sys

import openpyxl
import polars as pl
import sklearn
from sklearn.linear_model import Ridge
from workload import best_seconds, sample

path, rows, k = sys.argv[1], int(sys.argv[2]), float(sys.argv[3])
is_workbook = path.endswith(".xlsx")
sklearn.set_config(assume_finite=True, skip_parameter_validation=True)


def write():
    x, y = sample(rows, 20, 0.1)
    frame = pl.DataFrame({"y": y.round(6), **{f"x{j + 1}": column.round(6) for j, column in enumerate(x.T)}})
    if not is_workbook:
        frame.write_parquet(path)
        return
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in [frame.columns, *frame.iter_rows()]:
        sheet.append(row)
    workbook.save(path)


def fit():
    frame = pl.read_excel(path) if is_workbook else pl.read_parquet(path)
    x, y = frame.drop("y").to_numpy(writable=True), frame["y"].to_numpy()
    x -= x.mean(0)
    x /= x.std(0) * rows**0.5
    Ridge(alpha=k, fit_intercept=False, copy_X=False, solver="cholesky").fit(x, y - y.mean())


write()
print(best_seconds(fit))
