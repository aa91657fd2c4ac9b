"""Paths become tasks: folders are searched, and each document gets its configuration."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from derive.checker.configuration import ConfigurationError, Configurations
from derive.checker.ignoring import Ignored, is_repository
from derive.checker.results import Task
from derive.documents.formats import FORMATS, markup_of
from derive.documents.load import included_files
from derive.documents.model import DocumentError

# A verdict may rest on documents, macros, a site's settings, the configuration and a baseline.
RELEVANT_SUFFIXES = (*FORMATS, ".sty", ".cls", ".def", ".js", ".html", ".yml", ".yaml", ".toml", ".json")


@dataclass
class Found:
    tasks: list[Task] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


class Finder:
    """Gathers tasks in `found`, in a fixed order, with each file once."""

    def __init__(self, encoding: str = "utf-8", *, force_exclude: bool = False) -> None:
        self.found = Found()
        self._encoding = encoding
        self._force_exclude = force_exclude
        self._configurations = Configurations()
        self._seen: set[str] = set()

    def add_content(self, name: str, content: str | bytes) -> None:
        """Text that is in no file takes the configuration of the current folder."""
        with self._noting_errors(name):
            settings = self._configurations.of(Path.cwd()).settings
            self.found.tasks.append(Task(name, content, settings, self._encoding))

    def add_path(self, name: str | os.PathLike[str]) -> None:
        path = Path(name)
        if not os.fspath(name):
            self.found.errors.append("a path is empty")  # an unset shell variable must not mean "."
        elif os.path.isdir(path):
            with self._noting_errors(path):
                self._search(path, Ignored(_absolute(path)))
        elif self.add_file(path, filtered=self._force_exclude) and markup_of(path.name) == "tex":
            with suppress(DocumentError):  # checking the root reports it
                for chapter in included_files(path, encoding=self._encoding):
                    self.add_file(Path(chapter if path.is_absolute() else os.path.relpath(chapter)))

    def _search(self, folder: Path, ignored: Ignored) -> None:
        configuration = self._configurations.of(_absolute(folder))
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            path = folder / entry.name
            with self._noting_errors(path):
                if entry.is_dir(follow_symlinks=False):
                    absolute = _absolute(path)
                    if not ignored(absolute, True) and configuration.selects(absolute, is_folder=True):
                        self._search(path, Ignored(absolute) if is_repository(path) else ignored)
                elif (
                    path.suffix.lower() in FORMATS and entry.is_file() and not ignored(_absolute(path), False)
                ):
                    self.add_file(path)

    def add_file(self, path: Path, *, filtered: bool = True) -> bool:
        with self._noting_errors(path):
            absolute, real = _absolute(path), os.path.realpath(path)
            configuration = self._configurations.of(absolute.parent)
            if filtered and not configuration.selects(absolute):
                return False
            if real not in self._seen:
                self._seen.add(real)
                task = Task(str(path), None, configuration.settings, self._encoding, configuration.baseline)
                self.found.tasks.append(task)
            return True
        return False

    @contextmanager
    def _noting_errors(self, path: str | Path) -> Iterator[None]:
        try:
            yield
        except ConfigurationError as error:
            if str(error) not in self.found.errors:
                self.found.errors.append(str(error))
        except OSError as error:
            self.found.errors.append(f"{error.filename or path}: {error.strerror}")


def _absolute(path: Path) -> Path:
    """Without `..`, and with symbolic links left as they are."""
    return Path(os.path.abspath(path))
