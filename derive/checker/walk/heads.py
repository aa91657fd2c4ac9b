"""A name on the left of a sign: is it being defined, updated, restated, or claimed to equal something?"""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.checker.walk.memory import Memory
from derive.engines.decimals import figure
from derive.engines.numbers import is_closed as has_value
from derive.policy.evidence import Setting
from derive.policy.judge import Judgement, Outcome, examine, given, judge, judge_definition, unknown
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
from derive.terms.domains import POSITIVE, REAL
from derive.terms.fold import folded
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, subterms

DEFINITION = given("definition", "a definition")
UPDATE = given("update", "an update rule, or an equation to solve")
REDEFINITION = given("redefinition", "the name is given a new meaning here")
RESTATED = given("restated", "this repeats an earlier definition")
_VALUE = given("value", "a value for a quantity whose inputs are not all given")
_MAYBE_NEW = unknown(
    "redefined-or-wrong", "it differs from the name's definition; say 'let' or 'now' if it is a new one"
)
_VARIANTS = ("function", "term")  # an added activation or penalty is how a model grows
MAX_PLAIN_LEAD = 4  # more words than this before a formula may be introducing something new
_NAMED_BY_SQUARE = (r"\sigma", r"\chi", r"\tau", "s", "S", "R", "r")
_SIGMOID = r"\sigma(#)"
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
    undefined = term.name not in memory.scope.definitions
    if term.op == "sym":
        return not (right and undefined and term.name in CONSTANTS and _is_value_of(term, right))
    if term.op == "pow" and right:
        base, exponent = term.args
        squared = exponent.number == 2 and base.op == "sym" and names.letter(base.name) in _NAMED_BY_SQUARE
        return squared and not meanings(memory.scope, base) and base not in free_symbols(right)
    if term.name.startswith("(#)"):  # an operation that we do not know, as in `(x)_+`
        return False
    return is_opaque(term) and not (term.name == _SIGMOID and undefined and term.args[0].op != "sym")


def _is_value_of(constant: Term, right: Term) -> bool:
    low, high = _NEAR_CONSTANT[constant.name]
    number = folded(right)
    return low < number.number < high if number.op == "num" else free_names(right) <= CONSTANTS


def naming(link: Link, statement: Statement, setting: Setting) -> Naming:
    head, body = link.left, link.right
    if head in subterms(body) and (head.op != "sym" or head.name in free_names(body)):
        return Naming(_update(link, setting))
    live = [found for found in meanings(link.scope, head) if not found.solved]
    same = [found for found in live if is_same(found.head, head) and is_same(found.body, body)]
    if same:
        link = replace(link, scope=forget(link.scope, same), equations=())
        live = [found for found in live if found not in same]
    if same and (not live or is_closed(body)):
        return Naming(RESTATED, defines=True)
    if not live and _is_quantified(link, statement):
        return Naming(judge(link, examine(link), setting))
    if not live:
        return _first_meaning(link, statement, setting)
    if is_closed(body) and is_value(live[0]) and live[0].head is head and not _is_exact_form(live[0], body):
        return Naming(REDEFINITION, defines=True)
    outcome = examine(link)
    if outcome.holds:
        return Naming(judge(link, outcome, setting))
    return (
        Naming(RESTATED, defines=True)
        if same
        else _second_meaning(link, live[0], outcome, statement, setting)
    )


