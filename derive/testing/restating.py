"""A text that was written for code becomes a document, with formulas for what it only says in words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from derive.documents.load import read_text
from derive.documents.model import Document, Maths
from derive.notation import syntax as s
from derive.notation.trees import core, factors_of, listed, sides_at, word_of
from derive.reading.prose import cues
from derive.reading.prose.axes import operators_in
from derive.source import Edit, Span
from derive.testing.passage import Passage
from derive.testing.shapes import declarations

_OPERATORS = {"var": "variance", "std": "deviation", "prod": "product", "total": "sum"}


def restated(text: str, name: str = "<text>", markup: str = "markdown") -> Document:
    passage, end = Passage(read_text(text, name, markup=markup)), len(text)
    edits = [*_padding(passage), *_cases(passage), *_rankings(passage)]
    said = [f"${found}$." for found in declarations(passage)]
    for operator, axis, argument in _axis_arguments(passage):
        said.append(f"The {operator} is along axis {axis}.")
        edits.append(Edit(argument, ""))
    for span, new in sorted(edits, key=lambda edit: -edit.span.start):
        if span.end <= end:
            text, end = text[: span.start] + new + text[span.end :], span.start
    document = read_text("\n\n".join([*said, text]), name, markup=markup)
    pieces = (replace(one, of_code=True) if isinstance(one, Maths) else one for one in document.pieces)
    return replace(document, pieces=tuple(pieces))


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


def _axis_arguments(passage: Passage) -> Iterator[tuple[str, str, Span]]:
    """The operator, the axis and the last argument of each `mean(x, dim=0)`."""
    for head, bracket in (pair for node in passage.nodes for pair in pairwise(map(core, factors_of(node)))):
        match head, listed(bracket.inside) if isinstance(bracket, s.Bracket) else ():
            case s.Name(text=name) | s.Word(text=name), (array, s.Related(members=(s.Name() as key, axis))):
                name, place = _OPERATORS.get(name.lower(), name.lower()), passage.source[axis.span]
                if cues.has("axes.axis", key.text) and operators_in(name) and place.lstrip("-").isdigit():
                    yield name, place, Span(array.span.end, axis.span.end)
