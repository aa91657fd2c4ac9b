r"""The Python name of a symbol: `\alpha` is `alpha`, `\lambda` is `lambda_`, `\hat{y}` is `y_hat`."""

from __future__ import annotations

import re
from keyword import iskeyword
from unicodedata import normalize

_ACCENTS = {
    **{accent: accent for accent in ("hat", "bar", "tilde", "dot", "ddot", "check", "breve")},
    **{"widehat": "hat", "overline": "bar", "widetilde": "tilde"},
}
# These change only how a letter looks.
_FONTS = re.compile(r"math[a-z]+|text[a-z]*|boldsymbol|bm|pmb|vec|operatorname|rm|bf|left|right")
_MARKS = {"'": "prime", "*": "star", "ast": "star", "+": "plus", "-": "minus"}
_TOKEN = re.compile(r"\\([A-Za-z]+)|([^\W_]+)|(['*+-])|([_^])")
_VARIANTS = re.compile(r"var(?=(epsilon|theta|phi|rho|sigma|pi|kappa)$)")


def python_name(name: str) -> str:
    """An identifier for a symbol's LaTeX name. Places for indices, as in `x_{#}`, are left out."""
    words: list[str] = []
    waiting: list[str] = []
    for command, letters, mark, _ in _TOKEN.findall(normalize("NFKC", name)):
        if command in _ACCENTS:
            waiting.insert(0, _ACCENTS[command])
        elif word := letters or _MARKS.get(mark or command) or (not _FONTS.fullmatch(command) and command):
            words += [_VARIANTS.sub("", word) if command else word, *waiting]
            waiting = []
    identifier = "_".join(words + waiting)
    if not identifier.isidentifier():
        identifier = "_" + "".join(letter for letter in identifier if f"_{letter}".isidentifier())
    return identifier + "_" * iskeyword(identifier)
