"""Evidence from hand algebra: the words or the form show that a line only reworks what stands before it."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from itertools import islice

from derive.engines.decide import diagnose
from derive.engines.findings import Fails, Holds
from derive.engines.repairs.search import find_repairs
from derive.evaluate.numbers import entries
from derive.policy.evidence import accounted_for
from derive.policy.inquiry import Inquiry, Outcome
from derive.policy.steps import step_of
from derive.reading.conditions import isolated
from derive.reading.definitions import CONSTANTS, is_closed
from derive.reading.facts import Equation, Premise, Topic, names_in
from derive.reading.links import Link
from derive.reading.stance import Stance
from derive.terms import build as b
from derive.terms.decimals import decimals
from derive.terms.functions import FUNCTIONS
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, substitute, subterms

# "The equation" may be any of the last few.
MAX_EQUATIONS = 4
_POLYNOMIAL = frozenset({"sym", "num", "add", "neg", "mul", "pow"})
_RATIONAL = _POLYNOMIAL | {"div"}
_ELEMENTARY = _RATIONAL | {"eq", "or", "const", "named", "log", "binomial", *FUNCTIONS}
_I = b.sym("i")
_MAX_POWER = 12  # of a complex number, which is multiplied out
_FAR, _NEGLIGIBLE = 10**12, Fraction(1, 10**6)
_QUALIFIED = Stance.ASSUMED | Stance.INTRODUCED | Stance.ASKED | Stance.FOREIGN


def _is_made_of(ops: frozenset[str], *terms: Term) -> bool:
    """And of plain scalars such as `x_1`. Families, arrays and words carry unstated facts."""
    return all(
        part.op in ops and not part.shape and (part.op != "sym" or all(map(is_closed, part.args)))
        for part in subterms(*terms)
    ) and not any(symbol.name.is_word for symbol in free_symbols(*terms))


def announced_step(inquiry: Inquiry) -> Outcome | None:
    """Words such as "combining like terms" leave no room for a fact that was not read."""
    link = inquiry.link
    if (
        Stance.TRANSFORMED not in link
        or _QUALIFIED | Stance.CITING | Stance.CONDITIONAL in link
        or link.arrow
    ):
        return None
    link = _in_the_same_unknowns(link)
    step = inquiry.step if link == inquiry.link else step_of(link)
    if not (step and step.reading) or step.finding.code != "step-fails":
        return None
    if isolated(step.premise) not in (None, link.left) and is_closed(step.premise.args[1]):
        return None  # nothing is left to do to an answer
    resolved = step.reading.resolved
    before, after = resolved.terms[:2]
    if free_names(before) != free_names(after) or not _is_made_of(_ELEMENTARY, before, after):
        return None
    if resolved.guessed or not link.facts.is_reliable(*resolved.used) or _may_absorb(step.premise):
        return None
    # With no words of its own, it may be the next equation of a system.
    if Stance.WORDED not in link and len(free_names(before)) > 1 and not _keeps_a_side(link, step.premise):
        return None
    back = step_of(
        replace(link.between(*step.premise.args), premise=step.conclusion, conclusion=step.premise)
    )
    if back and not isinstance(back.finding, Fails):
        return None  # it only loses solutions, as when it divides by what may be 0
    earlier = (b.compare(one.left, "=", one.right) for one, _ in link.facts.current(Equation))
    others = islice((one for one in earlier if one is not step.premise), MAX_EQUATIONS)
    if any(free_names(after) <= free_names(one) and _follows(link, one, step.conclusion) for one in others):
        return None
    return Outcome(step.finding, step.reading, step.repairs(), diagnosed=True)


def _follows(link: Link, premise: Term, conclusion: Term) -> bool:
    step = step_of(replace(link, premise=premise, conclusion=conclusion))
    return bool(step and isinstance(step.finding, Holds))


def _in_the_same_unknowns(link: Link) -> Link:
    """A value such as `f(2)` is an unknown like any other, and a factor of the whole equation cancels."""
    if not (link.premise and link.conclusion):
        return link
    calls = (part for part in subterms(link.premise, link.conclusion) if part.op == "call")
    values = {call: b.sym(latex(call)) for call in calls if all(map(is_closed, call.args))}
    before, after = (substitute(equation, values) for equation in (link.premise, link.conclusion))
    lost = set(free_symbols(before)) - set(free_symbols(after))
    one, other = (substitute(before, dict.fromkeys(lost, b.num(value))) for value in (1, 7))
    return replace(link, premise=one if lost and _follows(link, one, other) else before, conclusion=after)


def _keeps_a_side(link: Link, premise: Term) -> bool:
    if any(side in premise.args and not is_closed(side) for side in link.both.args):
        return True
    return link.right is premise.args[1] and _lead_alike(link.left, premise.args[0])


def _may_absorb(equation: Term) -> bool:
    """A letter that ends a side, and stands nowhere else, may be a constant of integration."""
    for side, other in (equation.args, equation.args[::-1]):
        *rest, last = side.args if side.op == "add" else (side,)
        names = free_names(Term("row", (other, *rest)))
        if rest and last.op == "sym" and len(names) > 1 and last.name not in names:
            return True
    return False


def reworked_brackets(inquiry: Inquiry) -> Outcome | None:
    """One side multiplies out or factors the other, in the same symbols."""
    link = inquiry.link
    names = free_names(link.left) - CONSTANTS
    if link.sign != "=" or link.head or not names or names != free_names(link.right) - CONSTANTS:
        return None
    # "Cross-multiplying," and "expanding § gives" lead to an equation.
    is_announced = Stance.REWRITTEN in link and Stance.TRANSFORMED in link and not link.may_be_equation
    if link.is_first and not is_announced and link.later is not b.ZERO:
        return None
    if _QUALIFIED | Stance.IN_STEP in link and link.is_first:
        return None
    if not _is_made_of(_RATIONAL, *link.both.args) or not (reading := accounted_for(inquiry)):
        return None
    bracketed = [_has_brackets(side) for side in link.both.args]
    if not any(bracketed) or (link.is_first and all(bracketed)):
        return None
    is_plain = not link.is_first and _is_untied(inquiry) and not link.may_be_equation
    may_be_tied = Stance.CITING in link and len(names) > 1
    if not is_plain and (may_be_tied or not _lead_alike(link.left, link.right)):
        return None
    is_scalar = not any(symbol.shape for symbol in free_symbols(reading.claim.left, reading.claim.right))
    return replace(inquiry.own, repairs=find_repairs(reading.claim)) if is_scalar else None


def _has_brackets(side: Term) -> bool:
    return any(
        part.op != "add" and any(arg.op == "add" for arg in part.args[: 1 if part.op == "pow" else None])
        for part in subterms(side)
    )


def _is_untied(inquiry: Inquiry) -> bool:
    """Whether no words, and no line that speaks of its symbols alone, may relate them."""
    link = inquiry.link
    if Stance.CITING | Stance.FOREIGN in link or inquiry.remarks - {Topic.UNDECIDED}:
        return False
    stated = (names_in(one) for kind in (Equation, Premise) for one, _ in link.facts.current(kind))
    return not any(names - CONSTANTS <= link.names for names in stated)


def _lead_alike(*sides: Term) -> bool:
    """Whether both are polynomials with the same leading terms. Putting in a fact seldom keeps those."""
    powers = (part.args[1] for part in subterms(*sides) if part.op == "pow")
    if not _is_made_of(_POLYNOMIAL, *sides) or not all(power.op == "num" for power in powers):
        return False
    far = {symbol: b.num(_FAR * (place + 2)) for place, symbol in enumerate(free_symbols(*sides))}
    left, right = (entries(substitute(side, far)) for side in sides)
    if not (left and right) or abs(left[0]) < _FAR**2:  # two linear sides often start alike
        return False
    return abs(left[0] - right[0]) < _NEGLIGIBLE * abs(left[0])


def both_signs(inquiry: Inquiry) -> Outcome | None:
    """Exact arithmetic with ± on each side, as in the formula for the roots of a quadratic."""
    link = inquiry.link
    if link.sign != "=" or any(free_names(side) != {b.PLUS_MINUS.name} for side in link.both.args):
        return None
    # In `200 ± 5%`, the share is of the number before it.
    is_worked = any(part.op in ("sqrt", "div") and part.name != "%" for part in subterms(link.left))
    if decimals(link.both) or not is_worked or not (reading := accounted_for(inquiry)):
        return None
    return replace(inquiry.own, repairs=find_repairs(reading.claim))


def complex_arithmetic(inquiry: Inquiry) -> Outcome | None:
    """Where the text speaks of complex numbers, the real and the imaginary parts are worked arithmetic."""
    link = inquiry.link
    if link.sign != "=" or free_names(link.both) != {_I.name} or Topic.COMPLEX not in inquiry.remarks:
        return None
    if (
        link.arrow
        or link.may_be_equation
        or _QUALIFIED in link
        or not link.may_be_complex
        or decimals(link.both)
    ):
        return None
    left, right = map(_parts, link.both.args)
    if not (left and right) or not all(map(free_names, link.both.args)):  # a number alone may be a modulus
        return None
    for name, one, other in zip(("real", "imaginary"), left, right, strict=True):
        outcome = Inquiry(link.alone(one, other)).own
        if isinstance(outcome.finding, Fails) and outcome.reading:
            fails = diagnose(outcome.reading.claim, outcome.finding)
            fails = replace(fails, message=f"in the {name} part, {fails.message}")
            return replace(outcome, finding=fails, diagnosed=True)
    return None


def _parts(term: Term) -> tuple[Term, Term] | None:
    if term is _I:
        return b.ZERO, b.ONE
    if is_closed(term):
        return (term, b.ZERO) if entries(term) else None  # the root of a negative number is not real
    if term.op == "pow" and term.args[1].op == "num" and term.args[1].number in range(1, _MAX_POWER + 1):
        factors = [_parts(term.args[0])] * int(term.args[1].number)
    else:
        factors = list(map(_parts, term.args)) if term.op in ("add", "neg", "mul", "div") else [None]
    if not all(factors):
        return None
    (x, y), *others = filter(None, factors)
    for u, v in others:
        if term.op == "div":
            size = b.add(b.mul(u, u), b.mul(v, v))
            u, v = b.div(u, size), b.div(b.neg(v), size)
        product = b.sub(b.mul(x, u), b.mul(y, v)), b.add(b.mul(x, v), b.mul(y, u))
        x, y = (b.add(x, u), b.add(y, v)) if term.op == "add" else product
    return (b.neg(x), b.neg(y)) if term.op == "neg" else (x, y)
