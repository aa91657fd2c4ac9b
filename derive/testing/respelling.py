"""Notation that is borrowed from code, spelt as the reader takes it."""

from __future__ import annotations

import re
from collections.abc import Collection

from derive.testing.prose import MATHS, declared

_ANY_MATHS = re.compile(
    rf"{MATHS.pattern}|\.\. math::.*?(?:\S.*?(?:\n\s*\n|\Z))"
    r"|\\\[.+?\\\]|\\begin\{(?:align|equation).+?\\end\{(?:align|equation)",
    re.S,
)
_ITEM = r"(?:[\w\s+*-]|\\cdot|\\times)+"
_LIST = rf"{_ITEM}(?:,{_ITEM})*"
_APPLIED = re.compile(
    rf"(?<![\\A-Za-z_^])(?P<name>[A-Za-z])(?:\((?P<round>{_LIST})\)|\[(?P<square>{_LIST})\])"
)
_APPLIED_HEAD = re.compile(
    r"(?<![\\\w^])(?P<name>[A-Za-z]+|\\text\{\w+\})[(\[](?P<indices>[a-z](?:,\s*[a-z])*)[)\]](?=\s*=)"
)
_ROUND_INDICES = re.compile(rf"_\{{\(({_ITEM}(?:,{_ITEM})+)\)\}}")
_INNER_INDICES = re.compile(r"(_\{[^{}]*[a-z]_\{)([a-z](?:,\s*[a-z])+)(?=\})")
_DOUBLED = re.compile(r"(?:(?<=_\{)|(?<=,)) ?2([a-z])(?=\})")
_POSITION = re.compile(r"(?<![A-Za-z\\])(?<!rm\{)(?<!text\{)pos\b")
_NEAREST = re.compile(r"(?:\\left)?\\lfloor((?:(?!\\[lr]floor|\\lceil).)+?)(?:\\right)?\\rceil")
_DOTS = re.compile(r"(?<=\\\{\d) ?\.\.\.? ?(?=\w)")
_OPERATORS = {"var": "variance", "std": "deviation"}
_AXIS_ARGUMENT = re.compile(
    r"(?P<call>(?P<name>(?i:mean|var|std|sum|softmax|logsumexp|max|min))\}?(?:\\left)?\((?:[^(),]|\([^()]*\))+)"
    r",(?:\s|\\[ ,;])*(?:\\[a-z]+\{)?(?:dim|axis)\}?\s*=\s*(?P<axis>-?\d)"
)
_INDICATOR = re.compile(
    r"\\(?:mathbf|boldsymbol|bm)\{1\}_\{((?:[^{}]|\{[^{}]*\})*?(?:[<>=]|\\[lg]eq?\b|\\neq?\b)(?:[^{}]|\{[^{}]*\})*)\}"
)
_PART = r"\s*(?:\\[a-z]+\{?\s*)?[A-Za-z]\}?(?:_\w|_\{[^{}]+\})?\s*"
_JOINED = re.compile(rf"(?:\\left)?\[({_PART}(?:(?:[;,]|\\\||\\Vert|\\parallel){_PART})+)(?:\\right)?\]")


def respelt(text: str) -> str:
    r"""With `x_{b,t}` for `x[b,t]`, `x(b,t)` and `x_{(b,t)}`, and functions for `[x; h]` and `⌊x⌉`."""
    arrays, said = declared(text), list[str]()
    has_pairs = bool(re.search(r"2\s*[a-z]\s*[+-]\s*1\)?\}", text))

    def rewritten(maths: re.Match[str]) -> str:
        joined = _JOINED.sub(lambda found: _concatenation(found, arrays), maths[0])
        source = _APPLIED.sub(lambda found: _entry(found, arrays), joined)
        if source != joined:
            source = _APPLIED_HEAD.sub(_head, source)
        source = _NEAREST.sub(r"\\mathrm{round}(\1)", _ROUND_INDICES.sub(r"_{\1}", source))
        source = _AXIS_ARGUMENT.sub(
            lambda found: _without_axis(found, said), _DOTS.sub(r", \\dots, ", source)
        )
        source = _INDICATOR.sub(r"\\mathbb{1}[\1]", source)
        source = _INNER_INDICES.sub(lambda found: found[1] + re.sub(r"[,\s]", "", found[2]), source)
        source = _DOUBLED.sub(r"2\\cdot \1", source) if has_pairs else source  # it is one index, not two
        return _POSITION.sub(r"\\mathrm{pos}", source) if re.search(r"[{(]pos,", text) else source

    text = _ANY_MATHS.sub(rewritten, text)
    return "".join(said) + text


def _without_axis(found: re.Match[str], said: list[str]) -> str:
    """The axis of `mean(x, dim=0)` is said in words."""
    name = found["name"].lower()
    said.append(f"The {_OPERATORS.get(name, name)} is along axis {found['axis']}.\n\n")
    return found["call"]


def _concatenation(found: re.Match[str], arrays: Collection[str]) -> str:
    """A comma may also make an interval or a list of indices."""
    parts = [part.strip() for part in re.split(r";|,(?![^{]*\})|\\\||\\Vert|\\parallel", found[1])]
    is_set = bool(re.search(r"(?:\\in|∈)\s*$", found.string[: found.start()]))
    letters = {array.split("_")[0] for array in arrays}
    if is_set or not all(part.split("_")[0] in letters for part in parts):
        return found[0]
    return rf" \mathrm{{concat}}({', '.join(parts)})"


def _entry(found: re.Match[str], arrays: Collection[str]) -> str:
    """`W(x + b)` is a product, and `E[x]` a mean."""
    name, indices = found["name"], found["round"] or found["square"]
    letters = set(re.findall(r"[A-Za-z]+", re.sub(r"\\[a-z]+", " ", indices)))
    is_plain = name in arrays and letters.isdisjoint(arrays)
    if "," in indices:
        is_entry = is_plain or (bool(found["square"]) and name != "E")
    else:
        is_entry = is_plain and bool(letters) and letters <= set("ijklmnst") and "_" not in indices
    return f"{name}_{{{indices}}}" if is_entry else found[0]


def _head(found: re.Match[str]) -> str:
    name = found["name"]
    return (rf"\mathrm{{{name}}}" if name.isalpha() and len(name) > 1 else name) + f"_{{{found['indices']}}}"
