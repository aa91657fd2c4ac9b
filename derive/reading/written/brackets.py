"""What brackets mean when no name stands before them."""

from __future__ import annotations

from derive.notation import syntax as s
from derive.notation.trees import core, descendants, factors_of, listed, word_of
from derive.notation.vocabulary import MIXED_BRACKETS
from derive.reading.scope import size_of
from derive.reading.written.interface import Reading
from derive.reading.written.nodes import Unread, is_letter, is_operator
from derive.reading.written.stems import stem_of
from derive.reading.written.symbols import is_transpose, label_text
from derive.terms import build as b
from derive.terms.decimals import figure
from derive.terms.term import Term
from derive.terms.walk import free_symbols, subterms

# The choice to read the norm of some space as a usual one with the same laws
LIKE_NORM = "like-norm"
_FUNCTIONS = {"|": "abs", "⌊": "floor", "⌈": "ceil"}


def read_bracket(reader: Reading, node: s.Bracket) -> Term:
    if node.inside is None:
        raise Unread(node.span, "these brackets are empty")
    if node.opener + node.closer in MIXED_BRACKETS:
        raise Unread(node.span, f"{MIXED_BRACKETS[node.opener + node.closer]} is not compared")
    items = listed(node.inside)
    if len(items) > 1:
        return _read_list(reader, node, items)
    if isinstance(node.inside, s.Related) and node.opener in "[(":
        return reader.condition(node.inside)
    parts = factors_of(node.inside)
    if node.opener == "[" and "dots" in map(word_of, parts) and not any(map(is_operator, parts)):
        raise Unread(node.span, "columns with dots between them are not compared", "listing")
    inside = reader.term(node.inside)
    # `[2.5]` may be a whole part, and `{2.5}` a fractional one.
    reader.guesses |= node.opener in ("[", "{") and bool(inside.unit)
    if node.opener in reader.lexicon.bracketing:  # as after "let [x] be the whole part"
        return b.call("[#]" if node.opener == "[" else r"\{#\}", inside)
    is_set = inside.op == "sym" and inside.name.is_capital and inside.name.stem in reader.lexicon.sets
    if node.opener == "|" and is_set and reader.choose("members", True):
        return size_of(inside)
    if node.opener in _FUNCTIONS:
        return b.apply(_FUNCTIONS[node.opener], inside)
    if node.opener == "‖":
        return Term("norm", (inside, reader.scope.norm or b.TWO))
    return b.call(r"\langle #\rangle", inside) if node.opener == "⟨" else inside


def interval(reader: Reading, membership: s.Related) -> tuple[Term, ...]:
    """The two comparisons of `x ∈ [a, b)`, or none for another set."""
    ends = membership.members[-1]
    if not (isinstance(ends, s.Bracket) and ends.opener in "([" and len(pair := listed(ends.inside)) == 2):
        return ()
    variable, (low, high) = reader.term(membership.members[0]), map(reader.term, pair)
    return (
        b.compare(low, "<" if ends.opener == "(" else "≤", variable),
        b.compare(variable, "≤" if ends.closer == "]" else "<", high),
    )


def _read_list(reader: Reading, node: s.Bracket, items: tuple[s.Node, ...]) -> Term:
    if node.opener == "⟨" and len(items) == 2:
        pair = tuple(map(reader.term, items))
        # Calculus books list the components of a vector in these brackets.
        if not reader.choose("components", any(map(figure, pair)) and b.ZERO not in pair):
            return Term("inner", pair)
    if node.opener not in ("(", "[", "⟨") or any(word_of(item) == "dots" for item in items):
        raise Unread(node.span, "sets, and lists with dots, are not compared", "listing")
    if all(
        isinstance(item, s.Bracket) and item.opener == "[" and len(listed(item.inside)) > 1 for item in items
    ):
        rows = tuple(listed(item.inside) for item in items if isinstance(item, s.Bracket))
        return read_matrix(reader, s.Matrix(node.span, rows))
    return b.matrix([[reader.term(item)] for item in items])


def read_matrix(reader: Reading, node: s.Matrix) -> Term:
    if any(word_of(cell) == "empty" for row in node.rows for cell in row):
        raise Unread(node.span, "a matrix with blank entries is not compared", "listing")
    if any(word_of(part) == "dots" for part in descendants(node)):
        raise Unread(node.span, "a matrix with dots is not compared", "listing")
    if len({len(row) for row in node.rows}) != 1 or not node.rows[0]:
        raise Unread(node.span, "the rows of this matrix differ in length")
    return b.matrix([[reader.term(cell) for cell in row] for row in node.rows])


