"""Each row of the tables of lemmas and of named properties, against numbers."""

import pytest

import derive
from derive.checker.settings import Settings
from derive.checker.walk import Walk
from derive.documents.load import read_text
from derive.evaluate.compare import compare
from derive.evaluate.outcomes import Agrees
from derive.kernel.arguments import entailed
from derive.reading.prose.properties import CONSTANT, DESCRIBING, PROPERTIES, VECTOR, term_of
from derive.reading.readings import Readings
from derive.reading.resolution import Choices
from derive.reading.resolve import resolve
from derive.reading.scope import Definition, Scope
from derive.symbolic import consequences
from derive.symbolic.lemmas import LEMMAS
from derive.symbolic.parts import Parts
from derive.terms import build as b
from derive.terms.claims import Claim
from derive.terms.walk import substitute

SETTING = r"Let $u, v, w_i \in R^d$, $A \in R^{m \times d}$, $a, c > 0$ and $k \ge 0$. "
each_lemma = pytest.mark.parametrize("lemma", LEMMAS, ids=lambda lemma: lemma.instances.__name__)


def claim_of(bound):
    *_, last = Walk(read_text(f"{SETTING}Then ${bound}$."), Settings()).run()
    return Readings(last.link).likeliest.claim


@each_lemma
def test_a_lemma_holds_at_every_point(lemma):
    claim = claim_of(lemma.example)
    instances = list(lemma.instances(Parts([claim.left, claim.right])))
    assert instances
    for instance in instances:
        assert isinstance(compare(Claim(instance, "=", b.ONE, claim.assumptions), thorough=True), Agrees)


@each_lemma
def test_a_lemma_proves_its_example(lemma):
    found = entailed(claim_of(lemma.example), ())
    assert found
    assert not lemma.name or lemma.name in found.lemmas


def test_a_wrong_lemma_proves_nothing(monkeypatch):
    claim = claim_of(r"\|u + v\|^2 \le \|u\|^2 + \|v\|^2")
    wrong = LEMMAS[0]._replace(instances=lambda parts: iter([b.compare(claim.left, "≤", claim.right)]))
    monkeypatch.setattr(consequences, "LEMMAS", (wrong,))
    assert entailed(claim, ()) is None


# A function that has each property, and what stands for its constant c and its vector u
WITNESSES = {
    "convex": ("z^4", "", ""),
    "concave": ("-z^2", "", ""),
    "strongly-convex": ("3 z^2 + z^4", "6", ""),
    "smooth": (r"6 \cos z", "6", ""),
    "lipschitz-gradient": (r"6 \sin z", "6", ""),
    "lipschitz": (r"2 \sin z", "2", ""),
    "nonexpansive": (r"\cos z", "", ""),
    "minimiser": ("(z - 2)^2", "", "2"),
    "free-minimiser": ("(z - 2)^2", "", "2"),
    "minimum": ("z^2 + 5", "", "5"),
    "subgradient": ("z^2", "", "2 p"),
    "unbiased": ("z^2", "", "2 p"),
}


@pytest.mark.parametrize(("cue", "row"), [*PROPERTIES.items(), *DESCRIBING.items()])
def test_a_property_means_what_holds_of_a_function_that_has_it(cue, row):
    function, constant, vector = WITNESSES[cue]
    scope = Scope({"f(#)": (Definition(term_of("f(z) = 0").args[0], value(function), (b.sym("z"),)),)})
    values = {CONSTANT: value(constant or "1"), VECTOR: value(vector or "1")}
    for meaning in row.meanings:
        written = substitute(term_of(meaning.replace(r"\mathbb{E}[u]", "u")), values)
        resolved = resolve(scope, [written], Choices(scalars=True), same_shape=False)
        claim = Claim(resolved.terms[0], "=", b.ONE, resolved.assumptions)
        assert isinstance(compare(claim, thorough=True), Agrees), meaning


def value(formula):
    return term_of(f"0 = {formula}").args[1]


def test_a_step_names_what_it_used():
    text = r"""For all $y \in R^d$,
    $$g(y) \le \langle a, y \rangle. \tag{3}$$
    Hence $$g(x_{t+1}) \le \|a\| \|x_{t+1}\|.$$"""
    last = derive.check_text("\n".join(map(str.strip, text.splitlines()))).results[-1]
    assert last.message == "by (3) at y = x_{t+1}, and the Cauchy-Schwarz inequality"
    assert 2 in last.uses
