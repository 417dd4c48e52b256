"""Showing that a run wrote nothing to a cluster."""

from support.apiserver import ApiServer

_INSTALLED = [
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
    ("rbac.authorization.k8s.io/v1", "ClusterRole"),
    ("apps/v1", "Deployment"),
    ("apps/v1", "DaemonSet"),
    ("v1", "Secret"),
    ("v1", "Namespace"),
]


def versions(cluster: ApiServer, *kinds: tuple[str, str]) -> dict[tuple[str, str, str], str]:
    """The resourceVersion of every object that an install writes, and of those of `kinds`."""
    found = {}
    for api_version, kind in [*_INSTALLED, *kinds]:
        for item in cluster.items(api_version, kind):
            metadata = item["metadata"]
            found[kind, metadata.get("namespace"), metadata["name"]] = metadata["resourceVersion"]
    return found
