"""Which symbol each parameter stands for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from derive.errors import FormulaError
from derive.reading.definitions import define
from derive.reading.formula import read_term
from derive.reading.resolution import Resolved, Unresolved
from derive.reading.resolve import resolve
from derive.reading.scope import OPEN, Declaration, Definition
from derive.reading.written.nodes import Unread
from derive.terms import build as b
from derive.terms.domains import INTEGER, POSITIVE, SIZE, Domain
from derive.terms.identifiers import python_name
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import free_symbols, subterms, unnamed
from derive.testing.arrays import with_arrays
from derive.testing.bodies import all_definitions
from derive.testing.calls import Callee
from derive.testing.layout import Layout, Variable, name_of
from derive.testing.prose import descriptions
from derive.testing.samples import (
    check_steps,
    for_each_sample,
    has_norm_of_batch,
    over_all_samples,
    speaks_of_one_sample,
)
from derive.testing.source import Source
from derive.testing.spellings import derived, of_layers, spelt, transforms_in
from derive.testing.windows import padded

_NEUTRAL = {"weight": b.ONE, "bias": b.ZERO}
_AXES = frozenset({"dim", "axis"})
LAST_AXIS = "-1"  # the guess for a parameter that picks an axis


class _ShapesClash(FormulaError):
    """The declared shapes do not fit the formula."""


@dataclass
class Match:
    """The formula with its shapes, and what goes into each parameter."""

    source: Source  # as it was read
    resolved: Resolved  # the result, then the term of each derived parameter
    direct: dict[str, str] = field(default_factory=dict)  # from a parameter to a free symbol's Python name
    derived: list[str] = field(default_factory=list)  # parameters that are worked out from the free symbols
    passed: dict[str, Any] = field(default_factory=dict)  # pinned parameters
    pinned: dict[str, Any] = field(default_factory=dict)  # pinned symbols, by Python name
    held: dict[str, str] = field(default_factory=dict)  # from a module's own value to its pinned symbol
    guessed: dict[str, str] = field(default_factory=dict)  # matched only because nothing else was left

    @property
    def taken(self) -> set[str]:
        """The symbols that the function is given, as they are or shifted like an index in `k - 1`."""
        sums = [term for term in self.resolved.terms[1:] if term.op == "add"]
        shifted = {name_of(s) for term in sums for s in term.args if s.op == "sym"}
        return {*self.direct.values(), *self.pinned, *shifted}


def match(source: Source, callee: Callee | None, names: Mapping[str, str], pins: Mapping[str, Any]) -> Match:
    parameters = {p.name: p for p in callee.parameters} if callee else {}
    bound = callee.bound if callee else {}
    held = callee.held if callee else {}
    for name in names:
        if name not in parameters and name not in bound and name not in held:
            raise FormulaError(f"`names` maps parameters to symbols, and there is no parameter {name!r}")
    source = with_arrays(source, [names.get(name, name) for name in parameters])
    defaults = {name: parameter.default for name, parameter in parameters.items()}
    source = _with_numbers(source, {**held, **defaults, **bound, **pins}, names)
    source = _without_absent(source, {*held, *names, *pins}, callee.settings if callee else {})
    source, resolved = _read(_with_weights(source, held, names))
    found = Match(source, resolved)
    symbols = free_symbols(found.resolved.terms[0], *found.resolved.assumptions.conditions)
    symbols += free_symbols(*(high for _, high in source.ranges.values()))
    free = list(dict.fromkeys(name for s in symbols for name in (name_of(s), python_name(s.name))))
    written = _written(source)
    names = {**_respelt(source, found, [*parameters, *bound, *pins], names, free, callee), **names}
    for name, value in {**bound, **pins}.items():
        if symbol := _among(names.get(name, name), free):
            found.pinned[symbol] = value
        elif name not in parameters and name not in bound:
            raise FormulaError(f"{name!r} is pinned, but is no parameter and none of {', '.join(free)}")
    found.passed = {name: value for name, value in pins.items() if name in parameters}
    for name in _AXES.intersection(callee.required if callee else ()) - {*pins, *names, *written}:
        pins, found.passed[name], found.guessed[name] = {**pins, name: -1}, -1, LAST_AXIS
    given = {_among(names.get(name, name), free) for name in parameters}
    for name, value in held.items():
        if (symbol := _among(names.get(name, name), free)) and symbol not in {*given, *found.pinned}:
            found.pinned[symbol], found.held[name] = value, symbol
    names = {name: symbol for name, symbol in names.items() if name in parameters or name not in held}
    if callee and callee.is_positional:
        placed = _by_place(source, found, callee, names, free)
        names = {**placed, **names}
        if source.is_docstring and len(placed) > 1:  # nobody wrote it with their order in mind
            found.guessed |= placed
    if callee and not callee.is_opaque:
        left = _last_left(source, found, callee, names, [*free, *written])
        names |= {name: variable.name for name, variable in left.items()}
        found.guessed |= {
            k: v.name for k, v in left.items() if len(left) > 1 or not _is_evident(k, v, source)
        }
    extras = []
    for name in [name for name in {**parameters, **names} if name not in pins and name not in bound]:
        wanted = names.get(name, name)
        if symbol := _among(wanted, free, exact=wanted in written):
            found.direct[name] = symbol
        elif name in names or parameters[name].default is parameters[name].empty:
            extras.append(_quantity(name, names.get(name), written, free))
            found.derived.append(name)
    _check_distinct(found.direct, names)
    if extras:
        found.resolved = _resolved(source, extras)
    return found


def _among(name: str, known: Collection[str], *, exact: bool = False) -> str | None:
    if name in known or exact:
        return name if name in known else None
    if not set(name) & set("+-*/^ ") and (identifier := _identifier(name)) in known:
        return identifier
    return next((other for other in known if other.replace("_", "") == name.replace("_", "")), None)


def _described(source: Source) -> list[tuple[str, str]]:
    return [(words, name_of(symbol)) for words, symbol in descriptions(source.passage)]


def _with_numbers(source: Source, values: Mapping[str, Any], names: Mapping[str, str]) -> Source:
    """An undeclared symbol that the code gives a number is one, and stays positive, as for `eps=1e-5`."""
    written, scope = _written(source), source.scope
    numbers = {names.get(name, name): value for name, value in values.items() if type(value) in (int, float)}
    matched = spelt(list(numbers), written, _described(source)) | {k: k for k in numbers if k in written}
    symbols = {name: written[symbol] for name, symbol in matched.items()}
    plain_symbols = {k: s for k, s in symbols.items() if s.op == "sym" and not s.args}
    plain_symbols = {k: s for k, s in plain_symbols.items() if s.name not in scope.definitions}
    declared = {str(s.name): (Declaration(s, ()),) for s in plain_symbols.values() if not s.name.is_capital}
    positive = {str(s.name): POSITIVE for name, s in plain_symbols.items() if _is_positive(numbers[name])}
    declarations, domains = {**declared, **scope.declarations}, {**positive, **scope.domains}
    return replace(source, scope=replace(scope, declarations=declarations, domains=domains))


def _without_absent(source: Source, given: Collection[str], settings: Mapping[str, Any]) -> Source:
    """A module whose weight is `None` has a factor of 1, and one whose bias is has a term of 0."""
    absent = [name for name in _NEUTRAL if settings.get(name, "") is None and name not in given]
    scope, written = source.scope, _written(source)
    for name, own in spelt(absent, set(written) - set(given), ()).items() if source.is_docstring else ():
        symbol = written[own]
        if symbol.name not in {*scope.definitions, *scope.declarations}:
            scope = define(scope, Definition(symbol, _NEUTRAL[name], free_symbols(*symbol.args)))
    return replace(source, scope=scope)


def _with_weights(source: Source, held: Mapping[str, Any], names: Mapping[str, str]) -> Source:
    """An undeclared symbol has as many axes as the module's array for it."""
    written, scope = _written(source), source.scope
    ranks = {names.get(name, name): value.ndim for name, value in held.items() if getattr(value, "ndim", 0)}
    direct = [name for name in ranks if "." not in name]
    matched = of_layers(list(ranks), written) | spelt(direct, written, _described(source))
    declared: dict[str, tuple[Declaration, ...]] = defaultdict(tuple)
    for name, symbol in ((name, written[own]) for name, own in matched.items()):
        if symbol.op == "sym" and not free_symbols(*symbol.args) and symbol.name not in scope.definitions:
            declared[symbol.name] += (Declaration(symbol, (OPEN,) * ranks[name]),)
    return replace(source, scope=replace(scope, declarations={**declared, **scope.declarations}))


