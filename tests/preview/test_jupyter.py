"""The examples of the manual, in IPython."""

import re
import sys
from pathlib import Path

import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MANUAL = (Path(__file__).parents[2] / "docs" / "preview.md").read_text("utf-8")
LOAD, CELL, REPORT = re.findall(r"```ipython\n(.*?)```", MANUAL, re.S)


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython puts its own there
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}), ipython_dir=str(tmp_path))
    shell.run_cell(LOAD).raise_error()
    return shell


def shown(shell, cell):
    return shell.display_formatter.format(shell.run_cell(cell).result)[0]


def test_a_cell_is_checked_and_its_hole_is_filled(shell):
    output = shown(shell, CELL)
    assert re.findall(r'<button class="sign (\w+)"', output["text/html"]) == ["given", "proved", "proved"]
    assert "<mn>8</mn>" in output["text/html"]
    assert output["text/plain"] == "2 proved, 1 given"


def test_two_outputs_share_no_anchor(shell):
    html = "".join(shown(shell, "%%derive tex\n\\[1 + 1 = 2\\]")["text/html"] for _ in range(2))
    assert len(set(re.findall(r' id="(.*?)"', html))) == 4


def test_a_report_shows_its_findings_typeset(shell):
    html = shown(shell, REPORT)["text/html"]
    assert "<msup>" in html and "did you mean +?" in html and "<article" not in html


def test_an_unknown_markup_is_refused(shell):
    with pytest.raises(UsageError, match="tex or md"):
        shell.run_cell_magic("derive", "html", "x")
