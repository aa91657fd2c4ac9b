"""SARIF 2.1.0, for code scanning services and editors."""

from __future__ import annotations

import json
import os
from pathlib import Path
from urllib.parse import quote

from derive import __version__
from derive.checker.fixing import file_edits
from derive.checker.results import CheckedFile, Report, Result
from derive.report.codes import description, help_for
from derive.report.paths import in_repository
from derive.report.view import View, remarks, severity
from derive.source import Source, Span

# In a SARIF message, square brackets make a link, and braces a placeholder.
MESSAGE_ESCAPES = str.maketrans({"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"})


def render(report: Report, view: View) -> str:
    shown = list(view.shown(report))
    examples = {result.code: result for _, result in shown}
    rules = [
        {
            "id": code,
            "shortDescription": _message(code.replace("-", " ")),
            "fullDescription": _message(description(result)),
            "help": _message(help_for(result.verdict)),
        }
        for code, result in sorted(examples.items())
    ]
    notifications = [{"level": "error", "message": _message(error)} for error in report.errors]
    run = {
        "tool": {"driver": {"name": "derive", "version": __version__, "rules": rules}},
        "invocations": [
            {"executionSuccessful": not report.errors, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_entry(file, result, view.strict) for file, result in shown],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _entry(file: CheckedFile, result: Result, strict: bool) -> dict[str, object]:
    artifact = {"artifactLocation": {"uri": _uri(in_repository(file.task))}}
    entry: dict[str, object] = {
        "ruleId": result.code,
        "level": severity(result, strict) or "note",
        "message": _message("\n".join(remarks(result)) or result.verdict),
        "locations": [{"physicalLocation": {**artifact, "region": _region(file.source, result.sign)}}],
        "properties": {"verdict": result.verdict.value, "claim": result.claim},
    }
    for edit in file_edits(file, [result]):
        change = {"deletedRegion": _region(file.source, edit.span), "insertedContent": {"text": edit.text}}
        entry["fixes"] = [{"artifactChanges": [{**artifact, "replacements": [change]}]}]
    return entry


def _message(text: str) -> dict[str, str]:
    return {"text": text.translate(MESSAGE_ESCAPES)}


def _region(source: Source, span: Span) -> dict[str, int]:
    start, end = map(source.place, span)
    return {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }


def _uri(path: Path) -> str:
    return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
