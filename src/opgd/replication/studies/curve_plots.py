"""What the figures of the studies with error curves share."""

from typing import Any

from opgd.replication.experiments.batches import curve_rows
from opgd.run.plotting import draw_band
from opgd.run.statistics import Curve
from opgd.tables import select


def draw_curve(ax: Any, curve: Curve, **style: Any) -> Any:
    """With its 95% band, on log-log axes. Returns the line."""
    draw_band(ax, select(curve_rows(curve)), **style)
    ax.set(xscale="log", yscale="log")
    ax.margins(x=0.02)
    return ax.lines[-1]
