"""Figure 3: revenues and social costs in the rideshare market."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.style import PINK, SERIES, SKY, literal, new_figure, save
from opgd.replication.outputs.tables import read_csv, select
from opgd.replication.paper.published import LEARNERS, NAMES
from opgd.run.statistics import interval


def _bars(ax: Any, labels: list[str], values: Any, colours: list[str]) -> None:
    """`values` holds each bar's estimate, then its resamples."""
    lower, upper = interval(values[1:])
    ticks = [
        f"{label}\n{value:,.0f}".replace("\n-", "\n−")
        for label, value in zip(labels, values[0], strict=True)
    ]
    ax.bar(range(len(labels)), values[0], color=colours, width=0.6, tick_label=ticks)
    middle = (lower + upper) / 2  # a percentile interval need not contain its estimate
    ax.errorbar(
        range(len(labels)),
        middle,
        upper - middle,
        fmt="none",
        ecolor="0.2",
        elinewidth=0.9,
        capsize=3,
    )
    ax.axhline(0, color="black", linewidth=0.6, linestyle="-")
    ax.grid(False, axis="x")
    ax.yaxis.set_major_formatter(lambda value, _: f"{value:,.10g}".replace("-", "−"))


def figure3(table: Path, outcomes: Path, figure: Paths) -> dict[str, Any]:
    rows = read_csv(table, text=["company"])
    resamples = storage.load(outcomes)["learners"]
    drawing, axes = new_figure(1, 3, height=2.9)
    axes[1].sharey(axes[0])
    for ax, letter, learner in zip(axes, "ab", LEARNERS, strict=False):
        own = select(rows, algorithm=learner)
        labels = [
            f"{literal(name)}\nprice {price:.2f}"
            for name, price in zip(own["company"], own["price"], strict=True)
        ]
        _bars(ax, labels, resamples[learner]["revenue"], [PINK, SKY])
        ax.set(title=f"({letter}) {NAMES[learner]}", ylabel="Revenue")
    costs = np.column_stack([resamples[learner]["loss"].sum(axis=1) for learner in LEARNERS])
    labels = [NAMES[learner].replace(" ", "\n") for learner in LEARNERS]
    _bars(axes[2], labels, costs, [SERIES[learner]["color"] for learner in LEARNERS])
    axes[2].set(title="(c) Social cost", ylabel="Sum of both losses")
    return save(drawing, figure, rows[0]["data"])
