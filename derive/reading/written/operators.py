"""Sums, products, integrals, limits, extrema and derivative operators: each binds a variable."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from derive.notation import syntax as s
from derive.notation.trees import core, descendants, factors_of, listed, run_of, word_of
from derive.reading.definitions import is_quantity
from derive.reading.letters import COEFFICIENTS, DATA, MOMENTS_OF_A_LAW, SAMPLE_SIZES
from derive.reading.scope import OPEN
from derive.reading.written import builtins
from derive.reading.written.brackets import interval
from derive.reading.written.interface import Cursor, Reading
from derive.reading.written.leibniz import is_glyph, with_d_apart
from derive.reading.written.nodes import Unread, bracket_of, is_letter, is_operator, letters_of, undefined_in
from derive.reading.written.stems import stem_of
from derive.reading.written.symbols import label_text, written_name
from derive.terms import build as b
from derive.terms.names import PLACE, Name
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, free_symbols, fresh, substitute, subterms

SETS = {"union": r"\bigcup", "intersection": r"\bigcap"}
_CONSTANTS = COEFFICIENTS | MOMENTS_OF_A_LAW | {*SAMPLE_SIZES}


@dataclass(frozen=True)
class Range:
    variable: Term
    low: Term = OPEN
    high: Term = OPEN
    values: tuple[Term, ...] = ()  # a set that is written out
    condition: Term | None = None


def _scripts(node: s.Node) -> tuple[s.Node | None, s.Node | None]:
    return (node.sub, node.sup) if isinstance(node, s.Scripted) else (None, None)


def _written_as_call(cursor: Cursor, node: s.Node, *counts: int) -> list[Term] | None:
    """The arguments of a calculator's `sum(k, k, 1, n)` or `diff(f, x)`."""
    bracket = cursor.next
    if isinstance(node, s.Word) and isinstance(bracket, s.Bracket) and len(listed(bracket.inside)) in counts:
        cursor.take()
        return [cursor.reader.term(item) for item in listed(bracket.inside)]
    return None


def _ranges(reader: Reading, lower: s.Node | None, upper: s.Node | None) -> list[Range]:
    high = reader.term(upper) if upper else OPEN
    if lower is None:
        return [Range(OPEN, OPEN if upper is None else b.ONE, high)]
    if isinstance(lower, s.Command) and lower.name == "such that":
        *outer, inner = _ranges(reader, lower.arguments[0], upper)
        return [*outer, replace(inner, condition=reader.condition(lower.arguments[1]))]
    if isinstance(lower, s.Number):
        return [Range(OPEN, reader.term(lower), high)]
    if isinstance(lower, s.Separated) and any(word_of(item) == "dots" for item in lower.items[1:-1]):
        return _ranges(reader, lower.items[0], lower.items[-1])  # `k = 1, …, n`
    if isinstance(lower, s.Separated):
        ranges = [found for item in lower.items for found in _ranges(reader, item, upper)]
        last = ranges[-1]
        merged: dict[Term, Range] = {}
        for found in ranges:
            if found.variable in merged:
                found = replace(merged[found.variable], condition=found.condition)
            elif found == Range(found.variable, b.ONE if upper else OPEN, high):
                found = replace(last, variable=found.variable, condition=None)
            merged[found.variable] = found
        return list(merged.values())
    if not isinstance(lower, s.Related):
        names = letters_of(lower) if isinstance(lower, s.Name) and lower.splittable else factors_of(lower)
        return [Range(reader.term(name), b.ONE if upper else OPEN, high) for name in names]
    if _is_pair(reader, lower) and reader.choose("pairs", False, confirms=True):
        first, second = (Range(reader.term(name), b.ONE if upper else OPEN, high) for name in lower.members)
        return [first, replace(second, condition=reader.condition(lower))]
    return [
        replace(_related_range(reader, lower, high), variable=reader.term(name))
        for name in listed(lower.members[len(lower.members) == 3])
    ]


