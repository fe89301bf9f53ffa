"""Read the batches of seeds that make up runs, and summarise them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.run.statistics import Curve, bootstrap, interval

Batch = Mapping[str, Any]


def _run_of(path: Path | str) -> str:
    """A run's files lie in the folder `experiment/series`, which is its name."""
    return "/".join(Path(path).parts[-3:-1])


def series_of(runs: Iterable[str], experiment: str) -> dict[str, str]:
    """Those of the runs that belong to the experiment, by their series."""
    return {run.split("/")[1]: run for run in runs if run.split("/")[0] == experiment}


def squared_error(batch: Batch) -> Array:
    """From the equilibrium or, where none is known, from each seed's own last action."""
    target = batch["equilibrium"] if "equilibrium" in batch else batch["actions"][:, -1:]
    return np.square(batch["actions"] - target).sum(axis=-1)


class Batches:
    """The batch files of some runs, in the order of their seeds.

    `seed` and `resamples` are those of the bootstrap.
    """

    def __init__(self, paths: Paths, seed: int = 0, resamples: int = 2000) -> None:
        self.seed, self.resamples = seed, resamples
        self.paths: dict[str, list[Path | str]] = {}  #: by run
        for path in paths:
            self.paths.setdefault(_run_of(path), []).append(path)

    def of(self, run: str) -> Iterator[Batch]:
        """One at a time, so that memory does not grow with the seeds."""
        for path in self.paths[run]:
            with np.load(path) as archive:
                yield dict(archive)

    def each_seed(self, run: str, name: str) -> Any:
        """One entry of every batch, joined."""
        parts = []
        for path in self.paths[run]:
            with np.load(path) as archive:
                parts.append(archive[name])
        return np.concatenate(parts)

    def final_actions(self, run: str) -> Array:
        return np.concatenate([batch["actions"][:, -1].copy() for batch in self.of(run)])

    def curve(self, run: str, quantity: Callable[[Batch], Array] = squared_error) -> Curve:
        """The mean and bootstrap of a quantity, which has a row for each of a batch's seeds."""
        first, seeds = next(self.of(run)), len(self.each_seed(run, "seeds"))
        rows = (row for batch in self.of(run) for row in quantity(batch))
        # Runs on one stream are resampled alike, so that comparisons between them stay paired.
        seed = [self.seed, *str(first["stream"]).encode()]
        return bootstrap(first["iterations"], rows, seeds, self.resamples, seed)


def summarise(batches: Paths, seed: int, resamples: int, summary: Path) -> None:
    """Write one run's mean squared error, with its bootstrap and the warnings of its seeds."""
    read = Batches(batches, seed, resamples)
    (run,) = read.paths
    first, doubts = next(read.of(run)), read.each_seed(run, "warnings").tolist()
    counted = Counter(filter(None, doubts))
    warning = f"{counted.total()} of {len(doubts)} seeds warn. {next(iter(counted), '')}"
    targets = read.each_seed(run, "equilibrium") if "equilibrium" in first else np.zeros(1)
    storage.save(
        summary,
        several_equilibria=not np.allclose(targets, targets[0], rtol=1e-4, atol=0),
        curve=read.curve(run),
        from_equilibrium="equilibrium" in first,
        rides=str(first["rides"]),
        warning=warning if counted else "",
    )


def read_summaries(paths: Paths) -> dict[str, Any]:
    """By run, what `summarise` wrote."""
    return {_run_of(path): storage.load(path) for path in paths}


def error_curves(summaries: Paths) -> dict[str, Curve]:
    return {run: summary["curve"] for run, summary in read_summaries(summaries).items()}


def curve_rows(curve: Curve, along: str = "iteration", **first: Any) -> list[dict[str, Any]]:
    """Rows of the columns in `first`, then `along, mean, lower, upper, seeds` (95% limits)."""
    columns = zip(curve.iterations.tolist(), curve.mean, *interval(curve.resamples), strict=True)
    return [
        first | {along: t, "mean": mean, "lower": lower, "upper": upper, "seeds": curve.seeds}
        for t, mean, lower, upper in columns
    ]
