"""Markdown and its dialects. Maths is found before lists and headings, which its rows can look like."""

from __future__ import annotations

import html
import re
from typing import TYPE_CHECKING

from derive.documents.delimiters import OPENER, PARAGRAPH_END, Delimiters
from derive.documents.directives import DIRECTIVE, OPTIONS, SCRIPT_ROLES, put_fence, take_role, title_of
from derive.documents.draft import BLOCK, LITERAL, Context, Draft, assemble
from derive.documents.emphasis import hide_emphasis
from derive.documents.layout import Layout
from derive.documents.model import Gap, Piece
from derive.documents.scanning import skip
from derive.source import Span, Text

if TYPE_CHECKING:
    from derive.documents.commonmark import Region

FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*\n(?=\s*+(?:#.*\n\s*+)*+[\w\"-]+ ?[:=])((?s:.*?))\n(?:\1|\.\.\.)[ \t]*$", re.M
)
# Loading the parser takes longer than reading a short note, and without one of these it would find nothing.
MAY_HAVE_REGIONS = re.compile(r"```|~~~|:::|!!!|\?\?\?|\[!|^[ >]*?(?: {4}|\t)", re.M)
CALLOUT = re.compile(r">[ \t]*(\[!(\w+)\][+-]?)")
ADMONITION_TITLE = re.compile(r"\S++[\w -]*+")
DIV_HEADING = re.compile(r"\n\s*+(#{1,6} )")
NAMES_A_FILE = re.compile(r"\{(?:figure|only|grid|container|div|=html)")
MODULO = re.compile(r"\b\w %% \w\b")
CHILD = re.compile(r"""\{include\}\s*(\S+)|\{r\b.*\bchild\s*=\s*(?:c\()?["']([^"']+)""")

TAGS = (
    "a|b|i|u|p|em|strong|span|div|center|font|small|big|mark|img|br|hr|h[1-6]|[uod]l|li|d[dt]|table"
    "|thead|tbody|t[rdh]|details|summary|figure|figcaption|blockquote|section|sub|sup|kbd|var|iframe|video"
)
TAG_GAPS = {
    **dict.fromkeys(("p", "div", "hr", "table", "blockquote"), Gap.PARAGRAPH),
    **dict.fromkeys(("li", "td", "th", "tr"), Gap.ITEM),
    "br": Gap.LINE,
}
RAISED = r"[^\s^$`]{1,40}+"
NO_EXPONENT = r"(?:[\s.,;:=)\]/×·|]|$|(?:(?<=\^\w\^)|(?<=\^\w\w\^))[-+*])"

# In order of precedence. Each name is a method of `Scanner`.
TOKENS = {
    "include": r"""(?:\{\{< *+include|^--8<--) ++["']?(?P<file>[^\s"'<>]++)["']?(?: *+>\}\})?""",
    "aside": r"(?<!\S)(?<![\d)] )%%(?!%)",
    "reference": r"\\@ref\((?P<bookdown>eq:[\w/-]++)\)|(?<!\w)\[?@(?P<quarto>eq-[\w-]++)\]?",
    "comment": r"<!--",
    "remark": r"^(?:\[//\]: ?#|\[comment\]: |%[ \t]*derive:).*",
    "raw": r"<(?i:(?P<element>pre|script|style|code|del|strike|s))(?: [^<>\n]*+)?>|~~(?=[^\s~])",
    "liquid": r"\{%-? *+(?P<liquid_name>\w+)",
    "role": r"(?:\{(?P<myst>[\w:-]{1,20})\}|:(?P<sphinx>[a-z_]{1,20}):)`(?P<content>[^`\n]*+)`",
    "code": r"`++",
    "maths": rf"\\\\[(\[]|{OPENER}",
    "escape": r"\\[\\$*_`#|<>\[\]&~]|\\$",
    "script": r"<(?P<level>su[bp])>(?P<raised>[^<>\n$]++)</su[bp]>",
    # Pandoc's `2^3^`. The last caret has no exponent after it, which tells it from typed `x^2+y^2`.
    "superscript": rf"(?<=\S)\^(?P<above>{RAISED})\^(?=(?:{RAISED}\^{RAISED}\^){{0,8}}+{NO_EXPONENT})",
    "subscript": r"(?<=[^\W\d])~(?P<below>\w{1,20}+)~(?!~)",
    "tag": rf"</?(?i:(?P<tag_name>{TAGS}))"
    r"(?:\s++[\w:-]++(?:=(?:\"[^\"<]*+\"|'[^'<]*+'|[^\s<>]++))?)*+\s*+/?>",
    "entity": r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});",
    "address": r"<https?:[^\s<>]*+>|https?://[^\s<>()\[\]|*]++|^\[[^\[\]\n^]++\]: +\S++(?: \".*)?$"
    r"|\[\^[\w-]++\]:?|^\([\w:-]++\)=$|\{:[^{}\n]*+\}|\[-?@[A-Za-z][^\[\]\n]*+\]"
    r"|\{\{<[^{}\n]*+\}\}",
}
TOKEN = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in TOKENS.items()), re.M)
LINK = re.compile(
    r"(?<![A-Za-z0-9)\]])(!?)\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]"
    r"\(((?:[^()\s]|\([^()\s]*+\))*+)(?: \"[^\"\n]*\")?\)"
)
# `[1 - p](1 - q)` is a product.
LINK_TARGET = re.compile(r"\0|[A-Za-z]{2}.*[/.]|^[/#]|^\.\.?/|[./][A-Za-z]{2}|^[A-Za-z][\w-]{3,}$|^$")


