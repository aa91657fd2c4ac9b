"""Every link as JSON. It is pure ASCII, so the encoding of a pipe cannot damage it."""

from __future__ import annotations

import json

from derive.checker.results import Report, Result
from derive.report.view import View


def render(report: Report, view: View) -> str:
    content = {
        "results": [_entry(result) for result in report.results],
        "summary": report.summary,
        "errors": report.errors,
        "set_aside": report.set_aside,
    }
    return json.dumps(content) + "\n"


def _entry(result: Result) -> dict[str, object]:
    return {
        "path": result.path,
        **({} if result.cell is None else {"cell": result.cell}),
        "line": result.line,
        "column": result.column,
        "verdict": result.verdict.value,
        "code": result.code,
        "claim": result.claim,
        "message": result.message,
        "counterexample": result.counterexample,
        "suggestion": result.suggestion,
        "needs": result.needs,
        "uses": result.uses,
        "notes": result.notes,
    }
