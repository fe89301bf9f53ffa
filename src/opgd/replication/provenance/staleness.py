"""Compare the records with today's rules, files and settings. Only contents count, never times."""

import functools
import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from opgd.errors import abridged
from opgd.replication.locations import Folder
from opgd.replication.provenance import game_check, records
from opgd.replication.provenance.plan import Plan, paths
from opgd.replication.provenance.records import Record
from opgd.replication.provenance.sources import content_hash
from opgd.replication.settings.user_files import users_files

MOST_CAUSES = 3  # in one message
LONGEST_VALUE = 40


class Staleness:
    """The state of a results folder at one moment.

    Args:
        planned: For a file's name, the job that today's rules would make it with, or None.
        builds_games: Whether a user's game or learner may be built, which runs its code.
    """

    def __init__(
        self, folder: Folder, planned: Callable[[str], Plan | None], builds_games: bool
    ) -> None:
        self.folder, self.planned, self.builds_games = (
            folder,
            functools.cache(planned),
            builds_games,
        )
        self.records, self.damaged = records.read_records(folder)
        self.by_output = records.producers(self.records)
        self.hash = functools.cache(lambda name: content_hash(folder.path_of(name)))
        self._built = functools.cache(functools.partial(game_check.built_today, folder))
        self._stale: dict[str, bool] = {}

    def reasons(self, plan: Plan) -> list[str]:
        """Why the job must run. Whether the jobs before it must is left to Snakemake."""
        record = self.records.get(plan.job)
        if record is None:
            exists = any(map(self.hash, paths(plan.outputs)))
            return ["its files have no record" if exists else "it has not run yet"]
        return [*self._changes(record, plan), *self._damage(record)]

    def is_stale(self, name: str) -> bool:
        """Whether the file is missing or out of date, or rests on one that is."""
        if name not in self._stale:
            record = self.by_output.get(name)
            self._stale[name] = record is None or any(self.problems(record))
        return self._stale[name]

    def problems(self, record: Record) -> Iterator[str]:
        """One line for each thing that is wrong with one of the job's outputs."""
        yield from self._damage(record)
        plan = self.planned(next(iter(record["outputs"])))
        causes = self._changes(record, plan) if plan else ["no rule makes it with today's settings"]
        for name, digest in record["inputs"].items():
            is_intact = name.startswith("results/") and self.hash(name) == digest
            if is_intact and self.is_stale(name):
                state = "is stale" if name in self.by_output else "has no record"
                causes.append(f"its input {name} {state}")
        if causes:
            yield from (f"{name} is stale: {in_brief(causes)}" for name in record["outputs"])

    def changed_sources(self, record: Record) -> list[str]:
        return [name for name, digest in record["sources"].items() if self.hash(name) != digest]

    def absent_data(self, record: Record) -> list[str]:
        """Raw data may stay behind when results move, so its absence is not staleness."""
        return [name for name in record["data"] if self.hash(name) is None]

    def unbuilt_games(self, record: Record) -> list[str]:
        """The files of users' code that the job rests on, and that was not run to check it."""
        steps = [] if self.builds_games else records.chain(record, self.by_output)
        return sorted(
            {code["file"] for step in steps for code in records.users_code(step).values()}
        )

    def _damage(self, record: Record) -> Iterator[str]:
        """What happened to the job's outputs since they were made."""
        for name, digest in record["outputs"].items():
            if (now := self.hash(name)) != digest:
                yield f"{name} is missing" if now is None else f"{name} was edited or damaged"

    def _changes(self, record: Record, plan: Plan) -> list[str]:
        """Why the job might not give the same outputs today."""
        if record["arguments"] is None:
            return [f"it was made by the rules of opgd {record['versions']['opgd']}"]
        causes = list(_differences(record["settings"], self.folder.portable(plan.settings)))
        if record["function"] != plan.function:
            causes.append(f"its rule now calls {plan.function}")
        causes += _other_files(record["arguments"], plan.inputs | plan.outputs)
        for name in self.changed_sources(record):
            causes.append(f"{name} changed" if self.hash(name) else f"{name} is gone")
        for name, digest in record["data"].items():
            if self.hash(name) not in (None, digest):
                causes.append(f"the data file {name} changed")
        for name, digest in record["inputs"].items():
            if (now := self.hash(name)) != digest:
                causes.append(f"its input {name} " + ("is missing" if now is None else "changed"))
        for job, digest in record.get("quotes", {}).items():
            if job not in self.records or records.quoted_digest(self.records[job]) != digest:
                causes.append(f"the record of {job} changed")
        for noun, then in records.users_code(record).items():
            if not causes and self.builds_games:
                spec = users_files(plan.settings)[noun]
                today = self._built(json.dumps([noun, spec, then["skipped"]]))
                causes += game_check.differences(noun, then, today)
        return causes


def in_brief(causes: list[str]) -> str:
    return abridged(causes, MOST_CAUSES, "; ")


def _differences(then: Any, now: Any, key: str = "") -> Iterator[str]:
    if isinstance(then, Mapping) and isinstance(now, Mapping):
        for name in {**then, **now}:
            yield from _differences(then.get(name), now.get(name), f"{key}.{name}".lstrip("."))
    elif (before := json.dumps(then)) != (after := json.dumps(now)):  # as text, 2 is not 2.0
        is_short = max(len(before), len(after)) <= LONGEST_VALUE
        yield f"the setting {key} changed" + f" from {before} to {after}" * is_short


def _other_files(then: Any, now: Any) -> Iterator[str]:
    for argument in {**then, **now}:
        before, after = (paths({argument: files.get(argument, [])}) for files in (then, now))
        if added := sorted(set(after) - set(before)):
            yield f"its rule now names {added[0]}" + " and others" * (len(added) > 1)
        elif dropped := sorted(set(before) - set(after)):
            yield f"its rule no longer names {dropped[0]}" + " and others" * (len(dropped) > 1)
        elif before != after:
            yield f"its {argument} are in another order"
