"""Equations and inequalities joined by "and" and "or", and the step from one such condition to another."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice, product

from derive.terms.build import SIGNS, sub
from derive.terms.claims import Assumptions, Claim
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, subterms

# Ways to satisfy one condition. No list of answers in a text is longer.
MAX_BRANCHES = 32


@dataclass(frozen=True)
class Step:
    premise: Term
    conclusion: Term
    assumptions: Assumptions
    both_ways: bool

    @property
    def atoms(self) -> list[Term]:
        return atoms(self.premise) + atoms(self.conclusion)

    @property
    def directions(self) -> list[tuple[Term, Term]]:
        """Each condition that is said to imply the other, with that other."""
        return [(self.premise, self.conclusion), (self.conclusion, self.premise)][: 1 + self.both_ways]

    @property
    def sides(self) -> list[Term]:
        return [side for atom in self.atoms for side in atom.args]

    @property
    def symbols(self) -> list[Term]:
        """The free symbols whose indices are free too, so that each is one quantity."""
        names = free_names(self.premise) | free_names(self.conclusion)
        return [symbol for symbol in free_symbols(*self.sides) if free_names(symbol) <= names]

    @property
    def isolated(self) -> list[Term]:
        """The symbols that the conclusion solves for."""
        found = [side for atom in atoms(self.conclusion) if (side := isolated(atom))]
        return list(dict.fromkeys(found))


def atoms(condition: Term) -> list[Term]:
    if condition.op in ("and", "or", "not"):
        return [atom for part in condition.args for atom in atoms(part)]
    return [condition]


def branches(condition: Term) -> list[list[Term]]:
    """The condition as alternatives, each a list of comparisons that hold together."""
    if condition.op == "or":
        return [branch for part in condition.args for branch in branches(part)][:MAX_BRANCHES]
    if condition.op == "and":
        choices = islice(product(*map(branches, condition.args)), MAX_BRANCHES)
        return [[atom for branch in choice for atom in branch] for choice in choices]
    return [[condition]]


def residual(atom: Term) -> Term:
    return sub(*atom.args)


def claim_of(atom: Term, assumptions: Assumptions, sign: str = "") -> Claim:
    return Claim(atom.args[0], sign or SIGNS[atom.op], atom.args[1], assumptions)


def isolated(atom: Term) -> Term | None:
    """The symbol that stands alone, or squared, on one side and nowhere on the other."""
    for side, other in (atom.args, atom.args[::-1]):
        symbol = side.args[0] if side.op == "pow" and side.args[1].op == "num" else side
        if symbol.op == "sym" and symbol not in subterms(other):
            return symbol
    return None
