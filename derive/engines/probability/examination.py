"""Decides a claim for the distribution that the text fixes, or else for every distribution that it allows."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from derive.engines.algebra import decide, holds_numerically
from derive.engines.findings import UNPROVED, Fails, Finding, Holds, Open
from derive.engines.probability.cases import Case, NoMoment, bases
from derive.evaluate.numbers import entries, is_closed
from derive.evaluate.outcomes import Agrees, Undecided
from derive.evaluate.probability import survey as numbers
from derive.evaluate.probability.survey import Counterexample, survey
from derive.kernel.certificates import Proof
from derive.kernel.probability import are_sound, for_every_distribution
from derive.kernel.rounding import WHOLE_SHARE
from derive.reading.probability.laws import Laws
from derive.reading.probability.roles import probability_calls
from derive.reading.probability.slots import NeedsSize
from derive.symbolic.derivatives import without_derivatives
from derive.symbolic.probability.proofs import prove_for_all
from derive.symbolic.ring import GiveUp
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.claims import Assumptions, Claim
from derive.terms.probability import Operator, Unmodelled
from derive.terms.probability_model import Model
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, rewrite, substitute, subterms, written_size
from derive.terms.work import Meter, meter, spend

# A sample of any size is tried at these. Three settle a formula that is quadratic in the size.
SAMPLE_SIZES = (2, 3, 4)
PARTS_PER_STEP = 8  # of a term that is walked, for one step of work
MAX_SIZE_SYMBOLS = 2
# Every distribution repeats a formula with matrices for each of its values, so only short ones are tried.
MAX_MATRIX_PARTS = 60
DIFFERS = Fails("sides-differ", "the two sides differ")
TOO_COARSE = Open("rounding-unclear", "it is right only if rounded to one digit; write ≈ or give more digits")
_ONLY_EARLIER = Open("earlier-value", "it holds only for the distribution that an earlier section gave")
_UNSOUND_ROW = Open(
    "back-ends-disagree", "a formula for this distribution does not fit its density; please report this"
)


@dataclass(frozen=True)
class Examined:
    finding: Finding
    case: Case | None = None
    model: Model | None = None
    closed: Claim | None = None  # the ordinary claim that was decided in its place
    counterexample: Counterexample | None = None
    sizes: tuple[tuple[Term, int], ...] = ()


@dataclass(frozen=True)
class _Question:
    claim: Claim
    quick: bool
    link: Meter  # an answer depends on the work that was left, so no other link may use it

    def __hash__(self) -> int:
        return hash((self.claim.left, self.claim.right))


def remembered(claim: Claim, quick: bool) -> Examined | None:
    """A link that fails is decided, asked whether it was understood, mended and explained, in turn."""
    return _answer(_Question(claim, quick, meter()))


@lru_cache(maxsize=16)
def _answer(question: _Question) -> Examined | None:
    return examine(question.claim, question.quick)


def examine(claim: Claim, quick: bool) -> Examined | None:
    """None if the claim holds no probability."""
    claim = replace(claim, left=_with_slopes(claim.left), right=_with_slopes(claim.right))
    result = _under_its_laws(claim, quick)
    if result and isinstance(result.finding, Holds) and result.case and _may_be_a_rule(result.case):
        near = tuple(law for law in claim.assumptions.laws if law.op != "probability.distant")
        general = _under_its_laws(replace(claim, assumptions=replace(claim.assumptions, laws=near)), quick)
        return Examined(_ONLY_EARLIER) if general and isinstance(general.finding, Fails) else result
    return result


def _with_slopes(term: Term) -> Term:
    """A derivative under a moment is taken first, as that of a log-likelihood in `E[ℓ'(θ)]`."""

    def rule(part: Term) -> Term:
        operator = c.operator_of(part)
        if operator and operator.kind in c.MOMENTS and not c.operators(*part.args):
            with suppress(GiveUp):
                return part.with_args(tuple(map(without_derivatives, part.args)))
        return part

    return rewrite(term, rule) if contains(term, "diff") else term


def _may_be_a_rule(case: Case) -> bool:
    """A link between moments that names no parameter must not pass by the luck of another section's X."""
    sides = (case.written.left, case.written.right)
    if not case.laws.is_distant(case.variables) or not all(map(c.operators, sides)):
        return False
    parameters = {name for law in case.laws.distant for one in law.args[1:] for name in free_names(one)}
    return parameters.isdisjoint(free_names(sides[0]) | free_names(sides[1]))


