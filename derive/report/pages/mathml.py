"""LaTeX as MathML that is safe to put in a page."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from html import escape, unescape
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

# All else, such as a link or a style that the maths asks for, is dropped.
_ATTRIBUTES = frozenset(
    {"display", "mathvariant", "stretchy", "fence", "form", "accent", "displaystyle", "linethickness"}
    | {"columnalign", "lspace", "rspace", "width", "minsize", "maxsize", "movablelimits", "scriptlevel"}
)
SIGN_CLASS = "\ue002"  # with a number, the class that asks for the attributes of that sign
_TEXT = re.compile(r"(\\(?:text[a-z]*|mbox))\s*\{((?:[^{}$]*+\$[^$]*+\$)++[^{}$]*+)\}")
# What the converter does not know, in words that it does.
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in {
        r"(\\(?:begin|end))\s*\{(?:aligned|split)\}": r"\1{align*}",
        r"(\\(?:begin|end))\s*\{gathered\}": r"\1{matrix}",
        r"\\begin\s*\{alignat\*?\}\{\d+\}|\\begin\s*\{alignedat\}\{\d+\}": r"\\begin{align*}",
        r"\\end\s*\{align(?:ed)?at\*?\}": r"\\end{align*}",
        r"\\arg\s*(?:\\[,!;]\s*)?\\?(max|min)(?![A-Za-z])": r"\\operatorname{arg\\,\1}",
        r"\\operatorname\s*\*": r"\\operatorname",
        r"\\cr(?![A-Za-z])": r"\\\\",
        r"\\(?:nolimits|allowbreak|nobreak)(?![A-Za-z])": "",
    }.items()
]
_OPERATOR = re.compile(r"\\operatorname\{(?:[A-Za-z]|\\[,;! ]| )+\}")
_SPACE = "QQ"  # the converter keeps a name whole only if it is all letters
_BRACKETS = frozenset("()[]{}|‖")
_SCRIPTS = {"msub": 1, "msup": 1, "msubsup": 2}  # how many follow the base
_WITH_LIMITS = {"msub": "munder", "msubsup": "munderover"}
_TAKE_LIMITS = (
    "∑",
    "∏",
    "arg\u2009max",
    "arg\u2009min",
    "argmax",
    "argmin",
    "max",
    "min",
    "sup",
    "inf",
    "lim",
)


def mathml(
    latex: str,
    *,
    display: bool = False,
    large: bool = False,
    signs: Sequence[Mapping[str, str]] = (),
    plain: str = "",
) -> str:
    """`large` sets inline maths as a display is set. Maths that cannot be converted is shown as code.

    `signs` holds the attributes for each use of `SIGN_CLASS`, and `plain` is the formula without those.
    """
    source = _TEXT.sub(_maths_out_of_text, latex)
    for pattern, spelling in _RESPELLINGS:
        source = pattern.sub(spelling, source)
    source = _OPERATOR.sub(lambda name: re.sub(r"\\?[,;! ]+", _SPACE, name[0]), source)
    try:
        root = convert_to_element(source, display="block" if display else "inline")
    except Exception:  # the converter has an exception of its own for each way to be malformed
        anchors = "".join(sign_element(sign, "") for sign in signs)
        return f"{anchors}<code>{escape(plain or latex)}</code>"
    if large:
        root.set("displaystyle", "true")
    return _serialised(root, {f"{SIGN_CLASS}{number}": sign for number, sign in enumerate(signs)})


def _maths_out_of_text(found: re.Match[str]) -> str:
    parts = enumerate(found[2].split("$"))
    return (
        "{" + "".join(f"{{{part}}}" if k % 2 else f"{found[1]}{{{part}}}" for k, part in parts if part) + "}"
    )


def _text(element: Element) -> str:
    text = unescape(element.text or "")
    return text.replace(_SPACE, "\u2009") if element.tag == "mo" else text


def _written(attributes: Mapping[str, str]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value)


def sign_element(attributes: Mapping[str, str], inside: str) -> str:
    tag = "button" if attributes.get("popovertarget") else "span"
    return f"<{tag}{_written(attributes)}>{inside}</{tag}>"


def _serialised(element: Element, signs: Mapping[str, Mapping[str, str]]) -> str:
    sign = signs.get(element.get("class", ""), {})
    if sign.get("popovertarget"):  # MathML has no buttons, but its text may hold HTML
        return f"<mtext>{sign_element(sign, f'<math>{_serialised(element, {})}</math>')}</mtext>"
    tag, text = element.tag, _text(element)
    attributes = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    attributes |= sign
    if tag == "mo" and text in _BRACKETS and "fence" not in attributes:
        attributes.setdefault("stretchy", "false")
    if tag == "mo" and text in ("⊤", "∂", "∇", "/"):
        attributes |= {"lspace": "0", "rspace": "0"}
    if text == "~":  # the converter makes a letter of `\sim`
        tag, text = "mo", "∼"
    name = text.removeprefix("\\")  # an unknown command is set as its name
    if tag in ("mi", "mo") and len(text) > 1 and name.replace("\u2009", "").isalpha():
        tag, text = "mo", name
        attributes |= {"lspace": "0.17em", "rspace": "0.17em"}
    if tag in _WITH_LIMITS and len(element) and _text(element[0]) in _TAKE_LIMITS:
        tag = _WITH_LIMITS[tag]
        element[0].set("movablelimits", "true")
    if tag in _SCRIPTS and len(base := element[: -_SCRIPTS[tag]]) > 1:  # a matrix and its brackets
        element[: len(base)] = [row := Element("mrow")]
        row.extend(base)
    for pair in pairwise(element):
        if "mtable" in (pair[0].tag, pair[1].tag):  # the brackets of a matrix grow with it
            for child in pair:
                child.attrib |= {"fence": "true"} if _text(child) in _BRACKETS else {}
    inside = "".join(_serialised(child, signs) for child in element)
    return f"<{tag}{_written(attributes)}>{escape(text)}{inside}</{tag}>"
