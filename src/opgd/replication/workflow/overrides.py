"""A user's changes to the settings, by whichever way they reached Snakemake, as they were typed."""

import copy
import difflib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from snakemake.utils import update_config

from opgd.replication.settings import layers
from opgd.replication.settings.typed import LOADER, Unquoted, leaves, read_typed
from opgd.replication.workflow.internals import Rules


def given_overrides(rules: Rules, config: Mapping[str, Any]) -> layers.Overrides:
    """`config` is Snakemake's, which has already guessed at what each value means."""
    given, only_ours = rules.workflow.config_settings, rules.is_embedded
    every_file = [Path(file).absolute() for file in rules.workflow.configfiles]
    if only_ours:
        _mention_misspellings(config)
    if rules.has_own_config:
        return {"files": [], "values": layers.as_layer(_as_typed(config, every_file), True)}

    # As in Snakemake, --configfile wins over a `configfile:` directive, and --config over both.
    on_command_line = list(given.configfiles)
    by_directive = layers.DEFAULT_FILES if rules.is_module else every_file[len(on_command_line) :]
    expected: dict[str, Any] = {}
    for file in by_directive:
        update_config(expected, _as_snakemake_reads(file))
    update_config(expected, copy.deepcopy(given.overwrite_config))

    values = {} if given.config_args else dict(given.config)
    for entry in given.config_args:
        key, _, text = entry.partition("=")
        is_nested = isinstance(given.config[key], Mapping | list) or text.startswith(("'", '"'))
        value = read_typed(text, "--config", (key,)) if is_nested else Unquoted(text)
        values = layers.merge(values, {key: value})
    values = layers.merge(values, _assigned(config, expected))
    files = [file for file in by_directive if file.resolve() not in layers.DEFAULT_FILES]
    return {
        "files": [
            {"path": str(file), "content": layers.read_layer(file, only_ours)}
            for file in files + on_command_line
        ],
        "values": layers.as_layer(values, only_ours),
    }


def _as_snakemake_reads(file: Path) -> Any:
    return yaml.load(file.read_bytes(), LOADER) or {}


def _assigned(config: Mapping[str, Any], expected: Mapping[str, Any]) -> dict[str, Any]:
    """What a Snakefile's own Python has put into `config`."""
    changes = {}
    for key, value in config.items():
        if isinstance(value, Mapping) and isinstance(expected.get(key), Mapping):
            if inner := _assigned(value, expected[key]):
                changes[key] = inner
        elif key not in expected or repr(value) != repr(expected[key]):
            changes[key] = value
    return changes


def _as_typed(config: Mapping[str, Any], files: list[Path]) -> dict[str, Any]:
    """A module's `config:` often comes from a section of its parent's files: look it up there."""
    typed_by_place: dict[tuple[Any, str], Any] = {}
    for file in files:
        typed = dict(leaves(read_typed(file.read_bytes(), str(file))))
        for keys, guessed in leaves(_as_snakemake_reads(file)):
            if keys in typed:
                typed_by_place |= {(keys[k:], repr(guessed)): typed[keys] for k in range(len(keys))}

    def restore(value: Any, keys: tuple[str, ...]) -> Any:
        if isinstance(value, Mapping):
            return {key: restore(item, (*keys, str(key))) for key, item in value.items()}
        return typed_by_place.get((keys, repr(value)), value)

    return restore(config, ())


def _mention_misspellings(config: Mapping[str, Any]) -> None:
    """A key that we do not know may be the surrounding workflow's, so it is no error."""
    known = layers.schema()["properties"]
    for key in config:
        if key not in known and (close := difflib.get_close_matches(str(key), known, 1, 0.75)):
            print(
                f"warning: opgd ignores the key {key!r}; its own is {close[0]!r}", file=sys.stderr
            )
