"""Fills the holes of a document, and holds the packaged formula sheets."""
