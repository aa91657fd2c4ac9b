import random
import re

import pytest

from derive.checker import cache as caching
from derive.checker.cache import Cache, Cancelled
from derive.checker.discovery import Found
from derive.checker.results import Task
from derive.checker.running import check_all
from derive.checker.settings import Settings

NOTES = r"""# Slopes

Let $f(x) = x^2 + 3x$.
Then $f(2) = 10$ and $f'(x) = 2x + 3$.
Assume $y > 0$.
So $\sqrt{y^2} = y$, and $2 + + 3 = 5$.

Solve $2z + 1 = 7$. Then $z = 3$.

# Chance

Let $P(A) = 0.2$ and $P(B \mid A) = 0.5$.
Then $P(A \cap B) = 0.1$.
We expand $(a + b)^2 = a^2 + 2ab + b^2$, and $\log 8 = 3$.
"""


def found(text, **settings):
    return Found([Task("notes.md", text, Settings(**settings), explain=True)])


def edited(text, chance):
    lines = text.split("\n")
    at = chance.randrange(len(lines))
    line = lines[at]
    lines[at : at + 1] = chance.choice(
        [
            [re.sub(r"\d(?=\D*$)", str(chance.randrange(10)), line)],
            [re.sub(r"\d", str(chance.randrange(10)), line, count=1)],
            [line.replace(">", "<").replace("+", "-", 1)],
            [line[: chance.randrange(len(line) + 1)]],
            [f"  {line}"],
            ["", line],
            [line, chance.choice(lines)],
            [],
        ]
    )
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(2))
def test_it_agrees_with_a_cold_check_after_every_edit(seed):
    cache, chance, text = Cache(), random.Random(seed), NOTES
    for _ in range(8):
        assert cache.check(found(text)).results == check_all(found(text)).results, text
        text = edited(text, chance)


@pytest.mark.parametrize(
    ("old", "new", "decided"),
    [
        ("Assume", "Now assume", 0),
        ("# Slopes", "\n\nA new sentence.\n\n# Slopes", 0),
        ("f(2) = 10", "f(1) = 4", 1),
        ("x^2 + 3x", "x^2 + 4x", 2),
        ("y > 0", "y < 0", 1),
    ],
)
def test_an_edit_decides_only_what_rests_on_it(old, new, decided):
    cache, text = Cache(), NOTES.replace(old, new)
    cache.check(found(NOTES))
    cache.decided = 0
    assert cache.check(found(text)).results == check_all(found(text)).results
    assert cache.decided == decided


def test_a_link_with_the_same_facts_is_not_even_read_again(monkeypatch):
    cache, text = Cache(), NOTES.replace("2 + + 3", "2 + 3")
    before = cache.check(found(text))
    monkeypatch.setattr(caching, "judge", None)
    assert cache.check(found(text.replace("Assume", "Now assume"))).summary == before.summary


def test_new_settings_change_the_verdict():
    cache = Cache()
    verdicts = [
        cache.check(found(r"$\log 8 = 3$", log_base=base)).summary["proved"] for base in ("2", "10", "2")
    ]
    assert verdicts == [1, 0, 1]


def test_a_cancelled_check_keeps_its_work():
    whole, cache = Cache(), Cache()
    with pytest.raises(Cancelled):
        cache.check(found(NOTES), lambda: cache.decided == 3)
    assert cache.check(found(NOTES)).results == whole.check(found(NOTES)).results
    assert cache.decided == whole.decided


def test_it_is_bounded():
    cache = Cache()
    for number in range(20):
        cache.check(found(f"${number} + 1 = {number + 1}$"))
    assert len(cache) == caching.KEPT_PER_LINK
    for number in range(caching.MAX_DOCUMENTS + 5):
        cache.check(Found([Task(f"{number}.md", "$1 + 1 = 2$")]))
    assert len(cache) == caching.MAX_DOCUMENTS
