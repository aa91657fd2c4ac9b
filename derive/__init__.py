"""A linter and test kit for the maths in notes, books and code."""
