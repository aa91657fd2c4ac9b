"""The parameters of the function under test, and how it is called."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from inspect import Parameter, getclosurevars, getdoc, isclass, isfunction, ismodule, signature, unwrap
from typing import Any

import numpy as np

from derive.errors import FormulaError
from derive.testing import libraries
from derive.testing.docstrings import signature_in
from derive.testing.libraries import LIBRARIES, NUMPY, Library, as_source, dtype_of, library_of, plain
from derive.testing.precision import PRECISIONS

_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_ANNOTATED = {"torch": r"\btorch\b|\bTensor\b", "jax": r"\b(?:jax|jnp|Array)\b", "numpy": r"\b(?:numpy|np)\b"}


@dataclass(frozen=True)
class Convention:
    """The types in which a function takes its arguments."""

    library: Library = NUMPY
    dtype: str = "float64"
    whole: str = ""  # the dtype of arrays of whole numbers that are no indices, if it is another
    wraps_numbers: bool = False  # whether a real number is an array with no axes


class Callee:
    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise TypeError(f"assert_agrees takes the function first and then its formula, not {function!r}")
        if isclass(function) and hasattr(function, "named_parameters"):
            raise TypeError(
                f"assert_agrees takes an instance of a module: {function.__name__}(...), not its class"
            )
        self.convention = Convention()
        self.is_slow = False  # it compiles in every call, as a bare `lax.scan` does
        self.output: int | None = None  # which of several results the formula is for
        function = _own_copy(function)
        self._origin = origin = function.func if isinstance(function, partial) else function
        inner: Any = origin.pyfunc if isinstance(origin, np.vectorize) else origin
        name = getattr(inner, "__name__", "")
        self.name = name if name.isidentifier() else "function"
        self.held: dict[str, Any] = {}  # a module's own weights and settings
        is_module = _is_module(inner)
        self._buffers = {buffer: buffer.clone() for buffer in inner.buffers()} if is_module else {}
        if custom := _autograd_function(inner):
            self._origin, self.name = custom, f"{custom.__name__}.apply"
            function = function if isinstance(function, partial) else custom.apply
            inner, declared = custom.forward, _after_context(custom)
        elif is_module:
            self.name, self.held = "module", _held(inner)
            inner = inner.forward
            declared = _parameters(inner)
        else:
            declared = _parameters(inner)
        self.function, self._inner = function, inner
        self.has_own_backward = bool(custom) or hasattr(inner, "defvjp") or hasattr(inner, "defjvp")
        parameters = [p for p in declared if p.kind not in _VARIADIC]
        self.bound: dict[str, Any] = {}  # what a partial has fixed
        if isinstance(function, partial):
            self.bound = dict(zip([p.name for p in parameters], function.args, strict=False))
            self.bound |= function.keywords
        self.parameters = [p for p in parameters if p.name not in self.bound]
        self.required = [p.name for p in self.parameters if p.default is p.empty]
        self.is_opaque = bool(declared) and not parameters  # it takes whatever it is given
        self._takes_places = self.is_opaque and declared[0].kind is Parameter.VAR_POSITIONAL
        by_place = [p.name for p in parameters if p.kind is Parameter.POSITIONAL_ONLY]
        is_foreign = is_module or library_of(getattr(inner, "__module__", "")) not in (None, NUMPY)
        # Whether the names of its parameters may mean nothing, as in a ufunc or in `forward(input)`.
        is_placed = bool(by_place) and set(self.required) <= {*by_place}
        self.is_positional = self.is_opaque or is_foreign or is_placed
        if _wraps_by_place(inner):  # `jax.grad` and `jax.vmap` act on positional arguments
            by_place += [p.name for p in _leading(parameters, self.bound) if p.name not in by_place]
        self._by_place = by_place

    @property
    def docstrings(self) -> list[str]:
        return [text for text in (getdoc(self._origin), getdoc(self._inner)) if text]

    @property
    def settings(self) -> dict[str, Any]:
        """The words, flags and `None`s that it holds or has as defaults."""
        own = vars(self._origin) if _is_module(self._origin) else {}
        own = {**own, **own.get("_buffers", {}), **own.get("_parameters", {})}
        values = {**own, **{p.name: p.default for p in self.parameters}, **self.bound}
        return {k: v for k, v in values.items() if v is None or isinstance(v, str | bool)}

    def libraries(self) -> list[Library]:
        """Those that its annotations, its origin and its code point to, the likeliest first."""
        notes = " ".join(str(p.annotation) for p in self.parameters)
        found = [LIBRARIES[name] for name, pattern in _ANNOTATED.items() if re.search(pattern, notes)]
        code = unwrap(getattr(self._inner, "__func__", self._inner))
        found += filter(None, map(_library_behind, (self._origin, self._inner)))
        if isfunction(code):
            with suppress(ValueError):  # a variable of its closure has no value yet
                reached = getclosurevars(code)
                used = {_library_behind(value) for value in {**reached.globals, **reached.nonlocals}.values()}
                found += [library for library in reversed(LIBRARIES.values()) if library in used]
        return list(dict.fromkeys(found)) or self._imported()

    def _imported(self) -> list[Library]:
        """The libraries that its file takes anything from."""
        code = unwrap(getattr(self._inner, "__func__", self._inner))
        if not isfunction(code):
            return list(filter(None, [_library_behind(code)]))
        values = code.__globals__.values()
        imported = {_library_behind(value) for value in values if ismodule(value) or callable(value)}
        return [library for library in LIBRARIES.values() if library in imported]

    @property
    def may_be_for_torch(self) -> bool:
        """Whether only its file, or nothing, speaks for the other library that it was called with."""
        torch, is_annotated = LIBRARIES["torch"], any(self.takes_array(p.name) for p in self.parameters)
        is_open = self.convention.library is not torch and not is_annotated
        return is_open and torch in (self._imported() or libraries.in_use())

    def vary(self, name: str, is_legal: Callable[[float], bool]) -> None:
        """Moves an array that a module holds off the ones or zeros that it starts with, which hide faults."""
        array = self.held[name]
        if dtype_of(array) in PRECISIONS and (start := plain(array)).min() == start.max():
            factors = np.random.default_rng(list(name.encode())).uniform(0.5, 1.5, start.shape)
            moved = (start + 0.25 * (start == 0)) * factors
            if all(map(is_legal, np.ravel(moved).tolist())):
                for target in (array, self._buffers.get(array, array)):
                    target.data.copy_(array.new_tensor(moved))

    def given(self, arguments: Mapping[str, Any], fixed: Mapping[str, Any]) -> dict[str, Any]:
        """Fresh arguments in the function's own types. Of the `fixed`, only NumPy arrays are converted."""
        numbers = {name: value for name, value in fixed.items() if not isinstance(value, np.ndarray)}
        return {
            name: _copied(value) if name in numbers else self.converted(value, name)
            for name, value in {**arguments, **fixed}.items()
        }

    def _note(self, name: str) -> str:
        return next((str(p.annotation) for p in self.parameters if p.name == name), "")

    def takes_array(self, name: str) -> bool:
        """By the annotation of a parameter."""
        return any(re.search(pattern, self._note(name)) for pattern in _ANNOTATED.values())

    def converted(self, value: Any, name: str = "") -> Any:
        way = self.convention
        if not isinstance(value, np.ndarray):
            is_array = self.takes_array(name)
            wraps = is_array or (way.wraps_numbers and not re.search(r"\b(?:float|int)\b", self._note(name)))
            is_real = isinstance(value, float)
            if way.library is NUMPY or not wraps or not (is_real or is_array):
                return value
            return way.library.array(value, way.dtype if is_real else "int64")
        if value.dtype == np.int32:  # see `Problem.value`
            is_mask = way.whole == "bool" and value.min() >= 0 and value.max() <= 1
            return way.library.array(value, "bool" if is_mask else "int64" if way.whole else way.dtype)
        return way.library.array(value, way.dtype if value.dtype.kind == "f" else dtype_of(value))

    def __call__(self, given: Mapping[str, Any]) -> Any:
        """The result, or the exception."""
        return _outcome(partial(self._called, given))

    def backward(self, given: Mapping[str, Any], name: str, upstream: Any) -> Any:
        """The gradient that reaches one parameter, or the exception."""
        pullback = self.convention.library.pullback
        return _outcome(lambda: pullback(lambda x: self._called({**given, name: x}), given[name], upstream))

    def _called(self, given: Mapping[str, Any]) -> Any:
        for buffer, start in self._buffers.items():  # a call may move them, as it does a running mean
            buffer.data.copy_(start)
        positional, keywords = self._split(dict(given))
        function = self.function
        if isinstance(function, partial):
            copies = {name: _copied(value) for name, value in function.keywords.items()}
            function = partial(function.func, *map(_copied, function.args), **copies)
        returned = function(*positional, **keywords)
        return returned if self.output is None else returned[self.output]

    def written(self, given: Mapping[str, Any], variable: str = "") -> str:
        """The call as Python source, with every digit. A `variable` stands by its name."""
        texts = {k: k if k == variable else as_source(v) for k, v in {**self.bound, **given}.items()}
        positional, keywords = self._split(texts)
        picked = "" if self.output is None else f"[{self.output}]"
        return f"{self.name}({', '.join([*positional, *map('='.join, keywords.items())])}){picked}"

    def _split(self, arguments: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        places = list(arguments) if self._takes_places else self._by_place
        return [arguments.pop(name) for name in places if name in arguments], arguments


def _wraps_by_place(function: Any) -> bool:
    if not hasattr(function, "__wrapped__"):
        return False
    own = signature(function, follow_wrapped=False).parameters.values() if isfunction(function) else None
    return own is None or any(p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD) for p in own)