class Scanner:
    """What to do with each of `TOKENS`."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.delimiters = Delimiters(draft, markdown=True)
        self.ahead = self.delimiters.ahead
        self.macros = draft.context.macros
        self.open_divs: list[tuple[str, int]] = []  # the title and the start of each
        self.indented: list[Span] = []

    def region(self, region: Region) -> int:
        """Deal with a block that the parser found. Returns where to go on."""
        kind, start, line_end, body_end, end, info = region
        if kind == "code_block":
            self.indented.append(Span(start, end))
        elif kind == "div":
            return self._div(start, line_end, info)
        elif kind == "admonition_open":
            self.draft.note_block(title_of(info), start, end)
            return self._titled(title_of(info), start, skip(ADMONITION_TITLE, self.draft.chars, start))
        elif kind == "blockquote_open":
            if callout := CALLOUT.match(self.draft.chars, start):
                self.draft.note_block(title_of(callout[2]), start, end)
                return self._titled(title_of(callout[2]), *callout.span(1))
        elif info == "{eval-rst}":
            from derive.documents import rst

            pieces = rst.read(self.draft.text[line_end:body_end], self.draft.context)
            self.draft.put(start, end, Gap.PARAGRAPH, *pieces, Gap.PARAGRAPH, mark=BLOCK)
            return end
        else:
            if child := CHILD.match(info):
                self.macros.load("", child[1] or child[2])
            return put_fence(self.delimiters, info, start, slice(line_end, body_end), end)
        return start

    def _div(self, start: int, line_end: int, info: str) -> int:
        chars, title = self.draft.chars, title_of(info)
        if not info:
            if self.open_divs:
                self.draft.note_block(*self.open_divs.pop(), line_end)
            return self._titled("", start, line_end)
        self.open_divs.append((title, start))
        options_end = skip(OPTIONS, chars, line_end)
        self.draft.hide(line_end, options_end)
        if title and (heading := DIV_HEADING.match(chars, line_end)):  # in Quarto, it is the title of the div
            self.draft.hide(*heading.span(1))
        named = DIRECTIVE.match(info)
        if named and named.end() < len(info) and not NAMES_A_FILE.match(info):
            words = self._titled(title, start, chars.index("}", start) + 1)
            return max(options_end, self.draft.scan(TOKEN, self, words, line_end))
        return self._titled(title, start, options_end)

    def _titled(self, title: str, start: int, end: int) -> int:
        words = Text.standing_for(title and f"{title.title()}:", self.draft.text.span(start, end))
        self.draft.put(start, end, Gap.PARAGRAPH, words, mark=BLOCK)
        return end

    def include(self, found: re.Match[str]) -> None:
        self.macros.load("", found["file"])
        self.draft.hide(*found.span())

    def aside(self, found: re.Match[str]) -> int | None:
        """Obsidian's comments. R's `a %% b` and Jupyter's `%%time` open none."""
        closer = self.ahead.find(r"%%(?! ?[\d(])", found.end())
        if closer is None:
            return None
        chars, (start, end) = found.string, (found.start(), closer.end())
        ends_line = chars[end : end + 2].partition("\n")[0].strip() == ""
        opens_line = chars[max(0, start - 1) : start] in "\n"
        if not (ends_line and opens_line) and (
            self._leaves_paragraph(found, closer) or MODULO.search(chars, max(0, start - 3), start + 5)
        ):
            return None
        self.draft.comment(start, end)
        return end

    def reference(self, found: re.Match[str]) -> None:
        self.draft.replace(*found.span(), rf"\eqref{{{found['bookdown'] or found['quarto']}}}")

    def comment(self, found: re.Match[str]) -> int | None:
        closer = self.ahead.find("-->", found.end())
        if closer is None:
            return None
        self.draft.comment(found.start(), closer.end())
        return closer.end()

    def remark(self, found: re.Match[str]) -> None:
        self.draft.comment(*found.span())

    def raw(self, found: re.Match[str]) -> int | None:
        """Code, scripts and struck-out text."""
        element = (found["element"] or "").lower()
        closer = self.ahead.find(f"(?i)</{element}>" if element else "~~", found.end())
        if closer is None or (element in ("", "s", "strike") and self._leaves_paragraph(found, closer)):
            return None
        body = slice(found.end(), closer.start())
        if element == "script" and "acros" in found.string[body]:
            from derive.documents.renderers import take_script

            take_script(found.string[body], self.macros)
        if "math/tex" in found[0]:
            return self.delimiters.place(found.start(), closer.end(), body, display="display" in found[0])
        return self._code_span(found.start(), closer.end(), body if element == "code" else slice(0))

    def liquid(self, found: re.Match[str]) -> int | None:
        name, tag_end = found["liquid_name"], self.ahead.find("%}", found.end())
        if tag_end is None:
            return None
        end = tag_end.end()
        if name in ("include", "include_relative"):
            self.macros.load("", found.string[found.end() : tag_end.start()].strip().partition(" ")[0])
        if name in ("math", "m", "latex", "katex", "highlight", "comment"):
            closer = self.ahead.find(rf"\{{%-? *(?:end{name}|em) *-?%\}}", end)
            if closer and name not in ("highlight", "comment"):
                body = slice(end, closer.start())
                return self.delimiters.place(found.start(), closer.end(), body, display=name != "m")
            end = closer.end() if closer else end
        self.draft.hide(found.start(), end)
        return end

    def role(self, found: re.Match[str]) -> None:
        take_role(self.delimiters, found, found["myst"] or found["sphinx"])

    def code(self, found: re.Match[str]) -> int | None:
        closer = self.ahead.find(f"(?<!`){found[0]}(?!`)", found.end())
        is_prime = found[0] == "`" and re.match(
            r"[A-Za-z)]`[ (=]", found.string[found.start() - 1 : found.end() + 1]
        )
        if closer is None or is_prime or self._leaves_paragraph(found, closer):
            return None
        return self._code_span(found.start(), closer.end(), slice(found.end(), closer.start()))

    def maths(self, found: re.Match[str]) -> int | None:
        end = self.delimiters.take(*found.span())
        if end is None and found[0] == r"\[":
            self.escape(found)
        return end

    def escape(self, found: re.Match[str]) -> None:
        if found[0] != "\\\\":  # in LaTeX typed without delimiters, it ends a row
            start, end = found.span()
            self.draft.put(start, end, self.draft.text[start + 1 : end], mark=LITERAL)

    def script(self, found: re.Match[str]) -> None:
        self.draft.put_script(found, "raised", SCRIPT_ROLES[found["level"]])

    def superscript(self, found: re.Match[str]) -> None:
        self.draft.put_script(found, "above", "^")

    def subscript(self, found: re.Match[str]) -> None:
        self.draft.put_script(found, "below", "_")

    def tag(self, found: re.Match[str]) -> None:
        name, closes = found["tag_name"].lower(), found[0][1] == "/"
        if (
            len(name) == 1
            and name != "p"
            and not closes
            and not self.ahead.find(f"(?i)</{name}>", found.end())
        ):
            return  # `a<b and c>d`
        if re.fullmatch("h[1-6]", name):
            self.draft.put(*found.span(), Gap.PARAGRAPH if closes else Gap.SECTION, mark=BLOCK)
            if not closes:
                self.draft.note_heading(found.start(), int(name[1]))
        elif name in TAG_GAPS:
            self.draft.put(*found.span(), TAG_GAPS[name], mark=BLOCK)
        else:
            self.draft.hide(*found.span())

    def entity(self, found: re.Match[str]) -> None:
        self.draft.replace(*found.span(), html.unescape(found[0]).replace("\xa0", " "))

    def address(self, found: re.Match[str]) -> None:
        self.draft.hide(*found.span())

    def _leaves_paragraph(self, opener: re.Match[str], closer: re.Match[str]) -> bool:
        return self.ahead.comes_before(PARAGRAPH_END, opener.end(), closer.start())

    def _code_span(self, start: int, end: int, body: slice) -> int:
        self.draft.put_code(start, end, body)
        return end


