"""A computation graph as inline SVG, from the inputs on the left to the output on the right."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from derive.report.pages.mathml import mathml
from derive.sheets.outline import Node

_WIDTH, _HEIGHT, _GAP, _ROW = 72, 32, 44, 44


def _columns(nodes: Sequence[Node]) -> list[int]:
    """Each node stands just left of the first that uses it."""
    depths = [0] * len(nodes)
    for place in reversed(range(len(nodes))):
        for source in nodes[place].inputs:
            depths[source] = max(depths[source], depths[place] + 1)
    return [max(depths) - depth for depth in depths]


def svg(nodes: Sequence[Node]) -> str:
    columns = _columns(nodes)
    rows: dict[int, int] = {}
    for place in sorted(range(len(nodes)), key=lambda place: not nodes[place].on_path):
        users = [user for user, node in enumerate(nodes) if place in node.inputs]
        # An edge that skips columns needs its row to be free in them.
        crossed = range(columns[place], max([columns[user] for user in users], default=columns[place] + 1))
        taken = {row for other, row in rows.items() if columns[other] in crossed}
        skips = len(crossed) > 1 and len(users) > 1 and not nodes[place].on_path
        rows[place] = min(set(range(skips, len(nodes) + 1)) - taken)
    corners = [(2 + columns[place] * (_WIDTH + _GAP), 2 + rows[place] * _ROW) for place in range(len(nodes))]
    edges = [
        _edge(corners[source], corners[place], nodes[source].on_path)
        for place, node in enumerate(nodes)
        for source in node.inputs
    ]
    boxes = [_box(node, *corner) for node, corner in zip(nodes, corners, strict=True)]
    width, height = max(x for x, _ in corners) + _WIDTH + 2, max(y for _, y in corners) + _HEIGHT + 2
    path = escape(" to ".join(node.text for node in nodes if node.on_path))
    return (
        f'<svg role="img" aria-label="Computation graph: {path}" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}">{"".join(edges + boxes)}</svg>'
    )


def _edge(source: tuple[int, int], target: tuple[int, int], on_path: bool) -> str:
    x, y, end_x, end_y = source[0] + _WIDTH, source[1] + _HEIGHT // 2, target[0], target[1] + _HEIGHT // 2
    turn, bend = end_x - _GAP, end_x - _GAP // 2
    if y == end_y and turn > x:  # over the nodes in between
        line = f"M{x} {y}C{x + _GAP} {y + _ROW} {turn} {y + _ROW} {end_x - 5} {end_y}"
    else:
        line = f"M{x} {y}H{turn}C{bend} {y} {bend} {end_y} {end_x - 5} {end_y}"
    return f'<path class="edge{" path" * on_path}" d="{line}M{end_x - 7} {end_y - 4}l6 4l-6 4"/>'


def _box(node: Node, x: int, y: int) -> str:
    place = f'x="{x}" y="{y}" width="{_WIDTH}" height="{_HEIGHT}"'
    return (
        f'<g class="node{" path" * node.on_path}"><title>{escape(node.text)}</title><rect {place} rx="8"/>'
        f"<foreignObject {place}><div>{mathml(node.name)}</div></foreignObject></g>"
    )
