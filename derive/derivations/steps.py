"""Verified lines as text, in LaTeX or typed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from derive.derivations.working import Line, Worked
from derive.kernel.objectives import OPTIMA, variables_and_bounds
from derive.policy.verdicts import Verdict
from derive.terms import build as b
from derive.terms.printer import latex, plain
from derive.terms.term import Term
from derive.terms.walk import rewrite

_LATEX_SIGNS = {"≈": r"\approx", "≤": r"\le", "≥": r"\ge", "⇒": r"\Rightarrow", "∝": r"\propto", "∼": r"\sim"}
# A column with more entries than this is no longer written as a list.
MAX_LISTED = 6


@dataclass(frozen=True)
class Step:
    """One line of a derivation. `left` is empty where it goes on from the line before."""

    left: str
    right: str  # from the relation sign on
    reason: str
    verdict: Verdict

    @property
    def latex(self) -> str:
        return f"{self.left} {self.right}".strip()


@dataclass(frozen=True)
class Writer:
    spellings: Mapping[str, str] = field(default_factory=dict)
    typed: bool = False

    def term(self, term: Term) -> str:
        cells = [row[0] for row in b.rows_of(term) if len(row) == 1] if term.op == "matrix" else []
        if 0 < len(cells) <= MAX_LISTED and not any(cell.shape for cell in cells):
            inside = ", ".join(map(self.term, cells))
            return rf"\left({inside}\right)" if r"\frac" in inside else f"({inside})"
        if term.op == "gt":  # as a value, 1 or 0
            return self.term(b.cases((b.ONE, term), (b.ZERO, b.ONE)))
        if term.op in OPTIMA:
            body, (variables, bounds) = term.args[0], variables_and_bounds(term)
            free = [v for v in variables if not any(v in bound.args for bound in bounds)]
            ends = [(plain if self.typed else latex)(bound, self._own) for bound in bounds]
            if len(bounds) == 2 and bounds[0].args[1] is bounds[1].args[0]:  # `0 < p < 1`
                ends = [ends[0] + ends[1].removeprefix(self.term(bounds[1].args[0]))]
            over = ", ".join([*map(self.term, free), *ends])
            operand = f"({self.term(body)})" if body.op in ("add", "neg") else self.term(body)
            return (
                f"{term.op}_{{{over}}} {operand}"
                if self.typed
                else rf"\arg\{term.op[3:]}_{{{over}}} {operand}"
            )
        return (plain if self.typed else latex)(rewrite(term, _squared_by_entries), self._own)

    @cached_property
    def _own(self) -> dict[str, str]:
        """The braces of an argument, as in `\\frac{n}{2}`, are no part of a spelling."""
        return {stem: text for stem, text in self.spellings.items() if text != f"{{{stem}}}"}

    def sign(self, sign: str) -> str:
        return sign if self.typed else _LATEX_SIGNS.get(sign, sign)

    def step(self, line: Line) -> Step:
        left = f"{self.sign('⇒')} " * line.arrow + (self.term(line.left) if line.left else "")
        return Step(left, f"{self.sign(line.sign)} {self.term(line.right)}", line.reason, line.verdict)

    def result(self, worked: Worked) -> str:
        """The last member of the chain."""
        if worked.remark:
            return worked.remark if self.typed else rf"\text{{{worked.remark}}}"
        return self.term(worked.rounded or worked.exact)


def _squared_by_entries(term: Term) -> Term:
    """`H^2` would be a matrix product."""
    is_square = term.op == "pow" and term.args[1] is b.TWO and bool(term.shape) and b.ONE not in term.shape
    return b.mul(term.args[0], term.args[0]) if is_square else term


def typed_rows(steps: Sequence[Step]) -> list[str]:
    return [f"{step.left or ' '} {step.right}   ({step.reason})" for step in steps]


def aligned(steps: Sequence[Step]) -> list[str]:
    """The rows of an `aligned` environment."""
    rows = [rf"{step.left} &{step.right} && \text{{{step.reason}}}".strip() for step in steps]
    return [rf"{row} \\" for row in rows[:-1]] + rows[-1:]
