"""The page of `derive check --format html`, which asks for the latest report."""

from __future__ import annotations

from derive.checker.results import CheckedFile, Report
from derive.preview.server import Routes, scripts
from derive.report.checked import html
from derive.report.checked.articles import Article, checked_article
from derive.report.templates import render_template
from derive.report.view import View


class LivePage:
    def __init__(self) -> None:
        self._title, self._body = "derive preview", ""
        self.is_checking = True
        self._typeset: dict[str, tuple[CheckedFile, Article]] = {}  # by the prefix of their anchors

    def show(self, report: Report) -> None:
        self._title, self._body = html.title(report), html.body(report, View(), self._article)
        self.is_checking = False

    @property
    def routes(self) -> Routes:
        return {
            ("GET", "/"): self._page,
            ("GET", "/report"): lambda _: self._body,
            ("GET", "/status"): lambda _: "Checking…" * self.is_checking,
            **scripts("live.js", "report.js"),
        }

    def _page(self, _: bytes) -> str:
        return render_template("preview/live.html.jinja", title=self._title, body=self._body)

    def _article(self, file: CheckedFile, view: View, prefix: str) -> Article:
        """A file that was not checked again is not typeset again."""
        if prefix not in self._typeset or self._typeset[prefix][0] != file:
            self._typeset[prefix] = file, checked_article(file, view, prefix)
        return self._typeset[prefix][1]
