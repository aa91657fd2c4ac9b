"""How the words of a sentence present one of its formulas."""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import Flag, auto

from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement


class Stance(Flag):
    # What it is put forward as
    ASSERTED = auto()  # true for all values
    DERIVED = auto()  # it follows a word such as "hence", or goes on from a chain
    REWRITTEN = auto()  # a word such as "expanding" leads to it
    SUBSTITUTED = auto()  # or one such as "substituting"
    TRANSFORMED = auto()  # or one such as "combining like terms", and no other equation is named
    ASSUMED = auto()
    HYPOTHESIS = auto()  # by a word such as "suppose", and not merely "let"
    DECLARED = auto()  # a bound or a range that claims nothing
    CASE = auto()  # the "if y = 1" of its sentence
    NEW = auto()  # its clause has a word such as "let", "now" or "instead"
    INTRODUCED = auto()  # and that word stands straight before it
    EXPLAINS = auto()  # after "where"
    TO_SOLVE = auto()
    ASKED = auto()  # it is yet to be shown
    MAYBE_TO_SOLVE = auto()  # words such as "must" and "the equation" bring in identities too
    STATIONARY = auto()  # "setting this to zero"
    PICKED = auto()  # one root of several
    IN_STEP = auto()  # an arrow leads to it or leaves it
    CONCLUDED = auto()  # the arrow leads to it
    ALTERNATIVE = auto()  # one of several, as in "x = 2 or x = 3"
    SOLE = auto()  # the only formula of its sentence, with no reason given in words
    GOAL = auto()  # what a theorem concludes, before its proof
    DENIED = auto()
    QUESTIONED = auto()
    CUSTOMARY = auto()  # custom has fixed its left side, as it does for a sample mean
    # What qualifies it
    CITING = auto()  # a fact is cited, which we may not have used
    CONDITIONAL = auto()
    UNREAD_CONDITION = auto()
    VARIED = auto()  # it is said of a variant, or of some entries only
    NARROWED = auto()  # by a phrase such as "for a fair coin", which may give some symbol a value
    PREFACED = auto()  # by one such as "for the lasso", which may name another model
    APPROXIMATE = auto()
    NEAREST = auto()  # its result is said to be rounded, and so not cut off
    UNROUNDED = auto()
    UP_TO_A_CONSTANT = auto()
    OTHER_ARITHMETIC = auto()
    IN_SMALL_SHARES = auto()  # such as basis points
    # Where it stands
    BARE = auto()  # in a sentence with no words
    WORDED = auto()  # words lead to it
    NAMED = auto()  # and the last is a name in capitals, as in `RMSE $= ...$`
    ASIDE = auto()  # it opens a bracket
    CONTINUED = auto()  # it opens with its sign
    DISPLAYED = auto()
    TYPED = auto()
    CODE = auto()
    FOREIGN = auto()  # in a language that has no table of cues

    @classmethod
    def of(cls, applying: Mapping[Stance, bool]) -> Stance:
        return cls(sum(flag.value for flag, applies in applying.items() if applies))


NEUTRAL = Stance(0)
_CROSSES = frozenset("✗✘❌")


def is_joint(lead: str) -> bool:
    return not lead.strip(" ,，、;\n") or cues.is_only("and", lead) or cues.is_only("or", lead)


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def announces_algebra(words: str) -> bool:
    """Whether they say that an equation is transformed, and say nothing else."""
    if not cues.has("transforms", words):
        return False
    known = cues.find(("transforms", "plain-working", "result"), words)
    return sum(map(str.isalpha, words)) == sum(sum(map(str.isalpha, found[0])) for found in known)


def _is_transformed(lead: str, before: str) -> bool:
    if not announces_algebra(lead):
        return lead != before and cues.ends_with("solutions-are", before)
    leads_to_it = lead.rstrip().endswith((":", ",")) or cues.ends_with("result", lead)
    return leads_to_it and not cues.has("because", before)


def is_conclusion(statement: Statement) -> bool:
    """In a theorem, as against what sets it up."""
    before = statement.before
    goes_on = (
        is_joint(statement.lead)
        and cues.has("explain", before.split(",")[-1])
        and not statement.chain.display
    )
    supposed = cues.has("premise", before.split(",")[-1]) or goes_on or cues.starts_with("assume", before)
    supposed = supposed and not cues.has("derive", before)
    return not supposed and not cues.starts_with("explain", statement.lead)


