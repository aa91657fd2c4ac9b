r"""An expectation with no brackets, as in `\mathbb{E}_q \log p(x)`."""

from __future__ import annotations

from derive.notation import syntax as s
from derive.notation.trees import core
from derive.reading.written.interface import Cursor
from derive.reading.written.nodes import bracket_of, is_operator
from derive.reading.written.symbols import read_symbol
from derive.terms import build as b
from derive.terms.term import Term


def bare_expectation(cursor: Cursor, node: s.Node) -> Term | None:
    """It reaches over the factors that follow, up to the next expectation. The cursor is just past `node`."""
    following = cursor.next
    if not _is_expectation(node) or following is None or bracket_of(following) or is_operator(following):
        return None
    head = read_symbol(cursor.reader, node)
    if head is None or head.exponents:
        return None
    factors = [cursor.factor()]
    while cursor.next and not is_operator(cursor.next) and not _is_expectation(cursor.next):
        factors.append(cursor.factor())
    return b.call(head.called("#"), *head.indices, b.mul(*factors))


def _is_expectation(node: s.Node) -> bool:
    name = core(node)
    return isinstance(name, s.Name) and name.text == "E" and name.font in ("blackboard", "upright")
