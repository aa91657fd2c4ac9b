"""Which formula of a text code is held to."""

import numpy as np
import pytest
from scipy import special

from derive.testing import FormulaError, assert_agrees
from tests.benchmarks.agreement import outcome
from tests.testing.profiles import few_examples  # noqa: F401

pytestmark = pytest.mark.usefixtures("few_examples")

SQUARE = "$f(x) = x^2$"


@pytest.mark.parametrize(
    ("remark", "misreading"),
    [
        (" is a penalty on $x$.", lambda x: x),
        (", so that $f(1) = 1$.", lambda x: 1),
        (". Note the $x - 1$ that is missing.", lambda x: x - 1),
        (", which costs $O(1)$.", lambda x: 1),
        (", which is least at $x = 0$.", lambda x: 0),
        (". For $x = 1$ nothing changes.", lambda x: x),
        (", e.g. $x = 2$.", lambda x: 4),
        (". It grows for $x > 0$.", lambda x: x * abs(x)),
        (r" is no $\tanh$.", lambda x: np.tanh(x)),
    ],
)
def test_a_remark_changes_nothing(remark, misreading):
    assert outcome(lambda x: x * x, SQUARE + remark) == "agrees"
    assert outcome(misreading, SQUARE + remark) == "wrong"


@pytest.mark.parametrize(
    ("notes", "function"),
    [
        (SQUARE + " for $x > 0$.", lambda x: x * abs(x)),
        (SQUARE + ". This holds for $x > 0$.", lambda x: x * abs(x)),
        (SQUARE + ". Then take $f'(x)$.", lambda x: 2 * x),
        (SQUARE + ". The cube is $x^3$.", lambda x: x**3),
        ("$y = a x$ for $a = 2$.", lambda x: 2 * x),
        ("We test $x^3$ here.", lambda x: x**3),
        (r"$p = \sigma(x)$, where $\sigma(\cdot)$ is the sigmoid.", lambda x: special.expit(x)),
        (r"$x \in R^n$. $\|x\|$, where $\|\cdot\|$ is the Euclidean norm.", lambda x: np.linalg.norm(x)),
        (r"$p > 0$. $I = \log p$, where $\log$ is to base 2.", lambda p: np.log2(p)),
    ],
)
def test_what_the_text_states_counts(notes, function):
    assert_agrees(function, notes)


@pytest.mark.parametrize(
    "notes",
    [
        r"$x > 0$. $I = \log x$, where $\log$ means $\log_2$.",
        r"$x \in R^n$. $\|x\|$, where $\|\cdot\|$ is the taxicab norm.",
    ],
)
def test_an_operator_with_an_unread_meaning_is_refused(notes):
    with pytest.raises(FormulaError, match="cannot read"):
        assert_agrees(lambda x: 0, notes)
