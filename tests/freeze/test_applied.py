"""A cluster that a release applied files/cluster.yml to carries on under today's binary.

applied/ has the objects as a real kube-apiserver returned them, with their managedFields.
"""

import json
from copy import deepcopy
from functools import partial, reduce

import pytest

from support.cases import documents
from support.machine import wait_for
from support.released import RELEASES
from support.standin import without_descriptions

V3, STORAGE = "projectcalico.org/v3", "crd.projectcalico.org/v1"
# For each API: Calico's version, and the manifest that has its CRDs.
CALICO = {
    V3: ("v3.33.0", "calico-3.33/v3_projectcalico_org.yaml"),
    STORAGE: ("v3.31.7", "calico-3.31/calico.yaml"),
}
# For each recording: the API, and the inventory's name.
RECORDINGS = {
    "native-named": (V3, "site"),
    "native-unnamed": (V3, None),
    "storage-named": (STORAGE, "site"),
    "storage-unnamed": (STORAGE, None),
}
OTHER_KINDS = [("v1", "Secret"), ("v1", "ConfigMap"), ("rbac.authorization.k8s.io/v1", "Role")]
CONTENT = ("spec", "data", "rules")
SERVERS_OWN = ("resourceVersion", "uid", "creationTimestamp", "generation")
# These belong to the cluster when they are named `default`, so they may stay and lose their fields.
SETTINGS = ("FelixConfiguration", "BGPConfiguration")
# 0.1.0 did not prune these kinds, so nothing is promised about them.
NEVER_PRUNED = ("CalicoNodeStatus", "KubeControllersConfiguration")
# Where a field is in the inventory, and where in which object.
DROPPED = [
    (("network_policies", "shop/security.dotted", "order"), "security.dotted", ("spec", "order")),
    (("global_network_policies", "security.block", "namespace_selector"), "security.block", ("spec", "namespaceSelector")),
    (("felix_configurations", "node.n1", "nat_port_range"), "node.n1", ("spec", "natPortRange")),
    (("bgp_peers", "tor", "filters"), "tor", ("spec", "filters")),
    (("manifests", 5, "data", "second"), "notes", ("data", "second")),
]  # fmt: skip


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
        server.add_node("n1")
        kinds = {crd["spec"]["names"]["kind"] for crd in crds} - {"ClusterInformation"}
        self.kinds = [(api, kind) for kind in sorted(kinds)]

    def objects(self):
        """Calico's objects, and the others in the namespace `shop`."""
        places = [(*kind, "") for kind in self.kinds] + [(*kind, "shop") for kind in OTHER_KINDS]
        return [
            item | {"apiVersion": api, "kind": kind}
            for api, kind, namespace in places
            for item in self.server.items(api, kind, namespace)
        ]

    def contents(self):
        return {
            (each["kind"], each["metadata"]["name"]): {k: each[k] for k in CONTENT if k in each}
            for each in self.objects()
        }

    def load(self, objects):
        """Replace all objects with these. A namespace stays, since nothing here finalizes one."""
        for each in self.objects():
            assert self.server.delete(each).ok
        for each in sorted(map(deepcopy, objects), key=lambda each: each["kind"] != "Namespace"):
            metadata = {k: v for k, v in each["metadata"].items() if k not in SERVERS_OWN}
            each["metadata"] = metadata
            if each["kind"] != "Namespace" or not self.server.get("v1", "Namespace", "shop"):
                self.server.create(each).json()
            # Whoever creates an object owns its fields, so the owners are put back afterwards.
            owners = metadata.get("managedFields")
            live = self.server.patch(each, {"metadata": {"managedFields": owners or [{}]}})
            assert live["metadata"].get("managedFields") == owners


@pytest.fixture(scope="module")
def clusters(apiservers, upstream):
    made = {}

    def cluster(api):
        if api not in made:
            made[api] = Cluster(apiservers(), api, upstream)
        return made[api]

    yield cluster
    for each in made.values():
        each.server.stop()


