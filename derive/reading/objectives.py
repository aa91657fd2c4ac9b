r"""The core of an objective: what is left when all is dropped that cannot move its optimum.

Two `\arg\max` with the same core are reached at the same place, whatever they range over.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.reading.atoms import depends
from derive.reading.definitions import is_closed, meanings
from derive.reading.differences import INCREASING, summands
from derive.reading.facts import Topic
from derive.reading.links import Link
from derive.reading.scope import OPEN
from derive.reading.signs import is_positive
from derive.terms import build as b
from derive.terms.probability import operator_of
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_symbols

_LOGARITHMS = ("ln", "log")


class Objective:
    def __init__(self, link: Link, optimum: Term) -> None:
        self.link, self.optimum = link, optimum
        self.variables = free_symbols(*(t for t in optimum.args[1:] if t.op not in b.CONDITIONS))

    def cores(self) -> Iterator[Term]:
        """To be maximised: its own core, and that of its logarithm."""
        body, facts = self.optimum.args[0], self.link.facts
        listed = any(d.body.op == "matrix" for v in self.variables for d in meanings(facts.sure, v))
        if (
            listed
            or not self._moves(body)
            or Topic.DEPENDENT in facts.remarks(self.link.names, general=False)
        ):
            return
        sign, core = self._core(1 if self.optimum.op == "argmax" else -1, body)
        yield _signed(sign, core)
        if core.op in ("mul", "div", "prod") and (logarithm := self._logarithm(core)):
            yield _signed(*self._core(sign, logarithm))

    def _moves(self, term: Term) -> bool:
        return any(depends(self.link.facts.sure, term, variable) for variable in self.variables)

    def _core(self, sign: int, term: Term) -> tuple[int, Term]:
        term = self._without_constants(term)
        turn, scale, rest = self._factored(term)
        if rest is not term:
            return self._core(sign * turn, rest)
        first, *others = term.args or (term,)
        if term.op == "add":  # its first term gets the weight 1
            _, scale, _ = self._factored(first)
            return sign, term if scale is b.ONE else b.div(term, scale)
        if _increases(term) or (term.op == "pow" and self._is_root_or_power(term)):
            return self._core(sign, first)
        if term.op == "pow" and first is b.sym("e"):
            return self._core(sign, others[0])
        if term.op == "div" and not self._moves(first) and is_positive(self.link, term):
            return self._core(-sign, others[0])
        return sign, term

    def _is_root_or_power(self, term: Term) -> bool:
        base, exponent = term.args
        return not self._moves(exponent) and all(is_positive(self.link, t) for t in (base, exponent))

    def _without_constants(self, term: Term) -> Term:
        """Also inside sums, expectations and constant multiples."""
        if term.op == "add":
            return b.add(*[self._without_constants(part) for part in summands(term) if self._moves(part)])
        if _increases(term) and term.op in _LOGARITHMS and term.args[0].op in ("mul", "div", "prod"):
            spread = self._logarithm(term.args[0]) if term.op == "ln" or term.args[1] is OPEN else None
            return self._without_constants(spread) if spread else term
        place = self._linear_place(term)
        return term if place is None else _with(term, place, self._without_constants(term.args[place]))

    def _linear_place(self, term: Term) -> int | None:
        """That of the one argument that moves, if the term is linear in it."""
        moving = [place for place, arg in enumerate(term.args) if self._moves(arg)]
        if len(moving) != 1 or any(variable in self.variables for variable in bound_by(term)):
            return None
        if found := operator_of(term):
            fixed = found.kind == "expect" and not self._moves(b.call(term.name))
            return moving[0] if fixed and moving[0] == term.name.indices else None
        is_linear = term.op in ("neg", "mul") or (term.op in ("div", "sum", "integral") and moving == [0])
        return moving[0] if is_linear else None

    def _factored(self, term: Term) -> tuple[int, Term, Term]:
        """A sign, a positive constant and the rest, whose product is the term."""
        if term.op == "neg":
            sign, scale, rest = self._factored(term.args[0])
            return -sign, scale, rest
        if term.op == "mul":
            fixed = [f for f in term.args if not self._moves(f) and is_positive(self.link, f)]
            if not fixed or len(fixed) == len(term.args):
                return 1, b.ONE, term
            sign, scale, rest = self._factored(
                b.mul(*[f for f in term.args if f not in fixed], spelling=term.name)
            )
            return sign, b.mul(*fixed, scale), rest
        place = self._linear_place(term)
        if place is None or (term.op == "div" and not is_positive(self.link, term.args[1])):
            return 1, b.ONE, term
        sign, scale, rest = self._factored(term.args[place])
        if term.op == "div":
            return sign, b.div(scale, term.args[1]), rest
        weighs = any(depends(self.link.facts.sure, scale, variable) for variable in bound_by(term))
        if weighs or ((term.op == "call" or OPEN in bound_by(term)) and not is_closed(scale)):
            return 1, b.ONE, term
        return sign, scale, _with(term, place, rest)

    def _logarithm(self, term: Term) -> Term | None:
        """Spread over its factors, if each is positive."""
        if term.op in ("mul", "div", "prod", "pow") and term.args[0] is not b.sym("e"):
            factors = term.args[:1] if term.op in ("prod", "pow") else term.args
            logs = list(filter(None, map(self._logarithm, factors)))
            if len(logs) < len(factors):
                return None
            if term.op == "prod":
                return Term("sum", (logs[0], *term.args[1:]))
            if term.op == "pow":
                return b.mul(term.args[1], logs[0])
            return b.add(*logs) if term.op == "mul" else b.sub(*logs)
        if term.op in ("exp", "pow"):
            return term.args[-1]
        return b.log(term, OPEN, implied=True) if is_positive(self.link, term) else None


def _increases(term: Term) -> bool:
    return term.op in INCREASING and (term.op != "log" or term.args[1] is OPEN or term.args[1].number > 1)


def _with(term: Term, place: int, new: Term) -> Term:
    return term.with_args((*term.args[:place], new, *term.args[place + 1 :]))


def _signed(sign: int, term: Term) -> Term:
    return term if sign > 0 else b.neg(term)
