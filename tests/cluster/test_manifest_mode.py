"""Calico from the plain manifest, where objects are stored as calicoctl stores them."""

import json

import pytest

from cluster.site_under_test import STORAGE, Site, allow, block, container, installation, variables
from support.cases import documents
from support.machine import run
from support.proxy import refusal
from support.standin import start_node_pods

MANIFEST = ("--mode", "manifest")


def inventory(**network):
    pool = {"block_size": 24, "nat_outgoing": "Disabled", **network.pop("pool", {})}
    settings = installation("3.29.2", **{"mtu": 1440, "pool": pool, **network})
    settings["installation"]["registry"] = "registry.example.com:5000/mirror/"
    return settings


def node(site):
    return site.server.get("apps/v1", "DaemonSet", "calico-node", "kube-system")


def config(site):
    return site.server.get("v1", "ConfigMap", "calico-config", "kube-system")["data"]


@pytest.fixture(scope="module")
def plain(calicogen, apiservers, releases):
    site = Site(calicogen, apiservers(), releases.url)
    site.run("install", inventory(), *MANIFEST)
    yield site
    site.server.stop()


def test_the_settings_take_effect_and_a_second_run_changes_nothing(plain):
    (pool,) = plain.server.items(STORAGE, "IPPool")
    expected = {
        "cidr": "172.16.0.0/16",
        "blockSize": 24,
        "ipipMode": "Never",
        "vxlanMode": "CrossSubnet",
    }
    assert expected.items() <= pool["spec"].items()
    assert not pool["spec"].get("natOutgoing")
    assert {
        "CALICO_IPV4POOL_CIDR": "172.16.0.0/16",
        "CALICO_IPV4POOL_BLOCK_SIZE": "24",
        "CALICO_IPV4POOL_IPIP": "Never",
        "CALICO_IPV4POOL_VXLAN": "CrossSubnet",
        "CALICO_IPV4POOL_NAT_OUTGOING": "false",
    }.items() <= variables(node(plain)).items()
    assert config(plain)["veth_mtu"] == "1440"
    controllers = plain.server.get(
        "apps/v1", "Deployment", "calico-kube-controllers", "kube-system"
    )
    pod = node(plain)["spec"]["template"]["spec"]
    for each in [*pod["initContainers"], *pod["containers"], container(controllers)]:
        assert each["image"].startswith("registry.example.com:5000/mirror/calico/")

    plain.assert_quiet("install", inventory(), *MANIFEST)
    plain.assert_quiet("install", inventory())
    plain.assert_quiet("apply", inventory())


def test_an_install_without_an_installation_keeps_the_settings(plain):
    plain.assert_quiet("install", {"version": "3.29.2"})
    upgrade = plain.run("install", {"version": "3.30.7"}, "--dry-run", "-o", "json").stdout
    assert "registry.example.com:5000/mirror/calico/node:v3.30.7" in upgrade


def test_a_new_mtu_is_shown_mended_and_restarts_the_pods(plain):
    template = node(plain)["spec"]["template"]
    shown = plain.changes("diff", inventory(mtu=1400), status=1)
    assert shown["ConfigMap/kube-system/calico-config"] == ["data.veth_mtu"]
    assert plain.changes("apply", inventory(mtu=1400)) == shown
    assert node(plain)["spec"]["template"] != template
    plain.assert_quiet("install", inventory(mtu=1400))
    plain.run("install", inventory())
    assert node(plain)["spec"]["template"] == template


def test_dual_stack_without_bgp_and_back(plain):
    before = (node(plain)["spec"], config(plain))
    dual = inventory(bgp="Disabled", node_address_autodetection_v4={"cidrs": ["192.0.2.0/24"]})
    dual["installation"]["calico_network"]["ip_pools"].append(
        {"cidr": "fd00:10::/56", "encapsulation": "VXLAN"}
    )
    del dual["installation"]["registry"]
    plain.run("apply", dual)
    assert (
        plain.server.get(STORAGE, "IPPool", "default-ipv6-ippool")["spec"]["vxlanMode"] == "Always"
    )
    expected = {
        "IP6": "autodetect",
        "FELIX_IPV6SUPPORT": "true",
        "IP_AUTODETECTION_METHOD": "cidr=192.0.2.0/24",
    }
    assert expected.items() <= variables(node(plain)).items()
    assert container(node(plain))["image"] == "docker.io/calico/node:v3.29.2"
    assert "bird" not in json.dumps(container(node(plain))["readinessProbe"])
    network = json.loads(config(plain)["cni_network_config"].replace("__CNI_MTU__", "0"))
    assert network["plugins"][0]["ipam"]["assign_ipv6"] == "true"
    assert config(plain)["calico_backend"] == "vxlan"
    plain.assert_quiet("apply", dual)

    plain.assert_refused("install", inventory(), "guard-drop-pools")
    assert (
        plain.changes("install", inventory(), "--allow", "drop-pools")["IPPool/default-ipv6-ippool"]
        == "delete"
    )
    assert (node(plain)["spec"], config(plain)) == before


