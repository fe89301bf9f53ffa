"""Read prices as people write them: 7.5, $7.50, 7,50 €, 1 200, NA."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence

from opgd.errors import InputError
from opgd.replication.rideshare.names import MISSING, tidy

_CURRENCY = r"(?:[A-Z]{0,2}[$¢-¥\u20a0-\u20c0]|[A-Z]{3}|kr\.?|zł|Kč|Fr\.|Rs\.?)"
# A leading apostrophe is how spreadsheets mark a number kept as text.
_AMOUNT = re.compile(rf"'?([-+]?)({_CURRENCY})? ?(.{{0,40}}?) ?({_CURRENCY})?")
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d*)?(?:[eE][-+]?\d{{1,2}})?"
    )
    for mark, other in (".,", ",.")
}


def parse_prices(
    texts: Sequence[str], decimal: str | None, where: Callable[[int], str]
) -> list[float]:
    """Convert one file's distinct prices; a missing one is NaN. `where` places one by its index.

    Without `decimal`, a text such as 1,250 takes the decimal mark of the file's other prices.
    """
    read = [_read(text, decimal or ".,") for text in texts]
    usual = next((currency for currency, _ in read if currency), "")
    settled = {mark for _, values in read if len(values) == 1 for mark in values}
    prices = []
    for index, (currency, values) in enumerate(read):
        options = {values[mark] for mark in values.keys() & settled} or set(values.values())
        if not options:
            with_mark = f" with the decimal mark {decimal!r}" * bool(decimal)
            fault = f"is not a number{with_mark}. Correct it or leave it empty"
        elif currency not in ("", usual):
            fault = f"is not in {usual} like others. Use one currency"
        elif len(options) > 1:
            fault = f"could be {min(options):g} or {max(options):g}. "
            fault += 'Set `ride_file.decimal` to "." or ","'
        else:
            prices.append(options.pop())
            continue
        raise InputError(f"{where(index)}: the price {texts[index][:60]!r} {fault}.")
    return prices


def _read(text: str, marks: str) -> tuple[str, dict[str, float]]:
    """The text's currency, and its value under each decimal mark that makes sense of it."""
    text = unicodedata.normalize("NFKC", tidy(text)).replace("\u2212", "-")
    if text.lower() in MISSING:
        return "", dict.fromkeys(".,", math.nan)
    amount = _AMOUNT.fullmatch(text)
    sign, before, digits, after = amount.groups("") if amount else [""] * 4
    return before or after, {
        mark: float(re.sub(rf"[^-+\deE{mark}]", "", sign + digits).replace(mark, "."))
        for mark in marks
        if _NUMBER[mark].fullmatch(sign + digits)
    }
