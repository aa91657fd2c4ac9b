"""Finds program text that was pasted without a fence."""

from __future__ import annotations

import re
from collections.abc import Sequence

MAX_LINE = 400  # characters; a longer line is a paragraph

TARGET = r"[A-Za-z_][\w.]*+(?:\[[^\]=]*+\])*+"
ASSIGNED = rf"{TARGET}(?:, ?{TARGET})*+ ?=(?!=)"
END = r"\s*(?:#.*)?$"
HEADER = re.compile(
    rf"(?:(?:async )?def \w+ ?\(.*|class \w+(?:\(.*\))?:|for [\w, ()]+ in (?:[\w.]+[(\[].*|[a-z_][\w.]+):"
    rf"|(?:if|elif|while) .*(?:==|!=|\w\[|[a-z]\.[a-z]{{2}}| is None).*:"
    rf"|while True:|try:|except(?: [A-Z].*)?:"
    rf"|with [\w.]+\(.*:|(?:for|while|if) ?\(.*\) ?\{{){END}"
)
STATEMENT = re.compile(
    rf"import [\w.]+(?: as \w+)?(?:, ?[\w.]+)*;?{END}|from [\w.]+ import [\w*(]|print ?\("
    rf"|% |>>>(?: |$)|In ?\[\d+\]:"
    rf"|return [\w.]+(?:, ?\w+)*;?{END}|return [\w(-]\S* [-+*/@] |assert\b.*[=<>(]|{TARGET} ?[-+*/]=[^=]*$"
    rf"|(?:plt|self|console|np\.random|torch)\.[\w.]+ ?[(=]|Traceback \(|[A-Z]\w+Error(?::|$)"
    rf"|[a-z_][\w.]{{3,}}\([^()]*, ?[a-z_]{{2,}}=[^()]*\){END}"
    rf"|{ASSIGNED}[^=]*(?:\.(?:shape|reshape|fit|predict|append|random|array|zeros|ones|arange|linspace)\b"
    rf"|[(\[](?:\"[^\"]*\"|'\w+')[,)\]]|\w[_.][a-z]+\([^()]*\w=)(?!.* [=≈] )"
)
# Lines that are code only in the company of code.
COMPANION = re.compile(
    rf"#(?!#).*|(?:{ASSIGNED}(?:[^=^#;()]|\((?:[^()]|\([^()]*+\))*+\))++;? ?)++{END}"
    rf"|[A-Za-z_][\w.]{{2,}}\([^=]*\);?{END}|else:|[)\]}}];?"
)
NEVER_CODE = re.compile(r"[^\x03-\x7f]|\\|\b[A-Za-z]{2,} [A-Za-z]{2,}\b|\b\d+[a-df-z]|[\d)]\)\(")
PROMPT = re.compile(r">>>|In ?\[\d+\]:|Traceback \(")
OUTPUT_FOLLOWS = re.compile(
    r"(?i)(?:the )?(?:output|out ?\[\d+\]|prints|输出|运行结果|ausgabe)(?: is)? ?[:：]$"
)
LOG_LINE = re.compile(r"(?:[A-Za-z_]{2,}[=:] ?[-+\d.e/%]++[ ,|]*+){2,}$")


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def unfenced_code(lines: Sequence[str]) -> list[bool]:
    """For each line, whether it is a statement, a body, a comment or the output of a program."""
    texts = [line.strip()[:MAX_LINE] for line in lines]
    code = [False] * len(lines)
    body_indent: int | None = None
    in_output = after_code = False
    for index, text in enumerate(texts):
        if not text:
            in_output = in_output and not code[index - 1] and bool(texts[index - 1])
            continue
        indent = indent_of(lines[index])
        if body_indent is not None and indent <= body_indent and text != "else:":
            body_indent = None
        if body_indent is None and HEADER.match(text):
            body_indent = indent
        in_output = (in_output and "\1" not in text and "\2" not in text) or bool(PROMPT.match(text))
        code[index] = (
            body_indent is not None
            or in_output
            or bool(STATEMENT.match(text) or (after_code and LOG_LINE.match(text)))
        )
        in_output = in_output or (after_code and bool(OUTPUT_FOLLOWS.match(text)))
        after_code = code[index]
    if any(code):
        _spread(code, texts)
    return code


def _spread(code: list[bool], texts: Sequence[str]) -> None:
    for order, step in ((range(1, len(code)), -1), (range(len(code) - 2, -1, -1), 1)):
        for index in order:
            if code[index + step] and not code[index] and COMPANION.fullmatch(texts[index]):
                code[index] = not NEVER_CODE.search(texts[index].partition("#")[0])
