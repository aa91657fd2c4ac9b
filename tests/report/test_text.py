import io
from dataclasses import replace

import pytest

from derive.report import text
from derive.report.terminal import Terminal
from derive.report.view import View
from derive.source import Edit, Span
from tests.commands.scripted import checked, report_of


def lines(document, terminal=None, **changes):
    file = checked(document)
    return text.diagnostic(file.source, replace(file.results[0], **changes), terminal or Terminal()).split(
        "\n"
    )


def test_the_whole_report():
    assert text.render(report_of("\n" * 13 + "so x = slip\ny = proved"), View(seconds=0.42)) == (
        "a.md:14:6: refuted [scripted]\n"
        "   |\n"
        "14 | so x = slip\n"
        "   |      ^ ---- did you mean \\alpha?\n"
        "   = it says slip\n"
        "\n"
        "1 refuted, 1 proved, in 0.4 s\n"
    )


@pytest.mark.parametrize(("before", "cells"), [("所以", 4), ("y\u0302", 1), ("\t", 4), ("\x1b", 4)])
def test_the_caret_counts_cells(before, cells):
    assert lines(f"{before} x = refuted")[3] == f"  | {' ' * cells}   ^"


@pytest.mark.parametrize("before", ["é ", "word " * 500])
def test_the_caret_follows_escapes_and_cuts(before):
    _, _, line, marks, _ = lines(f"{before}x = refuted {'word ' * 500}", Terminal(encoding="ascii"))
    assert (line[marks.index("^")], line.isascii(), line[-3:]) == ("=", True, "...")
    assert len(line) < 120


def test_an_edit_before_the_sign_and_a_token_on_another_line():
    assert lines("x = slip\n\\oops", edit=Edit(Span(0, 1), "y"), suggestion="y", token=Span(9, 14))[2:7] == [
        "1 | x = slip",
        "  | - did you mean y?",
        "  |   ^",
        "2 | \\oops",
        "  | ~~~~~ reading stopped here",
    ]


def test_control_characters_are_shown_and_not_obeyed():
    evil = "\x1b[2J\x9b\u202e\x07"
    shown = lines(f"x = slip {evil}", message=evil, notes=(evil,), suggestion=evil, path=evil)
    assert all(line.isprintable() for line in shown)


@pytest.mark.parametrize(
    ("tty", "no_color", "colour"), [(True, "", True), (True, "1", False), (False, "", False)]
)
def test_colour(monkeypatch, tty, no_color, colour):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    stream = io.StringIO()
    stream.isatty = lambda: tty
    assert ("\x1b[" in lines("x = slip", Terminal.of(stream))[0]) == colour


def test_an_unknown_link_is_shown_with_a_way_out(command):
    assert "cite the line that relates them" in command("check", "--strict", "-e", "Hence $a + b = a c$.")[1]
