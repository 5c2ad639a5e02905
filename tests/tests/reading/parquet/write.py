"""Writes the Parquet files in this folder, and the same rows as CSV. Needs pandas, polars and pyarrow."""

from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pandas as pd
import polars as pl

folder, rows = Path(__file__).parent, range(12)
columns = {
    "y": [round(0.7 * i + (i * i) % 5 + 0.25, 2) for i in rows],
    "x": [None if i == 3 else (7 * i) % 11 + 0.5 for i in rows],
    "count": [None if i == 5 else (5 * i) % 7 for i in rows],
    "price": [Decimal((37 * i) % 23 - 9) / 100 for i in rows],
    "size": [["large", "small", "medium"][i % 3] for i in rows],
    "wet": [i % 4 == 1 for i in rows],
    "day": [date(2024, 1, 1) + timedelta(days=(5 * i) % 12) for i in rows],
    "id": [2**60 + i for i in rows],
}
lists = [[i, i] for i in rows]
pl.DataFrame(columns).write_csv(folder / "rows.csv")
frame = pl.DataFrame({**columns, "tags": lists}).with_columns(pl.col("size").cast(pl.Categorical))
frame.write_parquet(folder / "polars.parquet", row_group_size=5)

frame = pd.DataFrame({**columns, "tags": lists}, index=[i * i for i in rows])
frame["size"] = pd.Categorical(frame["size"], ["small", "medium", "large", "unused"])
frame["batch"] = pd.Categorical([10 * (i % 2) for i in rows])
frame["region"] = ["NA" if i < 6 else "EU" for i in rows]
frame["day"] = pd.to_datetime(frame["day"])
frame.to_parquet(folder / "pandas.parquet")

frame = pd.DataFrame({"y": columns["y"][:9]}, index=pd.RangeIndex(1990, 2008, 2, name="year"))
for frequency in ["Y", "Y-JUN", "Q", "Q-JAN", "2M", "W", "W-WED", "B", "D", "h", "min"]:
    periods = pd.period_range("1969-12-26", periods=3, freq=frequency).repeat(3)
    frame[frequency], frame[f"start of {frequency}"] = periods, periods.start_time
frame.to_parquet(folder / "periods.parquet")

frame = pd.DataFrame({"y": columns["y"], "days": [i * i / 4 for i in rows]})
for unit in ["s", "ms", "us", "ns"]:
    frame[unit] = pd.to_timedelta(frame["days"], unit="D").dt.as_unit(unit)
frame.to_parquet(folder / "durations_pandas.parquet")
pl.from_pandas(frame).write_parquet(folder / "durations_polars.parquet")
