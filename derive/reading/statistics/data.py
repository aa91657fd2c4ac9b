"""Listed observations, and tables of them or of counts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count, takewhile

from derive.notation import syntax as s
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.scope import OPEN
from derive.reading.sides import ReaderFor, terms_in
from derive.reading.statistics.figures import Figures, in_digits
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantities import quantities_spelt
from derive.terms import build as b
from derive.terms.decimals import figure
from derive.terms.term import Term

# Fewer numbers than this are seldom a sample, and more are not worked by hand.
MIN_VALUES, MAX_VALUES = 3, 200
MAX_NUMERAL = 10**12
NUMERAL = r"(?<![0-9A-Za-z_.])[-−]?\d{1,12}(?:\.\d{1,12})?(?![0-9A-Za-z_]|\.\d)"
_LISTED = rf"{NUMERAL}(?:(?:\s*[,;，、]\s*| +)(?:(?:AND) +)?{NUMERAL}){{2,}}"
_COUNT = r"(?<![\w.])(\d{1,3}) ?WORD"
_LETTER = re.compile(r"[a-zA-Z](_[\w,]+)?")
_WHOLES = ("statistics.whole", "statistics.time-at-risk")

_SUMS = {
    **{letter: ("stated_sum", place) for place, letter in enumerate("xy")},
    **{f"{letter}^2": ("stated_squares", place) for place, letter in enumerate("xy")},
    "xy": ("stated_products", 0),
}
_SUMMARIES = ("size", "mean", "standard_deviation", "variance")

Cell = s.Chain | s.Words | None


@dataclass(frozen=True)
class Sample:
    name: str  # its letter, if it has one
    values: tuple[Fraction, ...]
    sure: bool = True  # it is the whole of some data, and no other column weights it
    words: str = ""  # the sentence that lists it, if it has no letter and no table
    is_announced: bool = False  # the text speaks of data, or says how many values there are
    is_grouped: bool = False  # its values are the midpoints of classes
    is_tallied: bool = False  # it is written out from a table of frequencies


@dataclass(frozen=True)
class Counts:
    """A contingency table without its totals. Labels are in lower case."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[tuple[Fraction, ...], ...]
    is_of_rates: bool = False  # the cases and the rest add up to a time at risk, and not to a count

    @property
    def transposed(self) -> Counts:
        return Counts(self.columns, self.rows, tuple(zip(*self.cells, strict=True)), self.is_of_rates)

    @property
    def upside_down(self) -> Counts:
        return replace(self, rows=self.rows[::-1], cells=self.cells[::-1])

    @property
    def is_in_percent(self) -> bool:
        """Whether each row, or each column, adds up to 100 but for rounding."""
        return any(all(99 <= sum(row) <= 101 for row in table.cells) for table in (self, self.transposed))

    @property
    def expected(self) -> list[Fraction]:
        """Row by row, under independence."""
        whole = sum(map(sum, self.cells))
        return [
            Fraction(sum(row) * sum(column), whole) for row in self.cells for column in self.transposed.cells
        ]


