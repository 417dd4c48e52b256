"""A stand-in for calico-node's part in BGP, around Debian's BIRD in a network namespace for each node.

Like confd, it configures the mesh and each BGPPeer that selects by one label. Like calico-node, it
copies BIRD's sessions into each CalicoNodeStatus.
"""

import re
import threading
from contextlib import ExitStack, contextmanager

from bgp import bird
from bgp.example import CLUSTER_ID
from cluster.live_objects import stored_as
from clusters import NODES
from support.machine import run

BLOCKS = {name: f"10.48.{number}.0/26" for number, name in enumerate(NODES)}
TYPES = {"Mesh": "NodeMesh", "Global": "GlobalPeer", "Node": "NodePeer"}
_CONFIGURATION = """
router id {address};
log "{log}" all;
protocol device {{}}
protocol direct {{}}
protocol kernel {{ debug {{ routes }}; export where source = RTS_BGP; }}
protocol static {{ route {block} blackhole; }}
template bgp node {{
  local as 64512; multihop; add paths on; import all; export where source != RTS_DEVICE;
  connect delay time 1; connect retry time 1; error wait time 1,1;
}}
"""


class CalicoNodes:
    """Runs for as long as its `with` block."""

    def __init__(self, server, folder):
        self.server, self.folder, self.hosts = server, folder, {}
        self._running, self._stopping = ExitStack(), threading.Event()

    def __enter__(self):
        self.hosts = bird.connect(self._running, {name: [f"{NODES[name]}/24"] for name in NODES})
        self._configure()
        for name, host in self.hosts.items():
            bird.start(self._running, host, "bird", self.folder / name)
        thread = threading.Thread(target=self._loop)
        thread.start()
        self._running.callback(thread.join)
        self._running.callback(self._stopping.set)
        return self

    def __exit__(self, *_):
        self._running.close()

    def peers(self, name):
        """The nodes that this one has an established session with."""
        up = {each["peerIP"] for each in self._sessions(name) if each["state"] == "Established"}
        return {peer for peer, address in NODES.items() if address in up}

    def has_every_route(self):
        """Whether each node's kernel has a route to each other node's pods."""
        tables = {name: host.run("ip", "route") for name, host in self.hosts.items()}
        return all(BLOCKS[peer] in tables[name] for name in NODES for peer in NODES.keys() - {name})

    def ever_lost(self, name):
        """The nodes whose pods this one has been left without a route to, for however short a time."""
        log = (self.folder / f"{name}.log").read_text()
        return {peer for peer, block in BLOCKS.items() if f"< removed {block}" in log}

    @contextmanager
    def cut(self, name, peer):
        """One node cannot reach another."""
        self.hosts[name].ip(f"route add blackhole {NODES[peer]}")
        yield
        self.hosts[name].ip(f"route del blackhole {NODES[peer]}")

    def _loop(self):
        while not self._stopping.wait(0.5):
            for name in self._configure():
                self._birdc(name, "configure")
            for status in self._items("CalicoNodeStatus"):
                self._report(status)

    def _items(self, kind):
        return self.server.items(*stored_as(self.server, kind))

    def _configure(self):
        """Write each node's file, and return the nodes whose file has changed."""
        nodes = {it["metadata"]["name"]: it["metadata"] for it in self.server.items("v1", "Node")}
        ids = {name: node["annotations"].get(CLUSTER_ID) for name, node in nodes.items()}
        settings = [each["spec"] for each in self._items("BGPConfiguration")]
        has_mesh = all(each.get("nodeToNodeMeshEnabled", True) for each in settings)
        selectors = [each["spec"]["peerSelector"] for each in self._items("BGPPeer")]
        labels = {re.fullmatch(r"(\S+) == .(.*).", each).groups() for each in selectors}
        selected = {name for name, node in nodes.items() if labels & node["labels"].items()}
        changed = []
        for name, address in NODES.items():
            file = self.folder / f"{name}.cfg"
            log = file.with_suffix(".log")
            text = _CONFIGURATION.format(address=address, block=BLOCKS[name], log=log)
            for peer in sorted(NODES.keys() - {name}):
                kinds = ["Mesh"] * (has_mesh and not ids[name] and not ids[peer])
                kinds += ["Global"] if peer in selected else ["Node"] * (name in selected)
                reflects = ids[name] not in (None, ids[peer])
                client = f"rr client; rr cluster id {ids[name]};" * reflects
                session = f"from node {{ neighbor {NODES[peer]} as 64512; {client} }}"
                text += "".join(f"protocol bgp {kind}_{peer} {session}\n" for kind in kinds)
            if not file.exists() or file.read_text() != text:
                file.write_text(text)
                changed.append(name)
        return changed

    def _birdc(self, name, command):
        return run("birdc", "-s", self.folder / f"{name}.ctl", command, status=None).stdout

    def _sessions(self, name):
        session = r"^(\w+)_\w+ +BGP .*?BGP state: +(\w+)\n +Neighbor address: (\S+)"
        found = re.findall(session, self._birdc(name, "show protocols all"), re.M | re.S)
        return [{"type": TYPES[kind], "state": state, "peerIP": ip} for kind, state, ip in found]

    def _report(self, status):
        peers = self._sessions(status["spec"]["node"])
        up = sum(each["state"] == "Established" for each in peers)
        bgp = {"peersV4": peers, "numberEstablishedV4": up, "numberEstablishedV6": 0}
        bgp |= {"numberNotEstablishedV4": len(peers) - up, "numberNotEstablishedV6": 0}
        if status.get("status", {}).get("bgp") != bgp:
            self.server.patch(status, {"status": {"bgp": bgp}}, "calico-node")
