"""How long a law lasts, and which laws a link is given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.reading.definitions import meanings
from derive.reading.probability.cues import find
from derive.reading.probability.spots import ReaderFor
from derive.reading.probability.statements import Statements
from derive.reading.prose.sentences import Sentence
from derive.reading.scope import Definition, Scope
from derive.terms import build as b
from derive.terms.probability import law, operator_of, operators, variable_of
from derive.terms.term import Term
from derive.terms.walk import free_symbols

# Only the latest are kept, since each is resolved with every link that speaks of probability.
MAX_LAWS, MAX_FACTS = 32, 16
_SCENES = ("probability", "entropy", "variance", "discrete", "continuous", "arbitrary", "function")
_OUSTED = {"discrete": "continuous", "continuous": "discrete"}
_UNITS = {"bit": "bits", "比特": "bits", "nat": "nats", "hartley": "hartleys"}
_LAW_SIGNS = frozenset("∼⊥→")
_RELATIONS = tuple(
    f"probability.{kind}" for kind in ("independent", "uncorrelated", "exclusive", "identical", "determined")
)
_VALUED = ("mass", "expect", "variance", "covariance", "entropy", "information")
_DISTRIBUTIONS = ("probability.follows", "probability.table", "probability.fact")
# A law under "if" is `passing`: it ends with its sentence, or with those that go on from it.
_WRAPPERS = ("probability.passing", "probability.distant")


def with_laws(scope: Scope, sentence: Sentence, reader_for: ReaderFor) -> Scope:
    """The scope in which the sentence's own links are read."""
    text = sentence.text
    laws = _surviving(scope.laws, sentence)
    scenes = [scene for scene in _SCENES if find(scene, text)]
    signs = any(sign.text in _LAW_SIGNS for chain in sentence.chains for sign in chain.signs)
    stated: list[Term] = []
    if scenes or signs or sentence.tables or any(find(cue, text) for cue in _WORDED):
        latest = next((found.args for found in reversed(laws) if found.op == "probability.random"), ())
        stated = list(Statements(sentence, reader_for, latest).laws())
    if "arbitrary" in scenes:
        laws = [old for old in laws if _bare(old).op not in _RELATIONS]
    if find("introduces", text) and not find("goes-on", text):
        anew = {
            variable_of(symbol) for new in stated if new.op == "probability.random" for symbol in new.args
        }
        laws = [old for old in laws if _bare(old).op not in _DISTRIBUTIONS or anew.isdisjoint(_subjects(old))]
    if find("another", text) and (values := _valued(scope)):
        stated.append(law("since", b.num(values[-1].order + 1)))
    for new in stated:
        laws = [old for old in laws if not _replaces(new, old)]
    if find("passing", text) and not find("lasting", text):
        stated = [law("passing", new) if new.op in _RELATIONS else new for new in stated]
    ousted = {_OUSTED.get(scene) for scene in scenes} | (
        {"arbitrary"} if find("independent", text) else set()
    )
    laws = [old for old in laws if old.op != "probability.said" or old.name not in ousted]
    units = [
        unit
        for chain in sentence.chains
        for word in chain.units
        for key, unit in _UNITS.items()
        if key in word
    ]
    if "arbitrary" in scenes and not any(new.op == "probability.random" for new in stated):
        scenes.remove("arbitrary")  # with no variables named, it speaks of this sentence alone
        units.append("arbitrary")
    stated += [law("said", name=scene) for scene in scenes]
    stated += [law("passing", law("said", name=unit)) for unit in units]
    kept = [*(old for old in laws if old not in stated), *dict.fromkeys(stated)]
    oldest = [found for found in kept if found.op != "probability.said"][:-MAX_LAWS]
    result = tuple(found for found in kept if found not in oldest)
    return scope if result == scope.laws else replace(scope, laws=result)


_WORDED = ("independent", "uncorrelated", "exclusive", "markov", "constant", "through", "uniform")


def _surviving(laws: Sequence[Term], sentence: Sentence) -> list[Term]:
    goes_on = not laws or find("goes-on", sentence.text) or not any(map(str.isalpha, sentence.text))
    kept = [
        found
        for found in laws
        if found.op != "probability.passing" or (goes_on and _bare(found).op != "probability.said")
    ]
    if goes_on or not sentence.heading:
        return kept
    kept = [
        found for found in kept if found.op not in _RELATIONS and found.name not in ("arbitrary", "function")
    ]
    return [law("distant", found) if found.op in _DISTRIBUTIONS else found for found in kept]


def _bare(found: Term) -> Term:
    return found.args[0] if found.op in _WRAPPERS else found


def _subjects(found: Term) -> set[Term]:
    found = _bare(found)
    first = found.args[:1] if found.op in _DISTRIBUTIONS else found.args
    return {
        variable_of(symbol)
        for part in first
        for symbol in ([part] if part.op == "sym" else free_symbols(part))
    }


def _replaces(new: Term, old: Term) -> bool:
    old = _bare(old)
    if {new.op, old.op} == {"probability.random", "probability.constant"}:
        return not set(new.args).isdisjoint(old.args)
    if new.op == old.op == "probability.since":
        return True
    if new.op == old.op == "probability.fact":
        return new.args[0] is old.args[0]
    respecified = new.op in ("probability.follows", "probability.table") or new.name == "anew"
    return respecified and old.op in _DISTRIBUTIONS and not _subjects(new).isdisjoint(_subjects(old))


def laws_for(scope: Scope, terms: Sequence[Term]) -> list[Term]:
    """The written laws of a link that speaks of probability, with the values that this section has given."""
    if not operators(*terms):
        return []
    laws = [found.args[0] if found.op == "probability.passing" else found for found in scope.laws]
    values = _valued(scope)
    # Values from before "another source", or from before one of them changed, may be of another distribution.
    starts = [int(found.args[0].number) for found in laws if found.op == "probability.since"]
    start = max([0, *starts, *(value.order for value in values if _was_changed(scope, value))])
    facts = [law("fact", one.head, one.head, name="earlier" * (one.order < start)) for one in values]
    base = scope.log_base
    unit = [law("said", name={2: "bits", 10: "hartleys"}.get(int(base.number), "nats"))] if base else []
    return [*unit, *(found for found in laws if found.op != "probability.since"), *facts]


def _was_changed(scope: Scope, value: Definition) -> bool:
    numbers = {found.body.number for found in meanings(scope, value.head) if found.body.op == "num"}
    return value.body.op == "num" and len(numbers) > 1


def _valued(scope: Scope) -> list[Definition]:
    """The probabilities, moments and entropies that this section has given a value, in order."""
    latest = {
        definition.head: definition
        for definitions in scope.definitions.values()
        if definitions and (found := operator_of(definitions[0].head)) and found.kind in _VALUED
        for definition in reversed(definitions)
        if definition.section == scope.section and not definition.doubtful and not definition.solved
    }
    return sorted(latest.values(), key=lambda definition: definition.order)[-MAX_FACTS:]
