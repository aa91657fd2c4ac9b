"""The protocol, and the order of the work. One thread checks, so that messages are read meanwhile."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from threading import Event
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from derive import __version__
from derive.checker.cache import Cache
from derive.checker.discovery import RELEVANT_SUFFIXES
from derive.checker.judgements import Cancelled
from derive.editor import messages
from derive.editor.actions import Declined, Offer, offers, workspace_edit
from derive.editor.buffers import Buffer, Pane
from derive.editor.revisions import Checking, Revision, check
from derive.source import Edit, Span

T = TypeVar("T")

# Seconds without a keystroke before a check starts.
PAUSE = 0.15
# A half-typed definition may break every line that uses it. So an edit that adds more findings than this
# shows them only after a longer pause, or on saving.
MAX_NEW_FINDINGS, LONG_PAUSE = 2, 2.0
WATCHED = f"**/*{{{','.join((*RELEVANT_SUFFIXES, '.Rmd'))}}}"
_NOTEBOOKS = lsp.NotebookDocumentSyncOptions([lsp.NotebookDocumentFilterWithNotebook("jupyter-notebook")])
_END_OF_LINE = 2**31 - 1


@dataclass
class _Open:
    buffer: Buffer
    checking: asyncio.Task[Checking]
    publishing: asyncio.Task[None]
    is_typing: bool


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "method" in data and isinstance(data.get("id"), int | str):  # pygls would leave it unanswered
                self._send_response(data["id"], error=error.to_response_error())
            raise


class Server(LanguageServer):
    def __init__(self, *, strict: bool = False) -> None:
        # pygls places a partial change by Python's line ends, so its copies of the texts are not used.
        # It would complain of each such change, and a cell sends no others.
        logging.getLogger("pygls.workspace.text_document").disabled = True
        super().__init__(
            "derive", __version__, lsp.TextDocumentSyncKind.Full, _NOTEBOOKS, protocol_cls=_Protocol
        )
        self.was_shut_down, self._strict = False, strict
        self._cache, self._checker = Cache(), ThreadPoolExecutor(max_workers=1)
        self._open: dict[str, _Open] = {}
        # For each document, the number of diagnostics in each of its panes
        self._shown: dict[str, dict[str, int]] = {}
        handlers: dict[str, Callable[..., object]] = {
            lsp.INITIALIZED: Server._watch,
            lsp.SHUTDOWN: Server._shut_down,
            lsp.TEXT_DOCUMENT_DID_OPEN: Server._opened,
            lsp.TEXT_DOCUMENT_DID_CHANGE: Server._changed,
            lsp.TEXT_DOCUMENT_DID_CLOSE: lambda server, params: server._close(params.text_document.uri),
            lsp.TEXT_DOCUMENT_DID_SAVE: lambda server, params: server._saved(params.text_document.uri),
            lsp.NOTEBOOK_DOCUMENT_DID_OPEN: Server._notebook_opened,
            lsp.NOTEBOOK_DOCUMENT_DID_CHANGE: Server._notebook_changed,
            lsp.NOTEBOOK_DOCUMENT_DID_CLOSE: lambda server, params: server._close(
                params.notebook_document.uri
            ),
            lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES: lambda server, _: server._saved(None),
            lsp.TEXT_DOCUMENT_HOVER: Server._hover,
            lsp.TEXT_DOCUMENT_CODE_ACTION: Server._actions,
            lsp.CODE_ACTION_RESOLVE: Server._chosen,
        }
        options = {lsp.TEXT_DOCUMENT_CODE_ACTION: lsp.CodeActionOptions(resolve_provider=True)}
        for method, handler in handlers.items():
            self.feature(method, options.get(method))(partial(handler, self))

    def report_server_error(self, error: Exception, source: object) -> None:
        """In the editor's log. By default each would open a dialog."""
        self.window_log_message(
            lsp.LogMessageParams(lsp.MessageType.Error, f"{type(error).__name__}: {error}")
        )

    def _capability(self, name: str) -> Any:
        """None if the editor left out any part of the dotted name."""
        with suppress(AttributeError):
            return attrgetter(name)(self.client_capabilities)
        return None

    # Notifications

    def _watch(self, _: lsp.InitializedParams) -> None:
        if self._capability("workspace.did_change_watched_files.dynamic_registration"):
            options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(WATCHED)])
            watch = lsp.Registration("project", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.client_register_capability(lsp.RegistrationParams([watch]))

    def _shut_down(self, _: None) -> None:
        self.was_shut_down = True
        for uri in list(self._open):
            self._drop(uri)

    def _pane(self, item: lsp.TextDocumentItem) -> Pane:
        return Pane(item.uri, item.version, item.text, item.language_id, self.workspace.position_codec)

    def _opened(self, params: lsp.DidOpenTextDocumentParams) -> None:
        self._start(Buffer(params.text_document.uri, [self._pane(params.text_document)]))

    def _changed(self, params: lsp.DidChangeTextDocumentParams) -> None:
        if (old := self._open.get(params.text_document.uri)) and params.content_changes:
            pane = old.buffer.panes[0].after(params.content_changes, params.text_document.version)
            self._start(replace(old.buffer, panes=[pane]), is_typing=True)

    def _notebook_opened(self, params: lsp.DidOpenNotebookDocumentParams) -> None:
        self._start(
            self._notebook(params.notebook_document.uri, [*map(self._pane, params.cell_text_documents)])
        )

    def _notebook_changed(self, params: lsp.DidChangeNotebookDocumentParams) -> None:
        if (old := self._open.get(uri := params.notebook_document.uri)) and (cells := params.change.cells):
            opened = map(self._pane, (cells.structure and cells.structure.did_open) or ())
            panes = {pane.uri: pane for pane in (*old.buffer.panes, *opened)}
            for edited in cells.text_content or ():
                cell = edited.document
                panes[cell.uri] = panes[cell.uri].after(edited.changes, cell.version)
            if (new := self._notebook(uri, list(panes.values()))) != old.buffer:  # not if a cell was only run
                self._start(new, is_typing=True)

    def _notebook(self, uri: str, panes: Sequence[Pane]) -> Buffer:
        """In the order that pygls keeps."""
        notebook, by_uri = self.workspace.get_notebook_document(notebook_uri=uri), {p.uri: p for p in panes}
        return Buffer(
            uri, [by_uri[cell.document] for cell in notebook.cells] if notebook else [], is_notebook=True
        )

    def _saved(self, saved: str | None) -> None:
        """Any file may hold the configuration, the macros or the baseline of the others."""
        for uri in sorted(self._open, key=lambda uri: uri != saved):
            is_waiting = self._open[uri].is_typing and not self._open[uri].publishing.done()
            self._start(self._open[uri].buffer, is_typing=is_waiting and uri != saved)

    def _close(self, uri: str) -> None:
        if buffer := self._drop(uri):
            self._checker.submit(self._cache.forget, buffer.path)
            for pane in self._shown.pop(uri, ()):
                self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(pane, []))

    # Requests

    async def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        if not (revision := await self._revision(uri := params.text_document.uri)):
            return None
        return messages.hover(revision, revision.buffer.span(uri, params.position, params.position).start)

    async def _actions(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        """Editors ask whenever the cursor moves, so the costly edits wait if the editor can ask again."""
        if not (revision := await self._revision(uri := params.text_document.uri)):
            return []
        first, last = params.range.start.line, params.range.end.line
        lines = revision.buffer.span(uri, lsp.Position(first, 0), lsp.Position(last, _END_OF_LINE))
        can_wait = "edit" in (self._capability("text_document.code_action.resolve_support.properties") or ())
        found = []
        for number, offer in enumerate(offers(revision, lines)):
            if can_wait and callable(offer.edits):
                offer.action.data = [uri, _versions(revision), *lines, number]
                found.append(offer.action)
            else:
                with suppress(Declined):
                    found.append(await self._with_edit(revision, offer))
        return found if self._is_current(revision) else []

    async def _chosen(self, action: lsp.CodeAction) -> lsp.CodeAction:
        if action.data is None:
            return action
        uri, versions, start, end, number = action.data
        try:
            if not (revision := await self._revision(uri)) or _versions(revision) != versions:
                raise Declined("The text has changed since this was offered.")
            listed = offers(revision, Span(start, end))[number : number + 1]
            if not listed or listed[0].action.title != action.title:
                raise Declined("The project has changed since this was offered.")
            return await self._with_edit(revision, listed[0])
        except Declined as declined:
            self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, str(declined)))
            return action

    async def _with_edit(self, revision: Revision, offer: Offer) -> lsp.CodeAction:
        def work(is_stale: Callable[[], bool]) -> list[Edit]:
            assert callable(offer.edits)
            with self._cache.judging(revision.file.task.path, is_stale) as judge:
                return offer.edits(judge)

        edits = offer.edits
        if callable(edits):
            edits = await self._in_checker(work, lambda: not self._is_current(revision))
        if not self._is_current(revision):
            raise Declined("The text has changed since this was offered.")
        versioned = bool(self._capability("workspace.workspace_edit.document_changes"))
        offer.action.edit = workspace_edit(revision.buffer, edits, versioned=versioned)
        return offer.action

    async def _revision(self, pane: str) -> Revision | None:
        """Of the text that a request was made about. None if that has been edited since."""
        asked = next(
            (one.buffer for one in self._open.values() if any(p.uri == pane for p in one.buffer.panes)), None
        )
        while asked and (now := self._open.get(asked.uri)) and now.buffer is asked:
            if now.checking.done():
                return now.checking.result()[0]
            await asyncio.wait([now.checking])
        return None

    def _is_current(self, revision: Revision) -> bool:
        return (now := self._open.get(revision.buffer.uri)) is not None and now.buffer is revision.buffer

    # The work

    def _start(self, buffer: Buffer, *, is_typing: bool = False) -> None:
        self._drop(buffer.uri)
        checking = asyncio.create_task(self._check(buffer, PAUSE * is_typing))
        self._open[buffer.uri] = _Open(
            buffer, checking, asyncio.create_task(self._publish(buffer, is_typing)), is_typing
        )

    def _drop(self, uri: str) -> Buffer | None:
        if old := self._open.pop(uri, None):
            old.checking.cancel()
            old.publishing.cancel()
        return old.buffer if old else None

    async def _check(self, buffer: Buffer, pause: float) -> Checking:
        await asyncio.sleep(pause)
        try:
            return await self._in_checker(partial(check, buffer, self._cache, strict=self._strict))
        except Exception as error:
            return _after_a_fault(error)

    async def _publish(self, buffer: Buffer, is_typing: bool) -> None:
        checked, first = (
            await self._open[buffer.uri].checking,
            buffer.panes[0].uri if buffer.panes else buffer.uri,
        )
        try:
            found = messages.diagnostics(*checked, first)
        except Exception as error:
            found = messages.diagnostics(*_after_a_fault(error), first)
        shown, versions = self._shown.get(buffer.uri, {}), {pane.uri: pane.version for pane in buffer.panes}
        if is_typing and sum(map(len, found.values())) > sum(shown.values()) + MAX_NEW_FINDINGS:
            await asyncio.sleep(LONG_PAUSE)
        self._shown[buffer.uri] = {uri: len(own) for uri, own in found.items()}
        for uri in shown | found:
            published = lsp.PublishDiagnosticsParams(uri, found.get(uri, []), versions.get(uri))
            self.text_document_publish_diagnostics(published)

    async def _in_checker(
        self, work: Callable[[Callable[[], bool]], T], is_stale: Callable[[], bool] = lambda: False
    ) -> T:
        """The work stops at its next link once nobody waits for it."""
        abandoned = Event()
        try:
            return await asyncio.wrap_future(
                self._checker.submit(work, lambda: abandoned.is_set() or is_stale())
            )
        except Cancelled:
            raise asyncio.CancelledError from None
        finally:
            abandoned.set()


def _after_a_fault(error: Exception) -> Checking:
    """A fault of ours must not leave the old diagnostics standing."""
    return None, (f"internal error, not checked: {type(error).__name__}: {error}",)


def _versions(revision: Revision) -> str:
    return " ".join(str(pane.version) for pane in revision.buffer.panes)
