"""The program and the Python interface, with the real checker."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import derive
from derive.checker import running

RIGHT = "$(a+b)^2 = a^2 + 2ab + b^2$\n"
WRONG = "$(a+b)^2 = a^2 - 2ab + b^2$\n"
PROGRAM = sys.executable, "-m", "derive"


@pytest.mark.parametrize("arguments", [["--version"], ["--help"], ["check", "--help"], ["explain", "--help"]])
def test_help_imports_nothing_heavy(arguments):
    run = subprocess.run(
        [sys.executable, "-Ximporttime", *PROGRAM[1:], *arguments], capture_output=True, text=True
    )
    modules = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert (run.returncode, "derive.cli" in modules) == (0, True)
    assert not modules & {"sympy", "numpy", "mpmath", "rich", "jinja2", "markdown_it", "derive.checker"}


def test_a_wrong_line_is_refuted_explained_and_fixed(write, command):
    path = write("a.md", WRONG)
    status, out, _ = command("check", "--format", "json")
    (result,) = json.loads(out)["results"]
    assert (status, result["verdict"], result["line"], result["column"]) == (1, "refuted", 1, 10)
    assert "claim" in command("explain", "a.md:1")[1]
    assert command("check", "--fix")[0] == 0
    assert path.read_text() == RIGHT


def test_the_python_interface(write):
    assert derive.check_text(RIGHT).summary["proved"] == 1
    assert not derive.check_text(WRONG)
    assert derive.check(write("a.md", RIGHT)).ok


def test_a_file_that_cannot_be_read_is_not_ok(tmp_path):
    report = derive.check(tmp_path / "missing.md")
    assert (report.ok, report.results, len(report.errors)) == (False, [], 1)


def test_threads_and_workers_agree_with_one_process(write, monkeypatch):
    monkeypatch.setattr(running, "BYTES_WORTH_A_POOL", 0)
    paths = [write(f"{size}.md", f"{RIGHT}\n{WRONG}\n" * size) for size in (1, 3, 2)]
    expected = derive.check(*paths).results
    assert len(expected) == 12
    assert derive.check(*paths, jobs=2).results == expected
    with ThreadPoolExecutor(3) as pool:
        assert [result for report in pool.map(derive.check, paths) for result in report.results] == expected


def test_an_ascii_terminal():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    run = subprocess.run([*PROGRAM, "check", "-e", f"所以 {WRONG}"], capture_output=True, env=environment)
    assert (run.returncode, run.stderr, rb"\u6240" in run.stdout) == (1, b"", True)


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*PROGRAM, "check", "-e", WRONG], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


def test_an_interrupt_ends_quietly(command, monkeypatch):
    def interrupt(task):
        raise KeyboardInterrupt

    monkeypatch.setattr(running, "read_task", interrupt)
    assert command("check", "-e", WRONG) == (130, "", "")
