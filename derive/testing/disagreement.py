"""The failure that `assert_agrees` raises."""

from __future__ import annotations

from typing import Any, Literal

Kind = Literal["wrong", "unstable"]


class Disagreement(AssertionError):
    """The function is `wrong`, or `unstable`: it overflows or loses its digits on legal extreme inputs."""

    def __init__(self, message: str, kind: Kind, arguments: dict[str, Any], got: Any, expected: Any) -> None:
        """`got` is the function's result, or the exception that it raised."""
        super().__init__(message)
        self.kind, self.arguments, self.got, self.expected = kind, arguments, got, expected

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.kind, self.arguments, self.got, self.expected)
