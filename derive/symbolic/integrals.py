"""Definite integrals: by linearity, from a small table, and otherwise as atoms."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from derive.symbolic.binders import Variables, bind_linear, endless, infinity
from derive.symbolic.closed_forms import MAX_DEGREE
from derive.symbolic.exponentials import exp, ln, raise_to, square_root
from derive.symbolic.quotients import divide, power, reduced
from derive.symbolic.ring import Atom, Poly, Undefined, within
from derive.symbolic.signs import nonzero, not_negative, positive, signs
from derive.symbolic.spans import ABOVE, BELOW
from derive.symbolic.special import atan, cos, erf, gamma, pi, sin
from derive.symbolic.steps import HALF, side
from derive.symbolic.substitution import index, opened, put
from derive.symbolic.sums import split, summed


def integrated(body: Poly, variables: Variables) -> Poly:
    ring, (variable,) = body.ring, variables
    if variable.args[0] == variable.args[1]:
        return ring.zero
    parts = []
    for monomial, scale in reduced(body).terms.items():
        outside, inside = split(monomial, variables)
        parts.append(Poly(ring, {outside: scale}) * _of_monomial(Poly(ring, {inside: 1}), variable))
    return ring.sum(parts)


def _of_monomial(part: Poly, variable: Atom) -> Poly:
    for row in _TABLE:
        with suppress(Undefined):
            if (result := row(part, variable)) is not None:
                return result
    if variable not in part.free:
        raise Undefined
    return bind_linear("integral", part, (variable,), integrated)


def _between(variable: Atom, at: Callable[[Poly], Poly], far: Callable[[int], Poly] | None = None) -> Poly:
    """An antiderivative from one limit to the other; `far` gives its value at infinity of either sign."""
    values = []
    for end in variable.args:
        direction = (end == infinity(end.ring)) - (end == -infinity(end.ring))
        if direction and far is None:
            raise Undefined
        values.append(far(direction) if direction and far else at(end))
    return values[1] - values[0]


def _inside_sum(part: Poly, variable: Atom) -> Poly | None:
    for atom in part.atoms():
        finite = not any(endless(inner) or variable in inner.free for inner in atom.bound)
        if atom.op == "sum" and finite and 1 in (groups := part.by_power(atom)):
            body, indices = opened(atom, {}, afresh=True)
            return summed(integrated(body * groups[1], (variable,)), indices)
    return None


def _at_kink(part: Poly, variable: Atom) -> Poly | None:
    """Cut the range where a side changes. Single points add nothing."""
    for atom in [atom for atom in _kinks(part) if variable in atom.free]:
        line = atom.args[0].polynomial_in(variable, 1)
        if line is None or not nonzero(line[1]):
            continue
        (low, high), kink, far = variable.args, divide(-line[0], line[1]), infinity(part.ring)
        if (low == -far or not_negative(kink - low)) and (high == far or not_negative(high - kink)):
            pieces = [index(len(part.ring.known), *ends, whole=False) for ends in ((low, kink), (kink, high))]
            bodies = [put(part, {variable: part.ring.of(piece)}) for piece in pieces]
            if any(len(_kinks(body)) >= len(_kinks(part)) for body in bodies):
                return None
            return part.ring.sum(
                integrated(body, (piece,)) for body, piece in zip(bodies, pieces, strict=True)
            )
    return None


def _kinks(part: Poly) -> list[Atom]:
    return [atom for atom in within(part) if atom.op in ("side", "nil")]


def _gaussian(part: Poly, variable: Atom) -> Poly | None:
    """x^n exp(b x - a x²), where a and b may be 0, by parts."""
    ring, ((degree, rest),) = part.ring, part.by_power(variable).items()
    if degree not in range(MAX_DEGREE + 1) or any(atom.op != "exp" for atom in rest.atoms()):
        return None
    exponent = ln(rest).polynomial_in(variable, 2)
    if exponent is None:
        return None
    a, b = -exponent[2], exponent[1]
    if not a and not b:
        return _between(variable, lambda x: x ** (int(degree) + 1) * Fraction(1, degree + 1))
    if a and not (signs(a) & ABOVE if endless(variable) else positive(a)):
        return None

    def far(direction: int) -> Poly:
        if not a and not signs(b * direction) & BELOW:
            raise Undefined
        return ring.zero

    def edge(k: int) -> Poly:
        return _between(variable, lambda x: x**k * put(rest, {variable: x}), far)

    if not a:
        result = ring.zero
        for k in range(int(degree) + 1):
            result = divide(edge(k) - result * k, b)
        return result
    root, centre = square_root(a), divide(b, a * 2)
    mass = _between(variable, lambda x: erf(root * (x - centre)), ring.number)
    before, result = ring.zero, divide(square_root(pi(ring)), root * 2) * exp(a * centre**2) * mass
    for k in range(int(degree)):
        before, result = result, divide(before * k + b * result - edge(k), a * 2)
    return result


class _Powers(NamedTuple):
    """A monomial as `sign` times powers of the absolute values of lines, times exp(rest)."""

    sign: Poly
    lines: dict[Poly, Poly]
    rest: Poly


def _powers(part: Poly, variable: Atom) -> _Powers | None:
    sign, rest, lines = side(part), ln(part), {}
    for atom in rest.atoms():
        if atom.op == "ln" and variable in atom.free:
            groups = rest.by_power(atom)
            line = atom.args[0].polynomial_in(variable, 1)
            if (
                not groups.keys() <= {0, 1}
                or variable in groups[1].free
                or not line
                or not nonzero(atom.args[0])
            ):
                return None
            lines[atom.args[0] * side(atom.args[0])], rest = groups[1], groups.get(0, part.ring.zero)
    return None if variable in sign.free else _Powers(sign, lines, rest)


def _euler(part: Poly, variable: Atom) -> Poly | None:
    """A power of a line, and the gamma and beta integrals."""
    ring, found = part.ring, _powers(part, variable)
    if found is None:
        return None
    x, (sign, lines, rest) = ring.of(variable), found
    if not rest and len(lines) == 1:
        ((line, exponent),) = lines.items()
        return sign * _power_of_line(line, exponent + 1, variable)
    first, second = lines.pop(x, ring.zero) + 1, lines.pop(1 - x, ring.zero) + 1
    if lines or not signs(first) & signs(second) & ABOVE:
        return None
    if variable.args == (ring.zero, ring.one) and not rest:
        return sign * gamma(first) * gamma(second) * gamma(first + second, -1)
    if (
        variable.args == (ring.zero, infinity(ring))
        and second == ring.one
        and len(groups := rest.by_power(variable)) == 1
    ):
        ((degree, rate),) = groups.items()
        if degree and variable not in rate.free and signs(rate) & BELOW and degree > 0:
            shape = first * Fraction(1, degree)
            return sign * gamma(shape) * exp(-shape * ln(rate)) * Fraction(1, degree)
    return None


def _power_of_line(line: Poly, exponent: Poly, variable: Atom) -> Poly:
    """The integral of line^(exponent - 1), where the line is positive inside the range."""
    slope = line.by_power(variable)[1]
    if not exponent:
        return divide(_between(variable, lambda x: ln(put(line, {variable: x}))), slope)

    def vanishing(wanted: int) -> Poly:
        if not signs(exponent) & wanted:
            raise Undefined
        return line.ring.zero

    def at(x: Poly) -> Poly:
        return raise_to(value, exponent) if (value := put(line, {variable: x})) else vanishing(ABOVE)

    return divide(_between(variable, at, lambda _: vanishing(BELOW)), exponent * slope)


def _logarithm(part: Poly, variable: Atom) -> Poly | None:
    """x^n ln x."""
    ring, ((degree, rest),) = part.ring, part.by_power(variable).items()
    if rest != ln(ring.of(variable)) or degree not in range(MAX_DEGREE + 1):
        return None
    share = Fraction(1, degree + 1)
    return _between(variable, lambda x: x ** (int(degree) + 1) * (ln(x) - share) * share if x else x)


def _arctangent(part: Poly, variable: Atom) -> Poly | None:
    """A line over a quadratic with no real root."""
    ring, ((degree, rest),) = part.ring, part.by_power(variable).items()
    if degree not in (0, 1) or any(atom.op != "base" for atom in rest.atoms()):
        return None
    bottom = power(rest, -1)
    quadratic = bottom.polynomial_in(variable, 2)
    if quadratic is None or not positive(gap := quadratic[0] * quadratic[2] * 4 - quadratic[1] ** 2):
        return None
    (_, b, a), root = quadratic, square_root(gap)
    turned = _between(
        variable, lambda x: atan(divide(a * x * 2 + b, root)), lambda way: pi(ring) * side(a) * way * HALF
    )
    plain = divide(turned * 2, root)
    return (
        divide(_between(variable, lambda x: ln(put(bottom, {variable: x}))) - b * plain, a * 2)
        if degree
        else plain
    )


def _wave(part: Poly, variable: Atom) -> Poly | None:
    """sin^n, sin^n cos, and x^n times a sine or a cosine, of an angle in proportion to x."""
    ring, (monomial,) = part.ring, part.terms
    powers = {atom.op: int(e) for atom, e in monomial}
    angles = {atom.args[0] for atom, _ in monomial if atom != variable and atom.args}
    if (
        len(angles) != 1
        or not powers.keys() <= {"sin", "cos", "index"}
        or len(powers) < len(monomial)
        or min(powers.values()) < 0
    ):
        return None
    (angle,) = angles
    if variable in (rate := divide(angle, ring.of(variable))).free or (
        "index" in powers and variable not in part.atoms()
    ):
        return None
    degree, sines, cosines = (powers.get(op, 0) for op in ("index", "sin", "cos"))
    x, sine, cosine = ring.of(variable), sin(angle), cos(angle)
    if degree and sines + cosines > 1:
        return None
    # Each row is an antiderivative up to the integral of something simpler.
    if degree:
        inner = divide(sine if cosines else -cosine, rate)
        known, left = x**degree * inner, x ** (degree - 1) * inner * -degree
    elif cosines:
        known, left = divide(sine ** (sines + 1), rate * (sines + 1)), ring.zero
    else:
        known = divide(-(sine ** (sines - 1)) * cosine, rate * sines)
        left = sine ** max(sines - 2, 0) * Fraction(sines - 1, sines)
    return _between(variable, lambda end: put(known, {variable: end})) + integrated(left, (variable,))


_TABLE = (_gaussian, _inside_sum, _at_kink, _euler, _logarithm, _arctangent, _wave)
