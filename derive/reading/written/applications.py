"""A name before a bracket: `f(x)` is an application, and `a(1 - a)` a product."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import gcd, lcm

from derive.notation import syntax as s
from derive.notation.trees import core, descendants, factors_of, listed, word_of
from derive.reading.definitions import is_function, is_quantity
from derive.reading.written.expectations import bare_expectation
from derive.reading.written.interface import Cursor, Reading
from derive.reading.written.leibniz import Leibniz
from derive.reading.written.nodes import bracket_of, is_operator, letters_of
from derive.reading.written.stems import stem_of
from derive.reading.written.symbols import Symbol, is_transpose, read_symbol, written_name
from derive.terms import build as b
from derive.terms.decimals import decimals
from derive.terms.fold import folded
from derive.terms.names import PLACE, Name
from derive.terms.term import Term
from derive.terms.walk import fresh, substitute

USUAL_FUNCTIONS = frozenset({"f", "g", "F", "G", r"\phi", r"\varphi", r"\psi", r"\Phi", r"\sigma", r"\Gamma"})
OPERATED = r"\,#)"  # in the name of `(T V)(s)`
_ON_FUNCTIONS = ("T", "B", "H", "L", "P")  # as Bellman operators are called
_OF_WHOLE_NUMBERS = {"gcd": gcd, "gcf": gcd, "ggt": gcd, "lcm": lcm, "kgv": lcm}
_DOTS = {"dot": 1, "ddot": 2}  # Newton's, with the order of each
_OPERATORS = frozenset({"E", "P", "H", "I", "O", r"\mathcal{O}", r"\mathcal{N}"})
_TRANSFORMS = frozenset({r"\mathcal{F}", r"\mathcal{Z}"})
_INDICATORS = frozenset({"I", r"\mathbb{I}", r"\mathbb{1}", r"\mathbf{1}", r"\mathbf{I}", r"\delta", "1"})
_SIGNS = {"‖": r"\|", "≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "∈": r"\in ", "∼": r"\sim "}


def read_application(cursor: Cursor, node: s.Node) -> Term | None:
    """The application that starts at `node`, if it is one; the cursor is just past that node."""
    if expectation := bare_expectation(cursor, node):
        return expectation
    if value := _operated_value(cursor, node) or _combined_value(cursor, node):
        return value
    reader, outer = cursor.reader, cursor.next
    bracket = bracket_of(outer)
    if outer is None or bracket is None or bracket.inside is None:
        return None
    head = (
        Symbol(Name.of("1")) if isinstance(node, s.Number) and node.value == 1 else read_symbol(reader, node)
    )
    if head is None:
        return None
    if head.name.stem in _INDICATORS and isinstance(bracket.inside, s.Related) and not head.name.subscript:
        term = reader.condition(bracket.inside)
    elif head.name.stem == "1":
        return None
    elif bracket.opener == "[" and _is_subscript(reader, head, bracket.inside):
        indices = [reader.term(item) for item in listed(bracket.inside)]
        name = head.name.but(subscript=head.name.subscript + (PLACE,) * len(indices))
        term = b.sym(name, *head.indices, *indices)
    elif _is_upright(node, bracket) or _is_applied(reader, head, bracket):
        term = _applied(reader, head, bracket.inside)
        if _is_mean_of_power(reader, head, outer, bracket.inside):
            cursor.take()
            return term.with_args((*term.args[:-1], reader.wrapped(term.args[-1], outer)))
    else:
        return None
    cursor.take()
    return reader.wrapped(reader.found(term, node.span.through(bracket.span)), outer)


def operated(operator: Term, count: int) -> Name:
    """The name of `(T V)(s)`. Its first argument is the function."""
    own = written_name(operator) if operator.op == "sym" else repr(operator)
    return Name(f"({own}{OPERATED}({','.join(PLACE * count)})")


def _operated_value(cursor: Cursor, node: s.Node) -> Term | None:
    """`(T V)(s)` is the value at s of what the operator T makes of the function V."""
    reader, bracket = cursor.reader, cursor.next
    if not (isinstance(node, s.Bracket) and node.inside and isinstance(bracket, s.Bracket)):
        return None
    items = [piece for item in factors_of(node.inside) for piece in reader.split(item, applied=False)]
    arguments = listed(bracket.inside)
    if (
        len(items) != 2
        or node.opener + bracket.opener != "(("
        or not arguments
        or not all(map(_is_simple, arguments))
    ):
        return None
    operator, function = (read_symbol(reader, item) for item in items)
    if not (operator and function) or operator.exponents or function.exponents:
        return None
    if operator.name.letter not in _ON_FUNCTIONS or function.name.letter.upper() not in "UVWQJFG":
        return None
    cursor.take()
    return b.call(operated(operator.term, len(arguments)), function.term, *map(reader.term, arguments))


def _combined_value(cursor: Cursor, node: s.Node) -> Term | None:
    """`(f + g)(x)`, `(fg)'(x)` and `(f ∘ g)(x)` apply each function in the first bracket."""
    reader, outer = cursor.reader, cursor.next
    first, second = core(node), bracket_of(outer, "(")
    primes = node.primes if isinstance(node, s.Scripted) and not (node.sub or node.sup) else 0
    if not (
        isinstance(first, s.Bracket) and first.opener == "(" and first.inside and (first is node or primes)
    ):
        return None
    if not (outer and second and second.inside) or isinstance(second.inside, s.Separated | s.Related):
        return None
    stems = {stem for part in descendants(first.inside) for one in _letters(part) if (stem := stem_of(one))}
    functions = {stem for stem in stems if _is_only_a_function(reader, stem)}
    # A superscript may invert a function, or apply it twice.
    if not functions or any(isinstance(part, s.Bracket | s.Scripted) for part in descendants(first.inside)):
        return None
    if not reader.choose("combination", functions == stems and _is_simple(second.inside), confirms=True):
        return None
    argument, parts = reader.term(second.inside), factors_of(first.inside)
    if len(parts) == 3 and is_operator(parts[1], "∘"):
        combination = b.call(f"{stem_of(parts[0])}(#)", reader.term(parts[2]))
    else:
        combination = reader.term(first.inside)
    place = argument if argument.op == "sym" else fresh("x", combination, argument)
    value = substitute(combination, {b.sym(name): b.call(f"{name}(#)", place) for name in functions})
    for _ in range(primes):
        value = Term("diff", (value, place), "d")
    cursor.take()
    if place is not argument:
        value = b.at(value, place, argument) if primes else substitute(value, {place: argument})
    return reader.wrapped(value, outer)


def _letters(node: s.Node) -> list[s.Node]:
    return list(letters_of(node)) if isinstance(node, s.Name) and node.splittable else [node]


def _is_only_a_function(reader: Reading, stem: Name) -> bool:
    is_known = is_function(reader.scope, stem) or (stem in ("f", "g") and stem in reader.lexicon.applied)
    return is_known and not is_quantity(reader.scope, b.sym(stem))


def derivative_at(cursor: Cursor, derivative: Leibniz) -> Term | None:
    """`df/dx (a)` is the derivative of the function f at a."""
    reader, outer = cursor.reader, cursor.next
    bracket = bracket_of(outer, "(")
    head = read_symbol(reader, derivative.body[0]) if len(derivative.body) == 1 else None
    if not (outer and bracket and bracket.inside and head) or head.exponents:
        return None
    arguments = [reader.term(item) for item in listed(bracket.inside)]
    variables = [reader.term(variable) for variable in derivative.variables]
    function = is_function(reader.scope, head.name) or head.name.stem in USUAL_FUNCTIONS
    if set(variables) <= set(arguments):
        term = b.call(head.called(",".join(PLACE * len(arguments))), *head.indices, *arguments)
        for variable in reversed(variables):
            term = Term("diff", (term, variable), derivative.glyph)
    elif (
        function
        and len(arguments) == len(set(variables)) == 1
        and reader.choose("slope-at", True, confirms=arguments[0].op == "add")  # as in a Taylor series
    ):
        term = b.call(head.called(PLACE), *head.indices, *arguments)
        for _ in variables:
            term = Term("prime", (term,))
    else:
        return None
    cursor.take()
    return reader.wrapped(term, outer)


def _is_upright(node: s.Node, bracket: s.Bracket) -> bool:
    name = core(node)
    return isinstance(name, s.Name) and name.font == "upright" and name.text in "pP" and bracket.opener == "("


def _is_mean_of_power(reader: Reading, head: Symbol, outer: s.Node, inside: s.Node) -> bool:
    """Some authors write `E(Y - f)^2` for the mean of the square."""
    powered = isinstance(outer, s.Scripted) and isinstance(outer.sup, s.Number)
    if (
        not powered
        or head.name.stem not in ("E", r"\mathbb{E}")
        or isinstance(inside, s.Separated | s.Related)
    ):
        return False
    compound = isinstance(inside, s.Signed) or any(word_of(part) == "sum" for part in descendants(inside))
    return compound and reader.choose("mean-of-power", False, confirms=True)


def _is_subscript(reader: Reading, head: Symbol, inside: s.Node) -> bool:
    stem = head.name.stem
    plain = reader.typed and all(isinstance(item, s.Name | s.Number) for item in listed(inside))
    indexed = (
        stem in reader.lexicon.sequences and stem.font != "mathbb" and not is_function(reader.scope, stem)
    )
    operator = stem in _OPERATORS or stem.is_word or isinstance(inside, s.Related) or head.exponents
    return (plain or indexed) and not operator


def _applied(reader: Reading, head: Symbol, inside: s.Node) -> Term:
    template, arguments = slots(reader, inside)
    order = head.name.primes if template == "#" else 0
    if (
        head.name.superscript == "(#)"
        and head.indices[-1].op == "num"
        and is_function(reader.scope, head.name.stem)
    ):
        order = int(head.indices[-1].number)
        head = replace(head.but(superscript=""), indices=head.indices[:-1])
    dot, *accents = head.name.accents or ("",)
    plain = head.but(accents=tuple(accents))
    if dot in _DOTS and template == "#" and is_function(reader.scope, plain.name.stem):
        order, head = order + _DOTS[dot], plain
    head = head.but(primes=0) if order else head
    if _is_labelled_above(reader, head):
        head = Symbol(head.name.but(superscript=PLACE), (*head.indices, reader.term(head.exponents[0])))
    exponents = head.exponents
    if exponents and not is_transpose(exponents[0]) and reader.term(exponents[0]) is b.neg(b.ONE):
        above = ",".join(filter(None, (head.name.superscript, "-1")))
        head, exponents = head.but(superscript=above), exponents[1:]
    # `f^n(x)` may apply f n times, or be its n-th derivative.
    reader.guesses |= any(not isinstance(power, s.Number) and not is_transpose(power) for power in exponents)
    term = _special(reader, head.name, template, arguments)
    term = term or b.call(head.called(template), *head.indices, *arguments)
    for _ in range(order):
        term = Term("prime", (term,))
    is_squared = len(exponents) == len(arguments) == 1 and reader.term(exponents[0]) is b.TWO
    if is_squared and not order and is_function(reader.scope, head.name) and reader.choose("twice", False):
        return term.with_args((*term.args[:-1], term))
    return reader.raised(term, *exponents)


def _is_labelled_above(reader: Reading, head: Symbol) -> bool:
    """The `c` of `p^c(x)` says which function it is, unless `p` itself is defined."""
    if len(head.exponents) != 1 or head.name.superscript or is_function(reader.scope, head.name):
        return False
    stem = stem_of(core(head.exponents[0]))
    if not stem or is_transpose(head.exponents[0]) or stem in reader.lexicon.indices:
        return False
    return reader.choose("label-above", True, confirms=True)


def _special(reader: Reading, name: str, template: str, arguments: list[Term]) -> Term | None:
    """Letters that stand for a known function unless the text defines them."""
    if is_function(reader.scope, name):
        return None
    if (name, template) == (r"\Gamma", "#"):
        return b.apply("gammafn", *arguments)
    if (name, template) == (r"\Phi", "#") and reader.choose("normal-cdf", True, confirms=True):
        return b.apply("normcdf", *arguments)
    if (name, template) == ("B", "#,#") and reader.choose("beta-function", True, confirms=True):
        gammas = [b.apply("gammafn", part) for part in (*arguments, b.add(*arguments))]
        return b.div(b.mul(*gammas[:2]), gammas[2])
    if (name, template) == ("C", "#,#") and all(argument.op == "num" for argument in arguments):
        return b.apply("binomial", *arguments)
    if (common := _OF_WHOLE_NUMBERS.get(Name(name).letter.lower())) and set(template) == {"#", ","}:
        numbers = [folded(argument) for argument in arguments if not decimals(argument)]
        whole = [int(one.number) for one in numbers if one.op == "num" and one.number.denominator == 1]
        if len(whole) == len(arguments):
            reader.works_out = True
            return b.num(common(*whole))
    return None


def _lists_members(inside: s.Node) -> bool:
    """Nobody puts braces round a lone number but to make a set of it."""
    return len(listed(inside)) > 1 or isinstance(inside, s.Number)


def slots(reader: Reading, node: s.Node) -> tuple[str, list[Term]]:
    """The template of what stands between a call's brackets, and a term for each # in it."""
    if isinstance(node, s.Separated):
        items, marks = node.items, node.separators
    elif isinstance(node, s.Related):
        items, marks = node.members, node.signs
    elif isinstance(node, s.Bracket) and node.inside and node.opener == "{" and _lists_members(node.inside):
        template, terms = slots(reader, node.inside)
        return rf"\{{{template}\}}", terms
    elif word_of(node) in ("dots", "empty", "bullet"):
        return {"dots": r"\dots", "empty": r"\emptyset", "bullet": r"\cdot"}[word_of(node)], []
    else:
        return "#", [reader.term(node)]
    parts = [slots(reader, item) for item in items]
    template = "".join(
        _SIGNS.get(mark, mark) + part for mark, (part, _) in zip(("", *marks), parts, strict=True)
    )
    return template, [term for _, terms in parts for term in terms]


