"""The manual: its examples run, its links lead somewhere, and its list of codes is complete."""

import ast
import doctest
import re
from pathlib import Path

import pytest

import derive
from tests.labelled import outcome

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MAKE_CODES = {
    "Holds",
    "Fails",
    "Open",
    "given",
    "unknown",
    "_none",
    "Refusal",
    "Unread",
    "Undecided",
    "Unreadable",
}


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def verdict(text):
    return outcome(derive.check_text(text).results)


@pytest.mark.parametrize("text", re.findall(r"\| `([^`\n]+)` \|\n", page("notation.md")))
def test_notation(text):
    assert verdict(text) == "holds"


@pytest.mark.parametrize(
    ("vague", "clear"), re.findall(r"^\| `([^`]+)` \| `([^`]+)` \|$", page("checking.md"), re.M)
)
def test_a_few_words_settle_it(vague, clear):
    assert (verdict(vague), verdict(clear)) == ("open", "holds")


def test_the_first_example_is_all_confirmed():
    report = derive.check(ROOT / "docs" / "examples" / "neuron.md")
    assert report.summary["proved"] > 5
    assert report.summary["unknown"] == report.summary["refuted"] == 0


@pytest.mark.parametrize("path", [ROOT / "README.md", ROOT / "docs" / "checking.md"])
def test_the_diagnostic_is_as_shown(path, command, monkeypatch):
    monkeypatch.chdir(ROOT)
    line, shown = re.search(r"```console\n\$ derive (.*?)\n(.*?)```", path.read_text("utf-8"), re.S).groups()
    assert doctest.OutputChecker().check_output(shown, command(*line.split())[1], doctest.ELLIPSIS)


def test_the_python_examples_of_the_readme():
    result = doctest.testfile(str(ROOT / "README.md"), False, encoding="utf-8")
    assert result.attempted
    assert not result.failed


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links(path):
    targets = re.findall(r"(?<![\\\w\]}])\[[^]\n]+\]\(([\w./-]+)(?:#[\w-]+)?\)", path.read_text("utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_every_code_is_described():
    codes = {
        argument.value
        for package in ("notation", "reading", "evaluate", "engines", "policy", "checker")
        for path in (ROOT / "derive" / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in MAKE_CODES
        for argument in node.args
        if isinstance(argument, ast.Constant) and re.fullmatch(r"[a-z]+(-[a-z]+)*", str(argument.value))
    }
    assert len(codes) > 40
    assert sorted(code for code in codes if f"`{code}`" not in page("verdicts.md")) == []
