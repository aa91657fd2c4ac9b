"""Turns suggested edits into changes to a file as it was saved."""

from __future__ import annotations

import io
import json
import re
import tokenize
from collections.abc import Iterable
from pathlib import Path

import webencodings

from derive.checker.atomic import write_atomically
from derive.checker.results import CheckedFile, Result
from derive.source import Edit, Source

STRING_OPENING = re.compile(r"""([A-Za-z]*)("{3}|'{3}|"|')""")


class FixError(Exception):
    """The file was left as it was, for the reason in the message."""


def fix_file(file: CheckedFile) -> int:
    """Apply the edits that are their link's only repair, and count them."""
    edits = file_edits(file, (result for result in file.results if result.only_repair))
    if edits:
        path = Path(file.task.path)
        try:
            write_atomically(path, _edited_bytes(path.read_bytes(), file, edits))
        except OSError as error:
            raise FixError(error.strerror) from error
        except UnicodeError as error:
            raise FixError("the edited text cannot be saved in the file's encoding") from error
    return len(edits)


def file_edits(file: CheckedFile, results: Iterable[Result]) -> list[Edit]:
    """The edits of `results`, in order and spelled for the file. Those that overlap are left out."""
    edits = sorted({result.edit for result in results if result.edit})
    apart = []
    reach = -1
    for edit, following in zip(edits, [*edits[1:], None], strict=False):
        # Edits that touch count as overlapping: each was verified with its neighbours unchanged.
        if reach < edit.span.start and (following is None or edit.span.end < following.span.start):
            apart.append(edit)
        reach = max(reach, edit.span.end)
    return [Edit(edit.span, text) for edit in apart if (text := _spelled(edit, file)) is not None]


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    parts: list[str] = []
    done = 0
    for edit in edits:
        parts += text[done : edit.span.start], edit.text
        done = edit.span.end
    return "".join(parts) + text[done:]


def _edited_bytes(data: bytes, file: CheckedFile, edits: list[Edit]) -> bytes:
    text, encoding = webencodings.decode(data, file.task.encoding, "strict")
    if text != file.source.text:
        raise FixError("it changed while it was being checked")
    body = webencodings.encode(text, encoding)
    mark = data.removesuffix(body)
    if mark + body != data or webencodings.decode(mark, encoding)[0]:
        raise FixError(f"saving it as {encoding.name} would change other bytes")
    edited: bytes = webencodings.encode(apply_edits(text, edits), encoding)
    return mark + edited


def _spelled(edit: Edit, file: CheckedFile) -> str | None:
    """What stands for the edit's text at its place in the file, if anything can."""
    if file.markup == "notebook":
        return json.dumps(edit.text, ensure_ascii=file.source.text.isascii())[1:-1]
    if file.markup == "python":
        return _spelled_in_python(edit, file.source)
    return edit.text


def _spelled_in_python(edit: Edit, source: Source) -> str | None:
    for token in tokenize.generate_tokens(io.StringIO(source.text, newline=None).readline):
        if token.type not in (tokenize.STRING, tokenize.COMMENT):
            continue
        start, end = (source.line_starts[line - 1] + column for line, column in (token.start, token.end))
        if start <= edit.span.start and edit.span.end <= end:
            opening = STRING_OPENING.match(token.string)
            return _in_string(edit.text, opening[1], opening[2]) if opening else edit.text
    return None


def _in_string(text: str, prefix: str, quote: str) -> str | None:
    if "r" in prefix.lower():
        return None if quote[0] in text or text.endswith("\\") else text
    return text.replace("\\", "\\\\").replace(quote[0], "\\" + quote[0])
