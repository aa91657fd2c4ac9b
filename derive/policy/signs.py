"""A second look at a link that stayed undecided: does one flipped sign make some reading of it true?

No unread fact, new meaning or missing assumption turns a plus into a minus, so this near miss
counts on any reading, and where other evidence would not.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.engines import algebra as ordinary
from derive.engines import decide as chance
from derive.engines.diagnosis import diagnose
from derive.engines.findings import Fails, Repair
from derive.engines.repairs.search import find_repairs
from derive.policy.judge import Judgement, refuted
from derive.reading.readings import Link, Reading, without_definitions
from derive.terms.claims import Claim
from derive.terms.probability import operators
from derive.terms.walk import contains
from derive.terms.work import meter

MAX_READINGS = 3
# Most links that get a second look have no flipped sign, and one that has shows it soon.
ALL_LOOKS_STEPS = 20_000
_EVIDENCE = "one flipped sign makes it true"


def flipped_sign(link: Link) -> Judgement | None:
    signed = contains(link.left, "add", "neg") or contains(link.right, "add", "neg") or operators(link.left)
    if link.sign != "=" or not signed:
        return None
    candidates = list(_candidates(link))
    for reading in candidates:
        if meter().spent > ALL_LOOKS_STEPS:
            break
        claim = reading.claim
        repairs = tuple(r for r in find_repairs(claim) if r.small and r.kind == "sign")
        if reading.follows and any(_repeats(claim, repair) for repair in repairs):
            continue  # two equations of a system may well differ by a sign
        if repairs and isinstance(fails := chance.decide(claim), Fails):
            return _refuted(chance.diagnose(claim, fails), reading, repairs)
        if repairs and isinstance(fails := ordinary.decide(_plainly(reading)), Fails):
            return _refuted(diagnose(_plainly(reading), fails), reading, repairs)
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


def _repeats(claim: Claim, repair: Repair) -> bool:
    sides = {repair.mended, claim.left if repair.side else claim.right}
    return any(set(condition.args) == sides for condition in claim.assumptions.conditions)


def _refuted(fails: Fails, reading: Reading, repairs: tuple[Repair, ...]) -> Judgement:
    return refuted(replace(fails, true_if=""), reading, _EVIDENCE, repairs)
