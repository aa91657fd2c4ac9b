"""A table of probabilities or of counts, read as a distribution."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from derive.notation import syntax as s
from derive.notation.trees import descendants
from derive.reading.prose import cues
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.fold import folded
from derive.terms.probability import group, law, operator_of
from derive.terms.term import Term

if TYPE_CHECKING:
    from derive.reading.written.reader import Reader

Cell = s.Chain | s.Words | None
Grid = Sequence[Sequence[Cell]]
Outcomes = tuple[list[Term], list[tuple[list[Term], Fraction | None]]]  # the variables; values and weights
MAX_CELLS = 400


def table_law(table: s.Table, reader_for: Callable[[s.Chain], Reader]) -> Term | None:
    rows = table.rows
    if (
        len(rows) < 2
        or len({len(row) for row in rows}) != 1
        or not 1 < len(rows[0]) <= MAX_CELLS // len(rows)
    ):
        return None
    cells = _Cells(reader_for)
    for outcomes in (cells.two_way(rows), cells.listed(rows), cells.listed(list(zip(*rows, strict=True)))):
        if outcomes and (found := _as_law(*outcomes)):
            return found
    return None


def _as_law(variables: list[Term], outcomes: list[tuple[list[Term], Fraction | None]]) -> Term | None:
    weights = [weight for _, weight in outcomes if weight is not None and weight >= 0]
    whole = sum(weights, Fraction(0))
    counts = whole > 0 and all(weight.denominator == 1 for weight in weights)
    distinct = len({tuple(values) for values, _ in outcomes}) == len(outcomes) > 1
    if (
        len(weights) < len(outcomes)
        or not (whole == 1 or counts)
        or not distinct
        or variables[1:] == variables[:1]
    ):
        return None
    cells = (
        group(*values, b.num(weight / whole)) for (values, _), weight in zip(outcomes, weights, strict=True)
    )
    return law("table", group(*variables), *cells)


class _Cells:
    def __init__(self, reader_for: Callable[[s.Chain], Reader]) -> None:
        self.reader_for = reader_for

    def terms(self, cell: Cell) -> list[Term]:
        """A cell's members: one for a value, two for `X = 1`."""
        if isinstance(cell, s.Words):
            parts = [part.strip() for part in cell.text.split("=")]
            return [b.num(int(part)) if re.fullmatch(r"-?\d{1,9}", part) else b.sym(part) for part in parts]
        if cell is None or any(sign.text != "=" for sign in cell.signs):
            return []
        try:
            return [folded(self.reader_for(cell).term(member)) for member in cell.members if member]
        except Unread:
            return []

    def number(self, cell: Cell) -> Fraction | None:
        terms = self.terms(cell)
        return terms[-1].number if terms and terms[-1].op == "num" else None

    def is_margin(self, cell: Cell) -> bool:
        terms = self.terms(cell)
        return (
            not terms
            or terms[0].op == "call"
            or cues.has("probability.margin", terms[0].name)
            or terms[0].name in (r"\Sigma", "Σ")
        )

    def two_way(self, rows: Grid) -> Outcomes | None:
        """Values down the side and along the top, with the variables beside them or in the corner."""
        down = {i: self.terms(row[0]) for i, row in enumerate(rows) if i and not self.is_margin(row[0])}
        along = {j: self.terms(cell) for j, cell in enumerate(rows[0]) if j and not self.is_margin(cell)}
        corner = _corner(rows[0][0])
        variables = []
        for place, headers in enumerate((down, along)):
            stated = {terms[0] for terms in headers.values() if len(terms) == 2}
            if len(stated) > 1 or not (stated or corner) or len(headers) < 2:
                return None
            variables.append(stated.pop() if stated else corner[place])
        if any(variable.op != "sym" for variable in variables):
            return None
        return variables, [
            ([down[i][-1], along[j][-1]], self.number(rows[i][j])) for i in down for j in along
        ]

    def listed(self, rows: Grid) -> Outcomes | None:
        """A column for each variable, and a last one headed by a probability."""
        *headers, last = (self.terms(cell) for cell in rows[0])
        found = operator_of(last[0]) if last else None
        is_probability = (found and found.kind == "mass" and "|" not in found.slots) or (
            last
            and (
                last[0].name.but(subscript=()) in ("p", "P")
                or cues.is_only("probability.column", last[0].name)
            )
        )
        if not is_probability or not all(len(terms) == 1 and terms[0].op == "sym" for terms in headers):
            return None
        variables = [terms[0] for terms in headers]
        if found and len(variables) == 1 and last[0].args[0].op == "sym":
            variables = [b.sym(found.sub) if found.sub.isupper() else last[0].args[0]]
        body = [row for row in rows[1:] if not any(map(self.is_margin, row[:-1]))]
        return variables, [
            ([self.terms(cell)[-1] for cell in row[:-1]], self.number(row[-1])) for row in body
        ]


def _corner(cell: Cell) -> list[Term]:
    r"""The variables of `X \ Y` or `x / y`: that of the rows, and that of the columns."""
    if isinstance(cell, s.Words):
        found = re.fullmatch(r"\s*([A-Za-z])\s*[\\/∖]+\s*([A-Za-z])\s*", cell.text)
        return [b.sym(letter) for letter in found.groups()] if found else []
    parts = list(descendants(cell.members[0])) if cell and cell.members[0] else []
    names = [b.sym(part.text) for part in parts if isinstance(part, s.Name)]
    slanted = any(isinstance(part, s.Operator) and part.text in "∖/" for part in parts)
    return names if slanted and len(names) == 2 else []
