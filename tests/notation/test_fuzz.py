"""Any text gives a stream whose spans lie inside it, and input past a limit is refused side by side."""

import dataclasses

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from derive.notation import vocabulary
from derive.notation.parser import MAX_DEPTH
from derive.notation.sides import MAX_TOKENS
from derive.notation.stream import parse_formula
from derive.source import Span, Text
from tests.notation.show import latex, line, line_items

COMMON = [*"xyae2 {}()[]|^_=+-*/,.:;&?!'$<>%\"", "  ", "0.5", "1,000", "\\\\", "\\left", "\\right", "\\frac"]
RARE = [
    *(
        f"\\{edge}{{{name}}}"
        for edge in ("begin", "end")
        for name in ("cases", "array", "aligned", "bmatrix")
    ),
    *(
        "\\text{",
        "\\text{if }",
        "\\mathrm{",
        "\\overset",
        "\\underbrace{",
        "\\rm ",
        "\\label{a}",
        "\\not",
        "\\;",
    ),
    *(
        "\\right.",
        "\\left.",
        "\\big",
        "\\arg",
        "\\intertext",
        "ŷ",
        "\u0302",
        "²",
        "ᵢ",
        "½",
        "Σ",
        "比特",
        "np.log",
    ),
    *(" of ", " in ", " word ", " bits", "lim ", "log2", "sin", "...", ".T", "x1", "3e-5", "i.e.", "=="),
]
PIECES = st.one_of(
    st.sampled_from(COMMON), st.sampled_from(RARE), st.sampled_from(sorted(vocabulary.SYMBOLS))
)
TEXTS = st.lists(PIECES, max_size=16).map("".join) | st.text(max_size=20)


def spans(value):
    if isinstance(value, Span):
        yield value
    elif isinstance(value, tuple):
        for part in value:
            yield from spans(part)
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from spans(getattr(value, field.name))


def check_spans(text):
    typed = parse_formula(Text.at(text), typed=True, decimal_comma=True)
    for span in spans((parse_formula(Text.at(text)), typed, line_items(text))):
        assert 0 <= span.start <= span.end <= len(text)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(TEXTS)
@example(r"~=x\doteq bits bits")
def test_any_text_is_read_with_spans_inside_it(text):
    check_spans(text)


@pytest.mark.parametrize(
    ("opener", "closer"),
    [
        ("(", ")"),
        ("{", "}"),
        ("x^{", "}"),
        ("\\frac{1}{", "}"),
        ("\\hat ", ""),
        ("\\mathbf{(", ")}"),
        ("", "!"),
        ("\\begin{bmatrix}", "\\end{bmatrix}"),
        ("\\begin{cases}", "\\end{cases}"),
    ],
)
def test_deep_nesting_is_refused(opener, closer):
    depth = 5 * MAX_DEPTH
    assert latex(f"a = {opener * depth}x{closer * depth} = b") == "a = !over-limit = b"


def test_a_typed_tower_of_powers_is_refused():
    assert line("a = " + "x^" * 5 * MAX_DEPTH + "2") == "a = !over-limit"


@pytest.mark.parametrize("side", ["9" * 5000, "1e99999999", "x+" * MAX_TOKENS + "x"], ids=len)
def test_a_side_that_is_too_long_is_refused(side):
    assert latex(f"{side} = 1") == "!over-limit = 1"


def test_a_wide_sum_is_read():
    (chain,) = parse_formula(Text.at("+".join(["x"] * 5000) + " = y"))
    assert len(chain.members[0].terms) == 5000
