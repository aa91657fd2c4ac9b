import re

import pytest

from derive.engines.decide import decide
from derive.engines.findings import Fails, Holds, Open
from tests.engines.typed import claim

RIGHT = [
    "-2.4 + 0.8*3 + 0.05*24 = 1.2",
    "exp(-1.2) = 0.3012",
    "1/(1 + exp(-1.2)) = 1/1.3012",
    "2/3 = 0.666",
    "2/3 = 0.667",
    "0.333 = 1/3",
    "exp(-1) = 0.367",
    "1.96*0.0612 = 0.119",
    "0.8*log(1/0.8, 2) + 0.2*log(1/0.2, 2) = 0.26 + 0.46",
    "0.8*log(1/0.8, 2) + 0.2*log(1/0.2, 2) = 0.3 + 0.5",
    "e^2 + e^1 + e^-1 ≈ 7.389 + 2.718 + 0.368",
    "0.6*0.182 + 0.4*-0.223 = 0.109 - 0.089",
    "0.162 = percent(16.2)",
    "0.438 ≈ percent(44)",
    "0.6^20 ≈ 3.66*10^-5",
    "1 - 1/(1 + exp(-50)) = 1.93e-22",
    "3/0.020 = 150",
    "3/0.0201 = 149",
    "2^10 ≈ 1000",
    "ln(0.5)/ln(0.99) ≈ 69",
    "3/carried(0.6*ln(1.2) + 0.4*ln(0.8), 0.020) = 150",
    "100*carried(1/3, 0.33) = 33.0",
    "100*carried(1/3, 0.33) = 33.3",
    "inv([[2, 1], [1, 2]]) = [[0.67, -0.33], [-0.33, 0.67]]",
    "(10^17 + 1) - 10^17 = 1",
]
WRONG = [
    "7/2 = 5",
    "2^10 = 1000",
    "2^10 ≈ 2000",
    "ln(2) = 1",
    "sqrt(2) = 1",
    "0.2 + 0.3 = 0.4",
    "0.16 + 0.36 = 0.53",
    "2/3 = 0.668",
    "0.5 = 0.54",
    "200960 + 32896 + 1290 = 234146",
    "0.18/(1 + 0.18) ≈ percent(22.0)",
    "0.0002*0.996 + 0.905*0.004 = 0.0044168",
    "0.6^20 ≈ 3.66*10^-4",
    "inv([[2, 1], [1, 2]]) = [[0.67, 0.33], [-0.33, 0.67]]",
    "0.5*x + 0.25*x = 0.85*x",
    "0.25*x = 0.26*x",
    "x/3 = 0.333*x + 1/1000",
]
UNCLEAR = ["ln(2) = 0.694", "2/3 = 0.6", "0.971 = 1", "x/3 + max(x - 60, 0) = 0.333*x"]
LINES = [
    ("-0.77 + 0.23*0.5 - 1.18 = -1.835", ""),
    ("0.7*log(1/0.7, 2) + 0.3*log(1/0.3, 2) = 0.36 + 0.52", "0.36 0.52"),
    ("0.36 + 0.52 = 0.88", "0.36 0.52 0.88"),
    ("0.8 - 0.3 + 0.1 = 0.6", "0.8 0.3 0.6"),
    ("0.25/0.75 = 1/3", "0.25 0.75"),
    ("exp(-1.835) = 0.1596", "1.835 0.1596"),
    ("exp(-0.77 + 0.23 - 1.18)/exp(-0.77 + 0.23) = 0.31", "0.31"),
    ("10*5/0.10 = 500", ""),
    ("2.436 - 1.5 = 0.936", "2.436 1.5 0.936"),
    ("8/20*0.219 + 12/20*0.486 = 0.379", "0.219 0.486 0.379"),
]


@pytest.mark.parametrize("text", RIGHT)
def test_arithmetic_that_is_right_to_its_digits_is_proved(text):
    finding = decide(claim(text))
    assert isinstance(finding, Holds) and finding.proved


@pytest.mark.parametrize("text", WRONG)
def test_wrong_numbers_fail(text):
    assert isinstance(decide(claim(text)), Fails)


@pytest.mark.parametrize("text", UNCLEAR)
def test_careless_rounding_is_neither_confirmed_nor_refuted(text):
    assert isinstance(decide(claim(text)), Open)


@pytest.mark.parametrize("text", ["x/3 = 0.333*x", "0.333*x = x/3", "exp(0.23*d) = 1.25^d"])
def test_rounded_coefficients_hold_but_are_not_proved(text):
    assert decide(claim(text)) == Holds(None, "rounded-coefficients", "holds to the digits shown")


@pytest.mark.parametrize(
    "text",
    [
        "17.40 + 11.25 = 28.66",
        "28.66 = 17.40 + 11.25",
        "17.40 + 11.25 = 28.60 + 0.06",
        "24.99*200 = 4999",
        "5000*1.045^20 = 12100.00",
        "200.7 - 200.6 = 0.2",
        "17.40*x + 11.25*x = 28.66*x",
    ],
)
def test_a_given_decimal_is_exact_however_long_it_is(text):
    assert not isinstance(decide(claim(text)), Holds)


def test_a_worked_out_operand_may_hide_digits_and_a_given_one_may_not():
    assert isinstance(decide(claim("0.31*20 = 6.14", rounded="0.31")), Holds)
    assert isinstance(decide(claim("0.31*20 = 6.14")), Fails)


@pytest.mark.parametrize(("text", "rounded"), LINES)
def test_every_changed_sign_or_leading_digit_fails(text, rounded):
    assert isinstance(decide(claim(text, rounded)), Holds)
    changes = [(m.start(), "+" if m[0] == "-" else "-") for m in re.finditer(r"(?<= )[-+](?= )", text)]
    for match in re.finditer(r"(?<![\d.])[0.]*([1-9])", text):
        changes += [(match.start(1), str(int(match[1]) % 9 + 1))]
    for place, new in changes:
        changed = text[:place] + new + text[place + 1 :]
        fresh = set(re.findall(r"[\d.]+", changed)) - set(re.findall(r"[\d.]+", text))
        assert isinstance(decide(claim(changed, " ".join([rounded, *fresh]))), Fails), changed
