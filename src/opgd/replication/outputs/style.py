"""The look that all figures share, and saving them with bytes that repeat."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from opgd.replication.locations import Paths

WIDTH = 7.0  # inches: the text width of a two-column journal
BLUE, ORANGE, GREEN, RED, PINK, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
GUIDE: dict[str, Any] = {"color": "0.25", "linestyle": (0, (4, 2)), "linewidth": 0.9}
SERIES: dict[str, dict[str, Any]] = {
    "linear_opgd": {"color": BLUE, "linestyle": "-"},
    "kernel_opgd": {"color": GREEN, "linestyle": (0, (8, 1.2, 1.5, 1.2))},
    "agm": {"color": ORANGE, "linestyle": "--"},
    "rsgm": {"color": RED, "linestyle": ":"},
}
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


def literal(text: str) -> str:
    """A user's text as a label: neither a formula, nor hidden from a legend."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def _label_log_axis(axis: Any) -> None:
    """Without minor ticks, which would take longer to draw than all the rest."""
    axis.set_minor_locator(NullLocator())
    low, high = sorted(axis.get_view_interval())
    if high < 100 * low:  # too short a range for powers of ten alone
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")


def save(figure: Figure, paths: Paths, data: str | None = None) -> dict[str, Any]:
    """Write each path, a PDF or a PNG. A figure from ride data says which `data` it shows.

    Returns that for the job's record.
    """
    if data is not None:
        figure.supxlabel(
            DATA_NOTES[data], fontsize=7.5, color="0.3" if data == "kaggle" else "#A63D00"
        )
    for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
        if axis.get_scale() == "log":
            _label_log_axis(axis)
    figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
    figure.set_layout_engine("none")  # or each format would lay it out again
    for path in paths:
        figure.savefig(path, metadata=dict.fromkeys(UNSTAMPED[Path(path).suffix]))
    return {} if data is None else {"rides": data}