def test_ipv6_stays_on_for_a_pool_that_is_not_the_installations(plain):
    dual = inventory()
    dual["installation"]["calico_network"]["ip_pools"].append(
        {"name": "v6", "cidr": "fd00:11::/56"}
    )
    plain.run("apply", dual)
    moved = {**inventory(), "ip_pools": {"v6": {"cidr": "fd00:11::/56"}}}
    plain.run("apply", moved)
    assert variables(node(plain))["FELIX_IPV6SUPPORT"] == "true"
    assert '"assign_ipv4": "true", "assign_ipv6": "true"' in config(plain)["cni_network_config"]

    plain.server.delete(plain.server.get(STORAGE, "IPPool", "v6"))
    plain.run("apply", inventory())
    assert variables(node(plain))["FELIX_IPV6SUPPORT"] == "false"


@pytest.fixture
def without_rights(plain, proxy_for):
    """`without_rights(text)` is the cluster for someone who is refused every path with that text."""
    site, proxy = proxy_for(plain)

    def refuse(text):
        proxy.intercept = lambda request: refusal(403, "no") if text in request.target else None
        return site

    return refuse


def test_import_does_not_lose_the_settings_that_it_may_not_read(without_rights):
    assert without_rights("calico-config").run("import", None, status=2).stdout == ""


def test_a_pool_that_cannot_be_deleted_stays_enabled(plain, without_rights):
    pool = {"name": "stuck", "ip_pools": {"stuck": {"cidr": "10.8.0.0/16"}}}
    plain.run("apply", pool)
    before = plain.server.get(STORAGE, "IPPool", "stuck")
    without_rights("blockaffinities").run("apply", pool, "--absent", status=2)
    after = plain.server.get(STORAGE, "IPPool", "stuck")
    assert after["metadata"]["generation"] > before["metadata"]["generation"]
    assert after["spec"] == before["spec"]
    assert plain.changes("apply", pool, "--absent") == {"IPPool/stuck": "delete"}


def test_a_deleted_pools_blocks_are_taken_from_the_nodes(plain):
    pool = {"name": "old", "ip_pools": {"old": {"cidr": "10.9.0.0/16"}}}
    plain.run("apply", pool)
    blocks = [
        block(STORAGE, "10.9.0.0/31", None, None),
        block(STORAGE, "10.9.0.2/31", "windows-reserved-ipam-handle", None),
        block(STORAGE, "10.9.0.4/31", None, "pod"),
        block(STORAGE, "172.16.0.0/31", None, None),
    ]
    for each in blocks:
        plain.server.create(each).json()
        claim = {
            "cidr": each["spec"]["cidr"],
            "node": "n1",
            "state": "confirmed",
            "deleted": "false",
        }
        plain.server.create({**each, "kind": "BlockAffinity", "spec": claim}).json()

    def left(kind, field):
        return {
            each["spec"]["cidr"]: each["spec"].get(field)
            for each in plain.server.items(STORAGE, kind)
        }

    assert "one of its" in plain.assert_refused("apply", pool, "guard-pool-in-use", "--absent")
    assert plain.changes("apply", pool, "--absent", "--allow", "pool-in-use") == {
        "IPPool/old": "delete"
    }
    assert left("IPAMBlock", "affinity") == {"10.9.0.4/31": None, "172.16.0.0/31": "host:n1"}
    assert left("BlockAffinity", "state") == {"172.16.0.0/31": "confirmed"}


@pytest.mark.parametrize(
    "settings",
    [inventory(linux_dataplane="BPF"), {**inventory(), "api_server": {}}],
    ids=["dataplane", "api-server"],
)
def test_a_setting_that_cannot_take_effect_is_an_error(plain, settings):
    plain.assert_refused("install", settings, "needs-operator", *MANIFEST)


def test_a_setting_may_say_what_the_manifest_does_anyway(plain):
    plain.assert_passes("install", inventory(mtu=1400, linux_dataplane="Iptables"), *MANIFEST)


def test_the_operator_does_not_replace_it_unasked(plain):
    plain.assert_refused("install", inventory(), "guard-install-mode", "--mode", "operator")


def test_felix_does_not_change_the_dataplane_unasked(plain):
    plain.assert_refused(
        "apply", {"felix_configurations": {"default": {"bpf_enabled": True}}}, "guard-dataplane"
    )


