"""`doctor`, and what `status` says of a cluster that has no addresses left."""

import json

import pytest

from cluster import running
from cluster.installs import CONTROLLERS
from cluster.running import as_user, block, calico, calico_node, doctor, node, pod, put
from cluster.site_under_test import STORAGE, V3
from support.manifests import manifest
from support.standin import start_node_pods

READ = ["get", "list"]


@pytest.fixture
def site(only_crds, request):
    """Two nodes with a ready calico-node, and a pool of four blocks of four addresses."""
    site = only_crds(getattr(request, "param", "storage"))
    server = site.server
    server.add_namespaces("shop")
    put(server, node("n1", "192.0.2.1", {"rack": "r1"}), node("n2", "192.0.2.2", {"rack": "r2"}))
    put(server, calico_node("n1"), calico_node("n2"), pool(server, "pods", "10.48.0.0/28"))
    yield site
    running.remove_all(server)


def pool(server, name, cidr, **spec):
    spec = {"blockSize": 30, "natOutgoing": True, "vxlanMode": "Always", **spec}
    return calico(server, "IPPool", name, cidr=cidr, **spec)


def fill(server, first, on, count=4):
    """A block of the node `on`, and a pod for `count` of its addresses."""
    names = {f"web-{number}": f"10.48.0.{number}" for number in range(first, first + count)}
    put(server, block(server, f"10.48.0.{first}/30", on, *names))
    put(server, *(pod(name, on, address) for name, address in names.items()))


def findings(site, *flags):
    """Each message, by `SEVERITY CODE`."""
    found = doctor(site, *flags)["diagnostics"]
    return {f"{each['severity']} {each['code']}": each["message"] for each in found}


@pytest.mark.parametrize("site", ["native", "storage"], indirect=True)
def test_a_healthy_cluster_has_no_findings_and_is_not_written_to(site):
    fill(site.server, 0, "n1", 3)
    put(
        site.server, calico(site.server, "IPReservation", "routers", reservedCIDRs=["10.48.0.2/31"])
    )
    put(site.server, pool(site.server, "v6", "fd00:48::/56", blockSize=122))
    before = site.versions()
    answer = doctor(site)
    assert answer["diagnostics"] == []
    assert answer["pools"][0] == {
        "name": "pods",
        "cidr": "10.48.0.0/28",
        "disabled": False,
        "size": 16,
        "allocated": 3,
        "reserved": 2,
        "free": 12,
        "leaked": 0,
        "blocks": 4,
        "blocks_claimed": 1,
        "exhausted_nodes": [],
    }
    assert (answer["pools"][1]["size"], answer["pools"][1]["blocks"]) == (2**72, 2**66)
    assert site.run("doctor").stdout.splitlines() == [
        "POOL  CIDR          SIZE    ALLOCATED  RESERVED  FREE    LEAKED  BLOCKS",
        "pods  10.48.0.0/28  16      3 (20%)    2         12      0       1 of 4",
        "v6    fd00:48::/56  4.7e21  0 (0%)     0         4.7e21  0       0 of 7.4e19",
    ]
    called = site.calicogen.call("doctor", kubeconfig=str(site.server.kubeconfig))
    assert called["ok"]
    assert called["result"] == {key: answer[key] for key in ("pools", "not_checked")}
    assert site.versions() == before


@pytest.mark.parametrize(
    "recording", sorted(running.RECORDED_IPAM.glob("*")), ids=lambda it: it.stem
)
def test_the_counts_are_those_of_calicoctl(site, recording):
    running.remove_all(site.server)
    counts, *objects = map(json.loads, recording.read_text().splitlines())
    put(site.server, *objects)
    assert running.ipam_counts(doctor(site)) == counts