def _under_its_laws(claim: Claim, quick: bool) -> Examined | None:
    laws = Laws(claim.assumptions)
    calls = probability_calls((claim.left, claim.right), laws)
    if not calls:
        return None
    shown = [{part for part in subterms(side) if part in calls} for side in (claim.left, claim.right)]
    as_functions = replace(claim, assumptions=replace(claim.assumptions, laws=()))
    if not any(shown):  # each has a value of its own
        finding = _ordinarily(as_functions, quick)
        meant = None if isinstance(finding, Holds) else _by_meaning(claim, quick, defined=False)
        return meant if meant and isinstance(meant.finding, Holds) else Examined(finding, closed=as_functions)
    result = _by_meaning(claim, quick, defined=True)
    if not isinstance(result.finding, Holds) and len(shown[0] | shown[1]) < len(calls):
        meant = _by_meaning(claim, quick, defined=False)
        result = meant if isinstance(meant.finding, Holds) or (meant.closed and not result.closed) else result
    if not isinstance(result.finding, Holds) and (rule := _as_rule(claim, calls)):
        meant = _by_meaning(rule, quick, defined=False)
        result = meant if isinstance(meant.finding, Holds) else result
    if result.closed or (isinstance(result.finding, Holds) and (result.finding.proved or quick)):
        return result
    if isinstance(result.finding, Fails) and result.case and not result.case.loose:
        return result
    return _by_algebra(as_functions, shown, quick, result)


def _as_rule(claim: Claim, calls: dict[Term, Operator]) -> Claim | None:
    """A link between probabilities alone, without the formulas that some of them were given."""

    def bare(term: Term) -> Term:
        return term.args[0] if term.op == "named" and term.args[0] in calls else term

    sides = (claim.left, claim.right)
    left, right = (rewrite(side, bare) for side in sides)
    between = all({one.kind for _, one in c.operators(side)} == {"mass"} for side in (left, right))
    return replace(claim, left=left, right=right) if between and (left, right) != sides else None


def _by_algebra(claim: Claim, shown: list[set[Term]], quick: bool, result: Examined) -> Examined:
    """What holds of any functions holds of probabilities. A failure counts if the step leaves them alone."""
    if (
        result.case is None
        and shown[0] == shown[1]
        and not contains(Term("row", (claim.left, claim.right)), "integral")
    ):
        return Examined(_ordinarily(claim, quick), closed=claim)
    left, right = ({call.name for call in calls} for calls in shown)
    if (
        (left <= right or right <= left)
        and holds_numerically(claim)
        and isinstance(found := decide(claim), Holds)
        and found.proved
    ):
        return Examined(found)
    return result


def _ordinarily(claim: Claim, quick: bool) -> Finding:
    if not quick:
        return decide(claim)
    return Holds(None, "identity", "holds at a few points") if holds_numerically(claim) else DIFFERS


