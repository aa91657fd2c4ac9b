"""Makes a verdict of what the deciders found on every reading of a link."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from derive.engines.budget import OVER_LIMIT, Exhausted, allowance
from derive.engines.decide import decide, diagnose, holds_numerically
from derive.engines.findings import Fails, Finding, Holds, Open, Repair
from derive.engines.numbers import entries, is_closed
from derive.engines.repairs.search import find_repairs
from derive.policy.evidence import Setting, never_equal, understanding
from derive.policy.verdicts import Verdict
from derive.reading.readings import Link, Reading, readings, without_definitions
from derive.reading.resolution import Unresolved
from derive.terms.term import TooDeep
from derive.terms.walk import contains, free_names, free_symbols
from derive.terms.work import meter


@dataclass(frozen=True)
class Outcome:
    """The finding that counts, and the reading that it is about."""

    finding: Finding
    reading: Reading | None = None
    declared_at: int = 0  # of a clash
    hurried: bool = False  # some other reading was not checked

    @property
    def holds(self) -> bool:
        return isinstance(self.finding, Holds)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    code: str
    message: str
    reading: Reading | None = None
    counterexample: Mapping[str, str] | None = None
    repairs: tuple[Repair, ...] = ()
    evidence: str = ""  # what shows that a refuted link was understood


def given(code: str, message: str) -> Judgement:
    return Judgement(Verdict.GIVEN, code, message)


def unknown(code: str, message: str, reading: Reading | None = None) -> Judgement:
    return Judgement(Verdict.UNKNOWN, code, message, reading)


TO_SOLVE = ("equation-to-solve", "an equation to solve, or a condition")
GLANCE_STEPS = 5_000
_TOO_HARD = unknown(OVER_LIMIT.code, OVER_LIMIT.message)


def within_budget(work: Callable[[], Judgement]) -> Judgement:
    """One link's work. If any of it was cut short, another reading may have gone unchecked."""
    try:
        with allowance() as spent:
            judgement = work()
    except Exhausted:
        return _TOO_HARD
    except (TooDeep, RecursionError):
        return unknown("over-limit", "the formula and its definitions nest too deeply")
    except Exception as error:  # a fault of ours in one link must not cost the verdicts on the others
        return unknown("internal-error", f"{type(error).__name__} while checking this link; please report it")
    return _TOO_HARD if judgement.verdict is Verdict.REFUTED and spent.cut_short else judgement


@contextmanager
def spare_work() -> Iterator[None]:
    """Work that no verdict waits on, and that is dropped if it runs out."""
    with suppress(Exhausted, TooDeep, RecursionError), allowance():
        yield


def holds(link: Link) -> bool:
    with spare_work():
        return examine(link, first_only=True).holds
    return False


def is_rounded_result(judgement: Judgement) -> bool:
    """Whether the decimals on a link's right were worked out, and not exactly."""
    claim = judgement.reading.claim if judgement.reading else None
    if claim and judgement.verdict.confirms and is_closed(claim.left, claim.right):
        with spare_work():
            return entries(claim.left) != entries(claim.right)
    return judgement.verdict is not Verdict.GIVEN


def examine(link: Link, *, first_only: bool = False, patiently: bool = False) -> Outcome:
    """A link holds if a plausible reading does, and fails only if the likeliest fails and no other holds.

    Most links that fail are never refuted, so their other readings get only a glance.
    """
    ranked = readings(link)
    outcome = _outcome(next(ranked))
    if outcome.holds or first_only:
        return outcome
    work, since = meter(), meter().spent
    was_cut, hurried = work.cut_short, False
    for reading in ranked:
        if isinstance(reading, Reading):
            outcome = _with_reading(outcome, reading)
        if outcome.holds:
            return outcome
        if hurried := not patiently and work.spent - since > GLANCE_STEPS:
            break
    if not patiently:
        hurried, work.cut_short = hurried or work.cut_short != was_cut, was_cut
    calculus = contains(link.left, "diff", "prime") or contains(link.right, "diff", "prime")
    obstructed = isinstance(outcome.finding, Open) and outcome.finding.code not in (
        "shape-clash",
        "other-reading",
    )
    if obstructed and not calculus and link.scope.definitions:
        plain = without_definitions(link)
        if isinstance(plain, Reading):
            outcome = _with_reading(outcome, plain)
    return replace(outcome, hurried=hurried and not outcome.holds)


def _with_reading(outcome: Outcome, reading: Reading) -> Outcome:
    if _is_clash(outcome) and not reading.doubt and not reading.choices.scalars and not reading.follows:
        return _outcome(reading)
    if not (holds_numerically(reading.claim) and (other := _outcome(reading)).holds):
        return outcome
    return Outcome(Open("other-reading", reading.doubt), reading) if reading.doubt else other


def _outcome(reading: Reading | Unresolved) -> Outcome:
    if isinstance(reading, Unresolved):
        return Outcome(Open(reading.code, reading.message), declared_at=reading.declared_at)
    return Outcome(decide(reading.claim), reading)


def _is_clash(outcome: Outcome) -> bool:
    return isinstance(outcome.finding, Open) and outcome.finding.code == "shape-clash"