def test_a_pool_runs_out(site):
    server = site.server
    for first, on in [(0, "n1"), (4, "n1"), (8, "n2")]:
        fill(server, first, on)
    assert findings(site) == findings(site, "--fail-above", "75") == {}
    assert "75% full, above the limit of 70%" in str(findings(site, "--fail-above", "70%"))

    fill(server, 12, "n1", 1)
    assert findings(site) == {
        "warning pool-nearly-full": "the pool `pods` (10.48.0.0/28) is 81.2% full: 13 allocated, 3 free",
        "warning node-borrows-addresses": "1 node (n2) must borrow IPv4 addresses: every block is claimed",
    }
    limits = {"strictAffinity": True, "autoAllocateBlocks": True}
    put(server, calico(server, "IPAMConfiguration", "default", **limits))
    assert "`strictAffinity` forbids" in findings(site)["error node-without-addresses"]
    assert doctor(site)["pools"][0]["exhausted_nodes"] == ["n2"]

    put(server, calico(server, "IPReservation", "rest", reservedCIDRs=["10.48.0.12/30"]))
    assert list(findings(site)) == ["error pool-exhausted", "error node-without-addresses"]
    assert findings(site, "--ignore", "pool-exhausted,node-without-addresses") == {}

    put(server, pool(server, "more", "10.49.0.0/24", nodeSelector="rack == 'r1'"))
    found = findings(site)
    assert list(found) == ["error node-without-addresses", "warning pool-nearly-full"]
    assert found["error node-without-addresses"].startswith("1 node (n2) can get no more IPv4")


def test_a_node_at_its_limit_of_blocks_does_not_borrow(site):
    fill(site.server, 0, "n1")
    limits = {"strictAffinity": True, "autoAllocateBlocks": True, "maxBlocksPerHost": 1}
    put(site.server, calico(site.server, "IPAMConfiguration", "default", **limits))
    assert "(n1)" in findings(site)["error node-without-addresses"]


def test_status_says_that_the_only_pool_is_full(installs):
    site, server = installs.site, installs.site.server
    installs.create(installs.published("3.31.7", "calico.yaml"))
    server.add_namespaces("shop")
    try:
        start_node_pods(server)
        put(server, pool(server, "pods", "10.48.0.0/29"))
        fill(server, 0, "n1")
        assert site.run("status").stdout.splitlines()[0].endswith("is ready")
        fill(server, 4, "n1")
        answer = json.loads(site.run("status", None, "-o", "json", status=1).stdout)
        assert not answer["ready"]
        assert "is not ready (ipam: the pool `pods` (10.48.0.0/29) is full" in answer["summary"]
        # The run that adds a pool is not held up.
        more = {"cidr": "10.49.0.0/24", "vxlan_mode": "Always", "nat_outgoing": True}
        site.run("apply", {"ip_pools": {"more": more}}, "--wait")
        site.run("status")

        server.patch(installs.live(CONTROLLERS), {"spec": {"replicas": 2}})
        assert "calico-kube-controllers" in findings(site)["error component-not-ready"]
    finally:
        running.remove_all(server)


def test_only_an_address_that_nothing_can_be_using_has_leaked(site):
    server = site.server
    tunnel = {"handle_id": "vxlan-v6", "secondary": {"node": "n3", "type": "vxlanTunnelAddress"}}
    machine = {"handle_id": "net.vmi.shop.db", "secondary": {"namespace": "shop", "vmi-name": "db"}}
    windows, cooling = "windows-reserved-ipam-handle", "2026-01-01T00:00:00Z"
    put(
        server,
        node("n3", "192.0.2.3", annotations={"projectcalico.org/IPv4VXLANTunnelAddr": "10.48.0.4"}),
        calico_node("n3"),
        block(server, "10.48.0.0/30", "n1", "starting", "gone", "moved", "done"),
        block(server, "10.48.0.4/30", "n3", tunnel, machine, {"handle_id": windows}),
        block(server, "10.48.0.8/30", "n9", "moved", {"releasedAt": cooling}),
        pod("starting", "n1", phase="Pending"),
        pod("moved", "n2", "10.48.0.8"),
        pod("done", "n1", "10.48.0.3", phase="Succeeded"),
        pod("restored", "n2", "10.48.0.12"),
        pod("twin", "n2", "10.48.0.8"),
    )
    assert findings(site) == {
        "warning leaked-address": "the pool `pods` (10.48.0.0/28) has 3 addresses allocated and not in "
        "use: 10.48.0.1 (for shop/gone), 10.48.0.2 (for shop/moved), 10.48.0.3 (for shop/done)",
        "warning unrecorded-address": "Calico has no record of 1 address in use: 10.48.0.12 (shop/restored)",
        "warning duplicate-address": "pods share 1 address: 10.48.0.8 (shop/moved and shop/twin)",
        "warning block-without-node": "nodes that are gone hold 1 block: 10.48.0.8/30 (n9)",
    }


