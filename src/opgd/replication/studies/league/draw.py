"""The study's figure."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.style import new_figure, save

TITLES = {"default": "(a) With default settings", "tuned": "(b) Tuned"}
WORST = 1000  # times the least error, at which the colours end


def draw(findings: Path, figure: Paths) -> dict[str, Any]:
    found = storage.load(findings)
    rows, problems = found["rows"], list(found["ours"])
    least = {
        problem: min(
            r["error"]
            for r in rows
            if r["problem"] == problem and r["learner"] != "SGM" and r["error"]
        )
        for problem in problems
    }
    drawing, axes = new_figure(2, 1, height=7.4)
    for ax, (settings, title) in zip(axes, TITLES.items(), strict=True):
        own = [row for row in rows if row["settings"] == settings]
        learners = list(dict.fromkeys(row["learner"] for row in own))
        ratios = np.full((len(learners), len(problems)), np.nan)
        for row in own:
            place = learners.index(row["learner"]), problems.index(row["problem"])
            ratios[place] = ratio = (
                np.inf if row["error"] is None else row["error"] / least[row["problem"]]
            )
            colour = "white" if ratio > 60 else "black"
            ax.text(*place[::-1], _text(ratio), ha="center", va="center", color=colour, size=7)
        shades = np.clip(ratios, 1, WORST)
        ax.imshow(shades, cmap="YlOrBr", norm=LogNorm(0.7, WORST), aspect="auto")
        labels = [problem.replace("strategic_", "").replace("_", " ") for problem in problems]
        ax.set_xticks(range(len(problems)), labels, rotation=45, ha="right", rotation_mode="anchor")
        ax.set_yticks(
            range(len(learners)), [name + " (oracle)" * (name == "SGM") for name in learners]
        )
        ax.set_title(f"{title}: error over the least")
        ax.grid(False)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    return save(drawing, figure)


def _text(ratio: float) -> str:
    if ratio >= WORST:
        return "×" if np.isinf(ratio) else "≫"
    if ratio < 0.1:
        return "<0.1"
    return f"{ratio:.1f}" if ratio < 9.95 else f"{float(f'{ratio:.2g}'):.0f}"
