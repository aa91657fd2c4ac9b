"""How code holds indexed symbols: `x_i` as a row of `X`, `A` as all `A_{ij}`, and `h_t` as one step."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from derive.reading.definitions import define
from derive.reading.resolve import names
from derive.reading.resolve.expansion import MAX_AXES
from derive.reading.resolve.matching import offset
from derive.reading.resolve.names import declared_sizes
from derive.reading.resolve.ranges import COUNTING
from derive.reading.scope import ALL, OPEN, Declaration, Definition, Scope
from derive.terms import build as b
from derive.terms.domains import REAL
from derive.terms.identifiers import latex_name, python_name
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_symbols, rewrite, substitute, subterms
from derive.testing.bodies import all_definitions
from derive.testing.source import Source
from derive.testing.spellings import loosely

_INDEX, _TIME = b.sym("i"), b.sym("t")
_APART = r"\mathrm{index}"
_NEIGHBOURS = {-1: "prev", 1: "next"}


def with_arrays(source: Source, taken: Collection[str]) -> Source:
    """`taken` are the Python names that the function is given."""
    source = _with_indices_apart(source)
    scope = source.scope
    bodies = [found[0].body for found in scope.definitions.values()]
    parts = list(subterms(*source.mentions, *bodies))
    bound = {variable for part in parts for variable in bound_by(part)}
    scope, steps = _with_labelled_sizes(scope), _steps(source, parts, bound)
    heads = {one.head for one in all_definitions(scope)}
    loosely_taken = set(map(loosely, taken))
    for symbol in (part for part in parts if part.op == "sym"):
        if symbol.args and symbol.name not in {*scope.definitions, *scope.declarations}:
            scope = _with_whole(scope, b.sym(names.family(symbol.name)), least=len(symbol.args) + 1)
        if not symbol.args:
            scope = scope if python_name(symbol.name) in taken else _with_whole(scope, symbol)
        elif len(symbol.args) > 1:
            continue
        elif (step := _step(symbol, bound)) and (
            loosely(python_name(step.name)) in loosely_taken
            or (offset(symbol.args[0])[0] in steps and symbol not in heads)
        ):
            scope = _with_step(scope, symbol, step)
        elif symbol.name in scope.definitions:
            continue
        elif _has_entry_zero_too(scope, symbol, parts):
            # As a family, it takes its range from the sum.
            vector = names.family(symbol.name)
            scope = replace(scope, declarations={k: v for k, v in scope.declarations.items() if k != vector})
        elif sample := _sample(scope, symbol.name, taken):
            scope = define(scope, Definition(b.sym(symbol.name, _INDEX), sample, (_INDEX,)))
    return replace(source, scope=scope)


def _with_indices_apart(source: Source) -> Source:
    """An index that is spelt like an array, as the last s of `s_{ts}` is, gets a name of its own."""
    scope = source.scope
    defined = [one for one in all_definitions(scope) if one.head.op == "sym"]
    arrays: set[str] = {names.family(one.head.name) for one in defined if len(one.parameters) > 1}
    arrays |= {name for name in scope.declarations if declared_sizes(scope, name)}
    indices = {index for one in defined for index in one.parameters}
    places = (place for part in source.parts if part.op == "sym" for place in part.args)
    indices |= {place for place in places if not scope.domains.get(place.name, REAL).whole}
    indices |= {part.args[1] for part in source.parts if part.op in COUNTING}
    apart = {k: b.sym(k.name.but(superscript=_APART)) for k in indices if k.op == "sym" and k.name in arrays}
    if not apart or source.resolved:
        return source

    def renamed(part: Term) -> Term:
        """It is the index in a subscript, a limit or a comparison, and the array as a factor or a term."""
        if part.op not in ("sym", *b.CONDITIONS, *COUNTING, "entry", "tabulate"):
            return part
        first = part.op not in ("sym", *b.CONDITIONS)
        return part.with_args((*part.args[:first], *(substitute(arg, apart) for arg in part.args[first:])))

    def of(one: Definition) -> Definition:
        head, body = rewrite(one.head, renamed), rewrite(one.body, renamed)
        own = [apart.get(k, k) for k in one.parameters]
        parameters = [*own, *(k for k in head.args if k in apart.values())]
        return replace(one, head=head, body=body, parameters=tuple(dict.fromkeys(parameters)))

    ranged = [old for old in apart if old.name in scope.ranges and old.name not in scope.declarations]
    ranges = {str(apart[old].name): scope.ranges[old.name] for old in ranged}
    definitions = {key: tuple(map(of, found)) for key, found in scope.definitions.items()}
    scope = replace(scope, definitions=definitions, ranges={**scope.ranges, **ranges})
    mentions = tuple(rewrite(term, renamed) for term in source.mentions)
    return replace(source, scope=scope, term=rewrite(source.term, renamed), mentions=mentions)


def _with_labelled_sizes(scope: Scope) -> Scope:
    """The k of a size `d_k` is a label, unless the array has it too."""
    declared = [one for found in scope.declarations.values() for one in found]
    for array, size in ((one.symbol, size) for one in declared for size in free_symbols(*one.sizes)):
        if size.args and all(index.op == "sym" and index not in array.args for index in size.args):
            label = latex_name("".join(index.name for index in size.args))
            scope = define(scope, Definition(size, b.sym(size.name.but(subscript=(label,)))))
    return scope


def _steps(source: Source, parts: Sequence[Term], bound: Collection[Term]) -> set[Term]:
    """The indices that count the steps of an update, of which the code takes one."""
    scope = source.scope
    indexed = [part for part in parts if part.op == "sym" and len(part.args) == 1]
    rules = [one for one in all_definitions(scope) if one.head in indexed]
    recurring = [
        r.head for r in rules if any(p.name == r.head.name for p in subterms(r.body) if p is not r.head)
    ]
    has_arrays = any(declared_sizes(scope, name) for name in scope.declarations)
    found = {offset(head.args[0])[0] for head in recurring} | ({_TIME} if has_arrays else set())
    of_entries = {
        offset(index)[0]
        for part in parts
        if part.op == "sym" and part.name not in scope.declarations
        if declared_sizes(scope, names.family(part.name)) or len(part.args) > 1
        for index in part.args
    }
    ranged = {index for index in found if index.name in scope.ranges and not recurring}
    return found - of_entries - ranged - set(bound)


def _with_whole(scope: Scope, symbol: Term, least: int = 1) -> Scope:
    """A letter that has no meaning of its own is the array of the entries that are defined for it."""
    if symbol.name in scope.definitions or symbol.name in scope.declarations or symbol.name in scope.domains:
        return scope
    for rank in range(least, MAX_AXES + 1):
        entries = scope.definitions.get(names.with_subscript(symbol.name, rank), ())
        if any(len(entry.parameters) == rank for entry in entries):
            declared = (Declaration(symbol, (OPEN,) * rank),)
            return replace(scope, declarations={**scope.declarations, symbol.name: declared})
    return scope


def _step(symbol: Term, bound: Collection[Term]) -> Term | None:
    """The symbol without an index that `h_t` or `h_{t-1}` would be."""
    index, shift = offset(symbol.args[0])
    if index.op != "sym" or index.args or index in bound or (shift and shift not in _NEIGHBOURS):
        return None
    return b.sym(symbol.name.filled(rf"\mathrm{{{_NEIGHBOURS[int(shift)]}}}" if shift else index.name))


def _with_step(scope: Scope, symbol: Term, step: Term) -> Scope:
    """The step takes over what is said of its family."""
    declarations, domains, properties = dict(scope.declarations), dict(scope.domains), dict(scope.properties)
    if symbol.name in declarations:
        declarations[step.name] = tuple(replace(found, symbol=step) for found in declarations[symbol.name])
    if symbol.name in domains:
        domains[step.name] = domains[symbol.name]
    if symbol.name in properties:
        properties[step.name] = properties[symbol.name]
    scope = replace(scope, declarations=declarations, domains=domains, properties=properties)
    return define(scope, Definition(symbol, step))


def _has_entry_zero_too(scope: Scope, entry: Term, parts: Sequence[Term]) -> bool:
    """Whether a vector of n entries is summed from 0 to n, as weights with an intercept often are."""
    limits = (*entry.args, b.ZERO, *declared_sizes(scope, names.family(entry.name)))
    return any(part.op in ("sum", "prod") and part.args[1:] == limits for part in parts)


def _sample(scope: Scope, family: Name, taken: Collection[str]) -> Term | None:
    whole = family.but(superscript="") if family.superscript == "(#)" else family
    if whole != family and len(declared_sizes(scope, whole)) == 1 and python_name(whole).upper() not in taken:
        return b.entry(b.sym(whole), _INDEX)
    stem = python_name(family)
    matrix, direction = scope.rows.get(family, (b.sym(stem.upper()), "row"))
    if len(declared_sizes(scope, matrix.name)) != 2 or python_name(matrix.name) not in taken or stem in taken:
        return None
    if direction == "row":
        return Term("transpose", (b.entry(matrix, _INDEX, ALL),))
    return b.entry(matrix, ALL, _INDEX)
