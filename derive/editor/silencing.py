"""Where a `derive: ignore` comment goes, so that it covers a link and spoils no formula."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.checker.fixing import apply_edits
from derive.checker.results import CheckedFile
from derive.checker.running import read_task
from derive.documents.model import Document, Maths, flattened
from derive.source import LINE_END, Edit, Span

_COMMENTS = {
    **dict.fromkeys(("markdown", "notebook"), "<!-- derive: ignore -->"),
    **dict.fromkeys(("python", "text"), "# derive: ignore"),
    "tex": "% derive: ignore",
    "rst": ".. derive: ignore",
}
_END_OF_LINE = re.compile(r"[ \t]*(?:[\r\n]|\Z)")
_ENDS = {
    "python": re.compile(r"""(?<="{3}|'{3})[ \t]*(?:#.*|[\r\n]|\Z)"""),
    "notebook": re.compile(r'(?<!\\)(?:\\n|")'),  # of a line inside a JSON string
}
_MARGIN = re.compile(r"[ \t>]*")
_OPENS_DISPLAY = re.compile(r"\$\$|\\\[|\\begin\b|```|\.\. math::")
# Lines above a display's first formula in which its delimiter is looked for.
MAX_LINES_UP = 4


def silencing(file: CheckedFile, sign: Span) -> Edit | None:
    """Each place is tried by reading the edited document."""
    document = read_task(file.task)
    for edit in _candidates(document, sign):
        text = apply_edits(file.source.text, [edit])
        edited = read_task(replace(file.task, edited=text, content=file.task.content and text))
        at = sign.start + len(edit.text) * (edit.span.start <= sign.start)
        if any(span.start <= at < span.end for span in edited.silenced) and _maths(edited) == _maths(
            document
        ):
            return edit
    return None


def _candidates(document: Document, sign: Span) -> Iterator[Edit]:
    source, markup, comment = document.source, document.markup, _COMMENTS[document.markup]
    pieces = (piece for piece in flattened(document.pieces) if isinstance(piece, Maths) and len(piece.text))
    maths = next((one for one in pieces if one.text.span().start <= sign.start < one.text.span().end), None)
    extent = maths.text.span() if maths else sign
    if maths and maths.display and markup in ("markdown", "rst", "text"):  # nothing may follow its delimiter
        first = source.place(extent.start).line
        for line in range(first, max(first - MAX_LINES_UP, 0), -1):
            start = source.line_starts[line - 1]
            margin = _MARGIN.match(source.text, start)
            if margin and _OPENS_DISPLAY.match(source.text, margin.end()):
                newline = found[0] if (found := LINE_END.search(source.text)) else "\n"
                yield Edit(Span(start, start), margin[0] + comment + newline * (1 + (markup == "rst")))
    # Behind the sign's own line, the formula's last line, or the line that closes it.
    ends = _ENDS.get(markup, _END_OF_LINE)
    closed = ends.search(source.text, extent.end)
    for offset in dict.fromkeys((sign.end, extent.end, closed.end() if closed else extent.end)):
        if end := ends.search(source.text, offset):
            yield Edit(Span(end.start(), end.start()), " " * (1 + (markup == "python")) + comment)


def _maths(document: Document) -> list[list[str]]:
    return [piece.text.chars.split() for piece in flattened(document.pieces) if isinstance(piece, Maths)]
