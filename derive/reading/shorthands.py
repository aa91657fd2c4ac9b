"""Names with a customary meaning: `dz` for ∂L/∂z, `y'` for dy/dx, and `x̄` for the mean of the x_i."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.reading.definitions import is_value, meanings, reached, sole_variable
from derive.reading.scope import OPEN, Definition, Scope
from derive.reading.written.stems import spelled
from derive.terms.build import ONE, div, over, sym
from derive.terms.term import Term
from derive.terms.walk import free_symbols, substitute, subterms

_DIFFERENTIAL = re.compile(r"\\mathrm\{d([A-Za-z]+)\}(.*)")
_PARTIAL = re.compile(r"(\w)_\{([a-z]{1,3})\}")
_OF_SAMPLE = "^{(#)}"
_LOSSES = tuple(map(sym, ("L", r"\mathcal{L}", "J", r"\ell", r"\mathrm{loss}", r"\mathrm{cost}", "E", "C")))


def customary_definitions(scope: Scope, terms: Sequence[Term]) -> Iterator[Definition]:
    """Doubtful ones, unless the text has shown its loss in a line such as `da = dL/da`."""
    if scope.definitions:
        yield from _for_each_sample(scope, terms)
    for symbol in subterms(*terms):
        if (
            symbol.op == "sym"
            and symbol.name.startswith(r"\bar{")
            and symbol is not terms[0]
            and not meanings(scope, symbol)
        ) and (mean := _sample_mean(scope, symbol, terms)):
            yield Definition(symbol, mean, section=scope.section, doubtful=True)
        if symbol.op == "sym" and (slope := _subscripted(scope, symbol)):
            yield Definition(symbol, slope, section=scope.section, doubtful=True)
        if symbol.op != "sym" or not ("'" in symbol.name or symbol.name.startswith(r"\mathrm{d")):
            continue
        if any(not found.solved and not is_value(found) for found in meanings(scope, symbol)):
            continue
        if body := _primed(scope, symbol):
            yield Definition(symbol, body, section=scope.section, doubtful=True)
        elif body := _differential(scope, symbol, scope.loss):
            yield Definition(symbol, body, section=scope.section, doubtful=scope.loss is None)


def _for_each_sample(scope: Scope, terms: Sequence[Term]) -> Iterator[Definition]:
    """With `a = wx + b` defined and `x^{(i)}` in use, `a^{(i)}` is `w x^{(i)} + b`."""
    index = sym("i")
    parts = [part for term in terms for part, _ in reached(scope, term) if part.name.endswith(_OF_SAMPLE)]
    data = {part.name.removesuffix(_OF_SAMPLE) for part in parts if part.op == "sym"}
    data = {name for name in data if not _has_formula(scope, sym(name))}
    pending = [sym(part.name.removesuffix(_OF_SAMPLE)) for part in parts if len(part.args) == 1]
    for plain in dict.fromkeys(pending) if data else ():
        for part, found in reached(scope, plain):
            head = sym(part.name + _OF_SAMPLE, index)
            if not found or part.op != "sym" or part.args or meanings(scope, head):
                continue
            varying = [s for s in free_symbols(found.body) if not s.args and _reaches(scope, s, data)]
            if varying:
                body = substitute(found.body, {s: sym(s.name + _OF_SAMPLE, index) for s in varying})
                yield Definition(head, body, (index,), None, found.line, scope.section, doubtful=True)


def _reaches(scope: Scope, symbol: Term, names: set[str]) -> bool:
    return any(part.name in names for part, _ in reached(scope, symbol))


def _sample_mean(scope: Scope, symbol: Term, terms: Sequence[Term]) -> Term | None:
    """The mean of the family that the link, or a definition that it uses, sums over."""
    if symbol.args or not symbol.name.endswith("}") or "_" in symbol.name:
        return None
    family = symbol.name.removeprefix(r"\bar{")[:-1] + "_{#}"
    bodies = [found.body for term in terms for _, found in reached(scope, term) if found]
    for part in subterms(*terms, *bodies):
        if part.op in ("sum", "prod") and part.args[2] is ONE and part.args[3] is not OPEN:
            member = sym(family, part.args[1])
            if member in subterms(part.args[0]):
                return div(over("sum", member, *part.args[1:]), part.args[3])
    return None


def _subscripted(scope: Scope, symbol: Term) -> Term | None:
    """`f_{xy}` for a function that is defined with those arguments."""
    found = _PARTIAL.fullmatch(symbol.name)
    if not found or meanings(scope, symbol):
        return None
    heads = (d.head for slots in ("#,#", "#,#,#") for d in scope.definitions.get(f"{found[1]}({slots})", ()))
    body = next((head for head in heads if all(sym(letter) in head.args for letter in found[2])), None)
    for letter in found[2] if body else "":
        body = Term("diff", (body or symbol, sym(letter)), r"\partial")
    return body


def _has_formula(scope: Scope, symbol: Term) -> bool:
    return any(not is_value(found) and not found.solved for found in meanings(scope, symbol))


def _primed(scope: Scope, symbol: Term) -> Term | None:
    plain = sym(symbol.name.replace("'", ""), *symbol.args)
    calls = scope.definitions.get(f"{plain.name}(#)", ())
    body = plain if _has_formula(scope, plain) else calls[0].head if calls else None
    if plain is symbol or body is None or plain.name in scope.declarations:
        return None
    variable = body.args[0] if body.op == "call" else sole_variable(scope, plain)
    if variable is None or variable.op != "sym":
        return None
    for _ in range(symbol.name.count("'")):
        body = Term("diff", (body, variable), "d")
    return body


def differentiated_name(symbol: Term) -> Term | None:
    found = _DIFFERENTIAL.fullmatch(symbol.name) if symbol.op == "sym" else None
    return sym(spelled(found[1]) + found[2], *symbol.args) if found else None


def _differential(scope: Scope, symbol: Term, loss: Term | None) -> Term | None:
    variable = differentiated_name(symbol)
    loss = loss or next((name for name in _LOSSES if _has_formula(scope, name)), None)
    if variable is None or loss is None or variable is loss:
        return None
    if not any(part.name == variable.name for part, _ in reached(scope, loss)):
        return None
    return Term("diff", (loss, variable), r"\partial")
