"""Plain working: definitions put in, odds cancelled, sums, integrals and limits brought to a closed form."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from operator import is_not

from derive.derivations import proposals
from derive.derivations.algebra import without_units
from derive.derivations.forms import Forms
from derive.derivations.gradients import formula_of
from derive.derivations.numbers import finish
from derive.derivations.surface import (
    Stuck,
    definition,
    is_quantity,
    length,
    parts,
    replaced,
    shortest,
    unfolded,
    visible,
    with_parts,
)
from derive.derivations.working import Worked, Working
from derive.evaluate.numbers import is_closed
from derive.symbolic.lowering import Lowering
from derive.symbolic.raising import term_of
from derive.symbolic.ring import Poly
from derive.symbolic.search import FAILURES, Search
from derive.terms import build as b
from derive.terms.claims import Assumptions
from derive.terms.decimals import figures
from derive.terms.domains import SIZE
from derive.terms.functions import FUNCTIONS
from derive.terms.printer import latex
from derive.terms.term import Term
from derive.terms.walk import contains, free_symbols, fresh, label_of, rewrite, subterms

# Each of so many functions is tried alone, as one of them can hide a shorter form in another.
MAX_FUNCTIONS = 4
_OPERATORS = {
    "integral": "integrate",
    "antiderivative": "integrate",
    "limit": "take the limit",
    "sum": "add up",
    "prod": "multiply out",
}
_BEYOND_ARITHMETIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "factorial", "binomial", "gammafn", "abs")


def closed_form(working: Working, term: Term) -> Term:
    """SymPy's, for the sums, integrals and limits of a scalar. Raises Stuck."""

    def holds(condition: Term) -> bool:
        if condition.op in ("and", "or"):
            return (all if condition.op == "and" else any)(map(holds, condition.args))
        return condition.op in b.SIGNS and bool(
            working.check(condition.args[0], b.SIGNS[condition.op], condition.args[1])
        )

    counts = [part.args[3] for part in subterms(term) if part.op in ("sum", "prod")]
    sizes = {str(count.name): SIZE for count in counts if count.op == "sym"}
    assumptions = working.forms.assumptions
    try:
        return proposals.worked_out(term, assumptions.with_domains({**sizes, **assumptions.domains}), holds)
    except (proposals.NoProposal, proposals.RanAway):
        if found := _by_the_prover(term, assumptions):
            return found
        raise


def _by_the_prover(term: Term, assumptions: Assumptions) -> Term | None:
    """It has the Beta and Gamma integrals, on which SymPy runs away when their parameters are symbols."""
    found: list[Term] = []

    def goal(lowering: Lowering, sides: Sequence[Term]) -> Poly | None:
        (value,) = lowering.values(tuple(sides), lowering.top)
        found.append(term_of(value))
        return value if contains(found[-1], *_OPERATORS) else None

    with suppress(*FAILURES):
        Search((term,), assumptions).run(goal, uniform=True)
    return next((form for form in found if not contains(form, "integral", "limit", term.op)), None)


def _antiderivative(working: Working, term: Term) -> Term:
    found = working.forms.tidy(closed_form(working, term))

    def with_bars(part: Term) -> Term:
        """SymPy's logarithm is the complex one."""
        needs_them = part.op == "ln" and not working.check(part.args[0], ">", b.ZERO)
        return b.apply("ln", b.apply("abs", part.args[0])) if needs_them else part

    found = found if contains(term, "ln", "log") else rewrite(found, with_bars)
    return b.add(working.forms.short(found), fresh("C", term))


def written_out(term: Term) -> Term:
    """With every definition put in, that of the sigmoid too."""

    def rule(part: Term) -> Term | None:
        meaning = FUNCTIONS[part.op].meaning if part.op in ("sigmoid", "logit", "softplus") else None
        return meaning(written_out(part.args[0])) if meaning else None

    return replaced(unfolded(term, lambda name: not (is_quantity(name) and is_closed(name))), rule)


