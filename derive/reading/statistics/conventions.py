"""The conventions that a sentence states: the divisor of a variance, and the tail that a subscript gives."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.notation import syntax as s
from derive.reading.facts import Extent, Said, Setting
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence, Statement
from derive.reading.sides import ReaderFor, terms_in
from derive.reading.statistics.names import spelling
from derive.reading.statistics.quantiles import ALPHA, compares, rises, scripted
from derive.terms import build as b

ENDS = ("upper", "lower")
_SIZES = tuple(map(b.sym, "nN"))


def divisor_in(statement: Statement, sentence: Sentence, reader_for: ReaderFor) -> dict[str, object]:
    """As in "we divide by n" and "with n - 1 in the denominator"."""
    is_named = cues.starts_with("statistics.as-divisor", statement.after)
    if not (is_named or cues.ends_with("statistics.divisor", statement.lead)):
        return {}
    divisor = next(terms_in(statement.chain, reader_for))
    # The divisor of the sample variance says nothing of that of σ̂².
    names = {spelling(next(terms_in(chain, reader_for))).partition("^")[0] for chain in sentence.chains}
    is_of_s = "hatsigma" not in names and (names & {"s", "S"} or cues.has("statistics.sample", sentence.text))
    is_one_less = divisor in (b.sub(n, b.ONE) for n in _SIZES)
    return {"by-count": divisor in _SIZES, "by-freedom": is_one_less and not is_of_s}


def tails_in(statement: Statement, reader_for: ReaderFor) -> Iterator[Said]:
    """Other families follow it within the block, unless they have a notation of their own."""
    defined = _by_a_probability(statement, reader_for) or _in_words(statement, reader_for)
    if defined:
        family, tail = defined
        yield Said(Setting(f"notation of {family}", tail))
        yield Said(Setting(f"earlier notation of {family}", tail), Extent.DOCUMENT)
        yield from (Said(Setting(end, end == tail)) for end in ENDS)


def _by_a_probability(statement: Statement, reader_for: ReaderFor) -> tuple[str, str] | None:
    """`P(Z > z_α) = α`."""
    chain = statement.chain
    if [sign.text for sign in chain.signs] != ["="] or not isinstance(chain.members[1], s.Name):
        return None
    event, area = terms_in(chain, reader_for)
    if area.op != "sym" or event.op != "call" or not compares(event) or len(event.args) != 2:
        return None
    variable, point = event.args[0], scripted(event.args[1], area)
    is_plain = variable.op == "sym" or scripted(variable)
    return (point.family, ENDS[rises(event)[0]]) if is_plain and point and point.areas == [ALPHA] else None


def _in_words(statement: Statement, reader_for: ReaderFor) -> tuple[str, str] | None:
    """ "`χ²_α` denotes the upper α point". The words must name one tail only."""
    before, after = statement.before, statement.after
    is_defined = cues.starts_with("statistics.denotes", after) or cues.ends_with(
        "statistics.we-write", before
    )
    if statement.chain.signs or not is_defined or statement.is_doubted:
        return None
    clause = re.split(f";|{cues.source('and')}", cues.lowered(after))[0]
    tails = [end for end in ENDS if cues.has(f"statistics.{end}-side", clause)]
    point = scripted(next(terms_in(statement.chain, reader_for)), b.sym("p")) if len(tails) == 1 else None
    return (point.family, tails[0]) if point and point.areas == [ALPHA] else None
