"""Tells `*` and `_` that emphasise from those that multiply, raise or index."""

from __future__ import annotations

import re

from derive.documents.draft import Draft

CJK = "\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7af\uff00-\uffef"
# These are compiled when a mark is met: their wide ranges take longer than a short note does.
OPENS_AFTER = rf"[\s\0(\[\"“‘«=≈:,;|~>—–*_{CJK}]"
NEVER_OPENS_BEFORE = r"[\s|)\]=,/^]"
NEVER_CLOSES_BEFORE = rf"[^\W_{CJK}]|\("
NEVER_CLOSES_AFTER = r"[\s^(]"
ENDS_PHRASE = rf"[:.!?{CJK}]"
ANY_MARK = re.compile(r"\*+|_+|\n[ \t\0]*\n")
STAR = re.compile(r"\*+|\n[ \t\0]*\n")
STRONG_MARK = re.compile(r"\*{2,}|\n")
HIGHLIGHT = re.compile(
    rf"(?<![^\s\0(*_:{CJK}])==(?![\s=>])((?:[^=\n]|=(?!=)){{1,400}}+)(?<!\s)==(?![=A-Za-z0-9(])"
)


def hide_emphasis(draft: Draft, marks: re.Pattern[str] = ANY_MARK) -> None:
    for highlight in HIGHLIGHT.finditer(draft.view()):
        draft.unwrap(highlight, 1)
    view = f" {draft.view()} "
    opened: dict[str, int] = {}
    for found in marks.finditer(view):
        mark, before, after = found[0], view[found.start() - 1], view[found.end()]
        start = found.start() - 1
        closes = not re.match(NEVER_CLOSES_AFTER, before) and (
            not re.match(NEVER_CLOSES_BEFORE, after) or re.match(ENDS_PHRASE, before)
        )
        if mark[0] == "\n":
            opened.clear()
        elif closes and (matched := _closed_by(mark, opened)):
            draft.hide(start, start + len(mark))
            for opener in matched:
                position = opened.pop(opener)
                draft.hide(position, position + len(opener))
        elif re.match(OPENS_AFTER, before) and not re.match(NEVER_OPENS_BEFORE, after):
            opened[mark] = start


def _closed_by(mark: str, opened: dict[str, int]) -> list[str]:
    if mark in opened:
        return [mark]
    nested = [mark[:1], mark[:2]]
    return nested if len(mark) == 3 and all(opener in opened for opener in nested) else []
