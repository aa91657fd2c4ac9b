"""Lists, quotes, headings and tables, as markdown-it-py finds them once maths and code are masked.

Plain text and reStructuredText mark them much as Markdown does, so their marks are respelled for the parser.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Literal

from markdown_it import MarkdownIt, rules_block
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from derive.documents.draft import BLOCK, HIDDEN
from derive.documents.marks import (
    BULLET,
    RELATION,
    RULE,
    TABLE_RULE,
    continues_inequality,
    continues_sum,
    may_be_title,
)
from derive.documents.scanning import skip

MAX_NESTING = 60  # a list and its item are two levels. Marks that lie deeper are left in the text
QUOTE_MARKS = re.compile(r"[ \t>]*+")
NO_QUOTE = re.compile(r"(?<!\S)>>>|>=")  # Python's prompt, and a relation
OTHER_SPACE = re.compile(r"[^\S \t]")
HEADING = re.compile(r"#++\s*+")


def _respelled(line: str, markup: str) -> str:
    """With the spaces, rules and bullets that CommonMark knows, in the same columns."""
    if not line.replace(HIDDEN, "").strip():
        return ""
    spelled = NO_QUOTE.sub(lambda found: "x" * len(found[0]), OTHER_SPACE.sub(" ", line))
    start = skip(QUOTE_MARKS, spelled, 0)
    if rule := RULE.match(line, start):
        underlines = rule[1] in "=-" or markup == "rst"
        return spelled[:start] + ("---" if underlines else "***")
    for _ in range(2):  # as in `1. (a)`
        if bullet := BULLET.match(line, start):
            if len(bullet[0]) == 1:  # there is no room for a space, so what follows is kept from the parser
                return spelled[:start] + "- x"
            marker = "-" if bullet["sign"] else "-".ljust(len(bullet[0]))
            spelled, start = spelled[:start] + marker + spelled[start + len(marker) :], bullet.end()
    return spelled


def _in_one_column(lines: list[str]) -> list[str]:
    """GitHub takes no table whose header has a bar too many, as a typed `P(A|B)` gives it."""
    for number, line in enumerate(lines[1:]):
        start = skip(QUOTE_MARKS, line, 0)
        if "|" in line and "|" in lines[number] and TABLE_RULE.match(line, start):
            lines[number : number + 2] = lines[number].replace("|", "x") + "|", line[:start] + "-|"
    return lines


class Outline(StateBlock):
    """Tokens have no columns, so the marks on each line are measured as the parser passes them."""

    def __init__(self, lines: list[str], markup: str) -> None:
        self.lines, self.markup = lines, markup
        spelled = _in_one_column([_respelled(line, markup) for line in lines])
        super().__init__("\n".join([*spelled, ""]), _parser(), {}, [])
        self.starts = list(self.bMarks)
        # By the number of the line: where its quote marks end, where its other marks do, and its last bullet.
        self.quote_marks: dict[int, int] = {}
        self.marks: dict[int, int] = {}
        self.bullets: dict[int, str] = {}
        self._kept: list[Token] = []
        self._quote_starts: list[int] = []
        self.md.block.tokenize(self, 0, self.lineMax)

    def blocks(self) -> Iterator[tuple[str, int, int, int]]:
        """The kind of each item, table and heading, its first line, the line after it, and its rank."""
        # In reStructuredText, headings rank in the order in which their underlines first occur.
        underlines = {} if self.markup == "rst" else {"=": 1, "-": 2}
        for token in self._kept:
            first, after = token.map or (0, 0)
            level = len(token.markup)
            if token.type == "heading_open" and after - first > 1:
                level = underlines.setdefault(self.lines[after - 1].rstrip()[-1], len(underlines) + 1)
            yield token.type, first, after, level

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        token, line = super().push(ttype, tag, nesting), self.line
        self.tokens.clear()  # those of a long list would fill the memory
        if ttype in ("list_item_open", "heading_open", "table_open"):
            self._kept.append(token)
        if ttype == "list_item_open" and (bullet := self.bullet_at(line)):
            self.marks[line] = bullet.end()
            if line not in self.bullets or bullet["sign"]:
                self.bullets[line] = bullet[0].strip()
        elif ttype in ("hr", "heading_open"):  # the parser has moved on to the next line
            last = self.lines[line - 1]
            column = self.column(line - 1)
            is_rule = ttype == "hr" or RULE.match(last, column)
            self.marks[line - 1] = len(last) if is_rule else skip(HEADING, last, column)
        elif ttype == "blockquote_open":
            self._quote_starts.append(line)
        elif ttype == "blockquote_close":
            for quoted in range(self._quote_starts.pop(), line):
                self.quote_marks.setdefault(quoted, self.bMarks[quoted] - self.starts[quoted])
        return token

    def column(self, line: int) -> int:
        return self.bMarks[line] + self.tShift[line] - self.starts[line]

    def text_of(self, line: int) -> str:
        """Without the marks that have been passed."""
        start = max(self.column(line), self.marks.get(line, 0), self.quote_marks.get(line, 0))
        return self.lines[line][start:].strip() if line >= 0 else ""

    def bullet_at(self, line: int) -> re.Match[str] | None:
        return BULLET.match(self.lines[line], self.column(line))

    def opens_item(self, line: int) -> bool:
        bullet = self.bullet_at(line)
        if bullet is None or line in self.bullets:
            return bullet is not None and bullet["sign"] in (None, "-", "–")
        return not continues_sum(self.text_of(line - 1), self.bullets.get(line - 1, ""), bullet)

    def opens_quote(self, line: int) -> bool:
        if line in self.bullets:
            return self.markup == "markdown"
        follows_quote = line - 1 in self.quote_marks or self.bMarks[line] > self.starts[line]
        return follows_quote or not continues_inequality(self.text_of(line - 1), self.text_of(line)[1:])

    def opens_heading(self, line: int) -> bool:
        may_be_count = self.markup != "markdown" or line in self.bullets  # as in `# of heads = 5`
        is_formula = may_be_count and RELATION.search(self.text_of(line))
        return self.sCount[line] - self.blkIndent < 4 and not is_formula

    def is_underlined(self, line: int) -> bool:
        return (
            self.src.startswith("---", self.bMarks[line + 1] + self.tShift[line + 1])
            and RULE.match(self.text_of(line + 1)) is not None
            and line not in self.bullets
            and may_be_title(self.text_of(line))
        )


def _guarded(
    rule: RuleFuncBlockType,
    guard: Callable[[Outline, int], bool],
    state: StateBlock,
    line: int,
    end: int,
    silent: bool,
) -> bool:
    assert isinstance(state, Outline)
    # CommonMark takes the second item of a list that is indented by four spaces for more text of the first.
    list_indent, state.listIndent = state.listIndent, -1
    found = (
        state.level < MAX_NESTING
        and rule(state, line, end, True)
        and guard(state, line)
        and (silent or rule(state, line, end, False))
    )
    state.listIndent = list_indent
    return found


def _underlined(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """As in Pandoc, a title is one line, so the formulas above it stay out of it."""
    return line + 1 < end and (silent or rules_block.lheading(state, line, line + 2, False))


def _paragraph(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A block may interrupt it at any indentation, and a display after a blank line still belongs to it."""
    assert isinstance(state, Outline)
    outer, state.parentType = state.parentType, "text"  # so that a list may start at any number
    interrupters = state.md.block.ruler.getRules("paragraph")
    while (following := state.skipEmptyLines(line + 1)) < end:
        is_apart = following > line + 1 and state.text_of(following).strip(f"{BLOCK}{HIDDEN} \t")
        if is_apart or any(rule(state, following, end, True) for rule in interrupters):
            break
        line = following
    state.line, state.parentType = line + 1, outer
    return True


def _ends_list(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    assert isinstance(state, Outline)
    return silent and not state.opens_item(line)


def _ends_quote_or_table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Each ends with its marks. Looking further, for lines that carry on a quote, can take quadratic time."""
    assert isinstance(state, Outline)
    return silent and (state.parentType != "table" or "|" not in state.lines[line])


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("zero", {"maxNesting": 2 * MAX_NESTING}).enable(["table", "hr"])
    rules = parser.block.ruler
    for name, rule, guard in (
        ("blockquote", rules_block.blockquote, Outline.opens_quote),
        ("list", rules_block.list_block, Outline.opens_item),
        ("heading", rules_block.heading, Outline.opens_heading),
        ("lheading", _underlined, Outline.is_underlined),
    ):
        rules.at(name, partial(_guarded, rule, guard), {"alt": ["paragraph"]})
        rules.enable(name)
    rules.at("paragraph", _paragraph)
    rules.push("ends_list", _ends_list, {"alt": ["list"]})
    rules.push("ends_quote_or_table", _ends_quote_or_table, {"alt": ["blockquote"]})
    return parser
