"""Debian's BIRD 1.6, of which Calico's is a fork, with a network namespace for each node of a site."""

import ipaddress
import json
import re
import subprocess
import time
from contextlib import ExitStack

from bgp.confd import pairs
from bgp.sites import addresses, blocks
from support.machine import need, need_root, run, wait_for

DAEMONS = {4: "bird", 6: "bird6"}
# How long no route may change, once the sessions are up. It is longer than BIRD's pauses.
QUIET_SECONDS = 3


class Namespace:
    """An empty network, which ends with `running`."""

    def __init__(self, running):
        self.running = running
        holder = self.start(
            "unshare", "--net", "sh", "-c", "echo; read -r _", stdin=subprocess.PIPE
        )
        holder.stdout.readline()
        self.pid = holder.pid
        self.enter = ("nsenter", f"--target={self.pid}", "--net")

    def start(self, *command, **options):
        process = self.running.enter_context(
            subprocess.Popen(command, stdout=subprocess.PIPE, **options)
        )
        self.running.callback(process.kill)
        return process

    def ip(self, *lines):
        return run(*self.enter, "ip", "-json", "-batch", "-", stdin="\n".join(lines)).stdout


def missing_routes(site, written, folder):
    """The pairs of node and origin for which the node's kernel gets no route to a block.

    `folder / NODE` has each node's bird.cfg and bird6.cfg, and `written` has the protocols in them.
    """
    need_root()
    need("bird", "birdc", "ip", "unshare", "nsenter")
    with ExitStack() as running:
        switch, hosts, daemons = Namespace(running), {}, {}
        switch.ip("link add switch up type bridge")
        for name, own in addresses(site).items():
            host = hosts[name] = Namespace(running)
            switch.ip(
                f"link add {name} type veth peer eth0 netns {host.pid}",
                f"link set {name} master switch up",
            )
            added = (
                f"address add {each} dev eth0" + " nodad" * (each.version == 6) for each in own
            )
            host.ip("link set lo up", "link set eth0 up", *added)
            for version in (each.version for each in own):
                daemon = folder / name / DAEMONS[version]
                daemons[name, version] = socket = f"{daemon}.ctl"
                host.start(*host.enter, daemon.name, "-f", "-c", f"{daemon}.cfg", "-s", socket)

        def is_up(node, peer, version):
            said = run("birdc", "-s", daemons[node, version], "show protocols all", status=None)
            found = re.findall(r"state: +Established\n +Neighbor address: (\S+)", said.stdout)
            return any(str(each.ip) in found for each in addresses(site)[peer])

        for session, (there, back) in pairs(site, written).items():
            if there == back and len(there) == 1:
                wait_for(f"the session {session}", lambda session=session: is_up(*session), 60)

        def routes(name, version):
            shown = run(*hosts[name].enter, "ip", "-json", f"-{version}", "route").stdout
            usable = (route for route in json.loads(shown) if "type" not in route)
            return {ipaddress.ip_network(route["dst"]) for route in usable}

        def missing():
            known = {daemon: routes(*daemon) for daemon in daemons}
            return {
                (name, origin)
                for (name, version), routed in known.items()
                for block, origin in blocks(site).items()
                if origin != name and block.version == version and block not in routed
            }

        earlier = None
        while (found := missing()) and found != earlier:
            earlier = found
            time.sleep(QUIET_SECONDS)
        return sorted(found)


def configure(site, written, folder):
    """Write the IPv4 configuration of each node of a site without filters, from its protocols."""
    for name, (address,) in addresses(site).items():
        own = [block for block, origin in blocks(site).items() if origin == name]
        lines = [
            f"router id {address.ip};",
            "protocol device {}",
            "protocol direct {}",
            "protocol kernel { export where source = RTS_BGP; }",
            *(f"protocol static {{ route {block} blackhole; }}" for block in own),
        ]
        for protocol in written[name]:
            reflection = "rr client; rr cluster id {cluster_id};" * ("cluster_id" in protocol)
            session = f"local as {{local_as}}; neighbor {{address}} as {{as}}; {reflection}"
            lines += [
                f"protocol bgp {{ {session.format_map(protocol)} multihop; add paths on;",
                "connect delay time 1; connect retry time 1; error wait time 1,1;",
                "import all; export where source != RTS_DEVICE; }",
            ]
        (folder / name).mkdir()
        (folder / name / "bird.cfg").write_text("\n".join(lines))