def _is_quantified(link: Link, statement: Statement) -> bool:
    """In "for all real x, x = ..." the x is a variable, and cannot be defined."""
    head, before = link.left, statement.before
    ranges = not head.args and head.name.islower() and link.scope.domains.get(head.name) in (REAL, POSITIVE)
    return ranges and cues.starts_with("always", before) and not cues.has("define", before)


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
    # A formula for a mass function, with no law to hold it to, can only define it.
    fixed = link.scope.laws or operators(link.right) or is_closed(link.right)
    random = any(fixed or found.kind != "mass" for _, found in operators(head))
    owned = _is_entry_of_defined(link)
    tied = random or owned or any(part is inner for part, _ in reached(link.scope, link.right))
    if tied and not cues.ends_with("define", statement.lead):
        outcome = examine(replace(link, equations=()))
        excuse = (DEFINITION.code, DEFINITION.message) if _may_define_function(link) else setting.excuse
        judgement = judge(link, outcome, replace(setting, excuse=excuse, asserted=False, bare=False))
        claimed = random or owned or setting.derived or _is_inverse_with_a_slip(link, judgement)
        if judgement.verdict.confirms or (judgement.verdict.refutes and claimed):
            return Naming(judgement, defines=judgement.verdict.confirms and is_closed(link.right))
        if not random and not owned:
            return Naming(DEFINITION, defines=True, solved=True)
    if setting.denied:
        return Naming(given("denied", "the text says that this is false"))
    return Naming(_clash(link, setting) or DEFINITION, defines=True)


def _is_inverse_with_a_slip(link: Link, judgement: Judgement) -> bool:
    return any(repair.small for repair in judgement.repairs) and not may_join_a_system(link)


def may_join_a_system(link: Link) -> bool:
    """After `a = b + 1`, a short `b = 2a` is likelier the second equation of a system than an inverse."""
    return not any(part.args for part in link.right.args)


def _may_define_function(link: Link) -> bool:
    """`E(d) = 1/(1 + d)` names a function: an expectation would not depend on what it averages over."""
    head = link.left
    if head.op != "call" or head.name != "E(#)" or len(head.args) != 1 or operators(link.right):
        return False
    return head.args[0] in free_symbols(link.right) and not names.is_capital(head.args[0].name)


def _is_entry_of_defined(link: Link) -> bool:
    head = link.left
    if head.op != "sym" or not any(index.op == "sym" for index in head.args):
        return False
    wholes = [whole for whole, _ in names.owners(head)]
    spellings = (sym(spell(w.name), *w.args) for w in wholes for spell in (str, names.twin, names.capital))
    return any(meanings(link.scope, whole) for whole in spellings)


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
    # `f(0)` or `f(x + 1)` is an instance of a function's definition, and cannot replace it.
    instance = (
        live.head is not link.left and bool(live.parameters) and any(a.op != "sym" for a in link.left.args)
    )
    if setting.denied or (setting.blocked and not is_closed(link.right)):
        return Naming(judge(link, outcome, setting))
    afresh = cues.has("define", statement.lead) or (live.section < link.scope.section and not setting.derived)
    if (afresh and (not instance or link.is_far(live.line))) or is_value(live):
        return Naming(REDEFINITION, defines=True)
    if live.doubtful and statement.is_conditional and not (instance or setting.derived):
        return Naming(REDEFINITION, defines=True, doubtful=True)  # the next branch of a definition by cases
    if is_closed(link.right) and (live.shown or not _has_its_numbers(outcome.reading)):
        return Naming(_VALUE, defines=True, solved=figure(link.right) is not None)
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
    if cues.ends_with("explain", statement.lead):
        return False
    if cues.has("derive", statement.before):
        return True
    if repair and repair.small:
        return len(statement.lead.split()) <= MAX_PLAIN_LEAD
    return not any(map(str.isalpha, statement.before))


def _has_its_numbers(reading: Reading | None) -> bool:
    if reading is None or not has_value(reading.claim.left):
        return False
    return not any(found.doubtful and is_value(found) for found in reading.resolved.used)


def is_function_of_new_name(link: Link) -> bool:
    """Whether the left side is like `logit(p)`, for a `p` that has no meaning yet."""
    inner = link.left.args[0] if link.left.op in ("ln", "log", "logit") else None
    if inner is None or inner.op not in ("sym", "call"):
        return False
    return not meanings(link.scope, inner) and inner.name not in free_names(link.right)
