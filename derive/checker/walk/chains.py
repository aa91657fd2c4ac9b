"""Gives each link of one chain its verdict."""

from __future__ import annotations

from dataclasses import replace

from derive.checker.walk import heads, hindsight, recording, steps
from derive.checker.walk.cases import INEQUALITIES, Case
from derive.checker.walk.links import Checked, base_of_chain, link_of, varying_in
from derive.checker.walk.memory import Memory
from derive.checker.walk.progress import Progress
from derive.checker.walk.sides import Side
from derive.checker.walk.slips import mended_link
from derive.checker.walk.surroundings import IN_STEP, UNREAD_CASE, setting_of_chain, setting_of_link
from derive.engines.decimals import figure
from derive.notation.syntax import Sign
from derive.notation.vocabulary import LINKS
from derive.policy.evidence import Setting
from derive.policy.judge import (
    TO_SOLVE,
    Judgement,
    examine,
    given,
    is_rounded_result,
    judge,
    spare_work,
    unknown,
    within_budget,
)
from derive.policy.signs import flipped_sign
from derive.reading.definitions import forget, is_closed, is_value, is_zero, meanings
from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement
from derive.reading.readings import Link, Reading, under_equation
from derive.reading.shorthands import differentiated_name
from derive.reading.written.builtins import own_version
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names

_DEFINING = (":=", "=:", "←", "!=")
_WORTH_A_SECOND_LOOK = frozenset(
    {
        "not-an-identity",
        "unrelated-symbols",
        "unsupported",
        "undefined-quantity",
        "over-limit",
    }
    | {"unstated-domain", "unstated-property", "unread-condition", "approximation", "unbound-index"}
    | {"definition", "assumption", "shape-unclear", "too-few-points", "no-convergence", "unsampled-condition"}
    | {"earlier-value", "equation-to-solve"}
)
_ASSUMPTION = given("assumption", "an assumption")
_SETS_VALUE = given("value", "an equation that fixes a value")


def check_chain(memory: Memory, statement: Statement, sides: list[Side | None], case: Case) -> list[Checked]:
    setting = setting_of_chain(memory, statement, sides, case)
    progress = Progress(memory, statement, sides, case, setting, *base_of_chain(memory, sides, case))
    for position, sign in enumerate(statement.chain.signs):
        if sign.text in LINKS:
            progress.checked[position] = _check(progress, position, sign)
    with spare_work():
        hindsight.find_sandwiches(progress)
    if progress.counts:
        recording.record(progress)
        with spare_work():
            hindsight.compare_with_theorem(progress)
    return list(progress.checked.values())


def _check(progress: Progress, position: int, sign: Sign) -> Checked:
    memory, (left, right) = progress.memory, progress.sides[position : position + 2]
    extent = sign.span
    for side in filter(None, (None if progress.continued and not position else left, right)):
        extent = extent.through(side.node.span)
    if left is None and right and sign.text == "=" and _is_named_in_words(progress):
        return Checked(sign, extent, heads.DEFINITION)
    if left is None or right is None:
        return Checked(sign, extent, unknown("unreadable", "this sign has only one side"), token=sign.span)
    if left.term is None or right.term is None:
        return replace(_unread(progress, position, sign, left, right), extent=extent)
    if sign.text in ("=d", "=?"):
        return Checked(sign, extent, unknown("unsupported", "this sign claims no plain equality"))
    if sign.text == ":=" and not any(heads.is_name(memory, term, None) for term in (left.term, right.term)):
        # Between two expressions, ≡ claims an identity and ≐ a rounded value.
        sign = replace(sign, text="≈" if is_closed(left.term) and is_closed(right.term) else "=")
    link = link_of(
        memory, left, "=" if sign.text in _DEFINING else sign.text, right, progress.case, progress.base
    )
    if sign.text == "∝":
        link = replace(link, varying=varying_in(progress.term(0), right.term))
    memory.note_decimals(left.term, worked_out=False)
    judgement = within_budget(lambda: _judge(progress, position, sign, link))
    if judgement.code in _WORTH_A_SECOND_LOOK and not progress.setting.denied:
        judgement = _looked_at_again(progress, position, link, judgement)
    if judgement.code == "unclear-left-side" and sign.text == "=" and _is_named_in_words(progress):
        judgement = heads.DEFINITION
    if (left.reader.guesses or right.reader.guesses) and judgement.verdict.refutes:
        judgement = unknown(
            "unknown-command", "part of it, such as an undefined command, was read by a guess"
        )

    memory.note_decimals(right.term, worked_out=is_rounded_result(judgement))
    recording.settle_layout(memory, judgement)
    return Checked(sign, extent, judgement, (left, right), link)


