"""The table and figure of an experiment that a user added."""

import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from opgd.replication.experiments.batches import curve_rows, read_summaries
from opgd.replication.locations import Paths
from opgd.replication.outputs.colours import looks
from opgd.replication.outputs.labels import literal
from opgd.replication.outputs.style import ERROR_LABEL, new_figure, save
from opgd.run.plotting import draw_band
from opgd.tables import select, write_csv

LABELS = {
    "equilibrium": ERROR_LABEL,
    "nearest equilibrium": f"{ERROR_LABEL}, to the nearest equilibrium",
    "last action": r"Mean of $\|x^t - x^T\|^2$ (no known equilibrium)",
}


def present(
    summaries: Paths,
    labels: Mapping[str, str],
    learners: Mapping[str, str],
    table: Path,
    figure: Paths,
) -> Any:
    """`labels` has the legend's entry for each run, and `learners` the class of its learner."""
    rows, rides = [], None
    drawing, (ax,) = new_figure(height=3.4)
    for run, summary in read_summaries(summaries).items():
        (experiment, series), curve = run.split("/"), summary["curve"]
        origin = "equilibrium" if summary["from_equilibrium"] else "last action"
        origin = "nearest equilibrium" if summary["several_equilibria"] else origin
        rides = summary["rides"] or rides
        own = curve_rows(curve, series=series, distance_from=origin)
        label = f"{literal(textwrap.fill(labels[run], 32), series)}, {curve.seeds:,} seeds"
        label += " (unstable)" * bool(summary["warning"])
        draw_band(
            ax,
            select(own[:-1] if origin == "last action" else own),
            label=label,
            **looks(learners)[run],
        )
        ax.set(ylabel=LABELS[origin], title=experiment)
        notes = {"data": summary["rides"] or "simulated", "warning": summary["warning"]}
        rows += [row | notes for row in own]
    ax.set(xscale="log", yscale="log", xlabel="Iteration $t$")
    drawing.legend(loc="outside right center")
    write_csv(table, rows)
    return save(drawing, figure, rides)
