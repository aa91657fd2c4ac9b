"""reStructuredText, from the tree of docutils. It reads no other file and no configuration."""

from __future__ import annotations

import re
from textwrap import dedent

from docutils import nodes
from docutils.frontend import get_default_settings
from docutils.parsers.rst import Parser
from docutils.utils import new_document

from derive.report.pages.prose import tree
from derive.report.pages.prose.directives import directive, role
from derive.report.pages.prose.tree import Node, Part

_KINDS = {
    "emphasis": "em",
    "title_reference": "em",
    "strong": "strong",
    "literal": "code",
    "subscript": "sub",
    "superscript": "sup",
    "transition": "rule",
    "table": "table",
    "row": "row",
    **dict.fromkeys(("paragraph", "line", "attribution", "caption", "footnote"), "paragraph"),
    **dict.fromkeys(("block_quote", "definition", "field_body"), "quote"),
}
_UNSHOWN = ("comment", "substitution_definition", "pending", "colspec")
_DIRECTIVE = re.compile(r"\.\. +([\w:-]+?) ?::(.*)\n?((?s:.*))")
_ROLE = re.compile(r":([\w:-]+):`([^`]*)`")
_NEVER = 5  # a level above that of any message


def read(text: str) -> list[Part]:
    settings = get_default_settings(Parser)
    settings.report_level = settings.halt_level = _NEVER
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.syntax_highlight, settings.line_length_limit = "none", len(text) * 8 + 1
    document = new_document("", settings)
    Parser().parse(text, document)
    return _children(document, document, 1)


def _children(node: nodes.Node, document: nodes.document, level: int) -> list[Part]:
    return [part for child in node.children for part in _parts(child, document, level)]


def _parts(node: nodes.Node, document: nodes.document, level: int) -> list[Part]:
    if not isinstance(node, nodes.Element):
        return [node.astext()]
    kind = node.tagname
    if kind in _UNSHOWN:
        return []
    if kind in ("bullet_list", "enumerated_list"):
        start = node.get("start", 1) if kind == "enumerated_list" else None
        return [tree.listing((_children(item, document, level) for item in node.children), start)]
    children = _children(node, document, level + (kind == "section"))
    match kind:
        case "system_message":  # docutils quotes what it does not know, such as the directives of Sphinx
            quoted = "\n".join(block.astext() for block in node.findall(nodes.literal_block))
            if found := _DIRECTIVE.match(quoted):
                return directive(found[1], found[2].strip(), dedent(found[3]), read)
            return [Node("code_block", [quoted])] if quoted and "too short" not in node.astext() else []
        case "problematic" if found := _ROLE.fullmatch(node.astext()):
            return role(found[1], found[2])
        case "literal_block" | "doctest_block":
            return [Node("code_block", [node.astext()])]
        case "title" if isinstance(node.parent, nodes.section):
            return [Node("heading", children, size=level - 1)]
        case "title" if isinstance(node.parent, nodes.table):
            return [tree.caption("Table", children, node.parent["names"])]
        case "title" | "term" | "field_name" | "rubric":
            return [Node("paragraph", [Node("strong", children)])]
        case "table":
            count = isinstance(node.children[0], nodes.title)
            return [*children[:count], Node("table", children[count:])]
        case "entry":
            return [Node("cell", children, size=node.get("morecols", 0) + 1)]
        case "image":
            return [tree.image(node.get("alt", ""))]
        case "target" if not children:
            return [] if "refuri" in node else [Node("target", labels=node["names"])]
        case "reference":
            target = document.ids.get(document.nameids.get(node.get("refname")) or "", node)
            return tree.link(target.get("refuri") or f"#{node.get('refname', '')}", children)
        case "substitution_reference" if defined := document.substitution_defs.get(node["refname"]):
            return [defined.astext()]
        case "footnote_reference" | "citation_reference" | "label":
            return [Node("sup", children or ["*"])]
        case _ if isinstance(node, nodes.Admonition):
            title = tree.line(children[:1]) if kind == "admonition" else []
            return [tree.callout("note" if title else kind, title, children[bool(title) :])]
    return [Node(_KINDS[kind], children)] if kind in _KINDS else children
