"""The `opgd` command."""

import argparse
import json
import os
import sys
from pathlib import Path

import opgd
from opgd.errors import OpgdError
from opgd.replication.garbage import collect_rarely


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="opgd", description="Run and audit experiments.")
    parser.add_argument("--version", action="version", version=opgd.__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    init = commands.add_parser("init", help="write a small project: a game, a learner and a config")
    init.add_argument("directory", type=Path, help="it is created if need be")

    run = commands.add_parser("run", help="run the workflow into a folder")
    run.add_argument("directory", type=Path, help="where results/ goes; it is created if need be")
    run.add_argument("options", nargs=argparse.REMAINDER, help="targets and options for Snakemake")

    why = commands.add_parser("why", help="trace a result, or a copy of one, back to the raw data")
    why.add_argument("file", type=Path)
    why.add_argument("--json", action="store_true", help="print the full records")
    why.add_argument(
        "-d",
        "--directory",
        type=Path,
        help="the folder with results/ (default: the file's, or here)",
    )

    verify = commands.add_parser("verify", help="check that the results are intact and current")
    verify.add_argument("--rerun", action="store_true", help="also recompute them and compare")
    verify.add_argument("--cores", type=int, default=os.cpu_count(), help="for --rerun")

    archive = commands.add_parser("archive", help="pack the results into one zip for a reviewer")
    archive.add_argument("-o", "--output", type=Path, default="opgd-results.zip", help="the zip")
    archive.add_argument("--with-rides", action="store_true", help="also pack the raw ride files")
    archive.add_argument(
        "--include",
        action="append",
        default=[],
        metavar="PATH",
        help="also pack this file or folder, named from the folder with results/",
    )

    for command in (verify, archive):
        command.add_argument(
            "directory", type=Path, nargs="?", help="the folder with results/ (default: here)"
        )
    for command in (why, verify, archive):
        command.add_argument(
            "--trust", action="store_true", help="allow running the code in someone else's folder"
        )
    return parser


def _holder(candidates: list[Path]) -> Path:
    """The first folder that holds a results folder with records, or else the last."""
    held = (folder for folder in candidates if (folder / "results" / "provenance").is_dir())
    return next(held, candidates[-1])


def _audit(given: argparse.Namespace, arguments: list[str]) -> int:
    """The commands that examine a results folder."""
    from opgd.replication.commands import verify, why
    from opgd.replication.commands.audit import Audit, other_project
    from opgd.replication.locations import Folder

    place = (given.directory or Path()).absolute()
    if given.command == "why":
        folder = Folder(
            _holder([*(() if given.directory else given.file.resolve().parents), place])
        )
    else:
        folder = Folder(_holder([place.parent] * (place.name == "results") + [place]))
    if project := other_project(folder, given.trust):
        path = os.pathsep.join(filter(None, [str(project / "src"), os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-P", "-m", "opgd", *arguments]
        os.execve(sys.executable, command, os.environ | {"PYTHONPATH": path})
    audit = Audit(folder, given.trust)
    if given.command == "verify":
        return 0 if verify.verify(audit, given.rerun, given.cores) else 1
    if given.command == "why":
        explanation = why.explain(audit, given.file.resolve())
        print(json.dumps(explanation, indent=1) if given.json else why.narrate(explanation))
    else:
        from opgd.replication.commands.archive import archive

        archive(audit, given.output, given.with_rides, given.include)
    return 0


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    given = _parser().parse_args(arguments)
    try:
        if given.command == "init":
            from opgd.replication.commands.init import init

            init(given.directory)
            return 0
        if given.command != "run":
            collect_rarely()
            return _audit(given, arguments)
        from opgd.replication.workflow.launch import snakemake_command, snakemake_environment

        command = snakemake_command(given.directory, given.options)
        os.execve(command[0], command, snakemake_environment(given.directory))
    except BrokenPipeError:  # as after `opgd why ... | head`
        sys.stderr.close()
        return 0
    except (OpgdError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
