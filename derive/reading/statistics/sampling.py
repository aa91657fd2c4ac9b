"""The law of the mean of n draws, where the text gives that of one draw."""

from __future__ import annotations

from typing import NamedTuple

from derive.reading.facts import Facts, View
from derive.reading.resolve.laws import settled
from derive.reading.statistics.quantities import placeholder
from derive.terms import build as b
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.probability import likely_rows, operator_of, rows_of
from derive.terms.term import Term
from derive.terms.walk import free_names

# The moments of a sample of any size, or of one up to this, are worked out term by term.
MAX_LISTED = 6
_SIZE = placeholder("size")


class Draws(NamedTuple):
    laws: list[tuple[Term, Term, bool]]  # by convention: the mean, its standard error, if it is likely
    subject: Term | None  # one draw, if the text gives its law
    is_normal: bool = False


def draws_behind(facts: Facts, mean: Term) -> Draws | None:
    """Of `X̄`: by the law of `X` or of `X_i`, or else by the values of μ and σ."""
    laws, letter = facts.view(View.LOCAL).laws[::-1], mean.name.letter
    follows = [law for law in laws if law.op == "probability.follows"]
    own = [law for law in follows if law.args[0].name.letter == letter]
    if mean.args or any(law.args[0].name.accents for law in own):
        return None
    if not own:
        error = b.div(placeholder("known_deviation"), b.apply("sqrt", _SIZE))
        return None if follows else Draws([(b.sym(r"\mu"), error, True)], None)
    subject, *parameters = own[0].args
    sizes = [law.args[1:] for law in laws if law.op == "probability.identical" and law.args[0] is subject]
    is_apart = any(law.op == "probability.independent" and subject.name in free_names(law) for law in laws)
    if subject.args and not (sizes and is_apart):
        return None
    size, found = (*(sizes[0] if subject.args else ()), _SIZE)[0], []
    for name, likely in rows_of(settled(own[0], facts.sure)):
        row = DISTRIBUTIONS[name]
        if not row.moment or row.vector or row.moments_below:
            return None
        first, second = (row.moment(order, *parameters) for order in (1, 2))
        variance = b.div(b.sub(second, b.power(first, b.TWO)), size)
        found.append((first, b.apply("sqrt", variance), likely))
    return Draws(found, subject, own[0].name.startswith("normal"))


def moments(facts: Facts, call: Term) -> list[tuple[Term, bool]]:
    """`E(X̄)`, `Var(X̄)` or `SD(X̄)` by each convention, and whether that is likely."""
    operator, mean = operator_of(call), (*call.args, call)[0]
    if not (operator and operator.slots == "#" and is_a_mean(mean) and (draws := draws_behind(facts, mean))):
        return []
    if not draws.subject:
        return []
    sizes = [law.args[1:] for law in facts.sure.laws if law.op == "probability.identical"]
    if draws.subject.args and not all(size and size[0].number > MAX_LISTED for size in sizes):
        return []
    ways = (
        ({"expect": centre, "variance": b.power(error, b.TWO), "deviation": error}.get(operator.kind), likely)
        for centre, error, likely in draws.laws
    )
    return [(term, likely) for term, likely in ways if term]


def standardised(facts: Facts, call: Term, place: int) -> Term | None:
    """`P(X < a)` with a z-score for each bound, if the argument at `place` has a normal law."""
    laws = (law for law in facts.view(View.LOCAL).laws[::-1] if law.op == "probability.follows")
    law = next((settled(law, facts.sure) for law in laws if law.args[0] is call.args[place]), None)
    if not law or len(rows := likely_rows(law)) != 1 or not rows[0].startswith("normal"):
        return None
    _, mean, spread = law.args
    deviation = b.apply("sqrt", spread) if rows[0] == "normal" else spread
    scores = (x if at == place else b.div(b.sub(x, mean), deviation) for at, x in enumerate(call.args))
    return call.with_args(tuple(scores))


def is_a_mean(term: Term) -> bool:
    return term.op == "sym" and term.name.accents == ("bar",) and term.name.is_capital
