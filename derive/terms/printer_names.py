"""How numbers and names are spelt, in LaTeX and in typed notation."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

# A decimal with more zeros than this before its first digit is easier to read with a power of ten.
MAX_LEADING_ZEROS = 4
_ONE_TOKEN = re.compile(r"[^\W_]|\\[A-Za-z]+|[*+-]")
_LETTER = re.compile(r"[A-Za-z]|\\[A-Za-z]+")
_SCRIPT = re.compile(r"([_^])\{(#(?:,#)*)\}|#")
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
_TYPED_COMMANDS = {
    "ell": "ℓ",
    "mid": "|",
    "top": "T",
    "infty": "∞",
    "|": "||",
    ",": "",
    "left": "",
    "right": "",
}


def digits(value: Fraction, unit: Fraction) -> tuple[str, int]:
    """A non-negative number down to its last written digit, and the power of ten that goes with it."""
    if not unit:
        return format(Decimal(value.numerator), "f"), 0
    places = -(Decimal(unit.numerator) / unit.denominator).adjusted()
    whole = Decimal(round(value * Fraction(10) ** places)).as_tuple().digits
    exponent = len(whole) - 1 - places
    if places >= 0 and (exponent >= -MAX_LEADING_ZEROS or not value):
        exponent = 0
    return format(Decimal((0, whole, -places - exponent)), "f"), exponent


def script(mark: str, text: str) -> str:
    return mark + (text if _ONE_TOKEN.fullmatch(text) else f"{{{text}}}")


def typed_script(mark: str, text: str) -> str:
    if re.fullmatch(r"\d+(\.\d+)?|[^\W\d_]", text):
        return mark + text
    return f"_{{{text}}}" if mark == "_" else f"^({text})"


def fill(template: str, parts: Sequence[str]) -> str:
    """Put each part in place of a #. A subscript of single letters loses its commas."""
    left = iter(parts)

    def replace(hole: re.Match[str]) -> str:
        taken = [next(left, "") for _ in range(hole[0].count("#"))]
        if not hole[1]:
            after_command = re.search(r"\\[A-Za-z]+$", template[: hole.start()])
            before_letter = template[hole.end() : hole.end() + 1].isalpha()
            return " " * bool(after_command) + taken[0] + " " * before_letter
        if all(_LETTER.fullmatch(part) for part in taken):
            return script(hole[1], "".join(p + " " * (len(p) > 1) for p in taken).strip())
        return script(hole[1], ",".join(taken))

    return _SCRIPT.sub(replace, template)


def respelt(name: str, spellings: Mapping[str, str]) -> str:
    """The name with each whole stem as its author writes it."""
    stems = sorted((stem for stem in spellings if stem and stem in name), key=len, reverse=True)
    if not stems:
        return name
    pattern = "|".join(
        r"(?<![\\A-Za-z])" * stem[0].isalpha() + re.escape(stem) + "(?![A-Za-z])" * stem[-1].isalpha()
        for stem in stems
    )
    return re.sub(pattern, lambda stem: spellings[stem[0]], name)


def typed(name: str) -> str:
    r"""A LaTeX name as it is typed: `\hat{y}` is `ŷ`, `\alpha` is `α`, `\mathrm{TP}` is `TP`."""
    name = re.sub(r"\\(?:math[a-z]+|operatorname|text|boldsymbol)\{([^{}]*)\}", r"\1", name)
    name = re.sub(r"\\([A-Za-z]+|[|,])", _typed_command, name)
    return re.sub(
        r"\\(hat|bar|tilde)\{(\w)\}", lambda m: unicodedata.normalize("NFC", m[2] + _ACCENTS[m[1]]), name
    )


def _typed_command(command: re.Match[str]) -> str:
    word = command[1]
    if word in _TYPED_COMMANDS:
        return _TYPED_COMMANDS[word]
    letter = word.removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if word[0].isupper() else 'SMALL'} LETTER {letter}")
    except KeyError:
        return command[0]
