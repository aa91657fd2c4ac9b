"""What a judged link adds to the facts. Only a confirmed or given line becomes a sure fact."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.engines.conventions import needed_rows
from derive.engines.decide import holds_numerically
from derive.evaluate.numbers import entries
from derive.evaluate.numbers import is_closed as has_value
from derive.policy.judge import Judgement, spare_work
from derive.policy.verdicts import Verdict
from derive.reading import declarations
from derive.reading.definitions import CONSTANTS, is_closed, is_value, is_zero, meanings
from derive.reading.facts import Convention, Equation, Extent, Facts, Law, Remark, Said, Setting, Topic
from derive.reading.heads import definition_of, is_a_log_density, is_name
from derive.reading.links import DEFINING, Link
from derive.reading.readings import BASES, Reading, Readings
from derive.reading.scope import OPEN, Definition
from derive.reading.shorthands import differentiated_name
from derive.reading.stance import Stance
from derive.reading.statistics.claims import borne_out_by
from derive.reading.written.builtins import own_version
from derive.terms import build as b
from derive.terms.decimals import figure
from derive.terms.probability import law, operator_of, operators
from derive.terms.term import Term
from derive.terms.walk import rewrite, subterms

Judged = tuple[Link, Judgement]
_NEW_MEANINGS = ("definition", "redefinition", "restated")
_CONSTRAINTS = ("equation-to-solve", "equation-in-step", "update")


def after_link(facts: Facts, link: Link, judgement: Judgement, line: int) -> Facts:
    if judgement.as_written and judgement.verdict.confirms:
        facts = facts.plus(borne_out_by(link), line)
    judgement = judgement.as_definition if link.head else judgement
    if Stance.GOAL in link and not link.head and not judgement.verdict.confirms:
        return facts  # its proof must not rest on it
    if link.is_unread:
        # A name that was given something we cannot read no longer has its old value.
        named = link.is_first and link.left.op in ("sym", "call") and judgement.code != "hole"
        return facts.without(filter(is_value, _values_of(facts, link.left))) if named else facts
    if judgement.code == "update":
        facts = facts.without(d for d in meanings(facts.sure, link.left) if is_value(d) or d.solved)
    if judgement.verdict.confirms and judgement.reading:
        facts = facts.borne_out(judgement.reading.resolved.used)
    granted = (group[0] for group in link.facts.definitions.values()) if link.has_derivative else ()
    facts = facts.granting(d for d in granted if d.implied and not meanings(facts.sure, d.head))
    sayings = (*_conventions(link, judgement), *_meaning(link, judgement), *_equation(link, judgement, line))
    if (
        judgement.verdict is Verdict.UNKNOWN and judgement.code != "over-limit"
    ) or judgement.code in _CONSTRAINTS:
        loose = {part.name for part in subterms(link.both) if part.op in ("sym", "call")}
        sayings += tuple(Said(Remark(name, Topic.UNDECIDED)) for name in sorted(loose))
    if link.left.name in CONSTANTS and figure(link.right) and judgement.verdict.confirms:
        sayings += (Said(Remark(link.left.name, Topic.ROUNDED)),)
    return facts.plus(sayings, line)


def _values_of(facts: Facts, name: Term) -> Iterator[Definition]:
    """Its own, and those such as `P(B)` that were worked out for what it stood for."""
    yield from meanings(facts.sure, name)
    calls = (found for group in facts.definitions.values() for found in group if operator_of(found.head))
    yield from (found for found in calls if name in subterms(*found.head.args))


def states_an_equation(link: Link, judgement: Judgement) -> bool:
    """Whether the next line may be a step from it."""
    if link.sign != "=" or link.is_unread or (judgement.verdict.confirms and judgement.code != "follows"):
        return False
    defines = judgement.code in _NEW_MEANINGS and link.head and link.head.op != "pow"
    return judgement.code != "follows-a-fault" and (not defines or _is_root(link))


def _is_root(link: Link) -> bool:
    """Whether it solves an equation for its name, as against defining that."""
    in_step = Stance.CONCLUDED in link or (Stance.IN_STEP in link and is_closed(link.right))
    return (
        link.solves
        or in_step
        or Stance.ALTERNATIVE in link
        or (link.is_fresh and link.is_tied and not operators(link.left))
    )


def _meaning(link: Link, judgement: Judgement) -> Iterator[Said]:
    verdict, code, scope = judgement.verdict, judgement.code, link.facts.sure
    head, body = link.head, link.right
    if link.sign in DEFINING and code == "definition":
        turned = link.sign == "=:" or not is_name(scope, link.left)
        head, body = (link.right, link.left) if turned else (link.left, link.right)
        head = head if is_name(scope, head) else None
    if (
        (verdict is Verdict.GIVEN or verdict.confirms)
        and link.sign == "="
        and is_a_log_density(scope, link.left, body)
    ):
        yield Said(definition_of(scope, link.left.args[0], b.apply("exp", body)))
        yield Said(Setting("logged", link.left.args[0]))
    if code == "redefinition" and not head:
        head = own_version(link.left)
    if head is None or link.is_update or verdict.refutes or (link.is_instance and code not in _NEW_MEANINGS):
        return
    if body.op == "diff" and body.args[1] is differentiated_name(head):
        yield Said(Convention("loss", body.args[0]), Extent.DOCUMENT)
        return
    if verdict.confirms and not (link.is_fresh and (code == "follows" or is_closed(body))):
        return
    solved = _is_root(link) and not link.meanings if code != "value" else figure(body) is not None
    solved = (
        solved
        or Stance.ALTERNATIVE in link
        or code == "equation-to-solve"
        or (code == "equation-in-step" and not link.is_fresh)
    )
    misread = any(side.rivals or side.reader.guesses for side in link.sides[1:]) or "base-two" in link.doubts
    replaces = (
        code == "redefinition"
        and Stance.NEW not in link
        and not is_closed(body)
        and any(map(link.facts.in_scope, link.meanings[:1]))
    )
    conditional = Stance.CONDITIONAL in link
    sure = verdict is not Verdict.UNKNOWN and not (misread or conditional or replaces)
    definition = definition_of(scope, head, _with_base(body, link.log_base), solved=solved)
    definition = replace(definition, refuted=judgement.faulty)
    definition = replace(definition, narrows=Stance.HYPOTHESIS in link and head.op == "sym" and not head.args)
    yield Said(
        definition, Extent.PARAGRAPH if conditional and Stance.ASSUMED not in link else Extent.BLOCK, sure
    )


def _equation(link: Link, judgement: Judgement, line: int) -> Iterator[Said]:
    """An equation that is no identity is one that later lines may rest on."""
    if not states_an_equation(link, judgement) or (link.head and judgement.verdict is Verdict.GIVEN):
        return
    extent = Extent.SENTENCE if Stance.CONDITIONAL in link and Stance.ASSUMED not in link else Extent.BLOCK
    if judgement.code == "assumption" or _normalises(link):
        found = declarations.of_condition(link.facts.sure, b.compare(link.left, "=", link.right))
        yield from (Said(proposition, extent) for proposition in found)
    else:
        yield Said(Equation(link.left, link.right, line, judgement.faulty), extent)


def _normalises(link: Link) -> bool:
    """Weights that are said to add up to 1, as in `Σ p_i = 1` or `p + q = 1`."""
    left, scope = link.left, link.facts.sure
    weights = left.args[:1] if left.op == "sum" else left.args if left.op == "add" else ()
    plain = bool(weights) and all(weight.op == "sym" and not meanings(scope, weight) for weight in weights)
    stated = link.is_first and Stance.TO_SOLVE | Stance.IN_STEP | Stance.DERIVED not in link
    bounded = left.op == "sum" or all(weight.name in scope.domains for weight in weights)
    return plain and stated and link.right is b.ONE and bounded


# Conventions: the first line that needs one settles it for its section.


def _conventions(link: Link, judgement: Judgement) -> Iterator[Said]:
    scope, reading = link.facts.sure, judgement.reading if judgement.verdict.confirms else None
    settled: dict[str, object] = {}
    rows: list[str] = []  # of the table of distributions: by rate or by scale
    with spare_work():
        rows += needed_rows(reading.claim).values() if reading else ()
        if reading and reading.resolved.layouts and not _is_symmetric(reading):
            settled["settled_layouts"] = {**dict(reading.resolved.layouts), **scope.settled_layouts}
        if reading and not (scope.log_base or link.log_base) and _needs_its_base(link, reading):
            settled |= {"log_base": reading.choices.log_base, "base_is_inferred": True}
        shown = [{part for part in subterms(side) if part.unit} - scope.decimals for side in link.both.args]
        if any(shown):
            settled["decimals"] = scope.decimals.union(*shown)
        if shown[1] - shown[0] and _is_rounded_result(judgement):
            settled["rounded"] = scope.rounded | (shown[1] - shown[0])
    yield from (Said(Convention(name, value), Extent.SECTION) for name, value in settled.items())
    yield from (Said(Law(law("said", name=row)), Extent.SECTION) for row in rows)


def _needs_its_base(link: Link, reading: Reading) -> bool:
    if "log_base" not in reading.resolved.open_choices or not link.is_numeric:
        return False
    base = next(base for base in BASES if base is not reading.choices.log_base)
    other = Readings(link).read(replace(reading.choices, log_base=base), reading.scope)
    return isinstance(other, Reading) and not holds_numerically(other.claim)


def _is_symmetric(reading: Reading) -> bool:
    """A symmetric Jacobian, such as that of the softmax, holds in both layouts and settles neither."""
    right = reading.claim.right
    square = bool(right.shape) and right.shape[0] is right.shape[1]
    return square and holds_numerically(replace(reading.claim, right=b.transpose(right)))


def _is_rounded_result(judgement: Judgement) -> bool:
    """Whether the decimals on a link's right were worked out, and not exactly."""
    claim = judgement.reading.claim if judgement.reading else None
    if claim and judgement.verdict.confirms and has_value(claim.left, claim.right):
        return entries(claim.left) != entries(claim.right)
    return judgement.verdict is not Verdict.GIVEN


