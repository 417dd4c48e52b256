"""What an inventory set is known and taken back, and nothing else is."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from cluster.live_objects import CASES, V3, edit, everything, live, stored_as
from cluster.site_under_test import allow
from support.cases import documents
from support.manifests import manifest

SWITCH = CASES / "switch"
KEPT = {"global_network_sets": {"keep": {"nets": ["198.51.100.0/24"]}}}


def forget_managers(server):
    """As after a switch of API, where the other `managedFields` count."""
    for stored in everything(server).values():
        server.patch(stored, {"metadata": {"managedFields": [{}]}})


def calico_manifest(server, kind, name, **fields):
    return manifest(*stored_as(server, kind), name, **fields)


def test_dropped_fields_go_without_managed_fields(calico_site):
    site, server = calico_site, calico_site.server
    site.run("apply", SWITCH / "1.yml")
    forget_managers(server)
    assert site.changes("apply", SWITCH / "2.yml") == {
        "GlobalNetworkSet/office": ["metadata.labels.trusted", "metadata.annotations.note"],
        "GlobalNetworkPolicy/lock": ["spec.namespaceSelector", "spec.order"],
        "BGPConfiguration/default": ["spec.serviceClusterIPs"],
        "FelixConfiguration/default": ["spec.logSeverityScreen"],
    }
    assert "order" not in live(server, "GlobalNetworkPolicy", "lock")["spec"]
    assert site.changes("apply", SWITCH / "2.yml") == {}

    forget_managers(server)
    assert site.changes("apply", SWITCH / "3-staged.yml")["GlobalNetworkPolicy/lock"] == "delete"
    forget_managers(server)
    assert (
        site.changes("apply", SWITCH / "2.yml", "--absent")["GlobalNetworkSet/office"] == "delete"
    )


def test_a_field_that_someone_changed_goes_when_the_input_drops_it(calico_site):
    calico_site.run("apply", {"network_policies": {"shop/web": {**allow(80), "order": 10}}})
    edit(calico_site.server, "NetworkPolicy", "web", {"spec": {"order": 5}}, "shop")
    without = {"network_policies": {"shop/web": allow(80)}}
    assert calico_site.changes("apply", without) == {"NetworkPolicy/shop/web": ["spec.order"]}


def test_a_field_that_someone_set_becomes_ours_when_the_input_names_it(calico_site):
    without = {"network_policies": {"shop/web": allow(80)}}
    calico_site.run("apply", without)
    edit(calico_site.server, "NetworkPolicy", "web", {"spec": {"order": 5}}, "shop")
    assert "has set `spec.order`" in calico_site.run("apply", without).stderr
    named = {"network_policies": {"shop/web": {**allow(80), "order": 5}}}
    assert "calicogen/fields" in calico_site.run("apply", named).stdout
    assert calico_site.changes("apply", without) == {"NetworkPolicy/shop/web": ["spec.order"]}


def test_others_labels_stay_on_our_object(calico_site):
    server, ours = calico_site.server, {"name": "a", **KEPT}
    calico_site.run("apply", ours)
    annotations = everything(server)[V3, "GlobalNetworkSet", "", "keep"]["metadata"]["annotations"]
    patch = {"labels": {"theirs": "1"}}
    for key in annotations.keys() & {"projectcalico.org/metadata"}:
        packed = json.loads(annotations[key])
        packed["labels"]["theirs"] = "1"
        patch = {"annotations": {key: json.dumps(packed)}}
    edit(server, "GlobalNetworkSet", "keep", {"metadata": patch})
    assert calico_site.changes("apply", ours) == {}
    calico_site.run("apply", {"name": "a", "global_network_sets": {"keep": {"nets": ["::/0"]}}})
    assert live(server, "GlobalNetworkSet", "keep")["metadata"]["labels"]["theirs"] == "1"


@pytest.mark.parametrize("flag", ["--prune", "--absent"])
def test_a_default_configuration_only_loses_our_fields(calico_site, flag):
    server = calico_site.server
    calico_site.run("apply", CASES / "felix-prune/1.yml")
    forget_managers(server)
    edit(server, "FelixConfiguration", "default", {"spec": {"wireguardEnabled": True}})
    calico_site.run("apply", CASES / "felix-prune/2.yml", flag)
    felix = live(server, "FelixConfiguration", "default")
    assert felix["spec"]["wireguardEnabled"] is True
    assert not felix["spec"].keys() & {"usageReportingEnabled", "logSeverityScreen"}
    assert "calicogen/" not in json.dumps(
        [felix["metadata"].get(key) for key in ("labels", "annotations")]
    )
    assert calico_site.changes("apply", CASES / "felix-prune/2.yml", flag) == {}


@pytest.mark.parametrize("flag", ["--prune", "--absent"])
def test_a_node_is_never_made_or_deleted(calico_site, flag):
    server = calico_site.server
    hostname = {"kubernetes.io/hostname": "worker-1"}
    server.apply(manifest("v1", "Node", "worker-1", metadata={"labels": hostname}), "kubelet")
    marks = {"labels": hostname, "annotations": {"projectcalico.org/ASNumber": "65001"}}
    inventory = {
        "name": "nodes",
        **KEPT,
        "manifests": [manifest("v1", "Node", "worker-1", metadata=marks)],
    }
    calico_site.run("apply", inventory)
    assert server.get("v1", "Node", "worker-1")["metadata"]["annotations"] == marks["annotations"]

    calico_site.run("apply", inventory if flag == "--absent" else {"name": "nodes", **KEPT}, flag)
    metadata = server.get("v1", "Node", "worker-1")["metadata"]
    assert (metadata["labels"], metadata.get("annotations")) == (hostname, None)

    mistyped = {"manifests": [manifest("v1", "Node", "wroker-1", metadata=marks)]}
    said = calico_site.assert_refused("apply", mistyped, "missing-on-cluster")
    assert "did you mean `worker-1`" in said
    assert server.get("v1", "Node", "wroker-1") is None
    server.delete(manifest("v1", "Node", "worker-1"))


def test_an_object_that_the_input_describes_in_part_outlives_it(calico_site):
    server = calico_site.server
    for name in ("part", "whole"):
        server.create(manifest("v1", "ConfigMap", name, "shop", data={"theirs": "1"})).json()
    adopted = [
        manifest("v1", "ConfigMap", "part", "shop", data={"ours": "2"}),
        manifest("v1", "ConfigMap", "whole", "shop", data={"theirs": "1"}),
    ]
    inventory = {"name": "a", **KEPT, "manifests": adopted}
    calico_site.run("apply", inventory)
    assert calico_site.changes("apply", inventory) == {}
    calico_site.run("apply", {"name": "a", **KEPT}, "--prune")
    part = server.get("v1", "ConfigMap", "part", "shop")
    assert part["data"] == {"theirs": "1"}
    assert not part["metadata"].keys() & {"labels", "annotations"}
    assert server.get("v1", "ConfigMap", "whole", "shop") is None


def test_an_object_that_was_adopted_without_a_list_of_fields_outlives_the_input(calico_site):
    server, label = calico_site.server, {"labels": {"calicogen/inventory": "a"}}
    server.create(manifest("v1", "ConfigMap", "part", "shop", data={"theirs": "1"})).json()
    ours = manifest("v1", "ConfigMap", "part", "shop", data={"ours": "2"}, metadata=label)
    server.apply(ours, "calicogen")
    calico_site.run("apply", {"name": "a", **KEPT}, "--prune")
    assert server.get("v1", "ConfigMap", "part", "shop")["data"] == {"theirs": "1"}


@pytest.fixture(scope="module")
def published(upstream):
    """The names of the objects in Calico's manifests, but for its CRDs."""
    files = [
        *upstream.glob("calico-*/tigera-operator.yaml"),
        *upstream.glob("layouts/*/calico-typha.yaml"),
        *upstream.glob("layouts/*/calico-v3-crds.yaml"),
        max(upstream.glob("calico-*/calico.yaml")),
    ]
    texts = [text for file in files for text in file.read_text().split("\n---\n")]
    small = [text for text in texts if "\nkind: CustomResourceDefinition" not in text]
    return {each["metadata"]["name"] for text in small for each in documents(text) if each}


