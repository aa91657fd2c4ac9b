import json

import pytest

import derive


def last(text, tmp_path, name="a.md"):
    (tmp_path / name).write_text(text + "\n", "utf-8")
    return derive.check(tmp_path / name).results[-1]


@pytest.mark.parametrize(
    ("line", "left"),
    [
        (r"f(x) - f(y) + \frac{c}{2} \|g\|^2 \le g^T d + \frac{c}{2} \|g\|^2", r"f(x) - f(y) \le g^T d"),
        (r"\sum_{t=1}^T \frac{1}{2} (u_t + v_t) \le \sum_{t=1}^T \frac{1}{2} w_t", r"u_t + v_t \le w_t"),
        (r"k(y) - \log (u + v) \le k(y) - \log (u w)", r"u + v \ge u w"),
        (r"\sum_i w_i \log f(x_i) = \sum_i w_i \log (a e^{x_i})", r"f(x_i) = a e^{x_i}"),
        (r"\mathrm{tr}(A U^T U B) + c = \mathrm{tr}(A B) + c + d", None),
        (r"A U^T U B + C D = A B + C D", r"U^T U = I"),
        (r"\foo{k} + g(u) + h(u) = \foo{k} + u^2", r"g(u) + h(u) = u^2"),
        # A factor of unknown sign stays, as does a function that may fall.
        (r"c (u + v + w) \le c (u w + v w)", None),
        (r"\cos(u + v + w) \le \cos(u w + v w)", None),
        # These would be enough, and are seldom meant.
        (r"Q v + b + c = \lambda v + b + c", r"Q v = \lambda v"),
        (r"\sum_{i=1}^n (u_i + v_i w_i) = \sum_{i=1}^n u_i", None),
    ],
)
def test_an_unknown_link_says_what_is_left(line, left, tmp_path):
    result = last(f"Hence ${line}$.", tmp_path)
    assert (result.verdict, result.needs) == ("unknown", left)


def test_it_is_spelt_with_the_authors_macros(tmp_path):
    text = r"\newcommand{\xv}{\mathbf{x}} Hence $g(\xv) + u^2 + v^2 \le h(\xv) + u^2 + v^2$."
    assert last(text, tmp_path, "a.tex").needs == r"g(\xv) \le h(\xv)"


def test_a_confirmed_link_needs_nothing(tmp_path):
    assert last("So $c^2 + d^2 + 2(a + b) = c^2 + d^2 + 2a + 2b$.", tmp_path).needs is None


def test_a_message_names_symbols_as_the_text_does(tmp_path):
    assert "ties g(t), t and y_i to" in last("Hence $a + y_i = a g(t)$.", tmp_path).message


def test_reports_show_it(command, tmp_path):
    path = tmp_path / "a.md"
    path.write_text(r"Hence $g(x) + u^2 + v^2 \le h(x) + u^2 + v^2$.", "utf-8")
    assert r"this holds if g(x) \le h(x)" in command("check", "--strict", str(path))[1]
    (result,) = json.loads(command("check", "--format", "json", str(path))[1])["results"]
    assert result["needs"] == r"g(x) \le h(x)"
