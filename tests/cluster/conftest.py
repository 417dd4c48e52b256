"""Clusters for the tests of diff, apply, install, status and import."""

import functools
import itertools
from contextlib import ExitStack
from dataclasses import replace

import pytest

from cluster.installs import Installs
from cluster.live_objects import OPERATOR_KINDS, emptied_afterwards
from cluster.site_under_test import EXAMPLE, V3, Site
from support.machine import run
from support.proxy import Proxy
from support.standin import StandIn

NUMBERS = itertools.count()


@pytest.fixture
def empty(calicogen, apiservers, releases):
    """A cluster of the test's own, with nothing on it."""
    server = apiservers()
    yield Site(calicogen, server, releases.url)
    server.stop()


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """The files of an administrator's key and certificate, which the shared cluster trusts."""
    folder = tmp_path_factory.mktemp("certificate")
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    algorithm = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes")
    subject = ("-subj", "/CN=me/O=system:masters")
    run("openssl", "req", "-x509", *algorithm, *subject, "-keyout", key, "-out", certificate)
    return key, certificate


@pytest.fixture(scope="session")
def example(calicogen, apiservers, releases, upstream, certificate):
    """An empty cluster after one `install` of the example: Calico 3.33 with native CRDs.

    Tests share it. Each keeps to names of its own, and leaves the example's objects as they were.
    """
    site = Site(calicogen, apiservers(f"--client-ca-file={certificate[1]}"), releases.url)
    site.operator = StandIn(site.server, upstream)
    with site.operator.running():
        site.first_run = site.changes("install", EXAMPLE, "--wait")
        site.operator.settle()
    return site


@pytest.fixture
def own(example):
    """A name for one test's objects on the shared cluster, and a namespace of that name.

    The namespace's policies go with the test, since `doctor` and the lints judge the whole cluster.
    """
    name, server = f"test-{next(NUMBERS)}", example.server
    server.add_namespaces(name)
    yield name
    for api_version in (V3, "networking.k8s.io/v1"):
        server.request("DELETE", server.path(api_version, "NetworkPolicy", namespace=name)).json()


@pytest.fixture
def proxy_for(tmp_path):
    """`proxy_for(site)` gives that site through a proxy, and the proxy, until the test ends."""
    with ExitStack() as running:

        def start(site):
            proxy = Proxy(site.server, tmp_path / "proxied")
            running.callback(proxy.stop)
            return replace(site, kubeconfig=proxy.kubeconfig), proxy

        yield start


@pytest.fixture
def proxied(example, proxy_for):
    """The shared cluster through a proxy, and that proxy."""
    return proxy_for(example)


@pytest.fixture(scope="session")
def with_crds(calicogen, apiservers, releases, upstream):
    """A cluster with the CRDs of Calico 3.31 and of its Installation, and nothing else."""
    site = Site(calicogen, apiservers(), releases.url)
    site.server.load_crds(upstream / "calico-3.31" / "calico.yaml")
    site.server.load_crds(upstream / "calico-3.31" / "operator-crds.yaml", kinds=["Installation"])
    return site


@pytest.fixture(scope="session")
def only_crds(calicogen, apiservers, releases, upstream):
    """`only_crds(api)` is a shared cluster with Calico 3.33's kinds, as `native` CRDs or in `storage`."""
    files = {"native": "v3_projectcalico_org.yaml", "storage": "calico.yaml"}

    @functools.cache
    def start(api):
        site = Site(calicogen, apiservers(), releases.url)
        site.server.load_crds(upstream / "calico-3.33" / files[api])
        site.server.load_crds(upstream / "calico-3.33" / "operator-crds.yaml", kinds=OPERATOR_KINDS)
        return site

    return start


@pytest.fixture(params=["native", "storage"])
def calico_site(request, only_crds):
    """Each of those clusters, which is left without any Calico object after the test."""
    yield from emptied_afterwards(only_crds(request.param))


@pytest.fixture
def installs(with_crds, upstream, tmp_path):
    """That cluster, for a test that puts a Calico on it."""
    made = Installs(with_crds, upstream, tmp_path)
    yield made
    made.clear()
