"""Counting a ride file, against pandas.read_csv with usecols and a group-by.

The baseline does less: it does not drop repeated ids, check each row's width, or clean names and
prices.
"""

import runpy
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from opgd.replication.rideshare.count import count_rides

RIDE_FILES = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "support" / "ride_files.py"))
COLUMNS = ["source", "destination", "cab_type", "price"]


def cases() -> Iterator[tuple[str, str, float, float]]:
    """Yield the case, the baseline's name, our seconds and the baseline's seconds."""
    for rows in (7_000, RIDE_FILES["FULL_SIZE"]):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "rides.csv"
            RIDE_FILES["write_rides"](path, rows)
            seconds = _best_seconds(path)
        yield f"count {rows:,} rides of 57 columns", "pandas read_csv and groupby", *seconds


def _best_seconds(path: Path) -> tuple[float, float]:
    def ours() -> int:
        return count_rides("file", [path], RIDE_FILES["MARKET"], {})[0]["rides"].sum()

    def baseline() -> int:
        return pd.read_csv(path, usecols=COLUMNS).groupby(COLUMNS).size().sum()

    if ours() != baseline():  # also warms up imports and the file cache
        raise RuntimeError("The two methods count different numbers of rides.")
    # Taking turns spreads any other load on the machine over both.
    rounds = [[timeit.timeit(run, number=1) for run in (ours, baseline)] for _ in range(3)]
    return min(seconds[0] for seconds in rounds), min(seconds[1] for seconds in rounds)


if __name__ == "__main__":
    for case, baseline_name, ours_s, baseline_s in cases():
        print(f"{case}: {ours_s:.3f} s; {baseline_name}: {baseline_s:.3f} s")
