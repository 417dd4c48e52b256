"""What the tests that reach a cluster share."""

import stat

import pytest

from support.puppet import NODE_NAME

OPERATOR = "operator.tigera.io/v1"
STORED = "crd.projectcalico.org/v1"
V3 = "projectcalico.org/v3"
on_puppet_7_and_8 = pytest.mark.parametrize("node", [7, 8], indirect=True)


def register_node(cluster):
    cluster.add_node(NODE_NAME)


def installation(cluster):
    return cluster.get(OPERATOR, "Installation", "default")


def pod(cluster, kind, name, namespace):
    """The main container of a workload."""
    workload = cluster.get("apps/v1", kind, name, namespace)
    return workload["spec"]["template"]["spec"]["containers"][0]


def operator_image(cluster):
    return pod(cluster, "Deployment", "tigera-operator", "tigera-operator")["image"]


def mode(node, path):
    return stat.S_IMODE(node.path(path).stat().st_mode)
