"""A name on the left of a sign: is it being defined, updated, restated, or claimed to equal something?"""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.checker.walk.memory import Memory
from derive.reading.definitions import (
    CONSTANTS,
    forget,
    is_closed,
    is_opaque,
    is_same,
    is_value,
    meanings,
    reached,
)
from derive.reading.prose import cues
from derive.reading.prose.sentences import Statement
from derive.reading.readings import Link, Reading
from derive.reading.resolution import Unresolved
from derive.reading.resolve import names, resolve
from derive.reading.scope import Definition
from derive.terms.build import sym
from derive.terms.chance import operators
from derive.terms.domains import POSITIVE, REAL
from derive.terms.fold import folded
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, subterms
from derive.verify.evidence import Setting
from derive.verify.judge import Judgement, Outcome, examine, given, judge, judge_definition, unknown
from derive.verify.numbers import is_closed as has_value
from derive.verify.verdicts import Verdict

DEFINITION = given("definition", "a definition")
UPDATE = given("update", "an update rule, or an equation to solve")
REDEFINITION = given("redefinition", "the name is given a new meaning here")
RESTATED = given("restated", "this repeats an earlier definition")
_MAYBE_NEW = unknown(
    "redefined-or-wrong", "it differs from the name's definition; say 'let' or 'now' if it is a new one"
)
_VARIANTS = ("function", "term")  # an added activation or penalty is how a model grows
MAX_PLAIN_LEAD = 8  # more words than this before a formula may be introducing something new
_NEAR_CONSTANT = {"e": (2.5, 3), r"\pi": (3, 3.3)}


@dataclass(frozen=True)
class Naming:
    """The verdict on the link, and what becomes of the name."""

    judgement: Judgement
    defines: bool = False
    doubtful: bool = False
    solved: bool = False


def is_name(memory: Memory, term: Term, right: Term | None) -> bool:
    """A symbol, `f(x)`, `P(A|B)`, or the square of an undefined symbol, as in `R² = ...`."""
    if term.op == "sym":
        return not (
            right
            and term.name in CONSTANTS
            and term.name not in memory.scope.definitions
            and _is_value_of(term, right)
        )
    if term.op == "pow" and term.args[1].number == 2 and term.args[0].op == "sym" and right:
        base = term.args[0]
        usual = any(letter in base.name for letter in ("sigma", "chi", "tau", "s", "S", "R", "r"))
        return usual and not meanings(memory.scope, base) and base.name not in free_names(right)
    return is_opaque(term)


def _is_value_of(constant: Term, right: Term) -> bool:
    low, high = _NEAR_CONSTANT[constant.name]
    number = folded(right)
    return low < number.number < high if number.op == "num" else free_names(right) <= CONSTANTS


def naming(link: Link, statement: Statement, setting: Setting) -> Naming:
    head, body = link.left, link.right
    live = [found for found in meanings(link.scope, head) if not found.solved]
    if head in subterms(body) and head.name in free_names(body) | {
        part.name for part in subterms(body) if is_opaque(part)
    }:
        return Naming(_update(link, setting))
    same = [found for found in live if is_same(found.head, head) and is_same(found.body, body)]
    if same:
        link = replace(link, scope=forget(link.scope, same), equations=())
        live = [found for found in live if found not in same]
        if not live or is_closed(body):
            return Naming(RESTATED, defines=True)
    quantified = (
        setting.asserted
        and not head.args
        and link.scope.domains.get(head.name) in (REAL, POSITIVE)
        and head.name.islower()
    )
    if (
        not live
        and quantified
        and not cues.has("define", statement.before)
        and cues.starts_with("always", statement.before)
    ):
        return Naming(judge(link, examine(link), setting))
    if not live:
        return _first_meaning(link, statement, setting)
    if is_closed(body) and (is_value(live[0]) and live[0].head is head) and not _is_exact_form(live[0], body):
        return Naming(REDEFINITION, defines=True)
    outcome = examine(link)
    if outcome.holds:
        return Naming(judge(link, outcome, setting))
    if same:
        return Naming(RESTATED, defines=True)
    return _second_meaning(link, live[0], outcome, statement, setting)


def _is_exact_form(earlier: Definition, body: Term) -> bool:
    """Whether a number may be the worked-out value of the arithmetic that the name already has."""
    return folded(earlier.body).op != "num" or (earlier.body.op != "num" and body.op == "num")


def _update(link: Link, setting: Setting) -> Judgement:
    if contains(link.right, "diff") and not setting.asserted:
        return UPDATE
    outcome = examine(link, first_only=not setting.asserted)
    in_general = not setting.bare or free_names(link.right) == {link.left.name}
    claimed = setting.asserted and in_general and link.left.op == "sym" and not setting.excuse
    return judge(link, outcome, setting) if outcome.holds or claimed else UPDATE


