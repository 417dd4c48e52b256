"""Fixtures of the suites `operator` and `lab`: clusters on which Calico's real programs run."""

from contextlib import ExitStack, contextmanager

import pytest

from cluster.site_under_test import Site
from support.aggregated import AggregatedServer, Calicoctl, aggregation_flags
from support.kubelet import Kubelet, seed
from support.manifests import manifest
from support.programs import given_calico

POD_SUBNET = "10.48.0.0/14"
# Without this feature the operator of Calico 3.33 installs the v1 CRDs in place of the native ones.
WITHOUT_NATIVE_CRDS = (
    "--feature-gates=MutatingAdmissionPolicy=false",
    "--runtime-config=admissionregistration.k8s.io/v1beta1=false",
)


@pytest.fixture(scope="session")
def real_sites(calicogen, apiservers, releases, tmp_path_factory):
    """`with real_sites() as site` gives a kubeadm cluster without Calico, with `site.kubelet`."""

    @contextmanager
    def start(native=True, pod_subnet=POD_SUBNET):
        flags = aggregation_flags(tmp_path_factory.mktemp("front-proxy"))
        with ExitStack() as running:
            server = apiservers(*flags, *(() if native else WITHOUT_NATIVE_CRDS))
            running.callback(server.stop)
            seed(server, pod_subnet)
            labels = {"kubernetes.io/os": "linux", "kubernetes.io/hostname": "n1"}
            server.apply(manifest("v1", "Node", "n1", labels=labels))
            site = Site(calicogen, server, releases.url)
            site.kubelet = Kubelet(server)
            site.kubelet.start()
            running.callback(site.kubelet.stop)
            yield site

    return start


@pytest.fixture(scope="session")
def calico():
    """Calico's combined binary, which only the lab has."""
    return given_calico() or pytest.skip("CALICOGEN_LAB_CALICO is not set")


@pytest.fixture(scope="session")
def aggregated_sites(calicogen, apiservers, releases, upstream, calico, tmp_path_factory):
    """`with aggregated_sites() as site` gives Calico 3.33's v1 CRDs behind its API server.

    The site has `aggregated`, which is available, and `calicoctl`. No operator runs.
    """

    @contextmanager
    def start(program=calico):
        with ExitStack() as running:
            server = apiservers(*aggregation_flags(tmp_path_factory.mktemp("front-proxy")))
            running.callback(server.stop)
            server.load_crds(upstream / "calico-3.33" / "calico.yaml")
            site = Site(calicogen, server, releases.url)
            site.calicoctl = Calicoctl(server, calico)
            site.aggregated = AggregatedServer(server, program)
            running.callback(site.aggregated.stop)
            site.aggregated.start()
            yield site

    return start


@pytest.fixture(scope="module")
def aggregated_site(aggregated_sites):
    """One such cluster for the tests of a file."""
    with aggregated_sites() as site:
        yield site
