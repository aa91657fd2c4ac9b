"""The one function that makes a verdict, for links, arrows and the steps that fill a hole."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from derive.engines.budget import OVER_LIMIT, SECOND_LOOK_STEPS, allowance
from derive.engines.decide import diagnose
from derive.engines.findings import Fails, Finding, Holds, Open, Repair
from derive.policy import congruence, rules
from derive.policy.constancy import freezes_a_definition
from derive.policy.doubts import has_a_free_mean, is_no_identity, units_differ, vanishes_unsaid
from derive.policy.inquiry import Inquiry, Outcome
from derive.policy.rules import Answer, Rule
from derive.policy.verdicts import Verdict
from derive.reading.links import Link
from derive.reading.premises import Instance
from derive.reading.readings import Reading
from derive.reading.statistics.claims import customary
from derive.source import Edit
from derive.terms.printer import latex
from derive.terms.term import TooDeep
from derive.terms.work import Exhausted

# No point can show these.
_STRUCTURAL = ("shape-clash", "no-such-entry", "doubled-sign", "nowhere-real", "idle-index")


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    code: str
    message: str
    rule: Rule | None = None  # None if it holds, or if the work ran out
    reading: Reading | None = None
    counterexample: Mapping[str, str] | None = None
    repairs: tuple[Repair, ...] = ()
    edit: Edit | None = None
    argument: tuple[Instance, ...] = ()  # the earlier lines that confirm it, at the points where they do
    faulty: bool = False  # refuted, or meant as an identity and none: no step from it is confirmed
    as_written: Judgement | None = None  # if it was decided by what custom means by its names

    @property
    def as_definition(self) -> Judgement:
        """A name that custom has checked still takes its value, in doubt if that is wrong."""
        if self.as_written is None:
            return self
        verdict = Verdict.UNKNOWN if self.verdict.refutes else Verdict.GIVEN
        return replace(self.as_written, faulty=self.faulty, verdict=verdict)


Judge = Callable[[Link], Judgement]  # `judge`, or a cache in front of it


def judge(link: Link) -> Judgement:
    """A function of the link and its facts alone. Work that runs out neither confirms nor refutes."""
    try:
        judgement = Judgement(Verdict.UNKNOWN, OVER_LIMIT.code, OVER_LIMIT.message)
        with suppress(Exhausted), allowance():
            judgement = _by_the_table(Inquiry(link))
        with spare_work():
            judgement = _by_custom(link, judgement) or judgement
        for second_look in (_by_its_parts, _when_spelt_out):
            with spare_work(SECOND_LOOK_STEPS):
                judgement = second_look(link, judgement) or judgement
        return judgement
    except (TooDeep, RecursionError):
        return Judgement(Verdict.UNKNOWN, "over-limit", "the formula and its definitions nest too deeply")
    except Exception as error:  # a fault of ours in one link must not cost the verdicts on the others
        return _after_a_fault(error)


def _after_a_fault(error: Exception) -> Judgement:
    message = f"{type(error).__name__} while checking this link; please report it"
    return Judgement(Verdict.UNKNOWN, "internal-error", message)


def confirmation_of(finding: Finding) -> Verdict | None:
    """For a step that `derive docs` proposes. Caveats apply once it is in the text, and judged as a link."""
    return _confirmed(Outcome(finding)).verdict if isinstance(finding, Holds) else None


@contextmanager
def spare_work(steps: int | None = None) -> Iterator[None]:
    """Work that no verdict waits on, and that is dropped if it runs out."""
    with suppress(Exhausted, TooDeep, RecursionError), allowance(steps):
        yield


def _by_the_table(inquiry: Inquiry) -> Judgement:
    """In each stage of the table, the first rule that applies counts."""
    if settled := _first(rules.FORM, inquiry):
        return settled
    unread = _first([rules.UNREAD], inquiry)
    if not unread and (held := inquiry.confirmation):
        return _first(rules.CAVEATS, inquiry) or _confirmed(held)
    bar = _first(rules.BARS, inquiry)
    doubt = bar or _first(rules.DOUBTS, inquiry)
    inquiry.is_doubted = doubt is not None
    evidence = (*rules.DIRECT_EVIDENCE, *(() if doubt else rules.CONTEXT_EVIDENCE))
    refuted = None if bar else _refuted(inquiry, [rules.DOUBLED_SIGN] if unread else evidence)
    if refuted and not (doubt := _first(rules.OBJECTIONS, inquiry)):
        return refuted
    if settled := unread or (bar if bar and bar.verdict is Verdict.GIVEN else None):
        return settled
    last = _first(rules.SUPPLIED, inquiry) or doubt or _first(rules.OPEN, inquiry)
    assert last
    examined = inquiry.own if inquiry.tried else None
    return (
        replace(
            last, reading=examined.reading, faulty=last.verdict is Verdict.UNKNOWN and is_no_identity(inquiry)
        )
        if examined
        else last
    )


def _is_left_open(link: Link, judgement: Judgement) -> bool:
    """Whether it is undecided, or was taken as given only for want of a decision."""
    if judgement.verdict is Verdict.UNKNOWN:
        return judgement.rule not in rules.CAVEATS and not link.has_unrelated_sides
    is_supplied = judgement.verdict is Verdict.GIVEN and judgement.rule in rules.SUPPLIED
    return is_supplied and not (link.repeats or link.has_unrelated_sides)


def _by_custom(link: Link, written: Judgement) -> Judgement | None:
    """A line such as `x̄ = 29.5` after a list of data is a claim. It must fail under every convention."""
    # A formula for `I(θ)` from an earlier section is about another law.
    used = written.reading.resolved.used if written.reading else ()
    is_refuted = written.verdict.refutes and all(map(link.facts.in_scope, used))
    is_refuted = is_refuted and not (written.reading and has_a_free_mean(written.reading))
    if written.verdict.confirms or is_refuted or not (custom := customary(link)):
        return None
    inquiries = [Inquiry(one) for one in (*custom.likely, *custom.rivals)]
    for inquiry in inquiries[: len(custom.likely)]:
        if inquiry.confirmation and not _first(rules.CAVEATS, inquiry):
            if any(Inquiry(one).failing for one in (*custom.provisos, *custom.needs)):
                return None
            if any(Inquiry(one).confirmation for one in custom.bars):
                return None
            found = _confirmed(inquiry.confirmation)
            return replace(found, message=f"by {custom.meaning}: {found.message}", as_written=written)
    is_sure = custom.is_sure and all(Inquiry(one).confirmation for one in custom.provisos)
    is_hidden = custom.is_claim and bool(custom.likely) and written.verdict is Verdict.GIVEN
    if not (is_sure or is_hidden) or not all(inquiry.failing for inquiry in inquiries):
        return None
    if not is_sure and (unsure := _first([rules.UNSURE_CUSTOM], inquiries[0])):
        message = f"it does not follow by {custom.meaning}, and {unsure.message}"
        return replace(unsure, message=message, as_written=written)
    found = _by_the_table(inquiries[0])
    if not found.verdict.refutes:
        return None
    # Only what the author wrote can be mended.
    repairs = tuple(one for one in found.repairs if one.side and inquiries[0].link.right is link.right)
    message = f"by {custom.meaning}, {found.message}"
    return replace(found, message=message, repairs=repairs if link.sides else (), as_written=written)


def _by_its_parts(link: Link, whole: Judgement) -> Judgement | None:
    """An undecided link is judged again by the parts in which its sides differ."""
    if not _is_left_open(link, whole) or not (named := congruence.worth_taking_apart(link, whole.code)):
        return None
    if held := congruence.confirmation(named, _without_caveat):
        is_doubtful = units_differ(Inquiry(link)) or freezes_a_definition(link, held.reading)
        return None if is_doubtful else _confirmed(held)
    part = congruence.rewritten_part(named) if whole.verdict is Verdict.UNKNOWN else None
    found = _by_the_table(Inquiry(part)) if part else None
    if not (part and found and found.repairs and congruence.is_slip(part, found.repairs[0])):
        return None
    step, mended = f"{latex(part.left)} = {latex(part.right)}", latex(found.repairs[0].mended)
    return replace(
        found, message=f"it rewrites {step}, and {found.message}; did you mean {mended}?", repairs=()
    )


def _without_caveat(link: Link) -> Outcome | None:
    inquiry = Inquiry(link)
    return inquiry.confirmation if inquiry.confirmation and not _first(rules.CAVEATS, inquiry) else None


def _when_spelt_out(link: Link, written: Judgement) -> Judgement | None:
    """An undecided link is judged again with its expectations and densities as finite sums."""
    is_doubted = written.verdict.confirms and link.holds_a_policy_fixed
    if not ((is_doubted or _is_left_open(link, written)) and link.may_be_spelt_out):
        return None
    from derive.policy.measures import Measured, in_the_authors_terms

    inquiry = Measured(link)
    if is_doubted:
        return _first([rules.MOVES_WITH_A_POLICY], inquiry)
    if held := inquiry.confirmation:
        # That a score has mean 0 is no accident.
        caveats = (rule for rule in rules.CAVEATS if rule.applies is not vanishes_unsaid)
        return None if _first(caveats, inquiry) else _confirmed(in_the_authors_terms(held))
    if not inquiry.own.reading or _first((*rules.BARS, *rules.DOUBTS), inquiry):
        return None
    refuted = _refuted(inquiry, [rules.SPELT_MISS])
    if not refuted or _first(rules.OBJECTIONS, inquiry):
        return None
    if (repair := refuted.repairs[0]).kind == "direction":
        return refuted
    # An edit to the text is checked under the ordinary reading, so this one is only suggested.
    message = f"{refuted.message}; did you mean {latex(repair.new)} for {latex(repair.old)}?"
    return replace(refuted, message=message, repairs=())


def _first(stage: Iterable[Rule], inquiry: Inquiry) -> Judgement | None:
    for rule in stage:
        answer: Answer = rule.applies(inquiry)
        if isinstance(answer, Open):
            return Judgement(rule.verdict, answer.code, answer.message, rule)
        if answer:
            return Judgement(rule.verdict, rule.code, answer if isinstance(answer, str) else rule.why, rule)
    return None


def _confirmed(outcome: Outcome) -> Judgement:
    found, reading = outcome.finding, outcome.reading
    assert isinstance(found, Holds)
    verdict = Verdict.PROVED if found.proved else Verdict.TESTED
    unsure = [reading.follows, *(d for d in reading.resolved.used if d.doubtful)] if reading else []
    if not outcome.argument and (premise := next(filter(None, unsure), None)):
        source = f"the equation on line {premise.line}" if premise.line else "what its names mean by custom"
        found = replace(found, code="follows", message=f"follows from {source}")
    return Judgement(verdict, found.code, found.message, reading=reading, argument=outcome.argument)


def _refuted(inquiry: Inquiry, stage: Iterable[Rule]) -> Judgement | None:
    for rule in stage:
        outcome = rule.applies(inquiry)
        if not (isinstance(outcome, Outcome) and isinstance(fails := outcome.finding, Fails)):
            continue
        if outcome.reading and fails.code not in _STRUCTURAL and not outcome.diagnosed:
            # Nothing that the diagnosis could find would excuse a slip of the pen.
            with spare_work() if outcome.mechanical and fails.witness else allowance():
                fails = diagnose(outcome.reading.claim, fails)
        if not fails.witness and fails.code not in _STRUCTURAL:
            continue
        inquiry.refutation = replace(outcome, finding=fails)
        message = f"{fails.message}; {fails.true_if}" if fails.true_if else fails.message
        details = outcome.reading, fails.counterexample, outcome.repairs, outcome.edit
        return Judgement(Verdict.REFUTED, fails.code, message, rule, *details, faulty=True)
    return None
