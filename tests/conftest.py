import compileall
import gc
import os

import pytest
from hypothesis import HealthCheck, settings

import derive
from derive.terms.stack import ALLOCATIONS_BETWEEN_COLLECTIONS

pytest_plugins = ["pytester", "tests.commands.scripted"]

# Or a second run of the command would test nothing.
os.environ["DERIVE_NO_CACHE"] = "1"

# Each core has a worker, so the idle threads of NumPy and PyTorch would only spin in its way.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)

# The same examples in every run, and no failure that depends on the machine's load.
settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # or, where Python writes no bytecode, each subprocess compiles
        compileall.compile_dir(derive.__path__[0], quiet=1)


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks every test and all that they import


@pytest.fixture(autouse=True, scope="session")
def faults_fail_the_test():
    """A fault leaves its link `unknown`, which would pass any test that a slip is not confirmed."""

    def fail(error):
        raise error

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("derive.policy.judge._after_a_fault", fail)
        yield