def _is_pair(reader: Reading, limit: s.Related) -> bool:
    """`Σ_{i≠j}` may run over both."""
    is_order = len(limit.signs) == 1 and limit.signs[0] in "≠<>≤≥"
    return is_order and all(stem_of(member) in reader.lexicon.indices for member in limit.members)


def _related_range(reader: Reading, limit: s.Related, high: Term) -> Range:
    members, signs = limit.members, limit.signs
    # With no upper limit, `x = g(y)` picks the terms, and is not where they start.
    if signs == ("=",) and not (high is OPEN and contains(reader.term(members[1]), "call")):
        return Range(OPEN, reader.term(members[1]), high)
    if signs == ("∈",):
        bracket = bracket_of(members[1], "{")
        items = listed(bracket.inside) if bracket else ()
        if any(word_of(item) == "dots" for item in items):
            return Range(OPEN, reader.term(items[0]), reader.term(items[-1]))
        if items and not isinstance(items[0], s.Separated):
            return Range(OPEN, values=tuple(map(reader.term, items)))
        return Range(OPEN, OPEN, reader.term(members[1]))
    if signs in (("≥",), (">",)) and isinstance(members[1], s.Number) and high is OPEN:
        return Range(OPEN, b.num(members[1].value + (signs == (">",))), b.INFINITY)
    if signs == ("≤", "≤"):
        return Range(OPEN, reader.term(members[0]), reader.term(members[2]))
    if signs == ("≤", "<") and isinstance(members[0], s.Number):
        return Range(OPEN, reader.term(members[0]), b.sub(reader.term(members[2]), b.ONE))
    return Range(OPEN, OPEN if high is OPEN else b.ONE, high, condition=reader.condition(limit))


def _reach(cursor: Cursor, ranges: list[Range], op: str) -> Term:
    """The rest of the run, up to a later operator or divisor that has no use for the index."""
    names: set[str] = {found.variable.name for found in ranges}
    items, end = cursor.items, len(cursor.items)
    for position in range(cursor.at + 1, end):
        if word_of(items[position]) in ("sum", "prod") and not word_of(items[position - 1]):
            later = {stem_of(part) for item in items[position:] for part in descendants(item)}
            lower, _ = _scripts(items[position])
            own = stem_of(lower.members[0] if isinstance(lower, s.Related) else lower) if lower else ""
            stems = [Name(name).stem for name in names]
            if own in names or not any(name and name in (stem or "") for name in stems for stem in later):
                end = position - is_operator(items[position - 1])
                break
    if op == "prod":
        end = _end_of_product(cursor, end, names)
    if end == len(items):
        return cursor.product()
    if end == cursor.at:
        raise Unread(items[end].span, "the operator before this has nothing to act on")
    body = cursor.reader.terms(items[cursor.at : end])
    cursor.at = end
    return body


def _end_of_product(cursor: Cursor, end: int, names: set[str]) -> int:
    """A factor with no index may stand inside a product or after it, and that changes the value."""
    reader, items = cursor.reader, cursor.items
    last = cursor.at
    for position in range(cursor.at, end):
        letters = "".join(stem_of(part) or "" for part in descendants(items[position]) if _is_short(part))
        last = position if any(name in letters for name in names) else last
    while last + 1 < end and (
        (bracket_of(items[last + 1]) and not bracket_of(items[last])) or word_of(items[last])
    ):
        last += 1
    dot = next((i for i in range(last + 1, end) if is_operator(items[i], "·", "×", "*")), end)
    goes_on = last + 1 < dot and not is_operator(items[last + 1])
    # A bracket closes the product, or makes what follows a function, such as a prior.
    if goes_on and reader.choose("product-reach", False, confirms=any(map(bracket_of, items[last:dot]))):
        return last + 1
    return dot if dot < end and reader.choose("product-dot", True, confirms=True) else end


def _is_short(node: s.Node) -> bool:
    return isinstance(node, s.Name) and (len(node.text) == 1 or node.splittable)


