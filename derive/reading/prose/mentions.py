"""The symbols that a sentence speaks of, each with the noun phrase before it and the predicate after it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from derive.notation import syntax as s
from derive.notation.trees import core, factors_of, word_of
from derive.reading.declarations import Description, described_set, subjects_of
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.prose.wording import DESCRIPTIONS, PAUSE, Wording
from derive.reading.written.nodes import Unread, bracket_of, is_operator
from derive.reading.written.reader import Reader
from derive.reading.written.stems import GREEK, spelled
from derive.source import Span
from derive.terms.build import num, sym
from derive.terms.term import Term, TooDeep

ReaderFor = Callable[[s.Chain], Reader]
_FIRST_SLOT, _LAST_SLOT = (
    0xE000,
    0xF8FF,
)  # each formula and each size is one private-use character for a while
_SLOT = "[\ue000-\uf8ff]"
_SIZE = rf"({_SLOT}|\d+|\b[A-Za-z]\b)"
_WORD = re.compile(r"(?<![\w'’\\.-])(?:[A-Za-z]+|[α-ωΑ-Ω])(?![\w'’-])(?!\.\w)", re.ASCII)
_TWO_WORDS = re.compile(r"(\S+)\s+\S+\s*$")
_ALSO_WORDS = cues.listed("one-letter-words")
DECLARING = frozenset("∈∼")
# Only this many words before a symbol can describe it.
MAX_ADJECTIVES = 6
# A negated verb, such as "need not be", has at most this many words before its last.
MAX_AUXILIARIES = 4


@dataclass(frozen=True)
class _Slot:
    subjects: tuple[Term, ...] = ()
    signs: frozenset[str] = frozenset()
    said: Description | None = None  # a size or a set, such as `n × m` or `R^n`


@dataclass(frozen=True)
class Mention:
    """A list of symbols. Spans are offsets into the text of `Mentions`."""

    subjects: tuple[Term, ...]
    signs: frozenset[str]  # of the formulas that hold them, as in "where x > 0 is an integer"
    span: Span
    before: Span  # the noun phrase that it ends
    after: Span  # the predicate that it starts
    owner: Span  # the "columns of" in "the columns of Q are", which the predicate is then about

    @property
    def is_object(self) -> bool:
        return self.owner.start < self.owner.end

    @property
    def phrases(self) -> tuple[Span, ...]:
        return (self.before,) if self.is_object else (self.before, self.after)


class Mentions:
    def __init__(self, sentence: Sentence, reader_for: ReaderFor) -> None:
        self._slots: list[_Slot] = []
        first = sentence.chains[0] if sentence.chains else s.Chain(Span(0, 0), (), ())
        self.lexicon = reader_for(first).lexicon
        chains = iter(sentence.chains)
        text = re.sub(_SLOT, " ", sentence.text)
        text = re.sub(cues.FORMULA, lambda _: self._formula(chain := next(chains), reader_for(chain)), text)
        by, length, dimensional, order, member = _size_patterns()
        text = by.sub(self._sized, text)
        text = length.sub(self._sized_after, text)
        text = dimensional.sub(self._sized, text)
        text = order.sub(self._square, text)
        text = member.sub(lambda found: found[1] if self._slot(found[1]).said else found[0], text)
        text = _WORD.sub(self._word, text)
        self._at = {found.start(): self._slot(found[0]) for found in re.finditer(_SLOT, text)}
        self.text = re.sub(_SLOT, cues.FORMULA, text)
        self.wording = Wording(self.text)
        self.all = list(self._mentions())

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def set_in(self, span: Span) -> Description:
        """The size or the set that a phrase holds."""
        slots = (slot for place, slot in self._at.items() if span.start <= place < span.end)
        return next((slot.said for slot in slots if slot.said), Description())

    # Formulas and sizes become slots

    def _add(self, slot: _Slot) -> str:
        self._slots.append(slot)
        return chr(min(_FIRST_SLOT + len(self._slots) - 1, _LAST_SLOT))

    def _slot(self, char: str) -> _Slot:
        return self._slots[ord(char) - _FIRST_SLOT]

    def _formula(self, chain: s.Chain, reader: Reader) -> str:
        if not chain.signs and isinstance(chain.members[0], s.Word):
            return word_of(chain.members[0])  # `\tanh` names its function as the word does
        try:
            return self._add(_slot_of(chain, reader))
        except (Unread, TooDeep, RecursionError):
            return self._add(_Slot())

    def _size(self, written: str) -> Term | None:
        if re.fullmatch(_SLOT, written):
            subjects = self._slot(written).subjects
            return subjects[0] if len(subjects) == 1 else None
        return num(int(written)) if written.isdecimal() and len(written) < 10 else sym(written)

    def _sized(self, found: re.Match[str]) -> str:
        sizes = [self._size(part) for part in found.groups()]
        # "We then divide w by 10" gives no size.
        is_object = any(
            cues.ends_with(cue, found.string[: found.start()]) for cue in ("change", "next-action")
        )
        if None in sizes or is_object or found[1] in _ALSO_WORDS or _is_article(found.groups()[-1]):
            return found[0]
        return self._add(_Slot(said=Description(sizes=tuple(filter(None, sizes)))))

    def _square(self, found: re.Match[str]) -> str:
        size = self._size(found[1])
        return self._add(_Slot(said=Description(sizes=(size, size)))) if size else found[0]

    def _sized_after(self, found: re.Match[str]) -> str:
        size = self._size(found[1])
        if size is None or size.name[:1] == "\\" or _is_article(found[1]):
            return found[0]
        return self._add(_Slot(said=Description(sizes=(size,))))

    def _word(self, found: re.Match[str]) -> str:
        """Typed notes name their symbols with no dollars around them."""
        word, text, end = found[0], found.string, found.end()
        if word not in self.lexicon.typed and word not in GREEK and word.isascii():
            return _hyphenated(word)
        known = cues.at("is", text, end) is not None
        if len(word) == 1 and word.isascii():
            listed = text[end:].lstrip().startswith(",") or cues.at("and", text, end) is not None
            known |= listed or word not in _ALSO_WORDS
        return self._add(_Slot((sym(spelled(word)),))) if known else word

    # Slots become mentions

    def _lists(self) -> list[list[int]]:
        """The places of the symbols, grouped where only commas and "and" part them."""
        lists: list[list[int]] = []
        for place, slot in self._at.items():
            if not slot.subjects:
                continue
            gap = self.text[lists[-1][-1] + 1 : place] if lists else "."
            joined = not gap.strip(" ,，、") or cues.is_only("and", gap)
            # In "for positive x, y = 2x" and "for all x, A is symmetric", another clause starts.
            states = slot.signs - DECLARING
            in_step = not states or ("=" not in states and lists and self._at[lists[-1][-1]].signs)
            if joined and in_step and not cues.at("singular", self.text, place + 1):
                lists[-1].append(place)
            else:
                lists.append([place])
        return lists

    def _mentions(self) -> Iterator[Mention]:
        lists = self._lists()
        for number, places in enumerate(lists):
            start, end = places[0], places[-1] + 1
            earlier = lists[number - 1][-1] + 1 if number else 0
            later = lists[number + 1][0] if number + 1 < len(lists) else len(self.text)
            before = self._noun_phrase(earlier, start)
            # In "the product of A and B is", B has the owner of A.
            if not (number and cues.is_only("and", self.text[earlier:start])):
                owner = self._owner(before.start)
            yield Mention(
                tuple(subject for place in places for subject in self._at[place].subjects),
                frozenset(sign for place in places for sign in self._at[place].signs),
                Span(start, end),
                before,
                self._predicate(end, later),
                owner,
            )

    def _owner(self, end: int) -> Span:
        """A noun and a preposition. One that opens its clause, as in "so in this case", has no owner."""
        words = _TWO_WORDS.search(self.text, max(0, end - 40), end)
        if not words or not cues.ends_with("preposition", words[0]):
            return Span(end, end)
        opens = PAUSE.match(words[1][-1]) or cues.find(("and", "derive", "embeds"), words[1])
        return Span(end if opens else words.start(), end)

    def _noun_phrase(self, start: int, end: int) -> Span:
        """The one that a stretch between two mentions ends with."""
        gap = self.text[start:end]
        cuts = [found.end() for cue in ("clause", "is", "and") for found in cues.find(cue, gap)]
        cuts += [found.end() for found in re.finditer(r"[,;.:，；。：\n]", gap)]
        words = list(re.finditer(r"\S+", gap[(cut := max(cuts, default=0)) :]))
        if not words or (start and not cuts and len(words) >= 4):
            return Span(end, end)
        return Span(start + cut + words[-MAX_ADJECTIVES:][0].start(), end)

    def _predicate(self, start: int, end: int) -> Span:
        """The one that such a stretch starts with: "is symmetric", or "the vector of" with no verb."""
        gap = self.text[start:end]
        rest = gap.lstrip(" ,")
        start, nothing = end - len(rest), Span(start, start)
        verb = _verb_end(rest)
        ends = [found.start() for found in cues.find("clause", rest) if found.start() >= verb]
        ends += [found.start() for found in re.finditer(r"[;；:：\n]|(?<=.)[(（]", rest)]
        ends += [
            found.start() for found in re.finditer(", ", rest) if cues.at("apposition", rest, found.end())
        ]
        # A formula that is no symbol may be the subject of the next clause too.
        ends += [
            found.start() for found in re.finditer(cues.FORMULA, rest) if cues.at("is", rest, found.end())
        ]
        phrase = rest[: min(ends, default=len(rest))]
        if end < len(self.text) and not ends:
            joints = [found.start() for found in (*cues.find("and", phrase), *re.finditer("[,，]", phrase))]
            phrase = phrase[: max(joints, default=len(phrase))]
        if not verb and not self._is_verbless_predicate(phrase, start, after_comma=gap.lstrip()[:1] == ","):
            return nothing
        return Span(start, start + len(phrase))

    def _is_verbless_predicate(self, phrase: str, start: int, *, after_comma: bool) -> bool:
        if cues.at("apposition", phrase, 0) or (start in self._at and self._at[start].said):
            return not cues.has("is", phrase)  # or else another clause starts
        # "With B diagonal" describes B, and "n binary variables" counts them.
        first = re.split("[,，]", phrase)[0]
        counts = any(cues.has(cue, first) for cue in ("noun", "vector", "matrix", "entries"))
        described = cues.find(DESCRIPTIONS, first)
        if after_comma or counts or not described:
            return False
        lead = first[: described[0].start()]
        is_joined = cues.find(("and", "or", "clause", "derive"), lead)
        return not is_joined and (len(lead.split()) <= 1 or cues.has("not", lead))


def _is_article(word: str) -> bool:
    return word.islower() and word in _ALSO_WORDS


def _verb_end(phrase: str) -> int:
    """Where the verb ends that a phrase starts with, or 0."""
    verb = cues.first("is", phrase)
    lead = phrase[: verb.start()] if verb else ""
    negated = len(lead.split()) <= MAX_AUXILIARIES and any(cues.has(cue, lead) for cue in ("not", "hedge"))
    is_next = (
        not lead.strip(" (（") or cues.is_only("plain", lead) or (negated and not re.search("[,，§]", lead))
    )
    return verb.end() if verb and is_next else 0


@cache
def _size_patterns() -> tuple[re.Pattern[str], ...]:
    sources = (
        rf"{_SIZE}[ -]*(?:\bx\b|×|{cues.source('by')})[ -]*{_SIZE}",
        rf"{cues.source('length')}\s*{_SIZE}",
        rf"{_SIZE}(?=\s*{cues.source('dimensional')})",
        rf"{_SIZE}\s*{cues.source('order')}",
        rf"{cues.source('member')}\s*({_SLOT})",
    )
    return tuple(map(re.compile, sources))


@cache
def _negating_prefix() -> re.Pattern[str]:
    return re.compile(f"({cues.phrases('negating-prefix', spaced=True)})(.{{6,}})")


def _hyphenated(word: str) -> str:
    """ "Asymmetric" becomes "a-symmetric", so that the description in it is found, and found negated."""
    parts = _negating_prefix().fullmatch(word)
    is_negated = parts and cues.find(DESCRIPTIONS, parts[2]) and not cues.find(DESCRIPTIONS, word)
    return f"{parts[1]}-{parts[2]}" if parts and is_negated else word


def _slot_of(chain: s.Chain, reader: Reader) -> _Slot:
    first = chain.members[0]
    if first is None:
        return _Slot()
    if not chain.signs:
        if said := described_set(reader, first):
            return _Slot(said=said)
        if isinstance(first, s.Run) and len(first.items) == 3 and is_operator(first.items[1], "×"):
            return _Slot(said=Description(sizes=tuple(map(reader.term, first.items[::2]))))
        if len(factors := factors_of(first)) == 2 and _is_placeholder(factors[1]):
            first = factors[0]
    subject = chain.members[1] if len(chain.signs) == 2 and isinstance(first, s.Number) else first
    if (
        not subject
        or (chain.display and not chain.signs)
        or not isinstance(core(subject), s.Name | s.Accented | s.Separated)
    ):
        return _Slot()
    signs = frozenset(sign.text for sign in chain.signs)
    return _Slot() if chain.display and not signs <= DECLARING else _Slot(subjects_of(reader, subject), signs)


def _is_placeholder(node: s.Node) -> bool:
    r"""The bracket of `\sigma(\cdot)`, which names the function."""
    bracket = bracket_of(node)
    return bracket is not None and (bracket.inside is None or isinstance(bracket.inside, s.Operator))
