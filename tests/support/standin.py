"""A stand-in for the Tigera operator, for the releases whose real one CI cannot build.

It creates the CRDs, writes defaults into the Installation, makes pools and reports status, under
the operator's field manager. tests/cluster/test_recordings.py holds it to what real ones did.

    with StandIn(server, upstream).running() as operator:
        calicogen("install", ...)
        operator.settle()
"""

import copy
import ipaddress
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from support.apiserver import CRDS, ApiServer, Manifest
from support.cases import documents
from support.kubelet import report_pods
from support.machine import wait_for
from support.releases import VERSIONS

MANAGER = "operator"
OPERATOR_API = "operator.tigera.io/v1"
NATIVE_API = "projectcalico.org/v3"
OWNED = {"app.kubernetes.io/managed-by": "tigera-operator"}
RELEASE_OF_TAG = {
    "v1.36.5": "3.29",
    "v1.38.13": "3.30",
    "v1.40.15": "3.31",
    "v1.42.3": "3.32",
    "v1.44.0": "3.33",
    "master": "3.33",
}
# Nothing in the tests uses these kinds, and their CRDs cost the server seconds.
UNUSED_KINDS = {"GatewayAPI", "Istio", "ManagementClusterConnection", "CalicoNodeStatus"}
CORE_DEFAULTS = {
    "variant": "Calico",
    "cni": {"type": "Calico", "ipam": {"type": "Calico"}},
    "calicoNetwork": {
        "bgp": "Enabled",
        "hostPorts": "Enabled",
        "linuxDataplane": "Iptables",
        "multiInterfaceMode": "None",
        "windowsDataplane": "Disabled",
    },
    "controlPlaneReplicas": 2,
    "flexVolumePath": "/usr/libexec/kubernetes/kubelet-plugins/volume/exec/",
    "kubeletVolumePluginPath": "/var/lib/kubelet",
    "nodeUpdateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": 1}},
}
MODES = {
    "IPIP": {"ipipMode": "Always", "vxlanMode": "Never"},
    "IPIPCrossSubnet": {"ipipMode": "CrossSubnet", "vxlanMode": "Never"},
    "VXLAN": {"ipipMode": "Never", "vxlanMode": "Always"},
    "VXLANCrossSubnet": {"ipipMode": "Never", "vxlanMode": "CrossSubnet"},
    "None": {},
}


@cache
def published(file: Path) -> list[Manifest]:
    """The objects in one of Calico's manifests."""
    return documents(file.read_bytes())


