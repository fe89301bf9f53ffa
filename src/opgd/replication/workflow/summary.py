"""What a run prints when it ends."""

import json
from collections.abc import Sequence

from opgd.replication.locations import Folder
from opgd.replication.provenance import records
from opgd.replication.provenance.job import ERROR
from opgd.replication.provenance.rebuild import full_data_command
from opgd.replication.settings.layers import Overrides

PLACES = {
    "report.html": "verdicts, figures and provenance in one page",
    "figures": "each as PDF and PNG",
    "tables": "the numbers behind them",
    "logs": "one for each job",
}


def closing(folder: Folder, overrides: Overrides, jobs: Sequence[str]) -> str:
    lines = ["", f"Done. In {folder.root}:"]
    lines += [
        f"  results/{name:13}{text}"
        for name, text in PLACES.items()
        if (folder.results / name).exists()
    ]
    source = folder.results / "rides" / "source.json"
    if source.exists() and (rides := json.loads(source.read_text()))["kind"] == "sample":
        lines += [
            f"Figure 3 rests on the bundled sample of rides. {rides['note']}".strip(),
            f"To fetch the full data: {full_data_command(folder, overrides)}",
        ]
    made = records.read_records(folder)[0]
    doubts = records.warnings_of(made[job] for job in jobs if job in made)
    return "\n".join(lines + [f"warning: {doubt}" for doubt in doubts])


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
