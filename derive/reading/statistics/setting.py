"""What one sentence adds to the setting of a statistical exercise: data, laws, a level, hypotheses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from derive.notation import syntax as s
from derive.reading.facts import Extent, Fact, Facts, Said, Setting
from derive.reading.probability.conventions import follows
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence, Statement
from derive.reading.sides import ReaderFor
from derive.reading.statistics.data import NUMERAL, Data, Sample
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.term import Term

# Cues that hold for the rest of their block, and not only for their sentence
TOPICS = (
    "data",
    "other-target",
    "delta",
    "inference",
    "mle",
    "information",
    "log-likelihood",
    "regression",
    "variant",
    "upper",
    "lower",
)
_TAILS = {"≠": "two-sided", ">": "greater", "<": "less"}
# Each cue of these has a number in it. What to divide that by
_FIGURES = {"level": 100, "significance": 100, "freedom": 1, "size": 1}
MAX_LAWS = 8


class Distributed(NamedTuple):
    """`θ | y ∼ Beta(a, b)`."""

    law: Term
    given: tuple[Term, ...]


def fact_of(facts: Facts, name: str) -> Fact | None:
    """The one in scope, or else the latest."""
    known = facts.stated.get((Setting, name))
    return facts.ruling(known) if known else None


def setting(facts: Facts, name: str) -> Any:
    """Its value, if it is in scope."""
    fact = fact_of(facts, name)
    return fact.proposition.value if fact and facts.in_scope(fact) else None  # type: ignore[union-attr]


def setting_in(sentence: Sentence, facts: Facts, reader_for: ReaderFor) -> Iterator[Said]:
    data = Data(sentence, reader_for)
    text, found = data.text, dict[str, object]()
    if cues.find(tuple(f"statistics.{topic}" for topic in TOPICS), text):
        found = {topic: True for topic in TOPICS if cues.has(f"statistics.{topic}", text)}
    if cue := cues.first("statistics.sides", text):
        found["tail"] = "two-sided" if cues.has("statistics.two-sided", cue[0]) else "one-sided"
    if cues.find(("statistics.unpooled", "statistics.pooled"), text):
        found["variances"] = "unpooled" if cues.has("statistics.unpooled", text) else "pooled"
    for statement in sentence.statements():
        with suppress(Unread):
            found |= _hypothesis(statement, reader_for) | _divisor(statement, reader_for)
            if law := distributed(statement, reader_for):
                found["laws"] = (law, *(found.get("laws") or setting(facts, "laws") or ())[:MAX_LAWS])  # type: ignore[index]
            if law := _named(statement, reader_for):
                found["named"] = (law, *(found.get("named") or setting(facts, "named") or ())[:MAX_LAWS])  # type: ignore[index]
    for name, scale in _FIGURES.items() if data.has_digits else ():
        said = cues.find(f"statistics.{name}", text)
        numbers = {
            Fraction(number) for cue in said for number in re.findall(r"\d{1,9}(?:\.\d{1,9})?", cue[0])[:1]
        }
        if numbers:
            found[name] = b.num(numbers.pop() / scale) if len(numbers) == 1 else None
        for cue in said:
            text = text[: cue.start()] + " " * len(cue[0]) + text[cue.end() :]
    if counts := data.counts():
        found["counts"] = counts
    if samples := data.samples(speaks_of_data=bool(found.get("data") or setting(facts, "data"))):
        found["samples"] = (*_kept(facts, samples), *samples), facts.count + len(samples)
    if summaries := data.summaries():
        found["summaries"] = summaries
    elif not setting(facts, "samples") and (sums := data.sums()):
        found["summaries"] = (setting(facts, "summaries") or {}) | sums
    if counts or samples or "summaries" in found:
        found["unread"] = False
    elif sentence.tables or (not sentence.heading and _may_change_the_data(text)):
        found["unread"] = facts.count + 1  # the order of the first definition that it leaves alone
    return (Said(Setting(name, value), Extent.BLOCK) for name, value in found.items())


def _may_change_the_data(text: str) -> bool:
    """Numbers in prose, or words such as "remove", may make a later line about other data than we hold."""
    numbers = re.search(NUMERAL, re.sub(r"[A-Z][a-z]+\.? +[\d.]+", "", text))
    return bool(numbers) or cues.has("statistics.changes", text)


def _kept(facts: Facts, new: list[Sample]) -> list[Sample]:
    """A list goes with those just before it. Once something has been worked out, it starts afresh."""
    samples, count = setting(facts, "samples") or ((), 0)
    renamed = {sample.name for sample in new if sample.name}
    goes_on = facts.count <= count - sum(not sample.name for sample in samples[-1:])
    return [one for one in samples[-3:] if one.name not in renamed and (goes_on or (one.name and renamed))]


def _hypothesis(statement: Statement, reader_for: ReaderFor) -> dict[str, object]:
    chain = statement.chain
    if len(chain.signs) != 1 or not chain.members[1]:
        return {}
    if cues.ends_with("statistics.null", statement.lead):
        read = reader_for(chain).term
        value, is_difference = read(chain.members[1]), chain.members[0] and read(chain.members[0]).op == "add"
        return {"null": value, "offset": is_difference and value is not b.ZERO}
    if cues.ends_with("statistics.alternative", statement.lead):
        return {"tail": _TAILS.get(chain.signs[0].text)}
    return {}


def _divisor(statement: Statement, reader_for: ReaderFor) -> dict[str, object]:
    """That of a variance, as in "we divide by n"."""
    chain = statement.chain
    if not (cues.ends_with("statistics.divisor", statement.lead) and chain.members[0]):
        return {}
    return {"by-count": reader_for(chain).term(chain.members[0]) in map(b.sym, "nN")}


def _named(statement: Statement, reader_for: ReaderFor) -> Distributed | None:
    """`P = Exp(a)`."""
    chain = statement.chain
    first, last = chain.members[0], chain.members[-1]
    if len(chain.signs) != 1 or not (
        isinstance(first, s.Name) and first.text in "PQpq" and isinstance(last, s.Run)
    ):
        return None
    subject, named = reader_for(chain).term(first), reader_for(chain).term(last)
    is_law = named.op == "call" and (
        named.name.is_word or named.name.letter in "NU"
    )  # `p(x)` is not Poisson's
    law = follows(subject, named, statement.before + statement.after) if is_law else None
    return Distributed(law, ()) if law else None


def distributed(statement: Statement, reader_for: ReaderFor) -> Distributed | None:
    """Raises Unread."""
    chain = statement.chain
    first, last = chain.members[0], chain.members[-1]
    if [sign.text for sign in chain.signs] != ["∼"] or not (first and last):
        return None
    is_given = isinstance(first, s.Separated) and first.separators[0] == "|"
    nodes = first.items if isinstance(first, s.Separated) else (first,)
    read = reader_for(chain).term
    subject, given = read(nodes[0]), []
    for node in nodes[1:] if is_given else ():
        with suppress(Unread):  # the dots of a list
            given.append(read(node))
    if subject.op == "sym" and len(nodes) > 1 and not is_given:
        subject = subject.with_args((b.sym("i"),) * len(subject.args))
    named = read(last)
    if named.name.letter == "F" and len(named.args) == 2:
        return Distributed(Term("probability.follows", (subject, *named.args), "F"), tuple(given))
    law = follows(subject, named, statement.before + statement.after)
    return Distributed(law, tuple(given)) if law else None
