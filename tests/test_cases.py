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
