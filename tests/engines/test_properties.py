"""Sound rewriting is never refuted, and a change of value is never confirmed."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from derive.engines.decide import decide
from derive.engines.findings import Fails, Holds
from derive.engines.repairs.search import find_repairs
from derive.engines.repairs.sites import sites
from derive.engines.steps import decide_step
from derive.terms.build import ONE, TWO, add, apply, compare, diff, div, mul, neg, num, power, sub, sym
from derive.terms.claims import Assumptions, Claim

X, Y, FRESH = sym("x"), sym("y"), sym("q")
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def positive(term):
    return add(ONE, power(term, TWO))


def grown(terms):
    return st.one_of(
        st.builds(add, terms, terms),
        st.builds(sub, terms, terms),
        st.builds(mul, terms, terms),
        st.builds(div, terms, terms.map(positive)),
        st.builds(apply, st.sampled_from(["sin", "tanh", "sigmoid", "abs", "atan"]), terms),
        st.builds(apply, st.sampled_from(["ln", "sqrt"]), terms.map(positive)),
    )


TERMS = st.recursive(st.sampled_from([X, Y]) | st.integers(1, 5).map(num), grown, max_leaves=6)
SOUND = [
    lambda t: neg(neg(t)),
    lambda t: sub(add(t, X), X),
    lambda t: div(mul(t, positive(Y)), positive(Y)),
    lambda t: apply("ln", apply("exp", t)),
    lambda t: diff(mul(FRESH, t), FRESH),
    lambda t: mul(t, add(power(apply("sin", X), TWO), power(apply("cos", X), TWO))),
    lambda t: sub(apply("relu", t), apply("relu", neg(t))),
    lambda t: t.with_args(t.args[::-1]) if t.op in ("add", "mul") else t,
]
CHANGES = [
    lambda t: add(t, ONE),
    lambda t: add(t, power(num(10), num(-12))),
    lambda t: sub(t, apply("exp", X)),
    lambda t: add(t, apply("relu", sub(X, num(40)))),
    lambda t: add(t, sub(apply("abs", Y), Y)),
]


@st.composite
def rewritten(draw):
    term = new = draw(TERMS)
    for rule in draw(st.lists(st.sampled_from(SOUND), min_size=1, max_size=3)):
        site = draw(st.sampled_from([site for site in sites(new) if site.under != "pow" or site.place == 0]))
        new = site.replaced(rule(site.term))
    return term, new


@seeded
@given(rewritten())
def test_sound_rewriting_never_fails(pair):
    assert not isinstance(decide(Claim(pair[0], "=", pair[1])), Fails)


@seeded
@given(rewritten(), st.sampled_from(CHANGES))
def test_a_change_of_value_never_holds(pair, change):
    assert not isinstance(decide(Claim(pair[0], "=", change(pair[1]))), Holds)


@settings(seeded, max_examples=15)
@given(rewritten())
def test_every_repair_mends(pair):
    left, right = pair[0], add(pair[1], ONE)
    repairs = find_repairs(Claim(left, "=", right))
    assert repairs
    for repair in repairs:
        sides = (left, repair.mended) if repair.side else (repair.mended, right)
        assert not isinstance(decide(Claim(sides[0], "=", sides[1])), Fails)


@seeded
@given(st.integers(1, 999), st.integers(1, 99), st.integers(2, 5), st.sampled_from([round, int]))
def test_honest_rounding_holds_and_a_doubled_result_fails(top, bottom, digits, rounding):
    value, unit = Fraction(top, bottom), Fraction(1, 10)
    while value / unit < 10 ** (digits - 1):
        unit /= 10
    quotient, shown = div(num(top), num(bottom)), rounding(value / unit) * unit
    cut_to_one_decimal = rounding is int and digits == 2 and 1 < shown < 10
    finding = decide(Claim(quotient, "=", num(shown, unit)))
    assert not isinstance(finding, Fails) if cut_to_one_decimal else isinstance(finding, Holds)
    assert isinstance(decide(Claim(quotient, "=", num(2 * shown, unit))), Fails)


@settings(seeded, max_examples=20)
@given(st.lists(st.integers(-30, 30), min_size=3, max_size=3, unique=True))
def test_a_quadratic_has_its_roots_and_no_others(numbers):
    first, second, wrong = numbers
    quadratic = compare(add(power(X, TWO), num(first * second)), "=", mul(num(first + second), X))

    def finding(*answers):
        listed = apply("or", *(compare(X, "=", num(answer)) for answer in answers))
        return decide_step(quadratic, listed, Assumptions(), both_ways=True)

    assert isinstance(finding(first, second), Holds)
    assert isinstance(finding(first, wrong), Fails)
