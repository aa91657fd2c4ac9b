"""A document as a tree of prose, with formulas held apart, parts numbered and references resolved."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from importlib import import_module
from itertools import count

from derive.documents.model import Document, Gap, Grid, Maths, Piece
from derive.documents.scanning import readable, splice
from derive.report.pages.formulas import Formula
from derive.report.pages.marks import MARK, PADDING, Inset, Marks, plain
from derive.report.pages.prose import tree
from derive.report.pages.prose.tree import Node, Part
from derive.source import Span, Text

_REFERENCE = re.compile(r"\\(eq)?ref\s*\{([^{}]*)\}")
_MAX_LEVELS = 60  # of the tree, which is written by recursion
_HAS_LINES = ("paragraph", "heading", "title", "byline", "caption", "label", "cell")


class Content:
    """Anchors start with `prefix`. Each of `insets` becomes a node of its own, after the block it is in."""

    def __init__(
        self, document: Document, prefix: str, insets: Collection[int] = (), signs: Collection[Span] = ()
    ) -> None:
        marks = Marks(document, insets, signs)
        self.items = marks.items
        self._anchors = (f"{prefix}-{number}" for number in count(1))
        self._targets: dict[str, Node] = {}
        self._insets: list[Node] = []
        try:
            parts = _prose(document, marks)
            _check_depth(parts)
            self.blocks = self._tidy_blocks(parts)
        except RecursionError:  # markup that nests so deeply is shown without its structure
            marks = Marks(document, insets, signs)
            self.blocks = self._tidy_blocks(_from_pieces(document.pieces, marks))
        self._number()
        self._resolve()

    def _tidy_blocks(self, parts: Iterable[Part]) -> list[Node]:
        found: list[Node] = []
        for node in tree.blocks(parts):
            self._tidy(node)
            is_empty = node.kind in ("paragraph", "byline") and not tree.blocks(node.children)
            # A table's caption stands above it, wherever it was written.
            is_below = (
                node.kind == "caption" and node.name != "Figure" and [n.kind for n in found[-1:]] == ["table"]
            )
            if not is_empty:
                found.insert(len(found) - is_below, node)
            if node.kind != "label":
                found += self._insets
                self._insets = []
        return found

    def _tidy(self, node: Node) -> None:
        if node.kind in tree.CONTAINERS:
            node.children = [*self._tidy_blocks(node.children)]
            return
        if node.kind in _HAS_LINES or node.kind in tree.INLINE:
            node.children = tree.line(node.children)
        for place, part in enumerate(node.children):
            if isinstance(part, str):
                node.children[place] = MARK.sub(self._without_inset, part.replace(PADDING, ""))
            else:
                self._tidy(part)

    def _without_inset(self, mark: re.Match[str]) -> str:
        if isinstance(item := self.items.get(mark[0]), Inset):
            self._insets.append(Node("inset", name=mark[0]))
        return mark[0] if item and not isinstance(item, Inset) else ""

    def _number(self) -> None:
        counts, sections = Counter[str](), list[int]()
        nodes = list(tree.walk(self.blocks))
        top = min((node.size for node in nodes if node.kind == "heading" and node.counted), default=1)
        for node in nodes:
            if node.kind == "heading" and node.counted:
                sections = [*sections, *[0] * node.size][: node.size - top + 1]
                sections[-1] += 1
                node.number = ".".join(map(str, sections))
            elif node.counted or (node.kind == "footnote" and not node.number):
                counts[node.name] += 1
                node.number = str(counts[node.name])
            if node.labels or node.kind in ("heading", "footnote"):
                node.anchor = next(self._anchors)
            if node.kind == "heading":
                self._targets.setdefault("-".join(re.findall(r"\w+", tree.words([node]).lower())), node)
            self._targets |= dict.fromkeys(node.labels, node)
        for item in self.items.values():
            if isinstance(item, Formula) and item.labels:
                item.anchor = next(self._anchors)
                for label, number in item.labels.items():
                    self._targets[label] = Node("formula", name="Equation", number=number, anchor=item.anchor)

    def _target(self, label: str) -> Node | None:
        """Quarto lets a reference start with a capital, and bookdown puts the kind before a label."""
        names = (label, label.lower(), label.partition(":")[2], label.lower().replace(" ", "-"))
        return next(filter(None, map(self._targets.get, names)), None)

    def _resolve(self) -> None:
        for node in [node for node in tree.walk(self.blocks) if node.kind == "reference"]:
            target = self._target(node.name)
            node.anchor = target.anchor if target else ""
            node.children = node.children or [_wording(node.style, target) if target else f"[{node.name}]"]
        for item in self.items.values():
            if isinstance(item, Formula):
                found = _REFERENCE.finditer(item.text.chars)
                item.text = splice(item.text, ((*one.span(), self._in_maths(one)) for one in found))

    def _in_maths(self, reference: re.Match[str]) -> str:
        target = self._target(reference[2])
        number = target.number if target else reference[2].replace("_", "-")
        return f"({number})" if reference[1] else number


def _check_depth(parts: list[Part]) -> None:
    for _ in range(_MAX_LEVELS):
        parts = [child for part in parts if isinstance(part, Node) for child in part.children]
    if parts:
        raise RecursionError


def _wording(style: str, target: Node) -> str:
    title = tree.words(target.children[:1] if target.kind == "callout" else target.children).strip()
    if not target.number or (style == "{title}" and target.kind == "heading"):
        return title if target.kind in ("heading", "caption") else target.name or "here"
    if style == "{title}":
        style = "({number})" if target.kind == "formula" else "{name} {number}"
    name = "Section" if target.kind == "heading" else target.name
    return style.format(name=name, number=target.number.rstrip(".")).strip()


def _read(markup: str, text: str) -> list[Part]:
    parts: list[Part] = import_module(f"derive.report.pages.prose.{markup}").read(text)
    return parts


def _prose(document: Document, marks: Marks) -> list[Part]:
    source, markup = document.source.text, document.markup
    if markup == "notebook":
        return list(_from_cells(source, marks))
    if markup in ("text", "python"):
        return _from_pieces(document.pieces, marks)
    return _read(markup, marks.put_in(readable(Text.at(source)), padded=markup == "rst"))


def _from_cells(source: str, marks: Marks) -> Iterator[Part]:
    from derive.documents.notebook import markdown_cells

    written = markdown_cells(source)
    cells = dict(enumerate(json.loads(source, parse_int=float).get("cells", []), 1))
    for number in sorted({*written, *cells}):
        if number in written:
            yield from _read("markdown", marks.put_in(written[number]))
        elif isinstance(lines := cells[number].get("source"), str | list):
            code = plain("".join(map(str, lines)))
            if cells[number].get("cell_type") == "code" and code.strip():
                yield Node("code_block", [code])
            elif code.startswith("---"):  # Quarto's front matter is a raw cell
                yield from _read("markdown", code)


def _from_pieces(pieces: Iterable[Piece], marks: Marks) -> list[Part]:
    """For plain text and docstrings: what the checker reads."""
    parts: list[Part] = []
    into = parts
    for piece in pieces:
        if piece is Gap.SECTION:
            parts.append(Node("heading", into := [], size=2))
        elif isinstance(piece, Gap):
            (into := parts).append(Node("break" if piece is Gap.LINE else "gap"))
        elif isinstance(piece, Grid):
            parts.append(tree.table([_from_pieces(cell, marks) for cell in row] for row in piece.rows))
        elif isinstance(piece, Maths):
            into.append(marks.take(piece))
        else:
            into.append(Node("code", [marks.put_in(piece.text)]) if piece.code else marks.put_in(piece.text))
    return parts
