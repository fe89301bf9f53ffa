"""Read the ride columns of delimited text with Arrow, keeping each row's line number."""

import csv
import io
import itertools
import sys
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from opgd.errors import InputError
from opgd.replication.rideshare.names import Headings

BLOCK_BYTES = 2**20  # also the longest row, and what the encoding is judged from
HEADER_LINES = 100
# Guessing among all code pages turns Western accents into other letters.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "utf_16_le", "cp1252"]
SEPARATORS = ",;\t|"


def cell_type(role: str) -> pa.DataType:
    """A name or price repeats, so its text is held, and later cleaned, only once."""
    return pa.string() if role == "id" else pa.dictionary(pa.int32(), pa.string())


def count_lines(path: Path) -> int:
    lines, last = 0, b"\n"
    with path.open("rb") as file:
        while block := file.read(2**18):
            end, last = ord("\n" if b"\n" in block else "\r"), block[-1:]
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == end))
    return lines + (last not in b"\r\n")


def read_delimited(
    name: str, path: Path, lines: int, headings: Headings, ride_file: dict[str, Any]
) -> pa.Table:
    """The header and the rows below it: a column for each role found, and `line`."""
    with path.open("rb") as file:
        head = file.read(BLOCK_BYTES)
    encoding = _encoding(head, ride_file.get("encoding"))
    separators = ride_file.get("separator") or SEPARATORS
    top = itertools.islice(io.TextIOWrapper(io.BytesIO(head), encoding, "replace"), HEADER_LINES)
    # Each line is split alone, so that a title's quotes and separators cannot mislead.
    ways = [(line.lstrip("\ufeff"), mark) for line in top for mark in separators]
    index, places = headings.find(name, itertools.starmap(_cells, ways))
    titles, separator, width = index // len(separators), ways[index][1], len(_cells(*ways[index]))
    # Some programs end each row, but not the header, with a separator: that makes one more column.
    below = ways[index + len(separators) :]
    if below and len(_cells(*below[0])) == width + 1:
        places["surplus"] = width
    types = {role: cell_type(role) for role in places}
    uneven: dict[str, list[Any]] = {role: [] for role in (*places, "line")}
    misfits = []

    def keep_uneven(row: Any) -> str:
        """Allow blank rows, and empty cells past the header's end. Others may be shifted."""
        cells = _cells(row.text, separator)
        if "".join(cells[width if len(cells) >= width else 0 :]).strip():
            misfits.append((row.number, len(cells)))
            return "error"
        for role, place in places.items():
            uneven[role].append(sys.intern(cells[place]) if place < len(cells) else "")
        uneven["line"].append(row.number)
        return "skip"

    roles = {place: role for role, place in places.items()}
    try:
        table = pyarrow.csv.read_csv(
            pa.OSFile(str(path)),
            pyarrow.csv.ReadOptions(
                column_names=[
                    roles.get(place, "") for place in range(width + ("surplus" in places))
                ],
                skip_rows=titles,
                encoding=encoding,
                block_size=BLOCK_BYTES,
                use_threads=False,  # or uneven rows have no number
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=keep_uneven,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types, include_columns=list(types), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        starts = _first_lines(name, path, encoding, separator, titles)
        if not misfits:  # Arrow could not hand an uneven row over as text
            raise UnicodeError from None
        raise _misfit(name, starts[misfits[0][0] - 1], misfits[0][1], width, separator) from None
    rows = np.arange(1, titles + len(table) + len(uneven["line"]) + 1)
    if len(rows) != lines:  # a quotation spans lines, and a stray one has swallowed rides
        rows = _first_lines(name, path, encoding, separator, titles)
    left_out = np.array(uneven["line"], int) - 1
    table = table.append_column("line", [np.delete(rows, left_out)[titles:]])
    if "surplus" in places:
        surplus = pc.ascii_trim_whitespace(table["surplus"].cast(pa.string()))
        if len(shifted := table["line"].filter(pc.not_equal(surplus, ""))):
            raise _misfit(name, shifted[0], width + 1, width, separator)
    return pa.concat_tables([table, pa.table(uneven | {"line": rows[left_out]}, table.schema)])


def _misfit(name: str, line: int, cells: int, width: int, separator: str) -> InputError:
    return InputError(
        f"{name}, line {line} has {cells} cells where the header has {width}. Complete or remove "
        f"the line, and put quotes around any cell that contains {separator!r}."
    )


def _encoding(head: bytes, given: str | None) -> str:
    if given:
        try:
            "".encode(given)
        except LookupError:
            raise InputError(
                f"`ride_file.encoding` is {given!r}. Give one such as utf-8."
            ) from None
        return given
    while len(head) > BLOCK_BYTES // 2 and head[-1] >= 0x80:  # end on a whole character
        head = head[:-4]
    match = charset_normalizer.from_bytes(head, cp_isolation=ENCODINGS, threshold=1).best()
    return match.encoding if match else "utf_8"


def _cells(line: str, separator: str) -> list[str]:
    line = line[: csv.field_size_limit()]
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _first_lines(name: str, path: Path, encoding: str, separator: str, titles: int) -> np.ndarray:
    """The line on which each row starts. Arrow does not tell it, nor notice a stray quote."""
    starts = list(range(1, titles + 2))
    with path.open(encoding=encoding, errors="replace") as file:
        below = itertools.islice(file, titles, None)
        rows = csv.reader(below, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            starts.extend(titles + rows.line_num + 1 for _ in rows)
        except csv.Error as error:
            raise InputError(
                f"{name}, line {starts[-1]}: a quotation mark is misplaced or never closed, or a "
                f"cell is too long ({error}). Correct the line."
            ) from None
    return np.array(starts[:-1])
