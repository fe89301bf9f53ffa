"""Run one job: its outputs appear whole or not at all, and always with a record."""

import contextlib
import importlib
import os
import platform
import subprocess
import sys
import traceback
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

from opgd.errors import ConvergenceWarning, MissingFontWarning, OpgdError, RepeatabilityWarning
from opgd.files import replacing, sha256
from opgd.replication.garbage import collect_rarely
from opgd.replication.locations import PROJECT, Folder, map_text
from opgd.replication.provenance import records
from opgd.replication.provenance.plan import LOGS, Plan, paths
from opgd.replication.provenance.sources import OwnSources, content_hash

ERROR = "error: "
PACKAGES = ("numpy", "scipy", "numba", "llvmlite", "pandas", "pyarrow", "matplotlib", "kagglehub")


def run(plan: Plan) -> None:
    """Call the step in this process, with what it prints going to the job's log."""
    collect_rarely()
    os.chdir(plan.root or ".")
    log = Path(f"{LOGS}{plan.job}.log")
    try:
        with open(log, "w", 1, "utf-8") as file, contextlib.redirect_stdout(file):
            _run(plan, Folder())
    except Exception as error:
        expected = isinstance(error, OpgdError | OSError)
        message = f"{ERROR}{error}" if expected else f"{ERROR}{type(error).__name__}: {error}"
        with contextlib.suppress(OSError), open(log, "a", encoding="utf-8") as file:
            print(traceback.format_exc(), message, sep="\n", file=file)
        sys.exit(message if expected else traceback.format_exc())
    except KeyboardInterrupt:
        sys.exit(130)


def _run(plan: Plan, folder: Folder) -> None:
    print(f"{plan.job}: {plan.function}")
    sources, git = OwnSources(), _git()
    inputs = {name: content_hash(folder.path_of(name)) for name in paths(plan.inputs)}
    module, function = plan.function.split(":")
    with contextlib.ExitStack() as stack, warnings.catch_warnings(record=True) as raised:
        scratch = {name: stack.enter_context(replacing(name)) for name in paths(plan.outputs)}
        facts = getattr(importlib.import_module(module), function)(
            **map_text(folder.path_of, plan.inputs),
            **plan.settings,
            **map_text(scratch.get, plan.outputs),
        )
        outputs = {name: sha256(path) for name, path in scratch.items()}
    for warning in raised:
        print(f"warning: {warning.message}")
    doubts = (ConvergenceWarning, RepeatabilityWarning, MissingFontWarning)
    facts = facts or {}
    record = {
        "format": records.FORMAT,
        "job": plan.job,
        "rule": plan.rule,
        "function": plan.function,
        "settings": folder.portable(plan.settings),
        "overrides": records.read_last_run(folder)["overrides"],
        "arguments": plan.inputs | plan.outputs,
        "inputs": inputs,
        "outputs": outputs,
        "data": {},
        **facts,
        "sources": sources.used() | facts.get("sources", {}),
        "warnings": [str(each.message) for each in raised if issubclass(each.category, doubts)],
        "git": git,
        "versions": _versions(),
    }
    records.write_json(records.record_path(folder, plan.job), record)
    print("wrote " + ", ".join(outputs))


def _git() -> dict[str, Any] | None:
    """The commit of the code that is running; None outside a checkout."""
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch"]
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        if (PROJECT / ".git").exists():
            status = subprocess.check_output(command, cwd=PROJECT, stderr=subprocess.DEVNULL)
            lines = status.splitlines()
            commit = next(line for line in lines if line.startswith(b"# branch.oid")).split()[-1]
            dirty = any(not line.startswith(b"#") for line in lines)
            return {"commit": commit.decode(), "dirty": dirty}
    return None


def _versions() -> dict[str, str]:
    loaded = {
        name: sys.modules[name].__version__ for name in ("opgd", *PACKAGES) if name in sys.modules
    }
    return loaded | {
        "python": platform.python_version(),
        "snakemake": metadata.version("snakemake"),
    }
