"""One self-contained page that shows each document with its links coloured by verdict."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from derive.checker.results import CheckedFile, Report, Result
from derive.report.excerpt import CUT
from derive.report.terminal import harmless
from derive.report.view import SUMMARY_ORDER, View, remarks
from derive.source import Source, Text

# Longer than any paragraph on one line. A longer stretch with no link is data, such as an inline image.
LONGEST_PLAIN_RUN = 4_000


class Run(NamedTuple):
    text: str
    result: Result | None = None
    is_sign: bool = False


class Line(NamedTuple):
    cell: int | None
    number: int  # in its cell, if it has one
    runs: list[Run]
    results: list[Result]

    @property
    def anchor(self) -> str:
        return f"{self.cell}-{self.number}" if self.cell else str(self.number)


def render(report: Report, view: View) -> str:
    environment = Environment(
        loader=PackageLoader("derive", "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(harmless=harmless, remarks=remarks)
    files = [(file, _lines(file)) for file in report.files]
    template = environment.get_template("report.html.jinja")
    page = template.render(report=report, files=files, view=view, order=SUMMARY_ORDER)
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"  # right in any output encoding


def _lines(file: CheckedFile) -> list[Line]:
    """Of a notebook, those of the Markdown cells as they were typed."""
    texts: dict[int | None, Text] = {None: Text.at(file.source.text)}
    if file.source.cell_starts:
        from derive.documents.notebook import markdown_cells

        texts = dict(markdown_cells(file.source.text).items())
    sources = {cell: Source(file.source.path, text.chars) for cell, text in texts.items()}
    on_line = defaultdict(list)
    for result in file.results:
        sign = bisect_left(texts[result.cell].starts, result.sign.start)
        on_line[result.cell, sources[result.cell].place(sign).line].append(result)
    owners, lines = _owners(file), []
    for cell, source in sources.items():
        for number, (start, end) in enumerate(pairwise([*source.line_starts, len(source.text)]), 1):
            if start < end:
                text = texts[cell][start : start + len(source.line(number))]
                lines.append(Line(cell, number, list(_runs(file, text, owners)), on_line[cell, number]))
    return lines


def _owners(file: CheckedFile) -> dict[int, tuple[int, bool]]:
    """For each character of a link, the link's index and whether it is in the sign.

    In a chain the middle side belongs to two links, and takes the colour of the one that leads to it.
    """
    owners: dict[int, tuple[int, bool]] = {}
    for index, result in enumerate(file.results):
        owners.update(dict.fromkeys(range(result.sign.end, result.extent.end), (index, False)))
        for offset in range(result.extent.start, result.sign.start):
            owners.setdefault(offset, (index, False))
        owners.update(dict.fromkeys(range(*result.sign), (index, True)))
    return owners


def _runs(file: CheckedFile, line: Text, owners: dict[int, tuple[int, bool]]) -> Iterator[Run]:
    start = 0
    for owner, offsets in groupby(line.starts, owners.get):
        end = start + sum(1 for _ in offsets)
        text = line.chars[start:end]
        if owner:
            yield Run(text, file.results[owner[0]], owner[1])
        else:
            yield Run(text if len(text) <= LONGEST_PLAIN_RUN else text[:LONGEST_PLAIN_RUN] + CUT)
        start = end