def _bind(op: str, body: Term, found: Range) -> Term:
    variable = found.variable
    if variable is not OPEN and (variable.op != "sym" or variable.args):
        plain = fresh(written_name(variable) if variable.op == "sym" else "u", body)
        body, variable = substitute(body, {variable: plain}), plain
    if found.values:
        parts = [substitute(body, {variable: value}) for value in found.values]
        return b.apply({"sum": "add", "prod": "mul"}.get(op, op.removesuffix("over")), *parts)
    if found.condition:
        neutral = {"sum": b.ZERO, "prod": b.ONE, "maxover": b.neg(b.INFINITY), "minover": b.INFINITY}[op]
        body = b.cases((body, substitute(found.condition, {found.variable: variable})), (neutral, b.ONE))
    return b.over(op, body, variable, found.low, found.high)


def _big(cursor: Cursor, node: s.Node) -> Term:
    op, reader = word_of(node), cursor.reader
    if arguments := _written_as_call(cursor, node, 4):
        return b.over(op, *arguments)
    ranges = _ranges(reader, *_scripts(node))
    body = _reach(cursor, ranges, op)
    if op == "sum" and isinstance(node, s.Word):
        body = _over_the_data(reader, body)
    for found in reversed(ranges):
        body = _bind(op, body, found)
    return body


def _over_the_data(reader: Reading, body: Term) -> Term:
    """A first course writes `Σ xy` for `Σ x_i y_i`. Any other letter might be a column of the data too."""
    symbols = free_symbols(body)
    data = [x for x in symbols if x.name in DATA and not is_quantity(reader.scope, x)]
    fixed = all(x in data or "bar" in x.name.accents or x.name in _CONSTANTS for x in symbols)
    if not fixed or contains(body, "call", "sum", "transpose", "norm"):
        return body
    reader.guesses |= bool(data)
    return substitute(body, {x: b.sym(x.name.but(subscript=(PLACE,)), b.sym("i")) for x in data})


def _of_sets(cursor: Cursor, node: s.Node) -> Term:
    """Only the probability of such a set has a value."""
    (found, *others), body = _ranges(cursor.reader, *_scripts(node)), cursor.product()
    if others or found.values or found.condition or found.variable.op != "sym":
        raise Unread(node.span, "a union or an intersection over this range is not compared")
    ends = [end for end in (found.low, found.high) if end is not OPEN]
    below = ("#", "#=#" if found.low is not OPEN else r"#\in #")[bool(ends)]
    name = Name.of(SETS[word_of(node)], subscript=(below,), superscript="#" * (len(ends) > 1), brackets="(#)")
    return b.call(name, found.variable, *ends, body)


def _extremum(cursor: Cursor, node: s.Node) -> Term:
    word, reader = word_of(node), cursor.reader
    lower, upper = _scripts(node)
    if lower is None and word in ("max", "min"):
        return builtins.read_function(cursor, node)
    ranges = _ranges(reader, lower, upper)
    body = cursor.product()
    if word.startswith("arg"):
        return Term(word, (body, *(found.variable for found in ranges), *_bounds(reader, lower)))
    for found in reversed(ranges):
        if found.variable.name not in reader.lexicon.indices or not _indexes(found.variable, body):
            is_free = all(found == Range(found.variable) for found in ranges)
            constraint = label_text(reader, lower) if lower and not is_free else ""
            return Term(f"{word}imum", (body, *(found.variable for found in ranges)), constraint)
        body = _bind(f"{word}over", body, found)
    return body


def _bounds(reader: Reading, lower: s.Node | None) -> list[Term]:
    """The comparisons under an `argmax`. A set that is only named adds none."""
    bounds = []
    for item in listed(lower) if lower else ():
        if not isinstance(item, s.Related):
            continue
        ends = core(item.members[-1])
        if item.signs != ("∈",):
            bounds.append(reader.condition(item))
        elif within := interval(reader, replace(item, members=(item.members[0], ends))):
            bounds += within
        elif isinstance(ends, s.Bracket):
            raise Unread(item.span, "an optimum over a listed set is not compared")
    return bounds


