"""Read prices as people write them: 7.5, $7.50, 7,50 €, 1 200, NA."""

import math
import re
import unicodedata
from collections.abc import Sequence

from opgd.replication.rideshare.names import MISSING, tidy

_CURRENCY = r"(?:[A-Z]{0,2}[$¢-¥\u20a0-\u20c0]|[A-Z]{3}|kr\.?|zł|Kč|Fr\.|Rs\.?)"
# A leading apostrophe is how spreadsheets mark a number kept as text.
_AMOUNT = re.compile(rf"'?([-+]?)({_CURRENCY})? ?(.*?) ?({_CURRENCY})?")
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d{{1,2}})?"
    )
    for mark, other in (".,", ",.")
}
_LONGEST = 40


class BadPrice(ValueError):
    """The text at `index` is no price, or could be either of two."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(reason)
        self.index = index


def parse_prices(texts: Sequence[str], decimal: str | None) -> list[float]:
    """Convert the distinct price texts of one file; a missing price becomes NaN.

    Without `decimal`, a text such as 1,250 takes the decimal mark of the file's other prices.
    """
    marks = decimal or ".,"
    readings: list[dict[str, float]] = []
    currencies: list[str] = []
    for index, text in enumerate(texts):
        currency, reading = _read(text, marks)
        if not reading:
            with_mark = f" with the decimal mark {decimal!r}" if decimal else ""
            raise BadPrice(index, f"is not a number{with_mark}. Correct it or leave it empty")
        if currency and currency not in currencies:
            currencies.append(currency)
            if len(currencies) > 1:
                raise BadPrice(index, f"is not in {currencies[0]} like others. Use one currency")
        readings.append(reading)

    marks_seen = {mark for reading in readings if len(reading) == 1 for mark in reading}
    prices = []
    for index, reading in enumerate(readings):
        candidates = set(reading.values())
        if len(candidates) > 1 and len(marks_seen) == 1:
            candidates = {reading[mark] for mark in marks_seen}
        if len(candidates) > 1:
            raise BadPrice(
                index,
                f"could be {min(candidates):g} or {max(candidates):g}. "
                'Set `ride_file.decimal` to "." or ","',
            )
        prices.append(candidates.pop())
    return prices


def _read(text: str, marks: str) -> tuple[str, dict[str, float]]:
    """Return the text's currency and its value under each decimal mark that makes sense of it."""
    text = unicodedata.normalize("NFKC", tidy(text)).replace("\u2212", "-")
    if text.lower() in MISSING:
        return "", dict.fromkeys(".,", math.nan)
    amount = _AMOUNT.fullmatch(text) if len(text) <= _LONGEST else None
    if amount is None:
        return "", {}
    sign, before, digits, after = amount.groups("")
    number = sign + digits
    return before or after, {
        mark: float(re.sub(rf"[^-+\deE{mark}]", "", number).replace(mark, "."))
        for mark in marks
        if _NUMBER[mark].fullmatch(number)
    }
