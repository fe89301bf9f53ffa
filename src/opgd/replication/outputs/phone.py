"""A finished figure laid out again in one column, so that a phone shows its text at full size."""

import re
import textwrap
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

WIDTH = 3.4  # inches
LINE = 52  # characters of a note or title


def restack(figure: Figure) -> None:
    """Panels follow in the order of their titles, such as "(a) …"."""
    panels = [ax for ax in figure.axes if ax.get_subplotspec() and ax.get_label() != "<colorbar>"]
    shapes = [ax.get_subplotspec().get_position(figure) for ax in panels]  # type: ignore[union-attr]
    heights = [max(1.35 * shape.height * figure.get_figheight(), 1.3) for shape in shapes]
    heights = [min(height, 3.6) for height in heights]
    grid = figure.add_gridspec(len(panels), 1, height_ratios=heights)
    labels = [ax.get_ylabel() for ax in panels]
    for row, ax in enumerate(panels):
        ax.set_subplotspec(grid[row])
        ax.tick_params(labelleft=True, labelbottom=True)
        shared = ax.get_shared_y_axes().get_siblings(ax)
        ax.set_ylabel(labels[row] or max(each.get_ylabel() for each in shared))
        ax.set_title(_wrapped(ax.get_title("left"), 36))
        ax.set_xlabel(_wrapped(ax.get_xlabel(), 42))
        if ax.get_xscale() == "linear" and isinstance(ax.xaxis.get_major_locator(), MaxNLocator):
            ax.locator_params("x", nbins=3)
    extra = sum(_narrow_legend(figure, legend) for legend in list(figure.legends))
    for note in figure.texts:
        note.set_text(_wrapped(note.get_text(), LINE))
    figure.set_size_inches(WIDTH, sum(heights) + extra + 0.3 * len(figure.texts))


def _wrapped(text: str, width: int) -> str:
    return text if re.search(r"(?<!\\)\$", text) else textwrap.fill(text, width)  # not a formula


def _narrow_legend(figure: Figure, legend: Any) -> float:
    """Returns its height in inches."""
    labels = [text.get_text() for text in legend.get_texts()]
    columns = 2 if max(map(len, labels), default=0) <= 22 else 1
    legend.remove()
    title = legend.get_title()
    titled = {"title": title.get_text(), "title_fontsize": title.get_fontsize()}
    figure.legend(
        legend.legend_handles, labels, loc="outside upper center", ncols=columns, **titled
    )
    return 0.17 * (-(-len(labels) // columns) + len(title.get_text().splitlines()))
