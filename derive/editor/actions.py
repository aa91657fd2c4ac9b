"""The code actions: apply a repair, fill a hole, silence a line."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from lsprotocol import types as lsp

from derive.checker.cache import Cache
from derive.checker.escaping import escaped
from derive.checker.results import Result, Support
from derive.editor.messages import diagnostic
from derive.editor.revisions import Revision
from derive.editor.silencing import silencing
from derive.report.terminal import one_line
from derive.source import Edit, Span

# Each costs a reading of the document, and a selection may hold hundreds of findings.
MAX_SILENCED_LINES = 3


def actions(
    revision: Revision, selection: lsp.Range, cache: Cache, is_stale: Callable[[], bool]
) -> list[lsp.CodeAction]:
    def is_selected(result: Result) -> bool:
        on_its_line = selection.start.line < result.line <= selection.end.line + 1
        return on_its_line or revision.touches(result.extent, selection)

    findings = list(filter(is_selected, revision.findings))
    holes = [result for result in revision.file.results if result.code == "hole" and is_selected(result)]
    return [
        *_repairs(revision, findings),
        *(_fillings(revision, holes, cache, is_stale) if holes else ()),
        *_silencings(revision, findings),
    ]


def _repairs(revision: Revision, findings: list[Result]) -> Iterator[lsp.CodeAction]:
    file = revision.file
    for result in findings:
        if (edit := result.edit) and (text := escaped(edit, file.source, file.markup)) is not None:
            old, new = one_line(file.source[edit.span]), one_line(edit.text)
            title = (
                f"Replace {old} with {new}" if old and new else f"Insert {new}" if new else f"Remove {old}"
            )
            action = _action(revision, title, [Edit(edit.span, text)], result)
            action.is_preferred = result.support is Support.SETTLED
            yield action


def _fillings(
    revision: Revision, selected: list[Result], cache: Cache, is_stale: Callable[[], bool]
) -> Iterator[lsp.CodeAction]:
    from derive.sheets.filling import fill

    with cache.judging(revision.file.task.path, is_stale) as judge:
        sheet = fill(revision.file.task, judge=judge)
    for hole in sheet.holes:
        if hole.worked and any(r.sign.end <= hole.site.hole.start < r.extent.end for r in selected):
            alone = replace(sheet, holes=(hole,))
            edits = [Edit(hole.site.hole, hole.in_place())]
            if block := alone.placed[0].block:
                edits.append(Edit(Span(at := hole.site.insertion(), at), alone.text[block.start : block.end]))
            yield _action(revision, f"Fill in {hole.result}" + ", with its derivation" * bool(block), edits)


def _silencings(revision: Revision, findings: list[Result]) -> Iterator[lsp.CodeAction]:
    for result in list({result.line: result for result in findings}.values())[:MAX_SILENCED_LINES]:
        if edit := silencing(revision.file, result.sign):
            yield _action(revision, f"Silence line {result.line}", [edit], result)


def _action(
    revision: Revision, title: str, edits: list[Edit], finding: Result | None = None
) -> lsp.CodeAction:
    changes = [lsp.TextEdit(revision.range(edit.span), edit.text) for edit in edits]
    return lsp.CodeAction(
        title,
        kind=lsp.CodeActionKind.QuickFix,
        diagnostics=[diagnostic(revision, finding)] if finding else None,
        edit=lsp.WorkspaceEdit(changes={revision.buffer.uri: changes}),
    )
