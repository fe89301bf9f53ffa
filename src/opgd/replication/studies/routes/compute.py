"""The study's numbers."""

from pathlib import Path

from opgd.replication.outputs import storage
from opgd.replication.paper.published import LEARNERS
from opgd.replication.studies.routes import FINDINGS, lead
from opgd.replication.studies.shards import collected
from opgd.tables import Row, write_csv


def compute(
    shards: list[Path], equilibrium_gain: float, table: Path, findings: Path
) -> dict[str, str]:
    rows = collected(shards)
    for row in rows:
        last = {name: row.pop(name) for name in ("count_scale", "data")}
        is_run = row["status"] == "run"
        row |= (_findings(row, equilibrium_gain) if is_run else dict.fromkeys(FINDINGS)) | last
    write_csv(table, rows)
    ran = [row for row in rows if row["status"] == "run"]
    floored = sum(row["at_lowest_prices"] for row in ran)
    tally = f"Routes: {len(ran)} run, {len(rows) - len(ran)} skipped"
    tally += f", {floored} end at the lowest prices" * (floored > 0)
    about = {name: rows[0][name] for name in ("count_scale", "data")}
    companies = [rows[0]["company_1"], rows[0]["company_2"]]
    storage.save(findings, ran=ran, tally=tally, floored=floored, companies=companies, **about)
    return {"rides": about["data"]}


def _findings(row: Row, allowed_gain: float) -> dict[str, bool]:
    earns_more = all(lead(row, learner) > 0 for learner in LEARNERS)
    costs_less = row["kernel_opgd_social_cost"] < row["linear_opgd_social_cost"]
    equilibria = all(row[f"{learner}_gain_share"] <= allowed_gain for learner in LEARNERS)
    values = earns_more, costs_less, earns_more and costs_less, equilibria
    return dict(zip(FINDINGS, values, strict=True))
