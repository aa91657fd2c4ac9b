"""What a search of a folder leaves out: hidden and installed files, and whatever Git ignores."""

from __future__ import annotations

import os
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from derive.checker.configuration import patterns

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

INSTALLED_FOLDERS = ("node_modules", "site-packages", "__pycache__")
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Ignored:
    """Asked about absolute paths under `root`, the folder that the user named or a repository inside it."""

    def __init__(self, root: Path) -> None:
        self._rules: dict[Path, list[Rule]] = {}
        self._top = repository_of(root) or root
        # Naming an ignored folder asks for its files, so the rules that hide it no longer count.
        if any(self._by_rules(up, True) for up in (root, *root.parents) if self._top in up.parents):
            self._top = root
        self._listed = _listed_by_git(root, self._top) if is_repository(self._top) else None

    def __call__(self, path: Path, is_folder: bool) -> bool:
        if path.name.startswith(".") or (is_folder and _is_installed(path)):
            return True
        if self._listed is None or (is_folder and not os.access(path, os.R_OK)):  # Git passes over it
            return self._by_rules(path, is_folder)
        return _composed(str(path)) not in self._listed

    def _by_rules(self, path: Path, is_folder: bool) -> bool:
        """Without Git: the last rule that matches, in the nearest .gitignore that has one, decides."""
        for folder in path.parents:
            if folder not in self._rules:
                self._rules[folder] = _read_rules(folder / ".git/info/exclude") + _read_rules(
                    folder / ".gitignore"
                )
            for rule in reversed(self._rules[folder]):
                if rule.matches(path.relative_to(folder), is_folder):
                    return rule.ignores
            if folder == self._top:
                break
        return False


class Rule(NamedTuple):
    ignores: bool
    pattern: str  # without its `!` and its closing `/`
    spec: GitIgnoreSpec
    folders_only: bool

    def matches(self, path: Path, is_folder: bool) -> bool:
        """The path itself. pathspec would also match it by a folder above, which `!*/` must not."""
        if self.folders_only and not is_folder:
            return False
        if "/" not in self.pattern.removeprefix("**/"):
            return self.spec.match_file(path.name)
        is_at_depth = "**" in self.pattern or len(path.parts) == self.pattern.strip("/").count("/") + 1
        return is_at_depth and self.spec.match_file(path.as_posix())


def is_repository(folder: Path) -> bool:
    return os.path.exists(folder / ".git")


def repository_of(path: Path) -> Path | None:
    return next(filter(is_repository, (path, *path.parents)), None)


def _listed_by_git(root: Path, repository: Path) -> set[str] | None:
    """The files that are tracked or not ignored, and their folders. None if Git is missing or refuses."""
    import subprocess

    # A repository's own settings may name a monitor to run, and a hook's variables another repository.
    command = ["git", "-c", "core.fsmonitor=", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    variables = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    variables["GIT_CEILING_DIRECTORIES"] = str(repository.parent)
    try:
        output = subprocess.run(command, cwd=root, env=variables, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None
    listed = {_composed(str(root))}
    for name in os.fsdecode(output).split("\0"):
        path = _composed(os.path.normpath(os.path.join(root, name)))
        while path not in listed:
            listed.add(path)
            path = os.path.dirname(path)
    return listed


def _composed(path: str) -> str:
    """On macOS and Windows, Git and the disk may spell an accent differently, or differ in letter case."""
    return unicodedata.normalize("NFC", path).lower() if sys.platform != "linux" else path


def _is_installed(folder: Path) -> bool:
    return folder.name in INSTALLED_FOLDERS or any(os.path.exists(folder / m) for m in ENVIRONMENT_MARKS)


def _read_rules(path: Path) -> list[Rule]:
    rules = []
    for line in path.read_text("utf-8-sig", "surrogateescape").splitlines() if os.path.isfile(path) else ():
        line = line if line.endswith("\\ ") else line.rstrip(" ")
        pattern = line.removeprefix("!").removesuffix("/")
        with suppress(ValueError):  # Git skips a malformed pattern too
            rules.append(Rule(not line.startswith("!"), pattern, patterns([pattern]), line.endswith("/")))
    return rules
