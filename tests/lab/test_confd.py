"""Seeded sites, from `apply` through Calico's confd to BIRD, against what `bgp map` says of them."""

import base64
import hashlib
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bgp import bird, sites
from bgp.confd import RECORDED, assert_same_routes, assert_same_sessions, bgp_map, protocols
from cluster.site_under_test import STORAGE, Site
from support.isolation import need_isolation
from support.machine import run

COUNT = int(os.environ.get("CALICOGEN_LAB_SITES", "200"))
SITES = sites.NAMED | {f"seed-{seed}": sites.seeded(seed) for seed in range(COUNT)}
SAMPLE = 63
# BIRD mostly waits, so several sites run while confd does the next ones.
AT_ONCE = 4


@pytest.fixture(scope="module")
def confd():
    """The binary, and the folder that has its conf.d and templates."""
    given = [os.environ.get(f"CALICOGEN_LAB_CONFD{suffix}") for suffix in ("", "_DIR")]
    return [*map(Path, given)] if all(given) else pytest.skip("CALICOGEN_LAB_CONFD is not set")


def put(cluster, site):
    """Make the cluster that site, with a block of each pool on each node."""
    server = cluster.server
    for kind in (("v1", "Node"), (STORAGE, "BlockAffinity")):
        server.request("DELETE", server.path(*kind)).json()
    for name in site["nodes"]:
        server.add_node(name)
    for number, (block, node) in enumerate(sites.blocks(site).items()):
        digest = base64.b32encode(hashlib.sha3_256(node.encode()).digest()).decode().rstrip("=")
        metadata = {
            "name": f"{node}-{number}",
            "labels": {"projectcalico.org/hostname-hash": digest},
        }
        spec = {"cidr": str(block), "node": node, "state": "confirmed", "deleted": "false"}
        server.apply(
            {"apiVersion": STORAGE, "kind": "BlockAffinity", "metadata": metadata, "spec": spec}
        )
    server.request("DELETE", server.path(STORAGE, "IPPool")).json()
    cluster.run("apply", {"name": "site", **site}, "--prune", "--allow", "bgp-topology")


def run_confd(confd, kubeconfig, node, folder):
    """Have confd write one node's files into `folder`, and return the protocols in them."""
    binary, source = confd
    shutil.copytree(source, folder)
    for resource in (folder / "conf.d").iterdir():
        resource.write_text(resource.read_text().replace("/etc/calico/confd/config", str(folder)))
    env = {"NODENAME": node, "DATASTORE_TYPE": "kubernetes", "CALICO_API_GROUP": STORAGE}
    env |= {"KUBECONFIG": kubeconfig, "BGP_LOGSEVERITYSCREEN": "error"}
    run(binary, "-onetime", "-sync-only", f"-confdir={folder}", env=env, timeout=300)
    files = (folder / f"{daemon}.cfg" for daemon in bird.DAEMONS.values())
    return [protocol for file in files for protocol in protocols(file.read_text())]


@pytest.fixture(scope="module")
def seen(calicogen, apiservers, upstream, confd, tmp_path_factory):
    """For each site: each node's protocols, the map of the cluster, and BIRD's run."""
    need_isolation()
    cluster = Site(calicogen, apiservers(), "")
    cluster.server.load_crds(upstream / "calico-3.33" / "calico.yaml")
    kubeconfig, found = cluster.server.kubeconfig, {}
    with ThreadPoolExecutor(AT_ONCE) as birds, ThreadPoolExecutor(AT_ONCE) as confds:
        for name, site in SITES.items():
            folder = tmp_path_factory.mktemp("site")
            put(cluster, site)
            runs = {
                node: confds.submit(run_confd, confd, kubeconfig, node, folder / node)
                for node in site["nodes"]
            }
            written = {node: each.result() for node, each in runs.items()}
            live = calicogen("bgp", "map", "-o", "json", "--kubeconfig", kubeconfig).stdout
            found[name] = (
                written,
                json.loads(live),
                birds.submit(bird.missing_routes, site, written, folder),
            )
    if os.environ.get("CALICOGEN_LAB_RECORD"):
        lines = (
            {"name": name, "site": SITES[name], "protocols": written, "missing": routes.result()}
            for name, (written, _, routes) in [*found.items()][:SAMPLE]
        )
        RECORDED.write_text(
            "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
        )
    return found


@pytest.mark.parametrize("name", SITES)
def test_the_map_is_what_confd_writes_and_bird_learns(calicogen, seen, name):
    site, (written, live, routes) = SITES[name], seen[name]
    answer = bgp_map(calicogen, site, "--release", "3.33")
    assert live == answer
    assert_same_sessions(site, written, answer)
    assert_same_routes(site, routes.result(), answer)
