"""A chain while its rows are gathered, and the reading of its sides once they are."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.notation.sides import read_side
from derive.notation.syntax import Chain, Node, Sign, Unreadable
from derive.notation.tokens import JOINING, Token, extent, rival_readings

_NUMERIC = frozenset({"number", "postfix", "plus", "operator", "open", "close"})


@dataclass(slots=True, eq=False)
class Draft:
    label: str = ""
    worded: frozenset[int] = frozenset()  # the sides that have words in them
    before: Token | None = None  # the last word before it
    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Token] = field(default_factory=list)
    units: dict[int, Token] = field(default_factory=dict)
    moduli: dict[int, int] = field(default_factory=dict)  # of the signs that are congruences between numbers
    aligned: bool = False
    has_ratio: bool = False

    @property
    def side(self) -> list[Token]:
        return self.sides[-1]

    @property
    def is_open(self) -> bool:
        """Whether it ends in a sign or an operator, so that more must follow."""
        if not self.side:
            return bool(self.signs)
        return self.side[-1].kind in JOINING and (len(self.side) < 2 or self.side[-2].kind not in ("^", "_"))

    def add_sign(self, sign: Token) -> None:
        self.signs.append(sign)
        self.sides.append([])

    def tokens(self) -> list[Token]:
        found = list(self.sides[0])
        for index, sign in enumerate(self.signs):
            found += [self.units[index], sign] if index in self.units else [sign]
            found += self.sides[index + 1]
        return found

    def chain(self, *, display: bool, typed: bool, code: bool) -> Chain:
        members = tuple([self._member(index) for index in range(len(self.sides))])
        signs = tuple([self._sign(index) for index in range(len(self.signs))])
        units = tuple([self.units[at].text if at in self.units else "" for at in range(len(members))])
        tokens = self.tokens()
        rivals = self._rivals() if any(token.rivals for token in tokens) else ()
        guessed = frozenset(range(len(members))) if any(token.guessed for token in tokens) else self.worded
        return Chain(extent(tokens), members, signs, display, typed, code, self.label, units, rivals, guessed)

    def _rivals(self) -> tuple[tuple[Node, ...], ...]:
        return tuple(tuple(map(read_side, filter(None, rival_readings(side)))) for side in self.sides)

    def _member(self, index: int) -> Node | None:
        if self.sides[index]:
            return read_side(self.sides[index])
        if index == 0:
            return None
        sign = self.signs[index - 1]
        if index < len(self.signs):
            second = self.signs[index]
            return Unreadable(
                second.span, second.span, "doubled-sign", f"`{second.raw}` follows `{sign.raw}`"
            )
        return Unreadable(sign.span, sign.span, "unreadable", f"nothing follows `{sign.raw}`")

    def _sign(self, index: int) -> Sign:
        sign = self.signs[index]
        rounds = sign.text == "∼" and _is_rounding(*self.sides[index : index + 2])
        return Sign(sign.span, "≈" if rounds else sign.text, sign.note, self.moduli.get(index, 0))


def _is_rounding(left: list[Token], right: list[Token]) -> bool:
    """`2/3 ~ 0.67` and `3.1416 ~ 3.14` round, but `3 ~ 8` is a range."""
    if not left or not right or not all(token.kind in _NUMERIC for token in left + right):
        return False
    places = [len(side[-1].text.partition(".")[2]) for side in (left, right)]
    works_out = any(token.kind in JOINING for token in left[1:] + right[1:])
    return works_out or places[0] > places[1] + 1 or (places[0] > 0 and right[-1].text == "%")
