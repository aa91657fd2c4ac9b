import ast
import json
from dataclasses import replace

import pytest

from derive.checker.atomic import write_atomically
from derive.checker.fixing import FixError, file_edits, save_edits
from derive.checker.results import Task
from derive.source import Edit, Span
from tests.commands.scripted import checked


def fix_file(file):
    save_edits(file, file_edits(file, file.results))


@pytest.mark.parametrize(
    ("mark", "codec", "option"),
    [
        ("", "utf-8", "utf-8"),
        ("\ufeff", "utf-8", "utf-8"),
        ("\ufeff", "utf-16-le", "utf-8"),
        ("\ufeff", "utf-16-be", "utf-8"),
        ("", "gb18030", "gb18030"),
    ],
)
def test_only_the_edit_changes(write, mark, codec, option):
    text = "所以\r\nx = slip\rend\n"
    path = write("a.md", (mark + text).encode(codec))
    fix_file(replace(checked(text), task=Task("a.md", encoding=option)))
    assert path.read_bytes() == (mark + text.replace("slip", r"\alpha")).encode(codec)


def test_mode_and_symbolic_link_are_kept(write, tmp_path):
    real = write("real.md", "x = slip")
    real.chmod(0o640)
    (tmp_path / "a.md").symlink_to(real)
    fix_file(checked("x = slip"))
    assert (real.read_text(), real.stat().st_mode & 0o777) == (r"x = \alpha", 0o640)
    assert {path.name: path.is_symlink() for path in tmp_path.iterdir()} == {"a.md": True, "real.md": False}


def test_a_notebook_stays_json(write):
    text = '{"source": ["x = slip"]}'
    path = write("a.ipynb", text)
    fix_file(checked(text, "a.ipynb", "notebook"))
    assert json.loads(path.read_text()) == {"source": [r"x = \alpha"]}


@pytest.mark.parametrize("prefix", ["", "r"])
def test_a_docstring_means_the_repair(write, prefix):
    text = f'# é\r\n{prefix}"""é\r\nx = slip"""\r\n'
    path = write("a.py", text)
    fix_file(checked(text, "a.py", "python"))
    assert ast.get_docstring(ast.parse(path.read_bytes())) == "é\nx = \\alpha"


def test_overlapping_edits_are_skipped_and_equal_ones_merged():
    file = checked("x = slip")
    spans = [(0, 5), (1, 2), (4, 6), (8, 9), (8, 9)]
    results = [replace(file.results[0], edit=Edit(Span(*span), "+")) for span in spans]
    assert file_edits(file, results) == [Edit(Span(8, 9), "+")]


@pytest.mark.parametrize(
    ("saved", "mode", "cause"), [("new x = slip", 0o644, "changed"), ("x = slip", 0o444, "read-only")]
)
def test_a_changed_or_read_only_file_is_left_alone(write, saved, mode, cause):
    path = write("a.md", saved)
    path.chmod(mode)
    with pytest.raises(FixError, match=cause):
        fix_file(checked("x = slip"))
    assert path.read_text() == saved


def test_a_failed_write_leaves_the_old_file_and_no_other(write, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("full")

    path = write("a.md", "old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="full"):
        write_atomically(path, b"new")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
