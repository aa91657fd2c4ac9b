"""A side that cannot be read because of a doubled sign."""

from __future__ import annotations

from dataclasses import replace

from derive.checker.walk.cases import Case
from derive.checker.walk.links import Checked, link_of
from derive.checker.walk.memory import Memory
from derive.checker.walk.sides import Side
from derive.engines.findings import Fails
from derive.notation.syntax import Sign, Unreadable
from derive.policy.judge import holds, refuted
from derive.source import Edit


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
