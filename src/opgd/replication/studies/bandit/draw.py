"""The study's figure."""

from pathlib import Path
from typing import Any

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.style import ERROR_LABEL, literal, new_figure, save
from opgd.replication.studies.curve_plots import draw_curve


def draw(findings: Path, labels: dict[str, str], figure: Paths) -> dict[str, Any]:
    games = storage.load(findings)["curves"]
    drawing, axes = new_figure(1, 2, height=3.2, sharey=True)
    for ax, letter, (game, curves) in zip(axes, "ab", games.items(), strict=True):
        for name, curve in curves.items():
            draw_curve(ax, curve, label=literal(labels[f"bandit_{game}/{name}"]))
        ax.set(title=f"({letter}) {game.title()} game", xlabel="Joint actions deployed")
    axes[0].set(ylabel=ERROR_LABEL)
    drawing.legend(*axes[-1].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return save(drawing, figure)
