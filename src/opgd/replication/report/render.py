"""Fill in a report's template."""

from pathlib import Path
from typing import Any

import jinja2

from opgd.replication.report.typeset import number, typeset

HERE = Path(__file__).parent
TEMPLATES = ("page.html", "experiments.html", "frame.html", "parts.html", "page.css", "page.js")


def render(template: str, users_names: list[str], **content: Any) -> str:
    """`users_names` are printed as they are, whatever in them looks like a number or a formula."""
    sources = {name: (HERE / name).read_text(encoding="utf-8") for name in TEMPLATES}
    templates = jinja2.Environment(
        loader=jinja2.DictLoader(sources),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": number, "typeset": lambda text: typeset(text, users_names)}
    return templates.get_template(template).render(**content)
