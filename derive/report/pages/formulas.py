"""Equation numbers: which formulas and rows get one, and the labels that name them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from derive.documents.model import Maths
from derive.documents.scanning import splice, without
from derive.source import Span, Text

_EDGE = re.compile(r"\\(?:begin|end)\s*\{(equation|align|flalign|gather|multline|eqnarray)(\*?)\}")
_NESTING = re.compile(
    r"(?P<opens>\\begin\b|\{)|(?P<closes>\\end\b|\})|(?P<row>\\\\(?:\[[^\[\]]*\])?|\\cr\b)|\\.|&"
)
_INTERTEXT = re.compile(r"\\(?:short)?intertext\s*(\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_TAG = re.compile(r"\\tag\*?\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\}|(\w))")
_UNNUMBERED = re.compile(r"\\(?:nonumber|notag)\b")
_UNSHOWN = re.compile("|".join(pattern.pattern for pattern in (_EDGE, _LABEL, _TAG, _UNNUMBERED)))


@dataclass
class Formula:
    text: Text  # LaTeX with no labels or tags. Where several rows have numbers, these are a last column
    display: bool
    extent: Span
    number: str = ""
    labels: dict[str, str] = field(default_factory=dict)  # the number of each
    anchor: str = ""


def _outermost(latex: str) -> Iterator[re.Match[str]]:
    """The ends of rows and cells that are in no group."""
    depth = 0
    for found in _NESTING.finditer(latex):
        depth += bool(found["opens"]) - bool(found["closes"])
        if not depth and (found["row"] or found[0] == "&"):
            yield found


def _as_rows(latex: str) -> Iterator[tuple[int, int, str]]:
    """The words of an `\\intertext` get a row of their own, with no number."""
    for found in _INTERTEXT.finditer(latex):
        yield found.start(), found.start(1), r"&\text"
        yield found.end() - 1, found.end(), r"} \notag \\"


def on_one_line(text: Text) -> str:
    """A part of a formula, without the rows, cells, labels and tags of the display that it is in."""
    text = without(text, _UNSHOWN)
    return splice(text, ((*found.span(), " ") for found in _outermost(text.chars))).chars


def numbered(maths: Maths, numbers: Iterator[int]) -> Formula:
    """As in amsmath, but a label alone also asks for a number, as it does in Markdown's dialects."""
    edge, text = _EDGE.search(maths.text.chars), without(maths.text, _EDGE)
    name, automatic = (edge[1], not edge[2]) if edge else ("", False)
    text = splice(text, _as_rows(text.chars))
    if name == "eqnarray":
        text = splice(
            text, ((*f.span(1), "") for f in re.finditer(r"&\s*(?:[=<>]|\\[a-z]+)?\s*(&)", text.chars))
        )
    ends = [found for found in _outermost(text.chars) if found["row"]]
    bounds = [0, *(found.end() for found in ends), len(text)]
    rows = list(pairwise(bounds)) if name not in ("", "equation", "multline") else [(0, len(text))]
    formula, tags = Formula(text, maths.display, maths.extent or maths.text.span()), []
    for start, end in rows:
        row = text.chars[start:end]
        tag, labels = _TAG.search(row), _LABEL.findall(row)
        is_counted = maths.display and row.strip() and (labels or (automatic and not _UNNUMBERED.search(row)))
        tags.append(re.sub(r"\\[a-z]+(?=\{)|[${}\\]", "", tag[1] or tag[2] or "") if tag else "")
        tags[-1] = tags[-1] or (str(next(numbers)) if is_counted else "")
        formula.labels |= dict.fromkeys(labels, tags[-1])
    if sum(map(bool, tags)) > 1:
        cells = [sum(found[0] == "&" for found in _outermost(text.chars[slice(*row)])) for row in rows]
        stops, width = [*(found.start() for found in ends), len(text)], (max(cells) | 1) + 2
        columns = zip(stops, cells, tags, strict=True)
        text = splice(
            text,
            (
                (at - 1, at, text.chars[at - 1] + " &" * (width - count) + rf" \quad \text{{({tag})}}")
                for at, count, tag in columns
                if tag
            ),
        )
    else:
        formula.number = "".join(tags)
    formula.text = without(text, _UNSHOWN)
    if len(formula.text) and next(_outermost(formula.text.chars), None):
        name = "aligned" if any(found[0] == "&" for found in _outermost(text.chars)) else "gathered"
        opener, closer = (Text.standing_for(rf"\{e}{{{name}}}", Span(-1, -1)) for e in ("begin", "end"))
        formula.text = Text.join([opener, formula.text, closer])
    return formula
