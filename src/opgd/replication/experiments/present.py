"""The step that writes the figure and the tables of an experiment that a user added."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from opgd.comparison.summary import distinct
from opgd.replication.experiments import summary_table
from opgd.replication.experiments.batches import Batches, curve_rows, read_summaries
from opgd.replication.experiments.figure import Line, draw
from opgd.replication.locations import Paths
from opgd.replication.outputs.style import save
from opgd.tables import Row, select, write_csv

#: The columns of the curves' table that only a comparison has.
OF_COMPARISONS = ("setting", "game", "metric")


def present(
    summaries: Paths,
    batches: Paths,
    labels: Mapping[str, Mapping[str, str]],
    learners: Mapping[str, str],
    along: str | None,
    seed: int,
    resamples: int,
    table: Path,
    summary: Paths,
    figure: Paths,
) -> Any:
    """By run, `labels` has its series, label, setting, variant and stage, and `learners` the class
    of its learner. `along` is None unless the experiment is a comparison.
    """
    found = read_summaries(summaries)
    # A tuned run has the setting of the run that it chose.
    names = {
        run: {**own, "setting": labels[found.get(run, {}).get("tuned") or run]["setting"]}
        for run, own in labels.items()
    }
    rows, lines = [], []
    for run, own in found.items():
        curve = _curve_rows(own, names[run], along or "iteration")
        rows += curve
        drawn = _worth_drawing(own, curve, along) if own["curve"] else []
        lines.append(
            Line(
                series=names[run]["series"],
                label=names[run]["label"],
                setting=names[run]["setting"],
                panel=names[run]["variant"] if along else "",
                learner=learners[run],
                origin=own["origin"],
                warns=bool(own["warning"]),
                points=select(drawn) if drawn else None,
            )
        )
    write_csv(table, rows, [name for name in rows[0] if along or name not in OF_COMPARISONS])
    metric = rows[0]["metric"]
    summary_table.write(summary, Batches(batches, seed, resamples), names, metric)
    rides = next(filter(None, (own["rides"] for own in found.values())), None)
    facts = {"metric": metric, "estimates": sorted({o["estimated"] for o in found.values()} - {""})}
    return save(draw(lines, metric, along or "iteration"), figure, rides) | facts


def _worth_drawing(summary: Mapping[str, Any], rows: list[Row], along: str | None) -> list[Row]:
    """While a learner waits for its batch nothing moves, so only its updates are joined."""
    if along == "samples":
        updates = summary["curve"].iterations[distinct(summary["samples"])]
        has_moved = np.diff(updates, prepend=0) > 0
        moved = [*itertools.compress(rows[:-1], has_moved), rows[-1]]
        rows = moved if len(moved) > 1 else rows
    return rows[:-1] if summary["origin"] == "last action" else rows  # its last is 0


def _curve_rows(summary: Mapping[str, Any], names: Mapping[str, str], along: str) -> list[Row]:
    """A run that diverged has one row, without numbers."""
    first = {"series": names["series"], "setting": names["setting"], "game": names["variant"]}
    first |= {"metric": summary["metric"], "distance_from": summary["origin"]}
    notes = {"data": summary["rides"] or "simulated", "warning": summary["warning"]}
    if (curve := summary["curve"]) is None:
        return [first | dict.fromkeys((along, "mean", "lower", "upper", "seeds")) | notes]
    counts = summary["samples"] if along == "samples" else curve.iterations
    rows = curve_rows(replace(curve, iterations=counts), along, **first)
    return [rows[place] | notes for place in distinct(counts)]
