"""What a checked chain leaves in memory: values, equations, and a derivative to set to zero."""

from __future__ import annotations

from dataclasses import replace

from derive.checker.walk import heads
from derive.checker.walk.hindsight import FOLLOWS_A_FAULT
from derive.checker.walk.links import Checked, with_base
from derive.checker.walk.memory import Memory, Slope
from derive.checker.walk.progress import Progress
from derive.engines.decide import holds_numerically
from derive.engines.decimals import figure
from derive.policy.judge import Judgement, spare_work
from derive.reading import facts
from derive.reading.definitions import forget, is_closed, is_value, is_zero, meanings
from derive.reading.prose import cues
from derive.reading.readings import Equation, Link, Reading
from derive.terms.build import ONE, compare, transpose
from derive.terms.probability import operators
from derive.terms.term import Term


def settle_layout(memory: Memory, judgement: Judgement) -> None:
    """The first line that needs one layout holds its section to it."""
    reading = judgement.reading
    if judgement.verdict.confirms and reading and reading.resolved.layouts and not _is_symmetric(reading):
        settled = {**dict(reading.resolved.layouts), **memory.scope.settled_layouts}
        memory.scope = replace(memory.scope, settled_layouts=settled)


def _is_symmetric(reading: Reading) -> bool:
    """A symmetric Jacobian, such as that of the softmax, holds in both layouts and settles neither."""
    claim = reading.claim
    if not claim.right.shape or claim.right.shape[0] is not claim.right.shape[1]:
        return False
    with spare_work():
        return holds_numerically(replace(claim, right=transpose(claim.right)))
    return True


def record(progress: Progress) -> None:
    memory, last = progress.memory, progress.term(-1)
    if not progress.continued:
        memory.opening = progress.term(0)
    head = memory.opening
    equates = all(sign.text in ("=", "≈", ":=") for sign in progress.chain.signs)
    if progress.updated:
        _update(progress, progress.updated, last)
    elif head and last and equates and heads.is_name(memory, head, None) and not progress.statement.arrow:
        _finish_definition(progress, head, last)
    if head and last and head.op in ("diff", "prime") and not is_zero(last):
        sound = not any(checked.judgement.verdict.refutes for checked in progress.checked.values())
        variable = head.args[-1] if head.op == "diff" else head.args[0].args[-1]
        memory.slope = Slope(last, variable, memory.line(progress.chain.span)) if sound else None
    memory.previous = None
    for position, checked in progress.checked.items():
        _remember(progress, position, checked)


def _update(progress: Progress, head: Term, last: Term | None) -> None:
    memory = progress.memory
    memory.scope = forget(memory.scope, [d for d in meanings(memory.scope, head) if is_value(d) or d.solved])
    if last and len(progress.checked) > 1 and is_closed(last):
        memory.define(memory.definition(head, last, progress.chain.span))


def _finish_definition(progress: Progress, head: Term, last: Term) -> None:
    """The rest of the chain says what its name was rounded to, and whether that can be trusted."""
    memory = progress.memory
    live = next((found for found in meanings(memory.scope, head) if found.head is head), None)
    later = [checked.judgement.verdict for i, checked in progress.checked.items() if not progress.opens(i)]
    if any(verdict.refutes for verdict in later):
        if live:
            memory.revise(live, replace(live, doubtful=True))
        return
    # Past a link that was not confirmed, or an identity that defined nothing, the name takes the chain's end.
    broken = (
        not all(verdict.confirms for verdict in later) and not is_zero(last)
        if live
        else bool(operators(head))
    )
    value = _first_value(progress)
    if later and broken and (live or value):
        solved = bool(live and live.solved)
        ending = memory.definition(
            head, with_base(value or last, progress.base), progress.chain.span, solved=solved
        )
        shown = last if value and value is not last and figure(last) else None
        memory.define(replace(ending, doubtful=value is None, shown=shown))
    elif live and later and live.body.op in ("argmax", "argmin"):
        memory.revise(live, replace(live, body=last))
    elif (
        live
        and figure(last)
        and last is not live.body
        and not progress.case.values
        and all(c.judgement.verdict.confirms or i in progress.defined for i, c in progress.checked.items())
    ):
        memory.revise(live, replace(live, shown=last))


def _first_value(progress: Progress) -> Term | None:
    """The first member that is plain arithmetic, and from which the chain holds to its end."""
    value = None
    for position in range(len(progress.sides) - 1, 0, -1):
        term, checked = progress.term(position), progress.checked.get(position)
        if checked and not checked.judgement.verdict.confirms:
            break
        value = term if term and is_closed(term) else value
    return value


def _remember(progress: Progress, position: int, checked: Checked) -> None:
    """An equation that is no identity is one that later lines may lean on, or solve."""
    memory, statement, link, judgement = progress.memory, progress.statement, checked.link, checked.judgement
    followed = judgement.code == "follows" and progress.opens(position)
    defined = progress.defined.get(position)
    supposed = progress.case.read and cues.has("suppose", statement.before)
    if not link or link.sign != "=" or supposed or (defined and not defined.solved):
        return
    if (
        judgement.verdict.refutes
        or judgement is FOLLOWS_A_FAULT
        or (judgement.verdict.confirms and not followed)
    ):
        return
    equation = Equation(link.left, link.right, memory.line(checked.mark.span))
    assumed = progress.opens(position) and cues.has("assume", statement.lead) and not statement.leads_on
    if defined or judgement is heads.UPDATE:
        memory.previous = equation if progress.chain.signs[position].text == "=" else None
    elif judgement.code == "assumption" or assumed or _normalises(progress, position, link):
        memory.scope = facts.with_condition(memory.scope, compare(link.left, "=", link.right))
        memory.previous = equation
    else:
        memory.remember(equation, followed=followed)
        if progress.is_goal:
            memory.goals.append(equation)


def _normalises(progress: Progress, position: int, link: Link) -> bool:
    """Weights that are said to add up to 1, as in `Σ p_i = 1` or `p + q = 1`."""
    weights = link.left.args[:1] if link.left.op == "sum" else link.left.args if link.left.op == "add" else ()
    plain = bool(weights) and all(
        weight.op == "sym" and not meanings(link.scope, weight) for weight in weights
    )
    stated = progress.opens(position) and not (progress.setting.excuse or progress.setting.derived)
    return (
        plain
        and stated
        and link.right is ONE
        and (link.left.op == "sum" or all(w.name in link.scope.domains for w in weights))
    )
