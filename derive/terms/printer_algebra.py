"""The part of the printer that lays out arithmetic and functions, and knows when brackets are needed."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import ClassVar, NamedTuple

from derive.terms.build import ONE, PLUS_MINUS, TWO, ZERO, E, div, num
from derive.terms.functions import FUNCTIONS
from derive.terms.printer_names import digits, fill, respelt, script, typed
from derive.terms.term import Term
from derive.terms.walk import subterms


class Level(IntEnum):
    """How tightly a piece of text holds together."""

    OR = 0
    AND = 1
    COMPARISON = 2
    SUM = 3
    SIGNED = 4
    RUNS_ON = 5  # it would swallow a factor written after it: a big operator, `\ln x`
    SLASHED = 6
    PRODUCT = 7
    SCRIPTED = 8  # it cannot take a superscript: a power, a fraction
    ATOM = 9


class Piece(NamedTuple):
    text: str
    level: Level = Level.ATOM


OPEN = Term("const", name="open")
BOLD_ONE = r"\mathbf{1}"
_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin|lim)(?![A-Za-z])")
_FUNCTION_LETTERS = frozenset({*"fghFGHPEO", r"\sigma", r"\phi", r"\varphi", r"\Phi", r"\psi", r"\Gamma"})
_TRIGONOMETRIC = frozenset({"sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth"})
_TAKE_BARE_ARGUMENT = {r"\ln", r"\log", r"\det", *(f"\\{op}" for op in _TRIGONOMETRIC)}

# Each table gives LaTeX, then typed notation.
_CONSTANTS = {
    "pi": (r"\pi", "pi"),
    "e": ("e", "e"),
    "infinity": (r"\infty", "∞"),
    "all": (":", ":"),
    "open": ("", ""),
}
INFIX = {
    "eq": (" = ", " = ", Level.COMPARISON),
    "ne": (r" \ne ", " != ", Level.COMPARISON),
    "lt": (" < ", " < ", Level.COMPARISON),
    "le": (r" \le ", " <= ", Level.COMPARISON),
    "gt": (" > ", " > ", Level.COMPARISON),
    "ge": (r" \ge ", " >= ", Level.COMPARISON),
    "and": (r" \text{ and } ", " and ", Level.AND),
    "or": (r" \text{ or } ", " or ", Level.OR),
    "kron": (r" \otimes ", " ⊗ ", Level.SLASHED),
}
_PRODUCT_SIGNS = {
    "·": (r" \cdot ", "·"),
    "×": (r" \times ", " × "),
    "*": (" * ", "*"),
    "@": (" @ ", " @ "),
    "⊙": (r" \odot ", " ⊙ "),
}
_TEMPLATES = {
    "abs": ("|#|", "abs(#)"),
    "sqrt": (r"\sqrt{#}", "sqrt(#)"),
    "cbrt": (r"\sqrt[3]{#}", "cbrt(#)"),
    "floor": (r"\lfloor # \rfloor", "floor(#)"),
    "ceil": (r"\lceil # \rceil", "ceil(#)"),
    "binomial": (r"\binom{#}{#}", "binomial(#, #)"),
    "polygamma": (r"\psi^{(#)}(#)", "polygamma(#, #)"),
    "normquantile": (r"\Phi^{-1}(#)", "qnorm(#)"),
    **{
        f"{family}{kind}": (rf"\operatorname{{{letter}{name}}}({slots})", f"{letter}{name}({slots})")
        for family, name, slots in (("t", "t", "#, #"), ("chi2", "chisq", "#, #"), ("f", "f", "#, #, #"))
        for kind, letter in (("cdf", "p"), ("quantile", "q"))
    },
    "inner": (r"\langle #, # \rangle", "dot(#, #)"),
    "not": (r"\lnot (#)", "not (#)"),
}
_HEADS = {
    "max": (r"\max", "max"),
    "min": (r"\min", "min"),
    "det": (r"\det", "det"),
    "trace": (r"\operatorname{tr}", "tr"),
    "total": (r"\operatorname{sum}", "sum"),
    "gammafn": (r"\Gamma", "Γ"),
    "normcdf": (r"\Phi", "Φ"),
}
BIG = {
    "sum": (r"\sum", "Σ"),
    "prod": (r"\prod", "∏"),
    "maxover": (r"\max", "max"),
    "minover": (r"\min", "min"),
    "integral": (r"\int", "∫"),
    "limit": (r"\lim", "lim"),
}


class Algebra:
    """`show` hands each op to the method `show_<op>`, or else to a table."""

    style: ClassVar[int] = 0

    def __init__(self, whole: Term, spellings: Mapping[str, str]) -> None:
        self.spellings = spellings
        calls = (part.name for part in subterms(whole, labels=True, bodies=False) if part.op == "call")
        self.functions = _FUNCTION_LETTERS.union(name.head for name in calls)

    def show(self, term: Term) -> Piece:
        if term.op == "eq" and term.name == "delta":
            return Piece(self.filled(r"\delta_{#,#}", term.args))
        if term.op in INFIX:
            level = INFIX[term.op][2]
            parts = [self.at_least(arg, level + 1) for arg in term.args]
            return Piece(str(INFIX[term.op][self.style]).join(parts), level)
        piece: Piece = getattr(self, f"show_{term.op}", self.function)(term)
        return piece

    def text(self, term: Term) -> str:
        return self.show(term).text

    def at_least(self, term: Term, level: int) -> str:
        if _is_indicator(term) and level > Level.COMPARISON:
            return rf"{self.name(BOLD_ONE)}[{self.text(term)}]"
        return self.held(self.show(term), level)

    def held(self, piece: Piece, level: int) -> str:
        return piece.text if piece.level >= level else self.bracket(piece.text)

    def bracket(self, text: str, left: str = "(", right: str = ")") -> str:
        return rf"\left{left}{text}\right{right}" if _TALL.search(text) else f"{left}{text}{right}"

    def name(self, name: str) -> str:
        return respelt(name, self.spellings)

    def script(self, mark: str, text: str) -> str:
        return script(mark, text)

    def compact(self, term: Term) -> str:
        """For a script, where a slash reads better than a stacked fraction and signs need no spaces."""
        if term.op == "div" and not term.name and not any(arg.args for arg in term.args):
            term = div(term.args[0], term.args[1], "/")
        return re.sub(r" ([-+=]) ", r"\1", self.text(term))

    def filled(self, template: str, args: Sequence[Term]) -> str:
        show = self.text if template.endswith((")", "]")) else self.compact
        return fill(self.name(template), [show(arg) for arg in args])

    # Leaves

    def show_num(self, term: Term) -> Piece:
        value = term.number
        if value < 0:
            return Piece("-" + self.text(num(-value, term.unit)), Level.SIGNED)
        if value.denominator != 1 and not term.unit:
            return self.show(div(num(value.numerator), num(value.denominator)))
        shown, exponent = digits(value, term.unit)
        return self.scientific(shown, exponent) if exponent else Piece(shown)

    def scientific(self, shown: str, exponent: int) -> Piece:
        return Piece(rf"{shown} \times 10^{{{exponent}}}", Level.SLASHED)

    def show_const(self, term: Term) -> Piece:
        return Piece(_CONSTANTS[term.name][self.style] if term.name in _CONSTANTS else self.name(term.name))

    def show_sym(self, term: Term) -> Piece:
        raised = term.name.superscript or (term.name.primes and not term.name.subscript)
        return Piece(self.filled(term.name, term.args), Level.SCRIPTED if raised else Level.ATOM)

    def show_call(self, term: Term) -> Piece:
        return Piece(self.filled(term.name, term.args))

    def show_named(self, term: Term) -> Piece:
        return self.show(term.args[0])

    def show_carried(self, term: Term) -> Piece:
        return self.show(term.args[0])

    # Arithmetic

    def show_add(self, term: Term) -> Piece:
        text = self.at_least(term.args[0], Level.SUM)
        for part in term.args[1:]:
            piece = self.at_least(part, Level.SIGNED)
            if part.op == "mul" and part.args[0] is PLUS_MINUS:
                text += f" {piece}"
            else:
                text += f" - {piece[1:]}" if piece.startswith("-") else f" + {piece}"
        return Piece(text, Level.SUM)

    def show_neg(self, term: Term) -> Piece:
        return Piece("-" + self.at_least(term.args[0], Level.RUNS_ON), Level.SIGNED)

    def show_mul(self, term: Term) -> Piece:
        factors = _factors(term)
        by_entries = _is_by_entries(term, factors)
        sign = _PRODUCT_SIGNS.get("⊙" if by_entries and term.name != "*" else term.name)
        text = self.factor(factors[0], first=True, last=False, signed=bool(sign))
        for place in range(1, len(factors)):
            before, factor = factors[place - 1 : place + 1]
            piece = self.factor(factor, first=False, last=place == len(factors) - 1, signed=bool(sign))
            scales = by_entries and not (factor.shape and any(f.shape for f in factors[:place]))
            text += (sign[self.style] if sign and not scales else self.joint(before, factor, piece)) + piece
        if text.startswith("-"):
            return Piece(text, Level.SIGNED)
        if self.runs_on(factors[-1]):
            return Piece(text, Level.RUNS_ON)
        return Piece(text, Level.SLASHED if self.is_loose(term, factors) else Level.PRODUCT)

    show_matmul = show_mul

    def is_loose(self, term: Term, factors: Sequence[Term]) -> bool:
        """Whether the first sign of a product would take in a factor written before it."""
        first = as_shown(factors[0])
        slashed = term.name in _PRODUCT_SIGNS and first.op == "div" and (self.style or first.name == "/")
        return bool(slashed) or term.name == "⊙" or _is_by_entries(term, factors)

    def runs_on(self, term: Term) -> bool:
        shown = as_shown(term)
        if shown.op in ("pow", "diff"):
            return self.show(shown).level == Level.RUNS_ON
        return shown.op in BIG or shown.op == "antiderivative" or self.is_bare(shown)

    def factor(self, term: Term, *, first: bool, last: bool, signed: bool) -> str:
        shown = as_shown(term)
        if _is_indicator(shown):
            return self.at_least(shown, Level.PRODUCT)
        if not last and self.is_bare(shown):
            return self.applied(self.head(shown), shown.args[:1]).text
        piece = self.show(shown)
        if shown.op == "matmul" and not shown.shape:
            return piece.text if last and not signed else self.bracket(piece.text)
        if piece.level == Level.SIGNED and first and not self.runs_on(_unsigned(shown)):
            return self.held(piece, Level.PRODUCT if "/" in piece.text else Level.SIGNED)
        may_run_on = piece.level == Level.RUNS_ON and last
        if may_run_on and shown.op in ("mul", "matmul"):
            may_run_on = not self.is_loose(shown, _factors(shown))
        if may_run_on or (shown.op == "div" and first and signed):
            return piece.text
        return self.held(piece, Level.PRODUCT)

    def joint(self, before: Term, factor: Term, text: str) -> str:
        """What stands between two factors, the second of which prints as `text`."""
        before, factor = as_shown(before), as_shown(factor)
        last = _unsigned(before)
        mixed_number = last.op == "num" and text.startswith(r"\frac")
        opens = text.startswith(("(", r"\left("))
        like_call = (
            opens
            and last.op == "sym"
            and (last.name.but(subscript=()) in self.functions or _opens_like_an_argument(factor))
            and last not in subterms(factor, labels=True, bodies=False)
        )
        if before is PLUS_MINUS:
            return " "
        # `1p` and `0(1 - p)` look like misprints.
        if text[:1].isdigit() or mixed_number or like_call or last in (ZERO, ONE):
            return _PRODUCT_SIGNS["·"][self.style]
        tight = last.op in ("num", "add") or (last.op == "sym" and not last.args)
        return "" if (opens and tight) or (last.op == "num" and text[:1].isalpha()) else " "

    def show_div(self, term: Term) -> Piece:
        top, bottom = term.args
        if term.name == "%":
            return Piece(self.at_least(top, Level.SCRIPTED) + (r"\%", "%")[self.style], Level.SCRIPTED)
        if term.name == "/" or self.style:
            text = f"{self.at_least(top, Level.PRODUCT)}/{self.at_least(bottom, Level.SCRIPTED)}"
            return Piece(text, Level.SLASHED)
        above, below = (self.at_least(part, Level.SUM) for part in term.args)
        return Piece(rf"\frac{{{above}}}{{{below}}}", Level.SCRIPTED)

    def raised(self, base: Term, exponent: str) -> Piece:
        return Piece(self.at_least(base, Level.ATOM) + self.script("^", exponent), Level.SCRIPTED)

    def show_pow(self, term: Term) -> Piece:
        base, exponent = term.args
        if base.op in _TRIGONOMETRIC and exponent in (TWO, num(3), num(4)) and not self.style:
            return self.applied(self.head(base) + self.script("^", self.text(exponent)), base.args)
        return self.raised(base, self.compact(exponent))

    show_matpow = show_pow

    def show_factorial(self, term: Term) -> Piece:
        return Piece(self.at_least(term.args[0], Level.ATOM) + "!", Level.SCRIPTED)

    # Functions

    def head(self, term: Term) -> str:
        if term.op == "log":
            base = term.args[1]
            implied = base is OPEN or term.name == "implied"
            if base is E and not implied:
                return (r"\ln", "ln")[self.style]
            return (r"\log", "log")[self.style] + ("" if implied else self.script("_", self.compact(base)))
        if term.name:
            return typed(term.name).lstrip("\\") if self.style else term.name
        if term.op in _HEADS:
            return _HEADS[term.op][self.style]
        if self.style:
            return term.op
        return FUNCTIONS[term.op].latex if term.op in FUNCTIONS else rf"\operatorname{{{term.op}}}"

    def is_bare(self, term: Term) -> bool:
        r"""Whether it is a function that prints with no brackets, as `\ln x` does."""
        if not (term.op in FUNCTIONS or term.op in ("log", "det")):
            return False
        argument = as_shown(term.args[0])
        simple = argument.op in ("sym", "const", "call") or (argument.op == "num" and argument.number > 0)
        return simple and self.head(term).partition("_")[0] in _TAKE_BARE_ARGUMENT

    def applied(self, head: str, args: Sequence[Term]) -> Piece:
        return Piece(head + self.bracket(", ".join(self.at_least(arg, Level.SUM) for arg in args)))

    def function(self, term: Term) -> Piece:
        if term.op in _TEMPLATES and (self.style or "#" not in term.name):
            text = fill(_TEMPLATES[term.op][self.style], [self.text(arg) for arg in term.args])
            if term.op == "abs" and not self.style:
                inside = text[1:-1]
                text = rf"\left|{inside}\right|" if "|" in inside else self.bracket(inside, "|", "|")
            return Piece(text)
        if "#" in term.name:
            level = Level.SCRIPTED if term.name.startswith("e^") else Level.ATOM
            return Piece(self.filled(term.name, term.args), level)
        if self.is_bare(term):
            return Piece(f"{self.head(term)} {self.text(term.args[0])}", Level.RUNS_ON)
        piece = self.applied(self.head(term), term.args[:1] if term.op == "log" else term.args)
        # `\ln(x + 1)^2` is read both ways.
        return piece._replace(level=Level.SCRIPTED) if term.op in {"ln", "log", *_TRIGONOMETRIC} else piece

    def show_prime(self, term: Term) -> Piece:
        order = 0
        while term.op == "prime":
            term, order = as_shown(term.args[0]), order + 1
        if term.op == "call":
            head, bracket, rest = term.name.rpartition("(")
            return Piece(self.filled(head + "'" * order + bracket + rest, term.args))
        if term.op in FUNCTIONS and "#" not in FUNCTIONS[term.op].latex + term.name:
            return self.applied(self.head(term) + "'" * order, term.args)
        return Piece(self.at_least(term, Level.ATOM) + "'" * order, Level.SCRIPTED)

    def show_cases(self, term: Term) -> Piece:
        rows = [
            f"{self.text(value)} & " + (r"\text{otherwise}" if condition is ONE else self.text(condition))
            for value, condition in zip(term.args[::2], term.args[1::2], strict=True)
        ]
        return Piece(r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", Level.RUNS_ON)


def as_shown(term: Term) -> Term:
    while term.op in ("named", "carried"):
        term = term.args[0]
    return term


def _unsigned(term: Term) -> Term:
    """The last factor of a term that prints with a sign in front."""
    while term.op in ("neg", "mul"):
        term = as_shown(term.args[-1])
    return term


def _opens_like_an_argument(factor: Term) -> bool:
    """After a letter, the bracket of `(x^k)^2` or `(n!)^2` reads as its argument."""
    if factor.op not in ("pow", "factorial"):
        return False
    inner = factor.args[0]
    return inner.op == "factorial" or (inner.op == "pow" and inner.args[1].op != "num")


def _is_indicator(term: Term) -> bool:
    return term.op in INFIX and term.op != "kron" and term.name != "delta"


def _is_by_entries(term: Term, factors: Sequence[Term]) -> bool:
    return term.op == "mul" and sum(bool(factor.shape) for factor in factors) > 1


def _factors(term: Term) -> list[Term]:
    """The factors, with those of inner products in line wherever that cannot change the meaning."""
    factors: list[Term] = []
    for arg in term.args:
        if arg.op == term.op and arg.name == term.name and (arg.shape or arg.op == "mul"):
            factors += _factors(arg)
        else:
            factors.append(arg)
    return factors
