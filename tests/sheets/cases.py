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
    return len(re.findall(r"\\(?!left|right|cdot|math|operatorname)[a-zA-Z]+|[\d.]+|[^\s{}]", latex))
