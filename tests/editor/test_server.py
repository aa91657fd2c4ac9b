import json

import pytest

import derive
from derive.cli import run
from tests.editor.client import Client, applied, covered, offset

SLIP = r"(a+b)^2 = a^2 - 2ab + b^2"
CELL = {"cell_type": "markdown", "source": ["# Notes\n", f"😀 So ${SLIP}$.\n", "More."]}
DOCUMENTS = {
    "inline.md": f"# Notes\u2028\x0c\r\n\r\n😀 So ${SLIP}$.\r\n",
    "display.md": f"So\n\n$$\n{SLIP}\n$$\n",
    "notes.tex": f"\\section{{Notes}}\n😀 So\n\\begin{{align}}\n{SLIP}\n\\end{{align}}\n",
    "inline.rst": f"😀 So :math:`{SLIP}`.\n",
    "display.rst": f"So\n\n.. math::\n\n   {SLIP}\n",
    "notes.txt": f"😀 So ${SLIP}$.",
    "notes.py": f'def f():\n    r"""Squares.\n\n    😀 So ${SLIP}$.\n    """\n',
    "notes.ipynb": json.dumps({"cells": [CELL]}, indent=1, ensure_ascii=False),
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    yield (client := Client(tmp_path_factory.mktemp("server")))
    assert client.stop() == 0


@pytest.fixture
def uri(tmp_path):
    return (tmp_path / "my notes.md").as_uri()


def place(line, character):
    return {"line": line, "character": character}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_unsaved_text_is_checked_repaired_and_silenced(client, tmp_path, name):
    path, text = tmp_path / name, DOCUMENTS[name]
    (found,) = client.open(path.as_uri(), text)
    assert (found["code"], found["severity"], covered(text, found["range"])) == ("sides-differ", 1, "=")
    assert "did you mean (a+b)^2 = a^2 «+» 2ab + b^2?" in found["message"]
    repair, silence = client.actions(path.as_uri(), found["range"]).values()
    assert applied(text, repair) == text.replace("- 2ab", "+ 2ab")
    path.write_bytes(applied(text, silence).encode())
    report = derive.check(path)
    assert report.ok and not report.results


def test_it_agrees_with_check_as_lines_move(client, uri):
    text = "Let $f(x) = x^2$.\n\nThen $f(3) = 9$.\n"
    assert client.open(uri, text) == []
    text = "# Squares\n\n" + text.replace("x^2", "x^3")
    (found,), result = client.change(uri, text), derive.check_text(text).results[-1]
    assert offset(text, found["range"]["start"]) == result.sign.start
    assert found["message"].startswith(result.message)
    (related,) = found["relatedInformation"]
    assert covered(text, related["location"]["range"]) == "Let $f(x) = x^3$."


def test_hover_gives_the_verdict_the_reading_and_the_facts(client, uri):
    client.open(uri, "Let $f(x) = x^2$.\n😀 Then $f(3) = 9$.")
    on_sign, elsewhere = (
        client.request("textDocument/hover", textDocument={"uri": uri}, position=position)["result"]
        for position in (place(1, 14), place(99, 99))
    )
    lines = on_sign["contents"]["value"].splitlines()
    assert lines[0].startswith("proved [")
    assert {"left side: f(3)", "uses line 1: Let $f(x) = x^2$."} <= set(lines)
    assert elsewhere is None


def test_only_the_chosen_hole_is_filled(client, uri):
    text = "Let $u = 2x + 1$ and $y = u^3$. Then $\\frac{dy}{dx} = ?$\n\nAlso $2 + 3 = ?$\n"
    assert client.open(uri, text) == []
    (action,) = client.actions(uri, {"start": place(0, 0), "end": place(0, 0)}).values()
    filled = applied(text, action)
    assert filled.count("?") == 1 and r"\begin{aligned}" in filled
    assert derive.check_text(filled).results[2].verdict.confirms


def test_the_project_applies_and_is_read_again_on_saving(client, tmp_path, uri):
    text, settings = f"So $\\two + 2 = 5$.\n\nAlso ${SLIP}$.", tmp_path / "derive.toml"
    settings.write_text("baseline = 'old.json'\n[macros]\ntwo = '2'")
    (tmp_path / "my notes.md").write_text(f"Also ${SLIP}$.")
    assert run(["check", "--write-baseline", str(tmp_path)]) == 0
    assert [found["code"] for found in client.open(uri, text)] == ["wrong-number"]
    settings.write_text("exclude = ['*.md']")
    client.notify("textDocument/didSave", textDocument={"uri": uri})
    assert client.diagnostics(uri, 0) == []
    settings.write_text("macro = 1")
    client.notify("textDocument/didSave", textDocument={"uri": uri})
    assert "did you mean `macros`?" in client.diagnostics(uri, 0)[0]["message"]


def test_only_the_newest_edit_is_answered(client, uri):
    client.open(uri, "")
    line, client.published = f"So ${SLIP}$.", []
    assert len(client.change(uri, *(line[:end] for end in range(len(line) + 1)))) == 1
    assert [params["uri"] for params in client.published].count(uri) == 1


def test_closing_clears_the_diagnostics(client):
    assert client.open("untitled:Untitled-1", f"So ${SLIP}$. % $1 + 1 = 3$", "latex")[1:] == []
    client.notify("textDocument/didClose", textDocument={"uri": "untitled:Untitled-1"})
    assert client.diagnostics("untitled:Untitled-1", None) == []


def test_it_outlives_malformed_messages_and_broken_documents(client, tmp_path, uri):
    client.send(b"{not json", b"\xff\xfe\xfd", b"[]", b'{"jsonrpc": "2.0"}', b"[" * 100_000)
    client.notify("textDocument/didOpen", textDocument=3)
    client.notify(
        "textDocument/didChange", textDocument={"uri": "file:///x", "version": 1}, contentChanges=[]
    )
    assert client.request("textDocument/hover", position="here")["error"]["code"] == -32602
    assert client.request("no/such")["error"]["code"] == -32601
    (broken,) = client.open((tmp_path / "half.ipynb").as_uri(), '{"cells": [')
    assert "a broken notebook" in broken["message"]
    assert len(client.open((tmp_path / "a").as_uri() + "%00/b.md", f"So ${SLIP}$.")) == 1
    assert len(client.open(uri, f"\ud83d So ${SLIP}$.")) == 1


@pytest.mark.parametrize("name", ["notes.md", "notes.tex"])
def test_half_typed_maths_spoils_no_other_line(tmp_path, name):
    line, rest = (
        r"So $\frac{(1+3)^{2}}{2} = 8$, \[ 2 = \sqrt{4} \]",
        "\nAlso $1 + 1 = 2$ and $2 + 2 = 4$.\n" * 2,
    )
    for end in range(0, len(line), 3):
        (tmp_path / name).write_text(line[:end] + rest)
        assert sum(result.is_finding() for result in derive.check(tmp_path / name).results) <= 1


def test_a_notebook_is_checked_across_its_cells(client, tmp_path):
    notebook = {"uri": (tmp_path / "notes.ipynb").as_uri(), "version": 0}
    texts = {"cell:1": "Let $f(x) = x^2$.", "cell:2": "# Next\n😀 Then $f(x + 1) = x^2 - 2x + 1$."}
    client.notify(
        "notebookDocument/didOpen",
        notebookDocument=notebook
        | {"notebookType": "jupyter-notebook", "cells": [{"kind": 1, "document": cell} for cell in texts]},
        cellTextDocuments=[
            {"uri": cell, "languageId": "markdown", "version": 0, "text": text}
            for cell, text in texts.items()
        ],
    )
    (found,) = client.diagnostics("cell:2", 0)
    assert covered(texts["cell:2"], found["range"]) == "="
    assert found["relatedInformation"][0]["location"]["uri"] == "cell:1"
    repair, _ = client.actions("cell:2", found["range"]).values()
    assert applied(texts["cell:2"], repair) == texts["cell:2"].replace("- 2x", "+ 2x")
    (edit,) = repair["edit"]["changes"]["cell:2"]
    change = {
        "document": {"uri": "cell:2", "version": 1},
        "changes": [{"range": edit["range"], "text": edit["newText"]}],
    }
    client.notify(
        "notebookDocument/didChange", notebookDocument=notebook, change={"cells": {"textContent": [change]}}
    )
    assert client.diagnostics("cell:2", 1) == []


def test_a_costly_action_is_worked_out_when_chosen_unless_the_text_has_changed(tmp_path, uri):
    client = Client(tmp_path, textDocument={"codeAction": {"resolveSupport": {"properties": ["edit"]}}})
    text = "So $6 \\cdot 7 = ?$\n"
    client.open(uri, text)
    (offered,) = client.actions(uri, {"start": place(0, 0), "end": place(0, 0)}).values()
    assert "edit" not in offered
    assert "= 42$" in applied(text, client.request("codeAction/resolve", **offered)["result"])
    client.change(uri, "\n" + text)
    assert "edit" not in client.request("codeAction/resolve", **offered)["result"]
    assert client.stop() == 0


def test_only_strict_marks_an_unknown_link(client, tmp_path, uri):
    strict, text = Client(tmp_path, "--strict"), "Hence $a + b = a b$."
    assert [found["severity"] for found in strict.open(uri, text)] == [4]
    assert client.open(uri, text) == []
    assert strict.stop() == 0
