"""What a search of a folder leaves out: hidden and installed files, and whatever Git ignores."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from derive.checker.configuration import patterns

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

INSTALLED_FOLDERS = ("node_modules", "site-packages", "__pycache__")
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class Ignored:
    """Asked about absolute paths under `root`, the folder that the user named."""

    def __init__(self, root: Path) -> None:
        self._rules: dict[Path, GitIgnoreSpec | None] = {}
        self._top = next((up for up in (root, *root.parents) if os.path.exists(up / ".git")), root)
        # Naming an ignored folder asks for its files, so the rules that hide it no longer count.
        if any(self._by_git(up, True) for up in (root, *root.parents) if self._top in up.parents):
            self._top = root

    def __call__(self, path: Path, is_folder: bool) -> bool:
        return (
            path.name.startswith(".") or (is_folder and _is_installed(path)) or self._by_git(path, is_folder)
        )

    def _by_git(self, path: Path, is_folder: bool) -> bool:
        """The nearest .gitignore with a matching rule decides."""
        for folder in path.parents:
            if folder not in self._rules:
                self._rules[folder] = _read_rules(folder / ".gitignore")
            if (rules := self._rules[folder]) is not None:
                decision = rules.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
                if decision is not None:
                    return decision
            if folder == self._top:
                break
        return False


def _is_installed(folder: Path) -> bool:
    return folder.name in INSTALLED_FOLDERS or any(os.path.exists(folder / m) for m in ENVIRONMENT_MARKS)


def _read_rules(path: Path) -> GitIgnoreSpec | None:
    if not os.path.isfile(path):
        return None
    valid = []
    for line in path.read_text("utf-8-sig", "surrogateescape").splitlines():
        with suppress(ValueError):  # Git skips a malformed pattern too
            patterns([line])
            valid.append(line)
    return patterns(valid)
