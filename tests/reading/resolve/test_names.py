import pytest

from derive.reading.resolve import names
from derive.terms.build import sym
from tests.reading.resolve.written import i, j


@pytest.mark.parametrize(
    ("helper", "name", "expected"),
    [
        (names.stem, r"\hat{y}_{#}", r"\hat{y}"),
        (names.parent, "x_{#}^{(#)}", "x^{(#)}"),
        (names.parent, "A_{#,#}^{[2]}", "A^{[2]}"),
        (names.parent, r"w_{\mathrm{new}}", None),
        (names.family, "x_{#}^{(#)}", "x"),
        (names.twin, r"\hat{\theta}_{#}", r"\hat{\mathbf{\theta}}_{#}"),
        (names.twin, r"\hat{\mathbf{x}}", r"\hat{x}"),
        (names.twin, r"\mathrm{RSS}", r"\mathrm{RSS}"),
        (names.function_name, "f_{#}(#;#)", "f_{#}"),
        (names.is_capital, r"\mathbf{\Sigma}", True),
        (names.is_capital, r"\mathrm{RSS}", False),
    ],
)
def test_helpers(helper, name, expected):
    assert helper(name) == expected


def test_an_index_is_taken_out_of_a_name():
    symbol = sym("x_{#}^{(#)}", j, i)
    assert names.without_index(symbol, i) is sym("x_{#}", j)
    assert names.without_index(symbol, j) is sym("x^{(#)}", i)
