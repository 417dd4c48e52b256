"""What the tests that reach a cluster share."""

import re
import stat

from support.machine import ROOT
from support.puppet import NODE_NAME

OPERATOR = "operator.tigera.io/v1"
STORED = "crd.projectcalico.org/v1"
V3 = "projectcalico.org/v3"
WATCHED = [
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
    ("rbac.authorization.k8s.io/v1", "ClusterRole"),
    ("apps/v1", "Deployment"),
    ("apps/v1", "DaemonSet"),
    ("v1", "Secret"),
    ("v1", "Namespace"),
]


def register_node(cluster):
    cluster.apply({"apiVersion": "v1", "kind": "Node", "metadata": {"name": NODE_NAME}})


def versions(cluster, *kinds):
    """The resourceVersion of every object that an install writes, and of those of `kinds`."""
    return {
        (kind, item["metadata"].get("namespace"), item["metadata"]["name"]): item["metadata"][
            "resourceVersion"
        ]
        for api_version, kind in [*WATCHED, *kinds]
        for item in cluster.items(api_version, kind)
    }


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


def example(page, language, containing):
    """The one code block of a page in docs/ that holds this text."""
    text = (ROOT / "docs" / page).read_text()
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    (block,) = [block for block in blocks if containing in block]
    return block
