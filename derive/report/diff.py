"""The suggested edits as a unified diff."""

from __future__ import annotations

import io
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import PurePath

from derive.checker.fixing import apply_edits, file_edits
from derive.checker.results import CheckedFile, Report
from derive.report.terminal import Terminal
from derive.report.view import View

LINE_STYLES = {"+": "added", "-": "removed", "@": "margin"}


def render(report: Report, view: View) -> str:
    lines = (line for file in report.files for line in _diff(file))
    return "".join(_for_reading(line, view.terminal) if view.terminal.interactive else line for line in lines)


def _diff(file: CheckedFile) -> Iterator[str]:
    if not (edits := file_edits(file, file.results)):
        return
    texts = file.source.text, apply_edits(file.source.text, edits)
    old, new = (io.StringIO(text, newline="\n").readlines() for text in texts)
    name = PurePath(file.source.path).as_posix()
    name += "\t" * (" " in name)  # a tab tells `patch` where such a name ends
    for line in unified_diff(old, new, name, name):
        yield from [line] if line.endswith("\n") else [line + "\n", "\\ No newline at end of file\n"]


def _for_reading(line: str, terminal: Terminal) -> str:
    shown = terminal.show(line.rstrip("\r\n"))
    return (terminal.paint(shown, LINE_STYLES[line[0]]) if line[0] in LINE_STYLES else shown) + "\n"
