"""The results for one document."""

from __future__ import annotations

from derive.checker.results import Result
from derive.checker.settings import Settings
from derive.checker.spelling import Manuscript
from derive.checker.walk import Walk
from derive.checker.wording import result_of
from derive.documents.model import Document
from derive.terms.stack import deep_stack


@deep_stack
def check_document(document: Document, settings: Settings, *, explain: bool = False) -> tuple[Result, ...]:
    manuscript = Manuscript(document)
    return tuple(
        result_of(checked, manuscript, explain=explain) for checked in Walk(document, settings).run()
    )
