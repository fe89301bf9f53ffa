"""The evidence for each cause of a difference from the paper, as one figure."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import PAPERS_SERIES, SERIES, looks
from opgd.replication.outputs.style import ERROR_LABEL, GUIDE, PUBLISHED, new_figure, save
from opgd.replication.paper.curve_claims import published_errors
from opgd.replication.paper.evidence import SLIPS, published_plateau
from opgd.replication.paper.published import NAMES
from opgd.run.plotting import draw_band

ITERATION = "Iteration $t$"


def draw(evidence: Path, figure: Paths) -> dict[str, Any]:
    found = storage.load(evidence)
    curves = found["curves"]
    drawing, axes = new_figure(3, 2, height=7.2)
    _seeds(axes[0], found["seeds"])
    for ax, letter, series in zip(axes[1:], "bc", ("linear_opgd", "agm"), strict=False):
        slips = {n: f"With ${term}$" for n, (like, term) in SLIPS.items() if like == series}
        labels = {f"{series}_as_stated": "As stated, $2x - 1$"} | slips
        _curves(ax, curves, labels, dict.fromkeys(labels, series))
        _published(ax, *published_plateau(series), series)
        ax.set(title=f"({letter}) Figure 2b: {NAMES[series]}", yscale="linear")
        ax.set(xlim=(10, 1100), ylim=(0.15, 0.53))
    labels = {"linear": NAMES["linear_opgd"], "agm_long": NAMES["agm"]}
    _curves(axes[3], curves, labels, {"linear": "linear_opgd", "agm_long": "agm"})
    _published(axes[3], *published_errors("2a", "agm"), "agm")
    _guide(axes[3], curves["linear"], -1, "$t^{-1}$", 100)
    axes[3].set_title("(d) Figure 2a: AGM, run for longer")
    titles = {"cosine": "(e) Figure 1b: the cosine game", "tilted": "(f) The tilted game"}
    for ax, (game, title) in zip(axes[4:], titles.items(), strict=True):
        _curves(ax, curves, {game: NAMES["kernel_opgd"]}, {game: "kernel_opgd"})
        _guide(ax, curves.get(game, curves["cosine"]), -0.5, "$t^{-1/2}$", 1)
        ax.set_title(title)
    _published(axes[4], *published_errors("1b", "kernel_opgd"), "kernel_opgd")
    places = ["lower left", "upper right", "center right", *["lower left"] * 3]
    for ax, place in zip(axes, places, strict=True):
        ax.legend(loc=place)
    return save(drawing, figure)


def _seeds(ax: Any, found: dict[str, Any]) -> None:
    for each, alpha in zip(found["as_captioned"].values(), (0.15, 0.4), strict=True):
        style = {"color": SERIES["linear_opgd"]["color"], "alpha": alpha, "linewidth": 0}
        label = f"Range for {each['seeds']} seeds"
        ax.fill_between(found["iterations"], *np.exp(each["band"]), label=label, **style)
    _published(ax, found["iterations"], np.exp(found["log_ratio"]), "linear_opgd")
    ax.set(title="(a) Figure 2a: Linear OPGD", xlabel=ITERATION, xscale="log")
    ax.set(ylabel="Published error over ours", ylim=(0.3, None))


def _curves(ax: Any, curves: Any, labels: dict[str, str], series: dict[str, str]) -> None:
    for name, look in looks({name: PAPERS_SERIES[series[name]] for name in labels}).items():
        if name in curves:
            draw_band(ax, curves[name].columns(), label=labels[name], **look)
    ax.set(xscale="log", yscale="log", xlabel=ITERATION, ylabel=ERROR_LABEL)


def _published(ax: Any, iterations: Any, values: Any, series: str) -> None:
    style = PUBLISHED | {"color": SERIES[series]["color"], "markersize": 3, "markeredgewidth": 0.8}
    ax.plot(iterations, values, label="Published", **style)


def _guide(ax: Any, curve: Any, exponent: float, formula: str, beyond: float) -> None:
    last = curve.iterations[-1]
    t = np.array([max(1, last / 30), last * beyond])
    ax.plot(t, 2.2 * curve.mean[-1] * (t / last) ** exponent, label=f"Rate {formula}", **GUIDE)
