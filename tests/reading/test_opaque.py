"""What is kept as written is never confirmed by a law that it need not obey, and is named in the message."""

import pytest

from derive.checker.document import check_document
from derive.checker.settings import Settings
from derive.documents.load import read_text


def result_of(formula):
    (result,) = check_document(read_text(f"So we get ${formula}$."), Settings())
    return result


@pytest.mark.parametrize(
    "formula",
    [
        r"\foo{A}\foo{B} = \foo{B}\foo{A}",
        r"\foo{a+b} = \foo{a} + \foo{b}",
        r"\foo{x}(a+b) = \foo{x}(a) + \foo{x}(b)",
        r"\foo a + b + c \baz^2 - b = \foo a + c \baz^2",
        r"x + a \foo b = a \foo b + x",
        r"2 a \foo b = a \foo b + a \foo b",
        r"x^\foo y = y x^\foo",
        r"\frac{d}{dx} \foo{x} = 0",
        r"\sum_{i=1}^n \foo{i} = n \foo{i}",
        r"1 + 2 + \dots + \foo{n} = \foo{n} + 2 + \dots + 1",
        r"O(\foo{n}) - O(\foo{n}) = 0",
        r"\foo{1 + 1 = 3}",
        r"\foo + y = y^3",
    ],
)
def test_an_unknown_command_leaves_the_link_open_and_is_named(formula):
    result = result_of(formula)
    assert (result.verdict.value, result.code) == ("unknown", "unknown-command")
    assert r"`\foo`" in result.message


@pytest.mark.parametrize(
    "formula",
    [
        r"a \oplus b = b \oplus a",
        r"x^\tr y = y x^\tr",
        r"x \le x \wedge b",
        r"2 \wedge 3 \le 1 + 1",
        r"\{1, 2\} + \{1, 2\} = 2\{1, 2\}",
        r"m + 1 \equiv 1 + m \pmod{k}",
        r"\operatorname{div} F + 1 = 3",
        r"\frac{\Delta y}{\Delta x} = \frac{y}{x}",
        r"\underset{x \sim p}{\mathbb{E}}[x] + 1 = 1 + \underset{x \sim q}{\mathbb{E}}[x]",
    ],
)
def test_a_sign_is_not_taken_for_another(formula):
    assert result_of(formula).verdict.value == "unknown"


def test_a_name_in_an_unknown_font_can_be_defined():
    assert result_of(r"\foo{H}_i = \foo{X} y").code == "definition"
