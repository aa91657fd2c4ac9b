"""LaTeX: comments go first, then macros are expanded, and then the structure is read."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from derive.documents.delimiters import MATHS_OPENER, Delimiters
from derive.documents.draft import Context, Draft, assemble
from derive.documents.macros import BARE_FILE
from derive.documents.model import ITEM, Gap, Piece
from derive.documents.scanning import Lookahead, skip, splice
from derive.source import Text

UNREAD = re.compile(
    r"(?P<comment>%.*)|\\begin\{(?P<environment>(?:[BL]?[vV]erbatim|lstlisting|minted|comment|alltt|filecontents"
    r"|tikzpicture|tikzcd|algorithmic|thebibliography|pycode|luacode|Sinput|Soutput|CCSXML)\*?)\}"
    r"|\\(?:[vV]erb\*?|(?:lstinline|mint(?:inline)?)(?:\[[^\[\]\n]*+\])?(?:\{[\w+-]++\})?)"
    r"(?P<mark>[^\sA-Za-z{\[])(?:(?!(?P=mark)).){0,200}+(?P=mark)"
    r"|\\mint(?:inline)?(?:\[[^\[\]\n]*+\])?\{[\w+-]++\}\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"
    r"|\\(?:url|href)\{[^{}\n]*\}|(?P<underscore>\\textunderscore\b(?:\{\}| )?)|\\."
)
LINE_BREAK = re.compile(r"\n[ \t]*+(?!\n)")
TOKEN = re.compile(
    rf"(?P<maths>{MATHS_OPENER})|\\(?P<edge>begin|end)\s*\{{(?P<environment>[^{{}}]*)\}}"
    r"|(?P<setting>\\[a-z]*(?:penalty|demerits|tolerance|badness|fuzz|skip(?:limit)?|indent|stretch|sep)"
    r"\s*=\s*-?[\d.]*+(?:\s?(?:pt|e[mx]|[cm]m)\b|\\[a-z]++(?!\s*=))?)"
    r"|\\(?P<accent>[\"'`^~])(?P<brace>\{)?(?P<letter>[A-Za-z])(?(brace)\})"
    r"|\\(?P<command>[A-Za-z@]+|.)\*?|(?P<blank>\n\s*\n)|\{,\}|[\^_]\{[^{}$\n]*+\}|[{}~&]|``|''",
    re.S,
)
HEADINGS = (
    "part", "chapter", "section", "subsection", "subsubsection", "frametitle", "paragraph", "subparagraph",
)  # fmt: skip
TABLE_ARGUMENTS = {"tabular": 1, "longtable": 1, "tabular*": 2, "tabularx": 2, "tabulary": 2}
ENVIRONMENT_ARGUMENTS = {"minipage": 1, "multicols": 1, "wrapfigure": 2, "subfigure": 1, "column": 1}
TRANSPARENT = ("subequations", "center", "small", "footnotesize")  # the sentence around them goes on
STATEMENTS = {
    **{
        name: name.title() for name in ("theorem", "lemma", "proposition", "corollary", "definition", "proof")
    },
    **{name: name.title() for name in ("example", "remark", "exercise", "problem", "solution", "claim")},
    "thm": "Theorem",
    "lem": "Lemma",
    "prop": "Proposition",
    "cor": "Corollary",
    "defn": "Definition",
    "assumption": "Assumption",
    "rem": "Remark",
    "exer": "Exercise",
    "sol": "Solution",
}
OWN_ENVIRONMENTS = ("example", "exercise")  # books wrap these in their own, such as `workedexample`
REFERENCES = ("eqref", "ref", "cref", "Cref", "autoref")
# Typed without delimiters, these keep their braces. Any other command is taken to wrap words.
MATHS_COMMAND = re.compile(
    r"[dtc]?frac|[dt]?binom|sqrt|(?:wide)?(?:hat|tilde)|bar|overline|vec|d?dot|math[a-z]+|operatorname|bm"
)
CODE = ("texttt", "lstinline")
# Commands that go with their first so many arguments, which are not prose.
DROPPED = (
    (0, "emph|text(?:bf|it|rm|sf|sc|sl|up|normal)?|underline|[mfh]box|(?:no)?indent|centering|maketitle"
        "|[a-z]*skip|(?:new|clear)page|[hv]fill|hline|(?:top|mid|bottom)rule|bf|it|em|rm|sc|tt|tiny|small"
        "|[a-z]+(?:series|shape|family|size)|(?i:large|huge)|xspace|protect|qed|qedhere|tableofcontents"
        "|makeat[a-z]+|relax|appendix|phantomsection|subfloat|[-/!@]"),
    (1, "label|index|cite[a-z]*|includegraphics|input|include|subfile|usepackage|documentclass|[hv]space"
        "|(?:text)?color|colorbox|bibliography(?:style)?|(?:this)?pagestyle|c(?:mid)?(?:line|rule)|pageref"
        "|author|date|title|scalebox|parbox|todo"),
    (2, "set(?:length|counter)|multicolumn|multirow|resizebox|rule|(?:sub)?(?:import|inputfrom|includefrom)"),
    (3, "(?:re)?newenvironment|addcontentsline|InputIfFileExists"),
)  # fmt: skip
GAPS = {"par": Gap.PARAGRAPH, "newline": Gap.LINE, "caption": Gap.PARAGRAPH}
CHARACTERS = {
    **{sign: sign for sign in "%$&#_{}"},
    **dict.fromkeys((" ", "\n", ";", ":", "quad", "qquad", "footnote"), " "),
    **dict.fromkeys(("dots", "ldots"), "..."),
    "ss": "ß",
    ",": "\u2009",
}
LIGATURES = {"``": '"', "''": '"', "{,}": ",", "~": " "}
ACCENTS = {'"': "\u0308", "'": "\u0301", "`": "\u0300", "^": "\u0302", "~": "\u0303"}


def without_comments(text: Text, context: Context) -> Text:
    """Drop all that TeX does not read as markup, so that no macro is looked for in it."""
    return splice(text, _unread(text, context))


def _unread(text: Text, context: Context) -> Iterator[tuple[int, int, str]]:
    ahead, position = Lookahead(text.chars), 0
    while found := UNREAD.search(text.chars, position):
        start, position = found.span()
        if found["comment"]:
            context.note_comment(text, start, position)
            position = skip(LINE_BREAK, text.chars, position)
            yield start, position, " " if text.chars[start - 1 : start].isalpha() else ""
        elif found["environment"]:
            closer = ahead.find(re.escape(rf"\end{{{found['environment']}}}"), position)
            if closer and not text.chars.startswith("}", position):  # or it ends the body of a macro
                position = closer.end()
                yield start, position, "\n\n"
        elif found["underscore"]:
            yield start, position, r"\_"
        elif len(found[0]) > 2:
            yield start, position, " "


@dataclass
class Table:
    start: int
    cell_start: int
    rows: list[list[tuple[int, int]]] = field(default_factory=lambda: [[]])
    depth: int = 1

    def end_cell(self, end: int, next_start: int) -> None:
        self.rows[-1].append((self.cell_start, end))
        self.cell_start = next_start


class Scanner:
    """One pass over expanded text. A method deals with its token and returns where to go on."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.delimiters = Delimiters(draft, tex=True)
        self.arguments = self.delimiters.arguments
        self.closing: dict[int, Gap | str] = {}  # what some closing braces stand for
        self.table: Table | None = None
        self.open: list[tuple[str, int]] = []  # the name and the start of each environment or item

    def scan(self, position: int, end: int) -> None:
        while found := TOKEN.search(self.draft.chars, position, end):
            position = self._token(found)

    def _token(self, found: re.Match[str]) -> int:
        start, end = found.span()
        if found["maths"] and (after := self.delimiters.take(start, end)):
            return after
        if found["edge"]:
            return self._environment(found)
        if found["command"]:
            return self._command(found["command"], start, end)
        if found["accent"]:
            self._become(start, end, unicodedata.normalize("NFC", found["letter"] + ACCENTS[found["accent"]]))
        elif found["blank"]:
            self._become(start, end, Gap.PARAGRAPH)
        elif found[0] == "&":
            self._become(start, end, Gap.ITEM)
            if self.table and self.table.depth == 1:
                self.table.end_cell(start, end)
        elif not found["maths"] and found[0][0] not in "^_":
            self._become(start, end, self.closing.get(start) or LIGATURES.get(found[0], ""))
        return end

    def _become(self, start: int, end: int, meaning: Gap | str) -> int:
        if isinstance(meaning, Gap):
            self.draft.put(start, end, meaning)
        else:
            self.draft.replace(start, end, meaning)
        return end

    def _command(self, name: str, start: int, end: int) -> int:
        if name in ("\\", "tabularnewline"):
            return self._end_row(
                start, self.arguments.after(end, 0) if self.draft.chars[end : end + 1] == "[" else end
            )
        if name == "input":
            end = skip(BARE_FILE, self.draft.chars, end)
        if name == "item":
            self._end_item(start)
            self.open.append((ITEM, start))
            label = self.arguments.optional(end)
            return self._become(start, label[1] if label else end, Gap.ITEM)
        if name in CHARACTERS or name in GAPS:
            return self._become(start, end, GAPS.get(name) or CHARACTERS[name])
        for count, names in DROPPED:
            if re.fullmatch(names, name):
                return self._become(start, self.arguments.after(end, count) if count else end, "")
        heading = name in HEADINGS
        group = self.arguments.group(self.arguments.after(end, 0) if heading else end)
        if group is None:
            return end
        inside, after = group
        if heading:
            self.draft.note_heading(start, HEADINGS.index(name))
            self.closing[after - 1] = Gap.PARAGRAPH
            return self._become(start, inside.start, Gap.SECTION)
        if name == "ensuremath":
            return self.delimiters.place(start, after, inside, display=False)
        if name in REFERENCES:
            return self._become(start, after, rf"\eqref{{{self.draft.chars[inside]}}}")
        if name in CODE:
            self.draft.put_code(start, after, inside)
            return after
        if not MATHS_COMMAND.fullmatch(name):
            return self._become(start, inside.start, "")
        second = self.arguments.group(after)
        return second[1] if second else after

    def _end_row(self, start: int, end: int) -> int:
        if self.table and self.table.depth == 1:
            self.table.end_cell(start, end)
            self.table.rows.append([])
        return self._become(start, end, Gap.LINE)

    def _environment(self, found: re.Match[str]) -> int:
        name, (start, end) = found["environment"], found.span()
        if name in TABLE_ARGUMENTS:
            return self._table_edge(found)
        declared = self.draft.context.macros.table.get(f"theorem{{{name}}}")
        title = STATEMENTS.get(name.rstrip("*").lower()) or (declared.body if declared else "")
        title = title or next((kind.title() for kind in OWN_ENVIRONMENTS if kind in name.lower()), "")
        if found["edge"] == "end":
            self._end_item(start)
            if self.open and self.open[-1][0] == name:
                self.draft.note_block(title, self.open.pop()[1], end)
        else:
            self.open.append((name, start))
            end = self.arguments.after(end, ENVIRONMENT_ARGUMENTS.get(name, 0))
            if title:
                words = Text.standing_for(f"{title}: ", self.draft.text.span(start, end))
                self.draft.put(start, end, Gap.PARAGRAPH, words)
                return end
        return self._become(start, end, " " if name in TRANSPARENT else Gap.PARAGRAPH)

    def _end_item(self, end: int) -> None:
        if self.open and self.open[-1][0] == ITEM:
            self.draft.note_block(*self.open.pop(), end)

    def _table_edge(self, found: re.Match[str]) -> int:
        start, end = found.span()
        if found["edge"] == "begin":
            end = self.arguments.after(end, TABLE_ARGUMENTS[found["environment"]])
            if self.table:
                self.table.depth += 1
            else:
                self.table = Table(start, end)
        elif self.table and self.table.depth > 1:
            self.table.depth -= 1
        elif self.table:
            table, self.table = self.table, None
            table.end_cell(start, end)
            grid = self.draft.grid(table.rows, table.start, end)
            self.draft.put(table.start, end, Gap.PARAGRAPH, grid, Gap.PARAGRAPH)
            return end
        return self._become(start, end, "")


def read(text: Text, context: Context) -> list[Piece]:
    draft = Draft(context.macros.expand(without_comments(text, context), scoped=True), context)
    start = max(draft.chars.find(r"\begin{document}"), 0)
    end = draft.chars.find(r"\end{document}", start)
    end = len(draft.chars) if end < 0 else end
    Scanner(draft).scan(start, end)
    return assemble(draft.parts(start, end))
