"""The study's numbers."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from opgd.replication.experiments.batches import curve_rows, error_curves, series_of
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.run.statistics import Curve
from opgd.tables import write_csv

#: Joint actions deployed in a step: one exploration point for each agent, and the play.
OPGD_QUERIES = 3


def compute(summaries: Paths, learners: dict[str, Any], table: Path, findings: Path) -> None:
    by_run, rows = error_curves(summaries), []
    curves: dict[str, dict[str, Curve]] = {}
    for game in ("linear", "sine"):
        own = curves[game] = {}
        for name, run in series_of(by_run, f"bandit_{game}").items():
            queries = 1 if learners[run]["learner"] == "DerivativeFree" else OPGD_QUERIES
            own[name] = replace(by_run[run], iterations=by_run[run].iterations * queries)
            rows += curve_rows(own[name], "queries", game=game, series=name)
    write_csv(table, rows)
    storage.save(findings, curves=curves)
