"""Views of a claim about probability, in which a side is an ordinary term."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from derive.engines.probability.cases import Case, NoMoment, bases
from derive.engines.probability.examination import MAX_SIZE_SYMBOLS, closed_form, sized
from derive.engines.repairs.sites import View, sides_of
from derive.evaluate.probability.grounding import Grounding
from derive.evaluate.probability.survey import QUICK
from derive.evaluate.probability.worlds import measures, worlds
from derive.reading.probability.laws import Laws
from derive.reading.probability.roles import probability_calls
from derive.reading.probability.slots import NeedsSize
from derive.terms.build import add, div
from derive.terms.claims import Claim
from derive.terms.functions import FUNCTIONS
from derive.terms.probability import Unmodelled, free_values, operators, variables_in
from derive.terms.probability_model import Model
from derive.terms.term import Term
from derive.terms.walk import contains, subterms
from derive.terms.work import spend

# With two members, n - 1 is 1 and too many edits would pass.
SAMPLE_SIZE = 3
# The work of writing out one side for a distribution, and of finding one closed form.
GROUNDING_STEPS, CLOSING_STEPS = 40, 200
_ARITHMETIC = frozenset({"add", "neg", "mul", "div", "pow", "log", *FUNCTIONS})
_NO_MEANING = (Unmodelled, NeedsSize, NoMoment, ZeroDivisionError)


def views(claim: Claim, comparable: Callable[[Claim, View], View]) -> Iterator[tuple[View, Claim]]:
    """With the values that the text gave to operators, and then with their meanings."""
    calls = probability_calls(sides_of(claim), Laws(claim.assumptions))
    shown = calls.keys() & set(subterms(*sides_of(claim)))
    for defined in [True] * bool(shown) + [False] * (len(shown) < len(calls)):
        with suppress(*_NO_MEANING):
            case, lifted = _case(claim, defined=defined)
            model = next(case.readings())[0]
            if closed := case.closed(model):
                yield comparable(closed, _by_closed_forms(claim, closed)), closed
            elif not contains(add(*case.sides), "det", "inverse", "integral"):  # each is a search of its own
                yield _in_one_distribution(case, case.with_moments(model), lifted), case.claim


def _case(claim: Claim, *, defined: bool, sizes: int = 0) -> tuple[Case, Callable[[Term], Term]]:
    """The claim with its operators spelt out, and the same for an edited side."""
    laws = Laws(claim.assumptions)
    calls = probability_calls(sides_of(claim), laws)
    try:
        case = Case(claim, calls, laws, bases(claim, calls, laws)[0], defined=defined)
    except NeedsSize as needed:
        size = needed.size
        if size.op != "sym" or sizes == MAX_SIZE_SYMBOLS:  # the index of a product never gets a value
            raise
        case, lifted = _case(sized(claim, size, SAMPLE_SIZE), defined=defined, sizes=sizes + 1)
        return case, lambda side: lifted(sized(Claim(claim.left, "=", side), size, SAMPLE_SIZE).right)
    heads = {call.name.head for call in calls}

    def lifted_with_new_forms(side: Term) -> Term:
        """An edit may make `H(X)` where the claim has only `H(X, Y)`."""
        calls.update((call, found) for call, found in operators(side) if call.name.head in heads)
        return case.lift(side)

    return case, lifted_with_new_forms


def _in_one_distribution(case: Case, model: Model, lifted: Callable[[Term], Term]) -> View:
    world = next(worlds(case.sides, model, QUICK))
    grounding = Grounding(world)
    free = dict.fromkeys(value for side in case.sides for value in free_values(side))
    places = {value: k % len(world.supports[value.args[0]]) for k, value in enumerate(free)}
    moved = {v: (place + (v in case.varying)) % len(world.supports[v.args[0]]) for v, place in places.items()}

    def view(side: Term) -> Term | None:
        spend(GROUNDING_STEPS)
        with suppress(*_NO_MEANING):
            term = lifted(side)
            needs = {*free_values(term), *variables_in(term), *measures([term])}
            if needs <= {*places, *world.variables, *world.joints}:
                value = grounding.term(term, places)
                if _shapes_fit(value):
                    return div(value, grounding.term(term, moved)) if case.claim.sign == "∝" else value
        return None

    return view


def _shapes_fit(term: Term) -> bool:
    """An edit may put a vector under an operator that was read as a number."""
    scalars = (part for part in subterms(term) if part.op in _ARITHMETIC and not part.shape)
    return not any(arg.shape for part in scalars for arg in part.args)


def _by_closed_forms(claim: Claim, closed: Claim) -> View:
    known = dict(zip(sides_of(claim), sides_of(closed), strict=True))

    @cache
    def view(term: Term) -> Term | None:
        if term in known or not operators(term):
            return known.get(term, term)
        if term.op not in _ARITHMETIC:
            spend(CLOSING_STEPS)
            return closed_form(term, claim.assumptions)
        args = [seen for arg in term.args if (seen := view(arg)) is not None]
        return term.with_args(tuple(args)) if len(args) == len(term.args) else None

    return view
