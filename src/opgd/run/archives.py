"""NumPy archives with a JSON header and no pickles, for results and live learners."""

import json
import os
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from opgd.errors import InputError
from opgd.files import replacing


class Saved(NamedTuple):
    header: dict[str, Any]
    arrays: dict[str, Any]


def write(path: Path | str, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Whole or not at all. A link is followed, and stays a link."""
    text = json.dumps(header, default=lambda value: value.tolist())
    with replacing(os.path.realpath(path)) as scratch, open(scratch, "wb") as file:
        np.savez_compressed(file, header=text, **arrays)
        file.flush()
        os.fsync(file.fileno())


def read(path: Path | str, what: str, key: str, latest: int) -> Saved:
    """The file of a saved `what`, whose header has `key` and a `format` up to `latest`."""
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file) as archive:
                if damaged := zipfile.ZipFile(file).testzip():
                    raise ValueError(f"{damaged} fails its checksum")
                arrays = dict(archive)
            header = json.loads(arrays.pop("header").item())
            is_later = header["format"] > latest
            if key not in header or header["format"] < 1:
                raise KeyError(key)
        except Exception as error:  # damage raises almost any kind, within zipfile and NumPy
            raise InputError(f"{path} is damaged or is not a saved {what}: {error!r}") from error
    if is_later:
        raise InputError(
            f"{path} has format {header['format']}, from a later opgd; upgrade to open it"
        )
    return Saved(header, arrays)
