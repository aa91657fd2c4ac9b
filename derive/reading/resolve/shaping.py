"""The second pass: one attempt to give every subterm a shape, from the leaves up."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

from derive.reading.resolve import shorthand
from derive.reading.resolve.branching import Branching
from derive.reading.resolve.definitions import ARGUMENT
from derive.reading.resolve.kinds import SCALAR
from derive.reading.resolve.lookup import COLUMN_INDEX
from derive.reading.resolve.matching import STEPS_PER_TERM, offset, parts_of, shifted
from derive.reading.resolve.ranges import extent, extents, picked
from derive.reading.resolve.record import CountsFromZero, Refusal
from derive.reading.resolve.shorthand import is_column, is_matrix, is_vector, labelled
from derive.reading.resolve.sizes import Clash
from derive.reading.resolve.symbols import Symbols
from derive.reading.scope import OPEN
from derive.terms import build
from derive.terms.build import COMPARISONS, ONE, ZERO, named, sizes, transpose
from derive.terms.claims import Property
from derive.terms.probability import operator_of, shape_of_call
from derive.terms.term import Term
from derive.terms.walk import free_names, substitute, unnamed
from derive.terms.work import spend

# The open questions of layout, as keys among the guesses.
GRADIENT, NABLA, JACOBIAN, BY_MATRIX = LAYOUTS = (
    "a gradient",
    "a ∇",
    "a Jacobian",
    "a derivative by a matrix",
)


class Shaping(Branching):
    def __init__(self, symbols: Symbols) -> None:
        super().__init__(symbols)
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
            result = rule(self, term, args)
        # Each `I` takes its own size, so a term that holds one is typed anew each time.
        if adapting == self.symbols.adapting or term.op == "named":
            self.memo[term] = result
        return result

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
            self.record.guessed |= label.name in self.record.scope.properties and bool(free_names(body))
            declared = self.symbols.declared_shape(label)
            if declared and body.shape and is_vector(body) == (ONE in declared):
                pairs = zip(
                    *([s for s in shape if s is not ONE] for shape in (declared, body.shape)), strict=True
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
            for size in lengths:
                self.sizes.join(size, shifted(high))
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
        return build.tabulate(body, indices[0], indices[1], tuple(shape))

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
