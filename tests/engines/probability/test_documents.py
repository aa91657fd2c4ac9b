"""Probability through the Python interface."""

import re
from pathlib import Path

import pytest

import derive
from derive.engines.probability.examination import closed_form
from derive.evaluate.points import evaluate
from derive.reading.formula import read_term
from derive.terms import build as b
from derive.terms.claims import Assumptions
from derive.terms.probability import group, law
from tests.benchmarks.probability import CLAIMS
from tests.evaluate.given import Given
from tests.labelled import outcome

HERE = Path(__file__).parent
MANUAL = (HERE.parents[2] / "docs" / "probability.md").read_text("utf-8")


@pytest.mark.parametrize("text", [*CLAIMS, *re.findall(r"```markdown\n(.*?)```", MANUAL, re.S)])
def test_examples_are_confirmed(text):
    assert outcome(derive.check_text(text).results) == "holds"


def test_a_refutation_shows_a_distribution_and_a_repair():
    (result,) = derive.check_text("$I(X;Y) = H(X,Y) - H(X|Y)$").results
    cells, whole = re.fullmatch(r"\((.*)\)/(\d+)", result.counterexample["p(X, Y)"]).groups()
    assert sum(map(int, cells.split(","))) == int(whole)
    assert result.suggestion in ("H(X)", "H(X) - H(X|Y)")


def test_closed_forms():
    rows = ((1, 6, 1), (1, 3, 0), (0, 3, 1))
    cells = [
        group(b.num(y), b.num(x), b.num(n / 16)) for y, row in enumerate(rows) for x, n in enumerate(row)
    ]
    table = Assumptions(laws=(law("table", group(b.sym("Y"), b.sym("X")), *cells),))
    assert evaluate(closed_form(read_term("H(X|Y)"), table)) == pytest.approx(0.936, abs=5e-4)
    assert closed_form(read_term("H(Z)"), table) is None
    coin = Assumptions(laws=(law("follows", b.sym("X"), b.sym("r"), name="Bernoulli"),))
    assert evaluate(closed_form(read_term(r"\mathrm{Var}(X)"), coin), Given(r=0.25)) == pytest.approx(3 / 16)
