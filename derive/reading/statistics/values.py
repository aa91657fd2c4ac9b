"""Spells a written term out as arithmetic, by the text's own definitions and then by custom.

A term has a `Value` for each convention that it may follow, and none if something in it has no meaning.
"""

from __future__ import annotations

import math
import re
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice, product

from derive.reading.definitions import CONSTANTS, is_value, meanings
from derive.reading.facts import Facts
from derive.reading.prose import cues
from derive.reading.scope import END, OPEN, Definition
from derive.reading.statistics import quantiles, relevance, tables
from derive.reading.statistics.data import Counts, Sample
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantities import (
    PLACEHOLDER,
    QUANTITIES,
    Quantity,
    formulas,
    placeholder,
    quantities_spelt,
)
from derive.reading.statistics.setting import TOPICS, fact_of, setting
from derive.terms import build as b
from derive.terms.decimals import figure
from derive.terms.fold import folded
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import substitute, subterms

# With more conventions than this, a term is not refuted.
MAX_VALUES = 24
# Definitions are followed this deep, and a link may look at this many terms.
MAX_DEPTH, MAX_TERMS = 12, 4000
# Values this near differ only in how the text rounded them, or what they are worked out from.
SAME_SHARE = 0.01
JUST_AFTER = 0.5  # a line, and before the next one, whatever number that has
LAPSED = -1  # for the line of data whose scope has closed
_COLUMN = "statistics.column"  # the observations of one sample, inside a sum over them
_ORDINALS = {"1": 0, "x": 0, "a": 0, "2": 1, "y": 1, "b": 1}
# What a text supplies and never works out, and letters that need no cue inside a formula
_GIVEN = ("size", "null", "successes")
_INPUTS = ("size", "successes", "standard_deviation", "significance", "critical_z", "critical_t", "freedom")
_DIFFERENCES = ("3", "d")
_OVER: dict[str, Callable[..., Term]] = {
    "sum": b.add,
    "maxover": lambda *xs: b.apply("max", *xs),
    "minover": lambda *xs: b.apply("min", *xs),
}
_HALF = b.num(Fraction(1, 2))
_OF_VALUES: dict[str, Callable[[Sequence[Fraction]], Iterable[Fraction | int]]] = {
    "length": lambda values: [len(values)],
    "largest": lambda values: [max(values)],
    "smallest": lambda values: [min(values)],
    "middle": lambda values: [statistics.median(values)],
    "commonest": statistics.multimode,
}


@dataclass(frozen=True)
class Value:
    term: Term
    likely: bool = True  # else it only stops a refutation
    sure: bool = True  # the text means this or one of the other values
    since: float = END  # the first line that it takes a number from
    custom: str = ""  # what custom was asked for, in words

    def but(self, *, likely: bool = True, sure: bool = True, since: float = END, custom: str = "") -> Value:
        return Value(
            self.term,
            self.likely and likely,
            self.sure and sure,
            min(self.since, since),
            custom or self.custom,
        )


def combined(make: Callable[..., Term | None], *choices: Sequence[Value]) -> list[Value]:
    found = []
    for parts in islice(product(*choices), 4 * MAX_VALUES):
        if term := make(*(part.term for part in parts)):
            value = Value(term, sure=math.prod(map(len, choices)) <= 4 * MAX_VALUES)
            for part in reversed(parts):
                value = value.but(likely=part.likely, sure=part.sure, since=part.since, custom=part.custom)
            found.append(value)
    return _distinct(found)


def _distinct(values: Iterable[Value]) -> list[Value]:
    found: dict[Term, Value] = {}
    for value in sorted(values, key=lambda value: (not value.likely, not value.sure)):
        found.setdefault(folded(value.term), value)
    return [value.but(sure=len(found) <= MAX_VALUES) for value in islice(found.values(), MAX_VALUES)]


