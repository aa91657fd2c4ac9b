"""Applies the edits that are safe, to files as they were saved."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from derive.checker.atomic import write_atomically
from derive.checker.discovery import Found
from derive.checker.escaping import escaped
from derive.checker.results import CheckedFile, Result, Task
from derive.checker.running import check_all
from derive.documents.files import encoding_of
from derive.source import Edit

# Each trial checks a whole file, and drops the edits that did harm. The second nearly always passes.
MAX_TRIALS = 4
_MARKS = {
    "\ufeff".encode(name): name for name in ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")
}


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
            if harmful := {edit.span for edit in _harmful(edits, kept, file, edited)}:
                waiting[file.task.path] = file, [r for r in kept if r.edit and r.edit.span not in harmful]
            else:
                yield file, edits, replace(edited, task=file.task)


def _candidates(file: CheckedFile, results: Iterable[Result]) -> list[Result]:
    """Only repairs, less those whose link may merely show the slip of a line that it uses."""
    refuted = {result.line for result in file.results if result.verdict.refutes}
    return [r for r in results if r.only_repair and refuted.intersection(r.uses) <= {r.line}]


def _harmful(
    edits: Sequence[Edit], owners: Iterable[Result], old: CheckedFile, new: CheckedFile
) -> Iterator[Edit]:
    """Those whose own link is not confirmed, and the nearest to each link that is worse, lost or new."""
    ends = [edit.span.end for edit in edits]
    shifts = [0, *accumulate(len(edit.text) - (edit.span.end - edit.span.start) for edit in edits)]
    after = {result.sign.start: result for result in new.results}
    mended_by = {result.sign: result.edit.span for result in owners if result.edit}
    on_the_left = {span for sign, span in mended_by.items() if span < sign}
    for before in old.results:
        passed = bisect_right(ends, before.sign.start)
        now = after.pop(before.sign.start + shifts[passed], None)
        near = edits[max(passed - 1, 0) : passed + 1]
        inside = [edit for edit in near if before.extent.start <= edit.span.start < before.extent.end]
        if now is None or _standing(now) < _standing(before):
            yield from inside or near[:1]
        elif not now.verdict.confirms:
            # An edit to a left side must also mend the link that worked that side out.
            yield from (e for e in inside if e.span == mended_by.get(before.sign) or e.span in on_the_left)
    starts = [edit.span.start + shift for edit, shift in zip(edits, shifts, strict=False)]
    yield from (edits[max(bisect_right(starts, start) - 1, 0)] for start in after)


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
    saved = saved_bytes(file.task)
    try:
        old, new = (
            encoded_like(saved, text, file.task)
            for text in (file.source.text, apply_edits(file.source.text, edits))
        )
    except UnicodeError as error:
        raise FixError("the edited text cannot be saved in the file's encoding") from error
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
    mark = next((mark for mark in _MARKS if saved.startswith(mark)), b"")
    return mark + text.encode(
        _MARKS.get(mark) or encoding_of(saved, task.encoding, task.path).codec_info.name, errors
    )


def file_edits(file: CheckedFile, results: Iterable[Result]) -> list[Edit]:
    """The edits of `results`, in order and spelled for the file. Hints and overlaps are left out."""
    edits = sorted({result.edit for result in results if result.edit and not result.edits_question})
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
