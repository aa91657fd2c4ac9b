"""Markdown and its dialects. Maths is found before blocks, since a formula's rows can look like any block."""

from __future__ import annotations

import html
import re

from derive.documents.delimiters import BLANK_LINE, OPENER, Delimiters
from derive.documents.draft import BLOCK, LITERAL, Context, Draft, assemble
from derive.documents.emphasis import hide_emphasis
from derive.documents.fences import FENCE, SCRIPT_ROLES, take_fence, take_role
from derive.documents.layout import Layout
from derive.documents.model import Gap, Piece
from derive.documents.scanning import skip
from derive.source import Text

FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*\n(?=\s*+(?:#.*\n\s*+)*+[\w\"-]+ ?[:=])(?s:.*?)\n(?:\1|\.\.\.)[ \t]*$", re.M
)

TAGS = (
    "a|b|i|u|p|em|strong|span|div|center|font|small|big|mark|img|br|hr|h[1-6]|[uod]l|li|d[dt]|table"
    "|thead|tbody|t[rdh]|details|summary|figure|figcaption|blockquote|section|sub|sup|kbd|var|iframe|video"
)
TAG_GAPS = {
    **dict.fromkeys(("p", "div", "hr", "table", "blockquote"), Gap.PARAGRAPH),
    **dict.fromkeys(("li", "td", "th", "tr"), Gap.ITEM),
    "br": Gap.LINE,
}

# In order of precedence. Each name is a method of `Scanner`.
TOKENS = {
    "fenced": FENCE,
    "comment": r"<!--",
    "remark": r"^(?:\[//\]: ?#|\[comment\]: |%[ \t]*derive:).*",
    "raw": r"<(?i:(?P<element>pre|script|style|code|del|s))(?: [^<>\n]*+)?>|~~(?=[\w$\\])",
    "liquid": r"\{%-? *+(?P<liquid_name>\w+)",
    "role": r"(?:\{(?P<myst>[\w:-]{1,20})\}|:(?P<sphinx>[a-z_]{1,20}):)`(?P<content>[^`\n]*+)`",
    "code": r"`++",
    "maths": rf"\\\\[(\[]|{OPENER}",
    "escape": r"\\[\\$*_`#|<>\[\]&~]|\\$",
    "script": r"<(?P<level>su[bp])>(?P<raised>[^<>\n$]++)</su[bp]>",
    "tag": rf"</?(?i:(?P<tag_name>{TAGS}))"
    r"(?:\s++[\w:-]++(?:=(?:\"[^\"<]*+\"|'[^'<]*+'|[^\s<>]++))?)*+\s*+/?>",
    "entity": r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});",
    "address": r"<https?:[^\s<>]*+>|https?://[^\s<>()\[\]|*]++|^\[[^\[\]\n^]++\]: +\S++(?: \".*)?$"
    r"|\[\^[\w-]++\]:?|^\([\w:-]++\)=$|\{:[^{}\n]*+\}|\[-?@[A-Za-z][^\[\]\n]*+\]",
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
        self.delimiters = Delimiters(draft)
        self.ahead = self.delimiters.ahead

    def fenced(self, found: re.Match[str]) -> int:
        return take_fence(self.delimiters, found)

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
        if closer is None or (element in ("", "s") and self._leaves_paragraph(found, closer)):
            return None
        body = slice(found.end(), closer.start())
        if "math/tex" in found[0]:
            return self.delimiters.place(found.start(), closer.end(), body, display="display" in found[0])
        return self._code_span(found.start(), closer.end(), body if element == "code" else slice(0))

    def liquid(self, found: re.Match[str]) -> int | None:
        name, tag_end = found["liquid_name"], self.ahead.find("%}", found.end())
        if tag_end is None:
            return None
        end = tag_end.end()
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
        return self.ahead.comes_before(BLANK_LINE + r"|\n[ \t>]*```", opener.end(), closer.start())

    def _code_span(self, start: int, end: int, body: slice) -> int:
        self.draft.put_code(start, end, body)
        return end


def hide_link_targets(draft: Draft) -> None:
    for link in LINK.finditer(draft.view()):
        if link[1]:
            draft.hide(*link.span())
        elif LINK_TARGET.search(link[3][:200]):
            draft.unwrap(link, 2)


def read(text: Text, context: Context) -> list[Piece]:
    draft = Draft(text, context)
    start = skip(FRONT_MATTER, draft.chars, 0)
    for comment in re.finditer("#.*", draft.chars[:start]):
        draft.comment(*comment.span())
    draft.hide(0, start)
    draft.scan(TOKEN, Scanner(draft), start)
    layout = Layout(draft, "markdown")
    hide_link_targets(draft)
    hide_emphasis(draft)
    return assemble(layout.parts())
