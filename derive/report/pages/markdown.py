"""The filled text itself, in the markup that it was written in."""

from __future__ import annotations

from collections.abc import Sequence

from derive.sheets.filling import Sheet


def render(sheets: Sequence[Sheet]) -> str:
    *earlier, last = [sheet.text for sheet in sheets] or [""]
    return "".join(text + "\n" * (2 - text.endswith("\n")) for text in earlier) + last
