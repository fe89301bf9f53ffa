"""A mean curve with its band and its label."""

from typing import Any


def draw_band(ax: Any, rows: Any, along: str = "iteration", **style: Any) -> None:
    """Draw the columns `mean`, `lower` and `upper` of `rows` against the column `along`."""
    (line,) = ax.plot(rows[along], rows["mean"], **style)
    ax.fill_between(
        rows[along], rows["lower"], rows["upper"], color=line.get_color(), alpha=0.2, linewidth=0
    )


def as_label(text: str) -> str:
    """A user's text as Matplotlib must get it: neither a formula, nor hidden from a legend."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")
