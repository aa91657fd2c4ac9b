"""The five verdicts."""

from enum import StrEnum


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    GIVEN = "given"
    UNKNOWN = "unknown"

    @property
    def refutes(self) -> bool:
        return self is Verdict.REFUTED

    @property
    def confirms(self) -> bool:
        return self in (Verdict.PROVED, Verdict.TESTED)
