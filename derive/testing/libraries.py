"""One adapter for each array library. A framework is imported only for a function that is written in it."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

_COMPILED = "/jax/core/compile/backend_compile_duration"


class Library:
    """NumPy, and what the others have in common with it."""

    name = "numpy"
    packages: tuple[str, ...] = ("numpy", "scipy")
    constructor = "np.array"
    prefix = "np"
    pullback_source = ""  # with places for the function, its argument and the upstream gradient
    compiles = False  # anew for each shape, which takes far longer than a call

    def floats(self) -> tuple[str, ...]:
        """The dtypes to try, in order."""
        return ("float64",)

    def array(self, values: Any, dtype: str) -> Any:
        return np.array(values, dtype=dtype)

    def plain(self, value: Any) -> Any:
        """A NumPy array for an array of this library."""
        return np.asarray(value)

    def source(self, array: Any) -> str:
        dtype = dtype_of(array)
        stated = "" if dtype in self.implied() else f", dtype={self.prefix}.{dtype}"
        return f"{self.constructor}({array.tolist()}{stated})"

    def implied(self) -> tuple[str, ...]:
        """The dtypes that the constructor finds by itself."""
        return self.floats()[0], "int64", "bool"

    @contextmanager
    def watching(self, dtypes: set[str]) -> Iterator[None]:
        """Notes the dtypes of the intermediate results that are rounded, where the library shows them."""
        yield

    @contextmanager
    def on_one_thread(self) -> Iterator[None]:
        """On small arrays, waking other threads costs a hundred times the work."""
        yield

    def compiles_again(self, call: Callable[[], Any]) -> bool:
        """Whether a call that was made before is compiled once more."""
        return False

    def pullback(self, function: Callable[[Any], Any], x: Any, upstream: Any) -> Any:
        raise TypeError("backward=True needs a PyTorch or JAX function")


class _Torch(Library):
    name = prefix = "torch"
    packages = ("torch",)
    constructor = "torch.tensor"
    pullback_source = "torch.autograd.functional.vjp({}, {}, {})[1]"

    def floats(self) -> tuple[str, ...]:
        return "float64", "float32"  # a module's own weights may allow only the second

    def implied(self) -> tuple[str, ...]:
        return "float32", "int64", "bool"

    def array(self, values: Any, dtype: str) -> Any:
        torch = import_module("torch")
        return torch.tensor(values, dtype=getattr(torch, dtype))

    def plain(self, value: Any) -> Any:
        return (value.double() if value.is_floating_point() else value).numpy(force=True)

    @contextmanager
    def watching(self, dtypes: set[str]) -> Iterator[None]:
        def note(mode: object, function: Any, types: object, args: Any = (), kwargs: Any = None) -> Any:
            result = function(*args, **(kwargs or {}))
            # A mask, a count or a constant such as 0.5 is exact in any format.
            if "float" in dtype_of(result) and (result.detach().double() * 16).frac().nan_to_num().any():
                dtypes.add(dtype_of(result))
            return result

        base = import_module("torch.overrides").TorchFunctionMode
        with type("Watching", (base,), {"__torch_function__": note})():
            yield

    @contextmanager
    def on_one_thread(self) -> Iterator[None]:
        torch = import_module("torch")
        before = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(before)

    def pullback(self, function: Callable[[Any], Any], x: Any, upstream: Any) -> Any:
        return import_module("torch").autograd.functional.vjp(function, x, upstream)[1]


class _Jax(Library):
    name, prefix = "jax", "jnp"
    packages = ("jax", "jaxlib", "flax", "optax", "equinox")
    constructor = "jnp.array"
    pullback_source = "jax.vjp({}, {})[1]({})[0]"
    compiles = True

    def floats(self) -> tuple[str, ...]:
        return ("float64",) if import_module("jax").config.jax_enable_x64 else ("float32",)

    def implied(self) -> tuple[str, ...]:
        return *super().implied(), "int32"

    def array(self, values: Any, dtype: str) -> Any:
        jax = import_module("jax")
        return jax.device_put(np.array(values, dtype=jax.dtypes.canonicalize_dtype(dtype)))

    def compiles_again(self, call: Callable[[], Any]) -> bool:
        events = _jax_events()
        call()
        before = events[_COMPILED]
        call()
        return events[_COMPILED] > before

    def pullback(self, function: Callable[[Any], Any], x: Any, upstream: Any) -> Any:
        return import_module("jax").vjp(function, x)[1](upstream)[0]


@cache
def _jax_events() -> Counter[str]:
    events: Counter[str] = Counter()
    monitoring = import_module("jax.monitoring")
    monitoring.register_event_duration_secs_listener(lambda event, seconds, **about: events.update([event]))
    return events


NUMPY = Library()
LIBRARIES = {library.name: library for library in (NUMPY, _Torch(), _Jax())}


def in_use() -> list[Library]:
    return [library for library in LIBRARIES.values() if library.name in sys.modules]


@contextmanager
def on_one_thread() -> Iterator[None]:
    with ExitStack() as stack:
        for library in in_use():
            stack.enter_context(library.on_one_thread())
        yield


def library_of(module: object) -> Library | None:
    """By the name of one of its modules."""
    package = str(module).partition(".")[0]
    return next((library for library in LIBRARIES.values() if package in library.packages), None)


def owner_of(value: object) -> Library | None:
    """The library of the value's class, or of one that it inherits from."""
    return next(filter(None, (library_of(kind.__module__) for kind in type(value).__mro__)), None)


def dtype_of(value: object) -> str:
    return str(getattr(value, "dtype", "")).removeprefix("torch.")


def plain(value: Any) -> Any:
    """With NumPy arrays for those of a framework."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    library = owner_of(value)
    return library.plain(value) if library and hasattr(value, "dtype") else value


def as_numbers(returned: Any) -> NDArray[np.float64] | None:
    try:
        array = np.asarray(plain(returned))
        if array.dtype.kind == "c" and not array.imag.any():
            array = array.real
        # bfloat16 is of the kind "V".
        return None if array.dtype.kind not in "biufOV" or returned is None else array.astype(float)
    except (TypeError, ValueError, OverflowError):
        return None


def as_source(value: Any) -> str:
    library = owner_of(value)
    if library is None or not hasattr(value, "tolist"):
        return repr(value)
    return repr(value.item()) if library is NUMPY and not value.ndim else library.source(value)
