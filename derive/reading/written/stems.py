"""The name of a letter or word, with its font and accents."""

from __future__ import annotations

from collections.abc import Container

from derive.notation import syntax as s
from derive.terms.names import GREEK as GREEK
from derive.terms.names import Name

_FONTS = {"bold": "mathbf", "script": "mathcal", "blackboard": "mathbb"}


def spelled(text: str, font: str = "") -> Name:
    if text in GREEK:
        return Name.of("\\" + text, _FONTS.get(font, ""))
    return Name.of(text, _FONTS.get(font, "mathrm" if len(text) > 1 else ""))


def stem_of(node: s.Node, twofold: Container[str] = ()) -> Name | None:
    r"""`\varphi` is `\phi` and `\vec{x}` is `\mathbf{x}`, unless that stem is among the `twofold`."""
    if isinstance(node, s.Name):
        stem = spelled(node.text, node.font)
        if not node.variant or stem not in twofold:
            return stem
        return stem.but(letter=rf"\var{node.text}") if node.variant == "var" else stem.but(font=node.variant)
    if isinstance(node, s.Accented) and (inner := stem_of(node.base, twofold)):
        return inner.but(accents=(node.accent, *inner.accents))
    return None
