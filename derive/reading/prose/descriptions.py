"""What prose says of its symbols: "Q is a symmetric n × n matrix", "for positive a and b"."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

from derive.notation import syntax as s
from derive.reading.declarations import Description, describe, described_set, subjects_of
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.resolve import names
from derive.reading.scope import OPEN, Scope
from derive.reading.written.nodes import Unread, core, is_operator
from derive.reading.written.reader import Reader
from derive.reading.written.stems import GREEK, spelled
from derive.source import Span
from derive.terms import domains as d
from derive.terms.build import num, sym
from derive.terms.claims import Property
from derive.terms.term import Term

_DOMAINS = {
    "real": d.REAL,
    "positive": d.POSITIVE,
    "non-negative": d.NON_NEGATIVE,
    "negative": d.Domain(high=d.POSITIVE.low, high_open=True),
    "integer": d.INTEGER,
    "count": d.COUNT,
    "probability": d.PROBABILITY,
    "binary": d.BINARY,
}
_PROPERTIES: list[Property] = [kind for kind in Property if kind is not Property.ONE_HOT_COLUMNS]
_KINDS = {"matrix": (OPEN, OPEN), "vector": (OPEN,), "scalar": ()}
_FIRST_SLOT = 0xE000  # each formula and each size becomes one private-use character
_SLOT = "[\ue000-\uf8ff]"
_SIZE = rf"({_SLOT}|\d+|\b[A-Za-z]\b)"
_WORD = re.compile(r"(?<![\w'’\\.-])(?:[A-Za-z]+|[α-ωΑ-Ω])(?![\w'’-])(?!\.\w)", re.ASCII)
_ALSO_ENGLISH = ("a", "A", "I")
# Only this many words before a symbol can describe it.
MAX_ADJECTIVES = 6


@dataclass
class _Slot:
    subjects: tuple[Term, ...] = ()
    said: Description | None = None  # a size or a set, such as `n × m` or `R^n`


@cache
def _any_description() -> re.Pattern[str]:
    kinds = (*_DOMAINS, *_PROPERTIES, *_KINDS, "covariance", "length", "rows", "columns")
    return re.compile("|".join([*map(cues.source, kinds), r"\S\s?(?:x|×|by)\s?\S"]))


def described(scope: Scope, sentence: Sentence, reader_for: Callable[[s.Chain], Reader], line: int) -> Scope:
    if not sentence.text.strip(f"{cues.FORMULA} ,.;:") or not _any_description().search(
        sentence.text.lower()
    ):
        return scope
    text = _Text(sentence, reader_for)
    for subjects, last, before, after in text.phrases():
        if cues.ends_with("covariance", before) and all(map(names.is_capital, (t.name for t in subjects))):
            before += " matrix"
        for phrase, about in (
            (before, subjects),
            (after, subjects[-last:] if cues.starts_with("singular", after) else subjects),
        ):
            if said := text.meaning(phrase):
                scope = describe(scope, about, said, line, weakly=True)
        scope = text.with_rows(scope, subjects, before)
    return scope


def subjects_in(sentence: Sentence, reader_for: Callable[[s.Chain], Reader]) -> list[str]:
    """The names that a sentence speaks of."""
    return [subject.name for slot in _Text(sentence, reader_for).slots for subject in slot.subjects]


class _Text:
    def __init__(self, sentence: Sentence, reader_for: Callable[[s.Chain], Reader]) -> None:
        self.slots: list[_Slot] = []
        first = sentence.chains[0] if sentence.chains else s.Chain(Span(0, 0), (), ())
        self.lexicon = reader_for(first).lexicon
        self.previous: tuple[Term, ...] = ()
        chains = iter(sentence.chains)
        text = re.sub(_SLOT, " ", sentence.text)
        text = re.sub(
            cues.FORMULA, lambda _: self._add(_slot_of(chain := next(chains), reader_for(chain))), text
        )
        text = re.sub(rf"{_SIZE}[ -]*(?:\bx\b|×|{cues.source('by')})[ -]*{_SIZE}", self._sized, text)
        text = re.sub(rf"({cues.source('length')})\s*{_SIZE}", self._sized_after, text)
        text = re.sub(rf"{_SIZE}(?=\s*{cues.source('dimensional')})", self._sized, text)
        self.text = _WORD.sub(self._mention, text)

    def _add(self, slot: _Slot) -> str:
        self.slots.append(slot)
        return chr(min(_FIRST_SLOT + len(self.slots) - 1, 0xF8FF))

    def _slot(self, char: str) -> _Slot | None:
        return self.slots[ord(char) - _FIRST_SLOT] if re.fullmatch(_SLOT, char) else None

    def _size(self, written: str) -> Term | None:
        if slot := self._slot(written):
            return slot.subjects[0] if len(slot.subjects) == 1 else None
        return num(int(written)) if written.isdecimal() and len(written) < 10 else sym(written)

    def _sized(self, found: re.Match[str]) -> str:
        sizes = [self._size(part) for part in found.groups()]
        if None in sizes or found[1] in _ALSO_ENGLISH or found.groups()[-1] == "a":
            return found[0]
        return self._add(_Slot(said=Description(sizes=tuple(filter(None, sizes)))))

    def _sized_after(self, found: re.Match[str]) -> str:
        size = self._size(found[2])
        if (
            size is None
            or size.name[:1] == "\\"
            or found[2] == "a"
            or not re.search("vector|column|length", found[1])
        ):
            return found[0]
        return "vector " + self._add(_Slot(said=Description(sizes=(size,))))

    def _mention(self, found: re.Match[str]) -> str:
        """Typed notes name their symbols with no dollars around them."""
        word, rest = found[0], found.string[found.end() :]
        listed = (
            rest.lstrip().startswith(",") or cues.starts_with("is", rest) or cues.starts_with("and", rest)
        )
        if len(word) == 1 and word.isascii():
            known = word in self.lexicon.typed and (listed or word not in _ALSO_ENGLISH)
        else:
            known = (word in GREEK or word in self.lexicon.typed) and cues.starts_with("is", rest)
        return self._add(_Slot((sym(spelled(word)),))) if known else word

    def phrases(self) -> list[tuple[tuple[Term, ...], int, str, str]]:
        """Each list of symbols, how many its last formula holds, and the words before and after it."""
        runs = [(bool(key), "".join(chars)) for key, chars in groupby(self.text, self._subjects)]
        groups: list[list[Term]] = []
        gaps, lasts = [""], {}
        for is_subject, chars in runs:
            if not is_subject:
                gaps[-1] += chars
                continue
            if groups and (not gaps[-1].strip(" ,，、") or cues.is_only("and", gaps[-1])):
                gaps[-1] = ""
            else:
                groups.append([])
                gaps.append("")
            groups[-1] += self._subjects(chars[0])
            lasts[len(groups) - 1] = len(self._subjects(chars[0]))
        return [
            (
                tuple(group),
                lasts[i],
                _ending(gaps[i], after_subject=i > 0),
                self._opening(gaps[i + 1], i + 1 < len(groups)),
            )
            for i, group in enumerate(groups)
        ]

    def _subjects(self, char: str) -> tuple[Term, ...]:
        slot = self._slot(char) if char >= "\ue000" else None
        return slot.subjects if slot else ()

    def _opening(self, gap: str, before_subject: bool) -> str:
        """The predicate that a gap starts with: "is symmetric", or "the vector of" with its verb left out."""
        gap = re.sub(rf"\bin\s+(?={_SLOT})", "", gap)
        start = gap.lstrip(" ,")
        verb = cues.find("is", start)[0].end() if cues.starts_with("is", start) else 0
        adjective = gap[:1] != "," and any(cues.starts_with(kind, start) for kind in _PROPERTIES)
        if not (verb or adjective or re.match(rf"(?:the|an?) |{_SLOT}|\(?\w+ matrix", start)):
            return ""
        ends = [found.start() for found in cues.find("clause", start) if found.start() >= verb]
        phrase = re.split(r"[;；:：(\n]|, (?=the|an? )", start[: min(ends, default=len(start))])[0]
        if not verb and cues.has("is", phrase):
            return ""  # the start of another clause
        if before_subject and not ends:
            joints = [f.start() for f in (*cues.find("and", phrase), *re.finditer("[,，]", phrase))]
            phrase = phrase[: max(joints, default=len(phrase))]
        return phrase

    def meaning(self, phrase: str) -> Description | None:
        if not phrase.strip():
            return None
        denied = [found.start() for found in cues.find("not", phrase) if found[0] != "non"]
        phrase = phrase[: min(denied, default=len(phrase))]
        stated = next(
            (slot.said for char in phrase if (slot := self._slot(char)) and slot.said), Description()
        )
        properties = frozenset(kind for kind in _PROPERTIES if cues.has(kind, phrase))
        if Property.ONE_HOT in properties and cues.has("columns", phrase) and not cues.has("vector", phrase):
            properties = properties - {Property.ONE_HOT} | {Property.ONE_HOT_COLUMNS}
        sizes = stated.sizes
        if sizes is None:
            sizes = next((sizes for kind, sizes in _KINDS.items() if cues.has(kind, phrase)), None)
        domain = stated.domain
        for name, named in _DOMAINS.items():
            if not properties and cues.has(name, phrase):
                domain = (domain or named).meet(named) or domain
        said = Description(sizes, domain, properties, square=cues.has("square", phrase))
        return None if said == Description() else said

    def with_rows(self, scope: Scope, subjects: tuple[Term, ...], before: str) -> Scope:
        """ "X has rows x_i" ties a family of vectors to the matrix that was mentioned just before."""
        matrix, self.previous = self.previous, subjects
        axis = next((axis for axis in ("row", "column") if cues.ends_with(f"{axis}s", before, slack=1)), None)
        if not (axis and matrix and subjects[0].args and matrix[-1].name in scope.declarations):
            return scope
        return replace(scope, rows={**scope.rows, subjects[0].name: (matrix[-1], axis)})


def _ending(gap: str, *, after_subject: bool) -> str:
    """The noun phrase that a gap ends with."""
    cuts = [found.end() for cue in ("clause", "is", "and") for found in cues.find(cue, gap)]
    cuts += [found.end() for found in re.finditer(r"[,;.，；。\n]", gap)]
    words = gap[max(cuts, default=0) :].split()
    return " ".join(words[-MAX_ADJECTIVES:]) if cuts or not after_subject or len(words) < 4 else ""


def _slot_of(chain: s.Chain, reader: Reader) -> _Slot:
    first = chain.members[0]
    if first is None:
        return _Slot()
    try:
        if not chain.signs:
            if said := described_set(reader, first):
                return _Slot(said=said)
            if isinstance(first, s.Run) and len(first.items) == 3 and is_operator(first.items[1], "×"):
                return _Slot(said=Description(sizes=tuple(map(reader.term, first.items[::2]))))
            if isinstance(first, s.Number):
                return _Slot()
        between = len(chain.signs) == 2 and isinstance(first, s.Number)
        subject = chain.members[between]
        named = subject and not chain.display and isinstance(core(subject), s.Name | s.Accented | s.Separated)
        return _Slot(subjects_of(reader, subject) if subject and named else ())
    except Unread:
        return _Slot()
