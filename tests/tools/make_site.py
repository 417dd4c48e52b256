#!/usr/bin/env python3
"""Print the inventory of a site with racks of 50 nodes: make_site.py DESIGN NODES.

mesh        a full mesh
reflectors  every node peers with three reflectors
racks       each rack has two reflectors, which are the clients of two more, a pool and a router
"""

import ipaddress
import sys
from collections.abc import Iterator

RACK = 50
FIRST_ADDRESS = ipaddress.ip_address("172.16.0.1")
FIRST_ROUTER = ipaddress.ip_address("172.17.0.1")
FIRST_CLUSTER_ID = ipaddress.ip_address("244.0.0.1")


def role(design: str, number: int) -> str:
    if design == "reflectors" and number < 3:
        return "top"
    if design == "racks" and number % RACK < 2:
        return "reflector"
    return "top" if design == "racks" and number < 4 else "worker"


def lines(design: str, count: int) -> Iterator[str]:
    racks = range(-(-count // RACK) if design == "racks" else 0)
    yield "nodes:"
    for number in range(count):
        labels = f"{{rack: r{number // RACK}, role: {role(design, number)}}}"
        yield f"  n{number}: {{labels: {labels}, address: {FIRST_ADDRESS + number}/16}}"
    if design != "mesh":
        yield f"  top: {{selector: {{role: top}}, route_reflector_cluster_id: {FIRST_CLUSTER_ID}}}"
    for rack in racks:
        yield f"  rack-{rack}:"
        yield f"    selector: {{rack: r{rack}, role: reflector}}"
        yield f"    route_reflector_cluster_id: {FIRST_CLUSTER_ID + 1 + rack}"

    yield "ip_pools:"
    if not racks:
        yield "  pods: {cidr: 10.0.0.0/9}"
    for rack in racks:
        yield f"  r{rack}: {{cidr: 10.{rack}.0.0/16, node_selector: {{rack: r{rack}}}}}"

    yield "bgp_configurations:"
    yield f"  default: {{node_to_node_mesh_enabled: {str(design == 'mesh').lower()}}}"
    if design != "mesh":
        clients = "role != 'worker'" if racks else "all()"
        yield "bgp_peers:"
        yield f"  top:\n    node_selector: {clients}\n    peer_selector: {{role: top}}"
    for rack in racks:
        workers, reflectors = (
            f"{{rack: r{rack}, role: {each}}}" for each in ("worker", "reflector")
        )
        yield f"  r{rack}: {{node_selector: {workers}, peer_selector: {reflectors}}}"
        yield f"  router-{rack}:\n    node_selector: {reflectors}"
        yield f"    peer_ip: {FIRST_ROUTER + rack}\n    as_number: {65000 + rack}"


if __name__ == "__main__":
    print("\n".join(lines(sys.argv[1], int(sys.argv[2]))))
