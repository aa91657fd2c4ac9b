"""Macro expansion. Arguments keep their own positions, and a body stands for the call."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping

from derive.documents.definitions import DEFINERS, NAME, PARAMETER, Macro, from_body
from derive.documents.scanning import Arguments, skip
from derive.source import Span, Text

MAX_DEPTH = 40  # real macros nest less than ten deep; one that calls itself never ends
MAX_ALIASES = 4  # short names in a row for a macro that takes arguments; authors use one
MAX_CALL_SIZE = 100_000  # characters handled for one call, some thirty printed pages
MAX_GROWTH = 30  # and for a document, this many more per character, so that time stays linear

COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.S)
LAST_COMMAND = re.compile(r"\\([A-Za-z]+)\s*\Z")
ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+\Z")
SIZE = re.compile(r"\*|\[\\[Bb]igg?\]")
# A macro given to one of these without braces is one argument, however long its body is.
TAKES_A_TOKEN = re.compile(
    r"(?:\\(?:[dtc]?frac|binom)\s*(?:\\[A-Za-z]+|\w|\{[^{}]*\})?"
    r"|\\(?:sqrt|(?:wide)?(?:hat|tilde)|bar|overline))\s*\Z"
)
LOOK_BACK = 40  # characters, enough for the pattern above and for the longest command names

# Style files restyle these, but they keep their meaning.
STRUCTURAL = re.compile(
    r"(?:sub)*(?:section|paragraph)|chapter|part|item|begin|end|label|tag|(?:eq|c|C|auto)?ref|cite[pt]?"
    r"|left|right|[dt]?frac|sqrt|par|emph|caption|footnote|input|include|text(?:bf|it|rm)?|[^A-Za-z0-9]"
)
# Commands that load a file, with the extension that they imply.
LOADERS = {
    **dict.fromkeys(("input", "include", "subfile"), ".tex"),
    **dict.fromkeys(("usepackage", "RequirePackage"), ".sty"),
    **dict.fromkeys(("documentclass", "LoadClass"), ".cls"),
}
BARE_FILE = re.compile(r"[ \t]+([\w./-]+)")


class ExpansionError(Exception):
    """Why a call was left as it stands."""


def join_tokens(parts: Iterable[Text]) -> Text:
    """Join, with a space wherever a letter would run into the name of a command."""
    joined: list[Text] = []
    for part in filter(None, parts):
        if joined and part.chars[0].isalpha() and ENDS_IN_COMMAND.search(joined[-1].chars[-LOOK_BACK:]):
            joined.append(Text.standing_for(" ", part.span(0, 1)))
        joined.append(part)
    return joined[0] if len(joined) == 1 else Text.join(joined)


def substitute(body: str, values: list[Text], call: Span) -> list[Text]:
    parts = []
    for index, part in enumerate(PARAMETER.split(body)):
        if index % 2 == 0:
            parts.append(Text.standing_for(part, call))
        elif int(part) <= len(values):
            parts.append(values[int(part) - 1])
    return parts


class Macros:
    """The macros of one document, which grow as its text is expanded in order."""

    def __init__(self, configured: Mapping[str, str]) -> None:
        self.table = {name.lstrip("\\"): from_body(body) for name, body in configured.items()}
        self.problems: dict[str, str] = {}
        self.on_load: Callable[[str, str], None] | None = None  # given a command and the file that it names
        self.allowance = 2 * MAX_CALL_SIZE
        self.call_size = 0

    def expand(self, text: Text) -> Text:
        """The text with its definitions taken out and its calls replaced."""
        self.allowance += MAX_GROWTH * len(text)
        return self._expand(text, 0)

    def problem_in(self, chars: str) -> str | None:
        """Why a call in expanded text still stands there."""
        names = COMMAND.findall(chars) if self.problems else ()
        return next((self.problems[name] for name in names if name in self.problems), None)

    def _expand(self, text: Text, depth: int) -> Text:
        arguments = Arguments(text.chars)
        parts: list[Text] = []
        copied = position = 0
        while found := COMMAND.search(text.chars, position):
            name, position = found[1], found.end()
            if name in DEFINERS:
                position = self.define(name, arguments, position)
                parts.append(text[copied : found.start()])
                copied = position
            elif name in self.table:
                expansion, position = self._call(text, arguments, found, depth)
                parts += [text[copied : found.start()], expansion]
                copied = position
            elif self.on_load and name in LOADERS and not depth:
                if files := arguments.group(arguments.after(position, 0)):
                    self.on_load(name, text.chars[files[0]])
                elif bare := BARE_FILE.match(text.chars, position):
                    self.on_load(name, bare[1])
        return join_tokens([*parts, text[copied:]]) if parts else text

    def define(self, definer: str, arguments: Arguments, position: int) -> int:
        """Take the definition that follows a command such as `\\def`. Returns where it ends."""
        named = NAME.match(arguments.chars, position)
        if named is None:
            return position
        name = named[2]
        macro, end = DEFINERS[definer](arguments, named.end(), self.table)
        if STRUCTURAL.fullmatch(name) or (definer == "providecommand" and name in self.table):
            return end
        if macro is None or re.search(r"\\[A-Za-z]*@[A-Za-z]", macro.body):  # TeX programming
            self.table.pop(name, None)
        else:
            self.table[name] = macro
        return end

    def _call(self, text: Text, arguments: Arguments, call: re.Match[str], depth: int) -> tuple[Text, int]:
        macro, start, end = self.table[call[1]], call.start(), call.end()
        if not depth:
            self.call_size = 0
        try:
            values, end = self._values(macro, text, arguments, end)
            parts = substitute(macro.body, values, text.span(start, end))
            if last := self._last_macro(macro):
                rest_start, end = end, self._values(last, text, arguments, end)[1]
                parts.append(text[rest_start:end])
            self._charge(sum(map(len, parts)) + 1, depth)
            expansion = join_tokens(parts)
            if not macro.final:
                expansion = self._expand(expansion, depth + 1)
        except ExpansionError as error:
            if depth:
                raise
            self.problems[call[1]] = f"the macro {call[0]} {error}"
            return text[start:end], end
        if TAKES_A_TOKEN.search(text.chars, max(0, start - LOOK_BACK), start):
            expansion = Text.join(substitute("{#1}", [expansion], text.span(start, end)))
        return expansion, end

    def _last_macro(self, macro: Macro) -> Macro | None:
        """The macro that ends a body, which takes its arguments from after the call."""
        for _ in range(MAX_ALIASES):
            last = None if macro.final else LAST_COMMAND.search(macro.body[-LOOK_BACK:])
            if last is None or last[1] not in self.table:
                break
            macro = self.table[last[1]]
            if macro.parameters:
                return macro
        return None

    @staticmethod
    def _values(macro: Macro, text: Text, arguments: Arguments, position: int) -> tuple[list[Text], int]:
        values = []
        if macro.sized:
            position = skip(SIZE, text.chars, position)
        if macro.default is not None:
            if option := arguments.optional(position):
                values.append(text[option[0]])
                position = option[1]
            else:
                values.append(Text.standing_for(macro.default, text.span(position - 1, position)))
        while len(values) < macro.parameters:
            argument = arguments.required(position)
            if argument is None:
                raise ExpansionError("lacks an argument")
            values.append(text[argument[0]])
            position = argument[1]
        return values, position

    def _charge(self, size: int, depth: int) -> None:
        if depth >= MAX_DEPTH:
            raise ExpansionError(f"calls itself, or nests more than {MAX_DEPTH} deep")
        self.call_size += size
        if self.call_size > MAX_CALL_SIZE or size > self.allowance:
            raise ExpansionError("expands to more text than the limit allows")
        self.allowance -= size