def hide_link_targets(draft: Draft) -> None:
    for link in LINK.finditer(draft.view()):
        if link[1]:
            draft.hide(*link.span())
        elif LINK_TARGET.search(link[3][:200]):
            draft.unwrap(link, 2)


def _take_front_matter(draft: Draft) -> int:
    """Returns where it ends. A rule that is followed by anything but a key opens none."""
    found = FRONT_MATTER.match(draft.chars)
    if found is None:
        return 0
    for comment in re.finditer("#.*", found[0]):
        draft.comment(*comment.span())
    draft.hide(*found.span())
    if re.search(r"\\|include|metadata", found[2]):
        from derive.documents.renderers import take_yaml

        take_yaml(found[2], draft.context.macros)
    return found.end()


def read(text: Text, context: Context) -> list[Piece]:
    draft = Draft(text, context)
    scanner, position = Scanner(draft), _take_front_matter(draft)
    if MAY_HAVE_REGIONS.search(draft.chars, position):
        from derive.documents.commonmark import regions

        for region in regions(draft.chars, position):
            position = draft.scan(TOKEN, scanner, position, region.start)
            if position <= region.start:  # or it lies in a formula or a comment
                position = scanner.region(region)
    draft.scan(TOKEN, scanner, position)
    layout = Layout(draft, "markdown", scanner.indented)
    hide_link_targets(draft)
    hide_emphasis(draft)
    return assemble(layout.parts())
