"""The study's figure."""

from pathlib import Path
from typing import Any

from opgd.replication.experiments.batches import series_of
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.colours import looks
from opgd.replication.outputs.labels import literal
from opgd.replication.outputs.style import GUIDE, PUBLISHED, new_figure, save
from opgd.replication.studies.curve_plots import draw_curve
from opgd.replication.studies.dfo import ROOTS
from opgd.run.statistics import Curve
from opgd.tables import select


def draw(
    findings: Path, labels: dict[str, str], learners: dict[str, str], figure: Paths
) -> dict[str, Any]:
    found = storage.load(findings)
    drawing, (pricing, regression, smooth, absolute) = new_figure(2, 2, height=5.8)
    styles = looks({run.split("/")[1]: learner for run, learner in learners.items()})

    for series, curve in found["curves"]["pricing"].items():
        draw_curve(
            pricing, curve, label=literal(labels[f"dfo_pricing/{series}"], series), **styles[series]
        )
        points = select(found["published"], series=series)
        colour = styles[series]["color"]
        pricing.plot(points["samples"], points["squared_gradient"], color=colour, **PUBLISHED)
    pricing.plot([], [], color="0.25", label="Published", **PUBLISHED)
    pricing.set(title="(a) Pricing", xlabel="Samples", ylabel=r"$\|\nabla L(\theta)\|^2$")

    for series, curve in found["curves"]["regression"].items():
        draw_curve(regression, curve, **styles[series])
    regression.axhline(found["least_risk"], label="Least risk", **GUIDE)
    regression.set(
        title="(b) Regression", xlabel="Samples", ylabel=r"Risk $L(\theta)$", yscale="linear"
    )
    regression.legend(loc="upper right")

    for ax, experiment in ((smooth, "dfo_pricing"), (absolute, "dfo_absolute")):
        for series, run in series_of(found["over_epochs"], experiment).items():
            if not ax.lines:
                _draw_guide(ax, found["over_epochs"][run], ROOTS[experiment])
            draw_curve(ax, found["over_epochs"][run], **styles[series])
    smooth.set(
        title="(c) Pricing: the smooth bound", ylabel=r"Mean of $\|\nabla L\|^2$ over epochs"
    )
    absolute.set(
        title="(d) Absolute error: Theorem D.1",
        ylabel=r"Mean of $\|\nabla L_\delta\|^2$ over epochs",
    )
    handles = pricing.get_legend_handles_labels()
    drawing.legend(*handles, loc="outside lower center", ncols=7, columnspacing=1.2)
    return save(drawing, figure)


def _draw_guide(ax: Any, curve: Curve, root: int) -> None:
    growth = curve.iterations ** (1 / root)
    guide = 3 * (curve.mean * growth).max() / growth
    ax.plot(curve.iterations, guide, label=f"Rate $T^{{-1/{root}}}$", **GUIDE)
    ax.set(xlabel="Epochs $T$")
    ax.legend(loc="lower left")
