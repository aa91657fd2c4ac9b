"""The protocol, and the order of the work. One thread checks, so that messages are read meanwhile."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from threading import Event
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from derive import __version__
from derive.checker.cache import Cache
from derive.checker.judgements import Cancelled
from derive.editor import messages
from derive.editor.actions import actions
from derive.editor.revisions import Buffer, Revision, check

T = TypeVar("T")

# Seconds without a keystroke before a check starts.
PAUSE = 0.15
# A half-typed definition may break every line that uses it. So an edit that adds more findings than this
# shows them only after a longer pause, or on saving.
MAX_NEW_FINDINGS, LONG_PAUSE = 2, 2.0
# The files that may hold a configuration, a baseline or macros.
WATCHED = "**/*.{toml,json,tex,sty,cls,yml,yaml}"


@dataclass
class _Open:
    buffer: Buffer
    checking: asyncio.Task[tuple[Revision | None, tuple[str, ...]]]
    publishing: asyncio.Task[None]


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "method" in data and isinstance(data.get("id"), int | str):  # pygls would leave it unanswered
                self._send_response(data["id"], error=error.to_response_error())
            raise


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, since pygls places a partial change by Python's line ends, and not the protocol's.
        super().__init__("derive", __version__, lsp.TextDocumentSyncKind.Full, protocol_cls=_Protocol)
        self.was_shut_down = False
        self._cache, self._checker = Cache(), ThreadPoolExecutor(max_workers=1)
        self._open: dict[str, _Open] = {}
        self._shown: dict[str, int] = {}  # the number of diagnostics that each document has in the editor
        handlers: dict[str, Callable[..., object]] = {
            lsp.INITIALIZED: Server._watch,
            lsp.SHUTDOWN: Server._shut_down,
            lsp.TEXT_DOCUMENT_DID_OPEN: Server._opened,
            lsp.TEXT_DOCUMENT_DID_CHANGE: Server._changed,
            lsp.TEXT_DOCUMENT_DID_CLOSE: Server._closed,
            lsp.TEXT_DOCUMENT_DID_SAVE: Server._saved,
            lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES: Server._saved,
            lsp.TEXT_DOCUMENT_HOVER: Server._hover,
            lsp.TEXT_DOCUMENT_CODE_ACTION: Server._actions,
        }
        for method, handler in handlers.items():
            self.feature(method)(partial(handler, self))

    def report_server_error(self, error: Exception, source: object) -> None:
        """In the editor's log. By default each would open a dialog."""
        self.window_log_message(
            lsp.LogMessageParams(lsp.MessageType.Error, f"{type(error).__name__}: {error}")
        )

    # Notifications

    def _watch(self, _: lsp.InitializedParams) -> None:
        workspace = self.client_capabilities.workspace
        if workspace and (watching := workspace.did_change_watched_files) and watching.dynamic_registration:
            options = lsp.DidChangeWatchedFilesRegistrationOptions([lsp.FileSystemWatcher(WATCHED)])
            watch = lsp.Registration("project", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.client_register_capability(lsp.RegistrationParams([watch]))

    def _shut_down(self, _: None) -> None:
        self.was_shut_down = True
        for uri in list(self._open):
            self._drop(uri)

    def _opened(self, params: lsp.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        self._start(
            Buffer(item.uri, item.version, item.text, item.language_id, self.workspace.position_codec)
        )

    def _changed(self, params: lsp.DidChangeTextDocumentParams) -> None:
        if (old := self._open.get(params.text_document.uri)) and params.content_changes:
            new = replace(
                old.buffer, version=params.text_document.version, text=params.content_changes[-1].text
            )
            self._start(new, is_typing=True)

    def _saved(self, params: lsp.DidSaveTextDocumentParams | lsp.DidChangeWatchedFilesParams) -> None:
        """Any file may hold the configuration, the macros or the baseline of the others."""
        saved = params.text_document.uri if isinstance(params, lsp.DidSaveTextDocumentParams) else None
        for uri in sorted(self._open, key=lambda uri: uri != saved):
            self._start(self._open[uri].buffer)

    def _closed(self, params: lsp.DidCloseTextDocumentParams) -> None:
        if buffer := self._drop(params.text_document.uri):
            self._shown.pop(buffer.uri, None)
            self._checker.submit(self._cache.forget, buffer.path)
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(buffer.uri, []))

    # Requests

    async def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        revision = await self._revision(params.text_document.uri)
        return messages.hover(revision, params.position) if revision else None

    async def _actions(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        uri = params.text_document.uri
        if not (revision := await self._revision(uri)):
            return []

        def is_edited() -> bool:
            return (now := self._open.get(uri)) is None or now.buffer is not revision.buffer

        found = await self._in_checker(partial(actions, revision, params.range, self._cache), is_edited)
        return [] if is_edited() else found

    async def _revision(self, uri: str) -> Revision | None:
        """Of the text that a request was made about. None if that has been edited since."""
        asked = self._open.get(uri)
        while asked and (now := self._open.get(uri)) and now.buffer is asked.buffer:
            if now.checking.done():
                return now.checking.result()[0]
            await asyncio.wait([now.checking])
        return None

    # The work

    def _start(self, buffer: Buffer, *, is_typing: bool = False) -> None:
        self._drop(buffer.uri)
        checking = asyncio.create_task(self._check(buffer, PAUSE * is_typing))
        self._open[buffer.uri] = _Open(
            buffer, checking, asyncio.create_task(self._publish(buffer, is_typing))
        )

    def _drop(self, uri: str) -> Buffer | None:
        if old := self._open.pop(uri, None):
            old.checking.cancel()
            old.publishing.cancel()
        return old.buffer if old else None

    async def _check(self, buffer: Buffer, pause: float) -> tuple[Revision | None, tuple[str, ...]]:
        await asyncio.sleep(pause)
        try:
            return await self._in_checker(partial(check, buffer, self._cache))
        except Exception as error:  # a fault of ours must not leave the old diagnostics standing
            return None, (f"internal error, not checked: {type(error).__name__}: {error}",)

    async def _publish(self, buffer: Buffer, is_typing: bool) -> None:
        revision, errors = await self._open[buffer.uri].checking
        found = [messages.diagnostic(revision, result) for result in revision.findings] if revision else []
        found += map(messages.unchecked, errors)
        if is_typing and len(found) > self._shown.get(buffer.uri, 0) + MAX_NEW_FINDINGS:
            await asyncio.sleep(LONG_PAUSE)
        self._shown[buffer.uri] = len(found)
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(buffer.uri, found, buffer.version)
        )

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
