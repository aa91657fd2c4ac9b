"""Where in a sentence its symbols stand, and which of them its words speak of."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from derive.notation import syntax as s
from derive.notation.trees import word_of
from derive.reading.facts import Law, Said
from derive.reading.prose import cues
from derive.reading.prose.cues import FORMULA
from derive.reading.prose.sentences import Sentence
from derive.reading.prose.wording import Wording
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.term import Term

if TYPE_CHECKING:
    from derive.reading.written.reader import Reader

ReaderFor = Callable[[s.Chain], "Reader"]
Spot = tuple[int, list[Term]]  # a place in the text, and the symbols that stand there
INDEX = b.sym("i")
_LETTER = re.compile(r"(?<![A-Za-z0-9_'’.\\-])[A-Za-z](?![A-Za-z0-9_'’(-])(?!\.[A-Za-z])")
_STOP = re.compile("[:;：；]")
_COMMAS = ",，、"


class Spots:
    def __init__(self, sentence: Sentence, reader_for: ReaderFor) -> None:
        self.sentence, self.text, self.reader_for = sentence, sentence.text, reader_for
        places = [found.start() for found in re.finditer(FORMULA, self.text)]
        self.chains = dict(zip(places, sentence.chains, strict=True))
        self.wording = Wording(self.text)
        self.size: list[Term] = []  # of the sample that was listed last
        self.first = b.ONE  # the index of its first member
        self.spots: list[Spot] = sorted(
            [*self._formula_spots(), *self._letter_spots()], key=lambda spot: spot[0]
        )

    def symbols(self, chain: s.Chain, node: s.Node | None) -> list[Term]:
        """`X_1, …, X_n` is the family `X_i`. What follows a bar is left out."""
        items = before_bar(node)
        try:
            terms = [self.reader_for(chain).term(item) for item in items if word_of(item) != "dots"]
        except Unread:
            return []
        if not terms or any(term.op != "sym" for term in terms):
            return []
        if len(terms) < len(items) and len(terms[0].args) == 1:
            self.size = list(terms[-1].args) if word_of(items[-1]) != "dots" else []
            self.first = terms[0].args[0]
            return [terms[0].with_args((INDEX,))]
        return terms

    def _formula_spots(self) -> Iterator[Spot]:
        for place, chain in self.chains.items():
            is_subject = not chain.signs or chain.signs[0].text in "∼∈"
            if is_subject and (symbols := self.symbols(chain, chain.members[0])):
                yield place, symbols

    def _letter_spots(self) -> Iterator[Spot]:
        for found in _LETTER.finditer(self.text):
            if found[0] not in cues.listed("one-letter-words") or self._is_listed(found.end()):
                yield found.start(), [b.sym(found[0])]

    def _is_listed(self, end: int) -> bool:
        is_next = any(cues.at(cue, self.text, end) for cue in ("and", "is"))
        return is_next or self.text[end:].lstrip().startswith(tuple(_COMMAS))

    def _is_joint(self, start: int, end: int) -> bool:
        gap = self.text[start:end].strip(f"{_COMMAS} \n")
        return not gap or cues.is_only("probability.joint", gap)

    def lists(self, start: int, end: int, without: Container[int] = ()) -> list[tuple[int, int, list[Term]]]:
        """The runs of symbols that only commas and "and" part, each with its first and last place."""
        runs: list[tuple[int, int, list[Term]]] = []
        for place, symbols in self.spots:
            if start <= place < end and place not in without:
                joined = runs and self._is_joint(runs[-1][1] + 1, place)
                first, _, earlier = runs.pop() if joined else (place, place, [])
                runs.append((first, place, [*earlier, *symbols]))
        return runs

    def before(self, position: int) -> list[tuple[int, int, list[Term]]]:
        breaks = [found.end() for found in cues.find("probability.break", self.text, 0, position)]
        breaks += [found.end() for found in _STOP.finditer(self.text, 0, position)]
        return self.lists(max(breaks, default=0), position)

    def described(self, first: int, last: int) -> list[Term]:
        """Those of a run that the words after it give a law. In "X ∼ … and Y is …" that is only Y."""
        own = [spot for spot in self.spots if first <= spot[0] <= last]
        signs = [self.chains[place].signs if place in self.chains else () for place, _ in own]
        settled = [n for n, one in enumerate(signs, 1) if one and (one[0].text == "∼" or not signs[-1])]
        is_one = cues.at("probability.singular-verb", self.text, last + 1) and own[-1][1][0].name.is_capital
        start = max([*settled, 0]) if not is_one or own[0][1][0].args else len(own) - 1
        return [symbol for _, symbols in own[min(start, len(own) - 1) :] for symbol in symbols]

    def after(self, position: int) -> list[Term]:
        stops = (cues.first("probability.with", self.text, position), _STOP.search(self.text, position))
        runs = self.lists(position, min((stop.start() for stop in stops if stop), default=len(self.text)))
        return runs[0][2] if runs and len(self.text[position : runs[0][0]].split()) < 5 else []

    def said(self, laws: Iterable[Term], position: int, *, sure: bool) -> Iterator[Said]:
        return (Said(Law(found), self.wording.extent(position), sure) for found in laws)

    def subject(self, position: int) -> tuple[int, int] | None:
        """Where the symbols stand that the words at a position follow."""
        runs = self.before(position)
        return (runs[-1][0], runs[-1][1] + 1) if runs else None

    def states(self, cue: re.Match[str]) -> bool:
        return self.wording.states(*cue.span(), self.subject(cue.start()))

    def ahead(self, cue: re.Match[str]) -> list[Term]:
        """The symbols straight after the words, or after one noun: "a fixed matrix A"."""
        runs = self.lists(cue.end(), len(self.text))
        between = self.text[cue.end() : runs[0][0]].strip() if runs else ""
        is_noun = any(cues.is_only(noun, between) for noun in ("noun", "matrix", "vector", "scalar"))
        return runs[0][2] if runs and (is_noun or not between) else []

    def nearest(self, cue: re.Match[str]) -> list[Term]:
        """The symbols straight after the words, as in "constants a and b", or else those before them."""
        if ahead := self.ahead(cue):
            return ahead
        runs = self.before(cue.start())
        return runs[-1][2] if runs and len(self.text[runs[-1][1] : cue.start()].split()) < 9 else []


def states_a_law(chain: s.Chain) -> bool:
    """`X ∼ …`, or `θ | Y = 13 ∼ …`."""
    signs, first = [sign.text for sign in chain.signs], chain.members[0]
    return signs == ["∼"] or (signs == ["=", "∼"] and bool(first and after_bar(first)))


def _bar(node: s.Separated) -> int:
    return node.separators.index("|") + 1 if "|" in node.separators else len(node.items)


def before_bar(node: s.Node | None) -> Sequence[s.Node]:
    if isinstance(node, s.Bracket) and node.opener in ("(", "{"):
        node = node.inside
    return node.items[: _bar(node)] if isinstance(node, s.Separated) else (node,) if node else ()


def after_bar(node: s.Node) -> Sequence[s.Node]:
    return node.items[_bar(node) :] if isinstance(node, s.Separated) else ()
