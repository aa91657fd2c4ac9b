"""The small edits that are tried on a failing link about probability."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, combinations, islice, permutations

from derive.engines.findings import Holds, Repair
from derive.engines.probability.cases import Case
from derive.engines.probability.examination import Examined, examine, general_claim
from derive.engines.repairs.search import Candidate, edits_of, find_ordinary_repairs, search
from derive.engines.repairs.sites import Site, sites
from derive.evaluate.outcomes import Agrees
from derive.evaluate.probability.survey import QUICK, survey
from derive.reading.probability.roles import chance_calls
from derive.reading.probability.slots import NeedsSize
from derive.terms import build as b
from derive.terms import probability as c
from derive.terms.claims import Claim
from derive.terms.probability import Unmodelled
from derive.terms.term import Term
from derive.terms.walk import contains, free_symbols, substitute

# Each edit is lifted and grounded afresh, which costs about a millisecond.
LIKELY_EDITS, MAX_OWN_EDITS, MAX_OTHER_EDITS = 20, 70, 70
MAX_ARGUMENTS = 3
_TEMPLATES = {
    "entropy": ("#", "#|#", "#,#", "#|#,#", "#,#|#"),
    "mass": ("#", "#|#", "#,#", "#|#,#", "#,#|#"),
    "information": ("#;#", "#;#|#", "#;#,#"),
    "divergence": (r"#\|#",),
}


def find_mendings(claim: Claim, examined: Examined) -> tuple[Repair, ...]:
    case, closed = examined.case, examined.closed
    if claim.sign not in "=≈":
        return ()
    if closed:  # only a side that is written as it was decided can be edited
        kept = (closed.left is claim.left, closed.right is claim.right)
        return (
            tuple(repair for repair in find_ordinary_repairs(closed) if kept[repair.side])
            if any(kept)
            else ()
        )
    if not case or case.loose or not all(map(c.is_lifted, case.sides)):
        return ()

    if contains(b.add(*case.sides), "det", "inverse", "integral"):
        return ()  # each trial would be a search of its own

    def passes(edited: Claim) -> bool:
        calls = chance_calls((edited.left, edited.right), case.laws)
        try:
            other = Case(edited, calls, case.laws, case.lift.base, defined=case.lift.defined)
            return isinstance(survey(general_claim(other), other.model, QUICK), Agrees)
        except (Unmodelled, NeedsSize):
            return False

    def holds(edited: Claim) -> bool:
        found = examine(edited, False)
        return found is not None and isinstance(found.finding, Holds) and edited.left is not edited.right

    others = (edit for edit in edits_of(claim) if not _is_an_argument(edit[1]))
    own = islice(_own_edits(claim), MAX_OWN_EDITS)
    return search(
        claim, chain(islice(others, LIKELY_EDITS), own, islice(others, MAX_OTHER_EDITS)), passes, holds
    )


def _is_an_argument(site: Site) -> bool:
    """Whether it is one of the variables of a probability or an entropy, on which no arithmetic is done."""
    found = c.operator_of(site.parent.term) if site.parent else None
    return found is not None and found.kind not in c.MOMENTS


def _own_edits(claim: Claim) -> Iterator[Candidate]:
    calls = [call for call, _ in c.operators(claim.left, claim.right, labels=False)]
    symbols = list(dict.fromkeys(arg for call in calls for arg in call.args if arg.op == "sym"))
    for side, whole in ((1, claim.right), (0, claim.left)):
        places = [site for site in sites(whole) if c.operator_of(site.term)]
        for first, second in combinations(dict.fromkeys(site.term for site in places), 2):
            if first.shape == second.shape:
                yield side, Site(whole), substitute(whole, {first: second, second: first}), "order"
        for site in places:
            yield from ((side, site, new, "symbol") for new in _variants(site.term, symbols))
        for site in sites(whole):
            if site.term.op == "sum":
                body, index, *limits = site.term.args
                for other in (
                    symbol for symbol in free_symbols(body) if symbol in symbols and symbol is not index
                ):
                    yield side, site, b.over("sum", body, other, *limits), "index"


def _variants(call: Term, symbols: list[Term]) -> Iterator[Term]:
    """The operator with one variable more or less, or with its variables or its bar elsewhere."""
    found = c.operator_of(call)
    if not found or "#" in found.sub or not set(call.args) <= set(symbols):
        return
    head = call.name.removesuffix(f"({found.slots})")
    for template in _TEMPLATES.get(found.kind, ()):
        count = template.count("#")
        for args in (
            permutations(symbols[: MAX_ARGUMENTS + 1], count) if abs(count - len(call.args)) < 2 else ()
        ):
            if len(set(args) - set(call.args)) < 2:
                yield b.call(f"{head}({template})", *args)
