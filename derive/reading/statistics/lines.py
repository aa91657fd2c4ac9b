"""Which regression a sentence states: the usual line, one through the origin, or some other."""

from __future__ import annotations

import re

from derive.notation import syntax as s
from derive.notation.trees import descendants
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.sides import ReaderFor, terms_in
from derive.reading.statistics.names import spelling
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import free_symbols

_COEFFICIENT = r"(hat)?(beta|alpha|theta|gamma|[abcmw])(_\d)?"
_ERROR = r"(epsilon|varepsilon)(_\w)?|[eu]_\w|[eu]"
_PREDICTOR, _RESPONSE = r"[xX](_[ijt0])?", r"(hat)?[yY](_[ijt0])?"


def line_in(sentence: Sentence, reader_for: ReaderFor) -> dict[str, str]:
    """A setting, if it states one."""
    text = sentence.text
    if cues.has("statistics.regression", text) and cues.has("statistics.other-line", text):
        return {"line": "other-line"}
    if cue := cues.first("statistics.regressed-on", text):
        both = sentence.chains[text.count(cues.FORMULA, 0, cue.start()) :][:2]
        response, predictor = (next(terms_in(chain, reader_for)) for chain in both)
        is_plain = response.op == predictor.op == "sym" and not _is(_PREDICTOR, response)
        if not is_plain and cues.has("statistics.regression", text):
            return {"line": "other-line"}
    equations = filter(_may_be_a_model, sentence.chains)
    kinds = {kind for chain in equations if (kind := _kind(*terms_in(chain, reader_for)))}
    if (cue := cues.first("statistics.through-origin", text)) and not kinds:
        is_denied = cues.has("not", text[: cue.start()])
        kinds = {"other-line" if is_denied else "through-origin"}
    if not kinds and (
        cues.has("statistics.may-lack-intercept", text) or _fixes_the_intercept(sentence, reader_for)
    ):
        return {"line": "other-line"}
    return {"line": "other-line" if len(kinds) > 1 else kinds.pop()} if kinds else {}


def _may_be_a_model(chain: s.Chain) -> bool:
    """A look at its syntax, which spares most equations a second reading."""
    if [sign.text for sign in chain.signs] != ["="]:
        return False
    names = {x.text for side in chain.members if side for x in descendants(side) if isinstance(x, s.Name)}
    return "beta" in names or {"x", "y"} <= {x for name in names if len(name) < 3 for x in name.lower()}


def _fixes_the_intercept(sentence: Sentence, reader_for: ReaderFor) -> bool:
    """`β_0 = 0`, unless that is only to be tested."""
    stated = (one for one in sentence.statements() if _may_be_a_model(one.chain))
    assumed = (one.chain for one in stated if not cues.ends_with("statistics.null", one.lead))
    return any([*map(spelling, terms_in(chain, reader_for))] == ["beta_0", "0"] for chain in assumed)


def _is(pattern: str, term: Term) -> bool:
    return term.op == "sym" and bool(re.fullmatch(pattern, spelling(term)))


def _has(pattern: str, term: Term) -> bool:
    return any(_is(pattern, one) for one in free_symbols(term))


def _kind(left: Term, right: Term) -> str:
    """Empty if the equation is no model."""
    terms = [
        one.args[0] if one.op == "neg" else one for one in (right.args if right.op == "add" else [right])
    ]
    kept = [one for one in terms if not _is(_ERROR, one)]
    is_model = (_has(_RESPONSE, left) and _has(_PREDICTOR, right)) or (
        kept != terms and _has("beta_1", right)
    )
    if not (is_model and _has(_COEFFICIENT, right)) or _has(f"(bar)?{_RESPONSE}", right):
        return ""
    slopes = [one.args for one in kept if one.op == "mul" and len(one.args) == 2]
    if any(spelling(first) == "X" and _is(_COEFFICIENT, second) for first, second in slopes):
        return ""  # `Xβ` may have a column of ones
    operator = operator_of(left)
    response = left.args[0] if operator and operator.kind == "expect" else left
    is_straight = [{_is(_COEFFICIENT, x) for x in pair if x.op == "sym"} for pair in slopes] == [
        {True, False}
    ]
    levels = sum(_is(_COEFFICIENT, one) for one in kept)
    if response.op != "sym" or not is_straight or len(kept) != levels + 1:
        return "other-line"
    return "usual" if levels else "through-origin"
