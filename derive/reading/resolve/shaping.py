"""The second pass: one attempt to give every subterm a shape, from the leaves up."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

from derive.reading.resolve import batches, names, operations, shorthand, tensors
from derive.reading.resolve.expansion import ARGUMENT
from derive.reading.resolve.kinds import SCALAR
from derive.reading.resolve.matching import STEPS_PER_TERM, offset, parts_of, shifted
from derive.reading.resolve.ranges import extent, extents, picked
from derive.reading.resolve.record import CountsFromZero, Refusal
from derive.reading.resolve.shorthand import (
    COLUMN_INDEX,
    each_entry,
    entry_places,
    is_column,
    is_matrix,
    is_vector,
    labelled,
    table_of,
)
from derive.reading.resolve.sizes import Clash
from derive.reading.resolve.symbols import Symbols
from derive.reading.scope import OPEN, Definition
from derive.terms import build
from derive.terms.build import COMPARISONS, ONE, TWO, ZERO, matmul, mul, named, sizes, transpose
from derive.terms.claims import Property
from derive.terms.functions import FUNCTIONS
from derive.terms.probability import operator_of, shape_of_call
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, label_of, substitute, unnamed
from derive.terms.work import spend

# The open questions of layout, as keys among the guesses.
GRADIENT, NABLA, JACOBIAN, BY_MATRIX = LAYOUTS = (
    "a gradient",
    "a ∇",
    "a Jacobian",
    "a derivative by a matrix",
)

_SLOPES = frozenset({*FUNCTIONS, "call", "diff", "log", "max", "min", *COMPARISONS.values()})

_FOR_ANY_AXES = frozenset({"entry", *COMPARISONS.values()})
_TIMES = frozenset({"t", "s", "T", r"\tau", r"\Delta"})
_ORDERS = ("lt", "le", "gt", "ge")


class Shaping:
    """Each rule takes a written term and its typed arguments."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.sizes = symbols.sizes
        self.record = symbols.record
        self.doubtful: set[Term] = set()  # terms whose shape rests on a convention
        self.memo: dict[Term, Term] = {}
        self.layouts: set[str] = set()  # the questions of layout that came up

    def link(self, terms: Sequence[Term], same_shape: bool) -> list[Term]:
        typed = [self.typed(term) for term in terms]
        lengths: dict[Term, Term] = {}
        for part in parts_of(*typed):  # vectors that share a free index are equally long
            if (
                part.op == "entry"
                and is_column(part.args[0])
                and part.args[1].name in self.symbols.usage.free
            ):
                length = part.args[0].shape[0]
                self.sizes.join(lengths.setdefault(part.args[1], length), length)
        if same_shape and len(typed) > 1:
            return tensors.at_any_entry(self.sides(typed))
        if any(map(tensors.is_tensor, typed)) and not self.record.choices.batches:
            raise tensors.unsupported()
        return self.sides(typed) if same_shape else typed

    def typed(self, term: Term) -> Term:
        if (found := self.memo.get(term)) is not None:
            return found
        if term.op in ("num", "const"):
            return term
        spend(STEPS_PER_TERM)
        adapting = self.symbols.adapting
        if term.op == "named":
            result = self._named(term)
        elif term.op == "member":
            result = self._member(term)
        else:
            args = [self.typed(arg) for arg in term.args]
            rule = _RULES.get(
                term.op, Shaping._scalar if term.op.startswith("probability.") else Shaping._by_entries
            )
            if self.record.choices.batches and (batched := self._batched(term, args)):
                result = batched
            elif any(map(tensors.is_tensor, args)) and term.op not in _FOR_ANY_AXES:
                result = tensors.combined(self.sizes, term, args)
            else:
                result = rule(self, term, args)
        # Each `I` takes its own size, so a term that holds one is typed anew each time.
        if adapting == self.symbols.adapting or term.op == "named":
            self.memo[term] = result
        return result

    # Arrays as array code treats them

    def _batched(self, term: Term, args: list[Term]) -> Term | None:
        """None where the rules for vectors and matrices serve."""
        if term.op == "sym":
            symbol = term.with_args(tuple(args))
            mean = self.symbols.mean(symbol)
            return mean and named(self.symbols.label(symbol, mean), mean)
        if term.op == "call" and term.name.letter in batches.STATISTICS:
            return self._statistic(term, args)
        if term.op == "call" and (result := operations.applied(self.record, self.sizes, term, args)):
            return result
        if term.op in ("argmax", "argmin") and any(extent(args[0], args[1], shift) for shift in (0, 1)):
            return self._place_of_extreme(term, args)
        rank = max((len(batches.axes(arg)) for arg in args), default=0)
        if term.op == "abs" and (rank == 1 or (rank == 2 and self.sizes.same(*args[0].shape))):
            is_whole = batches.is_rarer(self.record, batches.BARS) == (rank == 1)
            return None if is_whole else self._by_entries(term, args)
        is_square = rank == 2 and is_matrix(args[0]) and self.sizes.same(*args[0].shape)
        if (
            term.op == "pow"
            and is_square
            and args[1].number > 1
            and batches.is_rarer(self.record, batches.POWER)
        ):
            return self._by_entries(term, args)
        if term.op == "mul" and rank < 3 and (product := self._array_product(term, args)):
            return product
        is_along = bool(
            term.op in batches.KINDS
            and ("F" not in term.name or batches.PER_SAMPLE in self.record.choices.axes)
            and (term.op not in ("max", "min") or len(args) == 1)
            and batches.stated_axes(self.record, term.op, args[0])
        )
        if term.op == "norm" and rank == 2 and not is_along and (term.name == "2" or args[1] is not TWO):
            is_along = not batches.is_rarer(self.record, batches.NORM)
        is_by_cases = term.op == "cases" and any(map(is_matrix, args[::2]))
        if (
            is_by_cases
            and rank == 2
            and all(test.op in _ORDERS for c in args[1::2] for test in _array_tests(c))
        ):
            array = next(filter(is_matrix, args[::2]))
            return table_of(Term(term.op, tuple(map(_for_one_entry, args)), term.name), array)
        if term.op != "entry" and (rank > 2 or (rank == 2 and is_along)):
            return batches.combined(self.record, self.sizes, term, args)
        return None

    def _array_product(self, term: Term, args: list[Term]) -> Term | None:
        """A product of vectors and matrices that array code would not take for a matrix product."""
        arrays = [arg for arg in args if arg.shape]
        if len(arrays) < 2 or term.name == "⊙":
            return None
        by_entries = Term("mul", name="⊙")
        is_alike = all(all(map(self.sizes.same, one.shape, arrays[0].shape)) for one in arrays)
        is_plain = all(arg.op != "transpose" for arg in arrays)
        if is_plain and term.name in ("*", "·") and (is_alike or is_vector(arrays[-1])):
            # A star is likelier by entries, and a dot likelier not.
            if batches.is_rarer(self.record, batches.DOT) == (term.name == "·"):
                return self._by_entries(by_entries, args)
            if is_alike and len(arrays) == 2 and batches.stated_axes(self.record, "inner", arrays[0]):
                inner = batches.combined(self.record, self.sizes, Term("inner"), arrays)
                return mul(*(arg for arg in args if not arg.shape), inner)
        scales_rows = is_plain and is_vector(arrays[0]) and is_matrix(arrays[1])
        if scales_rows and batches.is_rarer(self.record, batches.DOT):
            return self._by_entries(by_entries, args)
        try:
            return self._mul(term, args)
        except Clash:
            # Arrays that are worked out entry by entry, as in `(η/√v) g`, are multiplied so too.
            is_of_capitals = all(arg.name.is_capital and is_matrix(arg) for arg in arrays)
            is_worked_out = any(unnamed(arg).op in (*_SLOPES, "div", "pow", "tabulate") for arg in arrays)
            if is_plain and (is_worked_out or term.name or (is_alike and not is_of_capitals)):
                return self._by_entries(by_entries, args)
            raise

    def _statistic(self, call: Term, args: list[Term]) -> Term | None:
        """`E[x]` along an axis, or `E_i[x_{bi}]` over an index."""
        statistic, (*indices, body) = batches.STATISTICS[call.name.letter], args
        if len(indices) != call.name.indices or len(indices) != len(call.name.subscript):
            return None
        if indices and not body.shape:
            return batches.over_indices(statistic, body, indices)
        if body.shape and not indices:
            return batches.along(statistic, body, self.symbols.axes_of(call.name.letter, body))
        return None

    def _place_of_extreme(self, term: Term, args: list[Term]) -> Term:
        body, index, *bounds = args
        ends = {end for bound in bounds for end in bound.args} - {index}
        size = extent(body, index) or extent(body, index, 1) or ONE
        if any(not bound.args for bound in bounds) or not {*map(shifted, ends)} <= {
            ZERO,
            ONE,
            size,
            shifted(size, -1),
        }:
            raise Refusal("unsupported", f"an {term.op} is read only along one whole axis")
        # Labels that run from 0 to C - 1 show how the classes are numbered.
        stated = self.record.scope.ranges.values()
        is_stated = any(low is ZERO and shifted(high, 1) is size for low, high in stated)
        from_zero = ZERO in ends or is_stated or self.record.choices.from_zero
        return batches.place_of_extreme(term.op, body, index, from_zero=from_zero and ONE not in ends)

    # Leaves and names

    def _symbol(self, term: Term, args: list[Term]) -> Term:
        return self.symbols.typed(term.with_args(tuple(args)))

    def _named(self, term: Term) -> Term:
        label = term.args[0]
        try:
            body = (
                (label.op == "prime" and self._slope_of_each(term.args[1]))
                or (label.op == "call" and self._applied_to_each(term))
                or self.typed(term.args[1])
            )
        except Clash as clash:
            clash.doubtful = True  # it belongs to the line of the definition, or to a later declaration
            raise
        if label.op == "diff" and body.op == "matrix":
            self.layouts.add(NABLA)
            body = transpose(body) if self.symbols.guesses.get(NABLA) else body
        if label.op == "sym":
            label = label.with_args(tuple([self.typed(index) for index in label.args]))
            # A property that is stated of a defined matrix constrains its parts, which no sample respects.
            stated = self.record.scope.properties.get(label.name)
            self.record.guessed |= bool(stated and free_names(body) and not _has_by_its_form(body, stated))
            declared = self.symbols.declared_shape(label)
            if declared and len(declared) == len(body.shape) == 2 and is_vector(body) == (ONE in declared):
                pairs = zip(
                    *([s for s in shape if s is not ONE] for shape in (declared, body.shape)), strict=False
                )
                for stated, found in pairs:
                    self.sizes.join(stated, found)
        return named(self.symbols.label(label, body), body)

    def _slope_of_each(self, derivative: Term) -> Term | None:
        """`f'(Z)` for an `f` that acts on each entry: how `f(Z + t)` moves with the number `t`."""
        body, order = derivative, 0
        while body.op == "diff" and body.args[1] is derivative.args[1]:
            body, order = body.args[0], order + 1
        body, variable = self.typed(body), self.typed(derivative.args[1])
        if not body.shape or not variable.shape or not shorthand.acts_on_entries(body, variable):
            return None
        step = named(build.sym(f"{ARGUMENT}_{{0}}"), ZERO)
        body = substitute(body, {variable: build.add(variable, step)})
        for _ in range(order):
            body = build.diff(body, step, "d")
        return body

    def _member(self, term: Term) -> Term:
        symbol, owner, *indices = term.args
        indices = [self.typed(index) for index in indices]
        return self.symbols.member(symbol, self.typed(owner), indices, term.name) or self.typed(symbol)

    def _entry(self, term: Term, args: list[Term]) -> Term:
        return self.symbols.entry(args[0], args[1:])

    def _like_first(self, term: Term, args: list[Term]) -> Term:
        return Term(term.op, tuple(args), term.name, args[0].shape)

    def _scalar(self, term: Term, args: list[Term]) -> Term:
        return term.with_args(tuple(args))

    def _call(self, term: Term, args: list[Term]) -> Term:
        """An unspecified function of a vector is a scalar like a loss, or acts on each entry."""
        call = self._scalar(term, args)
        shape = shape_of_call(call)
        if shape is None and not operator_of(call):
            shape = self.symbols.function_shape(call)
        if shape is not None or operator_of(call) or not any(arg.shape for arg in args):
            return build.call(call.name, *args, shape=shape or ())
        self.symbols.weak.add(term.name)
        if len(args) == 1:
            self.symbols.kinds[term.name] = self.symbols.usage.call_options(term)
        if self.symbols.kind(term.name) in (None, SCALAR):
            self.doubtful.add(call)
            return call
        result = shorthand.table_of(build.call(call.name, shorthand.each_entry(args[0])), args[0])
        return named(self.symbols.label(call, result), result)

    # Binders and derivatives

    def _between(self, term: Term, args: list[Term]) -> Term:
        if array := next((limit for limit in args[2:] if limit.shape), None):
            raise Clash("take limits that are", array, doubtful=True)
        return self._like_first(term, args)

    def _over(self, term: Term, args: list[Term]) -> Term:
        body, index, low, high = args
        lengths = list(extents(body, index))
        if low is ZERO and lengths:
            if self.symbols.starts_at_zero(lengths[0]):
                raise Refusal("unsupported", "a sum from 0 picks an entry before the first")
            raise CountsFromZero(lengths[0])
        if high is OPEN:
            for first, second in pairwise(lengths):
                self.sizes.join(first, second)
        elif low is ONE:
            fits = [self.sizes.join(size, shifted(high)) for size in lengths]
            # The matrix that its rows or columns are taken from may be of an earlier size.
            if not all(fits) and any(
                part.name in self.record.scope.rows for part in parts_of(body, labels=True)
            ):
                self.symbols.weak.add("rows")
        if self.symbols.usage.zero_based and high is not OPEN:
            self._fit_from_zero(body, index, low, high)
        return self._between(term, args)

    def _fit_from_zero(self, body: Term, index: Term, low: Term, high: Term) -> None:
        """A sum must end within each vector that is read as starting at 0."""
        for size, shift in picked(body, index):
            if not self.symbols.is_counted_from_zero(size):
                continue
            (base, count), (end, last) = offset(self.sizes.find(size)), offset(high)
            if base is end and last + shift > count:
                raise Refusal("unsupported", "a sum runs past the end of a vector that is counted from 0")
            if base is not end:
                self.symbols.weak.add("from 0")
                if low is ZERO and shift == 1:
                    self.sizes.join(size, shifted(high, 1))

    def _optimum(self, term: Term, args: list[Term]) -> Term:
        variables = [arg for arg in args[1:] if arg.op not in build.CONDITIONS]
        shape = variables[0].shape if len(variables) == 1 else (build.num(len(variables)), ONE)
        return Term(term.op, tuple(args), term.name, shape)

    def _tabulate(self, term: Term, args: list[Term]) -> Term:
        body, *indices = args
        if body.shape:
            raise Refusal("shape-unclear", "the entries of a vector are themselves vectors")
        used = [index.name in free_names(body) or index in body.args[0].args for index in indices]
        shape = [
            (extent(body, i) or self.sizes.new("size")) if u else ONE
            for i, u in zip(indices, used, strict=True)
        ]
        return Term("tabulate", (body, *indices), shape=tuple(shape))

    def _diff(self, term: Term, args: list[Term]) -> Term:
        body, variable = args
        if variable.op == "transpose":
            result = self._plain_diff(body, variable.args[0], term.name)
            return result if body.shape else transpose(result)
        result = self._plain_diff(body, variable, term.name)
        if not variable.shape:
            return result
        if body.shape:
            self.doubtful.add(result)
        question = JACOBIAN if body.shape else NABLA if term.name == r"\nabla" else GRADIENT
        if not body.shape and not is_column(variable):
            question = BY_MATRIX
        numerator = self.record.scope.settled_layouts.get(question, self.record.choices.layout) == "numerator"
        turned = {JACOBIAN: not numerator, GRADIENT: numerator}.get(question, False)
        if is_matrix(variable):
            if self.record.scope.layout != "numerator" or term.name == r"\nabla":
                return result
            # Those who use the numerator layout differ on whether it extends to matrices.
            turned = True
            self.record.guessed |= self.sizes.same(*variable.shape)
        if question == JACOBIAN and unnamed(body).op in ("diff", "transpose") and term.args[0].op == "diff":
            return result
        self.layouts.add(question)
        return transpose(result, "layout") if turned != bool(self.symbols.guesses.get(question)) else result

    def _plain_diff(self, body: Term, variable: Term, spelling: str) -> Term:
        if body.shape and variable.shape and not (is_vector(body) and is_vector(variable)):
            raise Refusal("unsupported", "this derivative has more than two axes")
        if (
            variable.op == "named"
            and (table := variable.args[1]).op == "tabulate"
            and variable.args[0].name.letter != ARGUMENT
        ):
            if body.shape:
                index = COLUMN_INDEX
                by = self._entry_at(table, index)
                slope = build.diff(shorthand.component(body, shorthand.ROW_INDEX), by, spelling)
                return build.tabulate(
                    slope, shorthand.ROW_INDEX, index, (build.length(body), build.length(table))
                )
            by = self._entry_at(table, shorthand.ROW_INDEX)
            return build.tabulate(
                build.diff(body, by, spelling), shorthand.ROW_INDEX, table.args[2], table.shape
            )
        return build.diff(body, variable, spelling)

    def _entry_at(self, table: Term, index: Term) -> Term:
        return substitute(table.args[0], {table.args[1]: index})

    def _tangent(self, term: Term, args: list[Term]) -> Term:
        """`dX` is any array of the shape of `X`."""
        symbol = label_of(args[0])
        name = symbol.name.but(letter="d" + symbol.name.letter.lstrip("\\"), font="mathrm")
        return build.sym(name, *symbol.args, shape=args[0].shape)

    def _differential(self, term: Term, args: list[Term]) -> Term:
        return labelled("call", (args[0],), args[1], "d(#)")

    # Matrices

    def _transpose(self, term: Term, args: list[Term]) -> Term:
        return transpose(args[0], term.name) if args[0].shape else args[0]

    def _square(self, term: Term, args: list[Term]) -> Term:
        if not args[0].shape:
            return build.div(ONE, args[0]) if term.op == "inverse" else args[0]
        self.sizes.square(
            args[0], {"inverse": "invert", "det": "take the determinant of"}.get(term.op, "trace")
        )
        return self._like_first(term, args) if term.op == "inverse" else self._scalar(term, args)

    def _identity(self, term: Term, args: list[Term]) -> Term:
        given = [size for size in (*term.args, *term.shape) if size is not OPEN]
        return self.symbols.typed(
            build.sym(r"\mathbf{I}_{#}", given[0]) if given else build.sym(r"\mathbf{I}")
        )

    def _shorthand(self, term: Term, args: list[Term]) -> Term:
        first = args[0]
        if term.op == "inner" and not (is_vector(first) and is_vector(args[1])):
            self.sides(args)
        elif term.op == "inner" and not self.sizes.join(*map(build.length, args)):
            raise Clash("take the inner product of", *args)
        elif term.op == "diag" and len(args) > 1:
            return labelled("diag", tuple(args), shorthand.diag(build.matrix([[arg] for arg in args])))
        elif term.op == "diag" and is_matrix(first):
            self.sizes.square(first, "take the diagonal of")
        elif term.op == "norm" and is_matrix(first) and term.name == "2":
            return labelled("norm", tuple(args), self._spectral_norm(first), term.name)
        elif term.op == "norm" and is_matrix(first) and "F" not in term.name:
            self.symbols.weak.add("norm")
        if term.op == "softmax":
            stated = self.record.scope.properties.values()
            body = shorthand.softmax(first, any(Property.ONE_HOT_COLUMNS in found for found in stated))
        else:
            body = _SPELT_OUT[term.op](*args)
        return labelled(term.op, tuple(args), body, term.name)

    def _spectral_norm(self, matrix: Term) -> Term:
        rows, columns = map(self.sizes.find, matrix.shape)
        if build.TWO in (rows, columns):
            return shorthand.spectral_norm(matrix if columns is build.TWO else transpose(matrix))
        if rows in self.sizes.inferred or columns in self.sizes.inferred:  # it may yet be a vector
            raise Clash("evaluate the spectral norm of", matrix, doubtful=True)
        raise Refusal("unsupported", "a spectral norm is evaluated only with two rows or two columns")

    def _matrix(self, term: Term, args: list[Term]) -> Term:
        rows = [list(row.args) for row in args]
        if len({len(row) for row in rows}) != 1:
            raise Refusal("shape-unclear", "the rows of a matrix differ in length")
        if not any(block.shape for row in rows for block in row):
            return build.matrix(rows) if len(rows) * len(rows[0]) > 1 else rows[0][0]
        rows = [[self._unfilled(block) for block in row] for row in rows]
        heights = [self._common(row, 0) for row in rows]
        widths = [self._common(column, 1) for column in zip(*rows, strict=True)]
        for row, height in zip(rows, heights, strict=True):
            for place, width in enumerate(widths):
                if not row[place].shape and (shape := build.shape_of(height, width)):
                    row[place] = build.filled(row[place], shape)
        result = build.matrix(rows, build.shape_of(shifted(build.add(*heights)), shifted(build.add(*widths))))
        self.doubtful.add(result)
        return result

    def _common(self, blocks: Sequence[Term], axis: int) -> Term:
        """The height of a row of blocks or the width of a column, which a block of zeros or ones takes on."""
        sized = [block for block in blocks if block.shape or block not in (ZERO, ONE)]
        for first, second in pairwise(sized):
            if not self.sizes.join(sizes(first)[axis], sizes(second)[axis]):
                raise Clash("put side by side" if axis == 0 else "stack", first, second, doubtful=True)
        return self.sizes.find(sizes(sized[0])[axis]) if sized else ONE

    # Sums, products and comparisons: what broadcasts, what multiplies, and what clashes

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
            if (
                self.record.choices.batches
                and not axis
                and length in self.sizes.inferred
                and self._is_plain(term)
            ):
                other_axis = self.sizes.join(length, widest.shape[1])  # a bias of no stated length
            fits = self.sizes.same(length, widest.shape[axis]) and not (
                self.record.choices.batches and not axis
            )
            if not fits and other_axis and self._is_plain(term):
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
            # Authors leave out the ⊙ or the dot between two vectors of one length.
            is_loose = spelling in ("×", "*") or (alike and both_columns)
            raise Clash("multiply", left, factor, turnable=turnable, doubtful=is_loose)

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
        if base is build.E and _is_flow(exponent) and self.sizes.join(*exponent.shape):
            return Term("matexp", (exponent,), shape=exponent.shape)
        if is_matrix(exponent) and self.sizes.same(*exponent.shape):
            self.symbols.weak.add("a matrix exponent")
        if self._is_guessed_capital(base) and not exponent.shape and shifted(exponent) is build.num(-1):
            raise Clash("invert", base, doubtful=True)
        if not is_matrix(base) or exponent.shape:
            return self._by_entries(term, args)
        if shifted(exponent) is build.num(-1):
            self.sizes.square(base, "invert")
        elif unnamed(base).op in FUNCTIONS or not self.sizes.join(*base.shape):
            self.doubtful.add(result := build.power(base, exponent))
            return result
        is_free = exponent.op == "sym" and exponent.name in self.symbols.usage.free
        if is_free and exponent.name not in self.record.scope.domains:
            self.symbols.weak.add("a power")  # it may be a label, as in `W^l`
        return shorthand.matrix_power(base, exponent)

    def _is_guessed_capital(self, term: Term) -> bool:
        """A vector that only a guess made one. `Σ⁻¹` inverts a matrix, and not each entry of that."""
        return (
            is_vector(term) and term.op == "sym" and term.name.is_capital and term.name in self.symbols.kinds
        )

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
        if any(map(tensors.is_tensor, args)):
            raise tensors.unsupported()
        if self.record.choices.batches and term.op in _ORDERS:  # as a value, it is a mask
            return build.apply(term.op, *args, spelling=term.name)
        return term.with_args(tuple(args))

    # Cases, and functions that are defined by cases

    def _cases(self, term: Term, args: list[Term]) -> Term:
        values = self.sides(args[::2], any_scalar=True)
        array = next((value for value in values if value.shape), None)
        if not any(map(_array_tests, args[1::2])):
            args[::2] = [build.filled(v, array.shape) if array and not v.shape else v for v in values]
            return Term(term.op, tuple(args), term.name, args[0].shape)
        # `x = 0`, `A > 0` and a number chosen by `x ≥ 0` speak of the whole, so they are not read by entries.
        tests = [test for condition in args[1::2] for test in _array_tests(condition)]
        if not (array and is_vector(array) and all(test.op in _ORDERS for test in tests)):
            raise Refusal("unsupported", "cases are told apart by a vector or a matrix")
        self.sides([array, *(side for test in tests for side in test.args)], any_scalar=True)
        self.symbols.weak.add("cases")
        args[::2] = values
        return table_of(Term(term.op, tuple(map(_for_one_entry, args)), term.name), array)

    def _applied_to_each(self, applied: Term) -> Term | None:
        """`f(x)` for a vector or a matrix `x`, if `f` is defined on numbers, by cases or with bars."""
        call, expansion = applied.args[0], self.symbols.expansion
        definitions = self.record.definitions(call.name)
        if not definitions or not self._takes_numbers(definitions[0]) or expansion([call])[0] is not applied:
            return None
        arguments = [self.typed(argument) for argument in expansion(call.args)]
        if any(map(tensors.is_tensor, arguments)):
            return None
        arrays = self.sides([argument for argument in arguments if argument.shape])
        if not arrays:
            return None
        self.symbols.weak.add("cases")
        entries = [
            Term("entry", (written, *entry_places(typed))) if typed.shape else written
            for written, typed in zip(call.args, arguments, strict=True)
        ]
        body = self.typed(expansion([call.with_args(tuple(entries))])[0].args[1])
        return None if body.shape else table_of(body, arrays[0])

    def _takes_numbers(self, definition: Definition) -> bool:
        own = {parameter.name for parameter in definition.parameters}
        # Bars around what may be a vector are a norm.
        is_number = all(p.name == "t" or self.record.declaration(p) for p in definition.parameters)
        return (
            (contains(definition.body, "cases") or (is_number and contains(definition.body, "abs")))
            and not self.symbols.expansion.has_arrays(definition.body)
            and not any(names.parent(part.name) in own for part in parts_of(definition.body))
        )


