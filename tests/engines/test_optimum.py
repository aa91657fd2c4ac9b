import pytest

import derive

COIN = r"Let $0 < p < 1$. $\arg\max_p p^{55}(1-p)^{45} = "
MEAN = r"$\arg\min_m \sum_{i=1}^n (x_i - m)^2 = "
SQUARES = (
    r"Let $X \in \mathbb{R}^{n \times d}$ have full column rank, $y \in \mathbb{R}^n$, $w \in \mathbb{R}^d$. "
)
FIT = SQUARES + r"$\arg\min_w \|Xw - y\|^2 = "


def verdict(text):
    return derive.check_text(text + "$").results[-1].verdict


@pytest.mark.parametrize(
    "text",
    [
        COIN + "0.55",
        COIN + r"\arg\max_p (55\ln p + 45\ln(1-p))",
        COIN + r"\arg\min_p (p - 0.55)^2",
        r"$\arg\max_p p(1-p)^2 = 0.3333",
        r"Let $0 \le p \le 1$. $\arg\max_p (1-p)^{10} = 0",
        MEAN + r"\frac{1}{n}\sum_{i=1}^n x_i",
        FIT + r"(X^\top X)^{-1} X^\top y",
        r"Let $s > 0$. $\arg\max_s \prod_{i=1}^n \frac{1}{s} e^{-x_i^2/(2s^2)} = "
        r"\sqrt{\frac{1}{n} \sum_{i=1}^n x_i^2}",
        r"$\arg\min_{a,b} ((a-1)^2 + (b-a)^2) = (1, 1)",
    ],
)
def test_an_optimum_is_confirmed(text):
    assert verdict(text).confirms


@pytest.mark.parametrize(
    "text",
    [
        COIN + "0.45",
        COIN + r"\arg\max_p (45\ln p + 55\ln(1-p))",
        r"$\arg\max_x x^2 = 0",  # a minimum
        r"Let $x \in \mathbb{R}$. $\arg\max_x (3x - x^3) = 1",  # only a local one
        r"$\arg\min_x (3x^4 - 4x^3 - 12x^2) = -1",  # the lesser of two
        r"Let $0 \le p \le 1$. $\arg\max_p (1-p)^{10} = 1",
        MEAN + r"\frac{1}{n+1}\sum_{i=1}^n x_i",
        FIT + r"X^\top y",
        r"$\arg\min_{a,b} (a^2 - b^2) = (0, 0)",  # a saddle
    ],
)
def test_a_wrong_one_is_refuted(text):
    assert verdict(text) is derive.Verdict.REFUTED


def test_a_range_that_is_only_implied_is_no_fault():
    assert verdict(r"$\arg\max_x (3x - x^3) = 1") is derive.Verdict.UNKNOWN


def test_a_root_outside_a_closed_range_is_not_confirmed():
    assert not verdict(r"Let $x \ge 0$ and $a \in \mathbb{R}$. $\arg\min_x (x-a)^2 = a").confirms


def test_the_value_of_an_optimum_is_said_to_be_unsupported():
    (result,) = derive.check_text(r"$\min_x (e^x - 2x) = 2 - 2\ln 2$").results
    assert (result.verdict, result.code) == ("unknown", "unsupported")
