"""Prose and maths made safe for TeX: no text from a note can run a command that is not listed here."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from importlib.resources import files

_COMMANDS = frozenset(
    tomllib.loads((files(__package__) / "tex_commands.toml").read_text())["commands"].split()
)
_OPENS_TEXT = re.compile(r"\\(?:text(?:bf|it|rm|tt|s[cfl]|up|normal)?|emph|[mhf]box)")
_ALSO_IN_TEXT = re.compile(r"\\(?:q?quad|l?dots|bf|it|rm|underline|S|[ ,;:!#%&_${}'`\"])|~")
_ALIASES = {
    "bm": r"\boldsymbol",
    "mathscr": r"\mathcal",
    **dict.fromkeys(("mathbbm", "mathds"), r"\mathbf"),
    "Bbb": r"\mathbb",
    "lt": "<",
    "gt": ">",
    "coloneqq": ":=",
    "argmax": r"\operatorname*{arg\,max}",
    "argmin": r"\operatorname*{arg\,min}",
    "R": r"\mathbb{R}",
    "intertext": r"\text",
}
_ENVIRONMENTS = {
    **{
        name: name
        for name in (
            "cases",
            "array",
            "subarray",
            "alignedat",
            *(f"{kind}matrix" for kind in ("", "small", *"pbvVB")),
        )
    },
    "dcases": "cases",
    "alignat": "alignedat",
    **dict.fromkeys(("gathered", "gather", "multline", "equation", "displaymath"), "gathered"),
}
_SIGNS = {
    "∂": "partial",
    "∇": "nabla",
    "∞": "infty",
    "≤": "le",
    "≥": "ge",
    "≠": "ne",
    "≈": "approx",
    "∈": "in",
    "×": "times",
    "·": "cdot",
    "⊙": "odot",
    "→": "to",
    "⇒": "Rightarrow",
    "∑": "sum",
    "∏": "prod",
    "∫": "int",
    "±": "pm",
    "∝": "propto",
    "ℓ": "ell",
    "⊤": "top",
    "…": "dots",
    "‖": "Vert",
    "•": "bullet",
}
_SPECIAL = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "\xa0": "~",
    "~": r"\textasciitilde{}",
    "−": "-",
    "[": "{[}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "²": r"\textsuperscript{2}",
    "³": r"\textsuperscript{3}",
}
_ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0304": "=",
    "\u0308": '"',
    "\u0327": "c",
}
_MATHS_TOKEN = re.compile(r"\\(begin|end)\s*\{(\w+)\*?\}|\\([A-Za-z]+)|\\.|\^\^+|.", re.DOTALL)
# MathJax takes `x_\vec{v}`, where TeX needs braces.
_BARE_SCRIPT = re.compile(
    r"(?<=[^\\][_^])\\(?:vec|hat|bar|tilde|dot|sqrt|boldsymbol|bm|operatorname)\{[^{}]*\}"
)
_UNSHOWN = re.compile(r"\\(?:label|tag\*?|(?:text)?color)\{[^{}]*\}|\\(?:nonumber|notag)\b")


def _symbol(character: str) -> str | None:
    """The maths command for a sign or a Greek letter."""
    name = unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split()
    letter = name[-1].lower() if name[:1] == ["GREEK"] else ""
    command = _SIGNS.get(character, letter.title() if "CAPITAL" in name else letter)
    return f"\\{command}" if command in _COMMANDS else None


def prose(text: str) -> str:
    return "".join(map(_character, text))


def _character(character: str) -> str:
    if character in _SPECIAL:
        return _SPECIAL[character]
    if character.isascii():
        return character if character.isprintable() else " "
    if symbol := _symbol(character):
        return rf"\ensuremath{{{symbol}}}"
    letter, *marks = list(unicodedata.normalize("NFKD", character))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    if letter.isascii() and all(mark.isascii() for mark in marks):
        return prose(letter + "".join(marks))
    return rf"\glyph{{{ord(character):04X}}}"


class _Unbalanced(Exception):
    pass


def maths(latex: str, *, display: bool, tag: str = "") -> str:
    """An unknown command is set as its name, and a formula that would stop TeX as its text.

    `tag` is trusted TeX, which ends a display.
    """
    try:
        parts = list(_parts(_BARE_SCRIPT.sub(r"{\g<0>}", _UNSHOWN.sub("", latex)).strip()))
    except _Unbalanced:
        return rf"\texttt{{{prose(latex)}}}"
    body = re.sub(r"\n\s*", "\n", "".join(text for text, _ in parts))
    if any(text in ("&", "\\\\") and not depth for text, depth in parts):
        body = rf"\begin{{aligned}}{body}\end{{aligned}}"
    return f"\\[\n{body}{tag}\n\\]" if display else rf"\({body}\)"


def _parts(latex: str) -> Iterator[tuple[str, int]]:
    """What is written for each token, with how many groups are open around it."""
    groups: list[tuple[str, bool]] = []  # what closes each, and whether it holds text
    last = ""
    for token in _MATHS_TOKEN.finditer(latex):
        text = f"{token[1]} {token[2]}" if token[1] else token[0]
        closer, in_text = groups[-1] if groups else ("", False)
        written = _in_text(token[0]) if in_text else _in_maths(token)
        if text == closer:
            groups.pop()
            written = written if token[1] else text
        elif text == "{":
            groups.append(("}", in_text or bool(_OPENS_TEXT.fullmatch(_ALIASES.get(last[1:], last)))))
        elif in_text and text in ("$", r"\("):
            groups.append(("$" if text == "$" else r"\)", False))
            written = text
        elif not in_text and (token[1] == "begin" or text == r"\left"):
            groups.append((f"end {token[2]}" if token[1] else r"\right", False))
        elif text == "}" or (not in_text and (token[1] or text == r"\right")):
            raise _Unbalanced
        last = last if text.isspace() else text
        yield written, len(groups)
    if groups or last in ("^", "_", "\\"):
        raise _Unbalanced


def _in_text(text: str) -> str:
    if _OPENS_TEXT.fullmatch(text) or _ALSO_IN_TEXT.fullmatch(text):
        return text
    if not text.isascii():
        return f"{{{prose(text)}}}"  # it may become a letter, which must not lengthen the name of a command
    return text if text == "{" else prose(text)


def _in_maths(token: re.Match[str]) -> str:
    text, edge, environment, command = token.group(0, 1, 2, 3)
    if edge:
        return rf"\{edge}{{{_ENVIRONMENTS.get(environment, 'aligned')}}}"
    if command:
        return text if command in _COMMANDS else _ALIASES.get(command, rf"{{\operatorname{{{command}}}}}")
    if (
        text.startswith("^^")
        or text in ("#", "%", "$")
        or (len(text) == 2 and text[1] not in "\\{}|,;:!> #%&_$\n")
    ):
        return rf"\text{{{prose(text)}}}"
    if text == "?":
        return "{?}"  # TeX would set it as a closing bracket, tight against the sign before it
    if text.isascii():
        return text if text.isprintable() or text == "\n" else " "
    return "-" if text == "−" else rf"\text{{{prose(text)}}}"
