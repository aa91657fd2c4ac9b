"""How names are related: a vector and its entries, a bold letter and its plain twin.

Scopes are keyed by strings, so each function takes one. A `Name` passes through unparsed.
"""

from __future__ import annotations

from functools import lru_cache

from derive.reading.scope import Scope
from derive.terms.names import PLACE, Name
from derive.terms.term import Term

_CACHED_NAMES = 4096
# Letters that stand for plain numbers even among vectors.
_RATES = frozenset({r"\gamma", r"\lambda", r"\alpha", r"\rho", r"\eta", r"\tau", r"\sigma", r"\pi", r"\nu"})


def is_rate(name: str) -> bool:
    return Name(name).letter in _RATES


@lru_cache(maxsize=_CACHED_NAMES)
def twin(name: str) -> Name:
    """The plain name of a bold one and the bold name of a plain one. Any other is its own twin."""
    whole = Name(name)
    if whole.is_bold:
        return whole.but(font="")
    is_letter = not whole.font and not whole.is_word and whole.letter.lstrip("\\").isalnum()
    return whole.but(font="mathbf") if is_letter else whole


def capital(name: str) -> Name:
    """`A` for `a`, whose entries it often names."""
    whole = Name(name)
    return whole.but(letter=whole.letter.upper()) if len(whole.stem) == 1 else whole


@lru_cache(maxsize=_CACHED_NAMES)
def parent(name: str) -> Name | None:
    """The name without the indices of its subscript: `x^{(#)}` for `x_{#}^{(#)}`."""
    whole = Name(name)
    if whole.brackets or not 0 < whole.subscript.count(PLACE) == whole.indices_below:
        return None
    return whole.but(subscript=tuple(item for item in whole.subscript if item != PLACE))


def with_subscript(name: str, indices: int) -> Name:
    """The name of an entry: the reverse of `parent`."""
    whole = Name(name)
    return whole.but(subscript=whole.subscript + (PLACE,) * indices)


@lru_cache(maxsize=_CACHED_NAMES)
def family(name: str) -> Name:
    """The name without any index: `x` for `x_{#}^{(#)}`."""
    whole = parent(name) or Name(name)
    return whole.but(superscript="") if PLACE in whole.superscript else whole


def unprimed(name: str) -> Name:
    whole = Name(name)
    return whole.but(primes=whole.primes - 1) if whole.primes else whole


def owners(symbol: Term) -> list[tuple[Term, tuple[Term, ...]]]:
    """Each symbol of which this one may be an entry, with the indices of that entry."""
    name = parent(symbol.name)
    if name is None:
        return []
    count = symbol.name.indices_below
    indices, rest = symbol.args[:count], symbol.args[count:]
    found = [(Term("sym", rest, name), indices)]
    if count > 1:
        found.append((Term("sym", indices[:1] + rest, with_subscript(name, 1)), indices[1:]))
    return found


def without_index(symbol: Term, index: Term) -> Term:
    """`x_j` for `x_j^{(i)}` without `i`."""
    whole, places = symbol.name, iter(symbol.args)
    below = tuple(item for item in whole.subscript if PLACE not in item or next(places, None) is not index)
    above = "" if index in symbol.args[whole.indices_below :] else whole.superscript
    name = whole.but(subscript=below, superscript=above)
    args = tuple(arg for arg in symbol.args if arg is not index)
    return Term("sym", args, name) if name.indices == len(args) else symbol


def shown(symbol: Term) -> Name:
    """A symbol's name for a message, with its indices in place."""
    return symbol.name.filled(*(repr(i) if i.op in ("num", "sym") else r"\cdot" for i in symbol.args))


def declared_sizes(scope: Scope, name: str) -> tuple[Term, ...]:
    return scope.declarations[name][0].sizes if scope.declarations.get(name) else ()
