"""A pool of processes that never outlives its caller, and survives the death of a worker."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import TypeVar

Input = TypeVar("Input")
Output = TypeVar("Output")

# The most that ProcessPoolExecutor accepts on Windows.
MAX_WORKERS = 61


def in_workers(
    function: Callable[[Input], Output],
    inputs: Mapping[int, Input],
    jobs: int,
    *,
    preload: Callable[[], None] | None,
    lost: Callable[[Input], Output],
) -> Iterator[tuple[int, Output]]:
    """Each key with its output, as they finish. `lost` answers for an input that kills its worker."""
    method = _start_method()
    if preload and method == "fork":
        preload()  # once here, instead of once in each worker
    waiting = dict(inputs)
    while waiting:
        for key, output in _until_broken(function, dict(waiting), jobs, method):
            del waiting[key]
            yield key, output
        # Inputs start in order, so the one that broke the pool is among the first. Try those alone.
        for key in list(waiting)[:jobs]:
            suspect = waiting.pop(key)
            yield from list(_until_broken(function, {key: suspect}, 1, method)) or [(key, lost(suspect))]


def _until_broken(
    function: Callable[[Input], Output], inputs: Mapping[int, Input], jobs: int, method: str
) -> Iterator[tuple[int, Output]]:
    context = multiprocessing.get_context(method)
    listen, stop = context.Pipe(duplex=False)
    workers = min(jobs, len(inputs), MAX_WORKERS)
    with listen, stop, ProcessPoolExecutor(workers, context, _start_worker, (listen,)) as pool:
        try:
            with suppress(BrokenProcessPool):
                keys = {pool.submit(function, value): key for key, value in inputs.items()}
                for future in as_completed(keys):
                    yield keys[future], future.result()
        except BaseException:
            stop.send(None)  # or leaving the pool would wait for every file
            raise


def _start_method() -> str:
    """A fork copies the locks that other threads hold, and is unsafe on macOS."""
    chosen = multiprocessing.get_start_method(allow_none=True) or "fork"
    safe = sys.platform == "linux" and threading.active_count() == 1
    return "fork" if chosen == "fork" and safe else "spawn"


def _start_worker(listen: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.freeze()  # collections then leave the pages shared with the parent untouched
    threading.Thread(target=_exit_with_parent, args=(listen,), daemon=True).start()


def _exit_with_parent(listen: Connection) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    wait([listen, parent.sentinel])
    os._exit(1)