def _first_meaning(link: Link, statement: Statement, setting: Setting) -> Naming:
    """A name with no definition may still be fixed by what the right side is made of."""
    head = link.left
    inner = head.args[0] if head.op == "pow" else head
    random = bool(operators(head)) and bool(link.scope.laws or operators(link.right) or is_closed(link.right))
    owned = (
        any(
            meanings(link.scope, sym(name, *whole.args))
            for whole, _ in names.owners(head)
            for name in _spellings(whole.name)
        )
        if head.op == "sym" and any(index.op == "sym" for index in head.args)
        else False
    )
    tied = random or owned or any(part is inner for part, _ in reached(link.scope, link.right))
    if tied and not cues.ends_with("define", statement.lead):
        outcome = examine(replace(link, equations=()))
        judgement = judge(link, outcome, replace(setting, asserted=False, bare=False))
        if judgement.verdict.confirms or judgement.verdict is Verdict.REFUTED:
            return Naming(judgement, defines=judgement.verdict.confirms and is_closed(link.right))
        if not random and not owned:
            return Naming(DEFINITION, defines=True, solved=True)
    if setting.denied:
        return Naming(given("denied", "the text says that this is false"))
    return Naming(_clash(link, setting) or DEFINITION, defines=True)


def _spellings(name: str) -> tuple[str, ...]:
    return name, names.twin(name), names.capital(name)


def _clash(link: Link, setting: Setting) -> Judgement | None:
    declared = link.scope.declarations
    if not any(symbol.name in declared for symbol in free_symbols(link.left, link.right)):
        return None
    stated = link.left.name in declared and any(found.sizes for found in declared[link.left.name])
    resolved = resolve(link.scope, (link.left, link.right) if stated else (link.right,))
    return judge_definition(link, resolved, setting) if isinstance(resolved, Unresolved) else None


def _second_meaning(
    link: Link, live: Definition, outcome: Outcome, statement: Statement, setting: Setting
) -> Naming:
    """The link does not hold under the name's definition: is it a slip, or a new meaning?"""
    reading, special = outcome.reading, live.head is not link.left and bool(live.parameters)
    instance = special and not all(arg.op == "sym" for arg in link.left.args)
    if setting.denied or (setting.blocked and not is_closed(link.right)):
        return Naming(judge(link, outcome, setting))
    if (
        not instance
        and (cues.has("define", statement.lead) or live.section < link.scope.section)
        and not (setting.derived and not cues.has("define", statement.lead))
    ):
        return Naming(REDEFINITION, defines=True)
    if is_closed(link.right):
        worked = reading and has_value(reading.claim.left) and not live.shown and not is_value(live)
        if not worked or not _has_its_numbers(reading):
            lone = link.right.op == "num" or (link.right.op == "neg" and link.right.args[0].op == "num")
            value = given("value", "a value for a quantity whose inputs are not all given")
            return Naming(
                REDEFINITION if is_value(live) else value, defines=True, solved=lone and not is_value(live)
            )
    elif is_value(live):
        return Naming(REDEFINITION, defines=True)
    judgement = judge(link, outcome, setting)
    if judgement.verdict.refutes and (instance or _goes_on_from_it(judgement, statement)):
        return Naming(judgement)
    if judgement.verdict.refutes:
        return Naming(_MAYBE_NEW, defines=True, doubtful=True)
    if judgement.code == "unrelated-symbols" and not (setting.derived or setting.leans or instance):
        return Naming(REDEFINITION, defines=True, doubtful=True)
    return Naming(judgement, defines=True, doubtful=True, solved=bool(setting.excuse))


def _goes_on_from_it(judgement: Judgement, statement: Statement) -> bool:
    """A sentence that introduces a variant of a formula is a near miss too, though hardly ever by a sign."""
    repair = judgement.repairs[0] if judgement.repairs else None
    if (repair and repair.kind == "sign") or cues.has("always", statement.before):
        return True
    grown = repair and len(list(subterms(repair.new))) < len(list(subterms(repair.old)))
    if repair and grown and repair.kind in _VARIANTS:
        return repair.kind == "term" and cues.has("derive", statement.lead.split(",")[-1])
    return len(statement.lead.split()) <= MAX_PLAIN_LEAD or cues.has("derive", statement.before)


def _has_its_numbers(reading: Reading | None) -> bool:
    return reading is not None and not any(
        found.doubtful for found in reading.resolved.used if is_value(found)
    )


def is_function_of_new_name(link: Link) -> bool:
    """Whether the left side is like `logit(p)`, for a `p` that has no meaning yet."""
    inner = link.left.args[0] if link.left.op in ("ln", "log", "logit") else None
    if inner is None or inner.op not in ("sym", "call"):
        return False
    return not meanings(link.scope, inner) and inner.name not in free_names(link.right)
