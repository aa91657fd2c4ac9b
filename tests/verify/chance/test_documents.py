"""Whole documents. A label ends a line: it `holds`, is `wrong`, or stays `open`. No other line is refuted."""

import re
from pathlib import Path

import pytest

import derive
from derive.evaluate.points import evaluate
from derive.reading.formula import read_term
from derive.terms import build as b
from derive.terms.chance import group, law
from derive.terms.claims import Assumptions
from derive.verify.chance.deciding import closed_form
from derive.verify.verdicts import Verdict
from tests.benchmarks.chance import CLAIMS

HERE = Path(__file__).parent
DOCUMENTS = dict(
    re.findall(r"=== (\S+)\n(.*?)(?=^=== |\Z)", (HERE / "documents.cases").read_text("utf-8"), re.S | re.M)
)
MANUAL = (HERE.parents[2] / "docs" / "probability.md").read_text("utf-8")


def outcome(verdicts):
    if Verdict.REFUTED in verdicts:
        return "wrong"
    return "holds" if any(v.confirms for v in verdicts) and Verdict.UNKNOWN not in verdicts else "open"


@pytest.mark.parametrize("name", DOCUMENTS)
def test_document(name, tmp_path):
    path = tmp_path / (name if "." in name else f"{name}.md")
    path.write_text(re.sub(r" @@\w+", "", DOCUMENTS[name]), "utf-8")
    results = derive.check(path).results
    for number, line in enumerate(DOCUMENTS[name].splitlines(), 1):
        found = outcome([result.verdict for result in results if result.line == number])
        label = line.partition(" @@")[2]
        assert found == label if label else found != "wrong", line


@pytest.mark.parametrize("text", [*CLAIMS, *re.findall(r"```markdown\n(.*?)```", MANUAL, re.S)])
def test_examples_are_confirmed(text):
    assert outcome([result.verdict for result in derive.check_text(text).results]) == "holds"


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
    assert evaluate(closed_form(read_term("H(X|Y)"), table), {}) == pytest.approx(0.936, abs=5e-4)
    assert closed_form(read_term("H(Z)"), table) is None
    coin = Assumptions(laws=(law("follows", b.sym("X"), b.sym("r"), name="Bernoulli"),))
    assert evaluate(closed_form(read_term(r"\mathrm{Var}(X)"), coin), {"r": 0.25}) == pytest.approx(3 / 16)
