"""Whether a link holds only because a symbol that moves was read as a constant."""

from __future__ import annotations

from collections.abc import Iterator

from derive.policy.inquiry import Inquiry
from derive.reading.atoms import depends
from derive.reading.definitions import meanings
from derive.reading.facts import Facts, Remark, Topic
from derive.reading.links import Link
from derive.reading.probability.slots import NeedsSize, slots_of, subscript_of
from derive.reading.readings import Reading
from derive.terms.build import BINDERS, ONE
from derive.terms.probability import MOMENTS, Unmodelled, operator_of, operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, label_of, rewrite, subterms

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


def freezes_a_definition(link: Link, reading: Reading | None) -> bool:
    """Whether a name leaves a sum or the like, though a definition that was left out holds its variable."""
    scope = link.facts.sure
    used = {found.head.name for found in reading.resolved.used} if reading else set()
    for own, other in () if link.arrow else (link.both.args, link.both.args[::-1]):
        staying = {pair for part in subterms(other) for pair in _bound_with(part)}
        inside = set(subterms(*(call for call, _ in operators(other))))
        for part in subterms(own):
            is_moment = operator_of(part) is not None  # under which a small letter is read as a constant
            for symbol, variable in set(_bound_with(part)) - staying:
                is_open = (
                    variable in (*inside, *_averaged_over(part)) if is_moment else symbol.name not in used
                )
                formulas = (d for d in meanings(scope, symbol)[:1] if link.facts.in_scope(d) and not d.solved)
                bodies = (_without_moments(found.body) if is_moment else found.body for found in formulas)
                is_own_index = variable in subterms(*symbol.args)
                if is_open and not is_own_index and any(depends(scope, body, variable) for body in bodies):
                    return True
    return False


def _bound_with(term: Term) -> list[tuple[Term, Term]]:
    """Each symbol in the operand of a binder, a derivative or a moment, with each thing that varies there."""
    found = operator_of(term)
    if found and found.kind in MOMENTS and term.args:
        operand = term.args[-1]
        varying = [*_averaged_over(term), *free_symbols(operand)]
    elif term.op in (*BINDERS, *_MOVING, "maximum", "minimum") and term.op != "at":
        operand, varying = term.args[0], [variable for variable in term.args[1:2] if variable.op == "sym"]
    else:
        return []
    return [(s, v) for s in free_symbols(operand) for v in varying if s.name != v.name]


def _without_moments(term: Term) -> Term:
    return rewrite(term, lambda part: ONE if (found := operator_of(part)) and found.kind in MOMENTS else part)


def has_a_random_limit(inquiry: Inquiry) -> bool:
    link = inquiry.link
    moments = (call for call, found in operators(link.both) if found.kind in MOMENTS)
    limits = {
        name for part in subterms(*moments) if part.op in ("sum", "prod") for name in free_names(part.args[3])
    }
    laws = (law for law in link.facts.sure.laws if law.op in ("probability.follows", "probability.random"))
    random = (symbol for law in laws for symbol in (law.args[:1] if law.name else law.args))
    described = Topic.VARYING in link.facts.remarks(limits, general=False)
    return described or any(symbol.name in limits for symbol in random)


def _moves_with_a_variable(facts: Facts, reading: Reading) -> bool:
    """A symbol that stays under the operator on both sides is not taken for anything."""
    left, right = (dict(_operands(side)) for side in (reading.claim.left, reading.claim.right))
    held = {pair: operator for pair, operator in (left | right).items() if (pair in left) != (pair in right)}
    return any(_moves(facts, symbol, variable, operator) for (symbol, variable), operator in held.items())


def _operands(side: Term) -> Iterator[tuple[tuple[Term, Term], Term]]:
    """Each symbol under a derivative or an optimum, with the variable and that operator.

    Of integrands, only a lone symbol counts: a normalising constant rightly leaves its own integral.
    """
    for part in subterms(side):
        if part.op in _MOVING and part.args[1:] and (part.args[0].op == "sym") == (part.op == "integral"):
            variable = label_of(part.args[1])
            variable = variable.args[0] if variable.op == "entry" else variable
            moved = {variable.name, *(symbol.name for symbol in free_symbols(part.args[1]))}
            yield from (((s, variable), part) for s in free_symbols(part.args[0]) if s.name not in moved)


def _moves(facts: Facts, symbol: Term, variable: Term, operator: Term) -> bool:
    if operator.op == "diff" and operator.name == "d" and symbol.args:  # an earlier term of a recurrence
        rules = [rule for rule in facts.definitions.get(symbol.name, ()) if variable not in rule.parameters]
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
                if is_small or _hides_its_variable(call, symbol, is_described):
                    return True
    return False


def _outside_moments(term: Term) -> Iterator[Term]:
    found = operator_of(term)
    if term.op == "sym":
        yield term
    elif not (found and found.kind != "mass"):
        for arg in term.args:
            yield from _outside_moments(arg)


def _hides_its_variable(moment: Term, symbol: Term, is_described: bool) -> bool:
    """As `E_{τ ∼ π}[r_t a_t]` does, whose parts must be functions of τ."""
    variables, written = _averaged_over(moment), free_names(moment.args[-1])
    return bool(variables) and (is_described or (bool(symbol.args) and variables[0].name not in written))


def _averaged_over(moment: Term) -> list[Term]:
    """The x of `E_{x ∼ p}`."""
    found = operator_of(moment)
    assert found
    try:
        variables, law = subscript_of(found, slots_of(moment, found).below)
    except (Unmodelled, NeedsSize):
        return []
    return variables if law else []
