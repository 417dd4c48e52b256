"""test_NAME.py types docs/runbooks/NAME.md in, once for each tool. pages.py has the format."""

import os
from types import SimpleNamespace

import pytest

pytest.register_assert_rewrite("checkout", "pages", "runbook")

from checkout import ANSIBLE, PUPPET  # noqa: E402
from pages import FOLDER  # noqa: E402
from runbook import Runbook  # noqa: E402
from support.ansible import Controller  # noqa: E402
from support.isolation import isolate  # noqa: E402
from support.puppet import install_module  # noqa: E402


@pytest.hookimpl(trylast=True)
def pytest_configure():
    isolate()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A test that opens a runbook fails unless it has typed all of it in."""
    yield
    if runbook := item.funcargs.get("runbook"):
        assert not runbook.untyped, f"not typed in: {[step.place for step in runbook.untyped]}"


@pytest.fixture(scope="session")
def suite(dist, releases, upstream, tmp_path_factory):
    """What all tests share: the installed packages, and copies of converged clusters and nodes."""
    folder = tmp_path_factory.mktemp("packages")
    (folder / "bin").mkdir()
    (folder / "bin/calicogen").symlink_to(dist.binary)
    shell = {"PATH": f"{folder}/bin:{os.environ['PATH']}", "XDG_CACHE_HOME": folder / "cache"}
    return SimpleNamespace(
        modules=install_module(dist.puppet_module, folder),
        env=Controller(dist, folder).env | shell,
        source=releases.url,
        upstream=upstream,
        folders=tmp_path_factory,
        copies={},
    )


@pytest.fixture(params=[PUPPET, ANSIBLE], ids=lambda tool: tool.name)
def runbook(request, suite):
    """The page that the test's file is named after."""
    name = request.path.stem.removeprefix("test_").replace("_", "-")
    runbook = Runbook(FOLDER / f"{name}.md", request.param, suite)
    yield runbook
    runbook.stop()
