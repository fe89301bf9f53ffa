"""Each figure as the page shows it: with its downloads, its settings and the jobs that made it."""

import base64
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from opgd.replication.experiments.summary_table import HEADINGS
from opgd.replication.locations import Folder
from opgd.replication.provenance import records
from opgd.replication.provenance.rebuild import rebuild_command
from opgd.replication.report import settings
from opgd.replication.report.typeset import caption
from opgd.tables import read_csv

MEDIA = {".png": "image/png", ".webp": "image/webp", ".pdf": "application/pdf", ".csv": "text/csv"}
MEDIA |= {".md": "text/markdown", ".tex": "text/x-tex"}
#: The tables behind a figure, unless they have its name.
NUMBERS = dict.fromkeys(("figure1", "figure2", "side_by_side"), ("curves",)) | {
    "figure3": ("rideshare", "rideshare_seeds"),
    "demand": ("demand", "rideshare_seeds"),
}


class Exhibits:
    """`files` are the results that the page may embed, and `captions` the files of their texts."""

    def __init__(self, folder: Folder, files: Iterable[Path], captions: Iterable[Path]) -> None:
        self.folder = folder
        self.files = {
            path.absolute().relative_to(folder.results).as_posix(): path for path in files
        }
        self.captions = {path.stem: path for path in captions}
        self.by_output = records.producers(records.read_records(folder)[0])
        self.overrides = records.read_last_run(folder)["overrides"]
        self.jobs: dict[str, records.Record] = {}  #: those that the page quotes

    def path(self, name: str) -> Path:
        return self.files[name]

    def caption(self, name: str) -> dict[str, Any]:
        return caption(self.captions[name])

    def embedded(self, name: str) -> str:
        """The file as a data URL, so that the page can be sent alone."""
        path = self.files[name]
        return f"data:{MEDIA[path.suffix]};base64,{base64.b64encode(path.read_bytes()).decode()}"

    def experiments(self) -> list[dict[str, Any]]:
        """Those of a user among the files, each with the rows of its summary."""
        drawn = (name for name in self.files if name.startswith("figures/experiments/"))
        return [self._experiment(Path(name).stem) for name in drawn if name.endswith(".png")]

    def _experiment(self, name: str) -> dict[str, Any]:
        item = self.figure(f"experiments/{name}", "experiment")
        made, summary = item["steps"][0], f"tables/experiments/{name}.summary"
        return item | {
            "title": f"Experiment: {name}",
            "text": item["text"] + item["paragraphs"][made["metric"].capitalize()],
            "quantity": HEADINGS[made["metric"]],
            "estimates": made["estimates"],
            "rows": read_csv(self.files[f"{summary}.csv"], text=["series", "setting", "game"]),
            "downloads": [
                *item["downloads"],
                *(f"{summary}.{end}" for end in ("csv", "md", "tex")),
            ],
        }

    def figure(self, name: str, caption: str = "") -> dict[str, Any]:
        path = f"results/figures/{name}.png"
        chain = records.chain(self.by_output[path], self.by_output)
        steps = settings.shown_steps(chain)
        self.jobs |= {step["job"]: step for step in chain}
        tables = (f"tables/{table}.csv" for table in NUMBERS.get(name, (name, f"{name}_claims")))
        return self.caption(caption or name) | {
            "name": name,
            "path": path,
            "downloads": [f"figures/{name}.pdf", *filter(self.files.__contains__, tables)],
            "rides": next((step["rides"] for step in steps if "rides" in step), None),
            "runs": settings.runs(steps),
            "settings": settings.others(steps),
            "steps": steps,
            "warnings": records.warnings_of(steps),
            "command": rebuild_command(self.folder, steps[0], self.overrides, lasting=True),
        }

    def quotes(self) -> dict[str, str]:
        """The page is stale when one of these changes."""
        return {job: records.quoted_digest(record) for job, record in self.jobs.items()}
