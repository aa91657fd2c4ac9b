"""What a hole asks, and its terms with the definitions of the text put in."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from derive.derivations.forms import Forms
from derive.derivations.gradients import is_argument
from derive.derivations.style import Style
from derive.derivations.surface import Stuck, definition, is_quantity, is_shorthand, length
from derive.evaluate.numbers import is_closed
from derive.kernel.objectives import OPTIMA
from derive.reading.definitions import is_value
from derive.reading.prose import cues
from derive.reading.resolution import Choices, Resolved, Unresolved
from derive.reading.resolve import resolve
from derive.reading.scope import Scope
from derive.reading.statistics.context import Context
from derive.terms import build as b
from derive.terms.decimals import figures
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import contains, label_of, rewrite, subterms

# Of the definitions that a hole does not use, so many of the latest may still be folded into its result.
MAX_OTHER_NAMES = 12
UNITS = {b.TWO: "bits", b.E: "nats", b.num(10): "hartleys"}


@dataclass(frozen=True)
class Question:
    """Written terms: the members of the chain before the hole, and the earlier equations, latest last."""

    scope: Scope
    members: tuple[Term, ...]
    equations: tuple[tuple[Term, Term], ...] = ()
    context: Context | None = None  # the facts and words around the hole
    is_estimate: bool = False  # the caller says that the objective is a likelihood
    sign: str = "="
    words: tuple[str, ...] = ()  # the paragraphs of its section before it, the nearest first

    def says(self, *topics: str) -> str | None:
        """Of these topics, the one that was spoken of last."""
        for text in self.words:
            said = [(cue.end(), topic) for topic in topics for cue in cues.find(f"statistics.{topic}", text)]
            if said:
                return max(said, key=lambda pair: pair[0])[1]
        return None

    @property
    def asked(self) -> Term:
        return self.members[-1]

    @cached_property
    def choices(self) -> Choices:
        natural = contains(self.asked, "diff", "prime", "integral", "antiderivative", *OPTIMA)
        varied = self.asked.args[1:] if self.asked.op in OPTIMA else ()
        base = self.scope.log_base or b.E
        choices = Choices(
            lambda d: not d.solved and d.head not in varied, base, self.scope.layout or "denominator"
        )
        with_roots = replace(choices, uses=lambda found: True)
        if not natural and any(d.solved for found in self.scope.definitions.values() for d in found):
            outcome = resolve(self.scope, [self.asked], with_roots)
            if isinstance(outcome, Resolved) and is_closed(*outcome.terms):
                return with_roots
        return choices

    def read(self, *terms: Term, choices: Choices | None = None) -> Resolved:
        outcome = resolve(self.scope, terms, choices or self.choices, same_shape=False)
        if isinstance(outcome, Unresolved):
            raise Stuck(outcome.message)
        return outcome

    def posed(self, *written: Term, choices: Choices | None = None) -> tuple[Forms, list[Term]]:
        """The typed terms, and the algebra that goes with them."""
        resolved = self.read(*written, choices=choices)
        if resolved.unlinked and "one_sample" in resolved.open_choices:
            resolved = self.read(*written, choices=replace(choices or self.choices, one_sample=True))
        if resolved.unlinked:
            raise Stuck(f"nothing says how {plain(resolved.unlinked[0])} depends on the variable")
        others = self._other_names(choices or self.choices)
        terms = [_as_stated(_with_own_arguments(term), others) for term in resolved.terms]
        inside = [part for part in subterms(*terms) if _is_name(part)]
        names = sorted(dict.fromkeys([*inside, *others]), key=lambda name: (name.depth, length(name)))
        natural = (choices or self.choices).log_base is b.E
        return Forms(resolved.assumptions, Style.of(terms, natural), names), terms

    def _other_names(self, choices: Choices) -> list[Term]:
        latest = {d.head: d for found in self.scope.definitions.values() for d in reversed(found)}
        stated = [d for d in latest.values() if d.head.op in ("sym", "call")]
        usable = [d for d in stated if not d.solved and not is_value(d) and d.head not in self.members]
        found: list[Term] = []
        for one in sorted(usable, key=lambda d: -d.order)[:MAX_OTHER_NAMES]:
            with suppress(Stuck):
                (name,) = self.read(one.head, choices=choices).terms
                found += filter(_is_name, (name, *filter(is_shorthand, subterms(name))))
        return found


def _is_name(term: Term) -> bool:
    if term.op == "named":
        return not is_argument(term) and not contains(term, "diff", *OPTIMA) and not figures(definition(term))
    return term.op == "sigmoid"


def _with_own_arguments(term: Term) -> Term:
    """The gradient of `f(x, y)` at `(x, y)` is taken by `x` and `y` themselves."""
    arguments = [part for part in subterms(term) if is_argument(part)]
    values = {definition(part) for part in arguments}
    if not arguments or len(values) < len(arguments) or any(value.op != "sym" for value in values):
        return term
    if not values.isdisjoint(
        subterms(rewrite(term, lambda part: label_of(part) if part in arguments else part))
    ):
        return term
    return rewrite(term, lambda part: definition(part) if part in arguments else part)


def _as_stated(term: Term, stated: Sequence[Term]) -> Term:
    """Inside `f(2)`, a name such as `z` has another value than in the text, so it is written out."""
    bodies = {
        label_of(name): definition(name)
        for name in filter(is_quantity, stated)
        if not any(part.shape for part in subterms(name))
    }
    if not any(part.op == "named" and label_of(part).op == "call" for part in subterms(term)):
        return term

    def rule(part: Term) -> Term:
        differs = is_quantity(part) and bodies.get(label_of(part), definition(part)) is not definition(part)
        return definition(part) if differs else part

    return rewrite(term, rule)