class Data:
    """Of one sentence. Its `text` has the formulas that are plain numbers put into the words."""

    def __init__(self, sentence: Sentence, reader_for: ReaderFor) -> None:
        self.sentence, self.reader_for = sentence, reader_for
        numerals = map(self._numeral, sentence.chains)
        self.text = re.sub(cues.FORMULA, lambda _: next(numerals), sentence.text)
        self.has_digits = any(map(str.isdigit, self.text))

    def samples(self, *, speaks_of_data: bool) -> list[Sample]:
        text, chains = self.text, self.sentence.chains
        found = [sample for chain in chains if (sample := self._listed(chain))]
        for run in re.findall(_LISTED.replace("AND", cues.source("and")), text) if self.has_digits else ():
            found += [Sample("", values)] if (values := _run_of_numbers(run)) else []
        found += self._numbered() or self._points()
        goes_on = cues.has("statistics.partial", text) or text.rstrip().endswith(("...", "…"))
        count = _COUNT.replace("WORD", cues.source("statistics.counted-word"))
        counts = [int(digits) for digits in re.findall(count, in_digits(text))] if found else []
        found = [
            Sample(name, values, not goes_on, "" if name else text, speaks_of_data or len(values) in counts)
            for name, values in ((one.name, one.values) for one in found)
        ]
        found = _with_frequencies(found, text)
        for table in self.sentence.tables:
            grids = _both_ways(table)
            if not any(self._summary(cell) for rows in grids for cell in rows[0][1:]):
                found += next(filter(None, map(self._series, grids)), [])
        return [sample for sample in found if MIN_VALUES <= len(sample.values) <= MAX_VALUES]

    def _grids(self) -> Iterator[tuple[tuple[str, ...], tuple[str, ...], list[tuple[Cell, ...]]]]:
        """The labels of the columns and of the rows, and each column, of a table with words for labels."""
        for table in self.sentence.tables:
            rows = [row for at, row in enumerate(table.rows) if not (at and self._is_total(row[0]))]
            columns = list(zip(*rows, strict=False))
            columns = columns[:1] + [column for column in columns[1:] if not self._is_total(column[0])]
            if any(map(self._summary, (*rows[0][1:], *columns[0][1:])) if columns else ()):
                continue
            if len(rows) < 3 or len(columns) < 3 or len(rows) * len(columns) > MAX_VALUES:
                continue
            labels = columns[0][1:], [column[0] for column in columns[1:]]
            if all(cell and self._number(cell) is None for side in labels for cell in side):
                down, along = (tuple(self._label(cell).lower() for cell in side) for side in labels)
                yield along, down, [column[1:] for column in columns[1:]]

    def counts(self) -> Counts | None:
        for along, down, columns in self._grids():
            cells = tuple(map(self._numbers, columns))
            if all(own and all(x >= 0 and x.denominator == 1 for x in own) and any(own) for own in cells):
                found = _without_a_whole(Counts(along, down, cells))
                return found and _without_a_whole(found.transposed)
        return None

    def letters(self) -> tuple[Counts, tuple[str, ...]] | None:
        """A 2 × 2 table of letters: the place of each among them, and their spellings."""
        for along, down, columns in self._grids():
            names = tuple(self._label(cell) for column in columns for cell in column)
            is_of_counts = not any(cues.find(_WHOLES, label) for label in (*along, *down))
            if is_of_counts and len({*names}) == len(names) == 4 and all(map(_LETTER.fullmatch, names)):
                places = ((Fraction(0), Fraction(1)), (Fraction(2), Fraction(3)))
                return Counts(along, down, places).transposed, names
        return None

    def summaries(self) -> Figures:
        """A table with the size, mean and spread of each group."""
        grids = (grid for table in self.sentence.tables for grid in _both_ways(table) if len(grid[0]) <= 3)
        rows = ((self._summary(row[0]), self._numbers(row[1:])) for grid in grids for row in grid[1:])
        return {key: tuple(map(b.num, numbers)) for key, numbers in rows if key and numbers}

    def _summary(self, cell: Cell) -> str:
        label = self._label(cell)
        keys = [row.key for row, *_ in quantities_spelt(label)] if len(label) < 9 else []
        return next(
            (key for key in _SUMMARIES if key in keys or cues.has(f"statistics.{key}-heading", label)), ""
        )

    def _term(self, chain: s.Chain, node: s.Node | None) -> Term:
        return next(terms_in(replace(chain, members=(node,)), self.reader_for))

    def _value(self, chain: s.Chain, node: s.Node | None) -> Fraction | None:
        is_one = isinstance(node, s.Number | s.Postfix) or (isinstance(node, s.Signed) and not node.terms[1:])
        shown = figure(self._term(chain, node)) if is_one else None
        return shown.value if shown else None

    def _numeral(self, chain: s.Chain) -> str:
        """A formula that is only a number or a percentage, as words would have it."""
        node = None if chain.signs else chain.members[0]
        value = self._value(chain, node)
        if value is None or abs(value) > MAX_NUMERAL:
            return cues.FORMULA
        return f"{float(100 * value):g}%" if isinstance(node, s.Postfix) else f"{float(value):.12g}"

    def _listed(self, chain: s.Chain) -> Sample | None:
        """`3, 7, 4`, `x = (3, 7, 4)` or `x: 3, 7, 4`."""
        *heads, node = chain.members
        node = node.inside if isinstance(node, s.Bracket) else node
        if not isinstance(node, s.Separated) or [sign.text for sign in chain.signs] not in ([], ["="]):
            return None
        items, separators = node.items, node.separators
        if separators[0] == ":":
            heads, items, separators = [items[0]], items[1:], separators[1:]
        if len(items) < MIN_VALUES or not set(separators) <= {",", ";"}:
            return None
        values = tuple(value for item in items if (value := self._value(chain, item)) is not None)
        name = _letter(self._spelt(chain, heads[0])) if heads and len(values) == len(items) else ""
        return Sample(name, values) if len(values) == len(items) else None

    def _numbered(self) -> list[Sample]:
        """`x_1 = 3, x_2 = 7, x_3 = 4`."""
        stated = [chain for chain in self.sentence.chains if len(chain.signs) == 1]
        if len(stated) < MIN_VALUES:
            return []
        values = {self._spelt(chain, chain.members[0]): self._number(chain) for chain in stated}
        found = []
        for letter in "xXy":
            listed = (values.get(f"{letter}_{place}") for place in count(1))
            known = takewhile(lambda x: x is not None, listed)
            found.append(Sample(letter, tuple(x or Fraction(0) for x in known)))
        return [sample for sample in found if len(sample.values) >= MIN_VALUES]

    def _points(self) -> list[Sample]:
        """`(1, 2), (2, 3), (3, 5)`."""
        points = []
        for chain in (chain for chain in self.sentence.chains if not chain.signs and chain.members[0]):
            node = chain.members[0]
            node = node.inside if isinstance(node, s.Bracket) and node.opener == "{" else node
            for item in node.items if isinstance(node, s.Separated) else [node]:
                if isinstance(item, s.Bracket) and isinstance(item.inside, s.Separated):
                    points.append([self._value(chain, entry) for entry in item.inside.items])
        known = [
            (x, y) for x, y in (one for one in points if len(one) == 2) if x is not None and y is not None
        ]
        columns = zip(*known, strict=True) if len(known) == len(points) else ()
        return [Sample(letter, values) for letter, values in zip("xy", columns, strict=False)]

    def sums(self, known: Figures) -> Figures:
        """`Σ x_i = 50`, `Σ y_i² = 700` and `Σ x_i y_i = 460`, added to what is known."""
        found = dict(known)
        for chain in (chain for chain in self.sentence.chains if len(chain.signs) == 1):
            value = self._number(chain)
            term = OPEN if value is None else self._term(chain, chain.members[0])
            body = spelling(term.args[0]).lower().replace("_i", "") if term.op == "sum" else ""
            if body in _SUMS and value is not None:
                key, place = _SUMS[body]
                both = found.get(key, (OPEN, OPEN))
                found[key] = (*both[:place], b.num(value), *both[place + 1 :])
        return found

    def _spelt(self, chain: s.Chain, node: s.Node | None) -> str:
        return spelling(self._term(chain, node))

    def _label(self, cell: Cell) -> str:
        if isinstance(cell, s.Chain):
            return self._spelt(cell, cell.members[0])
        return cell.text.strip() if cell else ""

    def _is_total(self, cell: Cell) -> bool:
        return cues.has("probability.margin", self._label(cell)) or self._label(cell) in ("Sigma", "Σ")

    def _number(self, cell: Cell) -> Fraction | None:
        """Also the 20 of `a = 20`."""
        if not isinstance(cell, s.Chain) or any(sign.text != "=" for sign in cell.signs):
            return None
        return self._value(cell, cell.members[-1])

    def _numbers(self, cells: Sequence[Cell]) -> tuple[Fraction, ...]:
        """Empty, unless each is a number."""
        values = tuple(value for cell in cells if (value := self._number(cell)) is not None)
        return values if len(values) == len(cells) else ()

    def _series(self, rows: Sequence[Sequence[Cell]]) -> list[Sample]:
        """Rows of numbers, each after its label."""
        if not rows or not rows[0] or len(rows[0]) > MAX_VALUES:
            return []
        kept = [at for at, cell in enumerate(rows[0]) if at and not self._is_total(cell)]
        labelled = [
            (self._label(row[0]), values)
            for row in rows
            if len(row) == len(rows[0])
            and self._number(row[0]) is None
            and len(values := self._numbers([row[at] for at in kept])) >= MIN_VALUES
            and not self._is_total(row[0])
        ]
        labelled = [row for row in labelled if not cues.is_only("statistics.serial", row[0])]
        is_headed_by_numbers = bool(self._numbers([rows[0][at] for at in kept]))
        if any(cues.has("statistics.weights", label) for label, _ in labelled[1:]):
            return list(_weighted(labelled, is_grouped=not is_headed_by_numbers))
        # Under a heading in words, whole numbers may count the values beside them.
        sure = len(labelled) != 2 or all(_letter(label) for label, _ in labelled)
        sure |= any(value.denominator > 1 for _, values in labelled[1:] for value in values)
        # Under headings that are no serial numbers, the entries of a row may be of different kinds.
        sure &= (
            is_headed_by_numbers
            or cues.has("statistics.serial", self._label(rows[0][0]))
            or all(_letter(label) in "xXyYOE" and _letter(label) for label, _ in labelled)
        )
        return [Sample(_letter(label), values, sure) for label, values in labelled]


