"""Fixtures for every suite. docs/development.md lists them."""

import importlib
import os
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support", "cluster", "bgp")

from support.apiserver import ApiServer  # noqa: E402
from support.cli import Calicogen  # noqa: E402
from support.fileserver import FileServer  # noqa: E402
from support.machine import CACHE, ROOT, find_upstream  # noqa: E402
from support.packages import Dist  # noqa: E402
from support.releases import ReleaseServer  # noqa: E402


def pytest_configure():
    """Find the programs that tests/run installed, also when pytest is called by hand."""
    folders = [CACHE / "venv/bin", CACHE / "conda/bin", os.environ["PATH"], "/usr/sbin", "/sbin"]
    os.environ["PATH"] = os.pathsep.join(map(str, folders))
    os.environ["LC_ALL"] = "C.UTF-8"
    for name in ("no_proxy", "NO_PROXY"):
        os.environ[name] = f"127.0.0.1,localhost,{os.environ.get(name, '')}".rstrip(",")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "apiservers" in item.fixturenames:
            item.add_marker("slow")


def refuse_skip_under_ci(report):
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"no test may be skipped under CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return refuse_skip_under_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refuse_skip_under_ci((yield))


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keep the developer's own cluster and download cache out of every test's reach."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CALICOGEN_TEST_CACHE", str(CACHE))
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        patch.setenv("KUBECONFIG", str(folder / "no-kubeconfig"))
        patch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
        yield


@pytest.fixture(scope="session")
def dist():
    """The packages in CALICOGEN_DIST, or else in dist/."""
    return Dist(Path(os.environ.get("CALICOGEN_DIST") or ROOT / "dist").resolve())


@pytest.fixture(scope="session")
def calicogen(dist):
    """The binary in CALICOGEN_BIN, or else the packaged one."""
    return Calicogen(Path(os.environ.get("CALICOGEN_BIN") or dist.binary).resolve())


@pytest.fixture(scope="session")
def python_package(dist, tmp_path_factory):
    """The module `calicogen`, from the wheel as installed outside the checkout."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(dist.install_wheel(tmp_path_factory.mktemp("wheel")))
        return importlib.import_module("calicogen")


@pytest.fixture(scope="session")
def upstream():
    """The folder of Calico's published manifests: `upstream / "calico-3.33" / "calico.yaml"`."""
    return find_upstream()


@pytest.fixture(scope="session")
def apiservers(tmp_path_factory):
    """`apiservers(*flags)` starts an empty cluster, which is stopped with the session at the latest."""
    with ExitStack() as running:

        def start(*flags):
            server = ApiServer(tmp_path_factory.mktemp("apiserver"), *flags)
            running.callback(server.stop)
            server.start()
            return server

        yield start


@pytest.fixture
def file_server():
    """An HTTP server on loopback, with no routes yet."""
    server = FileServer()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def releases(upstream):
    """Calico's manifests and calicoctl on loopback: `releases.url` is a `--source`."""
    server = ReleaseServer(upstream)
    yield server
    server.stop()
