"""The examples in the pages on the command line and on configuration."""

import argparse
import re
import shlex
from pathlib import Path

import pytest

from derive.checker.configuration import KEYS, Configurations
from derive.commands import check

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)


@pytest.mark.parametrize(
    ("name", "statuses"), [("command-line", [1, 1, 1, 0, 0, 1, 0]), ("configuration", [0, 0])]
)
def test_commands(write, command, name, statuses):
    write("notes.md", "$(a+b)^2 = a^2 - 2ab + b^2$\n")
    write("chapters/one.md", "$1 + 1 = 2$\n")
    lines = "".join(examples(name, "sh")).splitlines()
    assert [command(*shlex.split(line)[1:])[0] for line in lines] == statuses


def test_python():
    (example,) = examples("command-line", "python")
    exec(example, {})


def test_silencing(write, command):
    (example,) = examples("configuration", "markdown")
    write("a.md", example)
    assert command("check")[1].startswith("no links found")


def test_the_configuration_is_valid_and_complete(write, tmp_path):
    (example,) = examples("configuration", "toml")
    write("pyproject.toml", example)
    assert Configurations().of(tmp_path).settings.log_base == "2"
    assert set(re.findall(r"^([\w-]+) =", example, re.MULTILINE)) == set(KEYS)


def test_every_option_is_described():
    parser = argparse.ArgumentParser(add_help=False)
    check.add_arguments(parser)
    options = re.findall(r"--[a-z-]+\b", parser.format_help())
    assert [option for option in options if f"`{option}" not in page("command-line")] == []
