"""From real traffic to enforced policies: Felix, Goldmane and Whisker's backend report the flows of a small shop, and
Felix then enforces what `policy suggest` makes of them. tests/policy/test_recorded_flows.py replays the recording.
"""

import json
import os
import random
import time

import pytest

from lab.goldmane import flow_logs
from support import felix
from support.felix import POD_RANGE, ROUTER, calico, node
from support.machine import ROOT, wait_for
from support.netns import Packet
from support.verdicts import as_list

RECORDED = ROOT / "tests" / "recorded" / "flows"
NODES = {1: "172.21.1.2", 2: "172.21.1.3"}
INTERNET, PARTNER, OFFICE, BANK = "203.0.113.5", "198.51.100.7", "192.168.7.7", "192.0.2.44"
API_SERVICE, DNS_SERVICE = "10.96.0.20", "10.96.0.10"
OTHER_PROBES = 600


def replica(workload, revision, suffix, **labels):
    return f"{workload}-{revision}-", suffix, {"pod-template-hash": revision, **labels}


def member(workload, index, **labels):
    own = {
        "statefulset.kubernetes.io/pod-name": f"{workload}-{index}",
        "apps.kubernetes.io/pod-index": str(index),
        "controller-revision-hash": f"{workload}-5c7d9f8b4d",
    }
    return f"{workload}-", str(index), own | labels


# By a short name: the namespace, and the pod's `generateName`, suffix and labels as its controller sets them.
PODS = {
    "gateway": ("edge", *replica("gateway", "6f9c7b5d48", "x2k4p", app="gateway")),
    "web": ("shop", *replica("web", "7d4b9c8f6d", "m8zq2", app="web", version="v1")),
    "new-web": ("shop", *replica("web", "66bc5c9577", "t5vw9", app="web", version="v2")),
    "api": ("shop", *replica("api", "59d8f6c7b4", "b7n2c", app="api")),
    "other-api": ("shop", *replica("api", "59d8f6c7b4", "k9r4d", app="api")),
    "db-0": ("shop", *member("db", 0, **{"app.kubernetes.io/name": "postgres"})),
    "db-1": ("shop", *member("db", 1, **{"app.kubernetes.io/name": "postgres"})),
    "backup": (
        "shop",
        "backup-29012345-",
        "h6j8l",
        {"job-name": "backup-29012345", "task": "backup"},
    ),
    "prometheus": ("monitoring", *member("prometheus", 0, app="prometheus")),
    "debug": ("monitoring", "", "debug", {"run": "debug"}),
    "coredns": (
        "kube-system",
        *replica("coredns", "7c65d6cfc9", "w4s5g", **{"k8s-app": "kube-dns"}),
    ),
}
REPLICAS = {"new-web": "web", "other-api": "api", "db-1": "db-0"}
TRAFFIC = [
    (INTERNET, "gateway", "tcp/8443"),
    (OFFICE, "prometheus", "tcp/9090"),
    ("node-2", "gateway", "tcp/8081"),
    *(("gateway", web, "tcp/8080") for web in ("web", "new-web") for _ in range(3)),
    *((web, api, "tcp/3000") for web in ("web", "new-web") for api in ("api", "other-api")),
    ("web", API_SERVICE, "tcp/80"),
    *((api, "db-0", "tcp/5432") for api in ("api", "other-api") for _ in range(10)),
    ("db-1", "db-0", "tcp/5432"),
    ("backup", "db-1", "tcp/5432"),
    ("backup", INTERNET, "tcp/443"),
    ("api", PARTNER, "tcp/443"),
    ("api", BANK, "tcp/8443"),
    ("api", "prometheus", "udp/8125"),
    *(("prometheus", pod, "tcp/9100") for pod in ("gateway", "web", "api", "db-0", "node-2")),
    ("debug", "web", "icmp/8"),
    *((pod, DNS_SERVICE, "udp/53") for pod in ("gateway", "web", "api")),
]
# One policy denies these while the flows are recorded: the first at its source, the second at its destination.
DENIED = [("web", "db-0", "tcp/22"), ("debug", "db-0", "tcp/5432")]
OLD_POLICY = calico(
    "NetworkPolicy",
    "old",
    {
        "types": ["Ingress", "Egress"],
        "ingress": [
            {
                "action": "Deny",
                "protocol": "TCP",
                "source": {"namespaceSelector": "all()", "selector": "has(run)"},
            },
            {"action": "Allow"},
        ],
        "egress": [
            {"action": "Deny", "protocol": "TCP", "destination": {"ports": [22]}},
            {"action": "Allow"},
        ],
    },
    namespace="shop",
)


def pod(short):
    namespace, prefix, suffix, labels = PODS[short]
    number = list(PODS).index(short)
    at = number % 2 + 1
    metadata = {"name": prefix + suffix, "namespace": namespace, "labels": labels}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata | ({"generateName": prefix} if prefix else {}),
        "spec": {"nodeName": f"node-{at}", "containers": [{"name": "main", "image": "app"}]},
        "status": {"phase": "Running", "hostIP": NODES[at], "podIP": f"10.48.{at}.{10 + number}"},
    }


def service(name, address, protocol, port, target, backends):
    pods = [pod(short) for short in backends]
    metadata = {"name": name, "namespace": pods[0]["metadata"]["namespace"]}
    spec = {
        "clusterIP": address,
        "ports": [{"protocol": protocol, "port": port, "targetPort": target}],
    }
    yield {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}
    yield {
        "apiVersion": "discovery.k8s.io/v1",
        "kind": "EndpointSlice",
        "metadata": metadata | {"labels": {"kubernetes.io/service-name": name}},
        "addressType": "IPv4",
        "endpoints": [
            {"addresses": [it["status"]["podIP"]], "nodeName": it["spec"]["nodeName"]}
            for it in pods
        ],
        "ports": [{"name": "", "protocol": protocol, "port": target}],
    }


