import gc
import json
import random
import re
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from derive.checker import cache as caching
from derive.checker.cache import Cache
from derive.checker.discovery import Found
from derive.checker.judgements import Cancelled
from derive.checker.numbering import FIRST, Numbering
from derive.checker.recent import VERSIONS
from derive.checker.results import Task
from derive.checker.running import check_all
from derive.checker.settings import Settings
from derive.checker.walk import Walk
from tests.labelled import LABEL, documents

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


PAPER = r"""\newcommand{\sq}[1]{#1^2}
\section{Bounds}
Let $g(t) = \sq{t} + 1$.

\begin{theorem} For $t > 0$, $g(t) \ge 2t$. \end{theorem}
\begin{proof}
We have \[ g(t) - 2t = \sq{(t - 1)} \]

\subsection{The end}
and so $g(t) - 2t \ge 0$.
\end{proof}

\[ \frac{d}{dt} g(t) = 2t \]

A remark stands here.

It goes on \[ = t + 3t \]

Setting this to zero gives $t = 0$.

\begin{exercise} Let $k = 4$. Then $k + 1 = 5$. \end{exercise}

\begin{exercise} Now $k + 2 = 7$, and $g(2) = \sq{2} - 1$. \end{exercise}
"""
CASES = [
    LABEL.sub("", text)
    for path in sorted(Path(__file__).parents[1].glob("cases/*.cases"))
    for name, text in documents(path).items()
    if "." not in name
]


def found(text, name="notes.md", **settings):
    return Found([Task(name, text, Settings(**settings), explain=True)])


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
            [line.replace(" ", "\n", 1)],
            [f"  {line}"],
            ["", line],
            ["", "Here is a new sentence.", "", line],
            [f"{line} Here is another."],
            [line, chance.choice(lines)],
            [],
        ]
    )
    return "\n".join(lines)


def as_notebook(text):
    cells = [{"cell_type": "markdown", "source": cell.splitlines(True)} for cell in text.split("\n\n")]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


def assert_agrees_after_each_edit(text, name, chance, edits, saved=str):
    cache, versions = Cache(), [text]
    for _ in range(edits):
        task = found(saved(versions[-1]), name)
        assert cache.check(task) == check_all(task), versions
        is_undone = chance.random() < 0.15
        versions.append(chance.choice(versions) if is_undone else edited(versions[-1], chance))


@pytest.mark.parametrize(
    ("text", "name", "saved"),
    [
        (NOTES, "notes.md", str),
        (NOTES, "notes.md", lambda text: text.replace("\n", "\r\n")),
        (NOTES, "notes.ipynb", as_notebook),
        (PAPER, "paper.tex", str),
    ],
    ids=["markdown", "crlf", "notebook", "latex"],
)
def test_it_agrees_with_a_fresh_check_after_every_edit(text, name, saved, request):
    assert_agrees_after_each_edit(text, name, random.Random(request.node.name), 10, saved)


@pytest.mark.parametrize("seed", range(2))
def test_it_agrees_on_labelled_documents_that_are_joined(seed):
    chance = random.Random(seed)
    text = chance.choice(["\n", "\n# Next\n\n"]).join(chance.sample(CASES, 3))
    assert_agrees_after_each_edit(text, "notes.md", chance, 3)