def _read(source: Source) -> tuple[Source, Resolved]:
    """For one sample of a batch, if it is plainly written so or its shapes fit in no other way."""
    check_steps(source)
    single = for_each_sample(source)
    with suppress(FormulaError):
        if single and speaks_of_one_sample(source):
            return single, _resolved(single, [])
    try:
        resolved = _resolved(source, [])
        if single and resolved.terms[0].shape and has_norm_of_batch(source):
            return single, _resolved(single, [])
        return source, resolved
    except FormulaError as error:
        for other in (*over_all_samples(source), single if isinstance(error, _ShapesClash) else None):
            with suppress(FormulaError):
                if other:
                    return other, _resolved(other, [])
        raise FormulaError(str(error)) from None


def _is_positive(value: float) -> bool:
    """An int may be a size or an index, which has a domain of its own."""
    return isinstance(value, float) and value > 0


def _respelt(
    source: Source,
    found: Match,
    given: Sequence[str],
    names: Mapping[str, str],
    free: Sequence[str],
    callee: Callee | None,
) -> dict[str, str]:
    """The symbols of those that have no symbol of their own name, among the ones that nothing else takes."""
    held = list(callee.held if callee else ())
    exact = {name: _among(names.get(name, name), free) for name in (*given, *held)}
    layout = Layout(found.resolved, source, set(filter(None, exact.values())))
    inputs = [*(v.name for v in layout.variables), *(["t"] if "t" in layout.indices else [])]
    inputs = [name for name in inputs if name not in exact.values()]
    defined = {name_of(one.head) for one in all_definitions(source.scope) if not one.head.args}
    others = [name for name in dict.fromkeys(given) if not exact[name] and name not in {*names, *defined}]
    symbols = spelt(others, inputs, _described(source))
    for name, (symbol, formula) in derived(others, set(inputs) - set(symbols.values())).items():
        if name not in symbols:
            symbols[name] = formula
            inputs.remove(symbol)
    needed = [name for name in others if name not in symbols and callee and name in callee.required]
    symbols |= spelt(needed, set(inputs) - {*symbols.values()}, _described(source), by_initials=True)
    own = [name for name in held if not exact[name] and name not in {*names, *symbols}]
    symbols |= spelt([k for k in own if "." not in k], set(inputs) - {*symbols.values()}, _described(source))
    return symbols | of_layers(own, set(inputs) - {*symbols.values()})


