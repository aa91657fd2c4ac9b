"""Summaries that are given in words: "25 cans had a mean of 352", "sensitivity 95%", "220 of 400"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from derive.reading.prose import cues
from derive.terms import build as b
from derive.terms.term import Term

# By the key of a quantity, its value for each group
Figures = dict[str, tuple[Term, ...]]

_NUMBER = (
    r"(?<![0-9a-z_.])(?P<number>[-−]?(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,12})(?:\.\d{1,12})?)(?![0-9a-z/]|[.,]\d)"
)
_PERCENT = r"(?P<percent>\s?(?:%|per ?cent))"
_RATES = ("sensitivity", "specificity", "prevalence")
# What each is called when it is that of a population. Its mean is only ever a hypothesis.
_OF_A_POPULATION = {
    "mean": "",
    "standard_deviation": "population_deviation",
    "variance": "population_variance",
}
_KEYS = (*_OF_A_POPULATION, *_OF_A_POPULATION.values(), *_RATES, "correlation")
_CUES = tuple(f"statistics.{key}" for key in _KEYS if key)
_WHOLE = re.compile(r"\d{1,3}(?:,\d{3}){1,3}|\d{1,12}")


def in_digits(text: str) -> str:
    """With "16" for "sixteen", in lower case."""
    return _number_words().sub(lambda word: str(_numbers().get(word[0], word[0])), cues.lowered(text))


@cache
def _numbers() -> dict[str, int]:
    return {word: size for table in cues.languages() for size, word in enumerate(table.get("numbers", ()), 1)}


@cache
def _number_words() -> re.Pattern[str]:
    """Not those that are part of a longer number, such as "twenty-five" or "two hundred"."""
    start, larger = (cues.source(f"statistics.larger-number{end}") for end in ("-start", ""))
    return re.compile(rf"(?:{start} )?(?<![\w-])(?:{'|'.join(_numbers())})\b(?![- ]{larger})")


@cache
def _patterns(key: str) -> list[re.Pattern[str]]:
    """ "The mean of 25 cans is 352", "a mean weight of 352", and "95% sensitivity"."""
    name, verb, link = (cues.source(f"statistics.{cue}") for cue in (key, "amounts-to", "of"))
    aside = rf"(?:(?:(?!{cues.source('and', *_CUES)})[^,.;{cues.FORMULA}]){{0,40}}?)"
    forms = [rf"{_NUMBER}{_PERCENT} {name}"] * (key in _RATES) + [
        rf"{name}{aside}{verb}\s*{_NUMBER}{_PERCENT}?",
        rf"{name}(?:(?: [a-z]+){{0,2}}? {link}|)\s*{_NUMBER}{_PERCENT}?(?! \w+ {verb})",
    ]
    return [re.compile(form) for form in forms]


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + " " * (end - start) + text[end:]


def _term(found: re.Match[str], *, is_rate: bool) -> Term:
    digits, scale = (
        found["number"].replace("−", "-").replace(",", ""),
        100 if found["percent"] and is_rate else 1,
    )
    places = len(digits.partition(".")[2])
    return b.num(Fraction(digits) / scale, Fraction(1, scale * 10**places) if places else Fraction(0))


def _stated(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    for cue in cues.find(_CUES, text):
        key = next(key for key in _KEYS if key and cues.at(f"statistics.{key}", text, cue.start()))
        around = (one for form in _patterns(key) for one in form.finditer(text))
        if found := next(
            (one for one in around if cue.start() == one.start() or cue.end() == one.end()), None
        ):
            yield key, found


def _counts(cue: str, text: str) -> Iterator[tuple[list[int], re.Match[str]]]:
    for found in cues.find(f"statistics.{cue}", text):
        yield sorted(int(digits.replace(",", "")) for digits in _WHOLE.findall(found[0])), found


def figures_in(text: str, *, has_a_sample: bool) -> tuple[Figures, str]:
    """And the text without the numbers that were read. `has_a_sample` if words gave its size earlier."""
    is_summed_up = cues.has("statistics.mean", text)
    if not (is_summed_up or any(map(str.isdigit, text))):
        return {}, text
    whole = rest = in_digits(text)
    stated, read = list(_stated(whole)), list[tuple[str, Term]]()
    for _, found in stated:
        rest = _blanked(rest, *found.span("number"))
    starts = [found.start() for found in cues.find("statistics.of-a-sample", whole)]
    for cue in ("tally", "size", *["counted"] * is_summed_up):
        for numbers, found in list(_counts(cue, rest)):
            read += zip(("size", "successes"), map(b.num, numbers[::-1]), strict=False)
            rest = _blanked(rest, *found.span())
            starts.append(found.start())
    owners = [(start, True) for start in starts] + [(-1, True)] * has_a_sample
    owners += [(found.start(), False) for found in cues.find("statistics.of-a-population", whole)]
    for key, found in stated:
        is_of_sample = max((one for one in owners if one[0] < found.end()), default=(0, None))[1]
        is_plain = not cues.has(
            "statistics.not-of-the-values", whole[max(0, found.start() - 12) : found.end()]
        )
        if not is_plain or (key in _OF_A_POPULATION and is_of_sample is None):
            rest += f" {found['number']}"
        elif key := key if is_of_sample else _OF_A_POPULATION.get(key, key):
            read.append((key, _term(found, is_rate=key in _RATES)))
    figures = {key: tuple(value for other, value in read if other == key) for key, _ in read}
    return figures, _only_digits_of(text, rest)


def _only_digits_of(text: str, rest: str) -> str:
    """Number words that were not read, such as "one" and "two", count for nothing."""
    written = set(re.findall(r"\d+", text))
    return re.sub(r"\d+", lambda digits: digits[0] * (digits[0] in written), rest)
