"""Fixtures for the tests of CRD bundles."""

import re

import pytest

from bundles import Workspace
from support.fileserver import FileServer


@pytest.fixture(scope="session", autouse=True)
def private_tool_settings(tmp_path_factory):
    """Keep the developer's own settings for helm and git out of the tests."""
    folder = tmp_path_factory.mktemp("tools")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HELM_CONFIG_HOME", "HELM_DATA_HOME", "DOCKER_CONFIG", "GIT_CONFIG_GLOBAL"):
            patch.setenv(name, str(folder / name))
        yield


@pytest.fixture
def work(calicogen, tmp_path):
    folder = tmp_path / "a bündle"
    folder.mkdir()
    return Workspace(calicogen, folder, tmp_path / "cache")


@pytest.fixture
def site(tmp_path):
    """A server on loopback over the folder `site.root`. A test may stop it."""
    (tmp_path / "site").mkdir()
    server = FileServer(tmp_path / "site")
    yield server
    server.stop()


@pytest.fixture(scope="session")
def cluster(apiservers):
    """One cluster for all tests. Each keeps to an API group of its own."""
    return apiservers()


@pytest.fixture
def group(request):
    """An API group that no other test uses."""
    words = re.findall("[a-z0-9]+", request.node.name.lower())
    return f"{'-'.join(words)[-50:].strip('-')}.example.org"
