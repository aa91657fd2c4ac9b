"""Which variable a written symbol is, and which calls are densities."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from derive.reading.formula import read_term
from derive.terms import build as b
from derive.terms.names import PLACE, Name
from derive.terms.printer import latex
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import label_of

POLICY = r"\pi"
DOT = r"\cdot"
_STEP = re.compile(r"(\d+|[ijklmntT])([+-]\d+)?")
_WORD = re.compile(r"\\mathrm\{[^{}]*\}")
_MASSES = ("p", "P", "q", "Pr", "Prob")
_SLOT = r"(#|#=#|\\cdot)"
_SLOTS = re.compile(rf"{_SLOT}([,;|]{_SLOT})*")


@lru_cache(maxsize=1 << 10)
def variable_of(symbol: Term) -> Term:
    """The same for `a_t` whether its t was read as an index or as a label."""
    symbol = label_of(symbol)
    if symbol.op != "sym" or symbol.args or not any(map(_STEP.fullmatch, symbol.name.subscript)):
        return symbol
    below = symbol.name.subscript
    name = symbol.name.but(subscript=tuple(PLACE if _STEP.fullmatch(item) else item for item in below))
    return b.sym(name, *(read_term(item) for item in below if _STEP.fullmatch(item)))


def letter_of(symbol: Term) -> Name:
    """`s`, `s'` and `s_t` take their values in one set."""
    return label_of(symbol).name.stem


def written_head(term: Term) -> str:
    """A symbol, or the name of a call, as text that is the same however it was spaced and braced."""
    name = term.name.head
    return squeezed(name.filled(*map(latex, term.args[: name.indices])))


def squeezed(text: str) -> str:
    return re.sub(r"[\s{}]", "", text)


def mentions(text: str, variable: Term) -> bool:
    r"""Whether a script holds the variable itself: `\theta` is in `\pi_\theta`, and not in `\theta_0`."""
    own = re.escape(str(variable.name.filled(*map(latex, variable.args)))).replace(r"\ ", "")
    start = "" if own.startswith("\\\\") else r"(?<![A-Za-z\\])"
    return bool(re.search(rf"{start}{own}(?![A-Za-z_'^])", _WORD.sub("", text)))


def scripts_of(name: Name) -> str:
    return ",".join((*name.subscript, name.superscript))


class Slot(NamedTuple):
    """`S = s`. In `p(x)`, the x says both which variable is meant and what its value is."""

    variable: Term | None  # None for a dot
    value: Term | None


class Density(NamedTuple):
    call: Term
    outcomes: tuple[Slot, ...]
    given: tuple[Slot, ...]

    @property
    def scripts(self) -> tuple[Term, ...]:
        return self.call.args[: self.call.name.indices]

    @property
    def is_lettered(self) -> bool:
        """`p(x)` and `p(z)` are two functions, while `π(a|s)` and `π(b|s')` are one."""
        return self.call.name.letter in (*_MASSES, "f")


def parted(call: Term) -> Density | None:
    """Any call, as what stands before its bar or semicolon and what stands after."""
    template = call.name.brackets[1:-1]
    if call.op != "call" or not _SLOTS.fullmatch(template):
        return None
    pending = iter(call.args[call.name.indices :])

    def slots(text: str) -> tuple[Slot, ...]:
        items = ([next(pending) for _ in range(item.count(PLACE))] for item in text.split(",") if item)
        return tuple(Slot(item[0], item[-1]) if item else Slot(None, None) for item in items)

    before, *after = re.split("[;|]", template)
    return Density(call, slots(before), slots(",".join(after)))


def is_customary(density: Density) -> bool:
    """Whether its notation alone makes it a density. `q_π(s, a)` is a value, and `p̃` has any mass."""
    name = density.call.name
    if name.accents or "-1" in name.superscript:
        return False
    if "|" in name.brackets:
        return name.letter in (*_MASSES, POLICY, r"\mu", "f")
    letters = [letter_of(slot.value).letter for slot in density.outcomes if slot.value]
    is_value = letters == ["s", "a"] or "*" in scripts_of(name)
    return (name.letter in ("p", "q") or (name.letter == POLICY and bool(name.subscript))) and not is_value


def is_probability(term: Term) -> bool:
    """`V(s)`, `Q(s, a)` and `h(x)` are plain functions here, though their letters may be operators."""
    operator = operator_of(term)
    if operator is None:
        return False
    return len(operator.stem) > 1 or operator.stem in "EPp" or bool(operator.slots.strip("#,"))


def is_normal(term: Term) -> bool:
    return term.op == "call" and term.name.head in ("N", r"\mathcal{N}", r"\mathrm{N}", r"\mathrm{Normal}")


def applied(head: Term, outcomes: list[Term], given: list[Term]) -> Term:
    """The density that has the name and the scripts of `head`, at these values."""
    slots = "|".join(",".join(PLACE * len(part)) for part in (outcomes, given) if part)
    return b.call(head.name.but(brackets=f"({slots})"), *head.args[: head.name.indices], *outcomes, *given)
