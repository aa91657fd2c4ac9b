from pathlib import Path

import pytest

from derive.sheets.filling import fill
from derive.sheets.library import packaged_sheets

PAGES = Path(__file__).parents[2] / "docs" / "formulas"


@pytest.mark.parametrize("task", packaged_sheets(), ids=lambda task: task.path)
def test_a_sheet_is_filled_confirmed_and_current(task):
    sheet = fill(task)
    assert [hole.cause for hole in sheet.holes if hole.cause] == []
    assert "= ?" not in sheet.text
    assert [result.claim for result in sheet.results if result.fails(strict=True)] == []
    assert (PAGES / task.path).read_text(encoding="utf-8") == sheet.text, "run: derive docs -o docs/formulas"


def test_every_page_has_a_sheet():
    assert sorted(page.name for page in PAGES.glob("*.md")) == [task.path for task in packaged_sheets()]
