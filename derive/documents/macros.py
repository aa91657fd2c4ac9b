"""Macro expansion. Arguments keep their own positions, and a body stands for the call."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from derive.documents.conditionals import CHOICES, SWITCH_VALUES, Branches, branches_in, decide
from derive.documents.definitions import (
    DEFINERS,
    FALSE,
    GLOBAL_DEFINERS,
    PARAMETER,
    REQUIRED,
    STAR,
    TRUE,
    Macro,
    Parameter,
    from_body,
)
from derive.documents.groups import Groups
from derive.documents.scanning import SPACES, Arguments, skip
from derive.source import Span, Text

MAX_DEPTH = 40  # real macros nest less than ten deep; one that calls itself never ends
MAX_CALL_SIZE = 100_000  # characters handled for one call, some thirty printed pages
MAX_GROWTH = 30  # and for a document, this many more per character, so that time stays linear

COMMAND = re.compile(r"\\([A-Za-z@]+|.)", re.S)
# A body with one of these is TeX programming, which draws a symbol rather than says what it means.
INTERNAL = re.compile(
    r"\\([A-Za-z]++@[A-Za-z@]*|@[A-Za-z@]+|(?:math(?:choice|palette|accent|char|code)|futurelet|qopname|setbox"
    r"|[ho]o?align)(?![A-Za-z]))"
)
ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+\Z")
# A macro given to one of these without braces is one argument, however long its body is.
TAKES_A_TOKEN = re.compile(
    r"(?:\\(?:[dtc]?frac|binom)\s*(?:\\[A-Za-z]+|\w|\{[^{}]*\})?"
    r"|\\(?:sqrt|(?:wide)?(?:hat|tilde)|bar|overline))\s*\Z"
)
LOOK_BACK = 40  # characters, enough for the pattern above and for the longest command names

# Style files restyle these, but they keep their meaning.
STRUCTURAL = re.compile(
    r"(?:sub)*(?:section|paragraph)|chapter|part|item|begin|end|label|tag|(?:eq|c|C|auto)?ref|cite[pt]?"
    r"|left|right|[dt]?frac|sqrt|par|emph|caption|footnote|input|include|text(?:bf|it|rm)?"
    r"|sum|prod|int|binom|operatorname|mathbb|[lc]?dots|[Bb]igg?[lr]?|[^A-Za-z0-9]"
)
BRACKET = re.compile(r"\s*\\(?:left|right|[Bb]igg?[lr]?|[lr]angle)\b")  # but `\(` may be made one of these
BUILT_IN = {
    **dict.fromkeys(("expandafter", "noexpand", "global", "long", "delimsize"), Macro("")),
    "texorpdfstring": from_body("#1", 2),
    "TextOrMath": from_body("#2"),
}
# Commands whose first argument is part of the name under which they are defined.
KEYED = {
    **{name: name for name in ("begin", "end", "glssymbol")},
    **dict.fromkeys(("gls", "Gls", "glstext", "glsentrytext", "glsxtrshort", "acrshort"), "gls"),
    "glsentrysymbol": "glssymbol",
}
KEY = re.compile(r"\*?\s*+(\{[^{}\n]*+\})")
LOOKS_AHEAD = ("@ifstar", "@ifnextchar")
BUILT_NAME = re.compile(r"\s*+([A-Za-z@]++)\s*+\\endcsname")
LOOP = re.compile(r"\s*+(\\[A-Za-z]++)\s*+in\s*+\{([^{}]*+)\}")
LETTERS = re.compile(r"([A-Za-z]),\.\.\.,([A-Za-z])")
WHOLE_FORMULA = r"\$|(?<!\\)\\\[|\\begin\{(?:equation|align|gather|multline|eqnarray)"
SETS_UP = rf"\\(?:{'|'.join(DEFINERS)}|endinput|documentclass)\b|\{{document\}}"

# Commands that load a file, with the extension that they imply.
IMPORTS = tuple(f"{sub}{name}" for sub in ("", "sub") for name in ("import", "inputfrom", "includefrom"))
LOADERS = {
    **dict.fromkeys(("input", "include", "subfile", "subfileinclude", *IMPORTS), ".tex"),
    **dict.fromkeys(("InputIfFileExists", "loadglsentries"), ".tex"),
    **dict.fromkeys(("usepackage", "RequirePackage", "RequirePackageWithOptions"), ".sty"),
    **dict.fromkeys(("documentclass", "LoadClass", "LoadClassWithOptions"), ".cls"),
}
BARE_FILE = re.compile(r"[ \t]+([\w./-]+)")
MAX_LOADING_DEPTH = 5  # of macros around a command that loads a file


class ExpansionError(Exception):
    """Why a call was left as it stands."""


def runs_into_a_command(before: str, after: str) -> bool:
    return after[:1].isalpha() and ENDS_IN_COMMAND.search(before[-LOOK_BACK:]) is not None


def join_tokens(parts: Iterable[Text]) -> Text:
    """Join, with a space wherever a letter would run into the name of a command."""
    joined: list[Text] = []
    for part in filter(None, parts):
        if joined and runs_into_a_command(joined[-1].chars, part.chars):
            joined.append(Text.standing_for(" ", part.span(0, 1)))
        joined.append(part)
    return joined[0] if len(joined) == 1 else Text.join(joined)


def substitute(body: str, values: list[Text], call: Span) -> list[Text]:
    parts = []
    for index, part in enumerate(PARAMETER.split(body)):
        if index % 2 == 0 or part == "#":
            parts.append(Text.standing_for(part, call))
        elif int(part) <= len(values):
            parts.append(values[int(part) - 1])
    return parts


class Macros:
    """The macros of one document, which grow as its text is expanded in order."""

    def __init__(self, configured: Mapping[str, str]) -> None:
        self.table = {name.lstrip("\\"): from_body(body) for name, body in configured.items()}
        self.problems: dict[str, str] = {}
        # Given a command and the file that it names. Text that is in no file loads none.
        self.load: Callable[[str, str], None] = lambda command, name: None
        self.allowance = 2 * MAX_CALL_SIZE

    def expand(self, text: Text, *, scoped: bool = False) -> Text:
        """The text with its definitions taken out and its calls replaced.

        In LaTeX a definition is `scoped` by its group. In MathJax it is not.
        """
        self.allowance += MAX_GROWTH * len(text)
        return Expansion(self, text, scoped=scoped).result() if "\\" in text.chars else text

    def problem_in(self, chars: str) -> str | None:
        """Why a call in expanded text still stands there."""
        names = COMMAND.findall(chars) if self.problems else ()
        return next((self.problems[name] for name in names if name in self.problems), None)

    def define(self, definer: str, arguments: Arguments, position: int) -> int:
        """Take the definition that follows a command such as `\\def`. Returns where it ends."""
        defined, end = DEFINERS[definer](arguments, position, self.table)
        self.update(defined)
        return end

    def update(self, defined: Mapping[str, Macro | None]) -> None:
        for name, macro in defined.items():
            if macro is None:
                self.table.pop(name, None)
            elif not STRUCTURAL.fullmatch(name) or (name in "()[]<>" and BRACKET.match(macro.body)):
                self.table[name] = macro

    def followed(self, name: str) -> Macro | None:
        """The macro, unless it is TeX programming that does more than hand over to plain helpers."""
        macro = self.table.get(name) or BUILT_IN.get(name)
        for helper in _internals(macro.body) if macro else ():
            if helper not in self.table or _internals(self.table[helper].body):
                return None
        return macro


@lru_cache(maxsize=4096)
def _internals(body: str) -> set[str]:
    return set(INTERNAL.findall(body)).difference(LOOKS_AHEAD, CHOICES, ["@empty"])


class Input:
    """A text that is being read: the document, or the body of a macro that it calls."""

    def __init__(self, text: Text, known: Mapping[str, Macro], *, final: bool = False) -> None:
        self.text, self.chars, self.known = text, text.chars, known
        self.arguments = Arguments(text.chars)
        self.position = len(text) if final else 0  # where to look for the next command
        self.copied = 0  # up to here, it has been passed on or used up
        self.end = len(text)
        self.jumps: dict[int, int] = {}  # over what is left of the conditionals that were decided
        self.unsure_until = 0  # the end of the conditionals that were not
        self.braces = 0  # to close at its end

    @cached_property
    def branches(self) -> dict[int, Branches]:
        return branches_in(self.chars, self.known)

    @cached_property
    def groups(self) -> Groups:
        return Groups(self.arguments)

    def go_to(self, position: int) -> None:
        self.position = self.copied = position

    def is_sure(self, position: int) -> bool:
        """Whether TeX comes to this place. A group may be an option's code, or the branch of a test."""
        return position >= self.unsure_until and not self.arguments.in_group(position)


