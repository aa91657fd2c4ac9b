"""Names with a customary meaning: `dz` for ∂L/∂z, `y'` for dy/dx, and `x̄` for the mean of the x_i."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.reading.definitions import is_value, meanings, reached, sole_variable
from derive.reading.letters import SAMPLE_SIZES
from derive.reading.scope import ALL, OPEN, Definition, Scope
from derive.reading.written.stems import spelled
from derive.terms.build import ONE, TWO, ZERO, div, over, power, sub, sym
from derive.terms.names import PLACE, Name
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import free_names, free_symbols, substitute, subterms

_OF_SAMPLE = "(#)"  # the superscript
MAX_PARTIALS = 3
LOSSES = tuple(map(sym, ("L", r"\mathcal{L}", "J", r"\ell", r"\mathrm{loss}", r"\mathrm{cost}", "E", "C")))


def customary_definitions(scope: Scope, terms: Sequence[Term]) -> Iterator[Definition]:
    """Doubtful ones, unless the text has shown its loss in a line such as `da = dL/da`."""
    if scope.definitions:
        yield from _for_each_sample(scope, terms)
    yield from _means_of_draws(scope, terms)
    for symbol in subterms(*terms):
        if (
            symbol.op == "sym"
            and symbol.name.accents[:1] == ("bar",)
            and symbol is not terms[0]
            and not meanings(scope, symbol)
            and not any(_means_of_draws(scope, [symbol]))
        ) and (mean := _sample_mean(scope, symbol, terms)):
            yield Definition(symbol, mean, section=scope.section, doubtful=True)
        if symbol.op == "sym" and (slope := _subscripted(scope, symbol)):
            yield Definition(symbol, slope, section=scope.section, doubtful=True)
        if symbol.op == "call" and (partial := _subscripted_call(scope, symbol)):
            yield partial
        if symbol.name.accents[:1] == ("bar",) and (slope := _adjoint(scope, symbol)):
            yield Definition(symbol, slope, section=scope.section)
        if symbol.op != "sym" or not (symbol.name.primes or differentiated_name(symbol)):
            continue
        if any(not found.solved and not is_value(found) for found in meanings(scope, symbol)):
            continue
        if body := _primed(scope, symbol):
            yield Definition(symbol, body, section=scope.section, doubtful=True)
        elif body := gradient_named(scope, symbol, scope.loss):
            yield Definition(symbol, body, section=scope.section, doubtful=scope.loss is None)


def _means_of_draws(scope: Scope, terms: Sequence[Term]) -> Iterator[Definition]:
    """After "X_1, …, X_n are i.i.d.", `X̄` and `X̄_n` are their mean, and `S²` is likely their variance."""
    draws = [law.args for law in scope.laws if law.op == "probability.identical"]
    families = (law.args[0] for law in scope.laws if law.op == "probability.follows")
    draws = draws or [(x, scope.ranges[x.name][1]) for x in families if x.name in scope.ranges]
    if not draws or not (operators(*terms) or len(terms) == 1):
        return
    member, size, *_ = (*draws[-1], sym("n"))
    if len(member.args) != 1 or not member.name.is_capital:
        return
    barred = member.name.but(accents=("bar",))
    bare, mean = sym(barred.but(subscript=())), div(over("sum", member, *member.args, ONE, size), size)
    bodies = {bare: mean, sym(barred, size): mean}
    used = {part for term in terms for part, _ in reached(scope, term)}
    for head in filter(used.__contains__, bodies):
        if not any(scope.sentence <= found.until for found in meanings(scope, head)):
            yield Definition(head, bodies[head], section=scope.section)
    variance = power(sym("S"), TWO)
    if variance in subterms(*terms) and not meanings(scope, variance) and not meanings(scope, sym("S")):
        centre = substitute(mean, {member.args[0]: sym("j")})
        squares = over("sum", power(sub(member, centre), TWO), *member.args, ONE, size)
        yield Definition(variance, div(squares, sub(size, ONE)), section=scope.section, doubtful=True)


def _for_each_sample(scope: Scope, terms: Sequence[Term]) -> Iterator[Definition]:
    """With `a = wx + b` defined and `x^{(i)}` in use, `a^{(i)}` is `w x^{(i)} + b`."""
    index = sym("i")
    symbols = (part for term in terms for part, _ in reached(scope, term) if part.op == "sym")
    bare = {s: sym(s.name.but(superscript="")) for s in symbols if s.name.superscript == _OF_SAMPLE}
    data = {plain.name for plain in bare.values() if not _has_formula(scope, plain)}
    pending = [plain for symbol, plain in bare.items() if len(symbol.args) == 1]
    for plain in dict.fromkeys(pending) if data else ():
        for part, found in reached(scope, plain):
            head = _of_sample(part, index)
            if not found or part.op != "sym" or part.args or meanings(scope, head):
                continue
            varying = [s for s in free_symbols(found.body) if not s.args and _reaches(scope, s, data)]
            if varying:
                body = substitute(found.body, {s: _of_sample(s, index) for s in varying})
                yield Definition(head, body, (index,), None, found.line, scope.section, doubtful=True)


def _of_sample(symbol: Term, index: Term) -> Term:
    return sym(f"{symbol.name}^{{{_OF_SAMPLE}}}", index)


def _reaches(scope: Scope, symbol: Term, names: set[Name]) -> bool:
    return any(part.name in names for part, _ in reached(scope, symbol))


def _sample_mean(scope: Scope, symbol: Term, terms: Sequence[Term]) -> Term | None:
    """The mean of the family that the link, or a definition that it uses, sums over."""
    bodies = [found.body for term in terms for _, found in reached(scope, term) if found]
    sizes = [sym(size) for size in SAMPLE_SIZES if size in free_names(Term("row", tuple(terms)))]
    for whole in (part for part in subterms(*terms, *bodies) if part.op in ("sum", "prod")):
        low, high = whole.args[2:]
        if (low is OPEN and high is not OPEN) or not (found := _averaged(symbol, whole)):
            continue
        member, index = found
        count = high if low is ONE and high is not OPEN else over("sum", ONE, index, low, high)
        if low in (OPEN, ZERO, ONE):
            return div(over("sum", member, index, low, high), sizes[0] if sizes and high is OPEN else count)
    return None


def _averaged(mean: Term, whole: Term) -> tuple[Term, Term] | None:
    """The `y_{ij}` of a sum that `ȳ_i` is the mean of, and its j. `X̄_n` has its size for an index."""
    if set(mean.name.subscript) - {PLACE} or mean.name.superscript or mean.name.primes:
        return None
    stem = mean.name.stem.but(accents=mean.name.accents[1:])
    kept = [index for index in mean.args if index not in (ALL, whole.args[3])]
    for member in subterms(whole.args[0]):
        is_kin = member.op == "sym" and member.name.stem == stem and not set(member.name.subscript) - {PLACE}
        others = [index for index in member.args if index not in kept] if is_kin else []
        if len(others) == len(member.args) - len(kept) == 1 and whole.args[1] in (OPEN, others[0]):
            return (member, others[0]) if others[0].op == "sym" else None
    return None


def _adjoint(scope: Scope, symbol: Term) -> Term | None:
    """After `ȳ = ∂L/∂y`, a bar means the same over whatever `y` is computed from."""
    if symbol.op != "sym" or meanings(scope, symbol):
        return None
    for found in (group[0] for group in scope.definitions.values()):
        slope = found.body
        if slope.op == "diff" and slope.args[1] is _unbarred(found.head) and scope.sentence <= found.until:
            plain = _unbarred(symbol)
            if plain and _reaches(scope, slope.args[1], {plain.name}):
                return slope.with_args((slope.args[0], plain))
    return None


def _unbarred(symbol: Term) -> Term | None:
    accents = symbol.name.accents
    return sym(symbol.name.but(accents=accents[1:]), *symbol.args) if accents[:1] == ("bar",) else None


def _subscripted(scope: Scope, symbol: Term) -> Term | None:
    """`f_{xy}` for a function that is defined with those arguments."""
    letters = ",".join(symbol.name.subscript)
    if not (letters.isalpha() and len(letters) <= MAX_PARTIALS) or meanings(scope, symbol):
        return None
    function = symbol.name.but(subscript=())
    heads = (d.head for slots in ("#,#", "#,#,#") for d in scope.definitions.get(f"{function}({slots})", ()))
    body = next((head for head in heads if all(sym(letter) in head.args for letter in letters)), None)
    for letter in letters if body else "":
        body = Term("diff", (body or symbol, sym(letter)), r"\partial")
    return body


def _subscripted_call(scope: Scope, call: Term) -> Definition | None:
    """`f_x(1, 2)` is that derivative at a point."""
    slope = None if call.name.indices or meanings(scope, call) else _subscripted(scope, sym(call.name.head))
    heads = [part for part in subterms(slope) if part.op == "call"] if slope else []
    if slope is None or len(heads[0].args) != len(call.args):
        return None
    return Definition(call.with_args(heads[0].args), slope, heads[0].args, section=scope.section)


def _has_formula(scope: Scope, symbol: Term) -> bool:
    return any(not is_value(found) and not found.solved for found in meanings(scope, symbol))


def _primed(scope: Scope, symbol: Term) -> Term | None:
    plain = sym(symbol.name.but(primes=0), *symbol.args)
    calls = scope.definitions.get(f"{plain.name}(#)", ())
    body = plain if _has_formula(scope, plain) else calls[0].head if calls else None
    if plain is symbol or body is None or plain.name in scope.declarations:
        return None
    variable = body.args[0] if body.op == "call" else sole_variable(scope, plain)
    if variable is None or variable.op != "sym":
        return None
    for _ in range(symbol.name.primes):
        body = Term("diff", (body, variable), "d")
    return body


def differentiated_name(symbol: Term) -> Term | None:
    name = symbol.name
    if (
        symbol.op != "sym"
        or name.accents
        or not (name.is_word and name.font == "mathrm" and name.letter[0] == "d")
    ):
        return None
    stem = Name(spelled(name.letter[1:]))
    return sym(name.but(letter=stem.letter, font=stem.font), *symbol.args)


def gradient_named(scope: Scope, symbol: Term, loss: Term | None) -> Term | None:
    variable = differentiated_name(symbol)
    loss = loss or next((name for name in LOSSES if _has_formula(scope, name)), None)
    if variable is None or loss is None or variable is loss:
        return None
    if not any(part.name == variable.name for part, _ in reached(scope, loss)):
        return None
    return Term("diff", (loss, variable), r"\partial")
