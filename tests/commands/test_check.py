import io
import json
import sys

import pytest

from derive.commands import progress

pytestmark = pytest.mark.usefixtures("scripted", "write")


@pytest.mark.parametrize(
    ("word", "options", "status", "shown"),
    [
        ("proved", [], 0, False),
        ("proved", ["-v"], 0, True),
        ("given", ["--strict"], 0, False),
        ("refuted", [], 1, True),
        ("unknown", [], 0, False),
        ("unknown", ["--strict"], 1, True),
        ("unbalanced", [], 0, True),
    ],
)
def test_status_and_what_is_shown(command, word, options, status, shown):
    got, out, _ = command("check", "-e", f"x = {word}", *options)
    assert (got, f"it says {word}" in out) == (status, shown)


def test_text_may_start_with_a_minus(command):
    assert command("check", "-e", "-x = refuted")[0] == 1
    assert command("check", "-e", "-v")[1].startswith("no links found")


def test_options_may_stand_between_paths_and_paths_may_start_with_a_minus(command, write):
    write("a.md", "x = proved")
    write("-e.md", "x = tested")
    assert "1 proved, 1 tested" in command("check", "a.md", "--strict", "./-e.md")[1]
    assert "1 tested" in command("check", "--", "-e.md")[1]


def test_standard_input(command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("x = refuted".encode("utf-16"))))
    assert command("check", "-")[1].startswith("<stdin>:1:3: refuted")


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "bad.md"), (b"\xff\xff", "--encoding"), ("x = crash", "internal error")]
)
def test_one_bad_file_costs_one_line(command, write, content, cause):
    write("good.md", "x = refuted")
    if content:
        write("bad.md", content)
    status, out, err = command("check", "bad.md", "good.md", "--format", "json")
    assert (status, err.count("\n"), err.count("bad.md")) == (2, 1, 1)
    assert cause in err
    assert json.loads(out)["summary"] == {"proved": 0, "tested": 0, "refuted": 1, "given": 0, "unknown": 0}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "COMMAND"),
        (["check", "--jobs", "0"], "from 1 up"),
        (["check", "--encoding", "klingon"], "unknown encoding"),
        (["check", "-e"], "expected one argument"),
        (["check", ""], "a path is empty"),
        (["check", "-e", "x", "a.md"], "either paths or -e"),
        (["check", "-e", "x", "--fix"], "need files"),
        (["check", "--diff", "--format", "json"], "--format json"),
        (["check", "--write-baseline"], "needs --baseline"),
        (["check", "--baseline", "none.json"], "no such baseline"),
        (["explain", "a.md"], "notes.md:14"),
        (["explain"], "give one of"),
        (["explain", "a.md:1", "-e", "x"], "give one of"),
        (["explain", "side-differ"], "did you mean sides-differ?"),
        (["explain", "a.md:9"], "only 1 line"),
        (["explain", ".:1"], "is a folder"),
        (["explain", "b.md:1"], "b.md"),
    ],
)
def test_usage_errors(command, write, arguments, cause):
    write("a.md", "x = proved\n")
    status, _, err = command(*arguments)
    assert status == 2
    assert cause in err


def test_a_comment_silences_its_line_only(command, write):
    write("a.md", "x = refuted <!-- derive: ignore -->\n\ny = proved\n")
    status, out, _ = command("check")
    assert (status, out.split(",")[0]) == (0, "1 proved")


def test_fix_reports_what_is_left(command, write):
    path = write("a.md", "x = slip\ny = typo\n")
    status, out, err = command("check", "--fix")
    assert path.read_text() == "x = \\alpha\ny = typo\n"
    assert (status, out.count("refuted ["), "applied 1 edit" in err) == (1, 1, True)


def test_diff_shows_every_edit_and_changes_nothing(command, write):
    path = write("a.md", "x = typo\r\nend")
    status, out, _ = command("check", "--diff")
    assert status == 1
    assert out == (
        "diff --git a/a.md b/a.md\n--- a/a.md\n+++ b/a.md\n"
        "@@ -1,2 +1,2 @@\n-x = typo\r\n+x = \\alpha\r\n end\n"
        "\\ No newline at end of file\n"
    )
    assert path.read_bytes() == b"x = typo\r\nend"


def test_explain_takes_text(command, write):
    status, out, _ = command("explain", "-e", "x = proved", "-e", "y = refuted")
    assert (status, out.count("claim")) == (1, 2)
    assert command("explain", "-e", "words")[:2] == (0, "no links found\n")


def test_explain_takes_a_code(command):
    status, out, _ = command("explain", "sides-differ")
    assert status == 0 and out.startswith("sides-differ: The two sides have different values")


def test_the_summary_counts_unchecked_claims_unless_they_are_listed(command, write):
    write("a.md", "x = proved, y = unknown, z = given")
    assert "1 of 2 claims went unchecked; `derive check --strict` lists them" in command("check")[1]
    assert "unchecked" not in command("check", "--strict")[1] + command("check", "-v")[1]


def test_explain_chooses_links_by_line_and_column(command, write):
    write("a.md", "x = proved, y = refuted\n\nwords\n")
    status, out, _ = command("explain", "a.md:1")
    assert (status, out.count("claim")) == (1, 2)
    status, out, _ = command("explain", "a.md:1:3:")
    assert (status, out.count("claim")) == (0, 1)
    assert "nearest is on line 1" in command("explain", "a.md:3")[1]


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_for_terminals(command, write, monkeypatch, terminal):
    write("a.md")
    write("b.md")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert ("checking" in command("check")[2]) == terminal


def test_explain_offers_no_code_that_merely_shares_letters(command):
    status, _, errors = command("explain", "refuted")
    assert status == 2 and "did you mean" not in errors
