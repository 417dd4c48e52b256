"""Tests that need programs which CI lacks. `tests/run lab` runs them."""

import pytest

from cluster.real_sites import *  # noqa: F403
from support import felix
from support.isolation import isolate


@pytest.hookimpl(trylast=True)
def pytest_configure():
    isolate()


@pytest.fixture(scope="module")
def server(apiservers, upstream):
    """An API server that is ready for Felix."""
    felix.need_felix()
    server = apiservers()
    felix.prepare(server, upstream)
    return server
