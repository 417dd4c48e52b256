"""A cluster of network namespaces whose nodes run real Felix and kube-proxy.

Each node, each pod and one router is a namespace, and the router holds the addresses outside the cluster. It is IPv4
only. Neighbours are static, so no packet waits for ARP, and the router stands in for BGP.
"""

import hashlib
import ipaddress
import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support.apiserver import ApiServer, Manifest
from support.isolation import need_isolation
from support.machine import need, wait_for
from support.netns import Arrival, Namespace, Packet, send
from support.pod import private_mounts
from support.programs import given_calico

V3 = "projectcalico.org/v3"
POD_RANGE = "10.48.0.0/16"
ROUTER = "router"
OUTSIDE = ("203.0.113.5", "198.51.100.7")
API_PORT = 6443
"""Where the nodes reach the API server, on their loopback. It must stay a failsafe port in both directions."""

_ROUTER_MAC, _NODE_MAC, _POD_MAC = "02:00:00:00:00:01", "ee:ee:ee:ee:ee:ee", "02:00:00:00:00:03"
_GATEWAY = "169.254.1.1"
_FORWARDING = {"ip_forward": 1, "conf/all/rp_filter": 0, "conf/default/rp_filter": 0}
_TIERS = {"kube-admin": (1e3, "Pass"), "default": (1e6, "Deny"), "kube-baseline": (1e7, "Pass")}
_FELIX = {
    "DATASTORETYPE": "kubernetes",
    "DEFAULTENDPOINTTOHOSTACTION": "Accept",
    "IPTABLESBACKEND": "nft",
    "IPV6SUPPORT": "false",
    "USAGEREPORTINGENABLED": "false",
    "METADATAADDR": "none",
    "AWSSRCDSTCHECK": "DoNothing",
    "XDPENABLED": "false",
    "BPFENABLED": "false",
    "LOGFILEPATH": "none",
    "LOGSEVERITYSYS": "none",
    "ENDPOINTSTATUSPATHPREFIX": "none",
    "DebugSkipCTLBCleanup": "true",
}
_KUBE_PROXY = (
    f"--cluster-cidr={POD_RANGE}",
    "--conntrack-max-per-core=0",
    "--conntrack-tcp-timeout-established=0",
    "--conntrack-tcp-timeout-close-wait=0",
    "--oom-score-adj=0",
    "--v=2",
)


def need_felix() -> Path:
    """Calico's one binary, which has Felix. Without it the test is skipped."""
    if not (path := given_calico()):
        pytest.skip("there is no binary of Calico: see docs/development.md")
    return path


def calico(kind: str, name: str, spec: Manifest, **metadata: object) -> Manifest:
    """One of Calico's objects."""
    return {"apiVersion": V3, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def node(number: int, address: str, has_vxlan: bool = False) -> Manifest:
    """The Node `node-NUMBER`, at an address with a prefix length. Its pods are in 10.48.NUMBER.0/26, from .2 on."""
    name = f"node-{number}"
    annotations = {"projectcalico.org/IPv4Address": address}
    if has_vxlan:
        annotations["projectcalico.org/IPv4VXLANTunnelAddr"] = f"10.48.{number}.1"
    labels = {"kubernetes.io/hostname": name}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels, "annotations": annotations},
        "status": {"addresses": [{"type": "InternalIP", "address": address.split("/")[0]}]},
    }


def prepare(server: ApiServer, upstream: Path) -> None:
    """Give an empty API server what Felix expects of every cluster. Policies must then have their `types`."""
    folder = upstream / "calico-3.33"
    server.load_crds(folder / "v3_projectcalico_org.yaml")
    server.load_crds(folder / "operator-crds.yaml", kinds=["ClusterNetworkPolicy"])
    server.apply(calico("ClusterInformation", "default", {"datastoreReady": True}))
    for name, (order, action) in _TIERS.items():
        server.apply(calico("Tier", name, {"order": order, "defaultAction": action}))


@dataclass
class Cluster:
    """The running cluster. Its namespaces go by ROUTER, a node's name, or a pod's `NAMESPACE/NAME`."""

    namespaces: dict[str, Namespace] = field(default_factory=dict)

    def send(self, packets: Sequence[Packet]) -> list[Arrival | None]:
        """Where each packet arrives. Call it once: a second batch would meet the first's connections."""
        return send(self.namespaces, packets)


