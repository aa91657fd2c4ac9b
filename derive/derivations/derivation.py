"""What `derive.gradient`, `derive.mle` and `derive.odds_ratio` return."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from derive.derivations.steps import Step, Writer, aligned, typed_rows
from derive.derivations.working import Worked
from derive.errors import FormulaError
from derive.reading.scope import Scope
from derive.terms.stack import deep_stack
from derive.terms.term import Term


class Derivation:
    """Steps that were each verified, and their result. Jupyter shows it as LaTeX."""

    def __init__(
        self,
        worked: Worked,
        scope: Scope,
        writer: Writer,
        symbols: Mapping[str, Any],
        formulas: Sequence[Term],
    ) -> None:
        """`symbols` are the caller's own SymPy symbols, which the result uses. `formulas` are the notes'."""
        self.worked, self._writer, self._symbols = worked, writer, symbols
        self.scope, self._formulas = scope, formulas

    @cached_property
    @deep_stack
    def steps(self) -> list[Step]:
        """Each has `latex`, `reason` and `verdict`."""
        return [self._writer.step(line) for line in self.worked.lines]

    @property
    def latex(self) -> str:
        """The result as the last step shows it, in the author's names."""
        return self._writer.result(self.worked)

    @property
    def closed_form(self) -> bool:
        """False where an estimate is only the root of the score equations, which are then the result."""
        return not self.worked.remark

    @cached_property
    @deep_stack
    def result(self) -> Any:
        """The exact SymPy expression, in the base symbols."""
        from derive.symbolic.bridge import Untranslatable, to_sympy

        try:
            result = to_sympy(self.worked.exact)
        except Untranslatable as error:
            raise FormulaError(str(error)) from None
        return result.xreplace(
            {s: self._symbols[s.name] for s in result.free_symbols if s.name in self._symbols}
        )

    @deep_stack
    def to_numpy(self) -> Callable[..., Any]:
        """A vectorised function of the base symbols, by keyword."""
        from derive.derivations.vectorised import vectorised

        if not self.closed_form:
            raise FormulaError(
                "no closed form was found, so there is no function; solve `result` numerically"
            )
        lines = self.worked.lines
        return vectorised(self.worked.exact, [line.left for line in lines if line.left], self._formulas)

    def _repr_latex_(self) -> str:
        return "\n".join([r"$$\begin{aligned}", *aligned(self.steps), r"\end{aligned}$$"])

    def __repr__(self) -> str:
        writer = Writer(self._writer.spellings, typed=True)
        return "\n".join(typed_rows([writer.step(line) for line in self.worked.lines]))
