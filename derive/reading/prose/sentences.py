"""Groups the stream into sentences, since a cue reaches as far as its sentence does."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from derive.documents.model import Gap
from derive.notation.syntax import Arrow, Chain, Item, Name, Number, Scripted, Table, Word, Words
from derive.reading.facts import Extent
from derive.reading.prose.cues import FORMULA, has, listed, starts_with
from derive.reading.prose.wording import Wording
from derive.source import Span

# A cue further than this many characters from a formula is not about it.
REACH = 300
# A longer sentence is cut in two, since each of its cues is weighed against all the words before it.
MAX_FORMULAS, MAX_CHARACTERS = 64, 1000

_NOT_ABBREVIATED = "".join(rf"(?<!\b{re.escape(word)})" for word in listed("abbreviations"))
_OPEN_END = re.compile(r"\s[a-z]+$")
_END = re.compile(rf"{_NOT_ABBREVIATED}(?<!\.\.)[.!?]+(?=\s|$)|[。！？]+")
_CITATION = re.compile(r"ref\{([^{}]+)\}|\((\w[\w.]{0,5})\)")


@dataclass(frozen=True)
class Statement:
    """A chain with the words around it, in which `§` stands for each other formula."""

    chain: Chain
    lead: str  # since the last chain with a sign
    before: str
    after: str
    arrow: Arrow | None  # the arrow that leads to it
    leads_on: bool  # an arrow leaves it

    @property
    def words(self) -> str:
        """Those that lead to it, and those after it as far as the next formula or comma."""
        return f"{self.lead} {FORMULA} {re.split(f'[{FORMULA},;]', self.after)[0]}"

    @property
    def is_doubted(self) -> bool:
        """Whether a negation, a hedge or a question reaches it, as in "we no longer assume x > 0"."""
        return Wording(self.before + FORMULA + self.after).doubts(len(self.before), len(self.before) + 1)

    @property
    def extent(self) -> Extent:
        """How long it lasts if it is assumed: "if x > 0" against "throughout, x > 0"."""
        return Wording(self.before + FORMULA + self.after).extent(len(self.before))

    @property
    def citations(self) -> frozenset[str]:
        reasons = (sign.reason for sign in self.chain.signs)
        found = _CITATION.findall(" ".join((self.before, self.after, *reasons)))
        return frozenset(label or tag for label, tag in found)

    @property
    def is_conditional(self) -> bool:
        return has("suppose", self.before) or any(
            starts_with(cue, self.after) for cue in ("suppose", "piece")
        )


@dataclass
class Sentence:
    heading: bool = False
    gap: Gap | None = None  # the break before it, if it does not follow on in the same line
    span: Span | None = None  # of its first words
    text: str = ""
    chains: list[Chain] = field(default_factory=list)
    arrows: dict[int, Arrow] = field(default_factory=dict)  # by the chain that each leads to
    tables: list[Table] = field(default_factory=list)

    @property
    def start(self) -> int:
        """An offset in its first piece."""
        spans = (
            self.span,
            *(chain.span for chain in self.chains[:1]),
            *(table.span for table in self.tables),
        )
        return min((span.start for span in spans if span), default=0)

    def spelt(self) -> Sentence:
        """With the formulas that are parts of names put into words, as in "base $2$" and "the $L_1$ norm"."""
        words = [_as_word(chain) for chain in self.chains]
        if not any(words):
            return self
        pending = iter(words)
        text = re.sub(FORMULA, lambda _: next(pending) or FORMULA, self.text)
        return Sentence(text=text, chains=[c for c, word in zip(self.chains, words, strict=True) if not word])

    def statements(self) -> list[Statement]:
        places = [found.start() for found in re.finditer(FORMULA, self.text)]
        result, since = [], 0
        for number, (chain, place) in enumerate(zip(self.chains, places, strict=True)):
            before, after = self.text[max(0, place - REACH) : place], self.text[place + 1 : place + REACH]
            lead = self.text[max(since, place - REACH) : place]
            result.append(
                Statement(chain, lead, before, after, self.arrows.get(number), number + 1 in self.arrows)
            )
            since = place + 1 if chain.signs else since
        return result


def _as_word(chain: Chain) -> str:
    match chain.members:
        case (Word(text=text) | Name(text="e" | "sigmoid" as text),):
            return text
        case (Number(value=value),):
            return str(value)
        case (Scripted(base=Name(text="ell" | "l" | "L"), sub=sub, sup=sup),):
            return f"l{order.value}" if isinstance(order := sub or sup, Number) else ""
    return ""


def sentences(items: Sequence[Item]) -> Iterator[Sentence]:
    return (found for found in _sentences(items) if found.text or found.tables or found.heading)


def _sentences(items: Sequence[Item]) -> Iterator[Sentence]:
    current = Sentence(gap=Gap.PARAGRAPH)
    line_has_link = False
    for position, item in enumerate(items):
        if isinstance(item, Words):
            text, start = item.text.replace(FORMULA, " "), 0
            current.span = current.span or item.span
            if any(map(str.isalpha, text)):
                current.arrows.pop(len(current.chains), None)
            for end in _ends(text, current):
                current.text += " " + text[start:end]
                start = end
                yield current
                current = Sentence(span=item.span)
            current.text += " " + text[start:] if text[start:].strip() else ""
        elif isinstance(item, Chain):
            if len(current.chains) >= MAX_FORMULAS and len(current.chains) not in current.arrows:
                yield current
                current = Sentence()
            current.chains.append(item)
            current.text += " " + FORMULA
            line_has_link |= bool(item.signs)
        elif isinstance(item, Arrow):
            if current.text.rstrip(" ,.;\n")[-1:] in ("", FORMULA):
                current.arrows[len(current.chains)] = item
            else:
                current.text += (
                    " " + listed("arrow-as-word")[0]
                )  # after words, an arrow says no more than that
        elif isinstance(item, Table):
            current.tables.append(item)
        else:
            if not _goes_on(current, item, items[position + 1 : position + 2], line_has_link):
                yield current
                current = Sentence(heading=item is Gap.SECTION, gap=item)
            elif isinstance(following := items[position + 1], Chain) and following.typed:
                current.text += "\n"
            line_has_link = False
    yield current


def _ends(text: str, open_sentence: Sentence) -> Iterator[int]:
    """Where sentences end in a run of words. A heading is one sentence."""
    stops = [] if open_sentence.heading else [found.end() for found in _END.finditer(text)]
    start = -len(open_sentence.text)
    for stop in (*stops, None):
        limit = len(text) if stop is None else stop
        while limit - start > MAX_CHARACTERS:
            start = max(0, start + MAX_CHARACTERS)
            yield start
        if stop is not None:
            yield (start := stop)


def _goes_on(sentence: Sentence, gap: Gap, following: Sequence[Item], line_has_link: bool) -> bool:
    """A sentence runs into its display and out again, and a line of words into the next formula."""
    if gap is Gap.SECTION or sentence.heading or not sentence.text or not following:
        return False
    item, text = following[0], sentence.text.rstrip()
    if isinstance(item, Arrow) or len(sentence.chains) in sentence.arrows:
        return True
    if isinstance(item, Chain):
        if item.display or item.members[0] is None:
            return gap is not Gap.ITEM or text.endswith((":", "："))
        if gap is Gap.PARAGRAPH:  # the words break off, as in "which gives"
            is_open = text.endswith((",", "，")) or _OPEN_END.search(text) is not None
            return is_open and bool(item.signs) and not any(chain.signs for chain in sentence.chains)
        return gap is Gap.LINE and (not line_has_link or text.endswith((",", "，")))
    if isinstance(item, Words) and gap is not Gap.ITEM:
        after_display = (
            bool(sentence.chains) and sentence.chains[-1].display and text.rstrip(", ")[-1:] == FORMULA
        )
        wrapped = gap is Gap.LINE and not (sentence.chains and sentence.chains[-1].typed)
        opening = item.text.lstrip()[:2]
        return (after_display and not opening[:1].isupper()) or (wrapped and opening[:1].islower())
    return isinstance(item, Table | Gap) and not sentence.chains and text.endswith((":", "："))
