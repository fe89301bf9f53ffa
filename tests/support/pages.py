"""The manual's pages, and the code in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    """Matches, whose first group is the code."""
    return list(re.finditer(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))


def script(page):
    return "".join(block[1] for block in blocks(page, "sh"))
