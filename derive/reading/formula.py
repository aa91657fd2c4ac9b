"""One formula, read with no document around it."""

from __future__ import annotations

from derive.notation.stream import parse_formula
from derive.notation.syntax import Chain
from derive.reading.scope import Scope
from derive.reading.written.lexicon import survey
from derive.reading.written.nodes import Unread
from derive.reading.written.reader import Reader
from derive.source import Span, Text
from derive.terms.term import Term


def read_term(text: str, *, typed: bool = False) -> Term:
    """The written term of a lone expression. Raises Unread."""
    items = parse_formula(Text.at(text), typed=typed)
    if len(items) != 1 or not isinstance(chain := items[0], Chain) or chain.signs or not chain.members[0]:
        raise Unread(Span(0, len(text)), "this is not one expression", "unreadable")
    return Reader(survey([chain]), Scope(), typed=typed).term(chain.members[0])
