"""Claims that have no left side or no equals sign: "Mean = 4", an interval after "is", a law after ∼ or →."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from derive.notation import syntax as s
from derive.notation.trees import descendants
from derive.reading.facts import Facts
from derive.reading.links import Link
from derive.reading.probability.conventions import follows
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence, Statement
from derive.reading.scope import OPEN
from derive.reading.sides import ReaderFor, terms_in
from derive.reading.stance import Stance, stance_of
from derive.reading.statistics.account import has_unknown_words
from derive.reading.statistics.claims import ends_of
from derive.reading.statistics.context import Context
from derive.reading.statistics.laws import distributed, limiting
from derive.reading.statistics.moments import LIMIT
from derive.reading.statistics.posteriors import POSTERIOR
from derive.reading.statistics.quantities import is_called, placeholder
from derive.reading.statistics.setting import setting
from derive.reading.statistics.values import Values
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.fold import folded
from derive.terms.term import Term
from derive.terms.walk import free_names, subterms

_INTERVAL = b.sym(r"\mathrm{CI}")
MAX_LABEL = 60  # characters


def with_named_sides(sentence: Sentence) -> Sentence:
    """The name of a statistic just outside its formula is the left side, as in `Sample mean $= 4$`."""
    for number, chain in enumerate(sentence.chains):
        first = chain.members[0]
        last_word = first.text if chain.typed and isinstance(first, s.Name) and first.text[3:] else ""
        if not (chain.signs and chain.signs[0].text in "=≈" and (first is None or last_word)):
            continue
        lead = cues.lowered(sentence.text.split(cues.FORMULA)[number] + last_word)
        label = rf"[\s,;:.]*(?:{cues.source('statistics.label-opening')},? +)*([\w -]+?)(?: \(\w+\))?[\s:]*"
        found = re.fullmatch(label, lead) if len(lead) <= MAX_LABEL else None
        if found and found[1] != last_word.lower() and is_called(found[1]):
            name = s.Name(first.span if first else chain.signs[0].span, found[1], "upright")
            sentence.chains[number] = replace(chain, members=(name, *chain.members[1:]))
        elif has_unknown_words(lead) or cues.has("statistics.population", lead):
            break  # the names after it may be those of something else
    return sentence


def implied_link(
    statement: Statement, sentence: Sentence, facts: Facts, reader_for: ReaderFor
) -> Link | None:
    """It counts only if custom decides it."""
    with suppress(Unread):
        if sides := _law(statement, facts, reader_for):
            return Link(sides[0], "=", sides[1], facts, stance_of(statement), words=statement.before)
        return _interval(statement, sentence, facts, reader_for)
    return None


def _column(*cells: Term) -> Term:
    return b.matrix([[cell] for cell in cells])


def _law(statement: Statement, facts: Facts, reader_for: ReaderFor) -> tuple[Term, Term] | None:
    """The parameters that a posterior or a limit should have, and those that it has."""
    if (stated := distributed(statement, reader_for)) and stated.given:
        return b.call(POSTERIOR, stated.law.args[0]), _column(*stated.law.args[1:])
    if limit := limiting(statement, reader_for):
        return b.call(LIMIT, limit.estimator), _column(limit.centre, limit.variance)
    laws = setting(facts, "laws")
    if laws and not statement.chain.signs and cues.ends_with("statistics.posterior-is", statement.lead):
        named = follows(OPEN, next(terms_in(statement.chain, reader_for)), statement.before + statement.after)
        family = named.name.partition(",")[0] if named else "?"
        priors = [one.law for one in laws if not one.given and one.law.name.startswith(family)]
        if named and len(priors) == 1 and not free_names(priors[0].args[0]) & free_names(named):
            return b.call(POSTERIOR, priors[0].args[0]), _column(*named.args[1:])
    return None


def _interval(statement: Statement, sentence: Sentence, facts: Facts, reader_for: ReaderFor) -> Link | None:
    """One that is not about the estimate at hand may be for a variance or the like, and is not refuted."""
    signs, last = [sign.text for sign in statement.chain.signs], statement.chain.members[-1]
    is_pair = signs in ([], ["∈"]) and isinstance(last, s.Bracket | s.Signed)
    is_range = signs in (["<", "<"], ["≤", "≤"])
    if not (is_pair or is_range) or not cues.has("statistics.interval", statement.before):
        return None
    members = list(terms_in(statement.chain, reader_for))
    claimed = _column(members[0], members[-1]) if is_range else members[-1]
    pair = ends_of(claimed, (-1, 1))
    ends = [folded(cell) for row in pair.args for cell in row.args] if pair.op == "matrix" else []
    if len(ends) != 2 or any(end.op != "num" for end in ends):
        return None
    claimed = _column(*(cell for row in claimed.args for cell in row.args)) if pair is claimed else claimed
    if cue := cues.first("statistics.interval-is", statement.lead):
        left, values = _INTERVAL, Values(Context(facts, statement.words, _INTERVAL))
        centres = [one.term for key in ("mean", "proportion") for one in values.of(placeholder(key))]
    elif cues.is_only("statistics.restated", statement.before.rpartition(cues.FORMULA)[2]):
        *_, left = terms_in(sentence.chains[max(0, sentence.chains.index(statement.chain) - 1)], reader_for)
        if left.op != "add" or b.PLUS_MINUS not in subterms(left):
            return None
        centres = [left.args[0]]
    else:
        return None
    low, high = (end.number for end in ends)
    numbers = (x.number for x in map(folded, centres) if x.op == "num")
    is_about = any(abs(2 * x - low - high) <= (high - low) / 2 for x in numbers)
    nodes = (x for c in sentence.chains if c is statement.chain or not c.signs for x in c.members if x)
    names = {part.text for node in nodes for part in descendants(node) if isinstance(part, s.Name)}
    # Other words may name a method, or say whose interval it is. One word after it is a unit.
    after = statement.after if statement.after.strip(" .").split()[1:] else ""
    words = statement.lead[: cue.start() if cue else 0] + after
    is_about &= names <= {"mu", "p", "pi"} and not has_unknown_words(words)
    stance = stance_of(statement) | Stance.of({Stance.VARIED: not is_about})
    return Link(left, "=", claimed, facts, stance, words=statement.words)
