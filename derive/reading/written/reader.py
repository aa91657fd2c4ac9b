"""Reads one syntax tree, and remembers each choice that it had to make on the way."""

from __future__ import annotations

from functools import reduce

from derive.notation import syntax as s
from derive.notation.trees import core, factors_of, run_of, with_core
from derive.reading.definitions import is_event, is_quantity
from derive.reading.scope import Scope
from derive.reading.written import applications, brackets, runs, sums
from derive.reading.written.lexicon import Lexicon
from derive.reading.written.nodes import Unread, is_letter, letters_of, not_compared
from derive.reading.written.symbols import MARKS, is_small_transpose, is_transpose, read_symbol, subscript
from derive.source import Span
from derive.terms import build as b
from derive.terms.term import Term


class Reader:
    """Where the text allows two readings it takes the likelier, unless `flips` names that choice."""

    def __init__(
        self, lexicon: Lexicon, scope: Scope, *, typed: bool = False, flips: frozenset[str] = frozenset()
    ) -> None:
        self.lexicon, self.scope, self.typed, self.flips = lexicon, scope, typed, flips
        self.doubts: dict[str, bool] = {}  # each choice, and whether its other reading may confirm a link
        self.guesses = False  # whether part of it may mean something that no reading covers
        self.works_out = False  # whether a number in it was worked out on reading, as `101_2` is
        self.origins: list[tuple[Term, Span]] = []
        self.integrated: Term | None = None  # the variable of the last integral, for a later `[F]_a^b`

    def choose(self, choice: str, likelier: bool, *, confirms: bool = False) -> bool:
        """The other reading stops a refutation. It `confirms` only if a reader finds it about as likely."""
        self.doubts[choice] = confirms and self.doubts.get(choice, True)
        return likelier != (choice in self.flips)

    def found(self, term: Term, span: Span) -> Term:
        self.origins.append((term, span))
        return term

    def term(self, node: s.Node) -> Term:
        if isinstance(node, s.Signed):
            return self.found(sums.read_sum(self, node), node.span)
        return self.found(runs.read_run(self, factors_of(node)), node.span)

    def atom(self, node: s.Node) -> Term:
        """A factor that takes nothing from its neighbours."""
        return self.found(self._atom(node), node.span)

    def split(self, node: s.Node, *, applied: bool = False) -> list[s.Node]:
        """A run of letters as its factors; the scripts go to the last."""
        name = core(node)
        self.guesses |= isinstance(name, s.Name) and name.font == "unknown"
        if not isinstance(name, s.Name) or len(name.text) < 2:
            return [node]
        if name.splittable:
            whole = self.lexicon.is_word(name.text, typed=self.typed, applied=applied)
            if name.text.isupper() or len(name.text) > 2:
                either = not whole or (len(name.text) < 4 and name.text not in self.lexicon.words)
                either &= whole or not all(letter in self.scope.declarations for letter in name.text)
                whole = self.choose(f"letters:{name.text}", whole, confirms=either)
        else:
            whole = name.font != "bold" or not set(name.text) <= self.lexicon.letters or name.text.islower()
        if whole:
            return [node]
        *first, last = letters_of(name)
        return [*first, with_core(node, last)]

    def raised(self, base: Term, *exponents: s.Node) -> Term:
        return reduce(self._raised, exponents, base)

    def _raised(self, base: Term, exponent: s.Node) -> Term:
        if base is b.sym("e") and is_letter(exponent, "T") and "e" not in self.scope.definitions:
            return b.power(base, self.term(exponent))
        if is_small_transpose(self, base, exponent):
            return b.transpose(base, "t")
        if is_transpose(exponent):
            return b.transpose(base, "T" if is_letter(exponent, "T") else r"\top")
        if isinstance(exponent, s.Signed) and exponent.signs == ("-",) and is_transpose(exponent.terms[0]):
            return self.raised(b.power(base, b.neg(b.ONE)), exponent.terms[0])
        if isinstance(exponent, s.Word) and exponent.text not in (*MARKS, "infinity"):
            raise Unread(exponent.span, "this sign as a superscript is not compared")  # it may transpose
        if isinstance(exponent, s.Word):
            return b.call(f"(#)^{{{exponent.text}}}", base)
        return b.power(base, self.term(exponent))

    def wrapped(self, inner: Term, node: s.Node) -> Term:
        """The term for the core of a node, under that node's scripts and postfix signs."""
        if isinstance(node, s.Postfix):
            return self._postfix(self.wrapped(inner, node.base), node)
        if not isinstance(node, s.Scripted):
            return inner
        term = self.wrapped(inner, node.base)
        for _ in range(node.primes):
            term = runs.primed(self, term, node.span)
        if node.sub:
            items, indices = subscript(self, node.sub)
            if len(items) == len(indices):
                term = Term("entry", (term, *indices))
            else:
                term = b.call(f"(#)_{{{','.join(items)}}}", term, *indices)
        return self.raised(term, node.sup) if node.sup else term

    def condition(self, node: s.Node) -> Term:
        if isinstance(node, s.Separated):
            return Term("and", tuple(self.condition(item) for item in node.items))
        if isinstance(node, s.Related) and node.signs == ("∈",) and (ends := brackets.interval(self, node)):
            return Term("and", ends)
        if not isinstance(node, s.Related) or not set(node.signs) <= b.COMPARISONS.keys():
            raise Unread(node.span, "this condition is not a comparison")
        members = [self.term(member) for member in node.members]
        parts = [b.compare(members[i], sign, members[i + 1]) for i, sign in enumerate(node.signs)]
        return parts[0] if len(parts) == 1 else Term("and", tuple(parts))

    def _atom(self, node: s.Node) -> Term:
        if number := self._choose_notation(node) or _in_base(node):
            self.works_out = True
            return number
        if symbol := read_symbol(self, node):
            self.guesses |= self.lexicon.is_placeholder(symbol.name) and not (
                is_quantity(self.scope, symbol.term) or is_event(self.scope, symbol.term)
            )
            return self.raised(symbol.term, *symbol.exponents)
        if special := brackets.read_scripted(self, node):
            return special
        match node:
            case s.Number():
                return b.num(node.value, node.unit)
            case s.Scripted():
                return self.wrapped(self.atom(core(node)), node)
            case s.Postfix():
                return self._postfix(self.atom(node.base), node)
            case s.Bracket():
                return brackets.read_bracket(self, node)
            case s.Command():
                return self._command(node)
            case s.Accented():
                return b.call(f"\\{node.accent}{{#}}", self.term(node.base))
            case s.Matrix():
                return brackets.read_matrix(self, node)
            case s.Cases():
                return b.cases(*((self.term(v), self.condition(c) if c else b.ONE) for v, c in node.branches))
            case s.Word(text="infinity"):
                return b.INFINITY
            case s.Run() | s.Signed():
                return self.term(node)
            case s.Word(text="empty"):
                return b.sym(r"\emptyset")
            case s.Word(text="hole"):
                raise Unread(node.span, "a hole, which `derive docs` can fill", "hole")
            case s.Opaque():
                raise not_compared(node)
            case s.Word():
                raise Unread(node.span, "dots or a mark in the place of a value are not compared")
            case s.Unreadable():
                raise Unread(node.token, node.message, node.code)
        raise Unread(node.span, f"{_KINDS.get(type(node), 'this')} cannot stand as a value here")

    def _choose_notation(self, node: s.Node) -> Term | None:
        """`C_n^k`, with the two either way up when they are numbers."""
        if not (isinstance(node, s.Scripted) and is_letter(node.base, "C") and node.sub and node.sup):
            return None
        lower, upper = self.term(node.sub), self.term(node.sup)
        if lower.op == upper.op == "num" and max(lower.number, upper.number) > 2:
            return b.apply("binomial", *sorted((lower, upper), key=lambda term: -term.number))
        if is_letter(node.sub, "n", "N") and self.choose("binomial", upper.op != "num", confirms=True):
            return b.apply("binomial", lower, upper)
        return None

    def _command(self, node: s.Command) -> Term:
        if node.name == "frac" and (derivative := runs.read_derivative(self, node)):
            return derivative
        if node.name == "binom" and isinstance(node.arguments[1], s.Separated):
            template, terms = applications.slots(self, node.arguments[1])
            return b.call(rf"\binom{{#}}{{{template}}}", self.term(node.arguments[0]), *terms)
        parts = [self.term(argument) for argument in node.arguments]
        if node.name == "index":
            return parts[0]
        if node.name == "frac":
            return b.div(parts[0], parts[1])
        if node.name == "binom":
            return b.apply("binomial", *parts)
        if len(parts) == 1:
            return b.apply("sqrt", parts[0])
        return (
            b.apply("cbrt", parts[0]) if parts[1] is b.num(3) else b.power(parts[0], b.div(b.ONE, parts[1]))
        )

    def terms(self, items: list[s.Node]) -> Term:
        return self.term(run_of(items))

    def _postfix(self, term: Term, node: s.Postfix) -> Term:
        if node.operator == "%":
            return b.div(term, b.num(100), "%")
        if node.operator == "degrees":  # `180 - 30 = 150°` leaves the unit out of its working
            return b.mul(term, b.div(b.PI, b.num(180))) if self.choose("degree-sign", True) else term
        return b.apply("factorial", term) if node.operator == "!" else b.call("(#)!!", term)


_KINDS: dict[type, str] = {s.Separated: "a list", s.Related: "a relation", s.Operator: "an operator"}


def _in_base(node: s.Node) -> Term | None:
    """`101_2` is 5. A lone digit with a subscript is rather a vector of ones or zeros."""
    match node:
        case s.Scripted(base=s.Number(value=digits, unit=0), sub=s.Number(value=base, unit=0), sup=None):
            if digits > 9 and int(max(str(digits))) < base <= 36:
                return b.num(int(str(digits), int(base)))
    return None
