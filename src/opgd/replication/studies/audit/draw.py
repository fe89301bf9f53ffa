"""The study's figure."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import COMPANIES, NEUTRALS, SERIES
from opgd.replication.outputs.labels import company_labels
from opgd.replication.outputs.style import new_figure, save
from opgd.replication.paper.published import NAMES
from opgd.replication.studies.audit import Trial
from opgd.replication.studies.gains import pair
from opgd.replication.studies.market_plots import draw_gains

OUTCOME_STYLES = list(zip((*NEUTRALS[1:], "0.3"), "os^v", strict=True))


def group_outcomes(ends: Array, width: float) -> list[Any]:
    """The indices of end points that lie within `width` of each other, largest group first."""
    from scipy.cluster.hierarchy import fcluster, linkage

    labels = fcluster(linkage(ends, "complete"), width, "distance")
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return sorted(groups, key=lambda group: (-len(group), group[0]))


def draw(
    findings: Path, equilibrium_gain: float, outcome_width: float, figure: Paths
) -> dict[str, Any]:
    found = storage.load(findings)
    responses, equilibria, (low, high) = found["responses"], found["equilibria"], found["window"]
    trials = {learner: Trial.of(trial) for learner, trial in found["trials"].items()}
    drawing, (curves, gains, *maps) = new_figure(2, 2, height=7.2)
    names = company_labels(found["companies"], 28)
    for points, name, colour, marker in zip(responses, names, COMPANIES, "os", strict=True):
        # Dots, since a best response jumps and a line would join the branches.
        curves.scatter(*points.T, 7, colour, marker=marker, lw=0, label=f"{name}'s best response")
    for (learner, trial), marker in zip(trials.items(), "PX", strict=True):
        style = {"color": SERIES[learner]["color"], "edgecolor": "white", "linewidth": 0.5}
        label = f"{NAMES[learner]}, mean of {trial.averaged}"
        curves.scatter(*trial.mean.price.T, 60, marker=marker, label=label, zorder=4, **style)
    curves.set_title("(a) Best responses" + ": no equilibrium found" * (not len(equilibria)))

    shares = {learner: trial.ends.worst_share for learner, trial in trials.items()}
    labels = [NAMES[learner].replace(" ", "\n") for learner in trials]
    draw_gains(gains, shares, labels, equilibrium_gain)
    gains.set_title("(b) The end of each seed")

    width = outcome_width * (high - low)
    for ax, letter, (learner, trial) in zip(maps, "cd", trials.items(), strict=True):
        _draw_map(ax, trial, width)
        ax.set_title(f"({letter}) {NAMES[learner]}: start to outcome")
    for ax in (curves, *maps):
        if len(equilibria):
            ring = {"facecolor": "none", "edgecolor": "black", "linewidth": 0.9, "zorder": 5}
            ax.scatter(*equilibria.T, 110, label="Nash equilibrium" * (ax is curves), **ring)
        ax.locator_params(nbins=5)
        window = low + (high - low) * np.array([-0.04, 1.04])
        ax.set(xlim=window, ylim=window, xlabel=f"{names[0]}'s price", ylabel=f"{names[1]}'s price")
    for ax in maps:
        ax.legend(
            loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2, columnspacing=0.5,
            handletextpad=0, title="Starts that end near", title_fontsize=7.5,
        )  # fmt: skip
    drawing.legend(*curves.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return save(drawing, figure, found["data"])


def _draw_map(ax: Any, trial: Trial, width: float) -> None:
    """Each start in the colour of its outcome, and each end in black."""
    ends = trial.ends.price
    groups = group_outcomes(ends, width)
    named = [
        (group, pair(ends[group].mean(axis=0)), *style)
        for group, style in zip(groups, OUTCOME_STYLES, strict=False)
    ]
    if rest := groups[len(named) :]:
        named.append((np.concatenate(rest), "other points", "0.8", "D"))
    for group, place, colour, marker in named:
        label = f"{place}: {len(group) / len(ends):.0%}"
        ax.scatter(*trial.starts[group].T, 13, colour, marker=marker, linewidth=0, label=label)
    ax.scatter(*ends.T, 14, "black", marker="x", linewidth=0.6, label="End of a seed")
