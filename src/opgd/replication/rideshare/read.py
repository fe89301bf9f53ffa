"""Read ride files into one clean table: one spelling a name, prices as numbers, repeats marked."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from opgd.errors import InputError
from opgd.replication.rideshare.names import name_key, tidy, wanted_columns
from opgd.replication.rideshare.prices import BadPrice, parse_prices
from opgd.replication.rideshare.repeats import find_repeats
from opgd.replication.rideshare.tables import REPEATING, TextTable, read_tables


def read_rides(
    paths: list[Path], ride_file: dict[str, Any], places: Sequence[str], companies: Sequence[str]
) -> pd.DataFrame:
    """Return a row for each ride: `source`, `destination`, `company`, `price` and `duplicate`.

    Names that match one of `places` or `companies` take that spelling. A missing price is NaN.
    `duplicate` marks each row whose id an earlier row has.
    """
    headings = wanted_columns(ride_file.get("columns"))
    tables = [_only_rides(table, headings) for table in read_tables(paths, ride_file)]
    rides = pd.DataFrame(
        _names(tables, ["source", "destination"], places)
        | _names(tables, ["company"], companies)
        | {"price": np.concatenate([_prices(table) for table in tables])}
    )
    rides["duplicate"] = _duplicates(tables, rides)
    return rides


def _distinct(table: TextTable, role: str) -> tuple[list[str], np.ndarray]:
    """A column's distinct texts, which are all that needs cleaning, and each row's index there."""
    column = table.cells[role].combine_chunks()
    return column.dictionary.to_pylist(), column.indices.to_numpy()


def _only_rides(table: TextTable, headings: dict[str, str]) -> TextTable:
    """Drop blank rows, and the copies of the header that joining files leaves."""
    blank = table.cells["id"].is_null().to_numpy()
    header = np.ones(len(table.cells), bool)
    for role in REPEATING:
        texts, codes = _distinct(table, role)
        keys = np.array([name_key(text) for text in texts], object)
        blank = blank & (keys == "")[codes]
        header &= (keys == name_key(headings[role]))[codes]
        if (garbled := np.array(["\ufffd" in text for text in texts], bool)[codes]).any():
            row = int(garbled.argmax())
            raise InputError(
                f"{table.where(row)}: {texts[codes[row]]!r} has a character that cannot be "
                "decoded. Name the file's encoding in `ride_file.encoding`, such as cp1252."
            )
    if not (blank | header).any():
        return table
    return TextTable(table.name, table.cells.filter(~(blank | header)), table.decimal, table.unit)


def _names(
    tables: list[TextTable], roles: list[str], preferred: Sequence[str]
) -> dict[str, pd.Categorical]:
    """Give each name one spelling across `roles`: the preferred one, or else the commonest."""
    columns = {role: [_distinct(table, role) for table in tables] for role in roles}
    uses: Counter[str] = Counter()
    for parts in columns.values():
        for texts, codes in parts:
            for text, rows in zip(texts, np.bincount(codes, minlength=len(texts)), strict=True):
                uses[tidy(text)] += int(rows)
    rising = sorted(uses, key=lambda text: (-uses[text], text), reverse=True)
    spelling = {name_key(text): text for text in [*rising, *preferred]}
    categories = sorted(spelling.values())
    code_of = {name_key(text): code for code, text in enumerate(categories)}

    def recode(texts: list[str], codes: np.ndarray) -> np.ndarray:
        return np.array([code_of[name_key(text)] for text in texts], np.int32)[codes]

    return {
        role: pd.Categorical.from_codes(
            np.concatenate([recode(*part) for part in parts]), pd.Index(categories)
        )
        for role, parts in columns.items()
    }


def _prices(table: TextTable) -> np.ndarray:
    texts, codes = _distinct(table, "price")
    in_use = np.bincount(codes, minlength=len(texts)) > 0  # dropped rows leave their texts behind
    texts = [text if used else "" for text, used in zip(texts, in_use, strict=True)]
    try:
        return np.array(parse_prices(texts, table.decimal), float)[codes]
    except BadPrice as error:
        where = table.where(int((codes == error.index).argmax()))
        raise InputError(f"{where}: the price {texts[error.index][:60]!r} {error}.") from None


def _duplicates(tables: list[TextTable], rides: pd.DataFrame) -> np.ndarray:
    """Mark repeated ids. Rows that share an id but differ are refused: neither may be dropped."""
    ids = pa.chunked_array([chunk for t in tables for chunk in t.cells["id"].chunks], pa.string())
    repeats, originals = find_repeats(ids)
    repeated, original = (rides.iloc[rows].reset_index(drop=True) for rows in (repeats, originals))
    differs = ((repeated != original) & (repeated.notna() | original.notna())).any(axis=1)
    if differs.any():
        at = int(differs.to_numpy().argmax())
        raise InputError(
            f"{_where(tables, originals[at])} and {_where(tables, repeats[at])} share the id "
            f"{ids[int(repeats[at])].as_py()!r} but differ in route, company or price. Correct "
            "one, or set `ride_file.columns.id` to null if that column does not identify rides."
        )
    duplicate = np.zeros(len(rides), bool)
    duplicate[repeats] = True
    return duplicate


def _where(tables: list[TextTable], row: int) -> str:
    for table in tables:
        if row < len(table.cells):
            break
        row -= len(table.cells)
    return table.where(row)