def _simplest(working: Working, term: Term, *unwanted: Term) -> Term:
    """The shortest form that is confirmed. The term's own name is no answer."""
    forms = working.forms
    opened = written_out(term)
    bare = forms.without(lambda name: True).short(opened)
    candidates = [forms.short(bare), forms.short(opened), forms.short(term)]
    functions = [name for name in forms.names if label_of(name).op == "call"][:MAX_FUNCTIONS]
    candidates += [forms.without(partial(is_not, name)).short(bare) for name in functions]
    if contains(opened, "ln", "log"):
        candidates += [forms.short(forms.with_logs_spread(found)) for found in candidates]
    if not term.shape and contains(opened, *_OPERATORS):
        try:
            candidates.append(forms.short(closed_form(working, opened)))
        except Stuck:
            is_asked = opened.op == "sum" or contains(opened, "integral", "limit")
            if is_asked and not is_closed(term) and not any(x.args for x in free_symbols(opened)):
                raise
    elif not term.shape and (term.op == "div" or contains(opened, *_BEYOND_ARITHMETIC)):
        with suppress(Stuck):
            candidates.insert(0, forms.short(proposals.simplified(opened, forms.assumptions)))
    known = set(map(latex, (term, *unwanted)))
    candidates += [bare] * bool(unwanted)  # folding may lead back to what was asked
    candidates = [found for found in dict.fromkeys(candidates) if latex(found) not in known]
    for found in sorted(candidates, key=lambda found: (_operators(found), length(found))):
        if working.check(term, "=", found):
            return found
    return term


def _operators(term: Term) -> int:
    return sum(part.op in _OPERATORS for part in visible(term))


def simplify(forms: Forms, term: Term) -> Worked:
    formula = formula_of(term)
    working = Working(forms.without(lambda name: name is term or formula_of(name) is formula))
    if formula.op == "antiderivative":
        result = _antiderivative(working, formula)
        working.chain(term, (result, "integrate"))
        return Worked(tuple(working.lines), result)
    members = [(formula, "by definition")]
    is_arithmetic = not contains(term, *_OPERATORS) or contains(term, "entry")  # a sum over listed data
    if is_closed(term) and is_arithmetic and not _is_odds_ratio(formula):
        working.chain(term, *members)
        return finish(working, formula, None if working.lines else term)
    stage = _staged(working, formula)
    result = _simplest(working, stage)
    valued = unfolded(formula, lambda name: is_quantity(name) and bool(figures(definition(name))))
    for start in dict.fromkeys((formula, valued)):
        direct = working.forms.short(start)
        is_enough = length(direct) <= length(result) and _operators(direct) <= _operators(result)
        if is_enough and length(direct) < length(formula) and not is_closed(term):
            working.lines.clear()  # no definition had to be opened
            stage, result = start, direct
    if latex(result) == latex(formula) and not is_closed(term) and (formula is term or not parts(formula)):
        is_opened = latex(stage) != latex(formula)
        result = _simplest(working, stage, formula) if is_opened else _rewritten(working.forms, formula)
    operator = next((part.op for part in visible(stage) if part.op in _OPERATORS), None)
    if any(part.op in ("integral", "limit") for part in visible(result)) and not is_closed(term):
        raise Stuck("no closed form was found")
    last = _OPERATORS[operator] if operator else "cancel" if stage.op == "div" else "simplify"
    put = "put in the values" if stage is valued else "put in the definitions"
    working.chain(term, *members, (stage if is_closed(stage) else without_units(stage), put), (result, last))
    return finish(working, result, None if working.lines else term)


def _is_odds_ratio(formula: Term) -> bool:
    """A quotient of two formulas is shorter to cancel than to work out."""
    return formula.op == "div" and all(
        any(part.op == "named" and not is_quantity(part) for part in visible(side)) for side in formula.args
    )


def _staged(working: Working, formula: Term) -> Term:
    """The formula with each operand that holds a name worked out on a line of its own."""
    if formula.op not in ("div", "add", "mul", "ln", "log", "neg"):
        return written_out(formula)

    def worked(part: Term) -> Term:
        opened = written_out(part)
        if opened is part:
            return part
        if part.op in ("neg", "ln", "log"):
            return with_parts(part, worked)
        named = working.forms.without(
            lambda name: not is_quantity(name) or name in visible(part) or name not in subterms(part)
        )
        short = named.short(working.forms.without(lambda name: True).short(opened))
        steps = [(formula_of(part), "by definition"), (opened, "put in the definitions"), (short, "simplify")]
        is_worth_a_line = length(short) + 4 < length(opened)
        return short if is_worth_a_line and working.aside(part, *steps) else shortest(opened, short)

    return with_parts(formula, worked)


def _rewritten(forms: Forms, formula: Term) -> Term:
    """With nothing to shorten, a product is multiplied out and a sum is factored."""
    tidy = forms.tidy(formula)
    other = forms.factored(tidy) if tidy.op == "add" else forms.expanded(tidy)
    if forms.key(other) == forms.key(tidy):
        raise Stuck("nothing defines it, and no simpler form was found")
    return other
