"""A document becomes a stream of chains, arrows, words, gaps and tables."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from derive.documents.marks import UNFINISHED_SUM
from derive.documents.model import Document, Gap, Grid, Maths, Piece, Prose, flattened
from derive.notation import vocabulary as words
from derive.notation.arrays import in_array_notation
from derive.notation.braces import braced_values
from derive.notation.chains import Draft
from derive.notation.code_signs import settle_code_signs
from derive.notation.guesses import after_words, mark_guesses
from derive.notation.latex import tokenise
from derive.notation.layout import Part, lay_out
from derive.notation.numerals import uses_decimal_comma
from derive.notation.prose import mark_prose
from derive.notation.quantities import is_scaled, settle_quantities
from derive.notation.seams import settle_seams
from derive.notation.syntax import Arrow, Chain, Item, Table, Unreadable, Words
from derive.notation.tokens import SPACED, TIGHT, Token, extent, written
from derive.notation.typed import MAY_HOLD_MATHS, PROGRAM_LINE, settle_signs, vet
from derive.source import Text

_SIGN = r"(?:[=≈≠≤≥＝+×·*/÷]|[<>](?=\s|$)|(?<!\S)[-−](?=\s|$))"
_ENDS_IN_SIGN = re.compile(rf"{_SIGN}\s*$")
_STARTS_WITH_SIGN = re.compile(rf"\s*(?!=>){_SIGN}")
_ENDS_OPEN = re.compile(r"(?:[=≈]|\\approx|(?<![\^_{])[-+]|\\times|\\cdot)\s*$")
_STARTS_OPEN = re.compile(r"[\s&]*(?:\\q?quad\s*)*(?:\+|\\times\b|\\cdot\b)")
_ENDS_CUT = re.compile(r"[\w)\]] [-+×·*/=]$")
_STARTS_CUT = re.compile(r"\s*[+×] ?(?:[0-9(]|\w{1,2}\b|\w+\()")
_STARTS_WITH_VALUE = re.compile(r"\s*[-−]?[0-9]")
_GLUED_SCALE = re.compile(rf"\\?%|[{''.join(words.MULTIPLYING_LETTERS)}]\b")
_SCALES = re.compile(
    rf"{_GLUED_SCALE.pattern}|\s*(?:\\?%|percent|[万亿億만억]|(?:{'|'.join(words.MULTIPLIERS)})\b)"
)
_ENDS_IN_RESULT = re.compile(r"[0-9)}]\s*(?:[=≈]|\\approx)\s*-?[0-9.]+$")
_WORD = re.compile(r"\s*(\w{2,20})\b")
_LONE_VALUE = re.compile(r"[-−+]?[0-9.][0-9.,/ ]*%?")
_EDGE = 24  # characters at the end of a piece that can tell whether it goes on


def parse_document(document: Document) -> tuple[Item, ...]:
    decimal_comma = uses_decimal_comma(piece.text.chars for piece in flattened(document.pieces))
    items = parse_pieces(document.pieces, decimal_comma=decimal_comma)
    is_of_code = any(isinstance(piece, Maths) and piece.of_code for piece in document.pieces)
    return in_array_notation(items) if is_of_code else items


def parse_pieces(pieces: Sequence[Piece], *, decimal_comma: bool) -> tuple[Item, ...]:
    items = _merged(_items(pieces, decimal_comma))
    return tuple(map(after_words, (None, *items), items))


def starts_afresh(pieces: Sequence[Piece], index: int) -> bool:
    """Whether the pieces from there on may be parsed apart from those before."""
    may_go_on = any(isinstance(after, Maths) and after.display for after in pieces[index + 1 : index + 2])
    return pieces[index] is Gap.SECTION or (pieces[index] is Gap.PARAGRAPH and not may_go_on)


def parse_formula(text: Text, *, typed: bool = False, decimal_comma: bool = False) -> tuple[Item, ...]:
    """Read text that is known to be maths, so that a lone typed expression is a chain too."""
    if not typed:
        return _merged(_read_run([Maths(text, display=False)], decimal_comma))
    tokens = settle_signs(tokenise(text, typed=True, decimal_comma=decimal_comma), text.chars)
    parts = lay_out(mark_prose(settle_quantities(tokens), all_maths=True))
    return _merged(_finished(parts, display=False, typed=True, code=False))


def _items(pieces: Sequence[Piece], decimal_comma: bool) -> Iterator[Item]:
    run: list[Prose | Maths] = []
    for index, piece in enumerate(pieces):
        if run and _is_bridged(run[-1], piece, pieces[index + 1] if index + 1 < len(pieces) else None):
            continue
        if isinstance(piece, Prose | Maths):
            if run and not _goes_on(run[-1], piece):
                yield from _read_run(run, decimal_comma)
                if _opens_a_sentence(run[-1], piece):
                    yield Gap.LINE
                run = []
            if piece.text.chars.strip():
                run.append(piece)
            continue
        yield from _read_run(run, decimal_comma)
        run = []
        yield from _table(piece, decimal_comma) if isinstance(piece, Grid) else (piece,)
    yield from _read_run(run, decimal_comma)


def _opens_a_sentence(first: Prose | Maths, second: Prose | Maths) -> bool:
    """Many authors put no full stop after a display."""
    is_capital = isinstance(second, Prose) and second.text.chars.lstrip()[:1].isupper()
    return is_capital and isinstance(first, Maths) and first.display


def _is_bridged(first: Prose | Maths, gap: Piece, second: Piece | None) -> bool:
    """Whether a side runs on over a gap, from one display or typed line to the next."""
    if isinstance(first, Maths) and isinstance(second, Maths):
        return (
            gap in (Gap.LINE, Gap.PARAGRAPH) and first.display and second.display and _goes_on(first, second)
        )
    if gap is not Gap.LINE or not isinstance(first, Prose) or not isinstance(second, Prose):
        return False
    is_cut = _ENDS_CUT.search(first.text.chars.rstrip()[-_EDGE:]) or _STARTS_CUT.match(second.text.chars)
    subtracts = UNFINISHED_SUM.fullmatch(first.text.chars) and second.text.chars.startswith("- ")
    return bool(is_cut or subtracts) and _goes_on(first, second)


def _goes_on(first: Prose | Maths, second: Prose | Maths) -> bool:
    """Whether one formula runs through both pieces, as in `H = $a$ = 0.4`."""
    end, start = first.text.chars.rstrip()[-_EDGE:], second.text.chars
    if any(isinstance(piece, Maths) and piece.problem for piece in (first, second)):
        return False
    if isinstance(first, Maths) and isinstance(second, Maths):
        return bool(_ENDS_OPEN.search(end) or _STARTS_OPEN.match(start))
    if any(piece.display if isinstance(piece, Maths) else piece.code for piece in (first, second)):
        return False
    if isinstance(first, Maths):
        if end[-1:].isdigit() and "=" in first.text.chars.replace(r"\approx", "=") and _SCALES.match(start):
            return True
        if _ENDS_IN_RESULT.search(end) and (word := _WORD.match(start)) and is_scaled(word[1]):
            return True
        return bool(
            _STARTS_WITH_SIGN.match(start) or (_ENDS_OPEN.search(end) and _STARTS_WITH_VALUE.match(start))
        )
    if isinstance(second, Maths) and end[-1:].isdigit() and MAY_HOLD_MATHS.search(end):
        touching = first.text.chars[-1].isdigit()  # as in `70 ≤ 24$k$`
        if touching or _STARTS_OPEN.match(start):
            return True
    return bool(_ENDS_IN_SIGN.search(end) or (isinstance(second, Prose) and _STARTS_WITH_SIGN.match(start)))


def _read_run(run: list[Prose | Maths], decimal_comma: bool) -> Iterator[Item]:
    if not run:
        return
    first = run[0]
    chars = first.text.chars
    if (
        len(run) == 1
        and isinstance(first, Prose)
        and (not MAY_HOLD_MATHS.search(chars) or PROGRAM_LINE.match(chars))
    ):
        yield _plain_words(first.text)
        return
    tokens = settle_seams([_tokens(piece, decimal_comma, opens_run=piece is first) for piece in run])
    tokens = settle_quantities(tokens)
    typed = any(isinstance(piece, Prose) for piece in run)
    if len(tokens) == 1 and tokens[0].kind in ("relation", "operator", "plus"):
        yield Words(tokens[0].span, tokens[0].raw)  # the sign is spoken of, not used
        return
    parts = vet(lay_out(mark_prose(tokens))) if typed else lay_out(tokens)
    items = _finished(
        parts,
        display=isinstance(first, Maths) and first.display,
        typed=typed,
        code=isinstance(first, Prose) and first.code,
    )
    problem = first.problem if isinstance(first, Maths) else None
    if problem:
        yield from (_unexpanded(item, problem) for item in items)
        return
    asides = [one for piece in run if isinstance(piece, Maths) for one in _asides(piece.text, decimal_comma)]
    yield from (_with_asides(item, asides) for item in items) if asides else items


def _asides(text: Text, decimal_comma: bool) -> Iterator[Chain]:
    for span, equation in braced_values(text):
        match parse_formula(equation, decimal_comma=decimal_comma):
            case (Chain(signs=(_,), members=(left, _)) as chain,) if left:
                yield replace(chain, span=span)


def _with_asides(item: Item, asides: Sequence[Chain]) -> Item:
    if not isinstance(item, Chain):
        return item
    own = (one for one in asides if one.span.start < item.span.end and item.span.start < one.span.end)
    return replace(item, asides=tuple(own))


def _tokens(piece: Prose | Maths, decimal_comma: bool, *, opens_run: bool) -> list[Token]:
    typed = isinstance(piece, Prose)
    tokens = tokenise(piece.text, typed=typed, decimal_comma=decimal_comma)
    if tokens and not opens_run:
        tokens[0].gap = TIGHT if typed and _GLUED_SCALE.match(piece.text.chars) else SPACED
        if isinstance(piece, Maths) and piece.display:
            tokens.insert(0, replace(tokens[0], kind="row"))
    if not isinstance(piece, Prose):
        return settle_code_signs(tokens) if piece.of_code else tokens
    tokens = settle_signs(tokens, piece.text.chars)
    if piece.dashed and tokens and _may_be_negated(tokens):
        first = tokens[0]
        first.rivals = (*first.rivals, (replace(first, kind="plus", text="-"), replace(first)))
    return tokens


def _may_be_negated(tokens: list[Token]) -> bool:
    """A dash before `0.5 + 2 =` may be a minus. One before `dL/dw =` is a bullet."""
    side = list(takewhile(lambda token: token.kind != "relation", tokens))
    return tokens[0].kind in ("number", "open", "word") or any(token.kind == "plus" for token in side)


def _finished(parts: list[Part], *, display: bool, typed: bool, code: bool) -> Iterator[Item]:
    mark_guesses(parts)
    for is_words, group in groupby(parts, lambda part: isinstance(part, list)):
        if is_words:
            tokens = [token for part in group if isinstance(part, list) for token in part]
            yield Words(extent(tokens), written(tokens))
            continue
        for part in group:
            if isinstance(part, Draft):
                in_prose = typed and not all(token.tex for token in part.tokens())
                yield part.chain(display=display, typed=in_prose, code=code)
            elif isinstance(part, Arrow):
                yield part


def _unexpanded(item: Item, problem: str) -> Item:
    """A formula whose macros could not be expanded keeps its signs, and none of its sides."""
    if not isinstance(item, Chain):
        return item
    members = [side and Unreadable(side.span, side.span, "over-limit", problem) for side in item.members]
    return replace(item, members=tuple(members))


def _plain_words(text: Text) -> Words:
    start = len(text) - len(text.chars.lstrip())
    return Words(text.span(start, len(text.chars.rstrip())), " ".join(text.chars.split()))


def _merged(items: Iterable[Item]) -> tuple[Item, ...]:
    merged: list[Item] = []
    for is_words, group in groupby(items, lambda item: isinstance(item, Words)):
        if not is_words:
            merged += group
            continue
        run = [item for item in group if isinstance(item, Words)]
        merged.append(Words(run[0].span.through(run[-1].span), " ".join(item.text for item in run)))
    return tuple(merged)


def _table(grid: Grid, decimal_comma: bool) -> Iterator[Item]:
    cells = [[_cell_items(cell, decimal_comma) for cell in row] for row in grid.rows]
    yield Table(grid.span, tuple(tuple(_cell(items) for items in row) for row in cells))
    for items in (items for row in cells for items in row):
        if any(sign.text in words.LINKS for item in items if isinstance(item, Chain) for sign in item.signs):
            yield Gap.ITEM
            yield from items


def _cell_items(cell: tuple[Prose | Maths, ...], decimal_comma: bool) -> tuple[Item, ...]:
    if len(cell) == 1 and isinstance(cell[0], Prose) and _LONE_VALUE.fullmatch(cell[0].text.chars.strip()):
        return parse_formula(cell[0].text, typed=True, decimal_comma=decimal_comma)
    return _merged(_items(cell, decimal_comma))


def _cell(items: tuple[Item, ...]) -> Chain | Words | None:
    found = [item for item in items if isinstance(item, Chain | Words)]
    if len(found) < 2:
        return found[0] if found else None
    text = " ".join(item.text for item in found if isinstance(item, Words))
    return Words(found[0].span.through(found[-1].span), text)
