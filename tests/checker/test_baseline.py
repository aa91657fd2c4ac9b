import json

import pytest

import derive

pytestmark = pytest.mark.usefixtures("scripted")


@pytest.fixture
def book(scripted, write, command):
    write("derive.toml", 'baseline = "old.json"')
    write("text/a.md", "x = refuted\n")
    write("text/b.md", "y = refuted\n")
    assert command("check", "--write-baseline")[0] == 0


@pytest.mark.usefixtures("book")
class TestWithABaseline:
    def test_moved_lines_and_another_folder(self, write, command, monkeypatch):
        monkeypatch.chdir(write("text/a.md", "New words.\n\nSo x = refuted\n").parent)
        status, out, _ = command("check")
        assert (status, "2 set aside" in out) == (0, True)
        assert derive.check("a.md").ok

    @pytest.mark.parametrize("new", ["z = refuted", "x = refuted", "y = refuted"])
    def test_a_new_finding_or_a_new_copy_fails(self, write, new):
        write("text/a.md", f"x = refuted\n{new}\n")
        assert [result.line for result in derive.check().results] == [2]

    def test_writing_one_file_keeps_the_others(self, write, command):
        write("text/a.md", "z = refuted\n")
        command("check", "text/a.md", "--write-baseline")
        assert derive.check().set_aside == 2


@pytest.mark.parametrize(
    ("recorded", "now", "status"), [("refuted", "unknown", 0), ("unknown", "refuted", 1)]
)
def test_a_changed_verdict_is_new_only_if_it_is_worse(write, command, recorded, now, status):
    write("a.md", f"x = {now}")
    findings = [{"path": "a.md", "verdict": recorded, "claim": f"x={now}"}]
    write("old.json", json.dumps({"version": 1, "findings": findings}))
    assert command("check", "--strict", "--baseline", "old.json")[0] == status


@pytest.mark.parametrize("content", ["notes", "[]", '{"version": 2}', '{"version": 1, "findings": [3]}'])
def test_another_file_is_neither_trusted_nor_overwritten(write, command, content):
    write("a.md", "x = proved")
    path = write("old.json", content)
    assert command("check", "--baseline", "old.json")[0] == 2
    assert command("check", "--baseline", "old.json", "--write-baseline")[0] == 2
    assert path.read_text() == content