_SPELT_OUT: dict[str, Callable[..., Term]] = {
    "norm": shorthand.norm,
    "inner": shorthand.inner,
    "diag": shorthand.diag,
    "total": lambda term: shorthand.across("sum", term),
    "mean": shorthand.mean,
    "kron": shorthand.kron,
}
_RULES: dict[str, Callable[[Shaping, Term, list[Term]], Term]] = {
    "sym": Shaping._symbol,
    "call": Shaping._call,
    "entry": Shaping._entry,
    "add": Shaping._add,
    "mul": Shaping._mul,
    "matmul": Shaping._mul,
    "div": Shaping._div,
    "pow": Shaping._pow,
    "abs": Shaping._abs,
    "cases": Shaping._cases,
    **dict.fromkeys(("argmax", "argmin"), Shaping._optimum),
    "tabulate": Shaping._tabulate,
    "diff": Shaping._diff,
    "tangent": Shaping._tangent,
    "differential": Shaping._differential,
    "transpose": Shaping._transpose,
    "identity": Shaping._identity,
    "matrix": Shaping._matrix,
    **dict.fromkeys(("max", "min"), Shaping._extreme),
    **dict.fromkeys(("inverse", "trace", "det"), Shaping._square),
    **dict.fromkeys(("sum", "prod", "maxover", "minover"), Shaping._over),
    "integral": Shaping._between,
    **dict.fromkeys(("carried", "limit", "at", "antiderivative"), Shaping._like_first),
    **dict.fromkeys(("row", "and", "or", "not"), Shaping._scalar),
    **dict.fromkeys(COMPARISONS.values(), Shaping._comparison),
    **dict.fromkeys((*_SPELT_OUT, "softmax"), Shaping._shorthand),
}


