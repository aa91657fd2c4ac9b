"""`derive.gradient`, `derive.mle` and `derive.odds_ratio`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from derive.checker.notes import read_notes
from derive.derivations.derivation import Derivation
from derive.derivations.fillers import answer
from derive.derivations.odds import odds_ratio_of
from derive.derivations.posing import Question
from derive.derivations.steps import Writer
from derive.derivations.style import as_decimal
from derive.derivations.surface import Stuck
from derive.derivations.vectorised import as_sigmoid, parameter_name
from derive.derivations.working import Worked
from derive.documents.load import read_text
from derive.documents.model import DocumentError
from derive.errors import FormulaError
from derive.reading.definitions import define, is_value, meanings
from derive.reading.formula import read_term
from derive.reading.scope import Declaration, Definition, Scope
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.domains import NON_NEGATIVE, POSITIVE, Domain
from derive.terms.identifiers import latex_name, python_name
from derive.terms.stack import deep_stack
from derive.terms.term import Term
from derive.terms.walk import free_symbols, rewrite, subterms


@deep_stack
def gradient(notes: object, of: object = None, wrt: object = None) -> Derivation:
    """The derivative of the quantity `of`, by default the last formula, by the symbol `wrt`."""
    read = _read(notes, of)
    top = read.last() if of is None else read.symbol(of)
    return read.derived(
        lambda: answer(Question(read.scope, (Term("diff", (top, read.symbol(wrt)), r"\partial"),)))
    )


@deep_stack
def mle(notes: object, wrt: object) -> Derivation:
    """Where the last formula, a likelihood or its logarithm, is largest. `wrt` is one symbol or several."""
    read = _read(notes)
    variables = [read.symbol(name) for name in (wrt if isinstance(wrt, list | tuple) else [wrt])]
    asked = Term("argmax", (read.last(), *variables))
    return read.derived(lambda: answer(Question(read.scope, (asked,), is_estimate=True)))


@deep_stack
def odds_ratio(notes: object, wrt: object, by: object = 1) -> Derivation:
    """The odds ratio when `wrt` goes up `by` a step. The last formula is the logit, or its sigmoid."""
    read = _read(notes)
    logit, variable = read.last(), read.symbol(wrt)
    return read.derived(lambda: odds_ratio_of(Question(read.scope, (logit,)), logit, variable, _step(by)))


@dataclass(frozen=True)
class _Read:
    scope: Scope
    formulas: Sequence[Sequence[Term | None]]  # the sides of each; None for one that was not read
    spellings: dict[str, str] = field(default_factory=dict)
    own: dict[str, Any] = field(default_factory=dict)  # the caller's SymPy symbols, by name
    problems: tuple[str, ...] = ()

    @property
    def sides(self) -> list[Term]:
        return [side for formula in self.formulas for side in formula if side]

    def last(self) -> Term:
        """By its name if it has one. Values given to symbols after it, as in `n = 10`, do not count."""
        for sides in reversed(self.formulas):
            head, body = sides[0], sides[-1]
            if body is None:
                raise FormulaError(f"the last formula cannot be read: {self.problems[-1]}")
            found = meanings(self.scope, head) if head and head is not body else []
            if not (found and is_value(found[0])) and (
                len(sides) > 1 or body.op != "sym" or len(self.formulas) < 2
            ):
                return found[0].head if found else body
        raise FormulaError("the notes hold no formula")

    def symbol(self, name: object) -> Term:
        """By its Python name, or as it is written."""
        text = name if isinstance(name, str) else getattr(name, "name", None)
        if not isinstance(text, str):
            raise TypeError(f"a symbol is named by text or by a SymPy symbol, not by {name!r}")
        heads = [found[0].head for found in self.scope.definitions.values()]
        declared = [found[0].symbol for found in self.scope.declarations.values()]
        known = [t for t in (*heads, *declared, *subterms(*self.sides)) if t.op in ("sym", "call")]
        names = {_python_name(term): term for term in reversed(known)}
        if found := names.get(text) or names.get(python_name(text)) or _written(text, known):
            return found
        unread = f"; a formula was not read: {self.problems[0]}" if self.problems else ""
        raise FormulaError(
            f"no symbol is named {text!r}; the notes have {', '.join(sorted(names)) or 'none'}{unread}"
        )

    def derived(self, work: Callable[[], Worked]) -> Derivation:
        try:
            return Derivation(work(), self.scope, Writer(self.spellings), self.own, self.sides)
        except Stuck as stuck:
            raise FormulaError(
                f"{stuck}" + "".join(f"; a formula was not read: {p}" for p in self.problems[:1])
            ) from None


def _python_name(term: Term) -> str:
    return parameter_name(term) if term.op == "sym" else python_name(term.name)


def _written(text: str, known: Sequence[Term]) -> Term | None:
    """`w_j` of a family or a vector `w`, or a square such as `sigma^2`."""
    try:
        term = read_term(text, typed="\\" not in text)
    except Unread:
        return None
    base = term.args[0] if term.op == "pow" else term
    stems = {python_name(symbol.name) for symbol in known}
    return term if base.op == "sym" and python_name(base.name) in stems else None


def _step(by: object) -> Term:
    if isinstance(by, str):
        try:
            return read_term(by, typed="\\" not in by)
        except Unread as problem:
            raise FormulaError(f"the step cannot be read: {problem.message}") from None
    try:
        value = Fraction(str(by))
    except ValueError:
        return _from_sympy(by)
    return (not isinstance(by, Fraction) and as_decimal(value)) or b.num(value)


def _from_sympy(expression: Any) -> Term:
    import sympy

    from derive.symbolic.bridge import Untranslatable, from_sympy

    if not isinstance(expression, sympy.Basic):
        raise TypeError(f"expected text or a SymPy expression, not {expression!r}")
    try:
        return from_sympy(expression)
    except Untranslatable as error:
        raise FormulaError(str(error)) from None


def _read(notes: object, name: object = None) -> _Read:
    if not isinstance(notes, str):
        return _read_sympy(notes, name)
    try:
        found = read_notes(read_text(notes))
        if not found.formulas and "$" not in notes:  # one formula, with no delimiters
            found = read_notes(read_text(f"$${notes}$$"))
    except DocumentError as error:
        raise FormulaError(str(error)) from None
    formulas = [[side for side in formula.sides if side] for formula in found.formulas if not formula.hole]
    problems = tuple(side.problem.message for sides in formulas for side in sides if side.problem)
    return _Read(
        found.scope,
        [[side.term for side in sides] for sides in formulas if sides],
        found.spellings,
        {},
        problems,
    )


def _read_sympy(expression: Any, name: object) -> _Read:
    term = rewrite(_from_sympy(expression), as_sigmoid)
    own = {symbol.name: symbol for symbol in expression.free_symbols if symbol.is_Symbol}
    domains: dict[str, Domain] = {
        latex_name(text): POSITIVE if symbol.is_positive else NON_NEGATIVE
        for text, symbol in own.items()
        if symbol.is_nonnegative
    }
    shaped = [symbol for symbol in free_symbols(term) if symbol.shape]
    declarations = {str(s.name): (Declaration(b.sym(s.name), s.shape),) for s in shaped}
    written = rewrite(term, lambda t: Term(t.op, t.args, t.name) if t.shape and t.op != "identity" else t)
    scope = Scope(declarations=declarations, domains=domains)
    if written.op == "eq":
        head, written = written.args
    elif name is None:
        return _Read(scope, [[written]], own=own)
    else:
        head = b.sym(latex_name(str(name)))
    parameters = head.args if head.op == "call" else ()
    return _Read(define(scope, Definition(head, written, parameters)), [[head, written]], own=own)
