"""What it means for a function to be convex, smooth or Lipschitz, as premises about that function."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from derive.documents.load import read_text
from derive.notation import syntax as s
from derive.notation.stream import parse_document
from derive.reading.declarations import of_bounds
from derive.reading.facts import Extent, Facts, Premise, Said
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.reading.prose.wording import Wording
from derive.reading.scope import OPEN, Scope
from derive.reading.sides import ReaderFor, read_sides
from derive.reading.written.lexicon import survey
from derive.reading.written.nodes import bracket_of
from derive.reading.written.reader import Reader
from derive.reading.written.stems import spelled
from derive.terms import build as b
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, rewrite, substitute


class Row(NamedTuple):
    name: str  # as a verdict cites it
    # What it says of f for all x and y. The constant is c, the vector that it describes u, and its point p.
    meanings: tuple[str, ...]


_TANGENT = r"f(x) + \langle \nabla f(x), y - x \rangle"
_SMOOTH = Row(
    "smoothness",
    (
        rf"f(y) \le {_TANGENT} + \frac{{c}}{{2}} \|y - x\|^2",
        r"\|\nabla f(x) - \nabla f(y)\| \le c \|x - y\|",
    ),
)
# By cue
PROPERTIES = {
    "convex": Row("convexity", (rf"f(y) \ge {_TANGENT}",)),
    "concave": Row("concavity", (rf"f(y) \le {_TANGENT}",)),
    "strongly-convex": Row("strong convexity", (rf"f(y) \ge {_TANGENT} + \frac{{c}}{{2}} \|y - x\|^2",)),
    "smooth": _SMOOTH,
    "lipschitz-gradient": _SMOOTH,
    "lipschitz": Row("the Lipschitz bound", (r"\|f(x) - f(y)\| \le c \|x - y\|",)),
    "nonexpansive": Row("nonexpansiveness", (r"\|f(x) - f(y)\| \le \|x - y\|",)),
}
# These describe a vector, by its relation to a function.
DESCRIBING = {
    "minimiser": Row("minimality", (r"f(u) \le f(y)",)),
    "free-minimiser": Row("minimality", (r"\nabla f(u) = 0",)),
    "minimum": Row("minimality", (r"u \le f(y)",)),
    "subgradient": Row("the subgradient inequality", (r"f(y) \ge f(p) + \langle u, y - p \rangle",)),
    "unbiased": Row("unbiasedness", (r"\mathbb{E}[u] = \nabla f(p)",)),
}
CONSTANT, VECTOR, POINT = map(b.sym, "cup")
# Names that no text uses, so that they cannot clash with the others
_POINTS = {b.sym("x"): b.sym(r"\check{x}"), b.sym("y"): b.sym(r"\check{y}")}
_NAME = r"(?:\\[A-Za-z]+|\b[A-Za-z])"
_SIGNATURE = re.compile(rf"((?:{_NAME}\s*,\s*)*{_NAME})\s*:\s*{cues.FORMULA}")  # as in `f: R → R`
_CONSTANT_BEFORE = re.compile(rf"(?:{cues.FORMULA}|\b[A-Z1])\s*-\s*$")


@cache
def term_of(meaning: str) -> Term:
    (chain,) = (item for item in parse_document(read_text(f"${meaning}$")) if isinstance(item, s.Chain))
    sides = read_sides(lambda _: Reader(survey([chain]), Scope()), chain)
    left, right = (side and side.term for side in sides)
    assert left and right
    return substitute(b.compare(left, chain.signs[0].text, right), _POINTS)


def properties_in(sentence: Sentence, facts: Facts, reader_for: ReaderFor) -> Iterator[Said]:
    if not any(cues.has(f"property-{cue}", sentence.text) for cue in (*PROPERTIES, *DESCRIBING)):
        return
    words = _Words(sentence, reader_for)
    known = [premise.subject for premise, _ in facts.current(Premise) if premise.subject]
    for cue, row in PROPERTIES.items():
        found = list(cues.find(f"property-{cue}", words.text))
        for number, match in enumerate(found):
            start, constant = words.constant_of(match)
            functions, of_gradient = words.functions(start, match.end())
            if cues.has("probability.respectively", words.text):
                functions = functions[number : number + 1] * (len(functions) == len(found))
            meant = _SMOOTH if of_gradient and cue == "lipschitz" else None if of_gradient else row
            for function in functions if meant else ():
                known.insert(0, function)
                yield from _sign_of(constant, facts, words.wording.doubts(*match.span()))
                yield from words.saying(meant or row, match, function, {CONSTANT: constant})
    for cue, row in DESCRIBING.items():
        for match in cues.find(f"property-{cue.removeprefix('free-')}", words.text):
            if cue == "free-minimiser" and cues.has("constrained", words.text):
                continue
            named, point = words.function_after(match.end())
            vector = words.vector_of(match)
            starred = [b.sym(vector.name.letter)] if vector and cue == "minimum" else []  # as in f*
            if owner := named or next(iter((*starred, *known)), None):
                yield from words.saying(row, match, owner, {VECTOR: vector, POINT: point})


def _sign_of(constant: Term | None, facts: Facts, is_doubted: bool) -> Iterator[Said]:
    """Such a constant is positive, if the text has not bounded it."""
    if constant and constant.op == "sym" and not is_doubted and constant.name not in facts.sure.domains:
        yield from map(Said, of_bounds(facts.sure, [(constant,), (b.ZERO,)], (">",)))


class _Words:
    """A sentence, with the first member of each of its formulas."""

    def __init__(self, sentence: Sentence, reader_for: ReaderFor) -> None:
        self.text, self.wording = sentence.text, Wording(sentence.text)
        places = (found.start() for found in re.finditer(cues.FORMULA, self.text))
        self.bracketed: set[int] = set()
        self.terms: dict[int, Term | None] = {}
        for place, chain in zip(places, sentence.chains, strict=True):
            self.bracketed |= (
                {place} if any(map(bracket_of, filter(None, chain.members))) or chain.signs else set()
            )
            sides = [side.term for side in read_sides(reader_for, chain) if side and side.term]
            self.terms[place] = next((term for term in sides if free_names(term)), next(iter(sides), None))

    def saying(
        self, row: Row, match: re.Match[str], function: Term, values: dict[Term, Term | None]
    ) -> Iterator[Said]:
        if self.wording.doubts(*match.span()) or self._is_on_an_interval(match.end()):
            return
        if CONSTANT in values and values[CONSTANT] and cues.has("in-another-norm", self.text):
            return
        extent = self.wording.extent(match.start())
        given = {role: value for role, value in values.items() if value}
        indices = {i for value in given.values() if value.op == "sym" for i in free_symbols(*value.args)}
        for meaning in map(term_of, row.meanings):
            if {role for role in values if role.name in free_names(meaning)} <= given.keys():
                term = substitute(_of(function, meaning), given)
                general = {point for point in _POINTS.values() if point.name in free_names(term)}
                general |= indices - set(free_symbols(*function.args)) if VECTOR in given else set()
                premise = Premise(term, frozenset(general), 0, row.name, subject=function)
                yield Said(premise, Extent.BLOCK if extent is Extent.PARAGRAPH else extent)

    def constant_of(self, match: re.Match[str]) -> tuple[int, Term | None]:
        """The L of "L-smooth" or of "smooth with constant L", and where the whole phrase starts."""
        if before := _CONSTANT_BEFORE.search(self.text, 0, match.start()):
            typed = before[0][0]
            return before.start(), self.terms.get(before.start(), b.ONE if typed == "1" else b.sym(typed))
        after = cues.at("with-constant", self.text, match.end())
        return match.start(), self._next(after.end()) if after else None

    def functions(self, start: int, end: int) -> tuple[list[Term], bool]:
        """The f of "f is convex and smooth", or of "a convex function f". Is its gradient meant?"""
        named = [
            (span, [b.sym(spelled(n.strip(" \\"))) for n in names]) for span, names in self._signatures()
        ]
        named += [((at, at + 1), [term]) for at, term in self.terms.items() if term]
        for (first, last), terms in named:
            leads = last <= start and cues.is_only("is-said-to-be", self.text[last:start])
            if leads or (first >= end and cues.is_only("functions", self.text[end:first])):
                listed = self._listed_before(first) if leads else []
                slope = terms[0].op == "diff" or cues.ends_with("gradient-of", self.text[:first])
                return [*filter(None, map(_function, (*listed, *terms)))], slope
        return [], False

    def function_after(self, end: int) -> tuple[Term | None, Term | None]:
        """The f and the x of "of f at x", or of "of ∇f(x)"."""
        joint = cues.at("of-function", self.text, end)
        term = self._next(joint.end()) if joint else None
        if joint is None or term is None:
            return None, None
        inner = term.args[0] if term.op == "diff" else term
        place = cues.at("at-point", self.text, self.text.index(cues.FORMULA, joint.end()) + 1)
        return _function(term), inner.args[-1] if inner.op == "call" else place and self._next(place.end())

    def vector_of(self, match: re.Match[str]) -> Term | None:
        """The x of "x is a minimiser", or of "a minimiser x"."""
        before = self.text.rfind(cues.FORMULA, 0, match.start())
        leads = before >= 0 and cues.is_only("is-the", self.text[before + 1 : match.start()])
        term = self.terms[before] if leads else self._next(match.end())
        return term if term and term.op == "sym" else None

    def _is_on_an_interval(self, end: int) -> bool:
        """Or where a bound holds. Points that are given with a named set are taken to lie in it."""
        joint = cues.at("on-a-set", self.text, end)
        return (
            joint is not None and self.text.find(cues.FORMULA, joint.end(), joint.end() + 3) in self.bracketed
        )

    def _next(self, place: int) -> Term | None:
        return self.terms.get(place + len(self.text[place:]) - len(self.text[place:].lstrip()))

    def _signatures(self) -> Iterator[tuple[tuple[int, int], list[str]]]:
        return ((found.span(), found[1].split(",")) for found in _SIGNATURE.finditer(self.text))

    def _listed_before(self, place: int) -> list[Term]:
        """The f of "let f and g be"."""
        before = self.text.rfind(cues.FORMULA, 0, place)
        term = self.terms.get(before)
        joined = term and term.op == "sym" and cues.is_only("and", self.text[before + 1 : place])
        opens = not self.text[:before].strip() or cues.ends_with("assume", self.text[:before], slack=2)
        return [term] if term and joined and opens else []


def _function(term: Term) -> Term | None:
    """The name of `f`, `f(x)` or `∇f`."""
    term = term.args[0] if term.op == "diff" and term.args[1] is OPEN else term
    if term.op == "call" and len(term.args) == term.name.indices + 1:
        return b.sym(Name(term.name).head, *term.args[:-1])
    return term if term.op == "sym" else None


def _of(function: Term, meaning: Term) -> Term:
    def rule(part: Term) -> Term:
        is_own = part.op == "call" and part.name.head == "f"
        return b.call(f"{function.name}(#)", *function.args, *part.args) if is_own else part

    return rewrite(meaning, rule)
