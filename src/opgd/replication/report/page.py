"""The step that writes the report."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from opgd.replication.locations import Folder
from opgd.replication.outputs.verdicts import VERDICTS
from opgd.replication.paper.explanations import implied_demand_finding
from opgd.replication.paper.published import NAMES, departures
from opgd.replication.provenance.rebuild import full_data_command
from opgd.replication.report.exhibits import Exhibits
from opgd.replication.report.opening import opening
from opgd.replication.report.readings import readings
from opgd.replication.report.render import render
from opgd.tables import read_csv

#: The paper's figures that each study bears on.
BEARS_ON = {"horizon": "1", "bounds": "1", "readings": "12"} | dict.fromkeys(
    ("narang", "fit_quality", "audit", "shopping", "routes", "uncertainty"), "3"
)
#: The panel of the evidence figure for each claim that has one.
EVIDENCE = {
    "curve_2a_linear_opgd": "a",
    "curve_2b_linear_opgd": "b",
    "curve_2b_agm": "c",
    "agm_same_slope": "d",
    "rate_kernel_close": "e, f",
}


def write(
    figures: list[Path],
    tables: list[Path],
    experiments: list[Path],
    studies: list[Path],
    captions: list[Path],
    source: Path,
    runs: dict[str, dict[str, Any]],
    reading: str,
    companies: list[str],
    page: Path,
) -> dict[str, Any]:
    """Call it in the working folder, whose records it quotes.

    `runs` has the settings of the paper's runs, and `reading` is that of the demand fit.
    """
    folder = Folder()
    exhibits = Exhibits(folder, [*figures, *tables, *experiments, *studies], captions)
    rows = {path.stem: read_csv(path, text=["company", "figure"]) for path in tables}
    built = {path.stem: _study(exhibits, path) for path in studies if path.suffix == ".txt"}
    rides, changed = json.loads(source.read_text()), departures(runs)
    judged = rows["claims"] + [row for study in built.values() for row in study["rows"]]
    tally = Counter(row["verdict"] for row in rows["claims"])
    text = render(
        "page.html",
        companies,
        opening=opening(rows, rides["kind"], changed, built),
        tally={verdict: tally[verdict] for verdict in VERDICTS},
        tables=rows,
        exhibits=exhibits,
        figures={
            path.stem: exhibits.figure(path.stem) for path in figures if path.suffix == ".png"
        },
        experiments=exhibits.experiments(),
        studies=built,
        source=rides,
        full_data=full_data_command(folder, exhibits.overrides),
        implied=rows["implied_demand"] and implied_demand_finding(rows["implied_demand"]),
        readings=readings(reading, {row["id"]: row for row in judged}),
        evidence=EVIDENCE,
        names=NAMES,
    )
    page.write_text(text, encoding="utf-8")
    return {"rides": rides["kind"], "quotes": exhibits.quotes()}


def _study(exhibits: Exhibits, conclusion: Path) -> dict[str, Any]:
    name = conclusion.stem
    return exhibits.figure(name) | {
        "rows": read_csv(exhibits.path(f"tables/{name}_claims.csv")),
        "conclusion": conclusion.read_text(encoding="utf-8").strip(),
        "bears_on": list(BEARS_ON.get(name, "")),
    }
