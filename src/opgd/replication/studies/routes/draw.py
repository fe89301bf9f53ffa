"""The study's figure."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.style import BLUE, GUIDE, SKY, new_figure, save
from opgd.replication.outputs.tables import read_csv
from opgd.replication.paper.published import LEARNERS
from opgd.replication.studies.market_plots import name_rows, note, short, thousands
from opgd.replication.studies.routes import FINDINGS, lead


def draw(findings: Path, verdicts: Path, route_share: float, figure: Paths) -> dict[str, Any]:
    found = storage.load(findings)
    ran, tally = found["ran"], found["tally"]
    drawing, _ = new_figure(height=5.0)
    drawing.clear()
    above, below = drawing.subfigures(2, height_ratios=[1, 1.75], squeeze=False).ravel()
    shares, (leads, costs) = above.subplots(), below.subplots(1, 2)
    first, second = map(short, found["companies"])
    scale = found["count_scale"]
    shares.set_title(f"(a) {tally}" + f"\nAll counts are multiplied by {scale:g}" * (scale != 1))
    leads.set_title(f"(b) {second}'s revenue less {first}'s")
    costs.set_title("(c) Social cost")
    if not ran:
        for ax in (shares, leads, costs):
            note(ax, "No route has enough rides. The table gives each one's count.")
        return save(drawing, figure, found["data"])

    labels = []
    for height, (finding, claim) in enumerate(zip(FINDINGS, read_csv(verdicts), strict=True)):
        shares.barh(height, 100, 0.6, color="0.88")
        shares.barh(height, 100 * claim["measured"], 0.6, color=SKY)
        if claim["lower"] != "":
            shares.hlines(height, 100 * claim["lower"], 100 * claim["upper"], "black", lw=1)
        count = sum(row[finding] for row in ran)
        labels.append(f"{FINDINGS[finding][1].format(first, second)}: {count} of {len(ran)}")
    name_rows(shares, labels)
    shares.axvline(100 * route_share, **GUIDE)
    shares.set(xlim=(0, 100), xlabel="Share of the routes run (%)")

    points = [[lead(row, learner) for learner in LEARNERS] for row in ran]
    _, high = _scatter(leads, points, [row["second_earns_more"] for row in ran])
    leads.fill([0, high, high, 0], [0, 0, high, high], color=BLUE, alpha=0.1, lw=0)
    points = [[row[f"{learner}_social_cost"] for learner in LEARNERS] for row in ran]
    low, high = _scatter(costs, points, [row["kernel_costs_less"] for row in ran])
    costs.fill([low, high, high], [low, low, high], color=BLUE, alpha=0.1, lw=0)
    below.legend(*costs.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return save(drawing, figure, found["data"])


def _scatter(ax: Any, points: Any, holds: Any) -> tuple[float, float]:
    """A dot for each route, on equal axes that include zero. Returns their limits."""
    points, holds = np.array(points), np.array(holds)
    ax.scatter(*points[holds].T, 16, BLUE, linewidth=0, label="Route where the claim holds")
    ax.scatter(*points[~holds].T, 16, "0.3", marker="x", lw=0.8, label="Route where it fails")
    low, high = min(points.min(), 0), max(points.max(), 0)
    margin = 0.12 * (high - low) or 1
    limits = low - margin, high + margin
    ax.set(xlim=limits, ylim=limits, xlabel="Under linear OPGD", ylabel="Under kernel OPGD")
    ax.locator_params(nbins=5)
    thousands(ax.xaxis, ax.yaxis)
    return limits
