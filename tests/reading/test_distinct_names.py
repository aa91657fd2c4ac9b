"""Different written names are different terms."""

from hypothesis import given, settings
from hypothesis import strategies as st

import derive

# No two choices for one part mean the same.
PARTS = {
    "letter": ["x", "p", "q", "f", "P", r"\pi", r"\phi", r"\varphi", r"\epsilon", r"\varepsilon"],
    "font": ["%s", r"\mathbf{%s}", r"\vec{%s}", r"\mathcal{%s}", r"\mathscr{%s}"],
    "accent": ["%s", r"\hat{%s}", r"\bar{%s}", r"\tilde{%s}"],
    "below": ["", "_1", "_{01}", "_i", "_j", r"_\theta", r"_\vartheta", r"_{\mathrm{ref}}", r"_{\theta_0}"],
    "above": ["", "^*", "^{(i)}", "^{[1]}", r"^{\mathrm{old}}"],
}
ARGUMENTS = ["", "(y)", r"(y \mid z)", "(y, z)", "(y; z)"]


def written(parts):
    return parts["accent"] % (parts["font"] % parts["letter"]) + parts["below"] + parts["above"]


@settings(max_examples=60, deadline=None)
@given(st.data())
def test_names_that_differ_in_one_part_do_not_cancel(data):
    first = {
        part: data.draw(st.just(choices[0]) | st.sampled_from(choices)) for part, choices in PARTS.items()
    }
    part = data.draw(st.sampled_from(sorted(PARTS)))
    other = data.draw(st.sampled_from([choice for choice in PARTS[part] if choice != first[part]]))
    arguments = data.draw(st.sampled_from(ARGUMENTS))
    left, right = written(first) + arguments, written({**first, part: other}) + arguments
    (result,) = derive.check_text(f"$3 {left} = 3 {right}$").results
    assert not result.verdict.confirms, result.claim


# Each has a place for a name, on which its value depends.
OPERATORS = [
    *(r"\int f \, d@", r"\int_0^1 f(x) \, d@(x)", r"\int_{@} f(x) dx", r"\int_0^1 f(t) \, d{@}_t"),
    *(r"\sum_{x \in @} f(x)", r"\sum_{x \sim @} f(x)", r"\sup_{x \in @} f(x)", r"\lim_{x \to @} f(x)"),
    *(r"E_{@}[X]", r"E^{@}[X]", r"E_{x \sim @}[f(x)]", r"E_{@(z|x)}[\log r(z)]", r"E[X; @]", r"E[X \mid @]"),
    *(r"\mathrm{Var}_{x \sim @}[f(x)]", r"\mathrm{Cov}_{@}(X, Y)", r"P_{@}(X > 1)", r"p(x \mid y; @)"),
    *(
        r"H(@)",
        r"H_{@}(X)",
        r"I(X; Y \mid @)",
        r"D_{KL}(@ \| r)",
        r"D_{KL}(r(z|x) \| @(z))",
        r"D_{@}(u \| r)",
    ),
    *(r"\|x\|_{@}", r"\langle x, y \rangle_{@}", r"f(x) \big|_{x = @}", r"\log_{@} x", r"\mathbb{1}_{@}(x)"),
]
PAIRS = [
    *(("a", "b"), ("p", "q"), ("P", "Q"), (r"p_\theta", r"p_\phi"), (r"p^\theta", r"p^\phi"), ("p", "p'")),
    *((r"\pi", r"\pi^*"), (r"\mathcal{A}", r"\mathcal{B}"), ("q_t", "q_{t+1}"), ("p", "p_0")),
]


@settings(max_examples=50, deadline=None)
@given(st.sampled_from(OPERATORS), st.sampled_from(PAIRS))
def test_an_operator_tells_two_names_apart(operator, pair):
    left, right = (operator.replace("@", f"{name} ") for name in pair)
    (result,) = derive.check_text(f"So $3 {left} = 3 {right}$.").results
    assert not result.verdict.confirms, result.claim


def test_a_style_that_the_text_never_contrasts_is_the_same_name():
    results = derive.check_text(r"Let $\varepsilon = 2a$. Then $3 \epsilon = 6a$.").results
    assert results[-1].verdict.confirms
