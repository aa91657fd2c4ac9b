"""Closed forms that a quadratic has: its mean under a normal law, and its least or greatest value."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from derive.reading.measures.binding import DIVERGENCE, EXPECTED, UNCONSTRAINED
from derive.reading.measures.variables import is_normal
from derive.reading.resolve.expansion import Expansion
from derive.reading.resolve.matching import parts_of
from derive.reading.scope import OPEN
from derive.terms import build as b
from derive.terms.domains import REAL
from derive.terms.names import Name
from derive.terms.stack import shallow
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, fresh, substitute, unnamed
from derive.terms.work import spend

STANDARD = r"\mathcal{N}(#)"  # the density of the noise that any other normal variable is made from
_IDENTITIES = ("I", r"\mathbf{I}", r"\mathbb{I}", r"\mathrm{I}")
_HIGHER = 3  # stands for any degree above 2, and for what is no polynomial


class Normal(NamedTuple):
    value: Term
    mean: Term
    variance: Term


def _normal(term: Term) -> Normal | None:
    call = unnamed(term)
    return Normal(*call.args) if is_normal(call) and len(call.args) == len(Normal._fields) else None


def _degree(term: Term, variable: Term) -> int:
    spend(1)
    if not any(name.stem == variable.name.stem for name in map(Name, free_names(term))):
        return 0
    op, args = term.op, term.args
    if op == "sym":
        return (
            1 if term is variable else _HIGHER * (term.name != variable.name and not _is_kin(term, variable))
        )
    if op in ("add", "neg", "transpose", "trace", "sum", "named"):
        return max(_degree(arg, variable) for arg in args[op == "named" :])
    if op in ("mul", "inner"):
        return sum(_degree(arg, variable) for arg in args)
    if op == "div" and not _degree(args[1], variable):
        return _degree(args[0], variable)
    if op == "pow" and args[1] is b.TWO:
        base = args[0].args[0] if args[0].op == "norm" and args[0].args[1] is b.TWO else args[0]
        return 2 * _degree(base, variable)
    return _HIGHER * any(_degree(arg, variable) for arg in args[: 1 if op == "diff" else None])


def _is_kin(symbol: Term, variable: Term) -> bool:
    """`x_t` and `x^*` are other points than x, while `x_i` may be its entry."""
    return not any(index.name in ("i", "j") for index in symbol.args)


def _halved(term: Term) -> Term:
    return b.div(term, b.TWO)


def _form(vector: Term, matrix: Term) -> Term:
    return b.mul(b.transpose(vector), b.inverse(matrix), vector)


def _sized(variance: Term, vector: Term) -> Term:
    """With a term that is 0, and that gives a bare I the size of the vector."""
    is_bare = any(part.name.stem in _IDENTITIES for part in parts_of(variance))
    return b.add(variance, b.mul(b.ZERO, vector, b.transpose(vector))) if is_bare else variance


class Quadratics:
    def __init__(self, expansion: Expansion, terms: list[Term]) -> None:
        self.expansion = expansion
        self.is_used = self.has_noise = False
        self.is_unclear = False  # the σ of `N(μ, σ)` may be a deviation or a variance
        draws = (part.args[0].args[0] for part in parts_of(*terms) if part.name == EXPECTED)
        noises = (
            law.value
            for draw in draws
            if (law := _normal(draw)) and not free_names(law.mean) - {r"\mathbf{0}"}
        )
        self.noise = next(noises, b.sym(r"\epsilon"))
        self.done: dict[Term, Term] = {}

    def __call__(self, term: Term) -> Term:
        if term not in self.done:
            spend(1)
            closed = self._closed(shallow(term))
            self.is_used |= closed is not None
            start = term.op == "named"
            self.done[term] = closed or term.with_args((*term.args[:start], *map(self, term.args[start:])))
        return self.done[term]

    def _closed(self, term: Term) -> Term | None:
        if term.op in ("maxover", "minover") and term.name == UNCONSTRAINED:
            return self._extreme(term)
        if term.op == "sum" and term.name in (EXPECTED, DIVERGENCE) and term.args[0].op == "mul":
            law = _normal(term.args[0].args[0])
            return self._mean(term, law) if law and law.value is term.args[1] else None
        if term.op in ("log", "ln") and (logarithm := self._logarithm(term.args[0])):
            is_natural = term.op == "ln" or term.args[1] is b.E
            return b.named(term, logarithm if is_natural else b.div(logarithm, b.apply("ln", term.args[1])))
        if term.op == "call" and (logarithm := self._logarithm(term)):
            return b.named(term, b.apply("exp", logarithm))
        return None

    def _is_array(self, *terms: Term) -> bool:
        parts = parts_of(*terms)
        return self.expansion.has_arrays(*terms) or any(part.name.stem in _IDENTITIES for part in parts)

    def _logarithm(self, term: Term) -> Term | None:
        """Of a normal density, or of a product or a quotient of them."""
        if term.op in ("mul", "div"):
            parts = [found for arg in term.args if (found := self._logarithm(arg))]
            join: Callable[..., Term] = b.add if term.op == "mul" else b.sub
            return join(*parts) if len(parts) == len(term.args) else None
        if not (law := _normal(term)):
            return None
        self.is_unclear |= law.variance.op == "sym" and law.variance.name.letter in (r"\sigma", "s")
        gap, variance = b.sub(self(law.value), self(law.mean)), self(law.variance)
        spread = b.mul(b.TWO, b.PI, _sized(variance, gap) if self._is_array(*law) else variance)
        if self._is_array(*law):
            return b.neg(_halved(b.add(b.apply("ln", b.det(spread)), _form(gap, variance))))
        return b.neg(_halved(b.add(b.apply("ln", spread), b.div(b.power(gap, b.TWO), variance))))

    def _mean(self, term: Term, law: Normal) -> Term | None:
        density, body = term.args[0].args
        other = _normal(body.args[0].args[1]) if term.name == DIVERGENCE else None
        if other and body.args[1] is b.E and self._is_array(*law, *other):
            label = b.call(
                r"D_{\mathrm{KL}}(#\|#)", *(b.call(r"\mathcal{N}(#,#)", *one[1:]) for one in (law, other))
            )
            return b.named(label, _divergence(law, other))
        inside, variable = self(body), law.value
        degree = _degree(inside, variable)
        if degree >= _HIGHER:
            return self._by_noise(law, inside)
        self.is_unclear |= law.variance.op == "sym" and law.variance.name.letter in (r"\sigma", "s")
        value = substitute(inside, {variable: law.mean})
        if degree == 2:
            spread = b.mul(law.variance, _slope(_slope(inside, variable), variable))
            value = b.add(value, _halved(b.trace(spread) if self._is_array(*law) else spread))
        return b.named(b.call(r"\mathbb{E}_{#}(#)", density, body), value)

    def _by_noise(self, law: Normal, body: Term) -> Term | None:
        """`z = μ + σ ε`, where the law of ε is left unspecified."""
        factors = law.variance.args if law.variance.op == "mul" else (law.variance,)
        scale = b.mul(*(factor for factor in factors if factor.name.stem not in _IDENTITIES))
        scale = scale.args[0] if scale.op == "diag" else scale
        if contains(scale, "transpose") or any(Name(name).is_capital for name in free_names(scale)):
            return None
        root = scale.args[0] if scale.op == "pow" and scale.args[1] is b.TWO else b.apply("sqrt", scale)
        is_taken = self.noise is not law.value and self.noise.name in free_names(body)
        noise = fresh(self.noise.name, body) if is_taken else self.noise
        value = b.add(law.mean, b.mul(root, noise, spelling="⊙" * (law.variance.op == "diag")))
        if scale is b.ONE and not free_names(law.mean) - {r"\mathbf{0}"} and not law.mean.number:
            value = noise
        self.has_noise = True
        inside = b.mul(b.call(STANDARD, noise), substitute(body, {law.value: value}))
        return Term("sum", (inside, noise, OPEN, OPEN), EXPECTED)

    def _extreme(self, term: Term) -> Term | None:
        """One step of Newton's method, from any point, reaches it."""
        body, variable = self(term.args[0]), term.args[1]
        if _degree(body, variable) != 2 or self.expansion.scope.domains.get(variable.name, REAL) != REAL:
            return None
        slope = _slope(body, variable)
        curvature = _slope(slope, variable)
        is_array = self._is_array(body)
        gain = _form(slope, curvature) if is_array else b.div(b.power(slope, b.TWO), curvature)
        bend = b.trace(curvature) if is_array else curvature
        exists = b.compare(bend, ">" if term.op == "minover" else "<", b.ZERO)
        label = Term(f"{term.op[:3]}imum", (term.args[0], variable))
        return b.named(label, b.cases((b.sub(body, _halved(gain)), exists)))


def _slope(body: Term, variable: Term) -> Term:
    return Term("diff", (body, variable), r"\nabla")


def _divergence(first: Normal, second: Normal) -> Term:
    gap = b.sub(first.mean, second.mean)
    precision = b.inverse(_sized(second.variance, gap))
    spread = b.trace(b.mul(precision, b.sub(first.variance, second.variance)))
    volume = b.apply("ln", b.det(b.mul(precision, first.variance)))
    return _halved(b.add(spread, _form(gap, second.variance), b.neg(volume)))
