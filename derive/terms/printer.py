"""Terms as textbook LaTeX or as typed maths, with the fewest brackets that keep their meaning.

A sum that opens a sum, and a product inside a product, lose their brackets. All other grouping is kept.
"""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType

from derive.terms.build import ONE, TWO, rows_of
from derive.terms.printer_algebra import BIG, BOLD_ONE, INFIX, OPEN, Algebra, Level, Piece, as_shown
from derive.terms.printer_names import typed, typed_script
from derive.terms.term import Term
from derive.terms.walk import bound_by, subterms

_AS_NAMED: Mapping[str, str] = MappingProxyType({})


def latex(term: Term, spellings: Mapping[str, str] = _AS_NAMED) -> str:
    r"""`spellings` maps a stem such as `\mathbf{x}` to the author's `\vec{x}`."""
    return _Latex(term, spellings).text(term)


def plain(term: Term, spellings: Mapping[str, str] = _AS_NAMED) -> str:
    return _Plain(term, spellings).text(term)


class _Latex(Algebra):
    # Binders and calculus

    def big(self, op: str, below: str, above: str, body: str) -> Piece:
        limits = "".join(self.script(mark, text) for mark, text in (("_", below), ("^", above)) if text)
        return Piece(f"{BIG[op][self.style]}{limits} {body}", Level.RUNS_ON)

    def show_sum(self, term: Term) -> Piece:
        variable, low, high = map(self.compact, term.args[1:])
        # A second sum over the same index is read as a new factor, unless it is in brackets.
        reused = any(term.args[1] in bound_by(part) for part in subterms(term.args[0], bodies=False))
        body = self.at_least(term.args[0], Level.SCRIPTED if reused else Level.RUNS_ON)
        if not low and high:
            return self.big(term.op, variable + (r" \in ", " ∈ ")[self.style] + high, "", body)
        if low and term.op in ("maxover", "minover"):
            return self.big(term.op, INFIX["le"][0].join((low, variable, high)), "", body)
        return self.big(term.op, f"{variable}={low}" if low else variable, high, body)

    show_prod = show_maxover = show_minover = show_sum

    def show_integral(self, term: Term) -> Piece:
        low, high = map(self.compact, term.args[2:] or (OPEN, OPEN))
        body = self.at_least(term.args[0], Level.RUNS_ON) + (r" \, d", " d")[self.style]
        return self.big("integral", low, high, body + self.text(term.args[1]))

    show_antiderivative = show_integral

    def show_limit(self, term: Term) -> Piece:
        body, variable, point, side = term.args
        below = self.text(variable) + (r" \to ", " -> ")[self.style] + self.compact(point)
        below += ("", "^+", "^-")[int(side.number)]
        return self.big("limit", below, "", self.at_least(body, Level.RUNS_ON))

    def show_at(self, term: Term) -> Piece:
        body, variable, value = term.args
        where = self.script("_", f"{self.text(variable)}={self.compact(value)}")
        text = self.at_least(body, Level.SLASHED)
        return Piece(f"{text}|{where}" if self.style else rf"\left. {text} \right|{where}", Level.RUNS_ON)

    def show_diff(self, term: Term) -> Piece:
        glyph, body, variables = term.name or r"\partial", term, []
        while body.op == "diff" and body.name == term.name:
            variables.append(body.args[1])
            body = body.args[0]
        order = self.script("^", str(len(variables))) if len(variables) > 1 else ""
        operand = self.show(body)
        mark = {r"\partial": "∂", r"\nabla": "∇"}.get(glyph, glyph) if self.style else glyph
        if glyph == r"\nabla":
            by = "".join(self.script("_", self.text(v)) for v in variables[:1] if v is not OPEN)
            return Piece(f"{mark}{by}{order} {self.held(operand, Level.SCRIPTED)}", Level.RUNS_ON)
        gap = " " if mark.startswith("\\") else ""
        if order and len(set(variables)) == 1:
            below = mark + gap + self.raised(variables[0], str(len(variables))).text
        else:
            below = " ".join(mark + gap + self.at_least(v, Level.SCRIPTED) for v in variables)
        if as_shown(body).op in ("sym", "call"):
            return self.quotient(mark + (order + " " if order else gap) + operand.text, below)
        operator = self.quotient(mark + order, below).text
        return Piece(f"{operator} {self.held(operand, Level.ATOM)}", Level.RUNS_ON)

    def quotient(self, above: str, below: str) -> Piece:
        return Piece(rf"\frac{{{above}}}{{{below}}}", Level.SCRIPTED)

    # Matrices

    def show_transpose(self, term: Term) -> Piece:
        if term.name in ("'", ".T"):
            return Piece(self.at_least(term.args[0], Level.ATOM) + term.name, Level.SCRIPTED)
        mark = "T" if self.style else term.name or r"\top"
        return self.raised(term.args[0], mark)

    def show_inverse(self, term: Term) -> Piece:
        return self.raised(term.args[0], "-1")

    def subscripted(self, term: Term, *indices: Term) -> Piece:
        shown = as_shown(term)
        text = self.text(shown)
        if not (shown.op == "sym" and "_" not in text and "^" not in text):
            text = self.bracket(text)
        return Piece(text + self.filled(f"_{{{','.join('#' * len(indices))}}}", indices))

    def show_entry(self, term: Term) -> Piece:
        whole, *indices = term.args
        if whole.shape and ONE in whole.shape and len(indices) == 2:
            del indices[whole.shape.index(ONE)]
        return self.subscripted(
            whole, *(indices[:1] if not whole.shape and indices[1:] == [ONE] else indices)
        )

    def show_rowof(self, term: Term) -> Piece:
        return self.subscripted(*term.args, Term("const", name="all"))

    def show_columnof(self, term: Term) -> Piece:
        return self.subscripted(term.args[0], Term("const", name="all"), term.args[1])

    def show_tabulate(self, term: Term) -> Piece:
        indices = [index for index, size in zip(term.args[1:], term.shape, strict=False) if size is not ONE]
        entries = self.bracket(self.text(term.args[0]), "[", "]")
        return Piece(entries + self.filled(f"_{{{','.join('#' * len(indices))}}}", indices) * bool(indices))

    def show_identity(self, term: Term) -> Piece:
        return Piece(self.name("I"))

    def show_filled(self, term: Term) -> Piece:
        value = term.args[0]
        if value.op == "num" and value.number in (0, 1):
            return Piece(self.name(rf"\mathbf{{{value.number}}}"))
        return Piece(f"{self.at_least(value, Level.PRODUCT)} {self.name(BOLD_ONE)}", Level.PRODUCT)

    def show_matrix(self, term: Term) -> Piece:
        rows = r" \\ ".join(" & ".join(map(self.text, row)) for row in rows_of(term))
        return Piece(rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}")

    def show_norm(self, term: Term) -> Piece:
        bars = (r"\|", "||")[self.style]
        order = "".join(self.script("_", self.text(arg)) for arg in term.args[1:] if arg is not TWO)
        shape = term.args[0].shape
        frobenius = term.name == "F" or (not order and not term.name and shape and ONE not in shape)
        return Piece(self.bracket(self.text(term.args[0]), bars, bars) + ("_F" if frobenius else order))


