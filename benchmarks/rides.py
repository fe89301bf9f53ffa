"""Counting a ride file, against pandas.read_csv with usecols and a group-by.

The baselines do less: neither checks each row's width or cleans names and prices, and the first
does not drop repeated ids. Run as a script, this also prints the peak memory.
"""

import runpy
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from opgd.replication.rideshare.count import count_rides

RIDE_FILES = runpy.run_path(str(Path(__file__).parents[1] / "tests/support/ride_files.py"))
COLUMNS = ["source", "destination", "cab_type", "price"]


def ours(path: Path) -> int:
    return count_rides("file", [path], RIDE_FILES["MARKET"], {})[0]["rides"].sum()


def with_pandas(path: Path) -> int:
    return pd.read_csv(path, usecols=COLUMNS).groupby(COLUMNS).size().sum()


def with_pandas_and_ids(path: Path) -> int:
    rides = pd.read_csv(path, usecols=[*COLUMNS, "id"]).drop_duplicates("id")
    return rides.groupby(COLUMNS).size().sum()


BASELINES = {
    "pandas read_csv and groupby": with_pandas,
    "pandas with drop_duplicates": with_pandas_and_ids,
}


def _files() -> Iterator[tuple[str, Path]]:
    for rows in (7_000, RIDE_FILES["FULL_SIZE"]):
        with tempfile.TemporaryDirectory() as folder:
            RIDE_FILES["write_rides"](path := Path(folder) / "rides.csv", rows)
            yield f"count {rows:,} rides of 57 columns", path


def cases() -> Iterator[tuple[str, str, float, float]]:
    """Yield the case, the baseline's name, our seconds and the baseline's seconds."""
    for case, path in _files():
        for name, seconds in _best_seconds(path).items():
            yield case, name, *seconds


def _best_seconds(path: Path) -> dict[str, tuple[float, float]]:
    methods = [ours, *BASELINES.values()]
    if len({method(path) for method in methods}) > 1:  # also warms up imports and the file cache
        raise RuntimeError("The methods count different numbers of rides.")
    # Taking turns spreads any other load on the machine over all.
    rounds = [[timeit.timeit(lambda m=m: m(path), number=1) for m in methods] for _ in range(5)]
    own, *others = map(min, zip(*rounds, strict=True))
    return {name: (own, other) for name, other in zip(BASELINES, others, strict=True)}


def _peak_megabytes(path: Path) -> float:
    """Of a new process that counts the file, imports included. Linux only."""
    code = (
        f"import runpy; runpy.run_path({__file__!r})['ours']({str(path)!r}); "
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    return int(subprocess.check_output([sys.executable, "-c", code])) * 1024 / 1e6


if __name__ == "__main__":
    for case, path in _files():
        print(f"{case}: {_peak_megabytes(path):.0f} MB at most")
        for name, (own, other) in _best_seconds(path).items():
            print(f"  {own:.3f} s, {other / own:.2f} times the speed of {name} ({other:.3f} s)")
