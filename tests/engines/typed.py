"""Terms and claims from Python syntax, so that these tests do not depend on the reader.

A, B and C are n × n, X is m × n, u, v and w have n entries, and t has m. `x[i]` is a family.
"""

import ast
import re
from decimal import Decimal
from fractions import Fraction

from derive.terms import build
from derive.terms.build import ONE, apply, num, sym
from derive.terms.claims import Assumptions, Claim

N, M = sym("n"), sym("m")
SHAPES = {**dict.fromkeys("ABC", (N, N)), "X": (M, N), **dict.fromkeys("uvw", (N, ONE)), "t": (M, ONE)}
CONSTANTS = {"pi": build.PI, "e": build.E, "I": build.identity(N)}
COMPARISONS = {ast.Eq: "=", ast.NotEq: "≠", ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥"}
CALLS = {
    "D": build.diff,
    "Int": build.antiderivative,
    "Sum": lambda *args: build.over("sum", *args),
    "inv": build.inverse,
    "det": build.det,
    "tr": build.trace,
    "log": build.log,
    "named": build.named,
    "carried": build.carried,
    "percent": lambda value: build.div(value, num(100), "%"),
    "f": lambda value: build.call("f(#)", value),
    "E": lambda value: build.call(r"\mathbb{E}(#)", value),
    "Var": lambda value: build.call(r"\mathrm{Var}(#)", value),
    "P": lambda *values: build.call("p(#|#)" if values[1:] else "p(#)", *values),
    "Integral": lambda *args: build.over("integral", *args),
    "O": lambda value: build.call("O(#)", value),
}


def term(text):
    text = text.strip().replace("^", "**")
    return _built(ast.parse(text, mode="eval").body, text)


def claim(text, rounded="", varying="", **domains):
    left, sign, right = re.split(r" ([=≈≠<≤>≥∝]) ", text)
    worked_out = frozenset(map(term, rounded.split()))
    return Claim(term(left), sign, term(right), Assumptions(domains), worked_out, tuple(map(term, varying)))


def _built(node, text):
    match node:
        case ast.Constant():
            written = Decimal(ast.get_source_segment(text, node))
            unit = Fraction(10) ** written.as_tuple().exponent if isinstance(node.value, float) else 0
            return num(Fraction(written), Fraction(unit))
        case ast.Name(id=name):
            return CONSTANTS.get(name) or sym(name, shape=SHAPES.get(name, ()))
        case ast.Subscript():
            return sym(node.value.id + "_{#}", _built(node.slice, text))
        case ast.Attribute():
            return build.transpose(_built(node.value, text), "T")
        case ast.UnaryOp():
            return build.neg(_built(node.operand, text))
        case ast.List():
            return build.matrix([[_built(part, text) for part in row.elts] for row in node.elts])
        case ast.Compare():
            sign = COMPARISONS[type(node.ops[0])]
            return build.compare(_built(node.left, text), sign, _built(node.comparators[0], text))
        case ast.BoolOp():
            return apply(type(node.op).__name__.lower(), *(_built(part, text) for part in node.values))
        case ast.Call():
            args = [_built(arg, text) for arg in node.args]
            return CALLS[node.func.id](*args) if node.func.id in CALLS else apply(node.func.id, *args)
    left, right = _built(node.left, text), _built(node.right, text)
    match node.op:
        case ast.Div():
            return build.div(left, right)
        case ast.Pow():
            return build.power(left, right)
        case ast.Sub():
            right = build.neg(right)
    op = {ast.Mult: "mul", ast.MatMult: "matmul"}.get(type(node.op), "add")
    return getattr(build, op)(*(left.args if left.op == op else (left,)), right)
