"""LaTeX projects: the macros that a file gets from its root, and from the files that it loads."""

from __future__ import annotations

import os
import re
import stat
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from derive.documents.definitions import Macro
from derive.documents.draft import Context
from derive.documents.files import MAX_CHARACTERS, decode, load_bytes
from derive.documents.macros import LOADERS, Macros
from derive.documents.model import DocumentError
from derive.documents.scanning import with_plain_line_ends
from derive.documents.tex import without_comments
from derive.source import Text

MAX_NESTING = 15  # of files that load files, as in TeX itself
UNMARKED_PARENTS = 2  # folders above a chapter that may hold its root, as in `chapters/one/text.tex`
PROJECT_MARKS = (".git", ".hg", "derive.toml", "pyproject.toml", "latexmkrc", ".latexmkrc")
DOCUMENT_CLASS = re.compile(r"^[^%\n]*\\documentclass(?!\[[^\]\n]*\]\{subfiles\})", re.M)
NAMED_ROOT = re.compile(r"% *! *TEX +root *= *(.*\S)|\\documentclass\[([^\]\n]*)\]\{subfiles\}", re.I)

Stamp = tuple[int, int] | None


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_mtime_ns, status.st_size) if stat.S_ISREG(status.st_mode) else None


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def text_of(path: Path, encoding: str) -> str:
    """A file that cannot be read gives no macros. It gets its own message when it is checked."""
    try:
        text = decode(load_bytes(path), encoding) if stamp_of(path) else ""
    except DocumentError:
        return ""
    return text if len(text) <= MAX_CHARACTERS else ""


def marked_folder(path: Path) -> Path | None:
    marked = (
        folder for folder in path.parents if any(os.path.exists(folder / mark) for mark in PROJECT_MARKS)
    )
    return next(marked, None)


@dataclass
class Loader:
    """Follows what a root file loads, and never leaves the project's folder."""

    root: Path
    encoding: str
    macros: Macros
    inherited: dict[Path, dict[str, Macro]] = field(default_factory=dict)  # the macros at each file's start
    stamps: dict[Path, Stamp] = field(default_factory=dict)  # of every file looked for
    open_files: list[Path] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.folder = marked_folder(self.root) or self.root.parent
        self.macros.on_load = self.load

    def load(self, command: str, names: str) -> None:
        for name in names.split(","):
            path = self._find(name.strip().strip('"'), LOADERS[command])
            if path and path not in (*self.open_files, self.root) and path not in self.inherited:
                self.inherited[path] = dict(self.macros.table)
                self.read(path)

    def read(self, path: Path) -> None:
        if len(self.open_files) < MAX_NESTING:
            self.open_files.append(path)
            text = with_plain_line_ends(Text.at(text_of(path, self.encoding)))
            self.macros.expand(without_comments(text, Context(self.macros)))
            self.open_files.pop()

    def _find(self, name: str, suffix: str) -> Path | None:
        for loading in (self.root, *self.open_files[-1:]):
            for candidate in (name + suffix, name):
                path = real(loading.parent / candidate)
                if path.is_relative_to(self.folder) and self.stamps.setdefault(path, stamp_of(path)):
                    return path
        return None


@lru_cache(maxsize=32)
def _loaded(root: Path, encoding: str, stamps: tuple[Stamp, ...]) -> Loader:
    loader = Loader(root, encoding, Macros({}), stamps={root: stamp_of(root)})
    loader.read(root)
    return loader


def loaded_by(root: Path, encoding: str) -> Loader:
    """What a root loads. It is read once for all its chapters, and again when a file has changed."""
    loader = _loaded(root, encoding, (stamp_of(root),))
    stamps = tuple(map(stamp_of, loader.stamps))
    return loader if stamps == tuple(loader.stamps.values()) else _loaded(root, encoding, stamps)


@lru_cache(maxsize=4096)
def _is_root(path: Path, encoding: str, stamp: Stamp) -> bool:
    return DOCUMENT_CLASS.search(text_of(path, encoding)) is not None


def _is_shared(folder: Path) -> bool:
    """A home folder or a temporary one holds many projects."""
    is_sticky = os.path.isdir(folder) and folder.stat().st_mode & stat.S_ISVTX
    return bool(is_sticky) or folder in (folder.parent, real(Path(os.path.expanduser("~"))))


def _root_folders(chapter: Path) -> list[Path]:
    if top := marked_folder(chapter):
        return [folder for folder in chapter.parents if folder.is_relative_to(top)]
    folders = [chapter.parent]
    while len(folders) <= UNMARKED_PARENTS and not any(map(_is_shared, (folders[-1], folders[-1].parent))):
        folders.append(folders[-1].parent)
    return folders


def find_root(chapter: Path, text: str, encoding: str) -> Path | None:
    """The root that the chapter names, or else the nearest one that includes it."""
    if DOCUMENT_CLASS.search(text):
        return None
    folders = _root_folders(chapter)
    if named := NAMED_ROOT.search(text):
        root = real(chapter.parent / (named[1] or named[2]))
        root = root if root.suffix else Path(f"{root}.tex")
        if real(root).parent in folders and stamp_of(root):
            return real(root)
    for folder in folders:
        for root in map(real, sorted(folder.glob("*.[tT][eE][xX]"))):
            is_root = root.parent == folder and _is_root(root, encoding, stamp_of(root))
            if is_root and chapter in loaded_by(root, encoding).inherited:
                return root
    return None


def join_project(path: Path, text: str, encoding: str, macros: Macros) -> None:
    """Give `macros` those of the file's root, and let it load what the file asks for."""
    path = real(path.parent) / path.name
    root = find_root(path, text, encoding)
    if root:
        project = loaded_by(root, encoding)
        macros.table.update(project.inherited.get(path, project.macros.table))
    Loader(root or path, encoding, macros, open_files=[path])


def chapters_of(root: Path, encoding: str) -> tuple[Path, ...]:
    """The `.tex` files that `root` loads, in order, named from the same starting point as `root`."""
    folder = real(root.parent)
    files = loaded_by(folder / root.name, encoding).inherited
    chapters = (path for path in files if path.suffix.lower() == ".tex")
    return tuple(root.parent / os.path.relpath(path, folder) for path in chapters)
