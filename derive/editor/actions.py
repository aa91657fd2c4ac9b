"""The code actions: apply a repair, fill a hole, silence a line."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from lsprotocol import types as lsp

from derive.checker.escaping import escaped
from derive.checker.results import Result, Support
from derive.editor.buffers import Buffer
from derive.editor.messages import diagnostic
from derive.editor.revisions import Revision
from derive.editor.silencing import silencing
from derive.policy.judge import Judge
from derive.report.terminal import one_line
from derive.source import Edit, Span

# Each costs a reading of the document, and a selection may hold hundreds.
MAX_COSTLY_OFFERS = 3


class Declined(Exception):
    """An offer cannot be made good. The message says why."""


@dataclass(frozen=True)
class Offer:
    action: lsp.CodeAction  # with no edit yet
    edits: list[Edit] | Callable[[Judge], list[Edit]]  # the costly ones are left until they are chosen


def offers(revision: Revision, lines: Span) -> list[Offer]:
    """For the links that reach into these lines."""

    def is_selected(result: Result) -> bool:
        return result.extent.start <= lines.end and lines.start <= result.extent.end

    findings = list(filter(is_selected, revision.findings))
    holes = [result for result in revision.file.results if result.code == "hole" and is_selected(result)]
    by_line = {result.line: result for result in findings}
    return [
        *_repairs(revision, findings),
        *(_filling(revision, hole) for hole in holes[:MAX_COSTLY_OFFERS]),
        *(_silencing(revision, result) for result in list(by_line.values())[:MAX_COSTLY_OFFERS]),
    ]


def workspace_edit(buffer: Buffer, edits: list[Edit], *, versioned: bool) -> lsp.WorkspaceEdit:
    """With a version, an editor refuses it if the text has changed since."""
    pane, _ = buffer.locate(edits[0].span)
    changes = [lsp.TextEdit(buffer.locate(edit.span)[1], buffer.as_typed(edit.text)) for edit in edits]
    if not versioned:
        return lsp.WorkspaceEdit(changes={pane.uri: changes})
    document = lsp.OptionalVersionedTextDocumentIdentifier(pane.uri, pane.version)
    return lsp.WorkspaceEdit(document_changes=[lsp.TextDocumentEdit(document, changes)])


def _repairs(revision: Revision, findings: list[Result]) -> Iterator[Offer]:
    file = revision.file
    for result in findings:
        if (edit := result.edit) and (text := escaped(edit, file.source, file.markup)) is not None:
            old, new = one_line(revision.buffer.as_typed(file.source[edit.span])), one_line(edit.text)
            title = (
                f"Replace {old} with {new}" if old and new else f"Insert {new}" if new else f"Remove {old}"
            )
            action = _action(title, diagnostic(revision, result))
            action.is_preferred = result.support is Support.SETTLED
            yield Offer(action, [Edit(edit.span, text)])


def _filling(revision: Revision, link: Result) -> Offer:
    return Offer(_action(f"Work out {link.claim}"), partial(_filled, revision, link))


def _filled(revision: Revision, link: Result, judge: Judge) -> list[Edit]:
    from derive.sheets.filling import fill

    sheet = fill(revision.file.task, judge=judge, within=Span(link.sign.end, link.extent.end))
    if not (sheet.holes and (hole := sheet.holes[0]).worked):
        raise Declined(f"The hole stays open: {sheet.holes[0].cause if sheet.holes else 'it ends no chain'}")
    edits = [Edit(hole.site.hole, hole.in_place())]
    if block := sheet.placed[0].block:
        edits.append(Edit(Span(at := hole.site.insertion(), at), sheet.text[block.start : block.end]))
    return edits


def _silencing(revision: Revision, result: Result) -> Offer:
    def edits(_: Judge) -> list[Edit]:
        if edit := silencing(revision.file, result.sign):
            return [edit]
        raise Declined("No comment fits there without changing the formula.")

    line = revision.buffer.locate(result.sign)[1].start.line + 1
    return Offer(_action(f"Silence line {line}", diagnostic(revision, result)), edits)


def _action(title: str, *diagnostics: lsp.Diagnostic) -> lsp.CodeAction:
    return lsp.CodeAction(title, kind=lsp.CodeActionKind.QuickFix, diagnostics=diagnostics or None)
