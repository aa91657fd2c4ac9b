from derive.reading.resolution import Choices
from derive.reading.resolve import implied_definitions
from derive.reading.scope import OPEN
from derive.terms.build import ONE, TWO, add, call, diff, div, mul, named, over, power, sub, sym
from derive.terms.walk import contains, free_names, subterms, unnamed
from tests.reading.resolve.written import J, L, a, at, b, c, i, m, n, one, op, read, scope, u, w, x, y, z

LINE = add(mul(w, x), b)
NEURON = (a, call(r"\sigma(#)", LINE))


def test_an_undefined_body_is_a_function_of_the_variable():
    result = read(scope(), diff(L, w))
    assert unnamed(result.terms[0].args[0]) is call("L(#)", w)
    assert result.unlinked == (L,)


def test_other_symbols_of_an_explicit_expression_are_constants():
    result = read(scope(), diff(LINE, w))
    assert (result.terms, result.unlinked) == ((diff(LINE, w),), ())


def test_a_chain_rule_passes_through_the_nearest_variable():
    left, _ = read(scope((z, LINE)), diff(L, w), mul(diff(L, z), diff(z, w))).terms
    assert unnamed(left.args[0]) is call("L(#)", named(z, LINE))


def test_a_defined_body_that_misses_the_variable_is_not_constant():
    result = read(scope((L, power(a, TWO))), diff(L, w))
    assert "w" in free_names(result.terms[0].args[0])
    assert result.unlinked == (a,)


def test_a_derivative_by_a_compound_is_a_ratio():
    square = power(x, TWO)
    assert unnamed(one(scope(), diff(LINE, square))) is div(diff(LINE, x), diff(square, x))


def test_a_prime_differentiates_before_the_argument_goes_in():
    context = scope((call("f(#)", x), mul(c, x), x))
    body, variable = unnamed(one(context, op("prime", call("f(#)", c)))).args
    assert unnamed(variable) is c
    assert unnamed(body) is mul(c, variable)


def test_a_gradient_finds_its_variable_in_the_call():
    context = scope((call("f(#)", w), mul(op("transpose", w), w), w), shapes={w: (n,)})
    assert one(context, diff(call("f(#)", w), OPEN, r"\nabla")).shape == (n, ONE)
    assert one(context, diff(diff(sym("f"), OPEN, r"\nabla"), OPEN, r"\nabla")).shape == (n, n)


def test_the_layout_turns_a_gradient():
    context, slope = scope(shapes={w: (n,), x: (n,)}), diff(mul(op("transpose", w), x), w)
    assert read(context, slope).open_choices == {"layout"}
    assert one(context, slope).shape == (n, ONE)
    assert one(context, slope, choices=Choices(layout="numerator")).shape == (ONE, n)


def test_a_derivative_by_a_whole_vector_meets_its_entries():
    context = scope((J, over("sum", power(at("w", i), TWO), i, ONE, n)))
    assert one(context, diff(J, w, r"\nabla")).shape == (n, ONE)


def test_the_direct_reading_holds_intermediates_fixed():
    context = scope((u, mul(w, x)), (y, add(x, u)))
    assert read(context, diff(y, x)).open_choices == {"direct"}
    assert contains(one(context, diff(y, x), choices=Choices(direct=True)), "at")
    assert not read(context, diff(y, w)).open_choices


def test_a_chain_rule_names_the_argument_of_the_outer_function():
    chain = mul(diff(L, a), diff(a, u))
    assert [(one.head, one.body) for one in implied_definitions(scope(NEURON), [chain])] == [(u, LINE)]
    result = read(scope(NEURON), chain)
    assert named(u, LINE) in subterms(result.terms[0].args[1].args[0])
    assert any("outer function" in remark for remark in result.remarks)


def test_a_symbol_inside_the_function_is_not_its_argument():
    assert implied_definitions(scope(NEURON), [mul(diff(L, a), diff(a, w))]) == ()


def test_a_mean_is_read_for_one_sample_only_on_request():
    context = scope((J, mul(div(ONE, m), over("sum", sub(at("a", i), at("y", i)), i, ONE, m))))
    assert "one_sample" in read(context, diff(J, a)).open_choices
    assert "one_sample" not in read(context, diff(J, at("a", i))).open_choices
    assert unnamed(one(context, diff(J, a), choices=Choices(one_sample=True)).args[0]) is sub(a, y)


def test_a_written_out_definition_is_found_after_its_name_was_opened():
    _, right = read(scope(NEURON, (z, LINE)), diff(z, w), diff(a, z)).terms
    assert named(z, LINE) in subterms(right.args[0])
