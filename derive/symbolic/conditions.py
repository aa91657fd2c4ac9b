"""Imposing conditions, stated properties and the branches of a case split."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from derive.symbolic.derivatives import without_derivatives
from derive.symbolic.lowering import ALLOWED, Lowering, Place
from derive.symbolic.quotients import cleared, divide, exact_quotient
from derive.symbolic.ring import Atom, GiveUp, Poly, Undefined, within
from derive.symbolic.rules import Rule, learn_sum
from derive.symbolic.signs import assume, atom_span, jumps, nonzero
from derive.symbolic.spans import ABOVE, NIL
from derive.symbolic.substitution import put
from derive.terms import build as b
from derive.terms.claims import Assumptions, Property
from derive.terms.term import Term
from derive.terms.walk import free_names, subterms, unnamed

ENTRY = "entry"  # the name of the indices of the general entry that a claim is about


def stated(parts: list[Term], assumptions: Assumptions) -> list[Term]:
    """The conditions one by one, with the equations that the properties of matrices stand for."""
    found, pending = [], list(assumptions.conditions[::-1])
    while pending:
        condition = unnamed(pending.pop())
        if condition.op == "and":
            pending += condition.args[::-1]
        else:
            with _skipped_if_beyond_us():
                found.append(without_derivatives(condition))
    matrices = {part.name: part for part in parts if part.op == "sym" and part.shape}
    for name, matrix in matrices.items():
        member = matrix.with_args(tuple(b.sym(f"any {k}") for k in range(len(matrix.args))))
        for key in sorted(assumptions.properties.get(name, ())):
            found += [b.compare(left, "=", right) for left, right in _equations(key, member)]
    return found


def _equations(key: Property, matrix: Term) -> Iterator[tuple[Term, Term]]:
    rows, columns = b.sizes(matrix)
    turned, tall = b.transpose(matrix), b.transpose(matrix) if rows is b.ONE else matrix
    if key is Property.UNIT or (key is Property.ORTHOGONAL and columns is b.ONE):
        yield b.matmul(b.transpose(tall), tall), b.ONE
    elif key is Property.ORTHOGONAL:
        yield b.matmul(turned, matrix), b.identity(columns)
        if rows is columns:
            yield b.matmul(matrix, turned), b.identity(rows)
    elif key is Property.IDEMPOTENT:
        yield b.matmul(matrix, matrix), matrix
    elif key in (Property.ONE_HOT, Property.SIMPLEX, Property.ONE_HOT_COLUMNS):
        by_column = columns is b.ONE or (key is Property.ONE_HOT_COLUMNS and rows is not b.ONE)
        lines = turned if by_column else matrix
        yield b.matmul(lines, b.filled(b.ONE, (lines.shape[1], b.ONE))), b.ONE


def general_indices(conditions: list[Term], sides: Sequence[Term]) -> list[Term]:
    """The indices that an equation holds for every value of, as `x` in Σ_y p_{x,y} = 1.

    They are those that the claim does not speak of, and that no condition compares with another index.
    """
    spoken = frozenset().union(*map(free_names, sides))
    indices = {
        i: None for part in subterms(*conditions) if part.op == "sym" for i in part.args if i.op == "sym"
    }
    names = {symbol.name for symbol in indices}
    for condition in conditions:
        mentioned = names & free_names(condition)
        inner = {i.name for part in subterms(condition) if part.op == "sym" for i in part.args}
        if not mentioned <= inner and (condition.op not in ("lt", "le", "gt", "ge") or len(mentioned) > 1):
            spoken |= mentioned
    free = frozenset().union(*map(free_names, conditions))
    return [symbol for symbol in indices if symbol.name in free - spoken and not symbol.args]


def places(lowering: Lowering, name: str, *sides: Term) -> Iterator[tuple[Place, list[Atom]]]:
    """Entries that stand for all those of sides of one shape, each with the indices that it runs over."""
    top, shapes = lowering.top, [side.shape for side in sides if side.shape]
    if not shapes:
        yield top, []
        return
    for shape in shapes[1:]:
        for first, second in zip(shapes[0], shape, strict=True):
            lowering.conform(first, second, top)
    rows, columns = (lowering.stretches(size, (name, axis), top) for axis, size in enumerate(shapes[0]))
    pins = lowering.ring.case.pins
    for row, down in rows:
        for column, across in columns:
            lowering.ring.spend(1)
            yield top.at(put(row, pins), put(column, pins)), [*down, *across]


def impose(lowering: Lowering, conditions: list[Term], general: list[Term]) -> None:
    equations = [condition for condition in conditions if condition.op == "eq"]
    if equations:  # the inequalities help to solve the equations, and are then restated in what is left
        _impose_inequalities(lowering, conditions)
    for equation in equations:
        with _skipped_if_beyond_us():
            families = [atom for symbol in general if (atom := lowering.value(symbol, lowering.top).atom)]
            for place, indices in places(lowering, "any", *equation.args):
                left, right = lowering.values(equation.args, place)
                equate(left - right, indices + families)
    _impose_inequalities(lowering, conditions)


@contextmanager
def _skipped_if_beyond_us() -> Iterator[None]:
    """Leaving a condition out only makes the claim stronger."""
    try:
        yield
    except GiveUp as error:
        if type(error) is not GiveUp:
            raise


def _impose_inequalities(lowering: Lowering, conditions: list[Term]) -> None:
    for condition in conditions:
        if condition.op == "eq" or any(arg.shape for arg in condition.args):
            continue
        with _skipped_if_beyond_us():
            if condition.op in ALLOWED:
                left, right = lowering.values(condition.args, lowering.top)
                assume(left - right, ALLOWED[condition.op])
            else:
                assume(lowering.truth(condition, lowering.top), ABOVE)


def equate(residual: Poly, general: Sequence[Atom] = ()) -> None:
    """Learn that a polynomial is 0, as a rewrite where it can be solved for a sum or a symbol."""
    if not residual:
        return
    case, general = residual.ring.case, [atom for atom in general if atom in residual.free]
    if not general and not nonzero(residual) and not jumps(residual):
        residual = cleared(residual)[0]
    if not general and nonzero(residual):
        raise Undefined
    if not (learn_sum(residual, general, nonzero) or _solve(residual, general)):
        assume(residual, NIL)
        case.rules.setdefault("zero", []).append(residual)
    case.memo.clear()
    case.signs.clear()


def follows(gap: Poly) -> bool:
    """Whether it is a multiple of an equation that could not be solved."""
    residuals = gap.ring.case.rules.get("zero", ())
    return any(
        exact_quotient(gap if jumps(gap) else cleared(gap)[0], known) is not None for known in residuals
    )


def _solve(residual: Poly, general: list[Atom]) -> bool:
    ring, options = residual.ring, []
    for atom in residual.atoms():
        line = residual.polynomial_in(atom, 1) if atom.op in ("symbol", "index") else None
        if line and nonzero(line[1]) and atom not in general and atom.free.issuperset(general):
            options.append(((line[1].constant is not None, not atom.whole, atom), divide(-line[0], line[1])))
    for (_, _, atom), value in sorted(options, key=lambda option: option[0], reverse=True):
        if not general:
            _pin(atom, value)
            return True
        if all(other.name != atom.name for other in within(value)):
            ring.case.rules["symbol", atom.name] = Rule(((atom, 1),), (), tuple(general), value)
            return True
    return False


def _pin(atom: Atom, value: Poly) -> None:
    ring = value.ring
    if atom.whole and value.constant is not None and value.integer is None:
        raise Undefined
    low, high, low_open, high_open = atom_span(ring, atom)
    if not isinstance(low, float):
        assume(value - low, ABOVE if low_open else NIL | ABOVE)
    if not isinstance(high, float):
        assume(high - value, ABOVE if high_open else NIL | ABOVE)
    ring.case.memo.clear()
    ring.case.pins[atom] = value
    ring.case.pins = {other: put(old, {atom: value}) for other, old in ring.case.pins.items()}
