"""Diagnostics for a person at a terminal."""

from __future__ import annotations

from bisect import bisect_left

from derive.checker.results import Report, Result
from derive.policy.verdicts import Verdict
from derive.report.excerpt import Excerpt, Mark
from derive.report.terminal import Terminal, counted, one_line
from derive.report.view import View, advice, left_to_show, summary
from derive.source import Source, Span


def render(report: Report, view: View) -> str:
    blocks = [diagnostic(file.source, result, view.terminal) for file, result in view.shown(report)]
    return "\n\n".join([*blocks, _unchecked(report, view) + summary(report, view)]) + "\n"


def _unchecked(report: Report, view: View) -> str:
    """A quiet report must not pass for a clean bill. A `given` link is no claim."""
    if all(view.lists(result) for result in report.results if result.verdict is Verdict.UNKNOWN):
        return ""
    claims = counted(len(report.results) - report.summary["given"], "claim")
    return f"{report.summary['unknown']} of {claims} went unchecked; `derive check --strict` lists them\n"


def diagnostic(source: Source, result: Result, terminal: Terminal) -> str:
    marks = _marks(result)
    if result.cell and source.cell_starts:
        source, marks = _in_cell(source, result.cell, marks)
    excerpt = Excerpt(source, marks, terminal)
    remarks = [result.message, left_to_show(result), *result.notes, None if result.edit else advice(result)]
    footer = [f"{excerpt.margin('=')} {terminal.show(one_line(remark))}" for remark in remarks if remark]
    return "\n".join([_heading(result, terminal), *excerpt.lines(), *footer])


def _in_cell(notebook: Source, number: int, marks: list[Mark]) -> tuple[Source, list[Mark]]:
    """The cell as it was typed, with its own line numbers, in place of its JSON."""
    from derive.documents.notebook import markdown_cells

    cell = markdown_cells(notebook.text)[number]
    own = (mark for mark in marks if notebook.place(mark.span.start).cell == number)
    moved = [m._replace(span=Span(*(bisect_left(cell.starts, at) for at in m.span))) for m in own]
    return Source(notebook.path, cell.chars), moved


def _heading(result: Result, terminal: Terminal) -> str:
    place = terminal.paint(f"{terminal.show(result.path)}:{result.line}:{result.column}:", "heading")
    cell = f" in cell {result.cell}" if result.cell else ""
    return f"{place} {terminal.paint(result.verdict, result.verdict)} [{result.code}]{cell}"


def _marks(result: Result) -> list[Mark]:
    marks = [Mark(result.sign, "^", result.verdict)]
    if result.edit:
        marks.append(Mark(result.edit.span, "-", "added", advice(result) or ""))
    if result.token:
        marks.append(Mark(result.token, "~", "unknown", "reading stopped here"))
    return marks
