"""Get the Kaggle file into kagglehub's cache, by whichever request Kaggle grants."""

import contextlib
import shutil
import sys
import time
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any

import kagglehub
from kagglehub.cache import get_cached_path
from kagglehub.handle import DatasetHandle, parse_dataset_handle
from kagglesdk.kaggle_env import is_in_kaggle_notebook

from opgd.files import replacing, sha256
from opgd.replication.rideshare import kaggle_api
from opgd.replication.rideshare.facts import contradicted_facts
from opgd.replication.rideshare.kaggle_failures import (
    Failure,
    Refusal,
    Transient,
    explaining,
    unreachable,
)

LONGEST_WAIT = 60  # seconds between two attempts
Section = dict[str, Any]
Copy = tuple[Path, str]  #: a file and its SHA-256


def download(kaggle: Section, connect_seconds: float) -> Copy:
    """The named version's file, or else the latest's, with the pinned hash or the known facts."""
    named = parse_dataset_handle(kaggle["handle"])
    failures: list[Failure] = []
    versions = [named, DatasetHandle(named.owner, named.dataset)]
    cached = {version: _cached(version, kaggle) for version in versions}
    for version in sorted(versions, key=lambda version: not cached[version]):
        try:
            path, digest = cached[version] or _obtain(version, kaggle, connect_seconds)
        except Failure as failure:
            failures.append(failure)
            if isinstance(failure, Refusal):
                continue
            break
        is_pinned = digest == kaggle["sha256"].lower()
        if is_pinned or not (wrong := contradicted_facts([path], kaggle["facts"], {})):
            return path, digest
        cause = f"The file from Kaggle is not the expected data ({'; '.join(wrong)})"
        advice = f"Check `kaggle.handle` and `kaggle.facts`. The file is {path}"
        failures.append(Failure(cause.replace(str(path), path.name), advice))
    # What stopped or spoilt a download says more than a refusal of one of the guesses.
    raise min(failures, key=lambda failure: isinstance(failure, Refusal))


def _hash_file(path: Path) -> Path:
    """Holds the hash that the file had on arrival, so that later damage shows."""
    return path.with_name(path.name + ".sha256")


def _cached(version: DatasetHandle, kaggle: Section) -> Copy | None:
    path = Path(get_cached_path(version, kaggle["file"]))
    with contextlib.suppress(OSError):
        digest = sha256(path)
        if digest == kaggle["sha256"].lower() or digest == _hash_file(path).read_text():
            return path, digest
    return None


def _obtain(version: DatasetHandle, kaggle: Section, connect_seconds: float) -> Copy:
    if not is_in_kaggle_notebook():
        return _downloaded(version, kaggle, connect_seconds)
    try:
        with explaining(kaggle["timeout"]):  # a notebook attaches it, without internet access
            path = Path(kagglehub.dataset_download(str(version), kaggle["file"]))
            return path, sha256(path)
    except Failure:
        with contextlib.suppress(Failure):
            return _downloaded(version, kaggle, connect_seconds)
        raise


def _downloaded(version: DatasetHandle, kaggle: Section, connect_seconds: float) -> Copy:
    if not kaggle_api.is_reachable(connect_seconds):
        raise unreachable("no connection", Failure)
    print(f"Fetching {kaggle['file']} of {version}", file=sys.stderr)
    path = Path(get_cached_path(version, kaggle["file"]))
    try:
        _attempt(version, kaggle["file"], path, kaggle)
    except Refusal:  # Kaggle is known to answer 404 for single files that exist
        _attempt(version, None, path, kaggle)
    with explaining(kaggle["timeout"]):
        _hash_file(path).write_text(digest := sha256(path))
    return path, digest


def _attempt(version: DatasetHandle, file: str | None, path: Path, kaggle: Section) -> None:
    """Repeat a request until `kaggle.attempts` in a row have brought no new bytes."""
    partial = path.with_name(f"{path.name}.{'file' if file else 'data-set'}.partial")
    most, fruitless = _size(partial), 0
    while True:
        try:
            with explaining(kaggle["timeout"]):
                kaggle_api.transfer(version, file, partial, kaggle["timeout"])
                return _unzip(partial, path)
        except Transient as failure:
            fruitless = 0 if _size(partial) > most else fruitless + 1
            most = max(most, _size(partial))
            if fruitless >= kaggle["attempts"] or failure.wait > LONGEST_WAIT:
                raise
            back_off = min(2 ** (fruitless - 1), LONGEST_WAIT) if fruitless else 0
            wait = max(failure.wait, back_off)
            print(f"{failure.cause}; trying again in {wait:.0f} s.", file=sys.stderr)
            time.sleep(wait)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _unzip(arrived: Path, path: Path) -> None:
    """Move the file to `path`. Of a zip, take the member of that name, or else the largest."""
    with arrived.open("rb") as file:
        is_zip = file.read(2) == b"PK"  # also one that is cut short
    try:
        if is_zip:
            with replacing(arrived) as unpacked, zipfile.ZipFile(arrived) as archive:
                members = sorted(archive.infolist(), key=lambda member: -member.file_size)
                named = [each for each in members if PurePosixPath(each.filename).name == path.name]
                with archive.open((named or members)[0]) as member, unpacked.open("wb") as target:
                    shutil.copyfileobj(member, target)
        arrived.replace(path)
    finally:
        arrived.unlink(missing_ok=True)  # or the next attempt would resume a corrupt zip
