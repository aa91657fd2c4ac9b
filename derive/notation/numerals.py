"""Numbers as people write them: grouped digits, decimal commas and exponents."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

# Far more than anyone writes by hand, and far less than Python refuses to convert.
MAX_DIGITS = 1000

_EXPONENT = r"(?:[eE][-+]?[0-9]+(?![.][0-9]))?"
_PLAIN = re.compile(rf"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+){_EXPONENT}")
_GROUPED = re.compile(
    r"[1-9][0-9]{0,2}(?P<mark>,|\{,\}|\\,|\\ |,\\!|[ \u2009\u202f\u00a0])[0-9]{3}(?:(?P=mark)[0-9]{3})*"
    r"(?![0-9]|,[0-9])(?:\.[0-9]+)?"
)
_POINT_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:(?:\.|\\,)[0-9]{3})+(?![0-9])(?:(?:,|\{,\})[0-9]+)?")
_COMMA_DECIMAL = re.compile(rf"[0-9]+(?P<mark>,|\{{,\}})[0-9]+(?![0-9]|,[0-9.\\…]|\.[0-9]){_EXPONENT}")
_RECURRING = re.compile(
    r"([0-9]{1,99})\.([0-9]{0,99})\\(?:overline|bar|dot) ?(?:\{([0-9]{1,99})\}|([0-9]))(?![0-9]|\\dot\b)"
)
_LIST_BEFORE = re.compile(r"(?:[0-9],|\\in\s*|∈\s*|_\{|\\\{|\[)$")
_CALL_BEFORE = re.compile(r"(?:log|ln|exp|sqrt|sin|cos|tan|[-+*/·×√0-9)])[_0-9]*\s*(?:\\left)?\($")
_CONTEXT = 16  # characters before a number that can tell a list from a decimal

_BY_A_SIGN = r"(?:[=≈+×·*/]|\\approx|\\cdot|\\times) ?-?"
_COMMA_EVIDENCE = re.compile(
    rf"(?:{_BY_A_SIGN}(?!0,1\b|1,2\b)(?:0,[0-9]+|[0-9]{{1,9}},(?:[0-9]{{1,2}}|[0-9]{{4,}}))"
    r"(?![0-9]|, ?[0-9.\\…]|/[0-9]+[,)\]])"
    r"|\b0\{,\}[0-9]|[0-9]\{,\}(?:[0-9]{1,2}|[0-9]{4,})(?![0-9])|(?<![0-9.,(\[{])0,[0-9]{2,}(?![0-9,]))"
)
_POINT_EVIDENCE = re.compile(rf"{_BY_A_SIGN}(?:0\.[0-9]|[0-9]{{1,9}}\.(?:[0-9]{{1,2}}|[0-9]{{4,}})(?![0-9]))")


def uses_decimal_comma(texts: Iterable[str]) -> bool:
    text = "\n".join(texts)
    commas = len(_COMMA_EVIDENCE.findall(text))
    return commas > 0 and commas > len(_POINT_EVIDENCE.findall(text))


def scan_number(chars: str, start: int, decimal_comma: bool) -> tuple[str, int]:
    """The number at `start`, spelled as Python would, and where it ends."""
    if decimal_comma and (found := _POINT_GROUPED.match(chars, start)):
        return re.sub(r"\.|\\,|[{}]", "", found[0]).replace(",", "."), found.end()
    found = _GROUPED.match(chars, start)
    if found and not (decimal_comma and found["mark"] in (",", "{,}")) and not _is_list(chars, found):
        return re.sub(r"[^0-9.]", "", found[0]), found.end()
    found = _COMMA_DECIMAL.match(chars, start)
    if found and (found["mark"] != "," or (decimal_comma and not _is_list(chars, found))):
        return found[0].replace(found["mark"], "."), found.end()
    found = _PLAIN.match(chars, start)
    assert found is not None
    return found[0], found.end()


def scan_recurring(chars: str, start: int) -> tuple[Fraction, int] | None:
    r"""The value of `0.1\overline{6}`, and where it ends."""
    if not (found := _RECURRING.match(chars, start)):
        return None
    whole, fixed, period = found[1], found[2], found[3] or found[4]
    tail = Fraction(int(period), 10 ** len(period) - 1)
    return (int(whole + fixed) + tail) / 10 ** len(fixed), found.end()


def _is_list(chars: str, found: re.Match[str]) -> bool:
    """Whether the comma parts two items, as in `{0,1}` and `f(1,2)`."""
    before = chars[max(0, found.start() - _CONTEXT) : found.start()]
    if found["mark"] == " ":
        return before.rstrip()[-1:].isdigit() or before.endswith(("^", "_", "["))
    if found["mark"] != "," or ",00" in found[0]:
        return False
    enclosed = before.endswith("(") and chars.startswith((")", r"\right)"), found.end())
    return bool(_LIST_BEFORE.search(before)) or (enclosed and not _CALL_BEFORE.search(before))


@lru_cache(maxsize=1024)
def value_and_unit(text: str) -> tuple[Fraction, Fraction] | None:
    """None if the number has too many digits. `36.e3` is rounded to thousands, and `36e3` is exact."""
    if len(text) > MAX_DIGITS:
        return None
    mantissa, _, exponent = text.lower().partition("e")
    whole, point, decimals = mantissa.partition(".")
    power = int(exponent or 0) - len(decimals)
    if abs(power) > MAX_DIGITS:
        return None
    unit = Fraction(10) ** power
    return int(whole + decimals) * unit, unit if point or power < 0 else Fraction(0)
