"""The suggested edits as a patch for `git apply`."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path

from derive.checker.fixing import apply_edits, file_edits, saved_and_edited
from derive.checker.results import CheckedFile, Report, Task
from derive.report.paths import in_repository
from derive.report.terminal import Terminal
from derive.report.view import View

LINE_STYLES = {"+": "added", "-": "removed", "@": "margin"}
_NEEDS_QUOTES = re.compile(r'[\x00-\x1f\x7f"\\]')


def render(report: Report, view: View) -> str:
    """Off a terminal, the lines are the file's own bytes, with surrogates for those that are not UTF-8."""
    terminal = view.terminal
    named = zip(report.files, _names([file.task for file in report.files]), strict=True)
    lines = (line for file, path in named for line in _diff(file, path, as_bytes=not terminal.interactive))
    return "".join(_for_reading(line, terminal) if terminal.interactive else line for line in lines)


def _names(tasks: list[Task]) -> list[Path]:
    """Git takes no path that leads out of its folder, so those that would are given from their own."""
    paths = list(map(in_repository, tasks))
    outside = {path: path.resolve() for path in paths if path.is_absolute() or ".." in path.parts}
    top = os.path.commonpath([path.parent for path in outside.values()] or [Path()])
    return [outside[path].relative_to(top) if path in outside else path for path in paths]


def _diff(file: CheckedFile, path: Path, *, as_bytes: bool) -> Iterator[str]:
    if not (edits := file_edits(file, file.results)):
        return
    texts = [file.source.text, apply_edits(file.source.text, edits)]
    if as_bytes:
        texts = [data.decode(errors="surrogateescape") for data in saved_and_edited(file, edits)]
    old, new = (io.StringIO(text, newline="\n").readlines() for text in texts)
    name = os.fsencode(path.as_posix()).decode(errors="surrogateescape")
    before, after = _quoted(f"a/{name}"), _quoted(f"b/{name}")
    yield f"diff --git {before} {after}\n"
    end = "\t" * (" " in name)  # a tab tells `patch` where such a name ends
    for line in unified_diff(old, new, before + end, after + end):
        yield from [line] if line.endswith("\n") else [line + "\n", "\\ No newline at end of file\n"]


def _quoted(name: str) -> str:
    spelled = _NEEDS_QUOTES.sub(lambda found: f"\\{ord(found[0]):03o}", name)
    return name if spelled == name else f'"{spelled}"'


def _for_reading(line: str, terminal: Terminal) -> str:
    shown = terminal.show(line.rstrip("\r\n"))
    return (terminal.paint(shown, LINE_STYLES[line[0]]) if line[0] in LINE_STYLES else shown) + "\n"
