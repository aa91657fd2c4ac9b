"""Decides links about probability, expectation and information."""
