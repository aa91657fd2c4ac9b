"""Checks documents again whenever something that bears on them is saved."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import watchfiles

from derive.checker import stored
from derive.checker.discovery import Found
from derive.checker.results import Report
from derive.documents.project import folders_above, marked_folder
from derive.preview.rechecking import Rechecker

# What tools write here all the time is no save.
BUSY_FOLDERS = frozenset({*watchfiles.DefaultFilter.ignore_dirs, stored.FOLDER, ".ruff_cache"})
# A baseline or a file of macros may have any name, so we list what cannot be one: of TeX, editors and jobs.
BY_PRODUCT = re.compile(
    r"(?i)(~|#|\.(aux|bbl|bcf|blg|dvi|fdb_latexmk|fls|gz|log|nav|out|pdf|snm|toc|xdv|xml|sw[a-px]|tmp|lock"
    r"|py[co]|o|png|jpe?g|svg|csv|tsv|jsonl|parquet|np[yz]|pkl|pth?|ckpt|safetensors|h5|db|sqlite3?))$"
    r"|synctex|tfevents"
)
# The watcher tells us that it has started only by its first timeout, so that is short.
TIMEOUT_MILLISECONDS = 200


def reports(paths: Sequence[str], find: Callable[[], Found], jobs: int | None = None) -> Iterator[Report]:
    """A report on what `find` gives, at once and after each save among `paths` or in their projects."""
    named = {Path(path).resolve() for path in paths}
    folders, recursive = _folders(named, find())
    saves = watchfiles.watch(
        *folders,
        watch_filter=lambda _, path: Path(path) in named or _is_relevant(Path(path), folders),
        recursive=recursive,
        ignore_permission_denied=True,
        rust_timeout=TIMEOUT_MILLISECONDS,
        yield_on_timeout=True,
    )
    rechecker = Rechecker(jobs)
    # The first check waits for the watcher, so that a save during that check is not missed.
    for number, changes in enumerate(saves):
        if changes or not number:
            yield rechecker.check(find())


def _is_relevant(path: Path, watched: set[Path]) -> bool:
    below = (path.relative_to(folder).parts for folder in watched if path.is_relative_to(folder))
    return not BY_PRODUCT.search(path.name) and not all(map(BUSY_FOLDERS.intersection, below))


def _folders(named: set[Path], found: Found) -> tuple[set[Path], bool]:
    """Folders, as editors save by replacing a file; and whether to watch all that is below them.

    A file in no project may lie in a home folder, which is too large to watch whole.
    """
    whole = {marked_folder(path / "*") or path for path in named if path.is_dir() or marked_folder(path)}
    files = {Path(task.path).resolve() for task in found.tasks}
    files |= {task.baseline.resolve() for task in found.tasks if task.baseline}
    apart = {file.parent for file in files if not any(map(file.is_relative_to, whole))}
    above = set() if whole else {folder for path in named for folder in folders_above(path)}
    return {folder for folder in whole | apart | above if folder.is_dir()}, bool(whole)
