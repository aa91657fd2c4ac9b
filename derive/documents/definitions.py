"""The ways in which TeX and its packages define a macro."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from derive.documents.scanning import Arguments, skip

NAME = re.compile(
    r"\*?\s*+(\{\s*+)?\\(?:csname\s*+(?P<built>[A-Za-z@]++)\s*\\endcsname|(?P<name>[A-Za-z@]+|.))(?(1)\s*+\})"
)
PARAMETER_TEXT = re.compile(r"[^{}\n]{0,80}(?=\s*+\{)")
PARAMETER = re.compile(r"#([1-9#])")
LET_TARGET = re.compile(r"[ \t]*=?[ \t]*(\{)?(\\(?:[A-Za-z@]+|.)|\S)(?(1)\})")
SPECIFIER = re.compile(r"[\s+!]*+(?:(?P<kind>[msoOgG]|t.|[dDrR]..)|e\{(?P<scripts>[\^_']+)\})\s*")
SETTING = re.compile(r"[\s,]*+([\w-]*+)\s*+=?\s*+")
CLOSES_MATHS = re.compile(
    r"\\end\{?(?:equation|align|gather|multline|flalign|(?:IEEE)?eqnarray|displaymath|dmath|empheq|split"
    r"|[A-Za-z]*matrix|array|[dr]*cases)|(?<!\\)\\\]|\$\$"
)
UNBRACED_ENVIRONMENT = re.compile(r"\\(end)?(equation|align|gather|multline|eqnarray)(?![A-Za-z])")
MAX_ENVIRONMENT_CODE = (
    5_000  # characters. Code that is not followed is read again, and may hold more such code
)
NO_VALUE, TRUE, FALSE = "-NoValue-", r"\BooleanTrue", r"\BooleanFalse"  # as LaTeX spells them


class Parameter(NamedTuple):
    """How a call gives one argument. With no opener or closer, it is a group or a single token."""

    opener: str = ""
    closer: str = ""
    default: str | None = None  # if it may be left out. With FALSE, the opener is all there is to it
    numbered: bool = True  # or the body has no use for it


REQUIRED, STAR = Parameter(), Parameter("*", default=FALSE)
SIZE = (STAR._replace(numbered=False), Parameter("[", "]", "", numbered=False))


class Macro(NamedTuple):
    body: str
    parameters: tuple[Parameter, ...] = ()
    final: bool = False  # `\let` copied a built-in command, whatever that name comes to mean later


# Environments and glossary entries are macros too, with names such as `begin{name}` and `gls{key}`.
Table = Mapping[str, Macro]
# What each name now means, or None if that cannot be followed, and the position after the definition.
Defined = tuple[Mapping[str, Macro | None], int]
Meaning = tuple[Macro | None, int]


def from_body(body: str, count: int | None = None, default: str | None = None) -> Macro:
    """Without a count, the body shows the parameters. With a default, the first is optional."""
    if count is None:
        count = max((int(digit) for digit in PARAMETER.findall(body) if digit != "#"), default=0)
    first = REQUIRED if default is None else Parameter("[", "]", default)
    return Macro(body, (first, *[REQUIRED] * (count - 1)) if count else ())


def _options(arguments: Arguments, position: int) -> tuple[int, str | None, int]:
    """The `[count][default]` of a definition, and the position after them."""
    options: list[str] = []
    while len(options) < 2 and (option := arguments.optional(position)):
        options.append(arguments.chars[option[0]])
        position = option[1]
    count = int(options[0]) if options and re.fullmatch(" *[0-9] *", options[0]) else 0
    return count, options[1] if len(options) == 2 else None, position


def _settings(chars: str) -> dict[str, str]:
    """A list such as `name={a, b}, sort=c`."""
    arguments, settings, position = Arguments(chars), {}, 0
    while position < len(chars) and (key := SETTING.match(chars, position)):
        position = arguments.until(",", key.end()) or len(chars)
        value = chars[key.end() : position].strip()
        settings[key[1]] = (
            value[1:-1] if arguments.closers.get(key.end()) == key.end() + len(value) - 1 else value
        )
    return settings


def _specified(specification: str) -> tuple[Parameter, ...] | None:
    r"""The parameters that a specification of `\NewDocumentCommand` lists."""
    arguments, position = Arguments(specification), 0
    parameters: list[Parameter] = []
    while found := SPECIFIER.match(specification, position):
        kind, default, position = found["kind"], NO_VALUE, found.end()
        if kind and kind[0].isupper() and (group := arguments.group(position)):
            default, position = specification[group[0]], group[1]
        if not kind:
            parameters += [Parameter(script, default=default) for script in found["scripts"]]
        elif kind[0] in "mst":
            parameters.append(REQUIRED if kind == "m" else Parameter(kind[1:] or "*", default=FALSE))
        else:
            pair = kind[1:] or ("[]" if kind in "oO" else "{}")
            parameters.append(Parameter(pair[0], pair[1], default))
    return None if specification[position:].strip() else tuple(parameters)


def new_command(arguments: Arguments, position: int, known: Table) -> Meaning:
    count, default, position = _options(arguments, position)
    body, end = arguments.several(position, 1)
    return from_body(body[0], count, default) if body else None, end


def new_command_with_defaults(arguments: Arguments, position: int, known: Table) -> Meaning:
    """The xargs package, which LyX uses, lists the defaults by number."""
    count, listed, position = _options(arguments, position)
    body, end = arguments.several(position, 1)
    defaults = map(_settings(listed or "").get, "123456789"[:count])
    parameters = tuple(REQUIRED if value is None else Parameter("[", "]", value) for value in defaults)
    return Macro(body[0], parameters) if body else None, end


def document_command(arguments: Arguments, position: int, known: Table) -> Meaning:
    parts, end = arguments.several(position, 2)
    parameters = _specified(parts[0]) if parts else None
    return None if parameters is None else Macro(parts[1], parameters), end


def primitive(arguments: Arguments, position: int, known: Table) -> Meaning:
    end = skip(PARAMETER_TEXT, arguments.chars, position)
    body = arguments.group(end)
    if body is None:
        return None, position
    opener, *closers = (part.strip() for part in re.split("#[1-9]", arguments.chars[position:end]))
    if opener and not closers:
        return Macro(arguments.chars[body[0]], (Parameter(opener, default=FALSE, numbered=False),)), body[1]
    parameters = (Parameter("" if index else opener, closer) for index, closer in enumerate(closers))
    return Macro(arguments.chars[body[0]], tuple(parameters)), body[1]


def let(arguments: Arguments, position: int, known: Table) -> Meaning:
    target = LET_TARGET.match(arguments.chars, position)
    if target is None:
        return None, position
    if target[2] in (r"\relax", r"\undefined", r"\@undefined"):
        return None, target.end()
    return known.get(target[2][1:]) or Macro(target[2], final=True), target.end()


def wrapped(command: str, arguments: Arguments, position: int, known: Table) -> Meaning:
    body, end = arguments.several(position, 1)
    return Macro(rf"\{command}{{{body[0]}}}") if body else None, end


def paired_delimiter(layout: str, arguments: Arguments, position: int, known: Table) -> Meaning:
    """`layout` has a field for each argument of the definition."""
    count, _, position = _options(arguments, position)
    parts, end = arguments.several(position, layout.count("{"))
    if not parts:
        return None, end
    body = re.sub(r"(\\left|\\right)\0", r"\1.", layout.format(*(part.strip() or "\0" for part in parts)))
    return Macro(body.replace("\0", ""), SIZE + (REQUIRED,) * (count or "#1" in layout)), end


def _named(
    meaning: Callable[[Arguments, int, Table], Meaning],
    arguments: Arguments,
    position: int,
    known: Table,
    *,
    replaces: bool = True,
) -> Defined:
    named = NAME.match(arguments.chars, position)
    if named is None:
        return {}, position
    name = named["built"] or named["name"]
    macro, end = meaning(arguments, named.end(), known)
    return {name: macro} if replaces or name not in known else {}, end


def switch(arguments: Arguments, position: int, known: Table) -> Defined:
    named = NAME.match(arguments.chars, position)
    if named is None or not (name := named["name"] or "").startswith("if"):
        return {}, position
    setters = {name[2:] + value: Macro(rf"\let\{name}\if{value}") for value in ("true", "false")}
    return {name: Macro(r"\iffalse", final=True), **setters}, named.end()


def environment(arguments: Arguments, position: int, known: Table, *, specified: bool = False) -> Defined:
    """Only one that holds maths is followed. The name of any other says more than its layout does."""
    head, end = arguments.several(position + arguments.chars.startswith("*", position), 1 + specified)
    count, default, end = _options(arguments, end)
    code = arguments.required(end)
    if not head or not code or code[1] - end > MAX_ENVIRONMENT_CODE:
        return {}, position
    (opening, marker, closing), end = arguments.chars[code[0]].partition(r"\BODY"), code[1]
    if not marker:
        code = arguments.required(end)
        if not code or code[1] - end > MAX_ENVIRONMENT_CODE:
            return {}, position
        closing, end = arguments.chars[code[0]], code[1]
    parameters = _specified(head[1]) if specified else from_body("", count, default).parameters
    if parameters is None or not CLOSES_MATHS.search(closing) or CLOSES_MATHS.match(rf"\end{head[0]}"[:40]):
        return {}, position
    opening, closing = (
        UNBRACED_ENVIRONMENT.sub(lambda found: rf"\{found[1] or 'begin'}{{{found[2]}}}", half)
        for half in (opening, closing)
    )
    return {f"begin{{{head[0]}}}": Macro(opening, parameters), f"end{{{head[0]}}}": Macro(closing)}, end


def theorem(arguments: Arguments, position: int, known: Table) -> Defined:
    name, end = arguments.several(position + arguments.chars.startswith("*", position), 1)
    title, end = arguments.several(arguments.after(end, 0), 1)
    if not name or not title:
        return {}, position
    return {f"theorem{{{name[0]}}}": None if "\\" in title[0] else Macro(title[0])}, arguments.after(end, 0)


def glossary_entry(arguments: Arguments, position: int, known: Table) -> Defined:
    parts, end = arguments.several(position, 2)
    if not parts:
        return {}, position
    fields = _settings(parts[1])
    shown = {"gls": fields.get("text", fields.get("name")), "glssymbol": fields.get("symbol")}
    return {
        f"{command}{{{parts[0]}}}": from_body(f"{body}#1", 1, "") for command, body in shown.items() if body
    }, end


def short_form(count: int, arguments: Arguments, position: int, known: Table) -> Defined:
    """A glossary entry that is given as a key and what to print, among `count` arguments."""
    parts, end = arguments.several(arguments.after(position, 0), count)
    return ({f"gls{{{parts[0]}}}": from_body(f"{parts[1]}#1", 1, "")}, end) if parts else ({}, position)


_DEFINERS: dict[str, Callable[[Arguments, int, Table], Defined]] = {
    "newcommand renewcommand DeclareRobustCommand newrobustcmd renewrobustcmd": partial(_named, new_command),
    "providecommand providerobustcmd": partial(_named, new_command, replaces=False),
    "newcommandx renewcommandx": partial(_named, new_command_with_defaults),
    "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand NewExpandableDocumentCommand": partial(
        _named, document_command
    ),
    "ProvideDocumentCommand": partial(_named, document_command, replaces=False),
    "def gdef edef xdef": partial(_named, primitive),
    "let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy": partial(_named, let),
    "DeclareMathOperator": partial(_named, partial(wrapped, "operatorname")),
    "bmdefine DeclareBoldMathCommand": partial(_named, partial(wrapped, "bm")),
    "DeclarePairedDelimiter": partial(_named, partial(paired_delimiter, r"\left{} #1 \right{}")),
    "DeclarePairedDelimiterX": partial(_named, partial(paired_delimiter, r"\left{0} {2} \right{1}")),
    "DeclarePairedDelimiterXPP": partial(_named, partial(paired_delimiter, r"{0}\left{1} {4} \right{2} {3}")),
    "newif": switch,
    "newenvironment renewenvironment NewEnviron": environment,
    "NewDocumentEnvironment": partial(environment, specified=True),
    "newtheorem": theorem,
    "newglossaryentry": glossary_entry,
    "glsxtrnewsymbol": partial(short_form, 2),
    "newacronym newabbreviation": partial(short_form, 3),
}
GLOBAL_DEFINERS = (
    "gdef",
    "xdef",
    "newtheorem",
    "newglossaryentry",
    "glsxtrnewsymbol",
    "newacronym",
    "newabbreviation",
)
DEFINERS = {name: definer for names, definer in _DEFINERS.items() for name in names.split()}