class Saved(NamedTuple):
    """What a name meant before a group gave it another meaning."""

    name: str
    macro: Macro | None
    source: Input  # that holds the group
    end: int
    global_count: int  # of the global definitions of the name so far, any more of which outlast the group


class Expansion:
    """As in TeX, a body is put in front of the input, so its last macro may take arguments after it."""

    def __init__(self, macros: Macros, text: Text, *, scoped: bool) -> None:
        self.macros, self.scoped = macros, scoped
        self.saved: list[Saved] = []
        self.global_counts: Counter[str] = Counter()
        self.after_global = False
        self.inputs = [Input(text, macros.table)]
        self.output: list[Text] = []
        self.span = Span(0, 0)  # of the call that is being read
        self.call_size = 0
        self.braces = 0  # of the bodies that this call has read past

    def result(self) -> Text:
        document = self.inputs[0]
        while found := COMMAND.search(document.chars, document.position, document.end):
            mark, copied, self.call_size = len(self.output), document.copied, 0
            try:
                self._command(document, found)
                while (current := self.inputs[-1]) is not document:
                    if inner := COMMAND.search(current.chars, current.position):
                        self._command(current, inner)
                    else:
                        self.output.append(current.text[current.copied :])
                        self._emit("}" * self.inputs.pop().braces)
            except ExpansionError as error:
                self.macros.problems[found[1]] = f"the macro {found[0]} {error}"
                del self.inputs[1:], self.output[mark:]
                document.copied, self.braces = copied, 0
        document.position = len(document.chars)
        self._leave_groups()
        return join_tokens([*self.output, document.text[document.copied : document.end]])

    def _command(self, current: Input, found: re.Match[str]) -> None:
        name, table, in_macro = found[1], self.macros.table, len(self.inputs) > 1
        start, end = found.span()
        current.position = end
        self._leave_groups()
        self.after_global |= name == "global"
        if name in KEYED and (key := KEY.match(current.chars, end)) and KEYED[name] + key[1] in table:
            name, end = KEYED[name] + key[1], key.end()
        macro = self.macros.followed(name)
        if start in current.jumps:
            self._drop(current, start, current.jumps[start])
        elif name in DEFINERS:
            self._define(current, found)
        elif macro and macro.body not in SWITCH_VALUES:
            self._call(macro, current, start, end)
        elif in_macro and (name in CHOICES or name in LOOKS_AHEAD):
            self._choose(current, found)
        elif name.startswith("if"):
            self._conditional(current, found)
        elif name in LOADERS and len(self.inputs) <= MAX_LOADING_DEPTH:
            self._load(current, found)
        elif name == "csname" and (built := BUILT_NAME.match(current.chars, end)):
            self._call(Macro(f"\\{built[1]}"), current, start, built.end())
        elif name == "foreach":
            self._loop(current, found)
        elif name == "endinput" and not in_macro and current.is_sure(start):
            self._drop(current, start, end)
            current.end = current.chars.find("\n", end, current.end) + 1 or current.end

    def _emit(self, chars: str) -> None:
        if chars:
            self.output.append(Text.standing_for(chars, self.span))

    def _drop(self, current: Input, start: int, end: int) -> None:
        self.output.append(current.text[current.copied : start])
        self.span = current.text.span(start, end)
        current.go_to(end)

    def _define(self, current: Input, found: re.Match[str]) -> None:
        defined, end = DEFINERS[found[1]](current.arguments, found.end(), self.macros.table)
        if not defined and end == found.end():
            return
        self._drop(current, found.start(), end)
        document = self.inputs[0]
        if self.after_global or found[1] in GLOBAL_DEFINERS:
            self.global_counts.update(defined.keys())
        elif self.scoped:
            self._save(defined)
        self.after_global = False
        for name, macro in defined.items():
            is_set = found[1] == "let" and macro and macro.body in SWITCH_VALUES
            self.macros.update(
                {name: None if is_set and not document.is_sure(document.position - 1) else macro}
            )

    def _save(self, names: Iterable[str]) -> None:
        for source in reversed(self.inputs):
            if end := source.groups.end_at(source.position):
                table, counts = self.macros.table, self.global_counts
                self.saved += (Saved(name, table.get(name), source, end, counts[name]) for name in names)
                return

    def _leave_groups(self) -> None:
        while self.saved:
            name, macro, source, end, global_count = self.saved[-1]
            if source.position <= end and source in self.inputs:
                return
            self.saved.pop()
            if global_count == self.global_counts[name]:
                self.macros.update({name: macro})

    def _call(self, macro: Macro, current: Input, start: int, end: int) -> None:
        self._drop(current, start, end)
        if macro.body and TAKES_A_TOKEN.search(current.chars, max(0, start - LOOK_BACK), start):
            self._emit("{")
            self.braces += 1
        given = [(self._argument(parameter), parameter.numbered) for parameter in macro.parameters]
        values = [value for value, numbered in given if numbered]
        self._push(substitute(macro.body, values, self.span), final=macro.final)

    def _push(self, parts: list[Text], *, final: bool = False) -> None:
        if len(self.inputs) > MAX_DEPTH:
            raise ExpansionError(f"calls itself, or nests more than {MAX_DEPTH} deep")
        self._charge(sum(map(len, parts)) + 1)
        self.inputs.append(Input(join_tokens(parts), self.macros.table, final=final))
        self.inputs[-1].braces, self.braces = self.braces, 0

    def _charge(self, size: int) -> None:
        self.call_size += size
        if self.call_size > MAX_CALL_SIZE or size > self.macros.allowance:
            raise ExpansionError("expands to more text than the limit allows")
        self.macros.allowance -= size

    def _ahead(self) -> tuple[Input, int]:
        """The input that holds the next token, and its position there."""
        while True:
            current = self.inputs[-1]
            position = skip(SPACES, current.chars, current.position)
            if position in current.jumps:
                current.go_to(current.jumps[position])
            elif position < len(current.chars) or len(self.inputs) == 1:
                return current, position
            else:
                self.braces += self.inputs.pop().braces

    def _argument(self, parameter: Parameter) -> Text:
        opener, closer, default, _ = parameter
        current, position = self._ahead()
        found = None
        if current.chars.startswith(opener, position):
            inside = position + len(opener)
            if default == FALSE:
                self._use(current, position, inside)
                return Text.standing_for(TRUE, self.span)
            if opener + closer == "{}" or not closer:
                found = current.arguments.required(position if closer else inside)
            elif (stop := current.arguments.until(closer, inside, opener, self._charge)) is not None:
                found = slice(inside, stop), stop + len(closer)
        if found:
            self._use(current, position, found[1])
            return current.text[found[0]]
        if default is None:
            raise ExpansionError("lacks an argument")
        return Text.standing_for(default, self.span)

    def _use(self, current: Input, start: int, end: int) -> None:
        self.span = self.span.through(current.text.span(start, end))
        current.go_to(end)

    def _choose(self, current: Input, found: re.Match[str]) -> None:
        """A test that takes its branches as arguments."""
        name = found[1]
        test, outcomes = CHOICES.get(name, (None, "TF"))
        tested, end = current.arguments.several(found.end(), name != "@ifstar")
        holds = test("".join(tested)) if test else False
        if holds is None:
            return
        self._drop(current, found.start(), end)
        branches = {outcome: self._argument(REQUIRED) for outcome in outcomes}
        if name == "@ifstar":
            holds = self._argument(STAR).chars == TRUE
        elif name == "@ifnextchar":
            following, position = self._ahead()
            holds = following.chars.startswith("".join(tested).replace(r"\bgroup", "{"), position)
        self._push([branch for outcome, branch in branches.items() if (outcome == "T") == holds])

    def _conditional(self, current: Input, found: re.Match[str]) -> None:
        name, start, in_macro = found[1], found.start(), len(self.inputs) > 1
        branches = current.branches.get(start)
        if branches is None:
            # Some command inside it only looked like a conditional.
            if name == "iffalse" and (closer := current.arguments.ahead.find(r"\\(?:fi|else)\b", start)):
                self._drop(current, start, closer.end())
            return
        (middle, second), (last, end) = branches
        holds, first = decide(name, current.chars, found.end(), self.macros.table, in_macro)
        first = min(first, middle)
        if holds is None:
            current.unsure_until = max(current.unsure_until, end)
            return
        # A switch is there to be flipped, as for solutions, so the formulas that it hides still count.
        hidden = (second, last) if holds else (first, middle)
        tested = COMMAND.findall(current.chars, start, first)
        ahead = current.arguments.ahead
        keeps_both = (
            any(command in self.macros.table for command in tested)
            and ahead.comes_before(WHOLE_FORMULA, *hidden)
            and not ahead.comes_before(SETS_UP, *hidden)
        )
        current.jumps[middle] = second if keeps_both else end
        current.jumps[last] = end
        self._drop(current, start, first if holds or keeps_both else second)

    def _loop(self, current: Input, found: re.Match[str]) -> None:
        r"""A `\foreach` that defines a macro for each letter of a list."""
        loop = LOOP.match(current.chars, found.end())
        body, end = current.arguments.several(loop.end(), 1) if loop else ([], 0)
        if not loop or not body:
            return
        self._charge(len(body[0]))
        if r"\csname" in body[0]:
            listed = LETTERS.sub(
                lambda ends: ",".join(map(chr, range(ord(ends[1]), ord(ends[2]) + 1))),
                "".join(loop[2].split()),
            )
            self._drop(current, found.start(), end)
            template = re.sub(re.escape(loop[1]) + "(?![A-Za-z])", "#1", body[0].replace("#", "##"))
            self._charge(len(listed) * template.count("#1") + listed.count(",") * len(template))
            items = (Text.standing_for(item, self.span) for item in listed.split(","))
            self._push([part for item in items for part in substitute(template, [item], self.span)])

    def _load(self, current: Input, found: re.Match[str]) -> None:
        position = current.arguments.after(found.end() + current.chars.startswith("*", found.end()), 0)
        if bare := BARE_FILE.match(current.chars, position):
            name = bare[1]
        else:
            parts = current.arguments.several(position, 1 + (found[1] in IMPORTS))[0]
            name = "/".join(filter(None, parts))
        for _ in range(MAX_LOADING_DEPTH):  # a path may be built from macros
            name = re.sub(r"\\([A-Za-z@]+) *(?:\{\})?", self._body_of, name[:1000])
        self.macros.load(found[1], name)

    def _body_of(self, call: re.Match[str]) -> str:
        return self.macros.table.get(call[1], Macro(call[0])).body[:1000]
