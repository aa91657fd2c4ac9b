"""Which laws of probability a link is given."""

from __future__ import annotations

from collections.abc import Sequence

from derive.reading.definitions import meanings
from derive.reading.scope import Definition, Scope
from derive.terms.fold import folded
from derive.terms.probability import law, operator_of, operators, rows_of
from derive.terms.term import Term
from derive.terms.walk import subterms

# Only the latest values are kept, since each is resolved with every link that speaks of probability.
MAX_FACTS = 16
# Two probabilities may well add up to 1 by chance.
MIN_CAUSES = 3
RELATIONS = tuple(
    f"probability.{kind}" for kind in ("independent", "uncorrelated", "exclusive", "identical", "determined")
)
_VALUED = ("mass", "expect", "variance", "covariance", "entropy", "information")


def laws_for(scope: Scope, terms: Sequence[Term]) -> list[Term]:
    """The written laws of a link that speaks of probability, with the values that this section has given."""
    if not operators(*terms):
        return []
    # Where the variables are called arbitrary, no earlier independence even might apply.
    anew = max((n for n, found in enumerate(scope.laws) if found.name == "arbitrary"), default=0)
    laws = [
        settled(found, scope) for n, found in enumerate(scope.laws) if n >= anew or found.op not in RELATIONS
    ]
    values = valued(scope)
    # Values from before "another source", or from before one of them changed, may be of another distribution.
    starts = [int(found.args[0].number) for found in laws if found.op == "probability.since"]
    start = max([0, *starts, *(value.order for value in values if _was_changed(scope, value))])
    facts = [law("fact", one.head, one.head, name="earlier" * (one.order < start)) for one in values]
    base = scope.log_base
    unit = [law("said", name={2: "bits", 10: "hartleys"}.get(int(base.number), "nats"))] if base else []
    laws += _implied_partition(values, laws, terms)
    return [*unit, *(found for found in laws if found.op != "probability.since"), *facts]


def _implied_partition(
    values: Sequence[Definition], laws: Sequence[Term], terms: Sequence[Term]
) -> list[Term]:
    """Three or more causes of one event, whose probabilities add up to 1, are taken to exclude each other."""
    masses = [one for one in values if (found := operator_of(one.head)) and found.kind == "mass"]
    unindexed = [one for one in masses if len(one.head.args) == one.head.name.brackets.count("#")]
    simple = [one for one in unindexed if all(arg.op == "sym" for arg in one.head.args)]
    priors = {one.head.args[0]: folded(one.body).number for one in simple if one.head.name.brackets == "(#)"}
    pairs = [one.head.args for one in simple if one.head.name.brackets == "(#|#)"]
    effect = pairs[0][0] if pairs else None
    causes = [cause for event, cause in pairs if event is effect]
    if not effect or len(causes) < MIN_CAUSES or effect not in subterms(*terms):
        return []
    shares = [priors.get(cause, 0) for cause in causes]
    related = [found for found in laws if found.op in RELATIONS]
    joint = [one.head for one in masses if len({*causes} & {*subterms(one.head)}) > 1]
    is_all = all(shares) and sum(shares) == 1 and not (joint or {*causes} & {*subterms(*related)})
    return [law("exclusive", *causes, name="exhaustive")] if is_all else []


def _was_changed(scope: Scope, value: Definition) -> bool:
    numbers = {found.body.number for found in meanings(scope, value.head) if found.body.op == "num"}
    return value.body.op == "num" and len(numbers) > 1


def valued(scope: Scope) -> list[Definition]:
    """The probabilities, moments and entropies that this section has given a value, in order."""
    latest = {
        definition.head: definition
        for definitions in scope.definitions.values()
        if definitions and (found := operator_of(definitions[0].head)) and found.kind in _VALUED
        for definition in reversed(definitions)
        if definition.section == scope.section and definition.until >= scope.sentence
        if not definition.doubtful and not definition.solved
    }
    return sorted(latest.values(), key=lambda definition: definition.order)[-MAX_FACTS:]


def settled(found: Term, scope: Scope) -> Term:
    """A law that may mean several rows means the one that the section has last settled on."""
    rows = [row for row, _ in rows_of(found)] if found.op == "probability.follows" else []
    if len(rows) < 2:
        return found
    chosen = [said.name for said in scope.laws if said.op == "probability.said" and said.name in rows]
    return law("follows", *found.args, name=chosen[-1]) if chosen else found
