"""The reasons on a card, with the facts and the names of the counterexample typeset."""

from __future__ import annotations

import re
from html import escape

from derive.checker.results import Result
from derive.report.pages.mathml import mathml
from derive.report.terminal import harmless, one_line
from derive.report.view import left_to_show

_FACT = re.compile(r"(?:^using |(?<=\)), )(.+?)(?= \(line [0-9]+\))")
_IN_A_NAME = re.compile(r"(?<!\\)_(?=[^\W_]{2})")  # as in loss_total, of which LaTeX would lower one letter


def reasons(result: Result) -> list[str]:
    """As HTML, one for each paragraph."""
    names = result.counterexample or ()
    is_plain = all(name.isalnum() for name in names)
    name = None if is_plain else re.compile(rf"(?<= )({'|'.join(map(re.escape, names))})(?= = )")
    remarks = [
        (result.message, name),
        (left_to_show(result), None),
        *((note, _FACT if note.startswith("using ") else None) for note in result.notes),
    ]
    return [_typeset(harmless(one_line(text)), maths) for text, maths in remarks if text]


def _typeset(text: str, maths: re.Pattern[str] | None) -> str:
    """The pattern's group is maths, and all else is text."""
    parts, done = [], 0
    for found in maths.finditer(text) if maths else ():
        parts += [escape(text[done : found.start(1)]), mathml(_IN_A_NAME.sub(r"\\_", found[1]))]
        done = found.end(1)
    return "".join(parts) + escape(text[done:])
