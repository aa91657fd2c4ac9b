"""What stands around one link: its words, the data in scope, and whether the link is surely about those."""

from __future__ import annotations

import re
import statistics
from functools import cached_property
from typing import Any

from derive.reading.definitions import is_value, meanings
from derive.reading.facts import Facts
from derive.reading.prose import cues
from derive.reading.scope import OPEN, Definition
from derive.reading.statistics import relevance
from derive.reading.statistics.account import has_unknown_words
from derive.reading.statistics.batches import Batches
from derive.reading.statistics.conventions import ENDS
from derive.reading.statistics.data import Counts, Sample
from derive.reading.statistics.laws import Distributed
from derive.reading.statistics.names import spelling
from derive.reading.statistics.outcomes import relation
from derive.reading.statistics.quantities import quantities_spelt
from derive.reading.statistics.setting import TOPICS, Dated, definitions_in_scope, fact_of, setting
from derive.reading.statistics.value import ALWAYS, LAPSED, SAME_SHARE, Moment, Value
from derive.terms import build as b
from derive.terms.decimals import figure
from derive.terms.fold import folded
from derive.terms.term import Term

_OUTCOMES = ("true_positives", "false_negatives", "false_positives", "true_negatives")
_OF_ONE = ("mean", "median", "variance", "standard_deviation")  # sample


