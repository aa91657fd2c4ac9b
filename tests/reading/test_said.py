"""What the words of a sentence hand in: whether it is sure, and how long it lasts."""

import pytest

from derive.documents.load import read_text
from derive.notation.stream import parse_document
from derive.notation.syntax import Chain
from derive.reading.facts import (
    Afresh,
    Convention,
    Extent,
    Facts,
    InDomain,
    Remark,
    Said,
    Tends,
    Topic,
)
from derive.reading.formula import read_term
from derive.reading.prose.outline import places
from derive.reading.prose.sentences import MAX_CHARACTERS, sentences
from derive.reading.resolve.laws import laws_for
from derive.reading.sayings import said_in
from derive.reading.scope import Definition
from derive.reading.written.lexicon import survey
from derive.reading.written.reader import Reader
from derive.terms.build import INFINITY, TWO, ZERO
from derive.terms.claims import Property
from derive.terms.domains import INTEGER, POSITIVE


def read(text):
    """All that a text says, and what is sure at its end."""
    document = read_text(text)
    items = parse_document(document)
    lexicon, found = survey(item for item in items if isinstance(item, Chain)), list(sentences(items))
    facts, sayings = Facts(), []
    for sentence, place in zip(found, places(found, document.blocks), strict=True):
        facts = facts.at(place)
        scope = facts.sure
        new = list(said_in(sentence, scope, lambda chain, at=scope: Reader(lexicon, at, typed=chain.typed)))
        facts, sayings = facts.plus(new, 1), sayings + new
    return sayings, facts.sure


def said(text):
    return read(text)[0]


def sure(text):
    return read(text)[1]


def laws(text):
    return {law.op.removeprefix("probability.") for law in sure(text).laws}


@pytest.mark.parametrize(
    "text",
    [
        "Let $A$ be symmetric.",
        r"Let $A$ be a real symmetric $n \times n$ matrix.",
        "Let $A$ be a non-singular symmetric matrix.",
        "Let $A$ be a matrix that is symmetric.",
        "Consider a large sparse symmetric matrix $A$.",
        "Let $A$ be a symmetric adjacency matrix.",
        "We assume that the matrix $A$ is symmetric.",
        "Without loss of generality, $A$ is symmetric.",
        "In this model $A$ is assumed to be symmetric.",
        "$B$ is not diagonal, and $A$ is symmetric.",
        "It cannot fail, because $A$ is symmetric.",
        "If $A$ is symmetric, what is its rank?",
        "Sei $A$ eine symmetrische Matrix.",
        "Wir nehmen an, dass $A$ symmetrisch ist.",
        "设 $A$ 是 $n$ 阶实对称矩阵。",
        "不妨设 $A$ 对称。",
    ],
)
def test_affirmed(text):
    assert sure(text).properties["A"] == {Property.SYMMETRIC}


@pytest.mark.parametrize(
    "text",
    [
        "Now $A$ is non-symmetric.",
        "Now $A$ is asymmetric.",
        "Now $A$ isn't symmetric.",
        "Now $A$ need not be symmetric.",
        "Now $A$ is no longer symmetric.",
        "Now $A$ may be symmetric.",
        "Now $A$ is almost symmetric.",
        "Now $A$ is structurally symmetric.",
        "Now $A$ is symmetric, except for one entry.",
        "Now $A$ is symmetric or not.",
        "Is $A$ symmetric?",
        "Take a matrix $A$ that is not symmetric.",
        "Now $A$ is symmetric with high probability.",
        "We cannot assume that $B$ is square and $A$ is symmetric.",
        "It is unclear whether $A$ is symmetric.",
        "Rumour has it that $A$ is symmetric.",
        "Beginners imagine $A$ is symmetric.",
        "We no longer assume symmetry.",
        "Nun ist $A$ nicht symmetrisch.",
        "Sei $A$ eine unsymmetrische Matrix.",
        "$A$ ist fast symmetrisch.",
        "Wir wissen nicht, ob $A$ symmetrisch ist.",
        "$A$ 是非对称矩阵。",
        "$A$ 不一定对称。",
        "$A$ 是近似对称矩阵。",
    ],
)
@pytest.mark.parametrize("earlier", ["", "Let $A$ be symmetric. ", "Let $A$ be positive definite. "])
def test_not_affirmed(earlier, text):
    assert "A" not in sure(earlier + text).properties


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$Q$ has orthonormal columns.", {Property.ORTHOGONAL}),
        ("The columns of $Q$ are orthonormal.", {Property.ORTHOGONAL}),
        ("$Q$ has orthogonal columns.", None),
        ("$Q$ has orthonormal rows.", None),
        ("$Q$ hat orthogonale Spalten.", None),
        ("The product of $P$ and $Q$ is diagonal.", None),
        ("$Q$ is an orthogonal matrix whose columns span it.", {Property.ORTHOGONAL}),
        ("$Q$ is the orthogonal projection of $y$.", None),
        ("$Q$ is $M$-orthogonal.", None),
        ("The square of $Q$ is diagonal.", None),
        ("$Q$ is positive semi-definite.", {Property.POSITIVE_SEMIDEFINITE}),
        ("$Q$ is a covariance matrix.", {Property.POSITIVE_SEMIDEFINITE}),
        ("$Q$ is a cross-covariance matrix.", None),
        ("$Q$ ist positiv semidefinit.", {Property.POSITIVE_SEMIDEFINITE}),
        ("$Q$ 是半正定矩阵。", {Property.POSITIVE_SEMIDEFINITE}),
    ],
)
def test_a_weaker_property_is_not_the_stronger(text, expected):
    assert sure(text).properties.get("Q") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The entries of $x$ are positive.", {"x": POSITIVE}),
        ("The eigenvalues of $x$ are positive.", {}),
        ("$X$ has variance 2.", {}),
        ("$g$ is the negative gradient.", {}),
        ("For positive $x$, $y = -x$.", {"x": POSITIVE}),
        ("Here $m$ and $s$ are the mean and standard deviation.", {}),
        ("Let $x$ be positive. Let $x$ be an integer.", {"x": INTEGER}),
        ("Let $x$ be positive. The measurement variance $x$ is small.", {"x": POSITIVE}),
    ],
)
def test_domains(text, expected):
    assert sure(text).domains == expected


