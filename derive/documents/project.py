"""Projects: the macros that a file gets from its site, and from the files that it loads."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path

from derive.documents.definitions import DEFINERS, Macro
from derive.documents.draft import Context
from derive.documents.files import MAX_CHARACTERS, decode, load_bytes
from derive.documents.formats import FORMATS, reader_of
from derive.documents.macros import IMPORTS, LOADERS, Macros
from derive.documents.model import DocumentError
from derive.documents.runs import once_a_run
from derive.documents.scanning import readable
from derive.source import Text

MAX_NESTING = 15  # of files that load files, as in TeX itself
UNMARKED_PARENTS = 2  # folders above a chapter that may hold its root, as in `chapters/one/text.tex`
PROJECT_MARKS = (".git", ".hg", "derive.toml", "pyproject.toml", "latexmkrc", ".latexmkrc")

# The file that marks the folder of a site, and what else its renderer loads from there without being told.
SITES = {
    "_quarto.yml": ("index.qmd",),  # a book is printed as one document
    "_quarto.yaml": ("index.qmd",),
    "_bookdown.yml": ("index.Rmd", "[!_]*.Rmd"),  # its chapters are merged into one
    "_output.yml": ("index.Rmd",),
    "_config.yml": ("_static", "_includes", "_layouts"),  # Jupyter Book, or Jekyll
    "myst.yml": (),
    "conf.py": (),
    "mkdocs.yml": (),
    "mkdocs.yaml": (),
}
API_SITES = ("docs", "doc", "docs/source", "doc/source")  # where Sphinx is set up for a package's docstrings
SCRIPTS = (".js", ".html")
MAY_GIVE_MACROS = re.compile(rf"\\(?:{'|'.join(DEFINERS)})\b|include|child|--8<--|[mM]acros|math:")
QUARTO_INCLUDE = re.compile(r"""\{\{< *+include ++["']?([^\s"'<>]++)""")
LIBRARY_FOLDER = re.compile(r"(?i)\.|node_modules|mathjax|katex")
MAX_THEME_FOLDERS = 100
MAX_SCRIPT_BYTES = 100_000  # a larger one is a library, whose own macros are not TeX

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
    """A file that cannot be read gives no macros. A stray byte, as in an author's name, costs none."""
    try:
        text = decode(load_bytes(path), encoding, errors="replace") if stamp_of(path) else ""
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
    site: Path | None = None  # the folder of a renderer's settings
    inherited: dict[Path, dict[str, Macro]] = field(default_factory=dict)  # the macros at each file's start
    stamps: dict[Path, Stamp] = field(default_factory=dict)  # of every file looked for
    open_files: list[Path] = field(default_factory=list)
    imported: list[Path] = field(default_factory=list)  # the folders of the open files that `\import` loaded

    def __post_init__(self) -> None:
        self.folder = marked_folder(self.root) or self.site or self.root.parent
        self.macros.load = self.load

    def load(self, command: str, names: str) -> None:
        """`command` is TeX's, or empty where a page or a renderer's settings name a file."""
        for name in names.split(",") if command else [names]:
            for path in self._find(command, name.strip().strip('"')):
                if path not in (*self.open_files, self.root) and path not in self.inherited:
                    self.inherited[path] = dict(self.macros.table)
                    outer = self.imported
                    self.imported = [path.parent, *outer] if command in IMPORTS else outer
                    self.read(path)
                    self.imported = outer

    def read(self, path: Path) -> None:
        if len(self.open_files) < MAX_NESTING:
            self.open_files.append(path)
            _take_macros(path.suffix.lower(), text_of(path, self.encoding), self.macros)
            self.open_files.pop()

    def _find(self, command: str, name: str) -> list[Path]:
        folders = [loading.parent for loading in (self.root, *self.open_files[-1:])]
        if command:
            listed = re.findall(r"\{([^{}]*)\}", self.macros.table.get("input@path", Macro("")).body)
            folders += [self.root.parent / folder for folder in listed]
            folders = folders[::-1] if command.startswith("sub") else [*self.imported, *folders]
        else:  # a path from `/` starts at the site's folder
            site = self.site or self.folder
            folders = [site] if name.startswith("/") else [*folders, site, site / "_includes", site / "docs"]
            name = name.lstrip("/")
        for folder in folders if name and "\0" not in name else ():
            for candidate in (name + LOADERS.get(command, ""), name):
                if self.owns(path := real(folder / candidate)):
                    return [path]
                if not command and path.is_relative_to(self.folder) and os.path.isdir(path):
                    return list(filter(self.owns, _scripts_in(path)))
        return []

    def owns(self, path: Path) -> bool:
        return path.is_relative_to(self.folder) and bool(self.stamps.setdefault(path, stamp_of(path)))


def _scripts_in(folder: Path) -> Iterator[Path]:
    """The scripts and templates of a theme, without the libraries that it bundles."""
    for parent, folders, names in islice(os.walk(folder), MAX_THEME_FOLDERS):
        folders[:] = sorted(name for name in folders if not LIBRARY_FOLDER.match(name))
        for path in (Path(parent, name) for name in sorted(names) if name.endswith(SCRIPTS)):
            if (stamp := stamp_of(path)) and stamp[1] <= MAX_SCRIPT_BYTES:
                yield real(path)


def _take_macros(suffix: str, chars: str, macros: Macros) -> None:
    from derive.documents.renderers import SETTINGS_READERS

    if suffix in SETTINGS_READERS:
        SETTINGS_READERS[suffix](chars, macros)
        return
    text, context, markup = readable(Text.at(chars)), Context(macros), FORMATS.get(suffix)
    if markup in ("markdown", "rst"):
        if MAY_GIVE_MACROS.search(chars):
            reader_of(markup)(text, context)
    else:
        from derive.documents.tex import without_comments

        macros.expand(without_comments(text, context), scoped=True)


@lru_cache(maxsize=32)
def _loaded(root: Path, encoding: str, stamps: tuple[Stamp, ...]) -> Loader:
    is_page = FORMATS.get(root.suffix.lower()) == "markdown"
    loader = _in_site(root, encoding, Macros({})) if is_page else Loader(root, encoding, Macros({}))
    loader.stamps[root] = stamp_of(root)
    loader.read(root)
    for pattern in SITES.get(root.name, ()):
        for path in sorted(root.parent.glob(pattern)):
            loader.load("", path.name)
    return loader


@once_a_run
def loaded_by(root: Path, encoding: str) -> Loader:
    """What a root loads. It is read once for all its chapters, and again when a file has changed."""
    loader = _loaded(root, encoding, (stamp_of(root),))
    stamps = tuple(map(stamp_of, loader.stamps))
    return loader if stamps == tuple(loader.stamps.values()) else _loaded(root, encoding, stamps)


def _is_shared(folder: Path) -> bool:
    """A home folder or a temporary one holds many projects."""
    is_sticky = os.path.isdir(folder) and folder.stat().st_mode & stat.S_ISVTX
    return bool(is_sticky) or folder in (folder.parent, real(Path(os.path.expanduser("~"))))


def folders_above(chapter: Path, unmarked_parents: int = UNMARKED_PARENTS) -> list[Path]:
    """Those of its project, the nearest first."""
    if top := marked_folder(chapter):
        return [folder for folder in chapter.parents if folder.is_relative_to(top)]
    folders = [chapter.parent]
    while len(folders) <= unmarked_parents and not any(map(_is_shared, (folders[-1], folders[-1].parent))):
        folders.append(folders[-1].parent)
    return folders


def _in_site(path: Path, encoding: str, macros: Macros) -> Loader:
    """Give `macros` those of the nearest site, and let it load what the page includes."""
    folders = folders_above(path, len(path.parents))
    if path.suffix.lower() == ".py":
        folders = [folder / below for folder in folders for below in ("", *API_SITES)]
    site = next((folder for folder in folders if any(stamp_of(folder / name) for name in SITES)), None)
    loader = Loader(path, encoding, macros, site, open_files=[path])
    if site:
        for settings in (site / name for name in SITES if loader.owns(real(site / name))):
            project = loaded_by(settings, encoding)
            macros.table |= project.inherited.get(path, project.macros.table)
            loader.stamps |= project.stamps
        for folder in reversed(path.parents):
            if folder.is_relative_to(site):  # Quarto's settings for a folder
                loader.load("", f"/{folder.relative_to(site)}/_metadata.yml")
    return loader


@once_a_run
def _includers_in(folder: Path, encoding: str) -> dict[str, list[Path]]:
    """The Quarto pages of a folder, by the name of each file that they include."""
    includers: dict[str, list[Path]] = {}
    for page in map(real, sorted(folder.glob("*.qmd"))):
        for name in QUARTO_INCLUDE.findall(text_of(page, encoding)) if page.parent == folder else ():
            includers.setdefault(Path(name).name, []).append(page)
    return includers


def _including_page(part: Path, encoding: str) -> Path:
    """The page that includes a Quarto file, perhaps through others, or else the file itself."""
    chain = [part]
    while len(chain) < MAX_NESTING:
        pages = (
            page
            for folder in folders_above(chain[-1])
            for page in _includers_in(folder, encoding).get(chain[-1].name, ())
            if page not in chain
        )
        page = next(pages, None)
        if page is None:
            break
        chain.append(page)
    return chain[-1]


def join_site(path: Path, encoding: str, macros: Macros) -> None:
    """Give `macros` those that it lacks of the file's site, and of the page that includes the file."""
    path = real(path.parent) / path.name
    own, macros.table = macros.table, {}
    _in_site(path, encoding, macros)
    # Quarto advises an underscore for a file that is included, or for its folder.
    is_part = path.suffix.lower() == ".qmd" and "_" in (path.name[:1], path.parent.name[:1])
    if is_part and (page := _including_page(path, encoding)) != path:
        macros.table |= loaded_by(page, encoding).inherited.get(path, {})
    macros.table |= own
