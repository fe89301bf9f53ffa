"""The numbers that test each proposed cause of a difference from the paper."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.replication.experiments.batches import Batches, curve_rows, series_of
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.verdicts import with_published_error
from opgd.replication.paper.curve_claims import published_errors
from opgd.replication.paper.curves import panel_curves
from opgd.replication.paper.published import dense_curve, published_numbers
from opgd.run.statistics import Curve, bootstrap, interval
from opgd.tables import select, write_csv

CENTRE = 0.5  # both coordinates of the cosine game's equilibrium
IN_A_CORNER = 0.01  # the distance from it along each axis
#: Each slip's run, the series of Figure 2b that it is like, and its gradient in place of 2x − 1.
SLIPS = {
    "linear_no_constant": ("linear_opgd", "2x"),
    "linear_no_term": ("linear_opgd", "0"),
    "agm_plus": ("agm", "2x + 1"),
    "agm_reversed": ("agm", "1 - 2x"),
}


def compute(
    summaries: Paths,
    batches: Paths,
    panels: dict[str, list[str]],
    level: float,
    seed: int,
    resamples: int,
    table: Path,
    evidence: Path,
) -> None:
    """`summaries` are those of the panels' runs, and `batches` those of the explanations'."""
    curves, runs = panel_curves(summaries, panels), Batches(batches, seed, resamples)
    ran = series_of(runs.paths, "explanations")
    slips = {name: _slip(runs, name) for name in SLIPS if name in ran}
    others = {name: runs.curve(ran[name]) for name in ("agm_long", "tilted") if name in ran}
    stated = {series: curves["2b", series] for series in ("linear_opgd", "agm")}
    seeds = _seeds(curves["2a", "linear_opgd"], level)
    drawn = {name: slip["curve"] for name, slip in slips.items()} | others
    drawn |= {"linear": curves["2a", "linear_opgd"], "cosine": curves["1b", "kernel_opgd"]}
    drawn |= {f"{series}_as_stated": curve for series, curve in stated.items()}
    rows = [row for name, curve in drawn.items() for row in curve_rows(curve, series=name)]
    rows += [
        {"series": "published_over_ours", "iteration": t, "mean": ratio}
        | dict.fromkeys(("lower", "upper", "seeds"))
        for t, ratio in zip(seeds["iterations"], np.exp(seeds["log_ratio"]), strict=True)
    ]
    write_csv(table, rows)
    storage.save(
        evidence,
        seeds=seeds,
        slips=slips,
        curves=drawn,
        stated_miss=miss(stated["linear_opgd"], "linear_opgd"),
    )


def published_plateau(series: str) -> tuple[Array, Array]:
    """All the points that were read from a curve of Figure 2b."""
    if series == "agm":
        iterations, errors = published_errors("2b", series)
        return np.array(iterations), errors
    points = select(dense_curve("2b"))
    return np.array(points["iteration"]), np.array(points["squared_error"])


def _logs_at(curve: Curve, iterations: Array) -> Array:
    """Of the mean, then of each resample; interpolated on log-log axes."""
    logs = np.log(np.maximum(np.vstack([curve.mean, curve.resamples]), np.finfo(float).tiny))
    return np.array([np.interp(np.log(iterations), np.log(curve.iterations), row) for row in logs])


def miss(curve: Curve, series: str) -> float:
    """The largest relative gap to that curve of Figure 2b."""
    iterations, errors = published_plateau(series)
    return float(np.abs(np.exp(_logs_at(curve, iterations)[0]) / errors - 1).max())


def _slip(runs: Batches, name: str) -> dict[str, Any]:
    """A few seeds of linear OPGD stick in a corner, which a figure of 20 seeds may well lack."""
    run, series = f"explanations/{name}", SLIPS[name][0]
    offsets = runs.each_seed(run, "actions") - CENTRE
    cornered = (np.abs(offsets[:, -1]) > CENTRE - IN_A_CORNER).all(axis=1)
    kept = offsets if series == "agm" or cornered.all() else offsets[~cornered]
    iterations, errors = next(runs.of(run))["iterations"], np.square(kept).sum(axis=-1)
    curve = bootstrap(iterations, errors, len(kept), runs.resamples, [runs.seed, *run.encode()])
    return {"curve": curve, "cornered": cornered.mean(), "miss": miss(curve, series)}


def _seeds(ours: Curve, level: float) -> dict[str, Any]:
    """How many seeds the published linear curve behaves like: a mean of few wanders more."""
    first, second = (
        dict(zip(*published_errors(p, "linear_opgd"), strict=True)) for p in ("1a", "2a")
    )
    points = select(dense_curve("1a"))
    iterations = np.array(points["iteration"])
    logs = _logs_at(ours, iterations)
    log_ratio, by_seeds = np.log(points["squared_error"]) - logs[0], {}
    for panel in ("1a", "2a"):
        seeds = published_numbers()["seeds"][panel]["linear_opgd"]
        noise = with_published_error(logs[1:] - logs[0], ours.seeds, seeds)
        by_seeds[panel] = {
            "seeds": seeds,
            "wander": interval(noise.std(axis=1), level),
            "shift": interval(noise.mean(axis=1), level),
            "band": interval(noise, level),
        }
    return {
        "panels_gap": max(abs(first[t] / second[t] - 1) for t in first.keys() & second.keys()),
        "iterations": iterations,
        "log_ratio": log_ratio,
        "as_captioned": by_seeds,
    }
