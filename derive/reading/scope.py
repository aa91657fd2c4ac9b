r"""The context in which one link is resolved: a selection from the facts, laid out for looking up.

Reading has two stages. Syntax first becomes *written terms*, which have no shapes and no definitions put in;
`derive.reading.resolve` then turns those into the typed terms of `derive.terms.build`. A written term uses
the same ops, and leaves open what only shapes can settle:

- `mul` keeps the written order, and may be a matrix product. Its spelling is "" (side by side), "·", "×",
  "*", "@", or "⊙" for a product that is surely by entries. `div`, `pow` and `abs` may be an inverse, a matrix
  power and a determinant. `x^T` is `transpose`, though T may be a scalar exponent, and `x^{-T}` is that of
  `pow(x, -1)`.
- A symbol such as `x_{#}` or `A_{#}^{[2]}` may be one of a family, or an entry or a row of `x` or `A^{[2]}`;
  `x'` may be a new name or a transpose. `I`, `I_{#}`, `\mathbf{I}`, `\mathbf{1}`, `1_{#}`, `\mathbf{0}` and
  `\delta_{#,#}` are symbols too. `entry(term, i)` or `entry(term, i, j)` is a subscript on a bracket, and an
  index may be ALL (`A_{:,j}`).
- `call` is a function that may have a definition; `prime(call)` is its derivative at its argument.
- `diff(body, variable)` may be by any term (`\sigma^2`), and its body may be the bare name of a function.
  The variable of `\nabla f` is OPEN. A second derivative is two of them.
- Shorthand ops (`norm`, `inner`, `diag`, `softmax`, `total`, `mean`, `kron`) and `identity(n)` stand bare.
  The order of a norm with no subscript is 2.
- A limit of a sum or an integral that was not written is OPEN, and so is the variable of a bare `\sum`.
  A sum over a set (`i \in B`) has OPEN and the set's symbol as its limits.
- The base of a plain `\log` is OPEN. `e` and `\pi` are symbols, and constants unless the text says not.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field

from derive.terms.claims import Property
from derive.terms.domains import Domain
from derive.terms.term import Term

OPEN = Term("const", name="open")
ALL = Term("const", name="all")
END = sys.maxsize  # the number of a sentence that no document reaches


@dataclass(frozen=True)
class Definition:
    r"""`head = body`, in written terms.

    The head is a symbol (`z`, `z_1`, `s_i`), a call (`f(x)`), or any other term that was given a value
    (`\partial L / \partial z`, `E[X]`). It stands for every value of its parameters, which are symbols among
    its arguments: `i` in `s_i`, `x` in `f(x)`.
    """

    head: Term
    body: Term
    parameters: tuple[Term, ...] = ()
    shown: Term | None = None  # the number that its chain was rounded to
    line: int = 0
    section: int = 0
    order: int = 0  # later definitions have higher ones
    solved: bool = False  # the root of an equation, which does not replace the unknown in general formulas
    doubtful: bool = False  # it may be a special case or a fault, so no refutation rests on it alone
    refuted: bool = False  # a number that the data contradict, from which later lines may go on
    implied: bool = False  # no line states it: it is the argument that a chain rule passes through
    until: int = END  # the last sentence of its scope
    paragraph_end: int = END
    narrows: bool = (
        False  # it was assumed of a quantity that has a meaning of its own, and ends with its scope
    )
    supposed: bool = False  # the value of a case, as in "if y = 1", which binds general formulas too


@dataclass(frozen=True)
class Declaration:
    """A stated shape. No sizes make a scalar; one a vector that may serve as a row or a column; two a matrix.

    A size that was not stated ("a vector", "a matrix") is OPEN.
    """

    symbol: Term  # as written: `X`, `W_1`, or `x_i` for a whole family
    sizes: tuple[Term, ...]
    line: int = 0
    customary: bool = False  # the text only implies it, so it shows no clash


@dataclass(frozen=True)
class Scope:
    """Mappings are keyed by the name of a symbol or call, or else by the op. The latest comes first."""

    definitions: Mapping[str, tuple[Definition, ...]] = field(default_factory=dict)
    declarations: Mapping[str, tuple[Declaration, ...]] = field(default_factory=dict)
    domains: Mapping[str, Domain] = field(default_factory=dict)
    properties: Mapping[str, frozenset[Property]] = field(default_factory=dict)
    conditions: tuple[Term, ...] = ()  # written comparisons: `k < n`, `i ≠ j`, `Σ y_c = 1`
    ranges: Mapping[str, tuple[Term, Term]] = field(
        default_factory=dict
    )  # of an index (`j`) or family (`x_{#}`)
    rows: Mapping[str, tuple[Term, str]] = field(
        default_factory=dict
    )  # `x_{#}` is a "row" of `X`, or the like
    laws: tuple[Term, ...] = ()  # what is random, and how
    tends: Mapping[str, Term] = field(default_factory=dict)  # "as x → 0", "for large n"
    transposed: frozenset[str] = frozenset()  # names that the document transposes somewhere
    layout: str | None = None  # "numerator" or "denominator", once stated
    # Unstated, it is settled by first use, and apart for gradients and Jacobians: many notes mix the two.
    settled_layouts: Mapping[str, str] = field(default_factory=dict)
    log_base: Term | None = None  # once stated or settled
    base_is_inferred: bool = False  # from a line of arithmetic, which says nothing of calculus
    norm: Term | None = None  # the order of a bare ‖x‖, if the section says that it is not 2
    loss: Term | None = None  # what `dz` is the derivative of, once the text has shown that
    is_backward: bool = False  # the section speaks of a backward pass, where `dX` is a gradient
    divides_by_freedom: bool = False  # a confirmed line has shown that s² has the divisor n - 1
    decimals: frozenset[Term] = frozenset()  # those that the section has shown so far
    rounded: frozenset[Term] = frozenset()  # and of those, the ones that first stood as results
    section: int = 0
    sentence: int = 0  # the number of the one at hand


def key_of(head: Term) -> str:
    return head.name if head.op in ("sym", "call") else head.op


def size_of(members: Term) -> Term:
    """Of a set that a sum runs over."""
    return Term("sym", members.args, rf"\mathrm{{size}}_{{{members.name}}}")
