"""Python docstrings. The file is parsed, and never run."""

from __future__ import annotations

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from derive.documents import rst
from derive.documents.draft import Context, assemble
from derive.documents.model import DocumentError, Gap, Piece
from derive.documents.scanning import splice, without
from derive.documents.silence import DIRECTIVE, Silence, silence_of
from derive.source import Source, Text

# Python warns of TeX's backslashes, and rejects `\underline`. Those that end no line or string can go.
BACKSLASH = re.compile(r"(\\[\\'\"\n])|\\")
LITERAL = re.compile(r"#[^\n]*|([rRuU]?)(\"\"\"|'''|\"|')((?:\\.|(?!\2)[^\\])*+)\2", re.S)
# `\theta` or `\nabla` in a string that is not raw is read as it was meant, not as a tab or a line end.
ESCAPE = re.compile(
    r"\\(?:[\\'\"\n]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|N\{[\w -]+\}|t(?![a-z])"
    r"|n(?!(?:abla|u|eq?|eg|ot|otin|onumber|orm|olimits)(?![a-z])))"
)
MARGIN = re.compile(r"\n([ \t]*+)\S")


def read(text: Text, context: Context) -> list[Piece]:
    lines = Source("", text.chars)
    docstrings = sorted(_docstrings(_parse(text.chars), lines))
    _note_comments(text, lines, docstrings, context)
    pieces: list[Piece | Text] = []
    for start, end, owner in docstrings:
        heading = Text.standing_for(owner, text.span(start, start + 1))
        context.headings.append((heading.span().start, 0))
        pieces += [
            Gap.SECTION,
            heading,
            Gap.PARAGRAPH,
            *rst.read(_dedented(_value(text[start:end])), context),
        ]
    return assemble(pieces)


def _parse(chars: str) -> ast.Module:
    try:
        return ast.parse(BACKSLASH.sub(lambda found: found[1] or " ", chars))
    except SyntaxError as error:
        raise DocumentError(f"Python that does not parse: {error.msg} (line {error.lineno})") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise DocumentError(f"Python that does not parse: {error or 'it nests too deeply'}") from None


def _docstrings(module: ast.Module, lines: Source) -> Iterator[tuple[int, int, str]]:
    """Every string that stands as a statement, with the name of what holds it."""

    def offset(line: int, column_in_bytes: int) -> int:
        return lines.line_starts[line - 1] + len(lines.line(line).encode()[:column_in_bytes].decode())

    for owner in ast.walk(module):
        if isinstance(owner, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            for node in owner.body:
                match node:
                    case ast.Expr(ast.Constant(str()), end_lineno=int(line), end_col_offset=int(column)):
                        name = getattr(owner, "name", "module")
                        yield offset(node.lineno, node.col_offset), offset(line, column), name


def _value(literals: Text) -> Text:
    parts = []
    for literal in LITERAL.finditer(literals.chars):
        if literal[2]:
            body = literals[slice(*literal.span(3))]
            parts.append(body if literal[1] in ("r", "R") else splice(body, _escapes(body.chars)))
    return Text.join(parts)


def _escapes(chars: str) -> Iterator[tuple[int, int, str]]:
    for escape in ESCAPE.finditer(chars):
        with suppress(UnicodeError):  # an escape that names no character stays as it is
            yield *escape.span(), escape[0].encode().decode("unicode_escape").encode().decode()


def _dedented(text: Text) -> Text:
    margin = min(map(len, MARGIN.findall(text.chars)), default=0)
    return without(text, re.compile(rf"(?<=\n)[ \t]{{1,{margin}}}")) if margin else text


def _note_comments(
    text: Text, lines: Source, docstrings: list[tuple[int, int, str]], context: Context
) -> None:
    """A comment cannot stand in a docstring, so one just before or behind it covers all of it."""
    if not DIRECTIVE.search(text.chars):
        return
    beside = {}
    for start, end, _ in docstrings:
        for line in (lines.place(start).line - 1, lines.place(end).line):
            beside[line] = text.span(start, end)
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text.chars).readline):
            if token.type != tokenize.COMMENT:
                continue
            start = lines.line_starts[token.start[0] - 1] + token.start[1]
            if silence := silence_of(text, start, start + len(token.string)):
                stretch = silence.line and beside.get(token.start[0], silence.comment)
                context.silences.append(Silence(silence.comment, stretch))
