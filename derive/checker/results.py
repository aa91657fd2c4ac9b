"""What a check returns: one result for every link."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path

from derive.checker.settings import Settings
from derive.policy.verdicts import Verdict
from derive.source import Edit, Source, Span

MAX_CLAIM_LENGTH = 2000
# An unknown link with one of these codes is probably a slip, or was never examined, so the author is told.
SUSPICIOUS_CODES = ("unbalanced-bracket", "doubled-sign", "unbound-index", "nowhere-real", "over-limit")


class Support(IntEnum):
    """What speaks for an edit, and so how far it may go."""

    HINT = 0  # it changes what was asked, so it goes into no patch
    DOUBTFUL = 1  # it has a rival, or mends no slip of the pen, so `--fix` leaves it
    IF_ATTESTED = 2  # `--fix` applies it if it mends another link too
    SETTLED = 3  # the member before it is to be trusted, so `--fix` needs no other link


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
    support: Support = Support.DOUBTFUL  # for the edit
    token: Span | None = None  # where reading stopped
    uses: tuple[int, ...] = ()  # the lines of the facts that the verdict rests on
    premises: tuple[int, ...] = ()  # those of them that hold a formula, which may have a slip of its own
    notes: tuple[str, ...] = ()  # the definitions used and the readings chosen
    needs: str | None = None  # a shorter statement from which an unknown link would follow
    explanation: tuple[tuple[str, str], ...] = ()  # headed lines for `derive explain`

    def fails(self, strict: bool = False) -> bool:
        return self.verdict is Verdict.REFUTED or (strict and self.verdict is Verdict.UNKNOWN)

    def is_finding(self, strict: bool = False) -> bool:
        """Whether a report shows this link without being asked for all of them."""
        return self.fails(strict) or (self.verdict is Verdict.UNKNOWN and self.code in SUSPICIOUS_CODES)


@dataclass(frozen=True)
class Task:
    """One document to check, with all that a worker process needs."""

    path: str
    content: str | bytes | None = None  # for a document that is no file
    settings: Settings = field(default_factory=Settings)
    encoding: str = "utf-8"
    baseline: Path | None = None
    explain: bool = False
    edited: str | None = None  # what to read in place of the file's text, to try edits before they are saved


@dataclass(frozen=True)
class CheckedFile:
    task: Task
    source: Source
    markup: str
    results: tuple[Result, ...]
    set_aside: int = 0  # findings that the baseline holds, which are not among the results


@dataclass(frozen=True, repr=False)
class Report:
    """The results of a run, in the order of the files and of the signs in each."""

    files: tuple[CheckedFile, ...] = ()
    errors: tuple[str, ...] = ()  # one line for each file that could not be checked

    @cached_property
    def results(self) -> list[Result]:
        return [result for file in self.files for result in file.results]

    @property
    def ok(self) -> bool:
        """Every file was read, and no link is refuted."""
        return not self.errors and not any(result.fails() for result in self.results)

    @property
    def summary(self) -> dict[str, int]:
        counts = Counter(result.verdict for result in self.results)
        return {verdict.value: counts[verdict] for verdict in Verdict}

    @property
    def set_aside(self) -> int:
        return sum(file.set_aside for file in self.files)

    def __bool__(self) -> bool:
        """So that `assert derive.check(path)` can fail."""
        return self.ok

    def _repr_html_(self) -> str:
        """The findings, typeset, for Jupyter."""
        from derive.report.checked.html import findings

        return findings(self)

    def __repr__(self) -> str:
        return f"Report(ok={self.ok}, summary={self.summary}, errors={self.errors})"
