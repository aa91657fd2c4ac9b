"""The first pass: definitions go in. The result is still a written term, without shapes.

It adds one op. `member(symbol, owner, *indices)` is an entry of the defined `owner` if that turns out to be a
vector or a matrix, and the free `symbol` otherwise.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise

from derive.reading.definitions import reached
from derive.reading.resolve import names
from derive.reading.resolve.idioms import implied_definitions, one_sample
from derive.reading.resolve.matching import STEPS_PER_TERM, match, offset, parts_of, shifted, whole_number
from derive.reading.resolve.openings import Openings
from derive.reading.resolve.record import Record, Refusal
from derive.reading.resolve.shorthand import COLUMN_INDEX
from derive.reading.scope import OPEN, Definition
from derive.terms import build
from derive.terms.build import BINDERS, ONE, PI, PLUS_MINUS, ZERO, E, carried, named, num, sym
from derive.terms.names import PLACE, Name
from derive.terms.probability import operator_of, values_named
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, free_symbols, label_of, rewrite, substitute
from derive.terms.work import spend

# A sum over listed values is written out, and a recurrence is followed, for this many terms.
MAX_UNROLLED = 64
MAX_AXES = 8
# Each cycle and each recurrence takes one. Two rules for one family can push each other down without end.
MAX_RESTARTS = 32
CONSTANTS = {"e": E, r"\pi": PI}
ARGUMENT = r"\xi"  # the stem of the names that arguments get, to be differentiated by


_RESPONSES = ("y", "Y", "t")
_NOISES = (r"\epsilon", r"\varepsilon")


class Restart(Exception):
    """What was learnt about a cycle or a recurrence changes terms that are already expanded."""


ARRAY_OPS = frozenset(
    {"transpose", "inverse", "trace", "det", "matrix", "identity", "entry", "member", "tabulate", "matmul"}
    | {"norm", "inner", "diag", "softmax", "total", "mean", "kron"}
)
_KRONECKER = r"\delta_{#,#}"
_SIGMOID = r"\sigma(#)"
_RAISED_PLUS = "(#)^{plus}"
# What these calls mean where the text does not define them.
_CUSTOMARY: dict[str, Callable[..., Term]] = {
    **dict.fromkeys(("(#)_{+}", _RAISED_PLUS), lambda x: build.apply("max", x, ZERO)),
    **dict.fromkeys(
        (r"\mathrm{clip}(#,#,#)", r"\mathrm{clamp}(#,#,#)"),
        lambda x, low, high: build.apply("min", build.apply("max", x, low), high),
    ),
}

_UNROLLED = {"sum": build.add, "prod": build.mul}


class Expansion:
    def __init__(self, record: Record, terms: Sequence[Term]) -> None:
        self.record = record
        self.scope = record.scope
        self.done: dict[frozenset[str], dict[Term, Term]] = {}
        self.hidden: frozenset[str] = frozenset()
        self.memo = self.done.setdefault(self.hidden, {})
        self.openings = Openings()
        self.completing: set[Term] = set()  # bare names that are being given their arguments
        self.cyclic: set[int] = set()
        self.floors: dict[tuple[str, Term], Fraction] = {}  # where each recurrence stops
        self.starts: dict[str, list[int]] = {}  # the terms of each family that have a value of their own
        self.signed: dict[Term, int] = {}  # the definitions with a ± that were opened, numbered
        self.arguments: dict[Term, Term] = {}
        self.written = Term("row", tuple(terms))
        written = parts_of(*terms)
        self.mentions_t = sym("T") in written or "T" in self.scope.domains or record.is_known("T")
        self.primes_transpose = any(map(self._shows_transposing_prime, written))
        self.calls = [part for part in written if part.op == "call"]
        derivatives = [part for part in written if part.op == "diff"]
        self.variables = {part.args[1].name for part in derivatives if part.args[1].op == "sym"}
        self.differentiated = {part.args[0].name.head for part in derivatives}
        self.implied = implied_definitions(self.scope, terms) if derivatives else ()
        self.folded = self._folded(derivatives)

    def __call__(self, terms: Sequence[Term]) -> list[Term]:
        for _ in range(MAX_RESTARTS):
            try:
                return [self.expand(term) for term in terms]
            except Restart:
                self.done.clear()
                self._hide(frozenset())
        raise Refusal("over-limit", "its recurrences keep leading to earlier terms")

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
            return self._inside(term) if self.openings.count(head=name) else self.expand(name)
        elif term.op in self.scope.definitions:
            result = self._defined(term)
        if result is None:
            result = _RULES.get(term.op, Expansion._inside)(self, term)
        self.memo[term] = result
        return result

    # Opening a definition: templates, recurrences and cycles

    def _shows_transposing_prime(self, part: Term) -> bool:
        """One prime that is surely a transpose, as in `(AB)'` or `X'X`, makes them all so."""
        if part.op == "mul":
            pairs = pairwise(factor.name for factor in part.args if factor.op == "sym")
            return any(
                second.is_capital and first == second.but(primes=second.primes + 1) for first, second in pairs
            )
        if part.op == "sym" and part.name.primes and not self._owns_its_prime(part):
            return self.record.looks_like_array(Term("sym", part.args, names.unprimed(part.name)))
        return part.op == "transpose" and part.name == "'"

    def _inside(self, term: Term) -> Term:
        return term.with_args(tuple([self.expand(arg) for arg in term.args]))

    def _hide(self, hidden: frozenset[str]) -> None:
        self.hidden = hidden
        self.memo = self.done.setdefault(hidden, {})

    def _hiding(self, variables: Sequence[Term], body: Term) -> Term:
        outer = self.hidden
        self._hide(outer | {v.name for v in variables if self._means_something(v.name)})
        try:
            return self.expand(body)
        finally:
            self._hide(outer)

    def _means_something(self, name: str) -> bool:
        known = name in self.scope.definitions or self.record.known_twin(name) != name
        return known or name in CONSTANTS or bool(self._function(name))

    def _definitions(self, key: str, fitting: Term | None = None) -> list[Definition]:
        known = self.record.fitting(key, fitting) if fitting else self.record.definitions(key)
        spend(len(known) // 8)
        implied = [one for one in self.implied if one.head.name == key]
        stated = [one for one in known if id(one) not in self.cyclic]
        return [one for one in stated if not self._is_observed(one)] + implied

    def _is_observed(self, definition: Definition) -> bool:
        """`y = Xβ + ε` models data, which stay fixed when a loss is differentiated by `β`."""
        name, body = definition.head.name, definition.body
        if not self.variables or body.op != "add" or name in self.differentiated:
            return False
        noise = body.args[-1].name
        return name.letter in _RESPONSES and noise.letter in _NOISES and noise not in self.variables

    def _function(self, name: str) -> Definition | None:
        """The latest definition of a function of this name."""
        spend(len(self.scope.definitions) // 128)
        keys = [
            key
            for key in self.scope.definitions
            if key.startswith(name) and key != name and Name(key).head == name
        ]
        varied = name in self.differentiated
        found = [
            one
            for key in keys
            for one in self._definitions(key)
            if one.parameters or (varied and all(argument.op == "sym" for argument in one.head.args))
        ]
        return max(found, key=lambda one: one.order, default=None)

    def _folded(self, derivatives: list[Term]) -> dict[Term, Term]:
        """A derivative by `z = wx + b` finds `z` wherever `wx + b` is written out."""
        return {
            definition.body: variable
            for variable in (part.args[1] for part in derivatives if part.args[1].op == "sym")
            for definition in self._definitions(variable.name)[:1]
            if definition.head is variable
            and definition.body.op in ("add", "mul")
            and free_names(definition.body)
        }

    def _defined(self, term: Term) -> Term | None:
        for definition in self._definitions(term.name if term.op in ("sym", "call") else term.op, term):
            values = match(definition, term)
            if values is None:
                continue
            opened = self._open(definition, term, {k: v for k, v in values.items() if k is not v})
            if opened or not self._recurs(definition):  # where a recurrence stops, its start may be given
                return opened
        return None

    def _open(self, definition: Definition, head: Term, values: dict[Term, Term]) -> Term | None:
        if self.openings.count(definition, head):
            self.cyclic.add(id(definition))
            raise Restart
        if not self._descends(definition, head):
            return None
        self.record.used[id(definition)] = definition
        spend(len(parts_of(definition.body)))
        body = self._with_own_sign(self._body(definition), definition.head)
        numbers = all(whole_number(value) is not None for value in values.values())
        by_value = head.op == "call" and values and not (numbers and self._recurs(definition))
        if by_value:
            values = {parameter: self.expand(value) for parameter, value in values.items()}
        elif head.op == "call":  # with its numbers gathered, a term is met again and not worked out anew
            values = {parameter: shifted(value) for parameter, value in values.items()}
        with self.openings.of(definition, head):
            body = self._applied(body, values) if by_value else self.expand(substitute(body, values))
        return named(head, carried(body, definition.shown) if definition.shown else body)

    def _body(self, definition: Definition) -> Term:
        name = definition.head.name.head
        if definition in self.implied:
            self.record.remarks.append(
                f"${names.shown(definition.head)}$ is read as the argument of the outer function"
            )
        if self.record.choices.one_sample and name in self.differentiated:
            sampled = one_sample(definition.body)
            if sampled is not definition.body:
                self.record.remarks.append(f"the mean ${name}$ is read for one sample")
                self.record.open_choices.add("one_sample")
                return sampled
        return definition.body

    def _with_own_sign(self, body: Term, head: Term) -> Term:
        """`s = ±1` and `t = ±1` need not take the same sign."""
        if PLUS_MINUS.name not in free_names(body):
            return body
        self.record.guessed = True
        if self.signed.setdefault(head, len(self.signed)) == 0:
            return body
        return substitute(
            body, {PLUS_MINUS: sym(PLUS_MINUS.name.but(subscript=(str(self.signed[head] + 1),)))}
        )

    def _recurs(self, definition: Definition) -> bool:
        name = definition.head.name
        return bool(definition.parameters) and any(part.name == name for part in parts_of(definition.body))

    def _descends(self, definition: Definition, head: Term) -> bool:
        """A recurrence is followed down to the lowest term that the link names, or else for one step."""
        depth = self.openings.count(definition)
        if not definition.parameters or not head.args or not (depth or self._recurs(definition)):
            return True
        pairs = zip(definition.head.args, head.args, strict=True)
        index = next(
            (at for written, at in pairs if offset(written)[0] in definition.parameters), head.args[0]
        )
        base, shift = offset(index)
        if base is ZERO and shift <= 0:
            return False  # nothing comes before the start
        if base is ZERO:
            if head.name not in self.starts:
                firsts = (whole_number(one.head.args[0]) for one in self._definitions(head.name))
                self.starts[head.name] = [first for first in firsts if first is not None]
            if any(0 < int(shift) - start <= MAX_UNROLLED for start in self.starts[head.name]):
                return depth <= MAX_UNROLLED
        key = (head.name, base)
        if not depth and shift < self.floors.setdefault(key, shift - 1):
            self.floors[key] = shift
            raise Restart
        floor = self.floors.get(key, shift)
        return floor < shift <= floor + MAX_UNROLLED and depth < MAX_UNROLLED

    def _applied(self, body: Term, values: dict[Term, Term]) -> Term:
        """The body of a function at other arguments, which reach inside the definitions that it uses."""
        body = self._hiding(list(values), body)
        inside = parts_of(body)
        spend(STEPS_PER_TERM * len(inside))
        varied = {part.args[1] for part in inside if part.op == "diff"}
        values = {p: self._named_argument(p, value) if p in varied else value for p, value in values.items()}
        for part in inside:
            for owner, indices in names.owners(part) if part.op == "sym" else ():
                whole = next((p for p in values if p.name in (owner.name, names.twin(owner.name))), None)
                if whole and not owner.args and (self.record.looks_like_array(whole) or whole not in inside):
                    values[part] = Term("entry", (values[whole], *indices))
        entries = {old: new for old, new in values.items() if old.args and new.op == "entry"}
        if entries:  # their indices may be bound, which `substitute` would respect
            holes = {
                old: Term("entry", (self._hole(new.args[0]), *new.args[1:])) for old, new in entries.items()
            }
            body = rewrite(body, lambda part: holes.get(part, part))
            values = {old: new for old, new in values.items() if old not in entries}
            values |= {self._hole(new.args[0]): new.args[0] for new in entries.values()}
        return substitute(body, values)

    def _hole(self, key: Term) -> Term:
        return self.arguments.setdefault(key, sym(f"{ARGUMENT}_{{{len(self.arguments) + 1}}}"))

    def _named_argument(self, key: Term, value: Term) -> Term:
        return named(self._hole(Term("call", (key, value))), value)

    # What a symbol or a call stands for: a definition, a constant, an entry, or itself

    def _symbol(self, written: Term) -> Term:
        if written.name in self.hidden:
            return written
        written = self._indexed(written)
        symbol = written.with_args(tuple([shifted(self.expand(index)) for index in written.args]))
        record = self.record
        if not record.is_known(symbol.name) and not self._known_owner(symbol):
            symbol = Term("sym", symbol.args, record.known_twin(symbol.name))
            if symbol.name in self.hidden:
                return symbol
        if (symbol.name in self.scope.definitions or self.implied) and (found := self._defined(symbol)):
            return found
        if symbol.name in self.scope.declarations:
            return self._tabulated(symbol) or self._member(symbol) or symbol
        if symbol.name in CONSTANTS and not self._is_variable(symbol.name):
            return CONSTANTS[symbol.name]
        if symbol.name == _KRONECKER and not any(
            map(record.is_known, (r"\delta", r"\delta_{#}", _KRONECKER))
        ):
            return build.delta(*symbol.args)
        if symbol.name.primes and (plain := self._transposed(symbol)):
            return plain
        if not (self.scope.definitions or symbol.args):
            return symbol
        return self._member(symbol) or self._tabulated(symbol) or self._at_parameters(symbol) or symbol

    def _indexed(self, symbol: Term) -> Term:
        """The `c` of `z_c` is an index, not a label, if it has a range and `z` is a vector."""
        if not self.scope.ranges or symbol.args or self.record.is_known(symbol.name):
            return symbol
        name = symbol.name
        if len(name.subscript) != 1 or name.subscript[0] not in self.scope.ranges:
            return symbol
        if self.record.looks_like_array(sym(self.record.known_twin(name.but(subscript=())))):
            return sym(name.but(subscript=(PLACE,)), sym(name.subscript[0]))
        return symbol

    def _is_variable(self, name: str) -> bool:
        return name in self.variables or name in self.scope.domains or self.record.looks_like_array(sym(name))

    def _known_owner(self, symbol: Term) -> bool:
        owner = names.parent(symbol.name)
        plain = owner is not None and not symbol.name.is_bold
        return plain and self.record.is_known(self.record.known_twin(owner or ""))

    def _owns_its_prime(self, symbol: Term) -> bool:
        """`Q'_{ij}` is an entry of another array if the text has a Q', or if `Q_{ij}` is a number."""
        whole, plain = names.family(symbol.name), names.unprimed(symbol.name)
        if self.record.is_known(symbol.name) or (symbol.args and self.record.is_known(whole)):
            return True
        declared = self.scope.declarations.get(names.unprimed(whole), ())
        is_entry = any(len(one.sizes) == len(symbol.args) > 0 for one in declared[:1])
        return is_entry and not self.record.is_known(plain)

    def _transposed(self, symbol: Term) -> Term | None:
        plain = Term("sym", symbol.args, self.record.known_twin(names.unprimed(symbol.name)))
        if self._owns_its_prime(symbol) or plain.name == symbol.name:
            return None
        inner = self.expand(plain)
        return Term("transpose", (inner,), "'") if self.primes_transpose or self.has_arrays(inner) else None

    def has_arrays(self, *terms: Term) -> bool:
        """Whether anything in the expanded terms may be a vector or a matrix."""
        return any(self._is_array(part) for part in parts_of(*terms))

    def _is_array(self, part: Term) -> bool:
        symbol = label_of(part)
        if part.op == "call":
            name = part.name.head
            stated = self.record.declaration(part) or (
                self.record.declaration(sym(name)) if not name.indices else None
            )
            return bool(stated and stated.sizes)
        if symbol.op != "sym":
            return part.op in ARRAY_OPS
        looks = self.record.looks_like_array
        if looks(symbol) or (symbol.args and looks(sym(names.family(symbol.name)))):
            return True
        return any(
            looks(Term("sym", o.args, self.record.known_twin(o.name))) for o, _ in names.owners(symbol)
        )

    def _member(self, symbol: Term) -> Term | None:
        if symbol.name in self.scope.rows:
            whole, direction = self.scope.rows[symbol.name]
            # Without their matrix, eigenvalues are any numbers.
            is_apart = direction not in ("row", "column") and not self._mentions(whole)
            if len(symbol.args) == 1 and not is_apart:
                return Term("member", (symbol, self.expand(whole), *symbol.args), direction)
        elif design := self._design_matrix(symbol):
            self.record.remarks.append(f"${names.shown(symbol)}$ is read as a row of ${design.name}$")
            self.record.tentative = True
            return Term("member", (symbol, design, *symbol.args), "row")
        declared = self.record.declaration(symbol)
        for owner, indices in names.owners(symbol) if not (declared and declared.sizes) else ():
            name = self.record.known_twin(owner.name)
            if len(indices) == 2 and not self.record.is_known(name):
                name = self.record.known_twin(names.capital(name))
            whole = Term("sym", owner.args, name)
            if name in self.hidden or self.openings.count(head=whole):
                continue
            if self._is_slice(whole, indices) and (table := self._tabulated(whole)):
                return Term("member", (symbol, table, *indices))
            if name in self.scope.definitions or name in self.scope.rows:
                used = dict(self.record.used)
                expanded = self.expand(whole)
                if expanded is not whole and self.has_arrays(expanded):
                    return Term("member", (symbol, expanded, *indices))
                self.record.used = used
                self.memo.pop(whole, None)
        return None

    def _is_slice(self, whole: Term, indices: Sequence[Term]) -> bool:
        """As `S_{bt}` is, once `S_{bts}` is defined."""
        declared = self.record.choices.batches and self.record.declaration(whole)
        return bool(declared and len(indices) < len(declared.sizes))

    def _design_matrix(self, symbol: Term) -> Term | None:
        """The `X` whose rows are by custom the vectors `x_i`, if a link has one on each side."""
        if symbol.name.letter != "x" or len(symbol.args) != 1 or len(self.written.args) != 2:
            return None
        family = names.family(symbol.name)
        if not (self.record.looks_like_array(symbol) and family == family.stem):
            return None
        spellings = (names.capital(family.but(font="")), names.twin(names.capital(family.but(font=""))))
        for own, other in (self.written.args, self.written.args[::-1]):
            found = (part for part in free_symbols(own) if names.unprimed(part.name) in spellings)
            matrix = next((sym(self.record.known_twin(names.unprimed(part.name))) for part in found), None)
            if matrix and symbol.name in free_names(other) - free_names(own):
                return None if self._definitions(matrix.name) else matrix
        return None

    def _mentions(self, matrix: Term) -> bool:
        """Whether the link reaches the matrix, or one of the factors that it was taken apart into."""
        own = {part.name for part, _ in reached(self.scope, matrix)}
        return any(names.unprimed(part.name) in own for part, _ in reached(self.scope, self.written))

    def _tabulated(self, symbol: Term) -> Term | None:
        """The vector or matrix whose entries are defined."""
        if not self.record.looks_like_array(symbol):
            return None
        spellings = [symbol.name, names.twin(symbol.name)]
        counts = range(1, MAX_AXES + 1 if self.record.choices.batches else 3)
        for count, name in ((count, name) for count in counts for name in spellings if not name.is_bold):
            for definition in self._definitions(names.with_subscript(name, count)):
                indices = definition.head.args[:count]
                if self.openings.count(definition):
                    return None
                if len(set(indices) & set(definition.parameters)) == count:
                    entry = self._hiding(indices, Term("sym", indices + symbol.args, definition.head.name))
                    return named(
                        symbol, Term("tabulate", (entry, *indices, COLUMN_INDEX)[: max(count, 2) + 1])
                    )
        return None

    def _at_parameters(self, symbol: Term) -> Term | None:
        """A bare `J` is `J(w, b)`, unless the letter is also in use as a plain quantity."""
        definition = self._function(symbol.name)
        if not definition or symbol in self.completing or self.openings.count(definition):
            return None
        is_quantity = symbol.name == r"\sigma" or self._is_variable(symbol.name)
        if symbol.name in free_names(definition.head) | free_names(definition.body):
            return None
        if is_quantity and symbol.name not in self.differentiated:
            return None
        call = definition.head.with_args(symbol.args + definition.head.args[len(symbol.args) :])
        self.completing.add(symbol)
        try:
            return named(symbol, self.expand(call))
        finally:
            self.completing.discard(symbol)

    def _call(self, written: Term) -> Term:
        call = Term("call", written.args, self.record.known_twin(written.name))
        if found := self._defined(call):
            return found
        inside = self._inside(call)
        stated = self.scope.definitions.get(call.name, ())
        if call.name == _SIGMOID and not any(d.parameters and self.scope.sentence <= d.until for d in stated):
            self.record.remarks.append(r"$\sigma$ is read as the sigmoid")
            return build.apply("sigmoid", *inside.args)
        if call.name in _CUSTOMARY and not self._may_be_pseudoinverse(inside):
            return named(call, _CUSTOMARY[call.name](*inside.args))
        name = call.name.head
        bare = sym(name, *call.args[: name.indices])
        arguments = call.args[len(bare.args) :]
        is_quantity = name in self.scope.definitions and not (operator_of(call) and len(arguments) > 1)
        if is_quantity and all(argument.op == "sym" for argument in arguments):
            value = bare if self.openings.count(head=bare) else self.expand(bare)
            mentioned = {names.family(part.name) for part in parts_of(value, labels=True)}
            if value.op == "named" and all(
                names.family(argument.name) in mentioned for argument in arguments
            ):
                return value
        return inside

    def _may_be_pseudoinverse(self, call: Term) -> bool:
        return call.name == _RAISED_PLUS and (
            self.has_arrays(*call.args) or any(s.name.is_capital for s in free_symbols(call))
        )

    # Binders, logarithms and derivatives

    def _binder(self, term: Term) -> Term:
        if term.args[1] is OPEN:
            term = term.with_args((term.args[0], self._free_index(term.args[0]), *term.args[2:]))
        variables = bound_by(term)
        limits = [self.expand(limit) for limit in term.args[1 + len(variables) :]]
        if term.op in _UNROLLED and (written_out := self._unrolled(term, *limits)):
            return written_out
        if term.op == "at" and any(
            variables[0].name in part.name.subscript for part in parts_of(term.args[0])
        ):
            raise Refusal("unsupported", "its limits are of a label, as in a list of entries")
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