def _is_module(value: object) -> bool:
    return hasattr(value, "named_parameters") and not isclass(value)


def _own_copy(function: Any) -> Any:
    """A module is tested on a copy, so that its weights and statistics stay as they are."""
    if isinstance(function, partial):
        return partial(_own_copy(function.func), *function.args, **function.keywords)
    if getattr(function, "__name__", "") == "forward" and _is_module(getattr(function, "__self__", None)):
        function = function.__self__
    if not _is_module(function):
        return function
    if any(getattr(part, "has_uninitialized_params", bool)() for part in function.modules()):
        raise FormulaError(f"{type(function).__name__} is lazy and has no weights yet; call it once first")
    # A tensor that was worked out from weights, as under `weight_norm`, cannot be copied.
    values = (value for part in function.modules() for value in vars(part).values())
    return deepcopy(function, {id(v): v.detach() for v in values if getattr(v, "grad_fn", None)})


def _outcome(call: Callable[[], Any]) -> Any:
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        try:
            return call()
        except Exception as error:
            return error


def _parameters(function: Callable[..., Any]) -> list[Parameter]:
    if isinstance(function, np.ufunc):
        return [Parameter(f"x{place + 1}", Parameter.POSITIONAL_ONLY) for place in range(function.nin)]
    try:
        return list(signature(function).parameters.values())
    except ValueError:  # some built-in functions have no signature
        stated = signature_in(getdoc(function) or "") if library_of(function.__module__) else None
        return stated or [Parameter("arguments", Parameter.VAR_POSITIONAL)]


