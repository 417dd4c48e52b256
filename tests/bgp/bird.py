"""Debian's BIRD 1.6, of which Calico's is a fork, with a network namespace for each node of a site."""

import ipaddress
import json
import re
import subprocess
import time
from contextlib import ExitStack, closing

from bgp.confd import pairs
from bgp.sites import addresses, blocks
from support.machine import need, need_root, run, wait_for
from support.netns import Namespace

DAEMONS = {4: "bird", 6: "bird6"}
# How long no route may change, once the sessions are up. It is longer than BIRD's pauses.
QUIET_SECONDS = 3


def connect(running, own_addresses):
    """A namespace for each node, with its addresses, on one switch. They end with `running`."""
    need_root()
    need("bird", "birdc", "ip")
    switch, hosts = running.enter_context(closing(Namespace())), {}
    switch.ip("link add switch up type bridge")
    for name, own in own_addresses.items():
        host = hosts[name] = running.enter_context(closing(Namespace()))
        link = f"link add {name} type veth peer eth0 netns {host.path}"
        switch.ip(link, f"link set {name} master switch up")
        added = (f"address add {each} dev eth0" + " nodad" * (":" in str(each)) for each in own)
        host.ip("link set lo up", "link set eth0 up", *added)
    return hosts


def start(running, host, program, files):
    """Run `bird` or `bird6` with the configuration FILES.cfg and the socket FILES.ctl, until `running` ends."""
    with host.entered():
        process = subprocess.Popen([program, "-f", "-c", f"{files}.cfg", "-s", f"{files}.ctl"])
    running.callback(process.wait)
    running.callback(process.kill)


def missing_routes(site, written, folder):
    """The pairs of node and origin for which the node's kernel gets no route to a block.

    `folder / NODE` has each node's bird.cfg and bird6.cfg, and `written` has the protocols in them.
    """
    with ExitStack() as running:
        hosts, daemons = connect(running, addresses(site)), {}
        for name, own in addresses(site).items():
            for version in (each.version for each in own):
                files = folder / name / DAEMONS[version]
                daemons[name, version] = f"{files}.ctl"
                start(running, hosts[name], DAEMONS[version], files)

        def is_up(node, peer, version):
            said = run("birdc", "-s", daemons[node, version], "show protocols all", status=None)
            found = re.findall(r"state: +Established\n +Neighbor address: (\S+)", said.stdout)
            return any(str(each.ip) in found for each in addresses(site)[peer])

        for session, (there, back) in pairs(site, written).items():
            if there == back and len(there) == 1:
                wait_for(f"the session {session}", lambda session=session: is_up(*session))

        def routes(name, version):
            shown = hosts[name].run("ip", "-json", f"-{version}", "route")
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
