"""The places in a claim that an edit may touch, and the material that it may use."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

from derive.terms.build import ONE, SHORTHAND, apply, call, transpose
from derive.terms.claims import Claim
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, substitute, subterms

T = TypeVar("T")
# A side as an ordinary term that floats can evaluate, or None if it has no such form.
View = Callable[[Term], Term | None]

# More of each than this, and the search would cost more than a slip among them is likely.
MAX_POOL = 10
RANGED = ("sum", "prod", "maxover", "minover")
QUANTITIES = ("sym", "named", "carried", "call")
# The arguments that hold values, for ops whose other arguments are variables, bases or indices.
_VALUE_ARGUMENTS = {
    **dict.fromkeys(("sym", "carried", "identity", "tabulate"), ()),
    **dict.fromkeys((*RANGED, "named", "diff", "antiderivative", "entry", "log", "filled"), (0,)),
    **dict.fromkeys(("norm", "matpow", "rowof", "columnof"), (0,)),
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
        return self.under not in ("mul", "matmul", "neg", "transpose", "div", *RANGED)

    @property
    def is_label(self) -> bool:
        """Whether it is the `f(x)` or the `‖x‖` that names a value, of which only `x` can be edited."""
        return self.under == "named" or self.under == "prime" or self.term.op in SHORTHAND

    def path(self) -> Iterator[tuple[Term, int]]:
        """Each term around this place, innermost first, with the argument that holds it."""
        site = self
        while parent := site.parent:
            yield parent.term, site.place
            site = parent

    def replaced(self, new: Term) -> Term:
        """The whole side with `new` in this place."""
        for term, place in self.path():
            new = _relabelled(term, new) if term.op == "named" else with_arg(term, place, new)
        return new


Candidate = tuple[int, Site, Term, str]  # the side, the place, what goes there, and the kind of edit


def with_arg(term: Term, place: int, new: Term) -> Term:
    return term.with_args((*term.args[:place], new, *term.args[place + 1 :]))


def _relabelled(term: Term, label: Term) -> Term:
    """An edit to an argument of `f(x)` is made in the definition of `f(x)` as well."""
    body = substitute(term.args[1], dict(_arguments_changed(term.args[0], label)))
    is_value = body is term.args[1] and label.op == "call"  # which was given for the old argument alone
    return label if is_value and label.shape == term.shape else term.with_args((label, body))


def _arguments_changed(old: Term, new: Term) -> Iterator[tuple[Term, Term]]:
    for before, after in zip(old.args, new.args, strict=False):
        if before is not after and (before.op in SHORTHAND or old.op == "prime"):
            yield from _arguments_changed(before, after)
        elif before is not after:
            yield before, after


def _places(term: Term) -> Iterable[int]:
    return _VALUE_ARGUMENTS.get(term.op, range(len(term.args)))


def sites(side: Term, sealed: Container[Term] = ()) -> Iterator[Site]:
    """Every place that holds a written value, outermost first. It does not look inside `sealed` terms."""
    level = [Site(side)]
    while level:
        yield from (site for site in level if site.term.op != "row" and not site.is_label)
        level = [
            Site(site.term.args[place], site, place)
            for site in level
            if site.term not in sealed
            for place in _places(site.term)
        ]


@lru_cache(maxsize=64)
def written_parts(side: Term) -> tuple[Term, ...]:
    return tuple(site.term for site in sites(side))


def replaced_as_written(term: Term, values: Mapping[Term, Term]) -> Term:
    """Every written occurrence is replaced, under a binder too, and none inside a definition."""
    if term in values:
        return values[term]
    places = () if term.op == "named" else _places(term)
    args = (
        replaced_as_written(arg, values) if place in places else arg for place, arg in enumerate(term.args)
    )
    return term.with_args(tuple(args))


class Material:
    """What an edit to one side may draw on. It must bring in each of the `wanted` names."""

    def __init__(self, claim: Claim, side: int, wanted: frozenset[str] = frozenset()) -> None:
        self.own, self.other = (claim.right, claim.left) if side else (claim.left, claim.right)
        self.wanted = wanted

    @cached_property
    def parts(self) -> list[Term]:
        """Written parts first, then those of the definitions."""
        written = (*written_parts(self.other), *written_parts(self.own))
        return distinct([*written, *subterms(self.other, self.own)])

    @cached_property
    def ops(self) -> set[str]:
        return {part.op for part in self.parts}

    @cached_property
    def quantities(self) -> list[Term]:
        return self._pool((part for part in self.parts if part.op in QUANTITIES), 2 * MAX_POOL)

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
        return self._pool(
            [*self._operands("mul", "div", "matmul"), *self.counts, *self.quantities, *self._marginals()],
            MAX_POOL,
        )

    @cached_property
    def summands(self) -> list[Term]:
        return self._pool([*self._operands("add"), *self.quantities], MAX_POOL)

    def _marginals(self) -> list[Term]:
        """The `p(x)` and `p(y)` of each `p(x|y)`."""
        masses = [(part, found) for part in self.parts if (found := operator_of(part))]
        return [
            call(f"{found.stem}(#)", arg)
            for part, found in masses
            if found.kind == "mass" and not found.sub and found.slots in ("#|#", "#,#")
            for arg in part.args
        ]

    def _operands(self, *ops: str) -> list[Term]:
        return [unsigned(arg) for part in self.parts if part.op in ops for arg in part.args]

    def _pool(self, terms: Iterable[Term], most: int) -> list[Term]:
        """What the other side has and this one lacks comes first."""
        present = set(written_parts(self.own))
        usable = [t for t in distinct(terms) if t is not ONE and self.wanted <= free_names(t)]
        return sorted(usable, key=present.__contains__)[:most]

    def transposed(self, term: Term) -> Term:
        """As the author spells it."""
        spelling = next((part.name for part in self.parts if part.op == "transpose"), r"\top")
        return term.args[0] if term.op == "transpose" else transpose(term, spelling)

    def logarithms(self, term: Term) -> list[Term]:
        """To each base that the author uses."""
        used = (part for part in self.parts if part.op == "log")
        return distinct(apply("log", term, part.args[1], spelling=part.name) for part in used)

    def in_scope(self, site: Site, terms: Iterable[Term]) -> list[Term]:
        """Those that bring in no index from outside its sum."""
        bound = [variable.name for term, _ in site.path() for variable in bound_by(term)]
        visible = free_names(self.own).union(free_names(self.other), bound)
        return [term for term in terms if free_names(term) <= visible]


def distinct(terms: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(terms))


def unsigned(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else term


def sides_of(claim: Claim) -> tuple[Term, Term]:
    return claim.left, claim.right


def with_side(claim: Claim, side: int, term: Term) -> Claim:
    return replace(claim, right=term) if side else replace(claim, left=term)
