import copy
import json
import re

from cluster.installs import CRD, kubespray, title
from cluster.running import calico, put
from cluster.site_under_test import STORAGE
from support.machine import need, wait_for
from support.snapshot import versions
from support.standin import published, start_node_pods

# The Installation has no registry and no pool, and there is no APIServer: the class and the role bring all three.
INSTALLATION = {
    "apiVersion": "operator.tigera.io/v1",
    "kind": "Installation",
    "metadata": {"name": "default"},
    "spec": {"calicoNetwork": {"mtu": 1400}},
}
# Hiera and Ansible would each take a part of it for their own.
NOTE = {"note": "%{facts.os} and {{ item }}"}


def partners(server):
    made = calico(server, "GlobalNetworkSet", "partners", nets=["198.51.100.0/24"])
    made["metadata"]["annotations"] = NOTE
    return made


def write_chart(runbook):
    """The operator's published objects, laid out as in Calico's chart."""
    objects = published(runbook.upstream / "calico-3.29/tigera-operator.yaml")
    runbook.site.write("../chart/Chart.yaml", "{apiVersion: v2, name: operator, version: 1.0.0}")
    for index, each in enumerate([*objects, INSTALLATION]):
        if each["kind"] != "Namespace":
            folder = "crds" if each["kind"] == CRD else "templates"
            runbook.site.write(f"../chart/{folder}/{index}.yaml", json.dumps(each))


def with_helm(runbook):
    write_chart(runbook)
    runbook.site.sh("helm install calico ../chart -n tigera-operator --create-namespace")
    wait_for("the operator's pool", lambda: runbook.server.items(STORAGE, "IPPool"))
    runbook.site.sh("calicogen status --wait")


def with_kubespray(runbook):
    """Its workloads, and the four objects that it writes with calicoctl and kubectl."""
    server, manifest = runbook.server, runbook.upstream / "calico-3.31/calico.yaml"
    server.load_crds(manifest)
    objects = {title(each): each for each in published(manifest) if each["kind"] != CRD}
    objects = copy.deepcopy(objects)
    kubespray(objects)
    for each in objects.values():
        server.apply(each, "kubectl-client-side-apply")
    start_node_pods(server)
    pool = {"cidr": "10.48.0.0/16", "blockSize": 26, "vxlanMode": "Always", "natOutgoing": True}
    ipam = {"autoAllocateBlocks": True, "strictAffinity": True}
    put(
        server,
        calico(server, "IPPool", "default-pool", **pool),
        calico(server, "FelixConfiguration", "default", ipipEnabled=False, vxlanEnabled=True),
        calico(server, "BGPConfiguration", "default", asNumber=64512, listenPort=179),
        {**calico(server, "IPPool", "default", **ipam), "kind": "IPAMConfig"},
        partners(server),
    )


def pod_templates(server):
    workloads = server.items("apps/v1", "DaemonSet") + server.items("apps/v1", "Deployment")
    return {each["metadata"]["name"]: each["spec"]["template"] for each in workloads}


def test_from_helm_and_from_kubespray(runbook, releases):
    need("helm", "kubectl")
    runbook.start(real_operator=True, installer=with_helm)
    site, server = runbook.site, runbook.server
    put(server, partners(server))
    before = pod_templates(server)
    assert "calico-node" in before
    assert re.search("installer +Helm", runbook.follow("Adopt", "1.", "2."))
    site.set(source=releases.url, calicoctl=False)
    runbook.follow("4.")
    assert site.sh("helm list -q -n tigera-operator").stdout == ""
    assert pod_templates(server) == before
    assert server.items("operator.tigera.io/v1", "APIServer") == []
    stored = server.get(STORAGE, "GlobalNetworkSet", "partners")["metadata"]["annotations"]
    assert NOTE["note"] in json.dumps(stored)
    # No guard stands against an upgrade, which also changes the CRDs that Helm brought.
    site.sh(f"calicogen install $data --release 3.30.7 --source {releases.url} --dry-run")
    write_chart(runbook)
    site.sh("chart=../chart")
    runbook.follow("Going back")
    assert re.search("installer +Helm", site.sh("calicogen status", None).stdout)

    runbook.start(installer=with_kubespray)
    server = runbook.server
    kinds = [(STORAGE, kind) for kind in ("IPPool", "FelixConfiguration", "BGPConfiguration")]
    before = versions(server, *kinds)
    assert re.search("installer +kubespray", runbook.follow("Adopt", "2.", "3.", "4."))
    assert versions(server, *kinds) == before
    assert "calicogen/inventory" in json.dumps(server.get(STORAGE, "GlobalNetworkSet", "partners"))
