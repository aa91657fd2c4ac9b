"""The macros in the settings of Quarto, bookdown, Sphinx, MkDocs and their like. Nothing here is run."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress

from derive.documents.definitions import Macro, from_body
from derive.documents.macros import Macros
from derive.documents.scanning import without
from derive.source import Text

TABLE_KEYS = ("macros", "Macros", "math")  # MathJax 3 and KaTeX, MathJax 2, and MyST
# These hold TeX, HTML or JavaScript, or name the files or folders that do.
SOURCE_KEYS = (
    "header-includes", "include-in-header", "include-before", "include-before-body",  # Quarto
    "metadata-files",
    "in_header", "before_body",  # R Markdown
    "preamble", "imgmath_latex_preamble", "latex_additional_files", "latex_macros",  # Sphinx
    "katex_options", "rst_prolog", "html_static_path", "templates_path", "html_theme_path",
    "extra_javascript", "custom_dir",  # MkDocs
    "extends",  # MyST
)  # fmt: skip
ANY_KEY = re.compile("|".join((*(f"{key}\\W*[:=]" for key in TABLE_KEYS), *SOURCE_KEYS)))

STRING = r"""(?:String\.raw)?(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`)"""
SCRIPT_COMMENT = re.compile(r"(?m)(?:^|(?<=[\s,{]))//.*|/\*(?:[^*/]|\*(?!/)|/(?!\*))*+\*/")
SCRIPT_TABLE = re.compile(r"""\b[mM]acros["']?\]?\s*+[:=]\s*+\{""")
SCRIPT_ENTRY = re.compile(
    rf"[\s,]*+(?P<name>\w++|{STRING})\s*+:\s*+(?:(?P<body>{STRING})"
    rf"""|\[\s*+(?P<listed>{STRING})(?:\s*+,\s*+["']?(?P<count>\d)["']?(?:\s*+,\s*+(?P<default>{STRING}))?)?"""
    r"[\s,]*+\]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])(?=\s*+[,}])"
)
HTML_COMMENT = re.compile(r"<!--(?:[^<-]|<(?!!--)|-(?!->))*+-->")
TEX_COMMENT = re.compile(r"(?<![\\\d])%.*")


def take_yaml(chars: str, macros: Macros) -> None:
    if ANY_KEY.search(chars):
        import yaml

        with suppress(yaml.YAMLError, RecursionError):  # the renderer will say what is wrong with it
            settings = yaml.load(chars, yaml.BaseLoader)  # which makes only text, lists and tables
            docs = settings.get("docs_dir", "docs") if isinstance(settings, dict) else ""
            _take(settings, macros, {"extra_javascript": f"{docs}/" if isinstance(docs, str) else ""})


def take_python(chars: str, macros: Macros) -> None:
    """Sphinx's `conf.py`, as far as it assigns literals."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        settings: dict[object, object] = {}
        for node in ast.walk(ast.parse(chars)):
            match node:
                case ast.Assign([ast.Subscript(table, ast.Constant(str(name)))], value) if isinstance(
                    entries := _literal(table, settings), dict
                ):
                    entries[name] = _literal(value, settings)
                case ast.Expr(ast.Call(ast.Attribute(table, "update"), [value])):
                    entries, more = (_literal(part, settings) for part in (table, value))
                    if isinstance(entries, dict) and isinstance(more, dict):
                        entries.update(more)
                case ast.Assign([ast.Name(name) | ast.Subscript(slice=ast.Constant(str(name)))], value):
                    settings[name] = _literal(value, settings)
                case ast.AnnAssign(ast.Name(name), value=ast.expr() as value):
                    settings[name] = _literal(value, settings)
                case ast.AugAssign(
                    ast.Name(name) | ast.Subscript(slice=ast.Constant(str(name))), value=value
                ):
                    settings[name] = [settings.get(name), _literal(value, settings)]
        _take(settings, macros, {})


def _literal(node: ast.expr | None, names: dict[object, object]) -> object:
    match node:
        case ast.Constant(value):
            return str(value)
        case ast.Name(name):
            return names.get(name)
        case ast.Subscript(table, ast.Constant(key)) if isinstance(entries := _literal(table, names), dict):
            return entries.get(key)
        case ast.List(items) | ast.Tuple(items):
            return [_literal(item, names) for item in items]
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            return {key.value: _literal(item, names) for key, item in pairs if isinstance(key, ast.Constant)}
        case ast.Call(ast.Name("dict"), keywords=keywords):
            return {keyword.arg: _literal(keyword.value, names) for keyword in keywords}
    return None


def take_source(chars: str, macros: Macros) -> None:
    """TeX definitions wherever they stand, and the macros of a script that sets up MathJax or KaTeX."""
    text = without(Text.at(chars), HTML_COMMENT)
    macros.expand(without(text, TEX_COMMENT))
    take_script(text.chars, macros)


def take_script(chars: str, macros: Macros) -> None:
    script, position = SCRIPT_COMMENT.sub("", chars), 0
    while table := SCRIPT_TABLE.search(script, position):
        position = table.end()
        while entry := SCRIPT_ENTRY.match(script, position):
            position = entry.end()
            if body := entry["body"] or entry["listed"]:
                value = [_unquoted(body), entry["count"], entry["default"] and _unquoted(entry["default"])]
                macros.update(dict(_table({_unquoted(entry["name"]): value})))


def _unquoted(string: str) -> str:
    if string.startswith("String.raw`"):
        return string.partition("`")[2][:-1]
    return re.sub(r"\\(.)", r"\1", string[1:-1]) if string[0] in "\"'`" else string


def _table(table: dict[object, object]) -> Iterator[tuple[str, Macro]]:
    """A value is a body, MathJax's `[body, count, default]`, or MyST's table with a `macro`."""
    for name, value in table.items():
        value = value.get("macro") if isinstance(value, dict) else value
        listed: list[object] = value if isinstance(value, list) else [value]
        body, count, default, *_ = (*listed, None, None, None)
        if isinstance(name, str) and isinstance(body, str):
            number = int(count) if isinstance(count, str) and re.fullmatch("[0-9]", count) else None
            yield name.lstrip("\\"), from_body(body, number, default if isinstance(default, str) else None)


def _take(settings: object, macros: Macros, prefixes: dict[str, str]) -> None:
    """Tables come last: they are for the page that is read, and a preamble is for print."""
    tables: dict[str, Macro] = {}
    seen: set[tuple[int, str]] = set()  # aliases let a small file hold one value very many times

    def visit(value: object, key: str) -> None:
        if (id(value), key) in seen:
            return
        seen.add((id(value), key))
        if isinstance(value, dict) and key in TABLE_KEYS and "macros" not in value:
            tables.update(_table(value))
        elif isinstance(value, dict):
            for name, item in value.items():
                is_known = name in TABLE_KEYS or name in SOURCE_KEYS
                visit(item, name if is_known else key if key in SOURCE_KEYS else "")
        elif isinstance(value, list):
            for item in value:
                visit(item, key)
        elif isinstance(value, str) and key in SOURCE_KEYS:
            if "\\" in value:
                take_source(value, macros)
            else:
                macros.load("", prefixes.get(key, "") + value)

    visit(settings, "")
    macros.update(tables)


SETTINGS_READERS = {
    ".yml": take_yaml,
    ".yaml": take_yaml,
    ".py": take_python,
    ".js": take_script,
    ".html": take_source,
}
