"""Which row of the table of distributions `X ∼ Gamma(a, b)` means, by the words and letters around it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from derive.notation import syntax as s
from derive.notation.trees import descendants
from derive.reading.prose import cues
from derive.reading.prose.sentences import Sentence
from derive.terms import build as b
from derive.terms.distributions import rows_named
from derive.terms.fold import folded
from derive.terms.probability import ROW_SEPARATOR, UNLIKELY, group, law, letter_of
from derive.terms.term import Term
from derive.terms.walk import free_symbols

# The words that choose the first or the second row of a spelling.
_CUES = {
    "exponential": ("by-rate", "by-scale"),
    "gamma": ("by-rate", "by-scale"),
    "normal": ("spread", "deviation"),
    "geometric, counting trials": ("by-trials", "by-failures"),
    "uniform": ("continuous", "discrete"),
}
# Where no word does, the letter of the last parameter may.
_LETTERS = {
    "exponential": ({"lambda"}, set[str]()),
    "gamma": ({"lambda", "b"}, {"theta"}),
    "normal": (set[str](), {"sigma"}),
}
# Neither convention is the usual one.
_EVEN = frozenset({"gamma", "geometric, counting trials"})


def follows(subject: Term, distribution: Term, text: str) -> Term | None:
    stem, parameters = _parts(distribution)
    rows = [row for row in rows_named(stem) if len(row.parameters) == len(parameters)]
    if (
        not rows
        and (listed := rows_named(stem))
        and listed[0].name in ("categorical", "Dirichlet")
        and parameters
    ):
        rows, parameters = listed, (b.matrix([[parameter] for parameter in parameters]),)
    if not rows:
        return None
    names = [row.name for row in rows if not row.vector] or [rows[0].name]
    is_bare = bool(parameters) and parameters[-1].op in ("sym", "num")
    if names[0] == "normal" and is_bare and cues.has("probability.by-precision", text):
        return None  # no row takes the inverse of the variance
    if names[1:]:
        names = _chosen(names, parameters, text)
    return law("follows", subject, *parameters, name=ROW_SEPARATOR.join(names))


def parameterisations(sentence: Sentence) -> Iterator[str]:
    """The rows that a sentence chooses for its section, as in "we write the gamma by shape and rate"."""
    text = sentence.text
    is_shown = cues.has("probability.notation", text) and any(map(_is_normal_by_deviation, sentence.chains))
    if is_shown or cues.has("probability.second-is-deviation", text):
        yield rows_named("normal")[1].name
    for usual in ("gamma", "exponential"):
        if cues.has("probability.parameterised", text) and cues.has(f"probability.{usual}", text):
            rows = zip(rows_named(usual), _CUES[usual], strict=False)
            said = [row.name for row, cue in rows if cues.has(f"probability.{cue}", text)]
            yield from said if len(said) == 1 else ()


def _is_normal_by_deviation(chain: s.Chain) -> bool:
    """Whether it ends in `N(μ, σ)`, with no square."""
    parts = list(descendants(last)) if (last := chain.members[-1]) else []
    if any(isinstance(part, s.Number) for part in parts):
        return False
    names = [part.text for part in parts if isinstance(part, s.Name | s.Word)]
    return names in (["N", "mu", "sigma"], ["Normal", "mu", "sigma"])


def uniform_on(subject: Term, members: Sequence[Term | None]) -> Term | None:
    """The law of one member of a set, each as likely as the next. None among them stands for dots."""
    known = [folded(member) for member in members if member]
    numbers = [member.number for member in known if member.op == "num"]
    if len(known) < len(members):
        start = [member.number for member in known[: members.index(None)] if member.op == "num"]
        counts = all(second - first == 1 for first, second in pairwise(start))
        whole = start and members[-1] and all(number.denominator == 1 for number in numbers)
        return (
            law("follows", subject, known[0], known[-1], name="discrete uniform")
            if counts and whole
            else None
        )
    # Some write {1, 6} for all six faces.
    is_range = len(numbers) == 2 and numbers[1] - numbers[0] > 1 and sum(numbers) != 0
    if len(set(numbers)) < max(len(members), 2) or is_range:
        return None
    share = b.num(Fraction(1, len(numbers)))
    return law("table", group(subject), *(group(b.num(number), share) for number in numbers))


def _parts(term: Term) -> tuple[str, Sequence[Term]]:
    r"""The name and the parameters, also where they were read as a product, as in `\chi^2(k)` and `t_n`."""
    if term.op == "pow" and term.args[1] is b.TWO and letter_of(term.args[0]).startswith("chi"):
        term = term.args[0]
    if term.op == "mul" and len(term.args) == 2:
        head, last = term.args
        head = head.args[0] if head.op == "pow" else head
        return head.name, [row.args[0] for row in last.args] if last.op == "matrix" else [last]
    if term.op == "sym" and len(term.name.subscript) == 1:
        return term.name.stem, term.args or [b.sym(*term.name.subscript)]
    if term.op == "exp":
        return "exp", term.args
    return term.name.stem, term.args[term.name.indices :] if term.op == "call" else ()


def _chosen(names: list[str], parameters: Sequence[Term], text: str) -> list[str]:
    usual, last = names[0], parameters[-1]
    if usual == "normal" and last.op == "pow":
        return names[:1]
    said = [
        name
        for name, cue in zip(names, _CUES.get(usual, ()), strict=False)
        if cues.has(f"probability.{cue}", text)
    ]
    if usual == "exponential" and last.op == "div":
        return [usual, UNLIKELY + names[1]]
    letters = _LETTERS.get(usual, ()) if last.op == "sym" else ()
    lettered = [name for name, known in zip(names, letters, strict=False) if letter_of(last) in known]
    # "With mean 1/λ" describes the distribution, and does not say what its parameter is.
    is_glossed = cues.has("probability.is-the-scale", text)
    if is_glossed and usual == "exponential" and last.op == "sym":
        return names[1:]
    if lettered == [usual] or len(said) != 1:
        said = lettered
    if said:
        return said
    is_open = usual in _EVEN or (usual == "exponential" and bool(free_symbols(last)))
    return names if is_open else [usual, UNLIKELY + names[1]]
