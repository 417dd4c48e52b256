"""Builds pods as network namespaces around one router, and tries real connections between them.

Run it under `unshare -Urn`, with tests/ on Python's path. The namespaces go with the process.
Standard input is {"pods": [[address, ...], ...], "probes": [[source, destination, protocol, port, expected], ...],
"scripts": [nftables, ...]}. It prints which probes got through: without rules, and after all the scripts.
"""

import contextlib
import json
import select
import socket
import struct
import sys
import time
from pathlib import Path

from support.netns import Namespace

ROUTER_MAC, POD_MAC = "02:00:00:00:00:01", "02:00:00:00:00:02"
GATEWAYS = {socket.AF_INET: "169.254.1.1", socket.AF_INET6: "fe80::1"}


def family(address):
    return socket.AF_INET6 if ":" in address else socket.AF_INET


def build(router, pods):
    """Returns the namespace of each address. Neighbours are static, so that no probe waits for discovery."""
    with router.entered():
        for setting in ("ipv4/ip_forward", "ipv6/conf/all/forwarding"):
            Path("/proc/sys/net", setting).write_text("1")
    namespaces, commands = [Namespace() for _ in pods], []
    for number, (namespace, addresses) in enumerate(zip(namespaces, pods, strict=True)):
        link, peer = f"pod{number}", f"eth0 address {POD_MAC} netns {namespace.path}"
        commands.append(f"link add {link} address {ROUTER_MAC} up type veth peer {peer}")
        commands += [f"route add {address} dev {link}" for address in addresses]
        commands += [f"neigh add {address} lladdr {POD_MAC} dev {link}" for address in addresses]
    router.ip(*commands)
    by_address = {}
    for namespace, addresses in zip(namespaces, pods, strict=True):
        commands = ["link set eth0 up"]
        for address in addresses:
            by_address[address], gateway = namespace, GATEWAYS[family(address)]
            commands += [
                f"address add {address} dev eth0" + (" nodad" if ":" in address else ""),
                f"neigh add {gateway} lladdr {ROUTER_MAC} dev eth0",
                f"route add default via {gateway} dev eth0 onlink",
            ]
        namespace.ip(*commands)
    return by_address


class Prober:
    """Every probe is a round trip, so that replies are shown to need no rule."""

    def __init__(self, namespaces):
        self.namespaces = namespaces
        self.servers = {}
        self.sockets = []

    def open(self, address, kind, protocol=0, port=0):
        """The socket stays open, so that no later probe reuses its port and meets its conntrack entry."""
        with self.namespaces[address].entered():
            made = socket.socket(family(address), kind | socket.SOCK_NONBLOCK, protocol)
        made.bind((address, port))
        self.sockets.append(made)
        return made

    def start(self, source, destination, protocol, port):
        if protocol == "icmp":
            client = self.open(source, socket.SOCK_RAW, socket.IPPROTO_ICMP)
            client.connect((destination, 0))
            return client
        kind = socket.SOCK_STREAM if protocol == "tcp" else socket.SOCK_DGRAM
        if (destination, kind, port) not in self.servers:
            server = self.servers[destination, kind, port] = self.open(destination, kind, port=port)
            if kind == socket.SOCK_STREAM:
                server.listen(128)
        client = self.open(source, kind)
        client.connect_ex((destination, port))
        return client

    def succeeded(self, client):
        """Whether TCP has connected, or an answer has come. If none has, it asks again."""
        if client.type == socket.SOCK_STREAM:
            has_ended = bool(select.select([], [client], [], 0)[1])
            return has_ended and not client.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        # An ICMP echo request, which serves UDP as a payload too.
        echo_id = client.fileno()
        request = struct.pack("!BBHHH", 8, 0, 0xFFFF - 0x0800 - echo_id, echo_id, 0)
        with contextlib.suppress(OSError):
            while reply := client.recv(100):
                # A raw socket gets every ICMP message, behind 20 bytes of IP header.
                is_our_echo = reply[20:21] == b"\0" and reply[24:26] == request[4:6]
                if client.type == socket.SOCK_DGRAM or is_our_echo:
                    return True
        with contextlib.suppress(OSError):
            client.send(request)
        return False

    def echo(self):
        for server in self.servers.values():
            with contextlib.suppress(OSError):
                while server.type == socket.SOCK_DGRAM:
                    server.sendto(*server.recvfrom(100))

    def run(self, probes, awaited):
        """Waits as long as it takes for the `awaited` probes, and then some more rounds for the others."""
        clients = [self.start(*probe[:4]) for probe in probes]
        through = [False] * len(probes)
        deadline, rounds_left = time.monotonic() + 30, 1 if all(awaited) else 5
        while rounds_left and time.monotonic() < deadline:
            through = [
                done or self.succeeded(client)
                for done, client in zip(through, clients, strict=True)
            ]
            time.sleep(0.005)
            self.echo()
            time.sleep(0.005)
            rounds_left -= all(
                done or not wanted for done, wanted in zip(through, awaited, strict=True)
            )
        return through


def main():
    plan = json.load(sys.stdin)
    router = Namespace()
    prober, probes = Prober(build(router, plan["pods"])), plan["probes"]
    results = [prober.run(probes, [True] * len(probes))]
    for script in plan["scripts"]:
        router.run("nft", "-f", "-", stdin=script)
    results.append(prober.run(probes, [probe[4] for probe in probes]))
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