@pytest.mark.parametrize(
    ("text", "name", "old", "new"),
    [
        (PAPER, "a.tex", "A remark stands", "A longer\nremark stands"),  # between two rows of a chain
        (PAPER, "a.tex", "It goes on", "It then goes on"),
        (PAPER, "a.tex", "#1^2", "#1^3"),
        (PAPER, "a.tex", r"\end{exercise}" + "\n\n" + r"\begin{exercise}", "\n\n"),
        # Whether a definition is near decides what `--fix` may do.
        ("Let $f(x) = x^3$.\n\nSo $f'(x) = 2x^2$.", "a.md", "\n\n", "\n" * 20),
        # A later formula shows that the letters are symbols of their own.
        ("So $ABC = CBA$.\n\nThe end.", "a.md", "The end", "Take $A$, $B$ and $C$"),
    ],
)
def test_an_edit_reaches_other_paragraphs(text, name, old, new):
    cache = Cache()
    for version in (text, "\n\n" + text, "\n\n" + text.replace(old, new)):
        assert cache.check(found(version, name)) == check_all(found(version, name))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We expand", "We simply expand"),
        ("Solve", "\n\nSolve"),
        ("# Slopes\n", "\n\n\n# Slopes\n"),
        ("Let $f", "That is plain.\n\nLet $f"),
        ("2z + 1 = 7$. Then", "2z + 1 = 7$. And then"),
    ],
)
def test_an_edit_that_changes_no_fact_walks_only_what_is_near(old, new, monkeypatch):
    cache, text, stretches, through = Cache(), NOTES + "\n# More\n\nSo $1 + 1 = 2$.\n" * 5, [], Walk.through
    cache.check(found(text))
    monkeypatch.setattr(Walk, "through", lambda walk, one: stretches.append(one) or through(walk, one))
    cache.check(found(text.replace(old, new)))
    assert len(stretches) <= 7  # of 16


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=8), max_size=8))
def test_lasting_numbers_rise(versions):
    numbering = Numbering()
    for items in versions:
        numbers = numbering.of(items)
        assert len(numbers) == len(items) and all(a + 1 < b for a, b in pairwise([FIRST, *numbers]))


def test_lasting_numbers_outlast_insertions_until_there_is_no_room():
    numbering, items = Numbering(), ["first", "last"]
    ends, kept = numbering.of(items), 0
    for number in range(40):
        items = ["first", str(number), *items[1:]]
        numbers = numbering.of(items)
        assert numbers == sorted(set(numbers))
        kept += [numbers[0], numbers[-1]] == ends
    assert 10 < kept < 40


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


def test_a_link_with_the_same_facts_is_not_even_read_again():
    cache, text = Cache(), NOTES.replace("2 + + 3", "2 + 3")
    before = cache.check(found(text))
    cache.read = 0
    assert cache.check(found(text.replace("Assume", "Now assume"))).summary == before.summary
    assert cache.read == 0


def test_answers_outlast_many_edits_further_down():
    cache = Cache()
    for number in range(40):
        cache.check(found(f"{NOTES}\n# End\n\n${number} + 1 = {number + 1}$"))
    cache.decided = 0
    cache.check(found(NOTES.replace("Let $f", "Let $q = 1$ and $f")))
    assert cache.decided == 0


def test_new_settings_change_the_verdict():
    cache = Cache()
    verdicts = [
        cache.check(found(r"$\log 8 = 3$", log_base=base)).summary["proved"] for base in ("2", "10", "2")
    ]
    assert verdicts == [1, 0, 1]


def test_a_cancelled_check_keeps_its_work():
    whole, cache = Cache(), Cache()
    with pytest.raises(Cancelled):
        cache.check(found(NOTES), iter([False] * 5 + [True]).__next__)
    assert cache.decided
    assert cache.check(found(NOTES)).results == whole.check(found(NOTES)).results
    assert cache.decided == whole.decided


def test_it_is_bounded():
    cache = Cache()
    for number in range(20):
        cache.check(found(f"${number} + 1 = {number + 1}$"))
    assert len(cache) == VERSIONS
    for number in range(caching.MAX_DOCUMENTS + 5):
        cache.check(Found([Task(f"{number}.md", "$1 + 1 = 2$")]))
    assert len(cache) == caching.MAX_DOCUMENTS


def test_a_kept_link_that_was_not_read_keeps_no_old_walk_alive():
    def walks():
        gc.collect()
        return sum(type(one) is Walk for one in gc.get_objects())

    cache, before = Cache(), walks()
    for count in range(1, 5):
        text = "".join(f"So $a + {k} = \\unheardof{{b}} + (c \\oplus d)$.\n\n" for k in range(count))
        assert len(cache.check(Found([Task("notes.md", text)])).results) == count
    assert walks() == before
