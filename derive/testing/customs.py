"""What the authors of array code leave unsaid: well-known functions, updates in place, and padding."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from inspect import signature

from derive.checker.notes import Formula
from derive.reading.definitions import define, forget
from derive.reading.resolve.batches import FEATURE_MEAN, MODULO
from derive.reading.resolve.matching import offset, rewrite_values, shifted
from derive.reading.resolve.names import family, with_subscript
from derive.reading.resolve.symbols import class_counts
from derive.reading.scope import OPEN, Declaration, Definition, Scope
from derive.terms import build as b
from derive.terms.fold import folded
from derive.terms.functions import FUNCTIONS
from derive.terms.identifiers import python_name
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_symbols, rewrite, substitute, subterms
from derive.testing.indexing import looked_up
from derive.testing.prose import described_statistics, normalised, speaks_of_padding
from derive.testing.results import terms_of

STOPPED = "stop gradient"  # the spelling of a value that no derivative may be taken through
_ORDER = re.compile(r"_\{([pq])\}")  # of a norm
_HALF = b.num(Fraction(1, 2))


def _times(x: Term, y: Term) -> Term:
    return b.mul(x, y, spelling="⊙")


def _statistic(name: str, x: Term) -> Term:
    return b.call(Name.of(name, "mathrm").but(brackets="(#)"), x)


def _rounded(x: Term) -> Term:
    """A half goes to the even side, as in NumPy, PyTorch and JAX."""
    below, above = (b.div(step(x, _HALF), b.TWO) for step in (b.sub, b.add))
    return b.add(b.apply("ceil", below), b.apply("floor", above))


def _total(x: Term) -> Term:
    return Term("total", (x,))


def _mean_of_all(x: Term) -> Term:
    return b.div(_total(x), _total(b.add(b.ONE, b.mul(b.ZERO, x))))


def _cosine(u: Term, v: Term) -> Term:
    return b.div(_total(_times(u, v)), b.apply("sqrt", _times(_total(_times(u, u)), _total(_times(v, v)))))


def _clipped(x: Term, low: int, high: int) -> Term:
    return b.apply("min", b.apply("max", x, b.num(low)), b.num(high))


def _hard_sigmoid(x: Term) -> Term:
    return b.div(_clipped(b.add(x, b.num(3)), 0, 6), b.num(6))


def _elu(x: Term, scale: Term = b.ONE) -> Term:
    return b.add(b.apply("relu", x), _times(scale, b.apply("expm1", b.apply("min", x, b.ZERO))))


def _angle(y: Term, x: Term) -> Term:
    """By the tangent of half the angle, which needs no cases."""
    radius = b.apply("sqrt", b.add(_times(x, x), _times(y, y)))
    return b.mul(b.TWO, b.apply("atan", b.div(y, b.add(radius, x))))


def _remainder(x: Term, modulus: Term) -> Term:
    return b.apply("add", x, b.neg(_times(modulus, b.apply("floor", b.div(x, modulus)))), spelling=MODULO)


# Only those whose libraries agree on them. Names are in lower case, without underscores.
_MEANINGS: dict[str, Callable[..., Term]] = {
    "silu swish": lambda x: _times(x, b.apply("sigmoid", x)),
    "gelu": lambda x: _times(x, b.apply("normcdf", x)),
    "mish": lambda x: _times(x, b.apply("tanh", b.apply("softplus", x))),
    "elu": _elu,
    "leakyrelu prelu": lambda x, slope: b.add(b.apply("relu", x), _times(slope, b.apply("min", x, b.ZERO))),
    "relu6": lambda x: _clipped(x, 0, 6),
    "hardtanh": lambda x: _clipped(x, -1, 1),
    "hardsigmoid": _hard_sigmoid,
    "hardswish hardsilu": lambda x: _times(x, _hard_sigmoid(x)),
    "softsign": lambda x: b.div(x, b.add(b.ONE, b.apply("max", x, b.neg(x)))),
    "logsigmoid": lambda x: b.neg(b.apply("softplus", b.neg(x))),
    "logsoftmax": lambda x: b.apply("ln", Term("softmax", (x,))),
    "lse": lambda x: _statistic("logsumexp", x),
    "rsqrt": lambda x: b.div(b.ONE, b.apply("sqrt", x)),
    "square": lambda x: _times(x, x),
    "round rint": _rounded,
    "atan2 arctan2": _angle,
    "mod": _remainder,
    "sg stopgrad stopgradient detach": lambda x: b.apply("add", x, b.ZERO, spelling=STOPPED),
    "where": lambda test, x, y: b.add(_times(test, x), _times(b.sub(b.ONE, test), y)),
    "kl dkl": lambda p, q: _total(_times(p, b.apply("ln", b.div(p, q)))),
    "cossim cosine cosinesimilarity": _cosine,
    "mse": lambda x, y: _mean_of_all(_times(b.sub(x, y), b.sub(x, y))),
    "mae": lambda x, y: _mean_of_all(b.apply("max", b.sub(x, y), b.sub(y, x))),
}
_FUNCTIONS = {name: meaning for names, meaning in _MEANINGS.items() for name in names.split()}


def _known(name: str, args: Sequence[Term]) -> Term | None:
    if name in FUNCTIONS and len(args) == 1:
        return b.apply(name, *args)
    if name not in _FUNCTIONS:
        return None
    parameters = signature(_FUNCTIONS[name]).parameters.values()
    fits = sum(p.default is p.empty for p in parameters) <= len(args) <= len(parameters)
    return _FUNCTIONS[name](*args) if fits else None


def _as_index(place: Term) -> Term:
    """A remainder keeps its spelling under a floor, where an index has its numbers gathered."""
    return b.apply("floor", place, spelling=MODULO) if place.name == MODULO else place


def _normalised(name: str, x: Term, scope: Scope) -> Term | None:
    """A norm layer with no gain, if the text gives its ε a value and has no gain of its own."""
    epsilon = next((b.sym(k) for k in scope.definitions if python_name(k) == "epsilon"), None)
    if not epsilon or {"gamma", "beta", "g"} & set(map(python_name, scope.declarations)):
        return None
    x = x if name == "rmsnorm" else b.sub(x, _statistic(FEATURE_MEAN, x))
    return b.div(x, b.apply("sqrt", b.add(_statistic(FEATURE_MEAN, _times(x, x)), epsilon)))


def with_known_functions(scope: Scope, term: Term, words: str) -> tuple[Scope, Term]:
    """Those that the text does not define. A sum with no index is of all entries."""
    counts, is_padded = class_counts(scope), speaks_of_padding(words)
    stated = [one for found in scope.definitions.values() for one in found]
    parts = subterms(term, *(one.body for one in stated))
    others = {*(k for one in stated for k in one.head.args), *(k for part in parts for k in bound_by(part))}

    sliced: dict[str, tuple[Declaration, ...]] = {}  # what is sliced is an array

    def spelt_out(part: Term) -> Term:
        if part.op == "sum" and part.args[2] is b.ONE and part.args[3] in counts:
            body, index, _, count = part.args  # it is over all classes, though they are numbered from 0
            is_number = any(index in p.args for p in subterms(body) if p.op in ("add", "mul", "div", "pow"))
            return part if is_number else part.with_args((body, index, b.ZERO, shifted(count, -1)))
        if part.op == "sum" and part.args[1] is OPEN and not any(s.args for s in free_symbols(part)):
            return _total(part.args[0])
        if part.op == "sum":
            return _with_pairs(part if is_padded else _within_array(scope, part), others)
        if part.op == "cases":
            return _without_overlap(part)
        if part.op != "call" or part.name in scope.definitions:
            return part
        name = python_name(part.name.head).lower().replace("_", "")
        name = "cosine" if name in ("sim", "cos") and "cosine" in words.lower() else name
        if entry := looked_up(part.with_args(tuple(map(_as_index, part.args)))):
            if entry.op == "call" and entry.args[0] is (array := part.args[0]):
                sliced[array.name] = (Declaration(array, (OPEN,) * len(entry.args[1:])),)
            return entry
        if "|#" in part.name and len(part.args) == 1 and (order := _ORDER.search(part.name)):
            return Term("norm", (*part.args, b.sym(order[1])))
        if len(part.args) == 1 and name in ("layernorm", "rmsnorm"):
            return _normalised(name, part.args[0], scope) or part
        is_labelled = part.name.subscript and len(part.args) == 1
        return part if is_labelled else _known(name, part.args) or part

    definitions = {
        key: tuple(replace(one, body=rewrite(one.body, spelt_out)) for one in found)
        for key, found in scope.definitions.items()
    }
    term = rewrite(term, spelt_out)
    declarations = {name: found for name, found in sliced.items() if name not in definitions}
    return replace(scope, definitions=definitions, declarations={**declarations, **scope.declarations}), term


def _without_overlap(cases: Term) -> Term:
    """Cases for `x ≤ c` and for `x ≥ c` leave open which holds at c."""
    sides = {test.op: tuple(map(folded, test.args)) for test in cases.args[1::2]}
    if len(cases.args) != 4 or sides.keys() != {"le", "ge"} or sides["le"] != sides["ge"]:
        return cases
    strict = (Term({"le": "lt", "ge": "gt"}[test.op], test.args) for test in cases.args[1::2])
    return b.cases(*zip(cases.args[::2], strict, strict=True))


def _within_array(scope: Scope, total: Term) -> Term:
    """A sum of `x_{i+1} - x_i` with no limits goes as far as both exist."""
    body, index, low, high = total.args
    reaches = [
        (offset(place)[1], size)
        for entry in subterms(body)
        if entry.op == "sym" and entry.args and entry.name not in scope.declarations
        for found in scope.declarations.get(family(entry.name), ())[:1]
        for place, size in zip(entry.args, found.sizes, strict=False)
        if offset(place)[0] is index
    ]
    shifts, sizes = {shift for shift, _ in reaches}, {size for _, size in reaches}
    if (low, high) != (OPEN, OPEN) or len(shifts) < 2 or len(sizes) > 1 or OPEN in sizes:
        return total
    return total.with_args((body, index, b.num(1 - min(shifts)), shifted(sizes.pop(), -max(shifts))))


def _with_pairs(total: Term, others: Collection[Term]) -> Term:
    """A sum over `i < j` or `i ≠ j` runs over both, unless `j` is among the `others` that stay."""
    body, index = total.args[:2]
    test = body.args[1] if body.op == "cases" else body
    if test.op in ("lt", "le", "ne") and test.args[0] is index and (second := test.args[1]) not in others:
        is_index = any(second in symbol.args for symbol in subterms(body) if symbol.op == "sym")
        if is_index and second.op == "sym" and not second.args and second.name > index.name:
            return total.with_args((total, second, *total.args[2:]))
    return total


def with_described(scope: Scope, text: str) -> Scope:
    """With the μ of "where μ is the mean of x", and the equation of "each row of p sums to 1"."""
    for head, statistic, array in described_statistics(text):
        if not any(one.head is head for found in scope.definitions.values() for one in found):
            scope = define(scope, Definition(head, _statistic(statistic, array)))
    for array, axis in normalised(text):
        sizes = scope.declarations[array.name][0].sizes if array.name in scope.declarations else ()
        if len(sizes) > 1 and array.name not in scope.properties:
            indices = [b.sym(Name.of(r"\kappa", primes=k + 1)) for k in range(len(sizes))]
            entry = b.sym(with_subscript(array.name, len(sizes)), *indices)
            total = b.compare(b.over("sum", entry, indices[axis], b.ONE, sizes[axis]), "=", b.ONE)
            scope = replace(scope, conditions=(*scope.conditions, total))
    return scope


def padded(term: Term) -> Term:
    """With 0 for each entry of a window that lies outside its array."""

    def guarded(part: Term) -> Term:
        pairs = zip(part.args[1:], b.axis_sizes(part.args[0]), strict=True) if part.op == "entry" else ()
        for place, size in [(place, size) for place, size in pairs if place.op in ("add", "mul")]:
            inside = Term("and", (b.compare(b.ONE, "≤", place), b.compare(place, "≤", size)))
            part = b.cases((part, inside), (b.ZERO, b.ONE))
        return part

    return rewrite_values(term, guarded)


def after_updates(scope: Scope, earlier: Sequence[Formula], term: Term) -> tuple[Scope, Term]:
    """After `v ← μ v + g`, later lines mean the new `v`."""
    values: dict[Term, Term] = {}
    for head, *_, body in (terms for one in earlier if len(terms := terms_of([one])) > 1):
        if head.op == "sym" and (head in subterms(body) or not values.keys().isdisjoint(subterms(body))):
            values[head] = substitute(body, values)
    updated = [one for head in values for one in scope.definitions.get(head.name, ()) if one.head is head]
    return forget(scope, updated), substitute(term, values)
