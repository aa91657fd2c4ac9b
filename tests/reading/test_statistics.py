"""The tables of `derive.reading.statistics` against densities, and the numeric back end against integrals."""

from fractions import Fraction

import mpmath
import pytest

import derive
from derive.evaluate.numbers import entries
from derive.reading.prose import cues
from derive.reading.statistics.divergences import DIVERGENCES
from derive.reading.statistics.likelihoods import ESTIMATES
from derive.reading.statistics.posteriors import MODES, POSTERIORS
from derive.reading.statistics.quantities import QUANTITIES, formulas, placeholder
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.walk import rewrite, substitute

DATA = (1, 3, 2, 2)
STEP = Fraction(1, 10**8)


def value(term):
    return entries(term)[0]


def at(formula, data=(), **numbers):
    def rule(part):
        if part.op == "total":
            return b.add(*(substitute(part.args[0], {placeholder("x"): b.num(x)}) for x in data))
        return part

    if data:
        numbers |= {"mean": Fraction(sum(data), len(data)), "count": len(data), "sum": sum(data)}
    known = {placeholder(key): b.num(x) for key, x in numbers.items()}
    return value(substitute(rewrite(formula.term, rule), known))


def log_density(row, x, parameters):
    return value(b.apply("ln", DISTRIBUTIONS[row].density(b.num(Fraction(x)), *map(b.num, parameters))))


def parameters_of(row, share=Fraction(3, 5)):
    return [Fraction(4), share][-len(DISTRIBUTIONS[row].parameters) :]


def data_of(row):
    return (1, 0, 1, 1) if row == "Bernoulli" else DATA


def score(row, x, parameters, place):
    up, down = ([p + step * (k == place) for k, p in enumerate(parameters)] for step in (STEP, -STEP))
    return (log_density(row, x, up) - log_density(row, x, down)) / (2 * STEP)


def expected(row, parameters, of):
    """By a sum, or by the trapezoid rule, which for these smooth tails is exact to many digits."""
    law = DISTRIBUTIONS[row]
    low, high = law.support(*map(b.num, parameters))
    if law.discrete:
        points = [(x, 1) for x in range(int(low.number), int(high.number or 30) + 1)]
    elif low is b.ZERO:
        points = [(x := float(mpmath.exp(k / 2)), x / 2) for k in range(-24, 9)]
    else:
        points = [(4 + k / 2, 0.5) for k in range(-10, 11)]
    return sum(
        width * mpmath.exp(float(log_density(row, x, parameters))) * float(of(x)) for x, width in points
    )


@pytest.mark.parametrize(("row", "place"), [key for key in ESTIMATES if key[0] != "uniform"])
def test_the_score_is_zero_at_the_estimate_and_has_the_information_as_its_variance(row, place):
    estimate, information = (formulas(text)[-1] for text in ESTIMATES[row, place])
    parameters = parameters_of(row)
    named = dict(zip("pq", parameters, strict=False))
    variance = expected(row, parameters, lambda x: score(row, x, parameters, place) ** 2)
    assert variance == pytest.approx(float(at(information, **named)), rel=1e-2)
    parameters[place] = at(estimate, data_of(row), **named)
    assert abs(sum(score(row, x, parameters, place) for x in data_of(row))) < 1e-9


@pytest.mark.parametrize("row", DIVERGENCES)
def test_a_divergence_is_the_mean_log_ratio(row):
    first, second = parameters_of(row), [p / 2 for p in parameters_of(row)]
    mean = expected(row, first, lambda x: log_density(row, x, first) - log_density(row, x, second))
    named = dict(zip("pq", first, strict=False)) | dict(zip("ab", second, strict=False))
    assert mean == pytest.approx(float(at(*formulas(DIVERGENCES[row]), **named)), rel=1e-2)


@pytest.mark.parametrize(("prior", "row", "place"), POSTERIORS)
def test_a_posterior_is_proportional_to_prior_times_likelihood(prior, row, place):
    named = dict(zip("pq", parameters_of(row), strict=False))
    updated = [at(one, data_of(row), a=2, b=3, **named) for one in formulas(POSTERIORS[prior, row, place])]

    def log_ratio(unknown):
        parameters = [unknown if k == place else p for k, p in enumerate(parameters_of(row))]
        likelihood = sum(log_density(row, x, parameters) for x in data_of(row))
        return log_density(prior, unknown, (2, 3)) + likelihood - log_density(prior, unknown, updated)

    assert abs(log_ratio(Fraction(1, 3)) - log_ratio(Fraction(3, 4))) < 1e-12


@pytest.mark.parametrize("row", MODES)
def test_a_density_is_highest_at_its_mode(row):
    mode = at(*formulas(MODES[row]), a=3, b=5)
    below, there, above = (log_density(row, mode + step / 1000, (3, 5)) for step in map(Fraction, (-1, 0, 1)))
    assert below < there > above


@pytest.mark.parametrize("row", QUANTITIES.values(), ids=QUANTITIES)
def test_each_cue_of_a_formula_has_words(row):
    by_hypothesis = {"", "greater", "less", "one-sided", "undirected", "unnamed", "offset", "of-the-sample"}
    by_hypothesis |= {"of-a-mean", "of-two", "tallied", "by-z", "by-table", "listed", "other-prevalence"}
    used = {formula.cue.lstrip("!") for formula in formulas(row.formulas)} - by_hypothesis
    assert [cue for cue in used if not cues.phrases(f"statistics.{cue}", spaced=True)] == []


@pytest.mark.parametrize("share", [Fraction(1, 1000), Fraction(1, 2), Fraction(39, 40)])
@pytest.mark.parametrize(
    ("family", "freedoms", "start", "kernel"),
    [
        ("norm", (), -mpmath.inf, lambda x: mpmath.exp(-x * x / 2)),
        ("t", (3,), -mpmath.inf, lambda x: (1 + x * x / 3) ** -2),
        ("t", (799,), -mpmath.inf, lambda x: (1 + x * x / 799) ** -400),
        ("chi2", (4,), 0, lambda x: x * mpmath.exp(-x / 2)),
        ("f", (4, 10), 0, lambda x: x * (10 + 4 * x) ** -7 * 10**7),
    ],
)
def test_a_quantile_has_its_area_below_it(family, freedoms, start, kernel, share):
    freedoms = [b.num(count) for count in freedoms]
    point = value(b.apply(f"{family}quantile", b.num(share), *freedoms))
    below, above = (
        mpmath.quad(kernel, ends)
        for ends in ([start, float(point)], [float(point), max(0, float(point)), mpmath.inf])
    )
    assert below / (below + above) == pytest.approx(float(share), rel=1e-6)
    assert abs(value(b.apply(f"{family}cdf", b.num(point), *freedoms)) - share) < 1e-12


def test_a_counterexample_keeps_to_what_the_law_allows():
    text = r"Let $X_1, \dots, X_n$ be i.i.d. $\text{Bernoulli}(q)$. For estimating $q$, $CRLB = n/q$."
    result = derive.check_text(text).results[-1]
    assert result.verdict.value == "refuted"
    assert 0 < float(result.counterexample["q"]) < 1