def cluster():
    yield from (node(number, f"{address}/24") for number, address in NODES.items())
    yield calico("IPPool", "pods", {"cidr": POD_RANGE, "natOutgoing": True})
    for name in sorted({namespace for namespace, *_ in PODS.values()}):
        yield {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}
        yield {
            "apiVersion": "v1",
            "kind": "ServiceAccount",
            "metadata": {"name": "default", "namespace": name},
        }
    yield from map(pod, PODS)
    yield from service("api", API_SERVICE, "TCP", 80, 3000, ["api", "other-api"])
    yield from service("kube-dns", DNS_SERVICE, "UDP", 53, 53, ["coredns"])
    yield calico(
        "GlobalNetworkSet", "partner", {"nets": ["198.51.100.0/28"]}, labels={"role": "payments"}
    )
    yield calico(
        "NetworkSet", "bank", {"nets": [f"{BANK}/32"]}, labels={"role": "bank"}, namespace="shop"
    )
    host = {"node": "node-2", "interfaceName": "eth0", "expectedIPs": [NODES[2]]}
    yield calico(
        "HostEndpoint",
        "node-2-eth0",
        host | {"profiles": ["projectcalico-default-allow"]},
        labels={"role": "node"},
    )


def name(end):
    """What `can-reach` calls an end."""
    if end in PODS:
        return "{namespace}/{name}".format(**pod(end)["metadata"])
    return NODES[2] if end == "node-2" else end


def packet(source, destination, port):
    address = pod(destination)["status"]["podIP"] if destination in PODS else name(destination)
    if source in PODS or source == "node-2":
        return Packet(name(source) if source in PODS else source, address, port)
    return Packet(ROUTER, address, port, source)


def passes(running, connections):
    running.namespaces[ROUTER].ip(*(f"address add {address} dev lo" for address in (OFFICE, BANK)))
    return [bool(arrival) for arrival in running.send([packet(*each) for each in connections])]


def other_traffic():
    """Connections that differ from each one seen, in more than the replica."""

    def workload(end):
        return REPLICAS.get(end, end)

    seen = {
        (workload(source), workload(destination), port) for source, destination, port in TRAFFIC
    }

    def is_other(source, destination, port):
        # A rule for the public network takes in the sets, and one for the private network the nodes.
        wider = {PARTNER: INTERNET, BANK: INTERNET, "node-2": OFFICE}
        sources, destinations = ({workload(end), wider.get(end)} for end in (source, destination))
        pods = [end for end in (source, destination) if end in PODS]
        return (
            source != destination
            and any(end != "coredns" for end in pods)
            and (destination, port) != ("coredns", "udp/53")
            and not (source == "node-2" and pod(destination)["spec"]["nodeName"] == source)
            and not any((a, b, port) in seen for a in sources for b in destinations)
        )

    ends = [*PODS, INTERNET, PARTNER, OFFICE, BANK, "node-2"]
    ports = sorted({port for *_, port in TRAFFIC} | {"udp/3000", "tcp/8125"})
    others = [(a, b, port) for a in ends for b in ends for port in ports if is_other(a, b, port)]
    return DENIED + random.Random(1).sample(others, OTHER_PROBES)


def record(files):
    if os.environ.get("CALICOGEN_LAB_RECORD"):
        RECORDED.mkdir(parents=True, exist_ok=True)
        for file, text in files.items():
            (RECORDED / file).write_text(text)


@pytest.fixture(scope="module")
def flows(server):
    with flow_logs(felix.need_felix(), server.folder) as logs:
        relays = {logs.goldmane_port: logs.goldmane_port}
        with felix.running(
            server, [*cluster(), OLD_POLICY], felix=logs.felix, relays=relays
        ) as running:
            assert passes(running, TRAFFIC + DENIED) == [True] * len(TRAFFIC) + [False] * len(
                DENIED
            )
            wait_for("the first flow", lambda: json.loads(logs.flows())["items"])
            # Felix reports a connection within seconds, and Goldmane's window is 15.
            time.sleep(20)
            (server.folder / "whisker.json").write_text(answer := logs.flows())
    return answer


@pytest.mark.parametrize("dataplane", ["iptables", "nftables"])
def test_the_suggested_policies_let_the_traffic_pass_and_no_other(
    calicogen, server, flows, dataplane
):
    suggested = calicogen("policy", "suggest", "--flows", "-", "--enforce", stdin=flows).stdout
    assert calicogen.diagnostics("-", stdin=suggested) == []
    policies = calicogen.call("render", inventory=suggested)["result"]
    for policy in policies:
        # Calico's admission policy would do this.
        spec = policy["spec"]
        spec.setdefault("types", [way.title() for way in ("ingress", "egress") if way in spec])

    # These two never asked for a name while the flows were recorded.
    wanted = [*TRAFFIC, *((pod, DNS_SERVICE, "udp/53") for pod in ("db-0", "debug"))]
    others = other_traffic()
    with felix.running(server, list(cluster()), dataplane) as running:
        assert all(passes(running, others))
    with felix.running(server, [*cluster(), *policies], dataplane) as running:
        passed = dict(zip(wanted + others, passes(running, wanted + others), strict=True))
    assert [each for each in wanted if not passed[each]] == []
    assert [each for each in others if passed[each]] == []

    probes = [
        [name(a), name(b), port, "allow" if it else "deny"] for (a, b, port), it in passed.items()
    ]
    record(
        {
            "whisker.json": flows,
            "cluster.json": as_list(list(cluster())) + "\n",
            "suggested.yml": suggested,
            "verdicts.txt": "".join(" ".join(probe) + "\n" for probe in probes),
        }
    )
