import pytest

from derive.documents.code import unfenced_code

# A line of code starts with "!".
LISTINGS = [
    "!def f(x):\n!    y = 2 * x\n\n!    return y\nso y = 2x",
    "!# set up\n!total = 0\n!for k in range(9):\n!    total += k\n\n!step=1 loss=0.5\n\nq = 1/2 = 0.5",
    "!>>> f(2)\n!0.25\n\n1/4 = 0.25",
    "!print(p)\n\nOutput:\n!p = 0.3\n\np = 0.3",
    "v = A @ u - b\nq = np.exp(v) / np.sum(np.exp(v))",
    "if y = 1:\n    L = -log(p)",
    "for x in [0, 1]:\n    f(x) = x",
    "return on investment = 5/100\nimport duty is 3%",
    "a = 2^3\n!assert a == 8",
]


@pytest.mark.parametrize("listing", LISTINGS)
def test_code_is_told_from_maths(listing):
    lines = listing.split("\n")
    assert unfenced_code([line.lstrip("!") for line in lines]) == [line.startswith("!") for line in lines]
