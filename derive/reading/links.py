"""A link: two sides, their sign, and all that may bear on whether it holds."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from derive.notation.code_signs import MODULO
from derive.reading.definitions import is_closed, is_same, is_value, is_zero, meanings, reached
from derive.reading.differentials import with_marks_read
from derive.reading.facts import Facts
from derive.reading.heads import is_entry_of_defined, is_name
from derive.reading.norms import rests_on_its_laws_alone
from derive.reading.resolve.idioms import implied_definitions
from derive.reading.resolve.matching import match
from derive.reading.scope import OPEN, Definition
from derive.reading.shorthands import customary_definitions
from derive.reading.sides import Side
from derive.reading.stance import NEUTRAL, Stance
from derive.reading.written.brackets import LIKE_NORM
from derive.reading.written.opaque import Parts, ranges_agree
from derive.terms import build as b
from derive.terms.fold import folded
from derive.terms.names import Name
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, rewrite, subterms

UNREAD = Term("const", name="unread")  # stands for a side that is missing or was not read
DEFINING = (":=", "=:", "←", "!=")
# By custom
IDENTITY = b.sym("I")
_IMAGINARY_UNITS = frozenset("ij")
_OF_MEASURES = frozenset({"E", "P", "Pr", "p", "q", "H", "N", "KL", "Var", "Cov", r"\pi"})
_OPERATORS = frozenset({"E", "Var", r"\Delta"})


@dataclass(frozen=True)
class Link:
    left: Term
    sign: str
    right: Term
    facts: Facts
    stance: Stance = NEUTRAL
    sides: tuple[Side, ...] = ()  # as written
    log_base: Term | None = None  # that of its chain's unit, as in "bits"
    varying: tuple[Term, ...] = ()  # under "∝"
    quantified: frozenset[str] = frozenset()  # the names after the "for all" or "for" of its sentence
    citations: frozenset[str] = frozenset()  # the labels and tags that its sentence refers to
    words: str = ""  # of its sentence, since the link before
    # Its chain
    opening: Term | None = None  # the first member, unless this link is the first
    earlier: Term | None = None  # the member before the left side
    later: Term | None = None  # the member after the right side
    after_given: bool = False
    after_fault: bool = False
    # The statements around it
    arrow: str = ""  # "⇒" or "⇔", if the verdict is wanted on the arrow that leads to this link
    premise: Term | None = None  # the condition before the arrow, or else the equation just before
    premise_line: int = 0
    premise_stands_alone: bool = False  # it is no case, and no one of several
    conclusion: Term | None = None  # this equation with its alternatives, as in "x = 2 or x = 3"
    proof_end: Link | None = None  # for a theorem's claim: the end of its proof, against its right side

    def __contains__(self, stance: Stance) -> bool:
        """Whether it has any of these."""
        return bool(stance & self.stance)

    @property
    def is_first(self) -> bool:
        return self.opening is None

    @property
    def is_for_all(self) -> bool:
        """Whether the text claims it for all values of its symbols."""
        own = {name for name in self.names if name not in self.facts.definitions and "(" not in name}
        return bool(self.quantified) and own <= self.quantified

    @property
    def may_be_equation(self) -> bool:
        """Whether a word such as "solve" or an arrow covers it. It does not cover the middle of a chain."""
        ends = not self.later and (is_closed(self.right) or Stance.IN_STEP in self)
        covered = not contains(self.left, "diff", "prime") or is_zero(self.right) if self.is_first else ends
        return covered and Stance.TO_SOLVE | Stance.MAYBE_TO_SOLVE | Stance.IN_STEP in self

    @property
    def is_unread(self) -> bool:
        return UNREAD in (self.left, self.right)

    @cached_property
    def both(self) -> Term:
        return Term("row", (self.left, self.right))

    @cached_property
    def is_plain_arithmetic(self) -> bool:
        return is_closed(self.both)

    @cached_property
    def is_numeric(self) -> bool:
        return is_closed(self.left) or is_closed(self.right)

    @cached_property
    def has_derivative(self) -> bool:
        return contains(self.both, "diff", "prime")

    @cached_property
    def names(self) -> frozenset[str]:
        """Of its symbols and functions, and of those in their definitions."""
        return frozenset(part.name for part, _ in reached(self.facts.sure, self.both))

    @cached_property
    def has_unrelated_sides(self) -> bool:
        """Whether each side has several letters that the other lacks, with or without their definitions.

        A vector and its entries share a letter, though not a name.
        """
        scope, sides = self.facts.sure, self.both.args
        written = ({symbol.name.letter for symbol in free_symbols(side)} for side in sides)
        meant = ({part.name.letter for part, _ in reached(scope, side)} for side in sides)
        return all(min(len(left - right), len(right - left)) > 1 for left, right in (written, meant))

    @property
    def may_be_spelt_out(self) -> bool:
        """Whether it may hold an expectation, a density or an extremum, or a model under a gradient."""
        if self.arrow or self.is_unread or self.sign not in ("=", "≤", "≥"):
            return False
        calls = [Name(name) for name in self.names if Name(name).brackets]
        marked = any(name.letter in _OF_MEASURES or "|" in name.brackets for name in calls)
        moves = self.has_derivative and any(Name(name).subscript for name in self.names)
        sums = bool(calls) and contains(self.both, "sum", "integral")
        extremes = contains(self.both, "maximum", "minimum") or (
            bool(calls) and b.INFINITY in subterms(self.both)
        )
        is_claim = (self.is_comparable or bool(operators(self.left))) and not self._moves_an_unnamed_law
        return is_claim and (marked or moves or sums or extremes)

    @property
    def _moves_an_unnamed_law(self) -> bool:
        """As `∇_θ E_θ[X]` does, with no `p_θ` beside it. That `E` may even be an energy."""
        moved = {part.args[1].name for part in subterms(self.both) if part.op == "diff"}
        calls = [part for part in subterms(self.both) if part.op == "call"] if moved else []
        marked = [call for call in calls if not moved.isdisjoint(call.name.subscript)]
        return bool(marked) and all(call.name.letter == "E" for call in marked)

    @property
    def holds_a_policy_fixed(self) -> bool:
        """Whether a derivative acts on the like of `Q^π(s, a)`, which is a constant as it is written."""
        bodies = (part.args[0] for part in subterms(self.both) if part.op == "diff" and self.has_derivative)
        calls = (part for part in subterms(*bodies) if part.op == "call")
        return any(
            r"\pi" in (*call.name.subscript, *(a.name for a in call.args[: call.name.indices]))
            for call in calls
        )

    @property
    def may_be_complex(self) -> bool:
        """Whether a free `i` or `j` indexes nothing and has no meaning, and so may be the imaginary unit."""
        scope = self.facts.sure
        indexed = [part for part in subterms(self.both) if part.op in ("sym", "entry")]
        indices = frozenset().union(*(free_names(index) for part in indexed for index in part.args))
        worked = (part for part in subterms(self.both) if part.op in ("mul", "div", "add", "neg", "pow"))
        operands = {arg.name for part in worked for arg in part.args[: 1 if part.op == "pow" else None]}
        operands |= {side.name for side in self.both.args if contains(self.both, "sqrt", "exp", "pow")}
        units = free_names(self.both) & _IMAGINARY_UNITS & operands
        loose = units - indices - scope.domains.keys() - scope.ranges.keys()
        return any(not any(map(self.facts.in_scope, meanings(scope, b.sym(name)))) for name in loose)

    @property
    def may_hold_an_operator(self) -> bool:
        """Whether a factor is a letter that is an operator by custom, as in `E_T y` with no brackets."""
        products = (part for part in subterms(self.both) if part.op == "mul")
        factors = (factor for product in products for factor in product.args[:-1] if factor.op == "sym")
        return any(
            Name(factor.name).letter in _OPERATORS and not meanings(self.facts.sure, factor)
            for factor in factors
        )

    # A name on the left

    @cached_property
    def head(self) -> Term | None:
        """The name that it may define. Later in a chain, only a term like `E[X]` in `μ = E[X] = 3`."""
        left, right, scope = self.left, self.right, self.facts.sure
        if (
            self.sign not in ("=", "≈")
            or self.arrow
            or not is_name(scope, left, right)
            or self._is_quantified(left)
        ):
            return None
        known = meanings(scope, left)
        if self.is_first:
            is_free = not any(self.facts.in_scope(found) or not is_value(found) for found in known)
            return left if self.sign == "=" or (is_closed(right) and is_free) else None
        same_function = left.op == right.op == "call" and left.name == right.name
        if same_function or left.op == "pow" or any(map(self.facts.in_scope, known)):
            return None
        return left if self.after_given or (operators(left) and is_closed(right)) else None

    def _is_quantified(self, name: Term) -> bool:
        """In "for all x, x = ..." the x is a variable, and cannot be defined."""
        if name.name in self.facts.sure.tends and name.name in free_names(self.right) and not name.args:
            return True
        return (
            name.name in self.quantified
            and not name.args
            and Stance.ASSERTED in self
            and Stance.NEW not in self
        )

    @cached_property
    def meanings(self) -> list[Definition]:
        """What its head means so far, the latest first."""
        known = meanings(self.facts.sure, self.head) if self.head else []
        lapsed = [d for d in known if (d.supposed or d.body.op == "sym") and not self.facts.in_scope(d)]
        return [found for found in known if not found.solved and found not in lapsed]

    @cached_property
    def repeats(self) -> list[Definition]:
        return [d for d in self.meanings if is_same(d.head, self.left) and is_same(d.body, self.right)]

    @property
    def is_update(self) -> bool:
        head, body = self.head, self.right
        return (
            head is not None
            and head in subterms(body)
            and (head.op != "sym" or head.name in free_names(body))
        )

    @cached_property
    def is_tied(self) -> bool:
        """Whether something other than a definition of its own may fix the head."""
        head, scope = self.left, self.facts.sure
        inner = head.args[0] if head.op == "pow" else head
        # A formula for a mass function, with no law to hold it to, can only define it.
        fixed = scope.laws or operators(self.right) or is_closed(self.right)
        return (
            any(fixed or found.kind != "mass" for _, found in operators(head))
            or is_entry_of_defined(scope, head)
            or self.is_term_of_a_recurrence
            or any(part is inner for part, _ in reached(scope, self.right))
        )

    @cached_property
    def is_term_of_a_recurrence(self) -> bool:
        """As `v_2` or `v_{t+2}` after `v_{t+1} = ...`. The first term to be given a number is its start."""
        known = self.facts.definitions.get(self.left.name, ()) if self.left.op == "sym" else ()
        covering = (found for found in known if found.parameters and self.facts.in_scope(found))
        is_started = any(is_value(found) and found.head is not self.left for found in known)
        may_start = is_closed(self.right) and not is_started
        return not may_start and any(match(found, self.left) is not None for found in covering)

    @property
    def is_fresh(self) -> bool:
        return self.head is not None and not self.meanings and not self.is_update

    @property
    def is_comparable(self) -> bool:
        """Whether its sides are worth comparing: only the equation before it can fix a fresh name."""
        return not (self.arrow or self.is_unread) and (not self.is_fresh or self.is_tied)

    @property
    def is_variant(self) -> bool:
        """Whether it may be giving its name a new meaning."""
        return bool(self.meanings) and not self.is_instance

    @property
    def is_instance(self) -> bool:
        """`f(0)` or `f(x + 1)` is an instance of a function's definition, and cannot replace it."""
        general = any(found.head is not self.left and found.parameters for found in self.meanings[:1])
        return general and any(argument.op != "sym" for argument in self.left.args)

    @property
    def brings_in_a_name(self) -> bool:
        """Whether its left side is a name that neither the premise nor the facts know."""
        known = self.premise is None or self.left.name in free_names(self.premise)
        return self.left.op in ("sym", "call") and not known and not meanings(self.facts.sure, self.left)

    @property
    def solves(self) -> bool:
        """Whether its left side is an unknown of the equation before it."""
        known = free_symbols(self.premise) if self.premise else ()
        return self.left in known and Stance.INTRODUCED not in self

    # Other ways to read it

    @property
    def doubts(self) -> dict[str, bool]:
        """Each choice that the reader made, and whether its other reading may confirm."""
        choices = dict.fromkeys(choice for side in self.sides[::-1] for choice in side.reader.doubts)
        if LIKE_NORM in choices and not rests_on_its_laws_alone(self.facts.sure, self.both):
            del choices[LIKE_NORM]
        return {
            choice: all(side.reader.doubts.get(choice, True) for side in self.sides) for choice in choices
        }

    def reread(self, flips: frozenset[str]) -> Link | None:
        left, right = (side.reread(flips) for side in self.sides)
        return self.between(left, right) if left and right else None

    @cached_property
    def with_parts_named(self) -> Link | None:
        """With a name for each part that has no meaning for us. None if its optima may range differently."""
        if self.arrow or not self.sides or any(side.is_unreadable for side in self.sides):
            return None
        if not ranges_agree(*(side.node for side in self.sides)):
            return None
        parts = Parts(lambda node: self.sides[1].reread(frozenset(), node) is not None)
        left, right = sides = tuple(side.with_parts_named(parts) for side in self.sides)
        if not (left.term and right.term):
            return None
        return replace(self.between(left.term, right.term), sides=sides, premise=None)

    def between(self, left: Term, right: Term) -> Link:
        left, right = _with_antiderivatives(*with_marks_read(self.facts.sure, left, right))
        return replace(self, left=left, right=right)

    def modulo(self, modulus: int) -> Link:
        """Between the remainders of its sides. A negative power is an inverse, which is not compared."""
        powers = (folded(part.args[1]) for part in subterms(self.both) if part.op == "pow")
        if self.is_unread or any(contains(power, "neg", "add") or power.number < 0 for power in powers):
            return replace(self, left=UNREAD, right=UNREAD, sides=())
        size = b.num(modulus)
        left, right = (
            b.apply("add", side, b.neg(b.mul(size, b.apply("floor", b.div(side, size)))), spelling=MODULO)
            for side in self.both.args
        )
        return replace(self, left=left, right=right, sides=())

    def alone(self, left: Term, right: Term, sign: str = "=") -> Link:
        """Other sides under the same facts, outside any chain."""
        return Link(left, sign, right, self.facts, self.stance, log_base=self.log_base).between(left, right)


