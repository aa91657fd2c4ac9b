"""What a page shows beside the text: the derivations, the table of symbols, and computation graphs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

from derive.derivations.gradients import derivative_in, formula_of
from derive.derivations.steps import Writer
from derive.derivations.surface import definition, depends, is_quantity, parts, visible
from derive.reading.resolution import Resolved
from derive.reading.resolve import resolve
from derive.reading.scope import OPEN, Scope
from derive.sheets.filling import Hole, Sheet
from derive.terms import build as b
from derive.terms.domains import Domain
from derive.terms.identifiers import python_name
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_symbols, label_of, subterms

# A graph with more nodes cannot be read on a page.
MAX_NODES = 60

_SCALAR = r"\text{scalar}"


@dataclass(frozen=True)
class Symbol:
    """Each field is LaTeX, and may be empty."""

    name: str
    shape: str
    values: str
    meaning: str


@dataclass(frozen=True)
class Node:
    name: str  # LaTeX
    text: str
    inputs: tuple[int, ...]  # places of earlier nodes
    on_path: bool  # the derivative passes through it


def derivations(sheet: Sheet) -> tuple[Sheet, dict[int, Hole]]:
    """The sheet with only the results put in, and the worked holes by where their results end in it."""
    answered = replace(sheet, holes=tuple(replace(hole, shown=()) for hole in sheet.holes))
    pairs = zip(sheet.holes, answered.placed, strict=True)
    return answered, {placed.result.end: hole for hole, placed in pairs if hole.worked}


def symbols(scope: Scope, writer: Writer) -> list[Symbol]:
    """Those that are declared or defined, and those that the definitions use. None, if all are scalars."""
    latest = {one.head: one for found in scope.definitions.values() for one in reversed(found)}
    defined = [one for one in latest.values() if one.head.op in ("sym", "call") and not one.solved]
    defined.sort(key=lambda one: one.order)
    declared = sorted((one for found in scope.declarations.values() for one in found), key=lambda d: d.line)
    used = [s for one in defined for s in free_symbols(one.body) if s not in one.parameters]
    stated = [*(one.symbol for one in declared), *(one.head for one in defined)]
    owners = {python_name(head.name) for head in stated}
    # `x_i` and `x_k` are one row, and an entry of a declared vector needs none.
    free = {
        (s.name, *(i for i in s.args if i.op == "num")): s
        for s in used
        if not (s.args and python_name(s.name) in owners)
    }
    rows = []
    for head in dict.fromkeys([*stated, *free.values()]):
        resolved = resolve(scope, [head])
        typed = resolved.terms[0] if isinstance(resolved, Resolved) else head
        if typed.op in ("sym", "named", "call"):
            meaning = writer.term(definition(typed)) if typed.op == "named" else ""
            shape = _shape(typed, writer) if isinstance(resolved, Resolved) else ""
            rows.append(
                Symbol(writer.term(head), shape, _values(scope.domains.get(head.name), writer), meaning)
            )
    return rows if any(row.shape not in ("", _SCALAR) for row in rows) else []


def _shape(term: Term, writer: Writer) -> str:
    stated = [size is not OPEN and size.name.font != "mathrm" for size in term.shape]
    sizes = [writer.term(size) if known else r"\cdot" for size, known in zip(term.shape, stated, strict=True)]
    return r" \times ".join(sizes) or _SCALAR


def _values(domain: Domain | None, writer: Writer) -> str:
    def end(value: Fraction | None, endless: str) -> str:
        return endless if value is None else writer.term(b.num(value))

    if domain is None:
        return ""
    if domain.values:
        return r"\{" + ", ".join(end(value, "") for value in domain.values) + r"\}"
    if domain.low is None and domain.high is None:
        return r"\mathbb{Z}" if domain.whole else r"\mathbb{R}"
    opener = "(" if domain.low is None or domain.low_open else "["
    closer = ")" if domain.high is None or domain.high_open else "]"
    low, high = end(domain.low, r"-\infty"), end(domain.high, r"\infty")
    return r"\mathbb{Z} \cap " * domain.whole + f"{opener}{low}, {high}{closer}"


def _operands(term: Term) -> list[Term]:
    found = []
    for part in visible(term):
        if is_quantity(part) or part.op == "sym":
            found.append(part)
        elif part.op == "named" and not parts(part):
            found += _operands(definition(part))
    return found


def graph(derivative: Term, writer: Writer) -> list[Node]:
    """The quantities from the inputs up to what is differentiated, which comes last."""
    top, variable = derivative.args
    while inner := derivative_in(top):
        top = inner.args[0]
    counts = {t for part in subterms(top) for t in (*bound_by(part), *part.args[2:] * (part.op == "sum"))}
    places: dict[str, int] = {}
    nodes: list[Node] = []

    def visit(term: Term) -> int:
        name = writer.term(term)
        if name not in places:
            below = _operands(formula_of(term)) if term is top or is_quantity(term) else []
            inputs = dict.fromkeys(visit(part) for part in below if part not in counts and part is not term)
            shown = term if label_of(term).op in ("sym", "call") else b.sym("f")
            places[name] = len(nodes)
            text = Writer(typed=True).term(shown)
            nodes.append(Node(writer.term(shown), text, tuple(inputs), depends(term, variable)))
        return places[name]

    visit(top)
    return nodes if 1 < len(nodes) <= MAX_NODES else []
