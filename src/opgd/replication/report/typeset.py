"""Numbers and formulas as a journal prints them. The tables keep them as plain text."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from docutils.core import publish_parts
from markupsafe import Markup, escape

from opgd.tables import shown

NOTATION = re.compile(
    r"(?<![\w.])(?P<digits>\d+(?:\.\d+)?)e(?P<power>[-+]\d+)\b"
    r"|(?<![\w.])(?P<small>0\.000\d*[1-9]\d*)"
    r"|(?P<base>\b[a-zA-Z]\b)?\^\((?P<exponent>[^()]+)\)"
    r"|(?P<root>sqrt\(t\))"
    r"|(?<![^\s(\[])(?P<minus>-(?=[\d.]| \d))"
    r"|(?<![\w'’.-])(?P<factor>\d*)(?P<variable>[tTxMp])(?![\w'’-])"
)


def typeset(text: Any, keep: Sequence[str] = ()) -> Markup:
    """Plain text as HTML. What is in `keep` stays as it is.

    >>> print(typeset("-2.5e-05 < t^(-1/2) at 1e-3 Cabs", keep=["1e-3 Cabs"]))
    −2.5 × 10<sup>−5</sup> &lt; <i>t</i><sup>−1/2</sup> at 1e-3 Cabs
    """
    names = "|".join(re.escape(name) for name in sorted(filter(None, keep), key=len, reverse=True))
    parts = re.split(rf"(?<!\w)({names})(?!\w)", str(text)) if names else [str(text)]
    return Markup("").join(
        part if index % 2 else Markup(NOTATION.sub(_as_html, str(escape(part))))
        for index, part in enumerate(parts)
    )


def _as_html(found: re.Match[str]) -> str:
    if found["small"]:
        decimals = min(len(found["small"].lstrip("0.")), 3) - 1
        return typeset(f"{float(found['small']):.{decimals}e}")
    if found["digits"]:
        factor = (
            ""
            if found["digits"] == "1"
            else f"{found['digits']}\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}"
        )
        return f"{factor}10{_raised(str(int(found['power'])))}"
    if found["exponent"]:
        return (f"<i>{found['base']}</i>" if found["base"] else "") + _raised(found["exponent"])
    if found["variable"]:
        return f"{found['factor']}<i>{found['variable']}</i>"
    return "√<i>t</i>" if found["root"] else "−"


def _raised(exponent: str) -> str:
    return f"<sup>{exponent.replace('-', '−')}</sup>"


def number(value: Any) -> Markup:
    """A table's cell. Text stays as it is.

    >>> print(number(0.00039441), number(-4496.2), number(-1.0003), number(0.5))
    3.94 × 10<sup>−4</sup> −4,496 −1.00 0.5
    """
    if not isinstance(value, float):
        return escape(shown(value))
    digits = 3 if abs(value) < 10 else 4
    if abs(value) >= 1000 or float(f"{value:.{digits}g}") == value:  # no digit is dropped
        return typeset(shown(value))
    return typeset(f"{value:#.{digits}g}".removesuffix("."))


def caption(path: Path) -> dict[str, Any]:
    """From a file that `snakemake --report` reads too. Each paragraph starts with a bold heading.

    The first heading is the `title`, and its paragraph the `text`. The others are `paragraphs`.
    """
    settings = {"math_output": "MathML", "_disable_config": True, "embed_stylesheet": False}
    html = publish_parts(path.read_text("utf-8"), writer="html5", settings_overrides=settings)
    found = re.findall(r"<p><strong>(.*?)\.</strong>(.*?)</p>", html["body"], re.DOTALL)
    (title, text), *others = ((Markup(heading), Markup(text)) for heading, text in found)
    return {"title": title, "text": text, "paragraphs": dict(others)}