def test_pods_that_a_move_to_another_pool_left_behind(site):
    server = site.server
    put(server, pool(server, "old", "10.1.0.0/24", disabled=True))
    put(server, block(server, "10.1.0.0/30", "n1", "stays"), pod("stays", "n1", "10.1.0.0"))
    put(server, pod("older", "n1", "10.0.0.7"), pod("agent", "n1", "192.0.2.1", host_network=True))
    assert findings(site) == {
        "warning pods-in-disabled-pool": "the pool `old` (10.1.0.0/24) is disabled, and still has 1 pod: shop/stays",
        "warning pods-outside-pools": "no pool holds the address of 1 pod: shop/older",
    }


def test_nodes_without_calico_and_sessions_that_are_down(site):
    server = site.server
    crashing = {"name": "main", "image": "", "imageID": "", "ready": False, "restartCount": 3}
    crashing["state"] = {"waiting": {"reason": "CrashLoopBackOff"}}
    probe = (
        "Readiness probe failed: BIRD is not ready: BGP not established with 192.0.2.1,192.0.2.2\n"
    )
    about = {"kind": "Pod", "namespace": "kube-system", "name": "calico-node-n5"}
    event = {"reason": "Unhealthy", "message": probe, "involvedObject": about}
    peers = [
        {"peerIP": "192.0.2.2", "state": "Established", "type": "NodeMesh"},
        {"peerIP": "198.51.100.1", "state": "Active", "type": "GlobalPeer"},
    ]
    counts = [f"number{no}EstablishedV{version}" for no in ("", "Not") for version in (4, 6)]
    report = {"bgp": {"peersV4": peers, **dict.fromkeys(counts, 0)}}
    for name, period in [("n1", 10), ("n2", 0)]:
        spec = {"node": name, "classes": ["BGP"], "updatePeriodSeconds": period}
        put(server, calico(server, "CalicoNodeStatus", name, **spec) | {"status": report})
    put(
        server,
        *(node(f"n{number}", f"192.0.2.{number}") for number in (3, 4, 5)),
        node("virtual", "192.0.2.9", {"type": "virtual-kubelet"}),
        calico_node("n4", ready=False, containerStatuses=[crashing]),
        calico_node("n5", ready=False),
        manifest("v1", "Event", "probe", "kube-system", **event),
    )
    answer = doctor(site)
    assert [each["message"] for each in answer["diagnostics"]] == [
        "no ready calico-node runs on 3 nodes: n3 (no pod), n4 (CrashLoopBackOff), n5 (not ready)",
        "n1 has 1 BGP session down: 198.51.100.1 (Active)",
        "n5 has 2 BGP sessions down: n1 at 192.0.2.1 (not established), n2 at 192.0.2.2 (not established)",
    ]
    assert "BGP sessions of 5 nodes that no CalicoNodeStatus covers" in answer["not_checked"]


@pytest.mark.parametrize(
    ("has_mesh", "reported", "state"),
    [
        (True, {"NodeMesh": "Established", "GlobalPeer": "Idle"}, None),
        (True, {"NodeMesh": "Idle", "GlobalPeer": "Established"}, None),
        (True, {}, "not reported"),
        (False, {"GlobalPeer": "Established"}, None),
        (False, {"GlobalPeer": "Active"}, "Active"),
        (False, {"NodeMesh": "Established"}, "not reported"),
    ],
)
def test_a_report_is_held_to_the_sessions_that_its_node_should_have(
    site, has_mesh, reported, state
):
    server = site.server
    for name in ("1", "2"):
        detected = {"projectcalico.org/IPv4Address": f"192.0.2.{name}/24"}
        server.patch(node(f"n{name}", ""), {"metadata": {"annotations": detected}})
    peers = [
        {"peerIP": "192.0.2.2", "type": key, "state": value} for key, value in reported.items()
    ]
    counts = [f"number{no}EstablishedV{family}" for no in ("", "Not") for family in "46"]
    report = {"bgp": {"peersV4": peers, **dict.fromkeys(counts, 0)}}
    spec = {"node": "n1", "classes": ["BGP"], "updatePeriodSeconds": 10}
    put(
        server,
        node("joining", "192.0.2.3"),
        calico_node("joining"),
        calico(server, "BGPConfiguration", "default", nodeToNodeMeshEnabled=has_mesh),
        calico(server, "BGPPeer", "racks", peerSelector="has(rack)"),
        calico(server, "CalicoNodeStatus", "n1", **spec) | {"status": report},
    )
    expected = state and f"n1 has 1 BGP session down: n2 at 192.0.2.2 ({state})"
    assert findings(site).get("error bgp-session-down") == expected


