"""What a run prints when it ends."""

import json
from collections.abc import Sequence
from typing import Any

from opgd.replication.locations import Folder
from opgd.replication.provenance import records
from opgd.replication.provenance.job import ERROR
from opgd.replication.provenance.rebuild import full_data_command
from opgd.replication.settings.layers import Overrides

RIDES = "results/rides/source.json"
REPORTS = {"write_report": "report.html", "report_experiments": "experiments.html"}  #: by job
PLACES = {
    "report.html": "verdicts, figures and provenance in one page",
    "experiments.html": "the report of your experiments",
    "figures": "each as PDF and PNG",
    "tables": "the numbers behind them",
    "logs": "one for each job",
}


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


def reports(folder: Folder, jobs: Sequence[str]) -> list[str]:
    """Where the pages of those jobs are."""
    return [f"The report is {folder.results / REPORTS[job]}" for job in jobs if job in REPORTS]


def closing(folder: Folder, data: Sequence[str], jobs: Sequence[str]) -> str:
    lines = ["", f"Done. In {folder.root}:"]
    unasked = [name for job, name in REPORTS.items() if job not in jobs]  # they may be stale
    lines += [
        f"  results/{name:18}{text}"
        for name, text in PLACES.items()
        if (folder.results / name).exists() and name not in unasked
    ]
    made = records.read_records(folder)[0]
    doubts = records.warnings_of(made[job] for job in jobs if job in made)
    return "\n".join([*lines, *data] + [f"warning: {doubt}" for doubt in doubts])


def errors(folder: Folder, since: float) -> str:
    """What the jobs that failed since that time wrote at the end of their logs."""
    messages = {}
    for log in sorted((folder.results / "logs").rglob("*.log")):
        if log.stat().st_mtime >= since:
            _, found, message = log.read_text(encoding="utf-8").rpartition(f"\n{ERROR}")
            if found:
                messages[message.strip()] = log.relative_to(folder.root)
    lines = [f"{ERROR}{message}\n  see {log}" for message, log in messages.items()]
    return "\n".join(["", *lines, "The run is incomplete; `opgd verify` lists what is stale."])
