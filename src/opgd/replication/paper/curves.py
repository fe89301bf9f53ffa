"""The curves of Figures 1 and 2."""

from pathlib import Path

from opgd.replication.experiments.batches import curve_rows, error_curves
from opgd.replication.locations import Paths
from opgd.run.statistics import Curve
from opgd.tables import write_csv


def panel_curves(summaries: Paths, panels: dict[str, list[str]]) -> dict[tuple[str, str], Curve]:
    """By panel and series, each cut at its panel's last iteration."""
    curves, by_run = {}, error_curves(summaries)
    for panel, names in panels.items():
        whole = {name.split("/")[1]: by_run[name] for name in names}
        last = min(curve.iterations[-1] for curve in whole.values())
        for series, curve in whole.items():
            kept = curve.iterations <= last
            curves[panel, series] = Curve(
                curve.iterations[kept], curve.mean[kept], curve.resamples[:, kept], curve.seeds
            )
    return curves


def tabulate(summaries: Paths, panels: dict[str, list[str]], curves: Path) -> None:
    rows = [
        row
        for (panel, series), curve in panel_curves(summaries, panels).items()
        for row in curve_rows(curve, figure=panel, series=series)
    ]
    write_csv(curves, rows)
