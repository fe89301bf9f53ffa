"""The look that all figures share, and saving them with bytes that repeat."""

import math
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from opgd.replication.locations import Paths
from opgd.replication.outputs.colours import WARNING
from opgd.replication.outputs.phone import restack

WIDTH = 7.0  # inches: the text width of a two-column journal
GUIDE: dict[str, Any] = {"color": "0.25", "linestyle": (0, (4, 2)), "linewidth": 0.9}
PUBLISHED: dict[str, Any] = {"linestyle": "none", "marker": "o", "markerfacecolor": "white"}
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
ERROR_LABEL = r"Mean of $\|x^t - x^*\|^2$"
#: Left out, so that the bytes repeat.
UNSTAMPED = {".pdf": ("CreationDate", "Producer", "Creator"), ".png": ("Software",)}
DATA_NOTES = {
    "sample": "Computed from the bundled sample, scaled up. This is not the paper's full data.",
    "file": "Computed from the user's ride data. This is not the paper's full data.",
    "kaggle": "Computed from the full Kaggle data.",
}


def new_figure(
    rows: int = 1, columns: int = 1, height: float = 2.8, **options: Any
) -> tuple[Figure, Any]:
    """A figure and the flat array of its axes, untouched by the user's own matplotlibrc."""
    matplotlib.rcdefaults()
    matplotlib.rc_file(Path(__file__).with_name("matplotlibrc"))
    figure = Figure(figsize=(WIDTH, height))
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def _label_log_axis(axis: Any) -> None:
    """Without minor ticks, which would take longer to draw than all the rest."""
    axis.set_minor_locator(NullLocator())
    low, high = sorted(axis.get_view_interval())
    if high < 100 * low:  # too short a range for powers of ten alone
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")
    elif axis.isDefault_majfmt and axis.isDefault_majloc:
        axis.set_major_formatter(_power_of_ten)


def _power_of_ten(value: float, position: int) -> str:
    """As plain text, since typesetting each tick as a formula is slow too."""
    return "10" + str(round(math.log10(value))).translate(SUPERSCRIPTS)


def save(figure: Figure, paths: Paths, data: str | None = None) -> dict[str, Any]:
    """Write each path, a PDF, a PNG, or a WebP for phones.

    A figure from ride data says which `data` it shows. Returns that for the job's record.
    """
    if data is not None:
        figure.supxlabel(
            DATA_NOTES[data], fontsize=7.5, color="0.3" if data == "kaggle" else WARNING
        )
    for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
        if axis.get_scale() == "log":
            _label_log_axis(axis)
    layout: Any = figure.get_layout_engine()
    layout.execute(figure)
    figure.set_layout_engine("none")  # or each format would lay it out again
    for path in sorted(map(Path, paths), key=lambda path: path.suffix == ".webp"):
        if path.suffix == ".webp":
            restack(figure)
            layout.execute(figure)
            figure.savefig(path, dpi=220, pil_kwargs={"quality": 85, "method": 1})
        else:
            figure.savefig(path, metadata=dict.fromkeys(UNSTAMPED[path.suffix]))
    return {} if data is None else {"rides": data}
