"""Why a link may not mean what it seems to, and why one stays open."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain

from derive.engines.decide import decide, holds_numerically
from derive.engines.findings import Fails, Holds, Open
from derive.engines.repairs.sites import unsigned
from derive.evaluate.numbers import entries, listed
from derive.evaluate.numbers import is_closed as has_value
from derive.notation.code_signs import MODULO
from derive.notation.quantities import has_prefix, unit_named
from derive.policy.evidence import is_opaque, quantities
from derive.policy.inquiry import Inquiry, holds
from derive.reading.definitions import CONSTANTS, is_closed, is_value, is_zero, reached
from derive.reading.facts import Remark, Topic
from derive.reading.prose import cues
from derive.reading.readings import Reading
from derive.reading.scope import key_of
from derive.reading.stance import Stance
from derive.reading.written.nodes import has_unit_factor, undefined_in
from derive.terms.build import INFINITY, PLUS_MINUS, REVERSED, TWO, ZERO
from derive.terms.decimals import figure
from derive.terms.names import Name, letters_in
from derive.terms.probability import operator_of, operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, label_of, subterms

_CARRIED_ERROR = Fraction(1, 50)  # relative; as much as a constant of two or three digits explains
_CONVERSIONS = (60, 3600, 1000, 1024, 10**6, 10**9)
_REAL_ONLY = ("abs", "norm", "inner", "ln", "log", "sqrt", "transpose", "max", "min")


def unread(inquiry: Inquiry) -> Open | None:
    link = inquiry.link
    if link.arrow:
        readable = link.premise and link.conclusion
        return (
            None
            if readable
            else Open("unreadable", "the equations on both sides of this arrow must be read first")
        )
    problem = next((side.problem for side in link.sides if side.problem), None)
    if problem:
        return Open(problem.code, problem.message)
    return Open("unreadable", "this sign has only one side") if link.is_unread else None


# Against a confirmation


def rests_on_a_lapsed_custom(inquiry: Inquiry) -> bool:
    link = inquiry.link
    lapsed = {found.name for found, _ in link.facts.current(Remark) if found.topic is Topic.OTHER_MEANING}
    if not lapsed or link.is_unread:
        return False
    met = dict(reached(link.facts.sure, link.both))
    stated = [found for found in met.values() if found and found.line]
    lapsed -= {key_of(found.head) for found in stated}
    lapsed -= {part.name for part, found in met.items() if part.op == "sym" and not found}
    parts = (part for part in subterms(link.both, *(d.body for d in stated)) if key_of(part) in lapsed)
    # A norm with a subscript says which it is.
    return any(part.op != "norm" or (part.args[1] is TWO and not part.name) for part in parts)


def transposes_a_scalar(inquiry: Inquiry) -> bool:
    """A name that the link transposes is no number, if it is bold or only another section called it one."""
    link, reading = inquiry.link, inquiry.holding
    turned = {part.args[0] for part in subterms(link.both) if part.op == "transpose" and part.name != "'"}
    if not (turned and reading):
        return False
    closed = {found.head.name for found in reading.resolved.used if not link.facts.in_scope(found)}
    named = (part for part in subterms(reading.claim.left, reading.claim.right) if part.op == "named")
    scalars = (part.args[0] for part in named if not part.shape and part.args[0] in turned)
    return any(label.name in closed or label.name.is_bold for label in scalars)


def inverts_the_singular(inquiry: Inquiry) -> bool:
    """Whether it was confirmed without a condition on its sizes, under which it has no value."""
    reading, first = inquiry.holding, inquiry.readings.likeliest
    if not (reading and isinstance(first, Reading) and contains(reading.claim.left, "inverse")):
        return False
    sizes = {size.name for symbol in free_symbols(first.claim.left) for size in symbol.shape}
    dropped = set(first.claim.assumptions.conditions) - set(reading.claim.assumptions.conditions)
    return any(free_names(one) <= sizes for one in dropped) and decide(first.claim).code == "nowhere-real"


def needs_reals(inquiry: Inquiry) -> bool:
    link = inquiry.link
    named = link.facts.was_ever(Topic.COMPLEX, link.names)
    spectra = any(part.op == "abs" and part.args[0].op == "call" for part in subterms(link.both))
    named = named or (Topic.COMPLEX in inquiry.remarks and (link.may_be_complex or spectra))
    return named and (link.sign in "<≤>≥" or contains(link.both, *_REAL_ONLY))


def drops_a_labelled_factor(inquiry: Inquiry) -> bool:
    r"""The subscript of `p_\theta(x)` was read as a label, yet that factor varies with θ."""
    link = inquiry.link
    if link.sign != "∝" or link.is_first:
        return False
    left, right = ({part.name for part in subterms(side) if part.op == "call"} for side in link.both.args)
    labels = letters_in(" ".join(label for name in left ^ right for label in name.subscript))
    return any(variable.name.letter in labels for variable in link.varying)


def may_convolve(inquiry: Inquiry) -> bool:
    products = (part for part in subterms(inquiry.link.both) if part.op == "mul" and part.name == "*")
    return Topic.CONVOLUTION in inquiry.remarks and any(
        all(map(free_names, p.args)) and (len(p.args) == 2 or contains(p, "call")) for p in products
    )


def may_cross_multiply(inquiry: Inquiry) -> bool:
    products = (part for part in subterms(inquiry.link.both) if part.op == "mul" and part.name == "×")
    return any(sum(map(_has_a_bold_vector, product.args)) > 1 for product in products)


def _has_a_bold_vector(term: Term) -> bool:
    return any(symbol.name.is_bold and not symbol.name.is_capital for symbol in free_symbols(term))


def raises_what_is_numbered(inquiry: Inquiry) -> bool:
    link = inquiry.link
    bases = [part.args[0].name.stem for part in subterms(link.both) if part.op == "pow"]
    return Topic.NUMBERED in link.facts.remarks(bases, general=False)


def may_number_its_versions(inquiry: Inquiry) -> bool:
    """Nobody writes a first power. So beside `q_r^1`, `q_r^2` may be no square."""
    link = inquiry.link
    raised = (part.args[0] for part in subterms(link.both) if part.op == "pow" and part.args[1] is TWO)
    stems = {base.name.stem for base in raised if base.op == "sym" and base.name.subscript}
    return any(not stems.isdisjoint(side.reader.lexicon.numbered) for side in link.sides)


def is_tight_everywhere(inquiry: Inquiry) -> bool:
    """Nobody bounds a thing by itself, so something that tells the sides apart was not read."""
    link, reading = inquiry.link, inquiry.holding
    if link.sign not in "≤≥" or link.arrow or link.is_plain_arithmetic or reading is None:
        return False
    at_values = has_value(reading.claim.left, reading.claim.right) and all(
        map(is_value, reading.resolved.used)
    )
    # A symbol that is 0 for the moment would confirm a bound that faces either way.
    named = any(found.head.op == "sym" and not is_zero(found.body) for found in reading.resolved.used)
    if at_values and named and link.is_numeric:
        return False
    equal = replace(reading.claim, sign="=")
    return (holds_numerically(equal) and isinstance(decide(equal), Holds)) or _faces_either_way(inquiry)


def _faces_either_way(inquiry: Inquiry) -> bool:
    """Whether the equations that a bound was argued from, or its spelt-out sums, give the opposite too."""
    link, outcome = inquiry.link, inquiry.confirmation
    assert outcome
    is_argued = outcome.argument and all(one.term.op == "eq" for one in outcome.argument)
    if not is_argued and not link.may_be_spelt_out:
        return False
    return type(inquiry)(replace(link, sign=REVERSED[link.sign])).confirmation is not None


def vanishes_unsaid(inquiry: Inquiry) -> bool:
    """Terms that are 0 agree by accident, if the text leaves out what depends on what, or what is random."""
    link, reading = inquiry.link, inquiry.holding
    if link.sign != "=" or link.arrow or reading is None or link.is_numeric:
        return False
    claim, assumed = reading.claim, reading.claim.assumptions
    if operators(link.right):
        scales = link.right.op == "mul" and reading.resolved.used and not assumed.conditions
        return bool(scales) and holds_numerically(replace(claim, left=ZERO))
    if not contains(link.right, "diff") or assumed.laws or any(c.op == "eq" for c in assumed.conditions):
        return False
    summands = (
        map(unsigned, claim.right.args) if claim.right.op == "add" and not reading.resolved.used else ()
    )
    paths = [term for term in summands if term.op == "mul" and all(contains(f, "diff") for f in term.args)]
    return any(holds_numerically(replace(claim, left=ZERO, right=term)) for term in (claim.right, *paths))


def _sampled_parts(inquiry: Inquiry) -> list[Term]:
    """The parts of a claim that held in every sample but has no proof, and none of any other."""
    outcome = inquiry.confirmation
    if not (outcome and outcome.reading and isinstance(outcome.finding, Holds)) or outcome.finding.proved:
        return []
    return list(subterms(outcome.reading.claim.left, outcome.reading.claim.right))


def never_met_a_case(inquiry: Inquiry) -> bool:
    """A real function hits no given number by chance, so `1[f(s) = k]` is 0 in every sample."""
    link, used = inquiry.link, inquiry.holding.resolved.used if inquiry.holding else ()
    # Nor does a formula that another section gave the letter.
    stale = {found.head.name for found in used if not link.facts.in_scope(found)}
    stated = subterms(link.both, *(found.body for found in used))
    written = (side for part in stated if part.op == "eq" for side in part.args)
    equations = (part for part in _sampled_parts(inquiry) if part.op == "eq")
    labels = [label_of(side) for part in equations for side in part.args]
    labels += [side for side in written if side.name in stale]
    return any(label.op == "call" and not operator_of(label) for label in labels)


def samples_a_sequence(inquiry: Inquiry) -> bool:
    """The terms of a sample never die away, so they say nothing of how an arbitrary sequence ends."""
    ends = (part for part in _sampled_parts(inquiry) if part.op in ("limit", "sum", "prod"))
    endless = [part for part in ends if INFINITY in part.args[2:]]
    return inquiry.link.is_numeric and any(symbol.args for symbol in free_symbols(*endless))


def may_meet(inquiry: Inquiry) -> bool:
    """Under "for all", one side must be above the other everywhere."""
    link, outcome = inquiry.link, inquiry.confirmation
    if (
        link.sign != "≠"
        or not (Stance.ASSERTED in link or link.is_for_all)
        or not (outcome and outcome.reading)
    ):
        return False
    claim = outcome.reading.claim
    if has_value(claim.left, claim.right):
        return False
    return bool(claim.left.shape) or not any(isinstance(decide(replace(claim, sign=s)), Holds) for s in "<>")


def is_looser_than_said(inquiry: Inquiry) -> bool:
    link, shown = inquiry.link, figure(inquiry.link.right)
    if not shown or link.sign not in "=≈" or Stance.NEAREST | Stance.UNROUNDED not in link:
        return False
    gap = _gap(inquiry)
    return gap is not None and 2 * gap > (shown.unit if Stance.NEAREST in link else 0)


def _gap(inquiry: Inquiry) -> Fraction | None:
    """Between the value of the left side and the number on the right."""
    reading, shown = inquiry.own.reading, figure(inquiry.link.right)
    values = entries(reading.claim.left) if reading and has_value(reading.claim.left) else None
    return abs(values[0] - shown.value) if values and shown else None


def bounds_words(inquiry: Inquiry) -> bool:
    return may_start_in_words(inquiry) and inquiry.link.sign not in "=≈" and inquiry.link.is_plain_arithmetic


def unfinished_step(inquiry: Inquiry) -> Open | None:
    """An answer that drops a solution, or does not solve its equation, is not taken as given."""
    link, step = inquiry.link, inquiry.step
    if step is None or Stance.PICKED in link or (link.right.op == "sqrt" and not link.arrow):
        return None
    if step.finding.code == "loses-solution":
        return Open(step.finding.code, step.finding.message)
    answers = (
        link.solves and Stance.DERIVED in link and free_names(step.premise) == free_names(step.conclusion)
    )
    wrong = answers and not link.arrow and Stance.IN_STEP not in link and isinstance(step.finding, Fails)
    return Open("step-unclear", "it does not follow from the equation before it alone") if wrong else None


# Against a refutation


def has_unread_condition(inquiry: Inquiry) -> bool:
    link = inquiry.link
    mid_chain = not link.is_first and not is_closed(link.right)
    return Stance.UNREAD_CONDITION in link and not (mid_chain or link.is_plain_arithmetic)


def is_of_a_variant(inquiry: Inquiry) -> bool:
    return Stance.VARIED in inquiry.link and inquiry.link.is_first and bool(inquiry.used)


def may_be_of_another_model(inquiry: Inquiry) -> bool:
    link = inquiry.link
    return Stance.PREFACED in link and link.is_first and not all(map(is_value, inquiry.used))


def sums_by_convention(inquiry: Inquiry) -> bool:
    if Topic.SUMMATION not in inquiry.remarks or not (reading := inquiry.own.reading):
        return False
    free = free_names(reading.claim.left) ^ free_names(reading.claim.right)
    return any(
        index.name in free for s in free_symbols(reading.claim.left, reading.claim.right) for index in s.args
    )


def has_a_free_mean(reading: Reading) -> bool:
    """An `x̄` that the reading leaves open, though it puts in the values of x."""
    listed = {found.head.name.letter for found in reading.resolved.used if is_value(found)}
    free = free_symbols(reading.claim.left, reading.claim.right)
    return any("bar" in symbol.name.accents and symbol.name.letter in listed for symbol in free)


def may_mean_another_function(inquiry: Inquiry) -> bool:
    """Φ, Γ and σ of a number are also a flux, an autocovariance and a volatility, and π is also inflation."""
    link = inquiry.link
    if not link.is_first or not is_closed(link.right):
        return False
    constants = free_names(link.left) & set(CONSTANTS)
    if constants and link.left.op == "sym" and link.right.op == "div":
        return True  # as in "take π = 22/7"
    is_letter = link.left.op in ("normcdf", "gammafn") or link.left.name == r"\sigma(#)"
    is_bare = Stance.BARE in link or (Stance.DERIVED in link and not link.facts.place.number)
    is_unsaid = is_letter and is_closed(link.left.args[0]) and not (is_bare or inquiry.used)
    return Topic.UNREAD in link.facts.remarks(constants, general=False) or (
        is_unsaid and Topic.USUAL_FUNCTIONS not in inquiry.remarks
    )


def may_pass_a_gradient_back(inquiry: Inquiry) -> bool:
    """After `y = w x`, `dw = x dy` is no substitution but a backward pass."""
    link = inquiry.link
    return link.left.op == "tangent" and contains(link.right, "differential")


def differentiates_a_process(inquiry: Inquiry) -> bool:
    return contains(inquiry.link.both, "differential") and Topic.STOCHASTIC in inquiry.remarks


def multiplies_shapes(inquiry: Inquiry) -> bool:
    """As in `(2 × 3)(3 × 4) = 2 × 4`."""
    link = inquiry.link
    sizes, result = (list(_factors(side)) for side in link.both.args)
    is_written = link.right.name == "×" and len(result) == 2 and len(sizes) > 2 and not len(sizes) % 2
    is_bracketed = link.left.op == "mul" and link.left.args[-1].op == "mul"
    return is_written and is_bracketed and sizes[1:-1:2] == sizes[2::2] and result == [sizes[0], sizes[-1]]


def _factors(term: Term) -> Iterator[Term]:
    return chain.from_iterable(map(_factors, term.args)) if term.op == "mul" else iter([term])


def is_a_list_for_a_number(inquiry: Inquiry) -> bool:
    """`(12, 18) = 6` is a greatest common divisor, `((1, 2), (3, 4)) = 11` a product, `A[1, 0]` an entry."""
    link = inquiry.link
    is_listed = link.is_plain_arithmetic and link.left.op == "matrix" and link.right is not ZERO
    is_indexed = link.left.op == "mul" and [part.op for part in link.left.args] == ["sym", "matrix"]
    return link.right.op == "num" and (is_listed or (is_indexed and len(link.left.args[1].args) == 2))


def is_an_approximate_probability(inquiry: Inquiry) -> bool:
    link = inquiry.link
    return Stance.APPROXIMATE in link and link.is_numeric and bool(operators(link.left))


def adds_errors(inquiry: Inquiry) -> bool:
    """Two measurements with ± are added by a rule of their own."""
    signed = (part for part in subterms(inquiry.link.left) if part.op == "mul" and PLUS_MINUS in part.args)
    return sum(1 for _ in signed) > 1 and free_names(inquiry.link.left) == {PLUS_MINUS.name}


def uses_a_rounded_constant(inquiry: Inquiry) -> bool:
    link, shown = inquiry.link, figure(inquiry.link.right)
    if not shown or Topic.ROUNDED not in link.facts.remarks(link.names | free_names(link.left)):
        return False
    gap = _gap(inquiry)
    return gap is not None and gap < _CARRIED_ERROR * abs(shown.value)


def has_other_arithmetic(inquiry: Inquiry) -> bool:
    link = inquiry.link
    if link.left.name == MODULO:
        return False  # it has been read
    is_unmarked = link.is_numeric and link.left.op in ("mul", "pow") and link.left.name != "⊙"
    is_by_entries = is_unmarked and link.right.op == "matrix" and cues.has("by-entries", link.words)
    return Stance.OTHER_ARITHMETIC in link or Topic.OTHER_ARITHMETIC in inquiry.remarks or is_by_entries


def has_digits_of_another_base(inquiry: Inquiry) -> bool:
    link = inquiry.link
    is_bare = all(part.op in ("num", "add", "neg", "mul") for part in subterms(link.left, link.right))
    return is_bare and cues.has("other-base", link.words)


def _has_any_constant(side: Term) -> bool:
    return any(cues.is_only("any-constant", Name(name).letter) for name in free_names(side))


def is_up_to_a_constant(inquiry: Inquiry) -> bool:
    link = inquiry.link
    if Topic.GENERIC in link.facts.remarks(free_names(link.right), general=False):
        return True
    return Stance.UP_TO_A_CONSTANT in link or _has_any_constant(link.left) != _has_any_constant(link.right)


def carries_a_constant(inquiry: Inquiry) -> bool:
    """A "const" on both sides may take in whole terms, but changes none that is kept."""
    return _has_any_constant(inquiry.link.right)


def is_guessed(inquiry: Inquiry) -> bool | str:
    sides = inquiry.link.sides
    guessed = any(side.reader.guesses for side in sides) or inquiry.link.may_hold_an_operator
    return guessed and (undefined_in(*(side.node for side in sides)) or True)


def units_differ(inquiry: Inquiry) -> bool:
    return len({unit_named(side.unit) for side in inquiry.link.sides if side.unit}) > 1


def may_convert_units(inquiry: Inquiry) -> bool:
    """Working with no unit may be in volts, and its result in millivolts. Rivals try the known factors."""
    link = inquiry.link
    named = [side for side in link.sides if side.unit]
    scaled = len(named) == 1 and has_prefix(named[0].unit) and not named[0].rivals
    converted = named and link.sides[0].unit and figure(link.left) and link.left in link.right.args
    multiplied = any(has_unit_factor(side.node) for side in link.sides)
    is_in_other_units = scaled or multiplied or bool(converted) or _is_a_conversion(inquiry)
    return units_differ(inquiry) or is_in_other_units or Stance.IN_SMALL_SHARES in link


def _is_a_conversion(inquiry: Inquiry) -> bool:
    """A value may have been given in kHz, and its result in the Hz that follows the formula."""
    link, shown = inquiry.link, figure(inquiry.link.right)
    is_followed = link.words.split(cues.FORMULA)[-1].strip()[:1].isalpha()
    if not (shown and shown.value and is_followed and inquiry.failing and any(map(is_value, inquiry.used))):
        return False
    values = entries(inquiry.failing.claim.left) if has_value(inquiry.failing.claim.left) else None
    ratio = values[0] / shown.value if values else 0
    return bool(ratio) and max(ratio, 1 / ratio) in _CONVERSIONS


def may_name_a_density(inquiry: Inquiry) -> bool:
    """Bayesians write `σ ∝ 1/σ` for the density of σ."""
    link = inquiry.link
    base = link.left.args[0] if link.left.op == "pow" else link.left
    return link.sign == "∝" and link.is_first and base.op == "sym" and free_names(link.right) == {base.name}


def may_start_in_words(inquiry: Inquiry) -> bool:
    """A bound between two plain numbers is no calculation. Its left side is a label, as in a table."""
    link = inquiry.link
    listed_bound = link.sign not in "=≈" and bool(figure(link.left) and figure(link.right))
    apart = Stance.WORDED | Stance.ASIDE in link or listed_bound
    return Stance.CONTINUED in link and Stance.DISPLAYED not in link and apart


def works_nothing_out(inquiry: Inquiry) -> bool:
    """Two plain numbers, or in typed prose two words: `nx = ny`, but not `AB = BA`."""
    link = inquiry.link
    if all(side.op == "matrix" and all(map(figure, _cells(side))) for side in link.both.args):
        return link.sign == "="  # as when a vector is scaled, or a matrix is reduced
    first, second = figure(link.left), figure(link.right)
    if link.left.name == MODULO:  # a proof may end in `1 ≡ 0`, as in `1 = 0`
        first, second = (figure(side.args[0]) for side in link.both.args)
        return bool(first and second and (abs(first.value) < 10 or not second.value))
    if any(side.reader.works_out for side in link.sides):
        return False
    if first and second and link.sign == "≈":
        return first.unit >= second.unit  # no digit was dropped, so it compares two results
    if first and second:
        whole = not (link.left.unit or link.right.unit) and link.left.op == link.right.op == "num"
        return (
            (link.is_first or whole) and link.sign == "=" and Stance.ASSERTED not in link
        ) or link.sign == "≠"
    words = [getattr(side.node, "text", "") for side in link.sides]
    plain = bool(words) and all(len(word) > 1 and word.islower() for word in words)
    return plain and Stance.TYPED in link and Stance.WORDED in link and sorted(words[0]) != sorted(words[1])


def _cells(matrix: Term) -> list[Term]:
    return [unsigned(cell) for row in matrix.args for cell in row.args]


def may_be_range(inquiry: Inquiry) -> bool:
    link, left = inquiry.link, inquiry.link.left
    if Stance.TYPED not in link or left.op != "add" or len(left.args) != 2 or left.args[1].op != "neg":
        return False
    low, high = left.args[0], left.args[1].args[0]
    tight = link.sides[0].node.span.end - link.sides[0].node.span.start <= len(f"{low!r}-{high!r}")
    worded = Stance.BARE not in link or any(side.unit for side in link.sides)
    return (
        low.op == high.op == "num"
        and low.number < high.number
        and link.right.op != "neg"
        and tight
        and worded
    )


def is_running_total(inquiry: Inquiry) -> bool:
    """`3 + 4 = 7 × 2 = 14` goes on from a result, as on a calculator."""
    link, start = inquiry.link, inquiry.link.right
    if not link.is_plain_arithmetic or not link.later or link.sign != "=":
        return False
    if start.op == link.left.op == "div" and not link.left.name:
        return False  # no calculator stacks a fraction, so that is being reduced
    while start.op in ("add", "mul", "div") and not figure(start):
        start = start.args[0]
    return (
        start is not link.right
        and start.op == "num"
        and not figure(link.left)
        and holds(link.alone(link.left, start))
    )


def undoes_a_fault(inquiry: Inquiry) -> bool:
    link = inquiry.link
    return (
        link.after_fault
        and link.earlier is not None
        and holds(link.alone(link.earlier, link.right, link.sign))
    )


# Why it stays open


def is_no_identity(inquiry: Inquiry) -> bool:
    """Whether it is put forward as one, and fails with nothing unspecified in it."""
    link, reading = inquiry.link, inquiry.own.reading
    if reading is None or not isinstance(inquiry.own.finding, Fails) or is_opaque(reading.claim):
        return False
    is_led = not link.is_first or (Stance.REWRITTEN | Stance.DERIVED in link and not link.premise)
    rewrites = is_led and free_names(reading.claim.left) == free_names(reading.claim.right)
    return Stance.ASSERTED in link or link.is_for_all or rewrites


def open_finding(inquiry: Inquiry) -> Open | None:
    link, step = inquiry.link, inquiry.step
    found = step.finding if link.arrow and step else inquiry.own.finding
    if found.code == "nowhere-real" and contains(link.both, "integral", "call"):
        return Open(
            "too-few-points", "its integrals or unspecified functions had no value where they were tried"
        )
    return found if isinstance(found, Open) else None


def rests_on_a_closed_scope(inquiry: Inquiry) -> bool:
    used = (found for reading in inquiry.plausible[:2] for found in reading.resolved.used)
    return not all(map(inquiry.link.facts.in_scope, (*inquiry.used, *used)))


def undefined_quantity(inquiry: Inquiry) -> str:
    loose = [symbol.name for symbol in inquiry.own.reading.resolved.unlinked] if inquiry.own.reading else []
    return f"the text does not say how {listed(loose)} depends on the rest; define it" if loose else ""


def unbound_index(inquiry: Inquiry) -> str:
    """An index that a sum of the link binds, and that also stands free on one side alone."""
    link = inquiry.link
    bound = [part.args[1].name for part in subterms(link.both) if part.op in ("sum", "prod")]
    loose = free_names(link.left) ^ free_names(link.right)
    alone = link.left.op in ("sym", "call") or not free_names(link.left) or not free_names(link.right)
    index = next((name for name in bound if name in loose and not alone), "")
    return f"nothing binds the index {index} on one side" if index and not unrelated_symbols(inquiry) else ""


def unrelated_symbols(inquiry: Inquiry) -> str:
    left, right = quantities(inquiry.failing.claim) if inquiry.failing else (frozenset(), frozenset())
    if left <= right or right <= left:
        return ""
    loose = listed(sorted((left ^ right) & inquiry.link.names or left ^ right)[:4])
    return f"nothing that was read ties {loose} to the other side"
