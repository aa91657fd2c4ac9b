"""The manual: its examples run, its links lead somewhere, and its list of codes is complete."""

import ast
import doctest
import re
from pathlib import Path

import pytest

import derive
from derive.policy.rules import RULES
from derive.report.codes import CODES
from tests.labelled import outcome

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE = r"[a-z]+(?:-[a-z]+)*"
MAKE_CODES = {
    *("Holds", "Fails", "fails", "_fails", "Open", "Habit", "Judgement"),
    *("Undecided", "Refusal", "Unread", "Unreadable", "ParseError"),
}


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def verdict(text):
    return outcome(derive.check_text(text).results)


@pytest.mark.parametrize("text", re.findall(r"\| `([^`\n]+)` \|\n", page("notation.md")))
def test_notation(text):
    assert verdict(text) == "holds"


@pytest.mark.parametrize(
    ("vague", "clear"), re.findall(r"^\| `([^`]+)` \| `([^`]*\$[^`]*)` \|$", page("checking.md"), re.M)
)
def test_a_few_words_settle_it(vague, clear):
    assert (verdict(vague), verdict(clear)) == ("open", "holds")


@pytest.mark.parametrize(
    ("text", "verdict", "code"),
    re.findall(
        rf"`([^`\n]+)` \| `(\w+) \[({CODE})\]` \|$",
        "".join(map(page, ("verdicts.md", "checking.md", "arguments.md", "statistics.md"))),
        re.M,
    ),
)
def test_the_verdict_is_as_shown(text, verdict, code):
    results = derive.check_text(text.replace(" ¶ ", "\n\n")).results
    shown = next(result for result in results if result.fails()) if verdict == "refuted" else results[-1]
    assert (shown.verdict.value, shown.code) == (verdict, code)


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


def test_the_architecture_names_only_what_exists():
    paths = [path.as_posix() + "/" * path.is_dir() for path in (ROOT / "derive").rglob("*")]
    named = set(re.findall(r"`(?!tests/|derive/)([\w/]+(?:/|\.py|\.toml))`", page("architecture.md")))
    assert named
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []


def strings_in(node):
    if isinstance(node, ast.IfExp):
        return strings_in(node.body) + strings_in(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def places_for_a_code(node):
    match node:
        case ast.Call(func=ast.Name(id=name)) if name in MAKE_CODES:
            return node.args[:1] if name == "_fails" else node.args
        case ast.keyword(arg="code") | ast.Assign(targets=[ast.Name(id="code")]):
            return [node.value]
        case ast.Tuple(elts=[code, ast.Constant(value=str(message))]) if message.startswith("it holds "):
            return [code]  # the caveat of a reading
    return []


@pytest.fixture(scope="module")
def codes():
    written = {
        text
        for package in ("notation", "reading", "evaluate", "kernel", "engines", "policy", "checker")
        for path in (ROOT / "derive" / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        for place in places_for_a_code(node)
        for text in strings_in(place)
        if re.fullmatch(CODE, text)
    }
    return written | {rule.code for rule in RULES if rule.code}


def described():
    tables = page("verdicts.md").partition("## Proved or tested")[2]
    return set(re.findall(f"`({CODE})`", " ".join(re.findall(r"^\| ([^|]+) \|", tables, re.M))))


def test_every_code_is_described(codes):
    assert codes - described() == set()


def test_every_code_can_be_explained(codes):
    assert set(CODES) == codes


def test_no_described_code_is_stale(codes):
    assert described() - codes == set()