class Values:
    """Under the facts and the words of one link. `head` is the name whose value the link states."""

    def __init__(self, facts: Facts, words: str, head: Term, claimed: Term = OPEN) -> None:
        self.facts, self.words, self.head, self.claimed = facts, words, head, claimed
        self.lead = words.rpartition(cues.FORMULA)[0].lower()
        self.open: list[object] = []  # what is being spelt out, which cannot rest on itself
        self.steps = 0

    def says(self, cue: str) -> bool:
        tail = setting(self.facts, "tail")
        match cue:
            case "greater" | "less":
                return bool(tail == cue)
            case "two-sided":
                return tail == cue or (
                    not tail and bool(self.says("interval") or setting(self.facts, "level"))
                )
            case "one-sided":
                return tail in ("one-sided", "greater", "less")
            case "undirected":
                return tail in (None, "one-sided")
            case "pooled" | "unpooled":
                return bool(setting(self.facts, "variances") == cue)
            case "offset" | "by-count":
                return bool(setting(self.facts, cue))
            case "unnamed":
                return not all(sample.name for sample in self._samples[0])
        return self.says_here(cue) or (cue in TOPICS and bool(setting(self.facts, cue)))

    def says_here(self, cue: str) -> bool:
        return cues.has(f"statistics.{cue}", self.words)

    def _is_current(self, value: Value) -> bool:
        """Whether its numbers are in scope, and nothing since they were given may have changed them."""
        unread = fact_of(self.facts, "unread")
        changed = setting(self.facts, "unread") and unread and unread.line >= value.since
        return not changed and value.since != LAPSED

    def is_sure(self, value: Value) -> bool:
        # A second number for a name may belong to a new example.
        again = any(is_value(one) and one.line >= value.since for one in meanings(self.facts.sure, self.head))
        is_plain = value.since == END or not self.says_before("elsewhere")
        return value.sure and is_plain and self.is_meant(value) and not again and self.steps <= MAX_TERMS

    def says_before(self, cue: str) -> bool:
        return cues.has(f"statistics.{cue}", self.lead)

    def is_meant(self, value: Value) -> bool:
        """Whether the link is about the numbers that it rests on, as they were given."""
        samples, origin = self._samples
        # Beside another list, one of weights or of sizes leaves open which are the data.
        is_mixed = len(samples) > 1 and any(one.words and not one.sure for one in samples)
        if value.since == origin.since and samples and (is_mixed or not any(map(self._is_about, samples))):
            return False
        return self._is_current(value) and (value.since == END or not self.is_qualified)

    def _is_about(self, sample: Sample) -> bool:
        means = (figure(one.shown or one.body) for _, one in self._stated.get("mean", ()))
        mean = statistics.mean(sample.values)
        if any(shown and abs(shown.value - mean) <= abs(mean) * SAME_SHARE for shown in means):
            return True
        is_centre = any(row.key in ("mean", "median") for row, *_ in quantities_spelt(spelling(self.head)))
        claimed = figure(self.claimed) if is_centre else None
        return relevance.is_meant(sample, self.lead, claimed.value if claimed else None)

    @cached_property
    def is_qualified(self) -> bool:
        """Whether words such as "among women" may point to other data, or to another formula."""
        table, lead = self._data("counts")[0], self.lead
        labels = (*table.rows, *table.columns) if isinstance(table, Counts) else ()
        opening = cues.first("statistics.qualifies", lead) if "|" not in self.head.name else None
        is_ours = opening and (
            cues.has("statistics.ours", opening[0])
            or any(re.search(rf"\b{re.escape(x)}s?\b", opening[0]) for x in labels)
        )
        return bool(opening and not is_ours) or relevance.is_modified(lead)

    def of(self, term: Term, label: str = "") -> list[Value]:
        """`label` tells of which sample the placeholders in it speak."""
        self.steps += 1
        if self.steps > MAX_TERMS or len(self.open) > MAX_DEPTH:
            return []
        if term.op in ("num", "const") or term is b.PLUS_MINUS:
            return [Value(term)]
        if term.op == PLACEHOLDER:
            return self._placeholder(term.name, spelling(term.args[0]) if term.args else label)
        if term.op in ("total", *_OVER):
            return self._over(term, label)
        if term.op in ("table", "test"):
            return self._of_cells(term)
        if term.op == "quartile":
            return self._of_sample(label, lambda values: _quantiles(values, folded(term.args[0]).number))
        if found := self._defined(term) or self._quantile(term) or self._probability(term):
            return found
        if term.op in ("sym", "call", "pow", "mul") and (found := self._named(term)):
            return found
        if term.op in ("sym", "call"):
            return [Value(term)] if term.name in CONSTANTS else self._observation(term)
        parts = []
        for arg in term.args:
            parts.append(self.of(arg, label))
            if not parts[-1]:
                return []
        if term.op == "area":
            return _normal_areas(parts[0])
        if term.op == "between":
            return combined(
                lambda centre, gap: b.matrix([[b.sub(centre, gap)], [b.add(centre, gap)]]), *parts
            )
        return combined(lambda *args: term.with_args(args), *parts)

    def _within(self, subject: object, work: Callable[[], list[Value]]) -> list[Value]:
        if subject in self.open:
            return []
        self.open.append(subject)
        found = work()
        self.open.pop()
        return found

    # What the text defines

    def in_force(self, term: Term) -> list[Definition]:
        """The latest first. A guess such as that of `shorthands.py` has no order, and is not among them."""
        return [one for one in meanings(self.facts.sure, term) if one.order and self.facts.in_scope(one)]

    def _defined(self, term: Term) -> list[Value]:
        found = next(iter(self.in_force(term)), None) if term.op in ("sym", "call", "pow") else None
        if found is None or (term is self.head and is_value(found)):
            return []
        values = self._by(found, term)
        if is_value(found) and values:  # it may have been rounded, and later lines may use all its digits
            values += [one for one in self._named(term, stated=False) if one.since <= found.line]
        return _distinct(values)

    def _by(self, found: Definition, term: Term) -> list[Value]:
        arguments = dict(zip(found.head.args, term.args, strict=True)) if found.parameters else {}
        values = self._within(found, lambda: self.of(substitute(found.body, arguments)))
        values += [replace(one, term=found.shown) for one in values[:1] if found.shown]
        since: float = found.line if is_value(found) else END
        if found.order >= (setting(self.facts, "unread") or END):  # "a second sample has n = 20"
            since += JUST_AFTER
        # A unit after a plain number puts it in doubt, which does not matter here.
        likely = not found.doubtful or (figure(found.body) is not None and not found.refuted)
        return [one.but(likely=likely, since=since) for one in values]

    def _is_redefined(self, term: Term) -> bool:
        return not all(map(is_value, self.in_force(term)))

    @cached_property
    def _stated(self) -> dict[str, list[tuple[str, Definition]]]:
        """The definitions in scope by the quantity that each may be, with its label, the latest first."""
        found: dict[str, list[tuple[str, Definition]]] = {}
        known = (
            one
            for group in self.facts.definitions.values()
            for one in group
            if one.order and self.facts.in_scope(one)
        )
        for one in sorted(known, key=lambda one: -one.order):
            rows = quantities_spelt(spelling(one.head)) if one.head is not self.head else []
            # A letter such as `b`, which several rows share, is taken for none of them.
            for row, _, label in [row for row in rows if row[1] or len(rows) == 1]:
                found.setdefault(row.key, []).append((label, one))
        return found

    # Quantities

    def _named(self, term: Term, *, stated: bool = True) -> list[Value]:
        if self._is_redefined(term) or (term.op == "pow" and self.in_force(term.args[0])):
            return []
        if term is self.head and self.says_before("other-formula"):
            return []
        rows = quantities_spelt(spelling(term))
        cued = [one for one in rows if self.says(one[0].key)]
        found = []
        for row, is_plain, label in cued or rows:
            is_head = term is self.head
            if (is_head and row.key in _GIVEN) or not (is_plain or cued or self.is_statistical):
                continue
            sure = is_plain or bool(cued) or (not is_head and row.key in _INPUTS)
            found += [one.but(sure=sure) for one in self.quantity(row, label, stated=stated and not is_head)]
        # An earlier exercise, or a chapter of definitions, may have given the name another formula.
        for lapsed in meanings(self.facts.sure, term)[:1] if found else ():
            found += [
                one.but(likely=False)
                for one in self._by(lapsed, term)
                if lapsed.order and not is_value(lapsed)
            ]
        return _distinct(found)

    @cached_property
    def is_statistical(self) -> bool:
        """Whether a letter such as `s` or `n` may have its customary meaning, with no word to say so."""
        return (
            any(map(self.says, ("inference", "regression", "data")))
            or "mean" in self._stated
            or any(setting(self.facts, name) for name in ("counts", "summaries"))
        )

    def by_its_words(self) -> list[Value]:
        """Any name after "the sample mean is" may be that."""
        lead = self.words.partition(cues.FORMULA)[0]
        if (
            self.head.op != "sym"
            or self.in_force(self.head)
            or self.says_before("other-formula")
            or not (self._samples[0] or self._data("counts")[0])
        ):
            return []
        rows = [row for row in QUANTITIES.values() if cues.ends_with(f"statistics.{row.key}", lead, slack=2)]
        return [one.but(sure=False) for row in rows for one in self.quantity(row)]

    def quantity(self, row: Quantity, label: str = "", *, stated: bool = True) -> list[Value]:
        def work() -> list[Value]:
            own = self._as_stated(row.key, label) if stated else []
            is_formula = any(not is_value(one) for _, one in self._candidates(row.key, label)[:1])
            if own and is_formula:
                return own
            worked = [value for one in formulas(row.formulas) for value in self._formula(*one, label)]
            if own:  # the data may give it more digits, but no other summary does
                worked = [
                    one for one in worked if one.since <= own[0].since and one.sure and self._samples[0]
                ]
            return _distinct(own + worked)

        what = "" if row.key in _GIVEN else f"the {row.key.replace('_', ' ')}"
        return [value.but(custom=what) for value in self._within((row.key, label), work)]

    def _formula(self, mark: str, cue: str, term: Term, label: str) -> list[Value]:
        if cue and self.says(cue.lstrip("!")) == cue.startswith("!"):
            return []
        return [value.but(likely=mark != "?", sure=mark != "~") for value in self.of(term, label)]

    def _candidates(self, key: str, label: str) -> list[tuple[str, Definition]]:
        known = self._stated.get(key, [])
        same = [one for one in known if _group(one[0]) == _group(label) and bool(one[0]) == bool(label)]
        # A bare `s` or `n` goes with `x̄`, and the mean of the only sample may have any letter.
        bare = [one for one in known if len(one[0]) < 2 and not one[0].isdigit() and not (label and one[0])]
        if not label:
            return bare if len({one[0] for one in bare}) == 1 else same
        return same or (bare if label.isalpha() or (key == "size" and self._samples[0]) else [])

    def _as_stated(self, key: str, label: str) -> list[Value]:
        values = [v for _, one in self._candidates(key, label)[:1] for v in self._by(one, one.head)]
        summaries, origin = self._data("summaries")
        listed = summaries.get((key, _group(label))) if isinstance(summaries, dict) else None
        return values or (
            [replace(origin, term=listed)] if listed else [] if label.isdigit() else self._set(key)
        )

    def _set(self, name: str) -> list[Value]:
        value, fact = setting(self.facts, name), fact_of(self.facts, name)
        since = (
            fact.line + JUST_AFTER if fact else END
        )  # other numbers on its own line do not put it in doubt
        return [one.but(since=since) for one in self.of(value)] if isinstance(value, Term) else []

    def _placeholder(self, key: str, label: str) -> list[Value]:
        if key in QUANTITIES:
            return self.quantity(QUANTITIES[key], label)
        if key in _OF_VALUES and (found := self._of_sample(label, _OF_VALUES[key])):
            return found
        match key:
            case "count":
                listed = self._placeholder("length", label)
                return listed or self._as_stated("size", label) or self._as_stated("size", "")
            case "stated_sum" | "stated_squares" | "stated_products":
                return self._as_stated(key, label or "x") or ([] if label else self._as_stated(key, "y"))
            case "expected_cell":
                return self._of_table(lambda table: _expected(table, label))
            case "x":
                return self._column(label)
            case "known_deviation":
                squared = combined(
                    lambda v: b.apply("sqrt", v), self._as_stated("population_variance", label)
                )
                return self._as_stated("population_deviation", label) or squared
            case "table_freedom":
                return self._of_table(lambda t: [Value(b.num((len(t.rows) - 1) * (len(t.columns) - 1)))])
            case "pearson":
                observed, expected = (placeholder("x", b.sym(letter)) for letter in "OE")
                return self.of(Term("total", (b.div(b.power(b.sub(observed, expected), b.TWO), expected),)))
        return self._set(key)

    # Samples

    @cached_property
    def _samples(self) -> tuple[tuple[Sample, ...], Value]:
        samples, origin = self._data("samples")
        return samples[0] if samples else (), origin  # type: ignore[index]

    def _data(self, name: str) -> tuple[object, Value]:
        """Data of a closed scope may confirm a number, as two do not agree by luck, and refute none."""
        fact = fact_of(self.facts, name)
        if fact is None or not self.facts.in_chapter(fact):
            return None, Value(b.ZERO)
        since = fact.line if self.facts.in_scope(fact) else LAPSED
        return fact.proposition.value, Value(b.ZERO, since=since, custom="the data")  # type: ignore[union-attr]

    def _chosen(self, label: str, *, by_rank: bool = False) -> Iterator[tuple[Sequence[Fraction], Value]]:
        """The samples that a label may mean."""
        (samples, origin), (table, of_table) = self._samples, self._data("counts")
        names = [sample.name.lower() for sample in samples]
        own = label.rpartition("_")[2].lower()
        if label in ("O", "E") and isinstance(table, Counts) and not {"o", "e"} <= {*names}:
            if all(table.expected):
                yield (table.expected if label == "E" else sum(table.cells, ())), of_table
            return
        place = {"1": "x", "2": "y"}.get(own, own) if own not in names else own
        if place in names:
            chosen = [(samples[names.index(place)], True, True)]
        elif len(samples) == 1:
            is_its = own in ("", "x") or (label.isalpha() and len(label) == 1 and not names[0])
            chosen = [(samples[0], True, own in ("", "x", "y"))] * is_its
        elif len(samples) == 2 and own in _ORDINALS:
            first, second = samples[:: -1 if _ORDINALS[own] else 1]
            chosen = [(first, True, True)] + [(second, False, True)] * (own.isalpha() and not first.name)
        elif len(samples) == 2 and own in _DIFFERENCES and len({len(one.values) for one in samples}) == 1:
            gaps = [x - y for x, y in zip(samples[0].values, samples[1].values, strict=True)]
            chosen = [(Sample("", tuple(sign * gap for gap in gaps)), True, True) for sign in (1, -1)]
        else:
            chosen = [(sample, True, False) for sample in samples if not own]
        # In a regression the second column is no table of frequencies.
        paired = self.says("regression") or self.says("paired")
        for sample, likely, sure in chosen:
            # The midpoints of classes give a mean, but no median or extremes.
            if not (by_rank and sample.is_grouped):
                yield sample.values, origin.but(likely=likely, sure=sure and (sample.sure or paired))

    def _of_sample(
        self, label: str, work: Callable[[Sequence[Fraction]], Iterable[Fraction | int]]
    ) -> list[Value]:
        chosen = self._chosen(label, by_rank=work is not _OF_VALUES["length"])
        return _distinct(replace(origin, term=b.num(x)) for values, origin in chosen for x in work(values))

    def _column(self, label: str) -> list[Value]:
        return [
            replace(one, term=Term(_COLUMN, tuple(map(b.num, values)))) for values, one in self._chosen(label)
        ]

    def _observation(self, symbol: Term) -> list[Value]:
        """`x_3`, `x_{(3)}`, and inside a sum `x_i` or `x`."""
        name = symbol.name
        if (
            symbol.op != "sym"
            or name.accents
            or name.superscript
            or name.is_word
            or self._is_redefined(symbol)
        ):
            return []
        label = spelling(symbol).partition("_")[2]
        if label.strip("()").isdigit():
            at, order = int(label.strip("()")), sorted if "(" in label else list
            known = self._of_sample(name.letter, lambda values: order(values)[at - 1 : at] if at else [])
            return [replace(one, sure=False, custom=one.custom * ("(" in label)) for one in known]
        if "sum" not in self.open or not (not label or label.replace(",", "") in ("i", "j", "k", "ij")):
            return []
        is_named = name.letter in "xXyYdDOE" or any(one.name == name.letter for one in self._samples[0])
        return self._column(name.letter) if is_named else []

    def _over(self, term: Term, label: str) -> list[Value]:
        body, *limits = term.args
        if limits and limits[1] not in (OPEN, b.ONE):
            return []
        self.open.append("sum")
        bodies = self.of(body, label)
        self.open.pop()

        def written_out(body: Term, count: Term = OPEN) -> Term | None:
            columns = [part for part in subterms(body) if part.op == _COLUMN]
            sizes = {len(column.args) for column in columns}
            if len(sizes) != 1 or (count is not OPEN and folded(count) is not b.num(min(sizes))):
                return None
            rows = (substitute(body, {one: one.args[at] for one in columns}) for at in range(sizes.pop()))
            whole = _OVER.get(term.op, b.add)(*rows)
            return short if (short := folded(whole)).op == "num" else whole

        counts = [self.of(limits[2])] if bodies and limits and limits[2] is not OPEN else []
        return combined(written_out, bodies, *counts)

    # Tables

    def _of_table(self, work: Callable[[Counts], Iterable[Value]]) -> list[Value]:
        table, origin = self._data("counts")
        found = work(table) if isinstance(table, Counts) else ()
        return _distinct(one.but(sure=origin.sure, since=origin.since, custom="the table") for one in found)

    def _of_cells(self, term: Term) -> list[Value]:
        def work(table: Counts) -> Iterator[Value]:
            for one, likely in tables.layouts(table, self.words, of_test=term.op == "test"):
                cells = zip("abcd", sum(one.cells, ()), strict=True)
                numbers = {placeholder(f"cell_{letter}"): b.num(count) for letter, count in cells}
                yield Value(substitute(term.args[0], numbers), likely)

        return self._of_table(work)

    # Quantiles and tail areas

    def _quantile(self, term: Term) -> list[Value]:
        if term.op == "call" and term.name == r"\Phi^{-1}(#)":
            found = combined(lambda area: b.apply("normquantile", area), self.of(term.args[0]))
            return [one.but(custom="the normal quantile") for one in found]
        if not (written := quantiles.scripted(term)) or not written.areas or self._is_redefined(term):
            return []
        op, is_symmetric = f"{written.family}quantile", written.family in ("norm", "t")
        freedoms, found = self._freedoms(written.family, written.freedoms), []
        upper, lower = self.says("upper"), self.says("lower")
        for area in self.of(written.areas[0]):
            size = folded(area.term).number
            small, below = b.num(min(size, 1 - size)), b.num(size)
            shares = [(b.num(1 - size), not lower or upper), (below, not upper or lower)]
            shares.sort(key=lambda share: -share[0].number)
            if upper != lower:
                shares = [share for share in shares if share[1]]
            if is_symmetric and upper == lower:  # some tables are entered by both tails, or by the level
                shares.append((b.num(1 - small.number / 2), self.says("sides") and self.says("two-sided")))
            for share, likely in shares if 0 < size < 1 else ():
                found += combined(
                    lambda *args: b.apply(op, *args),
                    [replace(area, term=share).but(likely=likely)],
                    *freedoms,
                )
        sure = self.says("inference") or (bool(written.freedoms) and term.op != "call")
        return [one.but(sure=sure, custom="the quantile") for one in _distinct(found)]

    def _freedoms(self, family: str, written: list[Term]) -> list[list[Value]]:
        if written or family == "norm":
            return [self.of(freedom) for freedom in written]
        return [[] if family == "f" else self.of(_freedom_of(family))]

    def _probability(self, call: Term) -> list[Value]:
        if not (operator := operator_of(call)) or operator.kind != "mass" or operator.sub:
            return []
        if not quantiles.compares(call):
            return self._of_table(lambda table: map(Value, filter(None, [tables.probability(table, call)])))
        for place, arg in enumerate(call.args):
            if variable := self._variable(arg.args[0] if arg.op == "abs" else arg):
                family, written, sure = variable
                marks = [_freedom_of(family)] * (not written and family != "norm")
                area = quantiles.area_of(call, family, written or marks, place)
                if area and (family != "f" or written):
                    sure &= not self.says_here("noncentral")
                    return [one.but(sure=sure, custom="the tail area") for one in self.of(area)]
        return []

    def _variable(self, term: Term) -> tuple[str, list[Term], bool] | None:
        """Its family and degrees of freedom, and whether that is sure."""
        for stated in setting(self.facts, "laws") or ():
            if stated.law.args[0] is term:
                family = quantiles.BY_LAW.get(stated.law.name)
                return (family, list(stated.law.args[1:]), True) if family and not stated.given else None
        written = quantiles.scripted(term)
        if not written or written.areas or (self.in_force(term) and not self.says("inference")):
            return None
        has_law = any(
            term in subterms(law) for law in self.facts.sure.laws if law.op == "probability.follows"
        )
        sure = self.says("inference") or (written.family == "chi2" and bool(written.freedoms))
        return None if has_law else (written.family, written.freedoms, sure)


