"""What the words around a formula say of its symbols: what they are called, and what they are."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.errors import FormulaError
from derive.reading.prose import cues
from derive.reading.resolve.names import declared_sizes
from derive.reading.scope import Scope
from derive.terms.term import Term
from derive.testing.excerpts import Bearing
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


def is_unbiased(passage: Passage) -> bool:
    """Whether a variance divides by n - 1. Only the words that bear on the formula most closely count."""
    found = cues.find(("code.biased", "code.unbiased"), passage.text)
    bearing = max((passage.bearing_at(one.start()) for one in found), default=Bearing.NONE)
    closest = [one for one in found if passage.bearing_at(one.start()) is bearing]
    said = [not cues.at("code.biased", passage.text, one.start()) for one in closest]
    if passage.excerpt is None:  # a docstring goes on to other estimates, such as a running one
        return any(said[:1])
    if any(said) and (bearing is Bearing.UNSURE or not all(said)):
        raise FormulaError("cannot tell whether the variance divides by n or by n - 1; write it as a sum")
    return any(said)


def batch_sizes(passage: Passage, scope: Scope) -> Iterator[Term]:
    """The N of "a batch of N samples", or of an `N × d` array that is called a batch."""
    shapes = {name: sizes for name in scope.declarations if len(sizes := declared_sizes(scope, name)) > 1}
    for phrase in passage.find(cues.source("code.a-batch")):
        for symbol in passage.subjects(*phrase.chains):
            yield shapes[symbol.name][0] if symbol.name in shapes else symbol
    firsts = {sizes[0] for sizes in shapes.values()}
    if len(firsts) == 1 and cues.has("code.each-one", passage.text):
        yield from firsts
