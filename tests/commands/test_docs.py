import ast
import codecs
import json
import re
import shlex
from pathlib import Path

import pytest

NOTE = "Let $f = x^2$.\n\n$$\\frac{df}{dx} = ?$$\n"


def test_json(write, command):
    write("a.md", NOTE)
    status, output, _ = command("docs", "--format", "json", "a.md")
    (document,) = json.loads(output)["documents"]
    (hole,) = document["holes"]
    assert (status, document["path"], hole["line"], hole["result"]) == (0, "a.md", 3, "2x")
    assert hole["steps"] == [{"latex": r"\frac{df}{dx} = 2x", "reason": "power rule", "verdict": "proved"}]


def test_an_open_hole_is_reported_and_the_others_are_filled(write, command):
    write("a.md", NOTE + "\n$q = ?$\n")
    status, output, errors = command("docs", "a.md")
    assert status == 1 and "= 2x$$" in output and output.endswith("$q = ?$\n")
    assert errors.startswith("derive: a.md:5:6: the hole stays open: ")


def test_a_missing_file_does_not_cost_the_others(write, command):
    write("a.md", NOTE)
    status, output, errors = command("docs", "a.md", "b.md")
    assert status == 2 and "2x" in output and "b.md" in errors


@pytest.mark.parametrize(
    ("mark", "encoding", "options"),
    [
        (codecs.BOM_UTF8, "utf-8", ()),
        (codecs.BOM_UTF16_LE, "utf-16-le", ()),
        (b"", "gb18030", ("--encoding", "gb18030")),
    ],
)
def test_bytes_outside_the_hole_are_kept(write, command, mark, encoding, options):
    before, after = ("梯度\r\n" + NOTE.replace("\n", "\r\n") + "\r\n完").split("?")
    write("a.md", mark + f"{before}?{after}".encode(encoding))
    assert command("docs", "a.md", "-o", "out", *options)[0] == 0
    page = Path("out/a.md").read_bytes()
    assert page.startswith(mark + f"{before}2x".encode(encoding)) and page.endswith(after.encode(encoding))


def test_check_finds_missing_and_stale_pages(write, command):
    write("notes/one/a.md", NOTE)
    arguments = ("docs", ".", "-o", "out")
    assert command(*arguments, "--check")[0] == 1 and not Path("out").exists()
    assert [command(*arguments)[0], command(*arguments, "--check")[0]] == [0, 0]
    write("out/notes/one/a.md", "old")
    status, _, errors = command(*arguments, "--check")
    assert status == 1 and "out of date" in errors


def test_no_input_is_written_over(write, command):
    note = write("a.md", NOTE)
    Path("linked").mkdir()
    Path("linked/a.md").symlink_to(note)
    assert [command("docs", "a.md", "-o", folder)[0] for folder in (".", "linked")] == [2, 2]
    assert note.read_text() == NOTE


def test_only_our_own_pages_are_written_over(write, command):
    write("a.md", NOTE), write("b.md", NOTE)
    theirs = write("out/b.md", "mine")
    status, _, errors = command("docs", "a.md", "b.md", "-o", "out")
    assert (status, theirs.read_text()) == (2, "mine") and "b.md is not as" in errors
    write("a.md", NOTE.replace("x^2", "x^3"))
    assert command("docs", "a.md", "-o", "out")[0] == 0 and "3x^2" in Path("out/a.md").read_text()
    edited = write("out/a.md", "edited since")
    assert (command("docs", "a.md", "-o", "out")[0], edited.read_text()) == (2, "edited since")


@pytest.mark.parametrize("quote", ['"""', "'''", '"', "'"])
@pytest.mark.parametrize("prefix", ["", "r"])
def test_a_filled_docstring_means_the_result(write, command, prefix, quote):
    note = r"Let $f = \ln x$. Then $\frac{df}{dx} = ?$"
    literal = prefix + quote + (note if prefix else note.replace("\\", "\\\\")) + quote
    write("a.py", f'PATTERN = r"""a"""  # or r"""\ndef f():\n    {literal}\n')
    function = ast.parse(command("docs", "a.py")[1]).body[1]
    assert ast.get_docstring(function) == note.replace("?", r"\frac{1}{x}")


@pytest.mark.parametrize(
    ("note", "kept"),
    [
        (r"Let $A = \begin{bmatrix} 1 & 2 \cr 3 & 4 \end{bmatrix}$. Then $A A = ?$", "bmatrix"),
        (r"Let $f = \max(0, x)$. Then $\frac{df}{dx} = ?$", "cases"),
    ],
)
def test_markdown_has_no_escape_that_github_would_take(write, command, note, kept):
    write("a.md", note)
    status, output, _ = command("docs", "a.md")
    assert status == 0 and kept in output.split("Then")[1]
    assert not re.search(r"\\[!-/:-@\[-`{-~]", output.replace("\\\\\n", "\n"))


def test_two_inputs_cannot_share_a_page(write, command):
    write("a.md", NOTE), write("a.txt", NOTE)
    status, _, errors = command("docs", "a.md", "a.txt", "--format", "html", "-o", "out")
    assert status == 2 and "both" in errors


def test_check_needs_a_folder(command):
    assert command("docs", "--check")[0] == 2


def test_the_manual(write, command):
    page = (Path(__file__).parents[2] / "docs" / "deriving.md").read_text(encoding="utf-8")
    write("neuron.md", re.findall(r"```markdown\n(.*?)```", page, re.DOTALL)[0])
    examples = re.findall(r"```console\n\$ (.*?)\n(.*?)```", page, re.DOTALL)
    assert examples
    for line, output in examples:
        assert "".join(command(*shlex.split(line)[1:])[1:]) == output
