"""Beamer's overlays. Where parts of a formula replace each other, it is read as its last slide shows it."""

from __future__ import annotations

import re

_REPLACING = re.compile(r"\\(?:only|alt)<([^<>]{1,20})>")
_RANGE = re.compile(r"([0-9]*)(-?)([0-9]*)")


def hidden_overlays(chars: str) -> set[int]:
    r"""Where each `\only` and `\alt` starts whose slides do not include the last."""
    found = {overlay.start(): overlay[1].partition("|")[0] for overlay in _REPLACING.finditer(chars)}
    last = max((int(n) for slides in found.values() for n in re.findall("[0-9]+", slides)), default=0)
    counted = [start for start, slides in found.items() if slides == "+"]  # each is the next slide
    numbered = (start for start, slides in found.items() if not _includes(slides, last))
    return {*counted[:-1], *numbered}


def _includes(slides: str, last: int) -> bool:
    ranges = [_RANGE.fullmatch(part.strip()) for part in slides.split(",")]
    return any(not found or int(found[3 if found[2] else 1] or last) == last for found in ranges)
