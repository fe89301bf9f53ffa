"""The study's numbers."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from opgd.equilibrium import expected_loss, nash, price_of_anarchy
from opgd.games.origins import closed_form, narang
from opgd.replication.experiments.batches import Batches, curve_rows, error_curves, series_of
from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.settings.building import arguments_of
from opgd.replication.studies.narang import OPGD
from opgd.tables import write_csv


def compute(
    summaries: Paths, batches: Paths, game: dict[str, Any], table: Path, findings: Path
) -> None:
    market = narang(**arguments_of(game))
    equilibrium, optimum = (closed_form(market.extra[0], social) for social in (False, True))
    costs = [expected_loss(market, market.project(x)).sum() for x in (equilibrium, optimum)]
    factor = 1 / float(equilibrium @ equilibrium)
    curves = {
        run: replace(curve, mean=curve.mean * factor, resamples=curve.resamples * factor)
        for run, curve in error_curves(summaries).items()
    }
    named = series_of(curves, "narang").items()
    write_csv(table, [row for name, run in named for row in curve_rows(curves[run], series=name)])
    storage.save(
        findings,
        curves={run: curves[run] for _, run in named},
        equilibrium=equilibrium,
        learnt=Batches(batches).final_actions(OPGD).mean(axis=0),
        interior=all(np.array_equal(market.project(x), x) for x in (equilibrium, optimum)),
        solver_gap=np.abs(nash(market) - equilibrium).max(),
        kept_share=costs[0] / costs[1],
        solver_share=price_of_anarchy(market, starts=2),  # it is monotone: there is one equilibrium
    )
