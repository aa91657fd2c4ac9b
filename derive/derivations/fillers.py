"""What a hole asks for, and the table of who answers. A new kind of hole is a new row."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from derive.derivations.forms import Forms
from derive.derivations.gradients import derivative_in, differentiate, is_argument
from derive.derivations.numbers import finish
from derive.derivations.optima import optimise
from derive.derivations.plain import simplify
from derive.derivations.solving import solved, solved_together
from derive.derivations.style import Style
from derive.derivations.surface import Stuck, definition, depends, is_quantity, is_shorthand, label, length
from derive.derivations.working import Line, Worked, Working
from derive.reading.definitions import is_value, meanings, reached
from derive.reading.resolution import Choices, Resolved, Unresolved
from derive.reading.resolve import resolve
from derive.reading.scope import Definition, Scope
from derive.terms import build as b
from derive.terms.printer import plain
from derive.terms.term import Term, TooDeep
from derive.terms.walk import contains, free_names, free_symbols, rewrite, subterms, unnamed
from derive.verify.decimals import figures
from derive.verify.findings import Holds
from derive.verify.numbers import is_closed
from derive.verify.optimum import OPTIMA
from derive.verify.steps import decide_step
from derive.verify.verdicts import Verdict

# Of the definitions that a hole does not use, so many of the latest may still be folded into its result.
MAX_OTHER_NAMES = 12
# The most equations that are solved together.
MAX_SYSTEM = 3


@dataclass(frozen=True)
class Question:
    """Written terms: the members of the chain before the hole, and the earlier equations, latest last."""

    scope: Scope
    members: tuple[Term, ...]
    equations: tuple[tuple[Term, Term], ...] = ()

    @property
    def asked(self) -> Term:
        return self.members[-1]

    @cached_property
    def choices(self) -> Choices:
        natural = contains(self.asked, "diff", "prime", "integral", "antiderivative", *OPTIMA)
        varied = self.asked.args[1:] if self.asked.op in OPTIMA else ()
        base = b.E if natural else self.scope.log_base or b.E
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
        subterms(rewrite(term, lambda part: label(part) if part in arguments else part))
    ):
        return term
    return rewrite(term, lambda part: definition(part) if part in arguments else part)


def _as_stated(term: Term, stated: Sequence[Term]) -> Term:
    """Inside `f(2)`, a name such as `z` has another value than in the text, so it is written out."""
    bodies = {
        label(name): definition(name)
        for name in filter(is_quantity, stated)
        if not any(part.shape for part in subterms(name))
    }
    if not any(part.op == "named" and label(part).op == "call" for part in subterms(term)):
        return term

    def rule(part: Term) -> Term:
        differs = is_quantity(part) and bodies.get(label(part), definition(part)) is not definition(part)
        return definition(part) if differs else part

    return rewrite(term, rule)


def _with_name(question: Question, term: Term) -> Term:
    """In `H = formula = ?` the working starts from `H`."""
    first = question.members[0]
    is_new = len(question.members) > 1 and first.op == "sym" and term.op != "named"
    return (
        b.named(b.sym(first.name, *first.args, shape=term.shape), term)
        if is_new and not depends(term, first)
        else term
    )


def _optimum(question: Question) -> Worked:
    forms, (term,) = question.posed(question.asked)
    return optimise(forms, unnamed(term))


def _derivative(question: Question) -> Worked:
    forms, (term,) = question.posed(question.asked)
    if term.op == "transpose" and term.args[0].op == "diff" and not question.scope.layout:
        # Where the text has no convention, a Jacobian has a row for each output.
        forms, (term,) = question.posed(question.asked, choices=replace(question.choices, layout="numerator"))
    term = rewrite(term, lambda t: b.named(t.args[0], t) if t.op == "transpose" and t.name == "layout" else t)
    working = Working(forms)
    result = differentiate(working, term)
    return replace(finish(working, result), graph=derivative_in(term))


def _plain(question: Question) -> Worked:
    forms, (term,) = question.posed(question.asked)
    term = rewrite(term, lambda part: optimise(forms, part).exact if part.op in OPTIMA else part)
    return simplify(forms, _with_name(question, term))


def _equations_for(question: Question) -> list[tuple[Term, Term, Definition | None]]:
    """The equations that hold the unknown, latest first. With none, a definition that holds it is one."""

    def holds_it(*sides: Term) -> bool:
        return any(part is question.asked for part, _ in reached(question.scope, Term("row", sides)))

    stated = [(left, right, None) for left, right in reversed(question.equations) if holds_it(left, right)]
    defined = [
        d for found in question.scope.definitions.values() for d in found if d.head is not question.asked
    ]
    latest = sorted(defined, key=lambda d: -d.order)
    return [*stated, *[(d.head, d.body, d) for d in latest if not d.parameters and holds_it(d.body)]]


def _is_unknown(question: Question) -> bool:
    defined = [found for found in meanings(question.scope, question.asked) if not found.solved]
    return question.asked.op == "sym" and not defined and bool(_equations_for(question))


def _unknown(question: Question) -> Worked:
    (left, right, source), *_ = _equations_for(question)
    # An equation that is being solved is not also assumed.
    others = tuple(c for c in question.scope.conditions if c.op != "eq" or c.args not in question.equations)
    question = replace(question, scope=replace(question.scope, conditions=others))
    choices = replace(question.choices, uses=lambda found: not found.solved and found is not source)
    forms, (left, right, unknown) = question.posed(left, right, question.asked, choices=choices)
    if unknown.op != "sym" or unknown.shape:
        raise Stuck("only an equation in a single number can be solved")
    if len(free_names(b.sub(left, right))) > 1 and (worked := _system(question, choices)):
        return worked
    working = Working(forms.without(lambda name: source is not None and label(name) is source.head))
    working.pose(left, right, "the equation")
    found = solved(working, unknown)
    if not found:
        raise Stuck(f"the equation has no solution for {plain(unknown)} in its domain")
    if len(found) == 1:
        return finish(working, found[0])
    last = working.lines[-1]
    either = Term("or", tuple(b.compare(unknown, "=", root) for root in found))
    premise = b.compare(last.left or left, "=", last.right)
    finding = decide_step(premise, either, forms.assumptions, both_ways=True, unknown=unknown)
    if not isinstance(finding, Holds):
        raise Stuck("the roots could not be confirmed")
    answer = Term("or", (found[0], *either.args[1:]))
    line = Line(
        unknown, "=", answer, "solve", Verdict.PROVED if finding.proved else Verdict.TESTED, arrow=True
    )
    return Worked((*working.lines, line), answer)


def _system(question: Question, choices: Choices) -> Worked | None:
    """The latest equations, if they have as many unknowns between them as they are many."""
    for count in range(2, min(len(question.equations), MAX_SYSTEM) + 1):
        written = [side for equation in question.equations[-count:] for side in equation]
        with suppress(Stuck):
            forms, (unknown, *sides) = question.posed(question.asked, *written, choices=choices)
            unknowns = sorted(free_symbols(*sides), key=lambda symbol: symbol is unknown)
            if len(unknowns) == count and unknown in unknowns and not any(u.shape for u in unknowns):
                working = Working(forms)
                equations = [(sides[k], sides[k + 1], "the equation") for k in range(0, len(sides), 2)]
                value = solved_together(working, equations, unknowns)[-1]
                if working.lines[-1].left is unknown:
                    return finish(working, value)
    return None


def _reaches(question: Question, *ops: str) -> bool:
    bodies = [found.body for _, found in reached(question.scope, question.asked) if found]
    return any(contains(term, *ops) for term in (question.asked, *bodies))


@dataclass(frozen=True)
class Filler:
    kind: str
    applies: Callable[[Question], bool]
    work: Callable[[Question], Worked]  # raises Stuck


# The first row that applies is used.
FILLERS = (
    Filler("optimum", lambda question: question.asked.op in OPTIMA, _optimum),
    Filler("unknown", _is_unknown, _unknown),
    Filler("derivative", lambda question: _reaches(question, "diff", "prime"), _derivative),
    Filler("simplification", lambda question: True, _plain),
)


def answer(question: Question) -> Worked:
    """Raises Stuck."""
    try:
        worked = next(row for row in FILLERS if row.applies(question)).work(question)
    except (TooDeep, RecursionError):
        raise Stuck("the definitions nest too deeply") from None
    if not worked.lines:
        raise Stuck("there is nothing to work out")
    return worked
