"""Read ride files into one clean table: one spelling a name, prices as numbers, repeats marked."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from opgd.errors import InputError
from opgd.replication.rideshare.ids import find_repeats
from opgd.replication.rideshare.names import Headings, name_key, spelling
from opgd.replication.rideshare.prices import parse_prices
from opgd.replication.rideshare.tables import read_tables
from opgd.replication.rideshare.unpack import UNDECODABLE

_NAMED = ("source", "destination", "company")
#: What shows that a cell's text is lost, and the advice.
_SPOILT = {
    "\ufffd": UNDECODABLE,
    r"^\d[.,]\d{1,5}E\+[1-9]\d$": "has lost digits in a spreadsheet. Save the column as text",
}


def read_rides(
    paths: list[Path], ride_file: dict[str, Any], places: Sequence[str], companies: Sequence[str]
) -> pd.DataFrame:
    """Return a row for each ride: `source`, `destination`, `company`, `price` and `duplicate`.

    Names that match one of `places` or `companies` take that spelling. A missing price is NaN.
    `duplicate` marks each row whose id an earlier row has.
    """
    headings = Headings(ride_file.get("columns") or {})
    tables = [_Rides(headings, *table) for table in read_tables(paths, headings, ride_file)]
    rides = pd.DataFrame(
        _names(tables, ["source", "destination"], places)
        | _names(tables, ["company"], companies)
        | {"price": np.concatenate([table.prices for table in tables])}
    )
    return rides.assign(duplicate=_duplicates(tables, rides))


class _Rides:
    """A table without blank rows and headers. Each column is its distinct `texts`, and `codes`."""

    def __init__(self, headings: Headings, name: str, cells: pa.Table, decimal: str | None) -> None:
        self.name, self.lines, self.texts, self.codes = name, cells["line"].to_numpy(), {}, {}
        blank, header = cells["id"].is_null().to_numpy(), np.ones(len(cells), bool)
        for role in (*_NAMED, "price"):
            column = cells[role].combine_chunks()
            raw = column.dictionary.view(pa.binary()).to_pylist()
            texts = self.texts[role] = [text.decode(errors="replace") for text in raw]
            codes = self.codes[role] = column.indices.to_numpy()
            blank = blank & np.array([not name_key(text) for text in texts], bool)[codes]
            header &= np.array([headings.role(text) == role for text in texts], bool)[codes]
        kept = ~(blank | header)
        # Filtering copies, so only the parts that lose a row are filtered; most often that is one.
        parts = cells["id"].chunks
        masks = np.split(kept, np.cumsum([len(part) for part in parts], dtype=int))
        self.ids = [p if m.all() else p.filter(m) for p, m in zip(parts, masks, strict=False)]
        self.lines = self.lines[kept]
        for role, texts in self.texts.items():
            codes = self.codes[role] = self.codes[role][kept]
            for code in np.flatnonzero(np.bincount(codes, minlength=len(texts)) == 0):
                texts[code] = ""  # only a dropped row had it
            for sign, advice in _SPOILT.items():
                if text := next(filter(re.compile(sign).search, texts), None):
                    raise InputError(f"{self._first(role, texts.index(text))}: {text!r} {advice}.")
        prices = parse_prices(self.texts["price"], decimal, lambda code: self._first("price", code))
        self.prices = np.array(prices, float)[self.codes["price"]]

    def _first(self, role: str, code: int) -> str:
        return f"{self.name} {self.lines[self.codes[role] == code].min()}"


def _names(tables: list[_Rides], roles: list[str], preferred: Sequence[str]) -> dict[str, Any]:
    """Give each name one spelling across `roles`: the preferred one, or else the commonest."""
    uses: Counter[str] = Counter()
    for texts, codes in ((t.texts[role], t.codes[role]) for t in tables for role in roles):
        for text, rows in zip(texts, np.bincount(codes, minlength=len(texts)), strict=True):
            uses[spelling(text)] += int(rows)
    rising = sorted(uses, key=lambda text: (-uses[text], text), reverse=True)
    names = sorted({name_key(text): text for text in [*rising, *preferred]}.values())
    code_of = {name_key(text): code for code, text in enumerate(names)}

    def recoded(table: _Rides, role: str) -> np.ndarray:
        codes = [code_of[name_key(text)] for text in table.texts[role]]
        return np.array(codes, np.int32)[table.codes[role]]

    codes_of = {role: np.concatenate([recoded(table, role) for table in tables]) for role in roles}
    return {role: pd.Categorical.from_codes(codes_of[role], pd.Index(names)) for role in roles}


def _duplicates(tables: list[_Rides], rides: pd.DataFrame) -> np.ndarray:
    """Mark repeated ids. Rows that share an id but differ are refused: neither may be dropped."""
    ids = pa.chunked_array([chunk for table in tables for chunk in table.ids], pa.string())
    repeats, originals = find_repeats(ids)
    values = [rides[role].array.codes for role in _NAMED] + [rides["price"].to_numpy()]
    same = [np.isclose(v[repeats], v[originals], rtol=0, atol=0, equal_nan=True) for v in values]
    if not np.all(same):
        at = np.all(same, axis=0).argmin()
        text = ids.cast(pa.binary())[repeats[at]].as_py().decode(errors="replace")
        raise InputError(
            f"{_where(tables, originals[at])} and {_where(tables, repeats[at])} share the id "
            f"{text!r} but differ in route, company or price. Correct one, or set "
            "`ride_file.columns.id` to null if that column does not identify rides."
        )
    return np.bincount(repeats, minlength=len(rides)) > 0


def _where(tables: list[_Rides], row: int) -> str:
    for table in tables:
        if row < len(table.lines):
            break
        row -= len(table.lines)
    return f"{table.name} {table.lines[row]}"
