"""The conditionals of TeX and its packages, as far as the text alone decides them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from derive.documents.definitions import NO_VALUE, TRUE, Table

SWITCH_VALUES = {r"\iftrue": True, r"\iffalse": False}
# Packages have commands such as `\ifthenelse`, which take groups and have no `\fi`.
EDGE = re.compile(
    r"(?P<declares>\\(?:newif|let|def|(?:re)?newcommand\*?)\s*+\{?)\\(?P<declared>if[A-Za-z@]*+)"
    r"(?P<value>\s*+=?\s*+\\if(?:true|false))?"
    r"|\\(?P<name>if[A-Za-z@]*+|else|fi)(?![A-Za-z@])(?P<braced>(?=\s*+\{))?[ \t]*|\\."
)
PRIMITIVES = ("if", "ifx", "iftrue", "iffalse", "ifmmode")
TOKEN = r"(\\(?:[A-Za-z@]++|.)|\S)"
PAIR = re.compile(rf"\s*+{TOKEN}\s*+{TOKEN}?", re.S)
NUMBERS = re.compile(r"\s*+(\d{1,9}+|\\[A-Za-z@]++)\s*+([<=>])\s*+(\d{1,9}+|\\[A-Za-z@]++)")
DETOKENIZED = re.compile(r"\s*+\\relax\s*+\\detokenize\{(?:(\})\s*+\\relax)?")
COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
UNDEFINED = (r"\undefined", r"\@undefined", r"\relax")
EMPTY = (r"\empty", r"\@empty")
TEST = re.compile(r"\s*+\\(?:isempty|equal\s*+\{(.*)\})\s*+\{(.*)\}\s*+", re.S)


class Branches(NamedTuple):
    r"""Where the `\else` and the `\fi` of a conditional stand. With no `\else`, both are the `\fi`."""

    middle: tuple[int, int]
    end: tuple[int, int]


def switch_value(name: str, known: Table) -> bool | None:
    return SWITCH_VALUES.get(known[name].body if name in known else f"\\{name}")


def branches_in(chars: str, known: Table) -> dict[int, Branches]:
    """By the start of each conditional that is closed."""
    is_switch: dict[str, bool] = {"iff": False, **dict.fromkeys(PRIMITIVES, True)}
    branches = {}
    middles: dict[int, tuple[int, int]] = {}
    opened: list[int] = []
    for edge in EDGE.finditer(chars):
        name = edge["name"]
        if edge["declared"]:
            is_switch[edge["declared"]] = "newif" in edge["declares"] or bool(edge["value"])
        elif name == "fi" and opened:
            start = opened.pop()
            branches[start] = Branches(middles.get(start, edge.span()), edge.span())
        elif name == "else" and opened:
            middles[opened[-1]] = edge.span()
        elif name and name.startswith("if"):
            seems_one = switch_value(name, known) is not None if name in known else edge["braced"] is None
            opened += [edge.start()] if is_switch.get(name, seems_one) else []
    return branches


def decide(name: str, chars: str, position: int, known: Table, in_macro: bool) -> tuple[bool | None, int]:
    """Whether the test at `position` holds, or None if that is not known, and the position after it."""

    def meaning(token: str) -> str:
        macro = known.get(token[1:]) if token.startswith("\\") else None
        return macro.body.strip() if macro else "" if token in EMPTY else token

    if name == "ifmmode":  # in prose, the form for maths is read as typed maths
        return True, position
    if name == "ifnum" and (found := NUMBERS.match(chars, position)):
        left, right = meaning(found[1]), meaning(found[3])
        if re.fullmatch("[0-9]{1,9} [0-9]{1,9}", f"{left} {right}"):
            return COMPARISONS[found[2]](int(left), int(right)), found.end()
    if name in ("if", "ifx") and (found := DETOKENIZED.match(chars, position)):
        return bool(found[1]), found.end()
    if name in ("if", "ifx", "ifdefined") and (found := PAIR.match(chars, position)):
        first, second = found[1], found[2] or ""
        if name == "ifdefined":  # what is not known here may be defined by a package
            return first[1:] in known or None, found.end(1)
        if first == second or meaning(first) == meaning(second):
            return True, found.end()
        unknown = [token for token in (first, second) if token[1:] and token[1:] not in known]
        if second in UNDEFINED or first in UNDEFINED[:2]:
            return None if len(unknown) == 2 else False, found.end()
        return False if in_macro or not unknown or first == "0" else None, found.end()
    return switch_value(name, known), position


def _holds(test: str) -> bool | None:
    found = TEST.fullmatch(test)
    if found is None or re.search(r"\\(?:or|and|OR|AND)\b", test):
        return None
    left, right = (found[1] or "").strip(), found[2].strip()
    return left == right if left == right or not (left and right and "\\" in left + right) else None


_XPARSE: dict[str, Callable[[str], bool]] = {
    "Boolean": lambda value: value.strip() == TRUE,
    "NoValue": lambda value: value == NO_VALUE,
    "Value": lambda value: value != NO_VALUE,
    "Blank": lambda value: not value.strip(),
}
# Commands that test their first argument, with the outcome that each further argument is for.
CHOICES: dict[str, tuple[Callable[[str], bool | None], str]] = {
    **{f"If{name}{ends}": (test, ends) for name, test in _XPARSE.items() for ends in ("TF", "T", "F")},
    **dict.fromkeys(("ifblank", "ifstrempty", "@ifmtarg", "@ifempty"), (_XPARSE["Blank"], "TF")),
    "notblank": (_XPARSE["Blank"], "FT"),
    "ifthenelse": (_holds, "TF"),
}
