"""Maths in a test suite. pytest imports this package in every run, so it imports nothing heavy."""

from typing import TYPE_CHECKING

from derive.errors import FormulaError
from derive.testing.disagreement import Disagreement

__all__ = ["Disagreement", "FormulaError", "assert_agrees", "inputs"]

if TYPE_CHECKING:
    from derive.testing.agreement import assert_agrees, inputs
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from derive.testing import agreement

        return getattr(agreement, name)