def _without_a_whole(table: Counts) -> Counts | None:
    """A row such as "At risk" or "Person-years" holds the cases too. What is left of it takes its place."""
    wholes = [bool(cues.find(_WHOLES, label)) for label in table.rows]
    if sum(wholes) != 1 or any(cues.has("statistics.other-group", label) for label in table.rows):
        return table
    own = table.upside_down if wholes[0] else table
    rest = tuple(whole - cases for cases, whole in zip(own.cells[0], own.cells[-1], strict=True))
    if len(wholes) != 2 or min(rest) < 0:
        return None
    is_of_rates = table.is_of_rates or cues.has("statistics.time-at-risk", own.rows[1])
    return Counts((own.rows[0], f"not {own.rows[0]}"), own.columns, (own.cells[0], rest), is_of_rates)


def _run_of_numbers(run: str) -> tuple[Fraction, ...]:
    """Empty for one number in groups of three digits. In "3,5; 4,2" the commas are decimal points."""
    if re.fullmatch(r"\d{1,3}(?:[, ]\d{3})+", run):
        return ()
    if re.search(r"\d,\d", run) and re.search("; ?|, ", run):
        is_thousands = not re.search(r"\d,(?!\d{3}\b)\d", run)
        run = re.sub(r"(?<=\d),(?=\d)", "" if is_thousands else ".", run)
    return tuple(Fraction(x.replace("−", "-")) for x in re.findall(NUMERAL, run))


