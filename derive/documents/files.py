"""Bytes from the disk, and text from bytes."""

from __future__ import annotations

from pathlib import Path

import webencodings

from derive.documents.model import DocumentError

MAX_BYTES = 64_000_000  # a notebook is mostly pictures
MAX_CHARACTERS = 4_000_000  # of text to read: a book of 1,000 pages has about half as many


def load_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise DocumentError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None


def decode(data: bytes, encoding: str) -> str:
    if len(data) > MAX_BYTES:
        raise DocumentError(f"too large: the limit is {MAX_BYTES:,} bytes")
    try:
        text: str = webencodings.decode(data, encoding, "strict")[0]
    except LookupError:
        raise DocumentError(f"unknown encoding {encoding!r} given to --encoding") from None
    except UnicodeError:
        raise DocumentError(
            f"not valid {encoding} text; unless it is a binary file, name its encoding with --encoding"
        ) from None
    if "\0" in text:
        raise DocumentError("a binary file, or UTF-16 text that needs --encoding")
    return text


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise DocumentError(f"too large: the limit is {MAX_CHARACTERS:,} characters of text")
