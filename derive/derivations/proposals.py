"""What SymPy proposes for a derivation: slopes, roots, closed forms and simpler forms. None is trusted.

Every symbol gets a generated name, and what SymPy leaves intact comes back as the author wrote it.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import sympy
from sympy.concrete.delta import deltasummation
from sympy.core.cache import clear_cache

from derive.derivations.surface import Stuck, depends, replaced, visible
from derive.symbolic.bridge import Export, Expression, Import, Untranslatable
from derive.symbolic.derivatives import BY_ENTRIES
from derive.terms import build as b
from derive.terms.claims import Assumptions
from derive.terms.domains import REAL
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, substitute, subterms

# Python calls for one request, which is about a second of work.
MAX_CALLS = 1_500_000
# SymPy makes a polynomial of a power, so a larger exponent is a symbol to it when it solves.
MAX_DEGREE = 12


class RanAway(Stuck):
    def __init__(self) -> None:
        super().__init__(f"SymPy did not finish within its budget of {MAX_CALLS:,} calls")


class NoProposal(Stuck):
    def __init__(self) -> None:
        super().__init__("no closed form was found")


class _Stop(BaseException):
    """Passes through SymPy's own handlers."""


def _counted(work: Callable[[], Expression]) -> Expression:
    """SymPy has no budget of its own, so a trace function counts its calls."""
    left, outer = MAX_CALLS, sys.gettrace()

    def count(*_: Any) -> None:
        nonlocal left
        left -= 1
        if left < 0:
            raise _Stop

    clear_cache()  # so that earlier requests do not change the count
    sys.settrace(count)
    try:
        return work()
    except _Stop:
        raise RanAway from None
    except Exception as error:  # SymPy gives up with errors of many types
        raise NoProposal from error
    finally:
        sys.settrace(outer)


class _Exchange(Export):
    """A part that `is_atom` is one symbol to SymPy, or a function of the indices that it holds."""

    def __init__(self, whole: Term, assumptions: Assumptions, is_atom: Callable[[Term], bool]) -> None:
        super().__init__(whole)
        self.assumptions, written = assumptions, set(subterms(whole))
        self.is_atom: Callable[[Term], bool] = lambda part: part in written and is_atom(part)
        self.bound = list(dict.fromkeys(v for part in subterms(whole, bodies=False) for v in bound_by(part)))
        self.atoms: dict[Term, Expression] = {}

    def converted(self, term: Term) -> Expression:
        of_arrays = any(arg.shape for arg in term.args)
        if term.shape and term.op in BY_ENTRIES and not self.is_atom(term):  # SymPy sees one entry
            values = [self(arg) for arg in term.args]
            cells = [b.sym(f"cell {len(self.done) + place}") for place in range(len(values))]
            self.done.update(zip(cells, values, strict=True))
            return super().converted(b.apply(term.op, *cells, spelling=term.name))
        if not (term.op in ("sym", "named", "call") or of_arrays or self.is_atom(term)):
            try:
                return super().converted(term)
            except Untranslatable:
                raise NoProposal from None
        if term.op == "named" and not (of_arrays or self.is_atom(term)):
            return self(term.args[1])
        name, facts = f"s{len(self.atoms):04}", self._facts(term)
        self.atoms[term] = sympy.Symbol(name, **facts)
        if indices := [v for v in self.bound if v is not term and v.name in free_names(term)]:
            self.atoms[term] = sympy.Function(name, **facts)(*map(self, indices))
        return self.atoms[term]

    def _facts(self, term: Term) -> dict[str, bool]:
        domain = self.assumptions.domains.get(term.name, REAL) if term.op == "sym" else REAL
        facts = {"integer" if domain.whole else "real": True}
        if domain.low is not None and domain.low >= 0:
            facts["nonnegative" if domain.low in domain and not domain.low else "positive"] = True
        return facts

    def back(self, expression: Expression) -> Term:
        try:
            return _Return(self)(expression)
        except Untranslatable:
            raise NoProposal from None


class _Return(Import):
    def __init__(self, sent: _Exchange) -> None:
        self.atoms = {value: term for term, value in sent.atoms.items()}
        self.families = {value.func: value for value in self.atoms if value.is_Function}
        written = [(value, t) for t, value in sent.done.items() if t.op in ("add", "mul") and value.args]
        self.known = {value: t for value, t in written if len(value.args) == len(t.args)} | self.atoms

    def __call__(self, expression: Expression) -> Term:
        if expression in self.known:
            return self.known[expression]
        if own := self.families.get(expression.func):
            places = zip(map(self, own.args), map(self, expression.args), strict=True)
            return substitute(self.atoms[own], dict(places))
        if expression.is_Add:  # SymPy multiplies a number into a bracket
            scale, rest = expression.as_content_primitive()
            for sign in (1, -1):
                if sign * rest in self.known and sign * scale != 1:
                    return b.mul(self(sign * scale), self.known[sign * rest])
        return super().__call__(expression)

    def operands(self, expression: Expression) -> list[Expression]:
        """In the order in which the author's symbols came, and higher powers first."""

        def place(part: Expression) -> tuple[str, int]:
            first = min((symbol.name for symbol in part.free_symbols), default="")
            return first, -int(sympy.count_ops(part.as_coeff_Mul()[1]))

        if expression.is_Add and all(part.is_integer and part.is_positive for part in expression.args):
            return sorted(expression.args, key=lambda part: (part.is_Number, place(part)))  # n + 1
        return sorted(expression.as_ordered_terms() if expression.is_Add else expression.args, key=place)


