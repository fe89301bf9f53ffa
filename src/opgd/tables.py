"""Tables as CSV, Markdown and LaTeX. Text stays text in all three."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Rows = Sequence[Mapping[str, Any]]
NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]\d+)?")
MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|&~$@]|:(?=//)")
#: pandas leaves these, which LaTeX misprints, or reads as arguments after a row's end.
LATEX_SIGNS = str.maketrans(
    {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {c: f"{{{c}}}" for c in "[]*"}
)
NOT_LATIN = re.compile("[^\0-\u017f\u2010-\u2026€]")
#: Without it, LuaLaTeX would leave such letters out in silence.
OTHER_SCRIPTS = (
    "\\tracinglostchars=3 \\PackageWarning{opgd}{This table has letters outside the Latin "
    "alphabet. Compile it with LuaLaTeX or XeLaTeX, and choose a font that has them}\n"
)
LONG_TEXT = 24  # characters, beyond which a LaTeX column wraps


def _frame(rows: Sequence[Any], columns: Sequence[str] = ()) -> Any:
    from pandas import DataFrame  # the steps that need only CSV start faster without it

    return DataFrame(rows, columns=columns or None, dtype=object)


def _cells(frame: Any, convert: Any) -> Any:
    """Unlike `DataFrame.map`, it leaves a whole number beside a blank a whole number."""
    return _frame([[convert(cell) for cell in row] for row in frame.to_numpy()], list(frame))


def write_csv(path: Path | str, rows: Rows, columns: Sequence[str] = ()) -> None:
    columns = columns or list(dict.fromkeys(column for row in rows for column in row))
    with open(path, "w", newline="", encoding="utf-8") as file:
        cells = ([_cell(row.get(column)) for column in columns] for row in rows)
        csv.writer(file, lineterminator="\n").writerows([columns, *cells])


def _cell(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip(" '").startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"  # a spreadsheet would run it as a formula
    return f"{value + 0.0:.10g}" if isinstance(value, float) else value


def read_csv(path: Path | str, text: Sequence[str] = ()) -> list[Row]:
    """What `write_csv` wrote: numbers as floats, except in the columns named in `text`."""

    def value(column: str, cell: str) -> Any:
        if column not in text and NUMBER.fullmatch(cell):
            return float(cell)
        return cell[1:] if cell.startswith("'") and _cell(cell[1:]) == cell else cell

    with open(path, newline="", encoding="utf-8") as file:
        return [
            {key: value(key, cell) for key, cell in row.items()} for row in csv.DictReader(file)
        ]


def select(rows: Iterable[Row], **values: Any) -> dict[str, list[Any]]:
    """The columns of the rows that have the given values."""
    rows = list(rows)
    chosen = [row for row in rows if all(row[key] == value for key, value in values.items())]
    return {key: [row[key] for row in chosen] for key in rows[0]}


def shown(value: Any) -> str:
    """A cell as a reader wants it: numbers to four digits, text on one line."""
    if isinstance(value, float):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value + 0.0:.4g}"
    return "" if value is None else " ".join(str(value).split())


def markdown(rows: Rows, columns: Sequence[str] = ()) -> str:
    def escaped(value: Any) -> str:
        return MARKDOWN_SIGNS.sub(r"\\\g<0>", shown(value))

    frame = _cells(_frame(rows, columns), escaped).rename(columns=escaped)
    return frame.to_markdown(index=False, disable_numparse=True) + "\n"


def latex(
    rows: Rows, columns: Sequence[str] = (), math: Sequence[str] = (), share: float | None = None
) -> str:
    """A `longtable` with `booktabs` rules. The columns in `math` hold our own formulas.

    `share` is the part of the line that a first column of long text takes.
    """

    def cell(value: Any) -> str:
        text = shown(value).translate(LATEX_SIGNS)  # pandas has escaped the rest
        is_number = isinstance(value, float) and "e" not in text
        return f"${text.replace(',', '{,}')}$" if is_number else text

    frame = _frame(rows, columns)
    long = [c for c in frame if c not in math and frame[c].map(shown).str.len().max() > LONG_TEXT]
    width = share or max(0.2, 0.9 - 0.1 * (frame.shape[1] - len(long))) / max(len(long), 1)
    wrapped = rf"p{{{width:.2f}\linewidth}}"
    layout = (
        wrapped if c in long else "r" if isinstance(frame[c][0], float) else "l" for c in frame
    )
    styled = frame.style.hide().format(cell, escape="latex").format("${}$", subset=list(math))
    if share and frame.columns[0] in long:
        styled = styled.format(lambda v: rf"\raggedright {cell(v)}", long[:1], escape="latex")
    styled = styled.format_index(lambda name: name.replace("_", " "), axis="columns")
    table = styled.to_latex(environment="longtable", hrules=True, column_format="".join(layout))
    return (
        "% Needs \\usepackage{booktabs,longtable,amssymb}\n"
        f"{OTHER_SCRIPTS if NOT_LATIN.search(table) else ''}"
        f"{{\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}{table.strip()}}}\n"
    )


def write_formats(paths: Iterable[Path | str], rows: Rows, printed: Sequence[str] = ()) -> None:
    """Write each path by its suffix: `.csv` whole, `.md` and `.tex` with the `printed` columns."""
    for path in map(Path, paths):
        if path.suffix == ".csv":
            write_csv(path, rows)
        else:
            text = markdown(rows, printed) if path.suffix == ".md" else latex(rows, printed)
            path.write_text(text, encoding="utf-8")
