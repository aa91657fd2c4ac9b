"""Whether a link that fails was understood well enough to be refuted.

Half of the links in a book assert nothing, and many true steps lean on facts that were never read.
So a mismatch is not enough: something must show that the step was read as its author meant it.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import pairwise

from derive.engines.decide import decide, holds_numerically, is_understood
from derive.engines.findings import Holds, Repair
from derive.engines.numbers import is_closed, listed
from derive.engines.optimum import is_spelt_out
from derive.engines.repairs.search import find_repairs
from derive.evaluate.screen import Screen
from derive.reading.definitions import is_opaque, is_value, reached
from derive.reading.readings import REACH, Link, Reading
from derive.reading.resolve import names
from derive.reading.scope import Definition
from derive.terms.claims import Claim
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, subterms

_REVERSED = {"<": ">", "≤": "≥", ">": "<", "≥": "≤"}
MIN_SIZE = 7  # two shorter sides that one edit makes the same are two notations for one thing
REMOTE_LINES = 200  # this far back, and in another section, a name is likely to have been reused
_STRUCTURAL = ("transpose", "order", "index", "limit", "symbol", "function")
_ZERO = 1e-12
_CALCULUS = ("diff", "integral", "antiderivative", "limit")


@dataclass(frozen=True)
class Setting:
    """What the text around a link says of it."""

    excuse: tuple[str, str] | None = None  # why it need not hold: the code and message of a given
    blocked: tuple[str, str] | None = None  # why it cannot be refuted: those of an unknown
    denied: bool = False  # the text calls it false
    asserted: bool = False  # it is claimed for all values
    derived: bool = False  # it goes on from a chain, or follows a word such as "hence"
    hedged: bool = False  # it may be an equation to solve, so only a near miss refutes it
    leans: bool = False  # the text cites a fact that may not have been used
    foreign: bool = False  # the prose is in a language that has no table of cues
    bare: bool = False  # no words stand around it


@dataclass(frozen=True)
class Understanding:
    evidence: str = ""
    repairs: tuple[Repair, ...] = ()
    code: str = ""  # with the message, why there is no evidence
    message: str = ""


def _none(code: str, message: str) -> Understanding:
    return Understanding(code=code, message=message)


def understanding(link: Link, reading: Reading, setting: Setting) -> Understanding:
    claim, resolved = reading.claim, reading.resolved
    if resolved.unlinked:
        loose = listed(symbol.name for symbol in resolved.unlinked)
        return _none(
            "undefined-quantity", f"the text does not say how {loose} depends on the rest; define it"
        )
    if any(is_value(found) and found.section < link.scope.section for found in resolved.used):
        return _none(
            "earlier-value", "it fails at a value from an earlier section, which may no longer apply"
        )
    if any(_is_remote(link, found) for found in resolved.used):
        return _none(
            "earlier-value", "it fails under a definition from long before, which may no longer apply"
        )
    if any(
        symbol.args and symbol.name == found.head.name and found.parameters
        for found in resolved.used
        for symbol in free_symbols(claim.left, claim.right)
    ):
        return _none("not-an-identity", "it rests on more steps of a recurrence than were followed")
    doubtful = any(found.doubtful for found in resolved.used)
    far = _reaches_far(link, resolved.used)
    if is_closed(claim.left, claim.right):
        if doubtful or (setting.leans and not link.is_plain_arithmetic and not setting.derived):
            return _none("doubtful-value", "it fails at a value that is itself in doubt")
        return Understanding("it is plain arithmetic", find_repairs(claim))
    if is_understood(claim) and not doubtful and "mean-of-power" not in link.doubts:
        repairs = find_repairs(claim)
        # Deep in a book, a factorisation that nothing derives is the model's assumption.
        stated = far or (not setting.derived and link.is_far(0))
        if (repairs and repairs[0].small) or not (
            stated or any(d.head.op == "sym" and d.head.args for d in resolved.used)
        ):
            return Understanding(
                "the stated laws fix both sides, or they speak of the same variables", repairs
            )
    if is_spelt_out(claim) and not (doubtful or resolved.guessed or setting.leans):
        return Understanding("it works out the optimum of an objective that is given in full")
    counts = _counts(claim.left) | _counts(claim.right)
    left, right = _mentions(claim.left) - counts, _mentions(claim.right) - counts
    # "x_t = 1 for all t" says what a family is.
    sets_family = (
        not right and any(s.args for s in free_symbols(claim.left)) and not contains(claim.left, "sum")
    )
    if setting.asserted and not (
        sets_family or doubtful or far or _has_unknown_function(claim) or resolved.guessed
    ):
        return Understanding("the text claims it for all values", find_repairs(claim))
    if not (left <= right or right <= left):
        loose = listed(sorted(name.replace("#", "·") for name in left ^ right)[:4])
        return _none("unrelated-symbols", f"nothing that was read ties {loose} to the other side")
    if claim.sign in _REVERSED:
        return _inequality(claim, setting, left == right)
    repairs = find_repairs(claim)
    if repairs and repairs[0].small and _is_credible(repairs[0], link, reading, setting):
        return Understanding("one small edit makes it true", repairs)
    opaque = _has_unknown_function(claim) and not (left == right and contains(link.right, "limit"))
    if index := _unbound_index(link):
        return _none("unbound-index", f"nothing binds the index {index} on one side")
    if not (doubtful or resolved.guessed or setting.leans or opaque or far):
        setting = replace(setting, derived=setting.derived or bool(resolved.used))
        if evidence := _closed_world(link, claim, setting, left, right):
            return Understanding(evidence, repairs)
    return _none(
        "not-an-identity", "it does not hold for all values; say what it assumes, or that it is to be solved"
    )


def _reaches_far(link: Link, used: tuple[Definition, ...]) -> bool:
    """A derivative through an unbroken run of definitions is one passage, however long."""
    stated = [found for found in used if found.line]
    if contains(link.left, "diff") and all(found.section == link.scope.section for found in stated):
        lines = sorted([link.line, *(found.line for found in stated)])
        return any(later - earlier > REACH for earlier, later in pairwise(lines))
    return any(link.is_far(found.line) for found in stated)


def _is_remote(link: Link, found: Definition) -> bool:
    return bool(found.line) and found.section < link.scope.section and link.line - found.line > REMOTE_LINES


def _mentions(side: Term) -> frozenset[str]:
    """The names that a side depends on, less those that only count."""
    calls = {part.name for part in subterms(side) if part.op == "call" and not operator_of(part)}
    return free_names(side) - _counts(side) | calls


def _counts(side: Term) -> frozenset[str]:
    """The names in sizes, limits and indices."""
    parts = list(subterms(side))
    counting = [size for part in parts for size in part.shape]
    counting += [limit for part in parts if part.op in ("sum", "prod") for limit in part.args[2:]]
    counting += [index for part in parts if part.op == "sym" for index in part.args]
    counting += [index for part in parts if part.op == "entry" for index in part.args[1:]]
    return frozenset().union(*map(free_names, counting))


def _unbound_index(link: Link) -> str:
    """An index that a sum of the link binds, and that also stands free on one side alone."""
    bound = [part.args[1].name for part in subterms(link.left, link.right) if part.op in ("sum", "prod")]
    loose = free_names(link.left) ^ free_names(link.right)
    alone = link.left.op in ("sym", "call") or not free_names(link.left) or not free_names(link.right)
    return next((name for name in bound if name in loose and not alone), "")


def _has_unknown_function(claim: Claim) -> bool:
    return any(part.op == "call" and is_opaque(part) for part in subterms(claim.left, claim.right))


def _is_credible(repair: Repair, link: Link, reading: Reading, setting: Setting) -> bool:
    """An edit that swaps one quantity for another may only be a substitution that we did not see."""
    whole = reading.claim.right if repair.side else reading.claim.left
    lost = (_mentions(repair.old) & _mentions(whole)) - _mentions(repair.mended)
    other = _mentions(reading.claim.left if repair.side else reading.claim.right)
    gained = _mentions(repair.mended) - _mentions(whole)
    if lost - other or (gained and setting.leans):
        return False
    if repair.kind != "sign" and setting.leans and any(found.doubtful for found in reading.resolved.used):
        return False
    if repair.kind == "index" and any(
        i.args and i.op == "sym" for p in subterms(repair.old, repair.new) for i in p.args if p.op == "sym"
    ):
        return False  # `f_{x_i}` against `f_i` is a matter of notation
    if repair.old.op == "named" and repair.old.args[0].op == "call" and repair.kind == "symbol":
        return False  # a function's definition in place of its name
    if (
        repair.mended in (reading.claim.left, reading.claim.right)
        and len(list(subterms(repair.mended))) < MIN_SIZE
    ):
        return False
    functions = [
        {part.name for part in subterms(side) if part.op == "call"}
        for side in (reading.claim.left, reading.claim.right)
    ]
    if functions[0] != functions[1] and not all(functions) and repair.kind != "sign":
        return False
    if reading.resolved.guessed and _may_undo_a_guess(reading.claim, repair):
        return False
    return repair.kind == "sign" or not _vanishes(reading.claim, repair)


def _may_undo_a_guess(claim: Claim, repair: Repair) -> bool:
    """Where shapes or ranges were guessed, an edit to those may mend our reading and not the text."""
    changed = free_names(repair.old) ^ free_names(repair.new)
    counts = changed - _mentions(claim.left) - _mentions(claim.right)
    return repair.kind in _STRUCTURAL or bool(counts)


def _vanishes(claim: Claim, repair: Repair) -> bool:
    """An edit that makes a side zero fits any other side that happens to be."""
    values = [entry for entries in Screen(claim).values(repair.mended) for entry in entries or ()]
    return not any(abs(value) > _ZERO for value in values)


def _inequality(claim: Claim, setting: Setting, same_symbols: bool) -> Understanding:
    if (
        setting.derived
        and same_symbols
        and not setting.leans
        and not _has_unknown_function(claim)
        and holds_numerically(replace(claim, sign=_REVERSED[claim.sign]))
    ):
        return Understanding("it holds the other way round")
    return _none("not-an-identity", "it does not hold for all values; say where it is meant to")


def _closed_world(
    link: Link, claim: Claim, setting: Setting, left: frozenset[str], right: frozenset[str]
) -> str:
    worked_out = contains(link.left, *_CALCULUS, "prime")
    if (
        any(_is_tied(equation.left, equation.right, left | right) for equation in link.equations[:2])
        and not worked_out
    ):
        return ""
    if not right or not left:
        return _against_a_number(link, claim, setting, varying=claim.left if left else claim.right)
    if worked_out and right <= left:
        return "every symbol in it is defined, and it works out a derivative, integral or limit"
    if link.left.op == link.right.op == "sym" or (left == right and not _is_described(link, claim)):
        return ""
    # One scalar equation may fix one unknown, but not a matrix.
    many_unknowns = len(left) > 1 or (not claim.left.shape and contains(claim.left, "det", "trace"))
    if left == right and (setting.derived or (setting.bare and many_unknowns)):
        return "both sides speak of the same symbols, and nothing nearby ties them"
    if left == right and setting.bare and never_equal(claim):
        return "it holds for no value at all"
    return ""


def _is_described(link: Link, claim: Claim) -> bool:
    """Families and matrices of which nothing is said are the ones that carry unstated constraints."""
    scope = link.scope
    said = {names.family(name) for name in (*scope.domains, *scope.declarations, *scope.ranges)}
    arrays = [symbol for symbol in free_symbols(claim.left, claim.right) if symbol.shape or symbol.args]
    return all(names.family(symbol.name) in said for symbol in arrays) or bool(
        link.scope.definitions and link.left.op == "sym"
    )


def _is_tied(first: Term, second: Term, mentioned: frozenset[str]) -> bool:
    own = {symbol.name for symbol in free_symbols(first, second)}
    return bool(own & mentioned) and len(own - mentioned) <= 1


def _against_a_number(link: Link, claim: Claim, setting: Setting, varying: Term) -> str:
    """`f = 3` is most often an equation, or has numbers put in that we did not see."""
    values = [entries for entries in Screen(claim).values(varying) if entries]
    if (
        len(values) > 1
        and not contains(varying, "eq", "cases")
        and all(all(map(math.isclose, entries, values[0])) for entries in values)
    ):
        return "one side is a constant, and the other is a different one"
    if not _mentions(varying) and (setting.derived or contains(link.left, "sum", "prod")):
        return "both sides depend on nothing but their limits"
    written = [
        definition for part, definition in reached(link.scope, link.left) if part in subterms(link.left)
    ]
    if len(written) > 1 and all(written) and not contains(link.left, "diff") and never_equal(claim):
        return "every symbol in it is defined, and it holds for no value at all"
    return ""


def never_equal(claim: Claim) -> bool:
    """Whether one side is above the other everywhere."""
    if claim.left.shape or claim.right.shape:
        return False
    return any(isinstance(decide(replace(claim, sign=sign)), Holds) for sign in "<>")
