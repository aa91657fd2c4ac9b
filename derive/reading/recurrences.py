"""Families whose every term is defined by the one before it."""

from __future__ import annotations

from dataclasses import replace

from derive.reading.definitions import define, forget, reached
from derive.reading.facts import Facts
from derive.reading.links import Link
from derive.reading.resolve.matching import offset, shifted, whole_number, with_indices_gathered
from derive.reading.scope import Definition, Scope
from derive.terms import build as b
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, fresh, substitute, subterms


def recurrences(link: Link) -> list[Definition]:
    facts = link.facts
    parts = (part for part, _ in reached(facts.sure, link.both) if part.op == "sym" and part.args)
    families = dict.fromkeys(part.name for part in parts)
    return [
        found
        for name in families
        for found in facts.definitions.get(name, ())
        if found.parameters
        and facts.in_scope(found)
        and not found.doubtful
        and all(starts_early(facts, step) for step in found.parameters)
        and any(part.name == found.head.name for part in subterms(found.body))
    ]


def starts_early(facts: Facts, step: Term) -> bool:
    """A rule for `t ≥ 3` does not lead back to the start."""
    domain = facts.sure.domains.get(step.name)
    return domain is None or domain.low is None or domain.low <= 1


def first_index(link: Link, family: str) -> Term:
    """That of the start that the text gives or the link names, or else 0."""
    given = [found.head for found in link.facts.definitions.get(family, ()) if link.facts.in_scope(found)]
    members = [part for part in (*given, *subterms(link.both)) if part.name == family and part.args]
    numbers = [number for member in members if (number := whole_number(member.args[0])) in (0, 1)]
    return b.num(numbers[0] if numbers else 0)


def unrolled(link: Link, scope: Scope, rules: list[Definition]) -> Scope | None:
    """With each term that the link names as a sum from the start, where `x_{t+1} = a x_t + b_t`."""
    members = [part for part, _ in reached(forget(scope, rules), link.both) if part.op == "sym"]
    bound = {variable for part in subterms(link.both) for variable in bound_by(part)}
    sums = [
        replace(rule, head=member, body=body, parameters=())
        for rule in {rule.head.name: rule for rule in reversed(rules)}.values()
        for member in members
        if member.name == rule.head.name and len(member.args) == 1
        if (index := offset(member.args[0])[0]).op == "sym" and index not in bound
        if (body := _from_the_start(link, rule, member.args[0]))
    ]
    if not sums:
        return None
    scope = forget(scope, rules)
    for found in sums:
        scope = define(scope, found)
    return scope


def _from_the_start(link: Link, rule: Definition, last: Term) -> Term | None:
    step, shift = offset(rule.head.args[0])
    before = rule.head.with_args((shifted(step, shift - 1),))
    terms = rule.body.args if rule.body.op == "add" else (rule.body,)
    factors = [_coefficient(term, before) for term in terms]
    if sum(factor is not None for factor in factors) != 1:
        return None
    ratio = next(factor for factor in factors if factor is not None)
    if step.name in free_names(ratio):
        return None
    first, index = first_index(link, rule.head.name), fresh("i", link.both, rule.body)
    added = b.add(*(term for term, factor in zip(terms, factors, strict=True) if factor is None))
    added = with_indices_gathered(substitute(added, {step: shifted(index, -shift)}))

    def decayed(term: Term, since: Term) -> Term:
        return (
            term
            if ratio is b.ONE
            else b.mul(b.power(ratio, last if since is b.ZERO else b.sub(last, since)), term)
        )

    total = [b.over("sum", decayed(added, index), index, shifted(first, 1), last)] * (len(terms) > 1)
    return b.add(decayed(rule.head.with_args((first,)), first), *total)


def _coefficient(term: Term, member: Term) -> Term | None:
    if term.op == "neg":
        inner = _coefficient(term.args[0], member)
        return inner and b.neg(inner)
    factors = term.args if term.op == "mul" else (term,)
    alone = all(member.name not in free_names(factor) for factor in factors[:-1])
    return b.mul(*factors[:-1]) if alone and factors[-1] is member else None
