"""The step that writes one self-contained page. Every number on it comes from this run's files."""

import base64
import json
from collections import Counter
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import yaml

from opgd.estimators.kernels import PeriodicSpline
from opgd.replication.locations import Folder
from opgd.replication.outputs.tables import Row, read_csv, shown
from opgd.replication.outputs.verdicts import VERDICTS
from opgd.replication.paper.published import published_numbers
from opgd.replication.provenance import records
from opgd.replication.provenance.rebuild import full_data_command, rebuild_command

HERE = Path(__file__).parent
DATA = {
    "sample": "the bundled sample of rides, scaled up",
    "file": "the user's ride data",
    "kaggle": "the full Kaggle data",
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
    page: Path,
) -> dict[str, Any]:
    """Call it in the working folder, whose records it quotes.

    `runs` has the settings of the paper's runs, and `reading` is that of the demand fit.
    """
    folder = Folder()
    by_output = records.producers(records.read_records(folder)[0])
    overrides = records.read_last_run(folder)["overrides"]
    rows = {path.stem: read_csv(path, text=["company"]) for path in tables}
    texts = {path.stem: _caption(path) for path in captions if path.stem != "workflow"}
    quoted: dict[str, records.Record] = {}

    def figure(path: Path, caption: str = "") -> dict[str, Any]:
        name = path.absolute().relative_to(folder.root).as_posix()
        steps = records.chain(by_output[name], by_output)
        quoted.update({step["job"]: step for step in steps})
        command = rebuild_command(folder, steps[0], overrides, lasting=True)
        return (
            texts[caption or path.stem] | _figure(path, steps) | {"path": name, "command": command}
        )

    by_name = {path.name: path for path in studies}
    sections = [
        figure(path) | {"claims": read_csv(by_name[f"{path.stem}_claims.csv"])}
        for path in studies
        if path.suffix == ".png"
    ]
    rides = json.loads(source.read_text())
    claims = rows["claims"] + [row for study in sections for row in study["claims"]]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["shown"] = shown
    tally = Counter(row["verdict"] for row in rows["claims"])
    text = templates.get_template("report.html").render(
        tally={verdict: tally[verdict] for verdict in VERDICTS},
        tables=rows,
        captions=texts,
        figures=[figure(path) for path in figures],
        experiments=[figure(path, "experiment") for path in experiments],
        studies=sections,
        source=rides,
        data=DATA,
        full_data=full_data_command(folder, overrides),
        departures=_departures(runs),
        readings=_readings(reading, {row["id"]: row for row in claims}),
    )
    page.write_text(text, encoding="utf-8")
    quotes = {job: records.quoted_digest(record) for job, record in quoted.items()}
    return {"rides": rides["kind"], "quotes": quotes}


def _departures(runs: dict[str, dict[str, Any]]) -> list[str]:
    """The runs whose settings are not those that the paper states."""
    changed = {
        run: [key for key, value in stated.items() if runs.get(run, {}).get(key) != value]
        for run, stated in published_numbers()["runs"].items()
    }
    return [f"{run} ({', '.join(keys)})" for run, keys in changed.items() if keys]


def _caption(path: Path) -> dict[str, str]:
    """From a file that `snakemake --report` reads too: a bold title, then one paragraph."""
    text = path.read_text(encoding="utf-8")
    _, title, caption = " ".join(text.split()).split("**", 2)
    return {"title": title.rstrip("."), "caption": caption.strip()}


def _figure(path: Path, steps: list[records.Record]) -> dict[str, Any]:
    settings = {
        f"{step['settings'].get('run', step['job'])}: {key}": json.dumps(value, ensure_ascii=False)
        for step in steps
        for key, value in step["settings"].items()
        if value is not None and key not in ("run", "seeds")
    }
    return {
        "name": path.stem,
        "image": base64.b64encode(path.read_bytes()).decode(),
        "rides": next((step["rides"] for step in steps if "rides" in step), None),
        "settings": dict(sorted(settings.items())),
        "steps": steps,
        "warnings": records.warnings_of(steps),
    }


def _readings(demand_reading: str, claims: dict[str, Row]) -> list[dict[str, Any]]:
    paper = published_numbers()["figure3"]
    weights = [
        (sum(result["revenue"]) + result["social_cost"]) / np.square(result["price"]).sum()
        for result in (paper["linear_opgd"], paper["kernel_opgd"])
    ]
    facts = {
        "printed_kernel": shown(-PeriodicSpline(2, 40)([[0]], [[0]]).item()),
        "weights": " and ".join(f"{weight:.3f}" for weight in weights),
        "reading": demand_reading,
    }
    cells = {
        name: {key: shown(value) or "(not run)" for key, value in row.items()}
        for name, row in claims.items()
    }
    return [
        reading
        | {
            "evidence": reading["evidence"].format(facts=facts, **cells),
            "trial": claims.get(reading.get("other")),
        }
        for reading in yaml.safe_load((HERE / "readings.yaml").read_bytes())
    ]
