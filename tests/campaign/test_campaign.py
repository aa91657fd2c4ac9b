import pytest

from tests.campaign.oracle import Claim
from tests.campaign.running import KINDS, draw, examine

SLICE = 12  # claims of each kind
FUZZED = ("token-soup", "mutant")


@pytest.mark.parametrize("kind", KINDS)
def test_a_seeded_slice_finds_nothing(kind):
    trials = [examine(*draw(0, number, [kind])) for number in range(SLICE)]
    assert [(trial.find, trial.claim.text) for trial in trials if trial.find] == []
    assert kind in FUZZED or {"holds", "wrong"} <= {trial.outcome for trial in trials}


@pytest.mark.parametrize(
    ("claim", "find"),
    [(Claim("$1 + 1 = 2$", False), "false pass"), (Claim("$1 + 1 = 3$", True), "false alarm")],
)
def test_a_verdict_against_the_truth_is_a_find(claim, find):
    assert examine("whole-numbers", claim).find.startswith(find)
