"""Tests against the real Tigera operator."""

import pytest

pytest.register_assert_rewrite("cluster")

from cluster.real_sites import *  # noqa: E402, F403
from support.isolation import isolate  # noqa: E402


@pytest.hookimpl(trylast=True)
def pytest_configure():
    isolate()
