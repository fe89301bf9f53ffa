"""What a study finds. Only a claim that a paper makes gets a verdict; our questions get answers."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from opgd.replication.outputs.verdicts import DIFFERS, REPRODUCED, Judge
from opgd.tables import Row, shown, write_csv

ANSWERS = {REPRODUCED: "yes", DIFFERS: "no"}


class Findings(Judge):
    """A row is ours, with an `answer` and the `reference` that it is compared with, unless it is
    added within `claims_of_a_paper`.
    """

    _is_ours = True

    @contextlib.contextmanager
    def claims_of_a_paper(self) -> Iterator[None]:
        self._is_ours = False
        yield
        self._is_ours = True

    def add(self, *arguments: Any, **options: Any) -> None:
        super().add(*arguments, **options)
        row = self.rows[-1]
        row |= {"reference": None, "answer": None}
        if self._is_ours:
            row |= {"reference": row["published"], "answer": ANSWERS.get(row["verdict"])}
            row |= {"published": None, "verdict": None}
            row["rule"] = row["rule"].replace("stated value", "reference")

    def note(self, name: str, what: str, measured: Any, evidence: str = "") -> None:
        """A measurement that is compared with nothing."""
        self.add(name, what, None, measured, None, "", evidence)

    def __getitem__(self, name: str) -> Row:
        return next(row for row in self.rows if row["id"] == name)

    def holds(self, name: str) -> bool:
        return self[name]["answer"] == "yes" or self[name]["verdict"] == REPRODUCED

    def value(self, name: str) -> str:
        """What was measured, to three digits."""
        measured = self[name]["measured"]
        return "not measured" if measured is None else shown(float(f"{measured:.3g}"))

    def tally(self, prefix: str) -> str:
        """Of the rows whose names start so, how many hold."""
        names = [row["id"] for row in self.rows if row["id"].startswith(prefix)]
        return f"{sum(map(self.holds, names))} of {len(names)}"

    def write(self, table: Path, conclusion: Path, *sentences: str) -> dict[str, str]:
        """Returns the kind of ride data, if any, for the job's record."""
        write_csv(table, self.rows)
        conclusion.write_text(" ".join(filter(None, sentences)) + "\n", encoding="utf-8")
        return {} if self.data == "simulated" else {"rides": self.data}
