"""The step that judges every empirical claim of the paper's section 5, and explains differences."""

from pathlib import Path
from typing import Any

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.verdicts import Judge
from opgd.replication.paper.curve_claims import judge_curves
from opgd.replication.paper.curves import panel_curves
from opgd.replication.paper.explanations import Explainer
from opgd.replication.paper.market_claims import judge_market
from opgd.replication.paper.published import departures
from opgd.tables import read_csv, write_formats

PRINTED = ("claim", "published", "measured", "lower", "upper", "verdict", "cause", "data")


def judge_claims(
    summaries: Paths,
    outcomes: Path,
    evidence: Path,
    implied_demand: Path,
    panels: dict[str, list[str]],
    runs: dict[str, dict[str, Any]],
    claims: dict[str, float],
    seed: int,
    table: Paths,
) -> dict[str, Any]:
    """`runs` has the settings of the paper's runs, which a user may have changed."""
    judge, market = Judge(claims, seed), storage.load(outcomes)
    judge_curves(judge, panel_curves(summaries, panels), panels)
    judge.data = market["data"]
    judge_market(judge, market)
    explainer = Explainer(judge, storage.load(evidence), read_csv(implied_demand), departures(runs))
    write_formats(table, [row | explainer.columns(row) for row in judge.rows], PRINTED)
    return {"rides": judge.data}
