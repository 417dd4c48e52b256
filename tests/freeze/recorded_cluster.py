"""A cluster whose objects can be recorded, and put back with their owners."""

import json
import re
from functools import partial

from support.cases import documents
from support.machine import wait_for
from support.standin import without_descriptions

V3, STORAGE = "projectcalico.org/v3", "crd.projectcalico.org/v1"
# For each API: Calico's version, and the manifest that has its CRDs.
CALICO = {
    V3: ("v3.33.0", "calico-3.33/v3_projectcalico_org.yaml"),
    STORAGE: ("v3.31.7", "calico-3.31/calico.yaml"),
}
OTHER_KINDS = [("v1", "Secret"), ("v1", "ConfigMap"), ("rbac.authorization.k8s.io/v1", "Role")]
INDEX_LABEL = "calicogen/index-of"
CONTENT = ("spec", "data", "rules")
SERVERS_OWN = ("resourceVersion", "uid", "creationTimestamp", "generation")


def timeless(text):
    """JSON with one fixed time for all, so that a recording comes out the same again."""
    return re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z", "2000-01-01T00:00:00Z", text)


def without_servers_own(manifest):
    metadata = {k: v for k, v in manifest["metadata"].items() if k not in SERVERS_OWN}
    return manifest | {"metadata": metadata}


def repeatable(manifest):
    """The object with nothing that differs from one run to the next."""
    manifest = json.loads(timeless(json.dumps(without_servers_own(manifest))))
    # This is the server's order, where the times are equal.
    owners = manifest["metadata"].get("managedFields", [])
    owners.sort(key=lambda owner: (owner["operation"], owner["manager"]))
    return manifest


def owners_of(manifest):
    return json.loads(timeless(json.dumps(manifest["metadata"].get("managedFields"))))


def is_index(manifest):
    return INDEX_LABEL in manifest["metadata"].get("labels", {})


def contents(objects):
    """What the objects say, by kind and name. A Node says it in its metadata."""

    def content(each):
        if each["kind"] == "Node":
            return {part: each["metadata"].get(part, {}) for part in ("labels", "annotations")}
        return {part: each[part] for part in CONTENT if part in each}

    wanted = (each for each in objects if not is_index(each) and each["kind"] != "Namespace")
    return {(each["kind"], each["metadata"]["name"]): content(each) for each in wanted}


class Cluster:
    """A kube-apiserver with Calico's CRDs of one API."""

    def __init__(self, server, api, upstream):
        self.server = server
        version, manifest = CALICO[api]
        crds = [
            each
            for each in documents((upstream / manifest).read_bytes())
            if each["kind"] == "CustomResourceDefinition"
            and each["spec"]["group"] == api.partition("/")[0]
        ]
        for crd in crds:
            server.apply(without_descriptions(crd))
        for crd in crds:
            wait_for(crd["metadata"]["name"], partial(server.serves, crd["spec"]))
        information = {"apiVersion": api, "kind": "ClusterInformation"}
        information |= {"metadata": {"name": "default"}, "spec": {"calicoVersion": version}}
        server.apply(information, "calico-node")
        kinds = {crd["spec"]["names"]["kind"] for crd in crds} - {"ClusterInformation"}
        self.kinds = [(api, kind) for kind in sorted(kinds)] + [("v1", "Node")]

    def objects(self):
        """Calico's objects, the nodes, the others in the namespace `shop`, and the indexes."""

        def items(api, kind, namespace):
            listed = self.server.items(api, kind, namespace)
            return [item | {"apiVersion": api, "kind": kind} for item in listed]

        places = [(*kind, "") for kind in self.kinds] + [(*kind, "shop") for kind in OTHER_KINDS]
        indexes = filter(is_index, items("v1", "ConfigMap", "kube-system"))
        return [*(item for place in places for item in items(*place)), *indexes]

    def contents(self):
        return contents(self.objects())

    def recording(self):
        """What `load` takes to bring the cluster back to how it is now."""
        return list(map(repeatable, [self.server.get("v1", "Namespace", "shop"), *self.objects()]))

    def identity(self):
        """What tells this cluster from another."""
        return self.server.get("v1", "Namespace", "kube-system")["metadata"]["uid"]

    def clear(self):
        """Leave only the node and the namespace `shop`, the same whatever ran before."""
        self.load([{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}])

    def load(self, objects):
        """Replace all objects with these. A namespace stays, since nothing here finalizes one."""
        for each in self.objects():
            assert self.server.delete(each).ok
        objects = map(without_servers_own, objects)
        for each in sorted(objects, key=lambda each: each["kind"] != "Namespace"):
            if each["kind"] != "Namespace" or not self.server.get("v1", "Namespace", "shop"):
                self.server.create(each).json()
            # Whoever creates an object owns its fields, so the owners are put back afterwards.
            owners = each["metadata"].get("managedFields")
            live = self.server.patch(each, {"metadata": {"managedFields": owners or [{}]}})
            # The server ignores a patch that changes only their times.
            assert owners_of(live) == owners_of(each)
        if not self.server.get("v1", "Node", "n1"):
            self.server.add_node("n1")
