"""What the reader asked to see, and the wording that the formats share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.checker.results import CheckedFile, Report, Result
from derive.report.codes import way_out
from derive.report.terminal import Terminal, counted, one_line

SUMMARY_ORDER = ("refuted", "proved", "tested", "unknown", "given")


class View(NamedTuple):
    strict: bool = False
    verbose: bool = False
    terminal: Terminal = Terminal()
    seconds: float | None = None

    def lists(self, result: Result) -> bool:
        return self.verbose or result.is_finding(self.strict)

    def shown(self, report: Report) -> Iterator[tuple[CheckedFile, Result]]:
        for file in report.files:
            for result in file.results:
                if self.lists(result):
                    yield file, result


def advice(result: Result) -> str | None:
    if result.suggestion is None:
        return way_out(result)
    if not result.suggestion.strip():
        return "did you mean to leave this out?"
    return f"did you mean {one_line(result.suggestion)}?"


def left_to_show(result: Result) -> str | None:
    return result.needs and f"this holds if {result.needs}"


def remarks(result: Result) -> list[str]:
    """The message, notes and suggestion, for a format that cannot point at a span."""
    lines = (result.message, left_to_show(result), *result.notes, advice(result))
    return [one_line(line) for line in lines if line]


def summary(report: Report, view: View) -> str:
    counts = report.summary
    parts = [view.terminal.paint(f"{counts[name]} {name}", name) for name in SUMMARY_ORDER if counts[name]]
    if report.set_aside:
        parts.append(f"{report.set_aside} set aside by the baseline")
    parts = parts or ["no links found"]
    if report.errors:
        parts.append(view.terminal.paint(counted(len(report.errors), "error"), "refuted"))
    if view.seconds is not None:
        parts.append(f"in {view.seconds:.1f} s")
    return ", ".join(parts)


def severity(result: Result, strict: bool) -> str | None:
    return "error" if result.fails(strict) else "warning" if result.is_finding() else None
