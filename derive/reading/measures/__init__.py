"""Expectations, densities and extrema under unspecified distributions, as sums over finite sample spaces."""

from derive.reading.measures.spelling import Spelling, spell, spelt_out

__all__ = ["Spelling", "spell", "spelt_out"]
