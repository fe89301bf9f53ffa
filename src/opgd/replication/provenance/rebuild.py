"""The commands that make results again, which must work wherever the folder has moved."""

import json
import shlex
import sys
from pathlib import Path

from opgd.errors import InputError
from opgd.replication.locations import PROJECT, Folder
from opgd.replication.provenance.records import Record, digest_of, write_json
from opgd.replication.settings.layers import Overrides, flattened, read_layer


def keep_settings(folder: Folder, overrides: Overrides) -> None:
    """Copy what a user's config files said into the results, for when those files are gone."""
    if overrides["files"]:
        write_json(folder.root / _kept_name(overrides), _of_files(overrides))


def _of_files(overrides: Overrides) -> dict[str, object]:
    return flattened({"files": overrides["files"], "values": {}})


def _kept_name(overrides: Overrides) -> str:
    return f"results/provenance/settings/{digest_of(_of_files(overrides))[:12]}.yaml"


def rebuild_command(folder: Folder, record: Record, overrides: Overrides, lasting: bool) -> str:
    """Makes the record's files again. A `lasting` one needs no config file outside `results/`."""
    files = [file["path"] for file in overrides["files"]]
    is_kept = files and (folder.root / _kept_name(overrides)).is_file()
    if is_kept and (lasting or not all(_is_at_hand(folder, file) for file in overrides["files"])):
        files = [_kept_name(overrides)]
    return _command(folder, files, overrides["values"], next(iter(record["outputs"])), "--force")


def _is_at_hand(folder: Folder, file: dict[str, object]) -> bool:
    """Whether it lies in the working folder, and still says the same."""
    name = str(file["path"])
    try:
        is_inside = not name.startswith(("/", "~/"))
        return is_inside and folder.portable(read_layer(folder.root / name)) == file["content"]
    except (OSError, InputError):
        return False


def full_data_command(folder: Folder, overrides: Overrides) -> str:
    """The same run on the full ride data."""
    values = overrides["values"] | {"rides": "kaggle"}
    made_by_make = folder.root == PROJECT and Path(sys.prefix).name == ".venv"
    if made_by_make and not overrides["files"] and len(values) == 1:
        return "make RIDES=kaggle"
    files = [file["path"] for file in overrides["files"]]
    if not all(_is_at_hand(folder, file) for file in overrides["files"]):
        files = [_kept_name(overrides)]
    return _command(folder, files, values)


def _command(folder: Folder, files: list[str], values: dict[str, object], *arguments: str) -> str:
    """As a user types it in the working folder."""
    words = ["snakemake"] if folder.root == PROJECT else ["opgd", "run", "."]
    words += [*arguments, "--cores", "8"]
    if files:
        words += ["--configfile", *files]
    if values:
        words += ["--config"] + [
            f"{key}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for key, value in values.items()
        ]
    return shlex.join(words)
