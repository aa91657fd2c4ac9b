"""Fences, code and directives, as markdown-it-py and its plugins find them before maths is looked for."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, partial
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt, rules_block
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.colon_fence import colon_fence_plugin

from derive.documents.directives import holds_prose

FENCE = re.compile(r"(`{3,}+(?!.*`)|~{3,}+|:{3,}+)(.*)")
FENCE_LINE = re.compile(r"[ \t>]*+(?:```|~~~|:::)")
SPACED_FORMULA = re.compile(r"""~++(?![ \t]*\{)(?!.*=["']).*[\\&^=$]""")  # in TeX, a tilde is a space
RAW_ELEMENT = re.compile(r"<!--|<(?:pre|script|style)\b", re.I)
PANDOC_BULLET = re.compile(r"(?m)^([ \t>]*+)(\(?(?:[a-z]|[ivx]{2,4}|\d{1,2}|[#@])[.)])(?=[ \t])")
MKDOCS_TAB = re.compile(r'(?m)^([ \t]*+)===(?= "\w)')
KEPT = ("fence", "colon_fence", "div", "code_block", "admonition_open", "blockquote_open")
DROPPED = Token("", "", 0)


class Region(NamedTuple):
    kind: str  # one of KEPT. A div is the line that opens or closes a directive that holds prose
    start: int  # of its marker
    line_end: int  # of its first line
    body_end: int  # before a closing fence
    end: int
    info: str


class State(StateBlock):
    def __init__(self, chars: str) -> None:
        super().__init__(chars, _parser(), {}, [])
        self.fence_lines = [line for line, start in enumerate(self.bMarks) if FENCE_LINE.match(chars, start)]
        self.divs: list[tuple[str, int]] = []  # the marker and the nesting level of each open one

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        """Most tokens are of no use here, and those of a long list would fill the memory."""
        token = super().push(ttype, tag, nesting)
        self.tokens[-1] = token if ttype in KEPT else DROPPED
        return token

    def text_of(self, line: int) -> str:
        return self.src[self.bMarks[line] + self.tShift[line] : self.eMarks[line]]

    def fence_after(self, line: int, end: int) -> int:
        index = bisect_right(self.fence_lines, line)
        return min([end, *self.fence_lines[index : index + 1]])


def _div(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Pandoc nests divs of one length, so edges are paired here and the inside is parsed in place."""
    assert isinstance(state, State)
    found = FENCE.match(state.text_of(line))
    if found is None:
        return False
    marker, info = found[1], found[2].strip()
    while state.divs and state.divs[-1][1] > state.level:
        state.divs.pop()
    if holds_prose(marker, info):
        state.divs.append((marker, state.level))
    elif not info and state.divs and marker.startswith(":::" if marker[0] == ":" else state.divs[-1][0]):
        state.divs.pop()
    elif info or marker[0] != ":":
        return False
    token = state.push("div", "", 0)
    token.markup, token.info, token.map, state.line = marker, info, [line, line + 1], line + 1
    return True


def _fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Dialects have more containers than CommonMark, such as tabs, so a fence counts at any depth."""
    assert isinstance(state, State)
    if SPACED_FORMULA.match(state.text_of(line)):
        return False
    indent = state.blkIndent
    state.blkIndent = state.sCount[line] if state.is_code_block(line) and not silent else indent
    found = rules_block.fence(state, line, end, silent)
    state.blkIndent = indent
    if found and not silent and not _is_closed(token := state.tokens[-1]):
        # Pandoc and knitr let the code in a list item stand at the margin.
        closer = state.fence_after(state.line - 1, end)
        if (
            closer < end
            and not state.isEmpty(state.line - 1)
            and state.text_of(closer).strip() == token.markup
        ):
            token.map, token.content, state.line = [line, closer + 1], "", closer + 1
    return found


def _is_closed(fence: Token) -> bool:
    first, after = fence.map or (0, 0)
    return after - first - 1 > fence.content.removesuffix("\n").count("\n") + bool(fence.content)


def _up_to_fence(rule: RuleFuncBlockType, state: StateBlock, line: int, end: int, silent: bool) -> bool:
    assert isinstance(state, State)
    last, state.lineMax = state.lineMax, state.fence_after(line, min(end, state.lineMax))
    found = rule(state, line, state.lineMax, silent)
    state.lineMax = last
    return found


def _raw_element(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Inside any other HTML, most renderers go on reading Markdown."""
    is_raw = RAW_ELEMENT.match(state.src, state.bMarks[line] + state.tShift[line])
    return bool(is_raw) and rules_block.html_block(state, line, end, silent)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").disable(["reference", "lheading", "fence", "html_block"])
    rules = parser.use(admon_plugin).use(colon_fence_plugin).block.ruler
    rules.before("code", "div", _div)
    rules.before("code", "any_fence", _fence, {"alt": ["paragraph", "list"]})
    rules.at("code", partial(_up_to_fence, rules_block.code))
    rules.after("html_block", "raw_element", _raw_element, {"alt": ["paragraph"]})
    rules.at("paragraph", partial(_up_to_fence, rules_block.paragraph))
    # A quote ends with its marks. Looking further, for lines that carry it on, can take quadratic time.
    rules.push("unquoted", lambda state, line, end, silent: silent, {"alt": ["blockquote"]})
    return parser


def regions(chars: str, start: int) -> Iterator[Region]:
    """Those of `chars[start:]`, in order."""
    # The containers of other dialects are respelled, at the same length, as ones that the parser knows.
    chars = PANDOC_BULLET.sub(lambda found: found[1] + "1.".zfill(len(found[2])), chars[start:])
    chars = MKDOCS_TAB.sub(r"\1!!!", chars)
    state = State(chars)
    starts, ends = [offset + start for offset in state.bMarks], [offset + start for offset in state.eMarks]
    state.md.block.tokenize(state, 0, state.lineMax)
    for token in state.tokens:
        if token.map:
            first, last = token.map[0], max(token.map[0], token.map[1] - 1)
            marker = start + chars.find(token.markup, starts[first] - start)
            is_closed = token.type.endswith("fence") and _is_closed(token)
            yield Region(
                token.type, marker, ends[first], ends[last - is_closed], ends[last], token.info.strip()
            )
