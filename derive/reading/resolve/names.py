r"""Taking canonical names apart.

A name is a stem (`x`, `\hat{\mathbf{y}}`, `\mathrm{RSS}`), then primes, then `_{...}`, then `^{...}`,
with a `#` for each index. A call's name goes on with its brackets: `f_{#}(#,#)`.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from derive.terms.term import Term

# Enough for the names of a book; each entry is a few short strings.
_CACHED_NAMES = 4096
_BOLD = re.compile(r"\\mathbf\{([^{}]*)\}")
_LETTER = re.compile(r"((?:\\[a-z]+\{)*)(\\?[A-Za-z]+|\d)(\}*)")


# Letters that stand for plain numbers even among vectors.
_RATES = frozenset({r"\gamma", r"\lambda", r"\alpha", r"\rho", r"\eta", r"\tau", r"\sigma", r"\pi", r"\nu"})


class Parts(NamedTuple):
    stem: str
    primes: str = ""
    subscript: str = ""
    superscript: str = ""
    brackets: str = ""

    def __str__(self) -> str:
        below = f"_{{{self.subscript}}}" if self.subscript else ""
        above = f"^{{{self.superscript}}}" if self.superscript else ""
        return self.stem + self.primes + below + above + self.brackets


@lru_cache(maxsize=_CACHED_NAMES)
def parts(name: str) -> Parts:
    found = dict.fromkeys(("", "'", "_", "^", "("), "")
    field, depth = "", 0
    for letter in name:
        if depth == 0 and field != "(" and letter in "'_^([":
            field = "(" if letter == "[" else letter
        depth += (letter == "{") - (letter == "}")
        found[field] += letter
    return Parts(found[""], found["'"], found["_"][2:-1], found["^"][2:-1], found["("])


def stem(name: str) -> str:
    return parts(name).stem


def function_name(name: str) -> str:
    """`f_{#}` for the call `f_{#}(#)`."""
    return name.removesuffix(parts(name).brackets)


def is_bold(name: str) -> bool:
    return r"\mathbf" in stem(name)


@lru_cache(maxsize=_CACHED_NAMES)
def letter(name: str) -> str:
    r"""The letter or word under the accents and fonts: `\theta` for `\hat{\mathbf{\theta}}_{#}`."""
    found = _LETTER.fullmatch(stem(name))
    return found[2] if found else stem(name)


def is_rate(name: str) -> bool:
    return letter(name) in _RATES


def is_word(name: str) -> bool:
    return len(letter(name)) > 1 and not letter(name).startswith("\\")


def is_capital(name: str) -> bool:
    return not is_word(name) and letter(name).lstrip("\\")[:1].isupper()


@lru_cache(maxsize=_CACHED_NAMES)
def twin(name: str) -> str:
    """The plain name of a bold one and the bold name of a plain one. A word is its own twin."""
    if is_bold(name):
        return _BOLD.sub(r"\1", name, count=1)
    found = _LETTER.fullmatch(stem(name))
    if not found or is_word(name):
        return name
    return rf"{found[1]}\mathbf{{{found[2]}}}{found[3]}{name[found.end() :]}"


def capital(name: str) -> str:
    """`A` for `a`, whose entries it often names."""
    return name[0].upper() + name[1:] if len(stem(name)) == 1 else name


@lru_cache(maxsize=_CACHED_NAMES)
def parent(name: str) -> str | None:
    """The name without the indices of its subscript: `x^{(#)}` for `x_{#}^{(#)}`."""
    whole = parts(name)
    if "#" not in whole.subscript or whole.brackets:
        return None
    items = whole.subscript.split(",")
    labels = [item for item in items if item != "#"]
    return None if any("#" in label for label in labels) else str(whole._replace(subscript=",".join(labels)))


def with_subscript(name: str, indices: int) -> str:
    """The name of an entry: the reverse of `parent`."""
    whole = parts(name)
    return str(whole._replace(subscript=",".join(filter(None, [whole.subscript, *"#" * indices]))))


@lru_cache(maxsize=_CACHED_NAMES)
def family(name: str) -> str:
    """The name without any index: `x` for `x_{#}^{(#)}`."""
    whole = parts(parent(name) or name)
    return str(whole._replace(superscript="") if "#" in whole.superscript else whole)


def unprimed(name: str) -> str:
    whole = parts(name)
    return str(whole._replace(primes=whole.primes[1:]))


def owners(symbol: Term) -> list[tuple[Term, tuple[Term, ...]]]:
    """Each symbol of which this one may be an entry, with the indices of that entry."""
    name = parent(symbol.name)
    if name is None:
        return []
    count = parts(symbol.name).subscript.count("#")
    indices, rest = symbol.args[:count], symbol.args[count:]
    found = [(Term("sym", rest, name), indices)] if count <= 2 else []
    if count > 1 and name == parent(with_subscript(name, 1)):
        found.append((Term("sym", indices[:1] + rest, with_subscript(name, 1)), indices[1:]))
    return found


def without_index(symbol: Term, index: Term) -> Term:
    """`x_j` for `x_j^{(i)}` without `i`."""
    whole = parts(symbol.name)
    below = whole.subscript.count("#")
    places = iter(symbol.args)
    items = [
        item for item in whole.subscript.split(",") if "#" not in item or next(places, None) is not index
    ]
    above = "" if index in symbol.args[below:] else whole.superscript
    name = str(whole._replace(subscript=",".join(items), superscript=above))
    args = tuple(arg for arg in symbol.args if arg is not index)
    return Term("sym", args, name) if name.count("#") == len(args) else symbol


def shown(symbol: Term) -> str:
    """A symbol's name for a message, with its indices in place."""
    name = symbol.name
    for index in symbol.args:
        name = name.replace("#", repr(index) if index.op in ("num", "sym") else r"\cdot", 1)
    return name
