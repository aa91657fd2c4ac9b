r"""Probability as terms: how it is written, the three ops that it all comes down to, and the stated laws.

As written, `P(A|B)`, `E[X]` and `H(X)` are calls, so definitions and plain algebra treat them as they do any
function. `operator_of` tells which calls these are. Their meaning is spelt with `value`, `mass` and `total`.

The laws, in `Scope.laws` and `Assumptions.laws`, have these ops after "probability.":

- `follows(X, *parameters)`, named by the rows of `derive.terms.distributions` that it may mean;
- `independent(given, *groups)` and `uncorrelated(given, *groups)`, where each argument is a `group`;
  a lone group that holds `X_i` speaks of the members of that family;
- `exclusive(*events)`, named "exhaustive" if one of them must happen;
- `identical(X_i, n)`, `determined(Y, *sources)`, `random(*symbols)` and `constant(*symbols)`;
- `table(variables, *cells)`, where a cell is the group of each variable's value and then the probability;
- `fact(call, value)`, such as a mean or the probability of an event, and "earlier" if the text moved on;
- `said()`, named by a word that sets the scene, such as "bits" or "arbitrary";
- `distant(law)`, which was stated under another heading.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from derive.terms import build as b
from derive.terms.names import Name
from derive.terms.term import Shape, Term
from derive.terms.walk import label_of, subterms

VALUE, MASS, TOTAL = "probability.value", "probability.mass", "probability.total"
# Between the rows that a law may mean; a row after the mark may excuse a claim, and never confirms one.
ROW_SEPARATOR, UNLIKELY = "/", "?"


class Unmodelled(Exception):
    """The claim uses probability in a way that has no meaning here. The argument says which."""


def _upright(words: str) -> tuple[str, ...]:
    return tuple(rf"\mathrm{{{word}}}" for word in words.split())


_STEMS = {
    "mass": ("p", "P", "q", "Q", r"\mathbb{P}", r"\mathbf{P}", *_upright("Pr Prob pr prob")),
    "expect": ("E", r"\mathbb{E}", r"\mathbf{E}", r"\langle"),
    "variance": ("V", "D", r"\mathbb{V}", *_upright("Var")),
    "deviation": _upright("SD sd Std std"),
    "covariance": _upright("Cov"),
    "correlation": _upright("Corr"),
    "entropy": ("H", "h", r"\mathbb{H}", *_upright("Ent Entropy entropy")),
    "cross": _upright("CE"),
    "information": ("I", r"\mathbb{I}", *_upright("MI IG Gain")),
    "divergence": (r"\mathbb{KL}", *_upright("KL DKL")),
    "jensen": _upright("JSD JS"),
}
_KINDS = {stem: kind for kind, stems in _STEMS.items() for stem in stems}
# These letters mean something only with a random variable as their subscript.
_OF_A_VARIABLE = {"f": "mass", "F": "cumulative", "M": "generating"}
MOMENTS = frozenset({"expect", "variance", "deviation", "covariance", "correlation"})
INFORMATION = frozenset({"entropy", "cross", "information", "divergence", "jensen"})


class Operator(NamedTuple):
    kind: str  # a key of the tables above, or "density" for `\mathcal{N}(x; \mu, \sigma^2)`
    stem: str
    sub: str  # the subscript, with # for each argument that it holds
    slots: str  # what stands between the brackets, likewise


def operator_of(term: Term) -> Operator | None:
    return _operator(term.name) if term.op == "call" else None


@lru_cache(maxsize=1024)
def _operator(name: Name) -> Operator | None:
    from derive.terms.distributions import rows_named

    if name == r"\langle #\rangle":
        return Operator("expect", r"\langle", "", "#")
    stem, sub, slots = name.stem, ",".join(name.subscript), name.brackets[1:-1]
    if not stem or name.primes or name.superscript or name.brackets[:1] != "(" or ")" in slots:
        return None
    kind = _KINDS.get(stem)
    if stem in ("D", r"\mathcal{D}", r"\mathbb{D}", r"\mathrm{D}") and (sub or slots != "#"):
        # Any other subscript names another divergence, such as Rényi's. `D_{kl}` is read with two indices.
        is_kullback = re.search(r"K\W*L", sub.upper()) or (r"\|" in slots and sub in ("", "#,#"))
        kind = "jensen" if "JS" in sub else "divergence" if is_kullback else None
    elif stem in _OF_A_VARIABLE and re.fullmatch(r"[A-Z][A-Z,| ]*", sub):
        kind = _OF_A_VARIABLE[stem]
    elif stem == "f" and "|" in slots:
        kind = "mass"
    elif not kind and re.fullmatch(r"#[;|]#(,#)*", slots) and rows_named(stem):
        # A lone p or π names some distribution, and seldom Poisson's. Only below N is a subscript a size.
        is_named = name.letter.lower() not in ("p", r"\pi") and (not sub or name.letter == "N")
        kind = "density" if is_named else None
    return Operator(kind, stem, sub, slots) if kind else None


def operators(*terms: Term, labels: bool = True) -> list[tuple[Term, Operator]]:
    return [(part, found) for part in subterms(*terms, labels=labels) if (found := operator_of(part))]


def shape_of_call(call: Term) -> Shape | None:
    """The shape of an expectation or a covariance, whose arguments are typed."""
    found = operator_of(call)
    if not found or found.kind not in ("expect", "variance", "covariance") or found.stem in ("V", "D"):
        return None
    args = call.args[call.name.indices :]
    args = args[0].args if args and is_conditioned(args[0]) else args
    if not args or found.kind == "expect":
        return args[0].shape if args else None
    other = args[1] if found.kind == "covariance" and len(args) > 1 else args[0]
    return b.shape_of(b.sizes(args[0])[0], b.sizes(other)[0])


def rows_of(stated: Term) -> list[tuple[str, bool]]:
    """Each convention that a named law may follow, and whether that is likely."""
    return [(row.lstrip(UNLIKELY), not row.startswith(UNLIKELY)) for row in stated.name.split(ROW_SEPARATOR)]


def likely_rows(stated: Term) -> list[str]:
    return [row for row, likely in rows_of(stated) if likely]


def is_conditioned(term: Term) -> bool:
    """The `X|Y` of `Var(X|Y)` is one argument."""
    return term.op == "call" and term.name.startswith(("#|", "#,#|"))


def variable_of(symbol: Term) -> Term:
    """`X`, its value `x` and another value `x'` all speak of one variable."""
    symbol = label_of(symbol)
    name = symbol.name if is_capital(symbol) else symbol.name.but(primes=0)
    return b.sym(name.lower(), *symbol.args)


def is_capital(symbol: Term) -> bool:
    return letter_of(symbol)[:1].isupper()


def letter_of(symbol: Term) -> str:
    """The letter under any font, accent and script."""
    return symbol.name.letter.lstrip("\\")


def value(variable: Term, symbol: Term) -> Term:
    """Some value of the variable. Different symbols stand for values that may differ."""
    return Term(VALUE, (variable, symbol), shape=symbol.shape)


def mass(measure: str, point: Mapping[Term, Term]) -> Term:
    """The marginal probability, or density, that each variable has its value. An event has the value 1."""
    ordered = sorted(point.items(), key=lambda pair: pair[0].digest)
    return Term(MASS, tuple(part for pair in ordered for part in pair), measure) if point else b.ONE


def point_of(term: Term) -> dict[Term, Term]:
    return dict(zip(term.args[::2], term.args[1::2], strict=True))


def total(body: Term, values: Iterable[Term]) -> Term:
    """The sum or integral over all that these values can be."""
    bound = tuple(values)
    return Term(TOTAL, (body, *bound), shape=body.shape) if bound else body


@lru_cache(maxsize=1 << 14)
def free_values(term: Term) -> tuple[Term, ...]:
    if term.op == VALUE:
        return (term,)
    if term.op == TOTAL:
        return tuple(found for found in free_values(term.args[0]) if found not in term.args[1:])
    return tuple(dict.fromkeys(found for arg in term.args for found in free_values(arg)))


def with_values(term: Term, new: Mapping[Term, Term]) -> Term:
    """Free values replaced. The caller sees to it that no total captures what comes in."""
    if not any(found in new for found in free_values(term)):
        return term
    if term.op == VALUE:
        return new[term]
    if term.op == TOTAL:
        free = {old: other for old, other in new.items() if old not in term.args[1:]}
        return term.with_args((with_values(term.args[0], free), *term.args[1:]))
    return term.with_args(tuple(with_values(arg, new) for arg in term.args))


@lru_cache(maxsize=1 << 14)
def is_lifted(term: Term) -> bool:
    return term.op in (VALUE, MASS, TOTAL) or any(map(is_lifted, term.args))


def variables_in(*terms: Term) -> list[Term]:
    parts = [part for part in subterms(*terms) if part.op in (VALUE, MASS)]
    return list(dict.fromkeys(variable for part in parts for variable in part.args[::2]))


def numeric_variables(*terms: Term) -> list[Term]:
    """Those whose values are used as numbers, and not only to pick a mass."""
    used = (
        arg
        for part in subterms(Term("row", terms))
        if part.op != MASS
        for arg in (part.args[:1] if part.op == TOTAL else part.args)
    )
    return list(dict.fromkeys(arg.args[0] for arg in used if arg.op == VALUE))


def law(kind: str, *args: Term, name: str = "") -> Term:
    return Term(f"probability.{kind}", args, name)


def group(*members: Term) -> Term:
    return law("group", *members)


def values_named(body: Term) -> list[Term]:
    r"""What a bare `\sum` over probabilities may run through."""
    masses = [call for call, found in operators(body) if found.kind == "mass"]
    return list(
        dict.fromkeys(arg for call in masses for arg in call.args if arg.op == "sym" and not arg.args)
    )
