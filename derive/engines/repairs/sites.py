"""The places in a claim that an edit may touch, and the material that it may use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple, TypeVar

from derive.terms.build import (
    ONE,
    transpose,
)
from derive.terms.claims import Claim
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, subterms

T = TypeVar("T")

# More of each than this, and the search would cost more than a slip among them is likely.
MAX_POOL = 10
RANGED = ("sum", "prod", "maxover", "minover")
QUANTITIES = ("sym", "named", "carried", "call")
# The arguments that hold values, for ops whose other arguments are variables, bases or indices.
_VALUE_ARGUMENTS = {
    **dict.fromkeys(("sym", "named", "carried", "identity", "filled", "tabulate"), ()),
    **dict.fromkeys((*RANGED, "diff", "antiderivative", "entry", "log"), (0,)),
    **dict.fromkeys(("limit", "at"), (0, 2)),
    "integral": (0, 2, 3),
}


class Site(NamedTuple):
    """One occurrence of a term: argument `place` of its parent, or a whole side."""

    term: Term
    parent: Site | None = None
    place: int = 0

    @property
    def under(self) -> str:
        return self.parent.term.op if self.parent else ""

    @property
    def is_product(self) -> bool:
        """Whether a sign or a factor belongs here, and not further out in the same product."""
        numerator = self.under == "div" and self.place == 0
        return self.under not in ("mul", "matmul", "neg", "transpose", "div", *RANGED) and not numerator

    def path(self) -> Iterator[tuple[Term, int]]:
        """Each term around this place, innermost first, with the argument that holds it."""
        site = self
        while parent := site.parent:
            yield parent.term, site.place
            site = parent

    def replaced(self, new: Term) -> Term:
        """The whole side with `new` in this place."""
        for term, place in self.path():
            new = term.with_args((*term.args[:place], new, *term.args[place + 1 :]))
        return new


def sites(side: Term) -> Iterator[Site]:
    """Every place that holds a written value, outermost first."""
    level = [Site(side)]
    while level:
        yield from (site for site in level if site.term.op != "row")
        level = [
            Site(site.term.args[place], site, place)
            for site in level
            for place in _VALUE_ARGUMENTS.get(site.term.op, range(len(site.term.args)))
        ]


def replaced_as_written(term: Term, values: Mapping[Term, Term]) -> Term:
    """Every written occurrence is replaced, under a binder too, and none inside a definition."""
    if term in values:
        return values[term]
    places = _VALUE_ARGUMENTS.get(term.op, range(len(term.args)))
    args = (
        replaced_as_written(arg, values) if place in places else arg for place, arg in enumerate(term.args)
    )
    return term.with_args(tuple(args))


class Material:
    """What an edit to one side may draw on."""

    def __init__(self, claim: Claim, side: int) -> None:
        self.own, self.other = (claim.right, claim.left) if side else (claim.left, claim.right)

    @cached_property
    def parts(self) -> list[Term]:
        """Written parts first, then those of the definitions."""
        written = [site.term for side in (self.other, self.own) for site in sites(side)]
        return distinct([*written, *subterms(self.other, self.own)])

    @cached_property
    def quantities(self) -> list[Term]:
        return [part for part in self.parts if part.op in QUANTITIES][: 2 * MAX_POOL]

    @cached_property
    def counts(self) -> list[Term]:
        limits = [part.args[3] for part in self.parts if part.op in RANGED]
        lengths = [size for part in self.parts for size in part.shape]
        return distinct(
            count for count in limits + lengths if count.op in ("sym", "num") and count is not ONE
        )

    @cached_property
    def indices(self) -> list[Term]:
        labelled = subterms(self.own, self.other, labels=True)
        return distinct(i for t in labelled for i in (t.args if t.op == "sym" else bound_by(t)))[:MAX_POOL]

    @cached_property
    def factors(self) -> list[Term]:
        written = [s.term for s in sites(self.other) if s.under in ("mul", "div", "matmul")]
        return distinct(t for t in (*self.counts, *written, *self.quantities) if t is not ONE)[:MAX_POOL]

    @cached_property
    def summands(self) -> list[Term]:
        written = [unsigned(site.term) for site in sites(self.other) if site.under == "add"]
        return distinct([*written, *self.quantities])[:MAX_POOL]

    def transposed(self, term: Term) -> Term:
        """As the author spells it."""
        spelling = next((part.name for part in self.parts if part.op == "transpose"), r"\top")
        return term.args[0] if term.op == "transpose" else transpose(term, spelling)

    def in_scope(self, site: Site, terms: Iterable[Term]) -> list[Term]:
        """Those that bring in no index from outside its sum."""
        visible, above = set(free_names(self.own) | free_names(self.other)), site.parent
        while above:
            visible.update(variable.name for variable in bound_by(above.term))
            above = above.parent
        return [term for term in terms if free_names(term) <= visible]


def distinct(terms: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(terms))


def unsigned(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else term
