"""The defaults, with a user's changes laid over them."""

import copy
import functools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict

from opgd.errors import InputError
from opgd.replication.locations import PROJECT
from opgd.replication.settings.typed import read_typed
from opgd.replication.settings.values import convert

DEFAULT_FILES = [PROJECT / "workflow" / "config.yaml", PROJECT / "workflow" / "studies.yaml"]
Layer = dict[str, Any]


class Overrides(TypedDict):
    """A user's changes: config files (each a `path` and its `content`), then single values."""

    files: list[dict[str, Any]]
    values: Layer


@functools.cache
def schema() -> Any:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load((PROJECT / "workflow" / "config.schema.yaml").read_bytes(), loader)


def read_layer(path: Path, only_ours: bool = False) -> Layer:
    """`only_ours` drops the top-level keys that belong to a workflow around this one."""
    typed = read_typed(path.read_bytes(), str(path))
    if not isinstance(typed, Mapping):
        raise InputError(f"{path} must hold settings as `key: value`")
    return as_layer(typed, only_ours)


def as_layer(typed: Mapping[str, Any], only_ours: bool = False) -> Layer:
    known = schema()["properties"]
    return convert({key: typed[key] for key in typed if key in known or not only_ours}, schema())


def merge(base: Any, changes: Any) -> Any:
    """Mappings are merged key by key, unless the change names another kind of thing."""
    if not isinstance(base, Mapping) or not isinstance(changes, Mapping):
        return copy.deepcopy(changes)
    kinds = [each.keys() & {"file", "name"} for each in (base, changes)]  # a learner has both
    is_other_game = len(kinds[0]) == 1 and bool(kinds[1] - kinds[0])
    if is_other_game or changes.get("kind", base.get("kind")) != base.get("kind"):
        return copy.deepcopy(changes)
    return {**base, **{key: merge(base.get(key), value) for key, value in changes.items()}}


def merged(layers: Iterable[Layer]) -> Layer:
    return functools.reduce(merge, layers, {})


def flattened(overrides: Overrides) -> Layer:
    """A user's changes as one mapping."""
    return merged([*(file["content"] for file in overrides["files"]), overrides["values"]])
