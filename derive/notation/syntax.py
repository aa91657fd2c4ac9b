"""The syntax tree that LaTeX and typed maths share, and the stream that a document becomes.

The tree records what was written and decides nothing that needs context: whether `a(b)` is a product,
how far a sum or a logarithm reaches, and whether `wx` is one name are all left to `derive.reading`.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from derive.documents.model import Gap
from derive.source import Span

# Nodes


@dataclass(frozen=True, slots=True)
class Number:
    span: Span
    value: Fraction  # never negative
    unit: Fraction  # one in the last digit shown (0.690: 1/1000, 3.66e-5: 1e-7); 0 for a whole number


@dataclass(frozen=True, slots=True)
class Name:
    r"""Letters: `x`, `alpha` (for `\alpha`, `α` and typed `alpha`), `RSS`, `learning_rate`, `有房`.

    `font` is "" (plain), "bold" (`\mathbf`, `\boldsymbol`, `\bm`, `\vec`), "upright" (`\mathrm`, `\text`,
    `\operatorname`), "script" (`\mathcal`, `\mathscr`), "blackboard", or "unknown" for a command that nothing
    defines, used like a symbol (`\e`) or a function (`\tp(x)`). A plain run of ASCII letters is one
    Name with `splittable` set, since `wx` may be a product and `SE` a name; its scripts wrap the whole run.
    Typed `w1x1` is two Scripted names. A digit in a font, as in `\mathbf{1}`, is a Name too.
    """

    span: Span
    text: str
    font: str = ""
    splittable: bool = False
    # Which of the styles that mostly mean the same it has: "var" for `\varphi`, or a command such as "vec".
    variant: str = ""


@dataclass(frozen=True, slots=True)
class Word:
    r"""A word or sign with a fixed meaning, in its canonical spelling, whatever font or prefix it had.

    Functions (`\ln`, `ln`, `np.log`, `\mathrm{exp}`, `√`, `\operatorname{Tr}`) have the names in
    `derive.notation.vocabulary`. The rest are "sum", "prod", "int", "lim", "max", "min", "argmax", "argmin",
    "partial", "nabla", "infinity", "dots", "hole" (a `?` that stands for a side), "top", "star", "dagger",
    "bullet" (a dot or colon that stands for an index), "not", "empty", "union", "intersection", "plus" and
    "minus" (alone in a script). Any other sign that is a whole script has the name of its command.
    """

    span: Span
    text: str


@dataclass(frozen=True, slots=True)
class Accented:
    span: Span
    accent: str  # "hat", "bar", "tilde", "dot", "ddot" or "check"
    base: Node


@dataclass(frozen=True, slots=True)
class Scripted:
    """`x_i^2`, `f''`, `x²`, `x**2`, `X.T`, typed `x1`, and the limits on a big operator or a bracket."""

    span: Span
    base: Node
    sub: Node | None = None
    sup: Node | None = None
    primes: int = 0


@dataclass(frozen=True, slots=True)
class Postfix:
    span: Span
    operator: str  # "!", "!!", "%" or "degrees"
    base: Node


@dataclass(frozen=True, slots=True)
class Bracket:
    r"""Visible brackets, by their plain spelling: ( ) [ ] { } | ‖ ⟨ ⟩ ⌊ ⌋ ⌈ ⌉.

    `\left. f \right|` and the bar of `f |_{x=0}` open with "". TeX's own braces leave no node, except
    that a braced run or sum keeps its place as one factor.
    """

    span: Span
    opener: str
    inside: Node | None
    closer: str


@dataclass(frozen=True, slots=True)
class Command:
    """ "frac" and "binom" (two arguments), "sqrt" (the radicand, then the degree if there is one).

    Beside code, also "index" (a place that is no label) and "such that" (a range and its condition).
    """

    span: Span
    name: str
    arguments: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Operator:
    """Between the factors of a Run: "·" (`\\cdot`), "×", "*", "/", "@", "⊙", "∘", "⊗", "⊘", "∩", "∪", "∖".

    A "-" or "+" straight after another operator, as in `2 * -3`, is an Operator too.
    """

    span: Span
    text: str


@dataclass(frozen=True, slots=True)
class Run:
    """Two or more factors and operators in written order, up to a `+` or `-`."""

    span: Span
    items: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Signed:
    """Terms, each with the sign before it: "+", "-", "±", "∓", or "" for the first."""

    span: Span
    signs: tuple[str, ...]
    terms: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Separated:
    """A flat list with the "," ";" "|" "‖" or ":" that stands between each two items."""

    span: Span
    items: tuple[Node, ...]
    separators: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Related:
    """Relations inside a bracket, a script or a case, as in `P(X = 1)`, `i = 1` and `x → 0`. Not links."""

    span: Span
    members: tuple[Node, ...]
    signs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Matrix:
    """A matrix or array environment. Its brackets are part of it; `vmatrix` is a Matrix inside bars."""

    span: Span
    rows: tuple[tuple[Node, ...], ...]


@dataclass(frozen=True, slots=True)
class Cases:
    """Each value with its condition, less the "if"; None for "otherwise". Several are Separated."""

    span: Span
    branches: tuple[tuple[Node, Node | None], ...]


@dataclass(frozen=True, slots=True)
class Opaque:
    """A part that is kept as it was written, and equals only itself.

    It is a command that nothing defines with its arguments, a sign that has no meaning for us, or a
    bracket, a script or an environment that holds more than a formula.
    """

    span: Span
    text: str
    subject: str  # what it is, in words for a reader; "" for a command that nothing defines


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Stands for a whole side that could not be read to its end."""

    span: Span
    token: Span
    code: str  # "unreadable", "unbalanced-bracket", "doubled-sign" or "over-limit"
    message: str
    mended: tuple[tuple[Span, str, Node], ...] = ()  # one-token edits that make it parse, each with its tree


