"""Figures 1 and 2, and the same curves beside the published ones."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.replication.locations import Paths
from opgd.replication.outputs.colours import PAPERS_SERIES, SERIES, looks
from opgd.replication.outputs.labels import literal
from opgd.replication.outputs.style import ERROR_LABEL, GUIDE, PUBLISHED, new_figure, save
from opgd.replication.paper.published import NAMES, published_curves
from opgd.run.plotting import draw_band
from opgd.tables import Row, read_csv, select

GAMES = {"a": "Linear game", "b": "Cosine game"}
GUIDES = {"1a": (-1.0, "$t^{-1}$"), "1b": (-0.5, "$t^{-1/2}$")}


#: By panel, the class of each run's learner. By default a series' name decides.
Learners = dict[str, dict[str, str]] | None


def _panel(ax: Any, rows: list[Row], panel: str, title: str, learners: Learners) -> None:
    given = {run.split("/")[1]: name for run, name in (learners or {}).get(panel, {}).items()}
    shown = select(rows, figure=panel)["series"]
    for series, look in looks({s: (PAPERS_SERIES | given).get(s, "") for s in shown}).items():
        curve = select(rows, figure=panel, series=series)
        label = f"{NAMES.get(series, literal(series, series))}, {curve['seeds'][0]:,.0f} seeds"
        draw_band(ax, curve, label=label, **look)
    ax.set(
        yscale="log", xlabel="Iteration $t$", ylabel=ERROR_LABEL, title=f"{title} {GAMES[panel[1]]}"
    )
    ax.set_xscale("log" if panel in GUIDES else "linear")
    ax.margins(x=0.02)


def _legend_below(ax: Any) -> None:
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=2, columnspacing=1.2)


def figure1(curves: Path, figure: Paths, learners: Learners = None) -> dict[str, Any]:
    rows = read_csv(curves, text=["series"])
    drawing, axes = new_figure(1, 2)
    for ax, (panel, (exponent, formula)) in zip(axes, GUIDES.items(), strict=True):
        _panel(ax, rows, panel, f"({panel[1]})", learners)
        curve = select(rows, figure=panel)
        last = curve["iteration"][-1]
        t = np.array([max(1, last / 300), last])
        # A rate fixes only the slope, so the guide is drawn a little above the curve's end.
        ax.plot(t, 2 * curve["mean"][-1] * (t / last) ** exponent, label=f"Rate {formula}", **GUIDE)
        ax.legend(loc="lower left")
    return save(drawing, figure)


def figure2(curves: Path, figure: Paths, learners: Learners = None) -> dict[str, Any]:
    rows = read_csv(curves, text=["series"])
    drawing, axes = new_figure(1, 2, height=3.1)
    for ax, panel in zip(axes, ("2a", "2b"), strict=True):
        _panel(ax, rows, panel, f"({panel[1]})", learners)
        _legend_below(ax)
    return save(drawing, figure)


def side_by_side(curves: Path, figure: Paths, learners: Learners = None) -> dict[str, Any]:
    rows, published = read_csv(curves, text=["series"]), published_curves()
    drawing, axes = new_figure(2, 2, height=5.7)
    for ax, panel in zip(axes, ("1a", "1b", "2a", "2b"), strict=True):
        _panel(ax, rows, panel, f"Figure {panel}:", learners)
        for series in dict.fromkeys(select(published, figure=panel)["series"]):
            points = select(published, figure=panel, series=series)
            ax.plot(
                points["iteration"],
                points["squared_error"],
                color=SERIES[series]["color"],
                **PUBLISHED,
            )
        ax.plot([], [], color="0.25", label="Published", **PUBLISHED)
        if panel in GUIDES:
            ax.legend(loc="lower left")
        else:
            _legend_below(ax)
    return save(drawing, figure)