def _with_base(term: Term, base: Term | None) -> Term:
    def rule(part: Term) -> Term:
        return (
            part.with_args((part.args[0], base))
            if base and part.op == "log" and part.args[1] is OPEN
            else part
        )

    return rewrite(term, rule) if base else term


# The rest of a chain says what its name was rounded to, and whether that can be trusted.


def after_chain(facts: Facts, head: Term, chain: Sequence[Judged], line: int) -> Facts:
    link, last = chain[-1][0], chain[-1][0].right
    later = [judged for judged in chain if not judged[0].is_first]
    if not later or link.is_unread or any(found.sign not in ("=", "≈", ":=") for found, _ in chain):
        return facts
    if chain[0][1].code == "update":
        return facts.plus([Said(Definition(head, last))] if is_closed(last) else [], line)
    if not is_name(facts.sure, head) or (Stance.IN_STEP in chain[0][0] and chain[0][0].is_first):
        return facts
    live = next((found for found in meanings(facts.sure, head) if found.head is head), None)
    if any(judgement.faulty for _, judgement in later):
        return facts.revised(live, replace(live, doubtful=True)) if live else facts
    # Past a link that was not confirmed, or an identity that defined nothing, the name takes the chain's end.
    confirmed = all(judgement.verdict.confirms for _, judgement in later)
    broken = not confirmed and not is_zero(last) if live else bool(operators(head))
    value = _first_value(chain)
    if broken and (live or value):
        body, solved = _with_base(value or last, link.log_base), bool(live and live.solved)
        shown = last if value and value is not last and figure(last) else None
        ending = replace(definition_of(facts.sure, head, body, solved=solved), shown=shown)
        return facts.plus([Said(ending, sure=value is not None)], line)
    if live and live.body.op in ("argmax", "argmin"):
        return facts.revised(live, replace(live, body=last))
    rounds = live and confirmed and figure(last) and last is not live.body and Stance.CONDITIONAL not in link
    return facts.revised(live, replace(live, shown=last)) if live and rounds else facts


def _first_value(chain: Sequence[Judged]) -> Term | None:
    """The first member that is plain arithmetic, and from which the chain holds to its end."""
    value = None
    for link, judgement in reversed(chain):
        value = link.right if is_closed(link.right) and not link.is_unread else value
        if not judgement.verdict.confirms:
            break
    return value
