#!/usr/bin/env python3
"""serve_cluster.py NODES: answer on loopback as the API server of a large Calico cluster would.

Each node has a calico-node, a block, a tunnel address and 29 pods. One pod in a thousand has gone
and left its address behind. Ten pods make a workload, and there is a policy for every five nodes.
Three nodes are route reflectors. The first line of output is a kubeconfig, and the server ends
when its standard input does. It knows discovery and paged lists, and nothing else.
"""

import ipaddress
import json
import sys
import threading
from collections.abc import Callable
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

Object = dict[str, Any]
STORAGE = "/apis/crd.projectcalico.org/v1"
POOL = ipaddress.ip_network("10.0.0.0/12")
BLOCK, PODS_PER_NODE, REFLECTORS = 64, 30, 3


def address(node: int, slot: int) -> str:
    """One address of a node's block."""
    return str(POOL[node * BLOCK + slot])


def managed_fields(*names: str) -> list[Object]:
    """The API server's notes on who set what, which are much of a real object."""
    fields: Object = {f"f:{name}": {f"f:field{each}": {} for each in range(12)} for name in names}
    return [{"manager": "kubelet", "operation": "Update", "fieldsV1": fields}]


def node_object(number: int) -> Object:
    """A Node with the labels, annotations and list of images that a kubelet and Calico give it."""
    name, own = f"node-{number}", str(ipaddress.ip_address("172.16.0.1") + number)
    labels = {"kubernetes.io/hostname": name, "rack": f"r{number // 40}"}
    annotations = {
        "projectcalico.org/IPv4Address": f"{own}/16",
        "projectcalico.org/IPv4IPIPTunnelAddr": address(number, 0),
    }
    if number < REFLECTORS:
        labels["reflector"] = "true"
        annotations["projectcalico.org/RouteReflectorClusterID"] = "244.0.0.1"
    images = [{"names": [f"example.com/app-{each}@sha256:{each:064}"]} for each in range(50)]
    metadata = {"name": name, "labels": labels, "annotations": annotations}
    return {
        "metadata": metadata | {"managedFields": managed_fields("metadata", "spec", "status")},
        "status": {"addresses": [{"type": "InternalIP", "address": own}], "images": images},
    }


def pod_object(number: int) -> Object:
    """A running pod. The first of each node is its calico-node."""
    node, slot = divmod(number, PODS_PER_NODE)
    app = "web" if slot else "calico-node"
    variables = [{"name": f"SETTING_{each}", "value": "x" * 20} for each in range(10)]
    conditions = ["Initialized", "Ready", "ContainersReady", "PodScheduled"]
    labels = {"k8s-app": app, "workload": f"w{number // 10}"}
    metadata = {"name": f"{app}-{number}", "namespace": "shop", "labels": labels}
    return {
        "metadata": metadata | {"managedFields": managed_fields("metadata", "spec", "status")},
        "spec": {
            "nodeName": f"node-{node}",
            "hostNetwork": not slot,
            "containers": [{"name": app, "image": f"example.com/{app}:1", "env": variables}],
        },
        "status": {
            "phase": "Succeeded" if number % 1000 == 1 else "Running",
            "podIPs": [{"ip": address(node, slot)}],
            "conditions": [{"type": each, "status": "True"} for each in conditions],
        },
    }


def block_object(node: int) -> Object:
    """A node's block, with its tunnel address and those of its pods."""
    name = f"node-{node}"
    pods = range(node * PODS_PER_NODE + 1, (node + 1) * PODS_PER_NODE)
    owners = [{"type": "ipipTunnelAddress"}]
    owners += [{"namespace": "shop", "pod": f"web-{number}"} for number in pods]
    attributes = [
        {"handle_id": f"k8s-pod-network.{node:032}{slot:032}", "secondary": {"node": name, **owner}}
        for slot, owner in enumerate(owners)
    ]
    spec = {
        "cidr": f"{address(node, 0)}/26",
        "affinity": f"host:{name}",
        "allocations": [*range(PODS_PER_NODE), *[None] * (BLOCK - PODS_PER_NODE)],
        "unallocated": list(range(PODS_PER_NODE, BLOCK)),
        "attributes": attributes,
    }
    return {"metadata": {"name": f"block-{node}"}, "spec": spec}


def policy_object(number: int) -> Object:
    """A policy that lets one workload reach the next."""
    source = {"selector": f"workload == 'w{number + 1}'"}
    rule = {"action": "Allow", "protocol": "TCP", "source": source, "destination": {"ports": [80]}}
    spec = {"selector": f"workload == 'w{number}'", "types": ["Ingress"], "ingress": [rule]}
    return {"metadata": {"name": f"w{number}", "namespace": "shop"}, "spec": spec}


def named(name: str, **spec: object) -> Callable[[int], Object]:
    """What makes the only object of its kind."""
    return lambda _: {"metadata": {"name": name}, "spec": spec}


PODS = named("pods", cidr=str(POOL), ipipMode="Always", natOutgoing=True)
NO_MESH = named("default", nodeToNodeMeshEnabled=False)
TO_REFLECTORS = named("reflectors", peerSelector="has(reflector)")
NODES = int(sys.argv[1])
LISTS: dict[str, tuple[str, int, Callable[[int], Object]]] = {
    "/api/v1/nodes": ("Node", NODES, node_object),
    "/api/v1/pods": ("Pod", NODES * PODS_PER_NODE, pod_object),
    f"{STORAGE}/ipamblocks": ("IPAMBlock", NODES, block_object),
    f"{STORAGE}/ippools": ("IPPool", 1, PODS),
    f"{STORAGE}/bgpconfigurations": ("BGPConfiguration", 1, NO_MESH),
    f"{STORAGE}/bgppeers": ("BGPPeer", 1, TO_REFLECTORS),
    f"{STORAGE}/networkpolicies": ("NetworkPolicy", NODES // 5, policy_object),
}


@cache
def answer(target: str) -> bytes | None:
    """The body for a request's path and query, unless there is no such page."""
    url = urlsplit(target)
    query = {key: values[0] for key, values in parse_qs(url.query).items()}
    if url.path in LISTS:
        _, count, make = LISTS[url.path]
        first = int(query.get("continue", 0))
        end = min(first + int(query["limit"]), count)
        metadata = {"continue": str(end)} if end < count else {}
        items = [make(number) for number in range(first, end)]
        return json.dumps({"metadata": metadata, "items": items}).encode()
    if "limit" in query:
        return b'{"items": []}'
    resources = [
        {"name": path.removeprefix(f"{url.path}/"), "kind": kind, "verbs": ["list", "delete"]}
        for path, (kind, _, _) in LISTS.items()
        if path.rpartition("/")[0] == url.path
    ]
    return json.dumps({"resources": resources}).encode() if resources else None


class Handler(BaseHTTPRequestHandler):
    """Answers GET."""

    def do_GET(self) -> None:
        """Send the page, or 404."""
        body = answer(self.path)
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_: object, **__: object) -> None:
        """Keep quiet."""


def main() -> None:
    """Serve until standard input ends."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    cluster = {"server": f"http://127.0.0.1:{server.server_port}"}
    kubeconfig = {
        "clusters": [{"name": "large", "cluster": cluster}],
        "contexts": [{"name": "large", "context": {"cluster": "large"}}],
        "current-context": "large",
    }
    print(json.dumps(kubeconfig), flush=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.stdin.read()


if __name__ == "__main__":
    main()
