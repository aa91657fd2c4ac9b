"""An equation solved in steps. We choose what each step is solved for, and SymPy solves for it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise
from operator import is_not

from derive.derivations import proposals
from derive.derivations.algebra import addends, is_negative
from derive.derivations.forms import Forms
from derive.derivations.numbers import figure_of
from derive.derivations.surface import Stuck, depends, new_index, parts, replaced, unfolded, visible
from derive.derivations.working import Working
from derive.engines.decide import decide
from derive.evaluate.numbers import entries
from derive.evaluate.points import sample
from derive.evaluate.roots import roots
from derive.policy.judge import confirmation_of
from derive.symbolic.calculus import is_smooth
from derive.symbolic.solve import solve
from derive.terms import build as b
from derive.terms.build import ZERO
from derive.terms.claims import Assumptions, Claim
from derive.terms.domains import REAL
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, substitute

# Draws of the other symbols at which a root is looked for in the domain.
DRAWS = 8
_PERIODIC = ("sin", "cos", "tan", "cot", "sec", "csc")
# What undoing each op is called.
_MOVES = {
    "add": "move terms across",
    "neg": "change signs",
    "mul": "divide",
    "div": "multiply out",
    "exp": "take logarithms",
    "pow": "take the root",
    "sqrt": "square",
    "ln": "exponentiate",
    "log": "exponentiate",
    "sigmoid": "take the logit",
    "logit": "take the sigmoid",
}


class NoClosedForm(Stuck):
    def __init__(self, unknown: Term) -> None:
        super().__init__(f"no closed form was found for {plain(unknown)}")


def solved(working: Working, unknown: Term) -> list[Term]:
    """Roots in the domain of the equation on the last line. If there is just one, the last line states it."""
    forms = working.forms.without(lambda name: depends(name, unknown))
    last = working.lines[-1]
    sides = [unfolded(side, lambda name: depends(name, unknown)) for side in (last.left or ZERO, last.right)]
    if sides != [last.left, last.right]:
        working.follows(sides[0], sides[1], "by definition", unknown)
    left, right = map(forms.tidy, sides if depends(sides[0], unknown) else sides[::-1])
    _require_finitely_many(forms, b.sub(left, right), unknown)
    if _occurrences(b.sub(left, right), unknown) > 1:
        left, right = _collected(working, forms, left, right, unknown)
    left, right = _peeled(working, forms, left, right, unknown)
    is_solved = left is unknown and not depends(right, unknown)
    found = [right] if is_solved else _roots(forms, b.sub(left, right), unknown)
    kept = [x for x in found if is_admissible(forms, x, unknown) and _solves(working, sides, unknown, x)]
    reason = "solve numerically" if any(root.unit for root in kept) else "solve"
    reason += ", and keep the root in the domain" * (len(kept) < len(found))
    if len(kept) == 1 and not working.follows(unknown, kept[0], reason, unknown):
        raise Stuck(f"{plain(kept[0])} is a root, but could not be confirmed as the only one")
    return kept


def _require_finitely_many(forms: Forms, gap: Term, unknown: Term) -> None:
    domain = forms.assumptions.domains.get(unknown.name, REAL)
    is_bounded = None not in (domain.low, domain.high) or any(
        depends(condition, unknown) for condition in forms.assumptions.conditions
    )
    waves = replaced(gap, lambda part: b.ONE if part.op in _PERIODIC else None)
    if not is_bounded and not depends(waves, unknown) and not _keeps_its_sign(forms.assumptions, gap):
        raise Stuck(f"the roots repeat with each period; give {plain(unknown)} a range")


def _occurrences(term: Term, unknown: Term) -> int:
    if term.op in ("sum", "prod", "integral", "matmul") and depends(term, unknown):
        return 2
    return 1 if term is unknown else sum(_occurrences(part, unknown) for part in parts(term))


def _collected(working: Working, forms: Forms, left: Term, right: Term, unknown: Term) -> tuple[Term, Term]:
    """The sides with the sums split and the fractions cleared, and the unknown on the left."""
    gap = forms.minus(left, right)
    if any(part.op in ("sum", "matmul") and depends(part, unknown) for part in visible(gap)):
        gap = forms.expanded(gap, only=unknown)
        working.follows(gap, ZERO, "split the sums" if contains(gap, "sum") else "multiply out", unknown)
    powers = forms.split(forms.factored(gap))[1]
    zeros = [x for x, e in powers if depends(x, unknown) and e.number > 0 and not forms.is_positive(x)]
    if len(zeros) != 1:
        return gap, ZERO
    below = forms.product(Fraction(1), [power for power in powers if power[1].number < 0])
    cleared = forms.plus(*[forms.over(part, below) for part in addends(gap)])
    if any(part.op == "div" for part in visible(cleared)) or len(powers) > len(forms.split(below)[1]) + 1:
        cleared = zeros[0]
    if below is not b.ONE:
        working.follows(cleared, ZERO, "clear the fractions", unknown)
    pieces = addends(forms.expanded(cleared, only=unknown))
    fixed = forms.plus(*[part for part in pieces if not depends(part, unknown)])
    moving = forms.plus(*[part for part in pieces if depends(part, unknown)])
    left, right = forms.short(moving), forms.short(forms.negated(fixed))
    if not depends(scale := forms.factored(forms.over(forms.factored(moving), unknown)), unknown):
        left = forms.times(forms.short(scale), unknown)
    signs = list(map(is_negative, addends(forms.expanded(left, sums=False))))
    if 2 * sum(signs) > len(signs):
        left, right = forms.negated(left), forms.negated(right)
    is_isolated = _occurrences(left, unknown) == 1 and working.follows(left, right, "collect terms", unknown)
    return (left, right) if is_isolated else (cleared, ZERO)


def _peeled(working: Working, forms: Forms, left: Term, right: Term, unknown: Term) -> tuple[Term, Term]:
    """While the unknown stands once, solve for the operand that holds it."""
    while left is not unknown and _occurrences(b.sub(left, right), unknown) == 1 and left.op != "call":
        (inner,) = [part for part in parts(left) if depends(part, unknown)]
        try:
            (value,) = proposals.inverted(left, right, inner, forms.assumptions)
            value = _neat(forms, value)
        except (ValueError, Stuck):  # there are several values, or none
            break
        reason = _MOVES.get(left.op, "invert the function")
        if left.op in ("pow", "div") and inner is left.args[1]:
            reason = _MOVES["exp"] if left.op == "pow" else "take reciprocals"
        if not (left.op == "neg" and inner.op == "mul"):  # the sign goes with the factor, in one step
            working.follows(inner, value, reason, unknown)
        left, right = inner, value
    return left, right


def _neat(forms: Forms, raw: Term) -> Term:
    """Dividing by a decimal is left undone, unless it comes out even."""
    short = forms.short(raw)
    if raw.op != "div" or not raw.args[1].unit or short.op == "num" or abs(raw.args[1].number.numerator) == 1:
        return short
    return raw


def _roots(forms: Forms, gap: Term, unknown: Term) -> list[Term]:
    if any(part.op in ("call", "sum", "prod", "matmul") and depends(part, unknown) for part in visible(gap)):
        raise NoClosedForm(unknown)
    with suppress(proposals.NoProposal):
        found = [forms.short(root) for root in proposals.roots(gap, unknown, forms.assumptions)]
        if found or _keeps_its_sign(forms.assumptions, gap):
            return sorted(dict.fromkeys(found), key=is_negative)
    return _by_numbers(forms.assumptions, gap, unknown)


def _by_numbers(assumptions: Assumptions, gap: Term, unknown: Term) -> list[Term]:
    """A search can miss roots. But between two turns there is one at most, or else provably none."""
    points = sample((gap,), assumptions, 1) if free_names(gap) == {unknown.name} else []
    if not points or not is_smooth(gap, {unknown.name}, assumptions):
        raise NoClosedForm(unknown)
    slope, domain = b.diff(gap, unknown), assumptions.domains.get(unknown.name, REAL)
    turns = solve(slope, ZERO, unknown, assumptions)
    if not (turns.complete or _keeps_its_sign(assumptions, slope, "≥≤")):
        raise NoClosedForm(unknown)
    found = [b.num(root.value) for root in roots(gap, unknown, points[0], domain)]
    marks = sorted([*found, *(turns.values if turns.complete else ())], key=lambda mark: entries(mark) or [])
    for low, high in pairwise([None, *marks, None]):
        ends = [b.compare(unknown, sign, end) for sign, end in (("≥", low), ("≤", high)) if end]
        if not (low in found or high in found or _keeps_its_sign(assumptions.supposing(*ends), gap)):
            raise NoClosedForm(unknown)
    return [figure_of(root)[0] for root in found]


def _keeps_its_sign(assumptions: Assumptions, term: Term, signs: str = "><") -> bool:
    return any(confirmation_of(decide(Claim(term, sign, ZERO, assumptions))) for sign in signs)


def _solves(working: Working, sides: Sequence[Term], unknown: Term, root: Term) -> bool:
    """Squaring and clearing fractions bring false roots. A rounded one is checked by the step to it."""
    left, right = (substitute(side, {unknown: root}) for side in sides)
    return bool(root.unit or free_names(root) or working.check(left, "=", right))


def is_admissible(forms: Forms, root: Term, unknown: Term) -> bool:
    """Whether it is real and in the domain, for some values of the other symbols."""
    domain = forms.assumptions.domains.get(unknown.name, REAL)
    points = sample((root,), forms.assumptions, DRAWS) if free_names(root) else [None]
    return any((value := entries(root, point)) and value[0] in domain for point in points)


def solved_together(
    working: Working, equations: Sequence[tuple[Term, Term, str]], unknowns: Sequence[Term]
) -> list[Term]:
    """One root of a system: each equation in turn gives one unknown, which the others then lose."""
    known: dict[Term, Term] = {}
    pending, own = list(equations), dict(zip(equations, unknowns, strict=True))
    while pending:
        waiting = [unknown for unknown in unknowns if unknown not in known]
        # An equation is first tried for the unknown in its own place.
        tries = [(e, u) for e in pending for u in sorted(waiting, key=partial(is_not, own[e]))]
        for equation, unknown in tries:
            if (root := _root_of(working, equation, unknown, known)) is not None:
                known = {u: _with(working.forms, value, {unknown: root}) for u, value in known.items()}
                known[unknown] = root
                pending.remove(equation)
                break
        else:
            raise NoClosedForm(waiting[0])
    return [known[unknown] for unknown in unknowns]


def _with(forms: Forms, term: Term, values: dict[Term, Term]) -> Term:
    opened = unfolded(term, lambda name: any(depends(name, unknown) for unknown in values))

    def apart(part: Term) -> Term | None:
        """A sum that goes inside another needs an index of its own."""
        if part.op != "sum" or not any(inner.op == "sum" for inner in visible(opened)):
            return None
        index = new_index(opened, part)
        return b.over("sum", substitute(part.args[0], {part.args[1]: index}), index, *part.args[2:])

    put = substitute(opened, {unknown: replaced(value, apart) for unknown, value in values.items()})
    return forms.without(lambda name: any(depends(name, unknown) for unknown in values)).short(put)


def _root_of(
    working: Working, equation: tuple[Term, Term, str], unknown: Term, known: dict[Term, Term]
) -> Term | None:
    left, right, reason = equation
    if any(depends(side, other) for side in (left, right) for other in known):
        left, right = (_with(working.forms, side, known) for side in (left, right))
        reason += ", with the root above put in"
    attempt = Working(working.forms)
    attempt.pose(left, right, reason)
    try:
        found = solved(attempt, unknown) if depends(b.sub(left, right), unknown) else []
    except Stuck:
        return None
    if len(found) != 1:
        return None
    working.lines += attempt.lines
    return found[0]
