"""Explains a failure: a small distribution, and what unstated law would make the link true."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import isclose

from derive.engines.algebra import holds_numerically
from derive.engines.diagnosis import diagnose
from derive.engines.findings import Fails, Holds
from derive.engines.probability.cases import Case
from derive.engines.probability.examination import Examined, examine, general_claim
from derive.evaluate.numbers import listed, shown_point
from derive.evaluate.outcomes import Agrees
from derive.evaluate.probability import survey as numbers
from derive.evaluate.probability.survey import Counterexample, survey
from derive.evaluate.probability.worlds import Style, literals
from derive.evaluate.screen import Screen
from derive.kernel.claims import counterexample
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.claims import Claim
from derive.terms.domains import POSITIVE, finite
from derive.terms.printer import latex
from derive.terms.probability import Unmodelled
from derive.terms.probability_model import Independence, Model
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, label_of, subterms

# Past this many variables, only the independence of them all is tried.
MAX_SUSPECTS = 5
_EXCUSING = (Style.ORDINARY, Style.SKEWED, Style.SIGNED, Style.TIED, Style.ORDINARY)


def explained(examined: Examined, fails: Fails) -> Fails:
    case, model = examined.case, examined.model
    if fails.only_for_unstated_domain:
        return fails
    if examined.closed:
        fails = diagnose(examined.closed, fails)
    elif case and model and examined.counterexample:
        fails = _shown(_simplest(case, model) or examined.counterexample, examined, model, fails)
    if not case or not model or fails.only_for_unstated_domain:
        return fails
    if examined.closed:
        excuse = _other_unit(examined.closed) if case.unit_unknown else ""
    else:
        excuse = _unstated_law(case, model) or _unstated_role(case)
    if not excuse and _is_particular(examined, case):
        excuse = "true only if the distribution is not as it was read"
    return replace(fails, true_if=excuse, only_for_unstated_domain=True) if excuse else fails


def _simplest(case: Case, model: Model) -> Counterexample | None:
    found = survey(general_claim(case), model, (Style.PLAIN,) * 12)
    return found if isinstance(found, Counterexample) else None


def _shown(example: Counterexample, examined: Examined, model: Model, fails: Fails) -> Fails:
    point = {latex(size): str(count) for size, count in examined.sizes} | example.shown(model)
    outcome = example.outcome
    place = ", ".join(shown_point({name: value}) for name, value in point.items())
    message = f"at {place} the left side is {outcome.left}, the right side {outcome.right}"
    if examined.case and examined.case.claim.sign == "∝":
        message = f"at {place} the ratio of the sides is not the same at both values"
    return replace(fails, message=message, counterexample=point, witness=counterexample(example.claim, point))


def _is_particular(examined: Examined, case: Case) -> bool:
    """Whether the link may be about one distribution, which was not read or may have been misread."""
    if case.loose or examined.closed:
        return case.loose
    if case.lift.found.thresholds:
        return True
    if any(case.laws.about("follows", variable) for variable in case.variables):
        return not is_understood(examined) or contains(b.add(*case.sides), "log", "ln", "pow", "exp")
    unspecified = case.claim.sign != "=" and contains(b.add(*case.sides), "call")
    plain = [side for side in case.sides if not c.is_lifted(side)]
    return unspecified or any(side is not b.ZERO or case.claim.sign in "=<>" for side in plain)


def is_understood(examined: Examined) -> bool:
    """Whether the laws fix both sides, or both speak of the same variables."""
    case = examined.case
    closed = examined.closed
    same_names = closed is not None and free_names(closed.left) == free_names(closed.right)
    if not case or (case.loose and (case.lift.found.named or not same_names)) or not examined.model:
        return False
    if len({frozenset(p.name for p in subterms(side) if p.op == "call") for side in case.sides}) > 1:
        return False  # a function on one side only may stand for anything
    if examined.closed:
        laws = [*case.laws.of("follows"), *case.laws.of("fact")]
        known = frozenset().union(*map(free_names, (*laws, *case.lift.calls)))
        one_sided = free_names(examined.closed.left) ^ free_names(examined.closed.right)
        restated = label_of(case.written.left) in [label_of(fact.args[0]) for fact in case.laws.of("fact")]
        return (
            one_sided <= known
            and not _sets_a_parameter(examined.closed)
            and (not restated or bool(examined.model.follows))
        )
    left, right = (frozenset(c.variables_in(side)) for side in case.sides)
    constants = [free_names(side) - {s.name for s in _value_symbols(side)} for side in case.sides]
    signed = case.claim.sign in "≤≥" and b.ZERO in case.sides
    alike = constants[1] <= constants[0] and _measures(case.sides[0]) == _measures(case.sides[1])
    return signed or (alike and (left == right or _are_related(case, left, right)))


def _sets_a_parameter(closed: Claim) -> bool:
    """`E[X] = 0.7` says what p is, where the mean is p."""
    open_sides = [side for side in (closed.left, closed.right) if free_names(side)]
    values = (
        [found[0] for found in Screen(closed).values(open_sides[0]) if found] if len(open_sides) == 1 else []
    )
    return not all(isclose(value, values[0], abs_tol=1e-9) for value in values)


def _are_related(case: Case, left: frozenset[Term], right: frozenset[Term]) -> bool:
    """Whether sides with different variables still make one statement, and not a model or a definition."""
    if not left & right:
        return False
    tied = {v for law in case.model.independences for group in (*law.groups, law.given) for v in group}
    informational = all(found.kind in c.INFORMATION for found in case.lift.calls.values())
    nested = left <= right or right <= left
    return left | right <= tied or (nested and (informational or left ^ right <= case.model.events))


def _value_symbols(side: Term) -> list[Term]:
    return [symbol for part in subterms(side) if part.op == c.VALUE for symbol in part.args]


def _measures(side: Term) -> set[str]:
    return {part.name for part in subterms(side) if part.op == c.MASS}


def _unstated_law(case: Case, model: Model) -> str:
    claim = general_claim(case)
    arbitrary = "arbitrary" in case.laws.said
    for wording, narrowed in _narrower(case, model, arbitrary):
        try:
            if isinstance(survey(claim, narrowed, _EXCUSING), Agrees) and not _is_vacuous(
                claim, narrowed, model
            ):
                return f"true if {wording}"
        except Unmodelled:
            continue
    return ""


def _is_vacuous(claim: Claim, model: Model, stated: Model) -> bool:
    """Nobody assumes a law in order to write 0 = 0 at length, or an inequality that is always an equation."""
    if claim.sign != "=":
        return isinstance(survey(replace(claim, sign="="), model, numbers.QUICK), Agrees)
    if b.ZERO in (claim.left, claim.right):
        return False

    def agree(left: Term, right: Term, under: Model) -> bool:
        return isinstance(survey(replace(claim, left=left, right=right), under, numbers.QUICK), Agrees)

    # A term that the law makes 0 is written only in order to add a zero to what holds anyway.
    terms = claim.right.args if claim.right.op == "add" else (claim.right,)
    zeros = [term for term in terms if term is not b.ZERO and agree(term, b.ZERO, model)]
    rest = b.add(*(term for term in terms if term not in zeros))
    return bool(zeros) and (rest is b.ZERO or not agree(claim.left, rest, stated))


def _narrower(case: Case, model: Model, arbitrary: bool) -> Iterator[tuple[str, Model]]:
    def names(variables: Sequence[Term]) -> str:
        return listed([latex(model.symbols[variable]) for variable in variables])

    variables = model.variables
    numeric = [v for v in variables if v in c.numeric_variables(*case.sides)]
    if numeric:
        yield (
            f"{names(numeric)} > 0",
            replace(model, domains={**dict.fromkeys(numeric, POSITIVE), **model.domains}),
        )
    named = {v: finite(*values) for v, values in literals(case.sides).items() if len(values) > 1}
    if listed_only := {v: domain for v, domain in named.items() if domain}:
        wording = f"{names(list(listed_only))} takes no other values"
        yield wording, replace(model, domains={**model.domains, **listed_only})
    if model.continuous:
        yield "the variables are discrete", replace(model, continuous=False)
    if arbitrary:
        return
    for law in _independences(variables):
        given = f" given {names(law.given)}" if law.given else ""
        wording = f"{names([v for group in law.groups for v in group])} are independent{given}"
        if len(law.groups[-1]) > 1:
            wording = f"{names(law.groups[0])} is independent of {names(law.groups[1])}{given}"
        if not model.independences or len(variables) > len(
            {v for old in model.independences for g in old.groups for v in (*g, *old.given)}
        ):
            yield wording, replace(model, independences=(*model.independences, law))
    if len(model.events) > 1:
        events = tuple(v for v in variables if v in model.events)
        yield f"{names(events)} exclude each other", replace(model, exclusive=(events,))
    loose = [v for v in numeric if v not in model.means]
    apart = (
        (Independence(tuple((v,) for v in variables)),)
        if variables[1:] and not model.independences
        else model.independences
    )
    for centred in dict.fromkeys([*((v,) for v in loose), tuple(loose)]) if loose else ():
        means = {**model.means, **dict.fromkeys(centred, b.ZERO)}
        yield f"the mean of {names(centred)} is 0", replace(model, means=means)
        yield (
            f"the mean of {names(centred)} is 0, and the variables are independent",
            replace(model, means=means, independences=apart),
        )
    if variables[1:] and len({v.name for v in variables}) == 1:
        copies = dict.fromkeys(variables, variables[0])
        yield (
            f"{names(variables)} are independent and alike",
            replace(model, independences=apart, copies=copies),
        )


def _independences(variables: tuple[Term, ...]) -> Iterator[Independence]:
    few = 2 < len(variables) <= MAX_SUSPECTS
    for given in variables if few else ():
        yield Independence(tuple((v,) for v in variables if v is not given), (given,))
    for pair in combinations(variables, 2) if few else ():
        yield Independence(((pair[0],), (pair[1],)))
        if len(variables) > 3:
            yield Independence(((pair[0],), (pair[1],)), tuple(v for v in variables if v not in pair))
    for one in variables if few else ():
        yield Independence(((one,), tuple(v for v in variables if v is not one)))
    if len(variables) > 1:
        yield Independence(tuple((v,) for v in variables))


def _unstated_role(case: Case) -> str:
    assumptions = case.written.assumptions
    for wording, law in _roles(case):
        more = replace(assumptions, laws=(*assumptions.laws, law))
        found = examine(replace(case.written, assumptions=more), True)
        if found and isinstance(found.finding, Holds):
            return f"true if {wording}"
    return ""


def _roles(case: Case) -> Iterator[tuple[str, Term]]:
    """A symbol that only custom made random may be a constant, and some events may be all that can happen."""
    stated, symbols = case.laws.random_names(), list(case.model.symbols.values())
    guessed = [symbol for symbol in symbols if symbol.name in case.lift.random - stated]
    for symbol in guessed[:MAX_SUSPECTS] if len(case.variables) > 1 else ():
        if c.letter_of(symbol) not in "XYZ" or symbol.shape:
            yield f"{latex(symbol)} is not random", c.law("constant", symbol)
    if "arbitrary" in case.laws.said or any(found.kind != "mass" for found in case.lift.calls.values()):
        return
    families = [tuple(s for s in symbols if s.name == one.name) for one in symbols if c.is_capital(one)]
    for events in dict.fromkeys([*families, *(law.args for law in case.laws.of("exclusive"))]):
        if len(events) > 1:
            wording = f"exactly one of {listed(map(latex, events))} happens"
            yield wording, c.law("exclusive", *events, name="exhaustive")


def _other_unit(closed: Claim) -> str:
    nats = b.apply("ln", b.TWO)
    converted = (replace(closed, left=change(closed.left, nats)) for change in (b.mul, b.div))
    return (
        "true if one side is in bits and the other in nats" if any(map(holds_numerically, converted)) else ""
    )