def _by_meaning(
    claim: Claim, quick: bool, *, defined: bool, sizes: tuple[tuple[Term, int], ...] = ()
) -> Examined:
    # What follows walks the sides as trees, so definitions that share their parts are paid for in full.
    spend(written_size(claim.left, claim.right) // PARTS_PER_STEP)
    laws = Laws(claim.assumptions)
    calls = probability_calls((claim.left, claim.right), laws)
    try:
        cases = (Case(claim, calls, laws, base, defined=defined) for base in bases(claim, calls, laws))
        return replace(_best(found for case in cases for found in _decided(case, quick)), sizes=sizes)
    except Unmodelled as reason:
        return Examined(Open("unsupported", str(reason)))
    except NoMoment:
        return Examined(Open("no-moment", "the distribution has no such moment, for some allowed parameter"))
    except ZeroDivisionError:
        return Examined(Open("nowhere-real", "it divides by a probability of zero"))
    except NeedsSize as needed:
        size = needed.size
    if len(sizes) == MAX_SIZE_SYMBOLS:
        return Examined(Open("over-limit", "there are too many samples of unknown size"))
    counts = SAMPLE_SIZES[: 1 if quick else 3 - len(sizes)]
    for count in counts:
        result = _by_meaning(sized(claim, size, count), quick, defined=defined, sizes=(*sizes, (size, count)))
        if not isinstance(result.finding, Holds):
            return result
    if claim.sign in "<≤>≥" and not quick:
        return Examined(UNPROVED)
    return Examined(Holds(None, "identity", f"holds for samples of size {counts[0]} to {counts[-1]}"))


def _best(results: Iterator[Examined]) -> Examined:
    first = next(results)
    if isinstance(first.finding, Holds):
        return first
    return next((other for other in results if isinstance(other.finding, Holds) or _is_excused(other)), first)


def _is_excused(result: Examined) -> bool:
    return isinstance(result.finding, Fails) and result.finding.only_for_unstated_domain


def sized(claim: Claim, size: Term, count: int) -> Claim:
    """The claim for a sample of one size, in which each free index picks a member of its own."""
    sides = (claim.left, claim.right)
    free = (free_names(claim.left) | free_names(claim.right)) - {size.name}
    indices = [
        i for part in subterms(*sides) if part.op == "sym" for i in part.args if i.name in free and not i.args
    ]
    values = {
        size: b.num(count),
        **{index: b.num(1 + k % count) for k, index in enumerate(dict.fromkeys(indices))},
    }
    assumptions = replace(
        claim.assumptions,
        conditions=tuple(
            found for found in claim.assumptions.conditions if not values.keys() & subterms(found)
        ),
        laws=tuple(substitute(found, {size: values[size]}) for found in claim.assumptions.laws),
    )
    left, right = (substitute(side, values) for side in sides)
    return replace(claim, left=left, right=right, assumptions=assumptions)


def _decided(case: Case, quick: bool) -> Iterator[Examined]:
    """Under each reading of the named distributions."""
    specified = any(case.laws.about("follows", variable) for variable in case.variables)
    if specified and not quick and case.claim.sign == "=" and prove_for_all(case.claim, case.model):
        yield for_all(case, case.model, quick)
    for model, likely in case.readings():
        named = [row for row, _ in (*model.follows.values(), *case.lift.found.named)]
        if not quick and not are_sound(named):
            yield Examined(_UNSOUND_ROW)
            return
        if not (closed := case.closed(model)):
            yield for_all(case, case.with_moments(model), quick)
            return
        finding = _ordinarily(closed, quick)
        if isinstance(finding, Holds) and _is_too_coarse(closed):
            finding = TOO_COARSE
        if isinstance(finding, Holds) and (
            rows := [row.name for row, _ in model.follows.values() if "," in row.name]
        ):
            reading = f"the distribution is {rows[0]}"
            excuse = replace(DIFFERS, true_if=f"true if {reading}", only_for_unstated_domain=True)
            finding = replace(finding, message=f"{finding.message}, where {reading}") if likely else excuse
        elif isinstance(finding, Holds) and not likely:
            finding = replace(
                DIFFERS, true_if="true if the variable is discrete", only_for_unstated_domain=True
            )
        yield Examined(finding, case, model, closed)


def _is_too_coarse(closed: Claim) -> bool:
    """After "=", a one-digit 0.3 is as likely a wrong answer as it is a rounded 0.28."""
    shown = closed.right
    if closed.sign != "=" or shown.op != "num" or not 0 < shown.number < 10 * shown.unit:
        return False
    values = entries(closed.left) if is_closed(closed.left) else None
    return any(abs(value - shown.number) > WHOLE_SHARE * shown.number for value in values or ())


def general_claim(case: Case) -> Claim:
    """A proportion says that the ratio is the same at a second value."""
    claim, targets = case.claim, case.varying
    if claim.sign == "≈":
        return replace(claim, sign="=")
    if claim.sign != "∝":
        return claim
    if not targets:
        raise Unmodelled("it is not clear which quantity varies")
    moved = {
        target: c.value(target.args[0], b.sym(f"{target.args[1].name}''", *target.args[1].args))
        for target in targets
    }
    left, right = (c.with_values(side, moved) for side in case.sides)
    return replace(claim, left=b.mul(claim.left, right), sign="=", right=b.mul(left, claim.right))


def for_all(case: Case, model: Model, quick: bool) -> Examined:
    claim = general_claim(case)
    values = [part for part in subterms(*case.sides) if part.op == c.VALUE]
    shared = len({value.args[1] for value in values}) < len(set(values))
    if claim.sign == "≠" or shared or _states_a_model(case, model):
        raise Unmodelled("this depends on a distribution that the text does not give")
    if any(_is_log_of_zero(part) for part in subterms(*case.sides)):
        raise Unmodelled("it takes the logarithm of zero")
    outcome = survey(claim, model, numbers.QUICK) if quick else for_every_distribution(claim, model)
    if isinstance(outcome, Agrees) and not (quick and claim.sign == "="):
        outcome = survey(
            claim, model, numbers.FOR_EQUATIONS if claim.sign == "=" else numbers.FOR_INEQUALITIES
        )
    code = "identity" if claim.sign == "=" else "inequality"
    finding: Finding
    if isinstance(outcome, Counterexample):
        if case.claim.sign == "≈":
            return Examined(
                Open("approximation", "the sides differ, and how far depends on the distribution"), case
            )
        fails = Fails(
            "sides-differ" if claim.sign == "=" else "inequality-fails", "it fails for some distribution"
        )
        return Examined(fails, case, model, counterexample=outcome)
    if isinstance(outcome, Undecided):
        finding = Open(outcome.code, outcome.message)
    elif isinstance(outcome, Proof):
        finding = Holds(outcome, code, outcome.method)
    elif quick or _trials_suffice(claim, model):
        finding = Holds(None, code, f"holds in {outcome.points} small distributions")
    else:
        finding = UNPROVED
    return Examined(finding, case, model)


def _is_log_of_zero(term: Term) -> bool:
    """As when `p(0)` is read as a product. Every point would be tried in vain."""
    inner = term.args[0] if term.op in ("ln", "log") else b.ONE
    parts = inner.args if inner.op == "div" else (inner,)
    return any(part.op == "mul" and b.ZERO in part.args for part in parts)


def _states_a_model(case: Case, model: Model) -> bool:
    """Whether it gives a formula for a distribution, so that trying others would only take time."""
    parts = list(subterms(*case.sides))
    if any(part.op == "sym" and part.shape and b.ONE not in part.shape for part in parts):
        moments = all(found.kind in c.MOMENTS for found in case.lift.calls.values())
        if (
            not moments
            or len(parts) > MAX_MATRIX_PARTS
            or any(part.op in ("det", "log", "ln") for part in parts)
        ):
            return True
    formula = any(free_names(side) and not c.is_lifted(side) for side in case.sides)
    return formula and case.claim.sign in "=≈∝" and not (model.means or model.variances)


def _trials_suffice(claim: Claim, model: Model) -> bool:
    """Small distributions miss dependence without correlation, and a threshold beyond all their values."""
    tests = [p for p in subterms(claim.left, claim.right) if p.op in b.CONDITIONS and c.is_lifted(p)]
    thresholds = any(arg.op == "num" and arg.number for test in tests for arg in test.args)
    return claim.sign == "=" and not (model.uncorrelated or model.functions or thresholds)


def closed_form(term: Term, assumptions: Assumptions) -> Term | None:
    """An ordinary term with the same value, if a table, stated probabilities or named distributions fix it.

    It is not simplified. An entropy is in the stated unit, or else in bits.
    """
    claim, laws = Claim(term, "=", b.ZERO, assumptions), Laws(assumptions)
    calls = probability_calls((term,), laws)
    try:
        case = Case(claim, calls, laws, bases(claim, calls, laws)[0], defined=True)
        closed = case.closed(next(case.readings())[0])
    except (Unmodelled, NeedsSize, NoMoment, ZeroDivisionError):
        return None
    return closed.left if closed else None
