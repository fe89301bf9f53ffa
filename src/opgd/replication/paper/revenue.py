"""Figure 3: revenues and social costs in the rideshare market, beside the published ones."""

import textwrap
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.patches import Patch

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import COMPANIES, SERIES, WARNING
from opgd.replication.outputs.labels import amount, company_labels, thousands
from opgd.replication.outputs.style import new_figure, save
from opgd.replication.outputs.verdicts import gain_share
from opgd.replication.paper.published import LEARNERS, NAMES, is_comparable, published_numbers
from opgd.run.statistics import interval
from opgd.tables import read_csv, select

THEIRS: dict[str, Any] = {"facecolor": "white", "hatch": "/////", "linewidth": 0.7}
SHIFT = 0.22  # of our bar and the published one from their label


def figure3(table: Path, outcomes: Path, equilibrium_gain: float, figure: Paths) -> dict[str, Any]:
    rows, found = read_csv(table, text=["company"]), storage.load(outcomes)
    ours = found["learners"]
    paper = published_numbers()["figure3"] if is_comparable(found) else None
    drawing, axes = new_figure(3, 1, height=5.0)
    names = company_labels(found["companies"])
    axes[1].sharex(axes[0])
    for ax, letter, learner in zip(axes, "ab", LEARNERS, strict=False):
        own, theirs = select(rows, algorithm=learner), paper and paper[learner]
        _bars(ax, names, ours[learner]["revenue"], theirs and theirs["revenue"], COMPANIES)
        results = [own, theirs] if theirs else [own]
        values = [
            f"{amount(each['revenue'][i])} at {_price(each['price'][i])}"
            for i in range(2)
            for each in results
        ]
        _write_values(ax, values)
        ax.set_title(f"({letter}) {NAMES[learner]}: revenue, at the final price")
        _say_whether_equilibrium(ax, own, names, equilibrium_gain)
    costs = np.column_stack([ours[learner]["loss"].sum(axis=1) for learner in LEARNERS])
    published = paper and [paper[learner]["social_cost"] for learner in LEARNERS]
    labels = [NAMES[learner].replace(" ", "\n") for learner in LEARNERS]
    _bars(axes[2], labels, costs, published, [SERIES[learner]["color"] for learner in LEARNERS])
    _write_values(
        axes[2], list(map(amount, np.ravel([costs[0], published], "F") if paper else costs[0]))
    )
    axes[2].set_title("(c) Social cost: the sum of both losses")
    if paper:
        ours_, theirs_ = Patch(color="0.55"), Patch(edgecolor="0.45", **THEIRS)
        drawing.legend([ours_, theirs_], ["Ours", "Published"], loc="outside upper center", ncols=2)
    return save(drawing, figure, found["data"])


def _price(price: float) -> str:
    return f"{price:.2f}" if 1 <= price < 1000 else amount(price)


def _bars(ax: Any, labels: list[str], values: Any, published: Any, colours: Any) -> None:
    """`values` holds each bar's estimate, then its resamples."""
    lower, upper = interval(values[1:])
    places = np.arange(len(labels))
    shift, width = (SHIFT, 0.38) if published else (0.0, 0.55)
    ax.barh(places - shift, values[0], width, color=colours)
    middle = (lower + upper) / 2  # a percentile interval need not contain its estimate
    whiskers = {"fmt": "none", "ecolor": "0.2", "elinewidth": 0.9, "capsize": 2.5}
    ax.errorbar(middle, places - shift, xerr=upper - middle, **whiskers)
    if published:
        ax.barh(places + shift, published, width, edgecolor=colours, **THEIRS)
    ax.set_yticks(places, labels)
    ax.set_ylim(1.5, -0.5)
    ax.axvline(0, color="black", linewidth=0.6)
    ax.grid(False, axis="y")
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    thousands(ax.xaxis)


def _write_values(ax: Any, values: list[str]) -> None:
    """In a column to the right of the bars."""
    places = [-SHIFT, SHIFT, 1 - SHIFT, 1 + SHIFT] if len(values) == 4 else [0, 1]
    for place, value in zip(places, values, strict=True):
        where = {"xycoords": ax.get_yaxis_transform(), "textcoords": "offset points"}
        ax.annotate(value, (1, place), (5, 0), va="center", annotation_clip=False, **where)


def _say_whether_equilibrium(ax: Any, own: Any, names: list[str], allowed: float) -> None:
    gains, revenues = np.array(own["best_response_gain"]), np.array(own["revenue"])
    text = "Our prices are an equilibrium."
    can_gain = gain_share(gains, revenues) > allowed
    if is_off := can_gain.any():
        i = int(np.where(can_gain, gains, 0).argmax())
        name = " ".join(names[i].split())
        text = f"Our prices are not an equilibrium: {name} gains {amount(gains[i])} by deviating."
    if (revenues < 0).any():
        text += " The fitted demand is negative there."
    ax.set_xlabel(textwrap.fill(text, 90), color=WARNING if is_off else "0.3")
