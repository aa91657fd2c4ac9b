"""The question that a formula of the notes asks."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.checker.notes import Formula, Notes
from derive.derivations.posing import UNITS, Question
from derive.derivations.surface import Stuck
from derive.notation.syntax import Separated
from derive.notation.trees import word_of
from derive.reading.definitions import define, meanings, reached
from derive.reading.scope import OPEN, Definition, Scope, key_of
from derive.reading.shorthands import customary_definitions
from derive.reading.statistics.context import Context
from derive.reading.statistics.divergences import named_law
from derive.reading.statistics.models import Problem, laws_of
from derive.reading.statistics.moments import with_moments
from derive.reading.statistics.setting import setting
from derive.reading.statistics.values import Values
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.printer import plain
from derive.terms.probability import INFORMATION, law, likely_rows, operator_of
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, subterms

_OF_A_SAMPLE = ("probability.follows", "probability.identical")


def question_at(notes: Notes, formula: Formula) -> Question:
    """Raises Stuck if the side before the hole cannot be read."""
    *before, _ = formula.sides
    asked = before[-1]
    if formula.chain.signs[-1].text == "∼":
        wanted, scope = _conditioned(formula), _with_laws_in_words(formula, formula.scope)
        return Question(scope, (wanted,), sign="∼", context=Context(formula.facts, "", wanted))
    if formula.chain.signs[-1].text not in ("=", "≈", ":="):
        raise Stuck("only a hole after = can be filled")
    if asked is None or asked.term is None:
        raise Stuck(asked.problem.message if asked and asked.problem else "nothing stands before it")
    members = tuple(_indefinite(side.term) for side in before if side and side.term)
    _require_customs(formula, members[-1])
    assumed = [(c.args[0], c.args[1]) for c in formula.scope.conditions if c.op == "eq"]
    stated = [(equation.left, equation.right) for equation in reversed(formula.equations)]
    equations = (*assumed, *stated) or _just_before(notes, formula)
    link = next((one.link for one in notes.checked if one.mark is formula.chain.signs[-1]), None)
    context = Context(link.facts, link.words, link.left) if link else None
    if context:
        members = (*members[:-1], with_moments(Problem(Values(context), OPEN), members[-1]))
    scope = _with_customary_names(notes, formula, _with_laws_in_words(formula, formula.scope), members[-1])
    scope = _with_logged_functions(formula, _with_unit(notes, formula, scope))
    words = tuple(" ".join(part.split()) for part in reversed(re.split(r"\n\s*\n", formula.preface)))
    return Question(scope, members, equations, context, sign=formula.chain.signs[-1].text, words=words)


def _with_laws_in_words(formula: Formula, scope: Scope) -> Scope:
    """Those of data that have no letter, and priors, where no other law speaks of their parameters."""
    known = [law for law in scope.laws if law.op == "probability.follows"]
    subjects, parameters = {law.args[0].name for law in known}, free_names(Term("row", tuple(known)))
    stated = [
        one.law for one in setting(formula.facts, "laws") or () if not (one.given or one.law.args[0].args)
    ]
    new = [law for law in stated if law.args[0].name not in subjects and law.name != "F"]
    for one in (setting(formula.facts, "unnamed") or ())[:1]:
        new += [one.law] * (parameters - subjects).isdisjoint(free_names(one.law))
    return replace(scope, laws=(*new[::-1], *scope.laws))


def _conditioned(formula: Formula) -> Term:
    """What stands before `∼ ?`: `θ | y`, or `θ | Y = 7`."""
    first, *values, _ = formula.sides
    node = formula.chain.members[0]
    if first and isinstance(node, Separated) and node.separators[0] == "|":
        parameter, given = (first.reread(frozenset(), item) for item in node.items[:2])
        value = values[0].term if values and values[0] else None
        if given and any(word_of(item) == "dots" for item in node.items):
            given = b.sym(given.name.stem)
        elif node.items[2:]:
            given = None
        if parameter and given:
            return b.call("#|#", parameter, b.compare(given, "=", value) if value else given)
    raise Stuck("after ∼, only a posterior such as θ | y can be filled")


def _with_logged_functions(formula: Formula, scope: Scope) -> Scope:
    r"""`\log f(x) = 2x` defines `f`."""
    for equation in formula.equations:
        left = equation.left
        call = left.args[0] if left.op in ("ln", "log") else left
        is_head = call is not left and call.op == "call" and all(arg.op == "sym" for arg in call.args)
        if is_head and call.name not in scope.definitions and call not in subterms(equation.right):
            base = left.args[1] if left.op == "log" else b.E
            body = b.power((scope.log_base or b.E) if base is OPEN else base, equation.right)
            scope = define(scope, Definition(call, body, call.args))
            scope = define(scope, Definition(left, equation.right))
    return scope


def _require_customs(formula: Formula, asked: Term) -> None:
    """After "let σ be any activation", σ is no longer the sigmoid."""
    stated = [found for _, found in reached(formula.scope, asked) if found and found.line]
    lapsed = formula.lapsed - {key_of(found.head) for found in stated}
    for part in subterms(asked, *(found.body for found in stated)):
        is_clear = part.op == "sym" or (part.op == "norm" and (part.name or part.args[1] is not b.TWO))
        if key_of(part) in lapsed and not is_clear:
            raise Stuck(f"words give {plain(part)} a meaning that was not read; define it by a formula")


def _just_before(notes: Notes, formula: Formula) -> tuple[tuple[Term, Term], ...]:
    """An equation that the checker took for a claim or a case is still the one that `x = ?` means."""
    earlier = [found for found in notes.formulas if found.chain.span < formula.chain.span]
    if not earlier or [sign.text for sign in earlier[-1].chain.signs] != ["="]:
        return ()
    if earlier[-1].chain.span.start < formula.exercise_start:
        return ()
    sides = [side.term for side in earlier[-1].sides if side and side.term]
    return ((sides[0], sides[1]),) if len(sides) == 2 and not meanings(formula.scope, sides[0]) else ()


def _with_customary_names(notes: Notes, formula: Formula, scope: Scope, asked: Term) -> Scope:
    r"""`\bar{x} = \frac{1}{n} \sum_i x_i` is checked against custom. Here it is a definition too."""
    # A sample that has a law needs no sum to show what its mean is.
    samples = [law.args[0] for law in scope.laws if law.op in _OF_A_SAMPLE and law.args[0].args]
    sums = [b.over("sum", x, x.args[0], *scope.ranges[x.name]) for x in samples if x.name in scope.ranges]
    named = [found.body for _, found in reached(scope, asked) if found]
    named += [
        found.body for part in subterms(asked) if part.op == "pow" for found in meanings(scope, part)[:1]
    ]
    for found in customary_definitions(scope, [b.ZERO, asked, *named, *sums]):
        is_variance = found.head.op == "pow" and setting(formula.facts, "sample")
        if is_variance or (found.head.name.accents == ("bar",) and found.head.name not in formula.lapsed):
            scope = define(scope, found)
    for checked in notes.checked:
        link, reading = checked.link, checked.judgement.reading
        if link and reading and checked.judgement.verdict.confirms and checked.mark.span < formula.chain.span:
            is_customary = any(used.head is link.left and not used.line for used in reading.resolved.used)
            if is_customary and not meanings(scope, link.left):
                scope = define(scope, Definition(link.left, link.right))
    return scope


def _with_unit(notes: Notes, formula: Formula, scope: Scope) -> Scope:
    r"""Notes that define their entropy with `\ln` measure it in nats, whether or not they say so."""
    if any(stated.name in UNITS.values() for stated in scope.laws):
        return scope
    for earlier in reversed([found for found in notes.formulas if found.chain.span < formula.chain.span]):
        sides = [side.term for side in earlier.sides if side and side.term]
        if sides and (operator := operator_of(sides[0])) and operator.kind in INFORMATION:
            logs = [t for t in subterms(*sides[1:2]) if t.op in ("ln", "log") and t.name != "implied"]
            if logs and (unit := UNITS.get(logs[0].args[-1] if logs[0].op == "log" else b.E)):
                return replace(scope, laws=(*scope.laws, law("said", name=unit)))
    return replace(scope, laws=(*scope.laws, law("said", name="nats"))) if _is_in_nats(formula) else scope


def _is_in_nats(formula: Formula) -> bool:
    """A differential entropy is, and so is a divergence between laws that are given by name."""
    asked = formula.sides[-2].term if formula.sides[-2] else None
    if not (asked and (operator := operator_of(asked))) or formula.scope.log_base:
        return False
    context = Context(formula.facts, "", asked)
    laws = [law for arg in asked.args if not operator_of(arg) and (law := named_law(context, arg))]
    laws += [law for law in laws_of(formula.facts) if law.args[0] in asked.args]
    rows = [DISTRIBUTIONS[row] for law in laws for row in likely_rows(law) if row in DISTRIBUTIONS]
    if operator.kind == "divergence":
        return any(row.name not in ("Bernoulli", "categorical") for row in rows)
    return operator.stem == "h" or (operator.kind == "entropy" and any(not row.discrete for row in rows))


def _indefinite(term: Term) -> Term:
    is_open = term.op == "integral" and term.args[2:] == (OPEN, OPEN) and not contains(term, "call")
    return b.antiderivative(*term.args[:2]) if is_open else term
