import json
import os
from dataclasses import replace

from derive.checker.results import Report
from derive.report import github, sarif
from derive.report import json as json_format
from derive.report.checked import html
from derive.report.view import View
from tests.commands.scripted import checked, report_of


def with_changes(text, path="a.md", **changes):
    file = checked(text, path)
    return Report((replace(file, results=(replace(file.results[0], **changes),)),))


def test_json_has_the_fixed_fields_and_a_cell_only_in_notebooks():
    (entry,) = json.loads(json_format.render(report_of("é x = slip"), View()))["results"]
    assert entry == {
        "path": "a.md",
        "line": 1,
        "column": 5,
        "verdict": "refuted",
        "code": "scripted",
        "claim": "x = slip",
        "message": "it says slip",
        "counterexample": None,
        "suggestion": r"\alpha",
        "needs": None,
        "uses": [],
        "notes": [],
    }
    assert json.loads(json_format.render(with_changes("x = slip", cell=2), View()))["results"][0]["cell"] == 2


def test_an_annotation_is_one_escaped_line(write):
    report = with_changes("x = refuted", "a,b:c.md", message="5%\n::stop-commands::x", notes=("note",))
    assert github.render(report, View()).splitlines() == [
        "::error file=a%2Cb%3Ac.md,line=1,col=3,title=refuted [scripted]::5%25 ::stop-commands::x%0Anote",
        "1 refuted",
    ]


def test_sarif_places_the_finding_and_its_fix(write):
    (run,) = json.loads(sarif.render(report_of("x = slip\ny = proved", "a b.md"), View()))["runs"]
    (result,) = run["results"]
    assert result["level"] == "error"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b.md"},
        "region": {"startLine": 1, "startColumn": 3, "endLine": 1, "endColumn": 4},
    }
    assert result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"] == {
        "text": r"\alpha"
    }


def test_sarif_doubles_braces_and_describes_each_rule():
    report = with_changes("x = refuted", message=r"x_{0} is [1]", code="shape-clash")
    (run,) = json.loads(sarif.render(report, View()))["runs"]
    (rule,) = run["tool"]["driver"]["rules"]
    assert run["results"][0]["message"]["text"] == r"x_{{0}} is \[1\]"
    assert "shapes" in rule["fullDescription"]["text"] and "derive explain" in rule["help"]["text"]


def test_paths_start_at_the_root_of_the_repository(write, monkeypatch):
    write(".git/HEAD")
    monkeypatch.chdir(write("book/one/a.md").parent)
    for path in ("a.md", "../one/a.md", os.path.abspath("a.md")):
        report = report_of("x = refuted", path)
        assert "file=book/one/a.md," in github.render(report, View())
        assert '"uri": "book/one/a.md"' in sarif.render(report, View())


def test_markup_stays_text_in_html():
    evil = '"><script>'
    report = with_changes(f"{evil} x = slip", evil, message=evil, notes=(evil,), suggestion=evil)
    assert "<script" not in html.render(replace(report, errors=(evil,)), View())
