"""What one sentence adds to the setting of a statistical exercise: data, laws, a level, hypotheses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from derive.notation import syntax as s
from derive.notation.trees import descendants
from derive.reading.definitions import is_closed, is_value, meanings
from derive.reading.facts import Extent, Fact, Facts, Said, Setting
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence, Statement
from derive.reading.scope import OPEN, Definition
from derive.reading.sides import ReaderFor, terms_in
from derive.reading.stance import is_joint
from derive.reading.statistics.account import (
    has_a_reservation,
    has_unknown_words,
    is_a_caption,
    is_unaccounted,
    turns_the_regression_round,
)
from derive.reading.statistics.aims import aims_in, known_after
from derive.reading.statistics.batches import Batches, batches_after, is_a_prior
from derive.reading.statistics.circumstances import circumstances_in, null_in
from derive.reading.statistics.conventions import divisor_in, tails_in
from derive.reading.statistics.data import NUMERAL, Data, Sample
from derive.reading.statistics.densities import densities_after
from derive.reading.statistics.figures import Figures, figures_in
from derive.reading.statistics.intervals import interval_in
from derive.reading.statistics.laws import laws_in, limiting
from derive.reading.statistics.lines import line_in
from derive.reading.statistics.names import spelling
from derive.reading.statistics.outcomes import counted_in
from derive.reading.statistics.quantities import QUANTITIES, quantities_spelt
from derive.reading.statistics.value import LAPSED, Moment
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.decimals import figure
from derive.terms.term import Term
from derive.terms.walk import free_symbols

# Cues that hold for the rest of their block, and not only for their sentence
TOPICS = (
    "data",
    "other-target",
    "moment-target",
    "sample",
    "delta",
    "inference",
    "mle",
    "information",
    "log-likelihood",
    "regression",
    "variant",
    "upper",
    "lower",
    "both-tails",
    "rejects-above",
    "in-shares",
    "minimised",
    "of-a-law",
    "each-group",
)
_TAILS = {"≠": "two-sided", ">": "greater", "<": "less"}
# Each cue of these has a number in it. What to divide that by
_FIGURES = {"level": 100, "significance": 100, "freedom": 1}
_USUAL_LEVELS = frozenset(Fraction(percent, 100) for percent in (1, 5, 10))
_QUANTITY_CUES = tuple(f"statistics.{key}" for key in QUANTITIES)
_PARAMETERS = (r"\mu", "p", r"\pi", r"\sigma", r"\theta", r"\lambda", r"\rho")
_GAPS = (r"\Delta", r"\delta", "D", "d")
_TYING = ("statistics.constraint", "statistics.tied")
_POSING = (*_TYING, "statistics.likelihood", "statistics.log-likelihood")
MAX_LAWS = 8
# A whole number up to this may be what the data are multiplied by, though some result has that value too.
MAX_FACTOR = 10


class Dated(NamedTuple):
    """Data or a number of the exercise."""

    value: Any
    since: Moment


def now(facts: Facts) -> Moment:
    return Moment(facts.count, facts.place.number, is_late=True)


def fact_of(facts: Facts, name: str) -> Fact | None:
    """The one in scope, or else the latest."""
    known = facts.stated.get((Setting, name))
    return facts.ruling(known) if known else None


def setting(facts: Facts, name: str) -> Any:
    """Its value, if it is in scope."""
    fact = fact_of(facts, name)
    return fact.proposition.value if fact and facts.in_scope(fact) else None  # type: ignore[union-attr]


def leaves_its_law(facts: Facts) -> bool:
    """Whether this sentence speaks of a posterior after a prior, or the like. See `circumstances.py`."""
    return setting(facts, "updated") is not None


def definitions_in_scope(facts: Facts) -> list[Definition]:
    return [one for group in facts.definitions.values() for one in group if facts.in_scope(one)]


def _in_scope(facts: Facts, name: str) -> Any:
    dated = setting(facts, name)
    return dated.value if dated else None


def setting_in(sentence: Sentence, facts: Facts, reader_for: ReaderFor) -> Iterator[Said]:
    data = Data(sentence, reader_for)
    found = _topics(data.text) | ({"open-summaries": False} if setting(facts, "open-summaries") else {})
    if not (found.get("tail") or setting(facts, "tail")) and cues.has("statistics.differs", data.text):
        found["tail"] = "two-sided"
    notation: list[Said] = []
    for statement in sentence.statements():
        with suppress(Unread):
            found |= _hypothesis(statement, facts, reader_for) | divisor_in(statement, sentence, reader_for)
            found |= _logit(statement, reader_for) | _target(statement, reader_for)
            found |= _freedom(statement, facts, reader_for)
            found |= _hypothesised(
                statement, found.get("hypotheses") or setting(facts, "hypotheses"), reader_for
            )
            notation += tails_in(statement, reader_for)
            if (limit := limiting(statement, reader_for)) and limit.estimator.op == "sym":
                found["limit"] = limit
            yield from _null_value(statement, facts, reader_for)
    found |= line_in(sentence, reader_for)
    if (is_under := null_in(sentence, reader_for)) is not None:
        found["null-holds"] = is_under and (setting(facts, "null-holds") or now(facts))
    found |= interval_in(sentence, data.text, reader_for, was_bound=bool(setting(facts, "one-bound")))
    for name, law in laws_in(sentence, reader_for):
        earlier: Any = found.get(name) or setting(facts, name) or ()
        found[name] = (law, *earlier[:MAX_LAWS])
    found |= dict(_of_parameters(sentence, found, facts, reader_for))
    known = setting(facts, "densities") or ()
    if (densities := densities_after(sentence, known, reader_for)) != known:
        found["densities"] = densities
    found |= _numbers(data, facts, speaks_of_data=bool(found.get("data") or setting(facts, "data")))
    yield from _shared_data(data.text, found, facts) if data.has_digits or facts.stated else ()
    samples: Any = found.get("samples") or setting(facts, "samples")
    if turns_the_regression_round(sentence, samples.value if samples else (), reader_for):
        found |= {"changed": now(facts), "turned": True}
    if sentence.tables and ((lettered := data.letters()) or setting(facts, "lettered")):
        found["lettered"] = lettered
    found |= _is_maximising(sentence.text, found, facts) | _ties(sentence, found, facts, reader_for)
    found |= _since_the_prior(sentence, found, facts, reader_for)
    if not setting(facts, "outcome") and (outcome := cues.first("statistics.chance-of", sentence.text)):
        found["outcome"] = outcome[0]
    yield from _variations(sentence, found, facts)
    has_data = any(found.get(name) or setting(facts, name) for name in ("samples", "summaries", "counts"))
    if has_data and cues.find(_QUANTITY_CUES, data.text):
        mentioned = {key for key in QUANTITIES if cues.has(f"statistics.{key}", data.text)}
        found["mentioned"] = frozenset(mentioned.union(setting(facts, "mentioned") or ()))
    yield from circumstances_in(sentence, setting(facts, "circumstances") or {}, facts, reader_for)
    yield from (Said(Setting(name, value), Extent.BLOCK) for name, value in found.items())
    yield from notation


def _of_parameters(
    sentence: Sentence, found: dict[str, Any], facts: Facts, reader_for: ReaderFor
) -> Iterator[tuple[str, Any]]:
    """Which are known, and what estimates them. A new law starts afresh."""
    known, aims = setting(facts, "known"), setting(facts, "aims") or ()
    is_anew = found.get("laws") and setting(facts, "laws")
    if (now_known := known_after(sentence, None if is_anew else known, reader_for)) != known:
        yield "known", now_known
    if (now_aims := (*aims_in(sentence, reader_for), *(() if is_anew else aims))[:MAX_LAWS]) != aims:
        yield "aims", now_aims


def _shared_data(text: str, found: dict[str, Any], facts: Facts) -> Iterator[Said]:
    """Keeps the list of each numbered problem, unless it changes. One that is cited goes into `found`."""
    title, own = cues.first("statistics.problem", text), setting(facts, "problem")
    if title:
        own = int(re.sub(r"\D", "", title[0]))
        yield Said(Setting("problem", own), Extent.DOCUMENT)
    if own and not found.get("samples") and (cited := cues.first("statistics.earlier-data", text)):
        rest = text[title.end() if title else 0 : cited.start()] + text[cited.end() :]
        samples = setting(facts, f"samples {re.sub(r'[^0-9]', '', cited[0]) or own - 1}")
        is_plain = samples and not (re.search(r"\d", rest) or has_unknown_words(rest, samples))
        if is_plain and not setting(facts, "samples"):
            found |= {"samples": Dated(samples, now(facts)), "changed": None, "unread": None}
    if own and (title or any(map(found.get, ("samples", "changed", "unread")))):
        is_only = found.get("samples") and not (found.get("changed") or setting(facts, "samples"))
        yield Said(Setting(f"samples {own}", is_only and found["samples"].value), Extent.DOCUMENT)


def _variations(sentence: Sentence, found: dict[str, Any], facts: Facts) -> Iterator[Said]:
    """Words in the paragraph of a law may restrict its parameter, or what is seen of the sample."""
    is_posing, gives_data = setting(facts, "posing"), found.get("samples") or found.get("summaries")
    is_drawn = sentence.chains and cues.has("probability.identical", sentence.text)
    # With no law before it, a likelihood or a constraint poses the problem.
    is_written = sentence.chains and setting(facts, "varied") is None and cues.find(_POSING, sentence.text)
    if found.get("laws") or found.get("unnamed") or is_drawn or is_written:
        is_varied = has_a_reservation(sentence.text) or bool(is_posing and setting(facts, "varied"))
        yield Said(Setting("varied", is_varied), Extent.BLOCK)
        yield Said(Setting("posing", True), Extent.PARAGRAPH)
    elif is_posing and not gives_data and is_unaccounted(sentence):
        yield Said(Setting("varied", True), Extent.BLOCK)
    if found.get("laws") or is_drawn or (setting(facts, "laws") and is_unaccounted(sentence)):
        yield Said(Setting("strayed", not (found.get("laws") or is_drawn)), Extent.BLOCK)


def _since_the_prior(
    sentence: Sentence, found: dict[str, Any], facts: Facts, reader_for: ReaderFor
) -> dict[str, Batches]:
    earlier = setting(facts, "laws") or ()
    is_anew = any(is_a_prior(one) for one in found.get("laws", ()) if all(one is not x for x in earlier))
    if not (known := Batches() if is_anew else setting(facts, "batches")):
        return {}
    figures = found["summaries"].value if found.get("summaries") else {}
    read = {key: figures[key] for key in ("successes", "mean", "stated_sum") if key in figures}
    read |= {"samples": found["samples"].value} if found.get("samples") else {}
    return {"batches": batches_after(sentence, read, known, earlier, reader_for)}


def _is_maximising(text: str, found: dict[str, Any], facts: Facts) -> dict[str, bool]:
    """Whether the text is on the estimates of maximum likelihood: it has said so, and nothing else since."""
    has_one = found.get("log-likelihood") or setting(facts, "log-likelihood")
    starts = found.get("mle") or (has_one and cues.has("statistics.stationary", text))
    if not (starts or setting(facts, "maximising")):
        return {}
    goes_on = found.get("laws") or not (has_unknown_words(text) or cues.has("statistics.own-estimate", text))
    return {"maximising": bool(starts or goes_on) and not cues.has("statistics.other-estimator", text)}


def _ties(sentence: Sentence, found: dict[str, Any], facts: Facts, reader_for: ReaderFor) -> dict[str, Any]:
    """What follows "subject to" or its like, and shares that add up to 1. Other signs give a plain pair."""
    ties: list[Term] = []
    for one in sentence.statements() if sentence.chains and cues.find(_POSING, sentence.text) else ():
        first, last = one.chain.members[0], one.chain.members[-1]
        is_whole = isinstance(first, s.Signed) and isinstance(last, s.Number) and last.value == 1
        is_led = is_whole or cues.find(_TYING, one.lead) or (ties and is_joint(one.lead))
        sides = list(terms_in(one.chain, reader_for)) if is_led else []
        if not any("hat" in symbol.name.accents for symbol in free_symbols(*sides)):
            links = zip(one.chain.signs, pairwise(sides), strict=False)
            ties += [Term("eq" if sign.text == "=" else "row", pair) for sign, pair in links]
    if not (ties or setting(facts, "ties")):
        return {}
    new: dict[str, Any] = {"ties": tuple(ties)} if ties or found.get("laws") else {}
    # A hypothesis that is only to be tested ties no estimate.
    if ties and cues.has("statistics.null", sentence.text) and not found.get("mle"):
        return {}
    # "Restricted" is then no word for an unread change of the model.
    words = cues.find("statistics.variant", sentence.text)
    is_read = all(cues.at("statistics.tied", sentence.text, word.start()) for word in words)
    return new | ({"variant": "tied"} if words and is_read and setting(facts, "variant") is not True else {})


def _changes_the_data(data: Data, text: str, facts: Facts) -> bool:
    """`text` is that of the sentence, without the levels that were read."""
    if data.sentence.heading:
        return False
    if cues.has("statistics.changes", text):
        return True
    samples = _in_scope(facts, "samples") or ()
    if not ((counts := _in_scope(facts, "counts")) or samples):
        return False
    if counts and counts.is_in_percent and cues.has("statistics.in-shares", text):
        return True
    if is_a_caption(data.sentence) and not any(sample.words for sample in samples):
        return False
    # A test brings the value of its hypothesis, and a conclusion repeats a result.
    expects_numbers = cues.find(("statistics.inference", "statistics.concludes"), data.text)
    if _has_new_numbers(text, facts) and has_unknown_words(text, samples) and not expects_numbers:
        return True
    return is_unaccounted(data.sentence, samples)


def _topics(text: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if cues.find(tuple(f"statistics.{topic}" for topic in TOPICS), text):
        found = {topic: True for topic in TOPICS if cues.has(f"statistics.{topic}", text)}
    if cue := cues.first("statistics.sides", text):
        found["tail"] = "two-sided" if cues.has("statistics.two-sided", cue[0]) else "one-sided"
    if cues.find(("statistics.unpooled", "statistics.pooled"), text):
        found["variances"] = "unpooled" if cues.has("statistics.unpooled", text) else "pooled"
        found["design"] = "apart"
    elif cues.find(("statistics.apart", "statistics.in-pairs"), text):
        found["design"] = "apart" if cues.has("statistics.apart", text) else "in-pairs"
    return found


def _freedom(statement: Statement, facts: Facts, reader_for: ReaderFor) -> dict[str, object]:
    """`df = 18` is read as a product, and so defines nothing."""
    first = statement.chain.members[0]
    if not (isinstance(first, s.Name) and first.splittable and first.text == "df" and statement.chain.signs):
        return {}
    *_, value = terms_in(statement.chain, reader_for)
    return {"freedom": Dated(value, now(facts))} if figure(value) else {}


def _numbers(data: Data, facts: Facts, *, speaks_of_data: bool) -> dict[str, Any]:
    """The data of a sentence, and from when on it puts those before it in doubt."""
    text, moment, found = data.text, now(facts), dict[str, Any]()
    for name, scale in _FIGURES.items() if data.has_digits else ():
        said = cues.find(f"statistics.{name}", text)
        numbers = {Fraction(x) for cue in said for x in re.findall(r"\d{1,9}(?:\.\d{1,9})?", cue[0])[:1]}
        if numbers:
            found[name] = Dated(b.num(numbers.pop() / scale), moment) if len(numbers) == 1 else None
        for cue in said:
            text = text[: cue.start()] + " " * len(cue[0]) + text[cue.end() :]
    listed: dict[str, Any] = {"counts": data.counts(), "summaries": data.summaries()}
    in_shares = setting(facts, "in-shares") or cues.has("statistics.in-shares", text)
    if listed["counts"] and in_shares and listed["counts"].is_in_percent:
        return found | {"counts": None, "samples": None}
    if samples := data.samples(speaks_of_data=speaks_of_data):
        listed["samples"] = (*_kept(facts, samples), *samples)
    elif not (listed["summaries"] or setting(facts, "samples")):
        known = _in_scope(facts, "summaries") or {}
        listed["summaries"] = (sums := data.sums(known)) != known and sums
    if listed := {name: Dated(value, moment) for name, value in listed.items() if value}:
        is_changed = "samples" in listed and has_a_reservation(text)
        return found | listed | {"changed": moment if is_changed else None, "unread": None}
    # What this sentence gives is not put in doubt by its own words.
    before = moment._replace(is_late=False)
    has_numbers = facts.count or facts.stated  # with nothing to change, the cues need not be compiled
    if has_numbers and _changes_the_data(data, text, facts):
        found["changed"] = before
    elif has_numbers and cues.has("statistics.another", text) and not data.sentence.heading:
        found["unread"] = before
    if not (setting(facts, "samples") or data.sentence.heading):
        figures, rest = figures_in(text, has_a_sample="size" in (_in_scope(facts, "summaries") or ()))
        # Beside a table, only the prevalence may be that of others than it counts.
        if not setting(facts, "counts") or [*figures] == ["prevalence"]:
            text = rest
            found |= _summaries(figures, facts, data, before) if figures else {}
            if figures and setting(facts, "counts") and not cues.has("statistics.changes", text):
                found.pop("changed", None)  # a new prevalence leaves the table as it is
    if data.sentence.tables or (not data.sentence.heading and _has_new_numbers(text, facts)):
        found["unread"] = moment if found.get("summaries") else before
    return found


def _summaries(figures: Figures, facts: Facts, data: Data, before: Moment) -> dict[str, Any]:
    """A summary that is given again is of a second group, if it follows at once, and else of other data."""
    dated, moment = setting(facts, "summaries"), now(facts)
    known: Figures = dated.value if dated else {}
    found: dict[str, Any] = (
        {"tallied": True, "counted": counted_in(data.text)} if "successes" in figures else {}
    )
    found["open-summaries"] = not any(chain.signs for chain in data.sentence.chains)
    if all(known.get(key, values) == values for key, values in figures.items()):
        if any(_is_given_otherwise(facts, key, values) for key, values in figures.items()):
            return found | {"summaries": Dated(figures, moment), "changed": before}
        is_stale = dated and max(setting(facts, x) or LAPSED for x in ("changed", "unread")) >= dated.since
        return found | {"summaries": Dated(figures if is_stale else known | figures, moment)}
    is_pair = all(len(known.get(key, ())) == len(values) == 1 for key, values in figures.items())
    if is_pair and setting(facts, "open-summaries"):
        both = {key: known[key] + values for key, values in figures.items()}
        return found | {"summaries": Dated(both, moment), "unread": None}
    return found | {"summaries": Dated(figures, moment), "changed": before}


def _values_in_scope(facts: Facts) -> Iterator[tuple[Definition, Fraction]]:
    for one in definitions_in_scope(facts):
        if shown := figure(one.shown or one.body):
            yield one, shown.value


def _is_given_otherwise(facts: Facts, key: str, values: tuple[Term, ...]) -> bool:
    return any(
        (row.key, len(label) < 2 and not label.isdigit()) == (key, True) and value != values[0].number
        for one, value in _values_in_scope(facts)
        for row, _, label in quantities_spelt(spelling(one.head))
    )


def _has_new_numbers(text: str, facts: Facts) -> bool:
    """They may make a later line about other data than we hold. A quoted result or level does not."""
    if not any(map(str.isdigit, text)):
        return False
    bare = re.sub(rf"{cues.source('statistics.reference')}\.? *[\d.]+", "", cues.lowered(text))
    numerals = re.findall(rf"({NUMERAL})( ?%)?", bare)
    numbers = {Fraction(x.replace("−", "-")) / (100 if percent else 1) for x, percent in numerals}
    quoted = {value for _, value in _values_in_scope(facts) if value.denominator > 1 or value > MAX_FACTOR}
    sizes = {len(sample.values) for sample in _in_scope(facts, "samples") or ()}
    return not numbers <= {*quoted, *sizes, *_USUAL_LEVELS}


def _kept(facts: Facts, new: list[Sample]) -> list[Sample]:
    """A list goes with those just before it. Once something has been worked out, it starts afresh."""
    samples, since = setting(facts, "samples") or ((), LAPSED)
    renamed = {sample.name for sample in new if sample.name}
    goes_on = facts.count <= since.definitions + sum(bool(sample.name) for sample in samples[-2:])
    return [one for one in samples[-3:] if one.name not in renamed and (goes_on or (one.name and renamed))]


def _hypothesis(statement: Statement, facts: Facts, reader_for: ReaderFor) -> dict[str, object]:
    chain = statement.chain
    if len(chain.signs) != 1:
        return {}
    if cues.ends_with("statistics.null", statement.lead):
        subject, value = terms_in(chain, reader_for)
        is_difference = subject.op == "add"
        means = {one for one in free_symbols(subject, value) if one.name.letter == r"\mu"}
        is_of_two = len(means) == 2 and b.sym(r"\mu") not in means and "mu_0" not in map(spelling, means)
        return {
            "null": None if value is OPEN else Dated(value, now(facts)),
            "offset": is_difference and value is not b.ZERO,
            "of-two": is_difference,
            "of-a-mean": subject.name.letter == r"\mu" and is_closed(value),
            **({"design": "apart"} if is_of_two and not setting(facts, "design") else {}),
        }
    if cues.ends_with("statistics.alternative", statement.lead):
        return {"tail": _TAILS.get(chain.signs[0].text)}
    return {}


def _hypothesised(statement: Statement, known: Any, reader_for: ReaderFor) -> dict[str, object]:
    """The subject and the sign of each hypothesis so far."""
    is_one = any(cues.ends_with(f"statistics.{cue}", statement.lead) for cue in ("null", "alternative"))
    if not (is_one and statement.chain.signs):
        return {}
    subject = next(terms_in(statement.chain, reader_for))
    return {"hypotheses": ((subject, statement.chain.signs[0].text), *(known or ())[:MAX_LAWS])}


def _null_value(statement: Statement, facts: Facts, reader_for: ReaderFor) -> Iterator[Said]:
    """`H_0: σ² = 4` gives `σ_0²` its value, and a hypothesis on a difference gives `Δ_0` its own."""
    if len(statement.chain.signs) != 1 or not cues.ends_with("statistics.null", statement.lead):
        return
    subject, value = terms_in(statement.chain, reader_for)
    if subject.op == "pow" and subject.args[1] is b.TWO:
        subject, value = subject.args[0], b.apply("sqrt", value)
    letters = _GAPS if subject.op == "add" else [subject.name] * (subject.name in _PARAMETERS)
    for name in (b.sym(f"{letter}_{{#}}", b.ZERO) for letter in letters):
        if is_closed(value) and all(map(is_value, meanings(facts.sure, name))):
            yield Said(Definition(name, value))


def _target(statement: Statement, reader_for: ReaderFor) -> dict[str, object]:
    """What is estimated, as in "an estimator of e^{-λ}" and "the estimator T = … of μ"."""
    chain = statement.chain
    if not (chain.members[-1] and cues.ends_with("statistics.aims-at", statement.before)):
        return {}
    return {"target": reader_for(chain).term(chain.members[-1])} if len(chain.signs) < 2 else {}


def _logit(statement: Statement, reader_for: ReaderFor) -> dict[str, object]:
    """The right side of `logit(p) = …` or `log(p / (1 - p)) = …`."""
    first, last = statement.chain.members[0], statement.chain.members[-1]
    names = (part.text for part in descendants(first) if isinstance(part, s.Name | s.Word)) if first else ()
    if not (first and last and last is not first and any(name.startswith(("log", "ln")) for name in names)):
        return {}
    left = reader_for(statement.chain).term(first)
    odds = left.args[0] if left.op in ("ln", "log") else left
    is_odds = odds.op == "div" and odds.args[1] is b.sub(b.ONE, odds.args[0])
    is_logit = left.op == "logit" or (odds is not left and (is_odds or spelling(odds).lower() == "odds"))
    return {"logit": reader_for(statement.chain).term(last)} if is_logit else {}
