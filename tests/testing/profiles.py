"""Hypothesis profiles for one test."""

from contextlib import contextmanager

import pytest
from hypothesis import settings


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
