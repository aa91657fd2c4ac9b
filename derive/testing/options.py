"""Options of the wrong kind, refused by name."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Real


def check_tolerances(rtol: object, atol: object) -> None:
    for name, value in (("rtol", rtol), ("atol", atol)):
        if value is not None and not isinstance(value, Real):
            raise TypeError(f"{name} is a number, not {value!r}")
        if value is not None and not 0 <= float(value) < math.inf:
            raise ValueError(f"rtol and atol must be finite and not negative, but are {rtol} and {atol}")


def check_mappings(pinned: object, names: object = None) -> None:
    if pinned is not None and not (isinstance(pinned, Mapping) and _are_text(*pinned)):
        raise TypeError(f'pinned maps names to values, as in {{"alpha": 0.1}}, but is {pinned!r}')
    if names is not None and not (isinstance(names, Mapping) and _are_text(*names, *names.values())):
        raise TypeError(f'names maps parameters to symbols, as in {{"logits": "z"}}, but is {names!r}')


def _are_text(*values: object) -> bool:
    return all(isinstance(value, str) for value in values)
