"""The arguments that name documents: `PATH...`, `-`, `-e TEXT` and `--encoding`."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from derive.commands import UsageError

if TYPE_CHECKING:
    from derive.checker.discovery import Found


def add_input_arguments(parser: argparse.ArgumentParser, default: str = "the current folder") -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help=f"files or folders, or - for standard input (default: {default})",
    )
    parser.add_argument("-e", "--text", action="append", help="read TEXT; give it again for another line")
    parser.add_argument(
        "--force-exclude",
        action="store_true",
        help="apply the configured include and exclude to files that are named, too",
    )
    add_encoding_argument(parser)


def add_encoding_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        type=_encoding,
        default="utf-8",
        metavar="NAME",
        help="of files with no byte order mark (default: utf-8)",
    )


def find_inputs(options: argparse.Namespace) -> Found:
    from derive.checker.discovery import Finder

    finder = Finder(options.encoding, force_exclude=options.force_exclude)
    if options.text:
        if options.paths:
            raise UsageError("give either paths or -e TEXT; put quotes around text that has spaces")
        finder.add_content("<text>", "\n".join(options.text))
        return finder.found
    for path in dict.fromkeys(options.paths or ["."]):
        if path == "-":
            finder.add_content("<stdin>", sys.stdin.buffer.read())
        else:
            finder.add_path(path)
    return finder.found


def require_existing(paths: list[str]) -> None:
    """For a command that would else wait for ever on a mistyped name."""
    for path in paths:
        if not os.path.exists(path):
            raise UsageError(f"{path}: no such file or folder")


def _encoding(name: str) -> str:
    from derive.documents.files import encoding_named
    from derive.documents.model import DocumentError

    try:
        encoding_named(name)
    except DocumentError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return name


def leads_out(file: Path, named: list[str]) -> bool:
    """Whether it is a symbolic link to outside all that was named, and outside their repositories."""
    from derive.checker.ignoring import repository_of

    if not file.is_symlink():
        return False
    places = [Path(name).resolve() for name in named]
    return not any(file.resolve().is_relative_to(repository_of(place) or place) for place in places)
