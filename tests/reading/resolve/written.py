"""Written terms and scopes, built by hand."""

from derive.reading.resolution import Resolved
from derive.reading.resolve import resolve
from derive.reading.scope import Declaration, Definition, Scope, key_of
from derive.terms.build import sym
from derive.terms.term import Term

a, b, c, d, i, j, k, m, n, t, u, w, x, y, z = map(sym, "abcdijkmntuwxyz")
A, B, J, L, W, X, Y = map(sym, "ABJLWXY")


def at(letter, *indices):
    return sym(f"{letter}_{{{','.join('#' * len(indices))}}}", *indices)


def op(name, *args, spelling=""):
    return Term(name, args, spelling)


def scope(*definitions, shapes=None, **rest):
    """Each definition is (head, body, *parameters); shapes are declared on lines 1, 2 and so on."""
    defined, declared = {}, {}
    for order, (head, body, *parameters) in enumerate(definitions):
        key = key_of(head)
        defined[key] = (Definition(head, body, tuple(parameters), order=order), *defined.get(key, ()))
    for line, (symbol, sizes) in enumerate((shapes or {}).items(), 1):
        declared[symbol.name] = (Declaration(symbol, sizes, line), *declared.get(symbol.name, ()))
    return Scope(defined, declared, **rest)


def read(context, *terms, **options):
    outcome = resolve(context, terms, **options)
    assert isinstance(outcome, Resolved), outcome
    return outcome


def one(context, term, **options):
    return read(context, term, **options).terms[0]
