"""What a written symbol or call stands for: a definition, a constant, an entry, or itself."""

from __future__ import annotations

from collections.abc import Callable

from derive.reading.resolve import names
from derive.reading.resolve.definitions import CONSTANTS, Definitions
from derive.reading.resolve.matching import parts_of, shifted
from derive.terms import build
from derive.terms.build import ZERO, named, sym
from derive.terms.names import PLACE
from derive.terms.term import Term
from derive.terms.walk import free_names

COLUMN_INDEX = sym(r"\jmath")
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


class Lookup(Definitions):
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
        if not self.scope.definitions:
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

    def _transposed(self, symbol: Term) -> Term | None:
        plain = Term("sym", symbol.args, self.record.known_twin(names.unprimed(symbol.name)))
        if self.record.is_known(symbol.name) or plain.name == symbol.name:
            return None
        inner = self.expand(plain)
        return Term("transpose", (inner,), "'") if self.primes_transpose or self.has_arrays(inner) else None

    def has_arrays(self, *terms: Term) -> bool:
        """Whether anything in the expanded terms may be a vector or a matrix."""
        return any(self._is_array(part) for part in parts_of(*terms))

    def _is_array(self, part: Term) -> bool:
        symbol = part.args[0] if part.op == "named" else part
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
            if len(symbol.args) == 1:
                return Term("member", (symbol, self.expand(whole), *symbol.args), direction)
        declared = self.record.declaration(symbol)
        for owner, indices in names.owners(symbol) if not (declared and declared.sizes) else ():
            name = self.record.known_twin(owner.name)
            if len(indices) == 2 and not self.record.is_known(name):
                name = self.record.known_twin(names.capital(name))
            whole = Term("sym", owner.args, name)
            if name in self.hidden or any(head is whole for _, head in self.opening):
                continue
            if name in self.scope.definitions or name in self.scope.rows:
                used = dict(self.record.used)
                expanded = self.expand(whole)
                if expanded is not whole and self.has_arrays(expanded):
                    return Term("member", (symbol, expanded, *indices))
                self.record.used = used
                self.memo.pop(whole, None)
        return None

    def _tabulated(self, symbol: Term) -> Term | None:
        """The vector or matrix whose entries are defined."""
        if not self.record.looks_like_array(symbol):
            return None
        spellings = [symbol.name, names.twin(symbol.name)]
        for count, name in (
            (count, name) for count in (1, 2) for name in spellings if not names.is_bold(name)
        ):
            for definition in self._definitions(names.with_subscript(name, count)):
                indices = definition.head.args[:count]
                if any(other is definition for other, _ in self.opening):
                    return None
                if len(set(indices) & set(definition.parameters)) == count:
                    entry = self._hiding(indices, Term("sym", indices + symbol.args, definition.head.name))
                    return named(symbol, Term("tabulate", (entry, *indices, COLUMN_INDEX)[:3]))
        return None

    def _at_parameters(self, symbol: Term) -> Term | None:
        """A bare `J` is `J(w, b)`, unless the letter is also in use as a plain quantity."""
        definition = self._function(symbol.name)
        if not definition or any(other is definition for other, _ in self.opening):
            return None
        is_quantity = symbol.name == r"\sigma" or self._is_variable(symbol.name)
        if symbol.name in free_names(definition.head) | free_names(definition.body):
            return None
        if is_quantity and symbol.name not in self.differentiated:
            return None
        call = definition.head.with_args(symbol.args + definition.head.args[len(symbol.args) :])
        return named(symbol, self.expand(call))

    def _call(self, written: Term) -> Term:
        call = Term("call", written.args, self.record.known_twin(written.name))
        if found := self._defined(call):
            return found
        inside = self._inside(call)
        if call.name == _SIGMOID:
            self.record.remarks.append(r"$\sigma$ is read as the sigmoid")
            return build.apply("sigmoid", *inside.args)
        if call.name in _CUSTOMARY and not self._may_be_pseudoinverse(inside):
            return named(call, _CUSTOMARY[call.name](*inside.args))
        name = call.name.head
        bare = sym(name, *call.args[: name.indices])
        arguments = call.args[len(bare.args) :]
        if name in self.scope.definitions and all(argument.op == "sym" for argument in arguments):
            value = bare if any(head is bare for _, head in self.opening) else self.expand(bare)
            mentioned = {names.family(part.name) for part in parts_of(value, labels=True)}
            if value.op == "named" and all(
                names.family(argument.name) in mentioned for argument in arguments
            ):
                return value
        return inside

    def _may_be_pseudoinverse(self, call: Term) -> bool:
        return call.name == _RAISED_PLUS and (
            self.has_arrays(*call.args) or any(map(names.is_capital, free_names(call)))
        )
