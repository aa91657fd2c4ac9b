"""The half of the lexer that reads TeX's commands and braces, and drops what only dresses a formula."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from derive.notation import vocabulary as words
from derive.notation.lexer import Lexer
from derive.notation.tokens import ENDS_OPERAND, JOINING, SPACED, STARTS_OPERAND, Token, token_at
from derive.source import Text

_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_ARGUMENT = re.compile(r"\s*(\\[A-Za-z]+|\\.|\S)", re.DOTALL)
_SCRIPT = re.compile(r"\s*(?:\\limits\s*)?[_^]")
_ROW_OPTION = re.compile(r"\*?(?:\[-?[0-9.]+\s*[a-z]{2}\])?")
_PLACEMENT = re.compile(r"\[[tbclr]\]")
_TEXT_SPACE = re.compile(r"\\[ ,;:!]|~|\\q?quad\b")
_TEXT_MARKUP = re.compile(r"\\(?:text[a-z]{0,6}|emph|mathrm|rm|it|bf)\b|[{}]|\\(?=[_%&#])")
_WORDLIKE = re.compile(r"\s*(?:[^\W\d_](?:\w|\\_|[ .'~]|-(?=\w\w)|\\[ ,;])*)")
_NUMERIC = re.compile(r"(?:[-+=0-9.,;:()\[\]/*<>|\s]|\\%)+")
_TYPED_CONDITION = re.compile(r"\s*(?:if|for|when) (?=[^\\]*[<>=≤≥][^\\]*$)")
_MAXIMUM = re.compile(r"(?:\s|\\[,;!: ])*\\?(?:operatorname\*?|mathrm|text)?\{?(max|min)(?![a-z])")
_LEFT_TRANSPOSE = re.compile(
    r"\{\s*\}\s*\^\s*(?:\{\s*(?:\\mathrm\s*)?(t|T|\\top)\s*(?:\\!)?\}|(t|T|\\top))(?:\\!|\s)*"
    r"(?=[A-Za-z(]|\\(?:left|math|bold|bm|vec))"
)
_RESTYLED_SIGN = {
    "def": ":=",
    "!": "!=",
    r"\Delta": ":=",
    r"\triangle": ":=",
    "def.": ":=",
    r"\vartriangle": ":=",
    "?": "=?",
    **dict.fromkeys(("d", "D", "d.", "dist", "dist.", "law", r"\mathcalD", r"\mathcalL"), "=d"),
}
_ARGUMENT_COUNTS = {"frac": 2, "binom": 2, "underset": 2, "dv": 2, "pdv": 3}
_TAKES_ARGUMENT = frozenset({"^", "_", "command", "accent", "font"})
_ANGLES = {"<": "⟨", ">": "⟩"}
_NEGATED = {"=": "≠", "∈": "∉"}
# How far to look back for the `\right.` that a `\left.` takes up again.
_ROW_BREAK_TOKENS = 12
# Each argument that is read as text is copied, so this bounds the cost of nested ones.
_MAX_TEXT = 2000


def tokenise(text: Text, *, typed: bool, decimal_comma: bool) -> list[Token]:
    tokens = [
        token for token in _TexLexer(text, typed=typed, decimal_comma=decimal_comma).run() if token.kind
    ]
    for index, token in enumerate(tokens):
        if token.kind == "unknown" and token.tex and token.text[1:].isalpha() and _is_symbol(tokens, index):
            token.kind, token.text, token.note = "name", token.text[1:], "unknown"
    return _with_ranges_listed(tokens)


def _with_ranges_listed(tokens: list[Token]) -> list[Token]:
    """`k = 1 ⋯ K` is `k = 1, …, K`, and no product."""
    for at in reversed([index for index, token in enumerate(tokens) if token.text == "dots"]):
        before, name, sign, first, dots, last = (token_at(tokens, at + step) for step in range(-4, 2))
        is_index = name.kind == "name" and name.text.islower() and before.kind not in JOINING | {"^", "_"}
        if is_index and sign.text == "=" and first.text.isdigit() and last.kind in STARTS_OPERAND:
            comma = replace(dots, kind="separator", text=",", raw="")
            tokens[at : at + 1] = comma, dots, replace(comma)
    return tokens


def _is_symbol(tokens: list[Token], index: int) -> bool:
    """Whether an unknown command stands where no operator could, and takes no argument in braces."""
    before, after = token_at(tokens, index - 1), token_at(tokens, index + 1)
    if before.kind in ("^", "_", "unknown") or after.kind == "unknown":
        return False  # `x^\\tr` is as likely a transpose as a power
    is_raised = after.kind == "^" and token_at(tokens, index + 2).kind == "number"
    if is_raised and token_at(tokens, index + 3).kind in STARTS_OPERAND:
        return False  # a function, as in `\sen^2 x`
    if before.kind in ENDS_OPERAND | {"text", "bar"}:
        if after.kind == "^" or (after.raw == "(" and after.span.start == tokens[index].span.end):
            return True
        return before.kind == "number" and after.kind not in STARTS_OPERAND | {"plus", "text", "bar", "_"}
    if before.kind in ("nothing", "row", "&", "quad") and after.kind in (
        "nothing",
        "row",
        "&",
        "quad",
        "plus",
    ):
        return before.kind == "nothing" and after.kind == "plus"
    return after.text == "(" or after.kind not in STARTS_OPERAND | {"text", "bar"}


@dataclass(slots=True)
class _Group:
    opener: Token
    index: int
    arguments_left: int  # of the command that takes this group, itself included


class _TexLexer(Lexer):
    """A token that turns out to mean nothing has its kind emptied, and `tokenise` leaves it out."""

    def __init__(self, text: Text, *, typed: bool, decimal_comma: bool) -> None:
        super().__init__(text, typed=typed, decimal_comma=decimal_comma)
        self.groups: list[_Group | None] = []  # None for a pair of braces that only dresses its content
        self.remarks: set[int] = set()
        self.awaited = (-1, 0)  # the token count at which a command still wants this many arguments

    @cached_property
    def brace_ends(self) -> dict[int, int]:
        ends, starts = {}, []
        for found in _BRACE.finditer(self.chars):
            if found[0] == "{":
                starts.append(found.start())
            elif found[0] == "}" and starts:
                ends[starts.pop()] = found.end()
        return ends

    def argument(self) -> tuple[int, int]:
        """Step over one argument, and say where its content lies."""
        found = _ARGUMENT.match(self.chars, self.position)
        if found is None:
            return self.position, self.position
        start, self.position = found.span(1)
        if start in self.brace_ends:
            self.position = self.brace_ends[start]
            return start + 1, self.position - 1
        return start, self.position

    def argument_text(self) -> str:
        start, end = self.argument()
        return self.chars[start : min(end, start + _MAX_TEXT)]

    def skip(self, pattern: re.Pattern[str]) -> bool:
        found = pattern.match(self.chars, self.position)
        self.position = found.end() if found else self.position
        return found is not None

    def skip_star(self) -> None:
        self.position += self.chars.startswith("*", self.position)

    # Braces

    def read_brace(self, start: int, end: int) -> None:
        if self._reads_left_transpose(start):
            return
        if self.chars[start] == "{":
            self._open_group(start, end)
        elif not self.groups:
            self.add("close" if self.typed else "}", "}", start, end)
        elif group := self.groups.pop():
            self._close_group(group, start, end)
        elif end in self.remarks and self.skip(_SCRIPT):
            self.argument()

    def _reads_left_transpose(self, start: int) -> bool:
        """`{}^t x` is the transpose of x, but in `x'{}^T y` the script belongs to what stands before it."""
        found = _LEFT_TRANSPOSE.match(self.chars, start)
        if not found or self.last.kind in ("prime", "}"):
            return False
        if self.last.kind in ENDS_OPERAND and (found[1] or found[2]) != "t":
            return False
        self.position = found.end()
        self.add("command", "transposed", start, found.end())
        return True

    def _open_group(self, start: int, end: int) -> None:
        last = self.last
        wanted = _ARGUMENT_COUNTS.get(last.text, 1) if last.kind in _TAKES_ARGUMENT else 0
        if self.awaited[0] == len(self.tokens):
            wanted = self.awaited[1]
        elif len(self.tokens) > 1 and self.tokens[-2].kind == "command" and last.kind in ("number", "name"):
            wanted = 1
        visible = self.typed and not wanted
        opener = self.add("open" if visible else "{", "{", start, end)
        self.groups.append(_Group(opener, len(self.tokens) - 1, wanted))

    def _close_group(self, group: _Group, start: int, end: int) -> None:
        if group.opener.kind == "open":
            self.add("close", "}", start, end)
        elif self._only_stresses_a_term(group):
            self.tokens[group.index - 1].kind = group.opener.kind = ""
        elif not group.arguments_left and self._is_idle(group):
            group.opener.kind = ""
            if self.last is group.opener:
                self.tokens.pop()
        else:
            self.add("}", "}", start, end)
            self.awaited = (len(self.tokens), max(group.arguments_left - 1, 0))

    def _only_stresses_a_term(self, group: _Group) -> bool:
        r"""`a \mathbf{+ 1}` goes on with the sum, and is no factor."""
        before, font, _, first = (*self.tokens[max(group.index - 2, 0) : group.index + 2], *[self.last] * 3)[
            :4
        ]
        return (
            group.index > 1 and before.kind in ENDS_OPERAND and font.kind == "font" and first.kind == "plus"
        )

    def _is_idle(self, group: _Group) -> bool:
        """Whether braces group nothing that is one factor: `{}`, `{)}`, `{+b}`, `{a = b}`."""
        inside = self.tokens[group.index + 1 : group.index + _MAX_TEXT]
        if not inside or (len(inside) == 1 and inside[0].kind not in ("number", "name", "word")):
            return True
        depth = braces = 0
        for token in inside:
            depth += (token.kind == "open") - (token.kind == "close")
            braces += (token.kind in ("{", "begin")) - (token.kind in ("}", "end"))
            if token.kind == "infix" and not braces:
                return False
            if depth < 0 or (not depth and not braces and token.kind in ("relation", "row", "&")):
                return True
        after_operand = group.index > 0 and self.tokens[group.index - 1].kind in ENDS_OPERAND
        return depth > 0 or inside[-1].kind in JOINING or (inside[0].kind in JOINING and after_operand)

    # Commands

    def read_command(self, start: int, end: int) -> None:
        name = self.chars[start:end]
        if self.typed and name == "\\ " and self.chars[start - 1 : start] == " ":
            self.add(*words.SYMBOLS[r"\setminus"], start, start + 1)
        elif reader := _READERS.get(name):
            reader(self, name, start)
        elif name == self.last.raw == r"\perp":
            self.last.span = self.last.span.through(self.text.span(start, end))
        elif name in words.SYMBOLS:
            is_own_operator = name == r"\star" and self.last.kind in ("name", "number")
            self.add(*words.SYMBOLS[name], start, end).guessed = is_own_operator
        elif name in words.COMMON_MACROS:
            letter, font = words.COMMON_MACROS[name]
            self.add("name", letter, start, end, font)
        elif name not in words.IGNORED:
            self.add("unknown", name, start, end)

    def integrals(self, name: str, start: int) -> None:
        for _ in range(name.count("i")):
            self.add("word", "int", start, self.position)

    def space(self, _: str, start: int) -> None:
        self.widen(start, self.position)

    def drop(self, name: str, start: int) -> None:
        self.skip_star()
        self.argument()
        if name == r"\hspace":
            self.imply("quad", "quad", start, self.position)

    def row(self, _: str, start: int) -> None:
        self.skip(_ROW_OPTION)
        self.add("row", "row", start, self.position)

    def label(self, _: str, start: int) -> None:
        self.skip_star()
        self.add("label", self.argument_text().strip(), start, self.position)

    def reference(self, _: str, start: int) -> None:
        self.argument()
        self.add("prose", self.chars[start : self.position], start, self.position)

    def interlude(self, _: str, start: int) -> None:
        self.add("prose", _plain(self.argument_text()), start, self.position)
        self.imply("row", "row", start, self.position)

    def unwrap(self, name: str, _: int) -> None:
        for _ in range(words.WRAPPERS.get(name, 0)):
            self.argument()
        found = _ARGUMENT.match(self.chars, self.position)
        if found and found.start(1) in self.brace_ends and self.last.kind not in _TAKES_ARGUMENT:
            self.position = found.end()
            self.groups.append(None)
            if name.startswith((r"\underbrac", r"\overbrac")):
                self.remarks.add(self.brace_ends[found.start(1)])

    def environment(self, command: str, start: int) -> None:
        name = self.argument_text().strip().rstrip("*")
        if command == r"\begin":
            self.skip(_PLACEMENT)
            if name in words.ENVIRONMENTS_WITH_ARGUMENT:
                self.argument()
        self.add(command[1:], name, start, self.position)

    def font_switch(self, name: str, start: int) -> None:
        font = self.add("font", words.FONT_SWITCHES[name], start, self.position)
        group = self.groups[-1] if self.groups else None
        if group and group.index == len(self.tokens) - 2:
            font.span = group.opener.span
            self.tokens[-2:] = font, group.opener
            group.index += 1
            group.arguments_left = group.arguments_left or 1

    def delimiter(self, name: str, start: int) -> None:
        found = _ARGUMENT.match(self.chars, self.position)
        if found is None:
            return
        sign = _ANGLES.get(found[1], found[1])
        kind, text = ("bar", "") if sign == "." else words.SYMBOLS.get(sign, ("", ""))
        if kind not in ("open", "close", "bar"):
            return
        if name == r"\left" or (name in words.SIZES and name.endswith("l")):
            kind = "open"
        elif name.endswith(("right", "r")):
            kind = "close"
        self.position = found.end()
        if text or (kind != "bar" and not (kind == "open" and self._resumes_bracket())):
            self.add(kind, text, start, self.position)

    def _resumes_bracket(self) -> bool:
        for token in reversed(self.tokens[-_ROW_BREAK_TOKENS:]):
            if token.kind == "close" and not token.text:
                token.kind = ""
                return True
            if token.kind not in ("", "row", "&", "quad", "plus", "operator", "label", "open", "close"):
                break
        return False

    def negation(self, _: str, start: int) -> None:
        sign = words.SYMBOLS.get(self.argument_text().strip(), ("", ""))[1]
        self.add(
            "relation" if sign in _NEGATED else "unknown", _NEGATED.get(sign, sign), start, self.position
        )

    def arg(self, _: str, start: int) -> None:
        found = _MAXIMUM.match(self.chars, self.position)
        if found:
            self.position = found.end() + ("{" in found[0] and self.chars.startswith("}", found.end()))
            self.add("word", f"arg{found[1]}", start, self.position)
        else:
            self.add("name", "arg", start, self.position, "upright")

    def stacked(self, name: str, start: int) -> None:
        r"""`\overset{reason}{=}` is a sign. `\underset{x}{\max}` is left to the parser."""
        after_name = self.position
        reason = self.argument_text()
        base = "→" if name == r"\xrightarrow" else "=" if name == r"\xlongequal" else self.argument_text()
        kind, sign = words.SYMBOLS.get(base.strip(), ("", ""))
        if kind in ("relation", "arrow"):
            reason = _plain(reason)
            restyled = _RESTYLED_SIGN.get(reason.replace(" ", "")) if sign == "=" else None
            token = self.add(kind, restyled or sign, start, self.position, "" if restyled else reason)
            token.guessed = reason == "?"
        else:
            self.position = after_name
            self.add(*words.SYMBOLS.get(name, ("unknown", name)), start, after_name)

    def upright(self, name: str, start: int) -> None:
        self.skip_star()
        after_name = self.position
        content = self.argument_text()
        if _WORDLIKE.fullmatch(content) and not re.search(r"(?<!\\)_", content):
            self._add_text(content, start, is_name=True)
        else:
            self.position = after_name
            self.add("font", "upright", start, after_name)

    def text_box(self, name: str, start: int) -> None:
        after_name = self.position
        first, last = self.argument()
        content = self.chars[first : min(last, first + _MAX_TEXT)]
        if _NUMERIC.fullmatch(content):
            self.position = after_name
            self.unwrap(name, start)
        elif "$" in content:
            self._read_mixed_text(first, content)
        elif condition := _TYPED_CONDITION.match(content):
            self._add_text(condition[0], start, is_name=False)
            self._embed(first + condition.end(), first + len(content), typed=True)
        elif name == r"\textbf" and len(content) == 1:
            self.add("name", content, start, self.position, "bold")
        else:
            self._add_text(content, start, is_name=False)

    def _read_mixed_text(self, first: int, content: str) -> None:
        r"""`\text{if $x > 0$}`"""
        end = self.position
        for index, part in enumerate(content.split("$")):
            self.position = first + len(part)
            if index % 2:
                self._embed(first, self.position, typed=False)
            elif part.strip():
                self._add_text(part, first, is_name=False)
            first = self.position + 1
        self.position = end

    def _embed(self, start: int, end: int, *, typed: bool) -> None:
        """The stretch holds no dollar, so the recursion ends there."""
        self.tokens += tokenise(self.text[start:end], typed=typed, decimal_comma=self.decimal_comma)

    def _add_text(self, content: str, start: int, *, is_name: bool) -> None:
        text = _plain(content)
        padded = _TEXT_SPACE.sub(" ", content) != text
        joined = text.replace(" ", "")
        self.gap = SPACED if padded and not content[:1].isalpha() else self.gap
        if not text:
            self.widen(start, self.position)
        elif joined in words.CALLABLE and self._text_is_called(words.CALLABLE[joined]):
            self.add("word", words.CALLABLE[joined], start, self.position)
        elif text == "grad" and self._text_is_called("nabla"):
            self.add("word", "nabla", start, self.position)
        elif text == "arg":
            self.arg(text, start)
        elif text in ("dx", "dy", "dz", "dt", "du") and is_name:
            self.add("name", "d", start, self.position, "upright")
            self.imply("name", text[1], start, self.position)
        elif not padded and len(text) == 1:
            self.add("name", words.GREEK.get(text, text), start, self.position, "upright")
        else:
            self.add("text", text, start, self.position, "upright")

    def _text_is_called(self, name: str) -> bool:
        if "_" in [token.kind for token in self.tokens[-2:] if self.last.kind in ("_", "{")]:
            return False
        following = _ARGUMENT.match(self.chars, self.position)
        if following and following[1] in "}_":
            return name in words.TAKES_SUBSCRIPT
        kind = words.SYMBOLS.get(following[1], ("name",))[0] if following else "stop"
        return kind not in ("stop", "relation", "plus", "operator", "close", "separator", "&", "row")


def _plain(text: str) -> str:
    if r"ref{" in text:
        return " ".join(text.split())
    return " ".join(_TEXT_MARKUP.sub("", _TEXT_SPACE.sub(" ", text)).split())


_READERS = {
    name: reader
    for reader, names in (
        (_TexLexer.space, words.SPACES),
        (_TexLexer.integrals, (r"\iint", r"\iiint")),
        (_TexLexer.drop, (*words.IGNORED_WITH_ARGUMENT, r"\hspace")),
        (_TexLexer.row, ("\\\\",)),
        (_TexLexer.label, (r"\label", r"\tag")),
        (_TexLexer.reference, (r"\ref", r"\eqref", r"\cref", r"\cite")),
        (_TexLexer.interlude, (r"\intertext", r"\shortintertext")),
        (_TexLexer.unwrap, words.WRAPPERS),
        (_TexLexer.environment, (r"\begin", r"\end")),
        (_TexLexer.font_switch, words.FONT_SWITCHES),
        (_TexLexer.delimiter, (*words.SIZES, r"\left", r"\right", r"\middle")),
        (_TexLexer.negation, (r"\not",)),
        (_TexLexer.arg, (r"\arg",)),
        (_TexLexer.stacked, (r"\overset", r"\underset", r"\stackrel", r"\xrightarrow", r"\xlongequal")),
        (_TexLexer.upright, words.UPRIGHT_COMMANDS),
        (_TexLexer.text_box, words.TEXT_COMMANDS),
    )
    for name in names
}