def _is_named_in_words(progress: Progress) -> bool:
    """As in `RMSE $= ...$`."""
    words = progress.statement.lead.split()
    return bool(words) and words[-1].isupper() and words[-1].strip("*").isalnum()


def _looked_at_again(progress: Progress, position: int, link: Link, judgement: Judgement) -> Judgement:
    setting = setting_of_link(progress, position, link)
    defined = progress.defined.get(position)
    if setting.excuse is TO_SOLVE and not progress.statement.lead.strip() and not defined:
        # A later row of a calculation must still follow from the row before.
        link = replace(link, tried=[reading for reading in link.tried if reading.follows][:1])
        setting = replace(setting, excuse=None if link.tried else TO_SOLVE)
    elif setting.excuse is TO_SOLVE and min(len(free_names(link.left)), len(free_names(link.right))) > 2:
        setting = replace(
            setting, excuse=None
        )  # with so many symbols on both sides, it is hardly to be solved
    previous = progress.memory.previous
    if (
        defined
        and previous
        and not link.tried
        and free_names(link.left) & free_names(Term("row", (previous.left, previous.right)))
    ):
        with spare_work():
            reading = under_equation(link, previous)
            link = replace(link, tried=[reading] if isinstance(reading, Reading) else [])
    if setting.excuse or (setting.blocked and setting.blocked[0] not in _WORTH_A_SECOND_LOOK):
        return judgement
    if (
        defined
        and cues.has("define", progress.statement.lead)
        and not (setting.derived or operators(link.left))
    ):
        return judgement
    if defined and defined.solved and not setting.derived and heads.may_join_a_system(link):
        return judgement
    again = within_budget(lambda: flipped_sign(link) or judgement)
    if not again.verdict.refutes:
        return judgement
    if defined:
        progress.memory.scope = forget(progress.memory.scope, [progress.defined.pop(position)])
    return again


def _unread(progress: Progress, position: int, sign: Sign, left: Side, right: Side) -> Checked:
    memory, problem = progress.memory, left.problem or right.problem
    assert problem
    head = (
        left.term
        if left.term and progress.opens(position) and heads.is_name(memory, left.term, None)
        else None
    )
    earlier = meanings(memory.scope, head) if head else []
    defines = sign.text in _DEFINING or (
        head and sign.text == "=" and (not earlier or problem.code == "listing")
    )
    if defines and not (left.is_unreadable or right.is_unreadable):
        return Checked(sign, sign.span, heads.DEFINITION)
    if progress.counts and problem.code != "hole":
        memory.scope = forget(memory.scope, list(filter(is_value, earlier)))
    if not progress.setting.blocked and (mended := mended_link(memory, left, sign, right, progress.case)):
        return mended
    return Checked(sign, sign.span, unknown(problem.code, problem.message), token=problem.span)


def _judge(progress: Progress, position: int, sign: Sign, link: Link) -> Judgement:
    memory, statement = progress.memory, progress.statement
    if sign.text in _DEFINING:
        return _defining(progress, position, sign, link)
    if statement.arrow and position == 0 and _works_out_a_number(link):
        return judge(link, examine(link), setting_of_link(progress, position, link))
    if statement.arrow and position == 0 and not contains(link.left, "diff", "prime"):
        if heads.is_name(memory, link.left, link.right) and link.left.name not in free_names(link.right):
            progress.define(position, link, solved=True)
        return given(*IN_STEP)
    setting = setting_of_link(progress, position, link)
    if link.sign in "=≈" and _has_name_on_left(progress, position, link):
        return _named(progress, position, link, setting)
    if setting.excuse and not memory.in_theorem:
        # An equation that the proof solves does not hold merely because the theorem names its root.
        link = replace(link, scope=forget(link.scope, memory.open_goals()))
    outcome = examine(link)
    own = own_version(link.left) if progress.opens(position) and link.sign == "=" else None
    if own and own.args[0].op == "sym" and not outcome.holds and cues.has("define", statement.lead):
        progress.define(position, replace(link, left=own))
        return heads.REDEFINITION
    may_follow = link.sign == "=" and progress.opens(position) and not outcome.holds
    if may_follow and (step := steps.implied(memory, statement, link, setting)):
        return step
    return _unless_given(progress, position, link, setting, judge(link, outcome, setting))


