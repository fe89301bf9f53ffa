"""The study's numbers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.integrate import cumulative_trapezoid

from opgd.arrays import Array
from opgd.games.markov import TRUE_WEIGHTS, regression_risk
from opgd.replication.experiments.batches import (
    Batch,
    Batches,
    curve_rows,
    series_of,
    squared_error,
)
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.studies.dfo import absolute_risk
from opgd.run.statistics import Curve, log_slope
from opgd.schedules import PowerLaw
from opgd.tables import read_csv, write_csv

Quantity = Callable[[Batch], Array]


def compute(
    batches: Paths, runs: dict[str, Any], seed: int, resamples: int, table: Path, findings: Path
) -> None:
    """`runs` has the game, learner and measure of each run."""
    read = Batches(batches, seed, resamples)
    problems = {"pricing": _pricing_gradient, "regression": _risk, "absolute": _smoothed_gradient}
    curves: dict[str, dict[str, Curve]] = {problem: {} for problem in problems}
    over_epochs, rows = {}, []
    for problem, quantity in problems.items():
        for series, run in series_of(runs, f"dfo_{problem}").items():
            curve = curves[problem][series] = read.curve(run, partial(quantity, runs[run]))
            rows += curve_rows(curve, "samples", problem=problem, series=series)
            if runs[run]["measure"] and problem != "regression":
                over_epochs[run] = _mean_over_epochs(read, run, partial(quantity, runs[run]))
    write_csv(table, rows)
    last = list(series_of(runs, "dfo_absolute").values())[-1]
    radius = PowerLaw(**runs[last]["learner"]["radius"])
    theta, epochs = read.final_actions(last).mean(axis=0), over_epochs[last].iterations
    storage.save(
        findings,
        curves=curves,
        over_epochs=over_epochs,
        published=read_csv(Path(__file__).with_name("published_dfo.csv")),
        least_risk=regression_risk(TRUE_WEIGHTS / 2),
        radius_power=radius.power,
        bias_slope=_bias_slope(theta, radius, epochs),
    )


def _pricing_gradient(run: dict[str, Any], batch: Batch) -> Array:
    return (2 * run["game"]["sensitivity"]) ** 2 * squared_error(batch)


def _risk(run: dict[str, Any], batch: Batch) -> Array:
    return regression_risk(batch["actions"])


def _smoothed_gradient(run: dict[str, Any], batch: Batch) -> Array:
    radius = PowerLaw(**run["learner"]["radius"])(batch["measures"])
    return np.square(absolute_risk.smoothed(batch["actions"], radius)[1]).sum(axis=-1)


def _mean_over_epochs(read: Batches, run: str, quantity: Quantity) -> Curve:
    epochs = next(read.of(run))["measures"][0]
    curve = read.curve(run, lambda batch: _running_mean(quantity(batch), epochs))
    return replace(curve, iterations=epochs)


def _bias_slope(theta: Array, radius: PowerLaw, epochs: Array) -> float:
    """Of the smoothing's mean bias at θ, over the last tenfold of the epochs."""
    gap = np.abs(absolute_risk.smoothed(theta, radius(epochs))[0] - absolute_risk.exact(theta)[0])
    late = epochs >= epochs[-1] / 10
    return float(log_slope(epochs[late], _running_mean(gap, epochs)[late]))


def _running_mean(values: Array, epochs: Array) -> Array:
    """The mean over epochs 1 to T, by the trapezoid rule on the recorded ones."""
    return (values[..., :1] + cumulative_trapezoid(values, epochs, initial=0)) / epochs
