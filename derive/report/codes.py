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


def description(result: Result) -> str:
    return CODES[result.code].text if result.code in CODES else f"The link is {result.verdict}."


def help_for(verdict: Verdict) -> str:
    return _REMEDIES.get(verdict, "") + "`derive explain PATH:LINE` shows how the line was read."


def explained(code: str) -> list[str]:
    """Paragraphs for `derive explain CODE`."""
    verdict, text = CODES[code]
    return [f"{code}: {text}", _VERDICTS[verdict], help_for(verdict)]
