"""Names on the left of a sign, and the definitions that they make."""

from __future__ import annotations

from derive.reading.definitions import CONSTANTS, is_closed, is_opaque, meanings, reached
from derive.reading.resolve import names
from derive.reading.resolve.matching import offset
from derive.reading.scope import OPEN, Definition, Scope
from derive.terms.build import ZERO, sym
from derive.terms.fold import folded
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, substitute, subterms

# Letters with a customary meaning
_SIGMOID = r"\sigma(#)"
_NEAR_CONSTANT = {"e": (2.5, 3), r"\pi": (3, 3.3)}


def is_name(scope: Scope, term: Term, right: Term | None = None) -> bool:
    """A symbol, `f(x)`, `P(A|B)`, or the square of an undefined symbol, as in `R² = ...`."""
    undefined = term.name not in scope.definitions
    if term.op == "sym":
        return not (right and undefined and term.name in CONSTANTS and _is_value_of(term, right))
    if term.op == "pow" and right:
        base, exponent = term.args
        known = [found for found in meanings(scope, base) if found.section == scope.section]
        return exponent.number == 2 and base.op == "sym" and not known and base not in free_symbols(right)
    if term.name.startswith(("(#)", "[#]", r"\{#")):  # an operation that we do not know, as in `(x)_+`
        return False
    return is_opaque(term) and not (term.name == _SIGMOID and undefined and term.args[0].op != "sym")


def _is_value_of(constant: Term, right: Term) -> bool:
    low, high = _NEAR_CONSTANT[constant.name]
    number = folded(right)
    return (
        low < number.number < high
        if number.op == "num"
        else free_names(right) <= CONSTANTS and not contains(right, "matrix")
    )


def is_function_of_new_name(scope: Scope, left: Term, right: Term) -> bool:
    """Whether the left side is like `logit(p)`, for a `p` that has no meaning yet."""
    inner = left.args[0] if left.op in ("ln", "log", "logit") else None
    if inner is None or inner.op not in ("sym", "call"):
        return False
    return not meanings(scope, inner) and inner.name not in free_names(right)


def is_a_log_density(scope: Scope, left: Term, right: Term) -> bool:
    """As in `log f(x; θ) = …` and `ln L(θ) = …`, whose logarithm is natural."""
    inner = left.args[0] if left.op == "ln" or (left.op == "log" and left.args[1] is OPEN) else left
    is_named = inner.name.letter == "L" or (inner.name.letter in ("f", "p") and ";" in inner.name.brackets)
    is_named |= inner.name.letter == "f" and "|" in inner.name.brackets
    is_formula = inner is not left and is_named and not (is_closed(right) or contains(right, "call"))
    return is_formula and is_function_of_new_name(scope, left, right)


def is_entry_of_defined(scope: Scope, head: Term) -> bool:
    if head.op != "sym" or not any(index.op == "sym" for index in head.args):
        return False
    wholes = [whole for whole, _ in names.owners(head)]
    spellings = (sym(spell(w.name), *w.args) for w in wholes for spell in (str, names.twin, names.capital))
    return any(meanings(scope, whole) for whole in spellings)


def definition_of(scope: Scope, head: Term, body: Term, *, solved: bool = False) -> Definition:
    return Definition(head, body, _parameters(scope, head, body), solved=solved)


def _parameters(scope: Scope, head: Term, body: Term) -> tuple[Term, ...]:
    plain = [arg for arg in head.args if arg.op == "sym"]
    if head.op == "sym":
        # `x_{t+1} = ...` holds at every step. One that runs backwards would be followed without end.
        plain += [step for step, shift in map(offset, head.args) if step.op == "sym" and shift > 0]
        # In `a_n = a_0 + n/2` the subscripts tell a posterior from a prior, and n is a count.
        used = {name for part, _ in reached(scope, body) for name in free_names(part)}
        indices = [index for part in subterms(body) if part.op == "sym" for index in part.args]
        labelled = any(index.op == "num" and not index.number for index in indices)
        # Nor is the x of `r_{jx} = x - x_j` an index.
        used -= {names.family(part.name) for part in subterms(body) if part.op == "sym" and part.args}
        return tuple(
            arg
            for arg in plain
            if arg.name in used
            and not (arg.args or arg.name.is_capital or is_closed(body) or (labelled and arg is sym("n")))
        )
    if head.op != "call" or not plain:
        return ()
    # `p(x)` is defined for every x, while `H(X)` is about one variable.
    of_values = any(not arg.name.is_capital and not arg.name.is_word for arg in plain)
    if operators(head) and operators(body) and not of_values:
        return ()
    parts = [part for part, _ in reached(scope, body)]
    used = {name for part in parts for name in (part.name, names.family(part.name))}
    # In `E[x_{k+1}] = a E[x_k]` the argument is one member of a family, and no variable.
    # Nor is it in `g(w_k) = c_k w_k`, where another member would come with another c.
    others = free_names(substitute(body, dict.fromkeys(plain, ZERO)))
    members = [arg for arg in plain if arg in parts and others.isdisjoint(free_names(Term("row", arg.args)))]
    return tuple(
        arg for arg in plain if (arg in members if arg.args else {arg.name, names.twin(arg.name)} & used)
    )
