"""The search for one small edit that makes a failing claim hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, groupby, islice

from derive.engines.algebra import holds_numerically
from derive.engines.budget import DIAGNOSIS_STEPS, REPAIR_STEPS
from derive.engines.constants import differentiated
from derive.engines.decide import as_probability
from derive.engines.decimals import figure, is_rounded
from derive.engines.findings import Holds, Repair
from derive.engines.identities import exactly
from derive.engines.numbers import entries, is_closed
from derive.engines.optimum import has_optimum
from derive.engines.repairs.edits import EDITS, Edit, flipped
from derive.engines.repairs.sites import Material, Site, replaced_as_written, sites
from derive.evaluate.screen import Screen
from derive.terms.build import ZERO, matrix, neg, num, rows_of
from derive.terms.claims import Claim
from derive.terms.term import Term
from derive.terms.walk import free_names, subterms
from derive.terms.work import Exhausted, meter, share, spend

# Edits tried on one claim. A typical claim has a few hundred, and the likeliest kinds come first.
MAX_CANDIDATES = 1500
# The later kinds of edit have many candidates each, so all are tried on the right before any on the left.
COMMON_KINDS = 11
# Building an edited side takes about this much work, beside that of screening it.
CANDIDATE_STEPS = 8
# Edits that pass the screen and are then checked properly, and repairs returned.
MAX_CHECKED, MAX_REPAIRS = 8, 3
# Sides with fewer leaves than this between them are too easily made to agree.
MIN_TELLING_WEIGHT = 6
# An edit that adds or removes more than this share of the leaves is no small slip.
MAX_TELLING_SHARE = Fraction(1, 4)
# The most leaves that a defined quantity counts for, however large its definition is.
MAX_DEFINED_WEIGHT = 4
# A whole number or simple fraction that was fitted is believed only if it is this small.
MAX_FITTED, MAX_DENOMINATOR = 10_000, 12
# Arithmetic is screened loosely, as its result may be rounded to two digits.
ROUGH_SHARE = 0.06

Candidate = tuple[int, Site, Term, str]  # the side, the place, what goes there, and the kind of edit


def find_repairs(claim: Claim) -> tuple[Repair, ...]:
    if not (examined := as_probability(claim)):
        return find_ordinary_repairs(claim)
    from derive.engines.repairs.probability import find_mendings

    return find_mendings(claim, examined)


def find_ordinary_repairs(claim: Claim) -> tuple[Repair, ...]:
    """Best first. Each makes the claim hold at many points."""
    slopes = differentiated(claim)
    if claim.sign in "≠∝" or slopes is None or has_optimum(claim):
        return ()
    screen = Screen(slopes)
    closed = is_closed(claim.left, claim.right)
    loosely = claim.sign in "=≈" and closed

    def passes(edited: Claim) -> bool:
        if slopes is not claim:
            edited = differentiated(edited) or slopes
        return _near(screen, edited) if loosely else bool(screen.agrees(edited.left, edited.right))

    def holds(edited: Claim) -> bool:
        if closed or slopes is not claim:
            return holds_numerically(edited)
        return isinstance(exactly(replace(edited, sign=claim.sign.replace("≈", "="))), Holds)

    digits = _right_digits(claim) if loosely else ()
    fitted = _fitted_numbers(claim, screen) if claim.sign == "=" and not closed and slopes is claim else ()
    edits = edits_of(claim, only=("sign",) if digits else ())
    if not loosely and slopes is claim:
        edits = not_ruled_out(claim, screen, edits)
    elif not loosely and slopes.right is claim.right:
        # The slip is likelier in the answer, and each edit under the derivative must be differentiated.
        answers = not_ruled_out(slopes, screen, edits_of(claim, sides=(1,)))
        edits = chain(answers, edits_of(claim, sides=(0,)))
    return search(claim, chain(edits, digits, fitted), passes, holds)


def not_ruled_out(claim: Claim, screen: Screen, edits: Iterable[Candidate]) -> Iterator[Candidate]:
    others = (claim.right, claim.left)
    for side, site, new, kind in edits:
        if new.shape != site.term.shape or not screen.rules_out(new, site.path(), others[side]):
            yield side, site, new, kind


def search(
    claim: Claim,
    candidates: Iterable[Candidate],
    passes: Callable[[Claim], bool],
    holds: Callable[[Claim], bool],
) -> tuple[Repair, ...]:
    """Of each kind of edit, the best that passes a quick screen and then holds, until one of them tells."""
    found: list[Repair] = []
    with suppress(Exhausted), share(min(REPAIR_STEPS, meter().left - DIAGNOSIS_STEPS)):
        for repair in verified(claim, candidates, passes, holds):
            found.append(repair)
            if len(found) == MAX_REPAIRS or repair.small:
                break
    return tuple(sorted(found, key=_rank))


def verified(
    claim: Claim,
    candidates: Iterable[Candidate],
    passes: Callable[[Claim], bool],
    holds: Callable[[Claim], bool],
) -> Iterator[Repair]:
    seen = {(0, claim.left), (1, claim.right)}
    checks = iter(range(MAX_CHECKED))
    for kind, group in groupby(candidates, key=lambda candidate: candidate[3]):
        screened = []
        for side, site, new, _ in group:
            spend(CANDIDATE_STEPS)
            if new.shape == site.term.shape and (side, mended := site.replaced(new)) not in seen:
                seen.add((side, mended))
                if passes(_with_side(claim, side, mended)):
                    repair = Repair(side, site.term, new, mended, kind, small=False)
                    screened.append(replace(repair, small=_tells(claim, repair)))
        for repair, _check in zip(sorted(screened, key=_rank), checks, strict=False):
            if holds(_edited(claim, repair)):
                yield repair
                break


def _edited(claim: Claim, repair: Repair) -> Claim:
    return _with_side(claim, repair.side, repair.mended)


def _with_side(claim: Claim, side: int, mended: Term) -> Claim:
    left, right = (claim.left, mended) if side else (mended, claim.right)
    return Claim(left, claim.sign, right, claim.assumptions, claim.rounded)


def _rank(repair: Repair) -> tuple[bool, int, int]:
    return not repair.small, -repair.side, _cost(repair)


def edits_of(
    claim: Claim, only: tuple[str, ...] = (), sides: tuple[int, ...] = (1, 0)
) -> Iterator[Candidate]:
    """Each kind of edit in turn, at every place on the right and then on the left."""
    places = [list(islice(sites(side), MAX_CANDIDATES)) for side in (claim.left, claim.right)]
    materials = [Material(claim, side) for side in (0, 1)]

    def candidates(kind: str, edit: Edit, side: int) -> Iterator[Candidate]:
        found, material = places[side], materials[side]
        yield from ((side, site, new, kind) for site in found for new in edit(site, material))
        if kind in ("sign", "index", "exponent"):
            yield from ((side, found[0], new, kind) for new in _in_every_copy(found, edit, material))

    wanted = [(kind, edit) for kind, edit in EDITS if not only or kind in only]
    turns = [(row, side) for row in wanted[:COMMON_KINDS] for side in sides]
    turns += [(row, side) for side in sides for row in wanted[COMMON_KINDS:]]
    return islice((c for row, side in turns for c in candidates(*row, side)), MAX_CANDIDATES)


def _in_every_copy(places: list[Site], edit: Edit, material: Material) -> Iterator[Term]:
    """The side with one edit made in each copy of a repeated part, since a slip is copied with it."""
    counts = Counter(site.term for site in places if site.term.args)
    for part in [part for part, count in counts.items() if count > 1]:
        for site in reversed(list(islice(sites(part), 1 + len(part.args)))):
            for new in edit(site, material):
                if new.shape == site.term.shape:
                    yield replaced_as_written(places[0].term, {part: site.replaced(new)})


def _near(screen: Screen, claim: Claim) -> bool:
    left, right = (screen.values(side)[:1] for side in (claim.left, claim.right))
    if not (left and right and left[0] and right[0]):
        return False
    pairs = zip(left[0], right[0], strict=False)
    return all(abs(a - b) <= ROUGH_SHARE * max(abs(a), abs(b)) + 1e-12 for a, b in pairs)


# Numbers


def _right_digits(claim: Claim) -> list[Candidate]:
    """The result as it should have been shown."""
    for side, result, worked in ((1, claim.right, claim.left), (0, claim.left, claim.right)):
        rows = rows_of(result) if result.op == "matrix" else [(result,)]
        parts = [part for row in rows for part in row]
        values = entries(worked) if all(map(figure, parts)) else None
        if values and len(values) == len(parts):
            right = iter(map(as_shown, values, parts))
            new = (
                matrix([[next(right) for _ in row] for row in rows]) if result.op == "matrix" else next(right)
            )
            return [(side, Site(result), new, "number")]
    return []


def as_shown(value: Fraction, like: Term) -> Term:
    """The value in the form of the number `like`, with no fewer significant digits."""
    if like.op == "neg":
        return as_shown(value, like.args[0])
    if value < 0:
        return neg(as_shown(-value, like))
    shown = figure(like)
    if like.op != "num" and shown and (inner := figure(like.args[0])):
        return like.with_args((as_shown(value * inner.unit / shown.unit, like.args[0]), *like.args[1:]))
    if not like.unit and abs(value - round(value)) < Fraction(1, 10**20) * value:
        return num(round(value))
    unit, digits = (like.unit, shown.digits) if like.unit and shown else (Fraction(1), 3)
    while value % unit and value / unit < 10 ** (min(digits, 3) - 1):
        unit /= 10
    return num(round(value / unit) * unit, unit if like.unit or unit < 1 else Fraction(0))


def _fitted_numbers(claim: Claim, screen: Screen) -> Iterator[Candidate]:
    """For each number, the value that closes the gap if the side is linear in it or in its reciprocal."""
    for side, own, other in ((1, claim.right, claim.left), (0, claim.left, claim.right)):
        numbers = (site for site in sites(own) if site.term.op == "num" and site.term.number)
        for site in islice(numbers, MAX_CHECKED * 2):
            old = site.term.number
            columns = map(screen.values, (other, own, site.replaced(num(2 * old))))
            rows = [row for row in zip(*columns, strict=True) if all(row)]
            for goal, once, twice in ([values[0] for values in row if values] for row in rows[:1]):
                if once != twice and abs(part := (goal - once) / (twice - once)) < MAX_FITTED:
                    scales = [1 + part] + ([1 / (1 - part / 2)] if part != 2 else [])
                    yield from ((side, site, _simple(old * Fraction(s), site.term), "number") for s in scales)


def _simple(value: Fraction, like: Term) -> Term:
    near = abs(value).limit_denominator(10**6 if like.unit else MAX_DENOMINATOR)
    term = as_shown(near, like) if like.unit else num(near)
    return flipped(term) if value < 0 else term


# Evidence


def _leaves(term: Term) -> Counter[Term]:
    return Counter(
        site.term for site in sites(term) if not site.term.args or site.term.op in ("sym", "named", "carried")
    )


def _weight(term: Term) -> int:
    """How much is written, counting what a definition or a derivative stands for."""
    weight = 0
    for site in islice(sites(term), MAX_CANDIDATES):
        part = site.term
        if part.op in ("named", "carried"):
            inside = subterms(part.args[part.op == "named"])
            weight += max(1, min(MAX_DEFINED_WEIGHT, sum(not t.args or t.op == "sym" for t in inside)))
        elif part.op not in ("add", "mul", "matmul", "div", "neg", "pow"):
            weight += 2 if part.op in ("diff", "sum", "prod", "integral", "limit") else 1
    return weight


def _cost(repair: Repair) -> int:
    """The leaves that the edit takes out or puts in, whichever are more."""
    before, after = _leaves(repair.old), _leaves(repair.new)
    return max((before - after).total(), (after - before).total())


def _tells(claim: Claim, repair: Repair) -> bool:
    edited = _edited(claim, repair)
    whole = claim.right if repair.side else claim.left
    weight = _weight(claim.left) + _weight(claim.right)
    least = MIN_TELLING_WEIGHT - (repair.kind == "sign")  # few flips are tried, so one is seldom luck
    if weight < least or _cost(repair) > MAX_TELLING_SHARE * weight:
        return False
    if not _leaves(whole) & _leaves(repair.mended) and repair.kind != "index":
        return False  # a whole side was replaced
    if edited.left is edited.right and weight < 2 * MIN_TELLING_WEIGHT - 2:
        return False
    if claim.sign not in "=≈" or _collapses(repair):
        return False
    if any(
        side is ZERO or (side.op == "filled" and side.args[0] is ZERO) for side in (claim.left, claim.right)
    ):
        return (
            repair.kind == "sign" and weight >= 2 * MIN_TELLING_WEIGHT
        )  # most such links are equations to solve
    if is_closed(claim.left, claim.right):
        return repair.kind == "sign" or not is_rounded(claim.right)
    # A symbol that the edit removes from the link may be tied to the rest by something that was not read.
    names = [free_names(c.left) | free_names(c.right) for c in (claim, edited)]
    return repair.kind in ("index", "limit") or names[0] <= names[1]


def _collapses(repair: Repair) -> bool:
    """Whether the edit makes a part vanish or cancel, which would fit almost anything."""

    def degenerate(side: Term) -> int:
        parts = [site.term for site in sites(side)]
        return sum(
            (part.op in ("mul", "div", "pow") and ZERO in part.args)
            or (part.op == "div" and part.args[0] is part.args[1])
            or (part.op == "add" and any(neg(arg) in part.args for arg in part.args))
            for part in parts
        )

    return repair.kind != "sign" and degenerate(repair.mended) > degenerate(repair.old)
