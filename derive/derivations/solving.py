"""An equation solved in steps: clear the fractions, collect the unknown, undo what was done to it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import lcm

from derive.derivations.algebra import addends, is_natural_log, number
from derive.derivations.forms import Forms
from derive.derivations.numbers import figure_of
from derive.derivations.surface import Stuck, depends, new_index, parts, replaced, unfolded, visible
from derive.derivations.working import Working
from derive.evaluate.numbers import entries
from derive.evaluate.points import sample
from derive.evaluate.roots import roots
from derive.symbolic.solve import solve
from derive.terms import build as b
from derive.terms.build import ONE, ZERO, E
from derive.terms.domains import REAL
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import free_names, substitute

# No equation that is solved by hand takes more moves.
MAX_MOVES = 16
# Draws of the other symbols at which a root is looked for in the domain.
DRAWS = 8

Move = tuple[Term, Term, str]  # the new sides, and why


class NoClosedForm(Stuck):
    def __init__(self, unknown: Term) -> None:
        super().__init__(f"no closed form was found for {plain(unknown)}")


# Each undoes a function that takes every value once.
_INVERSES: dict[str, tuple[Callable[[Forms, Term], Term], str]] = {
    "sigmoid": (lambda forms, y: forms.style.log(b.div(y, b.sub(ONE, y))), "take the logit"),
    "logit": (lambda forms, y: b.div(ONE, b.add(ONE, forms.style.exp(b.neg(y)))), "take the sigmoid"),
    "tanh": (lambda forms, y: b.apply("atanh", y), "invert the function"),
    "sinh": (lambda forms, y: b.apply("asinh", y), "invert the function"),
}


def _occurrences(term: Term, unknown: Term) -> int:
    if term.op in ("sum", "prod", "integral") and depends(term, unknown):
        return 2
    return 1 if term is unknown else sum(_occurrences(part, unknown) for part in parts(term))


def _undone(forms: Forms, left: Term, right: Term, unknown: Term) -> Move | None:
    """One move towards an unknown that stands once, on the left."""
    if left.op == "add":
        (inner,) = [part for part in left.args if depends(part, unknown)]
        return (
            inner,
            b.add(right, *map(forms.negated, (p for p in left.args if p is not inner))),
            "move terms across",
        )
    scale, powers = forms.split(left)
    ((base, exponent),) = [power for power in powers if depends(b.power(*power), unknown)]
    rest = forms.product(scale, [power for power in powers if power != (base, exponent)])
    inner = forms.product(Fraction(1), [(base, exponent)])
    if exponent.op == "num" and exponent.number < 0:
        flipped = forms.product(Fraction(1), [(base, forms.negated(exponent))])
        return None if right is ZERO else (flipped, b.div(rest, right), "take reciprocals")
    if number(rest) == -1:
        return inner, forms.negated(right), "change signs"
    if rest is not ONE:
        return inner, b.div(right, rest), "divide"
    if depends(exponent, unknown):
        log = forms.style.log(right)
        return exponent, log if base is E else b.div(log, forms.style.log(base)), "take logarithms"
    if exponent is not ONE:
        is_single = forms.is_positive(base) or (exponent.op == "num" and exponent.number.denominator > 1)
        reason = "square" if number(exponent) == Fraction(1, 2) else "take the positive root"
        return (base, b.power(right, forms.over(ONE, exponent)), reason) if is_single else None
    if left.op in ("ln", "log") and depends(left.args[0], unknown):
        value = forms.style.exp(right) if is_natural_log(left) else b.power(left.args[1], right)
        return left.args[0], value, "exponentiate"
    if left.op in _INVERSES:
        return left.args[0], _INVERSES[left.op][0](forms, right), _INVERSES[left.op][1]
    return None


def _logarithms(forms: Forms, left: Term, right: Term) -> Move | None:
    """Of two sides that are each a positive multiple of an exponential."""
    if not all(forms.is_positive(side) and E in dict(forms.split(side)[1]) for side in (left, right)):
        return None
    return forms.logarithm(left), forms.logarithm(right), "take logarithms"


def _collected(forms: Forms, left: Term, right: Term, unknown: Term) -> Iterator[Move]:
    """Moves after which the unknown stands once, if there are any."""
    gap = forms.minus(left, right)
    if any(part.op == "sum" and depends(part, unknown) for part in visible(gap)):
        gap = forms.expanded(gap, only=unknown)
        yield gap, ZERO, "split the sums"
    factored = forms.factored(gap)
    powers = forms.split(factored)[1]
    kept = [
        base
        for base, e in powers
        if depends(base, unknown) and e.op == "num" and e.number > 0 and not forms.is_positive(base)
    ]
    if len(kept) != 1:
        return
    cleared = _cross_multiplied(forms, gap, kept[0]) if _has_fraction(forms, gap) else gap
    if sides := _gathered(forms, cleared, unknown) or _gathered(forms, kept[0], unknown):
        if cleared is not gap:
            yield cleared, ZERO, "clear the fractions"
        yield *sides, "collect terms"


def _gathered(forms: Forms, gap: Term, unknown: Term) -> tuple[Term, Term] | None:
    """The sides of `c u = d`, if the gap has that form for some `u` that holds the unknown."""
    scales, constants, moving = [], [], {}
    for part in addends(forms.expanded(gap, only=unknown)):
        powers = forms.split(part)[1]
        inner = forms.product(Fraction(1), [power for power in powers if depends(b.power(*power), unknown)])
        if inner is ONE:
            constants.append(part)
        else:
            moving[forms.key(inner)] = inner
            scales.append(forms.over(part, inner))
    if len(moving) != 1 or _occurrences(next(iter(moving.values())), unknown) > 1:
        return None
    scale, constant = forms.short(forms.plus(*scales)), forms.short(forms.negated(forms.plus(*constants)))
    if 2 * sum(forms.split(part)[0] < 0 for part in addends(scale)) > len(addends(scale)):
        scale, constant = forms.negated(scale), forms.negated(constant)
    return None if scale is ZERO else (forms.times(scale, *moving.values()), constant)


def _has_fraction(forms: Forms, gap: Term) -> bool:
    powers = [power for part in addends(gap) for power in forms.split(part)[1]]
    return any(base is not E and e.number < 0 for base, e in powers)


def _cross_multiplied(forms: Forms, gap: Term, numerator: Term) -> Term:
    lowest: dict[object, tuple[Term, Term]] = {}
    for base, e in (power for part in addends(gap) for power in forms.split(part)[1]):
        if e.op == "num" and e.number < lowest.get(forms.key(base), (base, ZERO))[1].number:
            lowest[forms.key(base)] = (base, e)
    scale = lcm(*[forms.split(part)[0].denominator for part in addends(gap)] * (not forms.style.decimals))
    common = forms.product(Fraction(1, scale), [power for power in lowest.values() if power[0] is not E])
    cleared = forms.plus(*[forms.over(part, common) for part in addends(gap)])
    return numerator if _has_fraction(forms, cleared) else cleared


def solved(working: Working, unknown: Term) -> list[Term]:
    """The roots in the domain of the equation on the last line. If there is one, the last line states it."""
    forms = working.forms.without(lambda name: depends(name, unknown))
    last = working.lines[-1]
    sides = [unfolded(side, lambda name: depends(name, unknown)) for side in (last.left or ZERO, last.right)]
    if sides != [last.left, last.right]:
        working.follows(sides[0], sides[1], "by definition", unknown)
    left, right = _isolated(working, forms, forms.tidy(sides[0]), forms.tidy(sides[1]), unknown)
    if left is not unknown or depends(right, unknown):
        return _other_roots(working, forms, left, right, unknown)
    if not is_admissible(forms, right, unknown):
        return []
    if not working.follows(unknown, right, "solve", unknown):
        raise Stuck(f"the root {plain(right)} could not be confirmed")
    return [right]


def _isolated(working: Working, forms: Forms, left: Term, right: Term, unknown: Term) -> tuple[Term, Term]:
    """The sides after as many moves as help."""
    gathered: set[Term] = set()
    for _ in range(MAX_MOVES):
        if not depends(left, unknown):
            left, right = right, left
        is_once = _occurrences(b.sub(left, right), unknown) == 1
        if is_once and left is unknown:
            break
        move = _undone(forms, left, right, unknown) if is_once else _logarithms(forms, left, right)
        moves = [move] if move else list(_collected(forms, left, right, unknown))
        if not moves or (not move and moves[-1][0] in {left, *gathered}):
            break
        gathered.add(moves[-1][0])
        for left, raw, reason in moves:
            right = _neat(forms, raw)
            working.follows(left, right, reason, unknown)
    return left, right


def _neat(forms: Forms, raw: Term) -> Term:
    """Dividing by a decimal is left undone, unless it comes out even."""
    short = forms.short(raw)
    if raw.op != "div" or not raw.args[1].unit or short.op == "num" or abs(raw.args[1].number.numerator) == 1:
        return short
    return raw.with_args(tuple(map(forms.negated, raw.args))) if raw.args[1].number < 0 else raw


def is_admissible(forms: Forms, root: Term, unknown: Term) -> bool:
    """Whether it is real and in the domain, for some values of the other symbols."""
    domain = forms.assumptions.domains.get(unknown.name, REAL)
    points = sample((root,), forms.assumptions, DRAWS) if free_names(root) else [None]
    return any((value := entries(root, point)) and value[0] in domain for point in points)


def _other_roots(working: Working, forms: Forms, left: Term, right: Term, unknown: Term) -> list[Term]:
    if any(part.op == "call" and depends(part, unknown) for part in visible(b.sub(left, right))):
        raise NoClosedForm(unknown)
    found = solve(left, right, unknown, forms.assumptions)
    values = [forms.short(value) for value in found.values]
    if not found.complete:
        gap = b.sub(left, right)
        points = sample((gap,), forms.assumptions, 1) if free_names(gap) == {unknown.name} else []
        if not points:
            raise NoClosedForm(unknown)
        domain = forms.assumptions.domains.get(unknown.name, REAL)
        values = [figure_of(b.num(root.value))[0] for root in roots(gap, unknown, points[0], domain)]
    kept = [value for value in values if is_admissible(forms, value, unknown)]
    reason = "solve" if found.complete else "solve numerically"
    if len(kept) < len(values):
        reason += ", and keep the root in the domain"
    if len(kept) == 1 and not working.follows(unknown, kept[0], reason, unknown):
        raise Stuck(f"the root {plain(kept[0])} could not be confirmed")
    return kept


def solved_together(
    working: Working, equations: Sequence[tuple[Term, Term, str]], unknowns: Sequence[Term]
) -> list[Term]:
    """One root of a system: each equation in turn gives one unknown, which the others then lose."""
    known: dict[Term, Term] = {}
    pending = list(equations)
    while pending:
        waiting = [unknown for unknown in unknowns if unknown not in known]
        for equation, unknown in (
            (e, u) for e in pending for u in _likeliest(e, equations, unknowns, waiting)
        ):
            if (root := _root_of(working, equation, unknown, known)) is not None:
                known = {u: _with(working.forms, value, {unknown: root}) for u, value in known.items()}
                known[unknown] = root
                pending.remove(equation)
                break
        else:
            raise NoClosedForm(waiting[0])
    return [known[unknown] for unknown in unknowns]


def _likeliest(
    equation: tuple[Term, Term, str],
    equations: Sequence[tuple[Term, Term, str]],
    unknowns: Sequence[Term],
    waiting: list[Term],
) -> list[Term]:
    """An equation is first tried for the unknown in its own place."""
    own = unknowns[equations.index(equation)]
    return sorted(waiting, key=lambda unknown: unknown is not own)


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
