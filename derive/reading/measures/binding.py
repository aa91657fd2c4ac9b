r"""Operators that name their variable become binders, so that definitions can be put in under them.

`E_{x ∼ p}[g]` becomes a sum of `p(x) g` with no limits, as do divergences and entropies, and `\max_a` a
`maxover`. The spelling of such a binder says what was written.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derive.reading.definitions import reached
from derive.reading.formula import read_term
from derive.reading.measures.functions import instances, is_operated, pointwise
from derive.reading.measures.variables import (
    DOT,
    POLICY,
    Density,
    Slot,
    applied,
    is_customary,
    is_normal,
    mentions,
    parted,
    scripts_of,
    squeezed,
    variable_of,
    written_head,
)
from derive.reading.probability.roles import event_of
from derive.reading.resolve import names
from derive.reading.resolve.matching import match
from derive.reading.scope import OPEN, Definition, Scope
from derive.reading.written.nodes import Unread
from derive.reading.written.operators import SETS
from derive.reading.written.symbols import written_name
from derive.terms import build as b
from derive.terms.names import PLACE, Name
from derive.terms.probability import Operator, Unmodelled, is_conditioned, operator_of
from derive.terms.term import Term
from derive.terms.walk import free_symbols, fresh, rewrite, substitute, subterms

EXPECTED, DIVERGENCE = "expected", "divergence"  # spellings of a sum whose first factor is the density
UNCONSTRAINED = "any"  # and that of an extremum with no constraint
BOUNDED = "bounded"
UNION = Name(r"\mathrm{share}")
EXPECTATION = Name(r"\mathbb{E}")
PARAMETERS = tuple(map(b.sym, (r"\theta", r"\mathbf{\theta}", r"\phi", r"\varphi", r"\psi")))
_PARAMETER_LETTERS = [parameter.name.letter for parameter in PARAMETERS]
_EXTREMA = {"maximum": "maxover", "minimum": "minover"}
_BOUNDS = {r"#\ge #": "≥", r"#\le #": "≤", "#>#": ">", "#<#": "<"}
_ENTROPIES = ("H", r"\mathcal{H}", r"\mathbb{H}")
_LAWS = ("p", "q", "P", "Q", POLICY)


class Binding:
    def __init__(self, scope: Scope, terms: Sequence[Term]) -> None:
        bodies = [found.body for term in terms for _, found in reached(scope, term) if found]
        parts = list(subterms(*terms, *bodies))
        self.symbols = {variable_of(part): part for part in reversed(parts) if part.op == "sym"}
        self.calls = [found for part in parts if (found := parted(part))]
        self.functions = list(dict.fromkeys(part.args[0] for part in parts if is_operated(part)))
        self.named = [part for part in parts if part.op == "call"]
        self.has_laws = any(map(is_customary, self.calls)) or any("∼" in part.name for part in parts)
        self.met = dict.fromkeys(self.named)  # the calls so far, with those of subscripts
        self.laws: set[str] = set()  # the names that are used as distributions, whatever their letter
        self.spreads = False  # a variance was read as that of a number
        self.written = scope.definitions
        self.scope = replace(scope, definitions=_Bound(self, scope.definitions))
        scripts = ",".join(scripts_of(part.name) for part in parts)
        self.parameter = next((one for one in PARAMETERS if mentions(scripts, one)), None)

    def __call__(self, term: Term) -> Term:
        bound = rewrite(term, self._bound)
        self.met.update(dict.fromkeys(part for part in subterms(bound) if part.op == "call"))
        return bound

    def _bound(self, term: Term) -> Term:
        if term.op in _EXTREMA:
            return self._extremum(term)
        if term.op == "diff" and term.args[1] is OPEN and self._is_of_a_model(term.args[0]):
            return term.with_args((term.args[0], self.parameter or OPEN))
        if term.op == "norm" and term.args[1] is b.INFINITY:
            return self._largest(term)
        if term.op == "antiderivative" and self.has_laws:
            return b.over("integral", term.args[0], term.args[1], OPEN, OPEN)
        if (
            (density := parted(term))
            and is_customary(density)
            and not term.name.count("=")
            and DOT not in term.name
        ):
            return self._in_pieces(density)
        operator = operator_of(term)
        kind = operator.kind if operator else ""
        if term.op == "call" and term.name.head in _ENTROPIES and len(term.args) == 1:
            return self._entropy(term)
        if operator is None:
            return term
        if kind == "expect":
            return self._expectation(term, operator)
        if kind == "divergence":
            return self._divergence(term, operator)
        if kind in ("variance", "covariance") and len(operator.stem) > 1:
            return self._spread(term, operator)
        is_the_probability = kind == "mass" and operator.stem not in ("q", "Q")  # that of a bare E
        if is_the_probability and operator.slots == "#" and (bounded := self._union(term)):
            return bounded
        if is_the_probability and operator.slots in _BOUNDS and not operator.sub:
            event = b.compare(term.args[0], _BOUNDS[operator.slots], term.args[1])
            return b.call(EXPECTATION.but(brackets="(#)"), event)
        return term

    def _largest(self, norm: Term) -> Term:
        found = pointwise(self.scope, norm.args[0], self.named)
        if found is None:
            return norm
        body = b.apply("abs", found[0])
        self.functions += [part.args[0] for part in subterms(body) if is_operated(part)]
        for argument in reversed(found[1]):
            body = _binder("maxover", body, argument, UNCONSTRAINED)
        return body

    def _in_pieces(self, density: Density) -> Term:
        """`x_{0:T}` is `x_0` and `x_{1:T}`, where the link speaks of the latter."""

        def pieces(slots: Sequence[Slot]) -> Iterator[Term]:
            for value in filter(None, (slot.value for slot in slots)):
                first, colon, last = "".join(value.name.subscript).partition(":")
                rest = b.sym(value.name.but(subscript=(f"1:{last}",)))
                is_whole = value.op == "sym" and (first, colon) == ("0", ":") and rest in self.symbols
                yield from (b.sym(value.name.but(subscript=(PLACE,)), b.ZERO), rest) if is_whole else (value,)

        outcomes, given = list(pieces(density.outcomes)), list(pieces(density.given))
        is_same = len(outcomes + given) == len(density.outcomes + density.given)
        return density.call if is_same else applied(density.call, outcomes, given)

    def _union(self, probability: Term) -> Term | None:
        """A union has an unspecified share of the total probability of its members."""
        event = probability.args[-1]
        if event.op != "call" or event.name.letter not in SETS.values():
            return None
        index, *ends, member = event.args
        is_union = event.name.letter == SETS["union"]
        if not is_union and (member := event_of(member)).op != "not":
            return None
        each = probability.with_args((*probability.args[:-1], member if is_union else member.args[0]))
        total = b.over("sum", self._bound(each), index, *[OPEN, OPEN, *ends][-2:])
        free = free_symbols(total)
        arguments = [symbol for symbol in free if not symbol.args and symbol.name.letter.islower()]
        name = UNION.but(
            subscript=(str(event.digest),), brackets=f"({','.join(PLACE * (len(arguments) + 1))})"
        )
        some = b.mul(b.call(name, b.ONE, *arguments), total)
        return Term("add", (some,), BOUNDED) if is_union else Term("add", (b.ONE, b.neg(some)), BOUNDED)

    def _is_of_a_model(self, body: Term) -> bool:
        """A bare gradient of a policy or a density is by its parameter."""
        densities = (found for part in subterms(body) if (found := parted(part)) and is_customary(found))
        scripts = ",".join(scripts_of(found.call.name) for found in densities)
        return self.parameter is not None and mentions(scripts, self.parameter)

    def _extremum(self, term: Term) -> Term:
        body, *variables = term.args
        if any(variable.op != "sym" for variable in variables):
            raise Unmodelled("an optimum is not over a variable")
        for variable in reversed(variables):
            body = _binder(_EXTREMA[term.op], body, variable, term.name or UNCONSTRAINED)
        return body

    def _spread(self, term: Term, operator: Operator) -> Term:
        scripts, values = term.args[: term.name.indices], term.args[term.name.indices :]
        slots, values = (
            (values[0].name, values[0].args) if is_conditioned(values[0]) else (operator.slots, values)
        )
        own, bar, given = slots.partition("|")
        count = own.count(PLACE)
        if own not in ("#", "#,#"):
            return term
        name = EXPECTATION.but(subscript=term.name.subscript, brackets=f"(#{bar}{given})")

        def mean(value: Term) -> Term:
            return self._bound(b.call(name, *scripts, value, *values[count:]))

        self.spreads = True
        first, last = (b.sub(value, mean(value)) for value in (values[0], values[count - 1]))
        return mean(b.power(first, b.TWO) if first is last else b.mul(first, last))

    # Expectations

    def _expectation(self, term: Term, operator: Operator) -> Term:
        if operator.slots != "#" or not operator.sub or is_conditioned(term.args[-1]):
            return term
        scripts = term.args[: term.name.indices]
        text = Name(operator.sub).filled(*map(names.shown, scripts))
        draws = list(self._draws(text)) if all(script.op == "sym" for script in scripts) else []
        body = term.args[-1]
        for variables, density in reversed(draws):
            body = _expected(variables, density, body)
        return body if draws else term

    def _draws(self, text: str) -> Iterator[tuple[list[Term], Term]]:
        """The variables of each part of a subscript, with their density."""
        if "∼" not in text:
            is_law = Name(text).letter.strip() in _LAWS and len(_pieces(text)) == 1
            if is_law and (found := self._own_variables(self._read(text))):
                yield found, self._at(self._read(text), found)
            return
        waiting: list[str] = []
        for piece in _pieces(text):
            drawn, sign, law = piece.partition("∼")
            waiting += _pieces(drawn.strip().removeprefix("(").removesuffix(")"))
            if sign:
                variables = [self._read(item) for item in waiting]
                if any(variable.op != "sym" for variable in variables):
                    raise Unmodelled("an expectation is not over a variable")
                yield variables, self._at(self._read(law), variables)
                waiting = []
        if waiting:
            raise Unmodelled("a variable of an expectation has no distribution")

    def _read(self, text: str) -> Term:
        """Part of a subscript, in the symbols and functions of the link."""
        text = text.strip().replace(r"\mathrm{bullet}", DOT)
        name = Name(text)
        head = name.head.strip()
        known = next((one.call for one in self.calls if written_head(one.call) == squeezed(head)), None)
        own = b.sym(known.name.head, *known.args[: known.name.indices]) if known else b.sym(head)
        if not name.brackets:
            return self.symbols.get(variable_of(own), own)
        try:
            call = read_term(f"f{name.brackets}")
        except Unread:
            raise Unmodelled("a distribution in a subscript was not read") from None
        call = rewrite(call, lambda part: self.symbols.get(variable_of(part), part))
        if call.op != "call":
            raise Unmodelled("a distribution in a subscript was not read")
        return b.call(own.name.but(brackets=call.name.brackets), *own.args, *call.args)

    def _namesakes(self, law: Term) -> list[Density]:
        own = [one for one in self.calls if written_head(one.call) == written_head(law)]
        if own or law.args:
            return own
        keys = (key for key in self.written if Name(key).brackets and Name(key).head == law.name.head)
        return [one for key in keys for found in self.written[key][:1] if (one := parted(found.head))]

    def _own_variables(self, law: Term) -> list[Term]:
        """Those that it lists, or else those that the link gives it. Under `E_π` whole paths are drawn."""
        own = parted(law)
        if is_normal(law) and own and not own.given:
            return []
        if own is None and law.name.letter == POLICY:
            return []
        listed = [own] if own and own.outcomes[0].value else self._namesakes(law)
        options = {tuple(slot.value for slot in one.outcomes) for one in listed} - {(None,)}
        values = [value for value in options.pop() if value] if len(options) == 1 else []
        return values if all(value.op == "sym" for value in values) else []

    def _at(self, law: Term, variables: list[Term]) -> Term:
        """The density of a distribution at these variables."""
        self.laws.add(law.name.head)
        if law.op == "sym":
            fitting = {
                one.call: None for one in self._namesakes(law) if [s.value for s in one.outcomes] == variables
            }
            if len(fitting) > 1:
                raise Unmodelled("a distribution is named without saying what it is given")
            return next(iter(fitting), applied(law, variables, []))
        density = parted(law)
        if density is None:
            raise Unmodelled("a distribution has other arguments than values")
        outcomes, given = ([slot.value for slot in part] for part in density[1:])
        if outcomes == variables:
            return law
        if outcomes == [None]:
            start = law.name.indices
            slots = law.name.brackets.replace(DOT, ",".join(PLACE * len(variables)), 1)
            return b.call(law.name.but(brackets=slots), *law.args[:start], *variables, *law.args[start:])
        # As in `a ∼ π(s)` and `z ∼ N(μ, σ²)`, its arguments are what it depends on.
        values = [value for value in outcomes + given if value]
        if not set(variables).isdisjoint(values) and not is_normal(law):
            raise Unmodelled("a distribution is of other variables than are drawn")
        return applied(law, variables, values)

    # Divergences and entropies

    def _shared_variables(self, laws: Sequence[Term]) -> list[Term]:
        found = next(filter(None, map(self._own_variables, laws)), None)
        letter = "a" if laws[0].name.letter == POLICY else "x"
        return found or [fresh(letter, *laws)]

    def _is_law(self, term: Term) -> bool:
        return term.op in ("sym", "call") and (
            term.name.letter in _LAWS or DOT in term.name or is_normal(term)
        )

    def _divergence(self, term: Term, operator: Operator) -> Term:
        laws = term.args[term.name.indices :]
        if operator.slots not in (r"#\|#", "#,#") or not all(map(self._is_law, laws)):
            return term
        variables = self._shared_variables(laws)
        first, second = (self._at(law, variables) for law in laws)
        return _expected(variables, first, b.log(b.div(first, second), OPEN), DIVERGENCE)

    def _entropy(self, term: Term) -> Term:
        if not self._is_law(term.args[0]) or term.args[0].name in ("P", "Q"):
            return term
        variables = self._shared_variables(term.args)
        density = self._at(term.args[0], variables)
        return b.neg(_expected(variables, density, b.log(density, OPEN)))


class _Bound(Mapping[str, tuple[Definition, ...]]):
    """Definitions with their operators bound, each when it is first looked up."""

    def __init__(self, binding: Binding, written: Mapping[str, tuple[Definition, ...]]) -> None:
        self.binding, self.written = binding, written
        self.done: dict[str, tuple[Definition, ...]] = {}
        self.originals: dict[int, Definition] = {}

    def __getitem__(self, key: str) -> tuple[Definition, ...]:
        if key not in self.done:
            bound = tuple(map(self._bound, self.written[key]))
            self.done[key] = tuple(copy for found in bound for copy in self._instances(found))
        return self.done[key]

    def _bound(self, found: Definition) -> Definition:
        try:
            body = self.binding(found.body)
        except Unmodelled:
            body = Term("const", name="unread")
        bound = found if body is found.body else replace(found, body=body)
        self.originals[id(bound)] = found
        return bound

    def _instances(self, found: Definition) -> list[Definition]:
        density = parted(found.head)
        if is_operated(found.head):
            copies = list(instances(found, self.binding.functions))
        elif density and found.parameters and is_customary(density) and density.is_lettered:
            copies = list(_of_its_own_variables(found, list(self.binding.met)))
        else:
            return [found]
        self.originals.update({id(copy): self.originals[id(found)] for copy in copies})
        return copies

    def __contains__(self, key: object) -> bool:
        return key in self.written

    def __iter__(self) -> Iterator[str]:
        return iter(self.written)

    def __len__(self) -> int:
        return len(self.written)


def _of_its_own_variables(found: Definition, calls: list[Term]) -> Iterator[Definition]:
    """A formula for `p(x)` gives `p(x')` and `p(x_i)`, and says nothing of `p(z)`."""

    def fits(own: Term, value: Term) -> bool:
        if value.op != "sym" or own.name.letter in _PARAMETER_LETTERS:
            return True
        is_same = variable_of(b.sym(value.name.but(primes=0), *value.args)) is variable_of(own)
        return is_same or (not own.name.subscript and own.name.letter == value.name.letter)

    for call in dict.fromkeys([found.head, *calls]):
        values = match(found, call)
        if values is not None and all(fits(*pair) for pair in values.items()):
            yield replace(found, head=call, body=substitute(found.body, values), parameters=())


def original(scope: Scope, found: Definition) -> Definition:
    """A definition of a binding's scope, as the text gave it."""
    definitions = scope.definitions
    return definitions.originals.get(id(found), found) if isinstance(definitions, _Bound) else found


def _pieces(text: str) -> list[str]:
    """The items between the commas that no bracket encloses."""
    pieces, depth = [""], 0
    for char in text:
        depth += (char in "{([") - (char in "})]")
        if char == "," and not depth:
            pieces.append("")
        else:
            pieces[-1] += char
    return pieces


def listed_variables(subscript: str) -> list[Term]:
    """Those of `E_x` or `E_{(x, y)}`, and before the bar of `E_{z|x}`."""
    items = _pieces(re.split("[|∼]", subscript)[0].strip("() "))
    return [variable_of(b.sym(item.strip())) for item in items if item.strip()]


def _binder(op: str, body: Term, variable: Term, spelling: str) -> Term:
    plain = b.sym(written_name(variable))
    return Term(op, (substitute(body, {variable: plain}), plain, OPEN, OPEN), spelling)


def _expected(variables: list[Term], density: Term, body: Term, spelling: str = EXPECTED) -> Term:
    body = b.mul(density, body)
    for variable in reversed(variables):
        body = _binder("sum", body, variable, spelling)
    return body
