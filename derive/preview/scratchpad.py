"""Text that is in no file, checked and with its holes filled."""

from __future__ import annotations

import re
from functools import partial
from threading import Lock

from derive.checker.cache import Cache
from derive.checker.discovery import Finder
from derive.checker.results import Report
from derive.preview.server import Routes, scripts
from derive.report.checked import html
from derive.report.checked.articles import checked_article, filled_article
from derive.report.templates import render_template
from derive.report.view import View
from derive.sheets.filling import fill

HOLE = re.compile("[?？]")
# The choices on the page, by the suffix that picks their reader.
MARKUPS = {"tex": "LaTeX", "md": "Markdown"}
EXAMPLE = r"""\section*{A neuron}
Let $z = w x + b$, $h = \tanh(z)$ and $E = \frac{1}{2} (h - t)^2$.

This gradient has a slip. Click its sign.
\[ \frac{\partial E}{\partial w} = (h - t) (1 - h) x \]

End a formula with a question mark to have it worked out.
\[ \frac{\partial E}{\partial b} = ? \]

Each step of a chain is checked.
\begin{align*}
  (u + v)^2 - (u - v)^2 &= 2uv + 2uv \\
                        &= 4uv
\end{align*}
"""


class Scratchpad:
    def __init__(self) -> None:
        self._cache, self._one_at_a_time = Cache(), Lock()

    @property
    def routes(self) -> Routes:
        page = render_template(
            "preview/scratchpad.html.jinja", title="derive scratchpad", example=EXAMPLE, markups=MARKUPS
        )
        return {
            ("GET", "/"): lambda _: page,
            **{("POST", f"/check/{suffix}"): partial(self._answer, suffix) for suffix in MARKUPS},
            **scripts("scratchpad.js", "report.js"),
        }

    def work_out(self, name: str, text: str | bytes, prefix: str) -> tuple[Report, str]:
        """The report, under the current folder's configuration, and its HTML. Anchors start with `prefix`."""
        finder = Finder()
        finder.add_content(name, text)
        with self._one_at_a_time:
            report = self._cache.check(finder.found)
            if not any(
                HOLE.search(file.source.text, *r.extent) for file in report.files for r in file.results
            ):
                return report, html.laid_out(
                    report, [checked_article(f, View(), prefix) for f in report.files]
                )
            with self._cache.judging(name) as judge:
                file, article = filled_article(
                    fill(report.files[0].task, judge=judge), report.results, prefix
                )
        return Report((file,)), html.laid_out(Report((file,)), [article])

    def _answer(self, suffix: str, text: bytes) -> str:
        return self.work_out(f"scratchpad.{suffix}", text, "scratchpad")[1]
