"""What it means for a function to be convex, smooth or Lipschitz, as a premise about that function."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from derive.documents.load import read_text
from derive.notation import syntax as s
from derive.notation.stream import parse_document
from derive.reading.facts import Premise, Said
from derive.reading.prose import cues
from derive.reading.prose.mentions import Mention, Mentions
from derive.reading.scope import Scope
from derive.reading.sides import read_sides
from derive.reading.written.lexicon import survey
from derive.reading.written.reader import Reader
from derive.reading.written.stems import spelled
from derive.source import Span
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import free_names, rewrite, substitute

_ABOVE_THE_TANGENT = r"f(x) + \langle \nabla f(x), y - x \rangle"
# By its cue: a property's name, and what it says of f, for all x and y, with c for its constant.
PROPERTIES = {
    "convex": ("convexity", (rf"f(y) \ge {_ABOVE_THE_TANGENT}",)),
    "concave": ("concavity", (rf"f(y) \le {_ABOVE_THE_TANGENT}",)),
    "strongly-convex": (
        "strong convexity",
        (rf"f(y) \ge {_ABOVE_THE_TANGENT} + \frac{{c}}{{2}} \|y - x\|^2",),
    ),
    "smooth": (
        "smoothness",
        (
            rf"f(y) \le {_ABOVE_THE_TANGENT} + \frac{{c}}{{2}} \|y - x\|^2",
            r"\|\nabla f(x) - \nabla f(y)\| \le c \|x - y\|",
        ),
    ),
    "lipschitz": ("the Lipschitz bound", (r"\|f(x) - f(y)\| \le c \|x - y\|",)),
}
CONSTANT = b.sym("c")
# Names that no text uses, so that they cannot clash with the constant
POINTS = {b.sym("x"): b.sym(r"\check{x}"), b.sym("y"): b.sym(r"\check{y}")}
_SIGNATURE = re.compile(rf"(?:\\|\b(?=\w:))([A-Za-z]+):\s*{cues.FORMULA}")  # as in `f: R → R`
_WITH_CONSTANT = re.compile(rf"{cues.FORMULA}\s*-\s*$")


@cache
def spelt_out(row: str) -> Term:
    (chain,) = (item for item in parse_document(read_text(f"${row}$")) if isinstance(item, s.Chain))
    left, right = (
        side and side.term for side in read_sides(lambda _: Reader(survey([chain]), Scope()), chain)
    )
    assert left and right
    return substitute(b.compare(left, chain.signs[0].text, right), POINTS)


def properties_in(text: Mentions) -> Iterator[Said]:
    for cue, (name, rows) in PROPERTIES.items():
        for found in cues.find(f"property-{cue}", text.text):
            hyphen = _WITH_CONSTANT.search(text.text, 0, found.start())
            start = hyphen.start() if hyphen else found.start()
            constants = [m for m in text.all if hyphen and m.span.end == start + 1]
            others = [m for m in text.all if m not in constants and not _is_constant(text, m)]
            functions = _subjects(text, others, start, found.end())
            needs = CONSTANT.name in free_names(spelt_out(rows[0]))
            if functions and needs == bool(constants) and not text.wording.doubts(*found.span()):
                values = {CONSTANT: constants[0].subjects[-1]} if constants else {}
                for term in (_of(function, spelt_out(row)) for function in functions for row in rows):
                    premise = Premise(substitute(term, values), frozenset(POINTS.values()), 0, name)
                    yield Said(premise, text.wording.extent(found.start()))


def _is_constant(text: Mentions, mention: Mention) -> bool:
    return text.text[mention.span.end :].lstrip().startswith("-")


def _subjects(text: Mentions, mentions: list[Mention], start: int, end: int) -> tuple[Term, ...]:
    """The f of "f is convex and L-smooth", or of "a convex function f"."""
    if cues.has("probability.respectively", text.text):
        return ()
    named = [(one.subjects, one.span) for one in mentions if not one.is_object]
    named += [((b.sym(spelled(found[1])),), Span(*found.span())) for found in _SIGNATURE.finditer(text.text)]
    for subjects, (first, last) in named:
        if first >= end and cues.is_only("functions", text.text[end:first]):
            return subjects
        if last <= start and cues.is_only("is-said-to-be", text.text[last:start]):
            return subjects
    return ()


def _of(function: Term, row: Term) -> Term:
    def rule(part: Term) -> Term:
        return b.call(f"{function.name}(#)", *function.args, *part.args) if part.op == "call" else part

    return rewrite(row, rule)
