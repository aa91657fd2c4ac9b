"""The way back from spelt-out terms to the author's notation, for what a user sees."""

from __future__ import annotations

import re
from collections.abc import Mapping

from derive.reading.measures.binding import DIVERGENCE, EXPECTATION, EXPECTED
from derive.reading.measures.spaces import is_invented
from derive.reading.measures.spelling import AVERAGED, CENTRED, INTEGRATED
from derive.reading.scope import OPEN
from derive.terms import build as b
from derive.terms.names import Name
from derive.terms.printer import latex
from derive.terms.term import Term

_MARK = re.compile("⟨[^⟩]*⟩")


def is_weight(term: Term) -> bool:
    """Whether it is a density, or the weight of an outcome."""
    term = term.args[1] if term.op == "named" else term
    while term.op in ("div", "sum", "mul"):
        term = term.args[-(term.op == "mul")]
    return term.op in ("sym", "call") and term.name.letter.startswith("weight") and is_invented(term)


def is_spelt(term: Term) -> bool:
    return term.op in ("sum", "maxover", "minover") and is_invented(term.args[3])


def shown(term: Term, variables: Mapping[Term, Term]) -> Term:
    """`variables` holds what the author calls each index around the term."""
    if term in variables:
        return variables[term]
    if is_spelt(term):
        return _operator(term, variables)
    if term.op == "add" and term.name == CENTRED:
        return shown(term.args[0], variables)
    if term.op == "named":
        label, body = term.args
        if (
            is_weight(term)
            or label.op in ("maximum", "minimum")
            or (body.op == "call" and body.name.head == label.name.head)
        ):
            return shown(label, variables)
    if term.op not in ("sym", "call"):
        return term.with_args(tuple([shown(arg, variables) for arg in term.args]))
    name, end = term.name, term.name.indices
    start = end - len(_MARK.findall(name.superscript))
    name = name.but(superscript=_MARK.sub("", name.superscript))
    if name.letter.startswith("{"):
        stem = Name(name.letter[1:-1])
        name = name.but(letter=stem.letter, font=stem.font, accents=stem.accents)
    bound = variables.get(term.args[0]) if (start, end) == (0, 1) else None
    if bound and term.op == "sym" and bound.name.stem == name:
        return b.sym(bound.name, shape=term.shape)
    args = (shown(arg, variables) for arg in (*term.args[:start], *term.args[end:]))
    return Term(term.op, tuple(args), name, term.shape)


def _operator(term: Term, variables: Mapping[Term, Term]) -> Term:
    body, index = term.args[:2]
    spelling, _, own = term.name.rpartition(" ")
    variable = b.sym(own)
    variables = variables if term.name == AVERAGED else {**variables, index: variable}
    if term.op != "sum":
        return Term(f"{term.op[:3]}imum", (shown(body, variables), variable), spelling, term.shape)
    factors = list(body.args) if body.op == "mul" else [body]
    if factors[0].op == "sym" and is_weight(factors[0]):  # the base measure
        body = b.mul(*factors[1:])
        factors = list(body.args) if body.op == "mul" else [body]
    weight = next((factor for factor in factors if factor.op == "named" and is_weight(factor)), None)
    if spelling == EXPECTED and is_spelt(body):  # the first of several variables
        inner = shown(body, variables)
        name = inner.name.but(subscript=(own, *inner.name.subscript))
        return Term(inner.op, inner.args, name, inner.shape)
    if weight is None or spelling not in (EXPECTED, DIVERGENCE, ""):
        op = "integral" if spelling == INTEGRATED else "sum"
        return b.over(op, shown(body, variables), variable, OPEN, OPEN)
    if not spelling and term.name != AVERAGED:
        return b.over("sum", shown(body, variables), variable, OPEN, OPEN)
    factors.remove(weight)
    law, inside = shown(weight, variables), shown(b.mul(*factors), variables)
    if term.name == AVERAGED:
        return b.call(law.name, *(inside if arg is index else arg for arg in law.args), shape=term.shape)
    if spelling == DIVERGENCE and inside.op == "log" and inside.args[0].args[:1] == (law,):
        return b.call(r"D_{\mathrm{KL}}(#\|#)", *inside.args[0].args)
    name = EXPECTATION.but(subscript=(rf"{own} \sim {latex(law)}",), brackets="(#)")
    return b.call(name, inside, shape=term.shape)
