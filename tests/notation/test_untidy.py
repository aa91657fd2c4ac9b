"""Lines as people type them in a hurry: what is read, what has a rival reading, and what is only guessed."""

from fractions import Fraction

import pytest

from derive.documents.load import read_text
from derive.notation.stream import parse_document
from derive.notation.syntax import Chain, Unreadable
from tests.notation.show import show


def chains(text):
    return [item for item in parse_document(read_text(text)) if isinstance(item, Chain) and item.signs]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("so 15 : 5 + 1 = 4", "{{15 / 5} +1} = 4"),
        ("Mean: (5+7) : 4 = 3", "{({5 +7}) / 4} = 3"),
        ("P(+|D) = 0.9", "{P (positive|D)} = 0.9"),
        ("s = 12/4 = 3    Q: why?", "s = {12 / 4} = 3"),
        ("600 steps * 0.5 s = 300 s = 5 min", "{600 * 0.5} = 300 = 5 [s] [min]"),
        (r"2 + 4 = 2 $\cdot 3$", "{2 +4} = {2 · 3}"),
        ("(5+7):4 = 3", "{({5 +7}) / 4} = 3"),
        ("3 + 5 = 8 - correct", "{3 +5} = 8"),
        ("p = 1 - accuracy", "p = {1 -accuracy}"),
        ("return over two steps: G = 1 + 0.5", "G = {1 +0.5}"),
        ("==2 + 3 = 5== here", "{2 +3} = 5"),
        ("P(at least 2 sixes | fair die) = 0.1", "{P (at least 2 sixes|fair die)} = 0.1"),
        ("4 * 12k = 48k", "{4 * 12000} = 48000"),
        ("2k + 1 = 7", "{{2 k} +1} = 7"),
        ("2k + 6 = 4k", "{{2 k} +6} = {4 k}"),
        ("3k + 2k = 1000", "{{3 k} +{2 k}} = 1000"),
        ("100 * 2 = 2k, solve for k", "{100 * 2} = {2 k}"),
        ("2 * 3 = 2k", "{2 * 3} = {2 k}"),
        ("3 * 500000 = 1.5 million", "{3 * 500000} = 1500000"),
        ("4 * 2万 = 8万元", "{4 * 20000} = 80000"),
        (r"$3 \times 500 = 1.5$ thousand", "{3 × 500} = 1500"),
        (r"$1/5 = 20$\% of all", "{1 / 5} = 20%"),
        ("800 steps * 0.5 s = 400 s", "{800 * 0.5} = 400 [s]"),
        ("0.5 s/step * 800 steps = 400 s", "{0.5 * 800} = 400 [s]"),
        ("g = A.T.dot(r)", "g = {#dot (A^<T>,r)}"),
        ("s = 2 * np.exp(z).sum()", "s = {2 * #total ({#exp (z)})}"),
        ("so <u, v> = 2 <v, w> here", "⟨u,v⟩ = {2 ⟨v,w⟩}"),
        (r"$\operatorname{grad} f = {}^t A b$", "{#nabla f} = {A^<#top> b}"),
        (r"$y = x'{}^T z$", "y = {x'^<T> z}"),
        (r"$B = \bigcap_i A_i$", "B = {#intersection_<i> A_<i>}"),
        (r"$y = \text{sigm}(z)$", "y = {#sigmoid (z)}"),
        (r"$y = \e^x + \tp(x)$", "y = {unknown:e^<x> +{unknown:tp (x)}}"),
        ("9ー3＋1＝7", "{9 -3 +1} = 7"),
        ("・平均は3・4＝12", "{3 · 4} = 12"),
        ("3 х 5 + 1 = 16", "{{3 × 5} +1} = 16"),
        ("0.6×0.5＝0.3（30％）", "{0.6 × 0.5} = 0.3"),
        ("3*5 = 15[2]", "{3 * 5} = 15"),
        ("3*5 = 15 [@roe1999, p. 3]", "{3 * 5} = 15"),
        ("80/20 = 4x faster", "{80 / 20} = 4"),
        (r"$y = 2x \quad \cdots (1)$", "y = {2 x}"),
        ("10 + 20\n- 5 + 1 = 26", "{10 +20 -5 +1} = 26"),
    ],
)
def test_one_chain_is_read(text, read):
    (chain,) = chains(text)
    assert show(chain) == read
    assert not chain.guessed


