"""What must be true of the verdicts on any document, whatever they are."""

import re
from random import Random

from hypothesis import Phase, assume, given, note, settings
from hypothesis import strategies as st

import derive
from tests.campaign.algebra import DOMAINS, IDENTITIES, Setting, absolute, derivative, slope
from tests.campaign.oracle import truth
from tests.campaign.trees import damage, substitute, symbols, tree, write

# A document is a list of paragraphs with slots for its letters, none of which has a customary meaning.
SLOT = re.compile(r"<(\w)>")
SMALL, CAPITAL = "abcqrsuvw", "BGMQUW"
a, b, c = symbols("<a> <b> <c>")
USUAL = {"a": "a", "b": "b", "c": "c", "A": "B", "B": "G"}
OTHERS = {"a": "u", "b": "v", "c": "w", "A": "U", "B": "W"}

MATRICES = r"Let $<A>, <B> \in \mathbb{R}^{n \times n}$."
HEADINGS = ("## More", "## Example 1", "**Example 2.** Here is one.")
# Each with a term that is 0 only in that special case.
NARROWING = {
    "Let $<a> = 0$.": a,
    "Let $<a> = 1$ and $<b> = 1$.": a - b,
    "Let $<b> = 2$.": b - 2,
    "Assume $<a> > 0$ and $<b> > 0$.": absolute(a) - a,
    "Assume $<a> < 0$.": absolute(a) + a,
    "Suppose $<a> + <b> = 1$.": a + b - 1,
    "Suppose $<a> = <b>$.": a - b,
}
SYMMETRIC = MATRICES + " Assume that $<A>$ is symmetric."


def _identity(scene):
    sides = scene.fill(scene.rng.choice(IDENTITIES), 0)
    return [], sides[0], sides[1], {}


def _derivative(scene):
    body = scene.formula(1, [a, a, b]) * a
    return [], slope(body, a), derivative(body, a), {}


def _with_a_definition(scene):
    body, other = scene.formula(1), scene.formula(0)
    return [f"Let ${write(c)} = {write(body)}$."], other * (c + 1), other * body + other, {c: body}


def _with_values(scene):
    first, second = scene.rng.sample(range(2, 20), 2)
    lead = f"Let $<a> = {first}$ and $<b> = {second}$."
    return [lead], a * b + a, tree(first) * second + first, {a: first, b: second}


def true_equation(rng):
    """Its setting, the paragraphs that lead to it, its sides, and what its names stand for."""
    make = rng.choice([_identity, _identity, _derivative, _with_a_definition, _with_values])
    scene = Setting(rng, [a, b], DOMAINS[0] if make is _with_values else rng.choice(DOMAINS))
    leads, left, right, meanings = make(scene)
    return scene, leads, left, right, meanings


def stated(scene, leads, left, right, opening):
    return [*leads, f"{opening} {scene.relation(left, '=', right)}"]


def _equation(rng):
    scene, leads, left, right, _ = true_equation(rng)
    right = damage(right, rng) if rng.random() < 0.4 else right
    return stated(scene, leads, left, right, rng.choice(["So", "We have", "", scene.opening() + ","]))


def _solution(rng):
    factor, term, root = (rng.randint(2, 9) for _ in range(3))
    return [
        f"Solve ${factor}<a> + {term} = {factor * root + term}$.",
        f"So ${factor}<a> = {factor * root + rng.choice([0, 0, 2 * term])}$.",
        f"Hence $<a> = {root}$.",
    ]


def _matrix_rule(rng):
    right = rng.choice(["<B>^T <A>^T", "<A>^T <B>^T", "<B>^T <A>"])
    return [MATRICES, f"Then $(<A> <B>)^T = {right}$."]


def _bound(rng):
    sign = rng.choice([r"\ge", r"\le"])
    return [f"For all real $<a>$ and $<b>$, $<a>^2 + <b>^2 {sign} 2 <a> <b>$."]


def _context(rng):
    return [rng.choice([*NARROWING, SYMMETRIC, *HEADINGS])]


def chapter(rng):
    makers = rng.choices([_equation, _solution, _matrix_rule, _bound, _context], [5, 1, 1, 1, 3], k=3)
    # A document of one bare link is taken as a claim, so each has an opening link too.
    return ["# A chapter", "First, $1 + 1 = 2$.", *(paragraph for make in makers for paragraph in make(rng))]


def seeded(examples):
    """A smaller seed makes no simpler document, so nothing is shrunk."""
    run = settings(max_examples=examples, phases=[Phase.generate])
    return lambda test: run(given(st.integers(0, 2**32).map(Random))(test))


def text_of(paragraphs, letters=USUAL):
    return SLOT.sub(lambda slot: letters[slot[1]], "\n\n".join(paragraphs)) + "\n"


def results(text, front=""):
    """Those of the text, with another in front of it."""
    note(f"{front}\n{text}")
    found = derive.check_text(f"{front}\n{text}").results
    assert "internal-error" not in {result.code for result in found}
    return [result for result in found if result.sign.start > len(front)]


def verdicts(text, front=""):
    return [(result.verdict, result.code) for result in results(text, front)]


@seeded(15)
def test_renaming_letters_changes_no_verdict(rng):
    paragraphs = chapter(rng)
    letters = dict(zip(USUAL, rng.sample(SMALL, 3) + rng.sample(CAPITAL, 2), strict=True))
    assert verdicts(text_of(paragraphs, letters)) == verdicts(text_of(paragraphs))


@seeded(10)
def test_blank_lines_change_no_verdict(rng):
    paragraphs = chapter(rng)
    spaced = [paragraph + "\n" * rng.choice([1, 5, 100]) for paragraph in paragraphs]
    assert verdicts(text_of(spaced)) == verdicts(text_of(paragraphs))


@seeded(10)
def test_a_chapter_in_other_letters_changes_no_verdict(rng):
    front, text = text_of(chapter(rng), OTHERS), text_of(chapter(rng))
    assert verdicts(text, front) == verdicts(text)


@seeded(15)
def test_a_special_case_in_the_same_letters_confirms_no_more_and_no_less(rng):
    """It may still stop a refutation, since the text may mean it to apply."""
    front, text = (
        text_of(["# A special case", *rng.sample([*NARROWING, SYMMETRIC], 2)]),
        text_of(chapter(rng)),
    )
    for alone, after in zip(results(text), results(text, front), strict=True):
        assert after.verdict.confirms == alone.verdict.confirms, after.claim
        assert alone.verdict.refutes or not after.verdict.refutes, after.claim


@seeded(40)
def test_a_planted_slip_stays_confirmed_only_if_the_link_is_still_true(rng):
    """Some of the slips would be right in the special case of the chapter before."""
    scene, leads, left, right, meanings = true_equation(rng)
    special_case, vanishing = rng.choice(list(NARROWING.items()))
    opening = "So" if scene.domain is DOMAINS[0] else scene.opening() + ","

    def is_confirmed(side):
        text = text_of(["# A chapter", *stated(scene, leads, left, side, opening)])
        return results(text, text_of(["# A special case", special_case]))[-1].verdict.confirms

    slipped = rng.choice([damage(right, rng), right + vanishing])
    sides = (substitute(side, meanings) for side in (left, slipped))
    assume(truth(*sides, scene.draw, sound=False) is False and is_confirmed(right))
    assert not is_confirmed(slipped)