def _expected(table: Counts, label: str) -> Iterator[Value]:
    """Of the cell whose row and column are the two digits of the label."""
    row, column = (int(digit) - 1 for digit in label.replace(",", ""))
    if row < len(table.rows) and column < len(table.columns):
        yield Value(b.num(table.expected[row * len(table.columns) + column]))


def _freedom_of(family: str) -> Term:
    return placeholder("student_freedom" if family == "t" else "freedom")


def _group(label: str) -> object:
    own = label.rpartition("_")[2].lower()
    return _ORDINALS.get(own, own)


def _normal_areas(points: list[Value]) -> list[Value]:
    """A printed table is entered with two decimals."""
    hundred = b.num(100)
    rounded = combined(lambda z: b.div(b.apply("floor", b.add(b.mul(z, hundred), _HALF)), hundred), points)
    exact = [one for one in points if (x := folded(one.term)).op == "num" and not x.number * 100 % 1]
    return combined(
        lambda z: b.apply("normcdf", z), points if len(exact) == len(points) else points + rounded
    )


def _quantiles(values: Sequence[Fraction], share: Fraction) -> Iterator[Fraction]:
    """A quartile by each rule that is taught: two interpolations, the medians of the halves, and by rank."""
    ordered, count = sorted(values, reverse=share > _HALF.number), len(values)
    for method in ("exclusive", "inclusive"):
        yield statistics.quantiles(values, method=method)[int(4 * share) - 1]
    yield from (statistics.median(ordered[:half]) for half in (count // 2, (count + 1) // 2))
    yield sorted(values)[math.ceil(share * count) - 1]