@pytest.mark.parametrize(
    "text",
    [
        "Let $X$ and $Y$ be independent.",
        "$X$ and $Y$ are independent of each other.",
        "Given that $X$ and $Y$ are independent, what follows?",
        "$X$ and $Y$ are pairwise independent.",
        "$X$ and $Y$ are conditionally independent given $Z$.",
        "Seien $X$ und $Y$ stochastisch unabhängig.",
        "设 $X$ 和 $Y$ 相互独立。",
    ],
)
def test_independent(text):
    assert "independent" in laws(text)


@pytest.mark.parametrize(
    "text",
    [
        "Whether or not $X$ and $Y$ are independent, go on.",
        "We cannot assume that $X$ and $Y$ are independent.",
        "$Y$ and $X$ need not be independent.",
        "$X$ and $Y$ are conditionally independent.",
        "Given the label, $X$ and $Y$ are independent.",
        "$X$ is mean independent of $Y$.",
        "$X$ and $Y$ are nearly independent.",
        "$X$ and $Y$ are unlikely to be independent.",
        "$X$ and $Y$ are independent within each class.",
        "Are $X$ and $Y$ independent?",
        "Let $X$ and $Y$ be any random variables.",
        "Wir können nicht annehmen, dass $X$ und $Y$ unabhängig sind.",
        "$X$ und $Y$ sind bedingt unabhängig.",
        "我们不能假设 $X$ 和 $Y$ 独立。",
        "$X$ 和 $Y$ 条件独立。",
    ],
)
@pytest.mark.parametrize("earlier", ["", "Let $X$ and $Y$ be independent. "])
def test_not_independent(earlier, text):
    assert "independent" not in laws(earlier + text)


def test_only_a_pronoun_goes_back_to_the_latest_variables():
    variables = "Let $X$ and $Y$ be random variables. "
    assert "independent" in laws(variables + "They are independent.")
    assert "independent" not in laws(variables + "We use an independent test set.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Take a constant $C$.", True), ("$C$ is fixed.", True), ("$C$ has a fixed point.", False)],
)
def test_constants(text, expected):
    assert ("constant" in laws(text)) is expected


def test_a_sentence_with_no_end_is_cut():
    found = list(sentences(parse_document(read_text("$x$ is " + "positive and " * 1000))))
    assert max(len(sentence.text) for sentence in found) <= MAX_CHARACTERS + 2
    assert "".join(sentence.text for sentence in found).replace(" ", "").count("positive") == 1000


def test_pairwise_independent_variables_are_only_uncorrelated():
    assert laws("$X$, $Y$ and $Z$ are pairwise independent.") == {"uncorrelated"}


def test_a_distribution_is_distant_after_its_block():
    assert "distant" in laws("Example: $X \\sim N(0, 1)$.\n\nRemark: That is all.")


def test_words_settle_a_parameterisation_for_their_section():
    scope = sure(r"We parameterise the gamma by shape and rate. Let $X \sim \mathrm{Gamma}(2, 3)$.")
    found = laws_for(scope, [read_term("E[X]")])
    assert [law.name for law in found if law.op == "probability.follows"] == ["gamma"]


