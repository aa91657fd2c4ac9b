import pytest

from tests.campaign.oracle import Claim
from tests.campaign.running import KINDS, draw, examine

LEAST, MOST = 5, 16  # claims of each kind
FUZZED = ("token-soup", "mutant")


@pytest.mark.parametrize("kind", KINDS)
def test_a_seeded_slice_finds_nothing(kind):
    unseen = {"holds", "wrong"}
    for number in range(MOST):
        trial = examine(*draw(0, number, [kind]))
        assert not trial.find, (trial.find, trial.claim.text)
        unseen.discard(trial.outcome)
        if not unseen and number + 1 >= LEAST:
            break
    assert kind in FUZZED or not unseen


@pytest.mark.parametrize(
    ("claim", "find"),
    [(Claim("$1 + 1 = 2$", False), "false pass"), (Claim("$1 + 1 = 3$", True), "false alarm")],
)
def test_a_verdict_against_the_truth_is_a_find(claim, find):
    assert examine("whole-numbers", claim).find.startswith(find)
