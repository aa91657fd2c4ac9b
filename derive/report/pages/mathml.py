"""LaTeX as MathML that is safe to put in a page."""

from __future__ import annotations

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

# All else, such as a link or a style that the maths asks for, is dropped.
_ATTRIBUTES = frozenset(
    {"display", "mathvariant", "stretchy", "fence", "form", "accent", "displaystyle", "linethickness"}
    | {"columnalign", "lspace", "rspace", "width", "minsize", "maxsize", "movablelimits", "scriptlevel"}
)
_UNSHOWN = re.compile(r"\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag)\b|\\(?:begin|end)\{equation\*?\}")
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|align|split|gathered|gather|eqnarray|multline)\*?\}")
_BRACKETS = frozenset("()[]{}|‖")


def mathml(latex: str, *, display: bool = False, large: bool = False) -> str:
    """Maths that cannot be converted is shown as code. `large` sets inline maths as a display is set."""
    source = _ALIGNED.sub(r"\1{align*}", _UNSHOWN.sub("", latex))
    try:
        root = convert_to_element(source, display="block" if display else "inline")
    except Exception:  # the converter has an exception of its own for each way to be malformed
        return f"<code>{escape(latex)}</code>"
    if large:
        root.set("displaystyle", "true")
    return _serialised(root)


def _serialised(element: Element) -> str:
    text = unescape(element.text or "")
    attributes = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    if element.tag == "mo" and text in _BRACKETS and "fence" not in attributes:
        attributes.setdefault("stretchy", "false")
    if element.tag == "mo" and text in ("⊤", "∂", "∇"):
        attributes |= {"lspace": "0", "rspace": "0"}
    if text == "~":  # the converter makes a letter of `\sim`
        return "<mo>∼</mo>"
    if element.tag == "mi" and len(text) > 1 and text.isalpha():  # a function's name
        return f'<mo lspace="0.17em" rspace="0.17em">{escape(text)}</mo>'
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f"<{element.tag}{written}>{escape(text)}{''.join(map(_serialised, element))}</{element.tag}>"
