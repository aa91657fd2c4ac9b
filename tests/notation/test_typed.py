"""Maths typed amid prose: what is a chain, where its sides end, and what must be left alone."""

import pytest

from derive.documents.load import read_text
from derive.notation.stream import parse_document, parse_formula
from derive.notation.syntax import Chain, Unreadable
from derive.source import Text
from tests.notation.show import line, line_items, stream


def chains(text):
    return [item for item in line_items(text) if isinstance(item, Chain)]


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("x^23 + e^-0.25", "{x^<23> +e^<{-0.25}>}"),
        ("a^b^c", "a^<b^<c>>"),
        ("C_9^4 w_new x_ij", "{C_<9>^<4> w_<new> x_<ij>}"),
        ("w1x1 + learning_rate", "{{w_<1> x_<1>} +learning_rate}"),
        ("7logp + ylog(a) + sinxcosx", "{{7 #log p} +{y #log (a)} +{#sin x #cos x}}"),
        ("loss + cost + using + single", "{loss +cost +using +single}"),
        ("log2(x) + log2 + log0.6", "{{#log_<2> (x)} +{#log 2} +{#log 0.6}}"),
        ("np.log(X.T @ w) ** 2", "{#ln ({X^<T> @ w})^<2>}"),
        ("½(ŷ − x̄)² + μ̂₁", "{{frac<1; 2> ({hat<y> -bar<x>})^<2>} +hat<mu>_<1>}"),
        ("Σᵢ xᵢ + Σ^-1", "{{#sum_<i> x_<i>} +Sigma^<{-1}>}"),
        ("0.3 x 3e-5", "{0.3 × 3e-05}"),
        ("（1－20％）÷2", "{({1 -20%}) / 2}"),
        ("+-2", "{±2}"),
        ("sum(k,k,1,n) - total", "{{#sum (k,k,1,n)} -total}"),
        ("gamma(x) * gamma", "{#gammafn (x) * gamma}"),
        ("||x|-|y|| + |a||b|", "{|{|x| -|y|}| +{|a| |b|}}"),
        ("P(heavy rain | not A)", "{P (heavy rain|{#not A})}"),
        ("ax + by", "{ax +by}"),
        ("lim x->0 f", "{#lim_<x→0> f}"),
    ],
)
def test_tree(text, tree):
    assert line(f"z = {text}") == f"z = {tree}"
    assert stream(parse_formula(Text.at(text), typed=True)) == tree


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("left:  G = 2 i.e. more", '"left:" ¦ G = 2 ¦ "i.e. more"'),
        ("Wald z = 4, p < 0.1 (tiny p!!)", '"Wald" ¦ z = 4 ¦ "," ¦ p < 0.1 ¦ "(tiny p!!)"'),
        ("g = a   <- memorise", 'g = a ¦ "<- memorise"'),
        ("g = a        (3)", 'g = a ¦ "(3)"'),
        ("p = 0.375 (3/8)", 'p = 0.375 ¦ "(3/8)"'),
        ("b) 2+2 = 4 ✅", '"b)" ¦ {2 +2} = 4 ¦ "✅"'),
        ("所以2×3=6个", '"所以" ¦ {2 × 3} = 6 ¦ "个"'),
        ("H = 1.5비트", 'H = 1.5 [비트] ¦ "비트"'),
        ("2 km = 2000 m", "2 = 2000 [km] [m]"),
        ("q = 1-2q q = 0.3", "q = {1 -{2 q}} ¦ q = 0.3"),
        ("x=1 y=2", "x = 1 ¦ y = 2"),
        ("Example 2 f(x) = 1", '"Example 2" ¦ {f (x)} = 1'),
        ("x^2=4 <=> x=2 or x=-2", 'x^<2> = 4 ¦ ⇔ ¦ x = 2 ¦ "or" ¦ x = {-2}'),
        ("2p = 1 -> p = 0.5 ~ 50%", "{2 p} = 1 ¦ ⇒ ¦ p = 0.5 ≈ 50%"),
        ("5!=120", "5! = 120"),
        ("x = 1/2, -1/2", "x = {1 / 2},{-{1 / 2}}"),
        ("x = 1, 2 were left", 'x = 1 ¦ ", 2 were left"'),
        (r"read $\approx$ as about", r'"read \approx as about"'),
        ("   = 2 + x", "_ = {2 +x}"),
        ("x in R^n and X ~ N(0,1)", 'x ∈ R^<n> ¦ "and" ¦ X ∼ {N (0,1)}'),
        ("H = $a$ = 0.4 here", 'H = a = 0.4 ¦ "here"'),
        ("$n$ = number of rows", 'n ¦ "= number of rows"'),
        (r"so \frac12 = 0.5", '"so" ¦ frac<1; 2> = 0.5'),
        ("P(S) = 0,375 + f(1,2)", "{P (S)} = {0.375 +{f (1,2)}}"),
    ],
)
def test_line(text, items):
    assert line(text) == items


@pytest.mark.parametrize(
    "text",
    [
        "half of x + 1 = 3",
        "5 apples + 3 apples = 8",
        "3 x 4 ft = 144 cm",
        "2 times 3 + 1 = 7",
        "2 * 1000150 = 2 million 300",
        "5 km + 300 m = 5.3 km",
        "1 1/2 + 1/2 = 2",
        "7 % 2 = 1",
        "so 2+3 = 5!",
        "50的20%=10",
        "2×32500=6万5千",
        "3 + 4) * 2 = 14",
    ],
)
def test_a_side_that_words_may_have_cut_is_not_read(text):
    for chain in chains(text):
        assert any(isinstance(member, Unreadable) for member in chain.members)


@pytest.mark.parametrize(
    "text",
    [
        "the slope m and a point x",
        "see http://example.com/a?b=1",
        'name = "bob"',
        "y = fit(X, steps=3)",
        "m = X.shape[1]",
        "if a == b:",
        "total += 1",
        "assert x <= 1",
    ],
)
def test_prose_and_code_give_no_chain(text):
    assert chains(text) == []


def document(text, name):
    return stream(parse_document(read_text(text, name)))


def test_a_side_runs_on_over_a_line_end():
    assert "y = {a +b} = c" in document("y = a +\nb = c\n", "notes.txt")


def test_a_side_runs_on_into_the_next_display():
    assert "y = {a +b} = c" in document("$$y = a$$\n\n$$+ b = c$$\n", "notes.md")


def test_a_table_is_followed_by_its_links():
    found = document("| | $Y=0$ |\n|---|---|\n| heads | 1/2 |\n", "notes.md")
    assert 'table<_ & Y = 0; "heads" & {1 / 2}> ¦ ITEM ¦ Y = 0' in found


@pytest.mark.parametrize("text", ["(4+7) : 4 = 8", "12 : 4 + 1 = 4", "so 3 = 24 : (6 + 2)", "24 : 4 : 2 = 3"])
def test_a_spaced_colon_in_arithmetic_divides(text):
    assert line(text) == line(text.replace(":", "/"))


@pytest.mark.parametrize(
    "text", ["1 : 2 : 3 = 2 : 4 : 6", "Exercice 3 : 2 + 2 = 4", "(1) : 2 + 2 = 4", "1/2 : 3/4 = 2/3"]
)
def test_a_proportion_or_a_label_does_not_divide(text):
    assert line(text) != line(text.replace(":", "/"))