class Site:
    """A cluster as the release left it, and the inventory that it applied."""

    def __init__(self, calicogen, cluster, inventory, name):
        self.calicogen = calicogen
        self.cluster = cluster
        self.inventory = inventory
        self.name = name

    def run(self, command, inventory, *flags):
        flags += ("--name", self.name) if self.name else ()
        flags += ("--kubeconfig", self.cluster.server.kubeconfig, "-o", "json")
        return json.loads(self.calicogen(command, "-", *flags, stdin=json.dumps(inventory)).stdout)


@pytest.fixture(params=RECORDINGS)
def site(request, release, calicogen, clusters):
    api, name = RECORDINGS[request.param]
    cluster = clusters(api)
    (inventory,) = documents((release.files / "cluster.yml").read_text())
    site = Site(calicogen, cluster, inventory, name)

    def record():
        cluster.load([])
        site.run("apply", inventory)
        return [cluster.server.get("v1", "Namespace", "shop"), *cluster.objects()]

    cluster.load(release.objects(f"applied/{request.param}.jsonl", record))
    return site


def assert_dropped_fields_go(site):
    inventory, wanted = deepcopy(site.inventory), site.cluster.contents()
    for (*parents, key), name, (section, field) in DROPPED:
        del reduce(lambda value, step: value[step], parents, inventory)[key]
        (content,) = [each for (_, own), each in wanted.items() if own == name]
        del content[section][field]
    del inventory["global_network_sets"]["bad"]["labels"]

    def labels_of_the_set():
        (found,) = [each for each in site.cluster.objects() if each["metadata"]["name"] == "bad"]
        packed = found["metadata"].get("annotations", {}).get("projectcalico.org/metadata", "{}")
        return found["metadata"].get("labels", {}) | json.loads(packed).get("labels", {})

    assert "set" in labels_of_the_set()
    assert len(site.run("apply", inventory)["objects"]) == len(DROPPED) + 1
    assert site.cluster.contents() == wanted
    assert "set" not in labels_of_the_set()
    assert not site.run("diff", inventory)["changed"]


def test_the_same_inventory_changes_nothing(site):
    before = site.cluster.contents()
    prune = ["--prune"] if site.name else []
    for command in ("diff", "apply", "diff"):
        result = site.run(command, site.inventory, *prune)
        assert (result["changed"], result["objects"]) == (False, [])
        assert site.cluster.contents() == before
    assert_dropped_fields_go(site)


def test_the_first_run_removes_dropped_fields(site):
    assert_dropped_fields_go(site)


def test_the_first_run_removes_dropped_objects(site):
    """With a name they are pruned. Without one, `--absent` takes those of the input."""
    before = site.cluster.contents()
    kept = {"global_network_sets": site.inventory.pop("global_network_sets")}
    if site.name:
        site.run("apply", kept, "--prune")
    else:
        site.run("apply", site.inventory, "--absent")

    left = site.cluster.contents()
    assert left.pop(("GlobalNetworkSet", "bad")) == before["GlobalNetworkSet", "bad"]
    left = {key: content for key, content in left.items() if key[0] not in NEVER_PRUNED}
    assert set(left) <= {(kind, "default") for kind in SETTINGS}
    for content in left.values():
        assert not {"asNumber", "routeRefreshInterval"} & set(content.get("spec", {}))


def test_what_went_through_calicos_api_server_carries_on(calicogen, clusters):
    """Native CRDs replay what that server returned after 0.1.0 had applied aggregated.yml."""
    folder, cluster = RELEASES[0].folder / "applied", clusters(V3)
    (inventory,) = documents((folder / "aggregated.yml").read_text())
    # The server kept no owners for the node's status, so it is not in the recording.
    inventory["manifests"].pop()
    site = Site(calicogen, cluster, inventory, "site")
    cluster.load([])
    site.run("apply", {"manifests": inventory["manifests"][:1]})
    cluster.load(map(json.loads, (folder / "aggregated.jsonl").read_text().splitlines()))

    wanted = cluster.contents()
    assert site.run("apply", inventory)["objects"] == []
    assert cluster.contents() == wanted

    del inventory["global_network_policies"]["block"]["namespace_selector"]
    del wanted["GlobalNetworkPolicy", "block"]["spec"]["namespaceSelector"]
    del inventory["bgp_peers"]["rr"], wanted["BGPPeer", "rr"]
    site.run("apply", inventory, "--prune")
    assert cluster.contents() == wanted
