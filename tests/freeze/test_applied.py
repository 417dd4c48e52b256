"""A cluster that a release applied an inventory to carries on under today's binary.

The inventory is files/cluster.yml, with the sections of each applied/added.yml. applied/found.yml has
the objects that were there before. The recordings in applied/ and undo/ have the objects as a real
kube-apiserver returned them, with their managedFields.
"""

import hashlib
import json
from copy import deepcopy
from functools import reduce

import pytest

from recorded_cluster import STORAGE, V3, Cluster, contents, timeless
from support.cases import documents
from support.released import RELEASES, holding

# For each recording: the API, and the inventory's name.
RECORDINGS = {
    "native-named": (V3, "site"),
    "native-unnamed": (V3, None),
    "storage-named": (STORAGE, "site"),
    "storage-unnamed": (STORAGE, None),
}
# These belong to the cluster when they are named `default`, so they may stay and lose their fields.
SETTINGS = ("FelixConfiguration", "BGPConfiguration", "KubeControllersConfiguration")
SETTINGS += ("IPAMConfiguration", "IPAMConfig")
# 0.1.0 did not prune these kinds, so nothing is promised about them.
NEVER_PRUNED = {"0.1.0": ("CalicoNodeStatus", "KubeControllersConfiguration")}
# A backup names its cluster, and no other takes it. The recorded ones name this.
RECORDED_CLUSTER = "00000000-0000-0000-0000-000000000000"
# Where a field is in the inventory, and where in which object.
DROPPED = [
    (("network_policies", "shop/security.dotted", "order"), ("NetworkPolicy", "security.dotted"), ("spec", "order")),
    (("global_network_policies", "security.block", "namespace_selector"), ("GlobalNetworkPolicy", "security.block"), ("spec", "namespaceSelector")),
    (("felix_configurations", "node.n1", "nat_port_range"), ("FelixConfiguration", "node.n1"), ("spec", "natPortRange")),
    (("bgp_peers", "tor", "filters"), ("BGPPeer", "tor"), ("spec", "filters")),
    (("manifests", 5, "data", "second"), ("ConfigMap", "notes"), ("data", "second")),
    (("nodes", "n1", "as_number"), ("Node", "n1"), ("annotations", "projectcalico.org/ASNumber")),
]  # fmt: skip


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


@pytest.fixture(params=holding("applied"), ids=str)
def release(request):
    return request.param


def stored(release, name):
    """The documents in the files of this name, of the release and of those before it."""
    paths = (path for each in release.history for path in each.folder.glob(name))
    return [document for path in paths for document in documents(path.read_text())]


@pytest.fixture(params=RECORDINGS)
def site(request, release, calicogen, clusters):
    api, name = RECORDINGS[request.param]
    cluster = clusters(api)
    inventory = stored(release, "files/cluster.yml")[-1]
    for added in stored(release, "applied/added.yml"):
        inventory["manifests"] += added.pop("manifests", [])
        inventory |= added
    site = Site(calicogen, cluster, inventory, name)

    def record():
        cluster.clear()
        for each in stored(release, "applied/found.yml"):
            cluster.server.apply(each)
        site.run("apply", inventory)
        return cluster.recording()

    cluster.load(release.objects(f"applied/{request.param}.jsonl", record))
    return site


def assert_dropped_fields_go(site):
    inventory, wanted = deepcopy(site.inventory), site.cluster.contents()
    dropped = [each for each in DROPPED if each[0][0] in inventory]
    for (*parents, key), name, (section, field) in dropped:
        del reduce(lambda value, step: value[step], parents, inventory)[key]
        del wanted[name][section][field]
    del inventory["global_network_sets"]["bad"]["labels"]

    def labels_of_the_set():
        (found,) = [each for each in site.cluster.objects() if each["metadata"]["name"] == "bad"]
        packed = found["metadata"].get("annotations", {}).get("projectcalico.org/metadata", "{}")
        return found["metadata"].get("labels", {}) | json.loads(packed).get("labels", {})

    assert "set" in labels_of_the_set()
    assert len(site.run("apply", inventory)["objects"]) == len(dropped) + 1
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


def test_the_first_run_removes_dropped_objects(site, release):
    """With a name they are pruned. Without one, `--absent` takes those of the input."""
    before = site.cluster.contents()
    kept = {"global_network_sets": site.inventory.pop("global_network_sets")}
    if site.name:
        site.run("apply", kept, "--prune")
    else:
        site.run("apply", site.inventory, "--absent")

    left = site.cluster.contents()
    assert left.pop(("GlobalNetworkSet", "bad")) == before["GlobalNetworkSet", "bad"]
    found = {("Node", "n1"): {"labels": {}, "annotations": {}}}
    found |= contents(stored(release, "applied/found.yml"))
    assert {key: left.pop(key, None) for key in found} == found
    exempt = NEVER_PRUNED.get(str(release), ())
    left = {key: content for key, content in left.items() if key[0] not in exempt}
    assert set(left) <= {(kind, "default") for kind in SETTINGS}
    for content in left.values():
        spec = content.get("spec", {})
        assert not {"asNumber", "routeRefreshInterval"} & set(spec)
        # The native CRD has a default for it.
        assert spec.get("maxBlocksPerHost", 0) == 0


def edited(backup, edit):
    """The text of a backup after an edit, with the digest that it then needs."""

    def digest(text):
        run = text.partition('"run":')[2].rstrip().removesuffix("}")
        return hashlib.sha256(run.encode()).hexdigest()

    assert json.loads(backup)["sha256"] == digest(backup)
    return edit(backup).replace(digest(backup), digest(edit(backup)))


@pytest.mark.parametrize("release", holding("undo"), ids=str)
@pytest.mark.parametrize("recording", ["native-named", "storage-named"])
def test_a_backup_rolls_its_run_back(release, recording, calicogen, clusters, tmp_path):
    """The release applied undo/before.yml, and then undo/after.yml with `--prune --backup`."""
    api, name = RECORDINGS[recording]
    cluster, path = clusters(api), tmp_path / "backup.json"
    before, after = (stored(release, f"undo/{side}.yml")[-1] for side in ("before", "after"))
    site = Site(calicogen, cluster, before, name)

    def record_before():
        cluster.clear()
        site.run("apply", before)
        return cluster.recording()

    def record_after():
        site.run("apply", after, "--prune", "--backup", path)
        return cluster.recording()

    def of_no_cluster(text):
        text = text.replace(cluster.server.url, "https://cluster.example.org")
        return timeless(text.replace(cluster.identity(), RECORDED_CLUSTER))

    wanted = contents(release.objects(f"undo/{recording}-before.jsonl", record_before))
    cluster.load(release.objects(f"undo/{recording}-after.jsonl", record_after))
    backup = release.text(f"undo/{recording}.json", lambda: edited(path.read_text(), of_no_cluster))
    rollback = ("rollback", path, "--kubeconfig", cluster.server.kubeconfig)

    path.write_text(backup)
    calicogen(*rollback, status=2)
    assert cluster.contents() != wanted

    path.write_text(edited(backup, lambda text: text.replace(RECORDED_CLUSTER, cluster.identity())))
    calicogen(*rollback)
    assert cluster.contents() == wanted
    assert not site.run("diff", before, "--prune")["changed"]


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
