r"""The name of a symbol or a function, as a structure.

`\hat{\mathbf{x}}'_{#,\mathrm{new}}^{(#)}` has an accent, a font, a letter, a prime, a subscript of one index
and one label, and a superscript. Each `#` is a place for an argument of the term that bears the name.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

PLACE = "#"
ACCENTS = frozenset({"hat", "bar", "tilde", "dot", "ddot", "check", "breve", "Delta"})  # `Δx` is one name
BOLD_FONTS = frozenset({"mathbf", "vec", "underline"})
FONTS = BOLD_FONTS | {"mathrm", "mathcal", "mathbb", "mathscr", "mathfrak", "mathsf", "mathtt"}
_SMALL = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega ell"
)
GREEK = frozenset([*_SMALL.split(), *_SMALL.title().split(), "varphi", "vartheta", "varrho", "hbar"])
_FIELDS = ("letter", "font", "accents", "primes", "subscript", "superscript", "brackets")
_CACHED_NAMES = 1 << 13  # enough for a book


class Name(str):
    """It hashes and compares as its canonical LaTeX, so a literal finds it in a dictionary.

    `Name.of` builds one from its parts, and `Name(text)` parses a literal.
    """

    __slots__ = _FIELDS

    letter: str  # `x`, `\theta` or a word; for a name that is a template, such as `# \cap #`, all of it
    font: str  # one of FONTS, or "". A word in no other font is in "mathrm".
    accents: tuple[str, ...]  # the outermost first
    primes: int
    subscript: tuple[str, ...]  # labels and places
    superscript: str  # a label, `#` or `(#)`
    brackets: str  # of a function, with what stands between them: `(#|#)`

    def __new__(cls, text: str) -> Name:
        return text if isinstance(text, Name) else _parsed(text)

    def __reduce__(self) -> tuple[object, ...]:
        return Name, (str(self),)

    @staticmethod
    @lru_cache(maxsize=_CACHED_NAMES)
    def of(
        letter: str,
        font: str = "",
        accents: tuple[str, ...] = (),
        primes: int = 0,
        subscript: tuple[str, ...] = (),
        superscript: str = "",
        brackets: str = "",
    ) -> Name:
        commands = (*accents, font) if font else accents
        stem = "".join(f"\\{command}{{" for command in commands) + letter + "}" * len(commands)
        below = f"_{{{','.join(subscript)}}}" if subscript else ""
        above = f"^{{{superscript}}}" if superscript else ""
        text = stem + "'" * primes + below + above + brackets
        return _made(text, letter, font, accents, primes, subscript, superscript, brackets)

    def but(self, **changes: Any) -> Name:
        """The name with other values for some fields."""
        return Name.of(*[changes.get(field, getattr(self, field)) for field in _FIELDS])

    @property
    def stem(self) -> Name:
        """The letter with its font and accents."""
        return Name.of(self.letter, self.font, self.accents)

    @property
    def head(self) -> Name:
        """`f_{#}` for the call `f_{#}(#)`."""
        return Name(self.removesuffix(self.brackets)) if self.brackets else self

    @property
    def indices(self) -> int:
        """How many places its scripts have. In a term, their arguments come before those of the brackets."""
        return self.indices_below + self.superscript.count(PLACE)

    @property
    def indices_below(self) -> int:
        return sum(item.count(PLACE) for item in self.subscript)

    @property
    def is_bold(self) -> bool:
        return self.font in BOLD_FONTS

    @property
    def is_word(self) -> bool:
        return len(self.letter) > 1 and self.letter[0] != "\\"

    @property
    def is_capital(self) -> bool:
        return not self.is_word and self.letter.lstrip("\\")[:1].isupper()

    def filled(self, *labels: str) -> Name:
        """With labels in its first places: `w_{1}` for `w_{#}`."""
        text = str(self)
        for label in labels:
            text = text.replace(PLACE, label, 1)
        return Name(text)


def letters_in(text: str) -> frozenset[str]:
    r"""The Latin and Greek letters of some LaTeX, outside its words: `p` and `\theta` in `p_{\theta}(#)`."""
    tokens = re.findall(r"\\mathrm\{\w{2,}\}|\\[A-Za-z]+|[A-Za-z]", text)
    return frozenset(token for token in tokens if len(token) == 1 or token[1:] in GREEK)


def _made(text: str, *values: object) -> Name:
    name = str.__new__(Name, text)
    for field, value in zip(_FIELDS, values, strict=True):
        setattr(name, field, value)
    return name


@lru_cache(maxsize=_CACHED_NAMES)
def _parsed(text: str) -> Name:
    cuts = [at for at in _outermost(text) if text[at] in "'_^(["]
    end = next((at for at in cuts if text[at] in "(["), len(text))
    cuts = [*(at for at in cuts if at < end), end]
    pieces = [text[start:stop] for start, stop in pairwise(cuts)]
    below, above = (
        ",".join(piece[2:-1] if piece[1:2] == "{" else piece[1:] for piece in pieces if piece[0] == mark)
        for mark in "_^"
    )
    commas = [-1, *(at for at in _outermost(below) if below[at] == ","), len(below)]
    subscript = tuple(below[start + 1 : stop] for start, stop in pairwise(commas))
    primes = sum(piece[0] == "'" for piece in pieces)
    return _made(text, *_undressed(text[: cuts[0]]), primes, subscript if below else (), above, text[end:])


def _undressed(stem: str) -> tuple[str, str, tuple[str, ...]]:
    """The letter, its font and its accents."""
    command, _, inside = stem.removeprefix("\\").partition("{")
    if command in FONTS and inside.endswith("}"):
        return inside[:-1], command, ()
    if command in ACCENTS and inside.endswith("}"):
        letter, font, accents = _undressed(inside[:-1])
        return letter, font, (command, *accents)
    return stem, "", ()


def _outermost(text: str) -> Iterator[int]:
    """The positions that no bracket encloses. An opening bracket is outside itself."""
    depth = 0
    for at, char in enumerate(text):
        if depth <= 0:
            yield at
        depth += (char in "{([⟨") - (char in "})]⟩")
