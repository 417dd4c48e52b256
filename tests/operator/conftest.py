"""Tests against the real Tigera operator."""

import pytest

pytest.register_assert_rewrite("stories")

from cluster.real_sites import *  # noqa: E402, F403
from stories import setups  # noqa: E402
from support.isolation import isolate  # noqa: E402
from support.programs import operator_of  # noqa: E402


@pytest.hookimpl(trylast=True)
def pytest_configure():
    isolate()


@pytest.fixture(scope="module", params=setups(), ids=str)
def setup(request):
    """Each way of running Calico that the programs at hand allow."""
    operator_of(request.param.release)
    return request.param
