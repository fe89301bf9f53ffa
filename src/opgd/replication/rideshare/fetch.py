"""Turn the `rides` setting into files on disk, each with its hash."""

from pathlib import Path
from typing import Any

from opgd.errors import InputError
from opgd.files import sha256
from opgd.replication.rideshare.download import KaggleUnavailable, download, report

SAMPLE_COUNTS = Path(__file__).with_name("sample_counts.csv")


def locate_rides(rides: str | list[str], kaggle: dict[str, Any]) -> dict[str, Any]:
    """Find the ride data, downloading it if need be.

    Args:
        rides: "auto", "kaggle", "sample", a path or a list of paths.
        kaggle: the config's `kaggle` section.

    Returns:
        `kind` ("kaggle", "sample" or "file"), `files` (each a `path` and its `sha256`) and a
        `note` that is fit to publish, empty when there is nothing to remark.
    """
    if rides == "sample":
        return _located("sample", {SAMPLE_COUNTS: sha256(SAMPLE_COUNTS)})
    if rides in ("auto", "kaggle"):
        try:
            return _from_kaggle(kaggle)
        except KaggleUnavailable as error:
            if rides == "kaggle":
                raise
            note = f"{error.cause}, so the bundled sample is used."
            report(note)
            return locate_rides("sample", kaggle) | {"note": note}
    paths = [Path(name).expanduser() for name in ([rides] if isinstance(rides, str) else rides)]
    if not paths:
        raise InputError("`rides` is an empty list. Give it the path of at least one ride file.")
    for path in paths:
        if not path.is_file():
            raise InputError(
                f"The ride file {path} {'is not a file' if path.exists() else 'does not exist'}. "
                "`rides` takes auto, kaggle, sample, or the path of one or more files."
            )
    return _located("file", {path: sha256(path) for path in paths})


def _from_kaggle(kaggle: dict[str, Any]) -> dict[str, Any]:
    pinned = kaggle["sha256"].lower()
    report(f"Fetching {kaggle['file']} of {kaggle['handle']}")
    path = download(kaggle)
    digest = sha256(path)
    # Remembering an accepted hash spares later runs the second download, and lets them be offline.
    accepted = path.with_name(path.name + ".accepted-sha256")
    if digest != pinned and not (accepted.exists() and accepted.read_text() == digest):
        report("The file's SHA-256 is not the pinned one; downloading it afresh.")
        try:
            path = download(kaggle, afresh=True)
        except KaggleUnavailable as error:
            raise InputError(f"{path.name} is damaged and could not be replaced. {error}") from None
        digest = sha256(path)
    if digest == pinned:
        return _located("kaggle", {path: digest})

    from opgd.replication.rideshare.facts import contradicted_facts

    if contradicted := contradicted_facts(path, kaggle["facts"]):
        raise InputError(
            f"{path.name} from Kaggle has SHA-256 {digest}, not {pinned}, and is not the expected "
            f"data: {'; '.join(contradicted)}. Check `kaggle.handle`, or, to use the file anyway, "
            f"set `rides` to {path}."
        )
    accepted.write_text(digest)
    note = (
        f"The file's SHA-256 is {digest}, not the pinned one. It was accepted because its size, "
        "row counts and mean prices are those in `kaggle.facts`."
    )
    report(note)
    return _located("kaggle", {path: digest}, note)


def _located(kind: str, digests: dict[Path, str], note: str = "") -> dict[str, Any]:
    files = [{"path": path, "sha256": digest} for path, digest in digests.items()]
    return {"kind": kind, "files": files, "note": note}
