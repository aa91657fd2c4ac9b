"""The first pass: definitions go in. The result is still a written term, without shapes.

It adds one op. `member(symbol, owner, *indices)` is an entry of the defined `owner` if that turns out to be a
vector or a matrix, and the free `symbol` otherwise.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.reading.resolve import names
from derive.reading.resolve.definitions import MAX_UNROLLED, Restart
from derive.reading.resolve.lookup import Lookup
from derive.reading.resolve.matching import STEPS_PER_TERM, parts_of, whole_number
from derive.reading.resolve.record import Refusal
from derive.reading.scope import OPEN
from derive.terms import build
from derive.terms.build import BINDERS, ONE, named, num, sym
from derive.terms.probability import values_named
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, free_symbols, substitute
from derive.terms.work import spend

_UNROLLED = {"sum": build.add, "prod": build.mul}


class Expansion(Lookup):
    def __call__(self, terms: Sequence[Term]) -> list[Term]:
        while True:
            try:
                return [self.expand(term) for term in terms]
            except Restart:
                self.done.clear()
                self.opening.clear()
                self._hide(frozenset())

    def expand(self, term: Term) -> Term:
        if (found := self.memo.get(term)) is not None:
            return found
        if term.op in ("num", "const", "named"):
            return term
        spend(STEPS_PER_TERM)
        result = None
        if term.op == "sym":
            result = self._symbol(term)
        elif term.op == "call":
            result = self._call(term)
        elif term in self.folded:
            name = self.folded[term]
            return self._inside(term) if any(head is name for _, head in self.opening) else self.expand(name)
        elif term.op in self.scope.definitions:
            result = self._defined(term)
        if result is None:
            result = _RULES.get(term.op, Expansion._inside)(self, term)
        self.memo[term] = result
        return result

    # Binders, logarithms and derivatives

    def _binder(self, term: Term) -> Term:
        if term.args[1] is OPEN:
            term = term.with_args((term.args[0], self._free_index(term.args[0]), *term.args[2:]))
        variables = bound_by(term)
        limits = [self.expand(limit) for limit in term.args[1 + len(variables) :]]
        if term.op in _UNROLLED and (written_out := self._unrolled(term, *limits)):
            return written_out
        if term.op == "at" and (defined := self.expand(variables[0])).op == "named":
            variables = defined.args[:1]
        return term.with_args((self._hiding(variables, term.args[0]), *variables, *limits))

    def _free_index(self, body: Term) -> Term:
        free = free_names(body)
        indices = [index for part in parts_of(body) if part.op == "sym" for index in free_symbols(*part.args)]
        found = list(dict.fromkeys(index for index in indices if index.name in free and not index.args))
        found = found or [value for value in values_named(body) if value.name in free]
        if not found:
            raise Refusal("unsupported", "a sum does not say what it runs over")
        self.record.guessed |= len(found) > 1
        return found[0]

    def _unrolled(self, term: Term, low: Term, high: Term) -> Term | None:
        """Terms that have values of their own (`x_1 = 2`) are taken out of a sum, to meet those values."""
        body, index = term.args[:2]
        if not self.scope.definitions:
            return None
        families = [
            part.name for part in parts_of(self._hiding([index], body)) if part.op == "sym" and part.args
        ]
        heads = [one.head for name in families for one in self._definitions(name)]
        listed = {whole_number(place) for head in heads for place in head.args} - {None}
        if listed and low is OPEN and high is OPEN and listed == set(range(1, len(listed) + 1)):
            low, high = ONE, num(len(listed))
            self.record.guessed = True
        first, last = whole_number(low), whole_number(high)
        if first is None or not listed:
            return None
        if last is not None and last - first < MAX_UNROLLED:
            places, rest = range(first, last + 1), []
        elif first in listed:
            places = range(first, first + 1)
            rest = [self.expand(term.with_args((body, index, num(first + 1), term.args[3])))]
        else:
            return None
        return _UNROLLED[term.op](*[self.expand(substitute(body, {index: num(i)})) for i in places], *rest)

    def _log(self, term: Term) -> Term:
        if term.args[1] is not OPEN:
            return self._inside(term)
        self.record.open_choices.add("log_base")
        return build.log(self.expand(term.args[0]), self.record.choices.log_base, implied=True)

    def _prime(self, term: Term) -> Term:
        call, order = term, 0
        while call.op == "prime":
            call, order = call.args[0], order + 1
        if call.op != "call":
            variables = free_symbols(self.expand(call))
            if len(variables) != 1:
                raise Refusal("unsupported", "a prime does not say what it differentiates by")
            return named(term, _derivative(self.expand(call), variables[0], ["d"] * order))
        return named(term, self._at_argument(call, self._first_argument(call), ["d"] * order))

    def _first_argument(self, call: Term) -> int:
        place = call.name.indices
        self.record.guessed |= len(call.args) > place + 1
        return place

    def _at_argument(self, call: Term, place: int, spellings: list[str]) -> Term:
        """The derivative of a function by one of its arguments, at the value that is written there."""
        argument = call.args[place]
        value = self.expand(argument)
        heads = [one.head for one in self._definitions(call.name)[:1]]
        alone = argument.op == "sym" and call.args.count(argument) == 1
        if alone and all(head.args[place] is argument for head in heads) and value.op in ("sym", "named"):
            return _derivative(self.expand(call), value, spellings)
        variable = self._named_argument(call, value)
        body = self.expand(call.with_args((*call.args[:place], variable, *call.args[place + 1 :])))
        return _derivative(body, variable, spellings)

    def _diff(self, term: Term) -> Term:
        body, variable = term.args
        spellings: list[str] = [term.name]
        while body.op == "diff" and body.args[1] is variable:
            spellings.append(body.name)
            body = body.args[0]
        if body.op == "sym" and not body.args:
            body = self._as_call(body, variable)
        if body.op == "call" and variable is OPEN and (partials := self._partials(body, len(spellings))):
            return named(term, partials)
        if body.op == "call" and (place := self._place(body, variable, term.name)) is not None:
            return self._at_argument(body, place, spellings)
        expanded = self.expand(body)
        if variable is OPEN:
            return _derivative(expanded, self._implied_variable(expanded), spellings)
        by = self.expand(variable)
        if by.op == "named" and by.args[1].op == "named" and self._function(variable.name):
            by = by.args[1]  # the call that a bare name stands for
        return _derivative(expanded, by, spellings)

    def _partials(self, call: Term, order: int) -> Term | None:
        """The gradient or the Hessian of a function of several numbers."""
        listed = f"({','.join('#' * len(call.args))})"
        if (
            len(call.args) < 2
            or order > 2
            or call.name.brackets != listed
            or self.has_arrays(self.expand(call))
        ):
            return None
        variables = [
            self._named_argument(Term("row", (call, num(place))), self.expand(argument))
            for place, argument in enumerate(call.args)
        ]
        body = self.expand(call.with_args(tuple(variables)))
        slopes = [build.diff(body, variable) for variable in variables]
        rows = [[build.diff(slope, by) for by in variables] if order == 2 else [slope] for slope in slopes]
        return Term("matrix", tuple(Term("row", tuple(row)) for row in rows))

    def _as_call(self, name: Term, variable: Term) -> Term:
        """The function that a bare name under a derivative stands for."""
        function = self._function(name.name)
        own = self._definitions(name.name)
        if function and not (own and own[0].order > function.order):
            lone = len(function.head.args) == 1 and variable.op == "sym"
            mentioned = {
                names.family(part.name) for part in parts_of(self.expand(function.head), labels=True)
            }
            elsewhere = [
                call for call in self.calls if call.name == function.head.name and variable in call.args
            ]
            if lone and elsewhere and names.family(variable.name) not in mentioned:
                return elsewhere[0]
            return function.head
        calls = [call for call in self.calls if call.name.head == name.name]
        return (
            calls[0]
            if len(calls) == 1 and not own and (variable is OPEN or variable in calls[0].args)
            else name
        )

    def _place(self, call: Term, variable: Term, spelling: str) -> int | None:
        r"""The argument that `\nabla f(x^*)` or `∂f(x_0)/∂x` differentiates by."""
        if variable is OPEN:
            return self._first_argument(call)
        if variable.op != "sym" or variable.name in free_names(call):
            return None
        heads = [one.head for one in self._definitions(call.name)[:1]]
        for place, argument in enumerate(call.args):
            stands_for = argument.op == "sym" and argument.name.letter == variable.name.letter
            stands_for &= names.parent(variable.name) is None
            if not heads and stands_for:
                return place
            if heads and heads[0].args[place] is variable:
                return place if stands_for or spelling == r"\nabla" or not free_names(argument) else None
        return None

    def _implied_variable(self, body: Term) -> Term:
        symbols = free_symbols(body)
        if len(symbols) != 1 or symbols[0] is body:
            raise Refusal("unsupported", "a gradient does not say what it differentiates by")
        return symbols[0]

    def _antiderivative(self, term: Term) -> Term:
        return term.with_args((self._hiding(term.args[1:], term.args[0]), term.args[1]))

    def _pow(self, term: Term) -> Term:
        """`e^x` is the exponential even where `e` also names an error."""
        base, exponent = term.args
        if (
            base is sym("e")
            and free_names(exponent)
            and "e" not in self.hidden | self.variables
            and not self._is_number(base)
        ):
            return build.power(build.E, self.expand(exponent))
        return self._inside(term)

    def _is_number(self, symbol: Term) -> bool:
        return any(not free_names(one.body) for one in self._definitions(symbol.name)[:1])

    def _transpose(self, term: Term) -> Term:
        r"""`\gamma^T` is a power, unless something makes the base a vector."""
        base = self.expand(term.args[0])
        if term.name == "T" and not self.record.looks_like_array(sym("T")) and self._is_plain_number(base):
            return self._pow(build.power(term.args[0], sym("T")))
        return term.with_args((base,))

    def _is_plain_number(self, base: Term) -> bool:
        symbols = free_symbols(base)
        if not symbols:
            return not self.has_arrays(base)
        stated = [self.record.declaration(symbol) for symbol in symbols]
        if any(one and one.sizes for one in stated) or any(symbol.name.is_bold for symbol in symbols):
            return False
        signs = [(names.is_rate(s.name) or s.name == "e", s.name in self.scope.domains) for s in symbols]
        return all(stated) or all(sum((*pair, self.mentions_t)) >= 2 for pair in signs)


def _derivative(body: Term, variable: Term, spellings: list[str]) -> Term:
    for spelling in reversed(spellings):
        body = Term("diff", (body, variable), spelling)
    return body


_RULES: dict[str, Callable[[Expansion, Term], Term]] = {
    **dict.fromkeys(BINDERS, Expansion._binder),
    "log": Expansion._log,
    "pow": Expansion._pow,
    "prime": Expansion._prime,
    "diff": Expansion._diff,
    "antiderivative": Expansion._antiderivative,
    "transpose": Expansion._transpose,
}
