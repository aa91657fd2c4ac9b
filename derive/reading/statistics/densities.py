"""A density or a mass function that a sentence writes out, with the range that it gives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from derive.notation import syntax as s
from derive.notation.trees import listed, word_of
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.sides import ReaderFor
from derive.reading.statistics.relevance import subject_of
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.domains import Domain
from derive.terms.fold import folded
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, substitute, subterms

MAX_DENSITIES = 4
DENSITY_LETTERS = ("f", "p", "g", "P")
_LINE = (b.neg(b.INFINITY), b.INFINITY)


class Range(NamedTuple):
    low: Term
    high: Term
    is_discrete: bool = False

    @staticmethod
    def of(domain: Domain) -> Range:
        low, high = (None if end is None else b.num(end) for end in (domain.low, domain.high))
        return Range(low or _LINE[0], high or _LINE[1], domain.whole)


class Density(NamedTuple):
    variable: Term
    body: Term
    range: Range | None  # if the text gives one
    words: str = ""  # of its sentence
    is_current: bool = True  # no later sentence has turned to another subject

    def over(self, weight: Term, low: Term | None = None, high: Term | None = None) -> Term:
        """Its integral or sum with a weight, over its range or a part of that."""
        assert self.range
        body = self.body if weight is b.ONE else b.mul(weight, self.body)
        op = "sum" if self.range.is_discrete else "integral"
        return b.over(op, body, self.variable, low or self.range.low, high or self.range.high)

    @property
    def constants(self) -> list[Term]:
        """The letters that only scale it, as the `c` of `c x²`."""
        top, *below = self.body.args if self.body.op == "div" else (self.body,)
        factors = [*(top.args if top.op == "mul" else (top,)), *below]
        parts = (*factors, self.variable, *(self.range or ())[:2])
        letters = (one for one in factors if one.op == "sym" and one.name not in ("e", r"\pi"))
        return [one for one in letters if sum(one in subterms(part) for part in parts) == 1]

    @property
    def is_negative(self) -> bool:
        """At an end of its range."""
        ends = (end for end in (self.range or ())[:2] if b.INFINITY not in subterms(end))
        return any(folded(substitute(self.body, {self.variable: end})).number < 0 for end in ends)


def densities_after(
    sentence: Sentence, known: Sequence[Density], reader_for: ReaderFor
) -> tuple[Density, ...]:
    """The latest first. One ends where its function is defined again, or its variable is described anew."""
    speaks_of_one = cues.has("statistics.density", sentence.text)
    written: list[Density] = []
    for statement in sentence.statements() if speaks_of_one or known else ():
        chain, signs = statement.chain, [sign.text for sign in statement.chain.signs]
        with suppress(Unread):
            if not (first := chain.members[0]) or signs not in ([], ["="], ["∼"]):
                continue
            head = reader_for(chain).term(first)
            if head.op == "sym" and head.name.is_capital:
                is_anew = signs or cues.starts_with("statistics.described", statement.after)
                known = [one for one in known if not is_anew or one.variable.name != head.name.lower()]
            elif signs == ["="] and (last := chain.members[1]) and (variable := _argument(head)):
                known = [one for one in known if one.variable is not variable]
                is_other = statement.is_doubted or cues.has("statistics.other-density", statement.before)
                if speaks_of_one and not is_other:
                    written += _written(variable, reader_for(chain).term(last), sentence, reader_for)
    if known and (subject := subject_of(sentence.text, "statistics.of-moments")):
        known = [one if subject & subject_of(one.words) else one._replace(is_current=False) for one in known]
    variables = [one.variable for one in written]
    return (*(one for one in written if variables.count(one.variable) == 1), *known[:MAX_DENSITIES])


def _argument(head: Term) -> Term | None:
    """The `x` of `f(x)`, `f_X(x)` and `p(x | θ)`."""
    name = head.name
    is_of_one = head.op == "call" and name.brackets.startswith(("(#)", "(#;", "(#|"))
    if not (is_of_one and name.letter in DENSITY_LETTERS) or name.primes or name.accents or name.superscript:
        return None
    variable = head.args[name.indices]
    is_its_own = "".join(name.subscript).lower() in ("", variable.name)
    return variable if variable.op == "sym" and not variable.args and is_its_own else None


def _written(variable: Term, body: Term, sentence: Sentence, reader_for: ReaderFor) -> Iterator[Density]:
    is_whole = cues.has("statistics.discrete", sentence.text)
    if body.op == "cases" and len(body.args) == 4 and body.args[2] is b.ZERO:
        body, condition = body.args[:2]
        tests = [one for one in _parts(condition) if one.op in b.SIGNS]
        bounds = [(one.args[0], b.SIGNS[one.op], one.args[1]) for one in tests]
        ranges = [_between(variable, bounds, is_whole=is_whole)]
    else:
        ranges = [_range(chain, variable, reader_for, is_whole=is_whole) for chain in sentence.chains]
    stated = set(filter(None, ranges))
    if len(stated) < 2 and not contains(body, "cases", "call"):
        yield Density(variable, body, next(iter(stated), None), sentence.text)


def _parts(condition: Term) -> tuple[Term, ...]:
    return condition.args if condition.op == "and" else (condition,)


def _range(chain: s.Chain, variable: Term, reader_for: ReaderFor, *, is_whole: bool) -> Range | None:
    """`0 < x < θ`, `x ∈ [0, 1]` or `x = 1, 2, …`."""
    read, signs, nodes = reader_for(chain).term, [sign.text for sign in chain.signs], chain.members
    with suppress(Unread):
        if signs and set(signs) <= set("<≤>≥"):
            terms = [read(node) if node else b.ZERO for node in nodes]
            return _between(variable, list(zip(terms, signs, terms[1:], strict=False)), is_whole=is_whole)
        if signs not in (["="], ["∈"]) or not nodes[0] or read(nodes[0]) is not variable:
            return None
        last = nodes[1]
        items = listed(last.inside if isinstance(last, s.Bracket) else last)
        if isinstance(last, s.Bracket) and last.opener != "{":
            if len(items) != 2:
                return None
            above, below = ("≤" if end in "[]" else "<" for end in (last.opener, last.closer))
            bounds = [(read(items[0]), above, variable), (variable, below, read(items[1]))]
            return _between(variable, bounds, is_whole=is_whole)
        numbers = [node.value for node in items if isinstance(node, s.Number)]
        steps = [second - first for first, second in pairwise(numbers)]
        if set(steps[:1] if "dots" in map(word_of, items) else steps) == {1}:
            is_open = word_of(items[-1]) == "dots"
            return Range(read(items[0]), b.INFINITY if is_open else read(items[-1]), is_discrete=True)
    return None


def _between(variable: Term, bounds: list[tuple[Term, str, Term]], *, is_whole: bool) -> Range | None:
    """If `is_whole`, the whole numbers within the bounds."""
    low, high = _LINE
    for left, sign, right in bounds:
        less, more = (left, right) if sign in "<≤" else (right, left)
        if sign in "<≤>≥" and variable in (less, more):
            end, inwards = (more, b.sub) if less is variable else (less, b.add)
            if is_whole and folded(end).number % 1:
                return None
            if is_whole and sign in "<>" and b.INFINITY not in subterms(end):
                end = folded(inwards(end, b.ONE))
            low, high = (low, end) if less is variable else (end, high)
    is_given = any(variable in (left, right) and sign in "<≤>≥" for left, sign, right in bounds)
    is_fixed = variable.name not in free_names(b.add(low, high))
    return Range(low, high, is_whole) if is_given and is_fixed else None
