"""Sites to compare with confd and BIRD: three that are written out, and any number of seeded ones."""

import ipaddress
import random

MESH_OFF = {"default": {"node_to_node_mesh_enabled": False}}
PODS, PODS_V6 = "10.48.0.0/16", "2001:db8:48::/56"
FILTERS = {
    "no-pods": {"export_v4": [{"action": "Reject", "cidr": PODS, "matchOperator": "In"}]},
    "none-in": {"import_v4": [{"action": "Reject"}], "import_v6": [{"action": "Reject"}]},
    "only-own": {"export_v4": [{"action": "Reject", "source": "RemotePeers"}]},
    "only-pods": {"import_v4": [{"action": "Reject", "cidr": PODS, "matchOperator": "NotIn"}]},
    "only-whole": {
        "export_v4": [
            {"action": "Accept", "cidr": PODS, "matchOperator": "Equal"},
            {"action": "Reject"},
        ]
    },
    "no-long": {
        "import_v4": [
            {"action": "Reject", "cidr": PODS, "matchOperator": "In", "prefixLength": {"min": 27}}
        ]
    },
    "no-ebgp": {"export_v4": [{"action": "Reject", "peerType": "eBGP"}]},
}


def racks(second_cluster_id, **peers):
    """Two racks, each with a reflector and two workers."""
    nodes = {}
    for rack, cluster_id in enumerate(["244.0.0.1", second_cluster_id], 1):
        for number, name in enumerate([f"rr{rack}", f"w{rack}a", f"w{rack}b"]):
            nodes[name] = {"labels": {"rack": f"r{rack}"}, "address": f"192.0.2.{rack}{number}/24"}
        if second_cluster_id:
            nodes[f"rr{rack}"]["labels"]["rr"] = "true"
            nodes[f"rr{rack}"]["route_reflector_cluster_id"] = cluster_id
    site = {"nodes": nodes, "ip_pools": {"pods": {"cidr": PODS}}}
    return site | ({"bgp_configurations": MESH_OFF, "bgp_peers": peers} if peers else {})


BY_RACK = {
    "reflectors": {"node_selector": "has(rr)", "peer_selector": "has(rr)"},
    **{
        rack: {"node_selector": {"rack": rack}, "peer_selector": {"rack": rack, "rr": "true"}}
        for rack in ("r1", "r2")
    },
}
NAMED = {
    "mesh": racks(None),
    "reflectors": racks("244.0.0.2", **BY_RACK),
    "one-cluster-id": racks("244.0.0.1", **BY_RACK),
}


def seeded(seed):
    """A site of 3 to 7 nodes. Most start from a usual design, and many are then broken."""
    dice = random.Random(seed)

    def chance(percent):
        return dice.randrange(100) < percent

    cluster_as = dice.choice([64512, 65000])
    is_dual, by_rack, reflectors = chance(25), chance(30), dice.choice([0, 1, 2, 2, 3])
    nodes = {}
    for number in range(dice.randint(3, 7)):
        rack = number % 3 + 1 if number < reflectors else dice.randint(1, 3)
        node = {"labels": {"rack": f"r{rack}"}, "address": [f"192.0.2.{number * 7 + 3}/24"]}
        if is_dual and chance(90):
            node["address"].append(f"2001:db8:2::{number + 10}/64")
        if number < reflectors:
            node["labels"]["rr"] = "true"
            if chance(90):
                node["route_reflector_cluster_id"] = f"244.0.0.{dice.choice([1, rack, rack])}"
        if chance(85 if by_rack else 5):
            node["as_number"] = 65000 + rack
        nodes[f"n{number}"] = node

    configurations = {"default": {"node_to_node_mesh_enabled": chance(30)}}
    if cluster_as != 64512:
        configurations["default"]["as_number"] = cluster_as
    if chance(15):
        configurations["default"]["listen_port"] = 1179
    if chance(10):
        configurations["node.n1"] = {"listen_port": 2179}

    designs = [
        {},
        {"all": {"peer_selector": "has(rr)"}},
        {"all": {"node_selector": "all()", "peer_selector": "has(rr)"}},
        {"workers": {"node_selector": "!has(rr)", "peer_selector": "has(rr)"}},
        BY_RACK,
        BY_RACK | {"r3": {"node_selector": {"rack": "r3"}, "peer_selector": "has(rr)"}},
    ]
    peers = {name: dict(peer) for name, peer in dice.choice(designs).items()}
    selectors = ["all()", "has(rr)", "!has(rr)", "rack == 'r1'", "rack in {'r2', 'r3'}"]
    for number in range(dice.choice([0, 0, 1, 2, 3])):
        near = [{}, {"node": dice.choice([*nodes])}, {"node_selector": dice.choice(selectors)}]
        peer, node = dice.choice(near), dice.choice([*nodes.values()])
        if chance(35):
            peer["peer_selector"] = dice.choice(selectors)
        elif chance(30):
            routers = ["192.0.2.1", "192.0.2.2", "192.0.2.1:1790", "2001:db8:2::1"]
            peer |= {"peer_ip": dice.choice(routers), "as_number": dice.choice([65100, cluster_as])}
        else:
            address = dice.choice(node["address"]).split("/")[0]
            port = dice.choice([":179", ":1179"]) if "." in address and chance(15) else ""
            peer["peer_ip"] = address + port
            peer["as_number"] = node.get("as_number", cluster_as) if chance(85) else 65100
            if chance(10):
                peer["local_as_number"] = 65200
            if chance(15):
                peer["num_allowed_local_as_numbers"] = 1
        peers[f"more-{number}"] = peer
    for peer in peers.values():
        if chance(12):
            peer["reverse_peering"] = "Manual"
        if chance(20):
            peer["filters"] = dice.sample([*FILTERS], dice.randint(1, 2))

    pools = {"pods": {"cidr": PODS}}
    if chance(25):
        pools = {
            f"r{rack}": {"cidr": f"10.48.{rack * 16}.0/20", "node_selector": {"rack": f"r{rack}"}}
            for rack in (1, 2, 3)
        }
    if chance(5):
        dice.choice([*pools.values()])["disable_bgp_export"] = True
    if is_dual:
        pools["pods-v6"] = {"cidr": PODS_V6}
    used = {name for peer in peers.values() for name in peer.get("filters", [])}
    return {
        "nodes": nodes,
        "ip_pools": pools,
        "bgp_configurations": configurations,
        "bgp_filters": {name: FILTERS[name] for name in sorted(used)},
        "bgp_peers": peers,
    }


def addresses(site):
    """Each node's addresses, with their prefix lengths."""
    written = {name: node["address"] for name, node in site["nodes"].items()}
    lists = {name: [each] if isinstance(each, str) else each for name, each in written.items()}
    return {name: [*map(ipaddress.ip_interface, each)] for name, each in lists.items()}


def blocks(site):
    """A block for each node from each pool that is for it, as {block: node}."""
    found = {}
    for number, (name, own) in enumerate(addresses(site).items()):
        for pool in site["ip_pools"].values():
            network = ipaddress.ip_network(pool["cidr"])
            is_selected = (
                pool.get("node_selector", {}).items() <= site["nodes"][name]["labels"].items()
            )
            if is_selected and network.version in {address.version for address in own}:
                first = network.network_address + 64 * number
                found[ipaddress.ip_network((first, network.max_prefixlen - 6))] = name
    return found
