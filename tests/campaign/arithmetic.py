"""Calculations by hand: exact, rounded, and carried on through a named value."""

from decimal import ROUND_HALF_UP, Decimal

from tests.campaign.algebra import a, b, c, exp, ln, sqrt
from tests.campaign.oracle import Claim, mp, value
from tests.campaign.trees import Tree, parts, substitute, symbols, tree, write

EXACT = (a + b, a * b - c, a * (b + c), a**2 - b * c, a - (b - c), a * b * c)
ROUNDED = (
    a / b,
    a / (a + b),
    a * b + c,
    1 / (1 + exp(-(a / b))),
    sqrt(a * b / c),
    a * ln(b / c),
    (a - b) ** 2 / c,
)
SAFETY = 3  # a false result is this many times further off than all rounding could explain


def _decimal(number, places):
    return Decimal(mp.nstr(number, 30)).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def _spread(shape, numbers):
    """How far the result moves if each decimal in it was itself cut short."""
    point = {place.leaf: mp.mpf(str(number)) for place, number in numbers.items()}
    units = {
        place.leaf: 10.0 ** n.as_tuple().exponent for place, n in numbers.items() if n.as_tuple().exponent
    }
    uses = sum(part in numbers for part in parts(shape))
    return uses * sum(
        abs(value(shape, point | {name: point[name] + unit}) - value(shape, point))
        for name, unit in units.items()
    )


def _written(number):
    return -_written(-number) if number < 0 else Tree("number", leaf=f"{abs(number):f}")


def whole_numbers(rng, sound):
    left = substitute(
        rng.choice(EXACT), {place: rng.randint(2, 10 ** rng.randint(1, 4)) for place in (a, b, c)}
    )
    answer = int(value(left, {})) + (0 if sound else rng.choice([-100, -9, -1, 1, 2, 10]))
    typed = rng.random() < 0.5
    line = f"{write(left, typed)} = {write(tree(answer), typed)}"
    return Claim(line if typed else f"${line}$", sound)


def rounded(rng, sound):
    shape, places, typed = rng.choice(ROUNDED), rng.randint(1, 4), rng.random() < 0.5
    numbers = {place: Decimal(rng.randint(11, 999)).scaleb(-rng.choice([0, 0, 1, 2])) for place in (a, b, c)}
    left = substitute(shape, {place: _written(number) for place, number in numbers.items()})
    answer = value(left, {})
    if not sound:
        answer += rng.choice([-1, 1]) * rng.uniform(1, 4) * SAFETY * (10.0**-places + _spread(shape, numbers))
    sign = rng.choice(["=", "≈" if typed else r"\approx"])
    if sign != "=" and not sound and abs(answer / (value(left, {}) or 1) - 1) < 0.2:
        sign = "="  # "about" may well mean within a few percent
    lines = []
    if rng.random() < 0.4:
        names = dict(zip((a, b, c), symbols("u v w"), strict=True))
        lines = [f"{names[place].leaf} = {number:f}" for place, number in numbers.items()]
        left = substitute(shape, names)
    lines.append(f"{write(left, typed)} {sign} {write(_written(_decimal(answer, places)), typed)}")
    return Claim("\n".join(line if typed else f"$${line}$$" for line in lines), sound)
