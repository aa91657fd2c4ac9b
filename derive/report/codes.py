"""What a reason code means in general, and what to do about it."""

from __future__ import annotations

import tomllib
from importlib.resources import files
from typing import NamedTuple

from derive.checker.results import Result
from derive.policy.verdicts import Verdict


class Meaning(NamedTuple):
    verdict: Verdict  # that the code most often comes with
    text: str


CODES = {
    code: Meaning(Verdict(verdict), text)
    for verdict, texts in tomllib.loads(files(__package__).joinpath("codes.toml").read_text("utf-8")).items()
    for code, text in texts.items()
}
_VERDICTS = {
    Verdict.PROVED: "The link is proved or, without a proof, tested at many points.",
    Verdict.REFUTED: "The link is refuted or, without evidence that it was understood, unknown.",
    Verdict.GIVEN: "The link is given: it makes no claim that could be checked.",
    Verdict.UNKNOWN: "The link is unknown: it could not be decided.",
}
_REMEDIES = {
    Verdict.REFUTED: "Correct the link, or state the fact that makes it true. "
    "A `derive: ignore` comment silences a link that is wrong on purpose. ",
    Verdict.UNKNOWN: "Correct the notation, or state what the message asks for. ",
}
_BY_HAND = "check it by hand, or restate the step with named quantities in place of that part"
_IN_STEPS = "split it into smaller steps"
_BY_DOMAINS = "state the range and the shape of each symbol, and define its functions"
# For the codes whose messages name a cause and no way out
_WAYS_OUT = {
    **dict.fromkeys(("unsupported", "listing"), _BY_HAND),
    **dict.fromkeys(("over-limit", "unproved-bound"), _IN_STEPS),
    **dict.fromkeys(("too-few-points", "shape-unclear", "sides-meet", "no-convergence"), _BY_DOMAINS),
    "unrelated-symbols": "define them, or cite the line that relates them",
    "earlier-value": "repeat the definition that applies, or say 'let' if this is a new one",
    "unknown-command": r"define each command with \newcommand, and put each word in \mathrm",
    "approximation": "write the error, as in O(h^2), or check it by hand",
    "unsampled-condition": "see whether the conditions contradict each other, or start a new section",
}


def way_out(result: Result) -> str | None:
    return _WAYS_OUT.get(result.code) if result.verdict is Verdict.UNKNOWN else None


def description(result: Result) -> str:
    return CODES[result.code].text if result.code in CODES else f"The link is {result.verdict}."


def help_for(verdict: Verdict) -> str:
    return _REMEDIES.get(verdict, "") + "`derive explain PATH:LINE` shows how the line was read."


def explained(code: str) -> list[str]:
    """Paragraphs for `derive explain CODE`."""
    verdict, text = CODES[code]
    return [f"{code}: {text}", _VERDICTS[verdict], help_for(verdict)]
