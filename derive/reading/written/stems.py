"""The canonical LaTeX of a letter or word, with its font and accents."""

from __future__ import annotations

from derive.notation import syntax as s

_SMALL = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega varphi vartheta varrho ell hbar"
)
GREEK = frozenset([*_SMALL.split(), *_SMALL.title().split()])
_FONTS = {"bold": r"\mathbf", "script": r"\mathcal", "blackboard": r"\mathbb"}


def spelled(text: str, font: str = "") -> str:
    if text in GREEK:
        text = "\\" + text
    elif len(text) > 1 and font not in _FONTS:
        return rf"\mathrm{{{text}}}"
    return f"{_FONTS[font]}{{{text}}}" if font in _FONTS else text


def stem_of(node: s.Node) -> str | None:
    if isinstance(node, s.Name):
        return spelled(node.text, node.font)
    if isinstance(node, s.Accented) and (inner := stem_of(node.base)):
        return f"\\{node.accent}{{{inner}}}"
    return None
