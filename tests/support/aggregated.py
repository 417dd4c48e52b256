"""Calico's real API server and calicoctl, on a cluster that has Calico's v1 CRDs and no operator."""

import base64
import os
import subprocess
from pathlib import Path
from typing import Any

from support.apiserver import ApiServer, Manifest
from support.isolation import free_port, is_listening, need_isolation
from support.machine import run, wait_for
from support.pod import Pod, endpoints, private_mounts

NAMESPACE = "calico-apiserver"
ACCOUNT = "calico-apiserver"
API_SERVICE = "v3.projectcalico.org"
SERVICE: Manifest = {
    "apiVersion": "v1",
    "kind": "Service",
    "metadata": {"name": "calico-api", "namespace": NAMESPACE},
    "spec": {"ports": [{"name": "apiserver", "port": 443}]},
}


def self_signed(folder: Path, name: str) -> tuple[Path, Path]:
    """The files of a new key, and of its certificate for a DNS name."""
    key, certificate = folder / f"{name}.key", folder / f"{name}.crt"
    algorithm = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes")
    subject = ("-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{name}")
    run("openssl", "req", "-x509", *algorithm, *subject, "-keyout", key, "-out", certificate)
    return key, certificate


def aggregation_flags(folder: Path) -> list[str]:
    """What kube-apiserver needs to call aggregated servers and webhooks at their endpoints."""
    need_isolation()
    key, certificate = self_signed(folder, "front-proxy")
    return [
        "--enable-aggregator-routing",
        "--enable-admission-plugins=ValidatingAdmissionWebhook",
        f"--proxy-client-key-file={key}",
        f"--proxy-client-cert-file={certificate}",
        f"--requestheader-client-ca-file={certificate}",
        "--requestheader-allowed-names=front-proxy",
        "--requestheader-username-headers=X-Remote-User",
        "--requestheader-group-headers=X-Remote-Group",
        "--requestheader-extra-headers-prefix=X-Remote-Extra-",
    ]


class AggregatedServer:
    """Serves `projectcalico.org/v3` for a kube-apiserver that has `aggregation_flags`."""

    def __init__(self, server: ApiServer, calico: Path) -> None:
        self.server = server
        self._calico = calico
        self._port = free_port()
        self._endpoints = endpoints(SERVICE, self._port)
        server.add_namespaces(NAMESPACE)
        for manifest in (*_rights(), SERVICE):
            server.apply(manifest)
        self.pod = Pod(server, NAMESPACE, ACCOUNT)

    def start(self) -> None:
        """Start the server, register it, and return once it is available."""
        key, certificate = self_signed(self.pod.folder, f"calico-api.{NAMESPACE}.svc")
        flags = [
            f"--secure-port={self._port}",
            f"--tls-private-key-file={key}",
            f"--tls-cert-file={certificate}",
        ]
        env = {"DATASTORE_TYPE": "kubernetes", "LOG_LEVEL": "warn"}
        self.pod.start([self._calico, "component", "apiserver", *flags], env)
        wait_for("Calico's API server", lambda: is_listening(self._port) or not self.pod.is_running)
        assert self.pod.is_running, self.pod.log.read_text()
        self.server.apply(_api_service(certificate))
        self.set_available(True)

    def stop(self) -> None:
        """End the server's process."""
        self.pod.stop()

    def set_available(self, available: bool) -> None:
        """Give the server's Service its endpoint or take it away, and wait for the APIService."""
        if available:
            self.server.apply(self._endpoints)
        else:
            self.server.delete(self._endpoints)

        def has_switched() -> bool:
            found = self.server.get("apiregistration.k8s.io/v1", "APIService", API_SERVICE)
            states = [each["status"] for each in found["status"].get("conditions", [])]
            answers = self.server.request("GET", "/apis/projectcalico.org/v3/ippools").ok
            return states == [str(available)] and answers == available

        wait_for(f"the APIService's availability to be {available}", has_switched)


class Calicoctl:
    """Call it to run calicoctl against a cluster. The options are those of `machine.run`."""

    def __init__(self, server: ApiServer, calico: Path) -> None:
        need_isolation()
        self._command = [*private_mounts(), calico, "ctl"]
        self._env = {
            **dict.fromkeys(os.environ.keys() - {"PATH"}),
            "HOME": server.folder,
            "DATASTORE_TYPE": "kubernetes",
            "KUBECONFIG": server.kubeconfig,
        }

    def __call__(self, *arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
        __tracebackhide__ = True
        command = [*self._command, *arguments, "--allow-version-mismatch"]
        return run(*command, env=self._env, **options)


def _rights() -> list[Manifest]:
    account = {"name": ACCOUNT, "namespace": NAMESPACE}
    rbac = "rbac.authorization.k8s.io"
    binding = {
        "apiVersion": f"{rbac}/v1",
        "kind": "ClusterRoleBinding",
        "metadata": {"name": ACCOUNT},
        "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "ServiceAccount", **account}],
    }
    return [{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account}, binding]


def _api_service(certificate: Path) -> Manifest:
    spec = {
        "group": "projectcalico.org",
        "version": "v3",
        "groupPriorityMinimum": 1500,
        "versionPriority": 200,
        "service": SERVICE["metadata"],
        "caBundle": base64.b64encode(certificate.read_bytes()).decode(),
    }
    return {
        "apiVersion": "apiregistration.k8s.io/v1",
        "kind": "APIService",
        "metadata": {"name": API_SERVICE},
        "spec": spec,
    }
