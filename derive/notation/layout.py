"""Rows of atoms become chains, arrows and words."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from derive.notation import vocabulary as words
from derive.notation.chains import Draft
from derive.notation.rows import Atom, rows_of
from derive.notation.syntax import Arrow
from derive.notation.tokens import ENDS_OPERAND, JOINING, SCRIPTS, WIDE, Token

# What the layout gives: a chain whose sides are not yet read, an arrow, or tokens that are words.
Part = Draft | Arrow | list[Token]

# The longest name or value that is looked for after a space or a comma, as in `\hat{y}_i^2`.
_MAX_NAME_ATOMS = 6
# A rival copies the tokens before it.
_MAX_RIVAL_TOKENS = 50
_FACTOR_KINDS = ("name", "word", "open", "accent")
_BLANK = ("&", "quad", "label")
_ENDS_STATEMENT = frozenset({"prose", "arrow", "stop", "quad"})
_VALUE_KINDS = JOINING | {"number", "stop"}
_INCOMPLETE = JOINING | SCRIPTS | {"word", "command", "accent", "font"}


def lay_out(tokens: list[Token]) -> list[Part]:
    layout = _Layout()
    for atoms in rows_of(tokens):
        layout.read(_Row(atoms))
    return layout.parts


def _may_be_side(text: Token) -> bool:
    """Whether a sign straight after these words may relate them, and not the chain before."""
    return text.kind == "text" and text.text[-1].isalpha() and text.text.lower() not in words.CONNECTIVES


class _Row:
    """Atoms, with what lies ahead of each, so that no decision has to scan for it."""

    def __init__(self, atoms: list[Atom]) -> None:
        self.atoms = atoms
        count = len(atoms)
        self.solid = [count] * (count + 1)  # the next atom that is not blank, from here on
        self.sign = [count] * (count + 1)  # the next relation in the same statement
        self.comma = [count] * (count + 1)
        self.colon = [count] * (count + 1)
        for index in range(count - 1, -1, -1):
            kind = atoms[index].kind
            self.solid[index] = self.solid[index + 1] if kind in _BLANK else index
            if kind not in _ENDS_STATEMENT or (kind == "quad" and self.kind(self.solid[index]) == "relation"):
                self.sign[index] = index if kind == "relation" else self.sign[index + 1]
                self.comma[index] = index if kind == "separator" else self.comma[index + 1]
                self.colon[index] = index if atoms[index].first.text == ":" else self.colon[index + 1]

    def kind(self, index: int) -> str:
        return self.atoms[index].kind if 0 <= index < len(self.atoms) else "nothing"

    def text(self, index: int) -> str:
        return self.atoms[index].first.text if 0 <= index < len(self.atoms) else ""

    def has_sign(self, index: int) -> bool:
        return self.sign[index] < len(self.atoms)


@dataclass
class _Layout:
    parts: list[Part] = field(default_factory=list)
    draft: Draft | None = None  # the statement being read
    above: dict[int, Draft] = field(
        default_factory=dict
    )  # by column: the chain that a later row goes on with
    here: dict[int, Draft] = field(default_factory=dict)
    ampersands: int = 0
    label: str = ""

    def read(self, row: _Row) -> None:
        self.above |= self.here
        self.here = {}
        self.ampersands = 0
        start = self._start_row(row)
        for index, atom in enumerate(row.atoms):
            if index != start:
                _READERS.get(atom.kind, _Layout.operand)(self, row, index)
        if self.draft is not None:
            self.here.setdefault(0, self.draft)

    def _start_row(self, row: _Row) -> int | None:
        """Decide whether the row goes on with a side. Gives the index of a sign that only repeats."""
        first = row.solid[0]
        kind = row.kind(first)
        draft = self.draft
        if kind == "nothing":
            return None
        if draft is not None and draft.is_open:
            last = draft.side[-1] if draft.side else draft.signs[-1]
            return first if last.text == row.text(first) and kind in JOINING | {"relation"} else None
        above = self.above.get(0)
        indented = first > 0
        self.draft = None
        if above is not None and kind in JOINING:
            is_equation = row.text(first) == "-" and row.has_sign(first) and bool(above.signs)
            if not is_equation or (indented and above.aligned):
                self.draft = above
        elif draft is not None and indented and draft.aligned and kind not in ("prose", "arrow", "relation"):
            self.draft = None if row.has_sign(first) else draft
        return None

    def current(self) -> Draft:
        if self.draft is None:
            before = self.parts[-1] if self.parts else None
            self.draft = Draft(label=self.label, before=before[-1] if isinstance(before, list) else None)
            self.label = ""
            self.parts.append(self.draft)
        return self.draft

    def words(self, row: _Row, index: int) -> None:
        self.draft = None
        self.parts.append(row.atoms[index].tokens)

    def operand(self, row: _Row, index: int) -> None:
        atom = row.atoms[index]
        if atom.first.gap and self.draft is not None and self._starts_statement(row, index, self.draft):
            self.draft = None
        self.current().side.extend(atom.tokens)

    def _starts_statement(self, row: _Row, index: int, draft: Draft) -> bool:
        """Whether only a space parts two statements, as in `x=1 y=2`."""
        first = row.atoms[index].first
        if not draft.side or draft.side[-1].kind not in ENDS_OPERAND:
            return False
        if first.kind not in ("name", "accent", "word") and not first.kind == draft.side[-1].kind == "number":
            return False
        if draft.before is not None and draft.before.text == "for all" and not draft.signs:
            return first.tex
        if not draft.signs or not row.has_sign(index) or row.comma[index] < row.sign[index]:
            return False
        sign = row.atoms[row.sign[index]].first
        if not first.tex and not sign.gap and not draft.signs[-1].gap:
            return first.kind != "word"
        if first.kind in ("word", "number") or row.sign[index] - index > _MAX_NAME_ATOMS:
            return False
        if any(atom.kind in JOINING or atom.first.gap for atom in row.atoms[index + 1 : row.sign[index]]):
            return False
        is_value = len(draft.side) <= 2 and draft.side[-1].kind in ("number", "postfix")
        repeats = row.sign[index] == index + 1 and first.text == draft.side[-1].text
        return repeats or (is_value and draft.side[0].kind in ("number", "plus"))

    def relation(self, row: _Row, index: int) -> None:
        sign = row.atoms[index].first
        if sign.text == "→" and self._is_implication(row, index):
            self.arrow(row, index)
            return
        if sign.raw in ("<-", "←") and not sign.tex and self.draft is not None and self.draft.signs:
            self.words(row, index)
            return
        column = max(self.ampersands - 1, 0) // 2
        if self.draft is None and row.kind(index - 1) == "prose" and _may_be_side(row.atoms[index - 1].first):
            self.current().side.append(replace(row.atoms[index - 1].first, kind="doubt"))
        elif column not in self.here and (self.draft is None or self._reaches_column(column, self.draft)):
            self.draft = self.above.get(column) or (self.above.get(0) if not self.here else None)
        draft = self.current()
        draft.add_sign(sign)
        aligned = "&" in (row.kind(index - 1), row.kind(index + 1))
        if column not in self.here or (aligned and not self.here[column].aligned):
            self.here[column] = draft
        draft.aligned = draft.aligned or aligned

    def _reaches_column(self, column: int, draft: Draft) -> bool:
        """Whether a sign with no side of its own stands under a second chain of the rows above."""
        return bool(self.here and draft.signs) and self.above.get(column) not in (None, self.above.get(0))

    def _is_implication(self, row: _Row, index: int) -> bool:
        draft = self.draft
        if draft is None:
            return row.has_sign(index + 1) or not self.above
        follows_equation = any(sign.text != "→" for sign in draft.signs[-1:])
        leads_to_equation = row.has_sign(index + 1) and row.text(row.sign[index + 1]) != "→"
        if row.atoms[index].first.tex:
            ends = row.kind(row.solid[index + 1]) == "nothing"
            return follows_equation and (leads_to_equation or ends)
        return follows_equation or leads_to_equation

    def arrow(self, row: _Row, index: int) -> None:
        token = row.atoms[index].first
        self.draft = None
        self.here.clear()
        self.above.clear()
        self.parts.append(Arrow(token.span, token.text == "⇔"))

    def separator(self, row: _Row, index: int) -> None:
        draft = self.draft
        following = row.kind(row.solid[index + 1])
        if draft is None or following in ("nothing", "prose", "arrow", "relation", "stop"):
            self.words(row, index)
        elif row.text(index) == ":":
            self._colon(row, index, draft)
        elif self._ends_statement(row, index, draft):
            self.words(row, index)
        else:
            self.operand(row, index)

    def _ends_statement(self, row: _Row, index: int, draft: Draft) -> bool:
        after = row.solid[index + 1]
        in_list = row.text(after) == "dots" or row.text(index - 1) == "dots"
        if not draft.signs:
            apart = after > index + 1 or row.text(index) == ";" or not row.atoms[index].first.tex
            is_value = draft.side[-1].kind in ("number", "close") and row.kind(index - 2) not in SCRIPTS
            names_follow = row.has_sign(after) and row.text(row.sign[after]) not in ("=", "≈")
            return row.has_sign(after) and not in_list and (is_value or (apart and not names_follow))
        if row.has_sign(after):
            return row.sign[after] < row.comma[after] or not (in_list or row.kind(after) == "number")
        if in_list or row.text(row.comma[after] + 1) == "dots":
            return False
        is_number = row.kind(after) == "number" or (row.kind(after), row.kind(after + 1)) == (
            "plus",
            "number",
        )
        if not row.atoms[index].first.tex:
            end = min(row.comma[after], after + _MAX_NAME_ATOMS)
            is_value = all(atom.kind in _VALUE_KINDS for atom in row.atoms[after:end])
            return not (is_number and is_value and len(draft.signs) == 1 and row.text(index) == ",")
        return after > index + 1 and not is_number

    def _colon(self, row: _Row, index: int, draft: Draft) -> None:
        """A ratio stays in its side. A label, such as `H_0:`, is words."""
        colon, following = row.atoms[index].first, row.atoms[index + 1].first
        between_numbers = (
            row.kind(index - 1) == following.kind == "number" and row.kind(index - 2) not in SCRIPTS
        )
        another = row.colon[index + 1] < len(row.atoms) or any(token.text == ":" for token in draft.side[-3:])
        if colon.tex:
            is_ratio = between_numbers or another or not row.has_sign(row.solid[index + 1])
        else:
            is_ratio = colon.raw == ":" and colon.gap == following.gap and (between_numbers or another)
        if is_ratio or (draft.has_ratio and draft.signs):
            draft.has_ratio = True
            self.operand(row, index)
            return
        is_working = any(token.kind in JOINING for token in draft.side[1:]) and draft.side[-1].kind == "close"
        if (
            is_working
            and not colon.tex
            and colon.gap == following.gap
            and following.kind in ("number", "open")
        ):
            self.operand(row, index)  # it may divide
            return
        if not draft.signs and self.parts[-1] is draft:
            self.parts[-1] = draft.side
        self.words(row, index)

    def blank(self, row: _Row, index: int) -> None:
        """A quad or an `&` parts statements, unless the formula plainly goes on."""
        is_column = row.kind(index) == "&"
        self.ampersands += is_column
        draft = self.draft
        after = row.solid[index]
        if draft is None or not draft.side or row.solid[0] > index or row.kind(after) == "relation":
            return
        if draft.side[-1].kind in _INCOMPLETE and draft.side[-1].text not in ("dots", "infinity", "top", "*"):
            return
        if row.kind(after) in JOINING and not (
            row.text(after) == "-" and draft.signs and row.has_sign(after)
        ):
            return
        typed = row.atoms[index].first.gap == WIDE
        doubled = is_column and row.kind(index + 1) == "&"
        if typed and self._may_go_on(row, after, draft):
            return
        if typed or (row.has_sign(after) and (draft.signs or not is_column)) or (doubled and draft.signs):
            self.draft = None

    def _may_go_on(self, row: _Row, after: int, draft: Draft) -> bool:
        """Two spaces may be a slip, as in `y = 2  x + 1`. The reading that is not taken is a rival."""
        if draft.side[-1].kind not in ENDS_OPERAND or row.kind(after) not in _FACTOR_KINDS:
            return False
        if row.has_sign(after):
            if not draft.signs and len(draft.side) < _MAX_RIVAL_TOKENS:
                first = row.atoms[after].first
                first.rivals = ((*draft.side, replace(first)),)
            return False
        end = after
        while end < len(row.atoms) and row.kind(end) not in _ENDS_STATEMENT | {"separator", "unit"}:
            end += 1
        if not draft.signs or row.kind(end) == "prose" or row.text(end) == ":":
            return False
        for token in (token for atom in row.atoms[after:end] for token in atom.tokens):
            token.rivals = ((),)
        return True

    def tag(self, row: _Row, index: int) -> None:
        draft = self.here.get(0) or self.draft
        if draft is None or row.solid[0] > index:
            self.label = self.label or row.text(index)
        else:
            draft.label = draft.label or row.text(index)

    def unit(self, row: _Row, index: int) -> None:
        if self.draft is None or not self.draft.side:
            self.words(row, index)
            return
        self.draft.units[len(self.draft.signs)] = row.atoms[index].first
        if row.kind(row.solid[index + 1]) != "relation":
            self.words(row, index)

    def query(self, row: _Row, index: int) -> None:
        is_hole = self.draft is not None and not self.draft.side
        (self.operand if is_hole else self.words)(row, index)

    def stop(self, row: _Row, index: int) -> None:
        """A dot between two factors is no full stop, and may be a product."""
        following = row.kind(index + 1)
        inside = following in ("name", "number", "open", "command", "word", "font", "accent")
        is_tight = inside and not row.atoms[index + 1].first.gap and row.atoms[index].first.raw == "."
        is_tight = is_tight and row.text(index + 1) != "["  # a footnote
        is_tight = is_tight or following in ("^", "_")
        (self.operand if is_tight and self.draft is not None else self.words)(row, index)


_READERS = {
    "prose": _Layout.words,
    "relation": _Layout.relation,
    "arrow": _Layout.arrow,
    "separator": _Layout.separator,
    "&": _Layout.blank,
    "quad": _Layout.blank,
    "label": _Layout.tag,
    "unit": _Layout.unit,
    "?": _Layout.query,
    "stop": _Layout.stop,
}
