"""A document as the body of a typeset HTML page, with no script or network use. `page.css` styles it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape

from derive.documents.model import Document
from derive.documents.scanning import splice
from derive.report.pages.content import Content
from derive.report.pages.formulas import Formula
from derive.report.pages.marks import MARK, Inset, Sign
from derive.report.pages.mathml import SIGN_CLASS, mathml, sign_element
from derive.report.pages.prose.tree import Node, Part, heading_of, walk, words
from derive.source import Span
from derive.terms.stack import deep_stack

_TAGS = {
    **{kind: kind for kind in ("em", "strong", "s", "sub", "sup", "code")},
    "paragraph": "p",
    "quote": "blockquote",
    "item": "li",
    "title": "h1",
    "byline": "p",
    "caption": "p",
}
_DEEPEST_HEADING = 6


@dataclass(frozen=True)
class Decoration:
    """What a sign carries. All of it is text, and is escaped."""

    classes: str = ""
    anchor: str = ""
    remark: str = ""  # shown after the formula, with the same classes
    opens: str = ""  # the anchor of a popover, which makes the sign a button
    title: str = ""

    @property
    def attributes(self) -> dict[str, str]:
        return {"class": self.classes, "id": self.anchor, "popovertarget": self.opens, "title": self.title}


@dataclass(frozen=True)
class Heading:
    anchor: str
    level: int
    html: str


@dataclass(frozen=True)
class Body:
    title: str  # as text. Without a title of its own, a document goes by its first heading
    html: str
    headings: list[Heading]


@deep_stack
def typeset(
    document: Document,
    *,
    signs: Mapping[Span, Decoration] | None = None,
    insets: Mapping[int, str] | None = None,
    prefix: str = "part",
) -> Body:
    """`signs` are by their spans in the source, such as `Result.sign`.

    Each of `insets` is trusted HTML, for after the paragraph or table that holds its offset.
    The page's own anchors start with `prefix`.
    """
    writer = _Writer(document, signs or {}, insets or {}, prefix)
    blocks = writer.content.blocks
    titles = [node for kind in ("title", "heading") for node in blocks if node.kind == kind]
    notes = {node.anchor: node for node in walk(blocks) if node.kind == "footnote"}
    html = writer.html(blocks) + "".join(
        f'<p class="footnote" id="{escape(at)}"><sup>{note.number}</sup> {writer.html(note.children)}</p>\n'
        for at, note in notes.items()
    )
    return Body(MARK.sub("", words(titles[:1])).strip(), html, writer.headings)


def _attributes(**values: str) -> str:
    return "".join(f' {name.rstrip("_")}="{escape(MARK.sub("", v))}"' for name, v in values.items() if v)


def _remark(decoration: Decoration) -> str:
    attributes = _attributes(class_=f"badge {decoration.classes}")
    return f" <span{attributes}>{escape(decoration.remark)}</span>" if decoration.remark else ""


class _Writer:
    def __init__(
        self, document: Document, signs: Mapping[Span, Decoration], insets: Mapping[int, str], prefix: str
    ) -> None:
        self.content = Content(document, prefix, insets, signs)
        self.signs, self.spans, self.insets = dict(signs), sorted(signs), insets
        self.headings: list[Heading] = []
        has_title = any(node.kind == "title" for node in self.content.blocks)
        self.shift = has_title and any(n.kind == "heading" and n.size == 1 for n in self.content.blocks)

    def html(self, parts: Iterable[Part]) -> str:
        return "".join(
            MARK.sub(lambda mark: self._item(mark[0]), escape(part))
            if isinstance(part, str)
            else self._node(part)
            for part in parts
        )

    def _node(self, node: Node) -> str:
        anchor = _attributes(id=node.anchor)
        match node.kind:
            case "table":
                rows = [self._row(row, not place) for place, row in enumerate(node.children)]
                return f'<div class="table"{anchor}><table>\n{"".join(rows)}</table></div>\n'
            case "callout":
                return self._callout(node)
            case "footnote":
                return f'<sup><a href="#{escape(node.anchor)}">{node.number}</a></sup>'
            case "inset":
                item = self.content.items[node.name]
                return self.insets[item.offset] if isinstance(item, Inset) else ""
            case "break" | "rule":
                return "<br>\n" if node.kind == "break" else "<hr>\n"
        inside = self.html(node.children)
        match node.kind:
            case "link" | "reference":
                address = node.name if node.kind == "link" else node.anchor and f"#{node.anchor}"
                return f"<a{_attributes(href=address)}>{inside}</a>" if address else inside
            case "code_block":
                return f"<pre{anchor}><code>{inside}</code></pre>\n"
            case "list":
                tag = "ol" if any(isinstance(item, Node) and item.number for item in node.children) else "ul"
                return f"<{tag}{anchor}>\n{inside}</{tag}>\n"
            case "heading":
                level, number = (
                    min(node.size + self.shift, _DEEPEST_HEADING),
                    node.number and f"{node.number} ",
                )
                # Written a second time, its signs are bare, so that no anchor comes twice.
                self.headings.append(Heading(node.anchor, level, number + self.html([words([node])])))
                return f"<h{level}{anchor}>{number}{inside}</h{level}>\n"
            case "caption" if node.number:
                inside = f"<b>{node.name} {node.number}.</b> {inside}"
            case "item" if node.number:
                anchor += _attributes(data_bullet=node.number).replace("_", "-", 1)
        tag = _TAGS.get(node.kind, "span")
        kind = _attributes(class_=node.kind) if node.kind in ("title", "byline", "caption") else ""
        return f"<{tag}{kind}{anchor}>{inside}</{tag}>" + "\n" * (tag in ("p", "li", "h1", "blockquote"))

    def _row(self, row: Part, is_header: bool) -> str:
        tag, cells = "th" if is_header else "td", []
        for cell in (node for node in walk([row]) if node.kind == "cell"):
            attributes = _attributes(class_=cell.style, colspan=str(cell.size) if cell.size > 1 else "")
            cells.append(f"<{tag}{attributes}>{self.html(cell.children)}</{tag}>")
        return f"<tr>{''.join(cells)}</tr>\n"

    def _callout(self, node: Node) -> str:
        """One that its author folded can be folded again, but starts open, so that it is printed."""
        title, body = self.html(heading_of(node)), self.html(node.children[1:])
        attributes = _attributes(class_=f"callout callout-{node.style}", id=node.anchor)
        if node.folded:
            return f'<details open{attributes}><summary class="label">{title}</summary>\n{body}</details>\n'
        return f'<aside{attributes}><p class="label">{title}</p>\n{body}</aside>\n'

    def _item(self, mark: str) -> str:
        item = self.content.items.get(mark)
        if isinstance(item, Sign):
            sign = self.signs.pop(item.span, Decoration())
            return sign_element(sign.attributes, escape(item.text)) + _remark(sign)
        return self._formula(item) if isinstance(item, Formula) else ""

    def _formula(self, formula: Formula) -> str:
        text = formula.text
        within = self.spans[slice(*(bisect_left(self.spans, (at,)) for at in formula.extent))]
        signs = {span: self.signs.pop(span) for span in within if span in self.signs}
        places: dict[Span, list[int]] = {span: [] for span in signs}
        for place, start in enumerate(text.starts if signs else ()):
            span = within[bisect_left(within, (start + 1,)) - 1]
            if span.start <= start < span.end and span in places:
                places[span].append(place)
        edits, attributes, done = list[tuple[int, int, str]](), [], 0
        for span, found in sorted(places.items(), key=lambda pair: pair[1]):
            if found and found[0] >= done:
                start, done = found[0], found[-1] + 1
                edits.append(
                    (start, done, rf"\class{{{SIGN_CLASS}{len(edits)}}}{{{text.chars[start:done]}}}")
                )
                attributes.append(signs[span].attributes)
        html = mathml(splice(text, edits).chars, display=formula.display, signs=attributes, plain=text.chars)
        if formula.display:
            number = formula.number and f'<span class="number">({escape(formula.number)})</span>'
            html = f'<span class="equation"{_attributes(id=formula.anchor)}>{html}{number}</span>'
        return html + "".join(map(_remark, signs.values()))
