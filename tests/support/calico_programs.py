"""Calico's real IPAM plugin, tunnel allocator and controllers, run against a bare API server."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support.apiserver import ApiServer
from support.isolation import need_isolation
from support.machine import run
from support.pod import Pod, private_mounts

# What the plugin says when there is no address for a node.
RUN_OUT = ("failed to request", "block limit")
# For a KubeControllersConfiguration: the migrator holds all controllers up until calico-node runs.
WITHOUT_MIGRATOR = {"migration": {"policyNameMigrator": "Disabled"}}


class CalicoPrograms:
    """The parts of the binary `calico` that write IPAM blocks and host endpoints."""

    def __init__(self, server: ApiServer, calico: Path) -> None:
        need_isolation()
        self.server = server
        self.calico = calico
        self._datastore = {"DATASTORE_TYPE": "kubernetes", "KUBECONFIG": str(server.kubeconfig)}
        self._env = {**dict.fromkeys(os.environ.keys() - {"PATH"}), "HOME": server.folder}
        # The binary is the plugin when it has the plugin's name.
        self._plugin = server.folder / "calico-ipam"
        if not self._plugin.exists():
            self._plugin.symlink_to(calico)

    def add_pod(self, namespace: str, name: str, node: str, *, ipv6: bool = False) -> list[str]:
        """The addresses that the plugin gives a pod's sandbox. There are none if it has run out."""
        done = self._call_plugin("ADD", namespace, name, node, ipv6=ipv6)
        answer = json.loads(done.stdout)
        if done.returncode:
            assert any(words in answer["msg"] for words in RUN_OUT), answer
            return []
        return [each["address"].partition("/")[0] for each in answer["ips"]]

    def delete_pod(self, namespace: str, name: str, node: str) -> None:
        """Release the addresses of a pod's sandbox."""
        self._call_plugin("DEL", namespace, name, node, ipv6=False).check_returncode()

    def allocate_tunnel_addresses(self, node: str) -> None:
        """Do as calico-node does when it starts."""
        command = [self.calico, "component", "node", "allocate-tunnel-addrs", "--run-once"]
        run(*private_mounts(), *command, env={**self._env, **self._datastore, "NODENAME": node})

    @contextmanager
    def controllers(self, name: str, **variables: str) -> Iterator[None]:
        """Run one controller of calico-kube-controllers."""
        account = {"name": "calico-kube-controllers", "namespace": "kube-system"}
        self.server.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account})
        pod = Pod(self.server, account["namespace"], account["name"])
        command = [self.calico, "component", "kube-controllers", "--status-file=status.json"]
        pod.start(command, {**self._datastore, "ENABLED_CONTROLLERS": name, **variables})
        try:
            yield
        finally:
            pod.stop()

    def _call_plugin(
        self, command: str, namespace: str, name: str, node: str, *, ipv6: bool
    ) -> subprocess.CompletedProcess[str]:
        network = {
            "cniVersion": "1.0.0",
            "name": "k8s-pod-network",
            "type": "calico",
            "nodename": node,
            "datastore_type": "kubernetes",
            "kubernetes": {"kubeconfig": str(self.server.kubeconfig)},
            "ipam": {"type": "calico-ipam", "assign_ipv6": json.dumps(ipv6)},
        }
        env = {
            **self._env,
            "CNI_COMMAND": command,
            "CNI_CONTAINERID": name,
            "CNI_NETNS": "/run/netns/unused",
            "CNI_IFNAME": "eth0",
            "CNI_PATH": self.server.folder,
            "CNI_ARGS": f"IgnoreUnknown=1;K8S_POD_NAMESPACE={namespace};K8S_POD_NAME={name}",
        }
        return run(*private_mounts(), self._plugin, env=env, stdin=json.dumps(network), status=None)
