"""A text that was written for code gets formulas for what it only says in words."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from derive.checker.fixing import apply_edits
from derive.documents.model import SECTION, Document, Maths
from derive.notation import syntax as s
from derive.notation.trees import core, listed, sides_at, word_of
from derive.reading.prose import cues
from derive.source import Edit, Span
from derive.terms.identifiers import latex_name
from derive.testing.passage import Passage
from derive.testing.sentences import Sentence, sentences_of
from derive.testing.shapes import declarations

# With no left side, cases would be read as a system of conditions.
_BARE_CASES = re.compile(r"(?<=\$)\s*(?=\\begin\{d?cases\})")


def restated(document: Document, reread: Callable[[str], Document]) -> Document:
    """`reread` reads an edited text as the document was read."""
    passage, text = Passage(document), document.source.text
    edits = [*_padding(passage), *_cases(passage), *_rankings(passage)]
    edits += [Edit(Span(*found.span()), r"\mathrm{result} = ") for found in _BARE_CASES.finditer(text)]
    said = [*declarations(passage), *_ranked_arrays(passage)]
    sentences = [one for one in sentences_of(document) if not one.is_heading] if said else []
    declared = (Edit(_opening(document, sentences, at), f"${maths}$.\n\n") for at, maths in said)
    edits = [*declared, *_apart(edits)]
    if edits:
        document = reread(apply_edits(text, sorted(edits, key=lambda edit: edit.span)))
    pieces = (replace(one, of_code=True) if isinstance(one, Maths) else one for one in document.pieces)
    return replace(document, pieces=tuple(pieces))


def _apart(edits: Sequence[Edit]) -> Iterator[Edit]:
    """Of two that overlap, the one that starts later."""
    last = None
    for edit in sorted(edits, key=lambda edit: -edit.span.start):
        if last is None or edit.span.end <= last.span.start:
            yield (last := edit)


def _opening(document: Document, sentences: Sequence[Sentence], offset: int) -> Span:
    """Where the text of the section around an offset starts, so that a declaration there precedes its use."""
    section = next((one.section for one in sentences if offset < one.span.end), None)
    first = next((one.span.start for one in sentences if one.section == section), 0)
    is_top = document.markup != "tex" and not any(block.kind == SECTION for block in document.blocks)
    start = 0 if is_top else document.source.text.rfind("\n", 0, first) + 1
    return Span(start, start)


def _cases(passage: Passage) -> Iterator[Edit]:
    """One formula for "z = 1 if i = j, and -1 otherwise"."""
    for _, span, chains in passage.find(cues.source("code.two-cases")):
        first, test, second, *other = (" ".join(passage.source[chain.span].split()) for chain in chains)
        (head, _, value), (again, _, rest) = first.partition("="), second.rpartition("=")
        if len(chains[0].signs) == 1 and value and again in ("", head):
            rows = rf"{value} & {test} \\ {rest} & " + (other[0] if other else r"\text{otherwise}")
            yield Edit(span, rf"${head}= \begin{{cases}}{rows}\end{{cases}}$")


def _padding(passage: Passage) -> Iterator[Edit]:
    """Words for "x_t = 0 for t < 1" and for "x_0 = 0", which would be read as values of a declared x."""
    heads = [core(head) for head, _ in sides_at("=", passage.chains)]
    entries = (node for node in passage.nodes if isinstance(node, s.Scripted))
    shifted = [one for one in entries if any(isinstance(k, s.Signed) for k in listed(one.sub))]
    for _, span, (value, *tests) in (*passage.find(cues.source("code.where-it-holds")), *passage.find("§")):
        match sides_at("=", [value]):
            case [(s.Scripted(base=base, sub=sub), s.Number(value=0))] if sub:
                array = passage.source[base.span]
                is_alone = [passage.source[head.span] for head in heads].count(array) == 1
                is_before = is_alone and any(passage.source[k.span] == "0" for k in listed(sub))
                is_before &= any(passage.source[one.base.span] == array for one in shifted)
                if array in passage.declared and (all(map(_is_beyond, tests)) if tests else is_before):
                    yield Edit(span, "zero padding")


def _is_beyond(test: s.Chain) -> bool:
    match (*test.members, *(sign.text for sign in test.signs)):
        case (_, s.Number(value=0 | 1), "<") | (_, s.Number(value=0), "≤") | (_, s.Name(), ">") | (_, _, "∉"):
            return isinstance(test.members[0], s.Name)
    return False


def _rankings(passage: Passage) -> Iterator[Edit]:
    """Words for `x_{(1)} ≤ … ≤ x_{(n)}`, which is no condition on x."""
    for _, span, (chain,) in passage.find("§"):
        match chain.members:
            case s.Scripted(sub=s.Bracket(inside=s.Number(value=1))), *rest if "dots" in map(word_of, rest):
                yield Edit(span, "descending" if chain.signs[0].text in "≥>" else "ascending")


def _ranked_arrays(passage: Passage) -> Iterator[tuple[int, str]]:
    """An undeclared x is a vector, if the text says in which order `x_{(i)}` takes its entries."""
    if not any((*_rankings(passage), *cues.find(("code.ascending", "code.descending"), passage.text))):
        return
    scripted = [node for node in passage.nodes if isinstance(node, s.Scripted)]
    limits = (passage.source[node.sup.span] for node in scripted if word_of(node) == "sum" and node.sup)
    size = next((limit for limit in (one.strip("{}") for one in limits) if limit.isalpha()), "n")
    ranked = [one for one in scripted if isinstance(one.sub, s.Bracket) and one.sub.opener == "("]
    letters = {one.base.text: one.span.start for one in ranked if isinstance(one.base, s.Name)}
    for letter, offset in letters.items():
        if not any(name.split("_")[0] == latex_name(letter) for name in passage.declared):
            yield offset, rf"{latex_name(letter)} \in \mathbb{{R}}^{{{size}}}"
