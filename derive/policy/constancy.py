"""Whether a link holds only because a symbol that moves was read as a constant."""

from __future__ import annotations

from collections.abc import Iterator

from derive.policy.inquiry import Inquiry
from derive.reading.definitions import meanings
from derive.reading.facts import Facts, Remark, Topic
from derive.reading.links import Link
from derive.reading.probability.slots import slots_of, subscript_of
from derive.reading.readings import Reading
from derive.terms.probability import MOMENTS, Unmodelled, operator_of, operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, label_of, subterms

_MOVING = ("diff", "integral", "argmax", "argmin")


def takes_as_constant(inquiry: Inquiry) -> bool:
    reading = inquiry.holding or inquiry.own.reading
    if reading is None:
        return False
    link = inquiry.link
    return (
        _moves_with_a_variable(link.facts, reading) or _leaves_a_moment(link) or _moves_a_law(link, reading)
    )


def mixes_derivatives(inquiry: Inquiry) -> bool:
    """Whether `d/dt f(x, t)` stands beside `∂/∂t f(x, t)`. We read them alike, and the author does not."""
    slopes = [
        part for part in subterms(inquiry.link.both) if part.op == "diff" and len(part.args[0].args) > 1
    ]
    partial = {part.args for part in slopes if part.name == r"\partial" and part.args[0].op == "call"}
    return any(part.name == "d" and part.args in partial for part in slopes)


def _moves_with_a_variable(facts: Facts, reading: Reading) -> bool:
    """A symbol that stays under the operator on both sides is not taken for anything."""
    left, right = (dict(_operands(side)) for side in (reading.claim.left, reading.claim.right))
    held = {pair: operator for pair, operator in (left | right).items() if (pair in left) != (pair in right)}
    return any(_moves(facts, symbol, variable, operator) for (symbol, variable), operator in held.items())


def _operands(side: Term) -> Iterator[tuple[tuple[Term, Term], Term]]:
    """Each symbol under a derivative, an integral or an optimum, with the variable and that operator."""
    for part in subterms(side):
        if part.op in _MOVING and part.args[1:] and (part.args[0].op != "sym" or part.op == "integral"):
            variable = label_of(part.args[1])
            variable = variable.args[0] if variable.op == "entry" else variable
            moved = {variable.name, *(symbol.name for symbol in free_symbols(part.args[1]))}
            yield from (((s, variable), part) for s in free_symbols(part.args[0]) if s.name not in moved)


def _moves(facts: Facts, symbol: Term, variable: Term, operator: Term) -> bool:
    if operator.op == "diff" and operator.name == "d" and symbol.args:  # an earlier term of a recurrence
        rules = facts.definitions.get(symbol.name, ())
        if any(rule.parameters and variable.name in free_names(rule.body) for rule in rules):
            return True
    letter = variable.name.letter.lower()
    for remark in _remarks_on(facts, symbol):
        if remark.topic is Topic.DEPENDENT or letter in remark.sources:
            return True
        if not remark.sources and variable.args:  # one of the data
            return True
    return False


def _remarks_on(facts: Facts, symbol: Term) -> list[Remark]:
    if meanings(facts.sure, symbol):
        return []
    topics = (Topic.DEPENDENT, Topic.VARYING, Topic.WORKED_OUT)
    return [found for found in facts.remarked if found.name == symbol.name and found.topic in topics]


def _moves_a_law(link: Link, reading: Reading) -> bool:
    """In `∂/∂μ E[μX] = E[X]`, the distribution of X moves too if μ is its parameter."""
    moved = {
        part.args[1].name for part in subterms(link.left) if part.op == "diff" and operators(part.args[0])
    }
    laws = (law for law in reading.scope.laws if law.op == "probability.follows")
    moving = {law.args[0].name for law in laws if moved & free_names(Term("row", law.args[1:]))}
    return not moving.isdisjoint(free_names(link.right)) and not contains(link.right, "diff")


def _leaves_a_moment(link: Link) -> bool:
    """Whether a symbol that may be random stands inside a moment on one side, and outside on the other."""
    for own, other in (link.both.args, link.both.args[::-1]):
        outside = set(_outside_moments(other)) - set(_outside_moments(own))
        for call, found in operators(own) if outside else ():
            is_worked = found.kind in MOMENTS and call.args and call.args[-1].op != "sym"
            for symbol in outside.intersection(free_symbols(call.args[-1]) if is_worked else ()):
                is_described = any(r.topic is not Topic.WORKED_OUT for r in _remarks_on(link.facts, symbol))
                is_small = is_described and not symbol.name.is_capital  # a capital is read as random
                if is_small or ((is_described or symbol.args) and _averages_over_the_unseen(call)):
                    return True
    return False


def _outside_moments(term: Term) -> Iterator[Term]:
    found = operator_of(term)
    if term.op == "sym":
        yield term
    elif not (found and found.kind in MOMENTS):
        for arg in term.args:
            yield from _outside_moments(arg)


def _averages_over_the_unseen(call: Term) -> bool:
    """As `E_{τ ∼ π}[r_t a_t]` does, whose parts must be functions of τ."""
    found = operator_of(call)
    assert found
    try:
        variables, law = subscript_of(found, slots_of(call, found).below)
    except Unmodelled:
        return False
    plain = {symbol.name for symbol in free_symbols(call.args[-1])}
    under_calls = {arg.name for part in subterms(call.args[-1]) if part.op == "call" for arg in part.args}
    return bool(law and variables) and any(v.name not in plain - under_calls for v in variables)