def _both_ways(table: s.Table) -> list[Sequence[Sequence[Cell]]]:
    columns = list(zip(*table.rows, strict=False))
    return [table.rows, columns] if columns else []


def _weighted(rows: Sequence[tuple[str, tuple[Fraction, ...]]], *, is_grouped: bool) -> Iterator[Sample]:
    """A table of frequencies, written out."""
    (label, values), (_, counts), *_ = rows
    if all(times >= 0 and times.denominator == 1 for times in counts) and sum(counts) <= MAX_VALUES:
        repeated = (value for value, times in zip(values, counts, strict=True) for _ in range(int(times)))
        sure = cues.has("statistics.frequency", rows[1][0])
        yield Sample(_letter(label), tuple(repeated), sure, is_grouped=is_grouped, is_tallied=True)


def _with_frequencies(lists: list[Sample], text: str) -> list[Sample]:
    """ "The values 1, 2, 3 have the frequencies 10, 5, 5" is one sample."""
    if len(lists) != 2 or len(lists[0].values) != len(lists[1].values) or lists[1].name not in ("", "f"):
        return lists
    cue = cues.first("statistics.frequencies", text)
    if not (cue and re.search(rf"[\d{cues.FORMULA}]", text[: cue.start()])):
        return lists
    rows = [(lists[0].name, lists[0].values), ("f", lists[1].values)]
    return list(_weighted(rows, is_grouped=cues.has("statistics.midpoints", text))) or lists


def _letter(label: str) -> str:
    """The `x` of `x_i` or of "Hours (x)". Observed and expected counts are O and E."""
    if found := re.fullmatch(r"(?:.*[ (])?([A-Za-z])(?:_[ijk])?\)?(?: \(.*\))?", label):
        return found[1]
    return next(
        (cue[0].upper() for cue in ("observed", "expected") if cues.has(f"statistics.{cue}", label)), ""
    )
