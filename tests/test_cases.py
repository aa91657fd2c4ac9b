from pathlib import Path

import pytest

from tests.labelled import documents, shortfalls

CASES = {
    (path.stem, name): text
    for path in sorted((Path(__file__).parent / "cases").glob("*.cases"))
    for name, text in documents(path).items()
}


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_every_line_gets_its_label(kind, name, tmp_path):
    assert shortfalls(CASES[kind, name], tmp_path / (name if "." in name else f"{name}.md")) == []


@pytest.mark.parametrize(
    ("line", "fitting"),
    [
        ("$(a+b)^2 = a^2 + 2ab + b^2$", {"holds", "proved"}),
        (r"$\lim_{x \to \infty} \ln \ln x = \infty$", {"holds", "tested"}),
        ("$2 + 2 = 5$", {"wrong", "flagged"}),
        ("$2 + 2 = 3 + 1 = 5$", {"wrong"}),
        ("$(a + b = c$", {"open", "flagged"}),
        ("Let $y = 2x$.", {"open"}),
    ],
)
def test_a_label_accepts_only_its_own_verdicts(line, fitting, tmp_path):
    labels = ("holds", "proved", "tested", "wrong", "flagged", "open", "misspelt")
    assert {label for label in labels if not shortfalls(f"{line} @@{label}", tmp_path / "a.md")} == fitting
