"""One problem's runs, and the table of all."""

import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import opgd
from opgd.arrays import Array
from opgd.comparison.summary import summary
from opgd.comparison.trial import Trial
from opgd.game import Game
from opgd.game.rows import Rows
from opgd.game.view import GameView
from opgd.learners.contract import action_ranges
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.settings.building import build
from opgd.replication.studies.league import OURS, grids
from opgd.run.streams import generator
from opgd.tables import Row, write_csv

RISK_DRAWS = 200_000
COLUMNS = "problem learner settings error lower upper seeds status setting"


def run_problem(
    problem: str, league: Mapping[str, Any], kernel_opgd: Mapping[str, Any], seed: int, found: Path
) -> None:
    """`kernel_opgd` is the paper's own learner for the cosine game."""
    game: Game = getattr(opgd.games, problem)()
    assert game.equilibrium is not None
    options = {"samples": league["samples"], "seed": seed, "workers": 1, "progress": False}
    shared: dict[str, Any] = options | {"seeds": league["seeds"], "target": game.equilibrium}
    series = grids.tuned(
        game, league["samples"], build(kernel_opgd) if problem == "cosine" else None
    )
    trials = {
        "default": opgd.compare(game, grids.defaults(game), **shared).trials,
        "tuned": opgd.compare(game, series, tune=league["tune"], **shared).trials,
    }
    ours: dict[str, Any] = {}
    if game.transition is None:
        with warnings.catch_warnings(action="ignore", category=opgd.ConvergenceWarning):
            result = opgd.simulate(game, seeds=league["interval_seeds"], record=[], **options)
        errors = result.errors(game.equilibrium)
        counts = result.iterations, result.samples, len(result.warnings)
        trials["default"].insert(0, Trial(OURS, "", "", "final", errors, *counts))
        ours = _intervals(
            result.final - game.equilibrium, *np.subtract(result.interval(), game.equilibrium)
        )
        if problem == "one_class_responds":
            ours["excess_risk"] = _excess_risk(game, result.final)
    # The error is the root mean square of the distance over the range, by coordinate.
    unit = game.size * np.square(action_ranges(game)).mean()
    rows = [
        _row(row, unit) | {"problem": problem, "settings": settings}
        for settings, each in trials.items()
        for row in summary(each, seed=seed)
        if row["stage"] == "final"
    ]
    found.write_text(json.dumps({"problem": problem, "rows": rows, "ours": ours}))


def _row(row: Row, unit: float) -> Row:
    errors = {
        new: row[old] and float(np.sqrt(row[old] / unit))
        for new, old in zip(("error", "lower", "upper"), ("mean", "lower", "upper"), strict=True)
    }
    return (
        errors
        | {"learner": row["series"]}
        | {key: row[key] for key in ("seeds", "status", "setting")}
    )


def _intervals(errors: Array, lower: Array, upper: Array) -> dict[str, float]:
    """All are by seed and coordinate, less the equilibrium."""
    needed = 2 * np.quantile(np.abs(errors), 0.95, axis=0)
    coverage = ((lower <= 0) & (upper >= 0)).mean()
    return {"coverage": float(coverage), "width": float((upper - lower).mean() / needed.mean())}


def _excess_risk(game: Game, ends: Array) -> float:
    """The mean over the ends of the one agent's expected loss, less the least."""
    view = GameView(rows := Rows(game))

    def risk(x: Any) -> float:
        data = rows.answers(np.tile(x, (RISK_DRAWS, 1)), generator(0))
        return float(view.loss(0, x, data[:, 0]).mean())

    return float(np.mean([risk(x) for x in ends]) - risk(game.equilibrium))


def compute(problems: Paths, table: Path, findings: Path) -> None:
    found = [json.loads(Path(path).read_bytes()) for path in problems]
    rows = [row for each in found for row in each["rows"]]
    write_csv(table, rows, COLUMNS.split())
    storage.save(findings, rows=rows, ours={each["problem"]: each["ours"] for each in found})
