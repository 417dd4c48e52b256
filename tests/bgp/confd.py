"""Reads the sessions out of the configuration that confd wrote, and holds `bgp map` to them."""

import json
import re
from collections import defaultdict

from bgp.sites import addresses
from support.machine import ROOT

RECORDED = ROOT / "tests" / "recorded" / "confd.jsonl"
SETTINGS = {
    "address": r"neighbor (\S+)",
    "port": r"neighbor \S+ port (\d+)",
    "as": r"neighbor .* as (\d+)",
    "local_as": r"^\s*local as (\d+)",
    "cluster_id": r"rr cluster id ([\d.]+)",
}


def protocols(configuration):
    """Each `protocol bgp` of one file, with those of SETTINGS that it has."""
    template, *bodies = re.split(r"^protocol bgp ", configuration, flags=re.M)

    def settings(text):
        found = {name: re.search(pattern, text, re.M) for name, pattern in SETTINGS.items()}
        return {name: match[1] for name, match in found.items() if match}

    return [settings(template) | settings(body) for body in bodies]


def pairs(site, written):
    """By node, peer and IP version: the AS numbers of each end there, and of each end back.

    `written` has each node's protocols. The peer is a node's name, or else an address.
    """
    owners = {str(each.ip): name for name, own in addresses(site).items() for each in own}
    ends = defaultdict(set)
    for node, found in written.items():
        for protocol in found:
            peer, version = protocol["address"], 6 if ":" in protocol["address"] else 4
            ends[node, owners.get(peer, peer), version].add((protocol["local_as"], protocol["as"]))
    return {
        (node, peer, version): (there, {end[::-1] for end in ends.get((peer, node, version), ())})
        for (node, peer, version), there in ends.items()
    }


def assert_same_sessions(site, written, answer):
    expected, mismatched = set(), set()
    for (node, peer, _), (there, back) in pairs(site, written).items():
        state = "external" if peer not in site["nodes"] else "mutual" if back else "one-sided"
        expected.add((node, peer, state))
        if back and not there & back:
            mismatched.add((node, peer))
    sessions = answer["sessions"]
    assert {(each["node"], each["peer"], each["state"]) for each in sessions} == expected
    ours = {(each["node"], each["peer"]) for each in sessions if each.get("as_mismatch")}
    assert ours <= mismatched if leaves_a_choice(site) else ours == mismatched


def assert_same_routes(site, missing, answer):
    """`missing` are the pairs of node and origin that BIRD lacked, with no outside router there."""
    ours = {(each["node"], each["from"]) for each in answer["missing_routes"]}
    is_open = leaves_a_choice(site) or any(
        each["state"] == "external" for each in answer["sessions"]
    )
    real = set(map(tuple, missing))
    assert ours <= real if is_open else ours == real


def leaves_a_choice(site):
    """Whether two nodes may get sessions that differ, of which confd or BIRD then uses any one."""
    peers = site.get("bgp_peers", {}).values()
    configuration = site.get("bgp_configurations", {}).get("default", {})
    has_mesh = configuration.get("node_to_node_mesh_enabled", True)
    has_own_as = any("as_number" in node for node in site["nodes"].values())
    differ = any({"filters", "peer_ip"} & peer.keys() for peer in peers) or (
        has_mesh and has_own_as
    )
    return len(peers) + has_mesh > 1 and differ


def recorded():
    """What the lab saw, by the site's name."""
    return {each["name"]: each for each in map(json.loads, RECORDED.read_text().splitlines())}


def bgp_map(calicogen, site, *flags):
    return json.loads(
        calicogen("bgp", "map", "-", "-o", "json", *flags, stdin=json.dumps(site)).stdout
    )