Node = (
    Number
    | Name
    | Word
    | Accented
    | Scripted
    | Postfix
    | Bracket
    | Command
    | Operator
    | Run
    | Signed
    | Separated
    | Related
    | Matrix
    | Cases
    | Opaque
    | Unreadable
)

# The stream


@dataclass(frozen=True, slots=True)
class Sign:
    r"""A relation sign.

    `text` is "=", ":=" (`\triangleq`, `\equiv`, `\overset{def}{=}`), "=:", "!=" (`\overset{!}{=}`), "←",
    "=d" (in distribution), "=?" (asked), "≈", "≠", "<", "≤", ">", "≥" or "∝", which are links, or "∈", "∉",
    "∼", "→", "⊥", "⊂", "⊃", "≻", "⪰", "≺", "⪯", "≪" or "≫", which are not. After a calculation `~` is "≈".
    """

    span: Span
    text: str
    reason: str = ""  # the words or the reference set above or below it
    modulus: int = 0  # of a congruence between whole numbers


@dataclass(frozen=True, slots=True)
class Chain:
    """Members joined by relation signs, over as many rows as they take. A lone expression has no signs.

    The first member is None if the formula opens with a sign, and so goes on from the chain before it.
    A member may be Separated, as on the left of `a, b > 0` and the right of `i = 1, …, n`.
    """

    span: Span
    members: tuple[Node | None, ...]
    signs: tuple[Sign, ...]
    display: bool = False
    typed: bool = False  # found in prose, with no delimiters
    code: bool = False  # found in code: it may be confirmed, and is never refuted
    label: str = ""  # from `\label`, `\tag` or a directive
    units: tuple[str, ...] = ()  # the unit dropped from the end of each member ("bits", "km"), or ""
    # For each member, less likely readings of the same text. A link that holds in one is not refuted.
    rivals: tuple[tuple[Node, ...], ...] = ()
    # The members that were read by a guess, as when words were dropped. They may be confirmed.
    guessed: frozenset[int] = frozenset()
    asides: tuple[Chain, ...] = ()  # what braces say of its parts


@dataclass(frozen=True, slots=True)
class Arrow:
    """An implication between two equations, or between an equation and words."""

    span: Span
    both_ways: bool


@dataclass(frozen=True, slots=True)
class Words:
    r"""Prose, and what a formula holds besides maths: `\text{where}`, `\forall` ("for all"), `\lor` ("or"),
    and the comma or full stop after a chain."""

    span: Span
    text: str


@dataclass(frozen=True, slots=True)
class Table:
    """A grid whose cells are chains (a lone number is one), words, or empty."""

    span: Span
    rows: tuple[tuple[Chain | Words | None, ...], ...]


Item = Chain | Arrow | Words | Gap | Table
