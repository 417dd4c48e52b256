"""One of Calico's programs, run as its pod would run it."""

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from support.apiserver import ApiServer, Manifest
from support.isolation import POD_ADDRESS, need_isolation

# The program sees its service account where a pod does, and none of the machine's own state.
_ENTER = """
set -e
for folder in /run /var/lib /var/log; do mount -t tmpfs tmpfs $folder; done
mkdir -p /run/secrets/kubernetes.io
ln -s "$HOME" /run/secrets/kubernetes.io/serviceaccount
exec "$@"
"""


class Pod:
    """The files and the process of a program that acts as a service account.

    They are in `folder`, below the API server's, and so is the program's `log`.
    """

    def __init__(self, server: ApiServer, namespace: str, account: str) -> None:
        need_isolation()
        self.server = server
        self.folder = Path(tempfile.mkdtemp(prefix=f"{account}-", dir=server.folder))
        self.log = self.folder / "log"
        self._process: subprocess.Popen[bytes] | None = None
        path = server.path("v1", "ServiceAccount", account, namespace)
        request = {"spec": {"expirationSeconds": 86400}}
        token = server.request("POST", f"{path}/token", request).json()["status"]["token"]
        (self.folder / "token").write_text(token)
        (self.folder / "namespace").write_text(namespace)
        (self.folder / "ca.crt").write_bytes(server.ca_file.read_bytes())

    def start(self, command: Sequence[object], env: Mapping[str, str]) -> None:
        """Start the program with these variables and no others of ours."""
        api = urlsplit(self.server.url)
        variables = {
            **env,
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "KUBERNETES_SERVICE_HOST": str(api.hostname),
            "KUBERNETES_SERVICE_PORT": str(api.port),
        }
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                [*private_mounts(), *map(str, command)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env=variables,
            )

    @property
    def is_running(self) -> bool:
        """Whether the program has been started and has not ended."""
        return self._process is not None and self._process.poll() is None

    def stop(self) -> None:
        """End the program at once."""
        if self._process:
            self._process.kill()
            self._process.wait()


def private_mounts() -> list[str]:
    """What goes before a command to give it a mount namespace of its own. HOME must be set."""
    return ["unshare", "--mount", "sh", "-c", _ENTER, "sh"]


def endpoints(service: Manifest, port: int) -> Manifest:
    """The EndpointSlice that sends a Service's traffic to a pod's port."""
    name, namespace = service["metadata"]["name"], service["metadata"]["namespace"]
    labels = {"kubernetes.io/service-name": name}
    return {
        "apiVersion": "discovery.k8s.io/v1",
        "kind": "EndpointSlice",
        "metadata": {"name": name, "namespace": namespace, "labels": labels},
        "addressType": "IPv4",
        "endpoints": [{"addresses": [POD_ADDRESS], "conditions": {"ready": True}}],
        "ports": [
            {"name": each.get("name", ""), "port": port} for each in service["spec"]["ports"]
        ],
    }
