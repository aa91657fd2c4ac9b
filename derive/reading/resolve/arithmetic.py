"""Sums, products and comparisons of typed terms: what broadcasts, what multiplies, and what clashes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from derive.reading.resolve import shorthand
from derive.reading.resolve.kinds import SCALAR
from derive.reading.resolve.matching import parts_of, shifted
from derive.reading.resolve.shorthand import is_column, is_matrix, is_vector, labelled
from derive.reading.resolve.sizes import Clash
from derive.reading.resolve.symbols import Symbols
from derive.terms import build
from derive.terms.build import COMPARISONS, ONE, TWO, ZERO, matmul, mul, transpose
from derive.terms.functions import FUNCTIONS
from derive.terms.term import Term
from derive.terms.walk import free_names, unnamed

_SLOPES = frozenset({*FUNCTIONS, "call", "diff", "log", "max", "min", *COMPARISONS.values()})


class Arithmetic:
    """Each rule takes a written term and its typed arguments."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.sizes = symbols.sizes
        self.record = symbols.record
        self.doubtful: set[Term] = set()  # terms whose shape rests on a convention

    def sides(self, terms: Sequence[Term], any_scalar: bool = False) -> list[Term]:
        """Terms of one shape, apart from a number that stands for every entry."""
        terms = [self._unfilled(term) for term in terms]
        shaped = [term for term in terms if term.shape or (free_names(term) and not any_scalar)]
        for first, second in pairwise(shaped):
            if not self.sizes.join_shapes(first, second):
                turnable = (first, second) if is_vector(first) and is_vector(second) else ()
                raise Clash(
                    "equate",
                    first,
                    second,
                    turnable=turnable,
                    doubtful=_is_loose(first, second) or _is_loose(second, first),
                )
        numbers = [term for term in terms if term not in shaped and unnamed(term) is not ZERO]
        if numbers and shaped and is_matrix(shaped[0]) and not any_scalar:
            raise Clash("equate", shaped[0], numbers[0], doubtful=True)
        return terms

    def _unfilled(self, term: Term) -> Term:
        """A vector of ones or zeros of no stated size fits anything, as its number does."""
        if term.op == "neg" and (inner := self._unfilled(term.args[0])) is not term.args[0]:
            return build.neg(inner)
        return term.args[0] if term.op == "filled" and term.shape[0] in self.sizes.inferred else term

    def _by_entries(self, term: Term, args: list[Term]) -> Term:
        if len(args) > 1:
            args = self._broadcast([self._unfilled(arg) for arg in args], "combine")
        return build.apply(term.op, *args, spelling=term.name)

    def _add(self, term: Term, args: list[Term]) -> Term:
        if any(arg.shape and self._unfilled(arg) is arg for arg in args):
            args = [self._unfilled(arg) for arg in args]
        if array := next((arg for arg in args if arg.shape), None):
            for arg in args:
                if not arg.shape and (self._may_be_array(arg) or (free_names(arg) and self._is_guess(array))):
                    raise Clash("add", array, arg, doubtful=True)
        return build.apply("add", *self._broadcast(args, "add"), spelling=term.name)

    def _may_be_array(self, scalar: Term) -> bool:
        """Whether the scalar is one only because nothing has yet made its letter a vector."""
        if scalar.op in ("neg", "div", "mul", "named"):
            return self._may_be_array(scalar.args[0 if scalar.op == "div" else -1])
        return (
            scalar.op in ("sym", "call")
            and self.symbols.kind(scalar.name) is SCALAR
            and len(self.symbols.kinds[scalar.name]) > 1
        )

    def _is_guess(self, array: Term) -> bool:
        if array.op in ("neg", "div", "mul"):
            return all(self._is_guess(arg) for arg in array.args if arg.shape)
        return array.op == "sym" and SCALAR in self.symbols.kinds.get(array.name, ())

    def _broadcast(self, args: list[Term], verb: str) -> list[Term]:
        arrays = [arg for arg in args if arg.shape]
        widest = next(filter(is_matrix, arrays), arrays[0] if arrays else ZERO)
        return [self._fitted(arg, widest, verb) if arg.shape else arg for arg in args]

    def _fitted(self, term: Term, widest: Term, verb: str) -> Term:
        if is_matrix(widest) and is_vector(term):
            axis, length = int(not is_column(term)), build.length(term)
            other_axis = self.sizes.same(length, widest.shape[1 - axis])
            if not self.sizes.same(length, widest.shape[axis]) and other_axis and self._is_plain(term):
                return transpose(term)
            if self.sizes.join(length, widest.shape[axis]):
                if self.sizes.same(*widest.shape) or any(size in self.sizes.inferred for size in term.shape):
                    self.symbols.weak.add("broadcast")
                return term
        elif self.sizes.join_shapes(widest, term):
            return term
        raise Clash(verb, widest, term, turnable=(term, widest))

    def _is_plain(self, term: Term) -> bool:
        term = term.args[0] if term.op in ("neg", "named") else term
        return term.name in self.symbols.plain_vectors

    def _mul(self, term: Term, args: list[Term]) -> Term:
        arrays = [arg for arg in args if arg.shape]
        if len(arrays) < 2:
            return mul(*args, spelling=term.name)
        if term.name == "⊙":
            return self._by_entries(term, args)
        scalars: list[Term] = []
        chain: list[Term] = []
        for factor in args:
            if factor.shape and chain:
                self._extend(chain, factor, term.name)
            else:
                (chain if factor.shape else scalars).append(factor)
            if chain and not matmul(*chain).shape:
                scalars.append(matmul(*chain))
                chain = []
        return mul(*scalars, *([matmul(*chain)] if chain else []))

    def _extend(self, chain: list[Term], factor: Term, spelling: str) -> None:
        left = matmul(*chain)
        alike = all(map(self.sizes.same, left.shape, factor.shape))
        both_columns = is_column(left) and is_column(factor)
        if spelling == "*" and alike and is_matrix(left) and self.sizes.same(*left.shape):
            self.symbols.weak.add("*")
        if spelling == "*" and (alike or both_columns) and self.sizes.join_shapes(left, factor):
            chain[:] = [mul(left, factor, spelling="⊙")]
        elif self.sizes.join(left.shape[1], factor.shape[0]):
            if chain[-1].op == "filled" and factor.op == "transpose" and factor.args[0].op == "filled":
                self.sizes.join(chain[-1].shape[0], factor.shape[1])
            chain.append(factor)
        elif (
            (alike or both_columns)
            and self._is_slope(chain[-1], factor)
            and self.sizes.join_shapes(left, factor)
        ):
            self.symbols.weak.add("⊙")
            chain[:] = [mul(left, factor, spelling="⊙")]
            self.doubtful.add(chain[0])
        elif spelling in ("·", "@") and both_columns and self.sizes.join_shapes(left, factor):
            chain[:] = [labelled("inner", (left, factor), shorthand.inner(left, factor), "·")]
        else:
            turnable = (left,) if is_matrix(factor) and is_column(left) else ()
            raise Clash("multiply", left, factor, turnable=turnable, doubtful=spelling in ("×", "*"))

    def _is_slope(self, *factors: Term) -> bool:
        """Authors leave out the ⊙ in `σ(z)(1 - σ(z))` and `δ f'(z)`, but not between plain vectors."""
        inner = [
            factor.args[1] if factor.op == "named" and factor.args[0].op != "sym" else factor
            for factor in factors
        ]
        return any(f.op in _SLOPES or (f.op == "add" and not all(t.shape for t in f.args)) for f in inner)

    def _div(self, term: Term, args: list[Term]) -> Term:
        top, bottom = args
        if (
            is_matrix(bottom)
            and top is ONE
            and unnamed(bottom).op == "sym"
            and self.sizes.join(*bottom.shape)
        ):
            self.symbols.weak.add("1/A")
            return build.inverse(bottom)
        if is_matrix(bottom) and self.sizes.same(*bottom.shape):
            self.symbols.weak.add("/")
        return self._by_entries(term, args)

    def _pow(self, term: Term, args: list[Term]) -> Term:
        base, exponent = args
        if exponent is TWO and base.op == "named" and base.args[0].op == "norm" and base.args[1].op == "sqrt":
            return labelled("pow", (base.args[0], TWO), base.args[1].args[0])
        if is_matrix(exponent) and self.sizes.same(*exponent.shape):
            self.symbols.weak.add("a matrix exponent")
        if not is_matrix(base) or exponent.shape:
            return self._by_entries(term, args)
        if shifted(exponent) is build.num(-1):
            self.sizes.square(base, "invert")
        elif unnamed(base).op in FUNCTIONS or not self.sizes.join(*base.shape):
            self.doubtful.add(result := build.power(base, exponent))
            return result
        return shorthand.matrix_power(base, exponent)

    def _abs(self, term: Term, args: list[Term]) -> Term:
        if is_matrix(args[0]) and self.sizes.join(*args[0].shape):
            return Term("det", tuple(args), "|")
        if is_vector(args[0]):
            self.symbols.weak.add("abs")
            self.doubtful.add(result := labelled("norm", (args[0], TWO), shorthand.norm(args[0], TWO)))
            return result
        return self._by_entries(term, args)

    def _extreme(self, term: Term, args: list[Term]) -> Term:
        if len(args) == 1 and args[0].shape:
            return shorthand.across(term.op + "over", args[0])
        return self._by_entries(term, args)

    def _comparison(self, term: Term, args: list[Term]) -> Term:
        args = self.sides(args, any_scalar=term.op != "eq")
        return term.with_args(tuple(args))


def _is_loose(scalar: Term, array: Term) -> bool:
    """Authors write `x^2` for `x^T x`, and a number for a multiple of the identity."""
    if scalar.shape:
        return False
    from_arrays = any(part.shape for part in parts_of(scalar))
    return not (from_arrays and (is_matrix(array) or scalar.op == "diff"))
