"""Checking again after a save."""

import json
import os
from contextlib import redirect_stdout
from itertools import pairwise

import pytest

import derive
from derive.checker.discovery import Finder
from derive.preview import watching
from derive.preview.rechecking import Rechecker


def find(path="."):
    finder = Finder()
    finder.add_path(path)
    return finder.found


def test_it_agrees_with_a_fresh_check_after_each_kind_of_change(write):
    write("main.tex", r"\documentclass{book}\usepackage{ours}\begin{document}\input{one}\end{document}")
    write("still.md", "$2 + 2 = 4$")
    rechecker, seen = Rechecker(jobs=1), []
    for name, content in [
        ("one.tex", r"$1 + 1 = \two$"),
        ("ours.sty", r"\newcommand{\two}{2}"),
        ("ours.sty", r"\newcommand{\two}{3}"),
        ("one.tex", b"\xff"),
        ("one.tex", r"$\log 8 = 3$"),
        ("derive.toml", "log-base = '10'"),
        ("derive.toml", "log-base = '2'"),
        ("derive.toml", "log-base ="),
    ]:
        write(name, content)
        report = rechecker.check(find())
        assert report == derive.check()
        seen.append([result.verdict for result in report.results])
    assert all(before != after for before, after in pairwise(seen))


def test_a_document_that_reads_as_before_is_not_checked_again(write):
    write("a.md", "$2 + 2 = 4$")
    gone, rechecker = write("b.md", "$2 + 2 = 5$"), Rechecker(jobs=1)
    first = rechecker.check(find())
    gone.unlink()
    (file,) = rechecker.check(find()).files
    assert file is first.files[0]


@pytest.mark.parametrize("in_project", [False, True])
def test_a_save_that_replaces_the_file_is_noticed(write, in_project):
    write("derive.toml" if in_project else "other.toml")
    notes = write("book/a.md", "$2 + 2 = 5$")
    reports = watching.reports(["book/a.md"], lambda: find("book/a.md"))
    assert not next(reports).ok
    os.replace(write("book/draft", "$2 + 2 = 4$"), notes)
    assert next(reports).ok
    reports.close()


def test_a_file_of_any_name_may_bear_on_the_result(write):
    write("a.tex", r"\input{ours.inc} $1 + 1 = \two$")
    write("ours.inc", r"\newcommand{\two}{3}")
    reports = watching.reports(["."], find)
    assert not next(reports).ok
    write("ours.inc", r"\newcommand{\two}{2}")
    assert next(reports).ok
    reports.close()


def test_watch_prints_each_report_that_differs(write, command, monkeypatch):
    def reports(paths, find, jobs):
        for text in ("$2 + 2 = 5$", "$2 + 2 = 5$", "$2 + 2 = 4$"):
            write("a.md", text)
            yield Rechecker(jobs).check(find())
        raise KeyboardInterrupt

    monkeypatch.setattr(watching, "reports", reports)
    status, out, _ = command("check", "--watch", "--format", "json")
    assert status == 130
    assert [json.loads(line)["summary"]["refuted"] for line in out.splitlines()] == [1, 0]


def test_watch_does_not_check_its_own_output(write, command, monkeypatch):
    monkeypatch.setattr(
        watching, "reports", lambda _, find, jobs: (Rechecker(jobs).check(find()) for _ in "12")
    )
    write("a.md", "$2 + 2 = 5$")
    with (log := write("log.txt")).open("w") as output, redirect_stdout(output):
        command("check", "--watch")
    assert log.read_text().count("refuted [") == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["-e", "x"], "need files"), (["--fix"], "not allowed"), (["b.md"], "no such file")],
)
def test_usage_errors(write, command, arguments, cause):
    status, _, errors = command("check", "--watch", *arguments)
    assert status == 2 and cause in errors