class _Plain(_Latex):
    style = 1

    def bracket(self, text: str, left: str = "(", right: str = ")") -> str:
        return f"{left}{text}{right}"

    def name(self, name: str) -> str:
        return typed(super().name(name))

    def script(self, mark: str, text: str) -> str:
        return typed_script(mark, text)

    def scientific(self, shown: str, exponent: int) -> Piece:
        return Piece(f"{shown}e{exponent}", Level.SCRIPTED)

    def joint(self, before: Term, factor: Term, text: str) -> str:
        joint = super().joint(before, factor, text)
        return joint if not joint and not text.startswith(("e", "E", "x(")) else "*"

    def quotient(self, above: str, below: str) -> Piece:
        return Piece(f"{above}/{self.bracket(below) if ' ' in below else below}", Level.SLASHED)

    def show_cases(self, term: Term) -> Piece:
        rows = [
            self.text(value) + (" otherwise" if condition is ONE else f" if {self.text(condition)}")
            for value, condition in zip(term.args[::2], term.args[1::2], strict=True)
        ]
        return Piece(", ".join(rows), Level.OR)

    def show_matrix(self, term: Term) -> Piece:
        return Piece("[" + ", ".join(f"[{', '.join(map(self.text, row))}]" for row in rows_of(term)) + "]")
