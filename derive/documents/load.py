"""The way in: a file, bytes or text becomes a `Document`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import MappingProxyType

from derive.documents.draft import Context
from derive.documents.files import check_length, check_maths, decode, load_bytes
from derive.documents.formats import markup_of, reader_of
from derive.documents.macros import Macros
from derive.documents.model import Document, DocumentError
from derive.documents.scanning import readable
from derive.documents.silence import covered
from derive.source import Source, Text

NO_MACROS: Mapping[str, str] = MappingProxyType({})


def read_file(
    path: Path,
    *,
    encoding: str = "utf-8",
    macros: Mapping[str, str] = NO_MACROS,
    name: str | None = None,
    edited: str | None = None,
) -> Document:
    """Read a file, or its `edited` text, reported as `name`. It gets the macros of its project."""
    from derive.documents.project import join_site
    from derive.documents.roots import join_root

    name = str(path) if name is None else name
    markup, context = markup_of(path.name), Context(Macros(macros))
    with _naming(name):
        text = decode(load_bytes(path), encoding, path.name) if edited is None else edited
        if markup == "tex":
            join_root(path, text, encoding, context.macros)
        elif markup != "text":
            join_site(path, encoding, context.macros)
        return _read(text, name, markup, context)


def read_bytes(
    data: bytes, name: str, *, encoding: str = "utf-8", macros: Mapping[str, str] = NO_MACROS
) -> Document:
    with _naming(name):
        return _read(decode(data, encoding, name), name, markup_of(name), Context(Macros(macros)))


def read_text(
    text: str, name: str = "<text>", *, markup: str | None = None, macros: Mapping[str, str] = NO_MACROS
) -> Document:
    """Read text as `markup`, or else by the extension of `name`, or else as Markdown."""
    with _naming(name):
        return _read(text.removeprefix("\ufeff"), name, markup or markup_of(name), Context(Macros(macros)))


def included_files(path: Path, *, encoding: str = "utf-8") -> tuple[Path, ...]:
    """The `.tex` files of its project that a LaTeX file inputs or includes, at any depth, in order."""
    if markup_of(path.name) != "tex":
        return ()
    from derive.documents.roots import chapters_of

    return chapters_of(path, encoding)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except DocumentError as error:
        raise DocumentError(f"{name}: {error}") from None


def _read(chars: str, name: str, markup: str, context: Context) -> Document:
    read, text = reader_of(markup), Text.at(chars)
    if markup != "notebook":  # which does this for its cells alone
        check_length(chars)
        text = readable(text)
    pieces = read(text, context)
    check_maths(pieces)
    source = Source(name, chars, context.cell_starts)
    silenced = covered(context.silences, pieces, len(chars))
    return Document(source, tuple(pieces), silenced, markup, context.all_blocks(len(chars)))
