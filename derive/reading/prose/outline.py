"""Where each sentence stands: in which paragraph, example, theorem, list item and section."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise

from derive.documents.model import ITEM, SECTION, Block, Gap
from derive.notation.syntax import Chain, Table, Words
from derive.reading.facts import Place
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.source import Span

# Each is titled by the cue "label-" and its name.
_KINDS = ("example", "theorem", "proof", "solution", "remark", "definition")
_FOLLOWS = {"proof": ("theorem", "example"), "solution": ("example",)}
_NUMBER = r"(?:[a-z]?\d[\d.-]*[a-z]?|[ivx]+\b|[a-z](?=[.:])|[一二三四五六七八九十]+)"
# With fewer words, a sentence is one more formula of a quiz.
MIN_PROSE_WORDS = 3


@dataclass
class _Stretch:
    kind: str
    first: int  # the numbers of sentences
    last: int
    number: str = ""  # as in "Exercise 2"


def places(sentences: Sequence[Sentence], blocks: Sequence[Block]) -> list[Place]:
    count = len(sentences)
    marked = list(_marked(sentences, blocks))
    sections = [stretch for stretch in marked if stretch.kind == SECTION]
    items = [stretch for stretch in marked if stretch.kind == ITEM]
    next_heading = _next_break([sentence.heading for sentence in sentences])
    section_ends = _innermost_ends(sections, next_heading)
    paragraph_ends = _paragraph_ends(sentences, items)

    environments = [stretch for stretch in marked if stretch.kind in _KINDS]
    titled = [*environments, *_labelled(sentences, environments, items, section_ends)]
    titled.sort(key=lambda stretch: stretch.first)
    in_theorem = [False] * count
    for stretch in titled:
        if stretch.kind in ("theorem", "proof"):
            for number in range(stretch.first, stretch.last + 1):
                in_theorem[number] = stretch.kind == "theorem"

    scopes = [stretch for stretch in _joined(titled, sentences) if stretch.kind != "definition"]
    scopes += [item for item in items if _is_self_contained(sentences[item.first : item.last + 1])]
    scopes += [
        _Stretch("example", number, paragraph_ends[number])
        for number, sentence in enumerate(sentences)
        if cues.has("for-example", sentence.text.partition(cues.FORMULA)[0])
    ]
    scopes += _cases(sentences, _innermost_ends(scopes, section_ends))
    block_ends = _innermost_ends(scopes, section_ends)
    questioned = _questioned(sentences, paragraph_ends, section_ends, items)
    headings = accumulate(int(sentence.heading) for sentence in sentences)
    tops = _marked(sentences, [block for block in blocks if block.kind == SECTION and block.level <= 1])
    firsts = {stretch.first for stretch in tops}
    chapter_starts = accumulate((n * (n in firsts) for n in range(count)), max)
    columns = headings, paragraph_ends, block_ends, section_ends, in_theorem, questioned, chapter_starts
    return list(map(Place, range(count), *columns))


def _marked(sentences: Sequence[Sentence], blocks: Sequence[Block]) -> Iterator[_Stretch]:
    """The blocks of the markup, by the sentences that start in them."""
    starts = list(accumulate((sentence.start for sentence in sentences), max))
    for block in blocks:
        first, after = (bisect_left(starts, offset) for offset in block.span)
        kind = block.kind if block.kind in (SECTION, ITEM) else kind_of(block.kind)
        if kind and first < after:
            yield _Stretch(kind, first, after - 1)


@cache
def kind_of(title: str) -> str:
    """A note or a warning is set apart only by markup: in running text, "Note:" opens no block."""
    kind = next((kind for kind in _KINDS if cues.has(f"label-{kind}", title)), "")
    return kind or ("remark" if cues.has("label-aside", title) else "")


def _next_break(breaks: Sequence[bool]) -> list[int]:
    """For each sentence, the last one before the next break."""
    ends = list(range(len(breaks)))
    for number in reversed(range(len(breaks) - 1)):
        ends[number] = number if breaks[number + 1] else ends[number + 1]
    return ends


def _innermost_ends(stretches: Sequence[_Stretch], otherwise: Sequence[int]) -> list[int]:
    ends = list(otherwise)
    for stretch in sorted(stretches, key=lambda stretch: (stretch.first, -stretch.last)):
        ends[stretch.first : stretch.last + 1] = [stretch.last] * (stretch.last + 1 - stretch.first)
    return ends


def _paragraph_ends(sentences: Sequence[Sentence], items: Sequence[_Stretch]) -> list[int]:
    """A paragraph holds its displays, the "where" after them, and a list that it leads into."""
    firsts, lasts = {item.first for item in items}, {item.last for item in items}
    breaks = [True]
    for number in range(1, len(sentences)):
        previous, sentence = sentences[number - 1], sentences[number]
        led_into = previous.text.endswith((":", "："))
        if sentence.heading or previous.heading:
            breaks.append(True)
        elif number in firsts:
            breaks.append(not led_into and number - 1 not in lasts)
        else:
            goes_on = led_into or _opens_with_display(sentence) or _explains_display(previous, sentence)
            breaks.append(sentence.gap is Gap.PARAGRAPH and not goes_on)
    ends = _next_break(breaks[: len(sentences)])
    return list(map(min, ends, _innermost_ends(items, ends)))


def _opens_with_display(sentence: Sentence) -> bool:
    return sentence.text.lstrip().startswith(cues.FORMULA) and sentence.chains[0].display


def _explains_display(previous: Sentence, sentence: Sentence) -> bool:
    after_display = previous.text.rstrip(" ,.;").endswith(cues.FORMULA) and previous.chains[-1].display
    return after_display and (
        sentence.text.lstrip()[:1].islower() or cues.starts_with("where", sentence.text)
    )


@cache
def _label_pattern() -> re.Pattern[str]:
    """A title, and then a number, a stop, a bracket or nothing: "Theorem 2 shows" is no label."""
    titles = "|".join(f"(?P<{kind}>{cues.source(f'label-{kind}')})" for kind in _KINDS)
    ending = rf"\s*(?:$|[.:：。、(（\[—–-]|(?-i:[A-Z])|{cues.FORMULA}|(?<=\d\s)[\u4e00-\u9fff])"
    return re.compile(rf"[^\w{cues.FORMULA}]*(?:{titles})\s*(?P<number>{_NUMBER}(?<![.-]))?+{ending}", re.I)


def label_of(sentence: Sentence) -> tuple[str, str] | None:
    """The kind of block that a sentence opens, and its number."""
    text = sentence.text.lstrip(" 0123456789.") if sentence.heading else sentence.text
    found = _label_pattern().match(text) if sentence.gap else None
    return found and (next(kind for kind in _KINDS if found[kind]), found["number"] or "")


def _labelled(
    sentences: Sequence[Sentence],
    environments: Sequence[_Stretch],
    items: Sequence[_Stretch],
    section_ends: Sequence[int],
) -> Iterator[_Stretch]:
    """Blocks with a label and no marked end. They run to the next label, heading or end of a proof."""
    labels = [label_of(sentence) for sentence in sentences]
    after_proof = [False, *(cues.has("end-of-proof", sentence.text[-20:]) for sentence in sentences)]
    ends = _next_break([bool(labels[n]) or one.heading or after_proof[n] for n, one in enumerate(sentences)])
    limits = _innermost_ends([*environments, *items], section_ends)
    opened = {stretch.first for stretch in environments}
    for number, label in enumerate(labels):
        if label and number not in opened:
            last = section_ends[number] if sentences[number].heading else min(ends[number], limits[number])
            yield _Stretch(label[0], number, last, label[1])


def _cases(sentences: Sequence[Sentence], block_ends: Sequence[int]) -> list[_Stretch]:
    """A case or a part of an argument ends where the next one in its block starts."""
    starts = [number for number, sentence in enumerate(sentences) if cues.has("opens-case", sentence.text)]
    return [
        _Stretch("case", first, after - 1) for first, after in pairwise(starts) if after <= block_ends[first]
    ]


def _joined(titled: Sequence[_Stretch], sentences: Sequence[Sentence]) -> list[_Stretch]:
    """A proof or a solution is one block with the statement that it answers."""
    blocks: list[_Stretch] = []
    statement = None
    for stretch in titled:
        if statement and _answers(stretch, statement, sentences):
            statement.last = max(statement.last, stretch.last)
            continue
        blocks.append(stretch)
        if stretch.kind in ("theorem", "example"):
            statement = stretch
    return blocks


def _answers(answer: _Stretch, statement: _Stretch, sentences: Sequence[Sentence]) -> bool:
    if statement.kind not in _FOLLOWS.get(answer.kind, ()):
        return False
    numbered_apart = answer.number and statement.number and answer.number != statement.number
    between = sentences[statement.last + 1 : answer.first]
    return not numbered_apart and not any(sentence.heading for sentence in between)


def _is_self_contained(item: Sequence[Sentence]) -> bool:
    """Whether a list item supposes something and concludes from it, as against listing a given or a step."""
    text = " ".join(sentence.text for sentence in item)
    supposed = [found.end() for cue in ("premise", "suppose") for found in cues.find(cue, text)]
    if supposed and any(cues.has(cue, text[min(supposed) :]) for cue in ("derive", "ask")):
        return True
    relations = sum(bool(chain.signs) for sentence in item for chain in sentence.chains)
    return relations > 1 and any(cues.starts_with(cue, text) for cue in ("suppose", "locally"))


def _questioned(
    sentences: Sequence[Sentence],
    paragraph_ends: Sequence[int],
    section_ends: Sequence[int],
    items: Sequence[_Stretch],
) -> list[bool]:
    """A heading questions its section, and a lead-in the list or the bare formulas that follow it."""
    item_ends = {item.first: item.last for item in reversed(items)}
    questioned, until, listing = [], -1, False
    rejected: set[Span] = set()
    for number, sentence in enumerate(sentences):
        if cues.has("quiz", sentence.text):
            # "Check if 91 is prime" asks about its own subject, and not about the working that follows.
            has_subject = cues.has("checks", sentence.text) and not sentence.text.rstrip().endswith(":")
            listing = not (any(chain.signs for chain in sentence.chains) or sentence.heading or has_subject)
            reach = paragraph_ends[number] if listing else number
            until = max(until, section_ends[number] if sentence.heading else reach)
        elif listing and number > until:
            is_bare = (
                len(re.findall(r"[^\W\d]{3,}", sentence.text)) < MIN_PROSE_WORDS and not sentence.heading
            )
            until = item_ends.get(number, number if is_bare else until)
            listing = number <= until
        rejected |= {chain.span for table in sentence.tables for chain in _rejected_in(table)}
        is_rejected = any(cues.has("rejects", later.text) for later in sentences[number + 1 : number + 2])
        is_rejected |= any(chain.span in rejected for chain in sentence.chains)
        questioned.append(number <= until or is_rejected)
    return questioned


def _rejected_in(table: Table) -> Iterator[Chain]:
    """The formulas of each row that has a cell such as "false"."""
    for row in table.rows:
        if any(isinstance(cell, Words) and cues.has("rejects", cell.text) for cell in row):
            yield from (cell for cell in row if isinstance(cell, Chain))
