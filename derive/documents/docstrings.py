"""Python docstrings. The file is never run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from derive.documents import rst
from derive.documents.draft import Context, assemble
from derive.documents.model import Gap, Piece
from derive.documents.python import Literal, Program
from derive.documents.scanning import splice, without
from derive.documents.silence import Silence, silence_of
from derive.source import Source, Text

# `\theta` or `\nabla` in a string that is not raw is read as it was meant, not as a tab or a line end.
ESCAPE = re.compile(
    r"\\(?:[\\'\"\n]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|N\{[\w -]+\}|t(?![a-z])"
    r"|n(?!(?:abla|u|eq?|eg|ot|otin|onumber|orm|olimits)(?![a-z])))"
)
MARGIN = re.compile(r"\n([ \t]*+)\S")


def read(text: Text, context: Context) -> list[Piece]:
    program = Program(text.chars)
    _note_comments(text, program, context)
    pieces: list[Piece | Text] = []
    for literals, owner in program.docstrings:
        heading = Text.standing_for(owner, text.span(literals[0].start, literals[0].start + 1))
        context.headings.append((heading.span().start, 0))
        value = Text.join(_value(text, literal) for literal in literals)
        pieces += [Gap.SECTION, heading, Gap.PARAGRAPH, *rst.read(_dedented(value), context)]
    return assemble(pieces)


def _value(text: Text, literal: Literal) -> Text:
    body = text[literal.body]
    return body if "r" in literal.prefix else splice(body, _escapes(body.chars))


def _escapes(chars: str) -> Iterator[tuple[int, int, str]]:
    for escape in ESCAPE.finditer(chars):
        with suppress(UnicodeError):  # an escape that names no character stays as it is
            yield *escape.span(), escape[0].encode().decode("unicode_escape").encode().decode()


def _dedented(text: Text) -> Text:
    margin = min(map(len, MARGIN.findall(text.chars)), default=0)
    return without(text, re.compile(rf"(?<=\n)[ \t]{{1,{margin}}}")) if margin else text


def _note_comments(text: Text, program: Program, context: Context) -> None:
    """A comment cannot stand in a docstring, so one just before or behind it covers all of it."""
    lines, beside = Source("", text.chars), {}
    for literals, _ in program.docstrings:
        start, end = literals[0].start, literals[-1].end
        for line in (lines.place(start).line - 1, lines.place(end).line):
            beside[line] = text.span(start, end)
    for start, end in program.comments:
        if silence := silence_of(text, start, end):
            stretch = silence.line and beside.get(lines.place(start).line, silence.comment)
            context.silences.append(Silence(silence.comment, stretch))
