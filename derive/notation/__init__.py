"""Maths text, LaTeX or typed, becomes one syntax tree."""
