"""A results folder held against today's rules and settings, for `why`, `verify` and `archive`."""

from pathlib import Path
from typing import Any

from opgd.errors import InputError
from opgd.replication.locations import PROJECT, Folder, map_text
from opgd.replication.provenance import ownership, records
from opgd.replication.provenance.records import Record
from opgd.replication.provenance.sources import content_hash
from opgd.replication.provenance.staleness import Staleness
from opgd.replication.settings import layers
from opgd.replication.settings.resolve import Settings
from opgd.replication.settings.typed import Unquoted
from opgd.replication.workflow.internals import read_snakefile
from opgd.replication.workflow.summary import REPORTS

#: A batch that no summary uses any more, after a change of seeds, is no result.
INTERMEDIATE = ("simulate/", "summarise/")


def other_project(folder: Folder, trust: bool) -> Path | None:
    """Another copy of opgd that made the folder, and by whose code it must therefore be judged."""
    project = ownership.own_project(folder) or folder.root
    parts = ("Snakefile", "workflow", "src/opgd")
    if project.resolve() == PROJECT or not all((project / part).exists() for part in parts):
        return None
    ours = PROJECT / "Snakefile", PROJECT / "workflow", folder.path_of("src/opgd/")
    if [content_hash(project / part) for part in parts] == list(map(content_hash, ours)):
        return None
    if not (trust or ownership.own_project(folder)):
        raise InputError(
            f"{project} holds a copy of opgd that differs from the one that is running, and its "
            "results can be judged only by running that copy. Add --trust to allow it"
        )
    return project


class Audit:
    """`trust` allows building the games and learners of a folder that someone else made.

    Attributes:
        overrides: The last run's changes to the settings, with its config files as they are now.
        expected: The jobs that the last run was to leave up to date.
    """

    def __init__(self, folder: Folder, trust: bool) -> None:
        self.folder, last = folder, records.read_last_run(folder)
        self.overrides, self.expected = _today(folder, last), set(last["jobs"])
        self.is_embedded, self.parent = last["embedded"], last["parent"]
        self.changes = layers.flattened(self.overrides)
        self.settings = Settings(self.changes, folder)
        session = read_snakefile(self.changes, folder)["session"]
        builds_games = trust or ownership.own_project(folder) is not None
        self.state = session.staleness = Staleness(folder, session.rules.planned, builds_games)

    def results(self) -> list[Record]:
        """The records of what was asked for or published, and of all that it was made from."""
        state, found = self.state, {}
        pending = [
            record
            for job, record in state.records.items()
            if job in self.expected or not (job.startswith(INTERMEDIATE) or self._is_gone(record))
        ]
        while pending:
            if (record := pending.pop())["job"] not in found:
                found[record["job"]] = record
                pending += filter(None, map(state.by_output.get, record["inputs"]))
        return [found[job] for job in sorted(found)]

    def _is_gone(self, record: Record) -> bool:
        """An experiment that has left the settings, and whose files were deleted."""
        names = [name for name in record["outputs"] if not name.endswith(".webp")]  # for phones
        return not any(map(self.state.hash, names)) and self.state.planned(names[0]) is None

    def problems(self) -> list[str]:
        state, results, folder = self.state, self.results(), self.folder
        problems = [f"{name} is not a readable record" for name in state.damaged]
        problems += [problem for record in results for problem in state.problems(record)]
        problems += [
            f"{job} has not run: the last run was left unfinished"
            for job in sorted(self.expected - state.records.keys())
        ]
        problems += [
            f"{name} changed since the last run, and may hold settings: run its workflow again"
            for name, digest in self.parent.items()
            if state.hash(name) not in (None, digest)
        ]
        # A workflow around ours may put files of its own there.
        for pattern in (
            () if self.is_embedded else ("figures/**/[!.]*", "tables/**/[!.]*", *REPORTS.values())
        ):
            for path in sorted(folder.results.glob(pattern)):
                name = path.relative_to(folder.root).as_posix()
                if path.is_file() and name not in state.by_output:
                    problems.append(f"{name} has no record")
        return problems + ["results/provenance holds no record"] * (not results)


def _today(folder: Folder, last: dict[str, Any]) -> layers.Overrides:
    """A config file that is gone counts as it was recorded."""

    def recorded(layer: layers.Layer) -> layers.Layer:
        # Format 1 kept numbers such as 1/7 as text.
        return layers.as_layer(map_text(Unquoted, layer)) if last["format"] == 1 else layer

    files = []
    for file in last["overrides"]["files"]:
        path = folder.users_path(file["path"])
        content = (
            layers.read_layer(path, last["embedded"])
            if path.is_file()
            else recorded(file["content"])
        )
        files.append({"path": file["path"], "content": content})
    return {"files": files, "values": recorded(last["overrides"]["values"])}
