"""How a whole document uses its letters: the evidence for every choice between two readings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from derive.notation import syntax as s
from derive.notation.trees import core, descendants, factors_of, listed, word_of
from derive.reading.written.axes import axis_letters, small_letters
from derive.reading.written.nodes import bracket_of, is_letter
from derive.reading.written.stems import spelled, stem_of
from derive.terms.names import Name

BIG_OPERATORS = frozenset({"sum", "prod", "max", "min"})
USUAL_INDICES = frozenset("ijklmnt")
_SPOKEN = re.compile(r"[aeiou]", re.IGNORECASE)
_DOUBLED = re.compile(r"[A-Za-z]+([a-z])\1")  # as in `Err(f)`, where nobody means r²
_ALPHABET = "abcdefghijklmnopqrstuvwxyz"


@dataclass
class Lexicon:
    """Sets of stems. It is filled once, before the document is read."""

    letters: set[str] = field(default_factory=set)  # stand alone somewhere
    words: set[str] = field(default_factory=set)  # runs of letters that are one name
    indices: set[str] = field(default_factory=lambda: set(USUAL_INDICES))
    bound: set[str] = field(default_factory=set)  # a sum or an optimum runs over them
    sets: set[str] = field(default_factory=set)  # a sum runs over their members
    spaces: set[str] = field(default_factory=lambda: {"H", r"\mathcal{H}"})  # label an inner product
    axes: set[str] = field(default_factory=set)  # are indices of a declared array
    applied: set[str] = field(default_factory=set)  # stand before a bracket that holds plain arguments
    sequences: set[str] = field(default_factory=set)  # stand before an index in square brackets, as in x[n]
    bracketing: set[str] = field(default_factory=set)  # "[" or "{", if a formula is one letter in them
    valued: set[str] = field(default_factory=set)  # stand as a factor, a term or a base
    typed: set[str] = field(default_factory=set)  # of typed maths, which prose may name bare
    iterates: set[str] = field(default_factory=set)  # have a step as their superscript, as in θ^{k+1}
    started: set[str] = field(default_factory=set)  # stand alone with a superscript 0 before a sign
    versioned: set[str] = field(default_factory=set)  # have a subscript and a superscript 0, as in Y_i^0
    numbered: set[str] = field(default_factory=set)  # have a subscript and a superscript 1, as in q_r^1
    superscripted: set[str] = field(default_factory=set)  # are declared with a label above, as in `W^Q ∈`
    quantities: set[str] = field(default_factory=set)  # are a whole side, or recur within one chain
    twofold: set[str] = field(default_factory=set)  # are two names in two styles, as φ and ϕ may be

    def is_placeholder(self, name: Name) -> bool:
        r"""Whether a word only describes a part, as `\text{a number}` does, or names a segment."""
        return name.is_word and name.stem not in self.quantities

    def is_indices(self, text: str) -> bool:
        """Whether a run of letters in a subscript is an index for each."""
        letters = set(text)
        is_of_array = len(letters) == len(text) and len(letters & self.axes) > 1
        return letters <= self.indices and (len(text) < 4 or text in "ijklmn" or is_of_array)

    def is_word(self, text: str, *, typed: bool, applied: bool = False) -> bool:
        """Whether a run of letters is one name, as `SE` and `late` are, and `wx` is not."""
        if text in self.words or (applied and (text == "Pr" or _DOUBLED.match(text))):
            return True
        if set(text) <= self.letters and not (len(text) > 3 and _SPOKEN.search(text)):
            return False
        if text.isupper():
            return text.lower() not in _ALPHABET or not set(text) & self.letters
        if not typed and not text[1:].islower():
            return applied and len(text) > 2
        spoken = bool(_SPOKEN.search(text)) and text not in _ALPHABET
        return len(text) > (2 if typed or applied else 3) and (spoken or applied)


def survey(chains: Iterable[s.Chain]) -> Lexicon:
    lexicon = Lexicon()
    chains = list(chains)
    for chain in chains:
        for member in filter(None, chain.members):
            nodes = list(descendants(member))
            marks = {
                id(node.sup) for node in nodes if isinstance(node, s.Scripted) and is_letter(node.sup, "T")
            }
            for node in nodes:
                if id(node) not in marks:
                    _note(lexicon, node)
                if chain.typed and isinstance(node, s.Name):
                    lexicon.typed.update((node.text, *(node.text if len(node.text) < 3 else "")))
    lexicon.axes = axis_letters(chains, lexicon.indices, lexicon.bound)
    lexicon.indices |= lexicon.axes
    names = Counter(word for chain in chains for word in _upright_words(chain))
    lexicon.quantities.update(word for word, count in names.items() if count > 1)
    for chain in chains:
        _note_defined_word(lexicon, chain)
        _note_iterates(lexicon, chain)
        _note_names(lexicon, chain)
        match chain.members:
            case [s.Bracket(opener="[" | "{" as opener, inside=s.Name(text=letter))] if letter in "xyt":
                lexicon.bracketing.add(opener)
        if chain.signs and chain.signs[0].text == "∈":
            lexicon.superscripted.update(_labelled_above(listed(chain.members[0]), chain.members[-1]))
            subjects = [
                item for item in listed(chain.members[0]) if isinstance(item, s.Name) and item.splittable
            ]
            lexicon.words.update(item.text for item in subjects if item.text.isupper() and len(subjects) > 1)
    _note_styles(lexicon, (core(chain.members[0]) for chain in chains if chain.signs and chain.members[0]))
    return lexicon


def _labelled_above(nodes: Iterable[s.Node], space: s.Node | None) -> list[str]:
    """A capital is a label. So are small letters that tell arrays apart, as in `p^w, p^l ∈ R^B`."""
    marked = [
        (stem, node.sup.text)
        for node in nodes
        if isinstance(node, s.Scripted) and isinstance(node.sup, s.Name) and not is_letter(node.sup, "T")
        for stem in _names(node.base)
    ]
    stems = [stem for stem, _ in marked] if isinstance(space, s.Scripted) and space.sup else []
    return [f"{stem}^{mark}" for stem, mark in marked if mark.isupper() or stems.count(stem) > 1]


def _upright_words(chain: s.Chain) -> set[str]:
    """Single words that are set as names. One that recurs in another formula describes nothing."""
    nodes = (node for member in chain.members if member for node in descendants(member))
    return {spelled(n.text) for n in nodes if _is_upright(n) and isinstance(n, s.Name) and n.text.isalnum()}


def _note_styles(lexicon: Lexicon, nodes: Iterable[s.Node]) -> None:
    """Authors mix styles by accident. They mean two things if one chain has both, or each heads a chain."""
    styles: dict[str, str] = {}
    for node in nodes:
        if (
            isinstance(node, s.Name)
            and styles.setdefault(stem := spelled(node.text, node.font), node.variant) != node.variant
        ):
            lexicon.twofold.add(stem)


def _note(lexicon: Lexicon, node: s.Node) -> None:
    match node:
        case s.Name(text=text) if len(text) == 1:
            lexicon.letters.add(text)
        case s.Name(font="glossary" | "unit"):
            lexicon.quantities.add(spelled(node.text))
        case s.Name(font="upright"):
            lexicon.words.add(node.text)
        case s.Scripted(base=s.Word(text=word)) if word in BIG_OPERATORS:
            last = node.sup.terms[0] if isinstance(node.sup, s.Signed) else node.sup  # as in T - 1
            lexicon.indices.update(_bound_in(node.sub), _names(last))
            lexicon.bound.update(_bound_in(node.sub))
            if isinstance(node.sub, s.Related) and node.sub.signs == ("∈",):
                lexicon.sets.update(_names(core(node.sub.members[1])))
        case s.Scripted(base=s.Bracket(opener="⟨"), sub=label) if label:
            lexicon.spaces.update(_names(label))
        case s.Scripted(base=s.Word(text="argmax" | "argmin")):
            lexicon.bound.update(_bound_in(node.sub))
        case s.Scripted(base=s.Name(text=text, splittable=True), sup=mark) if word_of(
            mark
        ) == "top" or is_letter(mark, "T"):
            lexicon.letters.update(text if text.isupper() else "")  # as in `USV^⊤`
        case s.Scripted(sup=s.Number(value=power), primes=0):
            lexicon.valued.update(_names(node.base))
            lexicon.versioned.update(_names(node.base) if node.sub and not power else ())
            lexicon.numbered.update(_names(node.base) if node.sub and power == 1 else ())
        case s.Separated() if any(word_of(item) == "dots" for item in node.items):
            last = node.items[-1]
            lexicon.indices.update(_names(last.sub if isinstance(last, s.Scripted) else last))
        case s.Signed():
            lexicon.valued.update(name for term in node.terms for name in _names(core(term)))
            lexicon.indices.update(_ends_of_dots(node))
        case s.Command(name="index"):
            parts = list(descendants(node))
            arrays = [part.base for part in parts if isinstance(part, s.Scripted) and part.sub]
            letters = {letter for part in parts if part not in arrays for letter in small_letters(part)}
            lexicon.indices |= letters
            lexicon.bound |= letters
        case s.Command():
            lexicon.valued.update(name for part in node.arguments for name in _names(core(part)))
        case s.Run():
            _note_run(lexicon, node.items)


def _ends_of_dots(node: s.Signed) -> Iterator[str]:
    """The p of `x_1 + … + x_{p-1}`."""
    last = (term for dots, term in pairwise(node.terms) if word_of(dots) == "dots")
    scripts = (part.sub for term in last for part in descendants(term) if isinstance(part, s.Scripted))
    steps = (part for sub in scripts if sub for part in descendants(sub) if isinstance(part, s.Signed))
    return (name for step in steps for term in step.terms for name in _names(term))


def _note_run(lexicon: Lexicon, items: tuple[s.Node, ...]) -> None:
    differential = any(word_of(item) in ("partial", "nabla") or _names(item) == ["d"] for item in items)
    for item, following in pairwise((*items, None)):
        if item is None or not (stem := stem_of(core(item))):
            continue
        if bracket := bracket_of(following, "("):
            if isinstance(bracket.inside, s.Separated | s.Related) or _is_plain(bracket.inside):
                lexicon.applied.add(stem)
        elif (
            (bracket := bracket_of(following, "["))
            and _is_index(bracket.inside)
            and stem not in USUAL_INDICES
        ):
            lexicon.sequences.add(stem)
        elif not differential and not bracket_of(following):
            lexicon.valued.add(stem)


def _is_index(node: s.Node | None) -> bool:
    """As `n`, `0` or `n - 2k`, and not `1 - t`, which is likelier a factor."""
    if isinstance(node, s.Number):
        return True
    names = [part.text for part in descendants(node) if isinstance(part, s.Name)] if node else []
    terms = node.terms if isinstance(node, s.Signed) else (node,) if node else ()
    plain = all(isinstance(part, s.Name | s.Number) for term in terms for part in factors_of(term))
    return plain and bool(names) and set(names) <= USUAL_INDICES and not isinstance(terms[0], s.Number)


def _is_plain(node: s.Node | None) -> bool:
    inner = node.base if isinstance(node, s.Scripted) and not isinstance(node.sup, s.Number) else node
    return isinstance(inner, s.Accented) or (isinstance(inner, s.Name) and not inner.splittable)


def _names(node: s.Node | None) -> list[str]:
    stem = stem_of(node) if node else None
    return [stem] if stem else []


def _bound_in(limit: s.Node | None) -> list[str]:
    if isinstance(limit, s.Command) and limit.name == "such that":
        return _bound_in(limit.arguments[0])
    if isinstance(limit, s.Related):
        return _bound_in(limit.members[len(limit.members) > 2])
    if isinstance(limit, s.Name) and limit.splittable:
        return list(limit.text)
    items = listed(limit)
    return [name for item in items for name in _bound_in(item)] if len(items) > 1 else _names(limit)


def _note_names(lexicon: Lexicon, chain: s.Chain) -> None:
    members = [member for member in chain.members if member]
    nodes = [node for member in members for node in descendants(member)]
    labels = {id(part) for node in nodes if isinstance(node, s.Scripted) for part in (node.sub, node.sup)}
    _note_styles(lexicon, (node for node in nodes if id(node) not in labels or not _is_upright(node)))
    counts = Counter(stem for node in nodes for stem in _names(node))
    lexicon.quantities.update(stem for stem, count in counts.items() if count > 1)
    lexicon.quantities.update(stem for member in members for stem in _names(core(member)))


def _is_upright(node: s.Node) -> bool:
    return isinstance(node, s.Name) and node.font == "upright"


def _note_iterates(lexicon: Lexicon, chain: s.Chain) -> None:
    """`θ^{k+1} = θ^k - g^k` is an update, if θ stands nowhere in it without its step."""
    match chain.members:
        case s.Scripted(base=base, sup=s.Number(value=0)), _, *_:
            lexicon.started.update(_names(base))
        case s.Scripted(base=base, sup=step), right, *_ if right and (counter := _counter(step)):
            nodes = list(descendants(right))
            stepped = [n for n in nodes if isinstance(n, s.Scripted) and _counter(n.sup) == counter]
            own = [n for n in stepped if _names(n.base) == _names(base)]
            uses = sum(_names(node) == _names(base) for node in nodes)
            is_factor = any(node in own for node in factors_of(right))  # as in `x^{n+1} = x^n y`
            if own and len(own) == uses and not is_factor and _names(base) not in ([], ["e"]):
                lexicon.iterates.update(stem for node in stepped for stem in _names(node.base))


def _counter(node: s.Node | None) -> str:
    """The `k` of `k` and of `k + 1`."""
    match node:
        case s.Name(text=letter) | s.Signed(signs=("", _), terms=(s.Name(text=letter), s.Number())):
            return letter if letter in USUAL_INDICES else ""
    return ""


def _note_defined_word(lexicon: Lexicon, chain: s.Chain) -> None:
    """A run that is given a value on its own is a name, unless its letters are symbols of their own."""
    if not chain.signs or chain.signs[0].text not in ("=", ":=", "≈") or not (left := chain.members[0]):
        return
    first, *rest = factors_of(left)
    name = core(first)
    if not (isinstance(name, s.Name) and name.splittable) or len(rest) > 1:
        return
    if rest and not bracket_of(rest[0]):
        return
    runs = [n.text for m in chain.members[1:] if m for n in descendants(m) if isinstance(n, s.Name)]
    elsewhere = set("".join(run for run in runs if len(run) < 4 and run != name.text))
    letters = set(name.text)
    differential = chain.typed and name.text[0] == "d"
    counted = (
        name.text.isupper()
        and not rest
        and isinstance(chain.members[1], s.Number)
        and chain.members[1].value > 1
    )
    if (
        differential
        or counted
        or not (letters <= elsewhere or (letters <= lexicon.letters and len(letters) < 4))
    ) and (differential or chain.typed or name.text.isupper() or len(name.text) > 2):
        lexicon.words.add(name.text)