def test_the_input_can_add_to_calicos_own_objects_and_never_takes_from_them(calico_site, published):
    server = calico_site.server
    places = [("v1", "ConfigMap", name, "kube-system") for name in published]
    for place in places:
        server.apply(manifest(*place, data={"veth_mtu": "0"}), "calicogen")
    added = [manifest(*place, data={"extra": "1"}) for place in places]
    inventory = {"name": "a", **KEPT, "manifests": added}
    calico_site.run("apply", inventory)
    assert calico_site.changes("apply", inventory) == {}
    calico_site.run("apply", inventory, "--absent")
    for place in places:
        assert server.get(*place)["data"] == {"veth_mtu": "0", "extra": "1"}, place


def test_a_label_dropped_from_a_selector_goes(calico_site):
    def service(**selector):
        spec = {"selector": selector, "ports": [{"port": 80}]}
        return {"manifests": [manifest("v1", "Service", "web", "shop", spec=spec)]}

    calico_site.run("apply", service(app="web", track="canary"))
    assert calico_site.changes("apply", service(app="web")) == {
        "Service/shop/web": ["spec.selector.track"]
    }
    calico_site.run("apply", service(app="web"), "--absent")


@pytest.mark.parametrize(
    ("name", "metadata", "owner"),
    [
        ("calico-system", {}, "the Tigera operator"),
        ("a", {"labels": {"k0s.k0sproject.io/stack": "calico"}}, "k0s"),
        ("a", {"labels": {"addonmanager.kubernetes.io/mode": "Reconcile"}}, "the addon manager"),
        (
            "a",
            {
                "ownerReferences": [
                    {"apiVersion": "a/v1", "kind": "A", "name": "b", "uid": "c", "controller": True}
                ]
            },
            "the controller of A/b",
        ),
    ],
)
def test_what_a_controller_keeps_is_not_taken_over(calico_site, name, metadata, owner):
    server = calico_site.server
    server.apply(calico_manifest(server, "Tier", name, metadata=metadata, spec={"order": 100}))
    said = calico_site.assert_refused("apply", {"tiers": {name: {"order": 5}}}, "guard-takeover")
    assert f"belongs to {owner}" in said


