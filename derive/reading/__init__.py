"""Syntax becomes ranked readings: definitions, domains, shapes, claim or given."""