def _has_by_its_form(body: Term, stated: frozenset[Property]) -> bool:
    """As `Q Λ Qᵀ` is symmetric, and `L Lᵀ` definite."""
    if body.op != "matmul" or body.args[-1].op != "transpose" or body.args[-1].args[0] is not body.args[0]:
        return False
    return stated <= {Property.SYMMETRIC, Property.POSITIVE_DEFINITE, Property.POSITIVE_SEMIDEFINITE}


def _is_flow(exponent: Term) -> bool:
    """As in `e^{At}`. The exponential of any other matrix, such as one of scores, is taken by entries."""
    product = exponent.args[0] if exponent.op == "neg" else exponent
    times = (free_names(factor) for factor in product.args if not factor.shape)
    return is_matrix(exponent) and product.op == "mul" and any(_TIMES & found for found in times)


def _is_loose(scalar: Term, array: Term) -> bool:
    """Authors write `x^2` for `x^T x`, and a number for a multiple of the identity."""
    if scalar.shape:
        return False
    from_arrays = any(part.shape for part in parts_of(scalar))
    return not (from_arrays and (is_matrix(array) or scalar.op == "diff"))


def _array_tests(condition: Term) -> list[Term]:
    """The comparisons of vectors or matrices in a condition."""
    if condition.op in ("and", "or", "not"):
        return [test for part in condition.args for test in _array_tests(part)]
    return [condition] if condition.op in build.CONDITIONS and any(p.shape for p in condition.args) else []


def _for_one_entry(term: Term) -> Term:
    if term.op in build.CONDITIONS:
        return Term(term.op, tuple(map(_for_one_entry, term.args)), term.name)
    return each_entry(term)
