"""`opgd why`: the steps behind a result, back to the raw data."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from opgd.errors import InputError
from opgd.files import sha256
from opgd.replication.commands.audit import Audit
from opgd.replication.provenance import records
from opgd.replication.provenance.rebuild import rebuild_command


def explain(audit: Audit, file: Path) -> dict[str, Any]:
    """The steps behind a file, which is recognised by its contents wherever it lies."""
    state, folder = audit.state, audit.folder
    if not file.is_file():
        raise InputError(f"{file} is not a file")
    digest, here = sha256(file), os.path.relpath(file, folder.root)
    matches = [
        path for path, record in state.by_output.items() if record["outputs"][path] == digest
    ]
    if not matches:
        cause = "was edited after it was made" if here in state.by_output else "is not known here"
        raise InputError(f"{here} {cause}: no record in {folder.records} has its SHA-256")
    path, steps = here if here in matches else matches[0], []
    last = records.read_last_run(folder)["overrides"]
    for record in records.chain(state.by_output[path], state.by_output):
        problems = list(state.problems(record))
        # A current step is rebuilt with the last run's settings, so that the rest stays current.
        overrides = record["overrides"] if problems else last
        command = rebuild_command(folder, record, overrides, lasting=False)
        unchecked = state.unbuilt_games(record) if records.users_code(record) else []
        steps.append(record | {"command": command, "problems": problems, "unchecked": unchecked})
    return {
        "format": records.FORMAT,
        "file": path,
        "sha256": digest,
        "copy": path != here,
        "steps": steps,
    }


def narrate(explanation: Mapping[str, Any]) -> str:
    copy = "This is a copy of " if explanation["copy"] else ""
    lines = [f"{copy}{explanation['file']} (SHA-256 {explanation['sha256']})"]
    for step in explanation["steps"]:
        lines += ["", f"rule {step['rule']}"]
        lines += [f"  {label:9}{text}" for label, text in _entries(step)]
    return "\n".join(lines)


def _entries(step: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield from (("PROBLEM", problem) for problem in step["problems"])
    yield from (("WARNING", warning) for warning in step["warnings"])
    yield from (("code", f"{name}: not checked without --trust") for name in step["unchecked"])
    for label, key in {"made": "outputs", "from": "inputs", "raw data": "data"}.items():
        yield from ((label, f"{path}  {digest[:12]}") for path, digest in step[key].items())
    for key, value in step["settings"].items():
        if value is not None:
            yield "setting", f"{key} = {json.dumps(value)}"
    yield from ((key, json.dumps(step[key])) for key in ("seeds", "rides", "tuned") if key in step)
    yield "code", f"{step['function']}, from {len(step['sources'])} hashed source files"
    if git := step["git"]:
        yield "commit", git["commit"] + ", with uncommitted changes" * git["dirty"]
    yield "versions", ", ".join(f"{name} {number}" for name, number in step["versions"].items())
    yield "rebuild", step["command"]
