"""Looking through terms and rewriting them. Each shared subterm is visited once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import count

from derive.terms.build import BINDERS, sym
from derive.terms.term import Term


def subterms(*terms: Term, labels: bool = False, bodies: bool = True) -> Iterator[Term]:
    """Every distinct subterm, in reading order. Of a named quantity: its body, its label, or both."""
    return iter(_subterms(terms, labels, bodies))


@lru_cache(maxsize=1 << 11)
def _subterms(terms: tuple[Term, ...], labels: bool, bodies: bool) -> tuple[Term, ...]:
    seen: dict[Term, None] = {}
    stack = list(reversed(terms))
    while stack:
        term = stack.pop()
        if term in seen:
            continue
        seen[term] = None
        if args := term.args:
            if term.op == "named":
                args = args[:1] * labels + args[1:] * bodies
            stack += args[::-1]
    return tuple(seen)


def contains(term: Term, *ops: str) -> bool:
    return not _ops(term).isdisjoint(ops)


@lru_cache(maxsize=1 << 12)
def _ops(term: Term) -> frozenset[str]:
    return frozenset([part.op for part in subterms(term)])


@lru_cache(maxsize=1 << 8)
def written_size(*terms: Term) -> int:
    """How many parts they have when every shared one is written out again."""
    sizes: dict[Term, int] = {}
    for part in sorted(subterms(*terms, labels=True), key=lambda part: part.depth):
        sizes[part] = 1 + sum(sizes[arg] for arg in part.args)
    return sum(sizes[term] for term in terms)


def bound_by(term: Term) -> tuple[Term, ...]:
    """The symbols that a term binds in its first argument."""
    if term.op not in BINDERS:
        return ()
    return term.args[1:] if term.op == "tabulate" else term.args[1:2]


def free_names(term: Term) -> frozenset[str]:
    """The names of the symbols that the value depends on, sizes and indices among them."""
    # Not `lru_cache`: recursion through it counts as C calls, of which Python 3.12 allows only 500.
    if (names := term.free) is None:
        object.__setattr__(term, "free", names := _free_names(term))
    return names


def _free_names(term: Term) -> frozenset[str]:
    if term.op == "named":
        return free_names(term.args[1])
    if bound := bound_by(term):
        names = free_names(term.args[0]).difference([variable.name for variable in bound])
        rest = term.args[1 + len(bound) :]
    else:
        names, rest = frozenset([term.name] if term.op == "sym" else []), term.args
    for part in rest + term.shape:
        if not (more := free_names(part)) <= names:
            names = names | more if names else more
    return names


def mentioned_names(term: Term) -> frozenset[str]:
    """The names whose binding could change the value. Labels count, since a derivative can cut there."""
    if (names := term.mentioned) is None:
        names, rest = frozenset([term.name] if term.op == "sym" else []), term.args
        if bound := bound_by(term):
            names = mentioned_names(rest[0]).difference(
                [v.name for v in bound if v.op == "sym" and not v.args]
            )
            rest = (*[part for variable in bound for part in variable.args], *rest[len(bound) + 1 :])
        for part in rest + term.shape:
            if not (more := mentioned_names(part)) <= names:
                names = names | more if names else more
        object.__setattr__(term, "mentioned", names)
    return names


@lru_cache(maxsize=1 << 10)
def free_symbols(*terms: Term) -> tuple[Term, ...]:
    """The symbols with those names, in reading order. Their indices may be bound."""
    names = frozenset().union(*map(free_names, terms))
    parts = list(subterms(*terms))
    in_shapes = subterms(*(size for part in parts for size in part.shape))
    return tuple(dict.fromkeys(t for t in (*parts, *in_shapes) if t.op == "sym" and t.name in names))


def fresh(like: str, *terms: Term) -> Term:
    """A scalar symbol that none of the terms mentions: `like`, with as many primes as that takes."""
    taken = {part.name for part in subterms(*terms, labels=True)}.union(*map(free_names, terms))
    return next(sym(name) for primes in count() if (name := like + "'" * primes) not in taken)


def rewrite(term: Term, rule: Callable[[Term], Term]) -> Term:
    """Apply a rule that keeps shapes to every subterm, innermost first. It takes no notice of binders."""
    return _rewritten(term, rule, {})


# No closure that calls itself: that is a cycle, which keeps all that the rule holds until a collection.
def _rewritten(part: Term, rule: Callable[[Term], Term], done: dict[Term, Term]) -> Term:
    if (new := done.get(part)) is None:
        if part.args:
            new = rule(part.with_args(tuple([_rewritten(arg, rule, done) for arg in part.args])))
        else:
            new = rule(part)
        done[part] = new
    return new


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace whole free subterms at once, in sizes too. A binder that would capture a value is renamed."""
    return _Substitution(values).visit(term) if values else term


class _Substitution:
    def __init__(self, values: Mapping[Term, Term]) -> None:
        self.values, self.done = values, dict(values)
        self.incoming = frozenset().union(*map(free_names, values.values()))
        self.sought = {old.name for old in values} if all(old.op == "sym" for old in values) else None

    def visit(self, part: Term) -> Term:
        if part in self.done:
            return self.done[part]
        if not (part.args or part.shape) or (self.sought and self.sought.isdisjoint(mentioned_names(part))):
            return part
        bound = bound_by(part)
        inside = self._under_binder(part, bound) if bound else ()
        args = (*inside, *[self.visit(arg) for arg in part.args[len(inside) :]])
        self.done[part] = Term(part.op, args, part.name, tuple([self.visit(size) for size in part.shape]))
        return self.done[part]

    def _under_binder(self, part: Term, bound: tuple[Term, ...]) -> tuple[Term, ...]:
        names = {variable.name for variable in bound}
        visible = {old: new for old, new in self.values.items() if not names & free_names(old)}
        if len(visible) == len(self.values) and not names & self.incoming:
            return (self.visit(part.args[0]), *bound)
        if not any(free_names(old) <= free_names(part.args[0]) | _labels(part) for old in visible):
            return (part.args[0], *bound)
        renamed = {v: fresh(v.name, part, *visible.values()) for v in bound if v.name in self.incoming}
        return (substitute(part.args[0], visible | renamed), *(renamed.get(v, v) for v in bound))


def _labels(term: Term) -> frozenset[str]:
    return frozenset().union(*(free_names(part.args[0]) for part in subterms(term) if part.op == "named"))


def label_of(term: Term) -> Term:
    """A named quantity as it is written, without its body."""
    return term.args[0] if term.op == "named" else term


def unnamed(term: Term) -> Term:
    """The body under any names, at the top only."""
    while term.op in ("named", "carried"):
        term = term.args[term.op == "named"]
    return term
