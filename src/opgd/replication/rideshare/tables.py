"""Extract the ride columns of files, as text, from every table that they hold."""

import sys
import uuid
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from opgd.errors import InputError
from opgd.replication.rideshare.delimited import cell_type, count_lines, read_delimited
from opgd.replication.rideshare.ids import with_clean_ids
from opgd.replication.rideshare.names import Headings, NoRideTable
from opgd.replication.rideshare.unpack import plain_files, reading

MAX_ROWS = 20_000_000  # about 30 times the Kaggle file
#: A table's name up to a row's number, its columns, and its decimal mark if that is known.
Table = tuple[str, pa.Table, str | None]


def read_tables(paths: list[Path], headings: Headings, ride_file: dict[str, Any]) -> list[Table]:
    """Read each file. In a zip, members that are not about rides are passed over."""
    tables: list[Table] = []
    for path in paths:
        before, passed_over = len(tables), {}
        with reading(path):
            for name, plain in plain_files(str(path), path):
                room = MAX_ROWS - sum(len(cells) for _, cells, _ in tables)
                try:
                    tables.append(_read(name, plain, headings, ride_file, room))
                except NoRideTable as error:
                    passed_over[name] = str(error)
        if len(tables) == before:
            causes = " ".join(list(passed_over.values())[:5])
            raise InputError(causes or f"{path} is an empty archive. Give a file of rides.")
        for name in passed_over:
            print(f"Passing over {name}, which has no ride columns.", file=sys.stderr)
    return tables


def _read(name: str, path: Path, headings: Headings, ride_file: dict[str, Any], room: int) -> Table:
    with path.open("rb") as file:
        parquet = pyarrow.parquet.ParquetFile(path) if file.read(4) == b"PAR1" else None
    rows = parquet.metadata.num_rows if parquet else count_lines(path) - 1
    if rows > room:
        raise InputError(
            f"{name} takes the rides past the limit of {MAX_ROWS:,} rows. "
            "Keep only the routes or dates you need."
        )
    if not parquet:
        cells = read_delimited(name, path, rows + 1, headings, ride_file)
        return f"{name}, line", with_clean_ids(cells), ride_file.get("decimal")
    names = parquet.schema_arrow.names
    wanted = {role: names[place] for role, place in headings.find(name, [names])[1].items()}
    texts: dict[str, list[Any]] = {role: [] for role in wanted}
    for batch in parquet.iter_batches(2**14, columns=list(wanted.values()), use_threads=False):
        for role, heading in wanted.items():
            texts[role].append(_as_text(batch[heading]).fill_null("").cast(cell_type(role)))
    columns = {role: pa.chunked_array(parts, cell_type(role)) for role, parts in texts.items()}
    price = parquet.schema_arrow.field(wanted["price"]).type
    is_number = pa.types.is_floating(price) or pa.types.is_decimal(price)
    cells = pa.table(columns | {"line": np.arange(1, rows + 1)})
    return f"{name}, row", with_clean_ids(cells), "." if is_number else ride_file.get("decimal")


def _as_text(column: Any) -> Any:
    """A Parquet column as a CSV file of the same table has it."""
    column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    if pa.types.is_floating(column.type):  # Arrow would write 17031839100 as 1.70318391e+10
        numbers, codes = np.unique(np.asarray(column), return_inverse=True)
        return pa.array(numbers.astype(str), mask=np.isnan(numbers)).take(codes)
    if isinstance(column.type, pa.BaseExtensionType) or "binary" in str(column.type):
        return pa.array(map(_value_as_text, column.to_pylist()), pa.string())
    return column.cast(pa.string())


def _value_as_text(value: Any) -> str:
    if not isinstance(value, bytes):
        return str(value or "")
    text = value.decode(errors="replace")
    if "\ufffd" not in text and text.isprintable():
        return text
    return str(uuid.UUID(bytes=value)) if len(value) == 16 else value.hex()
