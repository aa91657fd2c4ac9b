"""The prose of a LaTeX source, from the nodes of pylatexenc."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from pylatexenc import latexwalker
from pylatexenc.latex2text import LatexNodes2Text
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

from derive.documents.macros import Macros
from derive.documents.scanning import splice
from derive.documents.tex import DROPPED, ENVIRONMENT_ARGUMENTS, STATEMENTS, TABLE_ARGUMENTS, UNREAD
from derive.report.pages.prose import tree
from derive.report.pages.prose.tree import Node, Part
from derive.source import Text

_LEVELS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5, "frametitle": 2}
_WRAPPERS = {
    **dict.fromkeys(("emph", "textit", "textsl", "underline"), "em"),
    "textbf": "strong",
    "texttt": "code",
    "textsuperscript": "sup",
    "textsubscript": "sub",
    "footnote": "footnote",
    "thanks": "footnote",
    "title": "title",
    "author": "byline",
    "date": "byline",
}
_SWITCHES = {"bf": "strong", "bfseries": "strong", "it": "em", "itshape": "em", "em": "em", "tt": "code"}
_WORDINGS = {
    "ref": "{number}",
    "eqref": "({number})",
    **dict.fromkeys(("cref", "Cref", "autoref"), "{name} {number}"),
}
_ITEMS = ("item", "question", "part")
_LISTS = {"itemize": None, "description": None, "enumerate": 1, "questions": 1, "parts": 1}
_SIGNS: dict[str, Part] = {
    "and": ", ",
    "S": "§",
    "today": "",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    "par": Node("gap"),
}
_ALIGNMENTS = {"c": "center", "r": "right"}
_LISTING = re.compile(r"[vV]erbatim|lstlisting|minted|alltt")
_CODE = "\ue001"  # around the number of a piece of code, which must not be read as LaTeX


@cache
def _signatures() -> Any:
    arguments = {
        **{
            name: "[" * bool(n) + "{" * n for n, names in DROPPED[1:] for name in re.findall(r"\w{4,}", names)
        },
        **dict.fromkeys((*_WRAPPERS, *_WORDINGS, "caption", "url", "color", "textcolor", "cmidrule"), "[{"),
        **dict.fromkeys((*_LEVELS, "vspace", "hspace"), "*[{"),
        **dict.fromkeys(_ITEMS, "["),
        **dict.fromkeys(("setlength", "setcounter", "href", "multirow"), "{{"),
        "multicolumn": "{{{",
        "thispagestyle": "{",
        "cline": "{",
        "bibliographystyle": "{",
    }
    counts = TABLE_ARGUMENTS | ENVIRONMENT_ARGUMENTS
    context = latexwalker.get_default_latex_context_db()
    context.add_context_category(
        "derive",
        macros=[MacroSpec(name, signature) for name, signature in arguments.items()],
        environments=[EnvironmentSpec(name, "[" + "{" * count) for name, count in counts.items()],
        prepend=True,
    )
    context.set_unknown_environment_spec(EnvironmentSpec("", "["))
    return context


def read(text: str) -> list[Part]:
    reader, macros = _Reader(), Macros({})
    text = text.replace(_CODE, "\ufffd")
    bare = splice(Text.at(text), reader.unread(text))
    expanded = macros.expand(bare, scoped=True).chars
    reader.titles = {
        key[8:-1]: macro.body for key, macro in macros.table.items() if key.startswith("theorem{")
    }
    preamble, _, body = expanded.partition(r"\end{document}")[0].rpartition(r"\begin{document}")
    heads = [node for node in _parsed(preamble) if _macro(node) in ("title", "author", "date")]
    return reader.parts([*heads, *_parsed(body)])


def _parsed(text: str) -> list[Any]:
    return list(latexwalker.LatexWalker(text, _signatures(), tolerant_parsing=True).get_latex_nodes()[0])


def _macro(node: Any) -> str:
    return str(getattr(node, "macroname", ""))


def _arguments(node: Any) -> list[Any]:
    return list(getattr(node.nodeargd, "argnlist", None) or [None])


def _verbatim(argument: Any) -> str:
    return re.sub(r"\\(?=[#%&_])", "", argument.latex_verbatim()[1:-1]) if argument else ""


def _split(nodes: Iterable[Any], separators: tuple[str, ...]) -> list[list[Any]]:
    """Each run but the first opens with its separator."""
    runs: list[list[Any]] = [[]]
    for node in nodes:
        if (_macro(node) or getattr(node, "specials_chars", "")) in separators:
            runs.append([])
        runs[-1].append(node)
    return runs


class _Reader:
    def __init__(self) -> None:
        self.code: list[Node] = []
        self.titles: dict[str, str] = {}  # of the environments that `\newtheorem` makes
        self.latest = Node("gap")  # what a `\label` names
        self.floating = "Table"
        self.characters = LatexNodes2Text()

    def unread(self, text: str) -> Iterable[tuple[int, int, str]]:
        """Edits that take out comments, drawings and code."""
        position = 0
        while found := UNREAD.search(text, position):
            position, name = found.end(), found["environment"]
            if name:
                closer = rf"\end{{{name}}}"
                end = at if (at := text.find(closer, position)) >= 0 else len(text)
                code = text[position:end].partition("\n")[2].rstrip() if _LISTING.search(name) else ""
                self.code.append(Node("code_block", [code]) if code else Node("gap"))
                position = min(end + len(closer), len(text))
            elif found["mark"]:
                self.code.append(Node("code", [text[found.end("mark") : position - 1]]))
            elif found["comment"]:
                position += text.startswith("\n", position) and not text.startswith("\n\n", position)
                yield found.start(), position, "{}" * text[found.start() - 1].isalpha()
            if name or found["mark"]:
                yield found.start(), position, f"{_CODE}{len(self.code) - 1}{_CODE}"

    def parts(self, nodes: list[Any]) -> list[Part]:
        parts: list[Part] = []
        plain, *switched = _split(nodes, tuple(_SWITCHES))
        for node in plain:
            if isinstance(node, latexwalker.LatexCharsNode):
                for k, piece in enumerate(node.chars.split(_CODE)):
                    parts += [self.code[int(piece)]] if k % 2 and piece.isdigit() else _paragraphs(piece)
            elif isinstance(node, latexwalker.LatexMacroNode):
                parts += self._command(node)
            elif isinstance(node, latexwalker.LatexEnvironmentNode):
                parts += self._environment(node)
            elif isinstance(node, latexwalker.LatexSpecialsNode):
                parts.append(self.characters.nodelist_to_text([node]))
            elif node is not None:
                parts += self.parts(getattr(node, "nodelist", None) or [])
        for switch, *run in switched:
            rest = self.parts(run)
            parts += [Node(_SWITCHES[_macro(switch)], rest)] if all(map(tree.is_inline, rest)) else rest
        return parts

    def _command(self, node: Any) -> list[Part]:
        name, arguments = node.macroname, _arguments(node)
        last = arguments[-1]
        if name in _WRAPPERS:
            return [Node(_WRAPPERS[name], self.parts([last]))]
        if name in _WORDINGS:
            parts: list[Part] = []
            for label in _verbatim(last).split(","):
                parts += [", ", Node("reference", [], label.strip(), _WORDINGS[name])]
            return parts[1:]
        if name in _LEVELS:
            counted = arguments[0] is None and name.endswith(("chapter", "section"))
            self.latest = Node("heading", self.parts([last]), size=_LEVELS[name], counted=counted)
            return [self.latest]
        match name:
            case "caption":
                self.latest = tree.caption(self.floating, [])
                self.latest.children = self.parts([last])
                return [self.latest]
            case "label":
                self.latest.labels.append(_verbatim(last))
                return []
            case "href" | "url":
                address = _verbatim(arguments[0] if name == "href" else last)
                return tree.link(address, self.parts([last]) if name == "href" else [address])
            case "includegraphics":
                return [tree.image("")]
            case "\\" | "newline":
                return [Node("break")]
            case "multicolumn":
                return self.parts([last])
            case _ if name.startswith("cite"):
                return [f"[{_verbatim(last)}]"]
            case _ if name in _SIGNS:
                return [_SIGNS[name], node.macro_post_space]
            case "textcolor" | "color" | "multirow":
                return self.parts(arguments[2:])
            case _ if any(re.fullmatch(names, name) for _, names in DROPPED):
                return self.parts(arguments) if name.startswith("text") or name.endswith("box") else []
        is_accent = len(name) == 1 and last and re.fullmatch(r"\{?\\?\w\}?", last.latex_verbatim())
        is_character = is_accent or (node.nodeargd and not node.nodeargd.argnlist)
        return [self.characters.nodelist_to_text([node])] if is_character else self.parts(arguments)

    def _environment(self, node: Any) -> list[Part]:
        name, arguments, inside = node.environmentname, _arguments(node), node.nodelist or []
        bare = name.rstrip("*")
        if name in TABLE_ARGUMENTS:
            return [self._table(inside, _verbatim(arguments[-1]))]
        if bare in _LISTS:
            before, *runs = _split(inside, _ITEMS)
            found = tree.listing([[] for _ in runs], _LISTS[bare])
            lettered = bare == "parts" or re.search(r"\\alph|\ba\b", _verbatim(arguments[0]))
            for place, (item, run) in enumerate(zip(list(tree.walk(found.children)), runs, strict=True)):
                item.number = f"({chr(ord('a') + place % 26)})" if lettered else item.number
                own = self.parts(_arguments(run[0])) if _macro(run[0]) == "item" else []
                self.latest = item if item.number else self.latest
                item.children = [Node("strong", [*own, " "])] if own else []
                item.children += self.parts(run[1:])
            return [*self.parts(before), found]
        if title := self.titles.get(bare) or STATEMENTS.get(bare.lower(), "Abstract" * (bare == "abstract")):
            counted = name == bare and title not in ("Proof", "Solution", "Abstract")
            self.latest = found = tree.callout(title.lower(), self.parts(arguments), [], counted=counted)
            found.children += self.parts(inside)
            return [found]
        if bare in ("table", "figure"):
            self.floating = bare.title()
        body = self.parts(inside)
        return [Node("quote", body)] if bare in ("quote", "quotation") else [Node("gap"), *body, Node("gap")]

    def _table(self, nodes: list[Any], columns: str) -> Node:
        letters = re.findall("[lcrpmbX]", re.sub(r"\{[^{}]*\}", "", columns))
        rows: list[Part] = []
        for place, row in enumerate(_split(nodes, ("\\", "tabularnewline"))):
            cells: list[Part] = []
            column = 0
            for k, run in enumerate(_split(row[bool(place) :], ("&",))):
                spans = [_verbatim(_arguments(node)[0]) for node in run if _macro(node) == "multicolumn"]
                size = int(spans[0]) if spans and re.fullmatch("[1-9][0-9]?", spans[0]) else 1
                style = _ALIGNMENTS.get("".join(letters[column : column + 1]), "")
                cells.append(Node("cell", self.parts(run[bool(k) :]), style=style, size=size))
                column += size
            rows += [Node("row", cells)] * bool(tree.words(cells).strip())
        return Node("table", rows)


def _paragraphs(text: str) -> list[Part]:
    return [part for piece in re.split(r"\n\s*\n", text) for part in (Node("gap"), piece)][1:]