def _is_sure_clash(link: Link, outcome: Outcome, setting: Setting) -> bool:
    """Books reuse letters, so a declaration far back may be of something else. So may a primed name."""
    primed = any("'" in name for name in free_names(link.left) | free_names(link.right))
    near = outcome.declared_at and not link.is_far(outcome.declared_at)
    latest = (group[0] for group in link.scope.definitions.values())
    equated = any(d.solved and d.body.op == "sym" and not link.is_far(d.line) for d in latest)  # "if n = m"
    return bool(near) and not (setting.blocked or setting.denied or primed or equated)


def judge_definition(link: Link, unresolved: Unresolved, setting: Setting) -> Judgement | None:
    """A definition claims nothing, but its shapes must fit."""
    judgement = judge(link, _outcome(unresolved), setting) if unresolved.code == "shape-clash" else None
    return judgement if judgement and judgement.verdict.refutes else None


def confirmed(found: Holds, reading: Reading | None) -> Judgement:
    verdict = Verdict.PROVED if found.proved else Verdict.TESTED
    if reading and reading.follows:
        return Judgement(
            verdict, "follows", f"follows from the equation on line {reading.follows.line}", reading
        )
    return Judgement(verdict, found.code, found.message, reading)


def refuted(
    fails: Fails, reading: Reading | None, evidence: str, repairs: tuple[Repair, ...] = ()
) -> Judgement:
    message = f"{fails.message}; {fails.true_if}" if fails.true_if else fails.message
    return Judgement(Verdict.REFUTED, fails.code, message, reading, fails.counterexample, repairs, evidence)


def judge(link: Link, outcome: Outcome, setting: Setting) -> Judgement:
    judgement = _judged(link, outcome, setting)
    if judgement.verdict.refutes and outcome.hurried:
        again = examine(link, patiently=True)
        return judgement if type(again.finding) is type(outcome.finding) else _judged(link, again, setting)
    return judgement


def _judged(link: Link, outcome: Outcome, setting: Setting) -> Judgement:
    finding, reading = outcome.finding, outcome.reading
    if isinstance(finding, Holds):
        everywhere = link.sign == "≠" and setting.asserted and not finding.proved
        if everywhere and reading and not never_equal(reading.claim):
            return unknown("sides-meet", "the sides differ in general, but may be equal somewhere", reading)
        return confirmed(finding, reading)
    if _is_clash(outcome) and _is_sure_clash(link, outcome, setting):
        return refuted(Fails(finding.code, finding.message), None, "the declared shapes clash")
    if finding.code == "no-such-entry" and not (setting.blocked or setting.denied):
        return refuted(Fails(finding.code, finding.message), None, "the size is declared")
    if setting.denied:
        return given("denied", "the text says that this is false")
    if setting.hedged and not link.is_plain_arithmetic and (is_closed(link.left) or is_closed(link.right)):
        return given(*TO_SOLVE)
    if setting.excuse and not (isinstance(finding, Fails) and link.is_plain_arithmetic):
        return given(*setting.excuse)
    if (
        finding.code == "nowhere-real"
        and reading
        and any(contains(t, "integral", "call") for t in (link.left, link.right))
    ):
        return unknown(
            "too-few-points",
            "its integrals or unspecified functions had no value where they were tried",
            reading,
        )
    if finding.code == "nowhere-real" and reading and not setting.blocked:
        repairs = find_repairs(reading.claim)
        if repairs and repairs[0].small:
            return refuted(
                Fails(finding.code, finding.message), reading, "one small edit makes it true", repairs
            )
    if isinstance(finding, Open) or reading is None:
        return unknown(finding.code, finding.message, reading)
    if setting.blocked:
        return unknown(*setting.blocked, reading)
    understood = understanding(link, reading, setting)
    if not understood.evidence and setting.hedged:
        return given(*TO_SOLVE)
    if not understood.evidence:
        return unknown(understood.code, understood.message, reading)
    return explained(
        finding,
        reading,
        understood.evidence,
        understood.repairs,
        described=_is_described(link, reading) and not setting.foreign,
    )


def _is_described(link: Link, reading: Reading) -> bool:
    """Whether the text nearby describes the matrices, so that a property it leaves out is missing."""
    for symbol in free_symbols(reading.claim.left, reading.claim.right):
        declared = link.scope.declarations.get(symbol.name)
        if symbol.shape and (
            link.is_far(declared[0].line) if declared else link.is_far(0) or "mathbf" not in symbol.name
        ):
            return False
    return True


def explained(
    fails: Fails, reading: Reading, evidence: str, repairs: tuple[Repair, ...], *, described: bool = False
) -> Judgement:
    """A refutation with its counterexample, unless it fails only where the text is silent or unread."""
    fails = diagnose(reading.claim, fails)
    if fails.only_for_unstated_domain:
        return unknown("unstated-domain", f"{fails.true_if}, which the text does not say", reading)
    if "one-hot" in fails.true_if and repairs and repairs[0].small and repairs[0].kind == "exponent":
        fails = replace(fails, true_if="")  # any lost square is true of zeros and ones
    if fails.true_if and (not described or "Sigma" in fails.true_if):
        return unknown("unstated-property", f"{fails.true_if}, which the text does not say", reading)
    return refuted(fails, reading, evidence, repairs)
