"""The guards and pruning, on a cluster with the operator."""

import copy

import pytest

from site_under_test import EXAMPLE, OPERATOR, V3, allow
from support.cases import documents

(SITE,) = documents(EXAMPLE.read_bytes())
del SITE["cluster"]


def changed(pool=None, **network):
    inventory = copy.deepcopy(SITE)
    inventory["installation"]["calico_network"]["ip_pools"][0].update(pool or {})
    inventory["installation"]["calico_network"].update(network)
    return inventory


def secret(name):
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": name},
        "stringData": {"a": "b"},
    }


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
    spec = {
        "cidr": "10.200.0.0/30",
        "allocations": [0, None],
        "unallocated": [1],
        "attributes": [{}],
        "strictAffinity": False,
    }
    block = {"apiVersion": V3, "kind": "IPAMBlock", "metadata": {"name": own}, "spec": spec}
    example.server.create(block).json()

    example.assert_refused("apply", kept, "guard-pool-in-use", "--prune")
    resized = {**kept, "ip_pools": {own: {**pool, "block_size": 24}}}
    example.assert_refused("apply", resized, "guard-block-size")
    example.assert_refused("apply", resized, "guard-pool-in-use", "--allow", "block-size")
    overlapping = {"ip_pools": {"other": {"cidr": "10.200.128.0/17"}}}
    example.assert_refused("apply", overlapping, "refused-by-cluster")

    example.server.delete(block)
    example.run("apply", resized, "--allow", "block-size")
    assert example.server.get(V3, "IPPool", own)["spec"]["blockSize"] == 24
    assert example.changes("apply", kept, "--prune") == {f"IPPool/{own}": "delete"}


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
    only_peers = {key: SITE[key] for key in ("name", "bgp_peers")}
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
