"""What of a docstring describes the call at hand: its signature, and the formulas for its settings."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from inspect import Parameter
from typing import Any

_INDENTED = r"(?:\n(?:(?P=indent)[ \t]+.*|[ \t]*)(?=\n|\Z))*"
_SIGNATURE = re.compile(r"\A\s*\w+\((?P<parameters>.*?)\)(?:\s*->.*)?[ \t]*$", re.M)
_ASIDE = re.compile(
    rf"^(?P<indent>[ \t]*)(?:\.\. (?:note|warning|seealso|code-block|code|image)::.*{_INDENTED}"
    rf"|(?:Examples?|See [Aa]lso|References?|Raises)::?[ \t]*{_INDENTED}|>>>.*(?:\n.*\S.*)*)",
    re.M,
)
_SECTION = re.compile(rf"^(?P<indent>[ \t]*)(?:Shape|Args|Arguments|Attributes):[ \t]*{_INDENTED}", re.M)
_DISPLAY = rf"^(?P<indent>[ \t]*)\.\. math::.*{_INDENTED}"
_FORMULA = re.compile(rf"{_DISPLAY}|\$\$[^$]+\$\$|^[ \t]*:math:`[^`]*=[^`]*`[ \t]*$", re.M)
_LITERAL = r"(?P<value>True|False|None|(?<=['\"`])[a-z_]+(?='|\"))"
_CONDITION = (
    r"\b{}\b[`*}}]*(?: argument)?\s*(?:==?|is(?P<negated> not)?(?: set to)?|set to)[\s`'\"]*" + _LITERAL
)
_REDUCTIONS = {"mean": "averaged", "sum": "summed"}


def signature_in(text: str) -> list[Parameter] | None:
    """That on the first line, which is all that a built-in function has."""
    with suppress(SyntaxError, ValueError):
        if found := _SIGNATURE.match(text):
            (stub,) = ast.parse(f"def f({found['parameters']}): pass".replace(r"\*", "*")).body
            if isinstance(stub, ast.FunctionDef) and not stub.args.vararg:
                return _parameters(stub.args)
    return None


def _parameters(arguments: ast.arguments) -> list[Parameter]:
    places = [*arguments.posonlyargs, *arguments.args]
    count = len(places) - len(arguments.defaults)
    optional = zip(
        [*places[count:], *arguments.kwonlyargs], [*arguments.defaults, *arguments.kw_defaults], strict=True
    )
    return [
        *(Parameter(one.arg, Parameter.POSITIONAL_ONLY) for one in places[:count]),
        *(
            Parameter(one.arg, Parameter.KEYWORD_ONLY, default=getattr(default, "value", None))
            for one, default in optional
            if isinstance(default, ast.Constant)
        ),
    ]


def description(text: str, settings: Mapping[str, Any]) -> str:
    """Less its examples and notes, the formulas for its sizes, and those for other settings."""
    text = _ASIDE.sub("", _SIGNATURE.sub("", text))
    head = _SECTION.sub("", text)
    if _FORMULA.search(head):
        text = _SECTION.sub(lambda section: _without_formulas(section[0]), text)

    def kept(formula: re.Match[str]) -> str:
        lead = re.split(r"\n\s*\n|\.\s+(?=[A-Z])", text[: formula.start()].rstrip())[-1]
        if "reduction" in settings and re.search(r"\{cases\}.*reduction", formula[0], re.S):
            return ""
        return "" if _is_ruled_out(lead, settings) else formula[0]

    return _FORMULA.sub(kept, text)


def reduction_by(settings: Mapping[str, Any]) -> str:
    """The word for what a loss's `reduction` does to its entries."""
    return _REDUCTIONS.get(str(settings.get("reduction")), "")


def _without_formulas(section: str) -> str:
    section = re.sub(_DISPLAY, "", section, flags=re.M)
    return re.sub(r":math:`(?![^`]*\\in\b)[^`]*=[^`]*`", "", section)


def _is_ruled_out(lead: str, settings: Mapping[str, Any]) -> bool:
    """As a formula after "if `approximate` is True" is, where that is False."""
    for name, value in settings.items():
        found = re.search(_CONDITION.format(re.escape(name)), lead)
        if found and name != "reduction" and (str(value) == found["value"]) == bool(found["negated"]):
            return True
    return False
