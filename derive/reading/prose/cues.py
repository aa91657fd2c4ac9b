"""Finding a cue, in whichever language, in a stretch of prose."""

from __future__ import annotations

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

FORMULA = "§"
_OTHER_SCRIPTS = re.compile("[\u0400-\u0e7f\u3040-\u30ff\uac00-\ud7af]{2}")
_UNSPACED = re.compile("[\u3400-\u9fff]")
_LETTER = "a-zäöüß"


@cache
def languages() -> tuple[dict[str, Any], ...]:
    """One table for each file in `languages/`. A new language is a new file."""
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    tables = tuple(tomllib.loads(path.read_text(encoding="utf-8")) for path in paths)
    for table in tables:
        for field in ("probability", "statistics", "code", "axes"):
            table["cues"] |= {f"{field}.{cue}": words for cue, words in table.get(field, {}).items()}
    return tables


@cache
def listed(key: str) -> tuple[str, ...]:
    """The words that the languages list outside their cues."""
    return tuple(word for language in languages() for word in language.get(key, ()))


def alternatives(cue: str) -> list[str]:
    return [phrase for language in languages() for phrase in language["cues"].get(cue, ())]


def phrases(*cues: str, spaced: bool) -> str:
    """The alternatives of the languages that have spaces between their words, or of those that have none."""
    tables = [language["cues"] for language in languages() if language["spaces-between-words"] == spaced]
    return "|".join(phrase for cue in cues for table in tables for phrase in table.get(cue, ()))


@cache
def source(*cues: str, unspaced: bool = True) -> str:
    """An expression that matches any of the cues in lower case."""
    words = phrases(*cues, spaced=True)
    choices = (
        words and f"(?<![{_LETTER}])(?:{words})(?![{_LETTER}])",
        unspaced and phrases(*cues, spaced=False),
    )
    return f"(?:{'|'.join(choice for choice in choices if choice) or '(?!)'})"


@cache
def _pattern(cues: tuple[str, ...], unspaced: bool) -> re.Pattern[str]:
    return re.compile(source(*cues, unspaced=unspaced))


def lowered(text: str) -> str:
    """In lower case, with every character in its place."""
    return text.replace("İ", "i").lower()


@lru_cache(maxsize=256)
def _prepared(text: str) -> tuple[str, bool]:
    """The text to search, which is empty if it has no words, and whether it needs the unspaced languages."""
    return lowered(text) if text.strip(f"{FORMULA} ,.;:\n") else "", bool(_UNSPACED.search(text))


def find(
    cue: str | tuple[str, ...], text: str, start: int = 0, end: int | None = None
) -> list[re.Match[str]]:
    """Of several cues that match at one place, the first counts."""
    text, unspaced = _prepared(text)
    if not text or (end is not None and end <= start):
        return []
    pattern = _pattern((cue,) if isinstance(cue, str) else cue, unspaced)
    return list(pattern.finditer(text, start, len(text) if end is None else end))


def first(cue: str, text: str, start: int = 0, end: int | None = None) -> re.Match[str] | None:
    text, unspaced = _prepared(text)
    return _pattern((cue,), unspaced).search(text, start, len(text) if end is None else end) if text else None


def at(cue: str, text: str, position: int) -> re.Match[str] | None:
    """The cue, if it is the next thing after a position."""
    text, unspaced = _prepared(text)
    while text[position : position + 1].isspace():
        position += 1
    return _pattern((cue,), unspaced).match(text, position) if text else None


@lru_cache(maxsize=1 << 10)
def has(cue: str, text: str) -> bool:
    return first(cue, text) is not None


@lru_cache(maxsize=1 << 10)
def ends_with(cue: str, text: str, *, slack: int = 0) -> bool:
    """Whether at most `slack` words stand between the cue and the end."""
    found = find(cue, text)
    return bool(found) and len(text[found[-1].end() :].strip(" :：").split()) <= slack


@lru_cache(maxsize=1 << 10)
def starts_with(cue: str, text: str) -> bool:
    found = first(cue, text)
    return found is not None and not text[: found.start()].strip(" ,，.;(（\n")


def is_foreign(text: str) -> bool:
    """Whether prose is in a language that has no table, so that what it says of its symbols went unread."""
    words = re.findall(r"[^\W\d_]{2,}", text)
    if _OTHER_SCRIPTS.search(text):
        return True
    common = ("is", "and", "define", "derive", "explain", "commonest")
    return len(words) > 5 and not any(has(cue, text) for cue in common)


def is_all(cue: str, text: str) -> bool:
    """Whether it has no word or number but those of the cue."""
    return not any(map(str.isalnum, re.sub(source(cue), "", lowered(text))))


def is_only(cue: str, text: str) -> bool:
    return starts_with(cue, text) and not text[find(cue, text)[0].end() :].strip(" ,，\n")
