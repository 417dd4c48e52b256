"""Installs that someone else made: Calico's published manifests, edited as people and installers edit them."""

import copy
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from cluster.site_under_test import STORAGE, Site
from support.standin import published

CRD = "CustomResourceDefinition"
NODE = "DaemonSet/kube-system/calico-node"
CONFIG = "ConfigMap/kube-system/calico-config"
CONTROLLERS = "Deployment/kube-system/calico-kube-controllers"
TYPHA = "Deployment/kube-system/calico-typha"
OPERATOR_DEPLOYMENT = "Deployment/tigera-operator/tigera-operator"


def title(manifest):
    metadata = manifest["metadata"]
    return "/".join(filter(None, [manifest["kind"], metadata.get("namespace"), metadata["name"]]))


def pod(workload):
    return workload["spec"]["template"]["spec"]


def containers(workload):
    return {
        each["name"]: each
        for each in [*pod(workload).get("initContainers", []), *pod(workload)["containers"]]
    }


def named(items, name):
    (found,) = [each for each in items if each["name"] == name]
    return found


def set_variables(container, **values):
    """A text is a variable's value, a dict its `valueFrom`, and None removes it."""
    container["env"] = [each for each in container["env"] if each["name"] not in values]
    for name, value in values.items():
        if value is not None:
            key = "valueFrom" if isinstance(value, dict) else "value"
            container["env"].append({"name": name, key: value})


def replace_in_images(objects, old, new):
    for each in objects.values():
        if each["kind"] in ("DaemonSet", "Deployment"):
            for container in containers(each).values():
                container["image"] = container["image"].replace(old, new)


@dataclass
class Installs:
    """A cluster whose CRDs stay, while each test puts its own Calico on it."""

    site: Site
    upstream: Path
    folder: Path
    _made: dict = field(default_factory=dict)

    def file(self, version, name):
        layout = self.upstream / "layouts" / f"v{version}" / name
        release = version.rpartition(".")[0]
        return layout if layout.exists() else self.upstream / f"calico-{release}" / name

    def published(self, version, name):
        """A manifest's objects by title, without its CRDs."""
        parsed = published(self.file(version, name))
        objects = {title(each): copy.deepcopy(each) for each in parsed if each["kind"] != CRD}
        self._made |= objects
        return objects

    def source(self, version, name):
        """Flags that install a manifest without its CRDs, each of which costs the server a second."""
        flags = ["--source", self.folder]
        contents = {name: self.published(version, name).values(), "operator-crds.yaml": []}
        for file, objects in contents.items():
            text = "".join(f"---\n{json.dumps(each)}\n" for each in objects)
            (self.folder / file).write_text(text)
            flags += ["--sha256", f"{file}={hashlib.sha256(text.encode()).hexdigest()}"]
        return flags

    def create(self, objects, manager="kubectl-create"):
        server = self.site.server
        for each in objects.values():
            self._made[title(each)] = each
            if each["kind"] == "Namespace":
                server.apply(each, manager)
                continue
            collection = server.path_of(each).rpartition("/")[0]
            server.request("POST", collection, each, fieldManager=manager).json()

    def add_pool(self, name="default-ipv4-ippool", **spec):
        """A pool as calico-node makes it on its first start."""
        spec = {
            "cidr": "192.168.0.0/16",
            "ipipMode": "Always",
            "vxlanMode": "Never",
            "natOutgoing": True,
            "blockSize": 26,
            "nodeSelector": "all()",
            "allowedUses": ["Workload", "Tunnel"],
            **spec,
        }
        self.add_stored("IPPool", name, spec)

    def add_stored(self, kind, name, spec):
        stored = {"apiVersion": STORAGE, "kind": kind, "metadata": {"name": name}, "spec": spec}
        self.create({title(stored): stored}, "calico-node")

    def live(self, name):
        return self.site.server.request("GET", self.site.server.path_of(self._made[name])).json()

    def origin(self):
        """The layout and installer that `status` names."""
        status = json.loads(self.site.run("status", None, "-o", "json", status=None).stdout)
        return status["layout"], status["installer"]

    def clear(self):
        server = self.site.server
        for each in self._made.values():
            if each["kind"] != "Namespace" and self.site.serves((each["apiVersion"], each["kind"])):
                server.delete(each)
        self._made.clear()
        for kind in ("IPPool", "BGPPeer", "NetworkPolicy"):
            for each in server.items(STORAGE, kind):
                server.delete(each)


def microk8s(objects):
    for volume in pod(objects[NODE])["volumes"]:
        if volume["name"] in ("var-run-calico", "var-lib-calico", "cni-bin-dir", "cni-net-dir"):
            volume["hostPath"]["path"] = "/var/snap/microk8s/current" + volume["hostPath"]["path"]
    objects[CONFIG]["data"]["calico_backend"] = "vxlan"


def kubespray(objects):
    """It names itself in the cluster type, writes the MTU into the CNI configuration, and detects by host address."""
    data, each = objects[CONFIG]["data"], containers(objects[NODE])
    del data["veth_mtu"]
    data["cluster_type"] = "kubespray,bgp"
    data["cni_network_config"] = data["cni_network_config"].replace("__CNI_MTU__", "1480")
    set_variables(each["install-cni"], CNI_MTU=None)
    set_variables(
        each["calico-node"],
        CLUSTER_TYPE={"configMapKeyRef": {"name": "calico-config", "key": "cluster_type"}},
        FELIX_DEFAULTENDPOINTTOHOSTACTION="RETURN",
        FELIX_IPINIPMTU=None,
        FELIX_VXLANMTU=None,
        FELIX_WIREGUARDMTU=None,
        NODEIP={"fieldRef": {"fieldPath": "status.hostIP"}},
        IP_AUTODETECTION_METHOD="can-reach=$(NODEIP)",
    )
    replace_in_images(objects, "docker.io/", "quay.io/")


def k0s(objects):
    objects[NODE]["metadata"]["labels"]["k0s.k0sproject.io/stack"] = "calico"
    replace_in_images(objects, "docker.io/calico/", "quay.io/k0sproject/calico-")


def gke(objects):
    objects[NODE]["metadata"]["labels"]["addonmanager.kubernetes.io/mode"] = "Reconcile"
    replace_in_images(objects, "docker.io/", "gke.gcr.io/")
    del objects[CONTROLLERS]


def rke2_canal(objects):
    metadata = objects["DaemonSet/kube-system/canal"]["metadata"]
    metadata |= {"name": "rke2-canal", "annotations": {"meta.helm.sh/release-name": "rke2-canal"}}


def in_another_namespace(objects):
    for name in (NODE, CONFIG, CONTROLLERS):
        objects[name]["metadata"]["namespace"] = "default"


def with_its_own_cni_file(objects):
    set_variables(containers(objects[NODE])["install-cni"], CNI_NETWORK_CONFIG=None)


def as_published(_objects):
    pass
