"""Which calls of a claim are probability, which symbols are random, and which are events."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.reading.probability.laws import Laws
from derive.terms.build import ONE
from derive.terms.fold import folded
from derive.terms.probability import MOMENTS, Operator, is_capital, letter_of, operators
from derive.terms.term import Term
from derive.terms.walk import bound_by, contains, free_names, label_of, subterms, unnamed

_USUALLY_RANDOM = frozenset({"X", "Y", "Z", "epsilon"})
_MAY_BE_RANDOM = frozenset("xyzuvwerUVSTRNQGL")
# One letter before a plain bracket is as often a function. It needs one of these words in the text.
_NEEDS_A_CUE = {"V": "variance", "D": "variance", "h": "entropy", r"\langle": "probability"}


def probability_calls(terms: Sequence[Term], laws: Laws) -> dict[Term, Operator]:
    """The calls, labels among them, that are taken for probability."""
    written = dict(operators(*terms))
    found = {call: operator for call, operator in written.items() if _is_plausible(call, operator, laws)}
    entropies = {operator.stem for operator in found.values() if operator.kind == "entropy"}
    if _has_differential_entropy(terms, written, laws):
        entropies.add("h")
    found = {call: one for call, one in written.items() if call in found or one.stem in entropies}
    sure = laws.said or laws.all or any(_is_unmistakable(*pair) for pair in found.items())
    return found if sure else {}


def _has_differential_entropy(terms: Sequence[Term], written: dict[Term, Operator], laws: Laws) -> bool:
    """`h(X)` beside a logarithm, for an X whose distribution is named, and under no expectation."""
    named = [label_of(law.args[0]) for law in laws.of("follows")]
    alone = all(
        operator.stem == "h" and label_of(call.args[0]) in named for call, operator in written.items()
    )
    return alone and any(contains(term, "log", "ln") for term in terms)


def _lists_shares(term: Term) -> bool:
    """Whether it is, or names, a list of numbers that add up to 1."""
    listed = unnamed(term)
    shares = [folded(entry) for row in listed.args for entry in row.args] if listed.op == "matrix" else []
    return (
        all(share.op == "num" and share.number >= 0 for share in shares)
        and sum(s.number for s in shares) == 1
    )


def _is_plausible(call: Term, operator: Operator, laws: Laws) -> bool:
    if operator.slots != "#" and set(operator.slots) & set("|;"):
        return True
    if operator.stem in _NEEDS_A_CUE:
        capital = any(part.op == "sym" and is_capital(part) for part in subterms(*call.args, labels=True))
        return _NEEDS_A_CUE[operator.stem] in laws.said and (capital or operator.kind == "expect")
    if operator.kind in ("entropy", "information") and "entropy" not in laws.said:
        listed = len(call.args) > 1 and not free_names(call)
        known = {"p", "q", *(laws.random_names() if operator.kind == "entropy" else ())}
        return listed or all(
            is_capital(label_of(arg)) or label_of(arg).name in known or _lists_shares(arg)
            for arg in call.args
        )
    return True


def _is_unmistakable(call: Term, operator: Operator) -> bool:
    capitals = any(part.op == "sym" and is_capital(part) for part in subterms(*call.args, labels=True))
    joint = operator.slots != "#" and (operator.stem == "H" or operator.sub.isupper())
    under_a_law = "∼" in operator.sub or (operator.sub.startswith(("p", "q")) and "(" in operator.sub)
    return (
        joint
        or (operator.stem == "E" and under_a_law)
        or (operator.stem == "H" and all(map(_lists_shares, call.args)))
        or len(operator.stem) > 1
        or bool(set(operator.slots) - set("#,"))
        or (capitals and operator.stem in "EPHI")
    )


def _symbols(term: Term, calls: dict[Term, Operator]) -> Iterator[Term]:
    """The symbols outside any probability operator, without indices and bound variables."""
    seen, stack = set(), [term]
    while stack:
        part = stack.pop()
        if part in seen or part in calls or label_of(part) in calls:
            continue
        seen.add(part)
        if part.op == "sym":
            yield part
        elif bound := bound_by(part):
            yield from (symbol for symbol in _symbols(part.args[0], calls) if symbol not in bound)
        else:
            stack.extend(
                part.args[1:] if part.op == "named" else part.args[:1] if part.op == "entry" else part.args
            )


def random_names(sides: Sequence[Term], calls: dict[Term, Operator], laws: Laws) -> set[str]:
    """Random by the text, or else by custom. A symbol that leaves an expectation is constant."""
    random, constant = laws.random_names(), laws.names("constant")
    outside = {symbol.name for side in sides for symbol in _symbols(side, calls)}
    bodies = [
        list(_symbols(arg, calls))
        for call, operator in calls.items()
        if operator.kind in MOMENTS or set(operator.slots) & set("<>\\")
        for arg in call.args[operator.sub.count("#") :]
        if operator.kind in MOMENTS or any(map(is_capital, _symbols(arg, calls)))
    ]
    # E_x averages over x, even where x stands outside it too.
    below = {name for call, one in calls.items() if one.kind in MOMENTS for name in call.name.subscript}
    random |= {
        s.name
        for body in bodies
        for s in body
        if s.name in below and letter_of(s) in _MAY_BE_RANDOM | _USUALLY_RANDOM
    }
    stated = random - constant
    for body in bodies:
        # Beside noise or a stated random variable, a small letter such as the x of f(x) + ε is an input.
        has_source = any(symbol.name in stated or letter_of(symbol) == "epsilon" for symbol in body)
        for symbol in body:
            is_input = (
                has_source
                and len(letter_of(symbol)) == 1
                and not is_capital(symbol)
                and "hat" not in symbol.name.accents
            )
            if not is_input and _looks_random(symbol, len(body) == 1, symbol.name in outside, stated):
                random.add(symbol.name)
    for body in bodies:
        if not any(symbol.name in random for symbol in body):
            random.update(
                s.name for s in body if s.name not in outside | constant and letter_of(s) not in "abcdkmn"
            )
    return random - constant


def _looks_random(symbol: Term, alone: bool, outside: bool, stated: set[str]) -> bool:
    letter = letter_of(symbol)
    if outside and symbol.shape and ONE not in symbol.shape:
        return False
    if letter in _USUALLY_RANDOM or symbol.name.accents[:1] in (("hat",), ("tilde",)):
        return True
    if symbol.name.upper() in stated and not is_capital(symbol):
        return False
    is_sample = alone and bool(symbol.args) and letter in ("g", "m", "delta", "xi", "ell")
    return is_sample or (letter in _MAY_BE_RANDOM and (alone or not outside))


def event_of(item: Term, plain: frozenset[str] = frozenset()) -> Term:
    """An item of `P(…)` with its set signs as "and", "or" and "not". `A'` is "not A" if A is `plain`."""
    item = label_of(item)
    parts = tuple(event_of(arg, plain) for arg in item.args) if item.op in ("call", "mul") else ()
    if item.op == "mul" or item.name == r"# \cap #":
        return Term("and", parts)
    if item.name == r"# \cup #":
        return Term("or", parts)
    if item.name == r"# \setminus #":
        return Term("and", (parts[0], Term("not", parts[1:])))
    if item.op == "call" and item.name in (r"\neg #", r"\bar{#}"):
        return Term("not", parts)
    if item.op == "pow" and label_of(item.args[1]).name in ("c", "C", r"\complement"):
        return Term("not", (event_of(item.args[0], plain),))
    if item.op == "sym" and is_capital(item):
        if item.name == r"\Omega":
            return Term("and")
        name = item.name
        is_barred = name.accents[:1] == ("bar",)
        bare = name.but(accents=name.accents[1:]) if is_barred else name.but(primes=0)
        if is_barred or (name.primes and bare in plain):
            return Term("not", (Term("sym", item.args, bare),))
    return item
