"""Union-find over sizes. A declared size is rigid; an inferred one becomes whatever it meets."""

from __future__ import annotations

from collections.abc import Sequence

from derive.reading.resolve import names
from derive.terms.build import ONE, sizes, sym
from derive.terms.printer import latex
from derive.terms.term import Term


class Clash(Exception):
    """Two typed terms do not fit. With `turnable`, it may help to read a plain vector as a row."""

    def __init__(
        self, verb: str, *terms: Term, turnable: Sequence[Term] = (), doubtful: bool = False
    ) -> None:
        super().__init__(verb)
        self.verb = verb
        self.terms = terms
        self.turnable = turnable
        self.doubtful = doubtful


class Sizes:
    def __init__(self) -> None:
        self.links: dict[Term, Term] = {}
        self.inferred: dict[Term, int] = {}  # the lower its rank, the better a name it is

    def new(self, role: str, owner: str = "") -> Term:
        r"""`\mathrm{rows}_{A}`, the same each time; without an owner, a size that is new each time."""
        size = sym(rf"\mathrm{{{role}}}_{{{owner.replace('#', '') or len(self.inferred) + 1}}}")
        self.inferred.setdefault(size, len(self.inferred) - (1 << 30) * bool(owner))
        return size

    def find(self, size: Term) -> Term:
        while size in self.links:
            size = self.links[size]
        return size

    def same(self, first: Term, second: Term) -> bool:
        return self.find(first) is self.find(second)

    def join(self, first: Term, second: Term) -> bool:
        """Make two sizes equal if they can be. An inferred size is never 1, which would change a kind."""
        first, second = self.find(first), self.find(second)
        if first is second:
            return True
        if first.op == second.op == "add" and len(first.args) == len(second.args):
            ours, theirs = (
                sorted(map(self.find, size.args), key=lambda t: t.digest) for size in (first, second)
            )
            return ours == theirs or all(map(self.join, first.args, second.args))
        loose = [size for size in (first, second) if size in self.inferred]
        if not loose or ONE in (first, second):
            return False
        weaker = max(loose, key=self.inferred.__getitem__)
        other = second if weaker is first else first
        if self._holds(other, weaker):
            return False  # no size is a part of itself
        self.links[weaker] = other
        return True

    def _holds(self, size: Term, part: Term) -> bool:
        size = self.find(size)
        return size is part or any(self._holds(arg, part) for arg in size.args)

    def join_shapes(self, first: Term, second: Term) -> bool:
        ours, theirs = first.shape or (ONE, ONE), second.shape or (ONE, ONE)
        return len(ours) == len(theirs) and all(map(self.join, ours, theirs))

    def square(self, term: Term, verb: str) -> None:
        if not self.join(*sizes(term)):
            raise Clash(verb, term)

    def settled(self, terms: Sequence[Term]) -> list[Term]:
        """The terms with one name for each size."""
        done: dict[Term, Term] = {}
        return [self._settled(term, done) for term in terms] if self.links else list(terms)

    def _settled(self, term: Term, done: dict[Term, Term]) -> Term:
        if term not in done:
            if term in self.links:
                done[term] = self._settled(self.find(term), done)
            elif term.args or term.shape:
                args = tuple([self._settled(arg, done) for arg in term.args])
                shape = tuple([_in_order(self._settled(size, done)) for size in term.shape])
                done[term] = Term(term.op, args, term.name, shape)
            else:
                return term
        return done[term]

    def describe(self, term: Term) -> str:
        if not term.shape:
            return "a scalar"
        return " × ".join(self._spelt(size) for size in term.shape)

    def _spelt(self, size: Term) -> str:
        size = self.find(size)
        if size in self.inferred:
            return "?"
        if size.op == "add":
            return "(" + " + ".join(map(self._spelt, size.args)).replace("+ -", "- ") + ")"
        if size.op in ("neg", "mul"):
            return "-" * (size.op == "neg") + "".join(map(self._spelt, size.args))
        return names.shown(size) if size.op == "sym" else latex(size)


def _in_order(size: Term) -> Term:
    """One spelling for `n + m` and `m + n`."""
    if size.op != "add":
        return size
    return size.with_args(tuple(sorted(size.args, key=lambda term: (term.op != "sym", term.digest))))