def stance_of(statement: Statement) -> Stance:
    before, lead, chain = statement.before, statement.lead, statement.chain
    clause = statement.after.split(cues.FORMULA)[0]
    whole, around = f"{before} {cues.FORMULA} {statement.after}", f"{before} {clause}"
    # A cue covers the formula that it leads to, and those that go on from it.
    goes_on = is_joint(lead.replace(cues.FORMULA, "")) or cues.has("derive", lead)
    introduction = before if goes_on else lead
    last_clause = re.split("[,，;；]", lead)[-1]
    for_all = cues.starts_with("always", before)
    asked = statement.after.rstrip().endswith(("?", "？")) and not statement.after.rstrip().endswith("??")
    solved = cues.has("solve", introduction) or any(cues.starts_with(c, clause) for c in ("solve", "only"))
    found = {
        Stance.ASSERTED: ((for_all or cues.has("always", lead)) and not cues.ends_with("cites", lead))
        or cues.starts_with("always", clause),
        Stance.DERIVED: cues.has("derive", before if cues.is_only("and", lead) else lead),
        Stance.ASSUMED: cues.has("assume", lead)
        or cues.has("suppose", last_clause)
        or (
            cues.starts_with("and", last_clause)
            and cues.has("assume", before)
            and not cues.has("derive", before)
        ),
        Stance.HYPOTHESIS: cues.ends_with("hypothesis", lead, slack=1),
        Stance.NEW: cues.has("define", lead),
        Stance.INTRODUCED: cues.ends_with("define", lead),
        Stance.EXPLAINS: cues.ends_with("explain", lead),
        Stance.TO_SOLVE: (asked or solved) and not for_all,
        Stance.MAYBE_TO_SOLVE: cues.has("maybe-solve", introduction) and not for_all,
        Stance.ASKED: asked or cues.has("to-show", before),
        Stance.STATIONARY: cues.has("zero", before),
        Stance.PICKED: cues.has("picks", whole),
        Stance.IN_STEP: bool(statement.arrow or statement.leads_on),
        Stance.DENIED: cues.has("negate", before)
        or cues.has("negate", clause)
        or not _CROSSES.isdisjoint(clause + before.strip()[:1]),
        Stance.QUESTIONED: cues.has("warn", around) or cues.has("reports", lead),
        Stance.REWRITTEN: cues.has("rewrites", lead),
        Stance.SUBSTITUTED: cues.has("substitutes", lead),
        Stance.TRANSFORMED: _is_transformed(lead, before),
        Stance.VARIED: cues.has("varies", before) or cues.starts_with("varies", clause),
        Stance.NARROWED: cues.has("special-case", before),
        Stance.PREFACED: cues.has("names-a-model", before),
        Stance.CITING: cues.has("cites", whole),
        Stance.CONDITIONAL: statement.is_conditional,
        Stance.UNREAD_CONDITION: cues.has("suppose", before) or cues.starts_with("suppose", clause),
        Stance.APPROXIMATE: cues.has("approximate", before) and not cues.has("always", before),
        Stance.NEAREST: cues.has("nearest", around),
        Stance.UNROUNDED: cues.has("unrounded", around),
        Stance.UP_TO_A_CONSTANT: cues.has("unnormalised", around),
        Stance.OTHER_ARITHMETIC: cues.has("other-arithmetic", around) or cues.has("other-base", before),
        Stance.IN_SMALL_SHARES: cues.starts_with("small-share", clause),
        Stance.SOLE: cues.FORMULA not in statement.after
        and lead == before
        and not cues.has("because", before),
        Stance.BARE: not has_words(whole),
        Stance.WORDED: has_words(lead),
        Stance.NAMED: any(word.isupper() and word.strip("*").isalnum() for word in lead.split()[-1:]),
        Stance.ASIDE: lead.rstrip().endswith(("(", "（")),
        Stance.CONTINUED: chain.members[0] is None,
        Stance.DISPLAYED: chain.display,
        Stance.TYPED: chain.typed,
        Stance.CODE: chain.code,
    }
    return Stance.of(found)
