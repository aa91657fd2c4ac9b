"""What one sentence says about probability: its `∼`, `⊥` and `→` formulas, its tables and its words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.notation import syntax as s
from derive.notation.trees import descendants, factors_of, listed
from derive.reading.facts import Law, Said
from derive.reading.probability.conventions import follows
from derive.reading.probability.descriptions import (
    described,
    is_given_by_its_mean,
    named_in_words,
    uniform,
    uniform_in_words,
)
from derive.reading.probability.slots import is_distribution
from derive.reading.probability.spots import INDEX, ReaderFor, Spots, after_bar
from derive.reading.probability.tables import table_law
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.prose.wording import PAUSE
from derive.reading.written.nodes import Unread, bracket_of
from derive.terms import build as b
from derive.terms.distributions import rows_named
from derive.terms.probability import group, is_capital, law
from derive.terms.term import Term
from derive.terms.walk import subterms

# Events that are listed with dots are written out up to this many.
MAX_EVENTS = 6
_DESCRIBED = tuple(f"probability.{cue}" for cue in ("probability", "independent", "standard", "family"))
_SAMPLE_SPACES = ([r"\Omega"], ["S"], [r"\mathcal{S}"])


class Statements:
    """`latest` are the variables that "they" would mean."""

    def __init__(self, sentence: Sentence, reader_for: ReaderFor, latest: Sequence[Term]) -> None:
        self.sentence, self.text, self.reader_for, self.latest = sentence, sentence.text, reader_for, latest
        self.spots = Spots(sentence, reader_for)

    def laws(self) -> Iterator[Said]:
        spots = self.spots
        tables = (table_law(table, self.reader_for) for table in self.sentence.tables)
        yield from (Said(Law(table)) for table in tables if table)
        for place, chain in spots.chains.items():
            with suppress(Unread):
                if laws := list(self._of_formula(chain, self._label(place))):
                    qualified = cues.starts_with("probability.qualified", self.text[place + 1 :])
                    sure = not (qualified or spots.wording.doubts(place, place + 1))
                    yield from spots.said(laws, place, sure=sure)
        for kind in ("random", "constant"):
            for cue in cues.find(f"probability.{kind}", self.text):
                subjects = spots.nearest(cue)
                if kind == "random" and cues.ends_with("plural-verb", self.text[: cue.start()]):
                    subjects = [symbol for *_, run in spots.before(cue.start()) for symbol in run]
                # To call a variable random only widens what it may be.
                if (
                    subjects
                    and not spots.wording.doubts(*cue.span())
                    and (kind == "random" or self._is_fixed(cue))
                ):
                    yield from spots.said([law(kind, *subjects)], cue.start(), sure=True)
        if not cues.has("probability.no-law", self.text):
            for kind in ("independent", "uncorrelated", "exclusive"):
                for cue in cues.find(f"probability.{kind}", self.text):
                    yield from self._relation(kind, cue)
            yield from self._dependences()
        with suppress(Unread):
            yield from uniform_in_words(spots)
        with suppress(Unread):
            yield from named_in_words(spots)
        if cues.find(_DESCRIBED, self.text):
            yield from described(spots)

    # Formulas

    def _label(self, place: int) -> list[Term]:
        """The distribution that `P: X ∼ …` names."""
        runs = self.spots.lists(0, place)
        named = runs and self.text[runs[-1][1] + 1 : place].strip() == ":"
        return list(filter(is_distribution, runs[-1][2][-1:])) if named else []

    def _of_formula(self, chain: s.Chain, label: list[Term]) -> Iterator[Term]:
        signs = {sign.text for sign in chain.signs}
        first, last = chain.members[0], chain.members[-1]
        if signs == {"∼"} and len(chain.members) == 2 and last and not self._is_posterior(chain):
            subjects = self.spots.symbols(chain, first)
            yield from [law("random", *subjects)] * bool(subjects)
            yield from [law("random", *subjects, name="anew")] * bool(label and subjects)
            for subject in label or subjects:
                yield self._distributed(subject, chain, last) or law("random", subject, name="anew")
            reason = chain.signs[0].reason
            # Independent members of a list that all have one law are alike.
            if (
                self.spots.size
                and cues.has("probability.independent", self.text)
                and not after_bar(first or last)
            ):
                laws = (
                    self._distributed(subject, chain, last) for subject in subjects[:1] if _is_family(subject)
                )
                alike = [one for one in laws if one and INDEX not in subterms(*one.args[1:])]
                yield from (law("identical", one.args[0], *self.spots.size) for one in alike)
            if subjects and cues.find(("probability.independent", "probability.independent-mark"), reason):
                yield from self._independent(
                    "independent", subjects, [], identical=cues.has("probability.identical", reason)
                )
        elif signs == {"⊥"} and isinstance(last, s.Node):
            groups = [self.spots.symbols(chain, member) for member in chain.members]
            given = [symbol for item in after_bar(last) for symbol in self.spots.symbols(chain, item)]
            if all(groups):
                yield law("independent", group(*given), *(group(*members) for members in groups))
        elif cues.first("probability.markov", self.text) or (
            signs == {"→"} and cues.first("probability.probability", self.text)
        ):
            nodes = first.terms if isinstance(first, s.Signed) and not signs else chain.members
            links = [self.spots.symbols(chain, node) for node in nodes] if signs <= {"→"} else []
            for place in range(1, len(links) - 1) if all(links) else ():
                past, future = (
                    [v for link in part for v in link] for part in (links[:place], links[place + 1 :])
                )
                yield law("independent", group(*links[place]), group(*past), group(*future))

    def _is_posterior(self, chain: s.Chain) -> bool:
        """`θ | y ∼ …` follows from the law of `y` given `θ`, and does not replace the prior."""
        first = chain.members[0]
        given = (
            {v.name.letter.lower() for item in after_bar(first) for v in self.spots.symbols(chain, item)}
            if first
            else ()
        )
        laws = (law for law in self.reader_for(chain).scope.laws if law.op == "probability.follows")
        subjects = self.spots.symbols(chain, first) if given else []
        return any(
            law.args[0].name.letter.lower() in given and set(subjects) & set(law.args[1:]) for law in laws
        )

    def _distributed(self, subject: Term, chain: s.Chain, node: s.Node) -> Term | None:
        parts = list(descendants(node))
        name = next((part.text for part in parts if isinstance(part, s.Name)), "")
        braces = next(filter(None, (bracket_of(part, "{") for part in parts)), None)
        if braces and any(row.name == "uniform" for row in rows_named(name)):
            return uniform(subject, self.reader_for(chain), braces, self.text)
        read, last = self.reader_for(chain).term, factors_of(node)[-1]
        with suppress(Unread):
            if name == "B" and isinstance(last, s.Bracket):  # which would be read as the beta function
                return follows(subject, b.call("B()", *map(read, listed(last.inside))), self.text)
            found = follows(subject, read(node), self.text)
            return None if found and is_given_by_its_mean(self.spots, found) else found
        return None

    # Words

    def _is_fixed(self, cue: re.Match[str]) -> bool:
        """ "A constant c" and "c is fixed", but not "c is almost constant" or "c has a fixed point"."""
        spots = self.spots
        if spots.ahead(cue):
            return spots.wording.is_plain_before(cue.start())
        subject = spots.subject(cue.start())
        is_direct = subject and not cues.find(("preposition", "has"), self.text, subject[1], cue.start())
        return bool(is_direct) and spots.states(cue)

    def _dependences(self) -> Iterator[Said]:
        """ "Y is a function of X", and "T depends on Y only through X"."""
        spots = self.spots
        if cue := cues.first("probability.determined", self.text):
            runs, later = spots.before(cue.start()), spots.lists(cue.end(), len(self.text))
            # "A function of X and the noise" has a source with no symbol.
            is_whole = runs and not cues.has("probability.part-of", self.text[: runs[-1][0]])
            if is_whole and later and self._ends_clause(later[0][1] + 1):
                subjects, sources = runs[-1][2], spots.after(cue.end())
                if sources and all(map(is_capital, (*subjects, *sources))):
                    laws = [law("determined", one, *sources) for one in subjects if one not in sources]
                    yield from spots.said(laws, cue.start(), sure=spots.states(cue))
        if cue := cues.first("probability.through", self.text):
            runs, given = spots.before(cue.start()), spots.after(cue.end())
            if (
                len(runs) == 2
                and given
                and cues.first("probability.depends", self.text, runs[0][1], runs[1][0])
            ):
                found = law("independent", group(*given), group(*runs[0][2]), group(*runs[1][2]))
                yield from spots.said([found], cue.start(), sure=not spots.wording.doubts(*cue.span()))

    def _ends_clause(self, position: int) -> bool:
        return self.text[position:].lstrip()[:1] in ".,;:" or bool(
            cues.at("probability.alone", self.text, position)
        )

    def _relation(self, kind: str, cue: re.Match[str]) -> Iterator[Said]:
        spots, lead = self.spots, self.text[: cue.start()]
        condition = next(
            (c for c in cues.find("probability.given", self.text) if self._conditions(c, cue)), None
        )
        # "Given the label, X and Y" has a condition with no symbol.
        is_named = condition and spots.lists(condition.end(), _clause_end(self.text, condition.end()))
        given = spots.after(condition.end()) if condition and is_named else []
        if cues.ends_with("probability.conditionally", lead):
            is_whole = bool(given)
        else:
            is_whole = spots.wording.is_plain_before(cue.start()) and bool(given or not condition)
        sure = is_whole and spots.states(cue) and not self._is_limited(cue.end())
        laws = list(self._related(kind, cue, given))
        if kind == "independent" and cues.ends_with("probability.pairwise", lead):
            yield from spots.said(self._related("uncorrelated", cue, given), cue.start(), sure=sure)
            sure &= all(
                len(found.args) == 3 and not _is_family(found.args[1].args[0])
                for found in laws
                if found.op == "probability.independent"
            )
        yield from spots.said(laws, cue.start(), sure=sure)

    def _is_limited(self, end: int) -> bool:
        """As in "independent within each class" and "independent or nearly so"."""
        is_open = any(cues.at(cue, self.text, end) for cue in ("or", "preposition"))
        return is_open and not any(
            cues.at(cue, self.text, end) for cue in ("probability.of", "ends-description")
        )

    def _conditions(self, given: re.Match[str], cue: re.Match[str]) -> bool:
        """Not so the "given" of "given independent X and Y" or "given that X and Y are independent"."""
        between = self.text[given.end() : cue.start()]
        return (
            given.start() > cue.start()
            or bool(re.search("[,，]", between))
            or len(self.spots.lists(given.end(), cue.start())) > 1
        )

    def _related(self, kind: str, cue: re.Match[str], given: list[Term]) -> Iterator[Term]:
        runs = [[v for v in run[2] if v not in given] for run in self.spots.before(cue.start())]
        before = next((run for run in reversed(runs) if run), [])
        of = (
            None
            if cues.has("probability.partition", cue[0])
            else cues.at("probability.of", self.text, cue.end())
        )
        after = [v for v in self.spots.after((of or cue).end()) if v not in given]
        # "Independent of each other" and "a random sample from F" name no second group.
        if of and not (
            cues.at("probability.each-other", self.text, of.end())
            or cues.has("probability.identical", cue[0])
        ):
            if before and after and kind != "exclusive":
                yield law(kind, group(*given), group(*before), group(*after))
            return
        subjects = next((found for found in (before, after) if _are_several(found)), [])
        if not (before or after) and cues.first("probability.they", self.text, 0, cue.start()):
            subjects = list(self.latest)
        if kind == "exclusive":
            yield from self._exclusive(subjects)
        elif _are_several(subjects):
            yield from self._independent(
                kind, subjects, given, identical=cues.has("probability.identical", self.text)
            )

    def _exclusive(self, events: list[Term]) -> Iterator[Term]:
        if (
            len(events) == 1
            and self.spots.size
            and self.spots.size[0].op == "num"
            and self.spots.size[0].number <= MAX_EVENTS
        ):
            places = range(int(self.spots.first.number), int(self.spots.size[0].number) + 1)
            events = [events[0].with_args((b.num(place),)) for place in places]
        if len(events) > 1 and all(map(is_capital, events)):
            yield law("exclusive", *events, name="exhaustive" if self._is_exhaustive() else "")

    def _is_exhaustive(self) -> bool:
        cue = cues.first("probability.partition", self.text)
        whole = self.spots.after(cue.end()) if cue else []
        said = cues.first("probability.exhaustive", self.text)
        if said and not self.spots.wording.doubts(*said.span()):
            return True
        return [symbol.name for symbol in whole] in _SAMPLE_SPACES

    def _independent(
        self, kind: str, subjects: list[Term], given: list[Term], *, identical: bool
    ) -> Iterator[Term]:
        families = [subject for subject in subjects if _is_family(subject)]
        if len(subjects) > 1:
            yield law(kind, group(*given), *map(group, subjects))
        for family in families:
            yield law(kind, group(*given), group(family))
        if identical and len({subject.name for subject in subjects}) == 1:
            yield law("identical", subjects[0].with_args((INDEX,) * len(subjects[0].args)), *self.spots.size)


def _clause_end(text: str, start: int) -> int:
    pause = PAUSE.search(text, start)
    return pause.start() if pause else len(text)


def _is_family(symbol: Term) -> bool:
    return any(index.op == "sym" for index in symbol.args)


def _are_several(subjects: Sequence[Term]) -> bool:
    return len(subjects) > 1 or any(map(_is_family, subjects))
