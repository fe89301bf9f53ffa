"""Read the batches of seeds that make up runs, and summarise them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.comparison.trial import Trial, best
from opgd.errors import InputError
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


def scores(batch: Batch) -> Array:
    """The run's metric, by seed and recorded count."""
    return batch["scores"] if "scores" in batch else squared_error(batch)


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

    def curve(self, run: str, quantity: Callable[[Batch], Array] = scores) -> Curve:
        """The mean and bootstrap of a quantity, which has a row for each of a batch's seeds."""
        first, seeds = next(self.of(run)), len(self.each_seed(run, "seeds"))
        rows = (row for batch in self.of(run) for row in quantity(batch))
        # Runs on one stream are resampled alike, so that comparisons between them stay paired.
        seed = [self.seed, *str(first["stream"]).encode()]
        return bootstrap(self.counts(run, "iterations"), rows, seeds, self.resamples, seed)

    def counts(self, run: str, name: str) -> Any:
        """The most "iterations" or "samples" that any seed had at each recorded point."""
        return self.each_seed(run, name).reshape(len(self.paths[run]), -1).max(axis=0)

    def origin(self, run: str) -> str:
        """What its errors are measured from; nothing if it has none."""
        known, first = [], None
        for batch in self.of(run):
            if "diverged" in batch or "scores" in batch:
                return ""
            known.append("equilibrium" in batch)
            first = first or batch
        if not all(known):
            return "last action"
        if first and "estimated" in first:
            return "estimated equilibrium"
        targets = self.each_seed(run, "equilibrium")
        return (
            "nearest " * (not np.allclose(targets, targets[0], rtol=1e-4, atol=0)) + "equilibrium"
        )

    def trial(self, run: str, *names: Any) -> Trial:
        """With only each seed's last value. `names` are a trial's first fields."""
        ends, doubts = [], list[str]()
        for batch in self.of(run):
            if "diverged" in batch:
                return replace(Trial(*names), note=str(batch["diverged"]))
            ends.append(scores(batch)[:, -1:].copy())
            doubts += filter(None, batch["warnings"].tolist())
        found = {"values": np.concatenate(ends), "samples": self.counts(run, "samples")[-1:]}
        return replace(Trial(*names), **found, warnings=len(doubts), note=next(iter(doubts), ""))


def best_run(batches: Paths) -> str:
    """Of the runs with those batches, the one whose metric ends lowest."""
    read = Batches(batches)
    if "last action" in map(read.origin, read.paths):
        raise InputError(
            "tune needs an equilibrium to measure errors from, and none is known: state the "
            "game's, or set `metric: gain`"
        )
    return list(read.paths)[best([read.trial(run, run) for run in read.paths])]


def summarise(batches: Paths, seed: int, resamples: int, summary: Path) -> None:
    """Write the mean of one run's metric, with its bootstrap and the warnings of its seeds.

    A run that diverged has no `curve`.
    """
    read = Batches(batches, seed, resamples)
    (run,) = read.paths
    first, trial = next(read.of(run)), read.trial(run, run)
    found: dict[str, Any] = {"curve": None, "warning": f"It diverged. {trial.note}"}
    if trial.values is not None:
        warning = f"{trial.warnings} of {len(trial.values)} seeds warn. {trial.note}"
        found = {"curve": read.curve(run), "warning": warning if trial.warnings else ""}
        found["samples"] = read.counts(run, "samples")
    texts = {name: str(first.get(name, "")) for name in ("rides", "metric", "tuned", "estimated")}
    storage.save(summary, origin=read.origin(run), **found, **texts)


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
