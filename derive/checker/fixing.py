"""Applies the edits that are safe, to files as they were saved."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from derive.checker.atomic import write_atomically
from derive.checker.discovery import Found
from derive.checker.escaping import escaped
from derive.checker.results import CheckedFile, Result, Support, Task
from derive.checker.running import check_all
from derive.documents.files import decoded
from derive.documents.model import DocumentError
from derive.source import Edit, Span

# Each trial checks a whole file, and drops the edits that it does not bear out.
MAX_TRIALS = 4


class FixError(Exception):
    """The file was left as it was, for the reason in the message."""


def safe_edits(
    files: Iterable[tuple[CheckedFile, Iterable[Result]]], jobs: int | None = 1
) -> Iterator[tuple[CheckedFile, list[Edit], CheckedFile]]:
    """For each file that has safe edits among the given results: those edits, and the results after them."""
    waiting = {file.task.path: (file, _candidates(file, results)) for file, results in files}
    for _ in range(MAX_TRIALS):
        trials = {path: edits for path, (file, kept) in waiting.items() if (edits := file_edits(file, kept))}
        tasks = [
            replace(file.task, edited=apply_edits(file.source.text, trials[path]))
            for path, (file, _) in waiting.items()
            if path in trials
        ]
        tried, waiting = waiting, {}
        for edited in check_all(Found(tasks), jobs).files:
            (file, kept), edits = tried[edited.task.path], trials[edited.task.path]
            if rejected := _rejected(edits, kept, file, edited):
                waiting[file.task.path] = file, [r for r in kept if r.edit and r.edit.span not in rejected]
            else:
                yield file, edits, replace(edited, task=file.task)


def _candidates(file: CheckedFile, results: Iterable[Result]) -> list[Result]:
    """Those that may be applied. One that rests on a premise needs another link to bear either out."""
    refuted = {result.line for result in file.results if result.verdict.refutes}
    borne_out = {line for r in file.results if r.verdict.confirms for line in (r.line, *r.uses)}
    return [
        r if borne_out.issuperset(r.premises) else replace(r, support=Support.IF_ATTESTED)
        for r in results
        if r.edit and r.support >= Support.IF_ATTESTED and refuted.intersection(r.uses) <= {r.line}
    ]


def _rejected(
    edits: Sequence[Edit], owners: Sequence[Result], old: CheckedFile, new: CheckedFile
) -> set[Span]:
    """The edits that lack the links they need, and the nearest to each link that is worse, lost or new."""
    ends = [edit.span.end for edit in edits]
    shifts = [0, *accumulate(len(edit.text) - (edit.span.end - edit.span.start) for edit in edits)]
    after = {result.sign.start: result for result in new.results}
    rejected: list[Edit] = []
    confirmed: set[Span] = set()  # signs
    mended: Counter[Span] = Counter()  # for each edit, the links that hold it and were not confirmed before
    for before in old.results:
        passed = bisect_right(ends, before.sign.start)
        now = after.pop(before.sign.start + shifts[passed], None)
        near = edits[max(passed - 1, 0) : passed + 1]
        inside = [edit for edit in near if before.extent.start <= edit.span.start < before.extent.end]
        if now is None or _standing(now) < _standing(before):
            rejected += inside or near[:1]
        elif now.verdict.refutes:
            rejected += inside
        elif now.verdict.confirms and not before.verdict.confirms:
            confirmed.add(before.sign)
            mended.update(edit.span for edit in inside if len(inside) == 1)
    starts = [edit.span.start + shift for edit, shift in zip(edits, shifts, strict=False)]
    rejected += (edits[max(bisect_right(starts, start) - 1, 0)] for start in after)
    upheld = {
        r.edit.span
        for r in owners
        if r.edit and r.sign in confirmed and (r.support is Support.SETTLED or mended[r.edit.span] > 1)
    }
    return {edit.span for edit in edits} - upheld | {edit.span for edit in rejected}


def _standing(result: Result) -> int:
    if result.verdict.confirms or result.verdict.refutes:
        return 3 if result.verdict.confirms else 0
    return 1 if result.token or result.is_finding() else 2


def save_edits(file: CheckedFile, edits: Sequence[Edit]) -> None:
    try:
        write_atomically(file.task.path, saved_and_edited(file, edits)[1])
    except OSError as error:
        raise FixError(error.strerror) from error


def saved_and_edited(file: CheckedFile, edits: Sequence[Edit]) -> tuple[bytes, bytes]:
    """The bytes of a file, and what the edits make of them."""
    try:
        saved = saved_bytes(file.task)
        old, new = (
            encoded_like(saved, text, file.task)
            for text in (file.source.text, apply_edits(file.source.text, edits))
        )
    except UnicodeError as error:
        raise FixError("the edited text cannot be saved in the file's encoding") from error
    except (OSError, DocumentError) as error:
        raise FixError("it can no longer be read") from error
    if old != saved:
        raise FixError("it changed while it was being checked, or saving it would change other bytes")
    return old, new


def saved_bytes(task: Task) -> bytes:
    content = Path(task.path).read_bytes() if task.content is None else task.content
    return content.encode(errors="surrogateescape") if isinstance(content, str) else content


def encoded_like(saved: bytes, text: str, task: Task, errors: str = "strict") -> bytes:
    """With the encoding and the byte order mark of the task's file."""
    if isinstance(task.content, str):
        return text.encode(errors="surrogateescape")
    old, codec = decoded(saved, task.encoding, task.path)
    return (saved.decode(codec).removesuffix(old) + text).encode(codec, errors)


def file_edits(file: CheckedFile, results: Iterable[Result]) -> list[Edit]:
    """The edits of `results`, in order and spelled for the file. Hints and overlaps are left out."""
    edits = sorted({result.edit for result in results if result.edit and result.support > Support.HINT})
    apart = []
    reach = -1
    for edit, following in zip(edits, [*edits[1:], None], strict=False):
        # Edits that touch count as overlapping: each was verified with its neighbours unchanged.
        if reach < edit.span.start and (following is None or edit.span.end < following.span.start):
            apart.append(edit)
        reach = max(reach, edit.span.end)
    spelled = ((edit.span, escaped(edit, file.source, file.markup)) for edit in apart)
    return [Edit(span, text) for span, text in spelled if text is not None]


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    parts: list[str] = []
    done = 0
    for edit in edits:
        parts += text[done : edit.span.start], edit.text
        done = edit.span.end
    return "".join(parts) + text[done:]
