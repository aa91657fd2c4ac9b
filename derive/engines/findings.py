"""What a decider finds out about one reading of a link. `derive.policy` makes verdicts of findings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from derive.kernel.certificates import Proof, Witness
from derive.kernel.conditions import Step
from derive.terms.claims import Claim
from derive.terms.term import Term


@dataclass(frozen=True)
class Holds:
    proof: Proof | None
    code: str  # "identity", "arithmetic", "inequality", "equivalent-equations", ...
    message: str

    @property
    def proved(self) -> bool:
        return self.proof is not None


@dataclass(frozen=True)
class Fails:
    code: str  # "sides-differ", "wrong-number", "inequality-fails", "step-fails", "loses-solution", ...
    message: str  # "at x = 1 the left side is 1.279, the right side 0.726"
    counterexample: Mapping[str, str] | None = None
    # It fails only where the text is silent: "true for x > 0", "true if A is symmetric".
    true_if: str = ""
    only_for_unstated_domain: bool = False
    witness: Witness | None = field(default=None, compare=False)  # nothing is refuted without one


@dataclass(frozen=True)
class Open:
    code: str  # "nowhere-real", "over-limit", "approximation", "rounding-unclear", "no-root", ...
    message: str


Finding = Holds | Fails | Open

# Samples miss a narrow gap, a large size or a heavy tail, so they confirm only an equality.
UNPROVED = Open("unproved-bound", "it held wherever it was tried, but no proof was found")
NO_ROOT = Open("no-root", "no solution of the premise was found, so the step could not be tried")
VACUOUS = Open("vacuous-step", "the conclusion holds whatever the premise says")
_MISPLACED = Open("back-ends-disagree", "a proof of another claim was offered; please report this")


def about(claim: Claim | Step, finding: Finding) -> Finding:
    """An engine's finding, unless it rests on a proof of something else."""
    misplaced = isinstance(finding, Holds) and finding.proof and not finding.proof.shows(claim)
    return _MISPLACED if misplaced else finding


@dataclass(frozen=True)
class Repair:
    """One small edit that makes a claim hold: `old` becomes `new`. A "direction" reverses the sign."""

    side: int  # 0 for the left, 1 for the right
    old: Term
    new: Term
    mended: Term  # the whole side after the edit
    kind: str  # "sign", "factor", "exponent", "index", "limit", "symbol", "number", "term", "direction", ...
    small: bool  # it shows a slip, and not luck or an unread substitution: see `repairs.smallness`
