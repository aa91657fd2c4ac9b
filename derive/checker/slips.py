"""Slips of the pen: a doubled sign, or a minus that looks like a bullet."""

from __future__ import annotations

from dataclasses import replace

from derive.checker.cases import Case
from derive.checker.links import Checked, link_of
from derive.checker.memory import Memory
from derive.checker.sides import Side
from derive.notation.syntax import Sign, Unreadable
from derive.reading.readings import Link
from derive.source import Edit
from derive.terms.build import add, neg
from derive.verify.findings import Fails
from derive.verify.judge import holds, refuted


def mended_link(memory: Memory, left: Side, sign: Sign, right: Side, case: Case) -> Checked | None:
    """A refutation, if one edit makes the side readable and the link true."""
    node = right.node
    if (
        left.term is None
        or not isinstance(node, Unreadable)
        or node.code != "doubled-sign"
        or sign.text != "="
    ):
        return None
    for span, text, tree in node.mended:
        side = replace(right, node=tree, term=right.reread(frozenset(), tree), problem=None)
        if side.term and holds(link_of(memory, left, sign.text, side, case, None)):
            judgement = refuted(Fails(node.code, node.message), None, "one small edit makes it true")
            return Checked(sign, sign.span, judgement, token=node.token, edit=Edit(span, text))
    return None


def holds_with_its_dash(memory: Memory, left: Side, link: Link) -> bool:
    """`- 0.5 + 2 = 1.5` opens with either a bullet or a minus sign."""
    place = memory.source.place(left.node.span.start)
    if memory.source.line(place.line)[: place.column - 1].strip() not in ("-", "–"):
        return False
    first, *rest = link.left.args if link.left.op == "add" else (link.left,)
    return holds(replace(link, left=add(neg(first), *rest)))
