"""Arrays with more than two axes. The prover knows none, so only their entries reach it."""

from __future__ import annotations

from collections.abc import Sequence

from derive.reading.resolve import names
from derive.reading.resolve.matching import STEPS_PER_TERM, whole_number
from derive.reading.resolve.record import Refusal
from derive.reading.resolve.sizes import Clash, Sizes
from derive.reading.scope import ALL
from derive.terms import build
from derive.terms.functions import FUNCTIONS
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.work import spend

# Bars may be a norm, and `max` of one array its largest entry.
_BY_ENTRIES = frozenset({*FUNCTIONS, "add", "neg", "mul", "div", "pow", "log"}) - {"abs"}


def is_tensor(term: Term) -> bool:
    return len(term.shape) > 2


def unsupported() -> Refusal:
    return Refusal("unsupported", "an array with more than two axes is compared only entry by entry")


def combined(sizes: Sizes, term: Term, args: Sequence[Term]) -> Term:
    """The written op on typed arguments, of which some have many axes."""
    first, *others = (arg for arg in args if arg.shape)
    is_product = term.op == "mul" and others and term.name != "⊙"
    if is_product or not (term.op in _BY_ENTRIES or (term.op in ("max", "min") and len(args) > 1)):
        raise unsupported()
    for other in others:
        if len(first.shape) != len(other.shape) or build.ONE in first.shape + other.shape:
            if first.shape != other.shape:
                raise unsupported()  # it may broadcast
        elif not sizes.join_shapes(first, other):
            raise Clash("add" if term.op == "add" else "combine", first, other)
    return build.apply(term.op, *args, spelling=term.name)


def entry(tensor: Term, indices: Sequence[Term]) -> Term:
    """The scalar that has an entry of each array in that array's place."""
    if len(indices) != len(tensor.shape) or ALL in indices:
        raise unsupported()
    for place, size in zip(map(whole_number, indices), map(whole_number, tensor.shape), strict=True):
        if place is not None and size is not None and place > size:
            raise Refusal("no-such-entry", f"there is no entry {place} among {size}")
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part.shape and part not in done:
            spend(STEPS_PER_TERM)
            if part.op == "sym":
                below = part.name.indices_below
                name = names.with_subscript(part.name, len(indices))
                done[part] = build.sym(name, *part.args[:below], *indices, *part.args[below:])
            elif part.op == "named":
                done[part] = visit(part.args[1])
            elif part.op == "call":
                raise unsupported()
            else:
                done[part] = Term(part.op, tuple([visit(arg) for arg in part.args]), part.name)
        return done.get(part, part)

    return visit(tensor)


def at_any_entry(sides: Sequence[Term]) -> list[Term]:
    """Sides of one shape are related as their entries are, at indices that nothing else mentions."""
    axes = max(len(side.shape) for side in sides)
    indices = [build.sym(Name.of(r"\imath", primes=axis + 1)) for axis in range(axes)]
    return [entry(side, indices) if is_tensor(side) else side for side in sides]
