"""The step that writes the report of a user's experiments alone."""

from pathlib import Path
from typing import Any

from opgd.replication.locations import Folder
from opgd.replication.report.exhibits import Exhibits
from opgd.replication.report.render import render


def write(experiments: list[Path], captions: list[Path], page: Path) -> dict[str, Any]:
    """Call it in the working folder, whose records it quotes."""
    exhibits = Exhibits(Folder(), experiments, captions)
    text = render("experiments.html", [], exhibits=exhibits, experiments=exhibits.experiments())
    page.write_text(text, encoding="utf-8")
    return {"quotes": exhibits.quotes()}
