"""Hashes of the code and other files that a result was made with."""

import hashlib
import os
import sys
from pathlib import Path

from opgd.files import sha256
from opgd.replication.locations import PACKAGE, PROJECT, own_name
from opgd.replication.provenance.records import digest_of


def content_hash(path: Path) -> str | None:
    """Of a file, or of the names and contents of a folder's visible files; None if it is gone."""
    try:
        if not path.is_dir():
            return sha256(path) if path.is_file() else None
        files = [file for file in files_in(path) if not is_hidden(file.relative_to(path))]
        return digest_of([[file.relative_to(path).as_posix(), sha256(file)] for file in files])
    except FileNotFoundError:  # a run that is at work has just removed it
        return None


def is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def files_in(folder: Path) -> list[Path]:
    """Without those that Python and the operating system leave there."""
    files, seen = [], set()
    for place, folders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(place))  # a link may lead back
        unseen = (name for name in folders if os.path.realpath(Path(place, name)) not in seen)
        folders[:] = sorted(name for name in unseen if name != "__pycache__")
        files += [Path(place, name) for name in names if name != ".DS_Store"]
    return sorted(filter(Path.is_file, files))


class OwnSources:
    """opgd's files as they are when a job starts, so that an edit during the job makes it stale."""

    def __init__(self) -> None:
        self.scripts = files_in(PROJECT / "workflow" / "scripts")
        self.contents = {path: path.read_bytes() for path in (*files_in(PACKAGE), *self.scripts)}

    def used(self) -> dict[str, str]:
        """The scripts, each module imported so far, and the data files beside it that it names."""
        imported = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
        modules = {Path(file) for file in imported if file} & self.contents.keys()
        data = [path for path in self.contents if path.suffix != ".py"]
        named = [
            path
            for module in modules
            for path in data
            if path.parent == module.parent and path.name.encode() in self.contents[module]
        ]
        return {
            str(own_name(path)): hashlib.sha256(self.contents[path]).hexdigest()
            for path in sorted({*self.scripts, *modules, *named})
        }
