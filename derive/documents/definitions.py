"""The ways in which TeX defines a macro."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from derive.documents.scanning import Arguments, skip

NAME = re.compile(r"\*?\s*+(\{\s*+)?\\([A-Za-z@]+|.)(?(1)\s*+\})")
PARAMETER_TEXT = re.compile(r"[^{}\n]{0,80}(?=\s*+\{)")
PARAMETER = re.compile(r"#([1-9])")
LET_TARGET = re.compile(r"[ \t]*=?[ \t]*(\\(?:[A-Za-z@]+|.)|\S)")
ARGUMENT_SPECIFICATION = re.compile(r"\s*(?:O\{([^{}]*)\})?([m ]*)")


class Macro(NamedTuple):
    body: str
    parameters: int = 0
    default: str | None = None  # of the first parameter, which is then optional
    final: bool = False  # `\let` copied a built-in command, whatever that name comes to mean later
    sized: bool = False  # a star or `[\big]` may follow the name


# The macro, or None for one that cannot be followed, and the position after the definition.
Definition = tuple[Macro | None, int]
Definer = Callable[[Arguments, int, Mapping[str, Macro]], Definition]


def from_body(body: str) -> Macro:
    """A macro given in the configuration, where the body alone shows the parameters."""
    return Macro(body, max(map(int, PARAMETER.findall(body)), default=0))


def new_command(arguments: Arguments, position: int, known: Mapping[str, Macro]) -> Definition:
    options: list[str] = []
    while len(options) < 2 and (option := arguments.optional(position)):
        options.append(arguments.chars[option[0]])
        position = option[1]
    count = options[0].strip() if options else "0"
    body = arguments.required(position)
    if body is None or not re.fullmatch("[0-9]", count):
        return None, position
    default = options[1] if len(options) == 2 and count != "0" else None
    return Macro(arguments.chars[body[0]], int(count), default), body[1]


def document_command(arguments: Arguments, position: int, known: Mapping[str, Macro]) -> Definition:
    specification = arguments.group(position)
    body = specification and arguments.group(specification[1])
    if not specification or not body:
        return None, position
    found = ARGUMENT_SPECIFICATION.fullmatch(arguments.chars[specification[0]])
    if found is None:
        return None, body[1]
    return Macro(arguments.chars[body[0]], found[2].count("m") + (found[1] is not None), found[1]), body[1]


def primitive(arguments: Arguments, position: int, known: Mapping[str, Macro]) -> Definition:
    end = skip(PARAMETER_TEXT, arguments.chars, position)
    parameters = arguments.chars[position:end]
    body = arguments.group(end)
    if body is None:
        return None, position
    if PARAMETER.sub("", parameters).strip():  # delimited parameters
        return None, body[1]
    return Macro(arguments.chars[body[0]], parameters.count("#")), body[1]


def let(arguments: Arguments, position: int, known: Mapping[str, Macro]) -> Definition:
    target = LET_TARGET.match(arguments.chars, position)
    if target is None:
        return None, position
    if target[1] in (r"\relax", r"\undefined"):
        return None, target.end()
    return known.get(target[1][1:]) or Macro(target[1], final=True), target.end()


def operator(arguments: Arguments, position: int, known: Mapping[str, Macro]) -> Definition:
    body = arguments.required(position)
    if body is None:
        return None, position
    return Macro(rf"\operatorname{{{arguments.chars[body[0]]}}}"), body[1]


def paired_delimiter(arguments: Arguments, position: int, known: Mapping[str, Macro]) -> Definition:
    left = arguments.required(position)
    right = left and arguments.required(left[1])
    if not left or not right:
        return None, position
    body = rf"\left{arguments.chars[left[0]].strip()} #1 \right{arguments.chars[right[0]].strip()}"
    return Macro(body, 1, sized=True), right[1]


DEFINERS: dict[str, Definer] = {
    **dict.fromkeys(("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"), new_command),
    **dict.fromkeys(
        ("NewDocumentCommand", "RenewDocumentCommand", "DeclareDocumentCommand"), document_command
    ),
    **dict.fromkeys(("def", "gdef", "edef", "xdef"), primitive),
    "let": let,
    "DeclareMathOperator": operator,
    "DeclarePairedDelimiter": paired_delimiter,
}
