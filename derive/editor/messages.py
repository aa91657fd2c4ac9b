"""Results as diagnostics and hovers. Both are plain text, so that no user's text is taken for markup."""

from __future__ import annotations

from textwrap import shorten

from lsprotocol import types as lsp

from derive.checker.results import Result
from derive.editor.revisions import Revision
from derive.report.view import remarks
from derive.source import Span

SOURCE = "derive"
MAX_QUOTED = 160  # characters of a line that a verdict rests on


def diagnostic(revision: Revision, result: Result) -> lsp.Diagnostic:
    return lsp.Diagnostic(
        revision.range(result.sign),
        "\n".join(remarks(result)),
        severity=lsp.DiagnosticSeverity.Error if result.fails() else lsp.DiagnosticSeverity.Warning,
        code=result.code,
        source=SOURCE,
        related_information=[_related(revision, line) for line in result.uses],
    )


def unchecked(error: str) -> lsp.Diagnostic:
    """For a document, a configuration or a baseline that cannot be read."""
    start = lsp.Position(0, 0)
    return lsp.Diagnostic(
        lsp.Range(start, start), error, severity=lsp.DiagnosticSeverity.Error, source=SOURCE
    )


def hover(revision: Revision, position: lsp.Position) -> lsp.Hover | None:
    near = (result for result in revision.file.results if result.line == position.line + 1)
    results = [result for result in near if revision.touches(result.sign, lsp.Range(position, position))]
    if not results:
        return None
    text = "\n\n".join(_account(revision, result) for result in results)
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text), revision.range(results[0].sign))


def _account(revision: Revision, result: Result) -> str:
    message, *more = remarks(result)
    return "\n".join(
        [
            f"{result.verdict.value} [{result.code}]: {message}",
            *more,
            *(f"{heading}: {text}" for heading, text in result.explanation),
            *(f"uses line {line}: {_quoted(revision, line)}" for line in result.uses),
        ]
    )


def _related(revision: Revision, line: int) -> lsp.DiagnosticRelatedInformation:
    source = revision.file.source
    start = source.line_starts[line - 1]
    location = lsp.Location(revision.buffer.uri, revision.range(Span(start, start + len(source.line(line)))))
    return lsp.DiagnosticRelatedInformation(location, f"uses: {_quoted(revision, line)}")


def _quoted(revision: Revision, line: int) -> str:
    return shorten(revision.file.source.line(line), MAX_QUOTED, placeholder=" …")
