"""The study's numbers."""

from pathlib import Path

from opgd.replication.experiments.batches import curve_rows, error_curves
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.tables import write_csv


def compute(summaries: Paths, table: Path, findings: Path) -> None:
    by_run = error_curves(summaries)
    curves = {
        game: {form: by_run[f"horizon_{game}/{form}"] for form in ("exact", "fourier")}
        for game in ("cosine", "tilted")
    }
    rows = [
        row
        for game, forms in curves.items()
        for form, curve in forms.items()
        for row in curve_rows(curve, game=game, series=form)
    ]
    write_csv(table, rows)
    storage.save(findings, curves=curves)
