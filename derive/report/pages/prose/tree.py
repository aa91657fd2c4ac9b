"""What a page is made of, whatever markup it was written in."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

INLINE = frozenset({"em", "strong", "s", "sub", "sup", "code", "link", "reference", "break", "footnote"})
# These hold blocks. Other nodes hold a line of text, or the items, rows or cells of a list or a table.
CONTAINERS = frozenset({"item", "quote", "callout"})
_SAFE_ADDRESS = re.compile(r"(?i)(?:https?://|mailto:)|(?![/\\\s]{2})[^:]*(?:[/?#]|$)")
# A div or a directive is parsed anew, so the work grows with their depth. Deeper markup loses its structure.
MAX_DEPTH = 20
# Statements that are counted, so that the text can refer to them.
COUNTED = ("theorem", "lemma", "corollary", "proposition", "conjecture", "definition", "example", "exercise")


@dataclass
class Node:
    kind: str
    children: list[Part] = field(default_factory=list)
    name: str = ""  # a link's address, the label referred to, or what is counted, such as "Theorem"
    style: str = ""  # a cell's alignment, a callout's kind, or a reference's wording
    size: int = 1  # a heading's level, or the columns that a cell spans
    labels: list[str] = field(default_factory=list)
    counted: bool = False
    number: str = ""  # also an item's bullet
    anchor: str = ""
    folded: bool = False


Part = Node | str


def walk(parts: Iterable[Part]) -> Iterator[Node]:
    for part in parts:
        if isinstance(part, Node):
            yield part
            yield from walk(part.children)


def words(parts: Iterable[Part]) -> str:
    return "".join(part if isinstance(part, str) else words(part.children) for part in parts)


def is_inline(part: Part) -> bool:
    return isinstance(part, str) or part.kind in INLINE


def blocks(parts: Iterable[Part]) -> list[Node]:
    """Loose text goes into paragraphs, which a "gap" ends. A "target" labels the block after it."""
    found: list[Node] = []
    labels: list[str] = []
    for loose, group in groupby(parts, is_inline):
        run = list(group)
        if loose and (words(run).strip() or any(node.kind == "reference" for node in walk(run))):
            run = [Node("paragraph", run)]
        for node in run:
            if isinstance(node, str) or node.kind in (*INLINE, "gap"):
                continue
            if node.kind == "target":
                labels += node.labels
            else:
                node.labels, labels = [*node.labels, *labels], []
                found.append(node)
    return found


def line(parts: Iterable[Part]) -> list[Part]:
    """The text of blocks, for a place that has no room for them."""
    return [
        piece
        for part in parts
        for piece in ([part] if isinstance(part, str) or is_inline(part) else [*line(part.children), " "])
    ]


def link(address: str, children: list[Part]) -> list[Part]:
    """An address that could run code leaves only its words."""
    if address.startswith("#"):
        return [Node("reference", children, address[1:], "{title}")]
    return [Node("link", children, address)] if address and _SAFE_ADDRESS.match(address) else children


def image(description: str) -> str:
    """An image would be fetched, so its description stands in for it."""
    return f"[{description or 'image'}]"


def callout(kind: str, title: list[Part], body: Iterable[Part], *, counted: bool = False) -> Node:
    """A note goes by its own title if it has one. A statement always says what kind it is."""
    name = kind.capitalize() if counted or kind in COUNTED or not title else ""
    return Node("callout", [Node("label", title), *body], name, kind, counted=counted)


def heading_of(node: Node) -> list[Part]:
    """What stands above a callout, such as "Theorem 2 (Bayes)"."""
    name, title = f"{node.name} {node.number}".strip(), line(node.children[:1])[:-1]
    while title and isinstance(title[-1], str) and not title[-1].strip():
        title.pop()
    return [name, " (", *title, ")"] if name and title else title or [name]


def caption(name: str, children: list[Part], labels: Iterable[str] = (), *, counted: bool = True) -> Node:
    return Node("caption", children, name * counted, labels=list(labels), counted=counted)


def listing(items: Iterable[Iterable[Part]], start: int | None = None) -> Node:
    bullets = (
        (f"{place}." if start is not None else "", item) for place, item in enumerate(items, start or 0)
    )
    return Node("list", [Node("item", list(item), number=bullet) for bullet, item in bullets])


def table(rows: Iterable[Iterable[Iterable[Part]]]) -> Node:
    """The first row is the header."""
    return Node("table", [Node("row", [Node("cell", list(cell)) for cell in row]) for row in rows])
