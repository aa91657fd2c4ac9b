"""The formula sheets that come with the package: notes with holes."""

from __future__ import annotations

from importlib.resources import files

from derive.checker.results import Task


def packaged_sheets() -> list[Task]:
    sheets = sorted(files("derive.sheets").joinpath("formulas").iterdir(), key=lambda sheet: sheet.name)
    return [Task(sheet.name, sheet.read_bytes()) for sheet in sheets if sheet.name.endswith(".md")]
