"""Draws claims, checks them as a user would, and says which verdicts are faults."""

import random
import traceback
from contextlib import suppress
from dataclasses import dataclass

import derive
from tests.campaign import (
    algebra,
    analysis,
    arguments,
    arithmetic,
    fuzzing,
    lookalikes,
    matrices,
    probability,
    sums,
)
from tests.campaign.oracle import Claim, Undefined
from tests.labelled import outcome

# Each kind's generator, which returns None for a draw that it cannot certify, and its share of a run.
KINDS = {
    "identity": (algebra.identity, 24),
    "lookalike": (lookalikes.lookalike, 6),
    "derivative": (algebra.plain_derivative, 10),
    "backpropagation": (algebra.backpropagation, 6),
    "whole-numbers": (arithmetic.whole_numbers, 10),
    "rounded": (arithmetic.rounded, 18),
    "finite-sum": (sums.finite_sum, 3),
    "entry-derivative": (sums.entry_derivative, 1),
    "series": (analysis.known_value(analysis.SERIES), 0.4),
    "limit": (analysis.known_value(analysis.LIMITS), 0.6),
    "improper-integral": (analysis.known_value(analysis.IMPROPER), 0.3),
    "definite-integral": (analysis.definite_integral, 0.7),
    "indefinite-integral": (analysis.indefinite_integral, 3),
    "equation-step": (analysis.equation_step, 3),
    "inequality": (analysis.inequality, 3),
    "optimum": (analysis.optimum, 0.5),
    "hypothesis": (arguments.hypothesis, 0.5),
    "telescoping": (arguments.telescoping, 0.2),
    "recurrence": (arguments.recurrence, 0.2),
    "combined-equations": (arguments.combined_equations, 0.5),
    "changed-part": (arguments.changed_part, 0.5),
    "backward-pass": (arguments.backward_pass, 0.2),
    "matrix-identity": (matrices.matrix_identity, 2),
    "matrix-gradient": (matrices.matrix_gradient, 1),
    "entropy": (probability.entropy, 1),
    "moments": (probability.moments, 1),
    "events": (probability.events, 1),
    "token-soup": (fuzzing.token_soup, 4),
    "mutant": (fuzzing.mutant, 1),
}
FAULT_CODES = ("internal-error", "back-ends-disagree")


@dataclass(frozen=True)
class Trial:
    kind: str
    claim: Claim
    outcome: str  # of the last line: holds, wrong, open or crash
    find: str | None  # what is wrong with that


def draw(seed, number, kinds=tuple(KINDS)):
    """One claim of a run, which depends on no other."""
    rng = random.Random(f"{seed}/{number}")
    (kind,) = rng.choices(kinds, [KINDS[kind][1] for kind in kinds])
    sound = rng.random() < 0.5
    while True:
        with suppress(Undefined):
            if claim := KINDS[kind][0](rng, sound):
                return kind, claim


def examine(kind, claim):
    try:
        report = derive.check_text(claim.text)
    except Exception:
        return Trial(kind, claim, "crash", traceback.format_exc())
    last = claim.text.count("\n") + 1
    found = outcome([result for result in report.results if result.line == last])
    faults = [*report.errors, *(filter(None, (_fault(r, claim, last, found) for r in report.results)))]
    return Trial(kind, claim, found, faults[0] if faults else None)


def _fault(result, claim, last, found):
    detail = f"[{result.code}] {result.message}"
    if result.code in FAULT_CODES:
        return detail
    if claim.true is None:
        return None
    if result.verdict.refutes and (claim.true or result.line != last):
        return f"false alarm {detail}"
    if result.verdict.confirms and result.line == last and not claim.true and found != "wrong":
        return f"false pass {detail}"
    return None
