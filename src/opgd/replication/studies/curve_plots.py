"""What the figures of the studies with error curves share."""

from typing import Any

from opgd.run.plotting import draw_band
from opgd.run.statistics import Curve


def draw_curve(ax: Any, curve: Curve, **style: Any) -> Any:
    """With its 95% band, on log-log axes. Returns the line."""
    draw_band(ax, curve.columns(), **style)
    ax.set(xscale="log", yscale="log")
    ax.margins(x=0.02)
    return ax.lines[-1]
