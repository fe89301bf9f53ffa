"""`opgd verify`: are the results intact and current, and does a rerun give the same bytes?"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from opgd.replication.commands.audit import INTERMEDIATE, Audit
from opgd.replication.locations import PROJECT, Folder
from opgd.replication.provenance import records
from opgd.replication.provenance.plan import paths
from opgd.replication.provenance.records import Record
from opgd.replication.provenance.sources import content_hash
from opgd.replication.settings.user_files import users_files
from opgd.replication.workflow.launch import snakemake_command, snakemake_environment

#: These describe the making of the other files, so they differ from run to run.
SELF_DESCRIBING = ("results/report.html", "results/experiments.html", "results/rides/source.json")
#: The jobs that need the raw rides. Without those, a rerun starts from their outputs.
COUNTING = ("fetch_rides", "count_prices")


def verify(audit: Audit, rerun: bool, cores: int) -> bool:
    """Print every problem, and return whether there is none."""
    state, results, problems = audit.state, audit.results(), audit.problems()
    absent = sorted({name for record in results for name in state.absent_data(record)})
    for name in absent:
        print(
            f"note: the raw data {name} is not on this machine, so its hash was not checked"
            + ", and the rerun starts from its counts" * rerun
        )
    for doubt in records.warnings_of(results):
        print(f"warning: {doubt}")
    checked = [record for record in results if not state.unbuilt_games(record)]
    for record in results:
        games = ", ".join(state.unbuilt_games(record))
        if games and not record["job"].startswith(INTERMEDIATE):
            for name in record["outputs"]:
                print(f"not checked: {name} rests on the code in {games}")
    if rerun and checked:
        problems += _rerun(audit, checked, COUNTING if absent else (), cores)
    files, unchecked = (sum(len(each["outputs"]) for each in group) for group in (checked, results))
    done = "match their records and today's code, settings and data"
    done += ", and a rerun gave the same bytes" * rerun
    print(
        "\n".join(problems) or (f"{files} files {done}" if files else "nothing was checked in full")
    )
    if unchecked := unchecked - files:
        print(
            f"{unchecked} files were compared only with their records: checking them means running "
            "code from this folder, which you did not make here. Add --trust to allow that."
        )
    return not problems


def _rerun(audit: Audit, results: list[Record], kept: tuple[str, ...], cores: int) -> list[str]:
    """Recompute the results, but for those of the `kept` jobs, and name each file that differs."""
    folder, state = audit.folder, audit.state
    targets = [
        name
        for record in results
        if not record["job"].startswith(INTERMEDIATE) or record["job"] in audit.expected
        for name in record["outputs"]
        if name not in SELF_DESCRIBING
    ]
    changes = dict(audit.changes)
    if audit.settings.config["rides"] == "auto" and "fetch_rides" in state.records and not kept:
        changes["rides"] = state.records["fetch_rides"]["rides"]  # not whichever is reachable today
    if not state.builds_games and any(_has_users_code(audit, name) for name in targets):
        return ["the rerun was not started: it would run code from this folder. Add --trust"]
    # Beside this folder and with links to its contents, so that the user's relative paths hold.
    beside = folder.root.parent if os.access(folder.root.parent, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix=".opgd-rerun-", dir=beside) as place:
        scratch = Folder(place)
        for entry in folder.root.iterdir():
            if entry.name not in ("results", ".snakemake", ".rerun"):
                (scratch.root / entry.name).symlink_to(entry)
        for record in filter(None, map(state.records.get, kept)):
            for name in (*record["outputs"], f"results/provenance/{record['job']}.json"):
                if (scratch.root / name).resolve().is_relative_to(scratch.results.resolve()):
                    (scratch.root / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(folder.root / name, scratch.root / name)
        own = scratch.root / ".rerun"
        records.write_json(own / "settings.json", changes)
        options = ["--cores", str(cores), "--configfile", str(own / "settings.json")]
        options += ["--workflow-profile", str(PROJECT / "profiles" / "default"), "--", *targets]
        private = {"OPGD_CACHE": str(own / "compiled"), "XDG_STATE_HOME": str(own)}
        print(f"recomputing {len(targets)} files in a scratch folder", flush=True)
        run = subprocess.run(
            snakemake_command(scratch.root, options),
            cwd=own,
            env=snakemake_environment(scratch.root) | private,
            capture_output=True,
            text=True,
        )
        if run.returncode:
            return [f"the rerun failed:\n{run.stdout[-1500:]}{run.stderr[-1500:]}"]
        return [
            f"{name} differs from its recomputation"
            for name in state.by_output
            if name not in SELF_DESCRIBING
            and content_hash(Path(place, name)) not in (None, state.hash(name))
        ]


def _has_users_code(audit: Audit, name: str) -> bool:
    """By today's rules, since a record may be false or out of date."""
    plan = audit.state.planned(name)
    if plan is None or users_files(plan.settings):
        return plan is not None
    return any(_has_users_code(audit, each) for each in paths(plan.inputs))
