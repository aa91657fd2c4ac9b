"""A distribution in words: "X has mean μ and variance σ²", "X is Poisson with rate λ"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from derive.notation import syntax as s
from derive.reading.probability.conventions import uniform_on
from derive.reading.probability.cues import find, pattern
from derive.reading.probability.spots import Spots
from derive.reading.prose.cues import FORMULA
from derive.reading.written.nodes import Unread, listed, word_of
from derive.terms import build as b
from derive.terms.probability import is_capital, law
from derive.terms.term import Term

if TYPE_CHECKING:
    from derive.reading.written.reader import Reader

_VALUE = rf"\s*(?:of|is|equal to|=|为|是)?\s*({FORMULA}|-?\d{{1,9}}(?:\.\d{{1,9}})?)"
_ONE_MORE = rf"\s*(?:and|und|和)\s*(?:\d|{FORMULA}\s*(?:[.,;]|$))"
_VALUED = ("expect", "spread", "deviation", "parameter")
_ONE_PARAMETER = ("Poisson", "Bernoulli", "exponential")


def uniform(subject: Term, reader: Reader, bracket: s.Bracket, text: str) -> Term | None:
    """On a set in braces, or else on an interval."""
    members = [None if word_of(item) == "dots" else reader.term(item) for item in listed(bracket.inside)]
    if bracket.opener == "{":
        return uniform_on(subject, members)
    ends = [member for member in members if member]
    if len(ends) == len(members) == 2 and not find("whole", text):
        return law("follows", subject, *ends, name="uniform")
    return None


def uniform_in_words(spots: Spots) -> Iterator[Term]:
    text = spots.text
    for cue in _followed("uniform", rf"\s*({FORMULA})").finditer(text):
        chain, runs = spots.chains[cue.start(1)], spots.before(cue.start())
        if not runs or chain.signs or find("denied", text[: cue.start()]) or find("given", text):
            continue
        if isinstance(bracket := chain.members[0], s.Bracket) and not find(
            "made-of", text[runs[-1][1] : cue.start()]
        ):
            reader = spots.reader_for(chain)
            yield from filter(None, (uniform(subject, reader, bracket, text) for subject in runs[-1][2]))


def described(spots: Spots) -> Iterator[Term]:
    text = spots.text
    has_law = any(chain.signs and chain.signs[0].text == "∼" for chain in spots.chains.values())
    if has_law or "respectively" in text or _is_conditional(spots):
        return
    for clause, symbols in _clauses(spots):
        subjects = [symbol for symbol in symbols if is_capital(symbol) or find("random", text)]
        if subjects and clause.is_plain():
            yield from clause.laws(subjects)


def _is_conditional(spots: Spots) -> bool:
    """As in "given Z = 1, X is normal"."""
    cues = (
        found
        for cue in ("given", "only-if")
        for found in _followed(cue, rf"\s*({FORMULA})").finditer(spots.text)
    )
    return any(sign.text == "=" for cue in cues for sign in spots.chains[cue.start(1)].signs)


def _followed(cue: str, by: str = _VALUE) -> re.Pattern[str]:
    return re.compile(f"(?:{pattern(cue).pattern}){by}", re.IGNORECASE)


def _clauses(spots: Spots) -> Iterator[tuple[_Clause, list[Term]]]:
    """Each list of symbols that a verb follows, and the first list, with the words up to the next such."""
    text = spots.text
    values = {found.start(1) for cue in _VALUED for found in _followed(cue).finditer(text)}
    runs = spots.lists(0, len(text), without=values)
    subjects = [run for run in runs if run is runs[0] or pattern("verb").match(text, run[1] + 1)]
    ends = [*(run[0] for run in subjects[1:]), len(text)]
    for (first, last, symbols), end in zip(subjects, ends, strict=False):
        if not find("part-of", text[:first]):
            yield _Clause(spots, last + 1, end), symbols


class _Clause:
    def __init__(self, spots: Spots, start: int, end: int) -> None:
        self.spots, self.start, self.end, self.text = spots, start, end, spots.text[start:end]

    def is_plain(self) -> bool:
        """Whether it describes one distribution, and that of its subject and not of the subject's parts."""
        words = [found.start() for cue in (*_VALUED, "standard", "family") if (found := find(cue, self.text))]
        families = {family[:5].lower() for family in pattern("family").findall(self.text)}
        repeated = any(len(pattern(cue).findall(self.text)) > 1 for cue in ("expect", "spread"))
        lists_values = any(_followed(cue, _VALUE + _ONE_MORE).search(self.text) for cue in _VALUED)
        if not words or lists_values or pattern("only-if").search(self.text, min(words)):
            return False
        return len(families) < 2 and not repeated and not find("made-of", self.text[: min(words)])

    def laws(self, subjects: list[Term]) -> Iterator[Term]:
        mean = b.ZERO if find("centred", self.text) else self._stated("expect")
        deviation = self._stated("deviation")
        variance = b.ONE if find("unit", self.text) else self._stated("spread")
        variance = variance or (deviation and b.power(deviation, b.TWO))
        if find("standard", self.text):
            mean, variance = b.ZERO, b.ONE
        parameter = self._stated("parameter")
        row = next(
            (row for row in _ONE_PARAMETER if find(row, self.spots.text[self._opening() : self.end])), None
        )
        for subject in subjects:
            if mean and variance and find("normal", self.spots.text[self._opening() : self.end]):
                yield law("follows", subject, mean, variance, name="normal")
            elif parameter and row:
                yield law("follows", subject, parameter, name=row)
            for name, value in ((r"\mathbb{E}(#)", mean), (r"\mathrm{Var}(#)", variance)):
                yield from [law("fact", b.call(name, subject), value)] if value else []

    def _opening(self) -> int:
        """The family may come first, as in "a Poisson variable X with rate 2"."""
        earlier = self.spots.lists(0, self.start)[:-1]
        return self.start if earlier else 0

    def _stated(self, cue: str) -> Term | None:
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
        names_a_variable = term and term.op == "sym" and re.search(r"\bof\s*$", found[0][:-1])
        return None if names_a_variable else term
