"""Bytes from the disk, and text from bytes."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import webencodings

from derive.documents.model import DocumentError, Maths, Piece, flattened
from derive.documents.scanning import INLINE_DATA

# Each keeps a check under 300 MB of memory. A book of 1,000 pages in one file has about 2,000,000 characters,
# 45,000 lines and 10,000 signs.
MAX_BYTES = 32_000_000  # a notebook is mostly pictures
MAX_CHARACTERS = 3_000_000  # of text to read
MAX_LINES = 200_000
MAX_SIGNS = 20_000
MAX_SYMBOLS = 500_000  # in formulas, and in lines that hold a sign

SIGN = re.compile(r"[=＝≈<>≤≥≠]|\\(?:[lgn]eq?|approx)\b")
SYMBOL = re.compile(r"\\?[^\W\d_]+|\d+|\S")


def load_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise DocumentError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None


def encoding_named(name: str) -> webencodings.Encoding:
    """By the label that the web gives it, or else by its name in Python."""
    return webencodings.lookup(name) or _python_encoding(name)


def _python_encoding(name: str) -> webencodings.Encoding:
    try:
        "a".encode(name)  # some codecs, such as `hex`, are not for text
    except (LookupError, ValueError):
        raise DocumentError(f"unknown encoding {name!r}; try utf-8, gb18030 or windows-1252") from None
    return webencodings.Encoding(name, codecs.lookup(name))


def encoding_of(data: bytes, encoding: str, name: str) -> webencodings.Encoding:
    """What a file is read as if it has no byte order mark. A Python file may say so itself."""
    if name.lower().endswith(".py"):
        from tokenize import detect_encoding

        with suppress(SyntaxError):
            if not (declared := detect_encoding(io.BytesIO(data).readline)[0]).startswith("utf-8"):
                return _python_encoding(declared)
    return encoding_named(encoding)


def decode(data: bytes, encoding: str, name: str = "", errors: str = "strict") -> str:
    return decoded(data, encoding, name, errors)[0]


def decoded(data: bytes, encoding: str, name: str = "", errors: str = "strict") -> tuple[str, str]:
    """The text, and Python's name for the encoding that it was in."""
    _check(len(data), MAX_BYTES, "bytes")
    codec = encoding_of(data, encoding, name)
    try:
        text, codec = webencodings.decode(data, codec, errors)
    except UnicodeError:
        raise DocumentError(
            f"not valid {codec.name} text; unless it is a binary file, name its encoding with --encoding"
        ) from None
    if "\0" in text:
        raise DocumentError(
            "a binary file, UTF-16 text that needs --encoding, or UTF-32 text to save as UTF-8"
        )
    return text, codec.codec_info.name


def check_length(chars: str) -> None:
    _check(len(INLINE_DATA.sub("", chars)), MAX_CHARACTERS, "characters of text")
    _check(max(map(chars.count, "\n\r")), MAX_LINES, "lines")


def check_maths(pieces: Iterable[Piece]) -> None:
    texts = [
        part.text.chars
        for part in flattened(pieces)
        if isinstance(part, Maths) or SIGN.search(part.text.chars)
    ]
    if sum(map(len, texts)) > MAX_SIGNS:
        _check(sum(1 for text in texts for _ in SIGN.finditer(text)), MAX_SIGNS, "signs such as =")
    if sum(map(len, texts)) > MAX_SYMBOLS:
        _check(sum(1 for text in texts for _ in SYMBOL.finditer(text)), MAX_SYMBOLS, "symbols in formulas")


def _check(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise DocumentError(f"too large: the limit is {limit:,} {things}")
