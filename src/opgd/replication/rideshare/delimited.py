"""Read the wanted columns of delimited text, a block at a time, keeping each row's line number.

Arrow parses every block that has one full row to a line, which is nearly all of them. The csv
module takes the others (short rows, line breaks in quotes), because it can say where a fault is.
"""

import codecs
import csv
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from opgd.errors import InputError
from opgd.replication.rideshare.names import find_columns
from opgd.replication.rideshare.unpack import check_size

BLOCK_BYTES = 2**20  # also the longest line, and what the encoding is judged from
HEADER_LINES = 100
# Guessing among all code pages turns Western accents into other letters.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "utf_16_le", "cp1252"]
SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class _Layout:
    separator: str
    width: int
    positions: dict[str, int]


def read_delimited(
    name: str, stream: Any, wanted: dict[str, str], encoding: str | None, separator: str | None
) -> Iterator[pa.Table]:
    """Yield tables with a text column for each role found, and the column `line`."""
    if separator == "\\t":  # as YAML delivers it from single quotes
        separator = "\t"
    if separator and not (len(separator) == 1 and separator.isascii() and separator not in '"\r\n'):
        raise InputError(f"`ride_file.separator` is {separator!r}. Give one character, such as ;")
    blocks = _whole_lines(name, _utf8_chunks(name, stream, encoding))
    head = next(blocks, b"").removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
    top = [line.decode(errors="replace") for line in head[:HEADER_LINES]]
    index, positions = find_columns(
        name,
        (_split_line(line, separator)[1] for line in top),
        wanted,
        advice=", or, if they look garbled, set `ride_file.separator` or `ride_file.encoding`",
    )
    separator, header = _split_line(top[index], separator)
    layout = _Layout(separator, len(header), positions)

    blocks = itertools.chain([b"".join(head[index + 1 :])], blocks)
    line = index + 2
    for block in blocks:
        table = _parse_regular(block, layout, line)
        if table is None:
            table, line = _parse_irregular(name, block, blocks, layout, line)
        else:
            line += len(table)
        yield table


def _utf8_chunks(name: str, stream: Any, encoding: str | None) -> Iterable[bytes]:
    first = stream.read(BLOCK_BYTES)
    chunks = itertools.chain([first], iter(lambda: stream.read(BLOCK_BYTES), b""))
    if not encoding:
        sample = first
        while len(first) == BLOCK_BYTES and sample[-1:] >= b"\x80":  # end on a whole character
            sample = sample[:-4]
        match = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=1).best()
        if match is None:
            raise InputError(
                f"{name} is not text in a known encoding. Give a CSV or Parquet file, or name "
                "the encoding in `ride_file.encoding`."
            )
        encoding = match.encoding
    try:
        "".encode(encoding)
        if codecs.lookup(encoding).name == "utf-8":
            return chunks
    except LookupError:
        raise InputError(
            f"`ride_file.encoding` is {encoding!r}. Give a name such as utf-8 or cp1252."
        ) from None
    # A replacement character in a cell that is used is reported later, with its line.
    return (text.encode() for text in codecs.iterdecode(chunks, encoding, errors="replace"))


def _whole_lines(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest, size = b"", 0
    for chunk in chunks:
        size += len(chunk)
        check_size(name, size)
        # A carriage return at the very end may be the first half of a Windows line end.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end:
            yield rest + memoryview(chunk)[:end]
            rest = b""
        rest += chunk[end:]
        if len(rest) > BLOCK_BYTES:
            raise InputError(f"{name} has a line of over 1 MB. Give a CSV or Parquet ride file.")
    if rest:
        yield rest


def _split_line(line: str, separator: str | None) -> tuple[str, list[str]]:
    """Split a line that may be the header. Each is sniffed alone, so a title cannot mislead."""
    try:
        # Without quotes the sniffer counts characters instead of running slow patterns.
        unquoted = line.replace('"', "").replace("'", "")
        separator = separator or csv.Sniffer().sniff(unquoted, SEPARATORS).delimiter
        return separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return "", [line]


def _parse_regular(block: bytes, layout: _Layout, line: int) -> pa.Table | None:
    """Parse a block in which every line is one full row; return None for any other."""
    last_line = block[block.rfind(b"\n", 0, -1) + 1 :]
    if last_line.count(b'"') % 2:
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(block),
            pyarrow.csv.ReadOptions(
                column_names=[str(position) for position in range(layout.width)],
                block_size=len(block) + 1,
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                include_columns=[str(position) for position in layout.positions.values()],
                column_types={str(position): pa.string() for position in layout.positions.values()},
            ),
        )
    except pa.ArrowInvalid:
        return None
    # Fewer rows than lines: a quote spans lines, and if it is a stray one it has swallowed rides.
    lines = np.count_nonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n")) + 1
    if len(table) != lines:
        return None
    numbers = pa.array(np.arange(line, line + lines, dtype=np.int64))
    return pa.table([*table.columns, numbers], names=[*layout.positions, "line"])


def _parse_irregular(
    name: str, block: bytes, later_blocks: Iterator[bytes], layout: _Layout, first_line: int
) -> tuple[pa.Table, int]:
    """Parse a block, and as many more as a quoted cell reaches into; also return the next line."""
    lines_taken = 0

    def lines() -> Iterator[str]:
        nonlocal lines_taken
        for taken in itertools.chain([block], later_blocks):
            split = taken.splitlines(keepends=True)
            lines_taken += len(split)
            yield from (text.decode(errors="replace") for text in split)

    reader = csv.reader(lines(), delimiter=layout.separator, skipinitialspace=True, strict=True)
    cells: dict[str, list[str]] = {role: [] for role in layout.positions}
    numbers = []
    line = first_line
    try:
        for row in reader:
            if "".join(row).strip():
                _check_width(f"{name}, line {line}", row, layout)
                for role, position in layout.positions.items():
                    cells[role].append(row[position])
                numbers.append(line)
            line = first_line + reader.line_num
            if reader.line_num == lines_taken:
                break
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a quotation mark is misplaced or never closed ({error}). "
            "Close it or remove it."
        ) from None
    columns = {role: pa.array(texts, pa.string()) for role, texts in cells.items()}
    return pa.table(columns | {"line": pa.array(numbers, pa.int64())}), line


def _check_width(where: str, row: list[str], layout: _Layout) -> None:
    """Allow empty cells past the header's end. Any other width may have shifted the columns."""
    if len(row) < layout.width or "".join(row[layout.width :]).strip():
        raise InputError(
            f"{where} has {len(row)} cells where the header has {layout.width}: "
            f"{layout.separator.join(row)[:60]!r}. Complete or remove the line, and put quotes "
            f"around any cell that contains {layout.separator!r}."
        )
