"""What one sentence says about chance: its `∼`, `⊥` and `→` formulas, its tables and its words."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

from derive.notation import syntax as s
from derive.reading.chance.conventions import follows, uniform_on
from derive.reading.chance.cues import find, pattern
from derive.reading.chance.slots import is_distribution
from derive.reading.chance.tables import table_law
from derive.reading.prose.cues import FORMULA
from derive.reading.prose.sentences import Sentence
from derive.reading.written.nodes import Unread, bracket_of, descendants, listed, word_of
from derive.terms import build as b
from derive.terms.chance import group, is_capital, law
from derive.terms.distributions import rows_named
from derive.terms.term import Term

if TYPE_CHECKING:
    from derive.reading.written.reader import Reader

ReaderFor = Callable[[s.Chain], "Reader"]
Spot = tuple[int, list[Term]]  # a place in the text, and the symbols that stand there
_INDEX = b.sym("i")
_LETTER = re.compile(r"(?<![A-Za-z0-9_'’.\\-])[A-Za-z](?![A-Za-z0-9_'’(-])(?!\.[A-Za-z])")
_LISTED = re.compile(r"\s*(?:,|and\b|und\b|is\b|are\b|[和与、，是])")
_JOINT = re.compile(r"[\s,，、]*(?:and|und|as well as|[和与及])?\s*")
_ENDS_CLAUSE = re.compile(r"\s*(?:$|[.,;:]|alone|only|then)")
# Events that are listed with dots are written out up to this many.
MAX_EVENTS = 6
_VALUE = rf"\s*(?:of|is|equal to|=|为|是)?\s*({FORMULA}|-?\d{{1,9}}(?:\.\d{{1,9}})?)"


class Statements:
    """`latest` are the variables that "they" would mean."""

    def __init__(self, sentence: Sentence, reader_for: ReaderFor, latest: Sequence[Term]) -> None:
        self.sentence, self.text, self.reader_for, self.latest = sentence, sentence.text, reader_for, latest
        places = [found.start() for found in re.finditer(FORMULA, self.text)]
        self.chains = dict(zip(places, sentence.chains, strict=True))
        self.size: list[Term] = []  # of the sample that was listed last
        self.first = b.ONE  # the index of its first member
        self.spots: list[Spot] = sorted(
            [*self._formula_spots(), *self._letter_spots()], key=lambda spot: spot[0]
        )

    def laws(self) -> Iterator[Term]:
        yield from filter(None, (table_law(table, self.reader_for) for table in self.sentence.tables))
        for place, chain in self.chains.items():
            with suppress(Unread):
                yield from self._of_formula(chain, self._label(place))
        for kind in ("random", "constant"):
            for cue in pattern(kind).finditer(self.text):
                if not find("denied", self.text[: cue.start()]) and (subjects := self._nearest(cue)):
                    yield law(kind, *subjects)
        if not find("no-law", self.text):
            yield from self._relations()
            yield from self._dependences()
        with suppress(Unread):
            yield from self._uniform_in_words()
        if find("probability", self.text) or find("independent", self.text):
            yield from self._described()

    # Symbols

    def _symbols(self, chain: s.Chain, node: s.Node | None) -> list[Term]:
        """`X_1, …, X_n` is the family `X_i`. What follows a bar is left out."""
        items = _before_bar(node)
        try:
            terms = [self.reader_for(chain).term(item) for item in items if word_of(item) != "dots"]
        except Unread:
            return []
        if not terms or any(term.op != "sym" for term in terms):
            return []
        if len(terms) < len(items) and len(terms[0].args) == 1:
            self.size = list(terms[-1].args) if word_of(items[-1]) != "dots" else []
            self.first = terms[0].args[0]
            return [terms[0].with_args((_INDEX,))]
        return terms

    def _formula_spots(self) -> Iterator[Spot]:
        for place, chain in self.chains.items():
            is_subject = not chain.signs or chain.signs[0].text in "∼∈"
            if is_subject and (symbols := self._symbols(chain, chain.members[0])):
                yield place, symbols

    def _letter_spots(self) -> Iterator[Spot]:
        for found in _LETTER.finditer(self.text):
            if found[0] not in "aAI" or (found[0] != "I" and _LISTED.match(self.text, found.end())):
                yield found.start(), [b.sym(found[0])]

    def _lists(self, start: int, end: int) -> list[tuple[int, int, list[Term]]]:
        """The runs of symbols that only commas and "and" part, each with its first and last place."""
        runs: list[tuple[int, int, list[Term]]] = []
        for place, symbols in self.spots:
            if start <= place < end:
                joined = runs and _JOINT.fullmatch(self.text, runs[-1][1] + 1, place)
                first, _, earlier = runs.pop() if joined else (place, place, [])
                runs.append((first, place, [*earlier, *symbols]))
        return runs

    def _before(self, position: int) -> list[tuple[int, int, list[Term]]]:
        breaks = [found.end() for found in pattern("break").finditer(self.text, 0, position)]
        return self._lists(max(breaks, default=0), position)

    def _after(self, position: int) -> list[Term]:
        stop = pattern("with").search(self.text, position)
        runs = self._lists(position, stop.start() if stop else len(self.text))
        return runs[0][2] if runs and len(self.text[position : runs[0][0]].split()) < 5 else []

    def _nearest(self, cue: re.Match[str]) -> list[Term]:
        """The symbols straight after the words, as in "constants a and b", or else those before them."""
        runs = self._lists(cue.end(), len(self.text))
        if runs and re.fullmatch(r"\w*\s*", self.text[cue.end() : runs[0][0]]):
            return runs[0][2]
        runs = self._before(cue.start())
        return runs[-1][2] if runs and len(self.text[runs[-1][1] : cue.start()].split()) < 9 else []

    # Formulas

    def _label(self, place: int) -> list[Term]:
        """The distribution that `P: X ∼ …` names."""
        runs = self._lists(0, place)
        named = runs and self.text[runs[-1][1] + 1 : place].strip() == ":"
        return list(filter(is_distribution, runs[-1][2][-1:])) if named else []

    def _of_formula(self, chain: s.Chain, label: list[Term]) -> Iterator[Term]:
        signs = {sign.text for sign in chain.signs}
        first, last = chain.members[0], chain.members[-1]
        if signs == {"∼"} and len(chain.members) == 2 and last:
            subjects = self._symbols(chain, first)
            yield from [law("random", *subjects)] * bool(subjects)
            yield from [law("random", *subjects, name="anew")] * bool(label and subjects)
            for subject in label or subjects:
                yield self._distributed(subject, chain, last) or law("random", subject, name="anew")
            reason = chain.signs[0].reason
            if subjects and (find("independent", reason) or reason.startswith("ind")):
                yield from self._independent(
                    "independent", subjects, [], identical=bool(find("identical", reason))
                )
        elif signs == {"⊥"} and isinstance(last, s.Node):
            groups = [self._symbols(chain, member) for member in chain.members]
            given = [symbol for item in _after_bar(last) for symbol in self._symbols(chain, item)]
            if all(groups):
                yield law("independent", group(*given), *(group(*members) for members in groups))
        elif find("markov", self.text) or (signs == {"→"} and find("probability", self.text)):
            nodes = first.terms if isinstance(first, s.Signed) and not signs else chain.members
            links = [self._symbols(chain, node) for node in nodes] if signs <= {"→"} else []
            for place in range(1, len(links) - 1) if all(links) else ():
                past, future = (
                    [v for link in part for v in link] for part in (links[:place], links[place + 1 :])
                )
                yield law("independent", group(*links[place]), group(*past), group(*future))

    def _distributed(self, subject: Term, chain: s.Chain, node: s.Node) -> Term | None:
        parts = list(descendants(node))
        name = next((part.text for part in parts if isinstance(part, s.Name)), "")
        braces = next(filter(None, (bracket_of(part, "{") for part in parts)), None)
        if braces and any(row.name == "uniform" for row in rows_named(name)):
            return self._uniform(subject, chain, braces)
        try:
            return follows(subject, self.reader_for(chain).term(node), self.text)
        except Unread:
            return None

    def _uniform(self, subject: Term, chain: s.Chain, bracket: s.Bracket) -> Term | None:
        """On a set in braces, or else on an interval."""
        read = self.reader_for(chain).term
        members = [None if word_of(item) == "dots" else read(item) for item in listed(bracket.inside)]
        if bracket.opener == "{":
            return uniform_on(subject, members)
        ends = [member for member in members if member]
        if len(ends) == len(members) == 2 and not find("whole", self.text):
            return law("follows", subject, *ends, name="uniform")
        return None

    # Words

    def _uniform_in_words(self) -> Iterator[Term]:
        cue = re.search(rf"(?:{pattern('uniform').pattern})\s*({FORMULA})", self.text, re.IGNORECASE)
        if not cue or find("denied", self.text[: cue.start()]) or find("given", self.text):
            return
        chain, runs = self.chains[cue.start(1)], self._before(cue.start())
        if runs and not chain.signs and isinstance(bracket := chain.members[0], s.Bracket):
            for subject in runs[-1][2]:
                yield from filter(None, [self._uniform(subject, chain, bracket)])

    def _dependences(self) -> Iterator[Term]:
        """ "Y is a function of X", and "T depends on Y only through X"."""
        if (cue := find("determined", self.text)) and not find("denied", self.text[: cue.start()]):
            runs, later = self._before(cue.start()), self._lists(cue.end(), len(self.text))
            # "A function of X and the noise" has a source with no symbol.
            if runs and later and _ENDS_CLAUSE.match(self.text, later[0][1] + 1):
                subjects, sources = runs[-1][2], self._after(cue.end())
                if sources and all(map(is_capital, (*subjects, *sources))):
                    yield from (law("determined", one, *sources) for one in subjects if one not in sources)
        if (cue := find("through", self.text)) and not find("denied", self.text[: cue.start()]):
            runs, given = self._before(cue.start()), self._after(cue.end())
            if len(runs) == 2 and given and find("depends", self.text[runs[0][1] : runs[1][0]]):
                yield law("independent", group(*given), group(*runs[0][2]), group(*runs[1][2]))

    def _relations(self) -> Iterator[Term]:
        for kind in ("independent", "uncorrelated", "exclusive"):
            cue = find(kind, self.text)
            if not cue or find("denied", self.text[: cue.start()]):
                continue
            condition = find("given", self.text)
            given = self._after(condition.end()) if condition else []
            runs = [[v for v in run[2] if v not in given] for run in self._before(cue.start())]
            before = next((run for run in reversed(runs) if run), [])
            after = [v for v in self._after(cue.end()) if v not in given]
            if condition and not given and "conditionally" in self.text:
                continue
            if (of := pattern("of").match(self.text, cue.end())) and not cue[0].startswith("partition"):
                after = [v for v in self._after(of.end()) if v not in given]
                if before and after and kind != "exclusive":
                    yield law(kind, group(*given), group(*before), group(*after))
                continue
            subjects = next((found for found in (before, after) if _are_several(found)), None)
            subjects = subjects or ([] if before or after else list(self.latest))
            if kind == "exclusive":
                yield from self._exclusive(subjects)
            elif _are_several(subjects):
                yield from self._independent(
                    kind, subjects, given, identical=bool(find("identical", self.text))
                )

    def _exclusive(self, events: list[Term]) -> Iterator[Term]:
        if len(events) == 1 and self.size and self.size[0].op == "num" and self.size[0].number <= MAX_EVENTS:
            places = range(int(self.first.number), int(self.size[0].number) + 1)
            events = [events[0].with_args((b.num(place),)) for place in places]
        if len(events) > 1 and all(map(is_capital, events)):
            yield law("exclusive", *events, name="exhaustive" if find("exhaustive", self.text) else "")

    def _independent(
        self, kind: str, subjects: list[Term], given: list[Term], *, identical: bool
    ) -> Iterator[Term]:
        families = [subject for subject in subjects if _is_family(subject)]
        if len(subjects) > 1:
            yield law(kind, group(*given), *map(group, subjects))
        for family in families:
            yield law(kind, group(*given), group(family))
        if identical and len({subject.name for subject in subjects}) == 1:
            yield law("identical", subjects[0].with_args((_INDEX,) * len(subjects[0].args)), *self.size)

    def _stated(self, cue: str) -> Term | None:
        """The number or the formula that follows a word."""
        found = re.search(f"(?:{pattern(cue).pattern}){_VALUE}", self.text, re.IGNORECASE)
        if not found or found[1] != FORMULA:
            return found and b.num(Fraction(found[1]))
        chain = self.chains[found.start(1)]
        defined = [sign.text for sign in chain.signs] == ["="]
        member = chain.members[-1 if defined else len(chain.signs) == 2]
        try:
            term = self.reader_for(chain).term(member) if member else None
        except Unread:
            return None
        # "The mean of X" names a variable, and gives no value.
        names_a_variable = term and term.op == "sym" and re.search(r"\bof\s*$", found[0][:-1])
        return None if names_a_variable else term

    def _described(self) -> Iterator[Term]:
        """ "X has mean μ and variance σ²", and "X is Poisson with rate λ"."""
        words = [found.start() for cue in _DESCRIBING if (found := find(cue, self.text))]
        runs = self._lists(0, min(words, default=0))
        several = any(len(pattern(cue).findall(self.text)) > 1 for cue in ("expect", "spread"))
        if not runs or several or "respectively" in self.text:
            return
        mean = b.ZERO if find("centred", self.text) else self._stated("expect")
        deviation = self._stated("deviation")
        variance = b.ONE if find("unit", self.text) else self._stated("spread")
        variance = variance or (deviation and b.power(deviation, b.TWO))
        if find("standard", self.text):
            mean, variance = b.ZERO, b.ONE
        parameter = self._stated("parameter")
        for subject in (symbol for symbol in runs[0][2] if is_capital(symbol) or find("random", self.text)):
            if any(chain.signs and chain.signs[0].text == "∼" for chain in self.chains.values()):
                return
            if mean and variance and find("normal", self.text):
                yield law("follows", subject, mean, variance, name="normal")
            elif parameter and (row := next((row for row in _ONE_PARAMETER if find(row, self.text)), None)):
                yield law("follows", subject, parameter, name=row)
            for name, value in ((r"\mathbb{E}(#)", mean), (r"\mathrm{Var}(#)", variance)):
                yield from [law("fact", b.call(name, subject), value)] if value else []


_DESCRIBING = ("expect", "spread", "deviation", "parameter", "standard")
_ONE_PARAMETER = ("Poisson", "Bernoulli", "exponential")


def _is_family(symbol: Term) -> bool:
    return any(index.op == "sym" for index in symbol.args)


def _are_several(subjects: Sequence[Term]) -> bool:
    return len(subjects) > 1 or any(map(_is_family, subjects))


def _bar(node: s.Separated) -> int:
    return node.separators.index("|") + 1 if "|" in node.separators else len(node.items)


def _before_bar(node: s.Node | None) -> Sequence[s.Node]:
    if isinstance(node, s.Bracket) and node.opener in ("(", "{"):
        node = node.inside
    return node.items[: _bar(node)] if isinstance(node, s.Separated) else (node,) if node else ()


def _after_bar(node: s.Node) -> Sequence[s.Node]:
    return node.items[_bar(node) :] if isinstance(node, s.Separated) else ()
