"""The study's figure."""

from pathlib import Path
from typing import Any

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import NEUTRALS, SERIES
from opgd.replication.outputs.style import ERROR_LABEL, PUBLISHED, new_figure, save
from opgd.replication.paper.curve_claims import published_errors
from opgd.replication.paper.published import NAMES
from opgd.replication.studies.curve_plots import draw_curve
from opgd.replication.studies.readings import OTHER_READINGS


def draw(findings: Path, figure: Paths) -> dict[str, Any]:
    curves = storage.load(findings)["curves"]
    drawing, axes = new_figure(2, 2, height=5.0)
    entries = {}
    for ax, letter, name in zip(axes, "abcd", OTHER_READINGS, strict=True):
        reading, panel, series = OTHER_READINGS[name]
        ours, other = curves[name]["ours"], curves[name]["other"]
        iterations, errors = published_errors(panel, series)
        colour, label = SERIES[series]["color"], f"{NAMES[series]}, our reading"
        entries[label] = draw_curve(ax, ours, color=colour)
        entries["The other reading"] = draw_curve(ax, other, color=NEUTRALS[0], linestyle="--")
        (entries["Published"],) = ax.plot(iterations, errors, color="0.25", **PUBLISHED)
        title = reading.replace("B3 times B3", r"$B_3 \cdot B_3$")
        ax.set(title=f"({letter}) If: {title}", xlabel="Iteration $t$", ylabel=ERROR_LABEL)
    drawing.legend(entries.values(), entries, loc="outside lower center", ncols=4)
    return save(drawing, figure)
