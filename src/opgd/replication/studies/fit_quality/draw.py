"""The study's figure."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import NEUTRALS
from opgd.replication.outputs.style import GUIDE, new_figure, save
from opgd.replication.paper.published import LEARNERS, NAMES
from opgd.replication.studies.fit_quality import OTHER_MARKET
from opgd.replication.studies.market_plots import note
from opgd.tables import select

STYLES: dict[str, dict[str, Any]] = {
    "observed": {"color": NEUTRALS[0], "linestyle": "-", "marker": "o"},
    "diagonal": {"color": NEUTRALS[1], "linestyle": "--", "marker": "s"},
    "grid": {"color": NEUTRALS[2], "linestyle": "-.", "marker": "^"},
}


def draw(findings: Path, figure: Paths) -> dict[str, Any]:
    found = storage.load(findings)
    rows, ridge, comparable = found["rows"], found["chosen"]["ridge"], found["comparable"]
    below = 1 if comparable else 0.25
    drawing, axes = new_figure(2, 2, height=2.6 + 2.2 * below, height_ratios=[1, below])
    error, negative, *distances = axes
    for reading, style in STYLES.items():
        own = select(rows, reading=reading)
        error.plot(own["ridge"], own["held_out_error"], label=f"{reading.title()} reading", **style)
        negative.plot(own["ridge"], 100 * np.array(own["negative_share"]), clip_on=False, **style)
        for ax, learner in zip(distances, LEARNERS, strict=True):
            if comparable:
                column = f"{learner}_price_distance"
                ax.plot(own["ridge"], own[column], **style)
                limits = own[f"{column}_lower"], own[f"{column}_upper"]
                ax.fill_between(own["ridge"], *limits, color=style["color"], alpha=0.15, lw=0)
    error.axhline(1, **GUIDE, label="Error of the mean count")
    error.set(title="(a) Held-out error", ylabel="Relative error", yscale="log")
    error.yaxis.set_major_formatter("{x:g}")
    low, high = error.get_ylim()
    if high < 10 * low:
        error.set_yscale("linear")
    negative.set(title="(b) Negative demand", ylabel="Share of price pairs (%)", ylim=(0, 100))
    for ax, letter, learner in zip(distances, "cd", LEARNERS, strict=True):
        ax.set(title=f"({letter}) {NAMES[learner]} against Figure 3", ylabel="Distance in price")
        ax.locator_params(axis="y", steps=[1, 2, 5, 10])
        ax.set_ylim(bottom=0)
        if not comparable:
            note(ax, OTHER_MARKET)
    for ax in axes if comparable else (error, negative):
        label = "Ridge in use" if ax is error else None
        ax.axvline(ridge, color="0.55", linewidth=0.8, linestyle=":", label=label)
        ax.set(xscale="log", xlabel="Ridge")
    drawing.legend(loc="outside upper center", ncols=5, columnspacing=1.2)
    return save(drawing, figure, rows[0]["data"])
