r"""Formulas that declare and claim nothing: `X \in R^{n × m}`, `0 < p < 1`, `j = 1, …, d`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from derive.notation import syntax as s
from derive.notation.trees import core, factors_of, listed, run_of, word_of
from derive.reading.facts import (
    Condition,
    HasProperty,
    InDomain,
    Membership,
    Proposition,
    Range,
    Remark,
    Topic,
)
from derive.reading.resolve.assumptions import within
from derive.reading.scope import OPEN, Declaration, Scope
from derive.reading.written.nodes import bracket_of, is_letter, is_operator
from derive.reading.written.reader import Reader
from derive.terms import build as b
from derive.terms import domains as d
from derive.terms.claims import Property
from derive.terms.fold import folded
from derive.terms.term import Term

_NUMBER_SETS = {"R": d.REAL, "Q": d.REAL, "C": d.REAL, "N": d.COUNT, "Z": d.INTEGER}
_OPPOSITE = {**b.REVERSED, "≠": "≠"}
_SELF_SIZING = frozenset({"1", "I", r"\mathbf{1}", r"\mathbf{0}", r"\mathbf{I}"})
_OF_VECTORS = frozenset({Property.UNIT, Property.ONE_HOT, Property.SIMPLEX})
_OF_SQUARES = frozenset(Property) - {
    *(Property.FULL_COLUMN_RANK, Property.FULL_ROW_RANK, Property.ORTHOGONAL),
    *(Property.UNIT, Property.ONE_HOT, Property.ONE_HOT_COLUMNS, Property.SIMPLEX),
}


@dataclass(frozen=True)
class Description:
    sizes: tuple[Term, ...] | None = None
    domain: d.Domain | None = None
    properties: frozenset[Property] = frozenset()
    square: bool = False


def describe(
    scope: Scope, subjects: tuple[Term, ...], said: Description, *, weakly: bool = False
) -> Iterator[Proposition]:
    """Prose describes `weakly`: "a matrix" adds to what a formula has declared, and replaces nothing."""
    for subject in subjects:
        if weakly and subject.name.but(subscript=()) in _SELF_SIZING:
            continue
        known = next((d for d in scope.declarations.get(subject.name, ()) if d.symbol is subject), None)
        sizes, capital = said.sizes, subject.name.is_capital
        if sizes is None and (said.square or said.properties & _OF_SQUARES) and not known and capital:
            sizes = (OPEN, OPEN)
        vague = sizes is not None and (not sizes or OPEN in sizes)
        if sizes is not None:
            yield known if weakly and known and vague else Declaration(subject, sizes)
        if said.properties <= _OF_VECTORS or capital or len(sizes or ()) == 2 or (known and known.sizes[1:]):
            yield from (HasProperty(subject.name, kind) for kind in sorted(said.properties))
        if said.domain and _is_one_of_family(subject, subjects):
            yield from map(Condition, within(subject, said.domain))
            if subject.name not in scope.domains and said.domain == d.REAL:
                yield InDomain(subject.name, d.REAL)
        elif said.domain:
            earlier = scope.domains.get(subject.name, d.REAL) if weakly and said.domain != d.REAL else d.REAL
            yield InDomain(subject.name, earlier.meet(said.domain) or said.domain)


def _is_one_of_family(subject: Term, subjects: tuple[Term, ...]) -> bool:
    """A domain covers a whole family, which one member such as `w_2` does not speak for."""
    alone = sum(other.name == subject.name for other in subjects) == 1
    return alone and any(index.op == "num" for index in subject.args)


def subjects_of(reader: Reader, node: s.Node) -> tuple[Term, ...]:
    """The symbols of `a, b` or `x_1, …, x_n`; none if it is any other kind of formula."""
    items = listed(node)
    terms = [reader.term(item) for item in items if word_of(item) != "dots"]
    terms = [term.args[0] if term.op == "transpose" else term for term in terms]
    if not terms or not all(term.op == "sym" for term in terms):
        return ()
    if len(terms) < len(items) and terms[0].name == terms[-1].name and len(terms[0].args) == 1:
        return (b.sym(terms[0].name, b.sym("i")),)
    return tuple(terms)


def _number(term: Term) -> Fraction | None:
    value = folded(term)
    return value.number if value.op == "num" else None


def described_set(reader: Reader, node: s.Node) -> Description | None:
    r"""`R^{n × m}`, `[0, 1]^n`, `\{0, 1\}`, `R_+`."""
    base = core(node)
    scripts = node if isinstance(node, s.Scripted) else s.Scripted(node.span, node)
    positive = "plus" in (word_of(scripts.sub), word_of(scripts.sup)) or isinstance(
        scripts.sub, s.Related | s.Signed
    )
    sizes = _sizes(reader, scripts.sup) if scripts.sup and not word_of(scripts.sup) else ()
    if isinstance(base, s.Name) and base.text in _NUMBER_SETS and (base.font == "blackboard" or sizes[1:]):
        domain = _NUMBER_SETS[base.text]
        return Description(sizes, domain.meet(d.POSITIVE) if positive else domain)
    if is_letter(base, "Delta") and (sizes or scripts.sub):
        return Description((OPEN,), properties=frozenset({Property.SIMPLEX}))
    if isinstance(base, s.Bracket) and (listed_domain := _listed_domain(reader, base)):
        return Description(sizes or None, listed_domain)
    return None


def _sizes(reader: Reader, node: s.Node) -> tuple[Term, ...]:
    if isinstance(node, s.Bracket) and node.inside:
        node = node.inside
    if isinstance(node, s.Name) and node.splittable and len(node.text) == 3 and node.text[1] == "x":
        return b.sym(node.text[0]), b.sym(node.text[2])
    if len(listed(node)) == 2:
        return tuple(map(reader.term, listed(node)))
    items = factors_of(node)
    cuts = [-1, *(i for i, item in enumerate(items) if is_operator(item, "×", "*")), len(items)]
    return tuple(reader.term(run_of(items[cuts[i] + 1 : cuts[i + 1]])) for i in range(len(cuts) - 1))


def _listed_domain(reader: Reader, bracket: s.Bracket) -> d.Domain | None:
    items = listed(bracket.inside)
    terms = [reader.term(item) for item in items if word_of(item) != "dots"]
    values = [_number(term) for term in terms]
    if bracket.opener == "{" and len(terms) < len(items) and terms:
        return d.Domain(values[0], values[-1] if word_of(items[-1]) != "dots" else None, whole=True)
    if bracket.opener == "{":
        if terms and terms[0].op == "mul" and terms[0].args[0].name == r"\pm":
            values = [_number(terms[0].args[1]), _number(b.neg(terms[0].args[1]))]
        return None if None in values else d.finite(*(value for value in values if value is not None))
    if len(terms) != 2 or bracket.opener not in "([]" or values == [None, None]:
        return None
    return d.Domain(values[0], values[1], bracket.opener != "[", bracket.closer != "]")


def of_membership(scope: Scope, reader: Reader, left: s.Node, right: s.Node) -> Iterator[Proposition]:
    subjects = subjects_of(reader, left)
    if isinstance(right, s.Separated):
        right = s.Bracket(right.span, "{", right, "}")
    base = core(right)
    if isinstance(base, s.Name) and base.text == "C" and base.font == "blackboard":
        yield from (Remark(subject.name, Topic.COMPLEX) for subject in subjects)
    if isinstance(base, s.Name) and base.text in _NUMBER_SETS and base.font != "script":
        right = _in_blackboard(right)
    said = described_set(reader, right)
    if said and len(said.sizes or ()) == 2 and not subjects:  # `A(t)` has the shape of a declared `A`
        calls = (reader.term(item) for item in listed(left) if word_of(item) != "dots")
        subjects = tuple(b.sym(c.name.head, *c.args[: c.name.indices]) for c in calls if c.op == "call")
    if bracket := bracket_of(right, "{"):
        yield from of_range(reader, subjects, bracket.inside)
    elif isinstance(right, s.Bracket) and len(listed(right.inside)) == 2:
        yield from _within_ends(scope, reader, subjects, right)
        return
    if said:
        yield from describe(scope, subjects, said)
    else:
        yield from (Remark(subject.name, Topic.UNREAD) for subject in subjects)
    is_box = isinstance(base, s.Bracket) and base.opener != "{" and len(listed(base.inside)) == 2
    for subject in subjects:
        if is_box and isinstance(base, s.Bracket):
            bounds = (
                c.term for c in _within_ends(Scope(), reader, (subject,), base) if isinstance(c, Condition)
            )
            yield Membership(subject, (said and said.domain) or d.REAL, tuple(bounds))
        elif said is None or (said.domain and subject.args and (len(subjects) > 1 or said.domain.whole)):
            yield Membership(subject, said.domain if said else None)


def _within_ends(
    scope: Scope, reader: Reader, subjects: tuple[Term, ...], interval: s.Bracket
) -> Iterator[Proposition]:
    low, high = map(reader.term, listed(interval.inside))
    signs = ("≤" if interval.opener == "[" else "<", "≤" if interval.closer == "]" else "<")
    return of_bounds(scope, [(low,), subjects, (high,)], signs)


def of_other_numbers(node: s.Node) -> Iterator[Proposition]:
    r"""`\mathbb{Z}_5` and `\mathbb{F}_q[x]` have an arithmetic of their own."""
    node = node.items[0] if isinstance(node, s.Run) else node
    base = core(node)
    finite = isinstance(node, s.Scripted) and isinstance(node.sub, s.Number | s.Name)
    if finite and isinstance(base, s.Name) and base.font == "blackboard" and base.text in "ZF":
        yield Remark("", Topic.OTHER_ARITHMETIC)


def _in_blackboard(node: s.Node) -> s.Node:
    if isinstance(node, s.Scripted):
        return replace(node, base=_in_blackboard(node.base))
    return replace(node, font="blackboard") if isinstance(node, s.Name) else node


def of_range(reader: Reader, subjects: tuple[Term, ...], node: s.Node | None) -> Iterator[Proposition]:
    """`j = 0, 1, …, d` gives an index its range, and a lone `w_0, …, w_d` a family."""
    items = listed(node)
    if len(items) < 3 or word_of(items[-2]) != "dots":
        return
    low, high = reader.term(items[0]), reader.term(items[-1])
    if not subjects and low.op == high.op == "sym" and low.name == high.name and len(low.args) == 1:
        subjects, low, high = (low,), low.args[0], high.args[0]
    yield from (Range(subject.name, low, high) for subject in subjects)


def of_bounds(scope: Scope, members: list[tuple[Term, ...]], signs: tuple[str, ...]) -> Iterator[Proposition]:
    """A chain of inequalities: a symbol against a number gets a domain, and the rest are conditions."""
    bounded: dict[Term, d.Domain] = {}
    for position, sign in enumerate(signs):
        for left in members[position]:
            for right in members[position + 1]:
                for symbol, other, facing in ((left, right, sign), (right, left, _OPPOSITE[sign])):
                    # What holds of `g(a)` for a bounded `a` need not hold of all of g.
                    is_one_value = symbol.op == "call" and any(a.name in scope.domains for a in symbol.args)
                    # Nor need a lone upper bound reach past the members or the points that it is given for.
                    is_capped = (
                        bool(symbol.args) and len(signs) == 1 and facing in "<≤" and other is not b.ZERO
                    )
                    if not (is_one_value or is_capped) and (domain := _bound(symbol, facing, other)):
                        bounded[symbol] = bounded.get(symbol, domain).meet(domain) or domain
                        break
                else:
                    if b.INFINITY not in (left, right, *left.args):
                        yield Condition(b.compare(left, sign, right))
    for symbol, domain in bounded.items():
        earlier = scope.domains.get(symbol.name, d.REAL)
        # A new bound replaces the old one on its side, and keeps the rest.
        kept = replace(earlier, low=None) if domain.low is not None else earlier
        kept = replace(kept, high=None) if domain.high is not None else kept
        yield InDomain(symbol.name, kept.meet(domain) or domain)


def _bound(symbol: Term, sign: str, other: Term) -> d.Domain | None:
    value = _number(other)
    single = symbol.op == "sym" and any(index.op == "num" for index in symbol.args)
    # A function may be positive, or at most 1, everywhere. Any other bound is about one of its values.
    single = single or (symbol.op == "call" and value not in (0, 1))
    if value is None or sign == "≠" or symbol.op not in ("sym", "call") or single:
        return None
    return (
        d.Domain(high=value, high_open=sign == "<") if sign in "<≤" else d.Domain(value, low_open=sign == ">")
    )


def of_condition(scope: Scope, condition: Term) -> Iterator[Proposition]:
    found = condition.op == "eq" and (_as_property(*condition.args) or _as_property(*condition.args[::-1]))
    if found:
        yield from describe(scope, (found[0],), Description(properties=frozenset({found[1]})), weakly=True)
    else:
        yield Condition(condition)


def _as_property(left: Term, right: Term) -> tuple[Term, Property] | None:
    if left.op == "transpose" and left.args[0] is right and right.op == "sym":
        return right, Property.SYMMETRIC
    if left.op == "mul" and len(left.args) == 2 and left.args[0].op == "transpose":
        matrix = left.args[1]
        if (
            left.args[0].args[0] is matrix
            and matrix.op == "sym"
            and right.name.but(subscript=()) in ("I", r"\mathbf{I}")
        ):
            return matrix, Property.ORTHOGONAL
    return None


def of_definiteness(
    scope: Scope, reader: Reader, left: s.Node, sign: str, right: s.Node
) -> Iterator[Proposition]:
    """`A ⪰ B` speaks of `A - B`. Unless `B` is 0, that is a property which no sample can be given."""
    kind = Property.POSITIVE_DEFINITE if sign == "≻" else Property.POSITIVE_SEMIDEFINITE
    subjects, bound = subjects_of(reader, left), reader.term(right)
    is_zero = bound is b.ZERO or bound.name.letter == "0"
    yield from describe(
        scope, subjects, Description(properties=frozenset([kind] * is_zero), square=True), weakly=True
    )
    yield from (Remark(subject.name, Topic.RESTRICTED) for subject in subjects if not is_zero)
