"""What sentences say of their symbols."""

import pytest

from derive.checker.notes import read_notes
from derive.documents.load import read_text
from derive.reading.prose import cues
from derive.terms.claims import Property
from derive.terms.domains import POSITIVE


def scope(text):
    return read_notes(read_text(text)).scope


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        (r"Say $X$ is an $m \times n$ matrix.", "(m, n)"),
        ("X is n by d, y has length n\nr = X @ w - y", "(n, d)"),
        (r"$X$ ist eine $m \times n$ Matrix.", "(m, n)"),
        (r"$X$ 是 $m \times n$ 矩阵。", "(m, n)"),
        (r"Take an $n$-dimensional vector $X$.", "(n,)"),
        (r"$X \in \{0,1\}^{1 \times m}$", "(1, m)"),
    ],
)
def test_shapes(text, sizes):
    assert repr(scope(text).declarations["X"][0].sizes) == sizes


def test_a_description_stops_at_the_end_of_its_line():
    assert "r" not in scope("X is n x d, w is d x 1\nr = X @ w").declarations


def test_properties_and_their_denial():
    found = scope("$Q$ is symmetric and positive definite, while $B$ is not symmetric.").properties
    assert found == {"Q": {Property.SYMMETRIC, Property.POSITIVE_DEFINITE}}


def test_adjectives_reach_every_symbol_of_a_list():
    assert scope("For positive $a$ and $b$ it holds.").domains == {"a": POSITIVE, "b": POSITIVE}


@pytest.mark.parametrize("table", [language["cues"] for language in cues.languages()])
def test_every_cue_has_an_english_row_and_needs_words(table):
    for cue in table:
        assert any(
            cue in language["cues"] for language in cues.languages() if "hence" in language["cues"]["derive"]
        )
        assert not cues.has(cue, "qqq")
