"""Intermediate results as NumPy archives: nested dicts and lists of numbers, text and arrays."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from opgd.run.statistics import Curve


def save(path: Path | str, **content: Any) -> None:
    """A `Curve` comes back as one, and any other dataclass as a dict of its fields."""
    arrays: dict[str, Any] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            arrays[name := f"array_{len(arrays)}"] = value
            return {"$array": name}
        return {"$curve": vars(value)} if isinstance(value, Curve) else vars(value)

    structure = json.dumps(content, default=encode)
    with open(path, "wb") as file:
        np.savez(file, structure=np.frombuffer(structure.encode(), np.uint8), **arrays)


def load(path: Path | str) -> Any:
    with np.load(path) as archive:

        def decode(entry: dict[str, Any]) -> Any:
            if "$array" in entry:
                return archive[entry["$array"]]
            return Curve(**entry["$curve"]) if "$curve" in entry else entry

        return json.loads(archive["structure"].tobytes(), object_hook=decode)