def link_between(left: Side | None, sign: str, right: Side | None, facts: Facts) -> Link:
    """Its facts have gained the meanings that custom gives to its names."""
    sides = (left, right) if left and right else ()
    first, second = (side.term if side and side.term else UNREAD for side in (left, right))
    terms = _with_antiderivatives(*with_marks_read(facts.sure, first, second))
    if sign == ":=" and UNREAD not in terms and not any(is_name(facts.sure, term) for term in terms):
        # Between two expressions, ≡ claims an identity and ≐ a rounded value.
        sign = "≈" if all(map(is_closed, terms)) else "="
    if contains(Term("row", terms), "diff"):
        facts = facts.granting(replace(d, implied=True) for d in implied_definitions(facts.sure, terms))
    return Link(
        terms[0], sign, terms[1], facts.granting(customary_definitions(facts.sure, terms)), sides=sides
    )


def _with_antiderivatives(left: Term, right: Term) -> tuple[Term, Term]:
    """An integral with no limits is indefinite if its variable stays free, and else over everything."""
    if not contains(left, "integral") and not contains(right, "integral"):
        return left, right
    free = free_names(left) | free_names(right)

    def rule(part: Term) -> Term:
        indefinite = part.op == "integral" and part.args[2] is OPEN and part.args[1].name in free
        return b.antiderivative(*part.args[:2]) if indefinite and not operators(part) else part

    return rewrite(left, rule), rewrite(right, rule)


def varying_in(head: Term | None, right: Term) -> tuple[Term, ...]:
    """Under ∝, what stands before the bar of `p(θ|x)`, or else every symbol that the right side kept."""
    if head is None or not (head.op == "call" or head.op.startswith("probability.")):
        return free_symbols(right)
    slots = head.name[head.name.rfind("(") :].replace(";", "|").split("|")[0].count("#")
    skipped = head.name[: head.name.rfind("(")].count("#")
    return free_symbols(*head.args[skipped : skipped + slots]) or free_symbols(right)
