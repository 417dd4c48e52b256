"""Calico as it is installed on a cluster, for the tests of Puppet and Ansible."""

from pathlib import Path
from typing import Any

from support.apiserver import ApiServer
from support.cases import documents

OPERATOR = "operator.tigera.io/v1"
STORED = "crd.projectcalico.org/v1"
V3 = "projectcalico.org/v3"


def installation(cluster: ApiServer) -> Any:
    """The operator's Installation."""
    return cluster.get(OPERATOR, "Installation", "default")


def operator_image(cluster: ApiServer) -> Any:
    """The image in the operator's Deployment."""
    return _main_container(cluster, "Deployment", "tigera-operator", "tigera-operator")["image"]


def calico_node(cluster: ApiServer) -> Any:
    """The main container of the plain manifest's DaemonSet."""
    return _main_container(cluster, "DaemonSet", "calico-node", "kube-system")


def install_plain_manifest(cluster: ApiServer, upstream: Path) -> Any:
    """Calico 3.29 as `kubectl apply` leaves it on a kubeadm cluster. Returns calico-node's pool."""
    manifest = upstream / "calico-3.29/calico.yaml"
    cluster.load_crds(manifest)
    for document in documents(manifest.read_bytes()):
        if document["kind"] != "CustomResourceDefinition":
            cluster.apply(document, "kubectl-client-side-apply")
    spec = {"cidr": "172.16.0.0/16", "blockSize": 26, "ipipMode": "Always", "vxlanMode": "Never"}
    spec |= {"natOutgoing": True, "nodeSelector": "all()", "allowedUses": ["Workload", "Tunnel"]}
    pool = {"apiVersion": STORED, "kind": "IPPool", "metadata": {"name": "default-ipv4-ippool"}}
    return cluster.apply(pool | {"spec": spec}, "calico-node")


def _main_container(cluster: ApiServer, kind: str, name: str, namespace: str) -> Any:
    workload = cluster.get("apps/v1", kind, name, namespace)
    return workload["spec"]["template"]["spec"]["containers"][0]
