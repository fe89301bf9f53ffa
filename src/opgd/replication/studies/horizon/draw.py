"""The study's figure."""

from pathlib import Path
from typing import Any

import numpy as np

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import SERIES
from opgd.replication.outputs.style import ERROR_LABEL, GUIDE, new_figure, save
from opgd.replication.studies.curve_plots import draw_curve

TITLES = {
    "cosine": "(a) Cosine game: flat response at $x^*$",
    "tilted": "(b) Tilted game: sloped response at $x^*$",
}


def draw(findings: Path, figure: Paths) -> dict[str, Any]:
    curves = storage.load(findings)["curves"]
    drawing, axes = new_figure(1, 2, sharey=True)
    for ax, (game, title) in zip(axes, TITLES.items(), strict=True):
        exact, fourier = curves[game]["exact"], curves[game]["fourier"]
        draw_curve(
            ax,
            fourier,
            color=SERIES["kernel_opgd"]["color"],
            linestyle="-",
            label=f"Fourier features, {fourier.seeds} seeds",
        )
        ax.plot(
            exact.iterations, exact.mean, color="#00402F", linestyle=":", label="Exact, same draws"
        )
        last = exact.iterations[-1]
        t = np.array([last / 3, fourier.iterations[-1]])
        ax.plot(t, 2.5 * exact.mean[-1] * (t / last) ** -0.5, label="Rate $t^{-1/2}$", **GUIDE)
        ax.plot(
            t,
            0.4 * exact.mean[-1] * last / t,
            label="Rate $t^{-1}$",
            **GUIDE | {"linestyle": "-.", "color": "0.55"},
        )
        ax.set(title=title, xlabel="Iteration $t$")
    axes[0].set(ylabel=ERROR_LABEL)
    axes[0].legend(loc="lower left")
    return save(drawing, figure)
