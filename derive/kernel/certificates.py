"""The two things that a verdict can rest on. Anyone may read them, and only the kernel can make them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import InitVar, dataclass, replace

from derive.evaluate.outcomes import Differs
from derive.kernel.conditions import Step
from derive.kernel.seal import SEAL
from derive.terms.claims import Claim


@dataclass(frozen=True)
class Proof:
    """The normal form and independent numbers both say so, or else arithmetic with rigorous bounds does."""

    claim: Claim | Step
    method: str  # "rational normal form", "exact arithmetic", ...
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not SEAL:
            raise TypeError("a Proof comes only from derive.kernel")

    def shows(self, claim: Claim | Step) -> bool:
        """Sides that are equal are near each other too."""
        exact = replace(claim, sign="=") if isinstance(claim, Claim) and claim.sign == "≈" else claim
        return self.claim in (claim, exact)


@dataclass(frozen=True, eq=False)
class Witness:
    """A point that meets the claim's assumptions, at which the claim is certainly false."""

    claim: Claim
    values: Differs | None  # of the two sides, if it was they that were compared
    given: Mapping[str, str]  # a root of a premise, or the distribution that made a claim an ordinary one
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not SEAL:
            raise TypeError("a Witness comes only from derive.kernel")

    @property
    def point(self) -> dict[str, str]:
        """As a reader would write it. Making it simple takes work, which is done on first use."""
        return {**self.given, **(self.values.point if self.values else {})}
