"""Checks across resources, beyond each rule's own pair of examples."""

import ipaddress
import random

import pytest

from findings import findings
from support.manifests import manifest

V3 = "projectcalico.org/v3"


def installation(*pools, **network):
    return {"installation": {"calico_network": {"ip_pools": list(pools), **network}}}


@pytest.mark.parametrize("seed", range(10))
def test_overlaps_are_those_of_comparing_every_pair(calicogen, seed):
    chance = random.Random(seed)
    ranges = [
        ipaddress.ip_network((f"10.{chance.randrange(256)}.0.0", chance.randint(12, 16)), False)
        for _ in range(25)
    ]
    pools = {f"pool-{number}": {"cidr": str(cidr)} for number, cidr in enumerate(ranges)}
    answer = calicogen.call("validate", inventory={"ip_pools": pools})
    blamed = {int(found["resource"].rsplit("-", 1)[1]) for found in answer["diagnostics"]}

    clashing = {
        a
        for a, left in enumerate(ranges)
        for b, right in enumerate(ranges)
        if a != b and left.overlaps(right)
    }
    assert blamed
    assert blamed <= clashing
    # One finding for every pool that lies in another, the later of each pair taking it.
    inner = [
        a
        for a, left in enumerate(ranges)
        if any(left.subnet_of(right) and (left != right or b < a) for b, right in enumerate(ranges))
    ]
    assert len(answer["diagnostics"]) == len(inner)


def test_an_ippool_may_not_overlap_a_pool_of_the_installation(calicogen):
    pods = installation({"cidr": "10.48.0.0/16"})
    assert findings(calicogen, pods, {"ip_pools": {"batch": {"cidr": "10.48.8.0/24"}}}) == [
        ("error", "overlapping-pools")
    ]
    both = installation({"cidr": "10.48.0.0/16"}, {"cidr": "10.48.8.0/24"})
    assert findings(calicogen, both) == [("warning", "overlapping-pools")]


def test_a_dump_may_repeat_the_operators_pool(calicogen):
    labels = {"app.kubernetes.io/managed-by": "tigera-operator"}
    spec = {"cidr": "10.48.0.0/16", "ipipMode": "Always", "natOutgoing": True}
    copy = manifest(V3, "IPPool", "adopted", labels=labels, spec=spec)
    assert findings(calicogen, installation({"cidr": "10.48.0.0/16"}), copy) == []


def test_the_operators_pool_cannot_be_given_another_range(calicogen):
    other = {"ip_pools": {"default-ipv4-ippool": {"cidr": "10.49.0.0/16"}}}
    assert findings(calicogen, installation({"cidr": "10.48.0.0/16"}), other) == [
        ("error", "pool-defined-twice")
    ]


def test_only_the_installations_pools_must_lie_in_the_pod_range(calicogen):
    cluster = {"cluster": {"pod_cidrs": ["10.48.0.0/16"]}}
    outside = {"cidr": "10.49.0.0/16"}
    assert findings(calicogen, cluster, installation(outside)) == [
        ("error", "pool-outside-pod-range")
    ]
    assert findings(calicogen, cluster, {"ip_pools": {"more": outside}}) == [
        ("warning", "pool-outside-pod-range")
    ]
    assert findings(calicogen, cluster, {"installation": {}}) == []


def test_pools_that_give_pods_nothing_may_cover_the_nodes(calicogen):
    pools = {
        "no-nat": {"cidr": "192.0.2.0/25", "disabled": True},
        "public": {"cidr": "192.0.2.128/25", "allowed_uses": ["LoadBalancer"]},
    }
    cluster = {"pod_cidrs": ["10.48.0.0/16"], "node_cidrs": ["192.0.2.0/24"]}
    assert findings(calicogen, {"cluster": cluster, "ip_pools": pools}) == []


def test_a_dual_stack_cluster_needs_a_pool_of_each_family(calicogen):
    cluster = {"cluster": {"pod_cidrs": ["10.48.0.0/16", "fd00:48::/56"]}}
    assert findings(calicogen, cluster, installation({"cidr": "10.48.0.0/16"})) == [
        ("warning", "no-usable-pool")
    ]
    assert (
        findings(
            calicogen, cluster, installation({"cidr": "10.48.0.0/16"}, {"cidr": "fd00:48::/56"})
        )
        == []
    )


