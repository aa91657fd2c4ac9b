"""How numbers and names are spelt, in LaTeX and in typed notation."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

from derive.terms.names import Name

# A decimal with more zeros than this before its first digit is easier to read with a power of ten.
MAX_LEADING_ZEROS = 4
_ONE_TOKEN = re.compile(r"[^\W_]|\\[A-Za-z]+|[*+-]")
_LETTER = re.compile(r"[A-Za-z]|\\[A-Za-z]+")
_SCRIPT = re.compile(r"([_^])\{(#(?:,#)*)\}|#")
# What is left in a template, or in a label that is a formula: a word in a font, or any other command.
_COMMAND = re.compile(r"\\(?:(?:math[a-z]+|operatorname|text)\{([A-Za-z0-9 ]*)\}|([A-Za-z]+|[|,]))")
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
    """The name with its stem, and those of its labels, as their author writes them."""

    def spelt(stem: Name) -> str:
        if stem in spellings or not stem.accents:
            return spellings.get(stem, stem)
        return Name.of(spelt(stem.but(accents=stem.accents[1:])), accents=stem.accents[:1])

    return _with_stems(Name(name), spelt) if spellings else name


def typed(name: str) -> str:
    r"""A name as it is typed: `\hat{y}` is `ŷ`, `\alpha` is `α`, `\mathrm{TP}` is `TP`."""
    return _COMMAND.sub(_typed_command, _with_stems(Name(name), _typed_stem))


def _with_stems(name: Name, spelt: Callable[[Name], str]) -> str:
    below = tuple(_with_stems(Name(label), spelt) for label in name.subscript)
    above = name.superscript and _with_stems(Name(name.superscript), spelt)
    stem = spelt(name.stem)
    if (stem, below, above) == (name.stem, name.subscript, name.superscript):
        return name
    return name.but(letter=stem, font="", accents=(), subscript=below, superscript=above)


def _typed_stem(stem: Name) -> str:
    letter = _COMMAND.sub(_typed_command, stem.letter)
    if len(letter) == len(stem.accents) == 1 and stem.accents[0] in _ACCENTS:
        return unicodedata.normalize("NFC", letter + _ACCENTS[stem.accents[0]])
    return Name.of(letter, accents=stem.accents)


def _typed_command(command: re.Match[str]) -> str:
    if not (word := command[2]):
        return command[1]
    if word in _TYPED_COMMANDS:
        return _TYPED_COMMANDS[word]
    letter = word.removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if word[0].isupper() else 'SMALL'} LETTER {letter}")
    except KeyError:
        return command[0]
