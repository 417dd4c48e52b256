"""The cluster of docs/runbooks.md."""

from support.kubelet import seed

NODES = {"cp1": "192.0.2.11", "w1": "192.0.2.21", "w2": "192.0.2.22", "w3": "192.0.2.23"}
POD_SUBNET = "10.48.0.0/14"


def furnish(server):
    """Give an empty cluster what kubeadm leaves, and what calico-node writes on each Node."""
    seed(server, POD_SUBNET)
    server.delete({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1"}})
    for name, address in NODES.items():
        labels = {"kubernetes.io/os": "linux", "kubernetes.io/hostname": name}
        if name == "cp1":
            labels["node-role.kubernetes.io/control-plane"] = ""
        annotations = {"projectcalico.org/IPv4Address": f"{address}/24"}
        metadata = {"name": name, "labels": labels, "annotations": annotations}
        status = {
            "addresses": [{"type": "InternalIP", "address": address}],
            "nodeInfo": {"kernelVersion": "6.1.0", "architecture": "amd64"},
        }
        node = {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status}
        server.create(node).json()
