"""`derive preview`."""

from __future__ import annotations

import argparse
import errno
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_urlsafe
from threading import Thread
from typing import TYPE_CHECKING

from derive.commands import Status, UsageError
from derive.commands.inputs import add_encoding_argument, leads_out, require_existing

if TYPE_CHECKING:
    from derive.checker.discovery import Found
    from derive.preview.server import Routes, Server

# A browser stores the scratchpad's text by port, so the default is fixed.
DEFAULT_PORT = 8642


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a file or a folder (default: a scratchpad)")
    parser.add_argument(
        "--port",
        type=_port,
        default=DEFAULT_PORT,
        metavar="N",
        help=f"on 127.0.0.1, or 0 for any that is free (default: {DEFAULT_PORT})",
    )
    parser.add_argument("--no-browser", action="store_true", help="print the address, and do not open it")
    add_encoding_argument(parser)


def run(options: argparse.Namespace) -> int:
    if options.path is None:
        _serve_scratchpad(options)
    else:
        _serve_documents(options)
    return Status.OK


def _serve_scratchpad(options: argparse.Namespace) -> None:
    from derive.preview.scratchpad import Scratchpad

    with _listening(options.port, Scratchpad().routes) as server:
        _announce(server, options)
        server.serve_forever()


def _serve_documents(options: argparse.Namespace) -> None:
    from derive.preview.live import LivePage
    from derive.preview.watching import reports

    require_existing([options.path])
    page = LivePage()

    def start_a_check() -> Found:
        page.is_checking = True
        return _find(options)

    # Other users of the machine can reach the port, and cannot guess this.
    with _listening(options.port, page.routes, f"/{token_urlsafe(16)}") as server, _serving(server):
        _announce(server, options)
        for report in reports([options.path], start_a_check):
            page.show(report)


def _find(options: argparse.Namespace) -> Found:
    from derive.checker.discovery import Finder, Found

    finder = Finder(options.encoding)
    finder.add_path(options.path)
    found = Found(errors=finder.found.errors)
    for task in finder.found.tasks:
        if leads_out(Path(task.path), [options.path]):
            found.errors.append(f"{task.path}: not shown: it is a link that leads out of the project")
        else:
            found.tasks.append(task)
    return found


def _listening(port: int, routes: Routes, prefix: str = "") -> Server:
    from derive.preview.server import Server

    try:
        return Server(port, routes, prefix)
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise UsageError(
            f"port {port} {cause}; choose another with --port N, or any with --port 0"
        ) from error


@contextmanager
def _serving(server: Server) -> Iterator[None]:
    """In the background, since Ctrl-C must reach the thread that checks."""
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield
    finally:
        server.shutdown()


def _announce(server: Server, options: argparse.Namespace) -> None:
    print(f"The preview is at {server.url} until you press Ctrl-C.", flush=True)
    if not options.no_browser:  # one that runs in the terminal returns only when it is closed
        Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65_535:
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 to 65535, not {text!r}")
    return int(text)
