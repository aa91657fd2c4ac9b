import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sheets.cases import filled


def table(cells):
    shares = [f"{cell}/{sum(cells)}" for cell in cells]
    return "| | $Y=0$ | $Y=1$ |\n|-|-|-|\n| $X=0$ | {} | {} |\n| $X=1$ | {} | {} |\n\n".format(*shares)


def test_bayes_goes_through_total_probability():
    (hole,) = filled(r"Let $P(A) = 0.2$, $P(B|A) = 0.9$ and $P(B|\bar{A}) = 0.3$. $$P(A|B) = ?$$").holes
    assert [step.latex for step in hole.steps][3:] == [
        r"P(B) = P(B|A) P(A) + P(B|\bar{A}) P(\bar{A})",
        r"= 0.9 \cdot 0.2 + 0.3 \cdot 0.8",
        "= 0.42",
        r"P(A|B) = \frac{P(B|A) P(A)}{P(B)}",
        r"= \frac{0.9 \cdot 0.2}{0.42}",
        r"\approx 0.4286",
    ]


@settings(max_examples=4)
@given(st.tuples(*[st.integers(1, 9)] * 4))
def test_a_conditional_entropy_agrees_with_its_definition(cells):
    (hole,) = filled(table(cells) + "$$H(X|Y) = ?$$").holes
    bits = -sum(n * math.log2(n / sum(cells[k % 2 :: 2])) for k, n in enumerate(cells)) / sum(cells)
    assert float(hole.result) == pytest.approx(bits, rel=1e-3)
    assert hole.shown == hole.worked.lines


def test_what_an_earlier_hole_worked_out_is_not_repeated():
    holes = filled(table((1, 1, 1, 1)) + "$$H(X|Y) = ?$$\n\n$$I(X;Y) = ?$$").holes
    lefts = [step.left for hole in holes for step in hole.steps if step.left]
    assert len(lefts) == len(set(lefts))
    assert [hole.result for hole in holes] == ["1", "0"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"Let $T \sim \mathrm{Gamma}(2, 3)$. $$E[T] = ?$$", "by its rate or by its scale"),
        (r"Let $P(A) = 0.3$ and $P(B) = 0.4$. $$P(A \cap B) = ?$$", "nothing in the text fixes"),
        (
            r"Let $\mathrm{Var}(X) = 1$, $\mathrm{Var}(Y) = 2$. $$\mathrm{Var}(XY) = ?$$",
            "nothing in the text",
        ),
        (r"Let $X \sim t(1)$. $$E[X] = ?$$", "does not exist"),
        ("Let $P(A) = 0.1$, $P(B) = 0.01$ and $P(B|A) = 0.9$. $$P(A|B) = ?$$", "contradict each other"),
        (r"In bits, with $p = (0.7, 0.7)$ and $q = (0.5, 0.5)$, $$D_{KL}(p\|q) = ?$$", "is no distribution"),
    ],
)
def test_a_value_that_is_open_or_has_no_meaning_is_not_given(text, cause):
    assert cause in filled(text).holes[0].cause


def test_independence_is_not_assumed():
    text = r"Let $\mathrm{Var}(X) = 1$ and $\mathrm{Var}(Y) = 2$. $$\mathrm{Var}(X + Y) = ?$$"
    assert r"2 \mathrm{Cov}(X,Y)" in filled(text).holes[0].result


def test_the_unit_follows_the_definition_in_the_text():
    text = r"Entropy is $H(X) = -\sum_x p(x) \ln p(x)$. Let $X \sim \mathrm{Bernoulli}(0.5)$. $$H(X) = ?$$"
    assert filled(text).holes[0].result == "0.6931"