def _is_applied(reader: Reading, head: Symbol, bracket: s.Bracket) -> bool:
    inside, lexicon, stem = bracket.inside, reader.lexicon, head.name.stem
    assert inside
    operator = stem in _OPERATORS or stem.font == "mathbb" or (stem.is_word and stem.font == "mathrm")
    operator = operator or (stem in _TRANSFORMS and not is_quantity(reader.scope, head.term))
    bare = head.but(primes=0)
    function, quantity = is_function(reader.scope, bare.name), is_quantity(reader.scope, bare.term)
    if any(map(is_transpose, head.exponents)):
        return False
    if isinstance(inside, s.Separated | s.Related):
        return bracket.opener == "(" or operator or function or "KL" in "".join(head.name.subscript)
    if bracket.opener != "(":
        return (operator and not quantity and (stem != "I" or stem not in lexicon.valued)) or function
    choose = partial(reader.choose, f"call:{bare.name}", confirms=True)
    if _mentions_bare(inside, stem) and not operator:
        return choose(_is_simple(inside)) if function or stem in USUAL_FUNCTIONS else False
    if function and not quantity:
        return _is_simple(inside) or stem not in lexicon.valued or choose(True)
    usual = stem in USUAL_FUNCTIONS or operator
    if _is_simple(inside):
        if isinstance(inside, s.Number) and quantity and not function:
            return choose(False)
        return True if usual and not quantity else choose(not head.exponents, confirms=False)
    if (
        head.name.primes
        and stem not in lexicon.valued
        and (usual or stem.islower() or stem in lexicon.applied)
    ):
        return True
    if stem in lexicon.valued or quantity:
        likely = function or (stem in lexicon.applied and not isinstance(inside, s.Signed))
        return choose(likely) if function or usual or stem in lexicon.applied else False
    if usual or stem in lexicon.applied:
        return choose(not head.exponents or stem in lexicon.applied, confirms=False)
    return choose(False)


def _is_simple(node: s.Node) -> bool:
    inner = core(node)
    powered = isinstance(node, s.Scripted) and isinstance(node.sup, s.Number)
    return (
        not powered
        and isinstance(inner, s.Name | s.Accented | s.Number)
        and not getattr(inner, "splittable", 0)
    )


def _mentions_bare(node: s.Node, stem: str) -> bool:
    parts = list(descendants(node))
    runs = (part.items for part in parts if isinstance(part, s.Run))
    applied = {
        id(core(item)) for items in runs for item, following in pairwise(items) if bracket_of(following, "(")
    }
    accented = {id(part.base) for part in parts if isinstance(part, s.Accented)}
    return any(stem_of(part) == stem and id(part) not in applied | accented for part in parts)
