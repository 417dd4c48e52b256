"""CI has one operator, so an upgrade starts from a cluster that is made to look older."""

from support.apiserver import ApiServer, Manifest
from support.kubelet import OPERATOR, Kubelet


def set_back_to_3_29_1(server: ApiServer, kubelet: Kubelet) -> None:
    """Turn a Calico 3.29.2 into what 3.29.1 would have left. Its operator does not run."""
    with kubelet.holding(OPERATOR):
        deployment = server.get("apps/v1", "Deployment", OPERATOR, OPERATOR)
        _set_image(server, deployment, "quay.io/tigera/operator:v1.36.2", "calicogen")
        calico_node = server.get("apps/v1", "DaemonSet", "calico-node", "calico-system")
        _set_image(server, calico_node, "docker.io/calico/node:v3.29.1", "operator")
        installation = server.get("operator.tigera.io/v1", "Installation", "default")
        server.patch_status(installation, {"calicoVersion": "v3.29.1"})


def _set_image(server: ApiServer, workload: Manifest, image: str, manager: str) -> None:
    patch = [{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": image}]
    path = server.path_of(workload)
    server.request("PATCH", path, patch, "application/json-patch+json", fieldManager=manager).json()