class Context:
    """`head` is the name whose value the link states, and `claimed` is that value."""

    def __init__(self, facts: Facts, words: str, head: Term, claimed: Term = OPEN) -> None:
        self.facts, self.words, self.head, self.claimed = facts, words, head, claimed
        self.lead = words.rpartition(cues.FORMULA)[0].lower()

    # Words

    def says(self, cue: str) -> bool:
        """In the link's own words, or as a topic or a convention of its exercise."""
        tail = setting(self.facts, "tail")
        match cue:
            case "greater" | "less":
                return bool(tail == cue)
            case "two-sided":
                return tail == cue or (not tail and bool(self.says("interval") or self.data("level")[0]))
            case "one-sided":
                return tail in ("one-sided", "greater", "less")
            case "one-sided-test":
                return self.says("one-sided") and not setting(self.facts, "one-bound")
            case "counts-the-opposite":
                return self.counted == "opposite"
            case "restricted-estimate":
                return self.says_here("mle") and self.leaves_out_the_null()
            case "two-groups":
                return self._compares_two_groups
            case "in-pairs":
                return setting(self.facts, "design") == cue and not self.says("regression")
            case "undirected":
                return tail in (None, "one-sided")
            case "pooled" | "unpooled":
                return bool(setting(self.facts, "variances") == cue)
            case "through-origin" | "other-line":
                return bool(setting(self.facts, "line") == cue)
            case "sample" if spelling(self.head) in ("s", "s^2") and not self.says_here("population"):
                # A test or an interval needs the divisor n - 1, and a text keeps to one that it has used.
                is_settled = any(setting(self.facts, name) for name in ("level", "null"))
                is_settled |= self.facts.sure.divides_by_freedom
                is_own = self.says_before("divisor") or has_unknown_words(self.lead, self.samples)
                return bool(setting(self.facts, cue)) or self.says_here(cue) or (is_settled and not is_own)
            case "by-count":
                return bool(setting(self.facts, cue)) or self.says_before(cue)
            case "by-freedom" | "of-the-sample" if not spelling(self.head).startswith("hatsigma"):
                return False
            case "by-freedom":
                is_its_own = any(map(self.says_before, ("mle", "moments", "by-count")))
                return self.says_before(cue) or bool(setting(self.facts, cue) and not is_its_own)
            case "of-the-sample":
                return self.says_before("sample") and not self.says("by-count")
            case "offset" | "other-interval" | "of-a-mean" | "of-two" | "tallied":
                return bool(setting(self.facts, cue))
            case "by-table":
                return bool(self.data("counts")[0]) and "chi_squared" in self.stated
            case "listed":
                return len(self.samples) > 1
            case "unnamed":
                return not all(sample.name for sample in self.samples)
            case "other-prevalence":
                return self._has_another_prevalence
            case "by-z":
                return self.head.name.letter in ("z", "Z") or "z_statistic" in self.stated
        return self.says_here(cue) or (cue in TOPICS and bool(setting(self.facts, cue)))

    def says_here(self, cue: str) -> bool:
        return cues.has(f"statistics.{cue}", self.words)

    def says_before(self, cue: str) -> bool:
        return cues.has(f"statistics.{cue}", self.lead)

    @property
    def named_ends(self) -> list[str]:
        """As in "the upper 5% point" and "the 2.5th percentile"."""
        return [end for end in ENDS if self.says_before(f"{end}-point")]

    @property
    def counted(self) -> str:
        """How the outcome of the tally stands to that of the parameter. See `outcomes.py`."""
        return relation(setting(self.facts, "outcome") or "", setting(self.facts, "counted") or "")

    @property
    def outdated(self) -> tuple[Distributed, ...] | None:
        """The laws that were stated before a second batch of data, if there is one."""
        batches: Batches | None = setting(self.facts, "batches")
        return batches.outdated if batches else None

    def expects(self, key: str) -> bool:
        """Whether the exercise has spoken of this quantity, or has shown that it keeps to custom."""
        return self.is_customary or key in (setting(self.facts, "mentioned") or ())

    @property
    def is_customary(self) -> bool:
        """Whether custom has confirmed an earlier line of the section."""
        return bool(setting(self.facts, "customary"))

    @cached_property
    def is_statistical(self) -> bool:
        """Whether a letter such as `s` or `n` may have its customary meaning, with no word to say so."""
        return (
            any(map(self.says, ("inference", "regression", "data")))
            or "mean" in self.stated
            or any(setting(self.facts, name) for name in ("counts", "summaries", "customary", "tail"))
        )

    @property
    def is_varied(self) -> bool:
        """Whether words that were not read may have changed the stated law."""
        return self.says("variant") or bool(setting(self.facts, "varied"))

    def leaves_out_the_null(self, likelihood: Definition | None = None) -> bool:
        """Whether the line is under the null hypothesis, and the likelihood was not written under it."""
        since = setting(self.facts, "null-holds")
        is_written = since and likelihood and Moment(likelihood.order) > since
        return bool(since) and not (is_written or self.says_before("null-is-lifted"))

    @property
    def is_another_estimate(self) -> bool:
        """A MAP or a smoothed estimate has the same hat as a sample proportion."""
        name, _, label = spelling(self.head).partition("_")
        is_labelled = cues.has("statistics.other-estimator", label)
        return name in ("hatp", "hatpi") and (is_labelled or self.says_before("other-estimator"))

    # What the text gives

    def in_force(self, term: Term) -> list[Definition]:
        """The latest first. A guess such as that of `shorthands.py` has no order, and is not among them."""
        return [one for one in meanings(self.facts.sure, term) if one.order and self.facts.in_scope(one)]

    def is_redefined(self, term: Term) -> bool:
        return not all(map(is_value, self.in_force(term)))

    @cached_property
    def stated(self) -> dict[str, list[tuple[str, Definition]]]:
        """The definitions in scope by the quantity that each may be, with its label, the latest first."""
        found: dict[str, list[tuple[str, Definition]]] = {}
        for one in sorted(definitions_in_scope(self.facts), key=lambda one: -one.order):
            rows = quantities_spelt(spelling(one.head)) if one.order and one.head is not self.head else []
            # A letter such as `b`, which several rows share, is taken for none of them.
            for row, _, label in [row for row in rows if row[1] or len(rows) == 1]:
                found.setdefault(row.key, []).append((label, one))
        return found

    def data(self, name: str) -> tuple[Any, Value]:
        """Data of a closed scope may confirm a number, as two do not agree by luck, and refute none."""
        fact = fact_of(self.facts, name)
        dated = fact.proposition.value if fact and self.facts.in_chapter(fact) else None  # type: ignore[union-attr]
        if not (fact and isinstance(dated, Dated)):
            return None, Value(b.ZERO)
        is_open = self.facts.in_scope(fact)
        if not is_open and isinstance(dated.value, Term):  # another exercise may well have another level
            return None, Value(b.ZERO)
        return dated.value, Value(b.ZERO, since=dated.since if is_open else LAPSED, custom="the data")

    @cached_property
    def samples(self) -> tuple[Sample, ...]:
        return self.data("samples")[0] or ()

    @cached_property
    def _compares_two_groups(self) -> bool:
        """Independent ones, by the words, or by two means where no hypothesis is on one of them."""
        design = setting(self.facts, "design")
        if design == "in-pairs" or self.says("regression") or self.says("of-a-mean"):
            return False
        means = {label for label, _ in self.stated.get("mean", ())}
        in_words = (self.data("summaries")[0] or {}).get("mean", ())
        has_two = len(means) == 2 and not means & {"d", "D"}
        return bool(design or has_two or in_words[1:])

    @cached_property
    def _has_another_prevalence(self) -> bool:
        """Than any margin of the table has."""
        table, in_words = self.data("counts")[0], (self.data("summaries")[0] or {}).get("prevalence", ())
        stated = [*(one.body for _, one in self.stated.get("prevalence", ())[:1]), *in_words]
        cells = [one.body.number for key in _OUTCOMES for _, one in self.stated.get(key, ())[:1]]
        rows = (*table.cells, *table.transposed.cells) if table else (cells[:2], cells[2:]) * 2
        whole = sum(map(sum, rows)) / 2
        shares = (one.number for one in map(folded, stated) if one.op == "num")
        return any(
            all(abs(sum(row) - x * whole) > 2 * SAME_SHARE * x * whole for row in rows) for x in shares
        )

    # Whether a value is meant

    def is_sure(self, value: Value) -> bool:
        # A second number for a name may belong to a new example.
        again = any(
            is_value(one) and Moment(one.order) >= value.since for one in meanings(self.facts.sure, self.head)
        )
        is_plain = value.since == ALWAYS or not self.says_before("elsewhere")
        return value.sure and is_plain and self.is_meant(value) and not again

    def is_ruled_out(self, value: Value) -> bool:
        """Whether a number that fits it is the very slip: of data that have changed, or of other data."""
        if not LAPSED < value.since < ALWAYS:
            return False
        if value.since <= (setting(self.facts, "changed") or LAPSED) or self._has_an_unknown_opening:
            return True
        if self._is_mixed and value.since == self.data("samples")[1].since:
            return True
        labels = {
            label.lower() for row, _, label in quantities_spelt(spelling(self.head)) if row.key in _OF_ONE
        }
        names = (sample.name.lower() or "?" for sample in self.samples)
        is_bare = bool(labels) and labels <= {"", "x"} and labels.isdisjoint(names)
        has_a_subject = cues.FORMULA in self.lead or bool(relevance.subject_of(self.lead))
        return is_bare and len(self.samples) > 1 and has_a_subject

    def is_meant(self, value: Value) -> bool:
        """Whether the link is about the numbers that it rests on, as they were given."""
        if value.since == ALWAYS:
            return True
        changed, unread, borne_out = (
            setting(self.facts, x) or LAPSED for x in ("changed", "unread", "borne-out")
        )
        if value.since <= max(changed, unread if unread > borne_out else LAPSED) or self.is_qualified:
            return False
        if not self.samples or value.since != self.data("samples")[1].since:
            return True
        return not self._is_mixed and any(
            self._is_about(one, is_used=borne_out > value.since) for one in self.samples
        )

    @property
    def _is_mixed(self) -> bool:
        """Beside another list, one of weights or of sizes leaves open which are the data."""
        return len(self.samples) > 1 and any(one.words and not one.sure for one in self.samples)

    @property
    def _has_an_unknown_opening(self) -> bool:
        """As in "by the textbook's rule, …"."""
        opening = cues.first("statistics.qualifies", self.lead)
        if not opening or len(self.samples) != 1:  # of several lists, it may pick one
            return False
        return self.is_qualified and has_unknown_words(opening[0], self.samples)

    def _is_about(self, sample: Sample, *, is_used: bool) -> bool:
        means = (figure(one.shown or one.body) for _, one in self.stated.get("mean", ()))
        mean = statistics.mean(sample.values)
        if any(shown and abs(shown.value - mean) <= abs(mean) * SAME_SHARE for shown in means):
            return True
        is_centre = any(row.key in ("mean", "median") for row, *_ in quantities_spelt(spelling(self.head)))
        claimed = figure(self.claimed) if is_centre else None
        return relevance.is_meant(sample, self.lead, claimed.value if claimed else None, is_used=is_used)

    @cached_property
    def is_qualified(self) -> bool:
        """Whether words such as "among women" may point to other data, or to another formula."""
        table, lead = self.data("counts")[0], self.lead
        labels = (*table.rows, *table.columns) if isinstance(table, Counts) else ()
        if any("|" in part.name for part in (self.head, *self.head.args[:1])) or setting(
            self.facts, "updated"
        ):
            return False  # its words spell out what is given
        if self.says_before("posterior-mean-is") or self.says_before("posterior-variance-is"):
            return has_unknown_words(lead)
        opening = cues.first("statistics.qualifies", lead)
        is_ours = opening and (
            cues.has("statistics.ours", opening[0])
            or not relevance.subject_of(opening[0])
            or any(re.search(rf"\b{re.escape(x)}s?\b", opening[0]) for x in labels)
        )
        return bool(opening and not is_ours) or relevance.is_modified(lead)
