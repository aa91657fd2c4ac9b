"""Terms to SymPy and back, by constructors alone: no text is ever parsed or evaluated."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from operator import add
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.symbolic.derivatives import without_derivatives
from derive.symbolic.ring import GiveUp
from derive.terms import build as b
from derive.terms.build import ONE
from derive.terms.functions import FUNCTIONS
from derive.terms.identifiers import latex_name, python_name
from derive.terms.stack import shallow
from derive.terms.term import Term
from derive.terms.walk import rewrite, subterms

Expression = Any  # SymPy has no type annotations

# A factorial of more than this, or a power of 20 times as many bits, is left as it is written.
MAX_WORKED_OUT = 1000


class Untranslatable(ValueError):
    """The other side has no such operation."""


_CONSTANTS = {b.PI: sympy.pi, b.E: sympy.E, b.INFINITY: sympy.oo}
_CONDITIONS = {
    "eq": sympy.Eq,
    "ne": sympy.Ne,
    "lt": sympy.Lt,
    "le": sympy.Le,
    "gt": sympy.Gt,
    "ge": sympy.Ge,
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
}
_BINDERS = {"sum": sympy.Sum, "prod": sympy.Product, "integral": sympy.Integral}
_SCALAR = {
    **{name: getattr(sympy, row.sympy) for name, row in FUNCTIONS.items() if row.sympy},
    "max": sympy.Max,
    "min": sympy.Min,
    "binomial": sympy.binomial,
    "polygamma": sympy.polygamma,
    "pow": sympy.Pow,
    "log": sympy.log,
}
_MATRIX = {
    "transpose": sympy.Transpose,
    "inverse": sympy.Inverse,
    "trace": sympy.Trace,
    "det": sympy.Determinant,
}
_SIDES = {1: "+", -1: "-", 0: "+-"}


def to_sympy(term: Term) -> Expression:
    """Definitions are opened and derivatives taken. `w_1` is a `Symbol`, unless there is also a `w_k`."""
    try:
        term = without_derivatives(term)
    except GiveUp:
        raise Untranslatable("this derivative has no closed form") from None
    return Export(term)(term)


class Export:
    def __init__(self, whole: Term) -> None:
        symbols = [part for part in subterms(whole) if part.op == "sym"]
        self.families = {part.name for part in symbols if any(index.op != "num" for index in part.args)}
        self.done: dict[Term, Expression] = {}

    def __call__(self, term: Term) -> Expression:
        if term not in self.done:
            self.done[term] = self.converted(shallow(term))
        return self.done[term]

    def converted(self, term: Term) -> Expression:
        op = term.op
        if op in ("named", "carried"):
            return self(term.args[op == "named"])
        if method := getattr(self, f"op_{op}", None):
            return method(term)
        if op in _CONDITIONS:
            if term.name == "delta":
                return sympy.KroneckerDelta(*map(self, term.args))
            return sympy.Piecewise((1, self._condition(term)), (0, True))
        if op in _BINDERS:
            return _BINDERS[op](self(term.args[0]), tuple(map(self, term.args[1:])))
        if op in _MATRIX:
            inner = self(term.args[0])
            return _MATRIX[op](inner) if term.args[0].shape else 1 / inner if op == "inverse" else inner
        if op in _SCALAR or op in FUNCTIONS:
            return self._entrywise(term) if term.shape else self._function(term)
        raise Untranslatable(f"SymPy has no counterpart of '{op}'")

    def _condition(self, term: Term) -> Expression:
        if term.op not in _CONDITIONS:
            return sympy.Ne(self(term), 0)
        return _CONDITIONS[term.op](
            *map(self._condition if term.op in ("and", "or", "not") else self, term.args)
        )

    def _function(self, term: Term) -> Expression:
        if term.op in FUNCTIONS and term.op not in _SCALAR and (meaning := FUNCTIONS[term.op].meaning):
            return self(meaning(*term.args))
        args = [self(arg) for arg in term.args]
        # SymPy works out powers and factorials of numbers at once, however long they are.
        if (
            term.op in ("pow", "factorial", "gammafn", "binomial")
            and args[-1].is_number
            and _is_long(term.op, args)
        ):
            return _SCALAR[term.op](*args, evaluate=False)
        return _SCALAR[term.op](*args)

    def _entrywise(self, term: Term) -> Expression:
        matrices = [arg for arg in dict.fromkeys(term.args) if arg.shape]
        if term.op == "pow" and not term.args[1].shape:
            return sympy.HadamardPower(*map(self, term.args))
        if len(matrices) > 1:
            return self._by_entries(term)
        cell = b.sym("#")
        dummy, scalar = sympy.Dummy("d"), Export(term)
        scalar.families, scalar.done[cell] = self.families, dummy
        body = scalar(b.apply(term.op, *(cell if arg.shape else arg for arg in term.args)))
        return ElementwiseApplyFunction(sympy.Lambda(dummy, body), self(matrices[0]))

    def _by_entries(self, term: Term) -> Expression:
        row, column = b.sym("#row"), b.sym("#column")
        cells = [
            b.entry(
                arg, *(ONE if size is ONE else at for size, at in zip(arg.shape, (row, column), strict=True))
            )
            if arg.shape
            else arg
            for arg in term.args
        ]
        return self(b.tabulate(b.apply(term.op, *cells), row, column, term.shape))

    def _sizes(self, term: Term) -> list[Expression]:
        return [self(size) for size in b.sizes(term)]

    def _block(self, term: Term) -> Expression:
        return self(term) if term.shape else sympy.ImmutableMatrix([[self(term)]])

    def _broadcast(self, part: Term, whole: Term) -> Expression:
        if not part.shape:
            return self(part) * sympy.OneMatrix(*self._sizes(whole))
        value, (rows, columns) = self(part), self._sizes(whole)
        value = value if part.shape[0] is whole.shape[0] else sympy.OneMatrix(rows, 1) * value
        return value if part.shape[1] is whole.shape[1] else value * sympy.OneMatrix(1, columns)

    def op_num(self, term: Term) -> Expression:
        return sympy.Rational(*term.number.as_integer_ratio())

    def op_const(self, term: Term) -> Expression:
        return _CONSTANTS[term]

    def op_sym(self, term: Term) -> Expression:
        if term.name in self.families and not term.shape:
            return sympy.IndexedBase(python_name(term.name))[tuple(map(self, term.args))]
        if term.name in self.families:
            raise Untranslatable("SymPy has no indexed family of matrices")
        name = python_name(term.name.filled(*(str(index.number) for index in term.args)))
        return sympy.MatrixSymbol(name, *self._sizes(term)) if term.shape else sympy.Symbol(name)

    def op_call(self, term: Term) -> Expression:
        if term.shape:
            raise Untranslatable("SymPy has no unspecified function with matrix values")
        return sympy.Function(python_name(term.name))(*map(self, term.args))

    def op_slope(self, term: Term) -> Expression:
        call, *slots = term.args
        if any(arg.shape for arg in call.args):
            raise Untranslatable("SymPy has no derivative of an unspecified function of a matrix")
        value = self(call)
        dummies = [sympy.Dummy("xi") for _ in call.args]
        slope = value.func(*dummies).diff(*(dummies[int(slot.args[0].number)] for slot in slots))
        return sympy.Subs(slope, dummies, value.args).doit()

    def op_neg(self, term: Term) -> Expression:
        return -self(term.args[0])

    def op_add(self, term: Term) -> Expression:
        if term.shape:
            return reduce(add, [self._broadcast(arg, term) for arg in term.args])
        return sympy.Add(*[self(arg) for arg in term.args])

    def op_mul(self, term: Term) -> Expression:
        scale = sympy.Mul(*[self(arg) for arg in term.args if not arg.shape])
        matrices = [self._broadcast(arg, term) for arg in term.args if arg.shape]
        return (
            scale * (sympy.HadamardProduct(*matrices) if len(matrices) > 1 else matrices[0])
            if matrices
            else scale
        )

    def op_div(self, term: Term) -> Expression:
        top, bottom = term.args
        return self(b.mul(top, b.power(bottom, b.num(-1))))

    def op_cases(self, term: Term) -> Expression:
        return sympy.Piecewise(
            *zip(map(self, term.args[::2]), map(self._condition, term.args[1::2]), strict=True)
        )

    def op_limit(self, term: Term) -> Expression:
        *parts, side = term.args
        return sympy.Limit(*map(self, parts), _SIDES[int(side.number)])

    def op_antiderivative(self, term: Term) -> Expression:
        return sympy.Integral(*map(self, term.args))

    def op_matmul(self, term: Term) -> Expression:
        product = sympy.MatMul(*map(self._block, term.args))
        return product.doit(deep=False) if term.shape else MatrixElement(product, 0, 0)

    def op_entry(self, term: Term) -> Expression:
        matrix, row, column = map(self, term.args)
        if term.args[0].op in ("tabulate", "identity", "filled"):
            return matrix[row - 1, column - 1]
        return MatrixElement(matrix, row - 1, column - 1) if term.args[0].shape else matrix

    def op_identity(self, term: Term) -> Expression:
        return sympy.Identity(self(term.shape[0]))

    def op_filled(self, term: Term) -> Expression:
        return self._broadcast(term.args[0], term) if term.shape else self(term.args[0])

    def op_tabulate(self, term: Term) -> Expression:
        body, row, column = map(self, term.args)
        i, j = sympy.Dummy("i"), sympy.Dummy("j")
        return sympy.FunctionMatrix(
            *self._sizes(term), sympy.Lambda((i, j), body.xreplace({row: i + 1, column: j + 1}))
        )

    def op_matrix(self, term: Term) -> Expression:
        rows = b.rows_of(term)
        if any(cell.shape for row in rows for cell in row):
            return sympy.BlockMatrix([list(map(self._block, row)) for row in rows])
        return sympy.ImmutableMatrix([list(map(self, row)) for row in rows])


def _is_long(op: str, args: list[Expression]) -> bool:
    if op == "pow":
        return bool(
            args[0].is_number
            and (
                args[1].is_Pow
                or (args[1].is_Rational and abs(args[1]) * _bits(args[0]) > 20 * MAX_WORKED_OUT)
            )
        )
    return any(not arg.is_Rational or abs(arg) > MAX_WORKED_OUT for arg in args)


def _bits(number: Expression) -> int:
    return max(
        (int(part).bit_length() for value in number.atoms(sympy.Rational) for part in (value.p, value.q)),
        default=1,
    )


def from_sympy(expression: Expression) -> Term:
    """A term whose symbols have the same Python names. A `Float` is read as the decimal that it prints as."""
    return Import()(expression)


class Import:
    def __call__(self, expression: Expression) -> Term:
        if isinstance(expression, int | Fraction):
            return b.num(expression)
        for kind in type(expression).__mro__:
            if kind in _IMPORTS:
                return _IMPORTS[kind](self, expression)
            if kind in _OPS:
                return _OPS[kind](*map(self, expression.args))
        raise Untranslatable(f"cannot read SymPy's {type(expression).__name__}")

    def operands(self, expression: Expression) -> list[Expression]:
        """Of a sum or a product."""
        return list(expression.args)


def _number(value: Fraction) -> Term:
    top = b.num(abs(value.numerator))
    size = top if value.denominator == 1 else b.div(top, b.num(value.denominator))
    return b.neg(size) if value < 0 else size


def _product(read: Import, expression: Expression) -> Term:
    if expression.could_extract_minus_sign() and expression.args[0].is_Number:
        return b.neg(read(-expression))
    top, bottom = [], []
    for factor in read.operands(expression):
        if factor.is_Rational:
            top += [b.num(factor.p)] * (factor.p != 1)
            bottom += [b.num(factor.q)] * (factor.q != 1)
        elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            bottom.append(read(1 / factor))
        else:
            top.append(read(factor))
    return b.div(b.mul(*top), b.mul(*bottom)) if bottom else b.mul(*top)


def _power(read: Import, expression: Expression) -> Term:
    base, exponent = expression.args
    if exponent.is_Rational and exponent < 0:
        return b.div(ONE, read(1 / expression))
    return b.apply("sqrt", read(base)) if exponent == sympy.S.Half else b.power(read(base), read(exponent))


def _matrix_product(*factors: Term) -> Term:
    matrices = [factor for factor in factors if factor.shape]
    return b.mul(
        *[factor for factor in factors if not factor.shape], *([b.matmul(*matrices)] if matrices else [])
    )


def _matrix_power(base: Term, exponent: Term) -> Term:
    count = -exponent.args[0].number if exponent.op == "neg" else exponent.number
    if count not in range(-MAX_WORKED_OUT, MAX_WORKED_OUT) or not count:
        raise Untranslatable("cannot read a matrix power that is not a whole number")
    return b.matmul(*[base if count > 0 else b.inverse(base)] * abs(int(count)))


def _binder(op: str, read: Import, expression: Expression) -> Term:
    body = read(expression.function)
    for limits in expression.limits:
        if len(limits) == 2:
            raise Untranslatable("cannot read an integral with one limit")
        parts = map(read, limits)
        body = b.over(op, body, *parts) if len(limits) == 3 else b.antiderivative(body, *parts)
    return body


def _shape(read: Import, expression: Expression) -> tuple[Term, ...]:
    return b.shape_of(*map(read, expression.shape))


def _entry(read: Import, expression: Expression) -> Term:
    matrix = read(expression.parent)
    return b.entry(matrix, read(expression.i + 1), read(expression.j + 1)) if matrix.shape else matrix


def _applied(read: Import, expression: Expression) -> Term:
    (variable,), body = expression.function.variables, expression.function.expr
    cell, matrix = read(variable), read(expression.expr)
    return rewrite(read(body), lambda part: matrix if part is cell else _reshaped(part))


def _reshaped(term: Term) -> Term:
    return (
        b.apply(term.op, *term.args, spelling=term.name)
        if any(arg.shape for arg in term.args) and term.op in _ENTRYWISE
        else term
    )


def _tabulated(read: Import, expression: Expression) -> Term:
    row, column = expression.lamda.variables
    body = expression.lamda.expr.xreplace({row: row - 1, column: column - 1})
    return b.tabulate(read(body), read(row), read(column), _shape(read, expression))


def _places(count: int) -> str:
    return ",".join("#" * count)


_ENTRYWISE = {*_SCALAR, "add", "neg", "mul", "div"}
_OPS: dict[type, Callable[..., Term]] = {
    **{kind: partial(b.apply, op) for op, kind in _SCALAR.items() if isinstance(kind, type) and op != "log"},
    **{kind: lambda *args, op=op: Term(op, args) for op, kind in _CONDITIONS.items()},
    **{kind: getattr(b, op) for op, kind in _MATRIX.items() if op != "inverse"},
    sympy.MatMul: _matrix_product,
    sympy.MatPow: _matrix_power,
    sympy.HadamardProduct: b.mul,
    sympy.HadamardPower: b.power,
    sympy.Identity: b.identity,
    sympy.loggamma: partial(b.apply, "lgamma"),
}
_IMPORTS: dict[type, Callable[[Import, Expression], Term]] = {
    **{type(value): lambda *_, term=term: term for term, value in _CONSTANTS.items()},
    **{kind: partial(_binder, op) for op, kind in _BINDERS.items()},
    type(-sympy.oo): lambda *_: b.neg(b.INFINITY),
    type(sympy.true): lambda *_: ONE,
    type(sympy.false): lambda *_: b.ZERO,
    sympy.Rational: lambda read, e: _number(Fraction(int(e.p), int(e.q))),
    sympy.Float: lambda read, e: b.num(Fraction(str(e))),
    sympy.Dummy: lambda read, e: b.sym(f"{latex_name(e.name)}_{{{e.dummy_index}}}"),
    sympy.Symbol: lambda read, e: b.sym(latex_name(e.name)),
    sympy.Idx: lambda read, e: read(e.label),
    sympy.Indexed: lambda read, e: b.sym(
        f"{latex_name(e.base.name)}_{{{_places(e.rank)}}}", *map(read, e.indices)
    ),
    AppliedUndef: lambda read, e: b.call(f"{latex_name(e.name)}({_places(len(e.args))})", *map(read, e.args)),
    sympy.KroneckerDelta: lambda read, e: b.delta(*map(read, e.args[:2])),
    sympy.Add: lambda read, e: b.add(*map(read, read.operands(e))),
    sympy.Mul: _product,
    sympy.Pow: _power,
    sympy.Piecewise: lambda read, e: b.cases(*((read(value), read(test)) for value, test in e.args)),
    sympy.Derivative: lambda read, e: reduce(b.diff, map(read, e.variables), read(e.expr)),
    sympy.Subs: lambda read, e: reduce(
        lambda body, pair: b.at(body, *map(read, pair)),
        zip(e.variables, e.point, strict=True),
        read(e.expr),
    ),
    sympy.Limit: lambda read, e: b.limit(
        read(e.args[0]),
        read(e.args[1]),
        read(e.args[2]),
        {v: k for k, v in _SIDES.items()}[e.args[3].name],
    ),
    sympy.MatrixSymbol: lambda read, e: b.sym(latex_name(e.name), shape=_shape(read, e)),
    sympy.OneMatrix: lambda read, e: b.filled(ONE, _shape(read, e)),
    sympy.ZeroMatrix: lambda read, e: b.filled(b.ZERO, _shape(read, e)),
    sympy.FunctionMatrix: _tabulated,
    sympy.MatrixBase: lambda read, e: b.matrix([list(map(read, row)) for row in e.tolist()]),
    sympy.BlockMatrix: lambda read, e: b.matrix(
        [list(map(read, row)) for row in e.blocks.tolist()], _shape(read, e)
    ),
    MatrixElement: _entry,
    ElementwiseApplyFunction: _applied,
}