def _works_out_a_number(link: Link) -> bool:
    """`⇒ 0 = 1` and `⇒ 4 + 1 = 0` end a proof by contradiction, and are no calculations."""
    return link.sign in "=≈" and link.is_plain_arithmetic and not (figure(link.left) or is_zero(link.right))


def _has_name_on_left(progress: Progress, position: int, link: Link) -> bool:
    """Later in a chain only a term with no meaning yet is a name, as `E[X]` is in `μ = E[X] = 3`."""
    left, right = link.left, link.right
    if not heads.is_name(progress.memory, left, right):
        return False
    known = meanings(link.scope, left)
    if progress.opens(position):
        return link.sign == "=" or (is_closed(right) and not known)
    same_function = left.op == right.op == "call" and left.name == right.name
    if same_function or left.op == "pow" or any(found.section == link.scope.section for found in known):
        return False
    return progress.comes_after_given(position) or bool(operators(left) and is_closed(right))


def _defining(progress: Progress, position: int, sign: Sign, link: Link) -> Judgement:
    if sign.text == "!=":
        return given(*TO_SOLVE)
    named = heads.is_name(progress.memory, link.left, None)
    if sign.text == "=:" or (sign.text == ":=" and not named):
        link = replace(link, left=link.right, right=link.left)
    if sign.text == "←" or (link.left.op == "sym" and link.left.name in free_names(link.right)):
        progress.updated = link.left
        return heads.UPDATE
    if heads.is_name(progress.memory, link.left, None):
        progress.define(position, link)
    return heads.DEFINITION


def _named(progress: Progress, position: int, link: Link, setting: Setting) -> Judgement:
    memory, statement = progress.memory, progress.statement
    if link.right.op == "diff" and link.right.args[1] is differentiated_name(link.left):
        memory.loss = link.right.args[0]
        return heads.DEFINITION
    known, solves = meanings(link.scope, link.left), steps.solves(memory, statement, link.left)
    is_new = progress.opens(position) and not operators(link.left) and all(found.solved for found in known)
    if is_new and (step := steps.implied(memory, statement, link, setting)):
        if step.verdict.confirms and link.left.name not in free_names(link.right):
            progress.define(position, link, solved=solves)
        return step
    if not memory.in_theorem and (goals := [found for found in known if found in memory.goals]):
        # A proof must not be confirmed by the theorem that it is to prove.
        memory.scope = forget(memory.scope, goals)
        link = replace(link, scope=forget(link.scope, goals))
    named = heads.naming(link, statement, setting)
    if named.judgement is heads.UPDATE:
        progress.updated = link.left
    elif named.defines:
        progress.define(
            position, link, solved=named.solved or solves or statement.leads_on, doubtful=named.doubtful
        )
    return named.judgement


def _unless_given(
    progress: Progress, position: int, link: Link, setting: Setting, judgement: Judgement
) -> Judgement:
    """An undecided link that nothing derives is an assumption, or fixes the value of something undefined."""
    lead, first = progress.statement.lead, progress.opens(position)
    stated = first and not setting.derived
    if judgement.code == UNREAD_CASE[0] and stated:
        return _ASSUMPTION
    if judgement.code not in ("not-an-identity", "unrelated-symbols") or setting.asserted:
        return judgement
    if (stated and cues.has("assume", lead)) or (first and cues.ends_with("define", lead)):
        return _ASSUMPTION
    if link.sign in INEQUALITIES:
        return _ASSUMPTION if stated and not progress.chain.display else judgement
    worked_out = contains(link.left, "diff", "prime", "integral", "sum", "limit")
    if worked_out or not (first or progress.comes_after_given(position)):
        return judgement
    if is_closed(link.right) and not (first and setting.bare and len(progress.chain.signs) == 1):
        return _SETS_VALUE
    return heads.DEFINITION if heads.is_function_of_new_name(link) else judgement