def _indexes(variable: Term, body: Term) -> bool:
    indexed = (part for part in subterms(body) if part.op in ("sym", "entry"))
    return any(variable in subterms(*part.args[part.op == "entry" :]) for part in indexed)


def _limit(cursor: Cursor, node: s.Node) -> Term:
    reader = cursor.reader
    if arguments := _written_as_call(cursor, node, 3):
        return b.limit(arguments[0], arguments[1], arguments[2])
    lower, _ = _scripts(node)
    if not (isinstance(lower, s.Related) and lower.signs == ("→",)):
        raise Unread(node.span, "this limit does not say what tends where")
    variable, point = lower.members
    side = 0
    if isinstance(point, s.Scripted) and word_of(point.sup or point.sub) in ("plus", "minus"):
        side, point = 1 if word_of(point.sup or point.sub) == "plus" else -1, point.base
    body, tending, end = cursor.product(), reader.term(variable), reader.term(point)
    if tending.op == "pow" and tending.args[0].op == "sym" and tending.args[1] is b.TWO:  # as a variance does
        square = fresh("u", body)
        body = substitute(body, {tending: square, tending.args[0]: b.apply("sqrt", square)})
        tending, side = square, 1 if end is b.ZERO else side
    elif tending.op == "sym" and tending.args and all(index.op == "num" for index in tending.args):
        body, tending = substitute(body, {tending: (plain := fresh(written_name(tending), body))}), plain
    return b.limit(body, _plain(tending, variable), end, side)


def _plain(variable: Term, node: s.Node) -> Term:
    if variable.op != "sym" or variable.args:
        raise Unread(node.span, "only a plain symbol can be the variable here")
    return variable


def _integral(cursor: Cursor, node: s.Node) -> Term:
    reader = cursor.reader
    if arguments := _written_as_call(cursor, node, 2, 4):
        return b.over("integral", *(*arguments, OPEN, OPEN)[:4])
    lower, upper = _scripts(node)
    if is_letter(lower, "R") and upper is None:
        low, high = b.neg(b.INFINITY), b.INFINITY
    elif lower and upper:
        low, high = (
            reader.term(end.members[-1] if isinstance(end, s.Related) else end) for end in (lower, upper)
        )
    else:
        low, high = OPEN, OPEN
    integrand, variable_node = _integrand(cursor, node)
    variable = reader.term(variable_node)
    if isinstance(lower, s.Related) and upper and reader.term(lower.members[0]) is not variable:
        raise Unread(lower.span, "limits for another variable than that of the integral are not compared")
    if low is OPEN and (region := lower or upper) and not _is_whole_space(region, variable_node):
        low, high = (
            b.sym(Name.of(end, subscript=(label_text(reader, region),))) for end in (r"\inf", r"\sup")
        )
        reader.guesses = True  # the region need not be an interval
    body = reader.terms(integrand) if integrand else b.ONE
    if _is_a_measure(variable, body):
        raise Unread(variable_node.span, "an integral against a measure or a process is not compared")
    term = _bind("integral", body, Range(variable, low, high))
    reader.integrated = term.args[1]
    # One sign may serve several differentials, as in `∫ p(x, y) dx dy`.
    while low is OPEN and len(rest := cursor.items[cursor.at : cursor.at + 2]) == 2:
        if not (is_glyph(rest[0]) and isinstance(core(rest[1]), s.Name | s.Accented)):
            break
        cursor.at += 2
        term = _bind("integral", term, Range(reader.term(rest[1]), OPEN, OPEN))
    return term


def _is_a_measure(variable: Term, body: Term) -> bool:
    """As in `∫ f(t) dW_t`, where the integrand moves with the index of a variable that it does not hold."""
    scripts = free_names(Term("row", variable.args[variable.op == "pow" :]))
    if variable.op == "pow" and scripts:
        return variable.args[0].name not in free_names(body)
    return bool(scripts & free_names(body)) and variable.name not in free_names(body)


