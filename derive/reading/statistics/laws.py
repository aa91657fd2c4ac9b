"""The laws that a sentence states, with what each is conditional on, also where the data have no letter."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from derive.notation import syntax as s
from derive.reading.definitions import is_closed
from derive.reading.probability.conventions import follows
from derive.reading.probability.spots import states_a_law
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence, Statement
from derive.reading.sides import ReaderFor, terms_in
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.probability import law, likely_rows
from derive.terms.term import Term

# The variable of a law that words give to the data, with no letter for them
UNNAMED = b.sym("X_{#}", b.sym("i"))


class Distributed(NamedTuple):
    """`θ | y ∼ Beta(a, b)`."""

    law: Term
    given: tuple[Term, ...]


class Limit(NamedTuple):
    """`√n (T - θ) → N(0, v)`."""

    estimator: Term
    centre: Term
    variance: Term


def limiting(statement: Statement, reader_for: ReaderFor) -> Limit | None:
    chain, first = statement.chain, statement.chain.members[0]
    if [sign.text for sign in chain.signs] not in (["→"], ["∼"]) or not isinstance(first, s.Run):
        return None
    scaled, named = terms_in(chain, reader_for)
    root, gap = scaled.args if scaled.op == "mul" and len(scaled.args) == 2 else (scaled, scaled)
    if root is not b.apply("sqrt", b.sym("n")) or gap.op != "add" or len(gap.args) != 2:
        return None
    normal, (estimator, less) = follows(UNNAMED, named, ""), gap.args
    if not (normal and likely_rows(normal) == ["normal"] and normal.args[1] is b.ZERO and less.op == "neg"):
        return None
    return Limit(estimator, less.args[0], normal.args[2])


def laws_in(sentence: Sentence, reader_for: ReaderFor) -> Iterator[tuple[str, Distributed]]:
    """Each with the setting that it belongs to."""
    for statement in sentence.statements():
        for name, read in (("laws", distributed), ("named", _named), ("unnamed", _unnamed)):
            with suppress(Unread):
                if found := read(statement, reader_for):
                    yield name, found
    with suppress(Unread):
        is_written = any(sign.text == "∼" for chain in sentence.chains for sign in chain.signs)
        if cues.has("statistics.prior", sentence.text) and not is_written:
            yield from (("laws", prior) for prior in _priors(sentence, reader_for))


def _law_in_words(statement: Statement, reader_for: ReaderFor) -> Term | None:
    """ "They are Poisson(λ)", and "lifetimes are exponential with rate λ", of a variable with no letter."""
    chain, node, words = statement.chain, statement.chain.members[0], statement.before + statement.after
    if chain.signs or not node:
        return None
    if isinstance(node, s.Run) and cues.has("statistics.modelled", words):
        named = reader_for(chain).term(node)
        if named.op == "call" and (named.name.letter[1:] or named.name.letter == "N"):
            return None if statement.is_doubted else follows(UNNAMED, named, words)
    if not (cue := cues.first("statistics.parameter-follows", statement.before)) or statement.is_doubted:
        return None
    if cues.has("statistics.geometric", cue[0]):  # its words may say what it counts
        named = b.call(r"\mathrm{Geometric}(#)", reader_for(chain).term(node))
        return None if cues.has("probability.by-scale", cue[0]) else follows(UNNAMED, named, words)
    row = next(
        row for row in ("Poisson", "Bernoulli", "exponential") if cues.has(f"statistics.{row}", cue[0])
    )
    if row == "exponential" and not cues.has("probability.by-rate", cue[0]):
        row = f"{row}, by its mean" if cues.has("probability.by-scale", cue[0]) else ""
    return law("follows", UNNAMED, reader_for(chain).term(node), name=row) if row else None


def _unnamed(statement: Statement, reader_for: ReaderFor) -> Distributed | None:
    found = _law_in_words(statement, reader_for)
    is_prior = cues.has("statistics.prior", statement.before + statement.after)
    return None if not found or is_prior or is_closed(Term("row", found.args[1:])) else Distributed(found, ())


def _priors(sentence: Sentence, reader_for: ReaderFor) -> Iterator[Distributed]:
    """ "A Beta(2, 3) prior on θ": one law and one letter."""
    statements = [one for one in sentence.statements() if not one.chain.signs]
    laws = [found for one in statements if (found := _law_in_words(one, reader_for))]
    letters = [one.chain for one in statements if isinstance(one.chain.members[0], s.Name)]
    subjects = {reader_for(chain).term(node) for chain in letters if (node := chain.members[0])}
    if len(laws) == 1 and len(subjects := subjects - set(laws[0].args)) == 1:
        yield Distributed(laws[0].with_args((*subjects, *laws[0].args[1:])), ())


def _named(statement: Statement, reader_for: ReaderFor) -> Distributed | None:
    """`P = Exp(a)`."""
    chain, first = statement.chain, statement.chain.members[0]
    is_lettered = isinstance(first, s.Name) and first.text in "PQpq"
    if len(chain.signs) != 1 or not (is_lettered and isinstance(chain.members[1], s.Run)):
        return None
    subject, named = terms_in(chain, reader_for)
    # `p(x)` is not Poisson's.
    is_law = named.op == "call" and (named.name.is_word or named.name.letter in "NU")
    found = follows(subject, named, statement.before + statement.after) if is_law else None
    return Distributed(found, ()) if found else None


def distributed(statement: Statement, reader_for: ReaderFor) -> Distributed | None:
    """Raises Unread."""
    chain = statement.chain
    first, last = chain.members[0], chain.members[-1]
    if not (states_a_law(chain) and first and last):
        return None
    is_given = isinstance(first, s.Separated) and first.separators[0] == "|"
    nodes = first.items if isinstance(first, s.Separated) else (first,)
    read = reader_for(chain).term
    subject, given = read(nodes[0]), []
    for node in nodes[1:] if is_given else ():
        with suppress(Unread):  # the dots of a list
            given.append(read(node))
    if len(chain.signs) == 2 and given and (value := chain.members[1]):
        given[-1] = b.compare(given[-1], "=", read(value))
    if subject.op == "sym" and len(nodes) > 1 and not is_given:
        subject = subject.with_args((b.sym("i"),) * len(subject.args))
    named = read(last)
    if named.name.letter == "F" and len(named.args) == 2:
        return Distributed(Term("probability.follows", (subject, *named.args), "F"), tuple(given))
    found = follows(subject, named, statement.before + statement.after)
    return Distributed(found, tuple(given)) if found else None
