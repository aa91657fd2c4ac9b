"""The table of named distributions. Where authors differ over the parameters, each convention is a row."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import comb, factorial, prod

from derive.terms import build as b
from derive.terms.build import INFINITY, ONE, PI, TWO, ZERO, add, div, mul, neg, num, power, sub
from derive.terms.domains import POSITIVE, PROBABILITY, REAL, SIZE, Domain
from derive.terms.functions import exp, gamma, ln, sqrt
from derive.terms.term import Term
from derive.terms.walk import fresh

Formula = Callable[..., Term]


@dataclass(frozen=True)
class Distribution:
    """Each formula takes its own argument, if it has one, and then the parameters."""

    name: str
    spellings: str  # in lower case, without fonts
    parameters: tuple[Domain, ...]
    support: Callable[..., tuple[Term, Term]]
    density: Formula
    moment: Formula | None = None  # E[X^k] for a whole k; of a vector, the mean alone
    generating: Formula | None = None  # E[exp(tX)]
    cumulative: Formula | None = None
    entropy: Formula | None = None  # in nats
    discrete: bool = False
    vector: bool = False
    # What k and t must stay below for `moment` and `generating` to exist, from the parameters.
    moments_below: Formula | None = None
    generating_below: Formula | None = None


def _to(base: Term, k: int) -> Term:
    return ONE if k == 0 else base if k == 1 else power(base, num(k))


def _rising(x: Term, k: int) -> Term:
    return mul(*(add(x, num(j)) if j else x for j in range(k)))


def _falling(x: Term, k: int) -> Term:
    return mul(*(sub(x, num(j)) if j else x for j in range(k)))


def _from_factorial_moments(k: int, falling: Callable[[int], Term]) -> Term:
    """By Stirling numbers of the second kind."""
    ways = (sum((-1) ** (j - i) * comb(j, i) * i**k for i in range(j + 1)) for j in range(1, k + 1))
    return add(*(mul(num(count // factorial(j)), falling(j)) for j, count in enumerate(ways, 1)))


def _not(p: Term) -> Term:
    return sub(ONE, p)


def _half(x: Term) -> Term:
    return div(x, TWO)


def _root(variance: Term) -> Term:
    return variance.args[0] if variance.op == "pow" and variance.args[1] is TWO else sqrt(variance)


def _normal(x: Term, mean: Term, variance: Term) -> Term:
    return div(exp(neg(div(_to(sub(x, mean), 2), mul(TWO, variance)))), sqrt(mul(TWO, PI, variance)))


def _normal_moment(k: int, mean: Term, variance: Term) -> Term:
    weights = {j: comb(k, j) * prod(range(1, j, 2)) for j in range(0, k + 1, 2)}
    return add(*(mul(num(w), _to(mean, k - j), _to(variance, j // 2)) for j, w in weights.items()))


def _normal_generating(t: Term, mean: Term, variance: Term) -> Term:
    return exp(add(mul(mean, t), _half(mul(variance, _to(t, 2)))))


def _normal_cumulative(x: Term, mean: Term, variance: Term) -> Term:
    return b.apply("normcdf", div(sub(x, mean), _root(variance)))


def _gamma(x: Term, shape: Term, rate: Term) -> Term:
    return div(mul(power(rate, shape), power(x, sub(shape, ONE)), exp(neg(mul(rate, x)))), gamma(shape))


def _beta(x: Term, first: Term, second: Term) -> Term:
    kernel = mul(gamma(add(first, second)), power(x, sub(first, ONE)), power(_not(x), sub(second, ONE)))
    return div(kernel, mul(gamma(first), gamma(second)))


def _student(x: Term, n: Term) -> Term:
    kernel = power(add(ONE, div(_to(x, 2), n)), neg(_half(add(n, ONE))))
    return div(mul(gamma(_half(add(n, ONE))), kernel), mul(sqrt(mul(n, PI)), gamma(_half(n))))


def _student_moment(k: int, n: Term) -> Term:
    factors = (div(mul(num(2 * j - 1), n), sub(n, num(2 * j))) for j in range(1, k // 2 + 1))
    return ZERO if k % 2 else mul(*factors)


def _failures_moment(k: int, p: Term) -> Term:
    return _from_factorial_moments(k, lambda j: mul(num(factorial(j)), _to(div(_not(p), p), j)))


def _multivariate(x: Term, mean: Term, covariance: Term) -> Term:
    gap = sub(x, mean)
    form = b.matmul(b.transpose(gap), b.inverse(covariance), gap)
    return div(exp(neg(_half(form))), sqrt(mul(power(mul(TWO, PI), b.length(x)), b.det(covariance))))


def _across(op: str, vector: Term, each: Callable[[Term], Term], *others: Term) -> Term:
    index = fresh("k", vector, *others)
    return b.over(op, each(index), index, ONE, b.length(vector))


def _entry(vector: Term, index: Term) -> Term:
    return b.entry(vector, ONE, index) if b.sizes(vector)[0] is ONE else b.entry(vector, index)


def _sum_of(vector: Term) -> Term:
    return _across("sum", vector, lambda k: _entry(vector, k))


def _dirichlet(x: Term, alpha: Term) -> Term:
    def factor(k: Term) -> Term:
        return div(power(_entry(x, k), sub(_entry(alpha, k), ONE)), gamma(_entry(alpha, k)))

    return mul(gamma(_sum_of(alpha)), _across("prod", alpha, factor, x))


def _fixed(low: Term, high: Term) -> Callable[..., tuple[Term, Term]]:
    return lambda *_: (low, high)


def _by(
    row: Distribution, name: str, spellings: str, count: int, to: Callable[..., tuple[Term, ...]]
) -> Distribution:
    """A row whose `count` parameters give those of another."""

    def through(formula: Formula | None) -> Formula | None:
        return formula and (lambda *args: formula(*args[:-count], *to(*args[-count:])))

    moment, generating, cumulative, entropy = map(
        through, (row.moment, row.generating, row.cumulative, row.entropy)
    )
    density = through(row.density) or row.density
    return Distribution(
        name,
        spellings,
        row.parameters[:count],
        row.support,
        density,
        moment,
        generating,
        cumulative,
        entropy,
        generating_below=through(row.generating_below),
    )


_LINE, _HALF_LINE = _fixed(neg(INFINITY), INFINITY), _fixed(ZERO, INFINITY)
_GAUSS, _EXP, _GAMMA = "n normal gauss gaussian norm mvn", "exp expo exponential", "gamma gam ga"
_GEOMETRIC = "geom geo geometric"

# fmt: off
_NORMAL = Distribution(
    "normal", _GAUSS, (REAL, POSITIVE), _LINE, _normal, _normal_moment, _normal_generating,
    _normal_cumulative,
    entropy=lambda _, v: _half(add(ln(mul(TWO, PI, v)), ONE)))
_EXPONENTIAL = Distribution(
    "exponential", _EXP, (POSITIVE,), _HALF_LINE, lambda x, r: mul(r, exp(neg(mul(r, x)))),
    lambda k, r: div(num(factorial(k)), _to(r, k)), lambda t, r: div(r, sub(r, t)),
    lambda x, r: _not(exp(neg(mul(r, x)))), lambda r: _not(ln(r)), generating_below=lambda r: r)
_GAMMA_BY_RATE = Distribution(
    "gamma", _GAMMA, (POSITIVE, POSITIVE), _HALF_LINE, _gamma,
    lambda k, a, r: div(_rising(a, k), _to(r, k)), lambda t, a, r: power(div(r, sub(r, t)), a),
    entropy=lambda a, r: add(a, neg(ln(r)), ln(gamma(a)), mul(_not(a), b.apply("digamma", a))),
    generating_below=lambda _, r: r)
_ROWS = (
    Distribution(
        "Bernoulli", "bernoulli bern ber be b", (PROBABILITY,), _fixed(ZERO, ONE),
        lambda x, p: p if x is ONE else _not(p) if x is ZERO else mul(power(p, x), power(_not(p), _not(x))),
        lambda _, p: p, lambda t, p: add(_not(p), mul(p, exp(t))), discrete=True),
    Distribution(
        "binomial", "binomial binom bin b", (SIZE, PROBABILITY), lambda n, _: (ZERO, n),
        lambda x, n, p: mul(b.apply("binomial", n, x), power(p, x), power(_not(p), sub(n, x))),
        lambda k, n, p: _from_factorial_moments(k, lambda j: mul(_falling(n, j), _to(p, j))),
        lambda t, n, p: power(add(_not(p), mul(p, exp(t))), n), discrete=True),
    Distribution(
        "categorical", "categorical cat", (PROBABILITY,), lambda p: (ONE, b.length(p)),
        lambda x, p: _entry(p, x),
        discrete=True),
    Distribution(
        "geometric, counting trials", _GEOMETRIC, (PROBABILITY,), _fixed(ONE, INFINITY),
        lambda x, p: mul(power(_not(p), sub(x, ONE)), p), lambda k, p: div(_failures_moment(k, p), _not(p)),
        lambda t, p: div(mul(p, exp(t)), _not(mul(_not(p), exp(t)))), lambda x, p: _not(power(_not(p), x)),
        discrete=True, generating_below=lambda p: neg(ln(_not(p)))),
    Distribution(
        "geometric, counting failures", _GEOMETRIC, (PROBABILITY,), _HALF_LINE,
        lambda x, p: mul(power(_not(p), x), p), _failures_moment,
        lambda t, p: div(p, _not(mul(_not(p), exp(t)))),
        lambda x, p: _not(power(_not(p), add(x, ONE))), discrete=True,
        generating_below=lambda p: neg(ln(_not(p)))),
    Distribution(
        "Poisson", "poisson poiss pois poi po p pi", (POSITIVE,), _HALF_LINE,
        lambda x, r: div(mul(power(r, x), exp(neg(r))), b.apply("factorial", x)),
        lambda k, r: _from_factorial_moments(k, lambda j: _to(r, j)),
        lambda t, r: exp(mul(r, sub(exp(t), ONE))), discrete=True),
    Distribution(
        "uniform", "uniform unif uni u", (REAL, REAL), lambda a, z: (a, z),
        lambda _, a, z: div(ONE, sub(z, a)),
        lambda k, a, z: div(add(*(mul(_to(a, j), _to(z, k - j)) for j in range(k + 1))), num(k + 1)),
        lambda t, a, z: div(sub(exp(mul(t, z)), exp(mul(t, a))), mul(t, sub(z, a))),
        lambda x, a, z: div(sub(x, a), sub(z, a)), lambda a, z: ln(sub(z, a))),
    Distribution(
        "discrete uniform", "uniform unif uni u", (Domain(whole=True),) * 2, lambda a, z: (a, z),
        lambda _, a, z: div(ONE, add(z, neg(a), ONE)),
        cumulative=lambda x, a, z: div(add(x, neg(a), ONE), add(z, neg(a), ONE)), discrete=True),
    _EXPONENTIAL,
    _by(_EXPONENTIAL, "exponential, by its mean", _EXP, 1, lambda scale: (div(ONE, scale),)),
    _NORMAL,
    _by(_NORMAL, "normal, by its standard deviation", _GAUSS, 2, lambda mean, sd: (mean, _to(sd, 2))),
    Distribution("multivariate normal", _GAUSS, (REAL, REAL), _LINE, _multivariate, lambda _, m, __: m,
        vector=True),
    _GAMMA_BY_RATE,
    _by(_GAMMA_BY_RATE, "gamma, by its scale", _GAMMA, 2, lambda a, scale: (a, div(ONE, scale))),
    _by(_GAMMA_BY_RATE, "chi-squared", "chi chisq chisquared", 1, lambda n: (_half(n), _half(ONE))),
    Distribution(
        "beta", "beta bet be", (POSITIVE, POSITIVE), _fixed(ZERO, ONE), _beta,
        lambda k, a, z: div(_rising(a, k), _rising(add(a, z), k))),
    Distribution("t", "t student", (POSITIVE,), _LINE, _student, _student_moment, moments_below=lambda n: n),
    Distribution(
        "log-normal", "lognormal lognorm logn lnn ln", (REAL, POSITIVE), _HALF_LINE,
        lambda x, m, v: div(_normal(ln(x), m, v), x), lambda k, m, v: _normal_generating(num(k), m, v),
        cumulative=lambda x, m, v: _normal_cumulative(ln(x), m, v),
        entropy=lambda m, v: add(m, _half(add(ln(mul(TWO, PI, v)), ONE)))),
    Distribution(
        "Dirichlet", "dirichlet dir", (POSITIVE,), _fixed(ZERO, ONE), _dirichlet,
        lambda _, alpha: div(alpha, _sum_of(alpha)), vector=True),
)
# fmt: on
DISTRIBUTIONS = {row.name: row for row in _ROWS}


def rows_named(spelling: str) -> list[Distribution]:
    word = re.sub(r"\\math\w+|[^A-Za-z]", "", spelling).lower()
    return [row for row in _ROWS if word in row.spellings.split()]