@contextmanager
def running(
    server: ApiServer,
    objects: Sequence[Manifest],
    dataplane: str = "iptables",
    felix: Mapping[str, str] | None = None,
    relays: Mapping[int, int] | None = None,
) -> Iterator[Cluster]:
    """Store the objects in their order, and start a node for each Node and a pod for each Pod.

    Felix and kube-proxy start after the last write, so their first rules are the final ones. `felix` has further
    settings, and `relays` leads further ports on each node's loopback to ports on the test's. Logs are in the API
    server's folder. Everything but Namespaces is removed at the end.
    """
    need_isolation()
    need("ip", "ipset", "iptables", "nft", "conntrack", "kube-proxy", "unshare")
    nodes = [each for each in objects if each["kind"] == "Node"]
    pods = [
        each for each in objects if each["kind"] == "Pod" and not each["spec"].get("hostNetwork")
    ]
    cluster = Cluster()
    with ExitStack() as undo:
        for manifest in [*objects, *map(_block, nodes)]:
            _store(server, manifest, undo)
        for name in [ROUTER, *map(_name, nodes), *map(_name, pods)]:
            cluster.namespaces[name] = Namespace()
            undo.callback(cluster.namespaces[name].close)
        _wire(cluster.namespaces, nodes, pods)
        logs = []
        for name in map(_name, nodes):
            namespace = cluster.namespaces[name]
            for port, to in {API_PORT: urlsplit(server.url).port or 0, **(relays or {})}.items():
                namespace.relay(port, to)
            with namespace.entered():
                logs += _start(server, name, dataplane, felix or {}, undo)
        for log, line in logs:
            wait_for(f"{line!r} in {log}", lambda log=log, line=line: line in log.read_text())  # type: ignore[misc]
        for each in nodes:
            _await_routes(cluster.namespaces[_name(each)], each, objects, pods)
        yield cluster


def _name(manifest: Manifest) -> str:
    metadata = manifest["metadata"]
    return "/".join(filter(None, [metadata.get("namespace"), metadata["name"]]))


def _address(node: Manifest) -> ipaddress.IPv4Interface:
    return ipaddress.IPv4Interface(node["metadata"]["annotations"]["projectcalico.org/IPv4Address"])


def _pod_range(node: Manifest) -> str:
    return f"10.48.{_name(node).removeprefix('node-')}.0/26"


def _block(node: Manifest) -> Manifest:
    """Felix routes to a node by the IPAM blocks that it has claimed."""
    spec = {
        "cidr": _pod_range(node),
        "affinity": f"host:{_name(node)}",
        "allocations": [None] * 64,
        "unallocated": list(range(64)),
        "attributes": [],
        "strictAffinity": False,
    }
    return calico("IPAMBlock", _pod_range(node).replace(".", "-").replace("/", "-"), spec)


def _store(server: ApiServer, manifest: Manifest, undo: ExitStack) -> None:
    if manifest["kind"] == "Namespace":
        server.apply(manifest)
        return
    server.create(manifest).json()
    path = server.path_of(manifest)
    undo.callback(lambda: server.request("DELETE", path, gracePeriodSeconds="0"))
    if manifest["kind"] in ("Pod", "Service") and "status" in manifest:
        server.patch_status(manifest, manifest["status"])


