"""The figure of a user's experiment: a panel for each variant of its game."""

import itertools
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

from opgd.comparison import metrics
from opgd.replication.outputs.colours import looks
from opgd.replication.outputs.labels import literal, thousands
from opgd.replication.outputs.style import ERROR_LABEL, new_figure
from opgd.run.plotting import draw_band

ERROR_LABELS = {
    "equilibrium": ERROR_LABEL,
    "nearest equilibrium": f"{ERROR_LABEL}, to the nearest equilibrium",
    "estimated equilibrium": rf"{ERROR_LABEL}, with $x^*$ estimated",
    "last action": r"Mean of $\|x^t - x^T\|^2$ (no known equilibrium)",
}
AXIS_LABELS = {"iteration": "Iteration $t$", "samples": "Samples per agent"}
MOST_PANELS, MOST_CURVES = 12, 12
FEW_CURVES = 4  # more get markers, and fainter bands
MARKERS = "osD^v<>PXhp*"
HEADROOM = 1e3  # times the highest start, above which a wild curve leaves the panel


@dataclass(frozen=True)
class Line:
    """One run. Its `points` are the columns of its curve; None if it diverged."""

    series: str
    label: str
    setting: str
    panel: str
    learner: str
    origin: str
    warns: bool
    points: dict[str, list[Any]] | None

    @property
    def key(self) -> str:
        """The same in each panel."""
        return f"{self.series} {self.setting}"


def draw(lines: Sequence[Line], metric: str, along: str) -> Figure:
    titles = list(dict.fromkeys(line.panel for line in lines))
    panels = {
        title: _best([e for e in lines if e.panel == title]) for title in titles[:MOST_PANELS]
    }
    shown = [line for own in panels.values() for line in own]
    styles = looks({line.key: line.learner for line in shown})
    if is_crowded := len(styles) > FEW_CURVES:
        for number, style in enumerate(styles.values()):
            style |= {"marker": MARKERS[number % len(MARKERS)], "markersize": 3.5, "linewidth": 1}
            style["markevery"] = (0.2 * number / len(styles), 0.2)
    columns = min(len(panels), 2 if len(panels) == 4 else 3)
    rows = -(-len(panels) // columns)
    height = 3.2 if len(panels) == 1 else 2.3 * rows + 0.1 * len(styles) + 0.4
    figure, axes = new_figure(rows, columns, height, sharey=metric != "regret")
    figure.set_layout_engine("constrained", w_pad=0.08)  # sets the legend off from the axes
    entries = {}
    for ax, letter, (title, own) in zip(axes, "abcdefghijkl", panels.items(), strict=False):
        for line in own:
            _draw_line(ax, line, along, styles[line.key])
            entries[line.key] = ax.lines[-1], _legend_entry([e for e in shown if e.key == line.key])
        for band in ax.collections if is_crowded else ():
            band.set_alpha(0.1)
        ax.set_xlabel(AXIS_LABELS[along])
        if len(panels) > 1:
            ax.set_title(f"({letter}) {_text(title, 78 // columns, 'another game')}")
    for ax in axes[len(panels) :]:
        ax.remove()
    _scale(axes[: len(panels)], shown, metric)
    for ax in axes[: len(panels) : columns]:
        ax.set_ylabel(_quantity(shown, metric, is_narrow=len(panels) > 1))
    notes = [_seeds_note(shown)]
    if left_out := len(lines) - len(shown):
        notes.append(f"{left_out} more settings are in the table")
    figure.legend(
        *zip(*entries.values(), strict=True),
        loc="outside right center" if len(panels) == 1 else "outside upper center",
        ncols=1 if len(panels) == 1 else 2 if len(entries) > 3 else 3,
        title="\n".join(notes),
        title_fontsize=7.5,
        alignment="left" if len(panels) == 1 else "center",
        handlelength=3,
    )
    return figure


def _best(lines: list[Line]) -> list[Line]:
    """Each series' best setting, then its second best, and so on while there is room."""
    ranks, seen = {}, Counter[str]()
    for line in sorted(lines, key=lambda e: e.points["mean"][-1] if e.points else float("inf")):
        ranks[line.key] = seen[line.series]
        seen[line.series] += 1
    kept = set(itertools.islice(sorted(ranks, key=ranks.__getitem__), max(MOST_CURVES, len(seen))))
    return [line for line in lines if line.key in kept]


def _draw_line(ax: Any, line: Line, along: str, style: dict[str, Any]) -> None:
    if line.points:
        draw_band(ax, line.points, along, **style)
    else:
        ax.plot([], [], **style)  # for the legend


def _text(text: str, width: int, otherwise: str) -> str:
    return literal(textwrap.fill(text, width, max_lines=3, placeholder="…"), otherwise)


def _legend_entry(lines: list[Line]) -> str:
    """For one setting, which has a line in each of several panels."""
    first = lines[0]
    entry = _text(", ".join(filter(None, (first.label, first.setting))), 40, first.series)
    if not any(line.points for line in lines):
        return f"{entry} (diverged)"
    return entry + " (warning)" * any(line.warns for line in lines)


def _seeds_note(lines: list[Line]) -> str:
    seeds = sorted({line.points["seeds"][0] for line in lines if line.points})
    span = " to ".join(f"{count:,}" for count in dict.fromkeys(seeds[:1] + seeds[-1:]))
    return f"Means of {span} seeds, 95% bands" if seeds else ""


def _quantity(lines: list[Line], metric: str, is_narrow: bool) -> str:
    if metric != "error":
        return textwrap.fill(metrics.LABELS[metric], 28 if is_narrow else 50)
    origins = {line.origin for line in lines}
    weakest = max(origins & ERROR_LABELS.keys(), key=[*ERROR_LABELS].index, default="equilibrium")
    label = ERROR_LABELS[weakest]
    return label.replace(", ", ",\n").replace(" (", "\n(") if is_narrow else label


def _scale(axes: Any, lines: list[Line], metric: str) -> None:
    """Regret adds up and can be negative, so its axes are linear."""
    means = [line.points["mean"] for line in lines if line.points]
    for ax in axes:
        if metric == "regret":
            thousands(ax.xaxis, ax.yaxis)
            ax.locator_params("x", nbins=8 // min(len(axes), 2))
        elif ax.collections:
            ax.set_xscale("log")
    positive = [value for own in means for value in own if value > 0]
    if metric != "regret" and positive:
        ceiling = HEADROOM * max(min(positive), *(own[0] for own in means))
        if max(positive) > ceiling:
            axes[0].set_ylim(min(positive) / 3, ceiling)
        axes[0].set_yscale("log")