def test_a_policy_is_stored_as_calicoctl_stores_it(plain):
    policies = {
        "name": "shop",
        "tiers": {"security": {}},
        "network_policies": {
            "default/web": {
                **allow(80),
                "labels": {"team": "shop"},
                "annotations": {"why": "http"},
            },
            "default/security.web": {"tier": "security", "egress": [{"action": "Pass"}]},
        },
    }
    plain.run("apply", policies)
    stored = plain.server.get(STORAGE, "NetworkPolicy", "default.web")
    assert "labels" not in stored["metadata"]
    assert list(stored["metadata"]["annotations"]) == ["projectcalico.org/metadata"]
    packed = json.loads(stored["metadata"]["annotations"]["projectcalico.org/metadata"])
    assert packed.pop("creationTimestamp").endswith("Z")
    labels = {"calicogen/inventory": "shop", "name": "web", "team": "shop"}
    recorded = json.loads(packed["annotations"].pop("calicogen/fields"))
    assert recorded["spec"].keys() == {"ingress", "selector", "types"}
    assert packed == {"labels": labels, "annotations": {"why": "http"}}
    assert stored["spec"]["types"] == ["Ingress"]
    tiered = plain.server.get(STORAGE, "NetworkPolicy", "security.web")
    assert tiered["metadata"]["labels"] == {"projectcalico.org/tier": "security"}
    assert tiered["spec"]["types"] == ["Egress"]
    assert plain.server.get(STORAGE, "Tier", "security")["spec"] == {
        "order": 1000000,
        "defaultAction": "Deny",
    }
    plain.assert_quiet("apply", policies, "--prune")

    # calicoctl itself writes these two empty maps into each rule.
    rule = {"source": {}, "destination": {}, **stored["spec"]["ingress"][0]}
    plain.server.patch(stored, {"spec": {"ingress": [rule]}}, "calicoctl")
    plain.assert_quiet("apply", policies)

    (imported,) = documents(plain.run("import", None, "--live").stdout)
    assert imported["installation"]["calico_network"]["mtu"] == 1440
    assert "ip_pools" not in imported
    plain.assert_quiet("install", {**imported, "name": "shop"})
    assert len(plain.changes("apply", policies, "--absent")) == 3


def test_status_follows_the_rollout(plain):
    status, drawn = plain.on_a_terminal("install", inventory(), "--wait", "--timeout", "2")
    assert status == 2
    progress, error = drawn.split("gave up after 2 s")
    assert "waiting for Calico to be ready" in progress
    assert "calico-node" in error
    start_node_pods(plain.server)
    assert "Calico 3.29.2 in manifest mode is ready" in plain.run("status", None, "--wait").stdout


def test_a_cluster_from_kubeinstall_runs_ipip_and_keeps_it(empty, upstream, tmp_path):
    kubectl = ("kubectl", "--kubeconfig", empty.server.kubeconfig, "--cache-dir", tmp_path)
    run(*kubectl, "create", "-f", upstream / "calico-3.29" / "calico.yaml")
    empty.server.wait_for_crds()
    as_declared = installation("3.29.2")
    advice = "set `encapsulation: IPIP`"
    assert advice in empty.assert_refused("install", as_declared, "guard-encapsulation", *MANIFEST)

    # calico-node makes this pool on its first start.
    spec = {
        "cidr": "172.16.0.0/16",
        "ipipMode": "Always",
        "vxlanMode": "Never",
        "natOutgoing": True,
    }
    spec |= {"blockSize": 26, "nodeSelector": "all()", "allowedUses": ["Workload", "Tunnel"]}
    metadata = {"name": "default-ipv4-ippool"}
    pool = empty.server.apply(
        {"apiVersion": STORAGE, "kind": "IPPool", "metadata": metadata, "spec": spec}, "calico-node"
    )
    assert advice in empty.assert_refused("install", as_declared, "guard-encapsulation", *MANIFEST)

    as_it_runs = installation("3.29.2", pool={"encapsulation": "IPIP"})
    assert list(empty.changes("install", as_it_runs, *MANIFEST)) == [
        "DaemonSet/kube-system/calico-node"
    ]
    assert empty.server.items(STORAGE, "IPPool") == [pool]
    empty.assert_quiet("install", as_it_runs, *MANIFEST)

    # An init container that `kubectl create` set has another name in 3.31.
    newer = {**as_it_runs, "version": "3.31.7"}
    empty.run("install", newer)
    pod = node(empty)["spec"]["template"]["spec"]
    assert [each["name"] for each in pod["initContainers"]] == [
        "upgrade-ipam",
        "install-cni",
        "ebpf-bootstrap",
    ]
    empty.assert_quiet("install", newer)