def _wire(namespaces: Mapping[str, Namespace], nodes: list[Manifest], pods: list[Manifest]) -> None:
    router = namespaces[ROUTER]
    router.set({**_FORWARDING, "conf/all/send_redirects": 0, "conf/default/send_redirects": 0})
    router.ip("link set lo up", *(f"address add {address} dev lo" for address in OUTSIDE))
    for each in nodes:
        name, address, namespace = _name(each), _address(each), namespaces[_name(each)]
        namespace.set(_FORWARDING)
        router.ip(
            f"link add {name} address {_ROUTER_MAC} up type veth"
            f" peer eth0 address {_NODE_MAC} netns {namespace.path}",
            f"neigh add {address.ip} lladdr {_NODE_MAC} dev {name}",
            f"route add {address.ip} dev {name}",
            f"route add {_pod_range(each)} via {address.ip} dev {name} onlink",
        )
        peers = [_GATEWAY, *(_address(other).ip for other in nodes if other is not each)]
        namespace.ip(
            "link set lo up",
            "link set eth0 up",
            f"address add {address} dev eth0",
            *(f"neigh add {peer} lladdr {_ROUTER_MAC} dev eth0" for peer in peers),
            f"route add default via {_GATEWAY} dev eth0 onlink",
        )
    # Addresses that every node answers for, such as a Service's, come in through the first.
    router.ip(f"route add default via {_address(nodes[0]).ip} dev {_name(nodes[0])} onlink")
    router.ip(*(f"rule add iif {_name(each)} lookup 9" for each in nodes))
    for each in nodes:
        hop = f"via {_address(each).ip} dev {_name(each)} onlink table 9"
        router.ip(*(f"route add {to} {hop}" for to in (_address(each).ip, _pod_range(each))))
    router.ip("route add blackhole default table 9")
    for pod in pods:
        name, address, namespace = _name(pod), pod["status"]["podIP"], namespaces[_name(pod)]
        link = "cali" + hashlib.sha1(name.replace("/", ".").encode()).hexdigest()[:11]
        namespaces[pod["spec"]["nodeName"]].ip(
            f"link add {link} address {_NODE_MAC} up type veth"
            f" peer eth0 address {_POD_MAC} netns {namespace.path}",
            f"neigh add {address} lladdr {_POD_MAC} dev {link}",
        )
        namespace.ip(
            "link set lo up",
            "link set eth0 up",
            f"address add {address} dev eth0",
            f"neigh add {_GATEWAY} lladdr {_NODE_MAC} dev eth0",
            f"route add default via {_GATEWAY} dev eth0 onlink",
        )


def _start(
    server: ApiServer, name: str, dataplane: str, felix: Mapping[str, str], undo: ExitStack
) -> list[tuple[Path, str]]:
    """Start one node's programs. Returns their logs, each with the line that says its rules are in place."""
    kubeconfig = server.folder / "node-kubeconfig"
    text = server.kubeconfig.read_text().replace(server.url, f"https://127.0.0.1:{API_PORT}")
    if not kubeconfig.exists() or kubeconfig.read_text() != text:
        kubeconfig.write_text(text)
    mode = "Enabled" if dataplane == "nftables" else "Disabled"
    settings = {**_FELIX, "FELIXHOSTNAME": name, "NFTABLESMODE": mode, **felix}
    variables = {
        **{f"FELIX_{key}": value for key, value in settings.items()},
        "PATH": os.environ["PATH"],
        "HOME": str(server.folder),
        "KUBECONFIG": str(kubeconfig),
        "DATASTORE_TYPE": "kubernetes",
        "CALICO_API_GROUP": V3,
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    proxy = [
        f"--kubeconfig={kubeconfig}",
        f"--hostname-override={name}",
        f"--proxy-mode={dataplane}",
    ]
    programs = {
        "felix": ([str(need_felix()), "component", "felix"], "Completed first update to dataplane"),
        "kube-proxy": (
            ["kube-proxy", *proxy, *_KUBE_PROXY],
            'SyncProxyRules complete" ipFamily="IPv4"',
        ),
    }
    logs = []
    for program, (command, line) in programs.items():
        log = server.folder / f"{name}-{program}.log"
        with log.open("wb") as file:
            streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
            process = subprocess.Popen([*private_mounts(), *command], env=variables, **streams)  # type: ignore[call-overload]
        undo.callback(process.wait)
        undo.callback(process.kill)
        logs.append((log, line))
    return logs


def _await_routes(
    namespace: Namespace, own: Manifest, objects: Sequence[Manifest], pods: list[Manifest]
) -> None:
    """Felix adds routes once their devices are up, which may be after its first rules."""
    wanted = [pod["status"]["podIP"] for pod in pods if pod["spec"]["nodeName"] == _name(own)]
    pools = (each["spec"] for each in objects if each["kind"] == "IPPool")
    if any(pool.get("vxlanMode", "Never") != "Never" for pool in pools):
        wanted += [
            _pod_range(each) for each in objects if each["kind"] == "Node" and each is not own
        ]

    def has_all() -> bool:
        return {line.split()[0] for line in namespace.run("ip", "route").splitlines()} >= {*wanted}

    wait_for(f"the routes of {_name(own)}", has_all)
