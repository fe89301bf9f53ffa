"""The step that finds the ride data."""

import json
from pathlib import Path
from typing import Any

from opgd.replication.locations import Folder
from opgd.replication.rideshare.fetch import locate_rides

Section = dict[str, Any]


def fetch(
    rides: str | list[str], kaggle: Section, ride_file: Section, source: Path
) -> dict[str, Any]:
    """Find or download the ride files, and write their kind, names and hashes to `source`."""
    folder = Folder()
    is_paths = isinstance(rides, list)
    wanted = [str(folder.users_path(name)) for name in rides] if is_paths else rides
    found = locate_rides(wanted, kaggle, ride_file)
    names = rides if is_paths else [file["path"] for file in found["files"]]
    hashes = {str(file["path"]): file["sha256"] for file in found["files"]}
    files = {folder.name_of(name): hashes[str(folder.users_path(str(name)))] for name in names}
    kind = found["kind"]
    print(f"rides: {kind}. {found['note']}")
    source.write_text(json.dumps({"kind": kind, "files": files, "note": found["note"]}, indent=1))
    return {"rides": kind, "data": files}
