"""What an undeclared symbol may be among vectors and matrices, from its face and its use."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum

from derive.reading import letters
from derive.reading.resolve import names
from derive.reading.resolve.idioms import one_sample
from derive.reading.resolve.matching import parts_of
from derive.reading.resolve.record import Record
from derive.terms.build import INFINITY, ZERO
from derive.terms.claims import Property
from derive.terms.functions import FUNCTIONS
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import contains, free_names
from derive.terms.work import spend


class Kind(Enum):
    SCALAR = "scalar"
    COLUMN = "column"
    ROW = "row"
    MATRIX = "matrix"
    BIAS = "bias"  # a scalar that may be added to every entry


SCALAR, COLUMN, ROW, MATRIX, BIAS = Kind
VECTOR_PROPERTIES = frozenset({Property.UNIT, Property.ONE_HOT, Property.SIMPLEX})
# The letters that count things, and so may be a size that the text never ties to a matrix.
COUNTS = letters.COUNTS | {"p", "q"}
_TAKE_ARRAYS = frozenset(
    {"transpose", "inverse", "trace", "det", "norm", "inner", "diag", "softmax", "total", "mean", "kron"}
)
_COUNTING = frozenset({"sum", "prod", "maxover", "minover", "tabulate"})


def is_gradient(derivative: Term) -> bool:
    """Whether something written in the entries `w_k` is differentiated by the whole `w`."""
    body, variable = derivative.args
    entries = names.with_subscript(variable.name, 1)
    if variable.op != "sym" or variable.name in free_names(body) or entries not in free_names(body):
        return False
    return derivative.name == r"\nabla" or entries in free_names(one_sample(body))


def _coefficients(part: Term) -> frozenset[str]:
    """Those of `Lη/2` and of `K ‖x‖`, where a matrix would seldom stand."""
    factors: Sequence[Term] = ()
    if part.op in ("lt", "le", "gt", "ge"):  # and those that stand by themselves in a bound
        terms = (term for side in part.args for term in (side.args if side.op == "add" else (side,)))
        return frozenset().union(*(_coefficients(Term("div", (term, term))) for term in terms))
    if part.op == "div":
        factors = part.args[0].args if part.args[0].op == "mul" else part.args[:1]
    elif part.op == "mul" and _base(part.args[-1]).op == "norm":
        factors = part.args[:-1]
    plain = all(_base(factor).op in ("sym", "num") for factor in factors)
    return frozenset(_base(factor).name for factor in factors if plain)


def _base(term: Term) -> Term:
    return term.args[0] if term.op == "pow" and term.args[1].op == "num" else term


class Usage:
    """How the expanded terms use each name."""

    def __init__(self, record: Record, terms: Sequence[Term]) -> None:
        self.record = record
        self.scalars: set[str] = set()
        self.arrays: set[str] = set()  # surely not scalars
        self.likely: set[str] = set()  # probably not scalars
        self.coefficients: set[str] = set()  # probably scalars, though they are capitals
        self.maximised: set[str] = set()  # whose largest entry is taken, as in `‖Q - Q*‖_∞`
        self.shifts: set[str] = set()  # as the c of `softmax(z + c)`
        self.outputs: set[str] = set()  # differentiated, like a loss
        self.indexed: set[str] = set()  # with an index that is not a number
        self.activations: set[str] = set()  # functions whose slope is taken entry by entry
        self.zero_based: list[Term] = []  # the sizes of the axes that are counted from 0
        self._marked: set[tuple[Term, bool]] = set()
        self._parts = parts = parts_of(*terms)
        self.free = frozenset().union(*map(free_names, terms))
        self.symbols = {part.name for part in parts if part.op == "sym"}
        self.from_zero = any(
            ZERO in (part.args if part.op == "sym" else part.args[2:3] if part.op == "sum" else ())
            for part in parts
        )
        self.is_written_as_matrices = any(part.op in _TAKE_ARRAYS for part in parts)
        for found in record.scope.declarations.values():
            self.scalars.update(*(free_names(size) for one in found for size in one.sizes))
        for part in parts:
            self._note(part)
        for part in reversed(parts):
            if part.op == "mul":
                self._note_product(part)

    def places(self, name: str) -> list[tuple[Term, ...]]:
        """The indices that a family is written with."""
        return [part.args for part in self._parts if part.op == "sym" and part.name == name]

    def _note(self, part: Term) -> None:
        op, args = part.op, part.args
        if op == "diag" or part.name == "⊙":
            slopes = [arg.args[0] for arg in args if arg.op == "named" and arg.args[0].op == "prime"]
            self.activations.update(slope.args[0].name for slope in slopes)
        self.coefficients.update(_coefficients(part))
        if op == "softmax" and args[0].op == "add" and len(args[0].args) == 2:
            logits, shift = args[0].args
            self.shifts.update(free_names(shift) & {"c"} if logits.op == "sym" else ())
        if op == "norm" and args[1] is INFINITY and not contains(args[0], "mul", "transpose"):
            self.maximised.update(
                name for name in free_names(args[0]) if Name(name).letter in letters.VALUE_FUNCTIONS
            )
        if op == "sym":
            self.scalars.update(*map(free_names, args))
            if any(index.op != "num" for index in args):
                self.indexed.add(part.name)
        elif op in _COUNTING:
            self.scalars.update(*map(free_names, args[1:]))
        elif op in ("div", "pow"):
            self._note_scalar(args[1])
            if op == "pow" and args[1].op == "neg" and args[0].op == "sym" and args[0].name.is_capital:
                self._mark(args[0], sure=False)
        elif op in _TAKE_ARRAYS:
            for arg in args[: 2 if op in ("inner", "kron") else 1]:
                self._mark(arg, sure=True)
        elif op == "entry":
            self._mark(args[0], sure=True)
        elif op == "named" and args[0].op == "sym" and self.record.looks_like_array(args[0]):
            self._mark(args[1], sure=False)
        elif op == "diff":
            self.outputs.add(args[0].name)
            if is_gradient(part):
                self._mark(args[1], sure=False)

    def _note_scalar(self, term: Term) -> None:
        spend(1)
        if term.op == "sym":
            self.scalars.add(term.name)
        elif term.op in ("pow", "neg", "sqrt") or all(arg.op in ("sym", "num", "neg") for arg in term.args):
            for arg in term.args if term.op in ("pow", "neg", "sqrt", "add", "mul") else ():
                self._note_scalar(arg)

    def _note_product(self, product: Term) -> None:
        """A letter that ends a product with a matrix is what the matrix acts on."""
        *before, last = product.args
        if last.op != "num" and before and self._is_operator(before[-1]):
            plain = last.op == "sym" and last.name not in self.scalars and not names.is_rate(last.name)
            self._mark(last, sure=plain and before[-1].op == "transpose" and last.name not in COUNTS)

    def _is_operator(self, term: Term) -> bool:
        if term.op == "sym":
            if declared := self.record.declaration(term):
                return len(declared.sizes) == 2
            return self.options(term)[0] is MATRIX
        if term.op == "named":
            return term.args[0].op == "sym" and self._is_operator(term.args[0])
        return term.op == "transpose" or (
            term.op in ("add", "neg", "pow") and any(map(self._is_operator, term.args))
        )

    def _mark(self, term: Term, sure: bool) -> None:
        """Note the symbols that give this term its shape."""
        if (term, sure) in self._marked:
            return
        self._marked.add((term, sure))
        op, args = term.op, term.args
        if op == "sym":
            (self.arrays if sure else self.likely).add(term.name)
        elif op == "named":
            self._mark(args[1], sure)
        elif op in ("neg", "div", "pow", "sum", "carried") or op in FUNCTIONS:
            self._mark(args[0], sure and op == "neg")
        elif op in ("add", "mul"):
            capitals = [arg for arg in args if arg.op == "sym" and arg.name.is_capital]
            for arg in args if op == "add" or term.name == "⊙" else (*capitals, args[-1]):
                self._mark(arg, sure=False)

    def is_certain(self, symbol: Term) -> bool:
        """Whether the face or the use of the symbol leaves no doubt of its being a scalar or not."""
        name = symbol.name
        return name.is_bold or name in self.arrays or name in self.record.scope.properties

    def call_options(self, call: Term) -> tuple[Kind, ...]:
        """MATRIX stands for the shape of the argument."""
        return (MATRIX, SCALAR) if call.name in self.activations else (SCALAR, MATRIX)

    def options(self, symbol: Term) -> tuple[Kind, ...]:
        """The kinds that the symbol may have, the likeliest first."""
        name, scope = symbol.name, self.record.scope
        capital = name.is_capital
        array = (MATRIX, COLUMN) if capital and name not in self.maximised else (COLUMN, ROW, MATRIX)
        if self.record.choices.scalars:
            return (SCALAR,)
        if stated := scope.properties.get(name):
            return array if stated <= VECTOR_PROPERTIES else (MATRIX,)
        if name.is_bold or name in self.arrays:
            return array
        if name in self.scalars or name.is_word or name.indices_below > 1:
            return (SCALAR,)
        if self.record.is_transposed(name):
            return array if capital else (*array, SCALAR)
        domain = scope.domains.get(name)
        if (domain and domain.low == 0 and domain.high is None) or names.is_rate(name):
            return (SCALAR, BIAS, COLUMN) if name not in self.likely or domain else (COLUMN, SCALAR)
        is_plain = name in self.outputs or name in self.coefficients or name.letter == "N"
        if name in self.shifts:
            return (BIAS, *array, SCALAR)
        if name in self.likely or (capital and not is_plain):
            return (*array, SCALAR)
        return (SCALAR, *array, BIAS) if capital else (SCALAR, COLUMN, ROW, BIAS)
