"""Table 3: the paper's notation, with our name for each symbol."""

import csv
from collections.abc import Sequence
from pathlib import Path

from opgd.tables import latex, write_formats


def tabulate(table: Sequence[Path]) -> None:
    """`table` holds the paths of the CSV, Markdown and LaTeX files, in that order."""
    with open(Path(__file__).with_name("notation.csv"), encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=";"))
    formulas = [row | {"symbol": row.pop("latex")} for row in rows]
    columns = list(rows[0])
    write_formats(table[:2], rows)
    Path(table[2]).write_text(latex(formulas, columns, ["symbol"]), encoding="utf-8")
