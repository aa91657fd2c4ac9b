import operator
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from derive.evaluate.intervals import interval

numbers = st.builds(
    lambda ratio, power: ratio * Fraction(2) ** power,
    st.fractions(-100, 100, max_denominator=50),
    st.sampled_from([0, 0, 1, -30, 70, -300, 300]),
)
OPERATIONS = [
    *[(op, op) for op in (operator.add, operator.sub, operator.mul)],
    (lambda x, y: x.larger(y), max),
    (lambda x, y: x.power(2) - y.power(5), lambda x, y: x**2 - y**5),
    (lambda x, y: abs(x) * (y.power(2) + 1).reciprocal(), lambda x, y: abs(x) / (y**2 + 1)),
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.tuples(numbers, numbers), st.tuples(numbers, numbers))
def test_an_interval_holds_every_true_result(xs, ys):
    first, second = (interval(a, 20).hull(interval(b, 20)) for a, b in (xs, ys))
    for on_intervals, exactly in OPERATIONS[:-1] if second.holds_zero() else OPERATIONS:
        low, high = on_intervals(first, second).ends()
        assert all(low <= exactly(x, y) <= high for x in xs for y in ys)
