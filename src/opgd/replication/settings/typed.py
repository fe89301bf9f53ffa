"""Read YAML without guessing what a value means: the schema decides that, in `values`.

Left to itself, YAML reads `NO` as false and `010` as 8, and keeps only the last of two equal keys.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from opgd.errors import InputError

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
Keys = tuple[str, ...]


class Unquoted(str):
    """Text as it was typed, which may stand for a number or a truth value."""


def read_typed(text: str | bytes, source: str, keys: Keys = ()) -> Any:
    """Nested dicts and lists of None, quoted text and `Unquoted` text. `keys` lead to the whole."""
    try:
        document = yaml.compose(text, LOADER)
        return {} if document is None else _read(document, keys)
    except yaml.YAMLError as error:
        raise InputError(f"{source} is not valid YAML: {error}") from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _read(node: Any, keys: Keys) -> Any:
    if isinstance(node, yaml.ScalarNode):
        is_quoted = bool(node.style)
        return None if node.tag.endswith(":null") else (str if is_quoted else Unquoted)(node.value)
    if isinstance(node, yaml.SequenceNode):
        for before, item in zip(node.value, node.value[1:], strict=False):
            if re.fullmatch(r"0\d\d", str(item.value)):
                _refuse_split_number(before, item, keys)
        return [_read(item, keys) for item in node.value]
    own: dict[str, Any] = {}
    merged: dict[str, Any] = {}
    for position, (key, value) in enumerate(node.value):
        if position and value.value == "":
            previous_key, before = node.value[position - 1]
            _refuse_split_number(before, key, (*keys, str(previous_key.value)))
        if value.value == "" and not key.style and re.search("[:=]", str(key.value)):
            raise InputError(
                f"{'.'.join((*keys, key.value))} has no value: write `key: value`, with the space"
            )
        if key.tag.endswith(":merge"):
            for part in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                merged = _read(part, keys) | merged
        elif (name := (str if key.style else Unquoted)(key.value)) in own:
            raise InputError(
                f"{'.'.join((*keys, name))} is given twice, the second time on line "
                f"{key.start_mark.line + 1}. Join the two, or rename one"
            )
        else:
            own[name] = _read(value, (*keys, name))
    return merged | own


def _refuse_split_number(before: Any, after: Any, keys: Keys) -> None:
    """Within braces or brackets, the comma of 100,000 or 0,5 starts another entry."""
    joined = f"{before.value},{after.value}"
    are_adjacent = after.start_mark.index == before.end_mark.index + 1
    if are_adjacent and re.fullmatch(r"[-+]?[\d.]+,[\d.]+", joined):
        raise InputError(
            f"{'.'.join(keys)} is {joined}, which YAML splits at the comma. Write a number without "
            "a thousands separator, and with a point before its decimals"
        )


def leaves(tree: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Each value that is not a mapping, with the keys that lead to it."""
    if isinstance(tree, Mapping):
        for key, value in tree.items():
            yield from leaves(value, (*keys, str(key)))
    else:
        yield keys, tree
