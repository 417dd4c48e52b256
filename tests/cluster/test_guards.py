"""The guards and pruning, on a cluster with the operator."""

import copy

import pytest

from cluster.running import pod, put
from cluster.site_under_test import EXAMPLE, OPERATOR, V3, allow, block
from support.cases import documents
from support.manifests import manifest

(SITE,) = documents(EXAMPLE.read_bytes())
del SITE["cluster"]


def changed(pool=None, **network):
    inventory = copy.deepcopy(SITE)
    inventory["installation"]["calico_network"]["ip_pools"][0].update(pool or {})
    inventory["installation"]["calico_network"].update(network)
    return inventory


def secret(name):
    return manifest("v1", "Secret", name, stringData={"a": "b"})


@pytest.mark.parametrize(
    ("guard", "inventory", "advice"),
    [
        ("pool-cidr", changed({"cidr": "10.49.0.0/16"}), "set `cidr: 10.48.0.0/16`"),
        ("block-size", changed({"block_size": 24}), "set `block_size: 26`"),
        ("encapsulation", changed({"encapsulation": "VXLAN"}), "set `encapsulation: None`"),
        ("nat-outgoing", changed({"nat_outgoing": "Disabled"}), "set `nat_outgoing: Enabled`"),
        ("dataplane", changed(linux_dataplane="Nftables"), "set `linux_dataplane: Iptables`"),
        ("drop-pools", changed(ip_pools=None), "10.48.0.0/16"),
        (
            "drop-pools",
            changed(ip_pools=[{"cidr": "10.48.0.0/16", "encapsulation": "None"}]),
            "2001:db8:48::/56",
        ),
    ],
)
def test_only_allow_lifts_a_guard(example, guard, inventory, advice):
    code = f"guard-{guard}"
    assert advice in example.assert_refused("apply", inventory, code)
    example.run("apply", {**inventory, "checks": {code: "off"}}, "--ignore", code, status=1)
    assert "Installation/default" in example.run("diff", inventory, status=1).stdout
    assert "Installation/default" in example.changes(
        "apply", inventory, "--dry-run", "--allow", guard
    )
    example.run("apply", {**inventory, "allow": [guard]}, "--dry-run")


SPELLED_OUT = {"block_size": 26, "encapsulation": "None", "nat_outgoing": "Enabled"}
POOLS = SITE["installation"]["calico_network"]["ip_pools"]


@pytest.mark.parametrize(
    "inventory",
    [
        changed({**SPELLED_OUT, "node_selector": "rack == '1'"}, linux_dataplane="Iptables"),
        changed(ip_pools=POOLS[::-1]),
        changed(
            ip_pools=[*POOLS, {"cidr": "10.49.0.0/16", "encapsulation": "None", "block_size": 24}]
        ),
    ],
    ids=["the same settings", "another order", "one more pool"],
)
def test_a_harmless_change_meets_no_guard(example, inventory):
    example.assert_passes("apply", inventory)


def overlay(**spec):
    metadata = {"name": "overlay"}
    return {"apiVersion": OPERATOR, "kind": "Installation", "metadata": metadata, "spec": spec}


def test_an_overlay_does_not_change_the_dataplane_unasked(example):
    nftables = {"manifests": [overlay(calicoNetwork={"linuxDataplane": "Nftables"})]}
    assert "Iptables" in example.assert_refused("apply", nftables, "guard-dataplane")
    example.assert_passes("apply", {"manifests": [overlay(calicoNetwork={"mtu": 1400})]})


def test_a_live_overlay_has_the_last_word(example):
    spec = {"registry": "overlay.example.com/", "calicoNetwork": {"linuxDataplane": "Iptables"}}
    example.run("apply", {"manifests": [overlay(**spec)]})
    try:
        example.assert_passes("apply", changed(linux_dataplane="Nftables"))
        shown = example.run("install", SITE, "--dry-run", "-o", "json").stdout
        assert "overlay.example.com/tigera/operator" in shown
        (imported,) = documents(example.run("import", None, "--live").stdout)
        (kept,) = [each for each in imported["manifests"] if each["kind"] == "Installation"]
        assert spec.items() <= kept["spec"].items()
    finally:
        example.server.delete(overlay())


def test_felix_changes_the_dataplane_only_together_with_the_installation(example):
    felix = {"felix_configurations": {"default": {"nftables_mode": "Enabled"}}}
    assert "`nftables_mode`" in example.assert_refused("apply", felix, "guard-dataplane")
    both = {**changed(linux_dataplane="Nftables"), **felix}
    assert example.assert_refused("apply", both, "guard-dataplane").count("[guard-dataplane]") == 1
    example.assert_passes("apply", {"felix_configurations": {"default": {"bpf_enabled": False}}})


