"""The table that makes every verdict. `derive.policy.judge` says how its stages are read.

Each rule has a document on whose last link it fires, and a like one on which it does not.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.engines.findings import Open
from derive.policy import doubts, evidence
from derive.policy.inquiry import Inquiry, Outcome
from derive.policy.verdicts import Verdict
from derive.reading.definitions import is_closed, is_value
from derive.reading.facts import Topic
from derive.reading.links import DEFINING
from derive.reading.stance import Stance
from derive.terms.walk import free_names

# A rule that applies may give its own message, or its own code too. Evidence gives the failure.
Answer = bool | str | Open | Outcome | None


@dataclass(frozen=True, eq=False)
class Rule:
    verdict: Verdict
    code: str
    why: str
    applies: Callable[[Inquiry], Answer]
    fires_on: str = ""
    silent_on: str = ""


def _given(code: str, why: str, applies: Callable[[Inquiry], Answer], *examples: str) -> Rule:
    return Rule(Verdict.GIVEN, code, why, applies, *examples)


def _unknown(code: str, why: str, applies: Callable[[Inquiry], Answer], *examples: str) -> Rule:
    return Rule(Verdict.UNKNOWN, code, why, applies, *examples)


def _evidence(why: str, applies: Callable[[Inquiry], Outcome | None], *examples: str) -> Rule:
    return Rule(Verdict.REFUTED, "", why, applies, *examples)


def _is(stance: Stance) -> Callable[[Inquiry], bool]:
    return lambda q: stance in q.link


def _assigns(q: Inquiry) -> bool:
    link = q.link
    recurs = link.left.op == "sym" and link.left.name in free_names(link.right)
    return not link.is_unread and (link.sign == "←" or (link.sign == ":=" and recurs))


# What its form alone settles
FORM = (
    _given("case", "a case or a condition", _is(Stance.CASE)),
    _given("assumption", "a domain, a range or an assumption", _is(Stance.DECLARED)),
    _given(
        "equation-to-solve",
        "an equation to solve, or a condition",
        lambda q: q.link.sign == "!=" and not q.link.arrow,
    ),
    _given("update", "an update rule", _assigns),
    _given("definition", "a definition", doubts.defines_the_unread),
    _given(
        "definition",
        "a definition",
        lambda q: q.link.sign in DEFINING and not (q.link.is_unread or q.link.arrow),
    ),
    _unknown(
        "unsupported",
        "the sides are equal in distribution, which is not compared",
        lambda q: q.link.sign == "=d",
    ),
    _given(
        "restated",
        "this repeats an earlier definition",
        lambda q: bool(q.link.repeats) and (q.link.repeats == q.link.meanings or is_closed(q.link.right)),
    ),
    _given("redefinition", "the name is given a new value here", doubts.is_new_value),
)

# Why a link that holds as we read it is still not confirmed
CAVEATS = (
    _unknown(
        "unclear-left-side",
        "words stand before this sign, and may be its left side",
        lambda q: doubts.may_start_in_words(q) and q.link.is_plain_arithmetic and q.link.sign not in "=≈",
    ),
    _unknown(
        "other-reading",
        "it holds only if its symbols are scalars; say what their shapes are",
        doubts.needs_scalars,
    ),
    _unknown(
        "other-arithmetic",
        "its symbols may be complex, and only real numbers are compared",
        doubts.needs_reals,
    ),
    _unknown("sides-meet", "the sides differ in general, but may be equal somewhere", doubts.may_meet),
)

# Why it is not refuted, whatever the evidence
BARS = (
    _given("denied", "the text says that this is false", _is(Stance.DENIED)),
    _given("redefinition", "the name is given a new meaning here", doubts.redefines_a_known_function),
    _unknown("in-code", "maths in code is confirmed where it holds, and is never refuted", _is(Stance.CODE)),
    _unknown("question", "the text asks whether this is true, or speaks of mistakes", _is(Stance.QUESTIONED)),
    _unknown(
        "other-arithmetic",
        "the text speaks of an arithmetic other than that of the reals",
        doubts.has_other_arithmetic,
    ),
    _unknown("up-to-a-constant", "the text says that it holds up to a constant", doubts.is_up_to_a_constant),
    _unknown(
        "unknown-command",
        "part of it, such as an undefined command, was read by a guess",
        lambda q: doubts.is_guessed(q) and q.link.is_plain_arithmetic,
    ),
    _unknown("unit-conversion", "the sides are in different units", doubts.units_differ),
    _unknown(
        "unclear-left-side",
        "words stand before this sign, and may be its left side",
        doubts.may_start_in_words,
    ),
    _unknown(
        "no-calculation", "two plain numbers or names, with nothing worked out", doubts.works_nothing_out
    ),
    _unknown("range", "this may be a range, such as pages 3-5, and no subtraction", doubts.may_be_range),
    _unknown(
        "other-reading",
        "the calculation goes on from this result, as on a calculator",
        doubts.is_running_total,
    ),
    _unknown(
        "follows-a-fault",
        "the member before it is the faulty one; the chain is right again here",
        doubts.undoes_a_fault,
    ),
)

# Why only direct evidence can refute it
DOUBTS = (
    _unknown(
        "other-arithmetic",
        "it may hold the imaginary unit, and only real numbers are compared",
        lambda q: q.link.may_be_complex,
    ),
    _unknown(
        "unread-condition",
        "it stands under a condition in words, which was not read; write it as a formula",
        doubts.has_unread_condition,
    ),
    _unknown(
        "unread-condition",
        "the text gives a symbol a property that was not read; write it as a formula",
        lambda q: Topic.RESTRICTED in q.remarks,
    ),
    _unknown(
        "approximation",
        "the text calls this an approximation",
        lambda q: Stance.APPROXIMATE in q.link and not q.link.is_plain_arithmetic,
    ),
    _unknown(
        "unknown-command", "part of it, such as an undefined command, was read by a guess", doubts.is_guessed
    ),
)

# What the link itself shows
DIRECT_EVIDENCE = (
    _evidence("it is worked arithmetic", evidence.worked_arithmetic),
    _evidence("one small edit makes it true", evidence.near_miss),
    _evidence("one transpose makes it true", evidence.lost_transpose),
    _evidence("its proof ends one small edit away", evidence.end_of_proof),
)

# What shows that its context was understood
CONTEXT_EVIDENCE = (
    _evidence("the shapes are declared", evidence.declared_shapes),
    _evidence("it works out a number from the values at hand", evidence.worked_values),
    _evidence("it is a step from the equation before it", evidence.wrong_step),
    _evidence("the members on either side of it are equal", evidence.equal_neighbours),
    _evidence("the stated laws or the objective fix both sides", evidence.stated_laws),
    _evidence("the text claims it for all values", evidence.claimed_for_all),
    _evidence(
        "it works out a derivative, integral or limit whose symbols are all defined", evidence.worked_calculus
    ),
    _evidence("both sides speak of the same symbols, and nothing ties them", evidence.same_symbols),
)
DOUBLED_SIGN = _evidence("one small edit makes it readable and true", evidence.doubled_sign)

# What stops a refutation that has its evidence
OBJECTIONS = (
    _unknown("other-reading", "", doubts.other_reading),
    _unknown("unstated-domain", "", doubts.unstated_domain),
    _unknown("unstated-property", "", doubts.unstated_property),
)

# What an undecided link is, if the text supplies it
SUPPLIED = (
    _unknown("loses-solution", "", doubts.drops_a_solution),
    _given(
        "equation-in-step", "an equation in a chain of steps; the arrow is what is checked", doubts.is_in_step
    ),
    _given(
        "definition",
        "the arrow leads to a definition",
        lambda q: q.link.arrow == "⇒" and q.link.brings_in_a_name,
    ),
    _given("definition", "a definition", lambda q: Stance.NAMED in q.link and doubts.may_start_in_words(q)),
    _given("update", "an update rule, or an equation to solve", lambda q: q.link.is_update),
    _given("restated", "this repeats an earlier definition", lambda q: bool(q.link.repeats)),
    _given("definition", "a definition", doubts.is_plain_definition),
    _given("redefinition", "the name is given a new meaning here", doubts.is_new_meaning),
    _given("equation-to-solve", "an equation to solve, or a condition", doubts.is_to_solve),
    _given("assumption", "an assumption", doubts.is_assumption),
    _given("value", "a value for a quantity whose inputs are not all given", doubts.supplies_a_value),
    _given("definition", "a definition", doubts.defines_through_a_function),
)

# Or else, why it stays open. The last always applies.
OPEN = (
    _unknown("", "", doubts.open_finding),
    _unknown(
        "step-unclear",
        "it does not follow from the equation before it alone; it may rest on a fact that was not read",
        lambda q: bool(q.link.arrow),
    ),
    _unknown("undefined-quantity", "", doubts.undefined_quantity),
    _unknown(
        "earlier-value",
        "it fails under a definition from another section or example, which may no longer apply",
        lambda q: not all(map(q.link.facts.in_scope, q.used)),
    ),
    _unknown(
        "doubtful-value",
        "it fails at a value that is itself in doubt",
        lambda q: any(d.doubtful and is_value(d) for d in q.used),
    ),
    _unknown("unbound-index", "", doubts.unbound_index),
    _unknown("unrelated-symbols", "", doubts.unrelated_symbols),
    _unknown(
        "redefined-or-wrong",
        "it differs from the name's definition; say 'let' or 'now' if it is a new one",
        lambda q: bool(q.link.meanings) and not q.link.is_instance,
    ),
    _unknown(
        "not-an-identity",
        "it does not hold for all values; say what it assumes, or that it is to be solved",
        lambda q: True,
    ),
)
UNREAD = _unknown("", "", doubts.unread)
