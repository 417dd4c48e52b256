"""Kubernetes objects for the inputs of tests."""

import json

from support.apiserver import Manifest


def manifest(
    api_version: str,
    kind: str,
    name: str | None,
    namespace: str | None = None,
    labels: object = None,
    annotations: object = None,
    metadata: Manifest | None = None,
    **body: object,
) -> Manifest:
    """An object. `metadata` has further metadata, and `body` the fields beside it, such as `spec` and `status`."""
    given = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    metadata = {key: value for key, value in given.items() if value} | (metadata or {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}


def kubernetes_policy(name: str, namespace: str, **spec: object) -> Manifest:
    """A NetworkPolicy of Kubernetes' own."""
    return manifest("networking.k8s.io/v1", "NetworkPolicy", name, namespace, spec=spec)


def stream(*documents: object) -> str:
    """A YAML stream of these documents."""
    return "\n---\n".join(map(json.dumps, documents))
