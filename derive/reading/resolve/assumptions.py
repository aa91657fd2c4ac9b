"""What the text assumes of the symbols that a link turns out to use."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from derive.reading.letters import COUNTS, SMALL
from derive.reading.resolve import names
from derive.reading.resolve.matching import parts_of
from derive.reading.resolve.record import Record
from derive.terms.build import INFINITY, PLUS_MINUS, ZERO, compare, num
from derive.terms.claims import REMAINDERS, Assumptions, Property
from derive.terms.domains import SIZE, Domain
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols

_SIGNS = Domain(values=(Fraction(-1), Fraction(1)))
Reader = Callable[[Term], Term | None]


def stated_conditions(record: Record, terms: Sequence[Term], read: Reader) -> list[Term]:
    """The conditions that mention the link's symbols, and those that these bring in."""
    if not record.scope.conditions:
        return []
    present = set().union(*map(free_names, terms))
    pending = [found for condition in record.scope.conditions if (found := read(condition)) is not None]
    chosen: list[Term] = []
    while tied := [condition for condition in pending if _bears_on(condition, present)]:
        chosen += tied
        pending = [condition for condition in pending if condition not in tied]
        present.update(*map(free_names, tied))
    return chosen


def _bears_on(condition: Term, present: set[str]) -> bool:
    """Sharing a size or an index alone does not tie a condition on other quantities to the link."""
    mentioned = free_names(condition)
    parts = parts_of(condition)
    quantities = {part.name for part in parts if part.op == "sym" and (part.shape or part.args)} & mentioned
    return not present.isdisjoint(quantities or mentioned)


def assume(
    record: Record, terms: Sequence[Term], conditions: list[Term], laws: Sequence[Term]
) -> Assumptions:
    scope = record.scope
    parts = parts_of(*terms, *conditions, *laws)
    domains: dict[str, Domain] = {}
    properties: dict[str, frozenset[Property]] = {}
    free = frozenset().union(*map(free_names, (*terms, *conditions, *laws)))
    for part in parts:
        if part.op in ("sym", "call") and scope.domains and (domain := _domain(record, part.name)):
            domains[part.name] = domain
        if part.op == "sym" and part.name.stem == PLUS_MINUS.name:
            domains[part.name] = _SIGNS
        if part.op == "sym" and part.shape:
            if stated := scope.properties.get(part.name) or scope.properties.get(names.twin(part.name)):
                properties[part.name] = stated
        elif part.op == "named" and part.args[0].op == "sym" and not part.shape:
            domain = scope.domains.get(part.args[0].name)
            if domain and free_names(part) and free_names(part) <= free:
                conditions = [*conditions, *within(part, domain)]
    for size, whole in _whole_numbers(parts):
        if size.op == "sym" and size.name in free:
            domains[size.name] = domains.get(size.name, whole).meet(whole) or whole
    tends = {name: point for name, point in scope.tends.items() if name in free}
    tends = tends or _customary_limit(terms[-1], parts)
    return Assumptions(domains, properties, tuple(dict.fromkeys(conditions)), tuple(laws), tends)


def _customary_limit(right: Term, parts: list[Term]) -> dict[str, Term]:
    """`O(h²)` is for small h and `O(1/n)` for large n, as is `O(x²)` after a series and alone."""
    orders = [part.args[0] for part in parts if part.op == "call" and part.name in REMAINDERS]
    variables = [symbol for symbol in free_symbols(*orders) if not symbol.shape and not symbol.args]
    if len(variables) != 1:
        return {}
    name = variables[0].name
    is_small = name.startswith(SMALL) or (right.op == "add" and name not in {*COUNTS, "T"})
    return {name: ZERO if is_small and _vanishes_with(orders[0], name) else INFINITY}


def _vanishes_with(order: Term, name: str) -> bool:
    if order.op == "pow":
        return order.args[1].op != "neg" and _vanishes_with(order.args[0], name)
    if order.op in ("mul", "add"):
        return any(_vanishes_with(part, name) for part in order.args)
    return _vanishes_with(order.args[0], name) if order.op in ("div", "abs", "sqrt") else order.name == name


def _domain(record: Record, name: Name) -> Domain | None:
    """A domain on `y` covers `y_i` and `y^{(i)}`, and the reverse."""
    stated = record.scope.domains
    if name in stated:
        return stated[name]
    if name.brackets:
        return None
    family = names.family(name)
    kin = (family, names.twin(family))
    return next((stated[other] for other in stated if names.family(other) in kin), None)


def within(value: Term, domain: Domain) -> Iterator[Term]:
    if domain.values:
        yield Term("or", tuple(compare(value, "=", num(one)) for one in domain.values))
        return
    if domain.low is not None:
        yield compare(value, ">" if domain.low_open else "≥", num(domain.low))
    if domain.high is not None:
        yield compare(value, "<" if domain.high_open else "≤", num(domain.high))


def _whole_numbers(parts: list[Term]) -> Iterator[tuple[Term, Domain]]:
    for part in parts:
        for size in part.shape:
            yield from ((inner, SIZE) for inner in parts_of(size))
        if part.op in ("sum", "prod", "maxover", "minover") and part.args[3] is not INFINITY:
            invented = part.args[3].name.is_word
            yield from [(part.args[3], SIZE)] * invented
