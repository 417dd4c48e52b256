"""The cluster of docs/runbooks.md."""

from cluster.running import CONTROL_PLANE, node, put
from support.kubelet import seed

NODES = {"cp1": "192.0.2.11", "w1": "192.0.2.21", "w2": "192.0.2.22", "w3": "192.0.2.23"}
POD_SUBNET = "10.48.0.0/14"


def set_up_as_kubeadm(server):
    """Give an empty cluster what kubeadm leaves, and what calico-node writes on each Node."""
    seed(server, POD_SUBNET)
    for name, address in NODES.items():
        labels = {"kubernetes.io/os": "linux", **(CONTROL_PLANE if name == "cp1" else {})}
        annotations = {"projectcalico.org/IPv4Address": f"{address}/24"}
        machine = {"kernelVersion": "6.1.0", "architecture": "amd64"}
        put(server, node(name, address, labels, annotations, **machine))
