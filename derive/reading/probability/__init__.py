"""Reads probability: the laws that a text states, and the meaning of its operators."""
