"""The `%%derive` cell of `%load_ext derive`."""

from __future__ import annotations

from dataclasses import dataclass
from uuid import uuid4

from derive.checker.results import Report
from derive.preview.scratchpad import MARKUPS, Scratchpad
from derive.report import text
from derive.report.checked.html import embedded
from derive.report.terminal import harmless
from derive.report.view import View

_SCRATCHPAD = Scratchpad()


@dataclass(frozen=True, repr=False)
class CheckedCell:
    report: Report
    html: str

    def _repr_html_(self) -> str:
        return embedded(self.html)

    def __repr__(self) -> str:
        """For IPython in a terminal."""
        return "\n".join([*map(harmless, self.report.errors), text.render(self.report, View()).rstrip()])


def cell_magic(line: str, cell: str) -> CheckedCell:
    """Check the cell as Markdown, or after `%%derive tex` as LaTeX, and fill each `= ?`."""
    if (suffix := line.strip() or "md") not in MARKUPS:
        from IPython.core.error import UsageError

        raise UsageError(
            f"%%derive takes {' or '.join(MARKUPS)}, not {suffix!r}; the text goes on the next line"
        )
    # The outputs of all cells share a page, so each has anchors of its own.
    return CheckedCell(*_SCRATCHPAD.work_out(f"cell.{suffix}", cell, f"derive-{uuid4().hex[:8]}"))
