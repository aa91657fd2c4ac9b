from dataclasses import replace
from fractions import Fraction

from derive.reading.resolution import Choices
from derive.reading.scope import OPEN
from derive.terms.build import (
    ONE,
    TWO,
    E,
    add,
    call,
    carried,
    compare,
    div,
    log,
    mul,
    named,
    num,
    over,
    power,
    sub,
    sym,
)
from derive.terms.domains import BINARY, POSITIVE
from derive.terms.walk import free_names, free_symbols, subterms, unnamed
from tests.reading.resolve.written import J, a, at, b, c, i, j, k, m, n, one, op, read, scope, t, w, x, y, z


def test_the_latest_definition_wins():
    result = read(scope((z, x), (z, add(x, b))), z)
    assert result.terms == (named(z, add(x, b)),)
    assert [used.order for used in result.used] == [1]


def test_a_rounded_value_is_carried():
    context = scope((a, div(ONE, num(3))))
    shown = num(Fraction(33, 100), Fraction(1, 100))
    context = replace(context, definitions={"a": (replace(context.definitions["a"][0], shown=shown),)})
    assert one(context, a) is named(a, carried(div(ONE, num(3)), shown))


def test_a_template_does_not_capture_its_argument():
    context = scope((at("s", i), div(at("z", i), over("sum", at("z", k), k, ONE, n)), i))
    top, bottom = unnamed(one(context, at("s", k))).args
    assert top is at("z", k)
    assert free_names(bottom) == {"z_{#}", "n"}


def test_an_argument_reaches_inside_other_definitions():
    context = scope((z, mul(w, x)), (call("f(#)", w), power(z, TWO), w))
    assert free_names(one(context, call("f(#)", c))) == {"c", "x"}


def test_a_bound_variable_hides_a_definition():
    total = over("sum", k, k, ONE, n)
    assert one(scope((k, TWO)), total) is total


def test_a_cycle_leaves_one_symbol_free_on_both_sides():
    left, right = read(scope((a, add(b, ONE)), (b, sub(a, ONE))), a, b).terms
    assert (left, unnamed(right)) == (a, sub(a, ONE))


def test_a_recurrence_stops_at_the_same_term_on_both_sides():
    context = scope((at("x", t), mul(c, at("x", sub(t, ONE))), t))
    for back in (ONE, TWO):
        left, right = read(context, at("x", t), at("x", sub(t, back))).terms
        assert right is at("x", sub(t, back))
        assert [symbol for symbol in free_symbols(left) if symbol.args] == [right]


def test_a_recurrence_runs_down_to_its_start():
    context = scope((at("x", t), mul(c, at("x", sub(t, ONE))), t), (at("x", num(0)), b))
    assert free_names(one(context, at("x", num(3)))) == {"b", "c"}


def test_a_sum_meets_listed_values():
    context = scope((at("x", ONE), a), (at("x", TWO), b))
    assert free_names(one(context, over("sum", at("x", i), i, ONE, TWO))) == {"a", "b"}


def test_a_bare_function_name_stands_for_its_call_and_the_reverse():
    assert unnamed(one(scope((call("J(#,#)", w, b), mul(w, b), w, b)), J)) is mul(w, b)
    assert unnamed(one(scope((J, mul(w, b))), call("J(#,#)", w, b))) is mul(w, b)
    assert one(scope((J, mul(w, b))), call("J(#,#)", w, c)).op == "call"


def test_conventions_give_way_to_the_text():
    e, sigma = sym("e"), call(r"\sigma(#)", x)
    assert one(scope(), e) is E
    assert unnamed(one(scope((e, sub(y, x))), e)) is sub(y, x)
    assert one(scope(), sigma).op == "sigmoid"
    assert unnamed(one(scope((sigma, x, x)), sigma)) is x
    assert one(scope(), sym(r"\delta_{#,#}", i, j)).op == "eq"


def test_the_base_of_a_plain_logarithm_is_a_choice():
    result = read(scope(), op("log", x, OPEN), choices=Choices(log_base=TWO))
    assert result.terms == (log(x, TWO, implied=True),)
    assert result.open_choices == {"log_base"}


def test_shared_definitions_are_opened_once():
    names = [sym(f"h^{{[{layer}]}}") for layer in range(61)]
    context = scope(*[(names[layer + 1], mul(names[layer], add(names[layer], b))) for layer in range(60)])
    assert len(list(subterms(one(context, names[60])))) < 200


def test_open_limits_come_from_another_sum_over_the_family():
    whole = over("sum", at("x", i), i, ONE, m)
    assert read(scope(), op("sum", at("x", i), OPEN, OPEN, OPEN), whole).terms == (whole, whole)


def test_unstated_limits_are_shared_and_guessed():
    result = read(scope(), op("sum", at("x", i), i, OPEN, OPEN), op("sum", at("x", j), j, OPEN, OPEN))
    assert result.terms[0].args[3] is result.terms[1].args[3]
    assert result.guessed


def test_a_free_index_ranges_over_its_family():
    conditions = read(scope(), over("sum", at("w", k), k, ONE, n), at("w", j)).assumptions.conditions
    assert conditions == (compare(ONE, "≤", j), compare(j, "≤", n))


def test_only_assumptions_that_bear_on_the_link_are_kept():
    context = scope(
        (z, add(x, b)),
        domains={"y": BINARY, "z": POSITIVE, "c": POSITIVE},
        conditions=(compare(x, "<", a), compare(c, "<", t)),
    )
    assumptions = read(context, mul(at("y", i), z)).assumptions
    assert assumptions.domains == {"y_{#}": BINARY}
    assert assumptions.conditions == (compare(x, "<", a), compare(named(z, add(x, b)), ">", num(0)))