def _is_applied(before: list[s.Node], variable: s.Node, after: list[s.Node]) -> bool:
    """As in `∫ g(x) dF(x)`, whose integrand has the argument and not the function."""
    bracket = after[0] if after and isinstance(after[0], s.Bracket) else None
    stems = {stem_of(part) for item in before for part in descendants(item)}
    is_argument = bracket and isinstance(bracket.inside, s.Name) and stem_of(bracket.inside) in stems
    return bool(is_argument) and stem_of(core(variable)) not in stems


def _with_density(before: list[s.Node], function: s.Node, argument: s.Node) -> tuple[list[s.Node], s.Node]:
    """`dF(x)` is `F'(x) dx`."""
    plain = function if isinstance(function, s.Scripted) else s.Scripted(function.span, function)
    assert isinstance(argument, s.Bracket) and argument.inside
    return [*before, replace(plain, primes=plain.primes + 1), argument], argument.inside


def _is_whole_space(region: s.Node, variable: s.Node) -> bool:
    r"""`\int_x`, `\int_\Theta` and `\int_{\mathcal{X}}` cover all that the variable can be."""
    name = core(region)
    letters = {part.text.lower() for part in descendants(variable) if isinstance(part, s.Name)}
    return isinstance(name, s.Name) and (
        name.text.lower() in (*letters, "omega", "r") or (name.font, name.text) == ("script", "X")
    )


def _integrand(cursor: Cursor, node: s.Node) -> tuple[list[s.Node], s.Node]:
    """Take the items up to this integral's own differential."""
    first, *rest = cursor.items[cursor.at :] or [node]
    items = with_d_apart([*factors_of(first), *rest], every=True)  # braces may hold the differential too
    if items and isinstance(fraction := items[0], s.Command) and fraction.name == "frac":
        *top, glyph, variable = (None, None, *with_d_apart(factors_of(fraction.arguments[0]), every=True))
        if glyph and variable and is_glyph(glyph):
            numerator = [item for item in top if item] or [s.Number(glyph.span, b.ONE.number, b.ZERO.number)]
            items[:1] = [
                replace(fraction, arguments=(run_of(numerator), fraction.arguments[1])),
                glyph,
                variable,
            ]
    depth = 0
    for position, item in enumerate(items[:-1]):
        depth += word_of(item) == "int"
        if is_glyph(item) and isinstance(core(items[position + 1]), s.Name | s.Accented):
            if not depth:
                before = items[: position - (position > 0 and is_operator(items[position - 1]))]
                variable, after = items[position + 1], items[position + 2 :]
                if _is_applied(before, variable, after):
                    cursor.items[cursor.at :] = items
                    cursor.at += position + 3
                    return _with_density(before, variable, after[0])
                leads = _differential_leads(before, variable, after)
                cursor.items[cursor.at :] = items
                cursor.at += len(items) if leads else position + 2
                return before + after if leads else before, variable
            depth -= 1
    if not (likely := _likely_variable(items, node)):
        raise Unread(node.span, "this integral has no differential")
    cursor.reader.guesses, cursor.at = True, len(cursor.items)
    return items, likely


def _likely_variable(integrand: list[s.Node], integral: s.Node) -> s.Node | None:
    """Of an integral between limits: its only letter, or the only one of the usual letters."""

    def letters(*nodes: s.Node) -> dict[str, s.Node]:
        names = (part for node in nodes for part in descendants(node) if isinstance(part, s.Name))
        return {one.text: one for name in names for one in (letters_of(name) if name.splittable else [name])}

    found, in_limits = letters(*integrand), letters(integral)
    free = [letter for letter in found if letter not in (*in_limits, "e", "pi")]
    likely = free if len(free) == 1 else [letter for letter in free if letter in ("x", "t")]
    is_plain = "d" not in found and not undefined_in(*integrand) and "int" not in map(word_of, integrand)
    return found[likely[0]] if len(likely) == 1 and is_plain and all(_scripts(integral)) else None