def _last_left(
    source: Source, found: Match, callee: Callee, names: Mapping[str, str], written: Collection[str]
) -> dict[str, Variable]:
    """The parameters with no symbol are guessed to be the symbols with no parameter, in order."""
    known = [*written, *found.pinned]
    taken = {p.name: _among(names.get(p.name, p.name), known) for p in callee.parameters}
    unmatched = [p for p in callee.parameters if not taken[p.name] and p.name not in {*names, *found.passed}]
    left = [p.name for p in unmatched if p.default is p.empty]
    left = left or [p.name for p in unmatched if type(p.default) in (int, float)]
    if not left:
        return {}
    spoken_for = {*found.pinned, *names.values(), *filter(None, taken.values())}
    variables = Layout(found.resolved, source, spoken_for).variables
    loose = {v.name: v for v in variables if v.name not in spoken_for}
    ordered = [loose[name] for name in _in_order(source, list(loose))]
    return dict(zip(left, ordered, strict=True)) if len(loose) == len(left) else {}


def _is_evident(name: str, variable: Variable, source: Source) -> bool:
    """The one array that is left, unless code may well take a function of it, such as logits for shares."""
    domain = variable.domain
    is_share = domain.low == 0 and not domain.whole  # or a scale, which has a logarithm
    said = " ".join(words for words, symbol in _described(source) if symbol == variable.name)
    is_plain = transforms_in(name) <= transforms_in(said)  # as `logp` is, for "log-probabilities"
    return (
        bool(variable.symbol.shape)
        and is_plain
        and not (is_share or (variable.properties and not domain.whole))
    )


def _in_order(source: Source, symbols: list[str]) -> list[str]:
    """That of `f(x, y)`, or else of their declarations, or else of their first use."""
    head = source.head.args if source.head.op == "call" else ()
    order = [*map(name_of, head), *map(python_name, [*source.scope.declarations, *source.scope.domains])]
    return [name for name in dict.fromkeys(order + symbols) if name in symbols]


def _identifier(name: str) -> str:
    r"""The user's own LaTeX, such as `\widehat{y}`, is read as a formula is."""
    with suppress(Unread):
        if "\\" in name and (symbol := read_term(name)).op == "sym":
            return name_of(symbol)
    return python_name(name)


def _check_distinct(direct: Mapping[str, str], names: Mapping[str, str]) -> None:
    for name, symbol in direct.items():
        if name != symbol and name not in names and list(direct.values()).count(symbol) > 1:
            raise FormulaError(f"the parameter {name!r} matches no symbol that is not taken already")


