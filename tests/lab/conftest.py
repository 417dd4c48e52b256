"""Tests that need programs which CI lacks. `tests/run lab` runs them."""

import pytest

from cluster.real_sites import *  # noqa: F403
from support.isolation import isolate


@pytest.hookimpl(trylast=True)
def pytest_configure():
    isolate()
