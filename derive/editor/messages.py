"""Results as diagnostics and hovers. Both are plain text, so that no user's text is taken for markup."""

from __future__ import annotations

import re
from itertools import pairwise
from textwrap import shorten

from lsprotocol import types as lsp

from derive.checker.results import Result
from derive.editor.revisions import Revision
from derive.report.slips import around
from derive.report.terminal import one_line
from derive.report.view import remarks
from derive.source import Span

SOURCE = "derive"
MAX_QUOTED = 160  # characters of a line that a verdict rests on
_CITED_LINE = re.compile(r"\bline ([0-9]{1,9})\b")


def diagnostics(
    revision: Revision | None, errors: tuple[str, ...], first: str
) -> dict[str, list[lsp.Diagnostic]]:
    """By the address of their pane. A file that cannot be read, the configuration too, marks `first`."""
    start = lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0))
    found = {first: [lsp.Diagnostic(start, e, lsp.DiagnosticSeverity.Error, source=SOURCE) for e in errors]}
    if revision:
        for result in revision.findings:
            pane, _ = revision.buffer.locate(result.sign)
            found.setdefault(pane.uri, []).append(diagnostic(revision, result))
    return found


def diagnostic(revision: Revision, result: Result) -> lsp.Diagnostic:
    severity = lsp.DiagnosticSeverity
    return lsp.Diagnostic(
        revision.buffer.locate(result.sign)[1],
        _as_shown(revision, "\n".join(_remarks(revision, result))),
        severity.Error if result.fails() else severity.Warning if result.is_finding() else severity.Hint,
        code=result.code,
        source=SOURCE,
        related_information=[_related(revision, line) for line in result.uses],
    )


def hover(revision: Revision, at: int) -> lsp.Hover | None:
    results = [result for result in revision.file.results if result.sign.start <= at <= result.sign.end]
    if not results:
        return None
    text = "\n\n".join(_account(revision, result) for result in results)
    return lsp.Hover(
        lsp.MarkupContent(lsp.MarkupKind.PlainText, text), revision.buffer.locate(results[0].sign)[1]
    )


def _as_shown(revision: Revision, text: str) -> str:
    """With cells in place of the lines of a notebook's file, which its author does not see."""
    source = revision.file.source

    def cell(cited: re.Match[str]) -> str:
        starts = source.line_starts[int(cited[1]) - 1 :][:1]
        return f"cell {source.place(starts[0]).cell}" if starts else cited[0]

    return _CITED_LINE.sub(cell, text) if revision.buffer.is_notebook else text


def _remarks(revision: Revision, result: Result) -> list[str]:
    """The squiggle is on the sign, so the advice has to say where its repair goes."""
    lines = remarks(result)
    if result.edit and result.suggestion is not None:
        pane, edit = revision.buffer.locate(result.edit.span)
        link = revision.buffer.locate(result.extent)[1]
        if not result.extent.start <= result.edit.span.start <= result.extent.end:  # in an earlier row
            link = lsp.Range(lsp.Position(edit.start.line, 0), lsp.Position(edit.end.line, len(pane.text)))
        cuts = map(pane.index, (link.start, edit.start, edit.end, link.end))
        before, replaced, after = around(*(pane.text[start:end] for start, end in pairwise(cuts)))
        if new := one_line(result.edit.text).strip():
            lines[-1] = f"did you mean {before}«{new}»{after}?"
        else:
            lines[-1] = f"did you mean to leave this out? {before}«{replaced}»{after}"
    return lines


def _account(revision: Revision, result: Result) -> str:
    message, *more = _remarks(revision, result)
    lines = [
        f"{result.verdict.value} [{result.code}]: {message}",
        *more,
        *(f"{heading}: {text}" for heading, text in result.explanation),
        *(f"uses line {line}: {_cited(revision, line)[1]}" for line in result.uses),
    ]
    return _as_shown(revision, "\n".join(lines))


def _related(revision: Revision, line: int) -> lsp.DiagnosticRelatedInformation:
    location, text = _cited(revision, line)
    return lsp.DiagnosticRelatedInformation(location, f"uses: {text}")


def _cited(revision: Revision, line: int) -> tuple[lsp.Location, str]:
    start = revision.file.source.line_starts[line - 1]
    pane, where = revision.buffer.locate(Span(start, start))
    text = pane.source.line(where.start.line + 1)
    whole = lsp.Range(where.start, lsp.Position(where.start.line, pane.codec.client_num_units(text)))
    return lsp.Location(pane.uri, whole), shorten(text, MAX_QUOTED, placeholder=" …")
