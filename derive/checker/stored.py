"""The cache on disk: the results of each document, in a file that is named for all that they depend on.

A document is read before it is looked up. It then holds its macros, expanded, wherever they came from.
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from derive.checker.results import Result, Support, Task
from derive.checker.running import results_in
from derive.documents.model import Document
from derive.documents.project import marked_folder
from derive.policy.verdicts import Verdict
from derive.source import Edit, Span

FOLDER = ".derive_cache"
# A link takes about 400 bytes, and a file at least one block of the disk.
MAX_BYTES, BLOCK = 64_000_000, 4096

_OURS = re.compile(r"[0-9a-f]{64}(?:\.[0-9a-f]+)?")  # an entry, or one that is being written
_FROM_JSON: dict[str, Callable[[Any], object]] = {
    "verdict": Verdict,
    "support": Support,
    "edit": lambda edit: Edit(Span(*edit[0]), edit[1]),
    **dict.fromkeys(("sign", "extent", "token"), Span._make),
}


@dataclass(frozen=True)
class Store:
    """Whatever goes wrong with its files, the document is checked as if there were none."""

    folder: Path
    versions: str
    is_new: bool

    @staticmethod
    def here() -> Store | None:
        """That of the current project, or else of the current folder."""
        with suppress(OSError):
            folder = (marked_folder(Path.cwd() / FOLDER) or Path.cwd()) / FOLDER
            if not folder.is_symlink():  # a repository could point one anywhere
                return Store(folder, _versions(), is_new=not folder.exists())
        return None

    def results_in(self, task: Task, document: Document) -> Sequence[Result]:
        unnamed = replace(document, source=replace(document.source, path=""))
        key = _digest(repr((self.versions, task.settings, task.explain, unnamed)))
        with suppress(OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
            return self._load(key, document.source.path)
        results = results_in(task, document)
        if all(result.code != "internal-error" for result in results):  # as memory may not run out again
            with suppress(OSError):
                self._save(key, results)
        return results

    def trim(self) -> None:
        """Deletes the entries that were used longest ago."""
        with suppress(OSError):
            entries = [(path.lstat(), path) for path in self.folder.iterdir() if _OURS.fullmatch(path.name)]
            room = MAX_BYTES
            for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
                if (room := room - max(status.st_size, BLOCK)) < 0:
                    path.unlink()

    def _load(self, key: str, name: str) -> list[Result]:
        path = self.folder / key
        checksum, _, content = (path.read_text("ascii") if path.is_file() else "").partition("\n")
        if checksum != _digest(key + content):
            raise ValueError("the entry is missing or damaged")
        with suppress(OSError):
            os.utime(path)
        return [_result(fields | {"path": name}) for fields in json.loads(content)]

    def _save(self, key: str, results: Sequence[Result]) -> None:
        content = json.dumps([vars(result) | {"path": ""} for result in results], separators=(",", ":"))
        self.folder.mkdir(exist_ok=True)
        with suppress(FileExistsError), (self.folder / ".gitignore").open("x") as ignored:
            ignored.write("*\n")
        draft = self.folder / f"{key}.{os.urandom(8).hex()}"
        draft.write_text(f"{_digest(key + content)}\n{content}", "ascii")
        draft.replace(self.folder / key)


def _result(fields: dict[str, Any]) -> Result:
    read: dict[str, Any] = {
        name: None if value is None else _FROM_JSON.get(name, _frozen)(value)
        for name, value in fields.items()
    }
    return Result(**read)


def _frozen(value: object) -> object:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _versions() -> str:
    """Of Python, of every installed package, and of our own files, which change under one version number.

    Nobody elsewhere knows when those files were written, so a repository cannot bring entries that count.
    """
    package, digest = Path(__file__).parents[1], sha256(sys.version.encode())
    for folder, below, names in os.walk(package):
        below[:] = sorted(name for name in below if name not in ("__pycache__", "node_modules"))
        for name in sorted(names):
            status = os.stat(os.path.join(folder, name))
            digest.update(ascii((name, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)).encode())
    installed = (name for folder in filter(os.path.isdir, sys.path) for name in os.listdir(folder))
    digest.update(ascii(sorted({name for name in installed if name.endswith("-info")})).encode())
    return digest.hexdigest()


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()
