"""A formula that is written for one sample, though its arrays are declared as a batch."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from derive.errors import FormulaError
from derive.reading.resolve import names
from derive.reading.resolve.batches import PER_SAMPLE
from derive.reading.resolve.names import declared_sizes
from derive.reading.resolve.ranges import COUNTING
from derive.terms import build as b
from derive.terms.identifiers import python_name
from derive.terms.names import Name
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, rewrite, subterms
from derive.testing.bodies import with_bodies
from derive.testing.source import Source

# The places that words name or, at True, keep apart when they mean the last axis.
_ALONG_LAST = {False: ((-1,), ("CKVA",)), True: ((0,), (0, -2))}


def for_each_sample(source: Source) -> Source | None:
    """With an index for each leading axis: `W x_b` for `Wx`, and `x_{b,i}` for `x_i`."""
    scope, array = source.scope, _sample_array(source)
    if array is None or source.resolved:
        return None
    leading = declared_sizes(scope, array)[:-1]
    batch = tuple(b.sym(Name.of(r"\nu", primes=axis + 1)) for axis in range(len(leading)))
    batched = {name for name in scope.declarations if declared_sizes(scope, name)[: len(leading)] == leading}
    batched -= {*scope.definitions, *(name for name in batched if "#" in name)}

    def of_sample(term: Term, parameters: Collection[Term] = ()) -> Term:
        own = batched - {parameter.name for parameter in parameters}

        def indexed(part: Term) -> Term:
            labels = part.name.subscript if part.op == "sym" and not part.args else ()
            if len(labels) == 1 and labels[0] in own and labels[0] in scope.ranges:  # as in `z_y`
                label = indexed(b.sym(labels[0]))
                part = b.sym(names.with_subscript(part.name.but(subscript=()), 1), label)
            if part.op != "sym" or (whole := names.family(part.name) if part.args else part.name) not in own:
                return part
            return b.sym(names.with_subscript(whole, len(batch) + len(part.args)), *batch, *part.args)

        return rewrite(term, indexed)

    scope = with_bodies(scope, lambda one: of_sample(one.body, one.parameters))
    return replace(source, scope=scope, term=of_sample(source.term), batch=batch)


def over_all_samples(source: Source) -> Iterator[Source]:
    """An outermost mean or expectation, as in `E[‖x - y‖²]`, is of all that each sample gives."""
    if (body := _inside_mean(source.term)) and all(p.are_kept or p.places == (0,) for p in source.axes):
        kept = tuple(phrase for phrase in source.axes if phrase.are_kept)
        inner = replace(source, term=body, reduction="averaged", axes=kept)
        if not inner.axes and any(part.op == "norm" for part in inner.parts):
            yield replace(inner, axes=(PER_SAMPLE,))
        yield for_each_sample(inner) or inner


def _inside_mean(term: Term) -> Term | None:
    """With the signs and the numbers that stand before the mean."""
    if term.op == "call" and term.name.letter in ("E", "mean"):
        return term.args[-1]
    is_scaled = term.op in ("neg", "mul") and not any(map(free_names, term.args[:-1]))
    body = _inside_mean(term.args[-1]) if is_scaled else None
    return body and term.with_args((*term.args[:-1], body))


def speaks_of_one_sample(source: Source) -> bool:
    """Whether the one index of `x_i` runs along the last axis of a batch, and not along the first."""
    scope, array, parts = source.scope, _sample_array(source), source.parts
    wholes = {array, *(name for name in scope.definitions if "#" not in name)}
    entries = [p for p in parts if p.op == "sym" and len(p.args) == 1 and names.family(p.name) in wholes]
    labels = scope.ranges.keys() & scope.declarations.keys()
    if any(part.op == "sym" and labels.intersection(part.name.subscript) for part in parts):  # as in `z_y`
        return True
    if array is None or not entries:
        return False
    first, *_, last = declared_sizes(scope, array)
    indices = {entry.args[0] for entry in entries}
    ends = {p.args[3] for p in parts if p.op in COUNTING and p.args[1] in indices}
    ends |= {scope.ranges[index.name][1] for index in indices if index.name in scope.ranges}
    if first is last or any(free_names(first) & free_names(end) for end in ends):
        return False
    if any(free_names(last) & free_names(end) for end in ends):
        return True
    if last.name.is_capital and python_name(last.name).lower() in {index.name for index in indices}:
        return True
    of_wholes = [p for p in parts if p.op in ("norm", "transpose", "inner", "softmax")]
    if set(entries) & set(subterms(*of_wholes)):
        return False
    if first in parts or python_name(first.name).lower() in {index.name for index in indices}:
        return False
    is_along_last = any(p.places in _ALONG_LAST[p.are_kept] for p in source.axes)
    is_summed = bool(ends) and not indices.isdisjoint(source.indices or source.head.args)
    return is_along_last or (is_summed and _is_batch(source, [first]))


def has_norm_of_batch(source: Source) -> bool:
    """As `x / ‖x‖` has, where x is a batch. Samples are not scaled by each other."""
    array = _sample_array(source)
    if not array or source.axes or not _is_batch(source, declared_sizes(source.scope, array)):
        return False
    norms = [part for part in source.parts if part.op == "norm" and "F" not in part.name]
    return any(b.sym(array) in subterms(*norm.args) for norm in norms) and not contains(source.term, "diff")


def as_batch(source: Source) -> Source | None:
    """With the first axis as a batch, if nothing says whether a norm is of each sample."""
    array = _sample_array(source)
    if not array or _is_batch(source, sizes := declared_sizes(source.scope, array)):
        return None
    batched = replace(source, batch_sizes=source.batch_sizes | {sizes[0]})
    return batched if has_norm_of_batch(batched) else None


def check_steps(source: Source) -> None:
    """A step `x_t` is not a sample, so it is open which other axis of a batch t runs along."""
    for entry in (part for part in source.parts if part.op == "sym" and [k.name for k in part.args] == ["t"]):
        sizes = declared_sizes(source.scope, names.family(entry.name))
        if len(sizes) > 2 and _is_batch(source, sizes) and entry.name not in source.scope.declarations:
            ends = {
                part.args[3] for part in source.parts if part.op in COUNTING and part.args[1] in entry.args
            }
            if sizes[0] not in ends:
                raise FormulaError(
                    f"cannot tell which axis t runs along in {plain(entry)}; write all its indices"
                )


def _sample_array(source: Source) -> Name | None:
    """The array with the most axes among those that are named as samples are, and never fully indexed."""
    scope, used = source.scope, [part for part in source.parts if part.op == "sym"]
    wholes = [part.name if part.name in scope.declarations else part.name.but(subscript=()) for part in used]
    indexed = {whole for whole, part in zip(wholes, used, strict=True) if len(part.args) > 1}
    shapes = {k: declared_sizes(scope, k) for k in wholes if k not in {*indexed, *scope.definitions}}
    arrays = [name for name, sizes in shapes.items() if len(sizes) > 1 and sizes[0].op == "sym"]
    arrays = [name for name in arrays if not name.is_capital or _is_batch(source, shapes[name])]
    return max(arrays, key=lambda name: (_is_batch(source, shapes[name]), len(shapes[name])), default=None)


def _is_batch(source: Source, sizes: Sequence[Term]) -> bool:
    return sizes[0] in source.batch_sizes or bool(re.fullmatch(r"B|bs|batch\w*", python_name(sizes[0].name)))
