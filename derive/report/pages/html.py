"""One self-contained page: contents, the text in MathML, each step's verdict, graphs and the symbols."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derive.derivations.steps import Writer
from derive.policy.verdicts import Verdict
from derive.report.pages.graph import svg
from derive.report.pages.typeset import Body, Decoration, typeset
from derive.report.templates import render_template
from derive.sheets.filling import Hole, Sheet
from derive.sheets.outline import Symbol, derivations, graph, symbols


@dataclass(frozen=True)
class Article:
    sheet: Sheet
    body: Body
    symbols: list[Symbol]


def render(sheets: Sequence[Sheet]) -> str:
    articles = [_article(sheet, number) for number, sheet in enumerate(sheets, 1)]
    return render_template("report/pages/page.html.jinja", articles=articles)


def _article(sheet: Sheet, number: int) -> Article:
    prefix = f"section-{number}"
    if sheet.questions:  # a verdict or a definition could give an answer away
        return Article(sheet, typeset(sheet.document, prefix=prefix), [])
    answered, holes = derivations(sheet)
    faults = {
        result.sign: Decoration("refuted", remark=f"refuted: {result.message}")
        for result in answered.results
        if result.verdict is Verdict.REFUTED
    }
    insets = {offset: worked_steps(hole) for offset, hole in holes.items()}
    body = typeset(answered.document, signs=faults, insets=insets, prefix=prefix)
    return Article(sheet, body, symbols(answered.notes.scope, Writer(answered.notes.spellings)))


def worked_steps(hole: Hole) -> str:
    nodes = graph(hole.worked.graph, hole.writer) if hole.worked and hole.worked.graph else []
    return render_template(
        "report/pages/steps.html.jinja", steps=hole.steps, graph=svg(nodes) if nodes else ""
    )
