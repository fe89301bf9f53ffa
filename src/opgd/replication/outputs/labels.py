"""Users' text and numbers as labels in a figure."""

import functools
import textwrap
import warnings
from typing import Any

import matplotlib
from matplotlib import font_manager, ft2font

from opgd.errors import MissingFontWarning
from opgd.run.plotting import as_label

LINE = 16  # characters of a company's name in one line
MOST_LINES = 3


def literal(text: str, otherwise: str) -> str:
    """A user's text as a label, in a font that has its letters.

    Call it after `new_figure`. If no installed font has its letters, the label is `otherwise`.
    """
    families = matplotlib.rcParams["font.family"]
    for letter in sorted({letter for letter in text if not letter.isascii()}):
        if not (family := _family_with(letter)):
            warnings.warn(
                f"no installed font has the letters of {text!r}, so figures say {otherwise!r}. "
                "Install one, such as Noto Sans, and delete Matplotlib's font cache",
                MissingFontWarning,
                stacklevel=2,
            )
            return otherwise
        matplotlib.rcParams["font.family"] = families = list(dict.fromkeys([*families, family]))
    return as_label(text)


@functools.cache
def _family_with(letter: str) -> str:
    fonts = [font for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name]
    upright = (font for font in fonts if font.style == "normal")
    for font in sorted(upright, key=lambda font: (font.name != "DejaVu Sans", font.name)):
        if ft2font.FT2Font(font.fname).get_char_index(ord(letter)):
            return font.name
    return ""


def company_labels(names: list[str], width: int = LINE) -> list[str]:
    """Both names, in lines of that width. Names that are too long keep what tells them apart."""
    wrapped = [
        textwrap.fill(name, width, max_lines=MOST_LINES, placeholder="…") or name for name in names
    ]
    if wrapped[0] == wrapped[1]:
        wrapped = [f"{name} ({number})" for number, name in enumerate(wrapped, 1)]
    return [literal(name, f"Company {number}") for number, name in enumerate(wrapped, 1)]


def amount(value: float) -> str:
    """Money, to at least three digits in any currency."""
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0.0:.3g}").replace("-", "−")


def thousands(*axes: Any) -> None:
    for axis in axes:
        axis.set_major_formatter(lambda value, _: f"{value + 0.0:,.10g}".replace("-", "−"))