def read_scripted(reader: Reading, node: s.Node) -> Term | None:
    """A bracket whose scripts are not an index and a power: a norm's order, or where to evaluate."""
    if not (isinstance(node, s.Scripted) and isinstance(node.base, s.Bracket) and node.base.inside):
        return None
    bracket, inside = node.base, node.base.inside
    if bracket.opener == "‖" and node.sub:
        norm = _norm(reader, reader.term(inside), node.sub)
        return reader.raised(norm, node.sup) if node.sup else norm
    if bracket.opener == "⟨" and node.sub and (product := _inner(reader, bracket, node.sub)):
        return reader.raised(product, node.sup) if node.sup else product
    if is_evaluation(node):
        return evaluated(reader, reader.term(inside), node)
    if is_transpose(node.sup) and not node.sub and len(listed(inside)) > 1 and bracket.opener in "([":
        # The list is written as a row and transposed to make the column that we take any list for.
        return read_bracket(reader, bracket)
    return None


def _norm(reader: Reading, inside: Term, order: s.Node) -> Term:
    if is_letter(order, "F") or (isinstance(order, s.Number) and order.value == 2):
        capitals = any(part.op == "matrix" or part.name.is_capital for part in subterms(inside))
        spelling = label_text(reader, order)
        # Some write ‖A‖₂ for the root of the sum of squares, though it is the spectral norm.
        loose = spelling == "2" and capitals and reader.choose("frobenius", False)
        return Term("norm", (inside, b.TWO), "F" if loose else spelling)
    if word_of(order) == "infinity" or (isinstance(order, s.Number) and order.value == 1):
        return Term("norm", (inside, reader.term(order)))
    label, stem = label_text(reader, order), stem_of(core(order))
    is_number = isinstance(order, s.Number) or "/" in label or "frac" in label  # below 1 it is no norm
    if stem and stem.is_capital and stem in reader.lexicon.valued and stem.font != "mathcal":
        if reader.choose("weighted-norm", False, confirms=True):
            return b.apply("sqrt", Term("inner", (inside, b.mul(reader.term(order), inside))))
    elif not is_number and reader.choose(LIKE_NORM, False, confirms=True):
        # Of vectors that nothing else speaks of, we can prove of the 1-norm only what every norm obeys.
        return Term("norm", (inside, b.TWO if label in reader.lexicon.spaces else b.ONE))
    return b.call(rf"\|#\|_{{{label}}}", inside)


def _inner(reader: Reading, bracket: s.Bracket, space: s.Node) -> Term | None:
    pair, label = listed(bracket.inside), label_text(reader, space)
    if len(pair) != 2:
        return None
    if label == "F" or reader.choose(LIKE_NORM, False, confirms=True):
        return Term("inner", tuple(map(reader.term, pair)))
    return b.call(rf"\langle #,#\rangle_{{{label}}}", *map(reader.term, pair))


def is_evaluation(node: s.Scripted) -> bool:
    if not (isinstance(node.base, s.Bracket) and node.sub):
        return False
    if isinstance(node.sub, s.Related) or node.base.opener == "":
        return True
    squared_entry = isinstance(node.sub, s.Name) and isinstance(node.sup, s.Number)
    return node.base.opener == "[" and bool(node.sup) and not squared_entry and not is_transpose(node.sup)


def evaluated(reader: Reading, body: Term, node: s.Scripted) -> Term:
    """`F|_{x=a}`, or `[F]_a^b` for the difference."""
    assert node.sub
    values = []
    variable = reader.integrated
    for script in filter(None, (node.sub, node.sup)):
        if isinstance(script, s.Related):
            if script.signs not in (("=",), ("→",)):
                raise Unread(script.span, "this is not a value to evaluate at")
            variable, script = reader.term(script.members[0]), script.members[1]
        values.append(reader.term(script))
    variable = variable or _likely_variable(body, values)
    if variable is None or variable.op != "sym" or variable.args:
        raise Unread(node.span, "it is not clear which variable takes these values")
    ends = [b.at(body, variable, value) for value in values]
    return ends[0] if len(ends) == 1 else b.sub(ends[1], ends[0])


def _likely_variable(body: Term, limits: list[Term]) -> Term | None:
    ruled_out = {b.sym("e"), b.sym(r"\pi"), *free_symbols(*limits)}
    symbols = [symbol for symbol in free_symbols(body) if symbol not in ruled_out]
    usual = [b.sym(name) for name in "xtu" if b.sym(name) in symbols]
    return symbols[0] if len(symbols) == 1 else usual[0] if usual else None
