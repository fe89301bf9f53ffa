"""The study's figure."""

import textwrap
from pathlib import Path
from typing import Any

import numpy as np

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import NEUTRALS
from opgd.replication.outputs.labels import company_labels, thousands
from opgd.replication.outputs.style import GUIDE, new_figure, save
from opgd.replication.paper.published import LEARNERS
from opgd.replication.studies.market_plots import name_rows, note
from opgd.replication.studies.routes import FINDINGS, lead
from opgd.tables import read_csv


def draw(findings: Path, verdicts: Path, route_share: float, figure: Paths) -> dict[str, Any]:
    found = storage.load(findings)
    ran, tally = found["ran"], found["tally"]
    drawing, _ = new_figure(height=5.4)
    drawing.clear()
    panels = drawing.subplot_mosaic("aa;bc", height_ratios=[1, 1.6])
    shares, leads, costs = panels.values()
    first, second = (name.replace("\n", " ") for name in company_labels(found["companies"], 28))
    scale = found["count_scale"]
    shares.set_title(f"(a) {tally}" + f".\nAll counts are multiplied by {scale:.4g}" * (scale != 1))
    leads.set_title(textwrap.fill(f"(b) {second}'s revenue less {first}'s", 40))
    costs.set_title("(c) Social cost")
    if not ran:
        for ax in (shares, leads, costs):
            note(ax, "No route has enough rides. The table gives each one's count.")
        return save(drawing, figure, found["data"])

    for height, (finding, claim) in enumerate(zip(FINDINGS, read_csv(verdicts), strict=True)):
        shares.barh(height, 100, 0.36, color="0.88")
        shares.barh(height, 100 * claim["measured"], 0.36, color=NEUTRALS[2])
        if claim["lower"] != "":
            shares.hlines(height, 100 * claim["lower"], 100 * claim["upper"], "black", lw=1)
        count = sum(row[finding] for row in ran)
        text = f"{FINDINGS[finding][1].format(first, second)}: {count} of {len(ran)}"
        shares.text(0.5, height - 0.22, text, va="bottom", fontsize=7.5)
    name_rows(shares, [""] * len(FINDINGS))
    shares.set(ylim=(len(FINDINGS) - 0.6, -0.7), yticks=[])
    shares.axvline(100 * route_share, **GUIDE)
    shares.set(xlim=(0, 100), xlabel="Share of the routes run (%)")

    points = [[lead(row, learner) for learner in LEARNERS] for row in ran]
    _, high = _scatter(leads, points, [row["second_earns_more"] for row in ran])
    leads.fill([0, high, high, 0], [0, 0, high, high], color=NEUTRALS[1], alpha=0.1, lw=0)
    points = [[row[f"{learner}_social_cost"] for learner in LEARNERS] for row in ran]
    low, high = _scatter(costs, points, [row["kernel_costs_less"] for row in ran])
    costs.fill([low, high, high], [low, low, high], color=NEUTRALS[1], alpha=0.1, lw=0)
    drawing.legend(*costs.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return save(drawing, figure, found["data"])


def _scatter(ax: Any, points: Any, holds: Any) -> tuple[float, float]:
    """A dot for each route, on equal axes that include zero. Returns their limits."""
    points, holds = np.array(points), np.array(holds)
    ax.scatter(*points[holds].T, 16, NEUTRALS[1], linewidth=0, label="Route where the claim holds")
    ax.scatter(*points[~holds].T, 16, "0.3", marker="x", lw=0.8, label="Route where it fails")
    low, high = min(points.min(), 0), max(points.max(), 0)
    margin = 0.12 * (high - low) or 1
    limits = low - margin, high + margin
    ax.set(xlim=limits, ylim=limits, xlabel="Under linear OPGD", ylabel="Under kernel OPGD")
    ax.locator_params(nbins=5)
    thousands(ax.xaxis, ax.yaxis)
    return limits
