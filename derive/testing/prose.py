"""What the words around a formula say of its symbols: what they are called, and what they are."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reading.prose import cues
from derive.terms.term import Term
from derive.testing.passage import Passage

# A line of a docstring that lists a parameter, and names one symbol.
_ARGUMENT = r"^[^\S\n]+(\w+)(?:\s\([^)\n]*\))?\s?:(?![^§\n]*\bof §)[^§\n]*§(?!.*§)"
_STATISTICS = ("mean", "Var", "std")


def descriptions(passage: Passage) -> Iterator[tuple[str, Term]]:
    """The words just before a symbol, as in "learning rate η", or after it, as in "z are the logits"."""
    verb, end = cues.source("code.is"), cues.source("code.after-noun")
    before = rf"^\s*(\w+): |((?:(?!{verb} §)[a-z-]+ )*)(?:{verb} )?"
    around = rf"(?:{before})§(?= {verb}((?: (?!{end})[a-z-]+){{1,3}})|)"
    listed = (phrase for phrase in passage.find(_ARGUMENT) if not phrase.chains[0].signs)
    for words, _, chains in (*listed, *passage.find(around)):
        symbols = list(passage.subjects(*chains))
        if [symbol.op for symbol in symbols] == ["sym"]:
            for own in filter(None, words.groups()):
                yield " ".join(own.replace("_", " ").split()), symbols[0]


def described_statistics(passage: Passage) -> Iterator[tuple[Term, str, Term]]:
    """Each symbol that is said to be a statistic, the name of that, and its array."""
    for words, _, chains in passage.find(cues.source("code.are-statistics")):
        named = sorted((at.start(), own) for own in _STATISTICS for at in cues.find(f"code.{own}", words[0]))
        if len(terms := list(passage.subjects(*chains))) == len(named) + 1:
            yield from ((head, name, terms[-1]) for head, (_, name) in zip(terms, named, strict=False))


def normalised(passage: Passage) -> Iterator[tuple[Term, int]]:
    """Each array whose rows or columns are said to sum to 1, and the axis of that sum."""
    for lines, axis in (("rows", -1), ("columns", 0)):
        for phrase in passage.find(cues.source(f"code.{lines}-sum-to-one")):
            yield from ((array, axis) for array in passage.subjects(*phrase.chains))


def counts_from(first: int, subject: str, words: str) -> bool:
    """Whether the "positions", or any "numbers", are said to start there."""
    start, based = cues.source(f"code.from-{first}"), cues.source(f"code.{first}-based")
    based += f"(?! {cues.source('code.classes')})" if subject == "positions" else ""
    return bool(re.search(rf"{cues.source(f'code.{subject}')}[^.$]{{0,24}}?{start}|{based}", words.lower()))
