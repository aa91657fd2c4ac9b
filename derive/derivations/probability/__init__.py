"""Holes about probability, moments and information."""
