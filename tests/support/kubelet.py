"""The part of the kubelet and the workload controllers, on a cluster that has neither.

It runs the real operator, and in the lab Calico's API server and webhooks, as their Deployments
say. The API server of Calico 3.29 has a stand-in. Every other Deployment and DaemonSet is only
reported as running, on the nodes that it selects.
"""

import base64
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.apiserver import ApiServer, Manifest
from support.isolation import free_port, is_listening
from support.machine import TOOLS, wait_for
from support.pod import Pod, endpoints
from support.programs import given_calico, operators

# The Deployments that serve requests: their Service, their component and its flag for the port.
SERVERS = {
    "calico-apiserver": ("calico-api", "apiserver", "--secure-port"),
    "calico-webhooks": ("calico-webhooks", "webhooks", "--port"),
}
OPERATOR = "tigera-operator"


@dataclass
class _Running:
    template: Manifest
    pod: Pod
    port: int
    endpoints: Manifest | None = None


class Kubelet:
    """Keeps the workloads of one cluster running, from `start` to `stop`."""

    def __init__(self, server: ApiServer) -> None:
        self.server = server
        self._held: set[str] = set()
        self._running: dict[str, _Running] = {}
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._loop, daemon=True)

    def start(self) -> None:
        """Work in the background."""
        self._thread.start()

    def stop(self) -> None:
        """Stop working, and end every program."""
        self._stopping.set()
        self._thread.join()
        for running in self._running.values():
            running.pod.stop()

    @contextmanager
    def holding(self, *names: str) -> Iterator[None]:
        """The workloads of these names have no running pod for as long as the block lasts."""
        self._held.update(names)
        wait_for(f"{names} to stop", self._try_to_sync)
        try:
            yield
        finally:
            # A round that is under way has read the workloads before the block changed them.
            with self._lock:
                self._held.difference_update(names)

    def _loop(self) -> None:
        while not self._stopping.wait(0.5):
            self._try_to_sync()

    def _try_to_sync(self) -> bool:
        with self._lock:
            try:
                nodes = self.server.items("v1", "Node")
                for kind in ("Deployment", "DaemonSet"):
                    for workload in self.server.items("apps/v1", kind):
                        self._sync({**workload, "apiVersion": "apps/v1", "kind": kind}, nodes)
            except (AssertionError, OSError) as error:
                # What a pod needs may be missing yet, or a workload may have gone meanwhile.
                print(f"kubelet: {error}")
                return False
        return True

    def _sync(self, workload: Manifest, nodes: list[Manifest]) -> None:
        name = workload["metadata"]["name"]
        selector = workload["spec"]["template"]["spec"].get("nodeSelector", {}).items()
        selected = sum(selector <= node["metadata"].get("labels", {}).items() for node in nodes)
        desired = workload["spec"].get("replicas", selected)
        is_up = bool(selected and desired) and name not in self._held
        if name == OPERATOR or name in SERVERS:
            is_up = self._sync_program(workload, is_up)
        report_pods(self.server, workload, desired, desired if is_up else 0)

    def _sync_program(self, workload: Manifest, should_run: bool) -> bool:
        """Start, restart or stop a Deployment's program. Returns whether it is ready."""
        name, namespace = workload["metadata"]["name"], workload["metadata"]["namespace"]
        template = workload["spec"]["template"]
        running = self._running.get(name)
        if running and not (should_run and running.template == template and running.pod.is_running):
            running.pod.stop()
            if running.endpoints:
                self.server.delete(running.endpoints)
            del self._running[name]
            return False
        if running is None:
            if should_run and (program := _program(name, template["spec"])):
                self._running[name] = self._start(workload, program)
            return False
        if name in SERVERS and not running.endpoints and is_listening(running.port):
            service = self.server.get("v1", "Service", SERVERS[name][0], namespace)
            running.endpoints = service and self.server.apply(endpoints(service, running.port))
        return name == OPERATOR or bool(running.endpoints)

    def _start(self, workload: Manifest, program: Path) -> _Running:
        name, namespace = workload["metadata"]["name"], workload["metadata"]["namespace"]
        template = workload["spec"]["template"]
        container = template["spec"]["containers"][0]
        pod, port = Pod(self.server, namespace, template["spec"]["serviceAccountName"]), free_port()
        env = {each["name"]: each["value"] for each in container.get("env", []) if "value" in each}
        arguments = container.get("args", [])
        if name == OPERATOR:
            command = [program, *arguments, "-enable-leader-election=false"]
        else:
            _, component, port_flag = SERVERS[name]
            for mount in self._write_secrets(pod, namespace, template["spec"]):
                arguments = [
                    word.replace(f"={mount}", f"={pod.folder}{mount}") for word in arguments
                ]
            command = [program, "component", component, *arguments, f"{port_flag}={port}"]
        pod.start(command, env)
        return _Running(template, pod, port)

    def _write_secrets(self, pod: Pod, namespace: str, spec: Manifest) -> Iterator[str]:
        """Write the container's Secret volumes below the pod's folder, and yield their paths."""
        secrets = {each["name"]: each["secret"] for each in spec["volumes"] if "secret" in each}
        for mount in spec["containers"][0]["volumeMounts"]:
            if volume := secrets.get(mount["name"]):
                secret = self.server.get("v1", "Secret", volume["secretName"], namespace)
                assert secret, f"the Secret {volume['secretName']} does not exist yet"
                folder = pod.folder / mount["mountPath"].lstrip("/")
                folder.mkdir(parents=True)
                for key, value in secret["data"].items():
                    (folder / key).write_bytes(base64.b64decode(value))
                yield mount["mountPath"]