@pytest.mark.parametrize("exist", [False, True], ids=["creating", "adopting"])
def test_of_two_inventories_that_claim_the_same_objects_at_once_one_fails(
    calico_site, proxy_for, exist
):
    policies = {f"shop/web-{port}": allow(port) for port in range(1, 9)}
    if exist:
        calico_site.run("apply", {"network_policies": policies})
    site, proxy = proxy_for(calico_site)
    both_have_planned = threading.Barrier(2)

    def intercept(request):
        if request.writes and request.name == "configmaps":
            both_have_planned.wait(60)

    def apply(name):
        return site.run("apply", {"name": name, "network_policies": policies}, status=None)

    proxy.intercept = intercept
    with ThreadPoolExecutor() as pool:
        runs = dict(zip("ab", pool.map(apply, "ab"), strict=True))
    winner, loser = sorted(runs, key=lambda name: runs[name].returncode)
    assert (runs[winner].returncode, runs[loser].returncode) == (0, 1)
    assert f"belongs to the inventory named `{winner}`" in runs[loser].stderr
    found = [live(site.server, "NetworkPolicy", f"web-{port}", "shop") for port in range(1, 9)]
    assert {policy["metadata"]["labels"]["calicogen/inventory"] for policy in found} == {winner}


def test_a_pool_that_is_being_deleted_does_not_overlap_its_successor(calico_site):
    inventory = {"ip_pools": {"a": {"cidr": "10.52.0.0/16"}}}
    calico_site.run("apply", inventory)
    edit(calico_site.server, "IPPool", "a", {"metadata": {"finalizers": ["example.com/hold"]}})
    calico_site.server.delete(calico_manifest(calico_site.server, "IPPool", "a"))
    assert calico_site.changes("diff", inventory, status=1) == {"IPPool/a": "create"}


def test_an_object_that_is_being_deleted_is_made_again_once_it_is_gone(calico_site, proxy_for):
    server = calico_site.server
    calico_site.run("apply", KEPT)
    edit(server, "GlobalNetworkSet", "keep", {"metadata": {"finalizers": ["example.com/hold"]}})
    old = server.delete(calico_manifest(server, "GlobalNetworkSet", "keep")).json()
    said = calico_site.run("diff", KEPT, status=1).stderr
    assert "[being-deleted]" in said
    assert "example.com/hold" in said
    assert "to be gone" in calico_site.run("apply", KEPT, "--timeout", "1", status=2).stderr

    site, proxy = proxy_for(calico_site)

    def intercept(request):
        if (
            request.name == "keep"
            and request.method == "GET"
            and live(server, "GlobalNetworkSet", "keep")
        ):
            edit(server, "GlobalNetworkSet", "keep", {"metadata": {"finalizers": None}})

    proxy.intercept = intercept
    assert site.changes("apply", KEPT) == {"GlobalNetworkSet/keep": "create"}
    assert live(server, "GlobalNetworkSet", "keep")["metadata"]["uid"] != old["metadata"]["uid"]
