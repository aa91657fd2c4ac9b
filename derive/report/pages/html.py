"""One self-contained page: contents, the text in MathML, each step's verdict, graphs and the symbols."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markdown_it.token import Token

from derive.derivations.steps import Writer
from derive.documents.model import Maths
from derive.policy.verdicts import Verdict
from derive.report.pages.content import MARK, Content, Item, markdown
from derive.report.pages.graph import svg
from derive.report.pages.mathml import mathml
from derive.sheets.filling import Sheet
from derive.sheets.outline import Symbol, graph, symbols

_LONE_MARK = re.compile(f"<p>({MARK.pattern})</p>")


@dataclass(frozen=True)
class Heading:
    anchor: str
    level: int
    html: str
    text: str


@dataclass(frozen=True)
class Article:
    sheet: Sheet
    body: str
    headings: list[Heading]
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
    content, parser = Content(sheet), markdown()
    tokens = content.tokens()

    def filled(text: str) -> str:
        return MARK.sub(lambda found: _item(sheet, content.items[int(found[1])], steps), text)

    headings: list[Heading] = []
    for place, token in enumerate(tokens):
        _keep_offline(token.children or [])
        if token.type == "heading_open":
            token.attrSet("id", anchor := f"section-{number}-{len(headings) + 1}")
            words = "".join(child.content for child in tokens[place + 1].children or [])
            headings.append(Heading(anchor, int(token.tag[1]), filled(escape(words)), MARK.sub("", words)))
    body = parser.renderer.render(tokens, parser.options, {})
    body = re.sub(r"<[^<>]*>", lambda tag: MARK.sub("", tag[0]), _LONE_MARK.sub(r"<div>\1</div>", body))
    return Article(sheet, filled(body), headings, symbols(sheet.notes.scope, Writer(sheet.notes.spellings)))


def _keep_offline(tokens: list[Token]) -> None:
    """An image would be fetched, so its description stands in for it."""
    for token in tokens:
        if token.type == "image":
            token.type, token.content = "text", f"[{token.content or 'image'}]"


def _item(sheet: Sheet, item: Item, steps: Template) -> str:
    if isinstance(item, Maths):
        faults = [r for r in sheet.within(item.text.span()) if r.verdict is Verdict.REFUTED]
        badges = [f' <span class="badge refuted">refuted: {escape(fault.message)}</span>' for fault in faults]
        return mathml(item.text.chars, display=item.display) + "".join(badges)
    hole = item.hole
    nodes = graph(hole.worked.graph, hole.writer) if hole.worked and hole.worked.graph else []
    return steps.render(steps=hole.steps, graph=svg(nodes) if nodes else "")
