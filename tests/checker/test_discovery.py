import re
import shutil
import subprocess
from pathlib import Path

import pytest

from derive.checker.discovery import Finder
from derive.documents.formats import FORMATS


def find(*paths, **options):
    finder = Finder(**options)
    for path in paths:
        finder.add_path(path)
    return [Path(task.path).as_posix() for task in finder.found.tasks] + finder.found.errors


def test_a_folder_skips_what_is_hidden_installed_or_no_document(write):
    for name in [
        "b.MD",
        "a/x.tex",
        ".hidden/x.md",
        "env/pyvenv.cfg",
        "env/x.md",
        "node_modules/x.md",
        "x.png",
    ]:
        write(name)
    assert find(".") == ["a/x.tex", "b.MD"]


def test_nested_gitignore_files(write):
    write(".git/HEAD")
    write(".gitignore", "*.txt\r\nbuild/\r\n!\r\n")
    write("a/.gitignore", "!keep.txt\n/local.md")
    for name in ["a/keep.txt", "a/drop.txt", "a/local.md", "a/b/local.md", "a/build/x.md"]:
        write(name)
    assert find(".") == find("a") == ["a/b/local.md", "a/keep.txt"]
    assert find("a/build", "a/drop.txt") == ["a/build/x.md", "a/drop.txt"]


needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs Git")


@needs_git
@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("*\n!*/\n!*.md", ["a/b/x.md", "x.md"]),
        ("*.txt\n!/a", ["a/b/x.md", "x.md"]),
        ("a/*\n!a/b/x.md", ["x.md"]),
        ("/x.md\n**/b/", ["a/y.txt"]),
    ],
)
def test_a_search_finds_what_git_would(write, monkeypatch, has_git, rules, expected):
    subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", rules)
    write(".git/info/exclude", "private.tex")
    for name in ["x.md", "a/y.txt", "a/b/x.md", "private.tex"]:
        write(name)
    if not has_git:
        monkeypatch.setenv("PATH", "")
    assert find(".") == expected


@needs_git
def test_tracked_files_count_and_an_inner_repository_has_its_own_rules(write):
    write(".gitignore", "build/\n*.txt")
    for name in ["build/kept.md", "build/made.md", "inner/x.txt"]:
        write(name)
    for command in ["init -q", "add -f build/kept.md", "init -q inner"]:
        subprocess.run(["git", *command.split()], check=True)
    assert find(".") == ["build/kept.md", "inner/x.txt"]


def test_include_and_exclude(write):
    write("derive.toml", "include = ['docs']\nexclude = ['drafts/']")
    for name in ["a.md", "docs/b.md", "docs/drafts/c.md"]:
        write(name)
    assert find(".") == ["docs/b.md"]
    assert find("docs/drafts/c.md") == ["docs/drafts/c.md"]
    assert find("docs/drafts/c.md", force_exclude=True) == []


def test_each_file_once_and_no_loop(write, tmp_path):
    write("a.md")
    (tmp_path / "b.md").symlink_to("a.md")
    (tmp_path / "loop").symlink_to(".")
    assert find(".", "a.md") == ["a.md"]


def test_a_latex_root_brings_its_chapters(write):
    write("book.tex", r"\documentclass{book}\begin{document}\input{parts/one}\end{document}")
    write("parts/one.tex")
    assert find("book.tex") == ["book.tex", "parts/one.tex"]


def test_a_bad_configuration_is_one_error_and_spares_other_folders(write):
    for name in ["a/derive.toml", "a/x.md", "a/y.md", "b/z.md"]:
        write(name, "oops")
    document, error = find(".", "a/x.md")
    assert (document, "derive.toml" in error) == ("b/z.md", True)


def test_the_pre_commit_hook_covers_every_format():
    hooks = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    pattern = re.search(r"files: (.*)", hooks)[1]
    assert [suffix for suffix in FORMATS if not re.search(pattern, f"a{suffix}")] == []
