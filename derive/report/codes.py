"""What a reason code means in general, and what to do about it."""

from __future__ import annotations

from derive.checker.results import Result
from derive.policy.verdicts import Verdict

_FINDINGS = {
    "sides-differ": "The two sides have different values at the point shown.",
    "wrong-number": "The number is not the value of the other side, to the digits shown.",
    "derivatives-differ": "The sides of an indefinite integral have different derivatives.",
    "inequality-fails": "The inequality does not hold at the point shown.",
    "sides-equal": "The sides are said to differ, but are equal.",
    "ratio-varies": "The sides are said to be proportional, but their ratio varies.",
    "step-fails": "The equation does not follow from the one before it.",
    "gains-solution": "The step brings in a solution that the equation before it does not have.",
    "loses-solution": "The step drops a solution of the equation before it.",
    "not-the-optimum": "Another value does better than the stated optimum.",
    "optima-differ": "The two objectives have different optima.",
    "shape-clash": "The shapes of the vectors or matrices do not fit.",
    "no-such-entry": "An index is past the declared size.",
    "unbalanced-bracket": "A bracket has no partner, so the side cannot be read.",
    "doubled-sign": "Two signs stand in a row, so the side cannot be read.",
    "unbound-index": "The index of a sum also stands outside that sum.",
    "nowhere-real": "No point was found at which both sides are real.",
    "over-limit": "The link is too large or too costly to check.",
}
_VERDICTS = {
    Verdict.PROVED: "The link is proved.",
    Verdict.TESTED: "The link holds at every point that was tried.",
    Verdict.REFUTED: "The link is false.",
    Verdict.GIVEN: "The link makes no claim that could be checked.",
    Verdict.UNKNOWN: "The link could not be decided.",
}
_REMEDIES = {
    Verdict.REFUTED: "Correct the link, or state the fact that makes it true. "
    "A `derive: ignore` comment silences a link that is wrong on purpose. ",
    Verdict.UNKNOWN: "Correct the notation, or state what the message asks for. ",
}


def description(result: Result) -> str:
    return _FINDINGS.get(result.code) or f"{_VERDICTS[result.verdict][:-1]}: {result.code.replace('-', ' ')}."


def help_for(result: Result) -> str:
    return _REMEDIES.get(result.verdict, "") + "`derive explain PATH:LINE` shows how the line was read."
