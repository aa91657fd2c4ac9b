r"""The Python name of a symbol: `\alpha` is `alpha`, `\lambda` is `lambda_`, `\hat{y}` is `y_hat`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from keyword import iskeyword
from unicodedata import normalize

from derive.terms.names import ACCENTS, FONTS, GREEK, Name

_FONTS = FONTS | {"text", "boldsymbol", "operatorname"}
_MARKS = {"'": "prime", "*": "star", "+": "plus", "-": "minus"}


def python_name(name: str) -> str:
    """An identifier for a symbol. Its font and its places for indices, as in `x_{#}`, are left out."""
    identifier = "_".join(_words(Name(name)))
    if not identifier.isidentifier():
        identifier = "_" + "".join(letter for letter in identifier if f"_{letter}".isidentifier())
    return identifier + "_" * iskeyword(identifier)


def _words(name: Name) -> Iterator[str]:
    yield from _spoken(name.letter.replace("\\var", "\\"))
    yield from reversed(name.accents)
    yield from ["prime"] * name.primes
    for label in filter(None, (*name.subscript, name.superscript)):
        yield from _words(Name(label))
    yield from _spoken(name.brackets)


def _spoken(text: str) -> Iterator[str]:
    """The words, numbers and marks of text that has no structure, such as the label `t-1`."""
    for is_word, chars in groupby(normalize("NFKC", text), str.isalnum):
        if not is_word:
            yield from (_MARKS[char] for char in chars if char in _MARKS)
        elif (word := "".join(chars)) not in _FONTS or "\\" + word not in text:
            yield word


def latex_name(identifier: str) -> Name:
    """A name that prints well, and whose Python name is the identifier."""
    head, *rest = identifier.rstrip("_").split("_")
    name = _spelt(head)
    for word in rest:
        if word in ACCENTS and not name.subscript:
            name = name.but(accents=(word, *name.accents))
        else:
            name = name.but(subscript=(*name.subscript, _spelt(word)))
    return name


def _spelt(word: str) -> Name:
    if word in GREEK and not word.startswith("var"):
        return Name.of("\\" + word)
    return Name.of(word, "" if len(word) < 2 or word.isdigit() else "mathrm")
