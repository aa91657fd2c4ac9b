"""Where delimited maths opens and closes."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from derive.documents.definitions import DEFINERS
from derive.documents.draft import BLOCK, INLINE, Draft
from derive.documents.macros import substitute
from derive.documents.model import Maths
from derive.documents.scanning import Arguments, splice, without
from derive.source import Text

ENVIRONMENTS = (
    r"(?:equation|align|x{0,2}alignat|flalign|gather|multline|eqnarray|IEEEeqnarray|displaymath|math|dmath"
    r"|empheq|(?:sub)?numcases|aligned|gathered|split)\*?"
)
MATHS_OPENER = rf"\$\$?|\\[(\[]|\\begin[ \t]*\{{{ENVIRONMENTS}\}}"
OPENER = rf"\\(?:{'|'.join(DEFINERS)})\b|{MATHS_OPENER}"
BARE_ENVIRONMENTS = ("math", "displaymath")  # nothing but delimiters
# The displays of packages, each with how many arguments it takes and what it comes to in amsmath.
PACKAGE_DISPLAYS = {
    "dmath": (0, "", ""),
    "IEEEeqnarray": (1, r"\begin{eqnarray}", r"\end{eqnarray}"),
    "empheq": (1, r"\begin{align}", r"\end{align}"),
    **dict.fromkeys(("numcases", "subnumcases"), (1, r"#1 \begin{cases}", r"\end{cases}")),
}
PACKAGE_EDGE = re.compile(rf"\\(begin|end)[ \t]*\{{({'|'.join(PACKAGE_DISPLAYS)})\*?\}}")
PARAGRAPH_END = r"\n[ \t>]*+(?:\n|```|:::)"
UNESCAPED = r"(?:(?<!\\)|(?<=\\\\))"

# knitr and Quarto put in the value of this before the maths is read.
INLINE_CODE = r"`(?:r|\{[a-z]++\}) [^`\n]++`"
WORDS_IN_MATHS = r"\\(?:text[a-z]*|[mh]box)\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
INLINE_BODY = re.compile(rf"((?:{WORDS_IN_MATHS}|{INLINE_CODE}|\\.|[^$\\])++)\$", re.S)
RUNS_CODE = re.compile(rf"(?!`r (?:[-+=<>*/^] |[^`]*\\)){INLINE_CODE}")  # GitHub's $`r = 1`$ runs none
COMPUTED = re.compile(rf"(?:\$ ?)?({RUNS_CODE.pattern})")
# `$x =$` goes on in the value after it, unless more arithmetic follows that.
ENDS_IN_EQUALS = re.compile(r"(?:=|\\approx) ?\Z")
COMPUTED_VALUE = re.compile(rf" ?{RUNS_CODE.pattern}(?=[.,;:)]| +[A-Za-z]{{2}}|\s*\Z| *\n\n)")
QUOTE_MARKS = re.compile(r"(?:[ \t]*+(?:(?:[-*+]|\d+[.)]) +)?>){1,20}")
ENDS_LINE = re.compile(r"[ \t.,;。，]*(?:$|<!--|\{#|:eqlabel:|\([\w.:-]+\)[ \t]*$)", re.M)
LABEL_AFTER = re.compile(
    r"\s{0,9}:eqlabel:`([^`\n]+)`|[ \t]*\{#([\w:.-]+)\}|[ \t]*\(([A-Za-z][\w:.-]{3,})\)$", re.M
)
# After a number, a percent sign is meant as one, unless words follow it.
COMMENT = re.compile(r"\\.|(?<=\d)%|(?<=\d )%(?![ \t]*[^\W\d])|(%.*)")
NOT_WORDS = re.compile(
    r"\\(?:text|math|operatorname|mbox|label|tag|begin|end)[a-z]*\*?\s*\{[^{}]*\}|\\[A-Za-z]+"
)
WORDS = re.compile(r"(?<![\w^])[^\W\d_]{2,}+,? [^\W\d_]{2,}+,? [^\W\d_]{2,}|[\u4e00-\u9fff]{4}")
MATHS_SIGN = re.compile(r"\\[A-Za-z]|[=^_<>≈≤≥]|\A\s*[^\W\d](?:\([^()]*\))?\s*\Z|\w\s*[+*/]\s*\w")
TEX_SIGN = re.compile(r"\\[A-Za-z]|[\^_{]")
AFTER_AMOUNT = re.compile(r"\d ?\Z")
BOOKDOWN_LABEL = re.compile(r"\(\\#(eq:[\w/-]+)\)")
# GitHub and Jekyll read Markdown's escapes before the maths, so authors double their backslashes.
# In plain TeX these would end a row, and be followed by what starts none.
DOUBLED = re.compile(
    r"(?<!\\)\\\\(?:[,;!](?!\s*$)|(?:frac|sqrt|cdot|times|begin|left)\b)|(?:left|right|[Bb]igg?[lr]?)\\\\[{}|]"
    r"|(?<!\\)\\\\\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+(?<=[^\\]\\\\)\}"
)
BACKSLASH_PAIR = re.compile(r"\\\\\\\\|\\\\(?=[,;:!{}|#%]|[A-Za-z]{2})")
ESCAPED = re.compile(r"\\\\|\\(\*|_(?=\{))|&(lt|gt|amp);")
ENTITIES = {"lt": "<", "gt": ">", "amp": "&"}
LAYOUT = re.compile(r"\\(?:ensuremath|xspace|protect)(?![A-Za-z])")


def has_words(body: str) -> bool:
    return WORDS.search(NOT_WORDS.sub("#", body)) is not None


def looks_like_maths(body: str) -> bool:
    return MATHS_SIGN.search(body) is not None and not has_words(body)


def _value_of(code: str) -> str:
    """An unknown of its own, as knitr spells it in LaTeX. What TeX would act on is given by its number."""
    name = re.sub(r"[^A-Za-z0-9 (),.+*/-]", lambda char: f"({ord(char[0])})", code[:-1].partition(" ")[2])
    return rf"\Sexpr{{{name}}}"


def unescaped(text: Text) -> Text:
    """The TeX that is left when Markdown has read a formula."""
    text = splice(text, ((*code.span(), _value_of(code[1])) for code in COMPUTED.finditer(text.chars)))
    if DOUBLED.search(text.chars):
        pairs = BACKSLASH_PAIR.finditer(text.chars)
        text = splice(text, ((*pair.span(), pair[0][: len(pair[0]) // 2]) for pair in pairs))
    escapes = (found for found in ESCAPED.finditer(text.chars) if found.lastindex)
    text = splice(text, ((*found.span(), found[1] or ENTITIES[found[2]]) for found in escapes))
    labels = BOOKDOWN_LABEL.finditer(text.chars)
    return splice(text, ((*label.span(), rf"\label{{{label[1]}}}") for label in labels))


def in_amsmath(text: Text) -> Text:
    arguments, parts, position = Arguments(text.chars), [], 0
    while edge := PACKAGE_EDGE.search(text.chars, position):
        count, opening, closing = PACKAGE_DISPLAYS[edge[2]]
        parts.append(text[position : edge.start()])
        position, values = edge.end(), []
        if edge[1] == "begin":
            position = (
                arguments.after(position, 0) if count or text.chars.startswith("[", position) else position
            )
            if count and (group := arguments.group(position)):
                values, position = [text[group[0]]], group[1]
        parts += substitute(
            opening if edge[1] == "begin" else closing, values, text.span(edge.start(), position)
        )
    return Text.join([*parts, text[position:]]) if parts else text


class Delimiters:
    """Puts the maths of a draft in its place. Outside TeX, a dollar sign may belong to a price."""

    def __init__(self, draft: Draft, *, tex: bool = False, markdown: bool = False) -> None:
        self.draft = draft
        self.chars = draft.chars
        self.tex = tex
        self.markdown = markdown
        self.arguments = Arguments(draft.chars)
        self.ahead = self.arguments.ahead

    def take(self, start: int, end: int) -> int | None:
        """Read the maths that `chars[start:end]` opens. Returns where it ends, or None if it opens none."""
        opener = self.chars[start:end]
        if opener == "$":
            return self._dollar(start)
        if opener == "$$":
            return self._double_dollar(start)
        if opener.endswith("}"):
            return self._environment(start, end)
        if opener[1:] in DEFINERS:
            return self._definition(start, end)
        return self._bracket(start, end)

    def place(self, start: int, end: int, body: slice, *, display: bool, label: Text | None = None) -> int:
        """Put `body` in place of `chars[start:end]`, with a label that follows it. Returns the end."""
        text = self.draft.text[body]
        if not self.tex:
            text = self._unquoted(text, start)
            text = self.draft.context.macros.expand(
                self._without_comments(unescaped(text) if self.markdown else text)
            )
            if display and (found := LABEL_AFTER.match(self.chars, end)):
                label, end = self.draft.text[slice(*found.span(found.lastindex or 0))], found.end()
        text = in_amsmath(without(text, LAYOUT))
        if label and text:
            text = Text.join([text, *substitute(r" \label{#1}", [label], text.span(len(text) - 1))])
        extent = self.draft.text.span(start, end) if start < end else None
        maths = Maths(text, display, self.draft.context.macros.problem_in(text.chars), extent)
        self.draft.put(start, end, maths, mark=BLOCK if display else INLINE)
        return end

    def _definition(self, start: int, end: int) -> int:
        """Pandoc and R Markdown take macros that are defined outside maths."""
        end = self.draft.context.macros.define(self.chars[start + 1 : end], self.arguments, end)
        self.draft.hide(start, end)
        return end

    def _dollar(self, start: int) -> int | None:
        found = INLINE_BODY.match(self.chars, start + 1)
        if found is None or self.ahead.comes_before(PARAGRAPH_END, start, found.end()):
            return None
        body, end = found[1], found.end()
        if not self.tex and not self._is_maths(body, start, end):
            return None
        if self.markdown and ENDS_IN_EQUALS.search(body) and (value := COMPUTED_VALUE.match(self.chars, end)):
            return self.place(start, value.end(), slice(start + 1, value.end()), display=False)
        ticks = len(body) > 2 and body[0] == body[-1] == "`" and not RUNS_CODE.match(body)
        return self.place(start, end, slice(start + 1 + ticks, end - 1 - ticks), display=False)

    def _is_maths(self, body: str, start: int, end: int) -> bool:
        """Pandoc's rule, relaxed for a body that can only be maths."""
        after_amount = AFTER_AMOUNT.search(self.chars, max(0, start - 2), start)
        padded, before_digit = body != body.strip(), self.chars[end : end + 1].isdigit()
        if not padded and not before_digit:
            return not (body[0].isdigit() and has_words(body) and not TEX_SIGN.search(body))
        if after_amount or before_digit or (body[0].isdigit() and self.chars[end : end + 1].isalpha()):
            return TEX_SIGN.search(body) is not None and not has_words(body)
        return looks_like_maths(body)

    def _double_dollar(self, start: int) -> int | None:
        closer = self.ahead.find(UNESCAPED + r"\$\$", start + 2)
        if closer is None or self._runs_into_prose(start, closer.start()):
            return None
        body = slice(start + 2, closer.start())
        display = self.tex or "\n" in self.chars[body] or bool(ENDS_LINE.match(self.chars, closer.end()))
        return self.place(start, closer.end(), body, display=display)

    def _bracket(self, start: int, end: int) -> int | None:
        opener = self.chars[start:end]
        closer = self.ahead.find(UNESCAPED + re.escape(opener.replace("(", ")").replace("[", "]")), end)
        if closer is None or self.ahead.comes_before(r"(?<!\\)" + re.escape(opener), end, closer.start()):
            return None
        body, display = self.chars[end : closer.start()], opener.endswith("[")
        if self._runs_into_prose(start, closer.start()):
            return None
        if not self.tex and not MATHS_SIGN.search(body) and (display or has_words(body)):
            return None  # Markdown's escaped brackets
        return self.place(start, closer.end(), slice(end, closer.start()), display=display)

    def _environment(self, start: int, end: int) -> int | None:
        name = self.chars[start : end - 1].partition("{")[2]
        braced = rf"[ \t]*\{{{re.escape(name)}\}}"
        closer = self.ahead.find(rf"\\end{braced}", end)
        if closer is None or self.ahead.comes_before(rf"\\begin{braced}", end, closer.start()):
            return None
        body = slice(end, closer.start()) if name in BARE_ENVIRONMENTS else slice(start, closer.end())
        return self.place(start, closer.end(), body, display=name != "math")

    def _runs_into_prose(self, start: int, end: int) -> bool:
        """Whether a stray opener would swallow the paragraphs after it."""
        if not self.ahead.comes_before(PARAGRAPH_END, start, end):
            return False
        body = self.chars[start + 2 : end]
        return not looks_like_maths(body) or bool(re.search(r"\$|```|\n#+ ", NOT_WORDS.sub("", body)))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.chars))]

    def _unquoted(self, text: Text, start: int) -> Text:
        if "\n" not in text.chars:
            return text
        line = self._line_starts[bisect_right(self._line_starts, start) - 1]
        marks = QUOTE_MARKS.match(self.chars, line, start)
        if marks is None:
            return text
        return without(text, re.compile(rf"(?m)^(?:[ \t]*>){{1,{marks[0].count('>')}}}"))

    def _without_comments(self, text: Text) -> Text:
        if "%" not in text.chars:
            return text
        comments = [found.span() for found in COMMENT.finditer(text.chars) if found[1]]
        for comment in comments:
            self.draft.context.note_comment(text, *comment)
        return splice(text, ((*comment, "") for comment in comments))
