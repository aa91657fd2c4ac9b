"""Markdown and its dialects, from the tokens of markdown-it-py."""

from __future__ import annotations

import re
import tomllib
from functools import cache
from typing import Any

import yaml
from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

from derive.documents.commonmark import FENCE, PANDOC_BULLET
from derive.documents.definitions import DEFINERS
from derive.documents.directives import DIRECTIVE, NOT_PROSE, holds_prose, title_of
from derive.documents.markdown import FRONT_MATTER
from derive.report.pages.prose import tree
from derive.report.pages.prose.directives import directive, role
from derive.report.pages.prose.tree import Node, Part

_KINDS = {
    **{kind: kind for kind in ("em", "strong", "s", "paragraph")},
    "blockquote": "quote",
    "dd": "quote",
    "hr": "rule",
    "hardbreak": "break",
    "tr": "row",
    "table": "table",
}
_DEFINER = rf"\\(?:{'|'.join(DEFINERS)})\b"
# What the dialects add to a line. A group that matches is a label, and its name is a key of `_WORDINGS`.
_EXTRA = re.compile(
    r"\\@ref\((?P<bookdown>[\w:/-]++)\)|\\ref\{(?P<ref>[^{}\n]++)\}|\\eqref\{(?P<eqref>[^{}\n]++)\}"
    r"|\[-@(?P<bare>[a-z]{2,3}-[\w-]++)\]|:(?:eq|eqref):`(?P<d2l>[^`\n]++)`"
    r"|(?P<bracket>\[)?(?<!\w)@(?P<quarto>(?i:eq|sec|tbl|fig|thm|lem|cor|prp|cnj|def|exm|exr)[-:][\w-]++)"
    r"(?(bracket)\])"
    rf"|\$\$?\s*+{_DEFINER}[^$]*+\$\$?|{_DEFINER}.*|\\(?:new|clear)page\b|\{{\{{<[^{{}}\n]*+\}}\}}"
    r"|(?<=[)`])\{[#.][^{}\n]*+\}"
)
_WORDINGS = {
    **dict.fromkeys(("bookdown", "ref", "bare"), "{number}"),
    **dict.fromkeys(("eqref", "d2l"), "({number})"),
    "quarto": "{name} {number}",
}
_ATTRIBUTES = re.compile(r"\{(?:[#.-]|[\w-]+=)[^{}]*+\}\s*$")
_IDENTIFIER = re.compile(r"""(?:[{ ]#|\blabel ?= ?["'])([\w:.-]+)""")
_TITLE = re.compile(r"""\b(?:title|name) ?= ?(["'])(.*?)\1""")
_CAPTION = re.compile(r"(?:Table)?: +(?:\(#(tab:[\w-]+)\))?")
_ALERT = re.compile(r"\[!(\w+)\]([+-]?) *")
_TARGET = re.compile(r"\(([\w:.-]+)\)=$")
_HIDDEN_CHUNK = re.compile(r"(?:\A\{.*|^#\| *)\b(?:include|echo) ?[=:] ?(?:F|false)", re.M)


