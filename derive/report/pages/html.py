"""One self-contained page: contents, the text in MathML, each step's verdict, graphs and the symbols."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from derive.derivations.steps import Writer
from derive.policy.verdicts import Verdict
from derive.report.pages.graph import svg
from derive.report.pages.mathml import mathml
from derive.report.pages.typeset import Body, Decoration, typeset
from derive.sheets.filling import Hole, Sheet
from derive.sheets.outline import Symbol, derivations, graph, symbols


@dataclass(frozen=True)
class Article:
    sheet: Sheet
    body: Body
    symbols: list[Symbol]


def render(sheets: Sequence[Sheet]) -> str:
    environment = Environment(
        loader=PackageLoader("derive", "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(mathml=mathml)
    steps = environment.get_template("pages/steps.html.jinja")
    articles = [_article(sheet, number, steps) for number, sheet in enumerate(sheets, 1)]
    page = environment.get_template("pages/page.html.jinja").render(articles=articles)
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"  # right in any output encoding


def _article(sheet: Sheet, number: int, steps: Template) -> Article:
    prefix = f"section-{number}"
    if sheet.questions:  # a verdict or a definition could give an answer away
        return Article(sheet, typeset(sheet.document, prefix=prefix), [])
    answered, holes = derivations(sheet)
    faults = {
        result.sign: Decoration("refuted", remark=f"refuted: {result.message}")
        for result in answered.results
        if result.verdict is Verdict.REFUTED
    }
    insets = {offset: _derivation(hole, steps) for offset, hole in holes.items()}
    body = typeset(answered.document, signs=faults, insets=insets, prefix=prefix)
    return Article(sheet, body, symbols(answered.notes.scope, Writer(answered.notes.spellings)))


def _derivation(hole: Hole, steps: Template) -> str:
    nodes = graph(hole.worked.graph, hole.writer) if hole.worked and hole.worked.graph else []
    return steps.render(steps=hole.steps, graph=svg(nodes) if nodes else "")
