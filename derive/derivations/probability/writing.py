"""The lines of a plan: each quantity by its formula, the numbers put in, the result."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace

from derive.derivations.algebra import without_units
from derive.derivations.forms import Forms
from derive.derivations.numbers import digits_needed, figure_of, short_exact
from derive.derivations.plain import closed_form
from derive.derivations.posing import UNITS, Question
from derive.derivations.probability.calls import Call
from derive.derivations.probability.definitions import Table, by_named_law, defining_sum, over_lists
from derive.derivations.probability.guards import require_meaning, require_moment, require_one_reading
from derive.derivations.probability.planning import Plan, Planner, calls_in
from derive.derivations.style import Style
from derive.derivations.surface import Stuck, is_quantity, replaced, unfolded
from derive.derivations.working import Line, Worked, Working
from derive.evaluate.numbers import SHOWN_DIGITS, is_closed
from derive.reading.definitions import meanings
from derive.reading.probability.slots import NeedsSize
from derive.reading.scope import OPEN
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.decimals import figures
from derive.terms.fold import folded
from derive.terms.printer import latex, plain
from derive.terms.probability import INFORMATION, Unmodelled, operators, variable_of
from derive.terms.term import Term
from derive.terms.walk import contains, free_symbols, label_of, rewrite, subterms

Member = tuple[Term | None, str, str]  # a typed term, the sign before it, and its reason


def work_out(question: Question) -> Worked:
    """Raises Stuck."""
    asked = question.asked
    named = meanings(question.scope, asked) if asked.op == "sym" else []
    formula = named[0].body if named else asked
    try:
        planner = Planner(question, formula)
        require_one_reading(planner.asked, planner.assumptions)
        return _Writer(planner).worked(asked, formula)
    except (Unmodelled, Unread) as reason:
        raise Stuck(reason.message if isinstance(reason, Unread) else str(reason)) from None
    except NeedsSize:
        raise Stuck("a list of random variables has no stated length") from None


class _Writer:
    def __init__(self, planner: Planner) -> None:
        self.planner, self.typed = planner, planner.typed
        self.lines: list[Line] = []
        self.done: set[Hashable] = set()
        self.forms = Forms(replace(planner.assumptions, laws=()), self._style())
        self.digits = SHOWN_DIGITS
        self.closed: dict[Term, Term] = {}

    def _style(self) -> Style:
        """Decimals where the author's numbers are decimals."""
        stated = [self.typed(call.term) for call in self.planner.words.stated.values()]
        table = Table.holding(_variables(self.planner.asked), self.planner.laws)
        parameters = [one for law in self.planner.laws.of("follows") for one in law.args[1:]]
        tenths = any(one.op == "num" and one.number.denominator % 5 == 0 for one in parameters)
        return table.style if table else Style(tenths or Style.of([self.planner.asked, *stated]).decimals)

    def worked(self, asked: Term, formula: Term) -> Worked:
        calls = list(calls_in(formula))
        plans = [plan for call in calls if (plan := self.planner.plan(call))]
        if len(plans) < len(calls):
            return self._reduced(formula, calls)
        if plans and plans[0].call.term is asked:
            whole = plans[0]
        elif self._is_ordinary(self._put(formula, plans, None)):
            whole = Plan(Call(asked, "", (), ()), formula, "by definition", tuple(plans))
        elif value := self.planner.value_of(self.planner.asked):
            whole = Plan(Call(asked, "", (), ()), value=value)
        else:
            raise Stuck("the text gives no distribution that fixes its value")
        exact = self._exact(whole)
        if is_closed(exact) and whole.formula:
            self.digits = digits_needed(
                exact, lambda digits: self._put(formula_of(whole), whole.needs, digits)
            )
        self._write(whole, SHOWN_DIGITS)
        if not is_closed(exact):
            return Worked(tuple(self.lines), exact)
        return Worked(tuple(self.lines), self._fraction(exact) or exact, *figure_of(exact))

    def _is_ordinary(self, typed: Term) -> bool:
        return not operators(typed, labels=False)

    def _reduced(self, formula: Term, calls: Sequence[Call]) -> Worked:
        """With no values, `Var(aX + b)` still has the answer `a^2 Var(X)`."""
        for call in [call for call in calls if call.term is formula]:
            if found := next(self.planner.reductions(call), None):
                self._chain(formula, [(self.typed(found[0]), "=", found[1])])
                return Worked(tuple(self.lines), self.typed(found[0]))
        missing = next(call for call in calls if not self.planner.plan(call))
        require_moment(missing, self.typed(missing.term), self.planner.laws)
        raise Stuck(f"nothing in the text fixes {plain(missing.term)}")

    # Values

    def _exact(self, plan: Plan) -> Term:
        value = plan.value or self._put(formula_of(plan), plan.needs, None)
        if is_closed(value) or plan.is_stated:
            return value
        if contains(value, "sum", "integral"):
            value = self._added_up(value)
        if contains(value, "integral"):
            raise Stuck(f"no closed form was found for {plain(plan.call.term)}")
        return self._in_order(self.forms.short(self._in_order(value)))

    def _added_up(self, value: Term) -> Term:
        if value not in self.closed:
            self.closed[value] = value
            with suppress(Stuck):
                found = closed_form(Working(self.forms), value)
                # The parameters of a law are positive.
                bare = rewrite(
                    found,
                    lambda part: part.args[0] if part.op == "abs" and part.args[0].op == "sym" else part,
                )
                self.closed[value] = (
                    bare if bare is found or self.planner.check(self.planner.asked, "=", bare) else found
                )
        return self.closed[value]

    def _in_order(self, value: Term) -> Term:
        """Symbols stand as they do among the parameters: `np`, and `a + b`."""
        stated = free_symbols(*[one for law in self.planner.laws.of("follows") for one in law.args[1:]])

        def place(part: Term) -> int:
            return min((stated.index(s) for s in free_symbols(part) if s in stated), default=len(stated))

        def rule(part: Term) -> Term:
            is_free = part.op in ("add", "mul") and all(arg.op in ("sym", "pow") for arg in part.args)
            return part.with_args(tuple(sorted(part.args, key=place))) if is_free and not part.shape else part

        return rewrite(value, rule)

    def _fraction(self, exact: Term) -> Term | None:
        found = short_exact(self.forms, exact)
        return found if found and found.op == "num" else None

    def _shown(self, plan: Plan, digits: int) -> tuple[Term, bool]:
        """The value as later lines use it, and whether it is rounded."""
        exact = self._exact(plan)
        if not is_closed(exact) or (plan.is_stated and figures(exact) and "%" not in latex(exact)):
            return exact, False
        return (fraction, False) if (fraction := self._fraction(exact)) else figure_of(exact, digits)

    def _put(self, formula: Term, plans: Sequence[Plan], digits: int | None) -> Term:
        """The typed formula with the value of each call: exact, or to so many digits."""
        values = {
            label_of(self.typed(call.term)): self._shown(plan, digits)[0] if digits else self._exact(plan)
            for call, plan in zip(calls_in(formula), plans, strict=True)
        }
        put = replaced(self.typed(formula), lambda part: values.get(label_of(part)))
        return unfolded(put, lambda name: is_quantity(name) and is_closed(name))

    # Lines

    def _write(self, plan: Plan, digits: int | None = None) -> None:
        if (plan.is_stated and not digits) or plan.call.key in self.done:
            return
        self.done.add(plan.call.key)
        for need in plan.needs:
            self._write(need)
        require_meaning(plan.call, self.typed(plan.call.term), self._exact(plan), self.planner.laws)
        members = self._by_formula(plan) if plan.formula else self._from_distribution(plan)
        value, rounded = self._shown(plan, digits or self.digits)
        members.append((value, "≈" if rounded else "=", "work it out" if is_closed(value) else "simplify"))
        if digits and is_closed(value):
            figure, rounded = figure_of(self._exact(plan))
            members.append((figure, "≈" if rounded else "=", "as a decimal"))
        self._chain(plan.call.term, members)

    def _by_formula(self, plan: Plan) -> list[Member]:
        formula = formula_of(plan)
        loose = any(self._shown(need, self.digits)[1] for need in plan.needs)
        put = self._put(formula, plan.needs, self.digits)
        return [(self.typed(formula), "=", plan.reason), (put, "≈" if loose else "=", "put in the values")]

    def _from_distribution(self, plan: Plan) -> list[Member]:
        call, planner, base = plan.call, self.planner, self.planner.base
        typed = self.typed(call.term)
        variables = _variables(typed)
        unit = UNITS.get(base) if call.kind in INFORMATION else None
        defined = f"by definition, in {unit}" if unit else "by definition"
        law = planner.laws.about("follows", variable_of(variables[0])) if len(variables) == 1 else None
        if call.kind and not call.averages and (whole := Table.holding(variables, planner.laws)):
            table = whole.given(call.given)
            self._marginals(call, table)
            total = defining_sum(call, planner.words, base)
            reason = "add up its cells" if call.kind == "mass" else "put in the probabilities"
            return [(total, "=", defined), (table.written_out(call, base), "=", reason)]
        if call.kind and law and not call.given and (found := by_named_law(call, law, base)):
            return [(self._in_style(found[0]), "=", f"{defined}, with {found[1]}")]
        if total := over_lists(call.kind, typed.args, base):
            return [(total, "=", defined), (plan.value, "=", "put in the probabilities")]
        return [(plan.value and without_units(self._in_style(plan.value)), "=", defined)]

    def _marginals(self, call: Call, table: Table) -> None:
        variables = free_symbols(*call.items)
        is_marginal = (
            call.kind != "mass" and len(variables) == 1 and any(len(at) > 1 for at, _ in table.cells)
        )
        for outcome, _ in table.marginal(variables) if is_marginal else ():
            mass = Call.of(self.planner.words.mass_of(outcome, call.given))
            if mass and (plan := self.planner.plan(mass)):
                with suppress(Stuck):
                    self._write(plan)

    def _in_style(self, term: Term) -> Term:
        """With the author's kind of number, and the mean of two probabilities worked out."""

        def rule(part: Term) -> Term | None:
            is_mean = part.op == "div" and part.args[0].op == "add" and part.args[1] is b.TWO
            number = folded(part) if is_mean else part
            return self.forms.style.number(number.number) if number.op == "num" else None

        return replaced(term, rule)

    def _chain(self, written: Term, members: Sequence[Member]) -> None:
        """A member may be rounded, so each is checked against the quantity, or else its first formula."""
        anchors = [left := self.typed(written)]
        before, lines = latex(left), list[Line]()
        for member, sign, reason in members:
            if not member or latex(member) == before:
                continue
            meant = self.typed(member) if OPEN in subterms(member) else member  # a sum shows no limits
            if verdict := next(filter(None, (self.planner.check(one, sign, meant) for one in anchors)), None):
                anchors += [meant] * (not lines and sign == "=")
                lines.append(Line(None if lines else left, sign, member, reason, verdict))
                before = latex(member)
        if (last := members[-1][0]) and latex(last) != before:
            raise Stuck(f"the step from {plain(written)} to {plain(last)} could not be confirmed")
        self.lines += lines


def formula_of(plan: Plan) -> Term:
    return plan.formula or plan.call.term


def _variables(typed: Term) -> list[Term]:
    """The symbols that a term shows, whether or not the text also gave them a value."""
    shown = [label_of(part) for part in subterms(typed, bodies=False) if label_of(part).op == "sym"]
    return list(dict.fromkeys(shown)) or list(free_symbols(typed))
