"""Two liberties that notes on backpropagation take, both on written terms."""

from __future__ import annotations

from collections.abc import Sequence

from derive.reading.resolve import names
from derive.reading.resolve.matching import parts_of
from derive.reading.scope import Definition, Scope
from derive.terms.build import ONE, div, mul, neg
from derive.terms.functions import FUNCTIONS
from derive.terms.term import Term
from derive.terms.walk import free_names, rewrite

# The letter that names the argument of an activation even where no chain rule is written out.
_PRE_ACTIVATION = "z"


def implied_definitions(scope: Scope, terms: Sequence[Term]) -> tuple[Definition, ...]:
    r"""With `a = σ(wx + b)`, an undefined `z` that a chain rule passes through in `∂a/∂z` is `wx + b`."""
    parts = parts_of(*terms)
    products = [[factor for factor in part.args if factor.op == "diff"] for part in parts if part.op == "mul"]
    chained = {factor for factors in products if len(factors) > 1 for factor in factors}
    found: dict[Term, Definition] = {}
    for part in parts:
        if part.op != "diff":
            continue
        body, variable = part.args
        if (
            variable.op != "sym"
            or body.op != "sym"
            or not (part in chained or variable.name == _PRE_ACTIVATION)
        ):
            continue
        outer = next((one for one in scope.definitions.get(body.name, ()) if one.head is body), None)
        if outer and (argument := _argument(outer.body)) and _is_new(scope, variable, outer.body):
            implied = Definition(
                variable, argument, line=outer.line, section=scope.section, order=outer.order
            )
            found.setdefault(variable, implied)
    return tuple(found.values())


def _argument(body: Term) -> Term | None:
    applied = body.op in FUNCTIONS or body.op in ("call", "softmax")
    return body.args[0] if applied and len(body.args) == 1 and body.args[0].op in ("add", "mul") else None


def _is_new(scope: Scope, variable: Term, body: Term) -> bool:
    """Neither the variable nor its family is defined, or in the body under any definition."""
    wanted = {names.family(variable.name), names.twin(names.family(variable.name))}
    if any(names.family(key) in wanted for key in scope.definitions):
        return False
    seen = set(free_names(body))
    pending = list(seen)
    while pending:
        for definition in scope.definitions.get(pending.pop(), ()):
            pending.extend(new := free_names(definition.body) - seen)
            seen |= new
    return not any(names.family(name) in wanted for name in seen)


def one_sample(body: Term) -> Term:
    """`L(ŷ, y)` for `(1/m) Σ L(ŷ_i, y_i)`. Other factors stay; a sum that is not a mean stays whole."""
    return rewrite(body, lambda part: _sampled(part) if part.op in ("mul", "div") else part)


def _sampled(product: Term) -> Term:
    above: list[Term] = []
    below: list[Term] = []
    negative = _gather(product, above, below)
    for place, factor in enumerate(above):
        if factor.op == "sum" and factor.args[3] in below:
            below.remove(factor.args[3])
            above[place] = _unindexed(*factor.args[:2])
            result = div(mul(*above), mul(*below)) if below else mul(*above)
            return neg(result) if negative else result
    return product


def _unindexed(body: Term, index: Term) -> Term:
    return rewrite(body, lambda t: names.without_index(t, index) if t.op == "sym" and index in t.args else t)


def _gather(term: Term, above: list[Term], below: list[Term]) -> bool:
    """Sort the factors of a product by their side of the bar, and say whether it is negated."""
    if term.op == "neg":
        return not _gather(term.args[0], above, below)
    if term.op == "div":
        return _gather(term.args[0], above, below) != _gather(term.args[1], below, above)
    if term.op == "mul":
        return sum(_gather(factor, above, below) for factor in term.args) % 2 == 1
    if term is not ONE:
        above.append(term)
    return False
