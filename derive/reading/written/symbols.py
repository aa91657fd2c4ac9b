"""A letter with its scripts: which of them name it, which index it, and which act on it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from derive.notation import syntax as s
from derive.notation.trees import core, descendants, factors_of, is_index, listed, run_of, word_of
from derive.reading.definitions import reached
from derive.reading.scope import ALL
from derive.reading.written.interface import Reading
from derive.reading.written.nodes import is_letter, letters_of
from derive.reading.written.stems import stem_of
from derive.terms.build import num, sym
from derive.terms.names import PLACE, Name
from derive.terms.printer import latex
from derive.terms.term import Term

MARKS = {"star": "*", "dagger": r"\dagger", "plus": "+", "minus": "-", "pm": r"\pm", "mp": r"\mp"}
_ALWAYS_INDEXED = frozenset({"I", r"\mathbf{I}", r"\mathbf{1}", "1", r"\delta"})


@dataclass(frozen=True)
class Symbol:
    """A name and its indices. `exponents` act on it, in order: powers, and `T` for a transpose."""

    name: Name
    indices: tuple[Term, ...] = ()
    exponents: tuple[s.Node, ...] = ()

    def but(self, **changes: object) -> Symbol:
        return replace(self, name=self.name.but(**changes))

    def called(self, slots: str) -> Name:
        return self.name.but(brackets=f"({slots})")

    @property
    def term(self) -> Term:
        return sym(self.name, *self.indices)


def written_name(variable: Term) -> Name:
    """The name under which an indexed variable, as in a sum over `x_1`, is bound."""
    return variable.name.filled(*(latex(index).replace(" ", "") for index in variable.args))


def is_transpose(node: s.Node | None) -> bool:
    return is_letter(node, "T") or (isinstance(node, s.Word) and node.text == "top")


def is_small_transpose(reader: Reading, base: Term, node: s.Node) -> bool:
    """`A^t` on a vector or matrix, in a document where t is no quantity."""
    if not is_letter(node, "t") or "t" in reader.lexicon.valued:
        return False
    declared = reader.scope.declarations
    arrays = (
        part for part, _ in reached(reader.scope, base) if any(d.sizes for d in declared.get(part.name, ()))
    )
    return any(arrays) and reader.choose("transpose-t", True)


def written_stem(reader: Reading, node: s.Node) -> Name | None:
    """Two styles of one letter are two names where the text contrasts them, though that may be a slip."""
    stem, distinct = stem_of(node), stem_of(node, reader.lexicon.twofold)
    return distinct if distinct != stem and reader.choose("style", True) else stem


def read_symbol(reader: Reading, node: s.Node) -> Symbol | None:
    if not isinstance(node, s.Scripted):
        stem = written_stem(reader, node)
        return Symbol(stem) if stem else None
    if isinstance(node.base, s.Number) and not node.base.value and node.sub and not node.sup:
        return Symbol(Name.of("0", "mathbf"))
    ones = isinstance(node.base, s.Number) and node.base.value == 1 and node.sub
    symbol = Symbol(Name.of("1")) if ones else read_symbol(reader, node.base)
    if (
        symbol is None
        or (symbol.exponents and (node.sub or node.primes))
        or (symbol.name.subscript and node.sub)
    ):
        return None
    if node.primes:
        symbol = symbol.but(primes=symbol.name.primes + node.primes)
    if node.sub:
        items, indices = subscript(reader, node.sub, always=symbol.name.stem in _ALWAYS_INDEXED)
        symbol = replace(symbol.but(subscript=items), indices=(*indices, *symbol.indices))
    return _with_superscript(reader, symbol, node.sup) if node.sup else symbol


def subscript(reader: Reading, node: s.Node, *, always: bool = False) -> tuple[tuple[str, ...], list[Term]]:
    """Its labels with a place for each index, and the indices. `always` takes every letter for an index."""
    parts = _parts(reader, node, always)
    always = always or (isinstance(node, s.Name) and len(parts) > 1)
    slots = [slot for part in parts for slot in _slots(reader, part, always)]
    items = tuple(PLACE if isinstance(slot, Term) else slot for slot in slots)
    return items, [slot for slot in slots if isinstance(slot, Term)]


def _parts(reader: Reading, node: s.Node, always: bool) -> list[s.Node]:
    if isinstance(node, s.Run) and not any(isinstance(item, s.Operator | s.Bracket) for item in node.items):
        return [part for item in node.items for part in _parts(reader, item, always)]
    match node:
        case s.Run(
            items=(s.Name(splittable=False) as row, s.Bracket(opener="(", inside=s.Signed() as column))
        ):
            if reader.choose("two-indices", True):  # as in `x_{i(p-1)}`
                return [row, column]
        case s.Scripted(base=s.Name(splittable=False) as row, sub=s.Number() as column, sup=None, primes=0):
            if row.span.end == column.span.start and not reader.typed:  # as in `x_{i1}`
                return [row, column]
    if isinstance(node, s.Name) and node.splittable:
        short = len(node.text) == 2 and (always or bool(set(node.text) & set("ijk")))
        if short or reader.lexicon.is_indices(node.text):
            return list(letters_of(node))
    if isinstance(node, s.Scripted) and isinstance(node.sub, s.Number) and not (node.sup or node.primes):
        # `x_{i1}` has two indices, while `x_{i_1}` has one.
        is_index = isinstance(node.base, s.Name) and node.base.text in reader.lexicon.indices
        if is_index and node.base.span.end == node.sub.span.start:
            return [node.base, node.sub]
    items = listed(node)
    return [part for item in items for part in _parts(reader, item, always)] if len(items) > 1 else [node]


def _slots(reader: Reading, node: s.Node, always: bool) -> list[Term | str]:
    if word_of(node) == "bullet":
        return [ALL]
    if isinstance(node, s.Word):
        return [MARKS.get(node.text, rf"\mathrm{{{node.text}}}")]
    if isinstance(node, s.Name) and node.splittable and len(node.text) < 3:
        return [node.text]
    if isinstance(node, s.Name) and node.font == "bold" and node.text in ("i", "j", "k"):
        return [sym(node.text)]  # it took the face of its symbol, as in `\mathbf{u_i}`
    labelled = isinstance(node, s.Name) and (node.font == "upright" or node.splittable)
    if stem := stem_of(node) if labelled else written_stem(reader, node):
        return [sym(stem) if not labelled and (always or stem in reader.lexicon.indices) else stem]
    if isinstance(node, s.Number):
        return [num(node.value)] if node.value.denominator == 1 else [str(float(node.value))]
    if is_index(node) or (isinstance(node, s.Signed | s.Scripted | s.Run) and _is_index(reader, node)):
        return [reader.term(node)]
    return [label_text(reader, node)]


def _is_index(reader: Reading, node: s.Node) -> bool:
    """Arithmetic on indices, such as `t - 1`, or an indexed index, such as `y_i`."""
    if isinstance(node, s.Signed) and node.signs[0] == "-" and len(node.terms) == 1:
        return False
    parts = list(descendants(node))
    names = [stem_of(part) for part in parts if isinstance(part, s.Name)]
    if any(isinstance(part, s.Word | s.Separated | s.Related) for part in parts):
        return False
    runs = (part.text for part in parts if isinstance(part, s.Name) and part.splittable)
    if any(set(run) <= reader.lexicon.axes for run in runs):
        return True
    return not names or any(name in reader.lexicon.indices for name in names)


def label_text(reader: Reading, node: s.Node) -> str:
    """A script that only tells names apart, as text."""
    text = partial(label_text, reader)
    match node:
        case s.Number():
            return str(node.value)
        case s.Word():
            return MARKS.get(node.text, rf"\mathrm{{{node.text}}}")
        case s.Operator():
            return node.text
        case s.Opaque():
            return node.text.replace(PLACE, "♯")
        case s.Bracket():
            return node.opener + (text(node.inside) if node.inside else "") + node.closer
        case s.Signed():
            return "".join(sign + text(term) for sign, term in zip(node.signs, node.terms, strict=True))
        case s.Separated():
            return _joined(text, node.items, node.separators)
        case s.Related(members=(s.Word(text="bullet"), end), signs=("<" | "≤" as sign,)):
            return f"1:{text(end)}" + "-1" * (sign == "<")
        case s.Related():
            return _joined(text, node.members, node.signs)
        case s.Run():
            return " ".join(map(text, node.items))
        case s.Command():
            return f"\\{node.name}" + "".join(f"{{{text(part)}}}" for part in node.arguments)
        case s.Scripted():
            scripts = [f"{mark}{{{text(n)}}}" for mark, n in (("_", node.sub), ("^", node.sup)) if n]
            return text(node.base) + "'" * node.primes + "".join(scripts)
    return written_stem(reader, node) or f"@{node.span.start}"


def _joined(text: Callable[[s.Node], str], items: tuple[s.Node, ...], marks: tuple[str, ...]) -> str:
    return "".join(mark + text(item) for mark, item in zip(("", *marks), items, strict=True))


def _with_superscript(reader: Reading, symbol: Symbol, node: s.Node) -> Symbol:
    if symbol.exponents or symbol.name.superscript or symbol.name.but(primes=0) == "e":
        return replace(symbol, exponents=(*symbol.exponents, node))
    first, *rest = factors_of(node)
    if not all(is_transpose(part) or isinstance(part, s.Number) for part in rest):
        first, rest = node, []
    template, indices = _superscript(reader, symbol, first)
    if not template:
        return replace(symbol, exponents=(node,))
    exponents = (run_of(rest),) if rest else ()
    return Symbol(symbol.name.but(superscript=template), (*symbol.indices, *indices), exponents)


def _superscript(reader: Reading, symbol: Symbol, node: s.Node) -> tuple[str, list[Term]]:
    """The template of a superscript that is part of the name, or "" for an exponent."""
    if isinstance(node, s.Word) and node.text in MARKS:
        return MARKS[node.text], []
    if is_small_transpose(reader, symbol.term, node):
        return "", []
    if isinstance(node, s.Separated | s.Related):  # no power has one, as in `J^{1,S}` and `x^{1:n}`
        return label_text(reader, node), []
    numbers_a_version = isinstance(node, s.Number) and node.value in (0, 1)
    if numbers_a_version and symbol.name.stem in reader.lexicon.versioned and reader.choose("version", True):
        return label_text(reader, node), []
    if isinstance(node, s.Bracket) and node.inside:
        if node.opener == "[":
            return label_text(reader, node), []
        if node.opener == "(" and _counts(reader, node.inside):
            lone = is_letter(node.inside, "i", "j")
            if reader.choose(f"index:{symbol.name.stem}", lone or not reader.typed, confirms=reader.typed):
                return "(#)", [reader.term(node.inside)]
        return "", []
    if isinstance(node, s.Name) and len(node.text) > 1 and node.font in ("", "upright"):
        spoken = node.splittable and reader.lexicon.is_word(node.text, typed=True)
        if (node.font == "upright" or spoken) and not reader.typed:
            return label_text(reader, node), []
    if isinstance(node, s.Name) and f"{symbol.name.stem}^{node.text}" in reader.lexicon.superscripted:
        return node.text, []
    if isinstance(node, s.Name) and node.text.isupper() and symbol.name.subscript and not is_transpose(node):
        known = node.text in reader.lexicon.valued | reader.lexicon.indices
        if not known and reader.choose("layer", True, confirms=True):
            return node.text, []
    is_policy = stem_of(core(factors_of(node)[0])) == r"\pi" and (
        symbol.name.is_capital or symbol.name.stem in reader.lexicon.applied
    )
    if is_policy and reader.choose("label-above", True):  # as in `V^π`
        return "#", [reader.term(node)]
    if not is_transpose(node) and _counts(reader, node) and _is_step(reader, symbol, node):
        return "#", [reader.term(node)]
    return "", []


def _is_step(reader: Reading, symbol: Symbol, node: s.Node) -> bool:
    """A vector has no powers, but x^k is far more often a power than a step of an iteration."""
    if isinstance(node, s.Number) and node.value > 1:
        return False
    if symbol.name.stem in reader.lexicon.iterates:
        return reader.choose("superscript", True, confirms=True)
    if isinstance(node, s.Number):
        reader.guesses |= not node.value and symbol.name.stem in reader.lexicon.started
        return False
    return reader.choose("superscript", symbol.name.is_bold and not symbol.name.is_capital)


def _counts(reader: Reading, node: s.Node) -> bool:
    """Whether a node looks like `i`, `2` or `t + 1`."""
    first, *rest = node.terms if isinstance(node, s.Signed) and not node.signs[0] else (node,)
    counter = isinstance(first, s.Number) or stem_of(first) in reader.lexicon.indices or is_letter(first, "L")
    return counter and all(isinstance(step, s.Number) for step in rest)
