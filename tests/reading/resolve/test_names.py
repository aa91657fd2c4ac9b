import pytest

from derive.reading.resolve import names
from derive.terms.build import sym
from derive.terms.names import Name
from tests.reading.resolve.written import i, j


@pytest.mark.parametrize(
    ("helper", "name", "expected"),
    [
        (lambda name: Name(name).stem, r"\hat{y}_{#}", r"\hat{y}"),
        (names.parent, "x_{#}^{(#)}", "x^{(#)}"),
        (names.parent, "A_{#,#}^{[2]}", "A^{[2]}"),
        (names.parent, r"w_{\mathrm{new}}", None),
        (names.family, "x_{#}^{(#)}", "x"),
        (names.twin, r"\hat{\theta}_{#}", r"\hat{\mathbf{\theta}}_{#}"),
        (names.twin, r"\hat{\mathbf{x}}", r"\hat{x}"),
        (names.twin, r"\mathrm{RSS}", r"\mathrm{RSS}"),
        (lambda name: Name(name).head, "f_{#}(#;#)", "f_{#}"),
        (lambda name: Name(name).is_capital, r"\mathbf{\Sigma}", True),
        (lambda name: Name(name).is_capital, r"\mathrm{RSS}", False),
    ],
)
def test_helpers(helper, name, expected):
    assert helper(name) == expected


def test_an_index_is_taken_out_of_a_name():
    symbol = sym("x_{#}^{(#)}", j, i)
    assert names.without_index(symbol, i) is sym("x_{#}", j)
    assert names.without_index(symbol, j) is sym("x^{(#)}", i)