@pytest.mark.parametrize(
    ("text", "extent"),
    [
        ("Let $x$ be positive.", Extent.BLOCK),
        ("For the proof, let $x$ be positive.", Extent.BLOCK),
        ("If $x$ is positive, stop.", Extent.SENTENCE),
        ("For positive $x$ it holds.", Extent.SENTENCE),
        ("$x$ is positive when it rains.", Extent.SENTENCE),
        ("Ist $x$ positiv, so gilt es.", Extent.SENTENCE),
        ("Wenn $x$ positiv ist, gilt es.", Extent.SENTENCE),
        ("若 $x$ 是正数，则成立。", Extent.SENTENCE),
        ("Throughout this section, $x$ is positive.", Extent.SECTION),
        ("From now on, $x$ is positive.", Extent.DOCUMENT),
    ],
)
def test_extent(text, extent):
    assert Said(InDomain("x", POSITIVE), extent) in said(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Let $x$ be an arbitrary vector.", True),
        ("For all real $y$ and $x$ it holds.", True),
        ("Für alle reellen $x$ gilt es.", True),
        ("对任意实数 $x$ 成立。", True),
        ("Let $x$ be a vector.", False),
        ("Any solution $x$ will do.", False),
        ("Let $x$ also be positive.", None),
        ("It does not hold for all $x$.", None),
        ("For all $y$, $x = 2y$.", None),
    ],
)
def test_afresh(text, expected):
    assert next((one.sure for one in said(text) if one.content == Afresh("x")), None) is expected


@pytest.mark.parametrize(
    ("text", "name", "topic"),
    [
        ("Let $F$ be the Fisher information.", "F", Topic.UNREAD),
        ("Soit $F$ symétrique.", "F", Topic.UNREAD),
        ("Пусть $F$ симметрична.", "F", Topic.UNREAD),
        ("设 $F$ 的列向量两两正交。", "F", Topic.UNREAD),
        ("The rows of $F$ telescope.", "F", Topic.UNREAD),
        ("Since labels are 0 or 1, $y^2 = y$.", "", Topic.UNREAD),
        ("They are orthonormal, so $V^T = V^{-1}$.", "", Topic.UNREAD),
        ("$A$ and $B$ commute.", "B", Topic.RESTRICTED),
        ("Let $u$ and $v$ be orthogonal.", "u", Topic.RESTRICTED),
        (r"Let $\sigma$ be a leaky ReLU.", r"\sigma", Topic.RESTRICTED),
        ("Take a complex number $z$.", "z", Topic.COMPLEX),
        ("Take the Fourier transform.", "", Topic.COMPLEX),
        ("For invertible matrices, $AB = BA$.", "", Topic.MATRICES),
        ("We turn to Hessians.", "", Topic.SYMMETRY),
    ],
)
def test_remarks(text, name, topic):
    assert Remark(name, topic) in [one.content for one in said(text)]


@pytest.mark.parametrize(
    "text",
    [
        "Let $x$ be a real number.",
        "For all $x$, we have $y = 2x$.",
        "Differentiating with respect to $x$ gives $y = 2$.",
        "Let $A$ be an invertible matrix.",
        "Since $x = 2$, stop.",
        "This model is too complex.",
    ],
)
def test_no_remark(text):
    assert not any(isinstance(one.content, Remark) for one in said(text))


@pytest.mark.parametrize(
    ("text", "function"),
    [(r"Let $\sigma$ be the $\tanh$ activation.", "tanh"), (r"With ReLU as $\sigma$, go on.", "relu")],
)
def test_a_function_in_words(text, function):
    assert [one.content.body.op for one in said(text) if isinstance(one.content, Definition)] == [function]


@pytest.mark.parametrize(
    ("text", "point", "extent"),
    [
        (r"As $x \to 0^+$, stop.", ZERO, Extent.SENTENCE),
        (r"Let $x \to \infty$.", INFINITY, Extent.PARAGRAPH),
        ("For large $x$, stop.", INFINITY, Extent.SENTENCE),
        ("Suppose $x$ is small.", ZERO, Extent.PARAGRAPH),
    ],
)
def test_regimes(text, point, extent):
    assert Said(Tends("x", point), extent) in said(text)


@pytest.mark.parametrize("text", [r"Map $x \to y$.", "Take a large matrix $X$.", "Here $x$ is not small."])
def test_no_regime(text):
    assert not sure(text).tends


def test_conventions():
    assert Said(Convention("log_base", TWO), Extent.DOCUMENT) in said("Logarithms are to base 2.")
    assert sure("We do not work in bits.").log_base is None
