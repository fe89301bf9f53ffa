"""The study's figure."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.games.origins import ORIGINS, demand_table
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import COMPANIES, looks
from opgd.replication.outputs.labels import literal
from opgd.replication.outputs.style import new_figure, save
from opgd.replication.studies.curve_plots import draw_curve


def draw(
    findings: Path, labels: dict[str, str], learners: dict[str, str], figure: Paths
) -> dict[str, Any]:
    found = storage.load(findings)
    drawing, (errors, prices) = new_figure(1, 2, height=3.3)
    for run, curve in found["curves"].items():
        draw_curve(errors, curve, label=literal(labels[run], run), **looks(learners)[run])
    errors.set(
        title="(a) Distance from the Nash equilibrium",
        xlabel="Iteration $t$",
        ylabel="Relative squared error",
    )
    errors.legend(loc="lower left")

    table, equilibrium, learnt = demand_table(), found["equilibrium"], found["learnt"]
    companies = slice(0, ORIGINS), slice(ORIGINS, None)
    height = np.arange(ORIGINS)
    for own, colour, shift in zip(companies, COMPANIES, (-0.15, 0.15), strict=True):
        company, rows_at = table[own.start]["company"], height + shift
        prices.hlines(rows_at, equilibrium[own], learnt[own], color=colour, linewidth=0.8)
        prices.scatter(equilibrium[own], rows_at, 26, color=colour, label=f"{company}, Nash")
        prices.scatter(learnt[own], rows_at, 20, color=colour, marker="x", label=f"{company}, OPGD")
    prices.set_yticks(height, [row["origin"] for row in table[:ORIGINS]])
    prices.invert_yaxis()
    prices.set(title="(b) Price changes by origin", xlabel="Price change")
    prices.legend(
        loc="upper center", bbox_to_anchor=(0.4, -0.17), ncols=2, columnspacing=0.6, handletextpad=0
    )
    return save(drawing, figure)
