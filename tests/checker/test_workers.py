import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest

from derive.checker import workers


def double_or_die(number):
    return 2 * number if number else os._exit(9)


def announce_and_wait(number):
    os.write(1, b"started\n")
    time.sleep(60)


def in_workers(function, inputs):
    return dict(workers.in_workers(function, dict(enumerate(inputs)), 2, preload=list, lost=str))


def test_only_the_input_that_kills_its_worker_is_lost():
    assert in_workers(double_or_die, [1, 0, 2, 3]) == {0: 2, 1: "0", 2: 4, 3: 6}
    assert multiprocessing.active_children() == []


def test_spawn(monkeypatch):
    monkeypatch.setattr(multiprocessing, "get_start_method", lambda allow_none=False: "spawn")
    assert in_workers(abs, [-1, -2]) == {0: 1, 1: 2}


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_no_worker_outlives_its_parent(name, pytestconfig):
    script = (
        f"from {__name__} import *; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "in_workers(announce_and_wait, range(6))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=pytestconfig.rootpath, **pipes) as parent:
        assert parent.stdout.readline() == b"started\n"
        parent.send_signal(getattr(signal, name))
        _, errors = parent.communicate(timeout=30)  # the pipes close only when every worker is gone
    assert b"Exception in thread" not in errors
