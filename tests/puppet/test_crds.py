"""The resource type `calicogen_crds`, as docs/bundles.md shows it."""

import json

from puppet_site import on_puppet_7_and_8
from support.cases import documents
from support.machine import ROOT
from support.manual import example
from support.puppet import FAILED, UNCHANGED

SPEC = "sources: {backups: {file: backups.json}}\ntargets: {bootstrap: [backups]}\n"


@on_puppet_7_and_8
def test_crds_are_bootstrapped_and_guarded(node, cluster, calicogen):
    (crd,) = documents((ROOT / "examples/bundle/vendor/backups.yaml").read_bytes())
    name = crd["metadata"]["name"]

    def publish():
        node.write("/etc/kubernetes/crds/backups.json", json.dumps(crd))
        calicogen("crds", "lock", "--update", node.path("/etc/kubernetes/crds/crds.yml"))

    node.write("/etc/kubernetes/admin.conf", cluster.kubeconfig.read_text())
    node.write("/etc/kubernetes/crds/crds.yml", SPEC)
    publish()
    bootstrap = example("docs/bundles.md", "puppet", "calicogen_crds")
    assert f"would create {name}" in node.apply(bootstrap, "--noop", status=UNCHANGED)
    assert f"created {name}" in node.apply(bootstrap)

    schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    schema["properties"]["spec"] = {"type": "object"}
    publish()
    node.apply(bootstrap, status=UNCHANGED)
    managed = bootstrap.replace("create_only => true", "allow => []")
    assert ".spec.keepHours" in node.apply(managed, status=FAILED)
    assert f"updated {name}" in node.apply(managed.replace("[]", "'data-loss'"))
    assert (
        cluster.get(crd["apiVersion"], crd["kind"], name)["spec"]["versions"]
        == crd["spec"]["versions"]
    )
