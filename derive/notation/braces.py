r"""A number under a brace, as in `\underbrace{p + q}_{= 1}`, is a claim of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.documents.scanning import closing_braces
from derive.source import Span, Text

_BRACE = re.compile(r"\\(?:under|over)brace\s*\{")
_SCRIPT = re.compile(r"\s*[_^]\s*\{")
_VALUE = re.compile(r"(?:\s|\\[,;:! ])*=(?:[-\s0-9./{}]|\\[,;:! ]|\\[dt]?frac)*[0-9][\s}]*")
# Each costs the length of what it spans, and braces may nest.
MAX_BRACED_VALUES = 12


def braced_values(text: Text) -> Iterator[tuple[Span, Text]]:
    """Where each brace stands with its remark, and the equation that it states."""
    chars, count = text.chars, 0
    closers = closing_braces(chars) if "brace" in chars else {}
    for brace in _BRACE.finditer(chars):
        end = closers.get(brace.end() - 1)
        script = _SCRIPT.match(chars, end + 1) if end else None
        if script and (last := closers.get(script.end() - 1)) and _VALUE.fullmatch(chars, script.end(), last):
            equation = Text.join((text[brace.end() : end], text[script.end() : last]))
            yield text.span(brace.start(), last + 1), equation
            if (count := count + 1) == MAX_BRACED_VALUES:
                return
