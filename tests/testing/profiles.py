"""Hypothesis profiles for one test."""

from contextlib import contextmanager

import pytest
from hypothesis import settings


@contextmanager
def profile(**options):
    before = settings.get_current_profile_name()
    settings.register_profile("passing", settings(**options))
    settings.load_profile("passing")
    try:
        yield
    finally:
        settings.load_profile(before)


@pytest.fixture
def few_examples():
    with profile(max_examples=10):
        yield
