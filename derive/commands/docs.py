"""`derive docs`."""

from __future__ import annotations

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from derive.commands import Status, UsageError, complain
from derive.commands.inputs import add_input_arguments, find_inputs
from derive.report.pages import FORMATS
from derive.terms.stack import deep_stack

if TYPE_CHECKING:
    from derive.checker.results import Task
    from derive.sheets.filling import Sheet

_STANDARD_INPUT = 0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, default="the packaged formula sheets")
    parser.add_argument("--format", choices=FORMATS, default="markdown", help="default: markdown")
    parser.add_argument("--questions", action="store_true", help="leave the holes open, for a question sheet")
    parser.add_argument("-o", "--output", metavar="DIR", help="write a page for each document into DIR")
    parser.add_argument(
        "--check", action="store_true", help="write nothing; fail if a page in DIR is out of date"
    )


@deep_stack
def run(options: argparse.Namespace) -> int:
    if options.check and not options.output:
        raise UsageError("--check needs -o DIR, the folder whose pages it compares")
    if options.output == "":
        raise UsageError("the output folder is empty; use . for the current folder")
    tasks, errors = _tasks(options)
    targets = _targets(tasks, options) if options.output else {}
    sheets = _filled(tasks, errors, options.questions)
    causes = [
        f"{s.task.path}:{h.place.line}:{h.place.column}: the hole stays open: {h.cause}"
        for s in sheets
        for h in s.holes
        if h.cause
    ]
    stale = []
    if options.output:
        stale = _deliver({targets[s.task.path]: _page([s], options.format) for s in sheets}, options, errors)
    elif sheets or options.format == "json":
        sys.stdout.flush()
        sys.stdout.buffer.write(_page(sheets, options.format))
    for finding in (*errors, *causes, *stale):
        complain(finding)
    return Status.ERROR if errors else Status.FINDINGS if causes or stale else Status.OK


def _tasks(options: argparse.Namespace) -> tuple[list[Task], list[str]]:
    if not options.paths and not options.text:
        from derive.sheets.library import packaged_sheets

        return packaged_sheets(), []
    found = find_inputs(options)
    tasks = found.tasks
    if options.output:
        # Pages that an earlier run wrote inside a searched folder are no input, unless they were named.
        folder = Path(options.output).resolve()
        named = [Path(path).resolve() for path in options.paths]
        if not any(path.is_relative_to(folder) for path in named):
            tasks = [
                t for t in tasks if t.content is not None or not Path(t.path).resolve().is_relative_to(folder)
            ]
    if not tasks and not found.errors:
        raise UsageError("no documents were found")
    return tasks, found.errors


def _filled(tasks: list[Task], errors: list[str], questions: bool) -> list[Sheet]:
    from derive.documents.model import DocumentError
    from derive.sheets.filling import fill

    sheets = []
    for task in tasks:
        try:
            sheets.append(fill(task, questions=questions))
        except DocumentError as error:
            errors.append(str(error))
        except Exception as error:  # a fault of ours in one file must not cost the other pages
            errors.append(f"{task.path}: internal error, not filled: {type(error).__name__}: {error}")
    return sheets


def _targets(tasks: list[Task], options: argparse.Namespace) -> dict[str, Path]:
    """Files keep their places below the folder that they share. No page lands on an input or a page."""
    files = {task.path: Path(os.path.abspath(task.path)) for task in tasks if task.content is None}
    folders = [os.path.abspath(path) for path in options.paths if os.path.isdir(path)]
    root = os.path.commonpath([*folders, *(path.parent for path in files.values())]) if files else ""
    inputs = {*map(_identity, files.values()), _identity(_STANDARD_INPUT) if "-" in options.paths else None}
    targets: dict[str, Path] = {}
    taken: dict[str, str] = {}  # by target, in the one case that some file systems know
    for task in tasks:
        name = files[task.path].relative_to(root) if task.path in files else Path(task.path.strip("<>"))
        target = Path(options.output, name.with_suffix(FORMATS[options.format] or name.suffix or ".md"))
        if (identity := _identity(target)) and identity in inputs:
            raise UsageError(f"{target} is an input, and is never written over; choose another folder")
        if (other := taken.setdefault(str(target).casefold(), task.path)) != task.path:
            raise UsageError(f"{other} and {task.path} would both be written to {target}")
        targets[task.path] = target
    return targets


def _identity(file: Path | int) -> tuple[int, int] | None:
    """The same for all names of one file, through links too."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _page(sheets: list[Sheet], form: str) -> bytes:
    """A lone filled text keeps the encoding and the byte order mark of its file."""
    text: str = import_module(f"derive.report.pages.{form}").render(sheets)
    if len(sheets) > 1 or not sheets or text != sheets[0].text:
        return text.encode(errors="backslashreplace")
    from derive.checker.fixing import encoded_like, saved_bytes

    task = sheets[0].task
    text += "\n" * (isinstance(task.content, str) and not text.endswith("\n"))
    return encoded_like(saved_bytes(task), text, task, "backslashreplace")


def _deliver(pages: dict[Path, bytes], options: argparse.Namespace, errors: list[str]) -> list[str]:
    """Write the pages. With `--check`, say what is wrong with those that are there."""
    from derive.sheets.folder import FolderError, write_pages

    if options.check:
        return [
            f"{path} is {'out of date' if path.exists() else 'missing'}; run again without --check"
            for path, page in pages.items()
            if not (path.is_file() and path.read_bytes() == page)
        ]
    try:
        errors += write_pages(Path(options.output), pages)
    except FolderError as error:
        raise UsageError(str(error)) from error
    return []
