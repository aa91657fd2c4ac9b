"""Spells a written term out as arithmetic, by the text's own definitions and then by custom.

A term has a `Value` for each convention that it may follow, and none if something in it has no meaning.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from derive.reading.definitions import CONSTANTS, is_value, meanings
from derive.reading.prose import cues
from derive.reading.scope import OPEN, Definition
from derive.reading.statistics import quantiles, sampling, tables
from derive.reading.statistics.context import Context
from derive.reading.statistics.conventions import ENDS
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
from derive.reading.statistics.setting import setting
from derive.reading.statistics.value import ALWAYS, Moment, Value, combined, distinct
from derive.reading.statistics.variants import VARIANTS
from derive.terms import build as b
from derive.terms.decimals import figure
from derive.terms.fold import folded
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import substitute, subterms

# Definitions are followed this deep, and a link may look at this many terms.
MAX_DEPTH, MAX_TERMS = 12, 4000
_COLUMN = "statistics.column"  # the observations of one sample, inside a sum over them
_ORDINALS = {"1": 0, "x": 0, "a": 0, "2": 1, "y": 1, "b": 1}
# What a text supplies and never works out, and letters that need no cue inside a formula
_CELLS = {"a": "true_positives", "b": "false_positives", "c": "false_negatives", "d": "true_negatives"}
_GIVEN = ("size", "null", "successes", *_CELLS.values())
_INPUTS = ("size", "successes", "standard_deviation", "significance", "critical_z", "critical_t", "freedom")
_NAMED_EITHER_WAY = ("slope", "intercept", "covariance")
_OF_A_MEAN = "the law of the sample mean"
_DIFFERENCES = ("3", "d")
_OVER: dict[str, Callable[..., Term]] = {
    "sum": b.add,
    "maxover": partial(b.apply, "max"),
    "minover": partial(b.apply, "min"),
}
_HALF = b.num(Fraction(1, 2))
_OF_VALUES: dict[str, Callable[[Sequence[Fraction]], Iterable[Fraction | int]]] = {
    "length": lambda values: [len(values)],
    "largest": lambda values: [max(values)],
    "smallest": lambda values: [min(values)],
    "middle": lambda values: [statistics.median(values)],
    "commonest": statistics.multimode,
}


class Values:
    def __init__(self, context: Context) -> None:
        self.context, self.facts, self.head = context, context.facts, context.head
        self.open: list[object] = []  # what is being spelt out, which cannot rest on itself
        self.steps = 0
        self.withheld = ""  # why a customary formula was not used

    def is_sure(self, value: Value) -> bool:
        return self.context.is_sure(value) and self.steps <= MAX_TERMS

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
        is_summed = term.op == "sym" and "sum" in self.open and any(arg.op == "sym" for arg in term.args)
        if is_summed and (found := self._observation(term)):  # `x_i` is no count of successes here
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

    def _defined(self, term: Term) -> list[Value]:
        found = next(iter(self.context.in_force(term)), None) if term.op in ("sym", "call", "pow") else None
        if found is None or (term is self.head and is_value(found)):
            return []
        values = self._by(found, term)
        if is_value(found) and values:  # it may have been rounded, and later lines may use all its digits
            values += [one for one in self._named(term, stated=False) if one.since <= Moment(found.order)]
        return distinct(values)

    def _by(self, found: Definition, term: Term) -> list[Value]:
        arguments = dict(zip(found.head.args, term.args, strict=True)) if found.parameters else {}
        values = self._within(found, lambda: self.of(substitute(found.body, arguments)))
        values += [replace(one, term=found.shown) for one in values[:1] if found.shown]
        since = Moment(found.order) if is_value(found) else ALWAYS
        # A unit after a plain number puts it in doubt, which does not matter here.
        likely = not found.doubtful or (figure(found.body) is not None and not found.refuted)
        return [one.but(likely=likely, since=since) for one in values]

    # Quantities

    def _named(self, term: Term, *, stated: bool = True) -> list[Value]:
        if self.context.is_redefined(term) or (term.op == "pow" and self.context.in_force(term.args[0])):
            return []
        if term is self.head and self.context.says_before("other-formula"):
            return []
        rows = quantities_spelt(spelling(term))
        named = self._named_in_words() if term is self.head and rows else set()
        if named and named.isdisjoint(row for row, *_ in rows):
            return [one.but(sure=False) for row in named for one in self.quantity(row, stated=False)]
        cued = [one for one in rows if self.context.says(one[0].key)]
        found = []
        for row, is_plain, label in [one for one in rows if one[1] or one in cued or not cued]:
            is_head = term is self.head
            if (is_head and row.key in _GIVEN) or not (is_plain or cued or self.context.is_statistical):
                continue
            sure = is_plain or bool(cued) or (row.key in _INPUTS if not is_head else self._is_expected(row))
            sure &= not (is_head and term.name.is_word and self.context.says("of-a-law"))
            sure &= not (row.key == "slope" and self._has_second_coefficient)
            sure &= not (row.key == "proportion" and is_head and self.context.is_another_estimate)
            found += [one.but(sure=sure) for one in self.quantity(row, label, stated=stated and not is_head)]
        # An earlier exercise, or a chapter of definitions, may have given the name another formula.
        for lapsed in meanings(self.facts.sure, term)[:1] if found else ():
            if lapsed.order and not is_value(lapsed):
                found += [one.but(likely=False) for one in self._by(lapsed, term)]
        return distinct(found)

    def _named_in_words(self) -> set[Quantity]:
        """Books differ on these names, so "the intercept is β₁" outweighs custom."""
        rows = (QUANTITIES[key] for key in _NAMED_EITHER_WAY)
        return {row for row in rows if cues.ends_with(f"statistics.{row.key}", self.context.lead, slack=1)}

    @property
    def _has_second_coefficient(self) -> bool:
        """In `y = β₁ + β₂ x`, the first is the intercept."""
        formulas = (found.body for group in self.facts.definitions.values() for found in group)
        return any(spelling(part) in ("beta_2", "b_2") for part in subterms(*formulas) if part.op == "sym")

    def _is_expected(self, row: Quantity) -> bool:
        """With no word of its own, `t` or `m` may be many things, and `s` or `b_1` hardly."""
        if row.key in ("z_statistic", "t_statistic") and self.context.claimed.op == "div":
            return bool(self._set("null"))
        name = spelling(self.head)
        if (row.key, name) == ("p_value", "p") and "t_statistic" in self.context.stated:
            lead = self.context.lead.strip()  # as in "t = 2.1, so p = 0.046"
            return lead.startswith(",") and cues.is_all("statistics.label-opening", lead)
        is_telling = name in ("s", "r") or (len(name) > 1 and len(quantities_spelt(name)) == 1)
        is_listed = name in ("s", "s^2") and len(self.context.samples) == 1 and self.context.says("data")
        is_listed = is_listed and cues.is_all("statistics.label-opening", self.context.lead)
        return is_listed or ((is_telling or name == "s^2") and self.context.expects(row.key))

    def by_its_words(self) -> list[Value]:
        """Any name after "the sample mean is" may be that."""
        lead = self.context.words.partition(cues.FORMULA)[0]
        is_taken = self.context.in_force(self.head) or self.context.says_before("other-formula")
        if self.head.op != "sym" or is_taken or not (self.context.samples or self.context.data("counts")[0]):
            return []
        rows = [row for row in QUANTITIES.values() if cues.ends_with(f"statistics.{row.key}", lead, slack=2)]
        return [one.but(sure=False) for row in rows for one in self.quantity(row)]

    def quantity(self, row: Quantity, label: str = "", *, stated: bool = True) -> list[Value]:
        def work() -> list[Value]:
            own = self._as_stated(row.key, label) if stated else []
            is_formula = any(not is_value(one) for _, one in self._candidates(row.key, label)[:1])
            if own and is_formula:
                return own
            worked = [value for one in formulas(self._ways(row)) for value in self._formula(*one, label)]
            if own and self.context.samples and any(ALWAYS > one.since > own[0].since for one in worked):
                own = [one.but(likely=False) for one in own]  # it was given for earlier data
            elif own:  # the data may give it more digits, but no other summary does
                worked = [
                    one for one in worked if one.since <= own[0].since and one.sure and self.context.samples
                ]
            # A number that the data give exactly was not rounded.
            exact = {x.number: x for x in (folded(one.term) for one in worked) if x.op == "num"}
            own = [
                replace(x, term=exact.get(x.term.number, x.term)) if x.term.op == "num" else x for x in own
            ]
            return distinct(own + worked)

        what = (
            ""
            if row.key in _GIVEN
            else f"the {row.key.replace('_', ' ').replace('freedom', 'degrees of freedom')}"
        )
        return [value.but(custom=what) for value in self._within((row.key, label), work)]

    def _ways(self, row: Quantity) -> str:
        for variant in VARIANTS:
            if row.key in variant.formulas and self.context.says(variant.cue):
                self.withheld = self.withheld or variant.cause
                return variant.formulas[row.key]
        return row.formulas

    def _formula(self, mark: str, cue: str, term: Term, label: str) -> list[Value]:
        if cue and self.context.says(cue.lstrip("!")) == cue.startswith("!"):
            return []
        return [value.but(likely=mark != "?", sure=mark != "~") for value in self.of(term, label)]

    def _candidates(self, key: str, label: str) -> list[tuple[str, Definition]]:
        known = self.context.stated.get(key, [])
        same = [one for one in known if _group(one[0]) == _group(label) and bool(one[0]) == bool(label)]
        # A bare `s` or `n` goes with `x̄`, and the mean of the only sample may have any letter.
        bare = [one for one in known if len(one[0]) < 2 and not one[0].isdigit() and not (label and one[0])]
        if not label:
            return bare if len({one[0] for one in bare}) == 1 else same
        is_shared = key == "size" and (self.context.samples or self.context.says("each-group"))
        return same or (bare if label.isalpha() or is_shared else [])

    def _as_stated(self, key: str, label: str) -> list[Value]:
        """By a formula, or else in words or in a table, whichever came last."""
        values = [v for _, one in self._candidates(key, label)[:1] for v in self._by(one, one.head)]
        summaries, origin = self.context.data("summaries")
        listed, place = (summaries or {}).get(key, ()), _ORDINALS.get(label.rpartition("_")[2].lower())
        if label.isdigit() or len(listed) > 1 or key.startswith("stated"):
            listed = listed[place : place + 1] if place is not None else ()
        if listed and listed[0] is not OPEN and not (values and values[0].since > origin.since):
            return [replace(origin, term=listed[0])]
        return values or ([] if label.isdigit() else self._set(key))

    def _set(self, name: str) -> list[Value]:
        value, origin = self.context.data(name)
        return [one.but(since=origin.since) for one in self.of(value)] if isinstance(value, Term) else []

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
            case "own_slope":  # of y on x, without the rival that turns the two round
                return [one for one in self._placeholder("slope", label) if one.likely]
            case "reported_freedom":  # the 24 of `t(24) = 2.1`
                reported = self._candidates("t_statistic", "")[:1]
                return [Value(arg) for _, one in reported for arg in one.head.args]
            case "x":
                return self._column(label)
            case "known_deviation":
                squared = combined(partial(b.apply, "sqrt"), self._as_stated("population_variance", label))
                return self._as_stated("population_deviation", label) or squared
            case "table_freedom":
                return self._of_table(lambda t: [Value(b.num((len(t.rows) - 1) * (len(t.columns) - 1)))])
            case "categories":
                return [] if self.context.data("counts")[0] else self._of_sample("O", _OF_VALUES["length"])
            case "pearson":
                observed, expected = (placeholder("x", b.sym(letter)) for letter in "OE")
                return self.of(Term("total", (b.div(b.power(b.sub(observed, expected), b.TWO), expected),)))
        return self._set(key)

    # Samples

    def _chosen(self, label: str, *, by_rank: bool = False) -> Iterator[tuple[Sequence[Fraction], Value]]:
        """The samples that a label may mean."""
        samples, origin = self.context.samples, self.context.data("samples")[1]
        table, of_table = self.context.data("counts")
        names = [sample.name.lower() for sample in samples]
        own = label.rpartition("_")[2].lower()
        if label in ("O", "E") and isinstance(table, Counts) and not {"o", "e"} <= {*names}:
            if all(table.expected):
                yield (table.expected if label == "E" else sum(table.cells, ())), of_table
            return
        place = {"1": "x", "2": "y"}.get(own, own) if own not in names else own
        if place in names:
            chosen = [(samples[names.index(place)], True, True)]
        elif {*names} == {"o", "e"}:  # they are no two samples
            chosen = []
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
        paired = self.context.says("regression") or self.context.says("paired")
        for sample, likely, sure in chosen:
            # The midpoints of classes give a mean, but no median or extremes.
            if not (by_rank and sample.is_grouped):
                yield sample.values, origin.but(likely=likely, sure=sure and (sample.sure or paired))

    def _of_sample(
        self, label: str, work: Callable[[Sequence[Fraction]], Iterable[Fraction | int]]
    ) -> list[Value]:
        chosen = self._chosen(label, by_rank=work is not _OF_VALUES["length"])
        return distinct(replace(origin, term=b.num(x)) for values, origin in chosen for x in work(values))

    def _column(self, label: str) -> list[Value]:
        return [
            replace(one, term=Term(_COLUMN, tuple(map(b.num, values)))) for values, one in self._chosen(label)
        ]

    def _observation(self, symbol: Term) -> list[Value]:
        """`x_3`, `x_{(3)}`, and inside a sum `x_i` or `x`."""
        name = symbol.name
        is_marked = name.accents or name.superscript or name.is_word
        if symbol.op != "sym" or is_marked or self.context.is_redefined(symbol):
            return []
        label = spelling(symbol).partition("_")[2]
        if label.strip("()").isdigit():
            at, order = int(label.strip("()")), sorted if "(" in label else list
            known = self._of_sample(name.letter, lambda values: order(values)[at - 1 : at] if at else [])
            return [replace(one, sure=False, custom=one.custom * ("(" in label)) for one in known]
        if "sum" not in self.open or not (not label or label.replace(",", "") in ("i", "j", "k", "ij")):
            return []
        is_named = name.letter in "xXyYdDOE" or any(one.name == name.letter for one in self.context.samples)
        return self._column(name.letter) if is_named else []

    def _over(self, term: Term, label: str) -> list[Value]:
        body, *limits = term.args
        if limits and limits[1] not in (OPEN, b.ONE):
            return []
        if term.op == "sum" and any(one.is_tallied for one in self.context.samples):
            body = self._once_for_each(body, limits)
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

    def _once_for_each(self, body: Term, limits: list[Term]) -> Term:
        """Under a table of frequencies, `Σ f x` is `Σ x` over the values written out."""
        factors = body.args if body.op == "mul" else (body,)
        rest = [one for one in factors if spelling(one) not in ("f", "f_i")]
        if len(rest) != len(factors) - 1 or limits[2:] not in ([], [OPEN]):
            return body
        return b.mul(*rest) if rest else b.add(b.mul(b.ZERO, placeholder("x")), b.ONE)

    # Tables

    def _of_table(self, work: Callable[[Counts], Iterable[Value]]) -> list[Value]:
        table, origin = self.context.data("counts")
        if table and table.is_of_rates and self.open[-1:] != [("relative_risk", "")]:
            self.withheld = "a table of times at risk gives only the ratio of its rates"
            return []
        found = work(table) if isinstance(table, Counts) else ()
        return distinct(one.but(sure=origin.sure, since=origin.since, custom="the table") for one in found)

    def _of_cells(self, term: Term) -> list[Value]:
        def work(table: Counts) -> Iterator[Value]:
            for one, likely in tables.layouts(table, self.context.words, of_test=term.op == "test"):
                cells = zip("abcd", sum(one.cells, ()), strict=True)
                numbers = {placeholder(f"cell_{letter}"): b.num(count) for letter, count in cells}
                yield Value(substitute(term.args[0], numbers), likely)

        named = {placeholder(f"cell_{letter}"): placeholder(key) for letter, key in _CELLS.items()}
        return self._of_table(work) or (self.of(substitute(term.args[0], named)) if term.op == "test" else [])

    # Quantiles and tail areas

    @property
    def _is_about_tests(self) -> bool:
        return self.context.says("inference") or self.context.is_customary

    def _quantile(self, term: Term) -> list[Value]:
        if term.op == "call" and term.name == r"\Phi^{-1}(#)":
            found = combined(partial(b.apply, "normquantile"), self.of(term.args[0]))
            return [one.but(custom="the normal quantile") for one in found]
        if not (written := quantiles.scripted(term)) or not written.areas or self.context.is_redefined(term):
            return []
        op, is_symmetric = f"{written.family}quantile", written.family in ("norm", "t")
        freedoms, found = self._freedoms(written.family, written.freedoms), []
        stated = setting(self.facts, f"notation of {written.family}")
        upper, lower = (end == stated if stated else self.context.says(end) for end in ENDS)
        earlier = None if is_symmetric else setting(self.facts, f"earlier notation of {written.family}")
        for area in self.of(written.areas[0]):
            size = folded(area.term).number
            small, below = b.num(min(size, 1 - size)), b.num(size)
            shares = [(b.num(1 - size), not lower or upper), (below, not upper or lower)]
            shares.sort(key=lambda share: -share[0].number)
            if upper != lower:
                shares = [share for share in shares if share[1]]
            elif len(ends := self.context.named_ends) == 1:
                shares = [(share, end in ends) for end, (share, _) in zip(ENDS, shares, strict=True)]
            elif used := setting(self.facts, quantiles.tail_setting(written)) or earlier:
                shares = [(share, (share is below) == (used == "lower")) for share, _ in shares]
            elif (
                not is_symmetric and self.context.says("rejects-above") and not self.context.says("interval")
            ):
                shares = [(share, share.number > _HALF.number) for share, _ in shares]
            if is_symmetric and upper == lower:  # some tables are entered by both tails, or by the level
                both = b.num(1 - small.number / 2)
                if self.context.says("both-tails"):
                    shares = [(both, True), *((share, False) for share, _ in shares)]
                elif term is not self.head and self.context.says_before("margin_of_error"):
                    shares = [(share, share.number > _HALF.number) for share, _ in shares] + [(both, False)]
                else:
                    shares.append((both, self.context.says("sides") and self.context.says("two-sided")))
            for share, likely in shares if 0 < size < 1 else ():
                entered = [replace(area, term=share).but(likely=likely)]
                found += combined(partial(b.apply, op), entered, *freedoms)
        sure = self._is_about_tests or (bool(written.freedoms) and term.op != "call")
        sure &= not self.context.says_before("other-law")
        return [one.but(sure=sure, custom="the quantile") for one in distinct(found)]

    def _freedoms(self, family: str, written: list[Term]) -> list[list[Value]]:
        if written or family == "norm":
            return [self.of(freedom) for freedom in written]
        return [[] if family == "f" else self.of(_freedom_of(family))]

    def _probability(self, call: Term) -> list[Value]:
        if not (operator := operator_of(call)) or operator.sub:
            return []
        if operator.kind != "mass":
            ways = sampling.moments(self.facts, call) if self._is_sampled else []
            return [
                one.but(likely=likely, custom=_OF_A_MEAN) for term, likely in ways for one in self.of(term)
            ]
        if not quantiles.compares(call):
            return self._of_table(lambda table: map(Value, filter(None, [tables.probability(table, call)])))
        if any(_sign(folded(one.term)) < 0 for one in self.of(quantiles.width_of(call))):
            return []
        for place, arg in enumerate(call.args):
            if sampling.is_a_mean(arg):
                return self._of_a_mean(call, place)
            if operator_of(self.context.claimed) and (
                scores := sampling.standardised(self.facts, call, place)
            ):
                # As in `P(X < 494) = P(Z < -1.5)`. The stated law alone judges a number.
                area = quantiles.area_of(scores, "norm", [], place)
                return [
                    one.but(sure=False, custom="standardising") for one in (self.of(area) if area else ())
                ]
            if variable := self._variable(arg.args[0] if arg.op == "abs" else arg):
                family, written, sure = variable
                marks = [_freedom_of(family)] * (not written and family != "norm")
                area = quantiles.area_of(call, family, written or marks, place)
                if area and (family != "f" or written):
                    sure &= not self.context.says_here("noncentral")
                    return [one.but(sure=sure, custom="the tail area") for one in self.of(area)]
        return []

    @property
    def _is_sampled(self) -> bool:
        is_listed = any(law.op == "probability.identical" for law in self.facts.sure.laws)
        return (is_listed or self.context.says("data")) and not self.context.says("variant")

    def _of_a_mean(self, call: Term, place: int) -> list[Value]:
        """The mean of n draws is normal if they are, and else nearly so."""
        draws = sampling.draws_behind(self.facts, call.args[place])
        if not (draws and self._is_sampled) or self.context.is_redefined(call.args[place]):
            return []
        found = []
        for mean, error, likely in draws.laws:
            scores = (x if at == place else b.div(b.sub(x, mean), error) for at, x in enumerate(call.args))
            area = quantiles.area_of(call.with_args(tuple(scores)), "norm", [], place)
            found += [one.but(likely=likely) for one in (self.of(area) if area else ())]
        sure = (draws.is_normal or self.context.is_customary) and not self.context.says_here("noncentral")
        return [one.but(sure=sure, custom=_OF_A_MEAN) for one in found]

    def _variable(self, term: Term) -> tuple[str, list[Term], bool] | None:
        """Its family and degrees of freedom, and whether that is sure."""
        for stated in setting(self.facts, "laws") or ():
            if stated.law.args[0] is term:
                family = quantiles.BY_LAW.get(stated.law.name)
                return (family, list(stated.law.args[1:]), True) if family and not stated.given else None
        written = quantiles.scripted(term)
        is_defined = self.context.in_force(term) and not self.context.says("inference")
        if not written or written.areas or is_defined:
            return None
        has_law = any(
            term in subterms(law) for law in self.facts.sure.laws if law.op == "probability.follows"
        )
        sure = self._is_about_tests or (written.family == "chi2" and bool(written.freedoms))
        return None if has_law else (written.family, written.freedoms, sure)


def _expected(table: Counts, label: str) -> Iterator[Value]:
    """Of the cell whose row and column are the two digits of the label."""
    row, column = (int(digit) - 1 for digit in label.replace(",", ""))
    if row < len(table.rows) and column < len(table.columns):
        yield Value(b.num(table.expected[row * len(table.columns) + column]))


def _sign(term: Term) -> int:
    """Of a product of numbers and roots, and else 0."""
    if term.op in ("neg", "mul", "div"):
        return math.prod(map(_sign, term.args), start=-1 if term.op == "neg" else 1)
    return 1 if term.op == "sqrt" else (term.number > 0) - (term.number < 0)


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
    return combined(partial(b.apply, "normcdf"), points if len(exact) == len(points) else points + rounded)


def _quantiles(values: Sequence[Fraction], share: Fraction) -> Iterator[Fraction]:
    """A quartile by each rule that is taught: two interpolations, the medians of the halves, and by rank."""
    ordered, count = sorted(values, reverse=share > _HALF.number), len(values)
    for method in ("exclusive", "inclusive"):
        yield statistics.quantiles(values, method=method)[int(4 * share) - 1]
    yield from (statistics.median(ordered[:half]) for half in (count // 2, (count + 1) // 2))
    yield sorted(values)[math.ceil(share * count) - 1]
