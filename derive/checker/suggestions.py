"""Turns a repair of a term into an edit of the text, and checks it by reading the edited side again."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from derive.engines.decide import holds_numerically
from derive.engines.findings import Repair
from derive.notation.stream import parse_formula
from derive.notation.syntax import Chain
from derive.reading.links import Link
from derive.reading.readings import Reading
from derive.reading.resolution import Resolved
from derive.reading.resolve import resolve
from derive.reading.sides import Side
from derive.source import Edit, Source, Span, Text
from derive.terms.claims import Claim
from derive.terms.printer import latex, plain
from derive.terms.term import Term

# A term may stand in several places; past this many, the whole side is rewritten instead.
MAX_PLACES = 8
_SIGN_BEFORE = re.compile(r"[-+−][\s&]*$")


def printed(term: Term, side: Side) -> str:
    return (plain if side.reader.typed else latex)(term)


def edit_for(repair: Repair, side: Side, link: Link, reading: Reading, source: Source) -> Edit | None:
    for edit in _candidates(repair, side, source):
        span = side.node.span
        before, after = Span(span.start, edit.span.start), Span(edit.span.end, span.end)
        text = _as_read(source, before) + edit.text + _as_read(source, after)
        if (term := _read_again(text, side)) and _means(term, repair, link, reading):
            return edit
    return None


def _as_read(source: Source, span: Span) -> str:
    if not source.cell_starts:
        return source[span]
    try:
        return str(json.loads(f'"{source[span]}"'))
    except ValueError:
        return "?"  # it runs over several lines of the notebook, and so cannot be read again


def _candidates(repair: Repair, side: Side, source: Source) -> Iterator[Edit]:
    old, new = repair.old, repair.new
    flipped = new.args[0] if new.op == "neg" else None
    if flipped is old or (old.op == "neg" and old.args[0] is new):
        for span in _places(old if flipped else new, side):
            start = max(side.node.span.start, span.start - 20)
            if found := _SIGN_BEFORE.search(source[Span(start, span.start)]):
                sign = Span(start + found.start(), start + found.start() + 1)
                leads = not source[Span(side.node.span.start, sign.start)].rstrip(" ([{")[-1:].strip()
                yield Edit(sign, "-" if flipped else "" if leads else "+")
    for span in _places(old, side):
        text = printed(new, side)
        own = text.replace(printed(old, side), _as_read(source, span), 1)
        yield from (Edit(span, form) for form in dict.fromkeys((own, text, f"({text})")))
    yield Edit(side.node.span, printed(repair.mended, side))


def _places(term: Term, side: Side) -> list[Span]:
    wanted = _letters(term)
    spans = (span for written, span in side.reader.origins if _letters(written) == wanted)
    return list(dict.fromkeys(spans))[:MAX_PLACES]


def _letters(term: Term) -> str:
    return re.sub(r"\\(?:left|right|cdot|times|odot)|[\s{}()*]", "", latex(term))


def _read_again(text: str, side: Side) -> Term | None:
    chains = [
        item for item in parse_formula(Text.at(text), typed=side.reader.typed) if isinstance(item, Chain)
    ]
    if len(chains) != 1 or chains[0].signs or not (node := chains[0].members[0]):
        return None
    whole = node.span.end - node.span.start >= len(text.strip())
    return side.reread(frozenset(), node) if whole else None


def _means(term: Term, repair: Repair, link: Link, reading: Reading) -> bool:
    """Whether the edited side has the value of the repaired one, which is known to make the link true."""
    sides = link.between(*((link.left, term) if repair.side else (term, link.right))).both.args
    resolved = resolve(reading.scope, sides, reading.choices)
    if not isinstance(resolved, Resolved):
        return False
    edited = resolved.terms[repair.side]
    if edited is repair.mended:
        return True
    return edited.shape == repair.mended.shape and holds_numerically(
        Claim(edited, "=", repair.mended, resolved.assumptions)
    )
