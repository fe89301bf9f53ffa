"""Means over seeds with their bootstrap, in memory that does not grow with the seeds."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.errors import InputError

CHUNK = 200  # seeds summed at a time; being fixed, it makes the bits independent of batching


@dataclass(frozen=True)
class Curve:
    """A quantity's mean over `seeds` at each iteration, and that mean in bootstrap resamples."""

    iterations: Any
    mean: Array
    resamples: Array
    seeds: int

    def band(self, level: float = 0.95) -> tuple[Array, Array]:
        """Percentile limits of the mean."""
        return interval(self.resamples, level)

    def columns(self, along: str = "iteration", level: float = 0.95) -> dict[str, Any]:
        """As the columns `along, mean, lower, upper` of a table."""
        lower, upper = self.band(level)
        return {along: self.iterations, "mean": self.mean, "lower": lower, "upper": upper}

    def at(self, iteration: int) -> tuple[float, Array]:
        """The mean at a recorded iteration, and its resamples."""
        column = self.iterations.tolist().index(iteration)
        return float(self.mean[column]), self.resamples[:, column]

    def slope(self, first: float, last: float) -> tuple[float, Array]:
        """The least-squares slope of log mean on log iteration, and its resamples."""
        inside = (self.iterations >= max(first, 1)) & (self.iterations <= last)
        if inside.sum() < 2:
            raise InputError(f"fewer than two iterations are recorded from {first:g} to {last:g}")
        slopes = log_slope(
            self.iterations[inside], np.vstack([self.mean, self.resamples])[:, inside]
        )
        return float(slopes[0]), slopes[1:]


def log_slope(iterations: Any, values: Any) -> Any:
    """The slope of log values on log iterations, along the last axis."""
    centred = np.log(iterations) - np.log(iterations).mean()
    floored = np.maximum(values, np.finfo(float).tiny)  # a run can sit exactly on its target
    return (np.log(floored) * centred).sum(axis=-1) / (centred * centred).sum()


def interval(resamples: Any, level: float = 0.95) -> tuple[Any, Any]:
    if not 0 < level < 1:
        raise InputError(f"a confidence level lies between 0 and 1, not at {level!r}")
    lower, upper = np.quantile(resamples, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return lower, upper


def bootstrap(
    iterations: Any, rows: Iterable[Array], seeds: int, resamples: int = 1000, seed: Any = 0
) -> Curve:
    """Summarise `rows`, one for each of the `seeds`, reading them only once."""
    rng, stream = np.random.default_rng(seed), iter(rows)
    total, sums = np.zeros(len(iterations)), np.zeros((resamples, len(iterations)))
    unplaced = np.full(resamples, seeds)
    for left in range(seeds, 0, -CHUNK):
        chunk = np.array(list(itertools.islice(stream, min(CHUNK, left))))
        if len(chunk) != min(CHUNK, left):
            raise InputError(f"expected {seeds} seeds, but found {seeds - left + len(chunk)}")
        # A multinomial over all the seeds, drawn a chunk at a time.
        placed = rng.binomial(unplaced, len(chunk) / left)
        counts = rng.multinomial(placed, np.full(len(chunk), 1 / len(chunk)))
        unplaced -= placed
        total += chunk.sum(axis=0)
        sums += np.einsum("rs,st->rt", counts.astype(float), chunk)  # BLAS's bits vary with threads
    return Curve(np.asarray(iterations), total / seeds, sums / seeds, seeds)


def resampled_mean(values: Any, resamples: int, seed: Any) -> tuple[Any, Array]:
    """The mean of a number or a vector for each seed, and that mean in bootstrap resamples."""
    rows = np.reshape(values, (len(values), -1))
    curve = bootstrap(range(rows.shape[1]), rows, len(rows), resamples, seed)
    return curve.at(0) if np.ndim(values) == 1 else (curve.mean, curve.resamples)
