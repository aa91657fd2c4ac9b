"""One self-contained page that shows each document with its links coloured by verdict."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from derive.checker.results import CheckedFile, Report, Result
from derive.report.excerpt import CUT
from derive.report.terminal import harmless
from derive.report.view import SUMMARY_ORDER, View, remarks
from derive.source import Span

# Longer than any paragraph on one line. A longer stretch with no link is data, such as a notebook's image.
LONGEST_PLAIN_RUN = 4_000


class Run(NamedTuple):
    text: str
    result: Result | None = None
    is_sign: bool = False


class Line(NamedTuple):
    number: int
    runs: list[Run]
    results: list[Result]


def render(report: Report, view: View) -> str:
    environment = Environment(
        loader=PackageLoader("derive", "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(harmless=harmless, lines=_lines, remarks=remarks)
    page = environment.get_template("report.html.jinja").render(report=report, view=view, order=SUMMARY_ORDER)
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"  # right in any output encoding


def _lines(file: CheckedFile) -> Iterator[Line]:
    source = file.source
    owners = _owners(file)
    on_line = defaultdict(list)
    for result in file.results:
        on_line[result.line].append(result)
    for number, (start, end) in enumerate(pairwise([*source.line_starts, len(source.text)]), 1):
        if start < end:
            line = Span(start, start + len(source.line(number)))
            yield Line(number, list(_runs(file, line, owners)), on_line[number])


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


def _runs(file: CheckedFile, line: Span, owners: dict[int, tuple[int, bool]]) -> Iterator[Run]:
    start = line.start
    for owner, offsets in groupby(range(*line), owners.get):
        end = start + sum(1 for _ in offsets)
        text = file.source.text[start:end]
        if owner:
            yield Run(text, file.results[owner[0]], owner[1])
        else:
            yield Run(text if len(text) <= LONGEST_PLAIN_RUN else text[:LONGEST_PLAIN_RUN] + CUT)
        start = end
