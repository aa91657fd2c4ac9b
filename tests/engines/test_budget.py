"""Work that runs out leaves a link open, and never makes it hold or fail."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from derive import check_text
from derive.engines import budget
from derive.symbolic import prove
from derive.terms.work import Exhausted, meter, metered, share, spend

TRUE = [
    r"$\frac{d}{dx} \ln(1 + e^x) = \frac{1}{1 + e^{-x}}$",
    r"$\int_0^1 x^2 dx = \frac{1}{3}$",
    r"$I(X;Y) = H(X) - H(X|Y)$",
    r"$2x + 4 = 10 \Rightarrow x = 3$",
    r"$\sqrt{x^2} + x = 2x$",  # for x > 0, which only the diagnosis finds
]
FALSE = [r"$(a+b)^2 = a^2 - 2ab + b^2$", r"$\min(x^2, 400) + x = x^2 + x$", r"$H(X,Y) = H(X) + H(X|Y)$"]


def verdicts(text):
    return {result.verdict for result in check_text(text).results}


@pytest.mark.parametrize("steps", [0, 10, 30, 100, 300, 1000, 3000])
@pytest.mark.parametrize("limit", ["LINK_STEPS", "DECISION_STEPS", "QUICK_STEPS"])
def test_no_budget_gives_a_false_verdict(monkeypatch, limit, steps):
    monkeypatch.setattr(budget, limit, steps)
    assert [text for text in TRUE if "refuted" in verdicts(text)] == []
    assert [text for text in FALSE if verdicts(text) & {"proved", "tested"}] == []


def test_a_link_that_runs_out_says_so(monkeypatch):
    monkeypatch.setattr(budget, "LINK_STEPS", 10)
    assert check_text(TRUE[0]).results[0].code == "over-limit"


def test_a_proof_that_runs_out_leaves_the_link_tested(monkeypatch):
    monkeypatch.setattr(prove, "PROOF_STEPS", 10)
    assert verdicts(TRUE[0]) == {"tested"}


def test_a_share_counts_towards_the_whole():
    with metered(100) as whole:
        with pytest.raises(Exhausted), share(10):
            spend(11)
        assert whole.left == 89
        with pytest.raises(Exhausted), share(1000):
            spend(90)


def test_each_thread_has_its_own_meter():
    with metered(1) as whole, ThreadPoolExecutor(1) as pool:
        assert pool.submit(lambda: spend(5) or meter()).result() is not whole
        assert whole.spent == 0


def test_definitions_that_share_their_parts_do_not_stall_a_probability():
    steps = "\n\n".join(f"$u_{{{k + 1}}} = u_{{{k}}} + u_{{{k}}}^2$" for k in range(40))
    *_, last = check_text(f"Let $u_0 \\sim N(0, 1)$.\n\n{steps}\n\nSo $1 + E[u_{{40}}] \\ge 0$.").results
    assert last.code == "over-limit"