def test_felix_does_not_leave_its_own_dataplane_unasked(example):
    felix = {"apiVersion": V3, "kind": "FelixConfiguration", "metadata": {"name": "default"}}
    example.server.apply({**felix, "spec": {"bpfEnabled": True}})
    try:
        off = {"felix_configurations": {"default": {"bpf_enabled": False}}}
        assert "runs the BPF dataplane" in example.assert_refused("apply", off, "guard-dataplane")
    finally:
        example.server.delete(felix)


def test_an_unknown_guard_is_an_error(example):
    said = example.run("apply", {**SITE, "allow": ["pool-cdir"]}, status=1).stderr
    assert "did you mean `pool-cidr`" in said


def test_the_install_mode_stays(example):
    inventory = {"version": "3.33.0", "name": "site"}
    example.assert_refused("install", inventory, "guard-install-mode", "--mode", "manifest")


def test_a_pool_in_use_is_neither_deleted_nor_replaced(example, own):
    kept = {"name": own, "global_network_sets": {own: {"nets": ["192.0.2.0/24"]}}}
    pool = {"cidr": "10.200.0.0/16", "nat_outgoing": True}
    example.run("apply", {**kept, "ip_pools": {own: pool}})
    taken = example.server.create(block(V3, "10.200.0.0/31", "pod", None)).json()

    example.assert_refused("apply", kept, "guard-pool-in-use", "--prune")
    resized = {**kept, "ip_pools": {own: {**pool, "block_size": 24}}}
    example.assert_refused("apply", resized, "guard-block-size")
    example.assert_refused("apply", resized, "guard-pool-in-use", "--allow", "block-size")
    overlapping = {"ip_pools": {"other": {"cidr": "10.200.128.0/17"}}}
    example.assert_refused("apply", overlapping, "refused-by-cluster")
    example.assert_passes("apply", {"ip_pools": {"adjacent": {"cidr": "10.201.0.0/16"}}})
    moved = {**kept, "ip_pools": {own: {**pool, "cidr": "10.48.0.0/17"}}}
    example.assert_refused("apply", moved, "refused-by-cluster", "--allow", "pool-cidr,pool-in-use")

    example.server.delete(taken)
    example.run("apply", resized, "--allow", "block-size")
    assert example.server.get(V3, "IPPool", own)["spec"]["blockSize"] == 24
    assert example.changes("apply", kept, "--prune") == {f"IPPool/{own}": "delete"}


def test_without_blocks_a_pool_is_in_use_by_pods_with_an_address_of_their_own(example, own):
    inventory = {"name": own, "ip_pools": {own: {"cidr": "10.202.0.0/16"}}}
    example.run("apply", inventory)
    put(example.server, pod("on-the-host", "n1", "10.202.0.1", namespace=own, host_network=True))
    put(example.server, pod("elsewhere", "n1", "10.203.0.1", namespace=own))
    example.assert_passes("apply", inventory, "--absent")
    put(example.server, pod("inside", "n1", "10.202.0.2", namespace=own))
    assert "one of its" in example.assert_refused(
        "apply", inventory, "guard-pool-in-use", "--absent"
    )
    example.run("apply", inventory, "--absent", "--allow", "pool-in-use")


@pytest.mark.parametrize(
    ("marks", "manager", "owner"),
    [
        ({"labels": {"kustomize.toolkit.fluxcd.io/name": "infra"}}, "tests", "Flux"),
        ({"annotations": {"argocd.argoproj.io/tracking-id": "a:b"}}, "tests", "Argo CD"),
        ({}, "argocd-controller", "Argo CD"),
        ({"labels": {"app.kubernetes.io/managed-by": "Helm"}}, "tests", "Helm"),
        (
            {"labels": {"calicogen/inventory": "theirs"}},
            "calicogen",
            "the inventory named `theirs`",
        ),
    ],
)
def test_another_tools_object_is_not_taken_over(example, own, marks, manager, owner):
    theirs = {"apiVersion": V3, "kind": "GlobalNetworkSet", "metadata": {"name": own, **marks}}
    example.server.apply({**theirs, "spec": {"nets": ["198.51.100.0/24"]}}, manager)
    inventory = {"name": own, "global_network_sets": {own: {"nets": ["192.0.2.0/24"]}}}
    assert f"belongs to {owner}" in example.assert_refused("apply", inventory, "guard-takeover")
    example.run("apply", inventory, "--allow", "takeover")
    assert example.server.get(V3, "GlobalNetworkSet", own)["spec"]["nets"] == ["192.0.2.0/24"]
    assert example.changes("apply", inventory) == {}


