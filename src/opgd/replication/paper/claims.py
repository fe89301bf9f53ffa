"""The step that judges every empirical claim of the paper's section 5."""

from pathlib import Path
from typing import Any

from opgd.replication.locations import Paths
from opgd.replication.outputs import storage
from opgd.replication.outputs.tables import write_formats
from opgd.replication.outputs.verdicts import Judge
from opgd.replication.paper.curve_claims import judge_curves
from opgd.replication.paper.curves import panel_curves
from opgd.replication.paper.market_claims import judge_market

PRINTED = ("claim", "published", "measured", "lower", "upper", "verdict", "data")


def judge_claims(
    summaries: Paths,
    outcomes: Path,
    panels: dict[str, list[str]],
    claims: dict[str, float],
    seed: int,
    table: Paths,
) -> dict[str, Any]:
    judge, market = Judge(claims, seed), storage.load(outcomes)
    judge_curves(judge, panel_curves(summaries, panels))
    judge.data = market["data"]
    judge_market(judge, market)
    write_formats(table, judge.rows, PRINTED)
    return {"rides": judge.data}
