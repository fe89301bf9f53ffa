"""Give typed text the meaning that the schema asks for, or say which key is ambiguous."""

import math
import os
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from opgd.errors import InputError
from opgd.replication.settings.typed import Keys

DECIMAL = r"(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d{1,3})?"
NUMBER = re.compile(rf"[-+]?{DECIMAL}(/(?=[\d.]*[1-9]){DECIMAL})?")
INFINITY = re.compile(r"[-+]?\.?inf(inity)?", re.IGNORECASE)
SEPARATED = re.compile(r"[-+]?\d+([,' \u202f]\d+)+(\.\d+)?|[-+]?\d+(\.\d{3}){2,}")
THOUSANDS = re.compile(r"[1-9]\d{0,2}\.000")
TRUTH = {"true": True, "false": False}
LOOSE_TRUTH = {"yes": True, "on": True, "no": False, "off": False}


def convert(value: Any, schema: Mapping[str, Any], keys: Keys = ()) -> Any:
    """Plain JSON values from what `read_typed` or a Python program gave.

    A key that the schema does not describe is a learner's setting or, within a schema marked
    `arguments`, an argument of a game.
    """
    inherited = {"arguments": schema.get("arguments")}
    if isinstance(value, Mapping):
        others = schema.get("additionalProperties")
        known, others = schema.get("properties", {}), others or inherited
        for pattern, own in schema.get("patternProperties", {}).items():
            known = known | {key: own for key in value if re.search(pattern, str(key))}
        # JSON, in which records hold the settings, has only text as keys.
        for key in value if schema.get("arguments") else ():
            if type(key) is not str and NUMBER.fullmatch(str(key)):
                raise InputError(
                    f"the setting {'.'.join(keys)} has the number {key} as a key, which would "
                    "reach the game as text: put it in quotes, or give a list of pairs"
                )
        return {
            str(key): convert(item, known.get(key, others), (*keys, str(key)))
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [convert(item, schema.get("items", inherited), keys) for item in value]
    if value is None:
        return None
    value = value.tolist() if hasattr(value, "tolist") else value  # from NumPy
    if isinstance(value, list):
        return convert(value, schema, keys)
    text = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    kinds = schema.get("type", ())
    if "string" in kinds or "enum" in schema:
        return text
    if "boolean" in kinds:
        return (TRUTH | LOOSE_TRUTH).get(text.lower(), text)
    if schema.get("arguments") and type(value) is str:
        return text  # it was quoted
    try:
        return _argument(text) if schema.get("arguments") else _setting(text)
    except (ValueError, OverflowError) as error:
        raise InputError(f"the setting {'.'.join(keys)} is {text}, which {error}") from None


def _setting(text: str) -> Any:
    """One of opgd's own, to which 1e4 and 10000 are the same."""
    if THOUSANDS.fullmatch(text):
        raise ValueError(f"could mean {text[:-4]} or {text.replace('.', '')}: write one of those")
    if INFINITY.fullmatch(text):
        raise ValueError("is not a finite number")
    value = _scalar(text)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _argument(text: str) -> Any:
    """One for a game's function, to which 2, 2.0 and '2' may all differ."""
    if re.fullmatch(r"[-+]?0\d+", text):
        raise ValueError("could be a number or a code: drop the leading zero, or put it in quotes")
    return float(text.replace(".", "")) if INFINITY.fullmatch(text) else _scalar(text)


def _scalar(text: str) -> Any:
    if text.lower() in LOOSE_TRUTH:
        raise ValueError(
            "could be a word or a truth value: put it in quotes, or write true or false"
        )
    if text.lower() in (".nan", "nan"):
        raise ValueError("is not a number")
    if SEPARATED.fullmatch(text):
        raise ValueError(
            "has a separator: write a number without one, and with a point before its decimals"
        )
    if not NUMBER.fullmatch(text):
        return TRUTH.get(text.lower(), text)
    if re.fullmatch(r"[-+]?[\d_]+", text):
        return int(text)
    numerator, _, denominator = text.partition("/")
    if not math.isfinite(float(numerator)):
        raise ValueError("is too large")
    return float(Fraction(numerator) / Fraction(denominator or 1))
