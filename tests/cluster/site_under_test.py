"""A cluster with the binary pointed at it, and the inventories that several tests start from."""

import json
from dataclasses import dataclass

from support.apiserver import ApiServer
from support.cli import Calicogen
from support.machine import ROOT

V3 = "projectcalico.org/v3"
STORAGE = "crd.projectcalico.org/v1"
OPERATOR = "operator.tigera.io/v1"
EXAMPLE = ROOT / "examples" / "dual-stack-bgp.yml"
WATCHED = [
    ("v1", ["Namespace", "Secret", "ConfigMap", "ServiceAccount"]),
    ("apps/v1", ["Deployment", "DaemonSet"]),
    ("rbac.authorization.k8s.io/v1", ["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"]),
    ("apiextensions.k8s.io/v1", ["CustomResourceDefinition"]),
    (OPERATOR, ["Installation", "APIServer"]),
    *(
        (group, ["IPPool", "NetworkPolicy", "GlobalNetworkSet", "BGPPeer", "BGPConfiguration"])
        for group in (V3, STORAGE)
    ),
]


@dataclass
class Site:
    calicogen: Calicogen
    server: ApiServer
    source: str
    kubeconfig: object = None

    def run(self, command, inventory=None, *flags, **options):
        """Run a command with an inventory, which is a dict or a file."""
        __tracebackhide__ = True
        return self.calicogen(
            *self.arguments(command, inventory, *flags),
            stdin=json.dumps(inventory) if isinstance(inventory, dict) else "",
            **options,
        )

    def arguments(self, command, inventory, *flags):
        inputs = [] if inventory is None else ["-" if isinstance(inventory, dict) else inventory]
        source = (
            ["--source", self.source] if command == "install" and "--source" not in flags else []
        )
        kubeconfig = self.kubeconfig or self.server.kubeconfig
        return [command, *inputs, "--kubeconfig", kubeconfig, *source, *flags]

    def changes(self, command, inventory, *flags, **options):
        """What a command changed or would change, as {resource: action or fields}."""
        __tracebackhide__ = True
        result = json.loads(self.run(command, inventory, "-o", "json", *flags, **options).stdout)
        return {each["resource"]: each["fields"] or each["action"] for each in result["objects"]}

    def versions(self):
        """The resourceVersion of everything that a run might write."""
        found = {}
        for api_version, kinds in WATCHED:
            for kind in kinds:
                try:
                    items = self.server.items(api_version, kind)
                except LookupError:
                    break
                for metadata in (item["metadata"] for item in items):
                    place = (kind, metadata.get("namespace"), metadata["name"])
                    found[place] = metadata["resourceVersion"]
        # The API server keeps these up to date by itself.
        return {place: version for place, version in found.items() if "apiserver-" not in place[2]}

    def assert_quiet(self, command, inventory, *flags):
        """Another run reports nothing, and writes nothing."""
        before = self.versions()
        assert self.changes(command, inventory, *flags) == {}
        assert self.versions() == before

    def assert_refused(self, command, inventory, code, *flags):
        """A run stops with this diagnostic and writes nothing. Returns what it said."""
        before = self.versions()
        said = self.run(command, inventory, *flags, status=1).stderr
        assert f"[{code}]" in said, said
        assert self.versions() == before
        return said


def installation(version, **network):
    pool = {"cidr": "172.16.0.0/16", "encapsulation": "VXLANCrossSubnet", **network.pop("pool", {})}
    return {"version": version, "installation": {"calico_network": {"ip_pools": [pool], **network}}}


def allow(port):
    return {"selector": "app == 'web'", "ingress": [{"action": "Allow", "ports": [port]}]}


def container(workload):
    return workload["spec"]["template"]["spec"]["containers"][0]


def variables(workload):
    return {each["name"]: each.get("value") for each in container(workload)["env"]}
