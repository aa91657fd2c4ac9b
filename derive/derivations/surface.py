"""Terms as a reader sees them, where a named quantity is one symbol until it is unfolded."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

from derive.symbolic.derivatives import shaped
from derive.terms import build as b
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, label_of, rewrite, substitute, subterms

_TOKEN = re.compile(r"\\[a-zA-Z]+|[\d.]+|[^\s{}()]")
# Layout costs nothing, and a name reads better than an exponential that is a little shorter.
_WEIGHTS = {r"\left": 0, r"\right": 0, r"\cdot": 0, r"\odot": 0, r"\sqrt": 2, "e": 4, r"\exp": 4}
_LEAVES = frozenset({"sym", "named", "carried", "diff", "num", "const"})
# Shared definitions can double a formula at each level; no page has room for more subterms than this.
MAX_SIZE = 4000
_INDEX_LETTERS = "ijklrst"


class Stuck(Exception):
    """A derivation cannot go on. The message gives the cause, in words for the author."""


class TooLarge(Stuck):
    def __init__(self) -> None:
        super().__init__("the formula is too large to work out")


def is_shorthand(term: Term) -> bool:
    r"""`\|x\|`, `diag(v)` and their like: names whose arguments are on the surface."""
    return term.op == "named" and term.args[0].op in b.SHORTHAND - {"prime"}


def is_quantity(term: Term) -> bool:
    """A quantity that the author named by a symbol."""
    return term.op == "named" and term.args[0].op == "sym"


def definition(term: Term) -> Term:
    body = term.args[1]
    return body.args[0] if body.op == "carried" else body


def parts(term: Term) -> tuple[Term, ...]:
    if is_shorthand(term):
        return term.args[0].args[:1] if term.args[0].op == "norm" else term.args[0].args
    return () if term.op in _LEAVES else term.args


def with_parts(term: Term, change: Callable[[Term], Term]) -> Term:
    old = parts(term)
    if not old:
        return term
    new = tuple([shaped(change(part), part.shape) for part in old])
    if is_shorthand(term):
        return substitute(term, {was: now for was, now in zip(old, new, strict=True) if was is not now})
    return term.with_args(new)


def visible(term: Term) -> Iterator[Term]:
    """Every distinct subterm on the surface, in reading order."""
    seen: set[Term] = set()
    stack = [term]
    while stack:
        if (part := stack.pop()) not in seen:
            seen.add(part)
            yield part
            stack.extend(reversed(parts(part)))


def replaced(term: Term, rule: Callable[[Term], Term | None]) -> Term:
    """Replace the outermost subterms on the surface for which the rule has a value."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            done[part] = rule(part) or with_parts(part, visit)
        return done[part]

    return visit(term)


def unfolded(term: Term, wanted: Callable[[Term], bool] = lambda name: True) -> Term:
    """With the definitions of the wanted names put in, at every depth."""

    @cache
    def visit(part: Term) -> Term:
        is_opened = part.op == "named" and not is_shorthand(part) and wanted(part)
        return visit(definition(part)) if is_opened else with_parts(part, visit)

    if _size(result := visit(term)) > MAX_SIZE:
        raise TooLarge
    return result


def as_written(term: Term) -> Term:
    """With its names alone, so that it can be resolved again."""
    return rewrite(term, label_of)


@lru_cache(maxsize=1 << 12)
def _symbols(term: Term) -> tuple[Term, ...]:
    return tuple(label_of(part) for part in subterms(term) if label_of(part).op == "sym")


def may_be_same(first: Term, second: Term) -> bool:
    """Whether two symbols are one quantity at some values of their indices."""
    return first.name == second.name and not any(
        one.op == other.op == "num" and one is not other
        for one, other in zip(first.args, second.args, strict=False)
    )


def depends(term: Term, variable: Term) -> bool:
    """Whether the term holds the variable, which may be a named quantity or an entry, at any depth."""
    wanted = label_of(variable.args[0] if variable.op == "entry" else variable)
    return any(may_be_same(symbol, wanted) for symbol in _symbols(term))


def uses(term: Term, index: Term) -> bool:
    return index.name in free_names(term)


def new_index(*terms: Term) -> Term:
    taken = {part.name for part in subterms(*terms) if part.op == "sym"}
    bound = {v.name for part in subterms(*terms) for v in bound_by(part)}
    free = frozenset().union(*map(free_names, terms))
    shown = {part.name for term in terms for part in visible(term)}
    letters = [letter for letter in _INDEX_LETTERS if letter not in (taken - bound) | free | shown]
    if not letters:
        raise Stuck("there is no letter left for an index")
    return b.sym(letters[0])


@lru_cache(maxsize=1 << 12)
def length(term: Term) -> float:
    """How many signs a reader has to take in. Of equal forms, a product counts as the shorter."""
    if _size(term) > MAX_SIZE:
        raise TooLarge
    signs = _TOKEN.findall(latex(term))
    return sum(_WEIGHTS.get(sign, 1) for sign in signs) + (term.op == "add") / 2


@lru_cache(maxsize=1 << 14)
def _size(term: Term) -> int:
    return 1 + sum(map(_size, parts(term)))


def shortest(*terms: Term) -> Term:
    """Of equally short ones, the first."""
    return min(terms, key=length)
