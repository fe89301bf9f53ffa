"""What a run prints when it ends."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from opgd.replication.locations import Folder
from opgd.replication.outputs.verdicts import DIFFERS, NOT_TESTABLE, REPRODUCED
from opgd.replication.provenance import records
from opgd.replication.provenance.job import ERROR
from opgd.replication.provenance.rebuild import full_data_command
from opgd.replication.settings.layers import Overrides
from opgd.tables import read_csv

RIDES = "results/rides/source.json"
REPORTS = {"write_report": "report.html", "report_experiments": "experiments.html"}  #: by job


def rides(folder: Folder) -> dict[str, Any]:
    """The `kind`, `files` and `note` of the ride data in the results; none if it is not there."""
    try:
        return json.loads(folder.path_of(RIDES).read_text())
    except (OSError, ValueError):
        return {}


def data_used(folder: Folder, overrides: Overrides, newer_note: str | None) -> list[str]:
    """The lines that say which rides the results rest on."""
    if not (found := rides(folder)):
        return []
    data = {
        "sample": "the bundled sample of rides",
        "kaggle": "the full Kaggle data",
        "file": f"the rides in {', '.join(found['files'])}",
    }
    lines = [f"Figure 3 rests on {data[found['kind']]}. {newer_note or found['note']}".strip()]
    if found["kind"] == "sample":
        lines.append(f"To fetch the full data: {full_data_command(folder, overrides)}")
    return lines


def verdicts(folder: Folder, jobs: Sequence[str]) -> list[str]:
    """The count of each verdict on the paper's claims, and those that differ."""
    if "judge_claims" not in jobs:
        return []
    claims = read_csv(folder.results / "tables" / "claims.csv")
    counts = Counter(row["verdict"] for row in claims)
    return [
        f"Of the paper's {len(claims)} claims, {counts[REPRODUCED]} reproduce, {counts[DIFFERS]} "
        f"differ and {counts[NOT_TESTABLE]} are not testable.",
        *(f"  differs: {row['claim']}" for row in claims if row["verdict"] == DIFFERS),
    ]


def _findings(folder: Folder, data: Sequence[str], jobs: Sequence[str]) -> list[str]:
    """What every successful run ends with. A page that was not asked for may be stale."""
    pages = [f"The report is {folder.results / REPORTS[job]}" for job in jobs if job in REPORTS]
    return [*verdicts(folder, jobs), *data, *pages]


def unchanged(folder: Folder, data: Sequence[str], jobs: Sequence[str]) -> str:
    return "\n".join(["Everything is up to date.", *_findings(folder, data, jobs)])


def closing(folder: Folder, data: Sequence[str], jobs: Sequence[str]) -> str:
    made = records.read_records(folder)[0]
    doubts = records.warnings_of(made[job] for job in jobs if job in made)
    lines = ["", f"Done. In {folder.root}, the figures, tables and logs are under results/."]
    return "\n".join(
        lines + [f"warning: {each}" for each in doubts] + _findings(folder, data, jobs)
    )


def errors(folder: Folder, since: float, failed: Sequence[str]) -> str:
    """What the jobs that failed since that time wrote at the end of their logs.

    `failed` lists the logs of jobs that are known to have failed, perhaps without a word.
    """
    messages = {}
    for log in sorted((folder.results / "logs").rglob("*.log")):
        if log.stat().st_mtime >= since:
            _, found, message = log.read_text(encoding="utf-8").rpartition(f"\n{ERROR}")
            if found:
                messages[message.strip()] = str(log.relative_to(folder.root))
    if failed and not messages:
        messages["a job ended without a message; it may have run out of memory"] = failed[0]
    lines = [f"In {log}:\n{ERROR}{message}" for message, log in messages.items()]
    return "\n".join(["", "The run is incomplete; `opgd verify` lists what is stale.", *lines])
