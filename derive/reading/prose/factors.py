"""How a matrix is taken apart: into the factors of a named decomposition, its rows, or its eigenvalues."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.notation import syntax as s
from derive.notation.trees import factors_of, listed, word_of
from derive.reading.declarations import described_set
from derive.reading.facts import Condition, HasProperty, Proposition, RowsOf, Said
from derive.reading.prose import cues
from derive.reading.prose.mentions import Mention, Mentions, ReaderFor
from derive.reading.prose.sentences import Sentence
from derive.reading.resolve.names import twin, unprimed
from derive.reading.scope import OPEN, Declaration, Scope
from derive.reading.written.nodes import Unread
from derive.reading.written.reader import Reader
from derive.terms import build as b
from derive.terms.claims import Property
from derive.terms.names import PLACE
from derive.terms.term import Term, TooDeep

_ROTATION, _SCALING = (Property.ORTHOGONAL,), (Property.DIAGONAL,)
_STRETCH = (Property.DIAGONAL, Property.POSITIVE_SEMIDEFINITE)
# By its cue and its form, the properties of each factor. In a form, a letter stands for a factor,
# ' for a transpose and - for an inverse.
DECOMPOSITIONS = {
    ("svd", "abc'"): (_ROTATION, _STRETCH, _ROTATION),
    ("eigendecomposition", "aba'"): (_ROTATION, _SCALING),
    ("eigendecomposition", "a'ba"): (_ROTATION, _SCALING),
    ("eigendecomposition", "aba-"): ((), _SCALING),
    ("qr", "ab"): (_ROTATION, (Property.UPPER,)),
    ("cholesky", "aa'"): ((Property.LOWER,),),
    ("cholesky", "a'a"): ((Property.UPPER,),),
}
_CUES = tuple(dict.fromkeys(cue for cue, _ in DECOMPOSITIONS))
_PARTS = {
    "eigenvalues": "eigenvalues",
    "singular values": "singular values",
    "rows": "row",
    "columns": "column",
}


def taken_apart(sentence: Sentence, text: Mentions, scope: Scope, reader_for: ReaderFor) -> Iterator[Said]:
    named = cues.find(_CUES, text.text)
    is_named = bool(named) and not text.wording.doubts(*named[0].span())
    for chain in sentence.chains:
        if len(chain.members) < 2 or chain.signs[0].text not in ("=", ":="):
            continue
        (left, right), reader = chain.members[:2], reader_for(chain)
        with suppress(Unread, TooDeep, RecursionError):
            if left and right and (is_named or _lists(right)) and (whole := reader.term(left)).op == "sym":
                member = chain.members[-1] if chain.signs[-1].text == "∈" else None
                said = described_set(reader, member) if member else None
                sizes = said.sizes if said and said.sizes and said.sizes[1:] else _sizes(whole, scope)
                yield from map(Said, _listed_parts(whole, sizes, right, reader))
                if is_named:
                    yield from map(Said, _factors(whole, reader.term(right), text.text, scope))
    if cues.find((*_PARTS, "eigenvector"), text.text):
        yield from map(Said, _parts_in_words(text, scope))


def _factors(whole: Term, product: Term, words: str, scope: Scope) -> Iterator[Proposition]:
    """Unless the text says otherwise, the decomposition is the thin one of a matrix of full column rank."""
    factors: list[Term] = []
    form = ""
    for written in product.args if product.op == "mul" else ():
        factor, mark = _unmarked(written)
        if factor.op != "sym":
            return
        factors += [factor] * (factor not in factors)
        form += "abcd"[min(factors.index(factor), 3)] + mark
    known = next(
        (found for (cue, own), found in DECOMPOSITIONS.items() if own == form and cues.has(cue, words)), ()
    )
    if not known or whole in factors:
        return
    stated = [_sizes(symbol, scope) for symbol in (whole, *factors)]
    rows, columns = stated[0] or (OPEN, OPEN)
    is_thin = form in ("abc'", "ab") and not any(stated[1:])
    if is_thin and OPEN in (rows, columns):
        rows, columns = (b.sym(rf"\mathrm{{{axis}}}_{{{whole.name.stem}}}") for axis in ("rows", "cols"))
    is_full = is_thin and cues.has("full-decomposition", words)
    shapes = [(rows, columns), (columns, columns), (columns, columns)]
    if is_full:
        shapes = [(rows, rows), (rows, columns), (columns, columns)]
    elif form == "abc'" and _is_wide(rows, columns, scope):
        shapes = [(rows, rows), (rows, rows), (columns, rows)]
    if form != "ab" and (cues.has("low-rank", words) or factors[0].name.subscript != whole.name.subscript):
        rank = b.sym(rf"\mathrm{{rank}}_{{{whole.name.stem}}}")
        shapes = [(rows, rank), (rank, rank), (columns, rank)] if form == "abc'" else []
    for place, (factor, kinds) in enumerate(zip(factors, known if shapes else (), strict=False)):
        shape = stated[place + 1] or shapes[place]
        if not stated[place + 1] and (is_thin or OPEN in shape or rows is columns):
            yield Declaration(factor, shape, customary=True)
        if shape[0] is shape[1] or kinds is _ROTATION:
            yield from (HasProperty(factor.name, kind) for kind in kinds)
        # By custom, `u_i` is a column of `U` and `λ_i` stands on the diagonal of `Λ`.
        if factor.name == factor.name.stem and (kinds is _ROTATION or Property.DIAGONAL in kinds):
            small = factor.name.but(letter=factor.name.letter.lower(), font="", subscript=(PLACE,))
            if kinds is not _ROTATION and shape[0] is shape[1]:
                yield RowsOf(small, factor, "diagonal")
            elif kinds is _ROTATION and form != "a'ba":
                yield from (RowsOf(name, factor, "column") for name in (small, twin(small)))
        if kinds is _SCALING and Property.POSITIVE_DEFINITE in scope.properties.get(whole.name, ()):
            yield HasProperty(factor.name, Property.POSITIVE_DEFINITE)


def _is_wide(rows: Term, columns: Term, scope: Scope) -> bool:
    if rows.op == columns.op == "num":
        return rows.number < columns.number
    facing = {("lt", rows, columns), ("le", rows, columns), ("gt", columns, rows), ("ge", columns, rows)}
    return any((condition.op, *condition.args) in facing for condition in scope.conditions)


def _unmarked(factor: Term) -> tuple[Term, str]:
    if factor.op == "transpose":
        return factor.args[0], "'"
    if factor.op == "pow" and factor.args[1] is b.neg(b.ONE):
        return factor.args[0], "-"
    return (b.sym(unprimed(factor.name)), "'") if factor.name.primes and not factor.args else (factor, "")


def _sizes(matrix: Term, scope: Scope) -> tuple[Term, ...]:
    known = scope.declarations.get(matrix.name, ())
    return known[0].sizes if known and len(known[0].sizes) == 2 and OPEN not in known[0].sizes else ()


# `Λ = diag(λ_1, …, λ_d)` and `U = [u_1, …, u_k]`


def _lists(node: s.Node) -> list[s.Node]:
    """The items of a list with dots, in brackets or in one row or column of a grid."""
    last = factors_of(node)[-1]
    last = last.base if isinstance(last, s.Scripted) else last
    last = last.inside if isinstance(last, s.Bracket) and isinstance(last.inside, s.Matrix) else last
    if isinstance(last, s.Matrix):
        cells = [cell for row in last.rows for cell in row]
        items = cells if len(cells) in (len(last.rows), len(last.rows[0])) else []
    else:
        items = list(listed(last.inside)) if isinstance(last, s.Bracket) and last.opener != "{" else []
    return items if len(items) > 2 and word_of(items[-2]) == "dots" else []


def _listed_parts(
    whole: Term, stated: tuple[Term, ...], node: s.Node, reader: Reader
) -> Iterator[Proposition]:
    if not (items := _lists(node)) or not whole.name.is_capital:
        return
    (first, turned), (last, _) = (_unmarked(reader.term(item)) for item in (items[0], items[-1]))
    if (
        not (first.op == "sym" and first.args == (b.ONE,) and first.name == last.name)
        or first.name.is_capital
    ):
        return
    *before, bracket = factors_of(node)
    count = last.args[0]
    if [word_of(word) for word in before] == ["diag"]:
        yield from (Declaration(whole, (count, count)), HasProperty(whole.name, Property.DIAGONAL))
        yield RowsOf(first.name, whole, "diagonal")
    elif not before and (stated or turned or first.name.is_bold):
        stacked = bool(turned) or (isinstance(bracket, s.Matrix) and len(bracket.rows) > 1)
        by_rows = stacked or isinstance(bracket, s.Scripted)
        if (stacked and isinstance(bracket, s.Scripted)) or (stated and stated[not by_rows] is not count):
            return
        yield Declaration(whole, stated or ((count, OPEN) if by_rows else (OPEN, count)))
        yield RowsOf(first.name, whole, "row" if by_rows else "column")


# "X has rows x_i", "the eigenvalues λ_i of A", "v is an eigenvector of A with eigenvalue λ"


def _parts_in_words(text: Mentions, scope: Scope) -> Iterator[Proposition]:
    mentions = text.all
    matrices = [mention for mention in mentions if _is_matrix(mention.subjects[-1], scope)]
    for mention in mentions:
        part = mention.subjects[0]
        if (
            mention in matrices
            or (part.name.is_capital and not part.args)
            or text.wording.doubts(*mention.span)
        ):
            continue
        later = next((one for one in matrices if one.span.start > mention.span.start), None)
        between = text.text[mention.span.end : later.span.start] if later else ""
        earlier = next((one for one in matrices[::-1] if one.span.start < mention.span.start), None)
        for cue, axis in _PARTS.items():
            owner = _owner(cue, text.text[: mention.span.start], between, earlier, later)
            if owner and len(part.args) == 1:
                yield RowsOf(part.name, owner.subjects[-1], axis)
        if later and cues.is_only("is-eigenvector", between):
            value = next((one for one in mentions if one.span.start > later.span.start), None)
            if value and cues.is_only("with-eigenvalue", text.text[later.span.end : value.span.start]):
                image = b.mul(later.subjects[-1], part)
                yield Condition(b.compare(image, "=", b.mul(value.subjects[0], part)))
                if cues.has("unit", between):
                    yield Condition(b.compare(b.mul(b.transpose(part), part), "=", b.ONE))


def _owner(
    cue: str, before: str, between: str, earlier: Mention | None, later: Mention | None
) -> Mention | None:
    """The matrix of which the words around a family make it the rows, or the like."""
    found = cues.find(cue, between)
    if later and found and cues.is_only("are-the", between[: found[0].start()]):
        return later if cues.is_only("of-the", between[found[0].end() :]) else None
    found = cues.find(cue, before)
    if not found:
        return None
    lead, rest = before[: found[-1].start()], before[found[-1].end() :]
    if later and not rest.strip() and cues.is_only("of-the", between):
        return later
    if not earlier:
        return None
    if earlier.span.start > found[-1].start():  # "the rows of X are"
        link, rest = before[found[-1].end() : earlier.span.start], before[earlier.span.end :]
        return earlier if cues.is_only("of-the", link) and cues.is_only("are-the", rest) else None
    is_own = cues.ends_with("with-its", lead) and (not rest.strip() or cues.is_only("are-the", rest))
    return earlier if is_own else None


def _is_matrix(symbol: Term, scope: Scope) -> bool:
    known = scope.declarations.get(symbol.name, ())
    return len(known[0].sizes) == 2 if known else symbol.name.is_capital and not symbol.args
