"""The study's figure."""

from pathlib import Path
from typing import Any

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import LEARNERS, SERIES
from opgd.replication.outputs.style import ERROR_LABEL, GUIDE, new_figure, save
from opgd.replication.studies.curve_plots import draw_curve

LABELS = {"Lemma 4.10": r"Mean of $\sum_i \|A_i^t - A_i\|^2$", "Theorem 4.9": ERROR_LABEL}
RESPONSES = {"cosine": "cosine response", "bernoulli": r"$B_3 \cdot B_3$ response"}


def draw(findings: Path, figure: Paths) -> dict[str, Any]:
    found = storage.load(findings)
    drawing, axes = new_figure(3, 2, height=7.3)
    axes[5].remove()
    for ax, letter, (name, result) in zip(axes[:2], "ab", found["linear"].items(), strict=True):
        curve = result["curve"]
        draw_curve(
            ax,
            curve,
            color=SERIES["linear_opgd"]["color"],
            label=f"Linear OPGD, {curve.seeds} seeds",
        )
        ax.plot(curve.iterations, result["bound"], label="Bound", **GUIDE)
        ax.set(title=f"({letter}) {name}", ylabel=LABELS[name])
    for ax, letter, (name, result) in zip(axes[2:4], "cd", found["kernel"].items(), strict=True):
        _draw_rate(ax, result, "Kernel OPGD", SERIES["kernel_opgd"]["color"])
        norm = rf"Mean of $\|f^t - f\|_\gamma^2$, $\gamma = {result['gamma']:g}$"
        ax.set(title=f"({letter}) Lemma 4.18: {RESPONSES[name]}", ylabel=norm)
    _draw_rate(axes[4], found["loss"], "Bandit OPGD", LEARNERS["BanditOPGD"][0])
    axes[4].set(title="(e) Lemma 4.21", ylabel=r"Mean of $\|\ell^t - \ell\|_{\mathcal{B}}^2$")
    for ax in drawing.axes:
        ax.set(xlabel="Iteration $t$")
        ax.legend(loc="lower left")
    return save(drawing, figure)


def _draw_rate(ax: Any, result: dict[str, Any], learner: str, color: str) -> None:
    curve, exponent = result["curve"], result["exponent"]
    draw_curve(ax, curve, color=color, label=f"{learner}, {curve.seeds} seeds")
    t = curve.iterations[curve.iterations >= curve.iterations[-1] / 1000]
    highest = (curve.mean / curve.iterations**exponent)[-len(t) :].max()
    ax.plot(t, 1.5 * highest * t**exponent, label=f"Rate $t^{{{exponent:.2f}}}$", **GUIDE)
