"""Odds ratios with no counts: for a step in a logistic model ("five more years"), or in letters."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from derive.reading.definitions import is_closed
from derive.reading.prose import cues
from derive.reading.statistics import tables
from derive.reading.statistics.account import has_unknown_words
from derive.reading.statistics.context import Context
from derive.reading.statistics.figures import in_digits
from derive.reading.statistics.models import Problem, Sides
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantities import formulas, placeholder, quantities_spelt
from derive.reading.statistics.setting import setting
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import free_symbols, substitute, subterms

_COEFFICIENTS = frozenset({r"\beta", r"\alpha", r"\theta", r"\gamma", "b", "w"})


class Step(NamedTuple):
    logit: Term
    variable: Term
    size: Term


def step_for(context: Context) -> Step | None:
    """The predictor is the only one, or the one that the name or the words pick out."""
    logit, label = (
        setting(context.facts, "logit"),
        re.fullmatch(r"(?:hat)?OR(?:_(\w+))?", spelling(context.head)),
    )
    if not (logit and label) or setting(context.facts, "counts") or cues.FORMULA in context.lead:
        return None
    words = in_digits(context.lead)
    predictors = [one for one in free_symbols(logit) if one.name.letter not in _COEFFICIENTS]
    if label[1] or len(predictors) > 1:
        names = [label[1].lower()] if label[1] else re.findall(r"\w{2,}", words)
        predictors = [one for one in predictors if spelling(one).lower() in names]
    numbers, steps = re.findall(r"\d{1,9}(?:\.\d{1,9})?", words), cues.find("statistics.step", words)
    if len(predictors) != 1 or len(numbers) > 1 or not steps or context.says_before("other-step"):
        return None
    if numbers and not any(numbers[0] in step[0] for step in steps):
        return None
    size = b.num(Fraction(numbers[0])) if numbers else b.ONE
    return Step(logit, predictors[0], b.neg(size) if context.says_before("decrease") else size)


def odds_ratio(problem: Problem) -> Iterator[Sides]:
    """Only the terms of the logit that hold the predictor change, and a linear one changes by its slope."""
    if not (step := step_for(problem.context)):
        return
    logit, x = step.logit, step.variable
    terms = [one for one in (logit.args if logit.op == "add" else (logit,)) if x in subterms(one)]
    above = [part for part in subterms(*terms) if part is not x and x in subterms(part)]
    if len(terms) == 1 and all(part.op in ("neg", "mul") and part.args.count(x) < 2 for part in above):
        change = substitute(terms[0], {x: step.size})
        has_values = all(map(problem.context.in_force, free_symbols(change)))
        sure = problem.is_closed_world(problem.right, change, names=set())
        yield Sides(
            b.apply("exp", change), problem.right, sure=has_values if is_closed(problem.right) else sure
        )


def of_a_table(context: Context) -> Iterator[Sides]:
    """`OR` or `RR` as a formula in all four letters of a table."""
    table, names = setting(context.facts, "lettered") or (None, ())
    letters = {spelling(one): one for one in free_symbols(context.claimed)}
    if not table or {*letters} != {*names} or has_unknown_words(context.lead) or context.is_qualified:
        return
    for row, is_plain, _ in quantities_spelt(spelling(context.head)):
        if is_plain and row.key in ("odds_ratio", "relative_risk"):
            # Such a table often only shows the pattern, whatever its labels.
            for one, likely in (*tables.layouts(table, context.words, of_test=False), (table, False)):
                places = zip("abcd", sum(one.cells, ()), strict=True)
                cells = {placeholder(f"cell_{cell}"): letters[names[int(at)]] for cell, at in places}
                formula = substitute(formulas(row.formulas)[0].term.args[0], cells)
                yield Sides(formula, context.claimed, likely, positive=(*letters.values(),))
