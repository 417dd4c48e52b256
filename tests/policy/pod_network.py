"""Builds pods as network namespaces around one router, and tries real connections between them.

Run it under `unshare -Urn`: the namespace that it starts in is the router, and everything goes with the process.
Standard input is {"pods": [[address, ...], ...], "probes": [[source, destination, protocol, port, expected], ...],
"scripts": [nftables, ...]}. It prints which probes got through: without rules, and after all the scripts.
"""

import contextlib
import ctypes
import json
import os
import select
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

CLONE_NEWNET = 0x40000000
ROUTER_MAC, POD_MAC = "02:00:00:00:00:01", "02:00:00:00:00:02"
GATEWAYS = {socket.AF_INET: "169.254.1.1", socket.AF_INET6: "fe80::1"}
LIBC = ctypes.CDLL(None, use_errno=True)


def checked(result):
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def current_namespace():
    return os.open("/proc/self/ns/net", os.O_RDONLY)


@contextlib.contextmanager
def inside(namespace):
    home = current_namespace()
    checked(LIBC.setns(namespace, CLONE_NEWNET))
    try:
        yield
    finally:
        checked(LIBC.setns(home, CLONE_NEWNET))
        os.close(home)


def family(address):
    return socket.AF_INET6 if ":" in address else socket.AF_INET


def ip(commands):
    subprocess.run(["ip", "-batch", "-"], input="\n".join(commands) + "\n", text=True, check=True)


def build(pods):
    """Returns the namespace of each address. Neighbours are static, so that no probe waits for discovery."""
    router = current_namespace()
    for setting in ("ipv4/ip_forward", "ipv6/conf/all/forwarding"):
        Path("/proc/sys/net", setting).write_text("1")
    namespaces, commands = [], []
    for number, addresses in enumerate(pods):
        with inside(router):
            checked(LIBC.unshare(CLONE_NEWNET))
            namespaces.append(current_namespace())
        link, peer = f"pod{number}", f"/proc/{os.getpid()}/fd/{namespaces[-1]}"
        commands.append(
            f"link add {link} address {ROUTER_MAC} up type veth peer eth0 address {POD_MAC} netns {peer}"
        )
        commands += [f"route add {address} dev {link}" for address in addresses]
        commands += [f"neigh add {address} lladdr {POD_MAC} dev {link}" for address in addresses]
    ip(commands)
    for namespace, addresses in zip(namespaces, pods, strict=True):
        commands = ["link set eth0 up"]
        for address in addresses:
            gateway = GATEWAYS[family(address)]
            commands.append(
                f"address add {address} dev eth0" + (" nodad" if ":" in address else "")
            )
            commands.append(f"neigh add {gateway} lladdr {ROUTER_MAC} dev eth0")
            commands.append(f"route add default via {gateway} dev eth0 onlink")
        with inside(namespace):
            ip(commands)
    return {
        address: namespace
        for namespace, addresses in zip(namespaces, pods, strict=True)
        for address in addresses
    }


class Prober:
    """Every probe is a round trip, so that replies are shown to need no rule."""

    def __init__(self, namespaces):
        self.namespaces = namespaces
        self.servers = {}
        self.sockets = []

    def open(self, address, kind, protocol=0, port=0):
        """The socket stays open, so that no later probe reuses its port and meets its conntrack entry."""
        with inside(self.namespaces[address]):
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
        if client.type == socket.SOCK_STREAM:
            return bool(select.select([], [client], [], 0)[1]) and not client.getsockopt(
                socket.SOL_SOCKET, socket.SO_ERROR
            )
        echo_id = client.fileno()
        request = struct.pack("!BBHHH", 8, 0, 0xFFFF - 0x0800 - echo_id, echo_id, 0)
        with contextlib.suppress(OSError):
            while reply := client.recv(100):
                if (
                    client.type == socket.SOCK_DGRAM
                    or reply[20:21] + reply[24:26] == b"\0" + request[4:6]
                ):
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
    prober, probes = Prober(build(plan["pods"])), plan["probes"]
    results = [prober.run(probes, [True] * len(probes))]
    for script in plan["scripts"]:
        subprocess.run(["nft", "-f", "-"], input=script, text=True, check=True)
    results.append(prober.run(probes, [probe[4] for probe in probes]))
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
