"""`derive server`."""

from __future__ import annotations

import argparse
import sys

from derive.commands import Status


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="mark unknown links too, as hints")
    parser.add_argument("--stdio", action="store_true", help="the only transport; some editors pass this")


def run(options: argparse.Namespace) -> int:
    from derive.editor.server import Server

    server = Server(strict=options.strict)
    # The server closes its output as it exits.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        server.start_io(sys.stdin.buffer, output)
    return Status.OK if server.was_shut_down else Status.FINDINGS  # 1, as the protocol asks
