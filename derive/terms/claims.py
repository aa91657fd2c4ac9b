"""A claim and all that it assumes: the only thing that the two back ends ever see."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from derive.terms.domains import Domain
from derive.terms.term import Term

# For each way to write a remainder: whether it vanishes beside its order, or only stays bounded.
REMAINDERS = {"O(#)": False, r"\mathcal{O}(#)": False, "o(#)": True, r"\mathcal{o}(#)": True}


class Property(StrEnum):
    """What the text may say of a matrix or vector. Each value completes "true if A is ..."."""

    SYMMETRIC = "symmetric"
    POSITIVE_DEFINITE = "positive definite"  # and so symmetric
    POSITIVE_SEMIDEFINITE = "positive semi-definite"  # and so symmetric
    SKEW = "skew-symmetric"
    DIAGONAL = "diagonal"
    ORTHOGONAL = "orthogonal"  # with orthonormal columns, if it is not square
    IDEMPOTENT = "idempotent"
    LOWER = "lower triangular"
    UPPER = "upper triangular"
    FULL_COLUMN_RANK = "of full column rank"
    FULL_ROW_RANK = "of full row rank"
    POSITIVE_DETERMINANT = "of positive determinant"
    UNIT = "a unit vector"
    ONE_HOT = "one-hot"  # a vector, or each row of a matrix
    ONE_HOT_COLUMNS = "one-hot in each column"
    SIMPLEX = "a probability vector"  # a vector, or each row of a matrix


@dataclass(frozen=True)
class Assumptions:
    """What holds of the free symbols, by name. A domain covers every index and every entry.

    A symbol with no domain is a real number of which the text says nothing; one that is said to be real has
    REAL. Sizes, limits of sums and free indices are whole numbers. A domain under the name of an unspecified
    function bounds its values.

    `conditions` are comparisons that hold as well: `k < n`, `i ≠ j`, the range of a free index, `Σ y_c = 1`.
    An equation among them is imposed after differentiating, never before.

    `laws` say what is random and how; see `derive.terms.probability`.
    """

    domains: Mapping[str, Domain] = field(default_factory=dict)
    properties: Mapping[str, frozenset[Property]] = field(default_factory=dict)
    conditions: tuple[Term, ...] = ()
    laws: tuple[Term, ...] = ()
    tends: Mapping[str, Term] = field(default_factory=dict)  # "as x → 0", "for large n": where a name goes

    def supposing(self, *conditions: Term) -> Assumptions:
        return replace(self, conditions=(*self.conditions, *conditions))

    def with_domains(self, domains: Mapping[str, Domain]) -> Assumptions:
        return replace(self, domains={**self.domains, **domains})


@dataclass(frozen=True)
class Claim:
    """That `left sign right` wherever the assumptions hold and both sides are real.

    The sides have one shape, unless one of them is a scalar, which then stands for every entry.
    """

    left: Term
    sign: str  # "=", "≈", "≠", "<", "≤", ">", "≥" or "∝"
    right: Term
    assumptions: Assumptions = field(default_factory=Assumptions)
    rounded: frozenset[Term] = frozenset()  # decimals that the author worked out, as against those given
    varying: tuple[Term, ...] = ()  # under "∝", the symbols that the constant may not depend on


@dataclass(frozen=True)
class Hypothesis:
    """A comparison that a claim may be argued from."""

    term: Term
    indices: tuple[Term, ...] = ()  # it holds at every value that a sum or a maximum gives to these
