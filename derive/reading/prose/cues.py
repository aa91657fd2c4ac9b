"""Finding a cue, in whichever language, in a stretch of prose."""

from __future__ import annotations

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

FORMULA = "§"
_OTHER_SCRIPTS = re.compile("[\u0400-\u0e7f\u3040-\u30ff\uac00-\ud7af]{2}")
_LETTER = "a-zäöüß"


@cache
def languages() -> tuple[dict[str, Any], ...]:
    """One table for each file in `languages/`. A new language is a new file."""
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    return tuple(tomllib.loads(path.read_text(encoding="utf-8")) for path in paths)


@cache
def source(cue: str, *, ascii_only: bool = False) -> str:
    """A cue as an expression to match in lower case. Scripts with no spaces cannot match ASCII text."""
    choices = []
    for language in languages():
        phrases = "|".join(language["cues"].get(cue, ()))
        if phrases and language["spaces-between-words"]:
            choices.append(f"(?<![{_LETTER}])(?:{phrases})(?![{_LETTER}])")
        elif phrases and not ascii_only:
            choices.append(phrases)
    return f"(?:{'|'.join(choices)})"


@cache
def _pattern(cue: str, ascii_only: bool) -> re.Pattern[str]:
    return re.compile(source(cue, ascii_only=ascii_only))


def find(cue: str, text: str) -> list[re.Match[str]]:
    if not text.strip(f"{FORMULA} ,.;:\n"):
        return []
    return list(_pattern(cue, text.replace(FORMULA, "").isascii()).finditer(text.lower()))


def has(cue: str, text: str) -> bool:
    return bool(find(cue, text))


def ends_with(cue: str, text: str, *, slack: int = 0) -> bool:
    """Whether at most `slack` words stand between the cue and the end."""
    found = find(cue, text)
    return bool(found) and len(text[found[-1].end() :].strip(" :：").split()) <= slack


def starts_with(cue: str, text: str) -> bool:
    found = find(cue, text)
    return bool(found) and not text[: found[0].start()].strip(" ,，.;(（\n")


def is_foreign(text: str) -> bool:
    """Whether prose is in a language that has no table, so that what it says of its symbols went unread."""
    words = re.findall(r"[^\W\d_]{2,}", text)
    if _OTHER_SCRIPTS.search(text):
        return True
    return len(words) > 5 and not any(has(cue, text) for cue in ("is", "and", "define", "derive", "explain"))


def is_only(cue: str, text: str) -> bool:
    return starts_with(cue, text) and not text[find(cue, text)[0].end() :].strip(" ,，\n")
