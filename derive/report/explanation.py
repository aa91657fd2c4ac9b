"""How the links of one line were read, and why each got its verdict."""

from __future__ import annotations

from collections.abc import Sequence

from derive.checker.results import CheckedFile, Result
from derive.report.terminal import Terminal, one_line
from derive.report.text import diagnostic


def results_at(file: CheckedFile, line: int, column: int | None = None) -> tuple[Result, ...]:
    """The links whose sign is on the line or, if there is none, those with a side that runs over it."""
    place = file.source.place
    on_line = [result for result in file.results if result.line == line]
    return tuple(
        [result for result in on_line if result.column == column]
        or on_line
        or [r for r in file.results if place(r.extent.start).line <= line <= place(r.extent.end - 1).line]
    )


def render(file: CheckedFile, results: Sequence[Result], terminal: Terminal) -> str:
    blocks = [diagnostic(file.source, result, terminal) + _details(result, terminal) for result in results]
    return "\n\n".join(blocks)


def _details(result: Result, terminal: Terminal) -> str:
    written = [("claim", result.claim), *result.explanation]
    rows = [(terminal.show(heading), terminal.show(one_line(text))) for heading, text in written]
    width = max(len(heading) for heading, _ in rows)
    lines = (f"  {terminal.paint(heading.ljust(width), 'heading')}  {text}" for heading, text in rows)
    return "\n".join(["", "", *lines])


def nothing_here(file: CheckedFile, line: int, terminal: Terminal) -> str:
    nearest = min((result.line for result in file.results), key=lambda at: abs(at - line), default=None)
    hint = f"the nearest is on line {nearest}" if nearest else "the file has none"
    return f"{terminal.show(file.source.path)}:{line}: no link was checked on this line; {hint}"
