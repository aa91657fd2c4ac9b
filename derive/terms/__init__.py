"""Immutable typed terms, the table of operators and the printer."""
