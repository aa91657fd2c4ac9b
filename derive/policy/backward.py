"""A backward pass: one gradient of a loss that has no formula, in terms of the gradients further on.

The loss is read as an unspecified function of the last quantities that it is differentiated by. A line
that is meant for every loss must hold for that one.
"""

from __future__ import annotations

from derive.reading.links import Link
from derive.reading.readings import Reading
from derive.reading.resolve.names import family
from derive.terms.term import Term
from derive.terms.walk import contains, label_of, subterms

_LINEAR_IN_FIRST = ("neg", "div", "transpose", "trace", "entry", "sum", "tabulate")


def is_backward_pass(link: Link, reading: Reading) -> bool:
    """Whether the loss is all that is unspecified, and each gradient on the right leads back to the left."""
    claim, losses = reading.claim, {symbol.name for symbol in reading.resolved.unlinked}
    if len(losses) != 1 or link.sign != "=":
        return False
    if contains(claim.left, "floor", "ceil", "sign"):
        return False  # such a layer has no slope, so authors give it one
    (loss,) = losses
    if not (_is_linear(claim.left, loss) and _is_linear(claim.right, loss)):
        return False  # it brings in what only some particular loss would give, such as a penalty
    left, right = _variables(claim.left, loss), _variables(claim.right, loss)
    sought = set(map(_name, left))

    def follows(variable: Term) -> bool:
        if _name(variable) in sought:  # in a first link, it may be only one share of the gradient
            return not link.is_first
        return not sought.isdisjoint(map(_name, subterms(variable)))

    # A first link with several gradients on its left may be a differential equation.
    return "" not in sought and (len(left) == 1 or not link.is_first) and all(map(follows, right))


def _name(quantity: Term) -> str:
    quantity = label_of(quantity.args[0] if quantity.op == "entry" else quantity)
    return family(quantity.name) if quantity.op == "sym" else ""


def _is_gradient(term: Term, loss: str) -> bool:
    return term.op == "diff" and label_of(term.args[0]).name == loss


def _variables(side: Term, loss: str) -> list[Term]:
    return [part.args[1] for part in subterms(side) if _is_gradient(part, loss)]


def _is_linear(term: Term, loss: str) -> bool:
    """Whether each of its terms has a gradient of the loss as a factor."""
    holding: set[Term] = set()
    for part in sorted(subterms(term), key=lambda part: part.depth):
        inside = [arg in holding for arg in part.args]
        if (
            _is_gradient(part, loss)
            or (part.op == "add" and all(inside))
            or (part.op in ("mul", "matmul", "named") and any(inside))
            or (part.op in _LINEAR_IN_FIRST and inside[0])
        ):
            holding.add(part)
    return term in holding
