"""What the words around a statement say of its links."""

from __future__ import annotations

from derive.checker.cases import Case
from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement
from derive.verify.evidence import Setting

TO_SOLVE = ("equation-to-solve", "an equation to solve, or a condition")
IN_STEP = ("equation-in-step", "an equation in a chain of steps; the arrow is what is checked")
IN_CODE = ("in-code", "maths in code is confirmed where it holds, and is never refuted")
UNREAD_CASE = (
    "unread-condition",
    "it stands under a condition in words, which was not read; write it as a formula",
)
_OTHER_ARITHMETIC = ("other-arithmetic", "the text speaks of an arithmetic other than that of the reals")
APPROXIMATE = ("approximation", "the text calls this an approximation")


def setting_of(statement: Statement, case: Case) -> Setting:
    """The setting of its first link."""
    before, lead, after = statement.before, statement.lead, statement.after
    whole = f"{before} {cues.FORMULA} {after}"
    own_clause = after.split(cues.FORMULA)[0]
    blocked = None
    if statement.chain.code:
        blocked = IN_CODE
    elif cues.has("other-arithmetic", f"{lead} {own_clause}"):
        blocked = _OTHER_ARITHMETIC
    elif not case.read and (cues.has("suppose", before) or cues.starts_with("suppose", own_clause)):
        blocked = UNREAD_CASE
    elif cues.has("approximate", before) and not cues.has("always", before):
        blocked = APPROXIMATE
    asserted = cues.has("always", before) or cues.starts_with("always", own_clause)
    excuse = None
    if statement.arrow or statement.leads_on:
        excuse = IN_STEP
    elif asserted and cues.starts_with("always", before):
        pass
    elif (
        _is_to_solve(before, lead)
        or after.rstrip().endswith(("?", "？"))
        or cues.starts_with("solve", own_clause)
    ):
        excuse = TO_SOLVE
    return Setting(
        excuse=excuse,
        blocked=blocked,
        denied=_is_denied(before, after),
        asserted=asserted,
        derived=cues.has("derive", lead),
        leans=cues.has("leans", whole),
        bare=not any(map(str.isalpha, whole)),
    )


def _is_to_solve(before: str, lead: str) -> bool:
    joined = not lead.strip(" ,，;§\n") or cues.is_only("and", lead) or cues.is_only("or", lead)
    return cues.has("solve", before if joined or cues.has("derive", lead) else lead)


def _is_denied(before: str, after: str) -> bool:
    return (
        cues.has("negate", before)
        or cues.has("negate", after.split(cues.FORMULA)[0])
        or "✗" in after
        or "❌" in after
    )
