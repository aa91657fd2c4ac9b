"""The law of a sample: "a random sample from N(μ, σ²)", or "i.i.d. exponential with rate λ"."""

from __future__ import annotations

from contextlib import suppress

from derive.notation import syntax as s
from derive.reading.probability.conventions import follows
from derive.reading.probability.spots import INDEX, ReaderFor
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence, Statement
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.term import Term

_UNNAMED = b.sym("x_{#}", INDEX)


def names_a_law(term: Term) -> bool:
    """Whether it may: `p(x)` is seldom Poisson's."""
    return term.op == "call" and (term.name.is_word or term.name.letter in ("N", "U"))


def drawn_from(sentence: Sentence, reader_for: ReaderFor) -> Term | None:
    """Its subject is the family that the sentence lists, or else `x_i`."""
    text = sentence.text
    if not cues.has("probability.drawn", text) or cues.has("probability.not-alike", text):
        return None
    families = cues.find("probability.family", text)
    subject, named, parameters = _UNNAMED, [], []
    for statement in sentence.statements():
        term, before = _first_term(statement, reader_for), statement.before
        if term is None or statement.is_doubted:
            continue
        if term.op == "sym" and term.name.subscript == ("#",) and not (named or parameters):
            subject = term.with_args((INDEX,))
        elif (
            names_a_law(term)
            and not statement.chain.signs
            and cues.ends_with("probability.drawn", before, slack=3)
        ):
            named.append(term)
        elif (
            families and families[0].start() < len(before) and cues.ends_with("probability.of-a-law", before)
        ):
            parameters.append(term)
    if parameters and len(families) == 1:
        named.append(b.call(f"{families[0][0].removesuffix('ly')}()", *parameters))
    return follows(subject, named[0], text) if len(named) == 1 else None


def _first_term(statement: Statement, reader_for: ReaderFor) -> Term | None:
    node = statement.chain.members[0]
    with suppress(Unread):
        return node and reader_for(statement.chain).term(
            node.items[0] if isinstance(node, s.Separated) else node
        )
    return None
