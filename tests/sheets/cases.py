"""The holes of holes.toml, and ways to fill and judge them."""

import re
import tomllib
from pathlib import Path

from derive.checker.results import Task
from derive.sheets.filling import fill

CASES = tomllib.loads(Path(__file__).with_name("holes.toml").read_text(encoding="utf-8"))


def filled(text, name="a.md"):
    return fill(Task(name, text))


def signs(latex):
    """How many a reader has to take in."""
    bare = re.sub(r"\\(left|right|cdot|math[a-z]+|operatorname)\b", " ", latex)
    return len(re.findall(r"\\[a-zA-Z]+|[\d.]+|[^\s{}]", bare))
