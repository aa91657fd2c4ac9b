"""Directives and roles, which MyST and reStructuredText share."""

from __future__ import annotations

import re
from collections.abc import Callable

from derive.documents.directives import NOT_PROSE, REFERENCE_ROLES, SCRIPT_ROLES, STATEMENT
from derive.report.pages.prose.tree import COUNTED, Node, Part, callout, caption, image, line, table, walk

_OPTIONS = re.compile(r"\s*+---\n(?s:.*?)\n---\n|(?:\s*+:[\w-]+:(?!`).*\n?)*")
_OPTION = re.compile(r"^[ \t]*:?([\w-]+):[ \t]*(.*)", re.M)
_CODE = re.compile(r"code.*|sourcecode|doctest|i?python3?")
_TITLED = ("topic", "card", "tab-item", "toggle", "rubric")
_EXPLICIT_TITLE = re.compile(r"(.*?)<([^<>]*)>", re.S)


def directive(name: str, argument: str, content: str, read: Callable[[str], list[Part]]) -> list[Part]:
    head = _OPTIONS.match(content)
    assert head
    options, content = dict(_OPTION.findall(head[0])), content[head.end() :]
    labels = [options[key].strip() for key in ("label", "name") if key in options]
    if _CODE.fullmatch(name):
        return (
            [] if re.search("remove-(cell|input)", head[0]) else [Node("code_block", [content.strip("\n")])]
        )
    if name == "image":
        return [Node("paragraph", [image(options.get("alt", ""))])]
    if NOT_PROSE.fullmatch(name):
        return []
    title, body = line(read(argument)), read(content)
    if name.startswith("figure"):
        return [Node("paragraph", [image(options.get("alt", ""))]), caption("Figure", line(body), labels)]
    if name == "list-table":
        items = (item for node in body if isinstance(node, Node) for item in node.children)
        lists = (next((n for n in walk([item]) if n.kind == "list"), Node("list")) for item in items)
        body = [table([[cell] for cell in row.children] for row in lists)]
    if name.endswith("table"):
        return [caption("Table", title, labels), *body] if title else body
    if statement := STATEMENT.match(name):
        kind = "note" if statement[1] in ("admonition", "margin", "sidebar", "dropdown") else statement[1]
        if kind == "solution" and argument:  # the label of its exercise
            title = ["Solution to ", Node("reference", [], argument, "{name} {number}")]
        elif kind == statement[1] and kind not in (*COUNTED, "proof") and not name.startswith("prf:"):
            title, body = [], [*title, *body]  # what follows `note` is the start of its text
        node = callout(kind, title, body, counted=kind in COUNTED and "nonumber" not in options)
        node.labels, node.folded = labels, "dropdown" in name + options.get("class", "")
        return [node]
    return [callout("note", title, body)] if name in _TITLED and title else body


def role(name: str, content: str) -> list[Part]:
    titled = _EXPLICIT_TITLE.fullmatch(content)
    shown, label = (titled[1].strip(), titled[2]) if titled else ("", content)
    if name in REFERENCE_ROLES:
        return [Node("reference", [], label, "({number})")]
    if name.endswith("ref"):
        own: list[Part] = [shown] if shown and "%s" not in shown else []
        return [Node("reference", own, label, "{title}" if name == "ref" else "{name} {number}")]
    if name in SCRIPT_ROLES:
        return [Node(name[:3], [content])]
    if name.startswith("cite"):
        return [f"[{content}]"]
    if name.endswith("label"):
        return []
    return (
        [shown or content] if name in ("term", "doc", "abbr", "index") else [Node("code", [shown or content])]
    )
