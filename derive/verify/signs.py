"""A second look at a link that stayed undecided: does one flipped sign make some reading of it true?

No unread fact, new meaning or missing assumption turns a plus into a minus, so this near miss
counts on any reading, and where other evidence would not.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.evaluate.screen import Screen
from derive.reading.readings import Link, Reading, without_definitions
from derive.terms.chance import operators
from derive.terms.claims import Claim
from derive.terms.term import Term
from derive.terms.walk import contains
from derive.verify import decide as ordinary
from derive.verify.chance import deciding as chance
from derive.verify.findings import Fails, Holds, Repair
from derive.verify.judge import Judgement, refuted
from derive.verify.repairs import edits_of, search

MAX_READINGS = 4
_EVIDENCE = "one flipped sign makes it true"


def flipped_sign(link: Link) -> Judgement | None:
    if link.sign != "=" or not (contains(link.left, "add", "neg") or contains(link.right, "add", "neg")):
        return None
    for reading in _candidates(link):
        claim = replace(reading.claim, assumptions=replace(reading.claim.assumptions, laws=()))
        repairs = _as_functions(claim)
        if reading.follows and any(_repeats(claim, repair) for repair in repairs):
            continue  # two equations of a system may well differ by a sign
        if repairs and isinstance(fails := ordinary.decide(claim), Fails):
            return _refuted(ordinary.diagnose(claim, fails), reading, repairs)
    reading = link.tried[0] if link.tried else None
    if (
        reading
        and operators(reading.claim.left, reading.claim.right)
        and (repairs := _by_meaning(reading.claim))
    ):
        fails = chance.decide(reading.claim)
        return (
            _refuted(chance.diagnose(reading.claim, fails), reading, repairs)
            if isinstance(fails, Fails)
            else None
        )
    return None


def _candidates(link: Link) -> Iterator[Reading]:
    yield from [reading for reading in link.tried if not reading.doubt][:MAX_READINGS]
    if (link.tried or (not operators(link.left) and link.left.op not in ("sym", "call"))) and not any(
        contains(side, "diff", "prime") for side in (link.left, link.right)
    ):
        plain = without_definitions(link)
        if isinstance(plain, Reading) and all(plain.claim != reading.claim for reading in link.tried):
            yield plain


def _repeats(claim: Claim, repair: Repair) -> bool:
    sides = {repair.mended, claim.left if repair.side else claim.right}
    return any(set(condition.args) == sides for condition in claim.assumptions.conditions)


def _as_functions(claim: Claim) -> tuple[Repair, ...]:
    if contains(Term("row", (claim.left, claim.right)), "antiderivative", "argmax", "argmin"):
        return ()
    screen = Screen(claim)
    if screen.agrees(claim.left, claim.right) is not False:
        return ()
    found = search(
        claim,
        edits_of(claim, only=("sign",)),
        lambda edited: bool(screen.agrees(edited.left, edited.right)),
        lambda edited: isinstance(ordinary.decide(edited), Holds),
    )
    return tuple(repair for repair in found if repair.telling)


def _by_meaning(claim: Claim) -> tuple[Repair, ...]:
    found = search(
        claim,
        edits_of(claim, only=("sign",)),
        chance.holds_numerically,
        lambda edited: isinstance(chance.decide(edited), Holds),
    )
    return tuple(repair for repair in found if repair.telling)


def _refuted(fails: Fails, reading: Reading, repairs: tuple[Repair, ...]) -> Judgement:
    return refuted(replace(fails, true_if=""), reading, _EVIDENCE, repairs)
