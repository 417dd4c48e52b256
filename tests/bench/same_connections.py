#!/usr/bin/env python3
"""Compare `calicogen policy map -o json` with network-config-analyzer's `txt_no_fw_rules` output.

usage: same_connections.py MAP.json NCA.txt

It prints how many pairs agree, or else the differences, and then exits with 1. Two things are left out, since
the analyser does not model them: a workload's connections to itself, and Calico's drop of VXLAN and IP-in-IP.
"""

import ipaddress
import json
import re
import socket
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

# A set of packets is an integer with one bit for each port of TCP, UDP and SCTP, each ICMP type,
# and each other protocol.
PORTS = 1 << 16
OFFSETS = {"tcp": 0, "udp": PORTS, "sctp": 2 * PORTS, "icmp": 3 * PORTS, "ip": 3 * PORTS + 256}
WHOLE = {"tcp": "1-65535", "udp": "1-65535", "sctp": "1-65535", "icmp": "0-255"}
NUMBERS = {"icmpv6": socket.IPPROTO_ICMPV6, "udplite": 136}
OTHER_PROTOCOLS = ["ip/0", "ip/2-5", "ip/7-16", "ip/18-131", "ip/133-255"]

# A workload's name, or the first and last of a range of addresses.
End = str | tuple[int, int]
Connections = dict[tuple[End, End], int]


@cache
def packets(text: str) -> int:
    """Read `all`, `tcp`, `tcp/80-90`, `icmp/8` or `ip/47`."""
    if text == "all":
        return union([*WHOLE, *OTHER_PROTOCOLS])
    if text in NUMBERS:
        return packets(f"ip/{NUMBERS[text]}")
    protocol, _, span = text.partition("/")
    first, _, last = (span or WHOLE[protocol]).partition("-")
    return ((2 << int(last or first)) - (1 << int(first))) << OFFSETS[protocol]


def union(texts: Iterable[str]) -> int:
    bits = 0
    for text in texts:
        bits |= packets(text)
    return bits


def address_range(text: str) -> tuple[int, int]:
    first, _, last = text.partition("-")
    return int(ipaddress.ip_network(first)[0]), int(ipaddress.ip_network(last or first)[-1])


def read_ours(path: Path) -> Connections:
    written = json.loads(path.read_bytes())
    ends: dict[str, list[End]] = {}
    for party in written["parties"]:
        ranges: list[End] = [address_range(text) for text in party["addresses"]]
        ends[party["name"]] = ranges if party["kind"] == "outside" else [party["name"]]
    return {
        (source, destination): allowed
        for connection in written["connections"]
        if (allowed := union(connection["allowed"]))
        for source in ends[connection["from"]]
        for destination in ends[connection["to"]]
    }


@cache
def their_packets(text: str) -> int:
    if text == "All connections":
        return packets("all")
    if text.startswith("All but "):
        return packets("all") & ~their_packets(text.removeprefix("All but "))
    bits = 0
    for names, details in re.findall(
        r"\{protocols:(.*?)(?:,(?:dst_ports|icmp_type):(.*?))?\}", text
    ):
        protocols = names.lower().removeprefix("all but ").replace(" ", "").split(",")
        spans = [f"/{span}" for span in details.split(",")] if details else [""]
        listed = union(protocol + span for protocol in protocols for span in spans)
        bits |= packets("all") & ~listed if names.startswith("all but") else listed
    if not bits:
        sys.exit(f"cannot read the analyser's {text!r}")
    return bits


def their_end(text: str) -> End:
    workload = re.fullmatch(r"(.*)-\w+\[ReplicaSet\]", text)
    return workload[1] if workload else address_range(text)


def read_theirs(path: Path) -> Connections:
    connections: Connections = defaultdict(int)
    for source, destination, text in re.findall(r"(\S+) => (\S+) : (.*)", path.read_text()):
        connections[their_end(source), their_end(destination)] |= their_packets(text)
    return connections


def comparable(connections: Connections, starts: list[int]) -> Connections:
    """Cut every range at each of `starts`, and take out what is not compared."""

    def pieces(end: End) -> list[End]:
        if isinstance(end, str):
            return [end]
        return [(start, start) for start in starts if end[0] <= start <= end[1]]

    compared = packets("all") & ~union(["udp/4789", "ip/4"])
    cut: Connections = defaultdict(int)
    for (sources, destinations), bits in connections.items():
        for source in pieces(sources) if sources != destinations else []:
            for destination in pieces(destinations):
                cut[source, destination] |= bits & compared
    return cut


def main(ours_path: str, theirs_path: str) -> None:
    both = read_ours(Path(ours_path)), read_theirs(Path(theirs_path))
    ranges = {end for side in both for pair in side for end in pair if not isinstance(end, str)}
    starts = sorted({start for first, last in ranges for start in (first, last + 1)})
    ours, theirs = (comparable(side, starts) for side in both)
    pairs = ours.keys() | theirs.keys()
    different = sorted(str(pair) for pair in pairs if ours.get(pair) != theirs.get(pair))
    if different or not pairs:
        sys.exit(f"{len(different)} of {len(pairs)} pairs differ:\n" + "\n".join(different[:20]))
    print(f"the same {len(pairs):,} open pairs")


if __name__ == "__main__":
    main(*sys.argv[1:])