def test_the_live_objects_meet_every_check(site):
    server = site.server
    password = {"secretKeyRef": {"name": "bgp", "key": "tor"}}
    endpoint = {"node": "n1.example.com", "interfaceName": "eth0", "profiles": ["open"]}
    put(
        server,
        calico(server, "GlobalNetworkPolicy", "typo", selector="app = 'web'", types=["Ingress"]),
        calico(server, "BGPPeer", "tor", peerIP="192.0.2.99", asNumber=65001, password=password),
        calico(server, "HostEndpoint", "n1", **endpoint),
    )
    for name in ("web-1", "web-2"):
        replica = pod(name, "n1", phase="Pending")
        replica["metadata"]["annotations"] = {"cni.projectcalico.org/ipv4pools": "pods"}
        put(server, replica)
    found = {each["code"]: each for each in doctor(site)["diagnostics"]}
    assert {code: (each["resource"], each["path"]) for code, each in found.items()} == {
        "invalid-selector": ("GlobalNetworkPolicy/typo", "spec.selector"),
        "missing-bgp-password": ("BGPPeer/tor", "spec.password.secretKeyRef.name"),
        "host-endpoint-without-node": ("HostEndpoint/n1", "spec.node"),
        "invalid-ipam-annotation": (
            "Pod/shop/web-1",
            "metadata.annotations.cni.projectcalico.org/ipv4pools",
        ),
    }
    assert found["host-endpoint-without-node"]["help"] == "did you mean `n1`?"


def test_the_bgp_checks_see_the_live_nodes(site):
    server = site.server
    put(server, pool(server, "routed", "10.49.0.0/24", vxlanMode="Never"))
    put(server, calico(server, "BGPConfiguration", "default", nodeToNodeMeshEnabled=False))
    put(server, calico(server, "BGPPeer", "reflectors", peerSelector="has(reflector)"))
    assert list(findings(site)) == ["warning no-node-selected"]
    annotations = {"projectcalico.org/RouteReflectorClusterID": "244.0.0.1"}
    reflector = {"metadata": {"labels": {"reflector": "yes"}, "annotations": annotations}}
    server.patch(node("n1", ""), reflector)
    assert findings(site) == {}


def test_the_example_as_installed_has_no_findings(example):
    assert doctor(example)["diagnostics"] == []


def test_it_says_what_it_may_not_read(site, tmp_path):
    fill(site.server, 0, "n1")
    calicos = (STORAGE.split("/")[0], ["*"], READ)
    answer = doctor(as_user(site, tmp_path, calicos, ("", ["nodes"], READ)))
    (finding,) = answer["diagnostics"]
    assert finding["code"] == "not-readable"
    assert "pods" in finding["message"]
    assert (answer["pools"][0]["allocated"], answer["pools"][0]["leaked"]) == (4, None)
    assert "leaked addresses, which takes the nodes and the pods" in answer["not_checked"]

    done = as_user(site, tmp_path, (V3.split("/")[0], ["tiers"], READ)).run("doctor")
    assert done.stdout == ""
    assert "ipamblocks" in done.stderr
    assert "no findings" not in done.stderr


@pytest.mark.parametrize("limit", ["101", "-1", "nan", "most"])
def test_the_limit_is_a_percentage(calicogen, limit):
    assert "percentage" in calicogen("doctor", f"--fail-above={limit}", status=2).stderr
