"""What real operators left on clusters: the stand-in is held to it, and calicogen is run against it."""

import json

import pytest

from cluster.site_under_test import OPERATOR, STORAGE, Site, installation
from support import standin
from support.kubelet import report_pods
from support.recordings import BARE_SPECS, recorded, replay

SETUPS = ["3.29-storage", "3.33-storage", "3.33-native", "3.33-aggregated"]
POOL = {"cidr": "10.48.0.0/16", "encapsulation": "VXLAN"}


def includes(whole, part):
    if isinstance(part, dict):
        return all(key in whole and includes(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(includes, whole, part))
    return whole == part


def reported(name, component):
    """The conditions of one recorded TigeraStatus, by their type."""
    (status,) = [
        each for each in recorded(name, "TigeraStatus") if each["metadata"]["name"] == component
    ]
    return {each["type"]: each for each in status["status"]["conditions"]}


@pytest.mark.parametrize("setup", SETUPS)
def test_the_stand_in_writes_only_what_the_operator_wrote(setup):
    name = f"{setup}-installed"
    (real,), (real_pool,) = recorded(name, "Installation"), recorded(name, "IPPool")
    spec = standin.with_defaults({"calicoNetwork": {"ipPools": [POOL]}}, setup[:4])
    assert includes(real["spec"], spec)
    (item,) = spec["calicoNetwork"]["ipPools"]
    pool = standin.pool_of(item, real_pool["apiVersion"])
    assert includes(real_pool["spec"], pool["spec"])
    # Calico's API server stores a pool's labels inside an annotation.
    assert standin.OWNED["app.kubernetes.io/managed-by"] in str(real_pool["metadata"])

    for component in ("calico", "ippools"):
        real_conditions = reported(name, component)
        for condition in standin.conditions(real["metadata"]["generation"]):
            said = real_conditions.pop(condition["type"])
            assert condition == said | {"message": said["message"].capitalize()}
        assert not real_conditions


@pytest.mark.parametrize("release", ["3.29", "3.33"])
@pytest.mark.parametrize("name", BARE_SPECS)
def test_the_stand_in_has_only_the_operators_defaults(release, name):
    spec = standin.with_defaults(BARE_SPECS[name], release)
    real, *real_pools = recorded(f"{release}-{name}")
    assert includes(real["spec"], spec)
    for item, real_pool in zip(spec["calicoNetwork"]["ipPools"], real_pools, strict=True):
        pool = standin.pool_of(item, STORAGE)
        assert includes(real_pool, pool)


@pytest.mark.parametrize("setup", SETUPS)
def test_the_stand_in_refuses_as_the_operator_did(setup):
    (real,) = recorded(f"{setup}-refused", "Installation")
    degraded = reported(f"{setup}-refused", "calico")["Degraded"]
    refusal = ("InvalidConfigurationError", degraded["message"])
    assert standin.conditions(real["metadata"]["generation"], refusal) == [degraded]


@pytest.fixture(scope="module")
def site(calicogen, apiservers, releases, upstream):
    """Calico 3.33's v1 CRDs, and no operator."""
    server = apiservers()
    kinds = ["Installation", "TigeraStatus", "APIServer", "Goldmane", "Whisker"]
    kinds += ["IPPool", "FelixConfiguration"]
    server.load_crds(upstream / "calico-3.33" / "operator-crds.yaml", kinds=kinds)
    server.apply(
        {
            **recorded("3.33-storage-installed", "IPPool")[0],
            "metadata": {"name": "default-ipv4-ippool", "labels": standin.OWNED},
        },
        "operator",
    )
    yield Site(calicogen, server, releases.url)
    server.stop()


@pytest.mark.parametrize(
    ("name", "unready"),
    [
        *((f"{setup}-installed", {}) for setup in SETUPS),
        *((f"{setup}-refused", {"calico": "is not an absolute path"}) for setup in SETUPS),
        ("3.29-storage-block-size", {"ippools": "set `api_server: true`"}),
        ("3.33-storage-block-size", {"ippools": "set `api_server: true`"}),
        ("3.33-native-block-size", {"ippools": "Block size cannot be changed"}),
        ("3.33-aggregated-block-size", {"ippools": "BlockSize cannot be modified"}),
        ("3.33-native-companion-unseen", {"goldmane": "has not seen the last change"}),
        ("3.33-native-companion-rolling", {"goldmane": "calico-system/goldmane"}),
    ],
)
def test_status_names_what_is_not_ready(site, name, unready):
    replay(site.server, name)
    found = json.loads(site.run("status", None, "-o", "json", status=int(bool(unready))).stdout)
    messages = {each["name"]: each["message"] for each in found["components"] if not each["ready"]}
    for component, words in unready.items():
        assert words in messages[component]


def test_waiting_ends_with_a_warning_when_only_the_tier_is_missing(site):
    replay(site.server, "3.33-storage-installed")
    said = site.run("apply", {}, "--wait").stderr
    assert "warning[stays-degraded]" in said
    assert "no APIServer" in said

    api_server = {"api_server": True}
    said = site.run("apply", api_server, "--wait", "--timeout", "1", status=2).stderr
    assert "tiers: Waiting for Tigera API server" in said


def test_waiting_reports_the_reading_that_ended_it(site, proxy_for):
    replay(site.server, "3.33-native-installed")
    through, proxy = proxy_for(site)
    through.run("status", None, "--wait")
    assert [request.name for request in proxy.requests].count("tigerastatuses") == 1


@pytest.mark.parametrize(
    ("kind", "namespace"), [("DaemonSet", "calico-system"), ("Deployment", "calico-apiserver")]
)
def test_a_report_that_lags_behind_a_workload_is_not_ready(site, kind, namespace):
    replay(site.server, "3.33-native-installed")
    owner = site.server.get(OPERATOR, "Installation", "default")
    reference = {"apiVersion": OPERATOR, "kind": "Installation", "name": "default"}
    metadata = {"name": "a", "namespace": namespace}
    metadata["ownerReferences"] = [{**reference, "uid": owner["metadata"]["uid"]}]
    labels = {"k8s-app": "a"}
    template = {
        "metadata": {"labels": labels},
        "spec": {"containers": [{"name": "a", "image": "a"}]},
    }
    spec = {"selector": {"matchLabels": labels}, "template": template}
    spec |= {"replicas": 2} if kind == "Deployment" else {}
    site.server.add_namespaces(namespace)
    workload = site.server.apply(
        {"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": spec}
    )

    report_pods(site.server, workload, desired=2, available=1)
    assert f"{kind}/{namespace}/a: of 2 pods" in site.run("status", status=1).stdout
    report_pods(site.server, workload, desired=2, available=2)
    site.run("status")
    site.server.delete(workload)


def test_bpf_enabled_is_written_as_the_operator_writes_it(site):
    replay(site.server, "3.33-storage-installed")
    (real,) = recorded("3.33-native-ebpf")
    inventory = installation("3.33.0", pool=POOL, linux_dataplane="BPF")
    inventory |= {"name": "site", "felix_configurations": {"default": {"bpf_enabled": True}}}
    site.run("apply", inventory, "--allow", "dataplane")
    stored = site.server.get(STORAGE, "FelixConfiguration", "default")
    mark = "operator.tigera.io/bpfEnabled"
    assert stored["metadata"]["annotations"][mark] == real["metadata"]["annotations"][mark]
    assert stored["spec"]["bpfEnabled"] == real["spec"]["bpfEnabled"]

    # The operator of 3.33 reads its annotation from Calico's copy, once there is one.
    site.server.delete(stored)
    site.server.apply(
        {
            **real,
            "apiVersion": STORAGE,
            "metadata": {"name": "default", "annotations": {mark: "true"}},
        },
        "operator",
    )
    inventory["felix_configurations"]["default"] = {"log_severity_screen": "Debug"}
    site.run("apply", inventory)
    annotations = site.server.get(STORAGE, "FelixConfiguration", "default")["metadata"][
        "annotations"
    ]
    assert json.loads(annotations["projectcalico.org/metadata"])["annotations"][mark] == "true"


def test_a_block_size_that_the_operator_is_stuck_on_is_carried_out(site):
    replay(site.server, "3.33-aggregated-block-size")
    inventory = {**installation("3.33.0", pool={**POOL, "block_size": 24}), "name": "site"}
    assert "[guard-block-size]" in site.run("apply", inventory, status=1).stderr
    site.run("apply", inventory, "--allow", "block-size")
    assert site.server.get(STORAGE, "IPPool", "default-ipv4-ippool")["spec"]["blockSize"] == 24
    assert site.changes("diff", inventory) == {}
