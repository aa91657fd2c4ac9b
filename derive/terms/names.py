r"""The Python name of a symbol: `\alpha` is `alpha`, `\lambda` is `lambda_`, `\hat{y}` is `y_hat`."""

from __future__ import annotations

import re
from keyword import iskeyword
from unicodedata import normalize

_ACCENTS = {
    **{accent: accent for accent in ("hat", "bar", "tilde", "dot", "ddot", "check", "breve")},
    "widehat": "hat",
    "overline": "bar",
    "widetilde": "tilde",
}
# These change only how a letter looks.
_FONTS = re.compile(r"math[a-z]+|text[a-z]*|boldsymbol|bm|pmb|vec|operatorname|rm|bf|left|right")
_MARKS = {"'": "prime", "*": "star", "ast": "star", "+": "plus", "-": "minus"}
_TOKEN = re.compile(r"\\([A-Za-z]+)|([^\W_]+)|(['*+-])|([_^])")
_GREEK = frozenset(
    re.findall(
        r"\w+", "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma"
    )
) | {"tau", "upsilon", "phi", "chi", "psi", "omega", "ell"}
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


def latex_name(identifier: str) -> str:
    """A name that prints well, and whose Python name is the identifier."""
    head, *rest = identifier.rstrip("_").split("_")
    name = _spelt(head)
    scripts: list[str] = []
    for word in rest:
        if word in _ACCENTS.values() and not scripts:
            name = rf"\{word}{{{name}}}"
        else:
            scripts.append(_spelt(word))
    return f"{name}_{{{','.join(scripts)}}}" if scripts else name


def _spelt(word: str) -> str:
    if word in _GREEK or word[:1].lower() + word[1:] in _GREEK:
        return "\\" + word
    return word if len(word) < 2 or word.isdigit() else rf"\mathrm{{{word}}}"