def test_an_object_that_no_tool_keeps_is_adopted(example, own):
    metadata = {"name": own, "labels": {"app.kubernetes.io/managed-by": "hand"}}
    theirs = {"apiVersion": V3, "kind": "GlobalNetworkSet", "metadata": metadata}
    example.server.apply({**theirs, "spec": {"nets": ["198.51.100.0/24"]}}, "kubectl")
    example.assert_passes(
        "apply", {"name": own, "global_network_sets": {own: {"nets": ["192.0.2.0/24"]}}}
    )


def test_pruning_takes_only_what_the_same_name_applied(example, own):
    kept = {"name": own, "network_policies": {f"{own}/kept": allow(80)}}
    everything = {
        "name": own,
        "tiers": {own: {"order": 500}},
        "network_policies": {
            **kept["network_policies"],
            f"{own}/{own}.old": {**allow(81), "tier": own},
        },
        "manifests": [secret(own)],
    }
    example.run("apply", everything)
    example.run("apply", {"name": f"{own}-b", "network_policies": {f"{own}/named": allow(82)}})
    example.run("apply", {"network_policies": {f"{own}/nameless": allow(83)}})
    copied = secret(f"{own}-copy")
    copied["metadata"]["labels"] = {"calicogen/inventory": own}
    example.server.apply(copied)

    assert example.changes("apply", kept) == {}
    assert list(example.changes("apply", kept, "--prune")) == [
        f"NetworkPolicy/{own}/{own}.old",
        f"Tier/{own}",
        f"Secret/default/{own}",
    ]
    left = {policy["metadata"]["name"] for policy in example.server.items(V3, "NetworkPolicy", own)}
    assert left == {"kept", "named", "nameless"}

    example.assert_refused("apply", {"name": own}, "guard-prune-all", "--prune")
    assert len(example.changes("apply", {"name": own}, "--prune", "--allow", "prune-all")) == 1


def test_pruning_needs_a_name(example, own):
    inventory = {"network_policies": {f"{own}/web": allow(80)}}
    assert "pruning needs a name" in example.run("apply", inventory, "--prune", status=1).stderr


def test_the_installation_is_never_removed(example):
    only_peers = {key: SITE[key] for key in ("name", "bgp_peers", "manifests")}
    for flag in ("--prune", "--absent"):
        removed = example.changes("apply", only_peers, flag, "--dry-run")
        assert "BGPConfiguration/default" in removed
        assert not [
            each for each in removed if each.startswith(("Installation", "Namespace", "Custom"))
        ]
    assert example.server.get(OPERATOR, "Installation", "default")


def test_absent_removes_what_was_applied_and_no_more(example, own):
    example.run("apply", {"network_policies": {f"{own}/ours": allow(80)}})
    theirs = {
        "apiVersion": V3,
        "kind": "NetworkPolicy",
        "metadata": {"name": "theirs", "namespace": own},
    }
    example.server.apply({**theirs, "spec": {}})
    both = {"network_policies": {f"{own}/ours": allow(80), f"{own}/theirs": allow(80)}}
    assert example.changes("apply", both, "--absent") == {f"NetworkPolicy/{own}/ours": "delete"}
    example.assert_quiet("apply", both, "--absent")


def test_the_operators_felix_settings_outlive_ours(example, own):
    felix = {"apiVersion": V3, "kind": "FelixConfiguration", "metadata": {"name": "default"}}
    example.server.apply({**felix, "spec": {"healthPort": 9099}}, "operator")
    inventory = {
        "name": own,
        "felix_configurations": {"default": {"log_severity_screen": "Warning"}},
    }
    example.run("apply", inventory)
    example.run("apply", inventory, "--absent")
    spec = example.server.get(V3, "FelixConfiguration", "default")["spec"]
    assert spec["healthPort"] == 9099
    assert "logSeverityScreen" not in spec
    assert example.changes("apply", inventory, "--absent") == {}


def test_a_tier_that_holds_others_policies_stays(example, own):
    tier = {"name": own, "tiers": {own: {"order": 600}}}
    example.run("apply", tier)
    example.run("apply", {"network_policies": {f"{own}/{own}.web": {**allow(80), "tier": own}}})
    assert "still holds" in example.assert_refused("apply", tier, "refused-by-cluster", "--absent")
