"""Maths in a test suite. pytest imports this package in every run, so it imports nothing heavy."""
