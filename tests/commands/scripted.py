"""A checker whose verdicts are written in the document, to test what surrounds the real one.

Each `WORD = WORD` is a link. A right side that names a verdict gets it; `slip` and `typo` are refuted with
an edit, of which only the first is the only repair, and
which is then proved; `crash` raises, and `die` ends the process.
"""

import os
import re
import sys
import types

import pytest

from derive.checker.results import CheckedFile, Report, Result, Support, Task
from derive.cli import run
from derive.policy.verdicts import Verdict
from derive.source import Edit, Source, Span

LINK = re.compile(r"(\w+) (=) (proved|tested|refuted|given|unknown|unbalanced|slip|typo|crash|die|\\+alpha)")
REPAIR = r"\alpha"
VERDICTS = {"slip": "refuted", "typo": "refuted", "unbalanced": "unknown", REPAIR: "proved"}
CODES = {"unbalanced": "unbalanced-bracket"}


def results_of(source):
    return tuple(_result(source, found) for found in LINK.finditer(source.text))


def _result(source, found):
    word = REPAIR if found[3].endswith("alpha") else found[3]
    if word == "crash":
        raise ZeroDivisionError("scripted")
    if word == "die":
        os._exit(9)
    place = source.place(found.start(2))
    repaired = word in ("slip", "typo")
    return Result(
        path=source.path,
        line=place.line,
        column=place.column,
        cell=place.cell,
        verdict=Verdict(VERDICTS.get(word, word)),
        code=CODES.get(word, "scripted"),
        claim=found[0],
        message=f"it says {word}",
        sign=Span(*found.span(2)),
        extent=Span(*found.span()),
        suggestion=REPAIR if repaired else None,
        edit=Edit(Span(*found.span(3)), REPAIR) if repaired else None,
        support=Support.SETTLED if word == "slip" else Support.DOUBTFUL,
    )


def checked(text, path="a.md", markup="markdown"):
    source = Source(path, text)
    return CheckedFile(Task(path), source, markup, results_of(source))


def report_of(text, path="a.md"):
    return Report((checked(text, path),))


@pytest.fixture
def scripted(monkeypatch):
    walk = types.ModuleType("derive.checker.document")
    walk.check_document = lambda document, settings, judge, explain=False: results_of(document.source)
    monkeypatch.setitem(sys.modules, walk.__name__, walk)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files in a fresh folder, which becomes the current one."""
    monkeypatch.chdir(tmp_path)

    def write(name, content=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def command(capsys):
    """Runs the command in this process, and returns its status, output and errors."""

    def command(*arguments):
        try:
            status = run(arguments)
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command
