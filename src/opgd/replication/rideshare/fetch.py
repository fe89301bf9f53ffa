"""Turn the `rides` setting into files on disk, each with its hash."""

import sys
from pathlib import Path
from typing import Any

from opgd.errors import InputError
from opgd.files import sha256
from opgd.replication.rideshare.facts import is_papers_data

SAMPLE_COUNTS = Path(__file__).with_name("sample_counts.csv")
#: How long `auto` waits for a connection. Without a network, each of its runs may take this long.
AUTO_CONNECT_SECONDS = 1.4
Section = dict[str, Any]


def locate_rides(
    rides: str | list[str], kaggle: Section, ride_file: Section | None = None
) -> dict[str, Any]:
    """Find the ride data, downloading it if need be.

    Args:
        rides: "auto", "kaggle", "sample", a path or a list of paths.
        kaggle: the config's `kaggle` section.
        ride_file: the config's `ride_file` section, which says how to read a user's files.

    Returns:
        `kind` ("kaggle", "sample" or "file"), `files` (each a `path` and its `sha256`) and a
        `note` that is fit to publish, empty when there is nothing to remark.
    """
    if rides == "sample":
        return _located("sample", {SAMPLE_COUNTS: sha256(SAMPLE_COUNTS)})
    if rides in ("auto", "kaggle"):
        return _from_kaggle(kaggle, may_fall_back=rides == "auto")
    paths = [Path(name).expanduser() for name in ([rides] if isinstance(rides, str) else rides)]
    if not paths:
        raise InputError("`rides` is an empty list. Give it the path of at least one ride file.")
    for path in paths:
        if not path.is_file():
            raise InputError(
                f"The ride file {path} {'is not a file' if path.exists() else 'does not exist'}. "
                "`rides` takes auto, kaggle, sample, or the path of one or more files."
            )
    digests = {path: sha256(path) for path in paths}
    if set(digests.values()) == {kaggle["sha256"].lower()}:
        return _located("kaggle", digests)
    if is_papers_data(list(digests), kaggle, ride_file or {}):
        note = "The given files hold the Kaggle data, by `kaggle.sha256` or `kaggle.facts`."
        return _located("kaggle", digests, note)
    return _located("file", digests)


def _from_kaggle(kaggle: Section, may_fall_back: bool) -> dict[str, Any]:
    # Only these two settings of `rides` pay for importing Kaggle's client.
    from opgd.replication.rideshare.download import download
    from opgd.replication.rideshare.kaggle_failures import Failure

    try:
        path, digest = download(
            kaggle, AUTO_CONNECT_SECONDS if may_fall_back else kaggle["timeout"]
        )
    except Failure as failure:
        message = f"{failure.cause}. {failure.advice}."
        if not may_fall_back:
            raise InputError(f"{message} Or set `rides` to `sample` or to a file's path.") from None
        print(message, file=sys.stderr)
        note = f"{failure.cause}, so the bundled sample is used."
        return locate_rides("sample", kaggle) | {"note": note}
    note = (
        f"The file's SHA-256 is {digest}, not the pinned one. It was accepted because its row "
        "counts and mean prices are those in `kaggle.facts`."
    )
    return _located("kaggle", {path: digest}, "" if digest == kaggle["sha256"].lower() else note)


def _located(kind: str, digests: dict[Path, str], note: str = "") -> dict[str, Any]:
    files = [{"path": path, "sha256": digest} for path, digest in digests.items()]
    return {"kind": kind, "files": files, "note": note}
