"""A second look at a link that stayed undecided: does one flipped sign make some reading of it true?

No unread fact, new meaning or missing assumption turns a plus into a minus, so this near miss
counts on any reading, and where other evidence would not.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from derive.engines import algebra as ordinary
from derive.engines import decide as chance
from derive.engines.budget import DECISION_STEPS, Exhausted
from derive.engines.diagnosis import diagnose
from derive.engines.findings import Fails, Finding, Holds, Repair
from derive.engines.repairs.search import Candidate, edits_of, not_ruled_out, verified
from derive.evaluate.screen import Screen
from derive.policy.judge import Judgement, refuted
from derive.reading.readings import Link, Reading, without_definitions
from derive.terms.claims import Claim
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import contains
from derive.terms.work import meter, metered, share

MAX_READINGS = 3
# Most links that get a second look have no flipped sign, and one that has shows it soon.
LOOK_STEPS, ALL_LOOKS_STEPS = 11_000, 20_000
_EVIDENCE = "one flipped sign makes it true"


def flipped_sign(link: Link) -> Judgement | None:
    signed = contains(link.left, "add", "neg") or contains(link.right, "add", "neg") or operators(link.left)
    if link.sign != "=" or not signed:
        return None
    candidates = list(_candidates(link))
    for reading in candidates:
        if meter().spent > ALL_LOOKS_STEPS:
            break
        claim = _plainly(reading)
        repairs = _briefly(_as_functions, claim)
        if reading.follows and any(_repeats(claim, repair) for repair in repairs):
            continue  # two equations of a system may well differ by a sign
        if repairs and isinstance(fails := ordinary.decide(claim), Fails):
            return _refuted(diagnose(claim, fails), reading, repairs)
    for reading in candidates[:1] + candidates[1:][-1:]:
        claim = reading.claim
        if not operators(claim.left, claim.right) or meter().spent > ALL_LOOKS_STEPS + LOOK_STEPS:
            continue
        with share(LOOK_STEPS):
            found = chance.decide(claim)
        if isinstance(found, Fails) and (repairs := _briefly(_by_meaning, claim)):
            return _refuted(chance.diagnose(claim, found), reading, repairs)
    return None


def _candidates(link: Link) -> Iterator[Reading]:
    yield from [reading for reading in link.tried if not reading.doubt][:MAX_READINGS]
    calculus = contains(link.left, "diff", "prime") or contains(link.right, "diff", "prime")
    if (link.tried or link.left.op not in ("sym", "call")) and not calculus:
        plain = without_definitions(link)
        if isinstance(plain, Reading) and all(plain.claim != reading.claim for reading in link.tried):
            yield plain


def _plainly(reading: Reading) -> Claim:
    """With probabilities as unspecified functions."""
    return replace(reading.claim, assumptions=replace(reading.claim.assumptions, laws=()))


def _briefly(look: Callable[[Claim], tuple[Repair, ...]], claim: Claim) -> tuple[Repair, ...]:
    with suppress(Exhausted), share(LOOK_STEPS):
        return look(claim)
    return ()


def _repeats(claim: Claim, repair: Repair) -> bool:
    sides = {repair.mended, claim.left if repair.side else claim.right}
    return any(set(condition.args) == sides for condition in claim.assumptions.conditions)


def _as_functions(claim: Claim) -> tuple[Repair, ...]:
    if contains(Term("row", (claim.left, claim.right)), "antiderivative", "argmax", "argmin"):
        return ()
    screen = Screen(claim)
    if screen.agrees(claim.left, claim.right) is not False:
        return ()
    flips = not_ruled_out(claim, screen, edits_of(claim, only=("sign",)))
    return _first_telling(
        claim, flips, lambda edited: bool(screen.agrees(edited.left, edited.right)), ordinary.decide
    )


def _by_meaning(claim: Claim) -> tuple[Repair, ...]:
    return _first_telling(claim, edits_of(claim, only=("sign",)), chance.holds_numerically, chance.decide)


def _first_telling(
    claim: Claim,
    flips: Iterable[Candidate],
    passes: Callable[[Claim], bool],
    decide: Callable[[Claim], Finding],
) -> tuple[Repair, ...]:
    def holds(edited: Claim) -> bool:
        with metered(DECISION_STEPS):  # so few edits pass the screen that each may have a full check
            return isinstance(decide(edited), Holds)

    for repair in verified(claim, flips, passes, holds):
        if repair.small:
            return (repair,)
    return ()


def _refuted(fails: Fails, reading: Reading, repairs: tuple[Repair, ...]) -> Judgement:
    return refuted(replace(fails, true_if=""), reading, _EVIDENCE, repairs)
