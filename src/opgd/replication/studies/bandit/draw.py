"""The study's figure."""

from pathlib import Path
from typing import Any

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import looks
from opgd.replication.outputs.labels import literal
from opgd.replication.outputs.style import ERROR_LABEL, new_figure, save
from opgd.replication.studies.curve_plots import draw_curve


def draw(
    findings: Path, labels: dict[str, str], learners: dict[str, str], figure: Paths
) -> dict[str, Any]:
    games = storage.load(findings)["curves"]
    drawing, axes = new_figure(1, 2, height=3.2, sharey=True)
    entries = {}
    for ax, letter, (game, curves) in zip(axes, "ab", games.items(), strict=True):
        for name, look in looks({n: learners[f"bandit_{game}/{n}"] for n in curves}).items():
            label = literal(labels[f"bandit_{game}/{name}"], name)
            if name == "first_order":
                label = (
                    f"{label} ({learners[f'bandit_{game}/{name}'].removesuffix('OPGD').lower()})"
                )
            entries[label] = draw_curve(ax, curves[name], **look)
        ax.set(title=f"({letter}) {game.title()} game", xlabel="Joint actions deployed")
    axes[0].set(ylabel=ERROR_LABEL)
    drawing.legend(entries.values(), entries, loc="outside lower center", ncols=3)
    return save(drawing, figure)
