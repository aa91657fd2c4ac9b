"""What cannot be evaluated, and stands twice in a link, is carried along as an atom.

An atom is an unspecified function of the variables that the link lets vary. Unless it is surely a number, it
commutes with nothing but numbers. Atoms may be related in ways that we did not read, so they only confirm.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from derive.reading.definitions import is_particular, is_quantity, meanings, reached
from derive.reading.differences import OPTIMA, unspelt
from derive.reading.facts import Condition, Convention, InDomain, Remark, Said
from derive.reading.links import Link
from derive.reading.scope import END, OPEN, Declaration, Scope
from derive.reading.written.opaque import is_part, is_set
from derive.terms import build as b
from derive.terms.names import PLACE, Name, letters_in
from derive.terms.probability import MOMENTS, operator_of
from derive.terms.term import Term
from derive.terms.walk import bound_by, contains, free_names, free_symbols, substitute, subterms

MAX_DEFINITIONS = 4  # that are put in one at a time
# These facts can speak against a link, as a domain does in which a side has no value.
_KEPT = (Remark, Convention, InDomain, Condition)
_ATOM = "atom "
_CALCULUS = ("diff", "prime", "integral", "limit")
_NUMBERS = ("maximum", "minimum", "norm", "inner", "trace", "det")
_OF_MATRICES = ("transpose", "trace", "det", "matrix", "diag", "norm", "inner", "kron")


def is_atom(term: Term) -> bool:
    return term.name.letter.startswith(_ATOM)


def is_hard(term: Term) -> bool:
    """Whether its value may be beyond the back ends."""
    return term.op in (*OPTIMA, *_CALCULUS) or is_part(term) or operator_of(term) is not None


def depends(scope: Scope, term: Term, variable: Term) -> bool:
    r"""Whether its letter stands free in the term or its definitions, if only as in `p_\theta(x)`."""
    letter = variable.name.letter
    wanted = {letter, letter.lower()}  # a matrix has entries

    def shows(part: Term) -> bool:
        if part.op in ("sym", "call") and (part.name.letter == letter or wanted & letters_in(part.name)):
            return True
        return any(map(shows, part.args[2:] if variable in bound_by(part) else part.args))

    bodies = [found.body for _, found in reached(scope, term) if found]
    return any(map(shows, (term, *bodies)))


def with_atoms(link: Link) -> Link | None:
    """None if it has no atom, or if something that was not read would be left."""
    parts = list(subterms(link.both))
    variables = [*dict.fromkeys([*link.varying, *(v for part in parts for v in bound_by(part))])]
    scope, hard = link.facts.sure, list(_outermost_hard(link.both))
    if OPEN in variables or any(map(is_set, hard)):
        return None
    moving = {part: [v for v in variables if depends(scope, part, v)] for part in hard}
    keys = {p: substitute(unspelt(p), {v: b.sym(f"{n}") for n, v in enumerate(moving[p])}) for p in hard}
    counts = Counter(keys[part] for part in hard)
    shared = [key for key, count in counts.items() if count > 1 or link.sign == "∝"]
    others = [part for part in hard if keys[part] not in shared]
    if not shared or any(is_part(p) or p.op in OPTIMA for p in subterms(*others)):
        return None
    atoms, arrays = {}, []
    for part in (part for part in hard if keys[part] in shared):
        name, own = Name.of(f"{_ATOM}{shared.index(keys[part]) + 1}", "mathrm"), moving[part]
        factors = [b.call(name.but(brackets=f"({','.join(PLACE * len(own))})"), *own)] if own else []
        if not _is_number(link, part):
            arrays.append(b.sym(name.but(primes=1)))
            factors.append(arrays[-1])
        atoms[part] = b.mul(*factors) if factors else b.sym(name)
    left, right = (_replaced(side, atoms) for side in link.both.args)
    return noncommuting(replace(link.between(left, right), sides=()), link, arrays)


def _outermost_hard(term: Term) -> Iterator[Term]:
    if is_hard(term):
        yield term
    elif term.op not in ("sym", "antiderivative"):
        for arg in term.args:
            yield from _outermost_hard(arg)


def _replaced(term: Term, atoms: dict[Term, Term]) -> Term:
    if is_hard(term) or term.op in ("sym", "antiderivative"):
        return atoms.get(term, term)
    return term.with_args(tuple(_replaced(arg, atoms) for arg in term.args))


def _is_number(link: Link, term: Term) -> bool:
    found = operator_of(term)
    if term.op in _NUMBERS or (found and found.kind not in MOMENTS):
        return True
    gradients = any(part.op == "diff" and part.name == r"\nabla" for part in subterms(term))
    return not (gradients or term.op.startswith("arg") or is_part(term) or _shows_matrices(link))


def _shows_matrices(link: Link) -> bool:
    scope = link.facts.sure
    parts = list(subterms(link.both, *(found.body for _, found in reached(scope, link.both) if found)))
    declared = (found for part in parts for found in scope.declarations.get(part.name, ())[:1])
    return any(found.sizes for found in declared) or any(
        part.op in _OF_MATRICES
        or is_part(part)
        or (part.op in ("sym", "call") and (part.name.is_bold or part.name in scope.transposed))
        or (part.op == "pow" and part.args[0].name.is_capital and part.args[1].op == "neg")
        for part in parts
    )


def with_few_facts(part: Link, link: Link) -> Iterator[Link]:
    """Facts on another use of its letters may hide plain algebra, or the one definition that is put in."""
    facts, symbols = part.facts, free_symbols(part.both)
    shapes = [found for s in symbols for found in facts.sure.declarations.get(s.name, ())[:1]]
    if any(found.sizes[2:] for found in shapes):
        return
    # A sum over the entries of an array must fit its declared size.
    if contains(part.both, "sum", "prod") and any(found.sizes for found in shapes):
        return
    kept = {subject: said for subject, said in facts.stated.items() if isinstance(said[0].proposition, _KEPT)}
    arrays = [Said(Declaration(found.symbol, (OPEN,) * len(found.sizes))) for found in shapes if found.sizes]
    latest = (found for term in subterms(part.both) for found in meanings(facts.sure, term)[:1] if term.name)
    formulas = [
        d for d in latest if is_particular(d) and facts.in_chapter(d) and not (d.solved or d.supposed)
    ]
    bare = replace(facts, stated=kept, definitions={}, views={}).plus(arrays, 0)
    for used in ([], *([found] for found in formulas[:MAX_DEFINITIONS])):
        yield noncommuting(replace(part, facts=bare.granting(replace(d, until=END) for d in used)), link, [])


def noncommuting(part: Link, link: Link, arrays: list[Term]) -> Link:
    """The part, with its capitals declared to be matrices if the rest of the link suggests that they are."""
    if not (arrays or _shows_matrices(link)):
        return part
    scope, terms = part.facts.sure, list(subterms(part.both))
    counts = [arg for t in terms for arg in (t.args[1:] if t.op in ("div", "pow", *b.BINDERS) else ())]
    numbers = free_names(Term("row", tuple(counts))) | scope.domains.keys()
    capitals = [s for s in free_symbols(part.both) if s.name.is_capital and s.name not in numbers]
    if not arrays and len(capitals) < 2:
        return part
    capitals = [s for s in capitals if not (s.name.letter == "I" or is_quantity(scope, s))]
    declared = [Said(Declaration(symbol, (OPEN, OPEN))) for symbol in (*dict.fromkeys(arrays), *capitals)]
    return replace(part, facts=part.facts.plus(declared, 0))
