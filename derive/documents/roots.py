"""The root file of a LaTeX chapter, and the chapters of a root."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from pathlib import Path

from derive.documents.macros import Macros
from derive.documents.project import Loader, Stamp, folders_above, loaded_by, real, stamp_of, text_of
from derive.documents.runs import once_a_run

DOCUMENT_CLASS = re.compile(r"^[^%\n]*\\documentclass(?!\[[^\]\n]*\]\{subfiles\})", re.M)
BEGINS_DOCUMENT = re.compile(r"^[^%\n]*\\begin\{document\}", re.M)  # its class may be in a file that it loads
NAMED_ROOT = re.compile(r"% *! *TEX +root *= *(.*\S)|\\documentclass\[([^\]\n]*)\]\{subfiles\}", re.I)


@lru_cache(maxsize=4096)
def _is_root(path: Path, encoding: str, stamp: Stamp) -> bool:
    text = text_of(path, encoding)
    return bool(DOCUMENT_CLASS.search(text) or (BEGINS_DOCUMENT.search(text) and "{subfiles}" not in text))


@once_a_run
def _roots_in(folder: Path, encoding: str) -> list[Path]:
    files = map(real, sorted(folder.glob("*.[tT][eE][xX]")))
    return [path for path in files if path.parent == folder and _is_root(path, encoding, stamp_of(path))]


def find_roots(chapter: Path, text: str, encoding: str) -> list[Path]:
    """The root that the chapter names, or the nearest one that includes it, or else all the nearest ones."""
    if DOCUMENT_CLASS.search(text):
        return []
    folders = folders_above(chapter)
    if named := NAMED_ROOT.search(text):
        root = real(chapter.parent / (named[1] or named[2]))
        root = root if root.suffix else Path(f"{root}.tex")
        if real(root).parent in folders and stamp_of(root):
            return [real(root)]
    nearest: list[Path] = []
    for folder in folders:
        roots = [root for root in _roots_in(folder, encoding) if root != chapter]
        for root in roots:
            if chapter in loaded_by(root, encoding).inherited:
                return [root]
        nearest = nearest or roots
    return [] if BEGINS_DOCUMENT.search(text) else nearest


def join_root(path: Path, text: str, encoding: str, macros: Macros) -> None:
    """Give `macros` those of a LaTeX file's root, and let it load what the file asks for."""
    path = real(path.parent) / path.name
    projects = [loaded_by(root, encoding) for root in find_roots(path, text, encoding)]
    tables = [project.inherited.get(path, project.macros.table) for project in projects]
    # A chapter that is commented out of its book still has the macros on which all possible roots agree.
    merged = {name: macro for table in tables for name, macro in table.items()}
    disputed = {name for table in tables for name, macro in table.items() if merged[name] != macro}
    agreed = {name: macro for name, macro in merged.items() if name not in disputed}
    is_included = projects and path in projects[0].inherited
    macros.table = macros.table | agreed if is_included else agreed | macros.table
    Loader(projects[0].root if projects else path, encoding, macros, open_files=[path])


def chapters_of(root: Path, encoding: str) -> tuple[Path, ...]:
    """The `.tex` files that `root` loads, in order, named from the same starting point as `root`."""
    folder = real(root.parent)
    files = loaded_by(folder / root.name, encoding).inherited
    chapters = (path for path in files if path.suffix.lower() == ".tex")
    return tuple(root.parent / os.path.relpath(path, folder) for path in chapters)
