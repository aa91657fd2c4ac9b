"""The equations of a sentence as conditions, with their "or" and "and": what a step goes from and to."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.notation import syntax as s
from derive.notation.trees import listed
from derive.reading.definitions import is_closed
from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement
from derive.reading.sides import Side
from derive.reading.stance import has_words, is_joint
from derive.reading.written.sums import PLUS_MINUS
from derive.source import Span
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, substitute

_ESTIMATE_MARKS = (r"\hat{%s}", "%s^{*}", r"%s_{\mathrm{ML}}", r"%s_{\mathrm{MLE}}", r"%s_{\mathrm{MAP}}")


@dataclass(frozen=True)
class Clause:
    """Statements joined by "or" or "and". A chain concludes by its start, and is a premise by its end."""

    numbers: tuple[int, ...]  # of its statements
    span: Span  # of the first
    start: Term | None
    end: Term | None
    premise: Clause | None = None  # the clause before its arrow


def clauses(statements: dict[int, tuple[Statement, list[Side | None]]]) -> list[Clause]:
    found: list[Clause] = []
    for number, (statement, sides) in statements.items():
        last = found[-1] if found else None
        if not statement.chain.signs:
            found[-1:] = [_with_answer(last, statement, sides[0])] if last else []
            continue
        start, end = (_condition(statement, sides, as_premise=is_end) for is_end in (False, True))
        new = Clause((number,), statement.chain.span, start, end)
        if statement.arrow:
            found.append(replace(new, premise=None if statement.lead.strip(" ,.;\n") else last))
        elif last and (together := _joined_on(last, new, statement)):
            found[-1] = together
        else:
            found.append(new)
    return found


def _joined_on(last: Clause, new: Clause, statement: Statement) -> Clause | None:
    lead = statement.lead
    if not (last.start and last.end and new.start and new.end and lead.strip() and is_joint(lead)):
        return None
    # Two values of one unknown are alternatives.
    latest = last.end.args[-1] if last.end.op in ("and", "or") else last.end
    same_unknown = latest.op == new.start.op == "eq" and latest.args[0] is new.start.args[0]
    joint = "or" if cues.is_only("or", lead) or (same_unknown and latest.args[0].op == "sym") else "and"
    if joint == "and" and not has_words(lead) and (last.premise is not None) == statement.leads_on:
        return None
    foreign = last.premise and last.premise.end and not free_names(new.start) <= free_names(last.premise.end)
    if statement.chain.members[0] is None or (joint == "and" and foreign):
        return None
    start, end = _joined(joint, [last.start, new.start]), _joined(joint, [last.end, new.end])
    return Clause(last.numbers + new.numbers, last.span, start, end, last.premise)


def _with_answer(clause: Clause, statement: Statement, side: Side | None) -> Clause:
    """The 3 of "x = 2 or 3"."""
    first = clause.start.args[0] if clause.start and clause.start.op == "or" else clause.start
    if not (clause.start and first and first.op == "eq" and side and side.term):
        return clause
    answers = _joined("or", [clause.start, b.compare(first.args[0], "=", side.term)])
    return replace(clause, start=answers, end=answers) if cues.is_only("or", statement.lead) else clause


def _condition(statement: Statement, sides: list[Side | None], *, as_premise: bool) -> Term | None:
    """The equation that a chain comes to, or starts from; all of it, if it is an inequality."""
    signs = [sign.text.replace("≈", "=").replace("!=", "=") for sign in statement.chain.signs]
    if not set(signs) <= b.COMPARISONS.keys():
        return None
    ends = as_premise and not statement.arrow
    positions = range(len(signs)) if "=" not in signs else [len(signs) - 1 if ends else 0]
    parts = [_comparison(sides[i], signs[i], sides[i + 1]) for i in positions]
    return None if None in parts else _joined("and", list(filter(None, parts)))


def _comparison(left: Side | None, sign: str, right: Side | None) -> Term | None:
    """`x = ±2` and `x = 2, 3` each give two answers."""
    if not (left and right and left.term):
        return None
    several = isinstance(right.node, s.Separated)
    values = [right.reread(frozenset(), item) for item in listed(right.node)] if several else [right.term]
    if not values or None in values:
        return None
    return _joined("or", [both_signs(b.compare(left.term, sign, value)) for value in filter(None, values)])


def both_signs(equation: Term) -> Term:
    if PLUS_MINUS.name not in free_names(equation):
        return equation
    return _joined("or", [substitute(equation, {PLUS_MINUS: one}) for one in (b.ONE, b.neg(b.ONE))])


def _joined(op: str, parts: list[Term]) -> Term:
    flat = [inner for part in parts for inner in (part.args if part.op == op else (part,))]
    return flat[0] if len(flat) == 1 else Term(op, tuple(flat))


def isolated(condition: Term) -> Term | None:
    """The unknown that it gives a value for: a symbol, or the square of one."""
    while condition.op == "or":
        condition = condition.args[0]
    side = condition.args[0] if condition.op != "and" else None
    if side is not None and side.op == "pow" and side.args[1] is b.TWO:
        return side if side.args[0].op == "sym" and not is_closed(condition.args[1]) else None
    return side if side is not None and side.op == "sym" else None


def estimates(estimate: Term, symbol: Term) -> bool:
    return estimate.args == symbol.args and any(
        estimate.name == mark % symbol.name for mark in _ESTIMATE_MARKS
    )


def without_estimate_mark(premise: Term, conclusion: Term) -> Term:
    r"""`\hat p = k/n` solves an equation in `p`."""
    head = isolated(conclusion)
    head = head.args[0] if head and head.op == "pow" else head
    if head is None or head.name in free_names(premise):
        return conclusion
    symbol = next((symbol for symbol in free_symbols(premise) if estimates(head, symbol)), None)
    return substitute(conclusion, {head: symbol}) if symbol else conclusion
