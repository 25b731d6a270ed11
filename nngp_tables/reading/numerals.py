"""Numbers as people write them: 1,234.5  1.234,5  1 234,5  (12)  12-  $12  12,-  12 kg  12%."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# What a program writes. Narrower than float(), which also takes "1_000" and "nan".
PLAIN = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_SIGNS = "$€£¥₹₩₽₺₪"
# Each way to write a currency, and its usual one. Any three capitals would make "ABC 12" a price.
_CODES = "AUD BRL CAD CHF CNY CZK DKK HKD HUF MXN NOK NZD PLN RON SEK SGD ZAR R$ A$ C$ kr Kč zł"
CURRENCIES = {name: name for name in [*_SIGNS, *_CODES.split()]} | {
    **{"EUR": "€", "Euro": "€", "USD": "$", "US$": "$", "GBP": "£", "JPY": "¥", "INR": "₹"},
    **{"Fr.": "CHF", "kr.": "kr", "Rs": "₹", "Rs.": "₹"},
}
_CURRENCY = "|".join(map(re.escape, sorted(CURRENCIES, key=len, reverse=True)))

# Not NFKC, which would turn 10² into 102.
_ASCII = str.maketrans("−–－＋．，％’\xa0\u202f\u2009", "---+.,%'   ")
_NUMERAL = re.compile(
    rf"(?P<sign>[+-]?)(?:(?P<currency>{_CURRENCY}) ?)?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][+-]?\d+)?(?P<last_sign>-?)"
    rf" ?(?P<unit>[%‰℃]|{_CURRENCY}|°[CF]?|[^\W\d_]{{1,8}}(?:/[^\W\d_]{{1,4}})?)?"
)
_NO_CENTS = re.compile(r"(?<=\d[.,])[-—]{1,2}(?!\d)")  # 450,- is 450,00
_GROUPING = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d*)?"),
}
_LONGEST = 100
_SAMPLE = 2_000


class Numeral(NamedTuple):
    """A number's value under each decimal mark that it can be read with, and its unit."""

    values: dict[str, float]
    unit: str


def parse(cell: str | float) -> Numeral | None:
    """Return the readings of a cell, or None if it is not a number."""
    if not isinstance(cell, str):
        return Numeral(dict.fromkeys(_GROUPING, cell), "")
    text = cell.translate(_ASCII)
    if "-" in text or "—" in text:
        text = _NO_CENTS.sub("00", text)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    if len(text) > _LONGEST or not (match := _NUMERAL.fullmatch(text)):
        return None
    sign = match["sign"] + match["late_sign"] + match["last_sign"]
    unit = (match["currency"] or "") + (match["unit"] or "")
    unit = CURRENCIES.get(unit, unit)
    values = {}
    for mark, grouping in _GROUPING.items():
        if len(sign) < 2 and grouping.fullmatch(match["digits"]):
            digits = re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(mark, ".")
            value = float(sign + digits + (match["exponent"] or ""))
            # As a workbook stores a percentage, so that it and its CSV export agree.
            values[mark] = value / 100 if unit == "%" else value
    return Numeral(values, unit) if values else None


def proven_mark(cells: Iterable[str | float]) -> str:
    """Return the only decimal mark that fits a column of numbers, or "" if there is none."""
    found = [parse(cell) for cell in list(dict.fromkeys(cells))[:_SAMPLE]]
    numbers = [numeral for numeral in found if numeral]
    marks = set(_GROUPING).intersection(*(numeral.values for numeral in numbers))
    return marks.pop() if len(marks) == 1 and 2 * len(numbers) > len(found) else ""
