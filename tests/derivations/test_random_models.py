"""Derivations from random computation graphs and likelihoods are read back and confirmed by the checker."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sheets.cases import filled

# Each is real for all real operands.
NODES = (
    *("A + B", "A B", "A - 2 B", "A^2 + B", r"\tanh(A)", r"\frac{1}{1 + e^{-A}}", r"\ln(1 + A^2)"),
    *(r"\frac{A}{1 + B^2}", r"\sin(A) B", r"\sqrt{1 + A^2}", "e^{-A^2}", r"\frac{1}{2}(A - B)^2"),
)
LAYERS = (r"\sigma(W_K A)", r"\tanh(W_K A + c)", "W_K A + c", r"A \odot A", "A + W_K A")
LOSSES = (r"\frac{1}{2}\|A - y\|^2", r"y^\top A", r"\sum_{i=1}^{n} \ln(1 + A_i^2)")
# The density of one observation, with the domains of the observation and the parameter.
DENSITIES = (
    (r"\theta^{C} e^{-\theta x_i}", r"$x_i > 0$ and $\theta > 0$"),
    (r"\frac{1}{\theta^{C}} e^{-x_i/\theta}", r"$x_i > 0$ and $\theta > 0$"),
    (r"e^{-C (x_i - \theta)^2}", r"$x_i$ and $\theta$ be real"),
    (r"\theta^{C} (1 - \theta)^{x_i}", r"$x_i > 0$ and $0 < \theta < 1$"),
    (r"\theta^{x_i} e^{-C \theta}", r"$x_i > 0$ and $\theta > 0$"),
)


@st.composite
def graphs(draw):
    names, lines = ["x", "w"], []
    for name in "uvhqL"[-draw(st.integers(1, 5)) :]:
        node, other = draw(st.sampled_from(NODES)), draw(st.sampled_from(names))
        lines.append(f"$${name} = {node.replace('A', names[-1]).replace('B', other)}$$")
        names.append(name)
    return "\n".join([*lines, r"$$\frac{\partial L}{\partial w} = ?$$"])


@st.composite
def networks(draw):
    lines = [r"Let $x, y, c \in \mathbb{R}^n$ and $W_1, W_2 \in \mathbb{R}^{n \times n}$.", "$$u = W_1 x$$"]
    layer = draw(st.sampled_from(LAYERS)).replace("K", "2").replace("A", "u")
    loss = draw(st.sampled_from(LOSSES)).replace("A", "h")
    return "\n".join([*lines, f"$$h = {layer}$$", f"$$L = {loss}$$", r"$$\nabla_{W_1} L = ?$$"])


def confirmed(text):
    sheet = filled(text)
    (hole,) = sheet.holes
    assert hole.cause == ""
    assert hole.shown == hole.worked.lines
    assert [result.claim for result in sheet.results if result.fails(strict=True)] == []
    assert sheet.results[-1].verdict.confirms
    return hole


@settings(max_examples=3)
@given(graphs())
def test_scalar_graphs(text):
    confirmed(text)


@settings(max_examples=3)
@given(networks())
def test_networks(text):
    confirmed(text)


@settings(max_examples=3)
@given(st.sampled_from(DENSITIES), st.integers(2, 5))
def test_samples_of_symbolic_size(model, constant):
    density, domains = model[0].replace("C", str(constant)), model[1]
    confirmed(rf"Let {domains}. $$L(\theta) = \prod_{{i=1}}^n {density}$$ $$\arg\max_\theta L(\theta) = ?$$")


@settings(max_examples=3)
@given(st.integers(0, 60), st.integers(1, 60))
def test_coins(heads, tails):
    hole = confirmed(rf"Let $0 \le p \le 1$. $$\arg\max_p p^{{{heads}}} (1-p)^{{{tails}}} = ?$$")
    assert hole.worked.exact.number == Fraction(heads, heads + tails)
