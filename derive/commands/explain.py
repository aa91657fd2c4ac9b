"""`derive explain`."""

from __future__ import annotations

import argparse
import re
import sys
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING

from derive.commands import Status, UsageError, complain
from derive.commands.check import exit_status
from derive.commands.inputs import add_encoding_argument
from derive.report.terminal import Terminal, counted

if TYPE_CHECKING:
    from derive.checker.discovery import Found
    from derive.checker.results import Report

# A column is allowed, so that the head of a diagnostic can be pasted as it is.
PLACE = re.compile(r"(.+?):(\d{1,9})(?::(\d{1,9}))?:?")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "subject",
        nargs="?",
        metavar="PATH:LINE | CODE",
        help="a line, with :COLUMN to choose one link; or a code such as sides-differ",
    )
    parser.add_argument("-e", "--text", action="append", help="explain TEXT; give it again for another line")
    add_encoding_argument(parser)


def run(options: argparse.Namespace) -> int:
    if (options.subject is None) == (options.text is None):
        raise UsageError("give one of PATH:LINE, a code such as sides-differ, or -e TEXT")
    if options.text:
        return _explain_text("\n".join(options.text))
    if (place := PLACE.fullmatch(options.subject)) and int(place[2]) > 0:
        return _explain_line(place[1], int(place[2]), int(place[3]) if place[3] else None, options.encoding)
    return _explain_code(options.subject.strip("[]"))


def _explain_text(text: str) -> Status:
    from derive.checker.discovery import Finder
    from derive.report.explanation import render

    finder = Finder()
    finder.add_content("<text>", text)
    report = _check_first(finder.found)
    for file in report.files:
        print(render(file, file.results, Terminal.of(sys.stdout)) or "no links found")
    return exit_status(report)


def _explain_line(path: str, line: int, column: int | None, encoding: str) -> Status:
    from derive.checker.discovery import Finder
    from derive.report.explanation import nothing_here, render, results_at

    if Path(path).is_dir():
        raise UsageError(f"{path} is a folder; name a file")
    finder = Finder(encoding)
    finder.add_path(path)
    report = _check_first(finder.found)
    if not report.files:
        return Status.ERROR
    file = report.files[0]
    if line > (lines := file.source.place(max(len(file.source.text) - 1, 0)).line):
        raise UsageError(f"{path} has only {counted(lines, 'line')}")
    chosen, terminal = results_at(file, line, column), Terminal.of(sys.stdout)
    print(render(file, chosen, terminal) or nothing_here(file, line, terminal))
    return exit_status(replace(report, files=(replace(file, results=chosen),)))


def _check_first(found: Found) -> Report:
    """Only the first task is the file itself: a LaTeX root brings its chapters."""
    from derive.checker.running import check_all

    report = check_all(replace(found, tasks=[replace(task, explain=True) for task in found.tasks[:1]]))
    for error in report.errors:
        complain(error)
    return report


def _explain_code(code: str) -> Status:
    from derive.report.codes import CODES, explained

    if code not in CODES:
        expected = "expected a file and a line, such as notes.md:14, a code such as sides-differ, or -e TEXT"
        hints = [f"; did you mean {close}?" for close in get_close_matches(code, CODES, n=1, cutoff=0.75)]
        raise UsageError(f"{expected}, not {code!r}{''.join(hints)}")
    print("\n\n".join(fill(paragraph, 100, break_on_hyphens=False) for paragraph in explained(code)))
    return Status.OK
