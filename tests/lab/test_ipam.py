"""`doctor` against calicoctl and Calico's own allocator, on blocks that the allocator has made."""

import json
import os
import random
import re

import pytest

from cluster import running
from cluster.live_objects import STORAGE
from cluster.running import calico, doctor, ipam_counts, node, pod, put
from cluster.site_under_test import Site
from support.aggregated import Calicoctl
from support.calico_programs import WITHOUT_MIGRATOR, CalicoPrograms
from support.machine import wait_for
from support.manifests import manifest

SEEDS = range(int(os.environ.get("CALICOGEN_LAB_IPAM_SITES", "12")))
RECORDED_SEEDS = range(4)
RECORDED_KINDS = [
    *((STORAGE, kind) for kind in ("IPPool", "IPReservation", "IPAMConfig", "IPAMBlock")),
    *(("v1", kind) for kind in ("Node", "Pod", "Service")),
]
TUNNEL = "projectcalico.org/IPv4VXLANTunnelAddr"


@pytest.fixture(scope="module")
def shared(calicogen, apiservers, releases, upstream):
    site = Site(calicogen, apiservers(), releases.url)
    site.server.load_crds(upstream / "calico-3.33" / "calico.yaml")
    site.server.add_namespaces("shop")
    put(site.server, calico(site.server, "ClusterInformation", "default", datastoreReady=True))
    return site


@pytest.fixture
def site(shared):
    yield shared
    running.remove_all(shared.server)


@pytest.fixture
def programs(site, request):
    return CalicoPrograms(site.server, request.getfixturevalue("calico"))


def configure(server, chance):
    """Small pools, so that they run out. Returns the names of the nodes."""
    names = [f"n{number}" for number in range(chance.randint(2, 6))]
    for number, name in enumerate(names):
        put(server, node(name, f"192.0.2.{number + 1}", {"rack": f"r{number % 2}"}))
    selectors = chance.choice([["all()"], ["all()", "all()"], ["rack == 'r0'", "rack == 'r1'"]])
    pools = [
        {"cidr": f"10.48.{number}.0/{chance.choice([26, 27, 28])}", "nodeSelector": selector}
        | {"blockSize": chance.choice([29, 30]), "vxlanMode": "Always"}
        for number, selector in enumerate(selectors)
    ]
    pools.append({"cidr": "fd00:48::/112", "blockSize": 124})
    pools.append({"cidr": "203.0.113.0/28", "blockSize": 29, "allowedUses": ["LoadBalancer"]})
    limits = chance.choice(
        [{}, {}, {"strictAffinity": True}, {"strictAffinity": True, "maxBlocksPerHost": 2}]
    )
    limits = {"strictAffinity": False, "autoAllocateBlocks": True, **limits}
    limits["ipCooldownSeconds"] = chance.choice([0, 0, 1200])
    reserved = chance.sample(["10.48.0.0/29", "10.48.0.9/32", "10.48.0.12/31", "10.48.0.0/30"], 2)
    controllers = {"loadBalancer": {"assignIPs": "AllServices"}, **WITHOUT_MIGRATOR}
    put(
        server,
        *(calico(server, "IPPool", f"p{number}", **spec) for number, spec in enumerate(pools)),
        calico(server, "IPAMConfiguration", "default", **limits),
        calico(server, "IPReservation", "routers", reservedCIDRs=reserved),
        calico(server, "KubeControllersConfiguration", "default", controllers=controllers),
    )
    return names, limits


def balance_load(server, programs):
    """Two Services get an address, and one is deleted while the controller is down."""
    spec = {"type": "LoadBalancer", "ports": [{"port": 80}]}
    services = [manifest("v1", "Service", name, "shop", spec=spec) for name in ("kept", "deleted")]
    put(server, *services)

    def have_addresses():
        found = (server.get("v1", "Service", name, "shop") for name in ("kept", "deleted"))
        return all(each["status"]["loadBalancer"] for each in found)

    with programs.controllers("loadbalancer"):
        wait_for("the load balancers' addresses", have_addresses)
    server.delete(services[1])


