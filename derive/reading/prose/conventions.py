"""How the formulas are to be taken: the base of `log`, the layout, the norm, and the customs.

A custom, such as σ for the sigmoid, is set aside once words give its symbol any meaning but the usual one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from derive.notation import syntax as s
from derive.notation.trees import factors_of
from derive.reading.facts import Convention, Extent, Remark, Said, Topic, Withdrawn
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence, Statement
from derive.reading.prose.wording import DOMAINS, PAUSE, SHAPES, Wording
from derive.reading.written.nodes import bracket_of
from derive.reading.written.stems import stem_of
from derive.terms.build import INFINITY, ONE, TWO, E, num

_BASES = {"base-e": E, "base-2": TWO, "base-10": num(10)}
_UNITS = {"unit-e": E, "unit-2": TWO}
_NORMS = {"norm-1": ONE, "norm-2": TWO, "norm-max": INFINITY}
_LAYOUTS = {"numerator": "numerator", "denominator": "denominator"}
# Each is named by the `key_of` the terms that rely on it, and has the cue of its usual meaning.
_FUNCTIONS = {r"\sigma": (r"\sigma(#)", "usual-sigma"), r"\Phi": ("normcdf", "usual-phi")}
_BRACKETS = {"‖": ("norm", "usual-norm"), "⟨": ("inner", "usual-inner")}
_ENDED_BY = {
    "degrees": ("sin", "cos", "tan"),
    "any-norm": ("norm",),
    "any-inner": ("inner",),
    "other-phi": ("normcdf",),
}  # with no symbol
MAX_NAMING_WORDS = 4  # before a symbol, as in "the weighted sample mean"


def conventions_in(sentence: Sentence) -> Iterator[Said]:
    wording = Wording(sentence.text)
    yield from _convention("log_base", _BASES, wording, Extent.DOCUMENT)
    yield from _base_of_unit(sentence)
    yield from _convention("layout", _LAYOUTS, wording, Extent.DOCUMENT)
    yield from _convention("is_backward", {"backward": True}, wording, Extent.SECTION)
    for cue, keys in _ENDED_BY.items():
        if cues.has(cue, sentence.text):
            yield from (Said(Remark(key, Topic.OTHER_MEANING)) for key in keys)
    if any(map(_custom_of, sentence.chains)) or any(f"{name}:" in sentence.text for name in _FUNCTIONS):
        for statement in sentence.statements():
            yield from _custom(statement, wording)


def _base_of_unit(sentence: Sentence) -> Iterator[Said]:
    """A sentence whose every result is followed by "bits" has its logarithms to base 2."""
    if not cues.find(tuple(_UNITS), sentence.text):
        return
    results = [one.after for one in sentence.statements() if one.chain.signs]
    for cue, base in _UNITS.items():
        if results and all(cues.at(cue, after, 0) for after in results):
            yield Said(Convention("log_base", base), Extent.SENTENCE)


def _custom(statement: Statement, wording: Wording) -> Iterator[Said]:
    label = statement.before.rstrip().rpartition(" ")[2]  # the "σ:" of `σ: R → R` stays a word
    if not (custom := _custom_of(statement.chain) or _FUNCTIONS.get(label.removesuffix(":"))):
        return
    key, usual = custom
    remark, name = Remark(key, Topic.OTHER_MEANING), _name_given(statement)
    norms = list(_convention("norm", _NORMS, wording, Extent.SECTION)) if key == "norm" else []
    described = statement.before + name if cues.has("corresponding", name) else name
    if norms or (cues.has(usual, described) and not (statement.is_doubted or cues.find(("not", "or"), name))):
        yield from (*norms, Said(Withdrawn(remark)))
    # The σ that is a standard deviation is not the function.
    elif name and not (custom in _FUNCTIONS.values() and cues.find((*DOMAINS, *SHAPES), name)):
        yield Said(remark, Extent.PARAGRAPH if statement.extent is Extent.SENTENCE else statement.extent)


def _convention(name: str, values: Mapping[str, Any], wording: Wording, usual: Extent) -> Iterator[Said]:
    """A sentence that names two values compares them, and chooses neither."""
    named = [(cue, found) for cue in values if (found := cues.first(cue, wording.text))]
    stated = [(cue, found) for cue, found in named if not wording.doubts(*found.span())]
    if len(stated) == 1:
        cue, found = stated[0]
        is_local = cues.first("suppose", wording.text, 0, found.start())
        yield Said(Convention(name, values[cue]), Extent.PARAGRAPH if is_local else usual)


def _custom_of(chain: s.Chain) -> tuple[str, str] | None:
    """Of a formula that only shows its symbol: `σ`, `σ(z)` or `‖·‖`."""
    if chain.signs or chain.members[0] is None:
        return None
    first, *rest = factors_of(chain.members[0])
    if isinstance(first, s.Bracket):
        return None if rest else _BRACKETS.get(first.opener)
    stem = stem_of(first) or ""
    if stem.startswith(r"\bar{") and not rest:
        return stem, "usual-bar"
    return _FUNCTIONS.get(stem) if not rest[1:] and all(map(bracket_of, rest)) else None


def _name_given(statement: Statement) -> str:
    """The noun phrase in "σ is the …", "write ‖x‖ for the …" or "the median x̄"."""
    after = re.split("[,，;；。]", statement.after.lstrip(" ,"))[0]
    if verb := cues.at("names", after, 0):
        return after[verb.end() :]
    if cues.at("apposition", after, 0) and not cues.has("is", after):
        return after
    before = PAUSE.split(statement.before)[-1].removesuffix(cues.FORMULA)
    starts = cues.find("determiner", before)
    name = before[starts[-1].start() :] if starts else ""
    is_noun = not cues.find(("clause", "is", "and", "preposition"), name) and cues.FORMULA not in name
    # "The objective ‖w‖" says what it is for, and not which norm it is.
    is_noun &= not isinstance(statement.chain.members[0], s.Bracket) or cues.has("norm-or-product", name)
    return name if is_noun and 1 < len(name.split()) <= MAX_NAMING_WORDS else ""
