"""The record that each job leaves of how its files were made, and that of the last run."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from opgd.errors import InputError
from opgd.files import replacing
from opgd.replication.locations import Folder

FORMAT = 2
FIELDS = {
    "job",
    "rule",
    "function",
    "settings",
    "inputs",
    "outputs",
    "sources",
    "data",
    "overrides",
}
Record = dict[str, Any]
#: The keys of a record that identify a user's code.
USERS_CODE = ("game", "learner")


def _from_format_1(record: Record) -> Record:
    """It did not say which argument of its function each file was."""
    return record | {"arguments": None, "warnings": []}


#: Each turns a record of its format into one of the next.
UPGRADES: dict[int, Callable[[Record], Record]] = {1: _from_format_1}


def record_path(folder: Folder, job: str) -> Path:
    return folder.records / f"{job}.json"


def write_json(path: Path, content: Any) -> None:
    """Keys keep their order, which for a user's series decides the order of the curves."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")


def read_records(folder: Folder) -> tuple[dict[str, Record], list[str]]:
    """All records by job, in today's format, and the names of those that are damaged."""
    records, damaged = {}, []
    for path in sorted(folder.records.rglob("[!.]*.json")):
        name = path.relative_to(folder.root).as_posix()
        try:
            record = json.loads(path.read_bytes())
            if record["format"] > FORMAT:
                raise InputError(f"{name} has format {record['format']}; upgrade opgd to read it")
            for version in range(record["format"], FORMAT):
                record = UPGRADES[version](record)
            if not record.keys() >= FIELDS or record_path(folder, record["job"]) != path:
                raise KeyError(path)
        except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
            damaged.append(name)
        else:
            records[record["job"]] = record
    return records, damaged


def last_run_path(folder: Folder) -> Path:
    return folder.records / "last-run"


def read_last_run(folder: Folder) -> dict[str, Any]:
    """Its `overrides`, and the `jobs` that it was to leave up to date."""
    if not folder.records.is_dir():
        raise InputError(f"there are no records in {folder.records}")
    try:
        last = json.loads(last_run_path(folder).read_bytes())
        return (
            {"format": 1, "embedded": False, "parent": {}} | last | {"overrides": last["overrides"]}
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{last_run_path(folder)} cannot be read: {error}") from None


def users_code(record: Record) -> dict[str, Any]:
    """The identities of the user's game and learner that the job ran, by those words."""
    return {noun: record[noun] for noun in USERS_CODE if noun in record}


def producers(records: Mapping[str, Record]) -> dict[str, Record]:
    """Each output's record."""
    return {path: record for record in records.values() for path in record["outputs"]}


def chain(record: Record, by_output: Mapping[str, Record]) -> list[Record]:
    """`record` and all that it rests on, each before its own inputs.

    The chain ends at an input that has since been made anew with other contents.
    """
    order: dict[str, Record] = {}

    def visit(current: Record) -> None:
        for path, digest in reversed(current["inputs"].items()):
            maker = by_output.get(path)
            if maker and maker["outputs"][path] == digest and maker["job"] not in order:
                visit(maker)
        order[current["job"]] = current

    visit(record)
    return list(reversed(order.values()))


def warnings_of(records: Iterable[Record]) -> list[str]:
    """Each doubt about the jobs' results, after the run that it is about. Of a run's batches, only
    the first that has doubts is quoted.
    """
    by_run: dict[str, list[str]] = {}
    for record in records:
        if record["warnings"]:
            by_run.setdefault(record["settings"].get("run", record["job"]), record["warnings"])
    return [f"{run}: {doubt}" for run, doubts in by_run.items() for doubt in doubts]


def quoted_digest(record: Record) -> str:
    """A hash of what the report quotes from a record, which is all but how it was asked for."""
    return digest_of({key: value for key, value in record.items() if key != "overrides"})


def digest_of(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