def partials(term: Term, is_open: Callable[[Term], bool], moves: Callable[[Term], bool]) -> dict[Term, Term]:
    """The slopes, entry by entry, towards the outermost parts that move and that SymPy is not to open."""
    exchange = _Exchange(term, Assumptions(), lambda part: part.op != "num" and not is_open(part))
    expression = exchange(term)
    moving = {part: atom for part, atom in exchange.atoms.items() if moves(part)}
    slopes = _counted(lambda: [sympy.powsimp(expression.diff(x), combine="exp") for x in moving.values()])
    return dict(zip(moving, map(exchange.back, slopes), strict=True))


def picked(total: Term) -> Term:
    """A sum with the terms that its Kronecker deltas keep. Each index is taken to be in its range."""
    total = replaced(total, lambda x: b.delta(*x.args) if x.op == "eq" and total.args[1] in x.args else None)
    deltas = {part for part in visible(total) if part.op == "eq" and total.args[1] in part.args}
    holders = {part for part in visible(total) if not deltas.isdisjoint(visible(part))}
    exchange = _Exchange(total, Assumptions(), lambda part: part.op != "num" and part not in holders)
    body, *limits = map(exchange, total.args)
    return exchange.back(_counted(lambda: deltasummation(body, tuple(limits), no_piecewise=True)))


def spread(logarithm: Term, is_whole: Callable[[Term], bool]) -> Term:
    """The logarithm of a product as a sum. The factors that are whole stay as they are written."""
    exchange = _Exchange(logarithm, Assumptions(), lambda part: part is not logarithm and is_whole(part))
    expression = exchange(logarithm)
    return exchange.back(_counted(lambda: sympy.expand_log(expression, force=True)))


def roots(gap: Term, unknown: Term, assumptions: Assumptions) -> list[Term]:
    """Where the gap may be 0. Some roots may be missing, and some false."""
    # As exact fractions, decimals in an exponent would make a polynomial of a huge degree.
    exponents = [part.args[-1] for part in subterms(gap) if part.op in ("pow", "exp")]
    long = {
        part
        for part in subterms(*exponents)
        if part.op == "num" and max(map(abs, part.number.as_integer_ratio())) > MAX_DEGREE
    }

    def is_atom(part: Term) -> bool:
        return part in long or (part.op in ("named", "sum", "prod") and not depends(part, unknown))

    return _solved(_Exchange(gap, assumptions, is_atom), gap, unknown)


def inverted(left: Term, right: Term, operand: Term, assumptions: Assumptions) -> list[Term]:
    """The values of one operand of the left side. All the others stay as they are written."""
    whole = {right, *(part for part in left.args if part not in (b.ONE, b.TWO, b.E)), operand}
    gap = b.sub(left, right)
    return _solved(_Exchange(gap, assumptions, whole.__contains__), gap, operand)


def _solved(exchange: _Exchange, gap: Term, unknown: Term) -> list[Term]:
    expression, symbol = exchange(gap), exchange(unknown)
    found = _counted(lambda: sympy.solve(expression, symbol, simplify=False, check=False, cubics=False))
    return [exchange.back(root) for root in found if not root.has(sympy.I, sympy.zoo, sympy.nan)]


def matched(gap: Term, variable: Term, unknowns: list[Term]) -> list[Term]:
    """The values that make a rational gap 0 for every value of the variable. Empty unless they are unique."""
    exchange = _Exchange(gap, Assumptions(), lambda p: p.op in ("named", "sum") and not depends(p, variable))
    expression, symbols = exchange(gap), list(map(exchange, unknowns))

    def solutions() -> Expression:
        top = sympy.Poly(sympy.together(expression).as_numer_denom()[0], exchange(variable))
        return sympy.solve(top.coeffs(), symbols, dict=True)

    found = _counted(solutions)
    return [exchange.back(found[0][x]) for x in symbols] if [*map(len, found)] == [len(symbols)] else []


def _bounds_an_angle(part: Expression) -> bool:
    is_bound = isinstance(part, sympy.LessThan | sympy.StrictLessThan) and part.rhs == sympy.pi / 2
    return is_bound and isinstance(part.lhs, sympy.Abs) and isinstance(part.lhs.args[0], sympy.arg)


def worked_out(term: Term, assumptions: Assumptions, holds: Callable[[Term], bool]) -> Term:
    """With sums, integrals and limits in closed form. `holds` decides the conditions that SymPy sets."""
    exchange = _Exchange(term, assumptions, lambda _: False)
    expression = exchange(term)

    def branch(*pieces: Expression) -> Expression:
        value, condition = pieces[0]
        if isinstance(condition, sympy.Eq) and pieces[1:]:  # the special case comes first
            value, condition = pieces[1][0], ~condition
        # SymPy states conditions for complex symbols, and a real one that is this near the axis is positive.
        condition = condition.replace(_bounds_an_angle, lambda part: part.lhs.args[0].args[0] > 0)
        if not holds(needed := exchange.back(condition)):
            raise Stuck(f"the closed form needs {plain(needed)}, which the text does not give")
        return value

    found = _counted(expression.doit).replace(sympy.Piecewise, branch)
    if found.has(sympy.Integral, sympy.Limit, sympy.Product):
        raise NoProposal
    return exchange.back(_counted(lambda: sympy.simplify(found, doit=False)))


def simplified(term: Term, assumptions: Assumptions) -> Term:
    """Decimals stay as they are written: made exact, they can become exponents of thousands of digits."""
    exchange = _Exchange(term, assumptions, lambda part: bool(part.unit))
    expression = exchange(term)
    return exchange.back(_counted(lambda: sympy.simplify(expression, doit=False)))
