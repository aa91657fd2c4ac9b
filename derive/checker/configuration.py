"""`derive.toml`, or `[tool.derive]` in `pyproject.toml`: the nearest one above a file applies to it."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derive.checker.settings import Settings

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# In order of precedence within a folder, each with the keys that lead to our table.
FILES = {"derive.toml": (), "pyproject.toml": ("tool", "derive")}
MACRO_NAME = re.compile(r"\\?[A-Za-z]+")


class ConfigurationError(Exception):
    """The message is one line that names the file and the key."""


@dataclass(frozen=True)
class Configuration:
    folder: Path | None = None
    settings: Settings = field(default_factory=Settings)
    include: GitIgnoreSpec | None = None
    exclude: GitIgnoreSpec | None = None
    baseline: Path | None = None

    def selects(self, path: Path, *, is_folder: bool = False) -> bool:
        """Whether `include` and `exclude` let an absolute path through."""
        if self.folder is None:
            return True
        name = path.relative_to(self.folder).as_posix() + "/" * is_folder
        if self.exclude is not None and self.exclude.match_file(name):
            return False
        return is_folder or self.include is None or self.include.match_file(name)


class Configurations:
    """Finds the configuration of a folder, and reads each file once."""

    def __init__(self) -> None:
        self._known: dict[Path, Configuration] = {}

    def of(self, folder: Path) -> Configuration:
        if folder not in self._known:
            above = folder.parent
            own = _read_folder(folder)
            self._known[folder] = own or (Configuration() if above == folder else self.of(above))
        return self._known[folder]


def patterns(lines: Iterable[str]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines)


def _read_folder(folder: Path) -> Configuration | None:
    for name, keys in FILES.items():
        path = folder / name
        try:
            if os.path.isfile(path) and (table := _table(path, keys)) is not None:
                return _configuration(folder, table)
        except (OSError, ValueError) as error:
            raise ConfigurationError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    return None


def _table(path: Path, keys: tuple[str, ...]) -> dict[str, Any] | None:
    data = path.read_bytes()
    if keys and keys[-1].encode() not in data:
        return None  # another tool's file, which need not even be valid
    import tomllib

    table = tomllib.loads(data.decode("utf-8-sig"))
    for key in keys:
        if key not in table:
            return None
        table = table[key]
        if not isinstance(table, dict):
            raise ValueError(f"`{key}` must be a table")
    return table


def _configuration(folder: Path, table: dict[str, Any]) -> Configuration:
    values = {key: _value(key, value) for key, value in table.items()}
    settings = Settings(
        macros=values.get("macros", {}),
        log_base=values.get("log-base"),
        layout=values.get("layout"),
        assumptions=values.get("assumptions", ()),
    )
    baseline = folder / values["baseline"] if "baseline" in values else None
    return Configuration(folder, settings, values.get("include"), values.get("exclude"), baseline)


def _value(key: str, value: object) -> Any:
    if key not in KEYS:
        from difflib import get_close_matches

        close = get_close_matches(key, KEYS, n=1)
        hint = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(KEYS)}"
        raise ValueError(f"unknown key `{key}`; {hint}")
    try:
        return KEYS[key](value)
    except ValueError as error:
        raise ValueError(f"`{key}`: {error}") from error


def _string(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"expected a string, not {value!r}")
    # In double quotes TOML reads the start of \beta, \frac, \theta and \rho as a control character.
    if re.search(r"[\0\b\f]|[\t\r][a-z]", value):
        raise ValueError(f"{value!r} holds a control character; put LaTeX in single quotes")
    return value


def _strings(value: object) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise ValueError(f"expected a list of strings, not {value!r}")
    return tuple(map(_string, value))


def _macros(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError(f"expected a table of names and bodies, not {value!r}")
    for name in value:
        if not MACRO_NAME.fullmatch(name):
            raise ValueError(f"a macro's name is made of letters, unlike {name!r}")
    return {name.removeprefix("\\"): _string(body) for name, body in value.items()}


def _one_of(*choices: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if str(value) not in choices:
            raise ValueError(f"expected one of {', '.join(choices)}, not {value!r}")
        return str(value)

    return read


KEYS: dict[str, Callable[[object], object]] = {
    "include": lambda value: patterns(_strings(value)),
    "exclude": lambda value: patterns(_strings(value)),
    "macros": _macros,
    "log-base": _one_of("e", "2", "10"),
    "layout": _one_of("numerator", "denominator"),
    "assumptions": _strings,
    "baseline": _string,
}
