"""Notation that is borrowed from code, spelt as the reader takes it."""

from __future__ import annotations

import re
from collections.abc import Collection

from derive.testing.indexing import AMONG, closing, index_letters, split, with_lookups, with_modulo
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
_DOUBLED = re.compile(r"(?:(?<=_\{)|(?<=,)) ?2([a-z])(?=\})")
_POSITION = re.compile(r"(?<![A-Za-z\\])(?<!rm\{)(?<!text\{)pos\b")
_NEAREST = re.compile(r"(?:\\left)?\\lfloor((?:(?!\\[lr]floor|\\lceil).)+?)(?:\\right)?\\rceil")
_SIZED_SLICE = re.compile(r"\\left\[([^\[\]]*:[^\[\]]*)\\right\]")
_DOTS = re.compile(r"(?<=\\\{\d) ?\.\.\.? ?(?=\w)")
_OPERATORS = {"var": "variance", "std": "deviation"}
_AXIS_ARGUMENT = re.compile(
    r"(?P<call>(?P<name>(?i:mean|var|std|sum|prod|softmax|logsumexp|max|min|sort|median|flip))"
    r"\}?(?:\\left)?\((?:[^(),]|\([^()]*\))+)"
    r",(?:\s|\\[ ,;])*(?:\\[a-z]+\{)?(?:dim|axis)\}?\s*=\s*(?P<axis>-?\d)"
)
_INDICATOR = re.compile(
    r"\\(?:mathbf|boldsymbol|bm)\{1\}_\{((?:[^{}]|\{[^{}]*\})*?(?:[<>=]|\\[lg]eq?\b|\\neq?\b)(?:[^{}]|\{[^{}]*\})*)\}"
)
_PARITY = re.compile(
    r"(?P<index>\b[a-z])(?:\s|\\[ ,;])*\\text\{\s*(?:is )?(?P<parity>even|odd)\s*\}"
    r"|\\text\{\s*(?:if |for )?(?P<before>even|odd)\s*\}\s*(?P<after>[a-z])\b"
)
_COUNT = re.compile(r"(?:\||\\#)\\\{\s*([a-z])\s*(?::|\\mid)((?:[^{}]|\{[^{}]*\})+?)\\\}\|?")
_WORDED_TEST = re.compile(r"\\text\{\s*if ([\w .+-]+[<>=]=?[\w .+-]+)\}")
_PAIRS = re.compile(r"\\sum_\{\s*(\d)\s*\\leq?\s*([a-z])\s*<\s*([a-z])\s*\\leq?\s*([^{}]+)\}")
_FILTERED = re.compile(r"\\(sum|max|min)_\{\s*([a-z])\s*(?:\\,)?(?::|\\mid|\|)((?:[^{}]|\{[^{}]*\})+)\}")
_LISTED = re.compile(r"(?<=[(\[{])\s*([A-Za-z])_(\d)(?:,\s*\1_\d)*,\s*\\[lc]?dots,\s*\1_(\w|\{[^{}]+\})")
_RANKED = re.compile(r"([A-Za-z])_\{\(([^()]+)\)\}")
_RANKING = re.compile(r"\$[A-Za-z]_\{\(1\)\}\s*\\(?:l|(g))eq?[^$]*dots[^$]*\$")
_RANK_WORDS = re.compile(r"\b(?:(th largest|descending|decreasing)|th smallest|ascending|increasing order)\b")
_PART = r"\s*(?:\\[a-z]+\{?\s*)?[A-Za-z]\}?(?:_\w|_\{[^{}]+\})?\s*"
_JOINED = re.compile(rf"(?:\\left)?\[({_PART}(?:(?:[;,]|\\\||\\Vert|\\parallel){_PART})+)(?:\\right)?\]")


