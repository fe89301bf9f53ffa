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
from opgd.replication.outputs.tables import read_csv, select
from opgd.replication.paper.published import LEARNERS, NAMES, is_comparable, published_numbers
from opgd.run.statistics import interval

THEIRS: dict[str, Any] = {"facecolor": "white", "hatch": "/////", "linewidth": 0.7}


def figure3(table: Path, outcomes: Path, equilibrium_gain: float, figure: Paths) -> dict[str, Any]:
    rows, found = read_csv(table, text=["company"]), storage.load(outcomes)
    ours = found["learners"]
    paper = published_numbers()["figure3"] if is_comparable(found) else None
    drawing, axes = new_figure(1, 3, height=3.7)
    names = company_labels(found["companies"], 13)
    axes[1].sharey(axes[0])
    for ax, letter, learner in zip(axes, "ab", LEARNERS, strict=False):
        own, theirs = select(rows, algorithm=learner), paper and paper[learner]
        prices = [f"price {_price(price)}" for price in own["price"]]
        if theirs:
            prices = [f"{a}\n(paper {b:.2f})" for a, b in zip(prices, theirs["price"], strict=True)]
        labels = list(map("\n".join, zip(names, prices, strict=True)))
        _bars(ax, labels, ours[learner]["revenue"], theirs and theirs["revenue"], COMPANIES)
        ax.set(title=f"({letter}) {NAMES[learner]}", ylabel="Revenue")
        _say_whether_equilibrium(ax, own, names, equilibrium_gain)
    costs = np.column_stack([ours[learner]["loss"].sum(axis=1) for learner in LEARNERS])
    published = paper and [paper[learner]["social_cost"] for learner in LEARNERS]
    labels = [NAMES[learner].replace(" ", "\n") for learner in LEARNERS]
    _bars(axes[2], labels, costs, published, [SERIES[learner]["color"] for learner in LEARNERS])
    axes[2].set(title="(c) Social cost", ylabel="Sum of both losses")
    if paper:
        ours_, theirs_ = Patch(color="0.55"), Patch(edgecolor="0.45", **THEIRS)
        drawing.legend([ours_, theirs_], ["Ours", "Published"], loc="outside upper center", ncols=2)
    return save(drawing, figure, found["data"])


def _price(price: float) -> str:
    return f"{price:.2f}" if 1 <= price < 1000 else amount(price)


def _bars(ax: Any, labels: list[str], values: Any, published: Any, colours: Any) -> None:
    """`values` holds each bar's estimate, then its resamples."""
    lower, upper = interval(values[1:])
    places, shift, width = np.arange(len(labels)), *((0.22, 0.4) if published else (0, 0.55))
    ax.bar(places - shift, values[0], width, color=colours)
    middle = (lower + upper) / 2  # a percentile interval need not contain its estimate
    whiskers = {"fmt": "none", "ecolor": "0.2", "elinewidth": 0.9, "capsize": 3}
    ax.errorbar(places - shift, middle, upper - middle, **whiskers)
    ends = np.where(values[0] < 0, np.minimum(lower, values[0]), np.maximum(upper, values[0]))
    _write_values(ax, places - shift, ends, values[0])
    if published:
        ax.bar(places + shift, published, width, edgecolor=colours, **THEIRS)
        _write_values(ax, places + shift, published, published)
    ax.set_xticks(places, labels)
    ax.axhline(0, color="black", linewidth=0.6)
    ax.grid(False, axis="x")
    ax.use_sticky_edges = False
    ax.margins(y=0.08)
    thousands(ax.yaxis)


def _write_values(ax: Any, places: Any, ends: Any, values: Any) -> None:
    for place, end, value in zip(places, ends, values, strict=True):
        offset, side = ((0, -2), "top") if value < 0 else ((0, 2), "bottom")
        where = {"textcoords": "offset points", "ha": "center", "va": side}
        ax.annotate(amount(value), (place, end), offset, fontsize=7, **where)


def _say_whether_equilibrium(ax: Any, own: Any, names: list[str], allowed: float) -> None:
    gains, revenues = np.array(own["best_response_gain"]), np.array(own["revenue"])
    text = "Our prices are an equilibrium."
    if is_off := (gains > allowed * np.abs(revenues)).any():
        i = int(np.where(gains > allowed * np.abs(revenues), gains, 0).argmax())
        name = " ".join(names[i].split())
        text = f"Our prices are not an equilibrium: {name} gains {amount(gains[i])} by deviating."
    if (revenues < 0).any():
        text += " The fitted demand is negative there."
    ax.set_xlabel(textwrap.fill(text, 32), color=WARNING if is_off else "0.3", fontsize=7.5)
