"""Proposes the steps of a derivation. Each one goes through `derive.engines` before it is shown."""
