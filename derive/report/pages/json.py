"""The filled text, and each hole's steps and result in LaTeX."""

from __future__ import annotations

import json
from collections.abc import Sequence

from derive.sheets.filling import Hole, Sheet


def render(sheets: Sequence[Sheet]) -> str:
    documents = [
        {"path": sheet.task.path, "markdown": sheet.text, "holes": [_hole(hole) for hole in sheet.holes]}
        for sheet in sheets
    ]
    return json.dumps({"documents": documents}, indent=2) + "\n"


def _hole(hole: Hole) -> dict[str, object]:
    return {
        "line": hole.place.line,
        "column": hole.place.column,
        **({"cell": hole.place.cell} if hole.place.cell else {}),
        "steps": [
            {"latex": step.latex, "reason": step.reason, "verdict": step.verdict.value} for step in hole.steps
        ],
        "result": hole.result,
        "cause": hole.cause or None,
    }
