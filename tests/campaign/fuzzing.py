"""Documents with no truth value, which only have to be survived."""

import re
from functools import cache
from pathlib import Path

from tests.campaign.oracle import Claim
from tests.labelled import LABEL, documents

VOCABULARY = r"""
x y n i A W f L p X 0 1 2 -1 0.5 1e9 10 % = = = = < \le \ge \ne \approx \propto \iff \implies := \in \sim
+ - * / ^ _ ' ! , . ; | \| ( ) [ ] { } \{ \} & \\ $ $$ \frac \frac{1}{x} \sqrt \log \exp \sin \max \det
\sum \sum_{i=1}^n \sum_{i=0}^\infty \prod_i \int \int_0^1 dx \lim_{x\to0} \infty \partial \nabla \nabla_x
\frac{d}{dx} \frac{\partial L}{\partial W} x_i x_{ij} ^T ^{-1} ^2 \dots \cdot \odot \binom{n}{2} \delta_{ij}
\mathbb{R}^n \mathbb{R}^{n\times m} \mathbf{x} \hat \bar{x} \arg\min_x \mathbb{E}[X] P(A|B) H(X) \mathrm{Var}
N(0,1) \begin{pmatrix} \end{pmatrix} \begin{cases} \end{cases} \text{if} \left( \right) O(x^2) e \pi ?
"""
TOKENS = VOCABULARY.split()
PROSE = ("", "Let", "For all", "Then", "Solve", "where", "is symmetric, so", "are independent.", "\n", "\n\n")
PIECE = re.compile(r"\\[A-Za-z]+|\d+|\w+|\s+|.")
LINES = 5  # of a labelled document, which keeps a mutant as cheap as a few claims


def token_soup(rng, sound):
    formulas = (" ".join(rng.choices(TOKENS, k=rng.randint(1, 4))) for _ in range(6))
    return Claim(" ".join(f"{rng.choice(PROSE)} ${left} = {next(formulas)}$" for left in formulas), None)


@cache
def _labelled():
    paths = sorted((Path(__file__).parents[1] / "cases").glob("*.cases"))
    return [LABEL.sub("", text).splitlines() for path in paths for text in documents(path).values()]


def mutant(rng, sound):
    lines = rng.choice(_labelled())
    start = rng.choice([0, rng.randrange(len(lines))])
    pieces = PIECE.findall("\n".join(lines[start : start + LINES])) or [""]
    for _ in range(rng.randint(1, 6)):
        pieces[rng.randrange(len(pieces))] = rng.choice(["", rng.choice(pieces), rng.choice(TOKENS) + " "])
    return Claim("".join(pieces), None)
