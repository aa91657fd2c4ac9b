"""`pytest --derive docs/`: each document is a test. Without the flag, nothing more is imported."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from derive.checker.discovery import Found


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("derive")
    group.addoption("--derive", action="store_true", help="check the maths in each document, as a test")
    group.addoption("--derive-strict", action="store_true", help="as --derive, and fail on unknown links too")
    group.addoption("--derive-encoding", default="utf-8", metavar="NAME", help="of the documents")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "derive: a document that --derive collected")
    if config.getoption("derive") or config.getoption("derive_strict"):
        config.pluginmanager.register(Documents(config), "derive-documents")


class Documents:
    """Collects the files that `derive check` would check, given pytest's arguments."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    @cached_property
    def _found(self) -> dict[Path, Found]:
        """Each document's task, under the path that pytest will offer."""
        from derive.checker.discovery import Finder, Found

        finder = Finder(self._config.getoption("derive_encoding"))
        for argument in self._config.args:
            finder.add_path(self._config.invocation_params.dir / argument.partition("::")[0])
        if finder.found.errors:
            pytest.fail("\n".join(finder.found.errors), pytrace=False)
        return {Path(task.path).resolve(): Found([task]) for task in finder.found.tasks}

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        found = self._found.get(file_path.resolve())
        return DocumentFile.from_parent(parent, path=file_path, found=found) if found else None


class DocumentFile(pytest.File):
    def __init__(self, *, found: Found, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.found = found

    def collect(self) -> list[pytest.Item]:
        return [DocumentTest.from_parent(self, name="derive", found=self.found)]


class DocumentTest(pytest.Item):
    def __init__(self, *, found: Found, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.found = found
        self.add_marker("derive")

    def runtest(self) -> None:
        from derive.checker.baseline import set_aside
        from derive.checker.running import check_all
        from derive.report.terminal import harmless
        from derive.report.text import render
        from derive.report.view import View

        strict = self.config.getoption("derive_strict")
        report = set_aside(check_all(self.found))
        if report.errors or any(result.fails(strict) for result in report.results):
            lines = [*map(harmless, report.errors), render(report, View(strict))]
            pytest.fail("\n".join(lines), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"[derive] {self.path.name}"
