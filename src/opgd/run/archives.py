"""NumPy archives with a JSON header and no pickles, for results and live learners."""

import json
import os
import zipfile
from pathlib import Path
from types import SimpleNamespace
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


def flattened(value: Any, arrays: dict[str, Any], name: str) -> Any:
    """`value` as JSON can hold it, with its arrays moved to `arrays`. `name` is for messages."""
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        arrays[key := f"array_{len(arrays)}"] = value
        return {"array" if isinstance(value, np.ndarray) else "number": key}
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value) in (list, tuple):
        return {type(value).__name__: [flattened(each, arrays, name) for each in value]}
    if type(value) in (dict, SimpleNamespace):
        items = (value if type(value) is dict else vars(value)).items()
        pairs = [[flattened(part, arrays, f"{name}.{pair[0]}") for part in pair] for pair in items]
        return {type(value).__name__: pairs}
    raise InputError(
        f"{name} holds a value of the type {type(value).__name__}, which cannot be saved: keep "
        "numbers, text, NumPy arrays, or lists and dicts of them"
    )


def restored(value: Any, arrays: dict[str, Any]) -> Any:
    """The inverse of `flattened`."""
    if isinstance(value, list):
        return [restored(each, arrays) for each in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind in ("array", "number"):
        return arrays[content] if kind == "array" else arrays[content][()]
    if kind == "SimpleNamespace":
        return SimpleNamespace(**dict(restored(content, arrays)))
    return {"list": list, "tuple": tuple, "dict": dict}[kind](restored(content, arrays))
