"""The findings and the typeset documents: as one page with no script, or as a part of another page."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from uuid import uuid4

from derive.checker.results import CheckedFile, Report
from derive.documents.runs import part_of
from derive.report.checked.articles import Article, checked_article
from derive.report.templates import render_template
from derive.report.view import SUMMARY_ORDER, View


def render(report: Report, view: View) -> str:
    return render_template("report/checked/page.html.jinja", title=title(report), body=body(report, view))


def title(report: Report) -> str:
    return report.files[0].source.path if len(report.files) == 1 else "derive check"


def body(
    report: Report, view: View, article: Callable[[CheckedFile, View, str], Article] = checked_article
) -> str:
    """Of several documents, only those that have links are typeset."""
    files = [file for file in report.files if file.results or len(report.files) == 1]
    with part_of(uuid4()):
        articles = [article(file, view, f"file-{number}") for number, file in enumerate(files, 1)]
    return laid_out(report, articles)


def laid_out(report: Report, articles: Sequence[Article]) -> str:
    template = "report/checked/body.html.jinja"
    return render_template(template, report=report, articles=articles, order=SUMMARY_ORDER)


def findings(report: Report) -> str:
    """For a notebook, without the documents."""
    files = [file for file in report.files if any(result.is_finding() for result in file.results)]
    with part_of(uuid4()):
        articles = [checked_article(file, View(), prefix=None) for file in files]
    return embedded(laid_out(report, articles))


def embedded(body: str) -> str:
    """With styles that leave the page around it alone."""
    return render_template("report/checked/embedded.html.jinja", body=body)
