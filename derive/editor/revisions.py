"""One version of an open document, checked as `derive check` would check it once it is saved."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.checker.baseline import set_aside
from derive.checker.cache import Cache
from derive.checker.results import CheckedFile, Result
from derive.editor.buffers import Buffer


@dataclass(frozen=True)
class Revision:
    buffer: Buffer
    file: CheckedFile
    findings: tuple[Result, ...]  # without those in the baseline


Checking = tuple[Revision | None, tuple[str, ...]]  # with the errors that `derive check` would print


def check(buffer: Buffer, cache: Cache, is_stale: Callable[[], bool], *, strict: bool = False) -> Checking:
    whole = cache.check(buffer.found(), is_stale)
    new = set_aside(whole)
    findings = tuple(result for result in new.results if result.is_finding(strict))
    return Revision(buffer, whole.files[0], findings) if whole.files else None, new.errors