def without_descriptions(schema: Any) -> Any:
    """A CRD without its prose, which is most of its size and none of its behaviour."""
    if isinstance(schema, list):
        return [without_descriptions(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: without_descriptions(value)
        for key, value in schema.items()
        if not (key == "description" and isinstance(value, str))
    }


def fill(target: Manifest, defaults: Manifest) -> None:
    """Add the defaults that `target` lacks, at every depth."""
    for key, value in defaults.items():
        if isinstance(value, dict):
            fill(target.setdefault(key, {}), value)
        else:
            target.setdefault(key, value)


def with_defaults(written: Manifest, release: str) -> Manifest:
    """An Installation's spec as the operator writes it back."""
    spec = copy.deepcopy(written)
    fill(spec, CORE_DEFAULTS)
    if spec.get("registry") and release <= "3.30":
        spec["registry"] = spec["registry"].rstrip("/") + "/"
    network = spec["calicoNetwork"]
    for pool in network.setdefault("ipPools", [{"cidr": "192.168.0.0/16"}]):
        family = ipaddress.ip_network(pool["cidr"]).version
        defaults = {
            "name": f"default-ipv{family}-ippool",
            "encapsulation": "IPIP" if family == 4 else "None",
            "natOutgoing": "Enabled" if family == 4 else "Disabled",
            "blockSize": 26 if family == 4 else 122,
            "nodeSelector": "all()",
            "allowedUses": ["Workload", "Tunnel"],
            "disableNewAllocations": False,
            **({"assignmentMode": "Automatic"} if release >= "3.30" else {}),
        }
        fill(pool, defaults)
        network.setdefault(f"nodeAddressAutodetectionV{family}", {"firstFound": True})
    return spec


def pool_of(item: Manifest, api_version: str) -> Manifest:
    """The IPPool for a complete item of the Installation's `ipPools`."""
    spec = {key: item[key] for key in ("cidr", "blockSize", "nodeSelector", "allowedUses")}
    spec |= MODES[item["encapsulation"]]
    if item["natOutgoing"] == "Enabled":
        spec["natOutgoing"] = True
    metadata = {"name": item["name"], "labels": OWNED}
    return {"apiVersion": api_version, "kind": "IPPool", "metadata": metadata, "spec": spec}


def conditions(generation: int, refusal: tuple[str, str] | None = None) -> list[Manifest]:
    """What a TigeraStatus says of this generation: that all is well, or a (reason, message)."""
    reason, message = refusal or ("AllObjectsAvailable", "All objects available")
    states = (
        {"Degraded": True}
        if refusal
        else {"Available": True, "Progressing": False, "Degraded": False}
    )
    said = {"reason": reason, "message": message, "observedGeneration": generation}
    return [{"type": name, "status": str(holds), **said} for name, holds in states.items()]


class StandIn:
    """The operator of one cluster. It follows the image of the operator's Deployment.

    Give `release` for a cluster that has no such Deployment. Set `degraded` to a (reason, message)
    pair to have it refuse the Installation.
    """

    def __init__(self, server: ApiServer, upstream: Path, release: str | None = None) -> None:
        self.server = server
        self.upstream = upstream
        self.degraded: tuple[str, str] | None = None
        self._release = release
        self._crds_of: str | None = None
        self._pool_api = ""
        self._lock = threading.Lock()

    @contextmanager
    def running(self) -> Iterator["StandIn"]:
        """Reconcile in the background, as the operator's pod would."""
        stop = threading.Event()

        def loop() -> None:
            while not stop.wait(0.25):
                self._try_to_reconcile()

        thread = threading.Thread(target=loop, daemon=True)
        thread.start()
        try:
            yield self
        finally:
            stop.set()
            thread.join()

    @contextmanager
    def refusing(self, message: str) -> Iterator[None]:
        """Report the Installation as invalid for as long as the block runs."""
        self.degraded = ("InvalidConfigurationError", message)
        try:
            self.settle()
            yield
        finally:
            self.degraded = None
            self.settle()

    def settle(self) -> None:
        """Return once the operator has nothing left to write."""
        wait_for("the stand-in operator", self._try_to_reconcile, seconds=300)

    def _try_to_reconcile(self) -> bool:
        with self._lock:
            try:
                self._reconcile()
            except (AssertionError, LookupError, OSError) as error:
                # Like the real one, it meets conflicts and restarts, and tries again.
                print(f"stand-in operator: {error}")
                return False
        return True

    def _reconcile(self) -> None:
        release = self._release or self._deployed_release()
        if release is None:
            return
        if self._crds_of != release:
            self._install_crds(release)
            self._crds_of = release
        installation = self.server.get(OPERATOR_API, "Installation", "default")
        if installation is None:
            return
        spec = with_defaults(installation.get("spec", {}), release)
        if spec != installation.get("spec"):
            unmoved = {"resourceVersion": installation["metadata"]["resourceVersion"]}
            patch = {"metadata": unmoved, "spec": spec}
            installation = self.server.patch(installation, patch, MANAGER)
        self._make_pools(spec["calicoNetwork"]["ipPools"])
        if self.server.get("v1", "Namespace", "calico-system") is None:
            self.server.add_namespaces("calico-system")
        self._report(installation, release)

    def _deployed_release(self) -> str | None:
        deployment = self.server.get("apps/v1", "Deployment", "tigera-operator", "tigera-operator")
        if deployment is None:
            return None
        report_as_running(self.server, deployment)
        image = deployment["spec"]["template"]["spec"]["containers"][0]["image"]
        return RELEASE_OF_TAG[image.rsplit(":", 1)[1]]

    def _has_crd(self, name: str) -> bool:
        return self.server.request("GET", f"{CRDS}/{name}").ok

    def _install_crds(self, release: str) -> None:
        """From 3.33 a cluster with no Calico CRDs gets the native ones."""
        native = release >= "3.33" and not self._has_crd("ippools.crd.projectcalico.org")
        native = native or self._has_crd("ippools.projectcalico.org")
        name = "v3_projectcalico_org.yaml" if native else "operator-crds.yaml"
        crds = [
            crd
            for crd in published(self.upstream / f"calico-{release}" / name)
            if crd["kind"] == "CustomResourceDefinition"
            and crd["spec"]["names"]["kind"] not in UNUSED_KINDS
            and not crd["spec"]["group"].endswith("k8s.io")
        ]
        # Upgrading to 3.33 leaves the CRDs to the operator; before that the installer brings them.
        upgrading = self._crds_of is not None and release >= "3.33"
        for crd in crds:
            if upgrading or not self._has_crd(crd["metadata"]["name"]):
                self.server.apply(without_descriptions(crd), MANAGER)
        self.server.wait_for_crds(crds)
        self._pool_api = NATIVE_API if native else "crd.projectcalico.org/v1"

    def _make_pools(self, items: list[Manifest]) -> None:
        """After the first pools it needs the v3 API, and it never changes a range or a block size."""
        live = {pool["spec"]["cidr"]: pool for pool in self.server.items(self._pool_api, "IPPool")}
        if live and self._pool_api != NATIVE_API and "apiserver" not in self._companions():
            return
        for pool in (pool_of(item, self._pool_api) for item in items):
            found = live.pop(pool["spec"]["cidr"], None)
            if found and found["spec"]["blockSize"] != pool["spec"]["blockSize"]:
                return
            if not found or not pool["spec"].items() <= found["spec"].items():
                self.server.apply(pool, MANAGER)
        for pool in live.values():
            if OWNED.items() <= pool["metadata"].get("labels", {}).items():
                self.server.delete(pool)

    def _report(self, installation: Manifest, release: str) -> None:
        resources = {"calico": installation, "ippools": installation, **self._companions()}
        for name, resource in resources.items():
            refusal = self.degraded if name == "calico" else None
            found = self.server.get(OPERATOR_API, "TigeraStatus", name)
            status = {
                "apiVersion": OPERATOR_API,
                "kind": "TigeraStatus",
                "metadata": {"name": name},
            }
            found = found or self.server.apply({**status, "spec": {}}, MANAGER)
            reported = conditions(resource["metadata"]["generation"], refusal)
            stamped = [{**each, "lastTransitionTime": "2026-01-01T00:00:00Z"} for each in reported]
            self._set_status(found, {"conditions": stamped})
        self._set_status(installation, {"calicoVersion": f"v{VERSIONS[release]}"})

    def _companions(self) -> dict[str, Manifest]:
        """The resources that ask for a further component, by the name of its TigeraStatus."""
        names = ("apiserver", "goldmane", "whisker")
        lists = {
            name: self.server.request("GET", f"/apis/{OPERATOR_API}/{name}s") for name in names
        }
        return {
            name: found.body["items"][0]
            for name, found in lists.items()
            if found.ok and found.body["items"]
        }

    def _set_status(self, live: Manifest, status: Manifest) -> None:
        if not status.items() <= live.get("status", {}).items():
            identity = {key: live[key] for key in ("apiVersion", "kind")}
            metadata = {"name": live["metadata"]["name"]}
            self.server.apply(
                {**identity, "metadata": metadata, "status": status}, MANAGER, "status"
            )


def start_node_pods(server: ApiServer) -> None:
    """Report the plain manifest's workloads as running on one node, as their controllers would."""
    for kind, name in [("DaemonSet", "calico-node"), ("Deployment", "calico-kube-controllers")]:
        report_as_running(server, server.get("apps/v1", kind, name, "kube-system"))


def report_as_running(server: ApiServer, workload: Manifest) -> None:
    """Report that a Deployment or a DaemonSet has one pod, which is available."""
    report_pods(server, workload, desired=1, available=1)
