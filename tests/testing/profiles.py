"""Hypothesis profiles for one test."""

from contextlib import contextmanager

import pytest
from hypothesis import Phase, settings


@contextmanager
def profile(**options):
    before = settings()
    settings.register_profile("passing", settings(**options))
    settings.load_profile("passing")
    try:
        yield
    finally:
        settings.register_profile("restored", before)
        settings.load_profile("restored")


@pytest.fixture
def few_examples():
    with profile(max_examples=5):
        yield


@pytest.fixture
def one_example():
    with profile(max_examples=1, phases=[Phase.generate]):
        yield
