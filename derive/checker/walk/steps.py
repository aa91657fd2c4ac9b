"""Steps between equations: across an arrow, or from one equation to the next with none."""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.checker.walk.cases import Case, is_joint
from derive.checker.walk.memory import Memory
from derive.checker.walk.sides import Side
from derive.engines.findings import Fails, Finding, Holds, Open
from derive.engines.steps import decide_step, find_step_repairs, follows_by_factor
from derive.notation import syntax as s
from derive.policy.evidence import Setting
from derive.policy.judge import Judgement, confirmed, given, refuted, unknown
from derive.reading.definitions import is_closed, is_value
from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement
from derive.reading.readings import Equation, Link, Reading
from derive.reading.resolution import Choices, Resolved
from derive.reading.resolve import resolve
from derive.reading.scope import Scope
from derive.reading.written.nodes import listed
from derive.reading.written.sums import PLUS_MINUS
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, substitute

_ESTIMATE_MARKS = (r"\hat{%s}", "%s^{*}", r"%s_{\mathrm{ML}}", r"%s_{\mathrm{MLE}}", r"%s_{\mathrm{MAP}}")


@dataclass(frozen=True)
class Step:
    """Written conditions, with the scope that stood before the first of them."""

    premise: Term
    conclusion: Term
    scope: Scope
    both_ways: bool = False


@dataclass(frozen=True)
class _Decided:
    finding: Finding
    resolved: Resolved | None = None
    unknown: Term | None = None

    @property
    def reading(self) -> Reading | None:
        if self.resolved is None:
            return None
        conclusion = self.resolved.terms[1]
        while conclusion.op in ("and", "or"):
            conclusion = conclusion.args[0]
        return Reading(
            Claim(conclusion.args[0], "=", conclusion.args[1], self.resolved.assumptions),
            self.resolved,
            Choices(),
        )


def condition_of(statement: Statement, sides: list[Side | None], *, as_premise: bool) -> Term | None:
    """The equation that a chain comes to, or starts from; all of it, if it is an inequality."""
    signs = [sign.text.replace("≈", "=").replace("!=", "=") for sign in statement.chain.signs]
    if not signs or not set(signs) <= b.COMPARISONS.keys():
        return None
    positions = range(len(signs)) if "=" not in signs else [len(signs) - 1 if as_premise else 0]
    if as_premise and statement.arrow and len(signs) > 1 and "=" in signs:
        positions = [0]
    parts = [_comparison(sides[i], signs[i], sides[i + 1]) for i in positions]
    return None if None in parts else joined("and", list(filter(None, parts)))


def _comparison(left: Side | None, sign: str, right: Side | None) -> Term | None:
    """`x = ±2` and `x = 2, 3` each give two answers."""
    if not (left and right and left.term):
        return None
    several = isinstance(right.node, s.Separated)
    values = [right.reread(frozenset(), item) for item in listed(right.node)] if several else [right.term]
    if not values or None in values:
        return None
    return joined("or", [_both_signs(b.compare(left.term, sign, value)) for value in filter(None, values)])


def _both_signs(equation: Term) -> Term:
    if PLUS_MINUS.name not in free_names(equation):
        return equation
    return joined("or", [substitute(equation, {PLUS_MINUS: one}) for one in (b.ONE, b.neg(b.ONE))])


def joined(op: str, parts: list[Term]) -> Term:
    flat = [inner for part in parts for inner in (part.args if part.op == op else (part,))]
    return flat[0] if len(flat) == 1 else Term(op, tuple(flat))


def joint_of(lead: str, first: Term, second: Term) -> str | None:
    """How two equations side by side are joined: two values of one unknown are alternatives."""
    if not is_joint(lead):
        return None
    last = first.args[-1] if first.op in ("and", "or") else first
    same_unknown = (
        last.op == second.op == "eq" and last.args[0] is second.args[0] and last.args[0].op == "sym"
    )
    return "or" if cues.is_only("or", lead) or same_unknown else "and"


def _isolated(condition: Term) -> Term | None:
    while condition.op == "or":
        condition = condition.args[0]
    side = condition.args[0] if condition.op != "and" else None
    if side is not None and side.op == "pow" and side.args[1] is b.TWO:
        return side if side.args[0].op == "sym" and not is_closed(condition.args[1]) else None
    return side if side is not None and side.op == "sym" else None


def _without_estimate_mark(step: Step) -> Step:
    r"""`\hat p = k/n` solves an equation in `p`."""
    head = _isolated(step.conclusion)
    head = head.args[0] if head and head.op == "pow" else head
    if head is None or head.name in free_names(step.premise):
        return step
    for symbol in free_symbols(step.premise):
        if any(head.name == mark % symbol.name for mark in _ESTIMATE_MARKS) and symbol.args == head.args:
            return replace(step, conclusion=substitute(step.conclusion, {head: symbol}))
    return step


