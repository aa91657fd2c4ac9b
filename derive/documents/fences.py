"""Fences, directives and roles, which Markdown's dialects and reStructuredText share."""

from __future__ import annotations

import re

from derive.documents.delimiters import Delimiters
from derive.documents.draft import BLOCK, HIDDEN, Draft
from derive.documents.model import Gap
from derive.documents.scanning import skip
from derive.source import Text

FENCE = r"^[ \t>]*+(?:(?:[-*+]|\d+\.) +)?(?P<fence>`{3,}+|~{3,}+|:{3,}+)(?P<info>[^`\n]*+)$"
MATHS_FENCE = re.compile(r"math|\{math\}(.*)|\{=(?:la)?tex\}", re.I)
STATEMENT = re.compile(
    r"(?:prf:)?(theorem|lemma|proof|corollary|proposition|definition|example|remark|exercise|solution|note|tip"
    r"|problem|conjecture|assumption|hint|important|warning|caution|attention|admonition"
    r"|margin|sidebar|dropdown|seealso)\b"
)
# Pandoc names a div by a class, and Quarto by the start of its identifier.
DIV_NAME = re.compile(rf"(?:^|[{{ ]\.(?:callout-)?){STATEMENT.pattern}|#([a-z]{{3}})-")
QUARTO_NAMES = {
    "thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition", "cnj": "conjecture",
    "def": "definition", "exm": "example", "exr": "exercise", "sol": "solution", "rem": "remark",
}  # fmt: skip
OPTIONS = re.compile(r"\n---\n(?:\w+:.*\n)+---|(?:\n[ \t>]*:[\w-]+:(?!`).*)*")
LABEL_OPTION = re.compile(r"\b(?:label|name):[ \t]*(\S+)")
REFERENCE_ROLES = ("eq", "eqref", "math:numref")
SCRIPT_ROLES = {"sup": "^", "superscript": "^", "sub": "_", "subscript": "_"}


def label_in(draft: Draft, start: int, end: int) -> Text | None:
    named = LABEL_OPTION.search(draft.chars, start, end)
    return draft.text[slice(*named.span(1))] if named else None


def take_role(delimiters: Delimiters, role: re.Match[str], name: str) -> None:
    draft, content = delimiters.draft, slice(*role.span("content"))
    if name == "math":
        delimiters.place(*role.span(), content, display=False)
    elif name in REFERENCE_ROLES:
        draft.replace(*role.span(), rf"\eqref{{{role['content']}}}")
    elif name in SCRIPT_ROLES:
        draft.put_script(role, "content", SCRIPT_ROLES[name])
    elif name.endswith(("label", "_tab")) or name.startswith("cite"):
        draft.hide(*role.span())
    else:
        draft.put_code(*role.span(), content)


def _div_title(info: str) -> str:
    named = DIV_NAME.search(info)
    return (named[1] or QUARTO_NAMES.get(named[2], "")) if named else ""


def _note_div(draft: Draft, fence: re.Match[str], title: str) -> None:
    """A row of colons with nothing after it closes the innermost div."""
    if fence["info"].strip():
        draft.open_divs.append((title, fence.start("fence")))
    elif draft.open_divs:
        draft.note_block(*draft.open_divs.pop(), fence.end())


def take_fence(delimiters: Delimiters, opener: re.Match[str], *, must_close: bool = False) -> int:
    """Read a fence as maths, as prose or as code to skip. Returns where to go on."""
    draft, fence, info = delimiters.draft, opener["fence"], opener["info"].strip()
    start, body_start = opener.start("fence"), skip(OPTIONS, draft.chars, opener.end())
    if draft.view(start, start + 1) == HIDDEN:  # it closes a directive that holds prose
        return opener.end()
    closer = delimiters.ahead.find(rf"^[ \t>]*+{fence[0]}{{{len(fence)},}}+[ \t]*$", opener.end())
    is_maths, statement = MATHS_FENCE.fullmatch(info), info.startswith("{") and STATEMENT.match(info, 1)
    if statement or (fence[0] == ":" and not is_maths):
        title = statement[1] if statement else _div_title(info)
        if fence[0] == ":":
            _note_div(draft, opener, title)
        elif closer:
            draft.hide(*closer.span())
            draft.note_block(title, start, closer.end())
        words = Text.standing_for(title and f"{title.title()}:", draft.text.span(start, body_start))
        draft.put(start, body_start, Gap.PARAGRAPH, words, mark=BLOCK)
        return body_start
    if closer is None and must_close:
        return opener.end()
    body_end, end = closer.span() if closer else (len(draft.chars),) * 2
    if not is_maths:
        draft.put(start, end, Gap.PARAGRAPH, mark=BLOCK)
        return end
    label = label_in(draft, opener.end(), body_start)
    if (is_maths[1] or "").strip() and body_start == opener.end():
        body_start = draft.chars.index("}", start) + 1
    return delimiters.place(start, end, slice(body_start, body_end), display=True, label=label)
