"""Match names as people type them: places, companies and column headings."""

import unicodedata
from collections.abc import Iterable, Sequence

from opgd.errors import InputError

KAGGLE_COLUMNS = {
    "source": "source",
    "destination": "destination",
    "company": "cab_type",
    "price": "price",
    "id": "id",
}
# What programs and people write in a cell that has no value, in lower case.
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-", "–", "—")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))


def tidy(text: str) -> str:
    """Drop padding, invisible characters and the quotes that padding hides from a CSV reader."""
    text = " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == '"' else text


def name_key(name: str) -> str:
    """The form in which two spellings of one name are equal."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold().replace("\u2019", "'").rstrip(".")


def listing(names: Iterable[str], most: int = 80) -> str:
    """Join names for a message, cutting a long list short."""
    names = [name[:80] for name in names]
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more or "none"


class MissingColumns(InputError):
    """A table lacks required columns; `unrelated` tells that it is no ride table at all."""

    def __init__(self, message: str, unrelated: bool) -> None:
        super().__init__(message)
        self.unrelated = unrelated


def wanted_columns(configured: dict[str, str | None] | None) -> dict[str, str]:
    """Map each role to its heading: Kaggle's unless configured, and no id if that is null."""
    configured = configured or {}
    wanted = {role: configured.get(role) or name for role, name in KAGGLE_COLUMNS.items()}
    if configured.get("id", "id") is None:
        del wanted["id"]
    if len({_heading_key(name) for name in wanted.values()}) < len(wanted):
        raise InputError("`ride_file.columns` names one column twice. Give each role its own.")
    return wanted


def find_columns(
    where: str, rows: Iterable[Sequence[str]], wanted: dict[str, str], advice: str = ""
) -> tuple[int, dict[str, int]]:
    """Return the index of the first row that holds the required headings, and each role's place.

    An id column is required only when the config gives it a name of its own.
    """
    required = {role for role in wanted if (role, wanted[role]) != ("id", "id")}
    nearest: tuple[int, int, Sequence[str], set[str]] = (0, 0, [], required)
    for index, row in enumerate(rows):
        keys = [_heading_key(cell) for cell in row]
        found = {role: key for role, name in wanted.items() if (key := _heading_key(name)) in keys}
        absent = required - found.keys()
        if not absent:
            for role, key in found.items():
                if keys.count(key) > 1:
                    raise InputError(
                        f"{where} has more than one column {wanted[role]!r} in its header on line "
                        f"{index + 1}. Rename all but the one to use."
                    )
            return index, {role: keys.index(key) for role, key in found.items()}
        if (len(required - absent), len(row)) > nearest[:2]:
            nearest = (len(required - absent), len(row), row, absent)
    matches, _, row, absent = nearest
    raise MissingColumns(
        f"{where} has no column {listing(repr(wanted[role]) for role in sorted(absent))}. Its "
        f"columns are: {listing(map(tidy, row))}. Name yours in `ride_file.columns`{advice}.",
        unrelated=matches < 2,
    )


def _heading_key(heading: str) -> str:
    return name_key(heading).translate(dict.fromkeys(map(ord, " _-")))
