"""What a check returns: one result for every link."""

from __future__ import annotations

from dataclasses import dataclass

from derive.source import Edit, Span
from derive.verify.verdicts import Verdict


@dataclass(frozen=True)
class Result:
    """The verdict on one link. `line` and `column` count from 1 and point at its sign."""

    path: str
    line: int
    column: int
    verdict: Verdict
    code: str
    claim: str  # the link as written
    message: str
    sign: Span
    extent: Span  # from the start of the left side to the end of the right
    cell: int | None = None
    counterexample: dict[str, str] | None = None
    suggestion: str | None = None  # what to write in place of `edit.span`
    edit: Edit | None = None  # verified by reading the edited line again
    only_repair: bool = False  # no other edit was found, so `--fix` may apply this one
    token: Span | None = None  # where reading stopped
    notes: tuple[str, ...] = ()  # the definitions used and the readings chosen
    explanation: tuple[tuple[str, str], ...] = ()  # headed lines for `derive explain`
