"""Sparse polynomials over atoms, with rational exponents. Every normal form lives here.

SymPy's `PolyRing` needs its generators in advance and whole exponents, and importing it takes as long as a
thousand typical proofs. Ours meets atoms as it goes. SymPy factors for us, in `derive.symbolic.factoring`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar
from zlib import crc32

from derive.symbolic.spans import EVERYTHING, Span
from derive.terms.term import Term
from derive.terms.work import meter

Number = int | Fraction
Monomial = tuple[tuple["Atom", Number], ...]

# Products of monomials in one attempt: about a tenth of a second, and 20 times what a hard gradient takes.
MAX_WORK = 60_000
# Fewer products than this are quick whatever their monomials are.
MANY_PRODUCTS = 100
# Coefficients stay below about 6,000 digits, where multiplying them is still quick.
MAX_BITS = 20_000


class GiveUp(Exception):
    """There is no proof this way."""


class OverBudget(GiveUp):
    """The work or the digits have run out."""


class Undefined(GiveUp):
    """A side has no real value in the case at hand."""


class LogOfZero(Undefined):
    """Undefined, except that 0 log 0 is 0."""


class Atom(int):
    """What polynomials treat as a variable. It is its serial number, so it sorts and hashes fast."""

    op: str
    name: Hashable
    args: tuple[Poly, ...]
    free: frozenset[Atom]  # the symbols and indices that it depends on
    height: int  # how deeply binders nest in it
    bound: tuple[Atom, ...] = ()
    make: Callable[..., Poly] | None = None  # builds it anew from other arguments
    wrap: Callable[[Number], Poly | None] | None = None  # rewrites a power that is not in normal form
    whole = False
    jumps = False  # it is a step, or a function of one
    symmetry = 0  # 1 or -1 if swapping its last two arguments multiplies it by that
    source: Term | None = None  # the symbol that it is a value of
    slope: Callable[[tuple[int, ...], list[Poly]], Poly] | None = None  # of an unspecified function
    span: Callable[[], Span] = staticmethod(lambda: EVERYTHING)


class Poly:
    __slots__ = ("_free", "_hash", "ring", "terms")

    def __init__(self, ring: Ring, terms: dict[Monomial, Number]) -> None:
        self.ring = ring
        self.terms = terms
        self._hash: int | None = None
        self._free: frozenset[Atom] | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Poly | Number) -> Poly:
        return self.ring.sum((self, other if isinstance(other, Poly) else self.ring.number(other)))

    def __neg__(self) -> Poly:
        return Poly(self.ring, {monomial: -scale for monomial, scale in self.terms.items()})

    def __sub__(self, other: Poly | Number) -> Poly:
        return self + -other

    def __rsub__(self, other: Number) -> Poly:
        return -self + other

    def __mul__(self, other: Poly | Number) -> Poly:
        ring = self.ring
        if not isinstance(other, Poly):
            if other == 1:
                return self
            return Poly(ring, {m: exact(c * other) for m, c in self.terms.items()} if other else {})
        products = len(self.terms) * len(other.terms)
        if (
            products > MANY_PRODUCTS
        ):  # long monomials are slow to merge, and many share a hash, as -1 and -2 do
            products *= 1 + (max(map(len, self.terms)) + max(map(len, other.terms))) ** 2 // 100
        ring.spend(products)
        terms: dict[Monomial, Number] = {}
        for first, a in self.terms.items():
            for second, b in other.terms.items():
                scale = b if a == 1 else exact(a * b)
                monomial = merged(first, second)
                if (
                    len(monomial) < len(first) + len(second)
                    and (wrapped := ring.wrapped(monomial)) is not None
                ):
                    accumulate(terms, (wrapped * scale).terms.items())
                elif monomial not in terms:
                    terms[monomial] = scale
                else:
                    accumulate(terms, ((monomial, scale),))
        return Poly(ring, terms)

    def __pow__(self, exponent: int) -> Poly:
        if exponent < 2:
            return self if exponent else self.ring.one
        if len(self.terms) == 1:
            ((monomial, scale),) = self.terms.items()
            return self.ring.monomial(((a, e * exponent) for a, e in monomial), raised(scale, exponent))
        self.ring.spend(exponent)
        result = self
        for _ in range(exponent - 1):
            result *= self
        return result

    @property
    def free(self) -> frozenset[Atom]:
        if self._free is None:
            self._free = frozenset().union(*[atom.free for monomial in self.terms for atom, _ in monomial])
        return self._free

    @property
    def offset(self) -> Number:
        return self.terms.get((), 0)

    @property
    def constant(self) -> Number | None:
        return self.offset if len(self.terms) == (() in self.terms) else None

    @property
    def integer(self) -> int | None:
        value = self.constant
        return int(value) if value is not None and value.denominator == 1 else None

    @property
    def atom(self) -> Atom | None:
        """The atom, if the polynomial is one and no more."""
        if len(self.terms) == 1:
            ((monomial, scale),) = self.terms.items()
            if scale == 1 and len(monomial) == 1 and monomial[0][1] == 1:
                return monomial[0][0]
        return None

    @property
    def whole(self) -> bool:
        return all(
            scale.denominator == 1 and all(atom.whole and exponent > 0 for atom, exponent in monomial)
            for monomial, scale in self.terms.items()
        )

    def atoms(self) -> list[Atom]:
        return sorted({atom for monomial in self.terms for atom, _ in monomial})

    def parts(self) -> Iterator[tuple[Poly, Number]]:
        """Each monomial, with its coefficient."""
        return ((Poly(self.ring, {monomial: 1}), scale) for monomial, scale in self.terms.items())

    def by_power(self, atom: Atom) -> dict[Number, Poly]:
        self.ring.spend(len(self.terms) // 4)
        groups: dict[Number, dict[Monomial, Number]] = {}
        for monomial, scale in self.terms.items():
            rest = tuple([factor for factor in monomial if factor[0] != atom])
            groups.setdefault(dict(monomial).get(atom, 0), {})[rest] = scale
        return {power: Poly(self.ring, terms) for power, terms in groups.items()}

    def polynomial_in(self, atom: Atom, degree: int) -> list[Poly] | None:
        """The coefficients from the constant up, if the atom occurs in no other way."""
        groups = self.by_power(atom)
        if any(power not in range(degree + 1) or atom in rest.free for power, rest in groups.items()):
            return None
        return [groups.get(power, self.ring.zero) for power in range(degree + 1)]


def exact(value: Number) -> Number:
    top, bottom = value.as_integer_ratio()
    if top.bit_length() > MAX_BITS or bottom.bit_length() > MAX_BITS:
        raise OverBudget
    return top if bottom == 1 else value


def size(value: Number) -> Number:
    return -value if value < 0 else value


def ratio(top: Number, bottom: Number) -> Number:
    return top if bottom == 1 else exact(Fraction(top, bottom))


def raised(base: Number, exponent: int) -> Number:
    if abs(exponent) * (max(map(abs, base.as_integer_ratio())).bit_length() - 1) > MAX_BITS:
        raise OverBudget
    if exponent >= 0:
        return exact(base**exponent)
    if not base:
        raise Undefined
    return exact(Fraction(base) ** exponent)


def merged(first: Monomial, second: Iterable[tuple[Atom, Number]]) -> Monomial:
    powers = dict(first)
    for atom, exponent in second:
        if atom not in powers:
            powers[atom] = exponent
        elif total := powers[atom] + exponent:
            powers[atom] = exact(total)
        else:
            del powers[atom]
    return tuple(sorted(powers.items()))


def accumulate(terms: dict[Monomial, Number], more: Iterable[tuple[Monomial, Number]]) -> None:
    for monomial, scale in more:
        if monomial not in terms:
            terms[monomial] = scale
        elif total := terms[monomial] + scale:
            terms[monomial] = exact(total)
        else:
            del terms[monomial]


class Effort(NamedTuple):
    """How far one attempt goes."""

    closed: int = 0  # named quantities that are less deep than this stay atoms
    nested: bool = False  # sums stay as they are written, one inside another
    aligned: bool = False  # the limits of sums are made to agree, and long sums are written out
    factoring: bool = False


class Case:
    """What is known in one case of a proof, and all that was worked out from it."""

    def __init__(self) -> None:
        self.facts: dict[Poly, bool] = {}  # each is at least 0, or above it if True
        self.nonzero: set[Poly] = set()
        self.spans: dict[Atom, Span] = {}
        self.pins: dict[Atom, Poly] = {}
        self.rules: dict[Hashable, Any] = {}
        self.memo: dict[Hashable, Any] = {}
        self.signs: dict[Hashable, Any] = {}  # forgotten whenever a fact is learnt


class Ring:
    """The atoms and the budget of one attempt. An atom means the same in every case."""

    def __init__(self, effort: Effort) -> None:
        self.effort = effort
        self.work, self.meter = MAX_WORK, meter()
        self.case = Case()
        self.known: dict[Hashable, Atom] = {}
        self.bases: list[Atom] = []
        self.angles: dict[Poly, int] = {}  # into how many parts each angle is cut
        self.kinks: set[int] = set()  # sketches of what is not 0, or a derivative would not exist
        self.sketches: dict[tuple[Atom, Atom | None], int] = {}
        self.zero, self.one = Poly(self, {}), Poly(self, {(): 1})

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise OverBudget
        self.meter.spend(work)

    def number(self, value: Number) -> Poly:
        return Poly(self, {(): exact(value)}) if value else self.zero

    def sum(self, polys: Iterable[Poly]) -> Poly:
        terms: dict[Monomial, Number] = {}
        for poly in polys:
            if terms:
                accumulate(terms, poly.terms.items())
            else:
                terms = poly.terms.copy()
        self.spend(len(terms) // 16)
        return Poly(self, terms)

    def product(self, polys: Iterable[Poly]) -> Poly:
        result = self.one
        for poly in polys:
            self.spend(len(next(iter(result.terms), ())) // 8)  # long monomials are slow to merge
            result = poly if result is self.one else result * poly
        return result

    def monomial(self, factors: Iterable[tuple[Atom, Number]], scale: Number = 1) -> Poly:
        monomial = tuple(sorted([(atom, exact(exponent)) for atom, exponent in factors if exponent]))
        wrapped = self.wrapped(monomial)
        return Poly(self, {monomial: scale} if scale else {}) if wrapped is None else wrapped * scale

    def wrapped(self, monomial: Monomial) -> Poly | None:
        for place, (atom, exponent) in enumerate(monomial):
            if atom.wrap and (value := atom.wrap(exponent)) is not None:
                return value * self.monomial(monomial[:place] + monomial[place + 1 :])
        return None

    def of(self, atom: Atom) -> Poly:
        return Poly(self, {((atom, 1),): 1})

    def atom(self, op: str, name: Hashable, args: tuple[Poly, ...] = (), **traits: object) -> Atom:
        key = (op, name, args)
        if (atom := self.known.get(key)) is None:
            self.spend(1)
            atom = self.known[key] = Atom(len(self.known) + 1)
            vars(atom).update(traits, op=op, name=name, args=args)
            atom.free = frozenset([atom] if op in ("symbol", "index") else []).union(*[a.free for a in args])
            inner = [part for arg in args for monomial in arg.terms for part, _ in monomial]
            atom.height = max([part.height for part in inner], default=0) + bool(atom.bound)
            atom.jumps = op in ("side", "nil", "floor") or any(part.jumps for part in inner)
            if atom.bound:
                atom.free = atom.free.difference(atom.bound)
        return atom

    def opaque(self, op: str, name: Hashable, *args: Poly, **traits: object) -> Poly:
        """An atom that no change of its arguments simplifies."""
        return self.of(
            self.atom(op, name, args, make=lambda *new: self.opaque(op, name, *new, **traits), **traits)
        )

    def sketch(self, monomial: Monomial, marked: Atom | None = None) -> int:
        """A hash that is blind to the names of indices, except for one that is marked."""
        return hash(sum([hash((self._sketch(atom, marked), exponent)) ** 2 for atom, exponent in monomial]))

    def outline(self, poly: Poly, marked: Atom | None = None) -> int:
        return hash(sum([hash((self.sketch(m, marked), abs(c))) ** 2 for m, c in poly.terms.items()]))

    def _sketch(self, atom: Atom, marked: Atom | None) -> int:
        if atom.op == "index":
            return int(atom == marked)
        key = (atom, marked if marked in atom.free else None)
        if key not in self.sketches:
            args = [self.outline(arg, key[1]) for arg in atom.args]
            if atom.symmetry:
                args[-2:] = sorted(args[-2:])
            name = atom.name if isinstance(atom.name, str) else ""
            self.sketches[key] = hash((crc32(f"{atom.op} {name}".encode(errors="replace")), *args))
        return self.sketches[key]

    def leading(self, poly: Poly) -> Monomial:
        """One monomial, and as far as possible the same one whatever the indices are called."""
        if len(poly.terms) == 1:
            return next(iter(poly.terms))
        return max(poly.terms, key=lambda monomial: (len(monomial), self.sketch(monomial), monomial))


def within(*polys: Poly) -> list[Atom]:
    """The atoms at every depth."""
    found: dict[Atom, None] = {}
    stack = list(polys)
    while stack:
        for atom in stack.pop().atoms():
            if atom not in found:
                found[atom] = None
                stack.extend(atom.args)
    return list(found)


_Rest = ParamSpec("_Rest")
_Result = TypeVar("_Result")


def remembered(
    function: Callable[Concatenate[Poly, _Rest], _Result],
) -> Callable[Concatenate[Poly, _Rest], _Result]:
    """Work a function of polynomials out once in each case."""

    @wraps(function)
    def recall(poly: Poly, /, *args: _Rest.args, **options: _Rest.kwargs) -> _Result:
        memo, key = poly.ring.case.memo, (function, poly, args)
        if key not in memo:
            memo[key] = function(poly, *args, **options)
        result: _Result = memo[key]
        return result

    return recall
