"""Proposes the steps of a derivation. Each one goes through `derive.verify` before it is shown."""
