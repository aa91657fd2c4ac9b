import sys

import derive


def test_a_deep_formula_is_checked_and_the_recursion_limit_is_put_back():
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    try:
        (result,) = derive.check_text("For all $x$, $x" + "/2*2" * 550 + " = 2x - x$").results
        assert (result.verdict, sys.getrecursionlimit()) == ("proved", 1000)
    finally:
        sys.setrecursionlimit(before)
