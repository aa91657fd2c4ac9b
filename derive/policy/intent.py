"""Whether a small edit mends the text, as against our reading of it or a change that the author meant."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from derive.engines.findings import Repair
from derive.engines.repairs.sites import written_parts
from derive.policy.evidence import is_constant, quantities
from derive.policy.misses import MECHANICAL, Miss, letters
from derive.reading.definitions import is_same
from derive.reading.facts import Topic, View
from derive.reading.letters import LABELS
from derive.reading.links import IDENTITY, Link
from derive.reading.resolve import names
from derive.reading.stance import Stance
from derive.terms.build import CONDITIONS, ZERO, neg, sub
from derive.terms.fold import folded
from derive.terms.probability import operator_of, operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, label_of, subterms, unnamed

# Short formulas come in families, as `y = mx + 3` and `y = mx + 4` do.
LEAST_AROUND_A_NUMBER = 7
# Where shapes or ranges were guessed, one of these may mend our reading and not the text.
_ABOUT_SHAPES = ("limit", "index", "order", "function", "symbol")


def is_a_slip(miss: Miss) -> bool:
    explanations = (_a_property_in_words, _a_sibling) if miss.is_senseless else EXPLANATIONS
    return not (has_signs_in_mind(miss.link, miss.repair) or any(explains(miss) for explains in explanations))


def has_signs_in_mind(link: Link, repair: Repair) -> bool:
    """The root of a squared trace is that trace, for the positive definite matrices that are often meant."""
    roots = [part for part in subterms(link.both) if part.op in ("sqrt", "abs")]
    return repair.kind == "direction" and any(contains(root, "trace", "det") for root in roots)


def is_led_to(link: Link) -> bool:
    return Stance.DERIVED in link or Stance.WORDED not in link


# Our reading may be what is mended


def _a_guessed_shape(miss: Miss) -> bool:
    reading, repair = miss.reading, miss.repair
    if repair.kind == "order" and operator_of(repair.old):
        return False
    if repair.kind in ("index", "symbol") and miss.is_mechanical:
        return False
    symbols = free_symbols(reading.claim.left, reading.claim.right)
    written = (s for s in symbols if not s.name.is_word)  # the rest are eigenvectors and the like
    inferred = any(s.shape and s.name not in reading.scope.declarations for s in written)
    guessed = reading.resolved.guessed or (inferred and repair.kind in ("function", "symbol"))
    return guessed and repair.kind in _ABOUT_SHAPES


def _the_reach_of_a_slash(miss: Miss) -> bool:
    slashes = (part.op == "div" and part.name == "/" for part in subterms(miss.link.left))
    return miss.repair.kind == "operator" and any(slashes)


def _a_scalar_for_its_multiple_of_the_identity(miss: Miss) -> bool:
    old, new = miss.repair.old, miss.repair.new
    widened = bool(new.shape) or IDENTITY in letters(new) - letters(old)
    return miss.repair.kind == "factor" and widened and not old.shape


def _a_misread_matrix(miss: Miss) -> bool:
    """Nobody transposes a product with its scalars, and a later reading may have left a property out."""
    kind, old, new = miss.repair.kind, miss.repair.old, miss.repair.new
    if not any(part.shape for part in subterms(old, new, bodies=False)):
        return False
    if kind == "transpose" and new.op == "transpose" and old.op in ("neg", "mul", "div"):
        return True
    square = kind == "transpose" and len(set(old.shape)) == 1 and old.op != "matmul"
    return (
        square or (kind in ("function", "symbol") and not miss.is_mechanical)
    ) and miss.reading is not miss.inquiry.own.reading


def _a_label_read_as_a_power(miss: Miss) -> bool:
    """As in `x_{k+1}^w = x_k^w`, where w stands nowhere else."""
    parts = list(subterms(miss.link.both))
    powers = [part for part in parts if part.op == "pow" and all(arg.op == "sym" for arg in part.args)]
    others = {arg for part in parts if part not in powers for arg in part.args}
    labelled = {part.args[0] for part in powers if part.args[1] not in others and part.args[0].args}
    return label_of(miss.repair.old) in labelled


def _a_certain_event(miss: Miss) -> bool:
    """An edit to a bound inside `P(..)` easily makes the event certain, which fits anything."""
    claim = miss.reading.claim
    plain = "#,|; " if miss.link.is_first and miss.repair.mended in (claim.left, claim.right) else "#,|; ="
    events = [
        part
        for part in subterms(claim.left, claim.right)
        if part.op in CONDITIONS or ((found := operator_of(part)) and found.slots.strip(plain))
    ]
    return miss.repair.old in subterms(*(argument for event in events for argument in event.args))


# The author may mean the difference


def _the_point_of_the_line(miss: Miss) -> bool:
    """The mended link would say nothing new."""
    link, claim, repair = miss.link, miss.reading.claim, miss.repair
    other = claim.left if repair.side else claim.right
    sides = {folded(repair.mended), folded(other)}
    stated = (set(map(folded, condition.args)) for condition in claim.assumptions.conditions)
    if miss.reading.follows and (link.is_numeric or sides in stated):
        return True  # two equations of a system may well differ by little
    miscopied = (repair.kind == "sign" and not miss.reading.follows) or (
        link.is_variant and (repair.kind == "number" or _mends_a_matrix(repair))
    )
    if repair.kind == "direction" or not link.is_first or miscopied:
        return False
    if repair.kind == "symbol" and letters(other) == letters(repair.mended) and len(letters(other)) == 1:
        return True  # as in `y + 1 = 1 · (x + 1)`
    other = unnamed(other) if link.head else other
    return is_same(folded(other), folded(repair.mended)) and letters(other) == letters(folded(other))


def _an_equation_to_solve(miss: Miss) -> bool:
    """A short equation in one unknown is always near some identity."""
    link, claim = miss.link, miss.reading.claim
    if not (link.may_be_equation and link.is_first) or miss.repair.kind == "direction":
        return False
    if miss.repair.kind == "sign":
        return Stance.TO_SOLVE in link and not link.has_derivative and len(link.names) == 1
    hinted = Stance.TO_SOLVE | Stance.IN_STEP not in link
    if hinted and miss.repair.side and is_constant(replace(claim, left=sub(claim.left, claim.right))):
        return False  # nothing could solve it
    is_long = hinted and miss.is_mechanical and not link.is_numeric
    return min(map(len, quantities(claim))) < (1 if is_long else 2)


def _an_equation_on_matrices(miss: Miss) -> bool:
    """Matrices drop out of a product for reasons that leave no trace, such as `WᵀW = I`."""
    repair, own = miss.repair, miss.inquiry.own.reading or miss.reading
    old, new = ({s: n for s, n in letters(part).items() if s.shape} for part in (repair.old, repair.new))
    matrices = [s.name for s in old | new]
    if own is not miss.reading and not matrices and repair.new.op == "pow":  # it reads them as numbers
        matrices = [s.name for s in free_symbols(own.claim.right) if len(set(s.shape)) > 1]
    elif old == new or repair.new.op == "inverse":
        return False
    facts, by_formula = miss.link.facts, not any(part.op == "sym" for part in old.keys() | new.keys())
    # An inverse that was lost leaves each matrix where it was. A matrix more or less does not.
    recounted = (
        not by_formula and old != new and not set(matrices) <= facts.view(View.LOCAL).declarations.keys()
    )
    return repair.kind in ("factor", "exponent") and (recounted or Topic.UNDECIDED in facts.remarks(matrices))


def _a_property_in_words(miss: Miss) -> bool:
    """Being even, binary or periodic makes a true line that is one edit from an identity."""
    link, repair, claim = miss.link, miss.repair, miss.reading.claim
    if repair.kind in ("index", "limit"):
        return Topic.CYCLIC in miss.inquiry.remarks
    old, new = letters(repair.old), letters(repair.new)
    described = link.facts.described_here
    if (
        repair.kind == "factor"
        and repair.old is claim.right
        and not link.is_first
        and miss.kept > LEAST_AROUND_A_NUMBER
    ):
        return False  # a long step has lost a factor
    if repair.kind in ("factor", "exponent"):  # y² = y, or y² = 1
        squared = repair.new.op == "pow" and repair.new.args[1].op == "num"
        if squared and not _may_be_its_own_square(repair.new, claim.right):
            return False
        recounted = old.keys() & new.keys() if squared else (old - new) + (new - old)
        if "" in described and any(squared or s.name.letter in LABELS for s in recounted):
            return True
        return any(s in letters(claim.left) and names.family(s.name) in described for s in recounted)
    if repair.kind != "sign":
        return False
    # f(-x) = f(x), E[g(-X)] = E[g(X)], or (-1)^n = 1
    around = [part for part in written_parts(claim.right) if repair.old in subterms(*part.args)]
    even: set[str] = {names.family(part.name.head) for part in around if part.op in ("sym", "call")}
    even |= _flipped_names(repair) if any(map(operator_of, around)) else set()
    even |= {part.args[1].name for part in around if part.op == "pow" and _flips_all(repair)}
    return not described.isdisjoint(even)


def _may_be_its_own_square(power: Term, side: Term) -> bool:
    """Whoever writes y for y² writes no power of y beside it."""
    base = power.args[0]
    is_raised = any(part.op == "pow" and part.args[0] is base for part in written_parts(side))
    return not (operators(base) or is_raised)


def _flipped_names(repair: Repair) -> frozenset[str]:
    """Of the summands whose sign the edit changes."""
    return frozenset().union(*map(free_names, _summands(repair.old) - _summands(repair.new)))


def _flips_all(repair: Repair) -> bool:
    return _summands(repair.old).isdisjoint(_summands(repair.new))


def _summands(term: Term) -> set[Term]:
    return {*(term.args if term.op == "add" else (term,))}


def _a_variant(miss: Miss) -> bool:
    """Texts give one name to many variants of a formula, with no word to say so."""
    link, kind = miss.link, miss.repair.kind
    flipped = kind == "ratio" and miss.repair.old.op == "div" and not miss.link.is_numeric
    # What `Var(X)` is in terms of other moments is not the author's to choose.
    fixed = miss.is_mechanical and all(map(operators, link.both.args))
    is_long = miss.kept >= LEAST_AROUND_A_NUMBER and Stance.NEW not in link
    miscounted = kind == "number" and miss.repair.new is not ZERO and is_long
    if (
        not link.is_variant
        or kind == "sign"
        or flipped
        or fixed
        or miscounted
        or _mends_a_matrix(miss.repair)
    ):
        return False
    old = link.meanings[0]
    in_display = Stance.WORDED not in link and Stance.DISPLAYED in link
    next_row = in_display and link.facts.place.number <= old.paragraph_end
    miscounts = miss.is_mechanical and kind in ("number", "factor")
    cited = Stance.CITING in link and miscounts and link.facts.is_reliable(old)
    derived = cited or Stance.DERIVED | Stance.ASSERTED in link
    return not next_row and (not derived or old.doubtful or Stance.NEW | Stance.CONDITIONAL in link)


def _mends_a_matrix(repair: Repair) -> bool:
    """No variant of a formula is the same product with a transpose or an inverse less."""
    old, new = (sum(part.op == "inverse" for part in written_parts(t)) for t in (repair.old, repair.new))
    return bool(repair.side) and (repair.kind == "transpose" or (repair.kind == "exponent" and new > old))


def _the_last_of_a_family(miss: Miss) -> bool:
    """A rule for `p_k` may stop short of `p_K`, which then has one of its own."""
    link = miss.link
    is_last = link.left.op == "sym" and any(index.name.is_capital for index in link.left.args)
    return is_last and link.is_first and link.head is not None and Stance.DERIVED not in link


def _a_sibling(miss: Miss) -> bool:
    """Ascent follows descent. With words between a formula and its near copy, the difference is the point."""
    link, left = miss.link, miss.reading.claim.left
    worded = Stance.WORDED in link and Stance.REWRITTEN not in link
    if not (link.is_variant and link.is_first and worded and miss.repair.kind in ("sign", "limit")):
        return False
    adjacent = link.meanings[0].order == link.facts.count and link.meanings[0].order in link.facts.at_hand
    return adjacent and is_same(folded(unnamed(left)), folded(miss.repair.mended))


def _an_objective_turned_round(miss: Miss) -> bool:
    """What one section maximises, another minimises under the same name."""
    link, repair = miss.link, miss.repair
    if not (link.is_variant and link.is_first and repair.kind == "sign" and Stance.DERIVED not in link):
        return False
    whole = is_same(folded(neg(miss.reading.claim.right)), folded(repair.mended))
    return whole and not link.facts.in_scope(link.meanings[0])


def _a_like_quantity_under_a_customary_name(miss: Miss) -> bool:
    link = miss.link
    return link.is_fresh and miss.repair.kind == "number" and not (is_led_to(link) or operators(link.right))


def _a_new_domain(miss: Miss) -> bool:
    """A bound that faces the other way may restrict its name, or suppose what is not always so."""
    link, used = miss.link, miss.reading.resolved.used
    if miss.repair.kind != "direction":
        return False
    calls = (part for part in subterms(miss.reading.claim.left) if part.op == "call")
    if link.is_numeric and not all(map(operator_of, calls)):
        return True  # showing both `f(x) ≥ 0` and `f(x) ≤ 0` is a way to show that it is 0
    if not used:
        return link.left.op in ("sym", "call") and not operator_of(link.left)
    unreliable = link.is_numeric and not link.facts.is_reliable(*used)
    return unreliable or Stance.CONDITIONAL | Stance.ASSUMED in link


def _an_unseen_substitution(miss: Miss) -> bool:
    """Any edit but a slip of the pen may stand for one, unless the context is plain."""
    link, claim, resolved, repair = miss.link, miss.reading.claim, miss.reading.resolved, miss.repair
    if repair.kind == "direction" or miss.is_mechanical:
        return False
    if not repair.side or (repair.kind in MECHANICAL and repair.kind != "order"):
        return True
    opaque = any(part.op == "call" and not operator_of(part) for part in subterms(claim.left, claim.right))
    unsaid = link.is_first and Stance.FOREIGN in link  # its words may call it an equation to solve
    qualified = unsaid or miss.inquiry.is_doubted or link.may_be_equation or Stance.CONDITIONAL in link
    grows = link.is_variant and repair.kind in ("term", "function", "symbol")
    grows = grows or (link.is_fresh and Stance.NEW in link and not operators(link.left))
    current = all(link.facts.is_reliable(d) or d.order in link.facts.corroborated for d in resolved.used)
    return opaque or qualified or grows or not current or bool(resolved.unlinked) or _may_be_cited(miss)


def _may_be_cited(miss: Miss) -> bool:
    """A cited fact may bring in a symbol or shift an index, but hardly leaves all symbols as they were."""
    claim, kind = miss.reading.claim, miss.repair.kind
    scalar = kind == "factor" and not miss.repair.old.shape
    shifts = scalar or kind == "term" or (kind in ("index", "order") and bool(operators(claim.right)))
    return Stance.CITING in miss.link and (shifts or len(set(quantities(claim))) > 1)


EXPLANATIONS: tuple[Callable[[Miss], bool], ...] = (
    _a_guessed_shape,
    _the_reach_of_a_slash,
    _a_scalar_for_its_multiple_of_the_identity,
    _a_misread_matrix,
    _a_label_read_as_a_power,
    _a_certain_event,
    _the_point_of_the_line,
    _an_equation_to_solve,
    _an_equation_on_matrices,
    _a_property_in_words,
    _a_variant,
    _the_last_of_a_family,
    _a_sibling,
    _an_objective_turned_round,
    _a_like_quantity_under_a_customary_name,
    _a_new_domain,
    _an_unseen_substitution,
)
