"""Real arithmetic over the atoms of the normal form, by Z3. It counts its work, and so always ends alike.

Formulas are SMT-LIB text, which Z3 reads many times faster than its Python classes build them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from math import inf, prod
from typing import NamedTuple

import z3

from derive.symbolic.ring import Atom, GiveUp, Monomial, Number, Poly, Ring
from derive.symbolic.signs import atom_span
from derive.symbolic.spans import ABOVE
from derive.terms.work import Exhausted, spend

# Z3's own count of work, for one question and for one of our steps
SOLVER_WORK, WORK_PER_STEP = 30_000, 60
STEPS_PER_QUESTION = 100
# Late in a search its count misses work on algebraic numbers, so it is low, and a clock stands behind it.
SOLVER_MILLISECONDS = 2_000
MAX_UNKNOWNS, MAX_DEGREE, MAX_ROOT = 80, 8, 4
# Of the exponentials, and of the logarithms, so many are compared with each other.
MAX_COMPARED = 6
RELATIONS = {"eq": "=", "ne": "distinct", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}

Model = Mapping[str, Fraction]


class Answer(NamedTuple):
    """With neither, the work ran out."""

    is_impossible: bool = False
    model: Model | None = None


class Solver:
    """Z3's search depends on what it has seen before, so each argument has a solver of its own."""

    def __init__(self) -> None:
        self.work = 0

    @cached_property
    def method(self) -> z3.Tactic:
        """Its context takes milliseconds to make, and many an argument ends before its first question."""
        return z3.Tactic("qfnra-nlsat", z3.Context())

    def check(self, text: str) -> Answer:
        solver = self.method.solver()
        solver.set(rlimit=SOLVER_WORK, timeout=SOLVER_MILLISECONDS)
        solver.from_string(text)
        outcome = solver.check()
        if outcome == z3.unknown and solver.reason_unknown() == "timeout":
            raise Exhausted  # so that an argument waits on the clock once at most
        before, self.work = self.work, solver.statistics().get_key_value("rlimit count")
        spend(STEPS_PER_QUESTION + min(self.work - before, SOLVER_WORK) // WORK_PER_STEP)
        return Answer(outcome == z3.unsat, _Values(solver.model()) if outcome == z3.sat else None)


class _Values(dict[str, Fraction]):
    """A model's numbers, read when they are asked for."""

    def __init__(self, model: z3.ModelRef) -> None:
        self.model = model

    def __missing__(self, name: str) -> Fraction:
        value = self.model[z3.Real(name, self.model.ctx)]
        if value is None:
            raise KeyError(name)
        value = value.approx(20) if z3.is_algebraic_value(value) else value
        return self.setdefault(name, Fraction(value.as_string()))


class Arithmetic:
    """Each atom is a real unknown, with what is known of it. Knowing less can only lose a proof."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.unknowns: dict[object, str] = {}
        self.axioms: list[str] = []
        self.exponentials: dict[Monomial, tuple[str, str]] = {}  # each one's exponent and value
        self.logarithms: list[tuple[str, str]] = []  # and argument and value

    def real(self, poly: Poly) -> str:
        terms = (_joined("*", [_number(c), *self._factors(m)]) for m, c in sorted(poly.terms.items()))
        return _joined("+", [*terms] or ["0.0"])

    def compared(self, poly: Poly, op: str) -> str:
        return f"({RELATIONS[op]} {self.real(poly)} 0.0)"

    def value(self, poly: Poly, model: Model) -> Fraction | None:
        """None if the model does not speak of all its atoms."""
        try:
            terms = (prod((model[name] for name in self._factors(m)), start=c) for m, c in poly.terms.items())
            return Fraction(sum(terms))
        except KeyError:
            return None

    def text(self, facts: Iterable[str]) -> str:
        """These, with all that the normal form has learnt of signs."""
        case = self.ring.case
        known = [self.compared(poly, "gt" if strict else "ge") for poly, strict in list(case.facts.items())]
        known += [self.compared(poly, "ne") for poly in sorted(case.nonzero, key=lambda p: sorted(p.terms))]
        declared = "".join(f"(declare-const {name} Real)" for name in self.unknowns.values())
        return declared + "".join(f"(assert {f})" for f in (*facts, *known, *self.axioms, *self._orders()))

    def _orders(self) -> Iterator[str]:
        """Both functions rise."""
        for (u, first), (v, second) in combinations([*self.exponentials.values()][:MAX_COMPARED], 2):
            yield f"(and (= (< {u} {v}) (< {first} {second})) (= (> {u} {v}) (> {first} {second})))"
        for (u, first), (v, second) in combinations(self.logarithms[:MAX_COMPARED], 2):
            same = f"(and (= (< {u} {v}) (< {first} {second})) (= (> {u} {v}) (> {first} {second})))"
            yield f"(=> (and (> {u} 0.0) (> {v} 0.0)) {same})"

    def _unknown(self, key: object, describe: Callable[[str], Iterable[str]]) -> str:
        if key not in self.unknowns:
            if len(self.unknowns) == MAX_UNKNOWNS:
                raise GiveUp
            name = self.unknowns[key] = f"a{len(self.unknowns)}"
            self.axioms += list(describe(name))
        return self.unknowns[key]

    def _factors(self, monomial: Monomial) -> list[str]:
        powers = {atom: self._power(atom, Fraction(power)) for atom, power in monomial}
        rising = tuple(factor for factor in monomial if _is_exponential(factor[0]))
        if rising and rising not in self.exponentials:
            value = _joined("*", [name for atom, _ in rising for name in powers[atom]])
            exponent = self.real(self.ring.sum(atom.args[0] * power for atom, power in rising))
            self.exponentials[rising] = exponent, value
            self.axioms.append(
                f"(and (= (< {exponent} 0.0) (< {value} 1.0)) (= (> {exponent} 0.0) (> {value} 1.0)))"
            )
        return [name for names in powers.values() for name in names]

    def _power(self, atom: Atom, power: Fraction) -> list[str]:
        if atom.op in ("undefined", "infinity") or (atom.op == "phase" and not atom.args[1].whole):
            raise GiveUp  # no real number
        if power.denominator > 1 and atom.op != "exp":
            raise GiveUp
        if abs(power.numerator) > MAX_DEGREE or power.denominator > MAX_ROOT:
            return [self._unknown((atom, power), lambda own: [f"(>= {own} 0.0)"] * (atom.op == "exp"))]
        whole = root = self._unknown(atom, lambda own: self._described(atom, own))
        if (degree := power.denominator) > 1:
            root = self._unknown(
                (atom, "root", degree),
                lambda own: [f"(>= {own} 0.0)", f"(= {_joined('*', [own] * degree)} {whole})"],
            )
        if power > 0:
            return [root] * power.numerator
        inverse = self._unknown(
            (root, "inverse"), lambda own: [f"(or (= {root} 0.0) (= (* {own} {root}) 1.0))"]
        )
        return [inverse] * -power.numerator

    def _described(self, atom: Atom, own: str) -> Iterator[str]:
        span = atom_span(self.ring, atom)
        if span.low != -inf:
            yield f"({'>' if span.low_open else '>='} {own} {_number(Fraction(span.low))})"
        if span.high != inf:
            yield f"({'<' if span.high_open else '<='} {own} {_number(Fraction(span.high))})"
        if atom.op == "base":
            yield f"(= {own} {self.real(atom.args[0])})"
        elif atom.op == "side":
            yield f"(= {own} (ite (>= {self.real(atom.args[0])} 0.0) 1.0 (- 1.0)))"
        elif atom.op == "nil":
            yield f"(= {own} (ite (= {self.real(atom.args[0])} 0.0) 1.0 0.0))"
        elif atom.op == "phase":
            yield f"(=> (= {self.real(atom.args[0])} 1.0) (= {own} 1.0))"
        elif atom.op == "floor":
            inside = self.real(atom.args[0])
            yield f"(and (<= {own} {inside}) (< {inside} (+ {own} 1.0)))"
        elif atom.op == "exp" and _is_root(atom):
            inside = self.real(atom.args[0].atoms()[0].args[0])
            yield f"(= {own} (ite (>= {inside} 0.0) {inside} (- {inside})))"
        elif atom.op == "ln":
            inside = self.real(atom.args[0])
            self.logarithms.append((inside, own))
            signs = f"(and (= (< {inside} 1.0) (< {own} 0.0)) (= (> {inside} 1.0) (> {own} 0.0)))"
            yield f"(=> (> {inside} 0.0) {signs})"


def _joined(op: str, parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({op} {' '.join(parts)})"


def _number(value: Number) -> str:
    size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    return size if value >= 0 else f"(- {size})"


def _is_exponential(atom: Atom) -> bool:
    """Of something finite. The normal form also writes roots as exponentials of logarithms."""
    return atom.op == "exp" and atom.span().signs == ABOVE and not _is_root(atom)


def _is_root(atom: Atom) -> bool:
    inner = atom.args[0].atom
    return inner is not None and inner.op == "ln"
