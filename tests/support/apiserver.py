"""A real kube-apiserver on loopback, and just enough of a client to drive it."""

import http.client
import json
import ssl
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from support.cases import documents
from support.machine import TOOLS, need, run, wait_for

Manifest = dict[str, Any]
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


@dataclass(frozen=True)
class Response:
    """An HTTP status, and the body as JSON where it is JSON."""

    status: int
    body: Any

    @property
    def ok(self) -> bool:
        """Whether the server did what was asked."""
        return self.status < 300

    def json(self) -> Any:
        """The body of a response that must have succeeded."""
        assert self.ok, f"HTTP {self.status}: {self.body}"
        return self.body


class ApiServer:
    """One etcd and one kube-apiserver, with their data in `folder`."""

    def __init__(self, folder: Path, *flags: str) -> None:
        self.folder = folder
        self.flags = flags
        self.kubeconfig = folder / "kubeconfig"
        self.ca_file = folder / "certs" / "apiserver.crt"
        self.url = ""
        self.token = ""
        self._local = threading.local()
        self._resources: dict[tuple[str, str], tuple[str, bool]] = {}

    def start(self) -> None:
        """Start, or resume the same cluster on a new port and with a new token."""
        need("etcd", "kube-apiserver")
        run(TOOLS / "apiserver", "up", self.folder, *self.flags, env={"APISERVER_TIMEOUT": 400})
        (config,) = documents(self.kubeconfig.read_bytes())
        self.url = config["clusters"][0]["cluster"]["server"]
        self.token = config["users"][0]["user"]["token"]
        self._local = threading.local()

    def stop(self) -> None:
        """Stop both processes and keep the data."""
        self._disconnect()
        run(TOOLS / "apiserver", "down", self.folder)

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        content_type: str = "application/json",
        **query: str,
    ) -> Response:
        """One request as the administrator. Each thread keeps its own connection."""
        target = f"{path}?{urlencode(query)}" if query else path
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content_type}
        try:
            return self._send(method, target, data, headers)
        except (ConnectionError, ssl.SSLEOFError):
            # The server closes a connection that has been idle.
            self._disconnect()
            return self._send(method, target, data, headers)

    def path(self, api_version: str, kind: str, name: str = "", namespace: str = "") -> str:
        """The URL path of an object, or with no name of its collection."""
        plural, namespaced = self._resource(api_version, kind)
        parts = [_prefix(api_version)]
        if namespaced and (namespace or name):
            parts += ["namespaces", quote(namespace or "default", safe="")]
        parts.append(plural)
        if name:
            parts.append(quote(name, safe=""))
        return "/".join(parts)

    def path_of(self, manifest: Manifest) -> str:
        """The URL path of the object that a manifest describes."""
        metadata = manifest["metadata"]
        place = (metadata["name"], metadata.get("namespace", ""))
        return self.path(manifest["apiVersion"], manifest["kind"], *place)

    def get(self, api_version: str, kind: str, name: str, namespace: str = "") -> Any:
        """An object, or None where there is none."""
        response = self.request("GET", self.path(api_version, kind, name, namespace))
        return None if response.status == 404 else response.json()

    def items(self, api_version: str, kind: str, namespace: str = "") -> Any:
        """All objects of a kind."""
        return self.request("GET", self.path(api_version, kind, "", namespace)).json()["items"]

    def create(self, manifest: Manifest, dry_run: bool = False) -> Response:
        """Create an object under strict field validation."""
        namespace = (manifest.get("metadata") or {}).get("namespace") or "default"
        path = self.path(manifest["apiVersion"], manifest["kind"], "", namespace)
        query = {"fieldValidation": "Strict", **({"dryRun": "All"} if dry_run else {})}
        return self.request("POST", path, manifest, **query)

    def apply(self, manifest: Manifest, manager: str = "tests", subresource: str = "") -> Any:
        """Server-side apply with force, which must succeed. Returns the stored object."""
        path = f"{self.path_of(manifest)}/{subresource}".rstrip("/")
        content_type = "application/apply-patch+yaml"
        query = {"fieldManager": manager, "force": "true"}
        return self.request("PATCH", path, manifest, content_type, **query).json()

    def patch(
        self, manifest: Manifest, patch: object, manager: str = "tests", subresource: str = ""
    ) -> Any:
        """Merge-patch an object, which must succeed. Returns the stored object."""
        content_type = "application/merge-patch+json"
        path = f"{self.path_of(manifest)}/{subresource}".rstrip("/")
        return self.request("PATCH", path, patch, content_type, fieldManager=manager).json()

    def patch_status(self, manifest: Manifest, status: object) -> Any:
        """Merge this into an object's status, as its controller would."""
        return self.patch(manifest, {"status": status}, subresource="status")

    def delete(self, manifest: Manifest) -> Response:
        """Delete the object that a manifest describes."""
        return self.request("DELETE", self.path_of(manifest))

    def add_namespaces(self, *names: str) -> None:
        """Make sure that these namespaces exist."""
        for name in names:
            self.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})

    def add_node(self, name: str) -> None:
        """Register a node, as its kubelet would."""
        self.apply({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}})

    def load_crds(self, *files: Path, kinds: Iterable[str] | None = None) -> None:
        """Apply the CRDs in these files, or only those for `kinds`, and wait until they serve."""
        wanted = None if kinds is None else set(kinds)
        crds = [
            document
            for file in files
            for document in documents(file.read_bytes())
            if document["kind"] == "CustomResourceDefinition"
            and (wanted is None or document["spec"]["names"]["kind"] in wanted)
        ]
        for crd in crds:
            self.apply(crd)
        self.wait_for_crds(crds)

    def wait_for_crds(self, crds: Iterable[Manifest] | None = None) -> None:
        """Wait until these CRDs, or else all that the server has, serve their kinds."""
        for crd in self.request("GET", CRDS).json()["items"] if crds is None else crds:
            wait_for(crd["metadata"]["name"], partial(self.serves, crd["spec"]))

    def serves(self, crd: Manifest) -> bool:
        """Whether requests reach the kind of the CRD that has this spec."""
        version = next(each["name"] for each in crd["versions"] if each["served"])
        api_version = f"{crd['group']}/{version}"
        self._discover(api_version)
        if (api_version, crd["names"]["kind"]) not in self._resources:
            return False
        return self.request("GET", self.path(api_version, crd["names"]["kind"]), limit="1").ok

    def _resource(self, api_version: str, kind: str) -> tuple[str, bool]:
        if (api_version, kind) not in self._resources:
            self._discover(api_version)
        if (api_version, kind) not in self._resources:
            raise LookupError(f"the server has no {kind} in {api_version}")
        return self._resources[api_version, kind]

    def _discover(self, api_version: str) -> None:
        response = self.request("GET", _prefix(api_version))
        for found in response.body["resources"] if response.ok else []:
            if "/" not in found["name"]:
                self._resources[api_version, found["kind"]] = (found["name"], found["namespaced"])

    def _send(
        self, method: str, target: str, data: bytes | None, headers: dict[str, str]
    ) -> Response:
        if getattr(self._local, "connection", None) is None:
            context = ssl.create_default_context(cafile=self.ca_file)
            address = urlsplit(self.url).netloc
            self._local.connection = http.client.HTTPSConnection(
                address, context=context, timeout=120
            )
        self._local.connection.request(method, target, data, headers)
        response = self._local.connection.getresponse()
        text = response.read().decode()
        is_json = response.getheader("Content-Type", "").startswith("application/json")
        return Response(response.status, json.loads(text) if is_json else text)

    def _disconnect(self) -> None:
        if connection := getattr(self._local, "connection", None):
            connection.close()
        self._local.connection = None


def _prefix(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
