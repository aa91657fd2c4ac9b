"""The shape of each symbol under one set of guesses, and its entries, rows and columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from derive.reading.resolve import batches, names, shorthand, tensors
from derive.reading.resolve.expansion import Expansion
from derive.reading.resolve.kinds import BIAS, COLUMN, MATRIX, ROW, SCALAR, Kind, Usage
from derive.reading.resolve.matching import offset, shifted, whole_number
from derive.reading.resolve.record import CountsFromZero, Refusal
from derive.reading.resolve.shorthand import is_matrix, is_vector
from derive.reading.resolve.sizes import Clash, Sizes
from derive.reading.scope import ALL, OPEN, Scope
from derive.terms import build
from derive.terms.build import ONE, ZERO, named, num, sym
from derive.terms.claims import Property
from derive.terms.names import PLACE
from derive.terms.term import Shape, Term
from derive.terms.walk import free_names

_SQUARE = frozenset(
    {
        Property.SYMMETRIC,
        Property.POSITIVE_DEFINITE,
        Property.POSITIVE_SEMIDEFINITE,
        Property.SKEW,
        Property.DIAGONAL,
        Property.IDEMPOTENT,
    }
    | {Property.LOWER, Property.UPPER, Property.POSITIVE_DETERMINANT}
)
_AXES = {1: ["len"], 2: ["rows", "cols"]}
_FILLS = {"1": ONE, "0": ZERO}


class Symbols:
    """`guesses` holds, by name, which of its options each open question takes; by default the first."""

    def __init__(self, expansion: Expansion, usage: Usage, guesses: Mapping[str, int]) -> None:
        self.expansion = expansion
        self.record = expansion.record
        self.usage = usage
        self.guesses = guesses
        self.sizes = Sizes()
        self.kinds: dict[str, tuple[Kind, ...]] = {}  # of the undeclared symbols met so far
        self.plain_vectors: set[str] = set()
        self.weak: set[str] = set()  # read as arrays on thin evidence
        self.adapting = 0  # how many identities and fills have been given a size of their own

    def kind(self, name: str) -> Kind | None:
        options = self.kinds.get(name)
        return options[min(self.guesses.get(name, 0), len(options) - 1)] if options else None

    def size(self, written: Term) -> Term:
        if written.name.letter in _AXES[2]:  # the text gives it no name
            return (
                self.sizes.new(written.name.letter, written.name.subscript[0])
                if written.name.subscript
                else written
            )
        if written.name == "e":  # no size is Euler's number
            return written
        size = shifted(self.expansion([written])[0])
        return size.args[1] if size.op == "named" else size

    def typed(self, symbol: Term) -> Term:
        declared = self.declared_shape(symbol)
        if declared and len(declared) > 2:
            entries = names.with_subscript(symbol.name, len(declared))
            if self.record.definitions(entries) or self.record.definitions(names.twin(entries)):
                raise tensors.unsupported()  # it is not free, though no line defines it as a whole
            return sym(symbol.name, *symbol.args, shape=declared)
        if declared != () and (constant := self._constant(symbol, declared or ())):
            return constant
        if not declared and symbol.args and (found := self._entry_of_owner(symbol)):
            return found
        shape = self._inferred_shape(symbol) if declared is None else declared
        typed = sym(symbol.name, *symbol.args, shape=shape)
        stated = self.record.scope.properties.get(symbol.name, frozenset())
        if is_matrix(typed) and (stated & _SQUARE or Property.ORTHOGONAL in stated):
            self.sizes.join(*shape)
        return typed

    def mean(self, symbol: Term) -> Term | None:
        """`x̄` for a declared array `x`. With indices, it is the mean over the axes that they leave."""
        name = names.family(symbol.name)
        array = sym(name.but(accents=()))
        if name.accents != ("bar",) or self.record.is_known(name) or self.record.is_known(symbol.name):
            return None
        if not self.declared_shape(array) or self.record.definitions(array.name):
            return None
        array = self.typed(array)
        rank = len(batches.axes(array))
        if not symbol.args:
            return batches.along(batches.STATISTICS["mean"], array, self.axes_of("mean", array))
        entries = names.with_subscript(array.name, rank)
        uses = [indices for indices in self.usage.places(entries) if set(symbol.args) < set(indices)]
        if not uses:
            return None
        return batches.mean_at(array, {uses[0].index(index): index for index in symbol.args})

    def axes_of(self, statistic: str, array: Term) -> list[int] | None:
        """Those that a statistic of the whole array runs along. None stands for all."""
        places, rank = batches.stated_axes(self.record, statistic, array), len(batches.axes(array))
        if places is None and rank > 1 and batches.KINDS[statistic] == "mean":
            raise Refusal("shape-unclear", 'say which axis a mean runs along, as in "over the last axis"')
        return places or ([rank - 1] if batches.KINDS[statistic] in ("softmax", "features") else None)

    def declared_shape(self, symbol: Term) -> Shape | None:
        declared = self.record.declaration(symbol)
        if declared is None:
            return None
        if symbol in declared.sizes:
            return ()  # words about "an M × M matrix" were taken to be about M
        roles = _AXES.get(len(declared.sizes)) or [f"axis{n + 1}" for n in range(len(declared.sizes))]
        found = [
            self.sizes.new(role, self._owner_name(symbol)) if size is OPEN else self.size(size)
            for role, size in zip(roles, declared.sizes, strict=True)
        ]
        if len(found) == 1:
            self.plain_vectors.add(symbol.name)
            found.insert(0 if self.guesses.get(symbol.name) else 1, ONE)
        return build.shape_of(*found) if len(found) == 2 else tuple(found)

    def function_shape(self, call: Term) -> Shape | None:
        """`A(t)` has the shape of a declared or a bold `A`."""
        name = call.name.head
        symbol = sym(name, *call.args[: name.indices])
        stated = self.declared_shape(call) or self.declared_shape(symbol)
        return self._inferred_shape(symbol) if stated is None and name.is_bold else stated

    def _owner_name(self, symbol: Term) -> str:
        """`W_1` and `W_2` have sizes of their own, and `x_1` has those of `x_i`."""
        return symbol.name if symbol.name in self.usage.indexed else names.shown(symbol)

    def _constant(self, symbol: Term, declared: Shape) -> Term | None:
        """The identity, or a vector of ones or zeros, of the size in its subscript or of any."""
        name = symbol.name
        letter = name.stem if name.stem in ("I", *_FILLS) else names.twin(name.stem)
        if (
            letter not in ("I", *_FILLS)
            or name.superscript
            or name.primes
            or symbol.name in self.usage.scalars
        ):
            return None
        given = [self.size(size) for size in symbol.args]
        if len(given) == 1 and given[0].op == "mul" and given[0].name == "×":
            given = list(given[0].args)
        if not given and name.subscript:
            letters = ",".join(name.subscript)  # `I_{mn}` has a size in each letter
            given = [self.size(sym(size)) for size in letters] if len(letters) <= 2 else []
        if declared and self.sizes.inferred.keys().isdisjoint(declared):
            if letter == "I" and declared[0] is not declared[1]:
                return None
            given = list(declared)
        if not given:
            self.adapting += 1
            given = [self.sizes.new("size")]
        if letter != "I":
            shape = build.shape_of(*[*given, ONE][:2])
            return build.filled(_FILLS[letter], shape) if shape else _FILLS[letter]
        if len(given) == 2 and given[0] is not given[1]:
            return build.delta(*given)
        return ONE if given[0] is ONE else build.identity(given[0])

    def _entry_of_owner(self, symbol: Term) -> Term | None:
        for owner, indices in names.owners(symbol):
            spellings = [owner.name, names.twin(owner.name)]
            if len(indices) == 2:
                spellings += [names.capital(owner.name), names.twin(names.capital(owner.name))]
            for name in spellings:
                whole = Term("sym", owner.args, name)
                known = self.record.declaration(whole) or name in self.usage.symbols or self._is_sample(whole)
                if known and (found := self.member(symbol, self.typed(whole), indices)):
                    return found
        return None

    def _is_sample(self, symbol: Term) -> bool:
        """Whether this is `x^{(i)}` for a declared `x`."""
        whole = self.record.declaration(sym(names.family(symbol.name)))
        return PLACE in symbol.name.superscript and bool(whole and len(whole.sizes) == 1)

    def member(self, symbol: Term, owner: Term, indices: Sequence[Term], direction: str = "") -> Term | None:
        """What `symbol` is of its owner, or None if it is a quantity of its own."""
        if self.record.choices.batches and 0 < len(batches.axes(owner)) < len(indices):
            indices = _multiplied(indices)
        if tensors.is_tensor(owner):
            return self.entry(owner, indices)
        if not owner.shape or len(indices) > 2:
            return None
        if direction not in ("", "row", "column") and not is_matrix(owner):
            return None
        if direction in ("diagonal", "eigenvalues"):
            self.sizes.square(owner, "take the diagonal or the eigenvalues of")
        if direction:
            return named(self.label(symbol, line := shorthand.line(owner, indices[0], direction)), line)
        if ZERO in indices and not any(map(self.starts_at_zero, owner.shape)):
            return None
        own_array = symbol.name.is_bold or symbol.name in self.usage.arrays
        if is_vector(owner) and (len(indices) == 2 or own_array):
            return self.entry(owner, indices) if len(indices) == 2 and ONE in indices else None
        if is_matrix(owner) and len(indices) == 1 and len(self._split(indices)) == 1:
            if indices[0].op == "num" and symbol.name.is_capital:
                return None
            self.weak.add(symbol.name)
        return self.entry(owner, indices)

    def entry(self, owner: Term, indices: Sequence[Term]) -> Term:
        is_tensor = tensors.is_tensor(owner)
        if is_tensor and not self.record.choices.batches:
            return tensors.entry(owner, indices)
        indices = self._split(indices) if is_matrix(owner) and not is_tensor else indices
        if len(indices) > len(owner.shape):
            raise Clash("take an entry of", owner, doubtful=True)
        axes = (
            [build.length(owner)] if len(indices) == 1 and is_vector(owner) and not is_tensor else owner.shape
        )
        for index, size in zip(indices, axes, strict=False):
            if self._ranges_from_zero(index, size) and not self.starts_at_zero(size):
                raise CountsFromZero(size)
        indices = [
            shifted(index, 1) if index is not ALL and self.starts_at_zero(size) else index
            for index, size in zip(indices, axes, strict=False)
        ]
        if is_tensor:
            return batches.part(owner, indices)
        if len(indices) == 1 and is_vector(owner):
            return shorthand.component(owner, indices[0])
        if len(indices) == 2 and ALL not in indices:
            return build.entry(owner, *indices)
        if indices[0] is ALL:
            return shorthand.labelled(
                "columnof", (owner, indices[-1]), shorthand.line(owner, indices[-1], "column")
            )
        row = shorthand.labelled("rowof", (owner, indices[0]), shorthand.line(owner, indices[0], "row"))
        if len(indices) == 1:
            return row
        self.plain_vectors.add("rowof")
        return row if self.guesses.get("rowof") or not row.shape else build.transpose(row)

    def _ranges_from_zero(self, index: Term, size: Term) -> bool:
        """Whether a free index is said to run from 0 to n - 1 along an axis of length n."""
        if index.op != "entry" and not self.record.choices.zero_indices.isdisjoint(free_names(index)):
            return True
        if self.record.choices.batches and batches.starts_from_zero(index, self.record.scope):
            return True
        if index.op == "entry" and self.record.choices.batches:  # or a label, to start at 0
            labels = self.record.scope.domains.get(index.args[0].name)
            return labels is not None and labels.whole and labels.low is not None and labels.low <= 0
        if self.record.choices.batches and any(
            self.sizes.same(size, n) for n in class_counts(self.record.scope)
        ):
            return True
        stated = self.record.scope.ranges.get(index.name) if index.name in self.usage.free else None
        return stated is not None and stated[0] is ZERO and self.sizes.same(shifted(stated[1], 1), size)

    def starts_at_zero(self, size: Term) -> bool:
        """Where the link counts from 0, an axis of length n + 1 runs from 0 to n."""
        return self.is_counted_from_zero(size) or (
            self.usage.from_zero
            and size.op == "add"
            and offset(size)[1] == 1
            and not self.record.choices.batches
        )

    def is_counted_from_zero(self, size: Term) -> bool:
        return any(self.sizes.same(size, other) for other in self.usage.zero_based)

    def _split(self, indices: Sequence[Term]) -> Sequence[Term]:
        digits = whole_number(indices[0]) if len(indices) == 1 else None
        return (
            [num(digit) for digit in divmod(digits, 10)]
            if digits and 10 < digits < 100 and digits % 10
            else indices
        )

    def label(self, label: Term, body: Term) -> Term:
        return Term(label.op, label.args, label.name, body.shape) if label.op != "num" else label

    def _inferred_shape(self, symbol: Term) -> Shape:
        name = symbol.name
        if self._is_sample(symbol) and not names.parent(name):
            return self.declared_shape(sym(names.family(name))) or ()
        if name not in self.kinds:
            self.kinds[name] = self.usage.options(symbol)
        kind = self.kind(name)
        if kind in (SCALAR, BIAS):
            return ()
        if not self.usage.is_certain(symbol) or self.guesses.get(name):
            self.weak.add(name)
        owner = self._owner_name(symbol)
        if kind is MATRIX:
            return (self.sizes.new("rows", owner), self.sizes.new("cols", owner))
        size = self.sizes.new("len", owner)
        return {COLUMN: (size, ONE), ROW: (ONE, size)}[kind or COLUMN]


def class_counts(scope: Scope) -> list[Term]:
    """The C of each array of labels in `{0, …, C - 1}`."""
    labels = (ends for name, ends in scope.ranges.items() if name in scope.declarations or PLACE in name)
    return [shifted(high, 1) for low, high in labels if low is ZERO and shifted(high, 1).op == "sym"]


def _multiplied(indices: Sequence[Term]) -> list[Term]:
    """`2i` is one index, where the array has too few axes for two."""
    found: list[Term] = []
    for index in indices:
        is_factor = bool(found) and found[-1].number > 1 and index.op == "sym"
        found.append(build.mul(found.pop(), index) if is_factor else index)
    return found
