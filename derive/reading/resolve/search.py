"""Trying guesses at shapes until the terms fit, and saying why when none does."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from derive.reading.resolve import names
from derive.reading.resolve.expansion import Expansion
from derive.reading.resolve.kinds import COUNTS, SCALAR, Usage
from derive.reading.resolve.matching import parts_of
from derive.reading.resolve.record import CountsFromZero, Refusal
from derive.reading.resolve.shaping import BY_MATRIX, GRADIENT, JACOBIAN, LAYOUTS, Shaping
from derive.reading.resolve.sizes import Clash, Sizes
from derive.reading.resolve.symbols import Symbols
from derive.terms.build import ONE, sym
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import free_names, label_of

# Real links settle within a dozen attempts, and each one types the whole link again.
MAX_ATTEMPTS = 24

_OTHER_LAYOUT = {"numerator": "denominator", "denominator": "numerator"}


def fit(expansion: Expansion, terms: Sequence[Term], same_shape: bool) -> tuple[Shaping, list[Term]]:
    """The typed terms under the fewest departures from the likeliest guesses."""
    usage = Usage(expansion.record, terms)
    pending: deque[dict[str, int]] = deque([{}])
    tried: list[dict[str, int]] = []
    refusal: Refusal | None = None
    while pending and len(tried) < MAX_ATTEMPTS:
        guesses = pending.popleft()
        if guesses in tried:
            continue
        tried.append(guesses)
        shaping = Shaping(Symbols(expansion, usage, guesses))
        try:
            typed = shaping.link(terms, same_shape)
        except Clash as clash:
            refusal = refusal or _explained(shaping, clash)
            pending.extend(_next_guesses(shaping, clash, guesses))
        except CountsFromZero as found:
            usage.zero_based.append(found.size)
            pending.appendleft(tried.pop())
        except Refusal:
            if not guesses:
                raise
        else:
            shaping.symbols.weak -= _forced(shaping, terms, same_shape)
            _note_reading(shaping, typed)
            return shaping, typed
    assert refusal is not None
    raise Refusal("shape-unclear", refusal.message) if pending else refusal


def _forced(shaping: Shaping, terms: Sequence[Term], same_shape: bool) -> set[str]:
    """The symbols read as arrays on thin evidence that the link would not let be scalars."""
    symbols = shaping.symbols
    forced = set()
    for name in sorted(symbols.weak & symbols.kinds.keys() & symbols.usage.symbols):
        if SCALAR in symbols.kinds[name]:
            guesses = {**symbols.guesses, name: symbols.kinds[name].index(SCALAR)}
            with suppress(Clash, Refusal):
                Shaping(Symbols(symbols.expansion, symbols.usage, guesses)).link(terms, same_shape)
                break
        forced.add(name)
    return forced


def _next_guesses(shaping: Shaping, clash: Clash, guesses: Mapping[str, int]) -> Iterator[dict[str, int]]:
    symbols = shaping.symbols
    parts = parts_of(*clash.terms)
    if any(part.op == "diff" for part in parts):
        yield from ({**guesses, key: 1} for key in LAYOUTS if key in shaping.layouts)
    for term in clash.turnable:
        inside = [part.name if part.op == "sym" else part.op for part in parts_of(term, labels=True)]
        plain = [name for name in dict.fromkeys(inside) if name in symbols.plain_vectors]
        yield from ({**guesses, name: 1} for name in plain)
        yield {**guesses, **dict.fromkeys(plain, 1)}
    # The symbols of the smaller term are the likelier culprits.
    by_size = parts_of(*sorted(clash.terms, key=lambda term: term.depth))
    undecided = [part.name for part in by_size if part.name in symbols.kinds and part.name not in guesses]
    for option in range(1, max(map(len, symbols.kinds.values()), default=0)):
        yield from ({**guesses, name: option} for name in undecided if option < len(symbols.kinds[name]))


def _note_reading(shaping: Shaping, typed: Sequence[Term]) -> None:
    record, symbols = shaping.record, shaping.symbols
    turned = [key for key in (GRADIENT, JACOBIAN, BY_MATRIX) if symbols.guesses.get(key)]
    settled = record.scope.settled_layouts
    for key in (key for key in (GRADIENT, JACOBIAN) if key in shaping.layouts):
        layout = settled.get(key, record.choices.layout)
        if key in turned and (record.scope.layout or key in settled):
            message = f"the shapes fit only if the {layout} layout is given up"
            raise Refusal("shape-clash" if record.scope.layout else "shape-unclear", message)
        record.layouts[key] = _OTHER_LAYOUT[layout] if key in turned else layout
    if BY_MATRIX in turned:
        record.remarks.append(f"{BY_MATRIX} is laid out to fit the other side")
    if shaping.layouts & {GRADIENT, JACOBIAN} and not turned:
        record.open_choices.add("layout")
    if any(option for name, option in symbols.guesses.items() if name not in LAYOUTS):
        record.open_choices.add("refitted")
    parts = parts_of(*typed)
    arrays = {part.name for part in parts if part.op == "sym" and part.shape}
    plain = any(name in symbols.kinds and not Name(name).is_bold for name in arrays)
    if plain and not symbols.usage.is_written_as_matrices:
        record.open_choices.add("scalars")
    record.guessed |= _may_be_counted(shaping.sizes, typed) or bool(symbols.weak)


def _may_be_counted(sizes: Sizes, typed: Sequence[Term]) -> bool:
    """Whether a letter such as `n` may be a size that was inferred. If there is one of each, it is."""
    parts = parts_of(*typed)
    found = {sizes.find(size) for part in parts for size in part.shape}
    taken = {size.name for size in found} | {part.name for part in parts if part.shape}
    taken |= {part.args[3].name for part in parts if part.op == "sum"}
    taken |= {index.name for part in parts if part.op == "entry" for index in part.args[1:]}
    counts = sorted((COUNTS & frozenset().union(*map(free_names, typed))) - taken)
    inferred = [size for size in found if size in sizes.inferred]
    if len(counts) == len(inferred) == 1:
        sizes.join(inferred[0], sym(counts[0]))
    return bool(counts and inferred)


def _explained(shaping: Shaping, clash: Clash) -> Refusal:
    record, symbols = shaping.record, shaping.symbols
    parts = parts_of(*clash.terms)
    guessed = [
        part
        for part in parts
        if part.op == "sym"
        and part.name in symbols.kinds
        and (part.shape or len(symbols.kinds[part.name]) > 1)
        if part.shape or not names.is_rate(part.name)
    ]
    sizes = {shaping.sizes.find(size) for term in clash.terms for size in term.shape}
    # Nothing says that n is not 3, or that n + m is not k.
    comparable = len({size.op for size in sizes if size is not ONE}) <= 1 and all(
        s.op in ("sym", "num") for s in sizes
    )
    tied = any(
        c.op == "eq" and free_names(c) & {size.name for size in sizes} for c in record.scope.conditions
    )
    doubtful = clash.doubtful or guessed or symbols.weak or tied or not shaping.doubtful.isdisjoint(parts)
    shapes = " and ".join(shaping.sizes.describe(term) for term in clash.terms)
    labels = [label_of(part) for part in parts]
    declared = [(part, record.declaration(part)) for part in labels if part.op == "sym" and part.shape]
    doubtful = doubtful or any(found.customary for _, found in declared if found)
    rigid = comparable and not doubtful and sizes.isdisjoint(shaping.sizes.inferred)
    places = [
        f"${names.shown(part)}$ is {shaping.sizes.describe(part)} (line {found.line})"
        for part, found in declared
        if found
    ]
    message = "; ".join([f"cannot {clash.verb} {shapes}", *dict.fromkeys(places)])
    return Refusal("shape-clash" if rigid else "shape-unclear", message)
