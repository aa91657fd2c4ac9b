"""What a `d` before a symbol marks: a gradient in a backward pass, or else a differential."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from derive.reading.definitions import is_quantity, meanings, reached
from derive.reading.letters import BATCH_SIZES
from derive.reading.resolve.names import twin
from derive.reading.scope import Scope
from derive.reading.shorthands import LOSSES, differentiated_name, gradient_named
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, rewrite, substitute, subterms

_MARKS = frozenset({"d", r"\mathbf{d}", r"\mathrm{d}"})
_VARIATION = r"\delta"
_STEP = b.sym(r"\mathrm{step}")
_OF_ARRAYS = ("transpose", "trace", "det", "inner")


def with_marks_read(scope: Scope, left: Term, right: Term) -> tuple[Term, Term]:
    if _VARIATION in free_names(left) and not is_quantity(scope, b.sym(_VARIATION)):
        return _as_variations(scope, left, right) or (left, right)
    is_marked = differentiated_name(left) or any(_is_mark(part) for part in subterms(left))
    readings = (_as_gradients, _as_differentials, _as_unrelated) if is_marked else ()
    return next(filter(None, (read(scope, left, right) for read in readings)), (left, right))


def _as_variations(scope: Scope, left: Term, right: Term) -> tuple[Term, Term] | None:
    """`δy = 2x δx` after `y = x²`. With a term of higher order, the δ is still no factor."""
    marked = [substitute(side, {b.sym(_VARIATION): b.sym("d")}) for side in (left, right)]
    if "d" in free_names(left) | free_names(right):
        return None
    is_change = left.op == "mul" and len(left.args) == 2 and bool(meanings(scope, left.args[1]))
    unspecified = partial(b.call, rf"{_VARIATION}(#)")
    changes = _marks_read(marked[0], unspecified), _marks_read(marked[1], unspecified)
    return _as_differentials(scope, *marked) or (changes if is_change else None)


def _as_gradients(scope: Scope, left: Term, right: Term) -> tuple[Term, Term] | None:
    """In `dW = Xᵀ dY` with `Y = XW`, each is a gradient of a loss, which needs no formula.

    Differentials run the other way, from `W` to `Y`, and substitutions such as `dx = du/2` transpose nothing.
    """
    loss, variables = scope.loss or LOSSES[0], []

    def gradient(variable: Term) -> Term:
        variables.append(variable)
        return Term("diff", (loss, variable), r"\partial")

    def word(part: Term) -> Term:
        variable = differentiated_name(part)
        is_free = variable and not (meanings(scope, part) or gradient_named(scope, part, scope.loss))
        return gradient(variable) if variable and is_free else part

    sides = [_marks_read(rewrite(side, word), gradient) for side in (left, right)]
    if (
        sides[0].op != "diff"
        or len(variables) < 2
        or meanings(scope, loss)
        or any(v.op != "sym" for v in variables)
    ):
        return None
    sought, *others = variables
    onward = all(_follows(scope, variable, sought) for variable in others)
    of_arrays = any(part.op == "transpose" or part.name == "⊙" for part in subterms(right))
    # Many notes keep `dZ` for each sample's own loss, and take the mean only in `dW`.
    averaged = any(part.op == "div" and part.args[1].name in BATCH_SIZES for part in subterms(right))
    return (
        (sides[0], sides[1])
        if onward and (of_arrays or scope.loss or scope.is_backward) and not averaged
        else None
    )


def _as_differentials(scope: Scope, left: Term, right: Term) -> tuple[Term, Term] | None:
    """`d(XᵀX)` is how `XᵀX` starts to move when each symbol that has a `d` of its own moves by that."""
    marked: list[Term] = []
    both = Term("row", (left, right))
    plain = _marks_read(both, partial(_hidden, marked))
    if not all(map(_is_of_first_order, plain.args)) or any(map(_is_mark, subterms(plain))):
        return None
    symbols = [operand for operand in dict.fromkeys(marked) if operand.op == "sym"]
    free = [s for s in symbols if not any(_follows(scope, s, other) for other in symbols)]
    parts = [found.body for _, found in reached(scope, both) if found]
    of_arrays = contains(Term("row", (both, *parts)), *_OF_ARRAYS) or any(
        found.sizes for symbol in free for found in scope.declarations.get(symbol.name, ())
    )
    # Between symbols alone it says how they are related, which we could not know.
    if not free or set(marked) <= set(free) or contains(both, "integral"):
        return None
    if not of_arrays and not _is_substitution(scope, both, marked, free):
        return None

    def differential(operand: Term) -> Term:
        if operand in free:
            return Term("tangent", (operand,))
        moved = operand
        for symbol in free:
            moved = b.at(moved, symbol, b.add(symbol, b.mul(_STEP, Term("tangent", (symbol,)))))
        return Term("differential", (operand, b.at(b.diff(moved, _STEP, "d"), _STEP, b.ZERO)))

    return _marks_read(left, differential), _marks_read(right, differential)


def _is_substitution(scope: Scope, both: Term, marked: list[Term], free: list[Term]) -> bool:
    """As `du = 2x dx` after `u = x²`. A random process, such as `W_t`, has a calculus of its own."""
    bound = [operand for operand in marked if operand not in free]
    reaches = {part for operand in bound for part, _ in reached(scope, operand)}
    is_ordinary = not any(symbol.name.is_capital or symbol.args for symbol in free)
    is_ordinary &= not (scope.loss or scope.is_backward)
    return is_ordinary and reaches.issuperset(free) and _has_only_differentials(scope, both)


def _as_unrelated(scope: Scope, left: Term, right: Term) -> tuple[Term, Term] | None:
    """In `dv = e^x dx` the `d` is still no factor, so it is an unspecified function."""
    both = Term("row", (left, right))
    if contains(both, *_OF_ARRAYS) or not _has_only_differentials(scope, both):
        return None
    unspecified = partial(b.call, r"\mathrm{d}(#)")
    return _marks_read(left, unspecified), _marks_read(right, unspecified)


def _has_only_differentials(scope: Scope, both: Term) -> bool:
    """Whether each term ends in one, such as `dx`, and nothing makes `d` a number or a function."""
    is_function = any(p.op == "call" and _is_mark(p) and p.args[0].op == "sym" for p in subterms(both))
    if is_quantity(scope, b.sym("d")) or "d" in scope.domains or is_function or contains(both, "integral"):
        return False
    marked: list[Term] = []

    def ends_in_one(term: Term) -> bool:
        if term.op in ("add", "row"):
            return all(map(ends_in_one, term.args))
        if term.op in ("neg", "div", "abs"):
            return ends_in_one(term.args[0])
        if term.op == "mul":
            return any(map(ends_in_one, term.args[-1:] if term.args[-1].op == "sym" else term.args))
        return _STEP.name in free_names(term)

    plain = _marks_read(both, partial(_hidden, marked))
    return ends_in_one(plain) and any(operand.op == "sym" for operand in marked)


def _hidden(marked: list[Term], operand: Term) -> Term:
    marked.append(operand)
    return _STEP


def _is_mark(term: Term) -> bool:
    return (term.op == "sym" and term.name in _MARKS) or (term.op == "call" and term.name.head in _MARKS)


def _marks_read(term: Term, read: Callable[[Term], Term]) -> Term:
    """With each `d` and the factor after it replaced. `dXᵀ` is the transpose of `dX`."""

    def rule(part: Term) -> Term:
        if part.op == "call" and _is_mark(part) and len(part.args) == 1:
            return read(part.args[0])
        factors: list[Term] = []
        for factor in part.args if part.op == "mul" else ():
            if not (factors and _is_mark(factors[-1])):
                factors.append(factor)
            elif factor.op == "transpose":
                factors[-1] = factor.with_args((read(factor.args[0]),))
            else:
                factors[-1] = read(factor)
        return b.mul(*factors, spelling=part.name) if factors else part

    return rewrite(term, rule)


def _is_of_first_order(side: Term) -> bool:
    summands = side.args if side.op == "add" else (side,)
    products = (part for part in subterms(side) if part.op == "mul")
    is_squared = any(sum(_STEP.name in free_names(factor) for factor in part.args) > 1 for part in products)
    is_squared |= any(part.op == "pow" and part.args[0] is _STEP for part in subterms(side))
    return all(_STEP.name in free_names(summand) for summand in summands) and not is_squared


def _spellings(symbol: Term) -> tuple[str, str]:
    return symbol.name, twin(symbol.name)


def _follows(scope: Scope, later: Term, earlier: Term) -> bool:
    """Whether one is computed from the other."""
    starts = [b.sym(name, *later.args) for name in _spellings(later) if name not in _spellings(earlier)]
    return any(part.name in _spellings(earlier) for start in starts for part, _ in reached(scope, start))
