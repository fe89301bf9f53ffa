"""Extract the ride columns of a file, as text, from every table that it holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opgd.errors import InputError
from opgd.replication.rideshare.delimited import read_delimited
from opgd.replication.rideshare.download import report
from opgd.replication.rideshare.names import MISSING, MissingColumns, find_columns, wanted_columns
from opgd.replication.rideshare.unpack import DAMAGE, check_file, unpack

MAX_ROWS = 20_000_000  # about 30 times the Kaggle file
REPEATING = ("source", "destination", "company", "price")


@dataclass(frozen=True)
class TextTable:
    """The columns `REPEATING` as dictionaries of text, `id` (null if unknown) and `line`."""

    name: str
    cells: pa.Table
    decimal: str | None
    unit: str = "line"

    def where(self, row: int) -> str:
        """Name a row's place in its file, for a message."""
        return f"{self.name}, {self.unit} {self.cells['line'][int(row)]}"


def read_tables(paths: list[Path], ride_file: dict[str, Any]) -> list[TextTable]:
    """Read each file. In a zip, members that are not about rides are passed over."""
    if ride_file.get("decimal") not in (None, ".", ","):
        raise InputError(f'`ride_file.decimal` is {ride_file["decimal"]!r}. Give "." or ",".')
    tables: list[TextTable] = []
    for path in paths:
        check_file(path)
        room = MAX_ROWS - sum(len(table.cells) for table in tables)
        try:
            tables += _tables_in(path, ride_file, room)
        except (*DAMAGE, pa.ArrowException, UnicodeError) as error:
            raise InputError(
                f"{path} is damaged, cut short or not in the format it announces ({error}). "
                "Save or download it again."
            ) from None
    return tables


def _tables_in(path: Path, ride_file: dict[str, Any], room: int) -> list[TextTable]:
    tables, passed_over = [], []
    with path.open("rb") as file:
        for name, stream in unpack(str(path), file):
            try:
                tables.append(_read_table(name, stream, ride_file, room))
                room -= len(tables[-1].cells)
            except MissingColumns as error:
                if not error.unrelated:
                    raise
                passed_over.append((name, error))
    if not tables:
        causes = " ".join(str(error) for _, error in passed_over[:5])
        raise InputError(causes or f"{path} is an empty archive. Give a file of rides.")
    for name, _ in passed_over:
        report(f"Passing over {name}, which has no ride columns.")
    return tables


def _read_table(name: str, stream: Any, ride_file: dict[str, Any], room: int) -> TextTable:
    wanted = wanted_columns(ride_file.get("columns"))
    decimal = ride_file.get("decimal")
    if not stream.peek(4).startswith(b"PAR1"):
        parts = read_delimited(
            name, stream, wanted, ride_file.get("encoding"), ride_file.get("separator")
        )
        return TextTable(name, _gather(name, parts, room), decimal)

    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(stream)
    _check_rows(name, file.metadata.num_rows, room)
    schema = file.schema_arrow
    _, positions = find_columns(name, [schema.names], wanted)
    price_type = schema.types[positions["price"]]
    if pa.types.is_floating(price_type) or pa.types.is_decimal(price_type):
        decimal = "."
    parts = _read_parquet(file, {role: schema.names[at] for role, at in positions.items()})
    return TextTable(name, _gather(name, parts, room), decimal, unit="row")


def _read_parquet(file: Any, headings: dict[str, str]) -> Iterator[pa.Table]:
    yield pa.table({role: pa.array([], pa.string()) for role in headings} | {"line": np.arange(0)})
    row = 1
    for batch in file.iter_batches(columns=list(headings.values()), use_threads=False):
        texts = {
            role: batch[name].cast(pa.string()).fill_null("") for role, name in headings.items()
        }
        yield pa.table(texts | {"line": np.arange(row, row + len(batch))})
        row += len(batch)


def _gather(name: str, parts: Iterator[pa.Table], room: int) -> pa.Table:
    """Join the parts, shrinking each as it arrives so that a repeated name is held only once."""
    shrunk, rows = [], 0
    for part in parts:
        rows += len(part)
        _check_rows(name, rows, room)
        columns = {role: part[role].dictionary_encode() for role in REPEATING}
        has_ids = "id" in part.column_names
        ids = pc.utf8_trim_whitespace(part["id"]) if has_ids else pa.nulls(len(part), pa.string())
        shrunk.append(pa.table(columns | {"id": _null_if_missing(ids), "line": part["line"]}))
    return pa.concat_tables(shrunk).unify_dictionaries()


def _null_if_missing(ids: Any) -> Any:
    shortest = pc.min(pc.binary_length(ids)).as_py()
    if shortest is None or shortest > max(map(len, MISSING)):  # spares real ids the search
        return ids
    return pc.if_else(pc.is_in(pc.ascii_lower(ids), pa.array(MISSING)), None, ids)


def _check_rows(name: str, rows: int, room: int) -> None:
    if rows > room:
        raise InputError(
            f"{name} takes the rides past the limit of {MAX_ROWS:,} rows. "
            "Keep only the routes or dates you need."
        )