def test_a_copy_is_a_warning_and_a_conflict_an_error(calicogen):
    office = manifest(V3, "NetworkSet", "office", "shop", spec={"nets": ["192.0.2.0/24"]})
    assert findings(calicogen, office, office) == [("warning", "duplicate-resource")]
    assert findings(calicogen, office, office | {"spec": {"nets": ["192.0.2.0/25"]}}) == [
        ("error", "duplicate-resource")
    ]
    assert (
        findings(calicogen, office, office | {"metadata": {"name": "office", "namespace": "blog"}})
        == []
    )


@pytest.mark.parametrize(("release", "is_one_policy"), [("3.31", True), ("3.32", False)])
def test_the_default_tiers_prefix_is_part_of_no_name_before_3_32(calicogen, release, is_one_policy):
    spec = {"selector": "has(web)", "ingress": [{"action": "Allow"}]}
    policies = [
        manifest(V3, "NetworkPolicy", name, "shop", spec=spec) for name in ("web", "default.web")
    ]
    assert (
        ("error", "duplicate-resource") in findings(calicogen, *policies, release=release)
    ) is is_one_policy


def test_a_missing_tier_is_reported_once_with_the_nearest_name(calicogen):
    policy = {"tier": "platfrom", "selector": "has(web)", "ingress": [{"action": "Allow"}]}
    inventory = {
        "tiers": {"platform": {"order": 10}},
        "network_policies": {f"team-{n}/web": policy for n in range(3)},
    }
    (found,) = calicogen.call("validate", inventory=inventory)["diagnostics"]
    assert "2 more places" in found["message"]
    assert found["help"] == "did you mean `platform`?"


@pytest.mark.parametrize(("encapsulation", "count"), [("VXLAN", 0), ("None", 1)])
def test_the_mesh_matters_only_where_bgp_carries_the_routes(calicogen, encapsulation, count):
    mesh_off = {"bgp_configurations": {"default": {"node_to_node_mesh_enabled": False}}}
    pods = installation({"cidr": "10.48.0.0/16", "encapsulation": encapsulation})
    assert findings(calicogen, pods, mesh_off) == [("warning", "mesh-off-without-peers")] * count


def test_an_overlay_decides_over_the_default_installation(calicogen):
    peer = {"bgp_peers": {"spine": {"peer_ip": "192.0.2.1", "as_number": 64601}}}
    spec = {"calicoNetwork": {"bgp": "Enabled"}}
    overlay = manifest("operator.tigera.io/v1", "Installation", "overlay", spec=spec)
    without_bgp = installation({"cidr": "10.48.0.0/16", "encapsulation": "VXLAN"}, bgp="Disabled")
    assert findings(calicogen, without_bgp, peer) == [("warning", "bgp-is-disabled")]
    assert findings(calicogen, without_bgp, peer, overlay) == []


@pytest.mark.parametrize(
    ("pool", "felix", "largest"),
    [
        ({"cidr": "10.48.0.0/16", "encapsulation": "IPIP"}, {}, 1480),
        ({"cidr": "10.48.0.0/16", "encapsulation": "VXLANCrossSubnet"}, {}, 1450),
        ({"cidr": "10.48.0.0/16", "encapsulation": "VXLAN"}, {}, 8951),
        ({"cidr": "2001:db8:48::/64", "encapsulation": "VXLAN"}, {}, 1430),
        ({"cidr": "10.48.0.0/16", "encapsulation": "VXLAN"}, {"wireguard_enabled": True}, 1440),
    ],
)
def test_the_mtu_leaves_room_for_the_largest_header(calicogen, pool, felix, largest):
    felix = {"felix_configurations": {"default": felix}}
    assert findings(calicogen, installation(pool, mtu=largest), felix) == []
    assert findings(calicogen, installation(pool, mtu=largest + 1), felix) == [
        ("warning", "mtu-leaves-no-room")
    ]


@pytest.mark.parametrize(
    ("namespace", "key", "count"),
    [("calico-system", "spine", 0), ("calico-system", "leaf", 1), ("default", "spine", 1)],
)
def test_a_bgp_password_must_be_where_calico_node_reads_it(calicogen, namespace, key, count):
    secret = manifest("v1", "Secret", "passwords", namespace, stringData={key: "hunter2"})
    password = {"secretKeyRef": {"name": "passwords", "key": "spine"}}
    peers = {"spine": {"peer_ip": "192.0.2.1", "as_number": 64601, "password": password}}
    found = findings(calicogen, {"manifests": [secret], "bgp_peers": peers})
    assert found.count(("warning", "secret-not-usable")) == count
