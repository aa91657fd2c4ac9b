from derive.reading.resolve.sizes import Sizes
from derive.terms.build import add
from tests.reading.resolve.written import n


def test_no_size_becomes_a_part_of_itself():
    sizes = Sizes()
    rows, columns = sizes.new("rows"), sizes.new("columns")
    assert sizes.join(rows, add(columns, n))
    assert not sizes.join(columns, add(rows, n))
    assert sizes.find(columns) is columns
