"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

from __future__ import annotations

from derive.checker.results import CheckedFile, Report, Result
from derive.report.paths import in_repository
from derive.report.terminal import harmless
from derive.report.view import View, remarks, severity, summary

MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
PROPERTY_ESCAPES = MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report, view: View) -> str:
    lines = [_command("error", {"title": "derive"}, [error]) for error in report.errors]
    lines += [_annotation(file, result, view.strict) for file, result in view.shown(report)]
    return "\n".join([*lines, summary(report, view)]) + "\n"


def _annotation(file: CheckedFile, result: Result, strict: bool) -> str:
    properties = {
        "file": in_repository(file.task).as_posix(),
        "line": result.line,
        "col": result.column,
        "title": f"{result.verdict} [{result.code}]",
    }
    return _command(severity(result, strict) or "notice", properties, remarks(result))


def _command(level: str, properties: dict[str, object], lines: list[str]) -> str:
    listed = (
        f"{key}={harmless(str(value)).translate(PROPERTY_ESCAPES)}" for key, value in properties.items()
    )
    message = "\n".join(map(harmless, lines)).translate(MESSAGE_ESCAPES)
    return f"::{level} {','.join(listed)}::{message}"