def _written(source: Source) -> dict[str, Term]:
    """Every symbol of the notes, by Python name."""
    scope = source.scope
    declared = [found[0].symbol for found in scope.declarations.values()]
    heads = [found[0].head for found in scope.definitions.values()]
    bodies = [found[0].body for found in scope.definitions.values()]
    bounded = [b.sym(name) for name in scope.domains if "#" not in name]
    sizes = [size for found in scope.declarations.values() for size in found[0].sizes]
    terms = [*declared, *heads, *bounded, *subterms(*sizes, *source.mentions, *bodies)]
    squares = {f"{name_of(t.args[0])}2": t for t in terms if t.op == "pow" and t.args[1] is b.TWO}
    return squares | {name_of(term): term for term in reversed(terms) if term.op == "sym"}


def _defined_as(name: str, mapped: str | None, written: Collection[str], free: Sequence[str]) -> str | None:
    """As `eps` is the ε that the text gives a value."""
    return None if mapped else spelt([name], set(written) - set(free), ()).get(name)


def _quantity(name: str, mapped: str | None, written: Mapping[str, Term], free: Sequence[str]) -> Term:
    if symbol := _among(mapped or name, written) or _defined_as(name, mapped, written, free):
        return written[symbol]
    if mapped:
        try:
            term = read_term(mapped, typed="\\" not in mapped)
        except Unread as problem:
            raise FormulaError(f"cannot read {mapped!r} in `names`: {problem.message}") from None
        if all(name_of(part) in (*written, *free) for part in free_symbols(term)):
            return term
    raise FormulaError(
        f"the parameter {name!r} matches no symbol; the formula has {', '.join(free) or 'none'}."
        f' Rename it, or pass names={{"{name}": "SYMBOL"}} or pinned={{"{name}": VALUE}}'
    )


def _by_place(
    source: Source, found: Match, callee: Callee, names: Mapping[str, str], free: Sequence[str]
) -> dict[str, str]:
    places = [name for name in callee.required if name not in found.passed and name not in names]
    if not callee.is_opaque and set(places) <= {*free, *_written(source)}:
        return {}
    optional = [p.name for p in callee.parameters if p.name not in callee.required]
    if not callee.is_opaque:  # a word such as `other` is no accident, as a letter may be
        optional += [name for name in places if len(name) > 2 and name in free]
        places = [name for name in places if name not in optional]
    spoken_for = {*found.pinned, *(_among(name, free) for name in (*names.values(), *optional))}
    layout = Layout(found.resolved, source, found.taken)
    loose = _in_order(source, [v.name for v in layout.variables if v.name not in spoken_for])
    if callee.is_opaque:
        places = loose
    elif len(places) != len(loose):
        raise FormulaError(
            f"{callee.name} takes {len(places)} arguments, but the formula has {', '.join(loose) or 'none'}"
        )
    return dict(zip(places, loose, strict=True))


def _resolved(source: Source, extras: Sequence[Term]) -> Resolved:
    ranges = source.ranges.items()
    bounds = [c for i, (low, high) in ranges for c in (b.compare(low, "≤", i), b.compare(i, "≤", high))]
    whole: dict[str, Domain] = {s.name: SIZE for _, (_, high) in ranges for s in free_symbols(high)}
    whole |= {size.name: SIZE for size in source.result_sizes}
    domains = {**whole, **{str(index.name): INTEGER for index, _ in ranges}, **source.scope.domains}
    scope = replace(source.scope, conditions=(*source.scope.conditions, *bounds), domains=domains)
    # A term that has its shapes still needs what the notes say of its symbols.
    own = [b.sym(s.name, *s.args) for s in free_symbols(source.term)] if source.resolved else [source.term]
    choices = source.choices
    outcome = resolve(scope, [*own, *extras], choices, same_shape=False)
    if not scope.layout and isinstance(outcome, Resolved) and own and _is_jacobian(unnamed(outcome.terms[0])):
        outcome = resolve(scope, [*own, *extras], replace(choices, layout="numerator"), same_shape=False)
    if isinstance(outcome, Unresolved):
        is_clash = outcome.code.startswith("shape") and "axis" not in outcome.message
        raise (_ShapesClash if is_clash else FormulaError)(f"the formula cannot be read: {outcome.message}")
    if outcome.unlinked:
        raise FormulaError(f"nothing says how {plain(outcome.unlinked[0])} depends on the variable")
    if source.resolved:
        outcome = replace(outcome, terms=(source.term, *outcome.terms[len(own) :]))
    if source.passage.is_padded:
        outcome = replace(outcome, terms=tuple(map(padded, outcome.terms)))
    for part in subterms(*outcome.terms):
        if part.op == "call" or part.op.startswith("probability."):
            raise FormulaError(f"{plain(part)} is not defined, so the formula has no value")
    return outcome


def _is_jacobian(term: Term) -> bool:
    """In code, a Jacobian has a row for each output."""
    term = term.args[0] if term.op == "transpose" else term
    return term.op == "diff" and all(arg.shape for arg in term.args)
