"""What the numbers can say of a claim."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


@dataclass(frozen=True)
class Agrees:
    points: int
    exact: bool = False  # the claim has no symbols, and rational arithmetic settled it


class Witness(NamedTuple):
    point: dict[str, str]
    left: str
    right: str


class Differs:
    """The claim is certainly false at some point. A simple one is looked for only when it is asked for."""

    def __init__(self, find: Callable[[], Witness]) -> None:
        self._find = find

    @cached_property
    def _witness(self) -> Witness:
        return self._find()

    @property
    def point(self) -> dict[str, str]:
        return self._witness.point

    @property
    def left(self) -> str:
        return self._witness.left

    @property
    def right(self) -> str:
        return self._witness.right

    def __repr__(self) -> str:
        return f"Differs(point={self.point}, left={self.left!r}, right={self.right!r})"


@dataclass(frozen=True)
class Undecided:
    code: str
    message: str


Outcome = Agrees | Differs | Undecided
