"""Which results folders this user made, and may therefore have their code run by `verify`.

The note lies among the user's own state, where a folder from someone else cannot bring one.
"""

import contextlib
import json
from pathlib import Path

from platformdirs import user_state_path

from opgd.files import sha256
from opgd.replication.locations import PROJECT, Folder
from opgd.replication.provenance.records import digest_of, last_run_path, write_json


def _note(folder: Folder) -> Path:
    return user_state_path("opgd") / "folders" / digest_of(str(folder.root.resolve()))


def claim(folder: Folder) -> None:
    """Call it whenever this user's run has written the folder's `last-run`."""
    with contextlib.suppress(OSError):  # under a read-only home, every folder is a stranger's
        write_json(_note(folder), {"run": sha256(last_run_path(folder)), "project": str(PROJECT)})


def own_project(folder: Folder) -> Path | None:
    """If the folder's last run was this user's, the project whose Snakefile they ran."""
    with contextlib.suppress(OSError, ValueError, KeyError):
        note = json.loads(_note(folder).read_bytes())
        if note["run"] == sha256(last_run_path(folder)):
            return Path(note["project"])
    return None
