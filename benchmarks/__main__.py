"""Run the named groups, or all, and write results/benchmarks.csv. Linux only."""

import importlib
import os
import subprocess
import sys
import warnings
from pathlib import Path

from opgd.errors import ConvergenceWarning
from opgd.tables import write_csv

#: The cores that each group may use.
GROUPS = {"learners": 1, "batches": 1, "equilibrium": 1, "rides": 1, "commands": 2}
COLUMNS = ("case", "baseline", "ours_s", "baseline_s", "speedup")


def run_group(group):
    """In a process of its own, confined to its cores before any library starts threads."""
    cores = sorted(os.sched_getaffinity(0))[: GROUPS[group]]
    with subprocess.Popen(
        [sys.executable, "-m", "benchmarks", "--inside", group],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    ) as process:
        for line in process.stdout:
            case, baseline, *times = line.split("\t")
            ours, theirs = map(float, times)
            print(f"{case:58} {ours:9.3g} s  {theirs / ours:7.1f} x {baseline}", flush=True)
            numbers = (float(f"{value:.3g}") for value in (ours, theirs, theirs / ours))
            yield dict(zip(COLUMNS, (case, baseline, *numbers), strict=True))
    if process.returncode:
        sys.exit(f"the group {group} failed")


if sys.argv[1:2] == ["--inside"]:
    warnings.simplefilter("ignore", ConvergenceWarning)  # these runs are only timed
    for measured in importlib.import_module(f"benchmarks.{sys.argv[2]}").cases():
        print(*measured, sep="\t", flush=True)
elif unknown := set(sys.argv[1:]) - GROUPS.keys():
    sys.exit(f"there is no group {', '.join(unknown)}; there are {', '.join(GROUPS)}")
else:
    rows = [row for name in sys.argv[1:] or GROUPS for row in run_group(name)]
    write_csv(Path("results/benchmarks.csv"), rows)
