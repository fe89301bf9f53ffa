"""The study's figure."""

from pathlib import Path
from typing import Any

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import SERIES
from opgd.replication.outputs.style import ERROR_LABEL, GUIDE, new_figure, save
from opgd.replication.studies.curve_plots import draw_curve
from opgd.run.statistics import Curve

LABELS = {"Lemma 4.10": r"Mean of $\sum_i \|A_i^t - A_i\|^2$", "Theorem 4.9": ERROR_LABEL}
RESPONSES = {"cosine": "cosine response", "bernoulli": r"$B_3 \cdot B_3$ response"}


def draw(findings: Path, figure: Paths) -> dict[str, Any]:
    found = storage.load(findings)
    drawing, axes = new_figure(2, 2, height=5.0)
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
    for ax, letter, (name, result) in zip(axes[2:], "cd", found["kernel"].items(), strict=True):
        _draw_rate(ax, result["curve"], result["exponent"], result["gamma"])
        ax.set(title=f"({letter}) Lemma 4.18: {RESPONSES[name]}")
    for ax in axes:
        ax.set(xlabel="Iteration $t$")
        ax.legend(loc="lower left")
    return save(drawing, figure)


def _draw_rate(ax: Any, curve: Curve, exponent: float, gamma: float) -> None:
    draw_curve(
        ax, curve, color=SERIES["kernel_opgd"]["color"], label=f"Kernel OPGD, {curve.seeds} seeds"
    )
    t = curve.iterations[curve.iterations >= curve.iterations[-1] / 1000]
    highest = (curve.mean / curve.iterations**exponent)[-len(t) :].max()
    ax.plot(t, 1.5 * highest * t**exponent, label=f"Rate $t^{{{exponent:.2f}}}$", **GUIDE)
    ax.set(ylabel=rf"Mean of $\|f^t - f\|_\gamma^2$, $\gamma = {gamma:g}$")