def _leading(parameters: list[Parameter], bound: Mapping[str, Any]) -> Iterator[Parameter]:
    for parameter in parameters:
        if parameter.name in bound or parameter.kind is Parameter.KEYWORD_ONLY:
            return
        if parameter.default is parameter.empty:
            yield parameter


def _autograd_function(function: object) -> Any:
    """The `torch.autograd.Function` that this is, or is the `apply` of."""
    owner = getattr(function, "__self__", function)
    return owner if isclass(owner) and hasattr(owner, "setup_context") else None


def _after_context(custom: Any) -> list[Parameter]:
    """`forward` takes the context first, unless the class has a `setup_context` of its own."""
    takes_context = library_of(custom.setup_context.__module__) is not None
    parameters = _parameters(custom.forward)[takes_context:]
    return [p if p.kind in _VARIADIC else p.replace(kind=Parameter.POSITIONAL_ONLY) for p in parameters]


def _held(module: Any) -> dict[str, Any]:
    settings = {name: value for name, value in vars(module).items() if type(value) in (int, float)}
    return dict(module.named_parameters()) | dict(module.named_buffers()) | settings


def _library_behind(value: object) -> Library | None:
    module = value.__name__ if ismodule(value) else getattr(value, "__module__", "")
    return library_of(module) or libraries.owner_of(value)


def _copied(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray | list) else value