@pytest.mark.parametrize(
    ("text", "side", "likelier", "rival"),
    [
        ("- 0.5 + 3 = 2.5", 0, "{0.5 +3}", "{-0.5 +3}"),
        ("y = 3  x + 1", 1, "{{3 x} +1}", "3"),
        ("3  x + 1 = 7", 0, "{x +1}", "{{3 x} +1}"),
        ("$y = 3^12$", 1, "{3^<1> 2}", "3^<12>"),
        ("$y = 3e-2$", 1, "0.03", "{{3 e} -2}"),
        ("1.1 + 0.2 = 1.3 million", 1, "1300000", "1.3"),
        ("32 * 1024 = 32K", 1, "32000", "33000"),
        ("1024 * 8 = 8 KB", 1, "8", "{8 * 1024}"),
        ("100 - 45 = 55%", 1, "55%", "55"),
        ("1 : 3 + 3 = 6", 0, "{{1 / 3} +3}", "{3 +3}"),
    ],
)
def test_ambiguous_text_keeps_its_other_reading(text, side, likelier, rival):
    (chain,) = chains(text)
    assert show(chain.members[side]) == likelier
    assert rival in map(show, chain.rivals[side])


def test_a_dash_before_a_name_is_only_a_bullet():
    assert chains("- dL/dw = 2w")[0].rivals == ()


def test_an_abbreviated_result_is_rounded_and_a_factor_is_exact():
    (chain,) = chains("12k * 3210 = 38.5M")
    assert chain.members[0].items[0].unit == 0
    assert chain.members[1].unit == Fraction(100_000)


@pytest.mark.parametrize(
    "text",
    [
        "keys 2d^2 + values 3d^2 = 5d^2",
        "2 hours * 60 = 120",
        "80 + 10% = 88",
        "1/2 million + 1 = 500001",
        "`n` + 2 + 1 = 9",
        "4 : 1 = 80%",
        "20° + 70° = 90",
        "3 × 10−2 = 0.03",
        "1000/7 = 140-150",
        "1+1=2 / 2+2=4",
        "3 kertaa 4 + 1 = 13",
        "1 — 0.5 + 2 = 2.5",
    ],
)
def test_a_line_that_may_mean_something_else_is_guessed(text):
    assert chains(text)[0].guessed


@pytest.mark.parametrize(
    "text",
    [
        "800 steps * 0.5 s = 400 min",
        "2 km + 300 m = 302 km",
        "2 * 1500 = 3 mil",
        "1/100 = 100 bps",
        "3/10＝3割",
        "корень из 9 + 1 = 4",
    ],
)
def test_what_cannot_be_read_whole_is_not_read_in_part(text):
    assert all(any(isinstance(side, Unreadable) for side in chain.members) for chain in chains(text))


@pytest.mark.parametrize(
    ("rows", "read"),
    [
        (r"a &\gets p && = q,\\ b &\gets r && = s", ["a ← p = q", "b ← r = s"]),
        (r"a &= b & c &= d \\ x &= y & z &= w \\ &= 1 & &= 2", ["a = b", "c = d", "x = y = 1", "z = w = 2"]),
    ],
)
def test_a_later_column_goes_on_only_with_its_own_chain(rows, read):
    assert list(map(show, chains(rf"\begin{{align}} {rows} \end{{align}}"))) == read


@pytest.mark.parametrize("text", ["def f(x):\n    s = 1 / (1 + x)\n", "% 2 + 2 = 5\n"])
def test_a_body_or_a_comment_is_code(text):
    assert [chain.code for chain in chains(text)] == [True]