def _differential_leads(before: list[s.Node], variable: s.Node, after: list[s.Node]) -> bool:
    """Physicists write `∫ dx f(x)`, and `∫ dk/2π f(k)`."""
    if not after or is_operator(after[0]) or is_glyph(after[0]):
        return False
    letters = {part.text for part in descendants(variable) if isinstance(part, s.Name)}
    names = (part.text for item in before for part in descendants(item) if isinstance(part, s.Name))
    return not before or (
        word_of(after[0]) != "int" and not any(c in name for name in names for c in letters)
    )


def differentiated(cursor: Cursor, variables: list[Term], glyph: str) -> Term:
    """A derivative operator takes the function that follows it, or else the whole product."""
    reader, start = cursor.reader, cursor.at
    body = cursor.factor()
    outer = body if body.op == "transpose" else None
    inner = body.args[0] if outer else body
    is_score = inner.op in ("log", "ln") and inner.args[0].op == "call"
    whole = (
        inner.op == "call"
        or is_score
        or (inner.op == "sym" and is_quantity(reader.scope, inner) and inner not in variables)
    )
    more = cursor.next is not None and not is_operator(cursor.next)
    short = whole or _next_is_derivative(cursor)
    if more and not reader.choose("operand", short, confirms=short):
        cursor.at = start
        body, outer = cursor.adjacent(), None
    elif outer and whole:
        body = inner
    else:
        outer = None
    if is_operator(cursor.next) and _reaches_over_sign(cursor, body, is_whole=whole):
        cursor.at = start
        body = cursor.product()
    for variable in reversed(variables):
        body = Term("diff", (body, variable), glyph)
    return b.transpose(body, outer.name) if outer else body


def _reaches_over_sign(cursor: Cursor, body: Term, *, is_whole: bool) -> bool:
    """`d/dx (u) · v` is a term of the product rule, or the slope of a product, as it is if v = u."""
    if body.op == "num" and is_operator(cursor.next, "/"):
        return True
    sign, end = cursor.take(), cursor.at - 1
    is_product = is_operator(sign, "·", "×", "*") and not is_whole and not _next_is_derivative(cursor)
    is_square = is_product and cursor.adjacent() is body
    cursor.at = end
    return cursor.reader.choose("operator-reach", is_square, confirms=is_product and not is_square)


def _next_is_derivative(cursor: Cursor) -> bool:
    return cursor.at_function() and word_of(cursor.next) in ("", "nabla", "partial")


def _gradient(cursor: Cursor, node: s.Node) -> Term:
    lower, upper = _scripts(node)
    if word_of(node) == "partial" and lower is None:
        raise Unread(node.span, "a `∂` with no variable, as of a boundary or a subgradient, is not compared")
    if upper and not (isinstance(upper, s.Number) and upper.value == 2):
        raise Unread(upper.span, "only first and second gradients are read")
    variable = cursor.reader.term(lower) if lower else OPEN
    return differentiated(cursor, [variable] * (2 if upper else 1), "\\" + word_of(node))


def _calculator_derivative(cursor: Cursor, node: s.Node) -> Term:
    arguments = _written_as_call(cursor, node, 2, 3)
    if not arguments or (arguments[2:] and arguments[2].number not in range(1, 13)):
        raise Unread(node.span, "write a derivative as diff(f, x) or diff(f, x, 2)")
    body = arguments[0]
    for _ in range(int(arguments[2].number) if arguments[2:] else 1):
        body = Term("diff", (body, arguments[1]), "d")
    return body


READERS: dict[str, Callable[[Cursor, s.Node], Term]] = {
    **dict.fromkeys(("sum", "prod"), _big),
    **dict.fromkeys(("max", "min", "argmax", "argmin"), _extremum),
    **dict.fromkeys(("nabla", "partial"), _gradient),
    **dict.fromkeys(("union", "intersection"), _of_sets),
    "lim": _limit,
    "int": _integral,
    "diff": _calculator_derivative,
}
