"""Probabilities, odds and logits."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from derive.models.checks import (
    Floats,
    as_floats,
    as_probabilities,
    check_between,
    check_count,
    check_same_shape,
)

LARGEST = math.nextafter(math.inf, 0)
CASES_PER_PREDICTOR = 10
# A few roundings: a rate of 1/3 is stored just below a third, which must not cost an extra sample.
RATE_ROUNDING = Fraction(1, 10**15)


def sigmoid(z: ArrayLike) -> Floats:
    """1 / (1 + e^-z), element by element."""
    z = as_floats(z, "z", infinite=True)
    p: Floats = np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z)))
    return p


def logit(p: ArrayLike) -> Floats:
    """log(p / (1 - p)), the inverse of the sigmoid. It is infinite at 0 and 1."""
    p = as_probabilities(p, "p")
    # Near 1/2 the odds round to 1, whereas their distance from 1 keeps every digit.
    central = np.maximum(p, 0.25)
    with np.errstate(divide="ignore"):
        return np.where(p < 0.25, np.log(odds(p)), np.log1p((2 * central - 1) / (1 - central)))[()]


def odds(p: ArrayLike) -> Floats:
    """p / (1 - p), which is infinite at 1."""
    probability: Floats = as_probabilities(p, "p")
    with np.errstate(divide="ignore"):
        return probability / (1 - probability)


def odds_ratio(p: ArrayLike, q: ArrayLike) -> Floats:
    """The odds of probability p over the odds of probability q."""
    p, q = as_probabilities(p, "p"), as_probabilities(q, "q")
    _check_paired(p=p, q=q)
    if ((p == q) & ((p == 0) | (p == 1))).any():
        raise ValueError("the odds ratio is undefined where p and q are both 0 or both 1")
    with np.errstate(over="ignore", divide="ignore"):
        return np.abs(odds(p) / odds(q))  # q may be -0.0


def odds_ratio_from_coefficient(coefficient: ArrayLike, by: ArrayLike = 1) -> Floats:
    """e^(coefficient * by): the factor on a logistic model's odds when a predictor rises by `by`."""
    coefficient, by = as_floats(coefficient, "coefficient"), as_floats(by, "by")
    _check_paired(coefficient=coefficient, by=by)
    with np.errstate(over="ignore"):
        return np.minimum(np.exp(coefficient * by), LARGEST)


def bernoulli_mle(successes: ArrayLike, trials: int | None = None) -> float:
    """The likeliest probability of success, from a vector of 0s and 1s or from a count and its `trials`."""
    if trials is None:
        outcomes = as_floats(successes, "successes, without trials,", 1)
        if not np.isin(outcomes, (0, 1)).all():
            raise ValueError("without trials, successes must hold only the outcomes 0 and 1")
        return float(outcomes.mean())
    count, total = float(as_floats(successes, "successes", 0)), float(as_floats(trials, "trials", 0))
    check_between(total, "trials", 0)
    check_between(count, "successes", 0, total, "[]")
    return count / total


def rule_of_ten(predictors: int, rate: float) -> int:
    """The fewest samples that give ten cases of the rarer outcome for each predictor."""
    check_count(predictors, "predictors")
    check_between(rate, "rate", 0, 1)
    written = Fraction(str(rate))
    samples = CASES_PER_PREDICTOR * int(predictors) / min(written, 1 - written)
    nearest = round(samples)
    return nearest if abs(samples - nearest) <= samples * RATE_ROUNDING else math.ceil(samples)


def _check_paired(**arrays: Floats) -> None:
    """A single number pairs with anything; arrays are never broadcast."""
    check_same_shape(**{name: array for name, array in arrays.items() if array.ndim})
