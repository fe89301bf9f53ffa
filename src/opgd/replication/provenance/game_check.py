"""Whether a user's game or learner, built today, is the one that a record describes."""

import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from opgd.replication.locations import PROJECT, Folder

#: For every process that builds a game, since the order of a set of texts depends on it.
FIXED_HASHES = {"PYTHONHASHSEED": "0"}
ROUNDING = 1e-9  # by which another processor's answers may differ


def built_today(folder: Folder, arguments: str) -> dict[str, Any]:
    """The identity of the `UserCode` with that JSON noun and `arguments`, or `{"error": ...}`.

    It is built in a process of its own, since a user's file may change or end the one it runs in.
    """
    script = PROJECT / "workflow" / "scripts" / "identify_code.py"
    with tempfile.TemporaryDirectory() as scratch:
        answer = Path(scratch, "identity.json")
        run = subprocess.run(
            [sys.executable, "-B", script, answer],
            input=arguments,
            cwd=folder.root,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"} | FIXED_HASHES,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if answer.exists():
            return json.loads(answer.read_bytes())
    return {"error": run.stderr.strip().rpartition("\n")[2]}


def differences(noun: str, then: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    """`then` leaves out whatever differed between two builds of the same file."""
    what = f"the {noun} in {then['file']}"
    if "error" in now:
        yield f"{what} cannot be built: {now['error']}"
        return
    changed = [name for name, digest in then["parts"].items() if now["parts"].get(name) != digest]
    changed = changed or [
        f"{name}'s answers"
        for name, numbers in then["answers"].items()
        if not same_answers(numbers, now["answers"].get(name, []))
    ]
    if changed:
        yield f"{what} changed, in its {' and '.join(changed)}"
    for name, version in then["packages"].items():
        if (today := now["packages"].get(name)) != version:
            yield f"{what} uses {name} {today}, not {version}"


def same_answers(first: list[Any], second: list[Any]) -> bool:
    """An answer is a number, or None where the game gave none."""
    slack = ROUNDING * min((abs(number) for number in first if number), default=0)
    return len(first) == len(second) and all(
        a is b if None in (a, b) else math.isclose(a, b, rel_tol=ROUNDING, abs_tol=slack)
        for a, b in zip(first, second, strict=True)
    )