def respelt(text: str, inline: str) -> str:
    r"""With `x_{b,t}` for `x[b,t]`, `x(b,t)` and `x_{(b,t)}`, and functions for `[x; h]` and `⌊x⌉`."""
    arrays, said = declared(text), list[str]()
    has_pairs = bool(re.search(r"2\s*[a-z]\s*[+-]\s*1\)?\}", text))
    formulas = " ".join(found[0] for found in _ANY_MATHS.finditer(text))
    ranking = _RANKING.search(text) or _RANK_WORDS.search(text)

    def ranked(found: re.Match[str]) -> str:
        """`x_{(i)}` after `x_{(1)} ≤ … ≤ x_{(n)}`."""
        sign = "-" if ranking and ranking[1] else ""
        return rf"({sign}\mathrm{{sort}}({sign}{found[1]}))_{{{found[2]}}}"

    def rewritten(maths: re.Match[str]) -> str:
        source = _COUNT.sub(
            r"\\sum_{\1} \\mathbb{1}[\2]", _PARITY.sub(_parity, _SIZED_SLICE.sub(r"[\1]", maths[0]))
        )
        source = _WORDED_TEST.sub(_as_maths, source).replace("==", "=")
        source = _with_indicators(_FILTERED.sub(_filtered, source))
        source = _PAIRS.sub(r"\\sum_{\2=\1}^{\4} \\sum_{\3=\2+1}^{\4}", source)
        source = _RANKED.sub(ranked, source) if ranking else source
        if re.search(r"max|min|logsumexp|median", source):
            source = _LISTED.sub(r"\1_{\2:\3}", source)
        source = with_lookups(with_modulo(source), formulas)
        joined = _with_joins(_JOINED.sub(lambda found: _concatenation(found, arrays), source), arrays)
        source = _APPLIED.sub(lambda found: _entry(found, arrays), joined)
        if source != joined:
            source = _APPLIED_HEAD.sub(_head, source)
        source = _NEAREST.sub(r"\\mathrm{round}(\1)", _ROUND_INDICES.sub(r"_{\1}", source))
        source = _AXIS_ARGUMENT.sub(
            lambda found: _without_axis(found, said), _DOTS.sub(r", \\dots, ", source)
        )
        source = _INDICATOR.sub(r"\\mathbb{1}[\1]", source)
        source = _DOUBLED.sub(r"2\\cdot \1", source) if has_pairs else source  # it is one index, not two
        return _POSITION.sub(r"\\mathrm{pos}", source) if re.search(r"[{(]pos,", text) else source

    text = _ANY_MATHS.sub(rewritten, _RANKING.sub("they", text))
    if letters := index_letters(text):
        said.append(inline.format(rf"\sum_{{{','.join(letters)}}} 0") + ".\n\n")
    return "".join(said) + text


def is_preamble(maths: str) -> bool:
    """The sum that only shows the reader which letters are indices."""
    return bool(re.fullmatch(r"\\sum_\{[a-z,]+\} 0", maths))


def _filtered(found: re.Match[str]) -> str:
    """A sum or an extreme over the indices that meet a condition."""
    fold, index, test = found.groups()
    factor = rf"\mathbb{{1}}[{test}]"
    return (
        rf"\{fold}_{{{index}}} " + (factor if fold == "sum" else rf"\mathrm{{{AMONG}}}({factor}) \cdot") + " "
    )


def _as_maths(test: re.Match[str]) -> str:
    signs = test[1].replace("<=", "≤").replace(">=", "≥")
    return r"\text{if } " + re.sub(r"[A-Za-z]{2,}", r"\\text{\g<0>}", signs)


def _parity(found: re.Match[str]) -> str:
    remainder = int("odd" in (found["parity"], found["before"]))
    return rf"\mathrm{{mod}}({found['index'] or found['after']}, 2) = {remainder}"


def _with_indicators(maths: str) -> str:
    """That of several conditions is the product of theirs."""
    for start in reversed(list(re.finditer(r"\\math(?:bb|bf)\{[1I]\}(?:\\left)?[\[(]", maths))):
        end = closing(maths, start.end())
        inside = re.sub(r"\\(?:wedge|land)\b|\\text\{\s*and\s*\}", ",", maths[start.end() : end])
        parts = split(inside.removesuffix(r"\right"), ",") if end > 0 else []
        if len(parts) > 1 and all(re.search(r"[<>=]|\\[lgn]eq?\b", part) for part in parts):
            factors = " ".join(rf"\mathbb{{1}}[{part}]" for part in parts)
            maths = f"{maths[: start.start()]}{{{factors}}}{maths[end + 1 :]}"
    return maths


def _with_joins(maths: str, arrays: Collection[str]) -> str:
    """Semicolons join any expressions of arrays."""
    for bracket in reversed(list(re.finditer(r"(?:\\left)?\[", maths))):
        end = closing(maths, bracket.end())
        parts = split(maths[bracket.end() : end].removesuffix(r"\right"), ";") if end > 0 else []
        letters = (re.findall(r"\\[A-Za-z]+|[A-Za-z]", part) for part in parts)
        if len(parts) > 1 and all(set(own).intersection(arrays) for own in letters):
            maths = rf"{maths[: bracket.start()]} \mathrm{{concat}}({', '.join(parts)}){maths[end + 1 :]}"
    return maths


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
