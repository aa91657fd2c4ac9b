"""The results for one document."""

from __future__ import annotations

from itertools import pairwise

from derive.checker.results import Result
from derive.checker.settings import Settings
from derive.checker.spelling import Manuscript
from derive.checker.walk import Walk
from derive.checker.wording import result_of
from derive.documents.model import Document
from derive.policy.judge import Judge
from derive.terms.stack import deep_stack


@deep_stack
def check_document(
    document: Document, settings: Settings, judge: Judge | None = None, *, explain: bool = False
) -> tuple[Result, ...]:
    walk = Walk(document, settings, judge) if judge else Walk(document, settings)
    manuscript, links = Manuscript(document), pairwise([None, *walk.run()])
    return tuple(result_of(checked, last, manuscript, explain=explain) for last, checked in links if checked)
