"""The study's numbers."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.equilibrium import best_response_gain
from opgd.estimators.periodic_spline import PeriodicSpline
from opgd.games.synthetic import bernoulli
from opgd.replication.experiments.batches import Batches, curve_rows, error_curves
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.studies.readings import OTHER_READINGS
from opgd.tables import write_csv

STATED_EQUILIBRIUM = np.array([0.5, 0.5])


def compute(
    summaries: Paths,
    batches: Paths,
    kernel: dict[str, Any],
    seed: int,
    resamples: int,
    table: Path,
    findings: Path,
) -> None:
    """`kernel` is that of Figure 1b."""
    by_run = error_curves(summaries)
    by_run["readings/bernoulli_response"] = Batches(batches, seed, resamples).curve(
        "readings/bernoulli_response",
        lambda batch: np.square(batch["actions"] - STATED_EQUILIBRIUM).sum(axis=-1),
    )
    curves = {
        name: {"ours": by_run[f"figure{panel}/{series}"], "other": by_run[f"readings/{name}"]}
        for name, (_, panel, series) in OTHER_READINGS.items()
    }
    rows = [
        row
        for name, both in curves.items()
        for series, curve in both.items()
        for row in curve_rows(curve, reading=name, series=series)
    ]
    write_csv(table, rows)
    gain = best_response_gain(bernoulli(), STATED_EQUILIBRIUM).max()
    storage.save(findings, curves=curves, gain=gain, **_printed_sign(kernel["scale"], seed))


def _printed_sign(scale: float, seed: int) -> dict[str, float]:
    """The two signs give one product kernel, so there is no other run to make."""
    kernel, points = PeriodicSpline(2, scale), np.random.default_rng(seed).random((50, 2))
    first, second = (-kernel(axis[:, None], axis[:, None]) for axis in points.T)
    gap = np.abs(first * second - kernel(points, points)).max()
    return {"least_eigenvalue": np.linalg.eigvalsh(first)[0], "product_gap": gap}
