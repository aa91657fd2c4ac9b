"""What the labels of a contingency table say: which way round it stands, and which cells an event covers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from derive.reading.prose import cues
from derive.reading.statistics.data import Counts
from derive.reading.statistics.names import spelling
from derive.terms import build as b
from derive.terms.term import Term

Cells = frozenset[tuple[int, int]]


def _any(cue: str, labels: Sequence[str]) -> bool:
    return any(cues.has(f"statistics.{cue}", label) for label in labels)


def _upright(table: Counts) -> tuple[Counts, bool]:
    """With the row that has the exposure or the positive result first, and whether the labels show which."""
    first, second = (_any("absent", [label]) for label in table.rows)
    if first == second:
        second, first = (_any("present", [label]) for label in table.rows)
    return table.upside_down if first and not second else table, first != second


def layouts(table: Counts, words: str, *, of_test: bool) -> Iterator[tuple[Counts, bool]]:
    """Each way to set a 2 × 2 table with exposures or test results in its rows, and whether it is likely."""
    if (len(table.rows), len(table.columns)) != (2, 2):
        return
    in_rows, in_columns = ("test", "truth") if of_test else ("exposure", "outcome")
    as_written = _any(in_rows, table.rows) + _any(in_columns, table.columns)
    turned = _any(in_rows, table.columns) + _any(in_columns, table.rows)
    likely = table.transposed if turned > as_written else table
    for one in (likely, likely.transposed)[: 1 + (turned == as_written)]:
        one, rows_known = _upright(one)
        one, columns_known = _upright(one.transposed)
        one = one.transposed
        is_likely = {*one.rows} == {*likely.rows}
        # "The risk for non-smokers" turns the comparison round.
        mentions = [
            min((m.start() for m in re.finditer(re.escape(x), words.lower())), default=-1) for x in one.rows
        ]
        reversed_in_words = mentions[1] >= 0 and not 0 <= mentions[0] < mentions[1] and not of_test
        yield (one.upside_down if reversed_in_words else one), is_likely
        if reversed_in_words or not rows_known:
            yield (one if reversed_in_words else one.upside_down), False
        if not columns_known or (one.columns[1] in words.lower() and not of_test):
            yield one.transposed.upside_down.transposed, False
            if not rows_known:
                yield one.transposed.upside_down.transposed.upside_down, False


def probability(table: Counts, call: Term) -> Term | None:
    """`P(Cancer | Smoker)`, where each event is made of the table's labels."""
    events = [_cells(table, event) for event in call.args]
    slots = call.name.brackets[1:-1].partition("|")[0].count("#")
    if not all(events) or not set(call.name.brackets) <= set("(#,|)"):
        return None
    every = frozenset((i, j) for i in range(len(table.rows)) for j in range(len(table.columns)))
    both, given = (every.intersection(*part) for part in (events, events[slots:]))
    top, bottom = (sum((table.cells[i][j] for i, j in part), Fraction(0)) for part in (both, given))
    return b.div(b.num(top), b.num(bottom)) if bottom else None


def _cells(table: Counts, event: Term) -> Cells:
    if event.op == "call" and event.name in (r"# \cap #", r"# \cup #"):
        first, second = (_cells(table, part) for part in event.args)
        return first and second and (first & second if "cap" in event.name else first | second)
    name = re.sub(r"[ -]", "", spelling(event).lower())
    rows, columns = (
        [at for at, label in enumerate(labels) if re.sub(r"[ -]", "", label) == name]
        for labels in (table.rows, table.columns)
    )
    if not name or len(rows) + len(columns) != 1:
        return frozenset()
    return frozenset(
        (i, j) for i in rows or range(len(table.rows)) for j in columns or range(len(table.columns))
    )
