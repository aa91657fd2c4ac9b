"""A distribution in words: "X has mean μ and variance σ²", "X is Poisson with rate λ"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING

from derive.notation import syntax as s
from derive.notation.trees import listed, word_of
from derive.reading.facts import Said
from derive.reading.probability.conventions import follows, uniform_on
from derive.reading.probability.spots import Spots
from derive.reading.prose import cues
from derive.reading.prose.cues import FORMULA
from derive.reading.scope import OPEN
from derive.reading.sides import terms_in
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.fold import folded
from derive.terms.probability import is_capital, law, rows_of
from derive.terms.term import Term

if TYPE_CHECKING:
    from derive.reading.written.reader import Reader

_VALUE = rf"\s*(?:{cues.source('probability.equals')}|=)?\s*({FORMULA}|-?\d{{1,9}}(?:\.\d{{1,9}})?)"
_ONE_MORE = rf"\s*{cues.source('and')}\s*(?:\d|{FORMULA}\s*(?:[.,;]|$))"
_VALUED = ("expect", "spread", "deviation", "parameter")
_DESCRIBING = tuple(f"probability.{cue}" for cue in ("standard", "centred", "unit", "family", *_VALUED))
_FAMILY = rf"{cues.source('probability.family')}|\b(?-i:[A-Z][a-z]{{2,3}})"  # or its abbreviation
_SPELT = re.compile(rf"({_FAMILY})(?:\(\s*{FORMULA}(?:\s*,\s*{FORMULA})?\s*\)| ?{FORMULA})", re.I)
_BY_MEAN = {"exponential": "exponential, by its mean"}
_ONE_PARAMETER = ("Poisson", "Bernoulli", "exponential")


def uniform(subject: Term, reader: Reader, bracket: s.Bracket, text: str) -> Term | None:
    """On a set in braces, or else on an interval."""
    members = [None if word_of(item) == "dots" else reader.term(item) for item in listed(bracket.inside)]
    if bracket.opener == "{":
        return uniform_on(subject, members)
    ends = [member for member in members if member]
    if len(ends) == len(members) == 2 and not cues.first("probability.whole", text):
        return law("follows", subject, *ends, name="uniform")
    return None


def uniform_in_words(spots: Spots) -> Iterator[Said]:
    text = spots.text
    for cue in _followed("uniform", rf"\s*({FORMULA})").finditer(text):
        chain, runs = spots.chains[cue.start(1)], spots.before(cue.start())
        if not runs or chain.signs or cues.first("probability.given", text):
            continue
        if isinstance(bracket := chain.members[0], s.Bracket) and not cues.has(
            "probability.made-of", text[runs[-1][1] : cue.start()]
        ):
            reader, subjects = spots.reader_for(chain), spots.described(*runs[-1][:2])
            laws = filter(None, (uniform(subject, reader, bracket, text) for subject in subjects))
            sure = spots.states(cue) and spots.wording.is_plain_before(cue.start())
            yield from spots.said(laws, cue.start(), sure=sure)


def named_in_words(spots: Spots) -> Iterator[Said]:
    """ "X_1, …, X_n are i.i.d. Poisson(λ)", and "a sample x_1, …, x_n from N(μ, σ²)"."""
    text = spots.text
    spelt = {found.start(): found for found in _SPELT.finditer(text)}
    values = (place for place, chain in spots.chains.items() if not chain.signs)
    for place in (*values, *spelt):
        runs = spots.before(place)
        if not runs or cues.first("probability.part-of", text[: runs[-1][0]]):
            continue
        lead = cues.find("probability.drawn", text, runs[-1][1] + 1, place)
        words = text[runs[-1][1] + 1 : place].split()
        if not lead or sum(len(cue[0].split()) for cue in lead) < len(words) or _is_conditional(spots):
            continue
        end = spelt[place].end() if place in spelt else place + 1
        if not (named := _spelt_law(spots, spelt[place]) if place in spelt else _value_at(spots, place)):
            continue
        # One letter may name anything, but for N and U after such words as "drawn from".
        is_usual = named.name.letter in ("N", "U") and len(words) > 1
        if named.op == "call" and (len(named.name.letter) > 1 or is_usual):
            laws = filter(None, (follows(subject, named, text) for subject in spots.described(*runs[-1][:2])))
            is_plain = not cues.starts_with("probability.qualified", text[end:])
            yield from spots.said(laws, place, sure=is_plain and not spots.wording.doubts(place, end))


def _value_at(spots: Spots, place: int) -> Term | None:
    chain = spots.chains[place]
    return spots.reader_for(chain).term(node) if (node := chain.members[0]) else None


def _spelt_law(spots: Spots, found: re.Match[str]) -> Term | None:
    """Its name and brackets stand outside the maths, as in `Poisson($λ$)`, or only its name does."""
    chains = [chain for place, chain in spots.chains.items() if found.start() < place < found.end()]
    if any(chain.signs or not chain.members[0] for chain in chains):
        return None
    nodes = [one.members[0] for one in chains]
    if found[0].endswith(FORMULA):
        nodes = [node.inside for node in nodes if isinstance(node, s.Bracket)]
    pairs = zip(chains, nodes, strict=False)
    if not (values := [spots.reader_for(one).term(x) for one, node in pairs for x in listed(node)]):
        return None
    return b.call(rf"\mathrm{{{found[1]}}}({','.join('#' * len(values))})", *values)


def described(spots: Spots) -> Iterator[Said]:
    text = spots.text
    laws_at = [place for place, chain in spots.chains.items() if chain.signs and chain.signs[0].text == "∼"]
    if cues.has("probability.respectively", text) or _is_conditional(spots):
        return
    for cue in _followed("standard", rf"(?: {cues.source('probability.scalars')})? ({FORMULA})").finditer(
        text
    ):
        laws = (law("follows", symbol, b.ZERO, b.ONE, name="normal") for symbol in spots.after(cue.start(1)))
        yield from spots.said(
            (one for one in laws if not one.args[0].name.is_bold), cue.start(), sure=spots.states(cue)
        )
    for clause, symbols in _clauses(spots):
        subjects = [
            symbol for symbol in symbols if is_capital(symbol) or cues.first("probability.random", text)
        ]
        # Words beside a written law only gloss it, until a verb brings in another variable.
        is_own = not laws_at or clause.start > laws_at[-1] + 1
        if subjects and is_own and clause.is_plain():
            yield from spots.said(clause.laws(subjects), clause.start, sure=clause.is_affirmed())


def is_given_by_its_mean(spots: Spots, found: Term) -> bool:
    """As in "LogNormal(100, 20), with mean 100", where no row of the table has that mean."""
    mean, parameters = _Clause(spots, 0, 0, len(spots.text)).stated("expect"), found.args[1:]
    is_of_log = cues.has("probability.of-the-log", spots.text)
    if not mean or mean.op != "num" or parameters[:-1] != (mean,) or is_of_log:
        return False
    moments = (DISTRIBUTIONS[row].moment for row, _ in rows_of(found))
    return all(moment and folded(moment(1, *parameters)) is not folded(mean) for moment in moments)


def _is_conditional(spots: Spots) -> bool:
    """As in "given Z = 1, X is normal"."""
    conditions = (
        found
        for cue in ("given", "only-if")
        for found in _followed(cue, rf"\s*({FORMULA})").finditer(spots.text)
    )
    return any(sign.text == "=" for cue in conditions for sign in spots.chains[cue.start(1)].signs)


@cache
def _followed(cue: str, by: str = _VALUE) -> re.Pattern[str]:
    return re.compile(cues.source(f"probability.{cue}") + by, re.IGNORECASE)


def _clauses(spots: Spots) -> Iterator[tuple[_Clause, list[Term]]]:
    """Each list of symbols that a verb follows, and the first list, with the words up to the next such."""
    text = spots.text
    values = {found.start(1) for cue in _VALUED for found in _followed(cue).finditer(text)}
    runs = spots.lists(0, len(text), without=values)
    subjects = [run for run in runs if run is runs[0] or cues.at("probability.verb", text, run[1] + 1)]
    ends = [*(run[0] for run in subjects[1:]), len(text)]
    for (first, last, _), end in zip(subjects, ends, strict=False):
        if not cues.first("probability.part-of", text[:first]):
            yield _Clause(spots, first, last + 1, end), spots.described(first, last)


class _Clause:
    def __init__(self, spots: Spots, subject: int, start: int, end: int) -> None:
        self.subject = subject
        self.spots, self.start, self.end, self.text = spots, start, end, spots.text[start:end]

    def is_plain(self) -> bool:
        """Whether it describes one distribution, and that of its subject and not of the subject's parts."""
        words = [found.start() for found in cues.find(_DESCRIBING, self.text)]
        families = {family[0][:5] for family in cues.find("probability.family", self.text)}
        repeated = any(len(cues.find(f"probability.{cue}", self.text)) > 1 for cue in ("expect", "spread"))
        lists_values = any(_followed(cue, _VALUE + _ONE_MORE).search(self.text) for cue in _VALUED)
        if not words or lists_values or cues.first("probability.only-if", self.text, min(words)):
            return False
        return (
            len(families) < 2
            and not repeated
            and not cues.first("probability.made-of", self.text[: min(words)])
        )

    def is_affirmed(self) -> bool:
        wording, words = self.spots.wording, cues.find(_DESCRIBING, self.spots.text, self.start, self.end)
        if not words or any(wording.doubts(*found.span()) for found in words):
            return False
        start, end = words[0].span()
        owner = cues.at("probability.owner", self.spots.text, self.start)
        subject = self.subject, owner.end() if owner and owner.end() <= start else self.start
        return wording.states(start, end, subject) and wording.is_plain_before(start)

    def laws(self, subjects: list[Term]) -> Iterator[Term]:
        mean = b.ZERO if cues.first("probability.centred", self.text) else self.stated("expect")
        deviation = self.stated("deviation")
        variance = b.ONE if cues.first("probability.unit", self.text) else self.stated("spread")
        variance = variance or (deviation and b.power(deviation, b.TWO))
        if cues.first("probability.standard", self.text):
            mean, variance = b.ZERO, b.ONE
        parameter = self.stated("parameter")
        row = next(
            (
                row
                for row in _ONE_PARAMETER
                if cues.has(f"probability.{row}", self.spots.text[self._opening() : self.end])
            ),
            None,
        )
        for subject in subjects:
            if (
                mean
                and variance
                and cues.first("probability.normal", self.spots.text[self._opening() : self.end])
            ):
                yield law("follows", subject, mean, variance, name="normal")
            elif trials := self._binomial():
                yield law("follows", subject, *trials, name="binomial")
            elif parameter and row:
                yield law("follows", subject, parameter, name=row)
            elif mean and row and not variance:
                yield law("follows", subject, mean, name=_BY_MEAN.get(row, row))
            for name, value in ((r"\mathbb{E}(#)", mean), (r"\mathrm{Var}(#)", variance)):
                yield from [law("fact", b.call(name, subject), value)] if value else []

    def _binomial(self) -> list[Term]:
        """Its parameters, in "binomial with n = 10 and p = 0.3"."""
        found = _followed("binomial", rf" ({FORMULA}),? (?:{cues.source('and')} )?({FORMULA})").search(
            self.spots.text, self.start, self.end
        )
        chains = [self.spots.chains[found.start(group)] for group in (1, 2)] if found else []
        if any([sign.text for sign in chain.signs] not in ([], ["="]) for chain in chains):
            return []
        sides = [list(terms_in(chain, self.spots.reader_for)) for chain in chains]
        is_in_order = [own[0].name for own in sides] == ["n", "p"]
        return [own[-1] for own in sides] if is_in_order and all(OPEN not in own for own in sides) else []

    def _opening(self) -> int:
        """The family may come first, as in "a Poisson variable X with rate 2"."""
        earlier = self.spots.lists(0, self.start)[:-1]
        return self.start if earlier else 0

    def stated(self, cue: str) -> Term | None:
        """The number or the formula that follows a word."""
        found = _followed(cue).search(self.spots.text, self.start, self.end)
        if not found or found[1] != FORMULA:
            return found and b.num(Fraction(found[1]))
        chain = self.spots.chains[found.start(1)]
        defined = [sign.text for sign in chain.signs] == ["="]
        member = chain.members[-1 if defined else len(chain.signs) == 2]
        try:
            term = self.spots.reader_for(chain).term(member) if member else None
        except Unread:
            return None
        # "The mean of X" names a variable, and gives no value.
        names_a_variable = term and term.op == "sym" and cues.ends_with("probability.of", found[0][:-1])
        return None if names_a_variable else term
