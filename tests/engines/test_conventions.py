from dataclasses import replace

import derive
from derive.engines.conventions import needed_rows, with_rows
from derive.engines.decide import decide
from derive.engines.findings import Fails, Holds
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.claims import Assumptions, Claim
from tests.engines.typed import term

X, EITHER = b.sym("X"), "gamma/gamma, by its scale"
LAWS = Assumptions(laws=(c.law("follows", X, b.num(4), b.num(5), name=EITHER),))
MEAN, VARIANCE = b.call("E(#)", X), b.call(r"\mathrm{Var}(#)", X)


def test_the_convention_that_one_claim_needs_binds_the_next():
    rows = needed_rows(Claim(MEAN, "=", term("20"), LAWS))
    assert rows == {EITHER: "gamma, by its scale"}
    by_rate = Claim(VARIANCE, "=", term("4/25"), LAWS)
    assert isinstance(decide(by_rate), Holds)
    assert isinstance(decide(replace(by_rate, assumptions=with_rows(LAWS, rows))), Fails)


def test_one_claim_cannot_mix_conventions():
    assert isinstance(decide(Claim(b.add(MEAN, VARIANCE), "=", term("20 + 4/25"), LAWS)), Fails)


def test_a_claim_that_holds_either_way_settles_nothing():
    assert not needed_rows(Claim(b.div(b.mul(MEAN, MEAN), VARIANCE), "=", term("4"), LAWS))


def test_a_section_keeps_to_the_convention_that_it_first_used():
    def confirmed(text):
        results = derive.check_text(r"Let $X \sim \mathrm{Gamma}(2, 3)$. " + text).results
        return [result.verdict.confirms for result in results]

    assert confirmed(r"Then $E[X] = 6$ and $\mathrm{Var}(X) = 18$.") == [True, True]
    assert confirmed(r"Then $E[X] = 2/3$ and $\mathrm{Var}(X) = 2/9$.") == [True, True]
    assert confirmed(r"Then $E[X] = 6$ and $\mathrm{Var}(X) = 2/9$.") == [True, False]
    later = "Then $E[X] = 6$.\n\n# Next\n\n" + r"Let $Y \sim \mathrm{Gamma}(2, 5)$. Then $E[Y] = 2/5$."
    assert confirmed(later) == [True, True]
