"""The second stage of reading: written terms become typed terms, with their assumptions."""

from derive.reading.resolve.idioms import implied_definitions
from derive.reading.resolve.passes import resolve

__all__ = ["implied_definitions", "resolve"]
