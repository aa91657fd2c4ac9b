"""Whether a link holds only because matrices, vectors or maps were read as numbers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from derive.engines.decide import holds_numerically
from derive.policy.inquiry import Inquiry
from derive.reading.facts import Topic, View
from derive.reading.letters import COVARIANCES, WEIGHTS
from derive.reading.readings import Reading, capitals_in
from derive.reading.scope import OPEN
from derive.terms.probability import operator_of, operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, subterms

_OF_MATRICES_TOO = ("mul", "add", "neg", "row", "transpose", "inverse", "named")


def needs_scalars(inquiry: Inquiry) -> bool:
    """Whether symbols that may be matrices were read as numbers, and it fails if they are not."""
    reading = inquiry.holding
    if reading is None or inquiry.link.arrow or inquiry.confirmation is not inquiry.own:
        return False
    link, claim, declared = inquiry.link, reading.claim, inquiry.link.facts.view(View.BOOK).declarations
    scalars = set(subterms(claim.left, claim.right))  # a written symbol that is among these got no shape
    plain = [s for s in capitals_in(link.both) if s in scalars]
    unread = plain and all(Topic.UNREAD in link.facts.remarks([s.name], general=False) for s in plain)
    said = [s for s in free_symbols(link.both) if Topic.NONCOMMUTING in link.facts.remarks([s.name])]
    normed = _multiplied_in_a_norm(link.both) or _scaled_between_bars(link.both)
    guessed = (s for s in normed if s.name not in declared and s.name not in reading.scope.domains)
    if scalars.intersection(guessed) and not claim.assumptions.laws:
        other = inquiry.readings.as_matrices(reading, normed)  # their norm may be one that is not evaluated
        return not (isinstance(other, Reading) and holds_numerically(other.claim))
    if said:
        plain = [s for s in free_symbols(link.both) if s in scalars and (s in said or len(said) == 1)]
    elif Topic.MATRICES in inquiry.remarks or (unread and not reading.claim.assumptions.laws):
        plain = [
            s
            for s in plain
            if s.name not in reading.scope.declarations and s.name not in reading.scope.domains
        ]
    else:
        matrices = {name for name, shapes in declared.items() if any(found.sizes[1:] for found in shapes)}
        plain = [s for s in free_symbols(link.both) if s in scalars and s.name in matrices]
    if len(plain) < 2:
        return False
    other = inquiry.readings.as_matrices(reading, plain)
    return isinstance(other, Reading) and not holds_numerically(other.claim)


def _multiplied_in_a_norm(term: Term) -> list[Term]:
    """The capitals of `‖A B‖`."""
    products = (part.args[0] for part in subterms(term) if part.op == "norm" and part.args[0].op == "mul")
    capitals = ([f for f in product.args if f.op == "sym" and f.name.is_capital] for product in products)
    return [symbol for found in capitals if len(found) > 1 for symbol in found]


def _scaled_between_bars(term: Term) -> list[Term]:
    """The Σ of `|2πΣ|`, whose bars are those of a determinant."""
    products = (part.args[0] for part in subterms(term) if part.op == "abs" and part.args[0].op == "mul")
    return [f for product in products for f in product.args if f.op == "sym" and f.name.letter in COVARIANCES]


def applies_a_map(inquiry: Inquiry) -> bool:
    """An operator or a projection before a sum need not be linear, unless it has the sizes of a matrix."""
    link, shapes = inquiry.link, inquiry.link.facts.sure.declarations
    declared = {name for name, found in shapes.items() if OPEN not in found[0].sizes}
    products = (part for part in subterms(link.both) if part.op == "mul" and part.args[-1].op == "add")
    maps = {part.args[-2].name for part in products if part.args[-2].op == "sym"} - declared
    return Topic.NONLINEAR in link.facts.remarks(maps, general=False)


def is_written_as_matrices(inquiry: Inquiry) -> bool:
    """Whether symbols that nothing declares are used as arrays are, and it fails if they are arrays."""
    link, reading = inquiry.link, inquiry.holding
    if reading is None or link.arrow or inquiry.confirmation is not inquiry.own or operators(link.both):
        return False
    scope, written = reading.scope, Term("row", (reading.claim.left, reading.claim.right))
    plain = [s for s in free_symbols(written) if s.name not in {*scope.declarations, *scope.domains}]
    scalars = {symbol.name for symbol in plain if not symbol.shape}
    capitals = [s for s in plain if s.name.is_capital and s.name in scalars - _surely_numbers(written)]
    entrywise = (part for part in subterms(link.both) if part.op == "mul" and part.name == "⊙")
    paired = {name for part in entrywise for name in free_names(part)} & scalars
    vectors = [s for s in plain if s.name in paired and not s.name.is_capital]
    if link.has_derivative and contains(link.right, "diff"):
        products = (part for part in subterms(written) if part.op == "mul")
        multiplied = {s for product in products for pair in _in_order(product, capitals) for s in pair}
        capitals = [s for s in capitals if s.name.indices_below < 2]
        capitals = [s for s in capitals if s.name.letter in WEIGHTS or s in multiplied]
    elif not (paired and (capitals or contains(link.both, "transpose"))):
        capitals, vectors = _reordered(written, capitals), []
    if not (capitals or vectors):
        return False
    other = inquiry.readings.as_matrices(reading, capitals, vectors)
    return not (isinstance(other, Reading) and holds_numerically(other.claim))


def _surely_numbers(term: Term) -> set[str]:
    """The names below a fraction bar, in an exponent, or in the limits of a sum."""
    places = (part.args[1:] for part in subterms(term) if part.op in ("div", "pow", "sum", "prod"))
    return {name for args in places for arg in args for name in free_names(arg)}


def _reordered(term: Term, capitals: list[Term]) -> list[Term]:
    """Those that stand in both orders or under one power, among nothing but sums, products and powers."""
    parts = [part for part in subterms(term) if set(capitals) & set(subterms(*part.args))]
    if any(part.op not in (*_OF_MATRICES_TOO, "pow") for part in parts):
        return []
    orders = {pair for part in parts if part.op == "mul" for pair in _in_order(part, capitals)}
    raised = (part.args[0] for part in subterms(term) if part.op == "pow" and part.args[0].op == "mul")
    is_raised = any(any(_in_order(product, capitals)) for product in raised)
    return capitals if is_raised or any(pair[::-1] in orders for pair in orders) else []


def _in_order(product: Term, capitals: list[Term]) -> Iterator[tuple[Term, Term]]:
    factors = [[s for s in free_symbols(factor) if s in capitals] for factor in product.args]
    for earlier, later in combinations(factors, 2):
        yield from ((one, other) for one in earlier for other in later if one is not other)


def multiplies_matrix_functions(inquiry: Inquiry) -> bool:
    """The text speaks of matrices, and `A(t)` was read as a number in a product or a power."""
    reading, scope = inquiry.holding, inquiry.link.facts.sure
    if reading is None:
        return False
    parts = list(subterms(reading.claim.left, reading.claim.right))
    calls = (p for p in parts if p.op == "call" and not p.shape and p.name.is_capital and not operator_of(p))
    declared = {name.split("(")[0] for name, found in scope.declarations.items() if found[0].sizes[1:]}
    matrices = {c for c in calls if Topic.MATRICES in inquiry.remarks or c.name.head in declared}
    matrices = {call for call in matrices if not any(arg.shape for arg in call.args)}
    for part in parts if matrices else ():
        holding = sum(not matrices.isdisjoint(subterms(arg)) for arg in part.args)
        if (part.op == "mul" and holding > 1) or (part.op in ("pow", "exp") and holding):
            return True
    return False
