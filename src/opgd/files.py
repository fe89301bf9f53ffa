"""Hashing files, and writing them whole or not at all."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def sha256(path: Path | str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing(path: Path | str) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds.

    A file that it replaces keeps its permissions.
    """
    path = Path(path)
    scratch = path.with_name(f".partial-{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        if path.exists():  # before anything is written that others should not read
            scratch.touch(0o600)
        yield scratch
        if path.exists():
            shutil.copymode(path, scratch)
            with suppress(PermissionError):
                os.chown(scratch, path.stat().st_uid, path.stat().st_gid)
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
