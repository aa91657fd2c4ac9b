"""Looking up, adding and forgetting definitions."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from derive.reading.scope import Definition, Scope, key_of
from derive.terms.build import ZERO, sym
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, rewrite, substitute, subterms

CONSTANTS = frozenset({"e", r"\pi"})
# Only the latest few meanings of a name are kept, so that a long document costs no more for each link.
MAX_MEANINGS = 12
MAX_COMMON_PARTS = 6
# Following definitions stops after this many look-ups, of which one in a long family counts for several.
MAX_LOOKUPS, MEANINGS_PER_LOOKUP = 200, 32
_USUAL_VARIABLES = ("x", "t")


@lru_cache(maxsize=1 << 11)
def _unspelled(term: Term) -> Term:
    return rewrite(term, lambda t: t if t.op in ("sym", "call", "const", "num") else Term(t.op, t.args))


def is_same(first: Term, second: Term) -> bool:
    """Whether two written terms differ in their spelling at most."""
    return first is second or (first.op == second.op and _unspelled(first) is _unspelled(second))


def covers(definition: Definition, head: Term) -> bool:
    own = definition.head
    if own is head or len(own.args) != len(head.args):
        return own is head
    return _is_instance(own, definition.parameters, head)


@lru_cache(maxsize=1 << 12)
def _is_instance(general: Term, parameters: tuple[Term, ...], head: Term) -> bool:
    values = {old: new for old, new in zip(general.args, head.args, strict=True) if old in parameters}
    return is_same(substitute(general, values), head)


def meanings(scope: Scope, head: Term) -> list[Definition]:
    """The definitions that give this term a value, the latest first."""
    known = scope.definitions.get(key_of(head), ())
    if head.op == "sym":  # a long family of numbered definitions is searched often
        known = tuple([found for found in known if found.head is head or found.parameters])
    elif head.op == "call" and head.args:
        first = head.args[0]
        known = tuple([d for d in known if d.head.args[0] is first or d.head.args[0].op != "num"])
    return [found for found in known if covers(found, head)]


def define(scope: Scope, definition: Definition) -> Scope:
    key = key_of(definition.head)
    earlier = scope.definitions.get(key, ())
    same = [found for found in earlier if found.head is definition.head]
    kept = tuple(found for found in earlier if found not in same[MAX_MEANINGS - 1 :])
    return replace(scope, definitions={**scope.definitions, key: (definition, *kept)})


def forget(scope: Scope, dropped: list[Definition]) -> Scope:
    if not dropped:
        return scope
    definitions = dict(scope.definitions)
    for key in {key_of(found.head) for found in dropped}:
        definitions[key] = tuple(found for found in definitions[key] if found not in dropped)
    return replace(scope, definitions={key: found for key, found in definitions.items() if found})


def is_function(scope: Scope, name: str) -> bool:
    return any(f"{name}({slots})" in scope.definitions for slots in ("#", "#,#", "#,#,#"))


def is_quantity(scope: Scope, symbol: Term) -> bool:
    return symbol.name in scope.definitions or symbol.name in scope.declarations


def is_event(scope: Scope, symbol: Term) -> bool:
    """Whether it stands in a probability that has been given a value."""
    known = (found for key in ("P(#)", "P(#|#)") for found in scope.definitions.get(key, ()))
    return any(symbol in found.head.args for found in known)


@lru_cache(maxsize=1 << 12)
def is_closed(term: Term) -> bool:
    """Whether a written term is plain arithmetic."""
    return free_names(term) <= CONSTANTS and not any(is_opaque(part) for part in subterms(term))


def is_zero(term: Term) -> bool:
    return term is ZERO or term.name == r"\mathbf{0}"


def is_opaque(term: Term) -> bool:
    return term.op == "call"


def is_value(definition: Definition) -> bool:
    return is_closed(definition.body)


def is_particular(definition: Definition) -> bool:
    """Whether it is a formula that is too long to agree with another by luck."""
    return (
        not is_value(definition)
        and next(islice(subterms(definition.body), MAX_COMMON_PARTS, None), None) is not None
    )


def reached(scope: Scope, term: Term, *, values: bool = False) -> Iterator[tuple[Term, Definition | None]]:
    """Each symbol and call that a term depends on, with its definition if it has one, the nearest first."""
    seen: set[Term] = set()
    pending, lookups = deque([term]), 0
    while pending and lookups < MAX_LOOKUPS:
        body = pending.popleft()
        for part in (*free_symbols(body), *filter(is_opaque, subterms(body))):
            if part in seen or (part.name in CONSTANTS and part.name not in scope.definitions):
                continue
            seen.add(part)
            lookups += 1 + len(scope.definitions.get(part.name, ())) // MEANINGS_PER_LOOKUP
            usable = (d for d in meanings(scope, part) if not d.solved and (values or not is_value(d)))
            yield part, (found := next(usable, None))
            if found:
                pairs = zip(found.head.args, part.args, strict=True)
                arguments = {old: new for old, new in pairs if old in found.parameters and new.depth < 3}
                pending.append(substitute(found.body, arguments))


def variables_of(scope: Scope, term: Term) -> list[Term]:
    """The symbols at the bottom of a term's formulas."""
    return [part for part, definition in reached(scope, term) if part.op == "sym" and not definition]


def sole_variable(scope: Scope, term: Term) -> Term | None:
    """What a prime differentiates by."""
    variables = variables_of(scope, term)
    usual = [sym(name) for name in _USUAL_VARIABLES if sym(name) in variables]
    return variables[0] if len(variables) == 1 else usual[0] if usual else None
