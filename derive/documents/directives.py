"""Fences, directives and roles, which Markdown's dialects and reStructuredText share."""

from __future__ import annotations

import re

from derive.documents.delimiters import Delimiters
from derive.documents.draft import BLOCK, Draft
from derive.documents.model import Gap
from derive.documents.scanning import skip
from derive.source import Text

FENCE = r"^[ \t>]*+(?:(?:[-*+]|\d+\.) +)?(?P<fence>`{3,}+)(?P<info>[^`\n]*+)$"
MATHS_FENCE = re.compile(r"math|\{math\}(.*)|\{=(?:la)?tex\}", re.I)
DIRECTIVE = re.compile(r"\{([=\w:-]++)(?:[ ,][^{}]*+)?\}")
NOT_PROSE = re.compile(
    r"code(?:-block|-cell)?|sourcecode|doctest|test\w+|i?python3?|jupyter-\w+|plot|raw(?:-cell)?"
    r"|(?:literal)?include|image|toctree|contents|index|meta|graphviz|mermaid|tikz|highlight|auto\w+"
    r"|(?:current)?module|eval-rst|bibliography|\|.*"
)
CONTAINER = re.compile(
    r"prf:\w+|figure(?:-md)?|(?:list-)?table|tab(?:s|bed|-set|-item)?|card|grid(?:-item(?:-card)?)?|panels|div"
    r"|container|topic|toggle|only|epigraph|pull-quote|highlights|glossary|aside|version\w+|deprecated"
    r"|block2?|asis|=html"
)
STATEMENT = re.compile(
    r"(?:prf:)?(theorem|lemma|proof|corollary|proposition|definition|example|remark|exercise|solution|note|tip"
    r"|problem|conjecture|assumption|hint|important|warning|caution|attention|admonition"
    r"|danger|error|margin|sidebar|dropdown|seealso)\b"
)
# Pandoc names a div by a class, and Quarto by the start of its identifier.
DIV_NAME = re.compile(rf"(?:^\{{?|[{{ ]\.(?:callout-)?){STATEMENT.pattern}|#([a-z]{{3}})-")
OWN_TITLE = re.compile(r'(?:\{\w+\} +|[\w -]+")(theorem|lemma|proof|example|exercise|solution)\b')
QUARTO_NAMES = {
    "thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition", "cnj": "conjecture",
    "def": "definition", "exm": "example", "exr": "exercise", "sol": "solution", "rem": "remark",
}  # fmt: skip
OPTIONS = re.compile(r"\n\s*+---[ \t]*\n *[\w-]+:(?:.*\n){1,20}? *---|(?:\n[ \t>]*:[\w-]+:(?!`).*)*")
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


def holds_prose(marker: str, info: str) -> bool:
    """Colons hold prose unless they name code. Backticks hold code, as in `{r}`, unless they name prose."""
    named = DIRECTIVE.match(info)
    if marker[0] == ":":
        return bool(info) and not (MATHS_FENCE.fullmatch(info) or (named and NOT_PROSE.fullmatch(named[1])))
    if info.startswith("ad-"):  # Obsidian's admonitions
        return True
    return bool(named and (STATEMENT.match(named[1]) or CONTAINER.fullmatch(named[1])))


def title_of(info: str) -> str:
    """The kind of statement that a directive or a div makes, if any. A tip titled "Proof" is a proof."""
    named = OWN_TITLE.match(info.lower()) or DIV_NAME.search(info.lower())
    return (named[1] or QUARTO_NAMES.get(named[2], "")) if named else ""


def put_fence(delimiters: Delimiters, info: str, start: int, body: slice, end: int) -> int:
    """Read a fence as maths, or skip it as code. `body` starts at the end of the first line."""
    draft, is_maths = delimiters.draft, MATHS_FENCE.fullmatch(info)
    if not is_maths:
        draft.put(start, end, Gap.PARAGRAPH, mark=BLOCK)
        return end
    body_start = min(skip(OPTIONS, draft.chars, body.start), body.stop)
    label = label_in(draft, body.start, body_start)
    if (is_maths[1] or "").strip() and body_start == body.start:
        body_start = draft.chars.index("}", start) + 1
    return delimiters.place(start, end, slice(body_start, body.stop), display=True, label=label)


def take_borrowed_fence(delimiters: Delimiters, opener: re.Match[str]) -> int:
    """In a format that has no fences of its own, one counts only if it is closed. Returns where to go on."""
    closer = delimiters.ahead.find(rf"^[ \t>]*+{opener['fence']}`*+[ \t]*$", opener.end())
    if closer is None:
        return opener.end()
    body = slice(opener.end(), closer.start())
    return put_fence(delimiters, opener["info"].strip(), opener.start("fence"), body, closer.end())
