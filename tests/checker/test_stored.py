"""The cache on disk changes how long a run takes, and nothing else."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import derive
from derive.checker import stored

NOTES = "Let $f(x) = x^2$. Then $f(3) = 9$, $(a+b)^2 = a^2 - 2ab + b^2$ and hence $a + b = a b$.\n"


@pytest.fixture
def decided(monkeypatch, write):
    """The names of the documents that were checked, and not looked up."""
    names, results_in = [], stored.results_in

    def noted(task, document):
        names.append(task.path)
        return results_in(task, document)

    monkeypatch.delenv("DERIVE_NO_CACHE")
    monkeypatch.setattr(stored, "results_in", noted)
    write("derive.toml", "")
    return names


def entries():
    return sorted(Path(stored.FOLDER).glob("[0-9a-f]*"))


def verdicts(command, *arguments):
    output = command("check", "--format=json", *arguments)[1]
    return [result["verdict"] for result in json.loads(output)["results"]]


@pytest.mark.parametrize("layout", ["--format=json", "--format=sarif", "--format=html", "--diff"])
def test_a_second_run_decides_nothing_and_reports_the_same(decided, write, command, layout):
    write("a.md", NOTES)
    assert command("check", layout) == command("check", layout) == command("check", layout, "--no-cache")
    assert decided == ["a.md"]
    assert Path(stored.FOLDER, ".gitignore").read_text() == "*\n"


def test_a_stored_repair_is_applied(decided, write, command):
    path = write("a.md", NOTES)
    command("check")
    command("check", "--fix")
    assert path.read_text() == NOTES.replace("- 2ab", "+ 2ab")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", r"\input{macros} So $\log \size = 4$."),
        ("macros.tex", r"\newcommand{\size}{16}"),
        ("derive.toml", "log-base = 10"),
    ],
)
def test_a_change_to_anything_that_it_rests_on_is_noticed(decided, write, command, name, text):
    write("derive.toml", "log-base = 2")
    write("macros.tex", r"\newcommand{\size}{8}")
    write("a.tex", r"\input{macros} So $\log \size = 3$.")
    assert verdicts(command, "a.tex") == ["proved"]
    write(name, text)
    assert verdicts(command, "a.tex") == verdicts(command, "a.tex", "--no-cache") != ["proved"]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-9], lambda data: data.replace(b"refuted", b"proved"), bytes.swapcase],
    ids=["emptied", "cut", "edited", "garbled"],
)
def test_a_damaged_entry_changes_no_verdict(decided, write, command, damage):
    write("a.md", NOTES)
    first = verdicts(command)
    (entry,) = entries()
    entry.write_bytes(damage(entry.read_bytes()))
    assert verdicts(command) == verdicts(command) == first
    assert decided == ["a.md", "a.md"]


def test_a_file_in_its_place_is_left_alone(decided, write, command):
    write("a.md", NOTES)
    path = write(stored.FOLDER, "mine")
    assert "refuted" in verdicts(command)
    assert path.read_text() == "mine"


def test_it_is_switched_off(decided, write, command, monkeypatch):
    write("a.md", NOTES)
    command("check", "--no-cache")
    monkeypatch.setenv("DERIVE_NO_CACHE", "1")
    command("check")
    assert not Path(stored.FOLDER).exists()


def test_the_entries_used_longest_ago_make_room(decided, write, command, monkeypatch):
    monkeypatch.setattr(stored, "MAX_BYTES", stored.BLOCK)
    write("a.md", "$1 + 1 = 2$")
    command("check")
    (old,) = entries()
    os.utime(old, (0, 0))
    write("a.md", "$1 + 2 = 3$")
    command("check")
    assert len(entries()) == 1
    assert not old.exists()


def test_entries_from_another_installation_do_not_count(decided, write, command, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    shutil.copytree(Path(derive.__file__).parent, other / "derive")
    write("a.md", NOTES)
    subprocess.run([sys.executable, "-m", "derive", "check"], env=os.environ | {"PYTHONPATH": str(other)})
    assert len(entries()) == 1
    command("check")
    assert decided == ["a.md"]
