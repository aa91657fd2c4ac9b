"""The parameters of the function under test, and how it is called."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from inspect import Parameter, signature
from typing import Any

import numpy as np

_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


class Callee:
    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise TypeError(f"assert_agrees takes the function first and then its formula, not {function!r}")
        self.function = function
        inner = function.func if isinstance(function, partial) else function
        inner = inner.pyfunc if isinstance(inner, np.vectorize) else inner
        name = getattr(inner, "__name__", "")
        self.name = name if name.isidentifier() else "function"
        declared = _parameters(inner)
        parameters = [p for p in declared if p.kind not in _VARIADIC]
        self.bound: dict[str, Any] = {}  # what a partial has fixed
        if isinstance(function, partial):
            self.bound = dict(zip([p.name for p in parameters], function.args, strict=False))
            self.bound |= function.keywords
        self.parameters = [p for p in parameters if p.name not in self.bound]
        self._by_place = [p.name for p in parameters if p.kind is Parameter.POSITIONAL_ONLY]
        self.required = [p.name for p in self.parameters if p.default is p.empty]
        self.is_opaque = bool(declared) and not parameters  # it takes whatever it is given
        self._takes_places = self.is_opaque and declared[0].kind is Parameter.VAR_POSITIONAL

    @property
    def is_positional(self) -> bool:
        """Whether the names of its parameters mean nothing, as in a ufunc."""
        return self.is_opaque or (bool(self._by_place) and set(self.required) <= set(self._by_place))

    def __call__(self, arguments: Mapping[str, Any]) -> Any:
        """The result on copies of the arguments, or the exception."""
        positional, keywords = self._split(_each_copied(arguments))
        function = self.function
        if isinstance(function, partial):
            function = partial(function.func, *map(_copied, function.args), **_each_copied(function.keywords))
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            try:
                return function(*positional, **keywords)
            except Exception as error:
                return error

    def written(self, arguments: Mapping[str, Any]) -> str:
        """The call as Python source, with every digit."""
        positional, keywords = self._split({**self.bound, **arguments})
        parts = [*map(as_source, positional), *(f"{k}={as_source(v)}" for k, v in keywords.items())]
        return f"{self.name}({', '.join(parts)})"

    def _split(self, arguments: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        places = list(arguments) if self._takes_places else self._by_place
        return [arguments.pop(name) for name in places if name in arguments], arguments


def _parameters(function: Callable[..., Any]) -> list[Parameter]:
    if isinstance(function, np.ufunc):
        return [Parameter(f"x{place + 1}", Parameter.POSITIONAL_ONLY) for place in range(function.nin)]
    try:
        return list(signature(function).parameters.values())
    except ValueError:  # some built-in functions have no signature
        return [Parameter("arguments", Parameter.VAR_POSITIONAL)]


def _copied(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray | list) else value


def _each_copied(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _copied(value) for name, value in arguments.items()}


def as_source(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return f"np.array({value.tolist()})"
    return repr(value.item() if isinstance(value, np.ndarray | np.generic) else value)
