"""`derive explain`."""

from __future__ import annotations

import argparse
import re
import sys
from dataclasses import replace
from pathlib import Path

from derive.commands import Status, UsageError, complain
from derive.commands.check import exit_status
from derive.commands.inputs import add_encoding_argument
from derive.report.terminal import Terminal, counted

# A column is allowed, so that the head of a diagnostic can be pasted as it is.
PLACE = re.compile(r"(.+?):(\d{1,9})(?::(\d{1,9}))?:?")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("place", type=_place, metavar="PATH:LINE", help="add :COLUMN to choose one link")
    add_encoding_argument(parser)


def run(options: argparse.Namespace) -> int:
    from derive.checker.discovery import Finder, Found
    from derive.checker.results import Report
    from derive.checker.running import check_all
    from derive.report.explanation import render, results_at

    path, line, column = options.place
    if Path(path).is_dir():
        raise UsageError(f"{path} is a folder; name a file")
    finder = Finder(options.encoding)
    finder.add_path(path)
    # Only the first task is the file itself: a LaTeX root brings its chapters.
    tasks = [replace(task, explain=True) for task in finder.found.tasks[:1]]
    report = check_all(Found(tasks, finder.found.errors), jobs=1)
    for error in report.errors:
        complain(error)
    if not report.files:
        return Status.ERROR
    file = report.files[0]
    if line > (lines := file.source.place(max(len(file.source.text) - 1, 0)).line):
        raise UsageError(f"{path} has only {counted(lines, 'line')}")
    chosen = results_at(file, line, column)
    sys.stdout.write(render(file, line, chosen, Terminal.of(sys.stdout)))
    return exit_status(Report((replace(file, results=chosen),), report.errors))


def _place(text: str) -> tuple[str, int, int | None]:
    found = PLACE.fullmatch(text)
    if not found or int(found[2]) < 1:
        raise argparse.ArgumentTypeError(f"expected a file and a line, such as notes.md:14, not {text!r}")
    return found[1], int(found[2]), int(found[3]) if found[3] else None
