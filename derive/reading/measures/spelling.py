"""Written terms with their expectations, densities and extrema spelt out as ordinary sums."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from derive.reading.measures.binding import BOUNDED, PARAMETERS, UNCONSTRAINED, UNION, Binding, original
from derive.reading.measures.densities import Densities
from derive.reading.measures.draws import (
    Average,
    Draws,
    Over,
    average_of,
    is_over_a_space,
    is_whole_set,
    quantity_of,
)
from derive.reading.measures.quadratics import STANDARD, Quadratics
from derive.reading.measures.spaces import Spaces
from derive.reading.measures.variables import (
    POLICY,
    Density,
    Slot,
    is_customary,
    is_probability,
    letter_of,
    mentions,
    parted,
    scripts_of,
    variable_of,
)
from derive.reading.resolution import Choices, Resolved, Unresolved
from derive.reading.resolve import resolve
from derive.reading.resolve.expansion import Expansion
from derive.reading.resolve.matching import parts_of
from derive.reading.resolve.record import Record, Refusal
from derive.reading.scope import Definition, Scope
from derive.terms import build as b
from derive.terms.domains import Domain
from derive.terms.names import PLACE, Name
from derive.terms.probability import Unmodelled, operator_of
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, free_symbols, label_of, rewrite, subterms
from derive.terms.work import counting, spend

_PLAIN = r"\mathbb{E}(#)"
_SHARE = Domain(Fraction(0), Fraction(1))
_DEFAULT = Choices()
_LINEAR = ("add", "neg", "mul", "div", "sum", "inner", "transpose", "trace", "named")
_MOVING = ("diff", "at", "limit", "argmax", "argmin")
INTEGRATED, AVERAGED, CENTRED = "integrated", "averaged", "centred"  # spellings of sums


@dataclass(frozen=True)
class Spelling:
    """The terms have their definitions put in, so the scope holds none."""

    scope: Scope
    terms: list[Term]
    record: Record  # of the definitions that were put in
    used: tuple[Definition, ...]
    is_partial: bool  # something that is true of these quantities was left out, so a failure shows nothing
    has_noise: bool  # a normal variable, whose symmetry was left out
    exchanges: bool  # a derivative acts on an integral or an expectation
    of_numbers: bool  # it holds a variance, which was read as that of a number

    def resolved(self, choices: Choices, *, same_shape: bool) -> Resolved | Unresolved:
        found = resolve(self.scope, self.terms, choices, same_shape=same_shape)
        if isinstance(found, Unresolved):
            return found
        if self.of_numbers and any(part.shape for part in subterms(*found.terms)):
            return Unresolved("unsupported", "the variance of a vector is not spelt out")
        return replace(found, used=self.used)


def spelt_out(scope: Scope, terms: Sequence[Term], choices: Choices = _DEFAULT) -> Spelling | None:
    """Written terms or comparisons, over shared sample spaces. None if there is nothing to spell out.

    The definitions that `choices` uses are put in here. An equation among the terms that gives an expectation
    its value is kept as an equation.
    """
    stated = {term.args[0] for term in terms if term.op == "eq" and operator_of(term.args[0])}
    return spell(scope, terms, replace(choices, uses=lambda d: d.head not in stated and choices.uses(d)))


def spell(scope: Scope, terms: Sequence[Term], choices: Choices, *, measured: bool = True) -> Spelling | None:
    """An identity that holds under the counting measure holds under any, so it need not be `measured`."""
    with suppress(Unmodelled, Refusal), counting():
        binding = Binding(scope, terms)
        bound = list(map(binding, terms))
        record = Record(
            binding.scope, replace(choices, uses=lambda d: choices.uses(original(binding.scope, d)))
        )
        expansion = Expansion(record, bound)
        quadratics = Quadratics(expansion, expanded := expansion(bound))
        expanded = _with_stated_means(scope, expansion, list(map(quadratics, expanded)))
        binding.laws.add(Name(STANDARD).head)
        speller = _Speller(binding, expansion, expanded, measured)
        spelt = [speller.spelt(term, _Context()) for term in expanded]
        if not (speller.has_spelt or quadratics.is_used):
            return None
        used = tuple(original(binding.scope, found) for found in record.used.values())
        conditions = (*speller.conditions(scope.conditions, expanded), *speller.spaces.memberships(expanded))
        varied = parts_of(*(part.args[0] for part in parts_of(*expanded) if part.op == "diff"))
        exchanges = any(is_over_a_space(part) or average_of(part) for part in varied)
        plain = replace(scope, definitions={}, laws=(), conditions=conditions)
        return Spelling(
            speller.spaces.widened(plain),
            spelt,
            record,
            used,
            speller.is_partial or quadratics.is_unclear,
            quadratics.has_noise,
            exchanges,
            binding.spreads,
        )
    return None


class _Context(NamedTuple):
    """The operators around a term, outermost first, and the values of the variables that they bind."""

    outcomes: tuple[tuple[Over, Term], ...] = ()
    values: tuple[tuple[Term, Term], ...] = ()
    depth: int = 0

    def under(self, over: Over | None, index: Term, *values: tuple[Term, Term]) -> _Context:
        outcomes = (*self.outcomes, (over, index)) if over else self.outcomes
        return _Context(outcomes, (*self.values, *values), self.depth + 1)

    @property
    def unbound(self) -> Term:
        """One that no operator around the term binds."""
        return b.sym(Name.of(f"outcome{self.depth + 1}", "mathrm"))


class _Speller:
    def __init__(self, binding: Binding, expansion: Expansion, terms: list[Term], measured: bool) -> None:
        self.binding, self.expansion, self.measured = binding, expansion, measured
        parts = parts_of(*terms)
        if any(part.op == "const" and part.name == "unread" for part in parts):
            raise Unmodelled("a definition was not read")
        self.spaces = Spaces(expansion.record, terms)
        self.draws = Draws(binding.scope, terms)
        moving = [part for part in parts if part.op in _MOVING or is_over_a_space(part)]
        self.moved = list(dict.fromkeys(p.args[1] for p in moving if label_of(p.args[1]).op == "sym"))
        self.learnt = [p.args[1] for p in moving if p.op == "diff" and p.args[1] in (*PARAMETERS, b.sym("w"))]
        self.found = {part: one for part in parts if (one := parted(part)) and self._is_density(one)}
        self.densities = Densities(self.spaces, list(self.found.values()), differentiated=bool(self.learnt))
        self.is_partial = self.densities.are_unrelated
        self.weights: dict[tuple[Average, object], Term] = {}
        self.has_unions = any(part.name == BOUNDED for part in parts)
        self.has_spelt = False
        self.done: dict[tuple[Term, _Context], Term] = {}

    def _is_density(self, density: Density) -> bool:
        operator = operator_of(density.call)
        if density.call.name.head in self.binding.laws:
            return all(slot.value for slot in (*density.outcomes, *density.given))
        are_values = all(slot.value and label_of(slot.value).op == "sym" for slot in density.outcomes)
        is_mass = not operator or operator.kind == "mass"
        return is_mass and is_customary(density) and are_values and all(slot.value for slot in density.given)

    def conditions(self, written: Sequence[Term], terms: list[Term]) -> list[Term]:
        """Those on plain quantities. One on an expectation or a density is left out."""
        kept, names = [], {part.name for part in parts_of(*terms, labels=True)}
        for condition in written:
            with suppress(Refusal):
                found = self.expansion([condition])[0]
                if not any(is_probability(part) or part in self.found for part in parts_of(found)):
                    kept.append(found)
                elif condition.op == "eq":
                    self.is_partial |= not names.isdisjoint(free_names(found))
        return kept

    def spelt(self, term: Term, context: _Context) -> Term:
        if (term, context) not in self.done:
            spend(2)
            self.done[term, context] = self._spelt(term, context)
        return self.done[term, context]

    def _spelt(self, term: Term, context: _Context) -> Term:
        if term.op == "named":
            body = self.spelt(term.args[1], context)
            bound = dict(context.values).get(variable_of(term))
            return bound or b.named(self._label(term.args[0], context), body)
        if term.op == "sym" and (value := dict(context.values).get(variable_of(term))):
            return value
        self.has_spelt |= is_over_a_space(term) or term in self.found or average_of(term) is not None
        if is_over_a_space(term):
            return self._binder(term, context)
        if average := average_of(term):
            return self._average(*average, context)
        if variables := bound_by(term):
            inner = context._replace(values=(*context.values, *((variable_of(v), v) for v in variables)))
            rest = (self.spelt(arg, context) for arg in term.args[1 + len(variables) :])
            self.is_partial |= any(
                slot.value in variables for one in self.found.values() for slot in one.outcomes
            )
            return term.with_args((self.spelt(term.args[0], inner), *variables, *rest))
        if term in self.found:
            return self._density(self.found[term], context)
        start = term.name.indices if term.op in ("sym", "call") else 0
        scripts = (self._script(arg, context) for arg in term.args[:start])
        inside = term.with_args((*scripts, *(self.spelt(arg, context) for arg in term.args[start:])))
        if term.op not in ("sym", "call"):
            return inside
        self.is_partial |= is_probability(term) and not self.has_unions
        if term.name.stem == UNION or (
            self.has_unions and is_probability(term) and term.name.letter[0] == "P"
        ):
            self.spaces.domains[_plain(term).name] = _SHARE
            self.has_spelt = True
        drawn = self.spaces.drawn(_plain(inside), self._outcomes(quantity_of(term), context))
        moved = self._moved(term, context)
        self.has_spelt |= bool(moved)
        return self._about_its_mean(term, _depending(drawn, moved), context)

    def _about_its_mean(self, symbol: Term, drawn: Term, context: _Context) -> Term:
        """A symbol whose mean the text has given is that mean, plus a deviation that has mean 0."""
        average, index = context.outcomes[-1] if context.outcomes else (None, symbol)
        if not isinstance(average, Average) or drawn.op != "sym" or index not in drawn.args:
            return drawn
        stated = self.expansion([average.of(symbol)])[0]
        if stated.op != "named" or any(map(average_of, parts_of(stated))):
            return drawn
        outside = context._replace(outcomes=context.outcomes[:-1])
        weight = self.weights[average, context.outcomes]
        own = b.over("sum", b.mul(weight, drawn), index, b.ONE, self.spaces.size(""))
        return b.apply("add", drawn, b.neg(own), self.spelt(stated.args[1], outside), spelling=CENTRED)

    def _script(self, term: Term, context: _Context) -> Term:
        """An index is not random, though it may be bound."""
        values = dict(context.values)
        return rewrite(term, lambda part: values.get(variable_of(part), part) if part.op == "sym" else part)

    def _label(self, label: Term, context: _Context) -> Term:
        """As written, and such that no later stage takes it for probability."""
        return rewrite(self._script(label, context) if label.op != "sym" else label, _plain)

    def _outcomes(self, quantity: Term | None, context: _Context) -> list[tuple[str, Term]]:
        """The nearest outcome of each space that the quantity varies with."""
        varying = [pair for pair in context.outcomes if quantity and self.draws.varies(quantity, pair[0])]
        nearest = {"" if isinstance(over, Average) else f"{over} ": index for over, index in varying}
        return sorted(nearest.items(), key=lambda pair: pair[0])

    def _moved(self, term: Term, context: _Context) -> list[Term]:
        """The variables that a name depends on by its scripts. Whatever follows a policy moves with it."""
        scripts = scripts_of(term.name) + "".join(f",{arg.name}" for arg in term.args[: term.name.indices])
        own = [label_of(argument) for argument in term.args[term.name.indices :]]
        head = f",{term.name.head}" if term.op == "call" else ""
        found = [v for v in self.moved if label_of(v) not in own and mentions(scripts + head, label_of(v))]
        if mentions(scripts + head, b.sym(POLICY)) or b.PI in term.args[: term.name.indices]:
            found += [variable for variable in self.learnt if variable not in own]
        return [self._script(variable, context) for variable in dict.fromkeys(found)]

    # Sums over a space

    def _over(
        self, op: str, variable: Term, context: _Context, body: Callable[[Term, Term], Term], spelling: str
    ) -> Term:
        """`body` takes the index and the value."""
        spaces, within = self.spaces, spelling if op != "sum" else ""
        index = context.unbound
        inside = body(index, spaces.value(variable, index, within))
        if self.measured and op == "sum" and spelling and not spaces.is_counted(variable):
            inside = b.mul(spaces.positive(spaces.kind(variable), [index]), inside)
        size = spaces.size((spaces.kind(variable), within))
        return Term(op, (inside, index, b.ONE, size), f"{spelling} {variable.name}")

    def _binder(self, term: Term, context: _Context) -> Term:
        body, variable = term.args[:2]
        is_sum = term.op in ("sum", "integral")
        spelling = (INTEGRATED if term.op == "integral" else term.name) if is_sum else self._within(term)
        self.is_partial |= self.spaces.is_valued(variable) and not is_sum

        def inside(index: Term, value: Term) -> Term:
            over = letter_of(variable) if is_sum else None
            return self.spelt(body, context.under(over, index, (variable_of(variable), value)))

        return self._over("sum" if is_sum else term.op, variable, context, inside, spelling)

    def _within(self, extremum: Term) -> str:
        """The text of its constraint, or none if it runs through all that its variable can be."""
        variable = extremum.args[1]
        own, sign, members = extremum.name.partition("∈")
        if extremum.name == UNCONSTRAINED or (
            sign and is_whole_set(Name(members), variable) and "(" not in members
        ):
            return ""
        others = [v for v in (*self.moved, *free_symbols(extremum)) if label_of(v) is not variable]
        if any(mentions(extremum.name, label_of(other)) for other in others):
            raise Unmodelled("a constraint depends on another variable")
        return members if sign and own.strip() == variable.name else extremum.name

    def _density(self, density: Density, context: _Context) -> Term:
        slots = (*density.outcomes, *density.given)
        values = [self.spelt(slot.value, context) for slot in slots if slot.value]
        moved = [*(self._script(s, context) for s in density.scripts), *self._moved(density.call, context)]
        self.is_partial |= density.call.name.font == "mathcal" and bool(density.given)  # a named family
        depth = [context.depth]

        def integrate(variable: Term, at: Callable[[Term], Term]) -> Term:
            inner = _Context(depth=depth[0])
            depth[0] += 1
            total = self._over("sum", variable, inner, lambda _, value: at(value), INTEGRATED)
            depth[0] -= 1
            return total

        label = density.call.with_args(tuple(self.spelt(arg, context) for arg in density.call.args))
        return b.named(_plain(label), self.densities.at(density, values, moved, integrate))

    # Expectations that name no density

    def _average(self, average: Average, body: Term, context: _Context) -> Term:
        index, size = context.unbound, self.spaces.size("")
        given = [
            (variable_of(slot.variable), self.spelt(slot.value, context))
            for slot in average.given
            if slot.variable and slot.value
        ]
        inner = context.under(average, index, *(pair for pair in given if pair[0].op == "sym"))
        weight = self._weight(average, index, [value for _, value in given], context)
        self.weights[average, inner.outcomes] = weight
        inside = b.mul(weight, self.spelt(self._towered(body, average), inner))
        return Term("sum", (inside, index, b.ONE, size), AVERAGED)

    def _weight(self, average: Average, index: Term, given: list[Term], context: _Context) -> Term:
        around = next((at for at, pair in enumerate(context.outcomes) if pair[0] == average), None)
        outer = [
            outcome
            for over, outcome in context.outcomes[:around]
            if isinstance(over, Average) and (average.name.subscript or average.given)
        ]
        outer = outer[-1:] if average.knows_a_history else []
        scripts = [self._script(script, context) for script in average.scripts]
        moved = self._moved(b.sym(average.name.head, *average.scripts), context)
        if not average.names_a_law and any(self._moved(call, context) for call in self.found):
            moved += self.learnt  # the link's own model may be what is sampled
        steps = [
            step
            for script in scripts
            for step in (script.args if script.op == "sym" and script.args else [script])
        ]
        variables = tuple(label_of(slot.variable).name for slot in average.given if slot.variable)
        key = (
            average.name,
            variables,
            tuple(script.name for script in average.scripts if script.args),
            len(outer),
        )
        steps += [step for slot in average.given if slot.variable for step in variable_of(slot.variable).args]
        values = [value for value in (*given, *moved) if label_of(value).name.font != "mathcal"]
        other = context.under(None, index).unbound
        own, each = (self.spaces.positive(key, [at, *outer, *steps], values) for at in (index, other))
        label = average._replace(scripts=tuple(scripts)).of(index)
        return b.named(_plain(label), b.div(own, b.over("sum", each, other, b.ONE, self.spaces.size(""))))

    def _towered(self, term: Term, outer: Average) -> Term:
        """The tower rule: a finer expectation drops out where it enters linearly, beside known factors."""
        if found := average_of(term):
            inner, body = found
            alike = inner.name.subscript == outer.name.subscript and inner.scripts == outer.scripts
            is_finer = set(outer.given) <= set(inner.given) and all(
                s.variable is s.value for s in inner.given
            )
            is_finer &= alike or not (outer.name.subscript or outer.given or inner.names_a_law)
            is_finer &= not _has_stated_mean(self.expansion, inner, body)
            return self._towered(body, outer) if is_finer and inner != outer else term
        spend(1)
        if term.op not in _LINEAR or is_over_a_space(term):
            return term
        args = list(term.args)
        for place in range(len(args)) if term.op in ("add", "mul", "inner") else [term.op == "named"]:
            others = args[:place] + args[place + 1 :] if term.op in ("mul", "div", "inner") else []
            inner_ones = [found[0] for part in parts_of(args[place]) if (found := average_of(part))]
            quantities = [quantity for part in parts_of(*others) if (quantity := quantity_of(part))]
            if inner_ones and not any(self.draws.varies(q, one) for q in quantities for one in inner_ones):
                args[place] = self._towered(args[place], outer)
        return term.with_args(tuple(args))


def _has_stated_mean(expansion: Expansion, average: Average, body: Term) -> bool:
    symbols = (part for part in parts_of(body) if part.op == "sym")
    return any(expansion([average.of(symbol)])[0].op == "named" for symbol in symbols)


def _with_stated_means(scope: Scope, expansion: Expansion, terms: list[Term]) -> list[Term]:
    """`E[g]` is `E[E_t[g]]`, which shows a mean that the text gives under the finer one."""
    heads = (known[0].head for known in scope.definitions.values() if known)
    finer = [_expanded(expansion, found[0]) for head in heads if (found := _finer(head))]
    plain = [found for part in parts_of(*terms) if (found := average_of(part)) and found[0].name == _PLAIN]
    inner = next(
        (one for one in finer if any(_has_stated_mean(expansion, one, body) for _, body in plain)), None
    )

    def refined(part: Term) -> Term:
        found = average_of(part)
        return found[0].of(inner.of(found[1])) if inner and found and found[0].name == _PLAIN else part

    return [rewrite(term, refined) for term in terms] if inner else terms


def _expanded(expansion: Expansion, average: Average) -> Average:
    given = (Slot(*expansion([part for part in slot if part])) for slot in average.given if slot.value)
    return average._replace(given=tuple(given))


def _finer(head: Term) -> tuple[Average, Term] | None:
    with suppress(Unmodelled):
        found = average_of(head)
        return found if found and found[1].op == "sym" and not found[0].is_total else None
    return None


def _plain(term: Term) -> Term:
    """A call under a name that prints alike, and that is no operator of probability."""
    if not operator_of(term):
        return term
    return b.call(term.name.but(letter=f"{{{term.name.stem}}}", font="", accents=()), *term.args)


def _depending(term: Term, variables: list[Term]) -> Term:
    """A symbol or a call, with these as further arguments."""
    if not variables:
        return term
    own = f"{term.name.brackets[1:-1]};" if term.name.brackets else ""
    name = term.name.but(brackets=f"({own}{','.join(PLACE * len(variables))})")
    return b.named(term, b.call(name, *term.args, *variables))
