"""Timing a call, and timing a process."""

import os
import subprocess
import sys
import time
from statistics import mean, median
from typing import NamedTuple

DERIVE = (sys.executable, "-m", "derive")
# Other programs only ever slow a run down, so the fastest of a few counts.
RUNS = 3


class Usage(NamedTuple):
    cpu: float  # seconds, with those of its workers
    wall: float
    megabytes: float
    output: str


def timed(work, *arguments):
    """The result, and the CPU seconds that it took."""
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def measured(*command, statuses=(0,)):
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise subprocess.CalledProcessError(process.returncode, command, output)
    megabytes = usage.ru_maxrss / 1024 ** (2 if sys.platform == "darwin" else 1)
    return Usage(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, megabytes, output)


def fastest(*command):
    return min(measured(*command) for _ in range(RUNS))


def spread(seconds):
    return f"median {1000 * median(seconds):.2f} ms, mean {1000 * mean(seconds):.2f} ms"