def live_for_a_while(server, programs, names, chance):
    """Pods start, finish, and go with and without a trace."""
    for name in names[:2]:
        programs.allocate_tunnel_addresses(name)
        if chance.random() < 0.3:
            server.patch(node(name, ""), {"metadata": {"annotations": {TUNNEL: None}}})
    balance_load(server, programs)
    for number in range(chance.randint(10, 45)):
        name, on = f"web-{number}", chance.choice(names)
        addresses = programs.add_pod("shop", name, on, ipv6=chance.random() < 0.2)
        fate = chance.choices(["runs", "finishes", "leaks", "goes"], [12, 1, 1, 2])[0]
        if fate == "goes":
            programs.delete_pod("shop", name, on)
        elif addresses and fate != "leaks":
            put(server, pod(name, on, *addresses, phase="Running" if fate == "runs" else "Failed"))
    if chance.random() < 0.5:
        put(server, pod("restored", names[0], "10.48.0.9"))


def counts_of(calicoctl):
    pools = {}
    for line in calicoctl("ipam", "show", "--show-blocks").stdout.splitlines():
        grouping, *cells = [cell.split(" (")[0].strip() for cell in line.strip("|").split("|")]
        if grouping == "IP Pool":
            counts = pools[cells[0]] = [*cells[1:], "0"]
        elif grouping == "Block":
            counts[-1] = str(int(counts[-1]) + 1)
    said = calicoctl("ipam", "check").stdout
    leaked = re.search(r"Found (\d+) IPs that are allocated in IPAM but not", said)
    unrecorded = re.search(r"Found (\d+) in-use IPs that are in active IP pools but", said)
    return {"pools": pools, "leaked": int(leaked[1]), "unrecorded": int(unrecorded[1])}


def record(server, seed, counts):
    objects = []
    for api_version, kind in RECORDED_KINDS:
        for each in server.items(api_version, kind):
            kept = ("name", "namespace", "labels", "annotations")
            metadata = {key: value for key, value in each["metadata"].items() if key in kept}
            if kind == "Pod":
                addresses = [entry["ip"] for entry in each["status"]["podIPs"]]
                where = (metadata["name"], each["spec"]["nodeName"], *addresses)
                objects.append(pod(*where, phase=each["status"]["phase"]))
            elif metadata["name"] != "kubernetes":
                if kind == "Service":
                    each["spec"] = {"type": "LoadBalancer", "ports": [{"port": 80}]}
                objects.append(
                    {**each, "apiVersion": api_version, "kind": kind, "metadata": metadata}
                )
    running.RECORDED_IPAM.mkdir(exist_ok=True)
    lines = (json.dumps(each, separators=(",", ":")) + "\n" for each in [counts, *objects])
    (running.RECORDED_IPAM / f"site-{seed}.jsonl").write_text("".join(lines))


@pytest.mark.parametrize("seed", SEEDS)
def test_doctor_agrees_with_calicoctl_and_the_allocator(site, programs, seed):
    server, chance = site.server, random.Random(seed)
    names, limits = configure(server, chance)
    live_for_a_while(server, programs, names, chance)

    counts = counts_of(Calicoctl(server, programs.calico))
    assert ipam_counts(doctor(site)) == counts
    if seed in RECORDED_SEEDS and os.environ.get("CALICOGEN_LAB_RECORD"):
        record(server, seed, counts)

    for number, name in enumerate(names):
        # Calico leaves an empty block with its node for a minute.
        for each in server.items(STORAGE, "IPAMBlock"):
            server.patch(each, {"spec": {"affinityClaimTime": "2020-01-01T00:00:00Z"}})
        is_exhausted = any(name in pool["exhausted_nodes"] for pool in doctor(site)["pools"])
        was_refused = not programs.add_pod("shop", f"next-{number}", name)
        # An address that is cooling down will be free again, so `doctor` counts it as room.
        assert is_exhausted == was_refused or (was_refused and limits["ipCooldownSeconds"]), name