def _program(name: str, spec: Manifest) -> Path | None:
    """The binary in a pod's image. Without one the pod never starts, as when a pull fails."""
    container = spec["containers"][0]
    if name != OPERATOR:
        is_combined = "component" in container.get("command", [])
        return given_calico() if is_combined else TOOLS / "calico_apiserver.py"
    tag = container["image"].rsplit(":", 1)[1]
    return next((operator.path for operator in operators() if operator.tag == tag), None)


def report_pods(server: ApiServer, workload: Manifest, desired: int, available: int) -> None:
    """Write the status of a Deployment or a DaemonSet, as its controller would."""
    if workload["kind"] == "Deployment":
        counts = {
            "replicas": desired,
            "updatedReplicas": desired,
            "readyReplicas": available,
            "availableReplicas": available,
            "unavailableReplicas": desired - available,
        }
    else:
        counts = {
            "desiredNumberScheduled": desired,
            "currentNumberScheduled": desired,
            "updatedNumberScheduled": desired,
            "numberReady": available,
            "numberAvailable": available,
            "numberUnavailable": desired - available,
        }
    counts["observedGeneration"] = workload["metadata"]["generation"]
    if any(workload["status"].get(field, 0) != count for field, count in counts.items()):
        server.patch_status(workload, counts)


def images(server: ApiServer) -> set[str]:
    """Every image that a Deployment or a DaemonSet names."""
    workloads = server.items("apps/v1", "Deployment") + server.items("apps/v1", "DaemonSet")
    pods = [workload["spec"]["template"]["spec"] for workload in workloads]
    return {
        each["image"] for pod in pods for each in pod["containers"] + pod.get("initContainers", [])
    }


def seed(server: ApiServer, pod_subnet: str | None) -> None:
    """Give an empty cluster what kubeadm leaves beside the nodes: its configuration and the DNS Service."""
    declare_ranges(server, pod_subnet)
    # A server is ready a moment before it can give Services their addresses. Its own is the first.
    wait_for("the API server's Service", lambda: server.get("v1", "Service", "kubernetes"))
    metadata = {"name": "kube-dns", "namespace": "kube-system"}
    spec = {"clusterIP": "10.96.0.10", "ports": [{"port": 53, "protocol": "UDP"}]}
    server.apply({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec})


def declare_ranges(server: ApiServer, pod_subnet: str | None) -> None:
    """Write kubeadm-config as `kubeadm init` does, with `--pod-network-cidr` or without."""
    pods = f"  podSubnet: {pod_subnet}\n" if pod_subnet else ""
    text = f"kind: ClusterConfiguration\nnetworking:\n{pods}  serviceSubnet: 10.96.0.0/16\n"
    metadata = {"name": "kubeadm-config", "namespace": "kube-system"}
    data = {"ClusterConfiguration": text}
    server.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})