def _fenced(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A div or a directive. Pandoc nests those of one length, so the edges inside are counted."""

    def fence_at(number: int) -> re.Match[str] | None:
        return FENCE.match(state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]])

    opener = fence_at(line)
    if opener is None or opener[1][0] != ":" or state.is_code_block(line):
        return False
    if silent:
        return True
    markers, last = [opener[1]] * bool(opener[2].strip()), line
    while markers and (last := last + 1) < end:
        if edge := fence_at(last):
            if not edge[2].strip() and edge[1].startswith(":::" if markers[-1][0] == ":" else markers[-1]):
                markers.pop()
            elif markers[-1][0] == ":" and (edge[1][0] != ":" or edge[2].strip()):
                markers.append(edge[1])
    token = state.push("fence", "", 0)
    token.markup, token.info = opener[1], opener[2].strip(": \t")
    token.content, state.line = state.getLines(line + 1, last, state.sCount[line], True), min(last + 1, end)
    return True


def _unshown(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Comments, and MyST's labels. Any other HTML is text."""
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    if text.startswith("<!--"):
        return rules_block.html_block(state, line, end, silent)
    found = _TARGET.match(text)
    if found and not silent:
        state.push("target", "", 0).content, state.line = found[1], line + 1
    return bool(found)


def _extra(state: StateInline, silent: bool) -> bool:
    found = _EXTRA.match(state.src, state.pos, state.posMax)
    # In a link's label the parser only looks ahead, and would take a bracket that is passed for a link.
    if found is None or (silent and found[0][0] == "["):
        return False
    if not silent and (name := next((name for name in _WORDINGS if found[name]), None)):
        token = state.push("reference", "", 0)
        token.content, token.info = found[name], _WORDINGS[name]
    state.pos = found.end()
    return True


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(admon_plugin).use(deflist_plugin).use(myst_role_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "div", _fenced, {"alt": interrupts})
    parser.block.ruler.at("html_block", _unshown, {"alt": interrupts})
    parser.inline.ruler.before("text", "extra", _extra)
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # `tree.link` keeps the words of a bad one
    return parser


def read(text: str) -> list[Part]:
    front = FRONT_MATTER.match(text)
    reader = _Reader()
    return [*_title(front, reader), *reader.read(text[front.end() :])] if front else reader.read(text)


def _title(front: re.Match[str], reader: _Reader) -> list[Part]:
    try:
        fields = yaml.load(front[2], yaml.BaseLoader) if front[1] == "---" else tomllib.loads(front[2])
    except (yaml.YAMLError, tomllib.TOMLDecodeError):
        return [Node("code_block", [front[2]])]
    parts: list[Part] = []
    for key in ("title", "subtitle", "author", "authors", "date") if isinstance(fields, dict) else ():
        values = fields[key] if isinstance(fields.get(key), list) else [fields.get(key)]
        names = [value.get("name") if isinstance(value, dict) else value for value in values]
        text = ", ".join(name for name in names if isinstance(name, str))
        if text and not re.match("`r |today$|now$|last-modified$", text):  # nothing is run
            parts.append(Node("title" if key == "title" else "byline", reader.read(text, inline=True)))
    return parts


def _take_attributes(parts: list[Part]) -> list[str]:
    """Removes a closing `{#label .class}`, and returns its label."""
    if parts and isinstance(last := parts[-1], str) and (found := _ATTRIBUTES.search(last)):
        parts[-1] = last[: found.start()].rstrip()
        return _IDENTIFIER.findall(found[0])
    return []


class _Reader:
    def __init__(self) -> None:
        self.links: dict[str, Any] = {}  # a div is parsed apart, but shares the definitions of links
        self.footnotes: dict[str, Node] = {}
        self.depth = 0

    def read(self, text: str, *, inline: bool = False) -> list[Part]:
        known: dict[str, Any] = {"refs": {f":{label}": -1 for label in self.footnotes}, "list": {}}
        parse = _parser().parseInline if inline else _parser().parse
        tokens = parse(text, {"references": self.links, "footnotes": known})
        for label in known["refs"]:
            self.footnotes.setdefault(label[1:], Node("footnote"))
        if (depth := self.depth) > tree.MAX_DEPTH:
            raise RecursionError
        self.depth += 1
        parts, self.depth = self._children(SyntaxTreeNode(tokens)), depth
        return parts

    def _children(self, parent: SyntaxTreeNode) -> list[Part]:
        parts: list[Part] = []
        for node in parent.children:
            if node.type == "text" and parts[-1:] == ["\n"] and PANDOC_BULLET.match(node.content + " "):
                parts[-1] = Node("break")
            parts += self._parts(node)
        return parts

    def _parts(self, node: SyntaxTreeNode) -> list[Part]:
        if node.type in ("bullet_list", "ordered_list"):
            start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
            return [tree.listing(map(self._children, node.children), start)]
        children = self._children(node)
        match node.type:
            case "text":
                return [node.content] if node.content else []
            case "softbreak":
                return ["\n"]
            case "html_inline":
                return [] if node.content.startswith("<!--") else [node.content]
            case "html_block":
                return self.read(
                    node.content.partition("-->")[2] if "-->" in node.content else "\\" + node.content
                )
            case "code_inline":
                return [Node("code", [node.content])]
            case "code_block" | "fence":
                return self._fence(node.markup, node.info.strip(), node.content)
            case "link":
                return tree.link(str(node.attrs["href"]), children)
            case "image":
                return [tree.image(tree.words(children))]
            case "reference":
                return [Node("reference", [], node.content, node.info)]
            case "target":
                return [Node("target", labels=[node.content])]
            case "myst_role":
                return role(node.meta["name"], node.content)
            case "footnote_ref":
                return [self.footnotes[node.meta["label"]]]
            case "footnote_reference":
                # A note that held a note could hold itself.
                for inner in list(tree.walk(children)):
                    inner.children = [c for c in inner.children if isinstance(c, str) or c.kind != "footnote"]
                self.footnotes[node.meta["label"]].children = children
                return []
            case "heading":
                return [Node("heading", children, size=int(node.tag[1]), labels=_take_attributes(children))]
            case "th" | "td":
                return [Node("cell", children, style=str(node.attrs.get("style", "")).partition(":")[2])]
            case "dt":
                return [Node("paragraph", [Node("strong", children)])]
            case "admonition_title":
                return [Node("label", children)]
            case "admonition":
                first = children[0] if children else ""
                title = first.children if isinstance(first, Node) and first.kind == "label" else []
                return [tree.callout(node.meta["tag"], title, children[bool(title) :])]
            case "paragraph" if (siblings := (node.previous_sibling, node.next_sibling)) and any(
                sibling and sibling.type == "table" for sibling in siblings
            ):
                return [_caption(children) or Node("paragraph", children)]
            case "blockquote" if alert := _alert(children):
                return [alert]
        return [Node(_KINDS[node.type], children)] if node.type in _KINDS else children

    def _fence(self, marker: str, info: str, content: str) -> list[Part]:
        named = DIRECTIVE.match(info)
        is_prose = bool(marker) and holds_prose(marker, info)
        name = named[1] if named and named[0] == f"{{{named[1]}}}" else ""
        # Quarto's `{python}` and Pandoc's `{=html}` are no directives.
        if name != "python" and name[:1].isalpha() and (is_prose or NOT_PROSE.fullmatch(name)):
            return directive(name, info.partition("}")[2].strip(), content, self.read)
        if is_prose and "=html" not in info:
            return self._div(info, self.read(content))
        if not content or _HIDDEN_CHUNK.search(f"{info}\n{content}"):
            return []
        return [Node("code_block", [re.sub(r"(?m)^#\|.*\n", "", content).rstrip("\n")])]

    def _div(self, info: str, body: list[Part]) -> list[Part]:
        kind, labels = title_of(re.sub(r"^(?:callout|ad)-", "", info)), _IDENTIFIER.findall(info)
        if not kind and "callout" not in info:
            return [Node("target", labels=labels), *body]
        title = self.read(named[2], inline=True) if (named := _TITLE.search(info)) else []
        if not title and body and isinstance(first := body[0], Node) and first.kind == "heading":
            title, body = first.children, body[1:]
        node = tree.callout(kind or "note", title, body, counted=kind in tree.COUNTED)
        node.labels, node.folded = labels, bool(re.search("collapse=.?true", info))
        return [node]


def _caption(parts: list[Part]) -> Node | None:
    if not (parts and isinstance(parts[0], str) and (found := _CAPTION.match(parts[0]))):
        return None
    parts[0] = parts[0][found.end() :]
    labels = [*_take_attributes(parts), *filter(None, [found[1]])]
    return tree.caption("Table", parts, labels, counted=bool(labels))


def _alert(body: list[Part]) -> Node | None:
    """GitHub's and Obsidian's `> [!TIP] Title`."""
    first = body[0].children if body and isinstance(body[0], Node) else []
    if not (first and isinstance(first[0], str) and (found := _ALERT.match(first[0]))):
        return None
    end = next((place for place, part in enumerate(first) if part in ("\n", Node("break"))), len(first))
    title = [part for part in (first[0][found.end() :], *first[1:end]) if part]
    node = tree.callout(found[1].lower(), title, [Node("paragraph", first[end + 1 :]), *body[1:]])
    node.folded = found[2] == "-"
    return node
