"""One invocation of the Snakefile: its settings, its lock, and which of its jobs must run."""

import contextlib
import fcntl
import importlib.util
import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from opgd.errors import InputError
from opgd.replication.garbage import collect_rarely
from opgd.replication.locations import Folder, own_name
from opgd.replication.provenance import ownership, records
from opgd.replication.provenance.game_check import FIXED_HASHES
from opgd.replication.provenance.job import ERROR
from opgd.replication.provenance.plan import Plan, paths
from opgd.replication.provenance.rebuild import keep_settings
from opgd.replication.provenance.sources import content_hash
from opgd.replication.provenance.staleness import Staleness
from opgd.replication.rideshare.fetch import locate_rides
from opgd.replication.settings.checks import check_rides, check_runs
from opgd.replication.settings.layers import flattened
from opgd.replication.settings.resolve import Settings
from opgd.replication.workflow import console, summary
from opgd.replication.workflow.internals import AUDITED, Rules
from opgd.replication.workflow.overrides import given_overrides

_locked: set[Path] = set()  # each `use rule` of a module reads the Snakefile anew


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    """End with the message alone, which Snakemake would bury in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"{ERROR}{error}")


class Session:
    """Reads the settings, and has Snakemake decide by the records. It writes only in a real run."""

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._began, self._config_files = time.time(), len(workflow.configfiles)
        os.environ.update(FIXED_HASHES)  # the jobs inherit it
        with _plain_errors():
            self.rules = Rules(workflow)
            self.overrides = given_overrides(self.rules, config)
            self.folder = Folder(self.rules.root)
            self.settings = Settings(flattened(self.overrides), AUDITED.get() or self.folder)
        if not self.rules.is_embedded:  # another workflow's process is not ours to tune
            collect_rarely()
        self.staleness: Staleness | None = None
        self._jobs: list[str] = []
        self._rides_note: str | None = None  # why the download failed again in this run
        self._console = console.BriefConsole()
        if os.environ.get(console.SWITCH):
            self.rules.replace_console(self._console)
        self.rules.decide_reruns(self._check, self._reasons, self._settle)

    def is_current(self, name: str) -> bool:
        return self.staleness is not None and not self.staleness.is_stale(name)

    def _read_folder(self) -> Staleness:
        self.staleness = Staleness(self.folder, self.rules.planned, builds_games=True)
        return self.staleness

    @_plain_errors()
    def _check(self) -> None:
        if self.rules.touches:
            raise InputError(
                "--touch cannot mark results as current: their contents and records decide that, "
                "and file times do not. Run without it, or with --dry-run to see what would run"
            )
        if not self.rules.is_module and len(self.rules.workflow.configfiles) > self._config_files:
            late = self.rules.workflow.configfiles[self._config_files]
            raise InputError(f"`configfile: {late}` comes after the rules: move it above them")
        config, has_own = self.settings.config, bool(self.settings.own_experiments)
        if self.rules.is_target("experiments") and not (has_own or self.rules.is_embedded):
            raise InputError(
                "the settings have no experiment of your own: name your file with --configfile, or "
                "start one with `opgd init`"
            )
        check_runs(self.settings.runs, config["panels"], self.folder)
        if self._read_folder().is_stale(summary.RIDES):
            check_rides(config["rides"], self.folder)

    @_plain_errors()
    def _reasons(self, plans: Sequence[Plan]) -> list[list[str]]:
        if self.rules.executes:
            self._lock()
            self._note_run([*self._jobs, *(plan.job for plan in plans)])
        staleness = self._read_folder()
        if self.rules.executes:
            _tidy(staleness, plans)
        return [staleness.reasons(plan) or self._download_again(plan) for plan in plans]

    def _download_again(self, plan: Plan) -> list[str]:
        """After `auto` fell back on the sample, try here: a job would rerun all that follow it."""
        is_auto = self.settings.config["rides"] == "auto" and summary.RIDES in paths(plan.outputs)
        if not (is_auto and self.rules.executes and summary.rides(self.folder)["kind"] == "sample"):
            return []
        found = locate_rides("auto", self.settings.config["kaggle"] | {"attempts": 1})
        if found["kind"] == "kaggle":
            return ["the full ride data has arrived"]
        self._rides_note = found["note"]
        return []

    @_plain_errors()
    def _settle(self) -> None:
        """--until and --omit-from take jobs out of the DAG last."""
        if self._jobs:
            self._note_run([plan.job for plan in self.rules.jobs().values()])
            if not self.rules.has_work:
                print(
                    summary.unchanged(self.folder, self._data_used(), self._jobs), file=sys.stderr
                )

    def _lock(self) -> None:
        """Unlike Snakemake's lock, this one ends with the process, however that ends."""
        if self.folder.root in _locked:
            return
        self.folder.results.mkdir(parents=True, exist_ok=True)
        lock = os.open(self.folder.results / ".lock", os.O_CREAT | os.O_RDWR, 0o666)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another run is at work in {self.folder.root}; wait for it to end"
            ) from None
        _locked.add(self.folder.root)
        for leftover in self.folder.results.rglob(".partial-*"):  # of a killed run
            leftover.unlink(missing_ok=True)

    def _note_run(self, jobs: list[str]) -> None:
        if sorted(jobs) != self._jobs:
            self._jobs, overrides = sorted(jobs), self.folder.portable(self.overrides)
            keep_settings(self.folder, overrides)
            run: dict[str, Any] = {"format": records.FORMAT, "embedded": self.rules.is_embedded}
            run |= {"overrides": overrides, "jobs": self._jobs, "parent": self._parents_files()}
            records.write_json(records.last_run_path(self.folder), run)
            ownership.claim(self.folder)

    def _parents_files(self) -> dict[str, str | None]:
        """A module's settings come from its parent's files, which `verify` cannot evaluate."""
        workflow = self.rules.workflow
        files = [workflow.main_snakefile, *workflow.configfiles] if self.rules.is_embedded else []
        foreign = [file for file in map(Path, files) if not own_name(file.resolve())]
        return {os.path.relpath(file, self.folder.root): content_hash(file) for file in foreign}

    def _data_used(self) -> list[str]:
        return summary.data_used(
            self.folder, self.folder.portable(self.overrides), self._rides_note
        )

    def print_summary(self) -> None:
        self._console.close()
        if self._jobs:
            print(summary.closing(self.folder, self._data_used(), self._jobs), file=sys.stderr)

    def print_errors(self) -> None:
        self._console.close()
        if self._jobs:
            print(summary.errors(self.folder, self._began, self._console.failed), file=sys.stderr)


def _tidy(staleness: Staleness, plans: Sequence[Plan]) -> None:
    """Remove what would mislead the jobs to come."""
    folder = staleness.folder
    makers = {name: plan.job for plan in plans for name in paths(plan.outputs)}
    for job, record in staleness.records.items():
        if any(makers.get(name, job) != job for name in record["outputs"]):
            records.record_path(folder, job).unlink()  # a rule of another name makes them now
        for name in staleness.changed_sources(record):
            # Python trusts its bytecode while a source keeps its size and time.
            with contextlib.suppress(OSError):
                os.remove(importlib.util.cache_from_source(str(folder.path_of(name))))
