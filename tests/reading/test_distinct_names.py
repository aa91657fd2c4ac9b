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


@settings(max_examples=300, deadline=None)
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


def test_a_style_that_the_text_never_contrasts_is_the_same_name():
    results = derive.check_text(r"Let $\varepsilon = 2a$. Then $3 \epsilon = 6a$.").results
    assert results[-1].verdict.confirms
