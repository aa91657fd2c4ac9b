r"""Names as the author wrote them: `y_i` for our `y_{#}`, and words for our `\mathrm{rows}_{A}`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable

from derive.notation.syntax import Node
from derive.notation.trees import descendants
from derive.reading.definitions import reached
from derive.reading.links import Link
from derive.reading.readings import Reading
from derive.reading.written.stems import stem_of
from derive.source import Span
from derive.terms.names import PLACE
from derive.terms.printer import latex
from derive.terms.walk import subterms

_BRACED = r"(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*"
_SIZE = re.compile(rf"\\mathrm\{{(rows|cols|len|count|size|eigenvectors|eigenvalues)\}}_\{{({_BRACED})\}}")
_END = re.compile(
    rf"((?:\\[A-Za-z]+(?:\{{{_BRACED}\}})?|\w)'*(?:_\{{[^{{}}]*\}})?)_\{{\\mathrm\{{(low|high)\}}\}}"
)
_INVENTED = re.compile(r"\\mathrm\{(weight|outcomes?)(\d+)\}")
_IN_WORDS = {
    "weight": "(weight {})",
    "outcome": "(outcome {})",
    "outcomes": "number of outcomes {}",
    "rows": "rows of {}",
    "cols": "columns of {}",
    "len": "length of {}",
    "count": "number of values of {}",
    "size": "size of {}",
    "eigenvectors": "eigenvectors of {}",
    "eigenvalues": "eigenvalues of {}",
    "low": "lower limit of {}",
    "high": "upper limit of {}",
}
_PLACE = re.compile(r"(?<!\\)#")


def spellings_in(nodes: Iterable[Node], written: Callable[[Span], str]) -> dict[str, str]:
    r"""From a stem such as `\mathbf{x}` to the author's LaTeX for it."""
    spellings: dict[str, str] = {}
    for whole in nodes:
        parts = list(descendants(whole))
        shared = Counter(node.span for node in parts)  # all that one macro stands for has its span
        for node in parts:
            if (stem := stem_of(node)) and stem not in spellings and shared[node.span] == 1:
                text = written(node.span)
                if text.count("{") == text.count("}") and not set(text) & set("_^\n") and text[:1] != "{":
                    spellings[stem] = text
    return spellings


def as_written(text: str, link: Link, reading: Reading | None) -> str:
    """A message about the link, with none of our own names in it."""
    if PLACE not in text and r"\mathrm{" not in text:
        return text

    def in_words(match: re.Match[str], role: str, owner: str) -> str:
        whose = f"array {owner}" if owner.isdigit() else owner
        return match[0] if match[0] in link.names else _IN_WORDS[role].format(whose)

    text = _SIZE.sub(lambda match: in_words(match, match[1], match[2]), text)
    text = _END.sub(lambda match: in_words(match, match[2], match[1]), text)
    text = _INVENTED.sub(lambda match: _IN_WORDS[match[1]].format(match[2]), text)
    read = (reading.claim.left, reading.claim.right) if reading else ()
    parts = (
        *subterms(link.both),
        *(part for part, _ in reached(link.facts.sure, link.both)),
        *subterms(*read),
    )
    first = {part.name: part for part in reversed(parts) if PLACE in part.name}
    for name in sorted(first, key=len, reverse=True):
        if name in text and name != PLACE:
            text = text.replace(name, latex(first[name]))
    return _PLACE.sub("i", text) if "`" not in text else text
