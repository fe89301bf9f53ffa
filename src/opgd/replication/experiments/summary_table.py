"""Where each setting of a user's experiment ends, as CSV, Markdown and LaTeX."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from opgd import tables
from opgd.comparison import summary
from opgd.replication.experiments.batches import Batches
from opgd.replication.locations import Paths
from opgd.tables import Row

HEADINGS = {"error": "Squared error", "gain": "Best-response gain", "regret": "Regret"}
WIDEST_WORD = 24  # small letters that fit the first column, which LaTeX breaks only at spaces
TEXT_SHARE = 0.3  # of a line of 345 points, the narrowest in common use


def write(paths: Paths, read: Batches, names: Mapping[str, Mapping[str, str]], metric: str) -> None:
    """`names` has each run's label, setting, variant and stage."""
    keys = "label", "setting", "variant", "stage"
    trials = {run: read.trial(run, *(own[key] for key in keys)) for run, own in names.items()}
    # A distance from the last action ends at 0, which says nothing.
    measured = [run for run in trials if read.origin(run) != "last action"]
    found = summary.summary([trials[run] for run in measured], read.resamples, read.seed)
    by_run = dict(zip(measured, found, strict=True))
    for run in trials.keys() - by_run.keys():
        blank = dict.fromkeys(summary.NUMBERS[2:]) | {"status": "no known equilibrium"}
        by_run[run] = summary.summary([trials[run]], read.resamples)[0] | blank
    games = list(dict.fromkeys(trial.game for trial in trials.values()))
    rows = sorted((by_run[run] for run in trials), key=lambda row: games.index(row["game"]))
    for path in map(Path, paths):
        final, columns = summary.printed(rows)
        if path.suffix == ".tex":
            path.write_text(_latex(final, HEADINGS[metric]), encoding="utf-8")
        else:
            tables.write_formats([path], rows if path.suffix == ".csv" else final, columns)


def _latex(rows: Sequence[Row], heading: str) -> str:
    """Three columns, so that it fits a page: the method, its mean, and its gap to the best."""
    numbers = f"{heading} [95\\% CI]", "Above the best [95\\% CI]"
    cells = [
        {
            "Method": _method(row),
            numbers[0]: with_limits(*(row[name] for name in summary.NUMBERS[2:5])),
            numbers[1]: with_limits(*(row[name] for name in summary.NUMBERS[5:])),
        }
        for row in rows
    ]
    return tables.latex(cells, math=numbers, share=TEXT_SHARE)


def _method(row: Row) -> str:
    text = ", ".join(filter(None, (row["series"], row["setting"], row["game"])))
    text += f" ({row['status']})" * (row["status"] != "ok")
    return " ".join(piece for word in text.split() for piece in _pieces(word))


def _pieces(word: str) -> list[str]:
    pieces, width = [""], 0.0
    for letter in word:
        own = 2.2 if letter in "MW" else 1.7 if letter.isupper() or letter in "mw" else 1
        if (width := width + own) > WIDEST_WORD:
            pieces, width = [*pieces, ""], own
        pieces[-1] += letter
    return pieces


def with_limits(value: float | None, lower: float | None, upper: float | None) -> str:
    r"""A formula with one power of ten for all three, and about three digits.

    >>> print(with_limits(0.00123, -0.0002, 0.0025), with_limits(41.26, 30.0, 52.0))
    1.23\ [-0.20, 2.50] \times 10^{-3} 41.3\ [30.0, 52.0]
    """
    if value is None or lower is None or upper is None:
        return r"\mbox{--}"
    if not (largest := max(abs(value), abs(lower), abs(upper))):
        return "0"
    order = math.floor(math.log10(max(abs(value), largest / 5)))
    power = 0 if -1 <= order <= 2 else order
    a, b, c = (f"{each / 10.0**power:z.{2 - order + power}f}" for each in (value, lower, upper))
    return rf"{a}\ [{b}, {c}]" + rf" \times 10^{{{power}}}" * bool(power)
