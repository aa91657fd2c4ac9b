"""Lays out results. It decides nothing."""
