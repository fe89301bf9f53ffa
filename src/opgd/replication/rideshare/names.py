"""Match names as people and programs write them: places, companies and column headings."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from opgd.errors import InputError, abridged

#: What programs and people write in a cell that has no value, in lower case.
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-", "–", "—")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))
# 8.0, 8,0 or 1.7e+10. Neither 1,000 nor 1E5, which is part of a postcode, is such a number.
_FLOAT = re.compile(r"-?(\d{1,20}(\.0+|,(?!000$)0+)|\d([.,]\d{1,20})?[eE]\+\d\d?|\d\.\d+E\d\d?)")


def tidy(text: str) -> str:
    """Drop padding, invisible characters and the quotes that padding hides from a CSV reader."""
    text = " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == '"' else text


def spelling(name: str) -> str:
    """A tidy name. Zone 8 is 8 again after a program has held it as a floating-point number."""
    if _FLOAT.fullmatch(name := tidy(name)):
        number = Decimal(name.replace(",", "."))
        return str(int(number)) if number == int(number) else name
    return name


@functools.lru_cache(2**16)
def name_key(name: str) -> str:
    """The form in which two spellings of one name are equal. Spreadsheets turn 02134 into 2134."""
    key = spelling(unicodedata.normalize("NFKC", name)).casefold().replace("\u2019", "'")
    return re.sub(r"^0+(?=\d+$)", "", key.rstrip("."))


def listing(names: Iterable[str], most: int = 80) -> str:
    """Join names for a message, cutting a long list short."""
    return abridged([name[:80] for name in names], most, ", ") or "none"


class NoRideTable(InputError):
    """A table has next to none of the columns of a ride table."""


class Headings:
    """The headings that each column may have: Kaggle's, unless `ride_file.columns` has others."""

    def __init__(self, columns: Mapping[str, str | list[str] | None]) -> None:
        roles = {role: role for role in ("source", "destination", "company", "price", "id")}
        given = (roles | {"company": "cab_type"} | dict(columns)).items()
        self.names = {role: [n] if isinstance(n, str) else n for role, n in given if n}
        self.required = {role for role in self.names if (role, self.names[role]) != ("id", ["id"])}
        self._roles = {self._key(n): role for role, names in self.names.items() for n in names}
        if any(self.role(n) != role for role, names in self.names.items() for n in names):
            raise InputError("`ride_file.columns` names one column twice. Give each role its own.")

    @staticmethod
    def _key(heading: str) -> str:
        return re.sub("[ _-]", "", name_key(heading))

    def role(self, heading: str) -> str | None:
        return self._roles.get(self._key(heading))

    def find(self, name: str, rows: Iterable[Sequence[str]]) -> tuple[int, dict[str, int]]:
        """The index of the first row that holds the required headings, and each role's place."""
        misses: list[tuple[set[str], Sequence[str]]] = [(self.required, [])]
        for index, row in enumerate(rows):
            roles = list(map(self.role, row))
            if absent := self.required.difference(roles):
                misses.append((absent, row))
            elif twice := [role for role in self.names if roles.count(role) > 1]:
                raise InputError(
                    f"{name} has more than one column {self._quoted(twice[0])} in its header. "
                    "Rename all but the one to use."
                )
            else:
                return index, {role: roles.index(role) for role in self.names if role in roles}
        absent, row = min(misses, key=lambda miss: (len(miss[0]), -len(miss[1])))
        raise (NoRideTable if len(self.required - absent) < 2 else InputError)(
            f"{name} has no column {listing(map(self._quoted, sorted(absent)))}. Its columns are: "
            f"{listing(map(tidy, row))}. Name yours in `ride_file.columns`, as a list where files "
            "differ. If they look garbled, set `ride_file.separator` or `ride_file.encoding`."
        )

    def _quoted(self, role: str) -> str:
        return " or ".join(map(repr, self.names[role]))
