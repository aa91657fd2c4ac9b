"""A folder of pages, with a record of those that we wrote, so that no other file is written over."""

from __future__ import annotations

import json
import os
from hashlib import sha256
from pathlib import Path

from derive.checker.atomic import write_atomically

RECORD = ".derive-pages.json"


class FolderError(Exception):
    """The message is one line that names the file."""


def write_pages(folder: Path, pages: dict[Path, bytes]) -> list[str]:
    """Returns a line for each page that is not written, since a file of the user's is in its place."""
    recorded = _read_record(folder / RECORD)
    digests, refused = dict(recorded), []
    try:
        for path, page in pages.items():
            name = path.relative_to(folder).as_posix()
            old = path.read_bytes() if path.is_file() else None
            is_ours = old is not None and _digest(old) in (recorded.get(name), _digest(page))
            if os.path.lexists(path) and not is_ours:
                refused.append(
                    f"{path} is not as `derive docs` wrote it; move or delete it to get a new page"
                )
                continue
            if old != page:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, page)
            digests[name] = _digest(page)
    finally:
        if digests != recorded:
            content = json.dumps({"pages": digests}, indent=2, sort_keys=True)
            write_atomically(folder / RECORD, f"{content}\n".encode())
    return refused


def _digest(page: bytes) -> str:
    """The same after git has changed the line ends."""
    return sha256(page.replace(b"\r\n", b"\n")).hexdigest()


def _read_record(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes())["pages"]) if os.path.lexists(path) else {}
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise FolderError(f"{path}: not a record of pages; delete it") from error
