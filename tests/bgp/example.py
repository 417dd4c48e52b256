"""The example with two racks, as it is and while it still has a full mesh, and its Nodes."""

import copy

from support.cases import documents
from support.machine import ROOT

PATH = ROOT / "examples" / "two-racks.yml"
(WITH_REFLECTORS,) = documents(PATH.read_bytes())
ADDRESS = "projectcalico.org/IPv4Address"
AS_NUMBER = "projectcalico.org/ASNumber"
CLUSTER_ID = "projectcalico.org/RouteReflectorClusterID"
ADDRESSES = {
    name: entry["address"] for name, entry in WITH_REFLECTORS["nodes"].items() if "address" in entry
}

WITH_MESH = copy.deepcopy(WITH_REFLECTORS)
del WITH_MESH["nodes"]["reflectors"], WITH_MESH["bgp_peers"]["reflectors"]
del WITH_MESH["nodes"]["rr1"]["labels"]["role"], WITH_MESH["nodes"]["rr2"]["labels"]["role"]
WITH_MESH["bgp_configurations"]["default"]["node_to_node_mesh_enabled"] = True


def node(name, **metadata):
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, **metadata}}


def join(server, detected=True):
    """Register the nodes. calico-node notes the address that it detects through the Node's status."""
    for name, address in ADDRESSES.items():
        server.create(node(name, labels={"kubernetes.io/hostname": name})).json()
        if detected:
            patch = {"metadata": {"annotations": {ADDRESS: address}}}
            server.patch(node(name), patch, "calico-node", "status")


def marks(server, name):
    """A Node's labels and annotations."""
    metadata = server.get("v1", "Node", name)["metadata"]
    return metadata.get("labels", {}) | metadata.get("annotations", {})
