"""The independences that a model states by how it factors, as in `p(x, y|c) = p(x|c) p(y|c)`."""

from __future__ import annotations

from typing import NamedTuple

from derive.terms.probability import group, is_capital, law, operator_of
from derive.terms.term import Term
from derive.terms.walk import label_of


class _Factor(NamedTuple):
    own: tuple[Term, ...]
    given: tuple[Term, ...]


def independences_in(head: Term, value: Term) -> list[Term]:
    """Each factor is independent of what came before it, given what stands after its bar."""
    body = value.args[1] if value.op == "named" else value
    parts = [label_of(part) for part in (head, *(body.args if body.op == "mul" else (body,)))]
    factors = [found for part in parts if (found := _factor(part))]
    if len(factors) < len(parts) or len({part.name.head for part in parts}) > 1:
        return []
    whole, *pending = factors
    if sorted(s.digest for factor in pending for s in factor.own) != sorted(s.digest for s in whole.own):
        return []
    known, laws = list(whole.given), []
    while pending:
        ready = next((factor for factor in pending if set(factor.given) <= set(known)), None)
        if ready is None:
            return []
        if others := [symbol for symbol in known if symbol not in ready.given]:
            laws.append(law("independent", group(*ready.given), group(*others), group(*ready.own)))
        pending.remove(ready)
        known += ready.own
    return laws


def _factor(call: Term) -> _Factor | None:
    """Of values only: with events, such a formula mostly says what independence means."""
    found = operator_of(call)
    if (
        not found
        or found.kind != "mass"
        or found.stem != "p"
        or "#" in found.sub
        or set(found.slots) - set("#,|")
    ):
        return None
    if any(arg.op != "sym" or is_capital(arg) or any(i.op != "num" for i in arg.args) for arg in call.args):
        return None
    count = found.slots.partition("|")[0].count("#")
    return _Factor(call.args[:count], call.args[count:])
