"""Where sentences stand. Each is found by a word of its own."""

import pytest

from derive.documents.load import read_text
from derive.notation.stream import parse_document
from derive.reading.prose.outline import places
from derive.reading.prose.sentences import sentences


class Outline:
    def __init__(self, text, markup="markdown"):
        document = read_text(text, markup=markup)
        self.sentences = list(sentences(parse_document(document)))
        self.places = places(self.sentences, document.blocks)

    def __getitem__(self, word):
        return next(p for p, s in zip(self.places, self.sentences, strict=True) if word in s.text)

    def reaches(self, word, other, end="block_end"):
        return getattr(self[word], end) >= self[other].number


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("markdown", "# A\n\nSay alpha.\n\n## B\n\nSay inside.\n\n# C\n\nSay outside."),
        ("markdown", "A\n===\n\nSay alpha.\n\nB\n---\n\nSay inside.\n\nC\n===\n\nSay outside."),
        ("markdown", "<h2>A</h2>Say alpha.<h3>B</h3>Say inside.<h1>C</h1>Say outside."),
        ("markdown", "Say alpha.\n\nSay inside.\n\n### A\n\nSay outside."),
        ("rst", "Aa\n~~~\n\nSay alpha.\n\nBb\n===\n\nSay inside.\n\nCc\n~~~\n\nSay outside."),
        ("tex", r"\section{A} Say alpha. \subsection{B} Say inside. \section{C} Say outside."),
        ("python", 'def f():\n    """Say alpha.\n\n    Say inside."""\ndef g():\n    """Say outside."""\n'),
    ],
)
def test_a_section_holds_its_subsections(markup, text):
    outline = Outline(text, markup)
    assert outline.reaches("alpha", "inside", "section_end")
    assert not outline.reaches("alpha", "outside", "section_end")


BLOCKS = [
    ("tex", "\\begin{example} Say alpha.\n\nSay inside. \\end{example} Say outside."),
    ("tex", r"\begin{thm} Say alpha. \end{thm} \begin{proof} Say inside. \end{proof} Say outside."),
    ("tex", r"\newtheorem{bsp}{Beispiel} \begin{bsp} Say alpha. Say inside. \end{bsp} Say outside."),
    ("tex", r"\begin{itemize} \item Let alpha be. Then inside. \item Say outside. \end{itemize}"),
    ("rst", ".. prf:example::\n\n   Say alpha.\n\n   Say inside.\n\nSay outside."),
    ("markdown", "```{prf:theorem}\nSay alpha.\n```\n\n```{prf:proof}\nSay inside.\n```\n\nSay outside."),
    ("markdown", "::: {#exm-one}\nSay alpha.\n\n::: wide\nSo.\n:::\n\nSay inside.\n:::\n\nSay outside."),
    ("markdown", "::: {.exercise}\nSay alpha.\n:::\n\n::: solution\nSay inside.\n:::\n\nSay outside."),
    ("markdown", "**Example 3.** Say alpha.\n\nSay inside.\n\n**Example 4.** Say outside."),
    ("markdown", "Exercise 2\n\nSay alpha.\n\nSolution: Say inside.\n\nDefinition: Say outside."),
    ("markdown", "Theorem (Euler). Say alpha.\n\n*Proof.* Say inside. ∎\n\nSay outside."),
    ("markdown", "## Exercise 1\n\nSay alpha.\n\n## Solution\n\nSay inside.\n\n## More\n\nSay outside."),
    ("markdown", "**Satz 1.** Say alpha.\n\n**Beweis.** Say inside.\n\n**Bemerkung:** Say outside."),
    ("markdown", "**例 1** 设 alpha。\n\n解：inside。\n\n**定理 2** 设 outside。"),
    ("markdown", "For example, say alpha.\n\n$$x = 1$$\n\nwhere inside is.\n\nSay outside."),
    ("markdown", "- Suppose alpha.\n\n  Then inside.\n- Say outside."),
]


@pytest.mark.parametrize("spacing", ["\n\n", "\n\n\n\n\n"])
@pytest.mark.parametrize(("markup", "text"), BLOCKS)
def test_a_block_ends(markup, text, spacing):
    outline = Outline(text.replace("\n\n", spacing), markup)
    assert outline.reaches("alpha", "inside")
    assert outline["alpha"].block_end == outline["inside"].block_end
    assert not outline.reaches("alpha", "outside")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("tex", r"\begin{definition} Say alpha. \end{definition} Say later."),
        ("markdown", "**Assumption 1.** Say alpha.\n\n**Theorem 1.** Say later."),
        ("markdown", "- Let alpha be.\n- Let beta be.\n\nSay later."),
        ("markdown", "Theorem 2 shows alpha.\n\nExample: Say later."),
        ("markdown", "Note: say alpha.\n\nExample: Say later."),
    ],
)
def test_what_is_no_block(markup, text):
    assert Outline(text, markup).reaches("alpha", "later")


def test_a_solution_with_another_number_is_apart():
    assert not Outline("Exercise 2. Say alpha.\n\nSolution 1. Say later.").reaches("alpha", "later")


def test_a_proof_is_not_in_its_theorem():
    outline = Outline("Say first.\n\nLemma 1. Say alpha.\n\nProof. Say later.")
    assert [outline[word].in_theorem for word in ("first", "alpha", "later")] == [False, True, False]


@pytest.mark.parametrize("spacing", ["\n", "\n\n"])
def test_a_paragraph_holds_the_list_that_it_leads_into(spacing):
    outline = Outline(spacing.join(["Say alpha:", "- Say one.", "- Say two.", "\nSay later."]))
    assert outline.reaches("alpha", "two", "paragraph_end")
    assert not outline.reaches("alpha", "later", "paragraph_end")
    assert not outline.reaches("one", "two", "paragraph_end")


@pytest.mark.parametrize(
    "text",
    [
        "## Common mistakes\n\nSay alpha.\n\n## Rules\n\nNow we say later things.",
        "True or false?\n\n1. Here we say alpha.\n\n2. Say so.\n\nNow we say later things.",
    ],
)
def test_questioned(text):
    outline = Outline(text)
    assert outline["alpha"].questioned
    assert not outline["later"].questioned


def test_an_empty_document():
    assert Outline("").places == []
