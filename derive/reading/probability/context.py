"""How long a law lasts, and which earlier ones it ends."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derive.notation import syntax as s
from derive.reading.definitions import is_value, meanings
from derive.reading.facts import Extent, Law, Said, Withdrawn
from derive.reading.probability.conventions import parameterisations
from derive.reading.probability.spots import ReaderFor
from derive.reading.probability.statements import Statements
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.resolve.laws import RELATIONS, valued
from derive.reading.scope import Scope
from derive.terms import build as b
from derive.terms.probability import is_capital, law, variable_of
from derive.terms.term import Term
from derive.terms.walk import free_symbols

# What a text is about. That stays so, unless it turns from discrete to continuous or back.
_TOPICS = ("probability", "entropy", "variance", "discrete", "continuous")
_OUSTED = {"discrete": "continuous", "continuous": "discrete"}
_UNITS = {"unit-2": "bits", "unit-e": "nats", "unit-10": "hartleys"}
_LAW_SIGNS = frozenset("∼⊥→")
_LAW_WORDS = (
    "family",
    "independent",
    "uncorrelated",
    "exclusive",
    "markov",
    "constant",
    "through",
    "uniform",
    "standard",
)
_DISTRIBUTIONS = ("probability.follows", "probability.table", "probability.fact")
_RANDOM = "probability.random"


def laws_in(
    sentence: Sentence, scope: Scope, reader_for: ReaderFor, fresh: Mapping[str, bool]
) -> Iterator[Said]:
    """`fresh` holds each name that the sentence introduces, and whether it surely does."""
    text = sentence.text
    scenes = [
        scene for scene in (*_TOPICS, "arbitrary", "function") if cues.has(f"probability.{scene}", text)
    ]
    if (is_dependent := cues.has("probability.dependent", text)) and "arbitrary" not in scenes:
        scenes.append("arbitrary")
    signs = any(sign.text in _LAW_SIGNS for chain in sentence.chains for sign in chain.signs)
    stated: list[Said] = []
    if (
        scenes
        or signs
        or any(map(_names_a_family, sentence.chains))
        or sentence.tables
        or cues.find(tuple(f"probability.{cue}" for cue in _LAW_WORDS), text)
    ):
        latest = next((found.args for found in reversed(scope.laws) if found.op == _RANDOM), ())
        stated = [_lasting(said) for said in Statements(sentence, reader_for, latest).laws()]
    if cues.has("derive", text):
        # The law that a line works out for a defined variable is a claim, which was not checked.
        stated = [
            replace(said, sure=False) if _is_of_defined(scope, _term(said)) else said for said in stated
        ]
    if is_dependent:
        # "X and Y are not independent" leaves no doubt that could excuse a line.
        stated = [said for said in stated if said.sure or _term(said).op not in RELATIONS]
    if cues.has("probability.another", text) and (values := valued(scope)):
        stated.append(Said(Law(law("since", b.num(values[-1].order + 1))), Extent.SECTION))
    new = [_term(said) for said in stated]
    yield from _ended(scope, text, scenes, new, fresh)
    yield from _scenes(sentence, scenes, names_variables=any(found.op == _RANDOM for found in new))
    yield from stated


def _term(said: Said) -> Term:
    assert isinstance(said.content, Law)
    return said.content.term


def _is_of_defined(scope: Scope, found: Term) -> bool:
    known = meanings(scope, found.args[0]) if found.op == "probability.follows" else []
    return any(not is_value(one) and scope.sentence <= one.until for one in known)


def _lasting(said: Said) -> Said:
    """A variable stays random, and its distribution is remembered as that of an earlier passage."""
    term = _term(said)
    if term.op == _RANDOM:
        return replace(said, content=Law(term, term))
    if term.op not in _DISTRIBUTIONS:
        return said
    # The sentences after "if X is normal" go on about the same X.
    extent = Extent.PARAGRAPH if said.extent is Extent.SENTENCE else said.extent
    return replace(said, content=Law(term, law("distant", term)), extent=extent)


def _scenes(sentence: Sentence, scenes: Sequence[str], *, names_variables: bool) -> Iterator[Said]:
    for scene in scenes:
        term = law("said", name=scene)
        if scene in _TOPICS:
            yield Said(Law(term, term), Extent.SECTION)
        else:
            yield Said(Law(term), Extent.BLOCK if names_variables or scene == "function" else Extent.SENTENCE)
    units = " ".join(unit for chain in sentence.chains for unit in chain.units)
    for cue, unit in _UNITS.items():
        if cues.has(cue, units):
            yield Said(Law(law("said", name=unit)), Extent.SENTENCE)
    for row in parameterisations(sentence):
        yield Said(Law(law("said", name=row)), Extent.SECTION)


def _ended(
    scope: Scope, text: str, scenes: Sequence[str], new: Sequence[Term], fresh: Mapping[str, bool]
) -> Iterator[Said]:
    """The earlier laws that a sentence withdraws, or puts in doubt."""
    if not (scenes or new or fresh):
        return
    ousted = {_OUSTED.get(scene) for scene in scenes}
    ousted |= {"arbitrary"} if any(found.op in RELATIONS for found in new) else set()
    introduced: set[Term] = set()
    if cues.has("probability.introduces", text) and not cues.has("probability.goes-on", text):
        introduced = {variable_of(symbol) for found in new if found.op == _RANDOM for symbol in found.args}
    # The prior of an earlier passage does not make the μ of a new `N(μ, 1)` random.
    parameters = {x for found in new if found.op == "probability.follows" for x in found.args[1:]}
    earlier = (_bare(found) for found in scope.laws if found.op == "probability.distant")
    fixed = {x for found in earlier for x in _symbols(found) if x in parameters and not is_capital(x)}
    fixed -= {x for found in new for x in _symbols(found)}
    for old in map(_bare, scope.laws):
        is_relation, is_distribution = old.op in RELATIONS, old.op in _DISTRIBUTIONS
        # "For all x" is about the values of X, and leaves its laws alone.
        anew = [fresh[symbol.name] for symbol in _symbols(old) if symbol.name in fresh]
        if (
            (old.op == "probability.said" and old.name in ousted)
            or (is_relation and "arbitrary" in scenes)
            or (is_distribution and not introduced.isdisjoint(_variables(old)))
            or ((is_relation or is_distribution) and any(anew))
            or any(_replaces(found, old) for found in new)
            or (bool(fixed) and (is_distribution or old.op == _RANDOM) and fixed >= set(_symbols(old)))
        ):
            yield Said(Withdrawn(Law(old)))
        elif is_relation and anew and cues.has("probability.random", text):
            yield Said(Law(old), sure=False)


def _bare(found: Term) -> Term:
    return found.args[0] if found.op == "probability.distant" else found


def _symbols(found: Term) -> list[Term]:
    parts = found.args[:1] if found.op in _DISTRIBUTIONS else found.args
    return [symbol for part in parts for symbol in ([part] if part.op == "sym" else free_symbols(part))]


def _variables(found: Term) -> set[Term]:
    return set(map(variable_of, _symbols(found)))


def distributed_by(found: Term) -> list[Term]:
    """The symbols whose distribution a law gives, in whole or in part."""
    return _symbols(found) if found.op in _DISTRIBUTIONS else []


def _replaces(new: Term, old: Term) -> bool:
    if {new.op, old.op} == {_RANDOM, "probability.constant"}:
        return not set(new.args).isdisjoint(old.args)
    if new.op == old.op == "probability.since":
        return True
    if new.op == old.op == "probability.fact":
        return new.args[0] is old.args[0]
    if new.op == old.op and new.op in RELATIONS:  # the same, with its variables in another order
        return new.args[0] is old.args[0] and set(new.args) == set(old.args)
    respecified = new.op in ("probability.follows", "probability.table") or new.name == "anew"
    return respecified and old.op in _DISTRIBUTIONS and not _variables(new).isdisjoint(_variables(old))


def _names_a_family(chain: s.Chain) -> bool:
    node = chain.members[0]
    first = node.items[0] if isinstance(node, s.Run) else None
    return isinstance(first, s.Name) and cues.is_only("probability.family", first.text)
