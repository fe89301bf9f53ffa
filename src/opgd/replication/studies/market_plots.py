"""What the figures of the rideshare studies share."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from opgd.arrays import Array
from opgd.replication.outputs.colours import SERIES
from opgd.replication.outputs.style import GUIDE

LEAST_SHARE = 1e-6  # a logarithmic axis has no place for a gain of zero


def note(ax: Any, text: str) -> None:
    """Say why a panel is empty."""
    ax.text(0.5, 0.5, textwrap.fill(text, 30), ha="center", va="center", transform=ax.transAxes)
    ax.set_axis_off()


def strip(ax: Any, row: float, values: Array, **style: Any) -> None:
    """Dots along a row, spread evenly across it so that equal values stay visible."""
    heights = row + np.linspace(-0.22, 0.22, len(values))
    ax.scatter(values, heights, **({"s": 9, "linewidth": 0, "alpha": 0.7} | style))


def name_rows(ax: Any, labels: list[str]) -> None:
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.grid(False, axis="y")


def draw_gains(
    ax: Any, shares: Mapping[str, Array], labels: list[str], allowed: float, styles: Any = SERIES
) -> None:
    """A row for each learner, with a dot for each seed, against the gain that is allowed."""
    for row, (learner, values) in enumerate(shares.items()):
        strip(ax, row, np.maximum(values, LEAST_SHARE), color=styles[learner]["color"])
    ax.axvline(allowed, **GUIDE)
    ax.set(xscale="log", xlabel="Largest gain / revenue")
    name_rows(ax, labels)
