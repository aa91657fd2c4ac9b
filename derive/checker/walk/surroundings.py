"""What the words and signs around a link say of it."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.checker.walk.cases import Case, is_joint
from derive.checker.walk.memory import Memory
from derive.checker.walk.sides import Side
from derive.engines.decimals import figure
from derive.policy.evidence import Setting
from derive.policy.judge import TO_SOLVE
from derive.reading.definitions import is_closed, is_zero, meanings
from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement
from derive.reading.readings import Link
from derive.terms.build import sym
from derive.terms.walk import contains, free_names, subterms

if TYPE_CHECKING:
    from derive.checker.walk.progress import Progress

Reason = tuple[str, str]

_SPAN_OF_NUMBERS = re.compile(r"([0-9]{1,9})[-\u2013]([0-9]{1,9})")

IN_STEP = ("equation-in-step", "an equation in a chain of steps; the arrow is what is checked")
# Why it cannot be refuted
UNREAD_CASE = (
    "unread-condition",
    "it stands under a condition in words, which was not read; write it as a formula",
)
_IN_CODE = ("in-code", "maths in code is confirmed where it holds, and is never refuted")
_OTHER_ARITHMETIC = ("other-arithmetic", "the text speaks of an arithmetic other than that of the reals")
_APPROXIMATE = ("approximation", "the text calls this an approximation")
_UNNORMALISED = ("up-to-a-constant", "the text says that it holds up to a constant")
_LEFT_IN_WORDS = ("unclear-left-side", "words stand before this sign, and may be its left side")
_UNITS_DIFFER = ("unit-conversion", "the sides are in different units")
_NO_CALCULATION = ("no-calculation", "two plain numbers, with nothing worked out")
_COMPLEX = ("other-arithmetic", "i may be the imaginary unit here, and only real numbers are compared")
_QUIZ = ("question", "the text asks whether this is true")
_TWO_WORDS = ("no-calculation", "two names, with nothing worked out")
_RANGE = ("range", "this may be a range, such as pages 3-5, and no subtraction")
_RESTRICTED = (
    "unread-condition",
    "the text gives a symbol a property that was not read; write it as a formula",
)
_MIXED_BASES = ("log-base", "this section uses another base for its logarithms; write the base")


def setting_of(statement: Statement, case: Case) -> Setting:
    """What the sentence alone says."""
    before, lead, after = statement.before, statement.lead, statement.after
    whole = f"{before} {cues.FORMULA} {after}"
    clause = after.split(cues.FORMULA)[0]
    return Setting(
        excuse=_excuse(statement, clause),
        blocked=_block(statement, clause, case),
        denied=cues.has("negate", before)
        or cues.has("negate", clause)
        or any(mark in clause for mark in "✗❌"),
        asserted=(cues.has("always", before) and not cues.ends_with("leans", lead))
        or cues.starts_with("always", clause),
        derived=cues.has("derive", before if cues.is_only("and", lead) else lead),
        hedged=(
            hedged := cues.has("maybe-solve", _introduction(statement))
            and not cues.starts_with("always", before)
        ),
        leans=hedged or cues.has("leans", whole),
        bare=not any(map(str.isalpha, whole)),
    )


def _introduction(statement: Statement) -> str:
    """A cue covers the formula that it leads to, and those that go on from it."""
    lead = statement.lead
    return statement.before if is_joint(lead.replace(cues.FORMULA, "")) or cues.has("derive", lead) else lead


def _excuse(statement: Statement, clause: str) -> Reason | None:
    if statement.arrow or statement.leads_on:
        return IN_STEP
    if cues.starts_with("always", statement.before):
        return None
    asked = statement.after.rstrip().endswith(("?", "？")) and not statement.after.rstrip().endswith(
        ("??", "?!")
    )
    solved = cues.has("solve", _introduction(statement)) or cues.starts_with("solve", clause)
    return TO_SOLVE if asked or solved or cues.starts_with("only", clause) else None


def _block(statement: Statement, clause: str, case: Case) -> Reason | None:
    before = statement.before
    if statement.chain.code:
        return _IN_CODE
    if cues.has("other-arithmetic", f"{before} {clause}"):
        return _OTHER_ARITHMETIC
    if not case.read and (cues.has("suppose", before) or cues.starts_with("suppose", clause)):
        return UNREAD_CASE
    if cues.has("unnormalised", f"{before} {clause}"):
        return _UNNORMALISED
    return _APPROXIMATE if cues.has("approximate", before) and not cues.has("always", before) else None


def setting_of_chain(memory: Memory, statement: Statement, sides: list[Side | None], case: Case) -> Setting:
    setting = replace(setting_of(statement, case), foreign=memory.foreign)
    if (
        memory.lone_link
        and setting.bare
        and not any(is_closed(side.term) for side in sides if side and side.term)
    ):
        setting = replace(setting, asserted=True)
    if setting.blocked is UNREAD_CASE and memory.described:
        setting = replace(setting, blocked=None, leans=True)
    return replace(setting, blocked=_QUIZ) if memory.quiz else setting


def setting_of_link(progress: Progress, position: int, link: Link) -> Setting:
    setting, first = progress.setting, progress.opens(position)
    blocked, leans = setting.blocked, setting.leans or bool(progress.chain.signs[position].reason)
    hedged = setting.hedged and not contains(link.left, "diff", "prime") and (first or is_closed(link.right))
    if setting.hedged and not hedged:
        leans = bool(progress.chain.signs[position].reason) or cues.has("leans", progress.statement.before)
    if len(progress.chain.signs) == 1 and _is_solved_next(progress.statement, link):
        hedged = leans = True
    if blocked is UNREAD_CASE and not first and not is_closed(link.right):
        blocked, leans = None, True
    if blocked in (UNREAD_CASE, _APPROXIMATE) and link.is_plain_arithmetic:
        blocked = None
    return replace(
        setting,
        excuse=_excuse_of_link(progress, position, link),
        blocked=_block_of_link(progress, position, link) or blocked,
        derived=setting.derived or not first or progress.statement.arrow is not None,
        hedged=hedged,
        leans=leans,
    )


def _is_solved_next(statement: Statement, link: Link) -> bool:
    """As in `12q = 300 + 7q, so q = 60`."""
    clause, formula, _ = statement.after.partition(cues.FORMULA)
    if not formula or not cues.is_only("derive", clause) or link.left.op == "sym":
        return False
    works_out = contains(link.left, "diff", "prime", "integral", "sum", "limit", "call")
    names = free_names(link.left) | free_names(link.right)
    return not works_out and len(names) == 1 and not names & link.scope.definitions.keys()


def _excuse_of_link(progress: Progress, position: int, link: Link) -> Reason | None:
    """A cue covers the equation that it introduces, and never the working out of a derivative."""
    last = position == len(progress.chain.signs) - 1
    opening = progress.memory.opening if progress.continued else progress.term(0)
    slope = opening is not None and (contains(opening, "diff", "prime") or "'" in opening.name)
    for_all = cues.starts_with("always", progress.statement.before)
    if last and slope and link.sign == "=" and is_zero(link.right) and not for_all:
        return progress.setting.excuse or TO_SOLVE
    if progress.opens(position):
        works_out = contains(link.left, "diff", "prime") and not (last and progress.statement.leads_on)
        return None if works_out else progress.setting.excuse
    return (
        progress.setting.excuse if last and (is_closed(link.right) or progress.statement.leads_on) else None
    )


def _block_of_link(progress: Progress, position: int, link: Link) -> Reason | None:
    units = {
        side.unit.lower().rstrip("s")
        for side in progress.sides[position : position + 2]
        if side and side.unit
    }
    worded = any(map(str.isalpha, progress.statement.lead))
    settled = progress.memory.scope.log_base
    if len(units) > 1:
        return _UNITS_DIFFER
    if progress.continued and not position and not progress.chain.display and worded:
        return _LEFT_IN_WORDS
    starts = (progress.opens(position) and link.sign == "=") or (
        progress.continued and not position and link.sign == "≠"
    )
    if starts and figure(link.left) and figure(link.right):
        return None if progress.memory.lone_link and progress.setting.bare else _NO_CALCULATION
    if progress.chain.typed and worded and _is_two_words(progress, position):
        return _TWO_WORDS
    if _may_be_complex(link):
        return _COMPLEX
    if (
        (units or not progress.setting.bare)
        and progress.chain.typed
        and _may_be_range(progress, position, link)
    ):
        return _RANGE
    undefined = (free_names(link.left) | free_names(link.right)) - link.scope.definitions.keys()
    lines = map(progress.memory.restricted.get, undefined)
    if any(line and not link.is_far(line) for line in lines):
        return _RESTRICTED
    mixed = progress.base and settled and progress.base is not settled and not progress.base_is_stated
    return _MIXED_BASES if mixed else None


def _written(progress: Progress, position: int) -> str:
    side = progress.sides[position]
    return progress.memory.source[side.node.span] if side else ""


def _is_two_words(progress: Progress, position: int) -> bool:
    """`nx = ny`, but not `AB = BA`."""
    left, right = _written(progress, position), _written(progress, position + 1)
    words = all(len(side) > 1 and side.isalpha() and side.islower() for side in (left, right))
    return words and sorted(left) != sorted(right)


def _may_be_range(progress: Progress, position: int, link: Link) -> bool:
    ends = _SPAN_OF_NUMBERS.fullmatch(_written(progress, position))
    return bool(ends and int(ends[1]) < int(ends[2]) and link.right.op != "neg")


def _may_be_complex(link: Link) -> bool:
    """Whether a free `i` indexes nothing, and has no meaning."""
    scope, unit = link.scope, sym("i")
    if "i" not in free_names(link.left) | free_names(link.right):
        return False
    indexes = any(
        part.op in ("sym", "entry") and "i" in free_names(part) - {part.name}
        for part in subterms(link.left, link.right)
    )
    return not (indexes or "i" in scope.domains or "i" in scope.ranges or meanings(scope, unit))
