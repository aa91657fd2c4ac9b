"""reStructuredText, which is also the markup of docstrings. Dollar maths is read too."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.documents.code import indent_of
from derive.documents.delimiters import OPENER, Delimiters
from derive.documents.directives import (
    FENCE,
    NOT_PROSE,
    OPTIONS,
    STATEMENT,
    label_in,
    take_borrowed_fence,
    take_role,
)
from derive.documents.draft import BLOCK, Context, Draft, assemble
from derive.documents.emphasis import STAR, hide_emphasis
from derive.documents.layout import Layout
from derive.documents.model import Gap, Piece, Prose
from derive.documents.scanning import skip
from derive.documents.silence import ANY_COMMENT
from derive.source import Text

REST_OF_LINE = re.compile(".*")
LINE = re.compile(r"\n([^\n]*)")
PARAGRAPH = re.compile(r"\S.*(?:\n[ \t]*\S.*)*")

# In order of precedence. Each name is a method of `Scanner`.
TOKENS = {
    "directive": r"^[ \t]*+(?:[-*+] +)?(?P<dots>\.\.) +(?P<name>(?:\|[^|\n]*+\| +)?[\w-]++(?::[\w-]++)?) ?::",
    "note": r"^[ \t]*+\.\. +\[[^\]\n]*+\]",
    "comment": r"^[ \t]*+\.\.(?: .*|$)",
    "remark": ANY_COMMENT,
    "border": r"^[ \t]*+(?:=++(?: ++=++)+|\+[-=][-=+]++)[ \t]*$",
    "fenced": FENCE,
    "literal": r"::[ \t]*$",
    "role": r":(?P<role_name>[a-z][\w:-]{0,20}):`(?P<content>[^`]++)`",
    "code": r"``(?P<program>[^`]++)``",
    "quoted": r"(?<![\w)`])`(?P<words>[^`<\s][^`<]*+)(?:<[^`<>]*+>)?`(?P<suffix>:math:|__?)?",
    "maths": OPENER,
    "address": r"https?://\S+|(?<!\S)\[[\w#*]++\]_|^[ \t]*+:[a-z][\w ]{0,40}:(?= )",
    "escape": r"\\[\\$*]",
}
TOKEN = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in TOKENS.items()), re.M)


class Scanner:
    """What to do with each of `TOKENS`."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.chars = draft.chars
        self.delimiters = Delimiters(draft)
        self.default_role = ""

    def directive(self, found: re.Match[str]) -> int:
        name, start = found["name"].lower(), found.start("dots")
        line_end = skip(REST_OF_LINE, self.chars, found.end())
        options_end = skip(OPTIONS, self.chars, line_end)
        if name == "default-role":
            self.default_role = self.chars[found.end() : line_end].strip()
        if name == "include":
            self.draft.context.macros.load("", self.chars[found.end() : line_end].strip())
        if name == "math":
            return self._displays(found, line_end, options_end)
        if name.startswith("|") and name.endswith(" replace"):  # its text is shown wherever it is used
            self.draft.put(start, found.end(), Gap.PARAGRAPH)
            return found.end()
        if NOT_PROSE.fullmatch(name) or name in ("default-role", "figure"):
            end = options_end if name == "figure" else self._block_end(found.start(), start)
            self.draft.put(start, end, Gap.PARAGRAPH, mark=BLOCK)
            return end
        title = f"{kind[1].title()}: " if (kind := STATEMENT.fullmatch(name)) else ""
        if kind:
            self.draft.note_block(kind[1], start, self._block_end(found.start(), start))
        self.draft.put(
            start,
            found.end(),
            Gap.PARAGRAPH,
            Text.standing_for(title, self.draft.text.span(start, start + 1)),
        )
        self.draft.hide(line_end, options_end)
        return found.end()

    def note(self, found: re.Match[str]) -> None:
        self.draft.hide(*found.span())

    address = border = note

    def comment(self, found: re.Match[str]) -> int:
        self.draft.comment(*found.span())
        if found[0].strip() == ".." and self.chars.startswith("\n\n", found.end()):
            return found.end()
        end = self._block_end(found.start(), self.chars.index("..", found.start()))
        self.draft.hide(found.end(), end)
        return end

    def remark(self, found: re.Match[str]) -> None:
        self.draft.comment(*found.span())

    def fenced(self, found: re.Match[str]) -> int | None:
        is_underline = not found["info"].strip() and found["fence"] != "```"
        return None if is_underline else take_borrowed_fence(self.delimiters, found)

    def literal(self, found: re.Match[str]) -> int:
        line_start = self.chars.rfind("\n", 0, found.start()) + 1
        end = self._block_end(line_start, skip(re.compile(r"[ \t]*(?:[-*+] )?"), self.chars, line_start))
        self.draft.hide(found.start() + 1, found.end())
        for line in re.compile(r"\S.*").finditer(self.chars, found.end(), end):
            self.draft.put(*line.span(), Prose(self.draft.text[slice(*line.span())], code=True), mark=BLOCK)
        return end

    def role(self, found: re.Match[str]) -> None:
        take_role(self.delimiters, found, found["role_name"])

    def code(self, found: re.Match[str]) -> None:
        self.draft.put_code(*found.span(), slice(*found.span("program")))

    def quoted(self, found: re.Match[str]) -> None:
        words = slice(*found.span("words"))
        if (found["suffix"] or f":{self.default_role}:") == ":math:":
            self.delimiters.place(*found.span(), words, display=False)
        elif found["suffix"]:
            self.draft.unwrap(found, "words")
        else:
            self.draft.put_code(*found.span(), slice(found.start() + 1, found.end() - 1))

    def maths(self, found: re.Match[str]) -> int | None:
        return self.delimiters.take(*found.span())

    def escape(self, found: re.Match[str]) -> None:
        if found[0] != "\\\\":
            self.draft.replace(*found.span(), found[0][1])

    def _block_end(self, line_start: int, marker: int) -> int:
        """The end of the last line that is indented more deeply than `marker`."""
        margin = len(self.chars[line_start:marker].expandtabs(4))
        end = position = skip(REST_OF_LINE, self.chars, marker)
        while (line := LINE.match(self.chars, position)) and (
            not line[1].strip() or indent_of(line[1]) > margin
        ):
            position = line.end()
            end = position if line[1].strip() else end
        return end

    def _displays(self, found: re.Match[str], line_end: int, options_end: int) -> int:
        start = found.start("dots")
        end = max(self._block_end(found.start(), start), options_end)
        label = label_in(self.draft, line_end, options_end)
        bodies = [*self._formulas(found.end(), end if options_end == line_end else line_end)]
        if options_end > line_end:
            bodies += self._formulas(options_end, end)
        self.draft.hide(start, end)
        for body in bodies:
            self.delimiters.place(start, body.stop, body, display=True, label=label)
            start, label = body.stop + 1, None
            if start < end:
                self.draft.put(body.stop, start, Gap.LINE, mark=BLOCK)
        return end

    def _formulas(self, start: int, end: int) -> Iterator[slice]:
        """A blank line separates formulas, except inside an environment."""
        depth, first = 0, None
        for paragraph in PARAGRAPH.finditer(self.chars, start, end):
            first = paragraph.start() if first is None else first
            depth += paragraph[0].count(r"\begin{") - paragraph[0].count(r"\end{")
            if depth <= 0:
                yield slice(first, paragraph.end())
                first = None
        if first is not None:
            yield slice(first, end)


def read(text: Text, context: Context) -> list[Piece]:
    draft = Draft(text, context)
    draft.scan(TOKEN, Scanner(draft))
    layout = Layout(draft, "rst")
    hide_emphasis(draft, STAR)
    return assemble(layout.parts())