def _decide(step: Step, *, cheaply: bool = False) -> _Decided:
    step = _without_estimate_mark(step)
    wanted = _isolated(step.conclusion)
    loose = free_names(wanted) if wanted else frozenset()
    tries = (
        lambda found: not found.solved and not is_value(found) and found.head.name not in loose,
        lambda found: not found.solved and found.head.name not in loose,
        lambda found: False,
    )
    results: list[_Decided] = []
    for uses in tries:
        terms = (step.premise, step.conclusion, *filter(None, [wanted]))
        resolved = resolve(step.scope, terms, Choices(uses, step.scope.log_base or b.E), same_shape=False)
        if not isinstance(resolved, Resolved):
            results.append(
                _Decided(Open(resolved.code.replace("shape-clash", "shape-unclear"), resolved.message))
            )
        elif not any(earlier.resolved and earlier.resolved.terms == resolved.terms for earlier in results):
            premise, conclusion, *rest = resolved.terms
            sought = rest[0] if rest else None
            finding: Finding
            if cheaply:
                finding = follows_by_factor(premise, conclusion, resolved.assumptions) or Open(
                    "step-unclear", ""
                )
            else:
                finding = decide_step(
                    premise, conclusion, resolved.assumptions, both_ways=step.both_ways, unknown=sought
                )
            results.append(_Decided(finding, resolved, sought))
            if isinstance(finding, Holds):
                return results[-1]
    return results[0]


def _refutation(step: Step, decided: _Decided, *, near_miss_only: bool) -> Judgement | None:
    fails, resolved = decided.finding, decided.resolved
    if (
        not isinstance(fails, Fails)
        or resolved is None
        or resolved.unlinked
        or fails.only_for_unstated_domain
    ):
        return None
    premise, conclusion = resolved.terms[:2]
    repairs = find_step_repairs(
        premise, conclusion, resolved.assumptions, both_ways=step.both_ways, unknown=decided.unknown
    )
    if repairs and repairs[0].small:
        return refuted(fails, decided.reading, "one small edit makes it follow", repairs)
    opaque = any(contains(term, "call") for term in (premise, conclusion))
    opaque = opaque or any(found.doubtful for found in resolved.used) or resolved.guessed
    if near_miss_only or opaque or not free_names(conclusion) <= free_names(premise):
        return None
    if free_names(conclusion) != free_names(premise) and len(free_names(premise)) > 2:
        return None
    return refuted(fails, decided.reading, "the conclusion speaks of the premise's symbols alone", repairs)


def across_arrow(step: Step, case: Case, setting: Setting) -> Judgement:
    step = replace(step, scope=case.applied(step.scope))
    decided = _decide(step)
    finding = decided.finding
    if isinstance(finding, Holds):
        return confirmed(finding, decided.reading)
    if setting.denied:
        return given("denied", "the text says that this is false")
    if isinstance(finding, Fails) and setting.blocked:
        return unknown(*setting.blocked)
    if judgement := _refutation(step, decided, near_miss_only=setting.leans):
        return judgement
    if isinstance(finding, Fails):
        reason = finding.true_if or "it may rest on a fact that was not read"
        return unknown("step-unclear", f"it does not follow from the equation before it alone; {reason}")
    return unknown(finding.code, finding.message, decided.reading)


def solves(memory: Memory, statement: Statement, head: Term) -> bool:
    """Whether a name is an unknown of the equation just before."""
    previous = memory.previous
    if cues.ends_with("define", statement.lead):
        return False
    if memory.slope and memory.slope.variable is head and cues.has("zero", statement.before):
        return True
    return previous is not None and head.op == "sym" and head in free_symbols(previous.left, previous.right)


def _stationary(memory: Memory, statement: Statement, link: Link) -> Equation | None:
    """ "Setting this to zero" speaks of the derivative just worked out."""
    if memory.slope is None or memory.previous or not cues.has("zero", statement.lead):
        return None
    value, variable, line = memory.slope
    head = link.left.args[0] if link.left.op == "pow" and variable.op == "pow" else link.left
    sought = variable.args[0] if variable.op == "pow" else variable
    named = head.name == sought.name or any(head.name == mark % sought.name for mark in _ESTIMATE_MARKS)
    return Equation(value, b.ZERO, line) if named or head.op != "sym" else None


def implied(memory: Memory, statement: Statement, link: Link, setting: Setting) -> Judgement | None:
    """The verdict on an equation that follows from the one before it, or plainly fails to."""
    previous = memory.previous
    if stationary := _stationary(memory, statement, link):
        previous, setting = stationary, replace(setting, derived=True)
    if (
        previous is None
        or statement.leads_on
        or setting.denied
        or {previous.left, previous.right} == {link.left, link.right}
    ):
        return None
    premise = b.compare(previous.left, "=", previous.right)
    conclusion = _both_signs(b.compare(link.left, "=", link.right))
    step = _without_estimate_mark(Step(premise, conclusion, link.scope))
    names, own = free_names(premise), free_names(step.conclusion)
    if (
        not own & names
        or (len(own - names) > 1 and not link.scope.definitions)
        or contains(conclusion, "diff")
    ):
        return None
    decided = _decide(
        step, cheaply=not own <= names or (contains(premise, "transpose") and not setting.derived)
    )
    if isinstance(decided.finding, Holds):
        judgement = confirmed(decided.finding, decided.reading)
        return replace(
            judgement, code="follows", message=f"follows from the equation on line {previous.line}"
        )
    follows_on = memory.previous_followed and not statement.lead.strip(" ,\n")
    led = (
        setting.derived or follows_on or (_isolated(conclusion) is not None and statement.chain.display)
    ) and (own == names or bool(stationary))
    answers = (
        own == names and len(own) == 1 and not any(map(str.isalpha, statement.lead)) and link.left.op == "sym"
    )
    answers = (
        answers and is_closed(link.right) and not (previous.left is link.left and is_closed(previous.right))
    )
    if (
        (led or answers)
        and not setting.blocked
        and not setting.leans
        and not cues.has("suppose", statement.lead)
    ):
        return _refutation(
            step, decided, near_miss_only=not answers and not (setting.derived and _isolated(conclusion))
        )
    return None
