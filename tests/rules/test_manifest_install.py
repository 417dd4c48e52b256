"""Calico's own manifest, as published and with the edits that people make to it."""

import pytest

from support.cases import documents
from support.releases import VERSIONS

LAST_VARIABLE = "            - name: FELIX_HEALTHENABLED\n"


@pytest.fixture(scope="module")
def manifest(upstream):
    """The ConfigMap and the DaemonSet of calico.yaml."""
    parts = (upstream / "calico-3.31/calico.yaml").read_text().split("\n---\n")
    return "\n---\n".join(
        part for part in parts if "\nkind: DaemonSet" in part or "\nkind: ConfigMap" in part
    )


def variables(**values):
    """The edit that adds variables to calico-node."""
    added = (
        f'            - {{name: {name}, value: "{value}"}}\n' for name, value in values.items()
    )
    return LAST_VARIABLE, "".join(added) + LAST_VARIABLE


@pytest.mark.parametrize("release", VERSIONS)
def test_the_published_manifest_has_no_finding(calicogen, upstream, release):
    said = calicogen("validate", upstream / f"calico-{release}/calico.yaml").stderr
    assert "no findings in " in said
    assert said.endswith(f" for Calico {release}\n")


@pytest.mark.parametrize(
    ("edit", "code", "line"),
    [
        (variables(CALICO_IPV4POOL_CIDR="10.52.0.0"), "invalid-node-variable", "10.52.0.0"),
        (variables(CALICO_IPV4POOL_BLOCK_SIZE=33), "invalid-node-variable", "33"),
        (variables(IP_AUTODETECTION_METHOD="interface=eth["), "invalid-node-variable", "eth["),
        (variables(FELIX_BPFENABLED="Enabled"), "invalid-node-variable", "BPFENABLED"),
        (variables(CALICO_IPV4_POOL_CIDR="10.52.0.0/16"), "unused-node-variable", "IPV4_POOL"),
        (variables(FELIX_BPF_ENABLED="true"), "unused-node-variable", "BPF_ENABLED"),
        (variables(CALICO_IPV4POOL_CIDR="10.52.0.0/28"), "conflicting-node-variables", "/28"),
        (variables(CALICO_IPV6POOL_CIDR="fd00::/48"), "conflicting-node-variables", "fd00"),
        (('backend: "bird"', 'backend: "VXLAN"'), "invalid-node-variable", "calico_backend"),
        (('backend: "bird"', 'backend: "vxlan"'), "conflicting-node-variables", "-bird-ready"),
        (('veth_mtu: "0"', "veth_mtu: 1400"), "wrong-type", "veth_mtu"),
        (('"calico-ipam"', '"calico-ipam",'), "invalid-cni-config", "},"),
        (('"calico-ipam"', '"calico-ipam", "assign_ipv6": true'), "invalid-cni-config", "ipv6"),
        (("node:v3.31.7", "node:v3.26.1"), "older-release", "v3.26.1"),
    ],
)
def test_a_mistake_is_found_at_its_line(calicogen, manifest, edit, code, line):
    text = manifest.replace(*edit)
    found = [each for each in calicogen.diagnostics("-", stdin=text) if each["code"] == code]
    assert any(line in text.splitlines()[each["line"] - 1] for each in found), found


@pytest.mark.parametrize(
    "edit",
    [
        variables(CALICO_IPV4POOL_CIDR="${POD_CIDR}"),
        variables(IP_AUTODETECTION_METHOD="cidr=192.0.2.0/24,198.51.100.0/24"),
        variables(IP_AUTODETECTION_METHOD="can-reach=$(NODE_IP)"),
        variables(FELIX_IPTABLESBACKEND="NFT", FELIX_IGNORELOOSERPF="true"),
        variables(FELIX_IPINIPENABLED="false", FELIX_ROUTEREFRESHINTERVAL=90),
    ],
)
def test_what_calico_node_takes_is_no_finding(calicogen, manifest, edit):
    assert calicogen.diagnostics("-", stdin=manifest.replace(*edit)) == []


def test_the_pool_is_set_against_the_clusters_ranges(calicogen, manifest):
    text = manifest.replace(*variables(CALICO_IPV4POOL_CIDR="10.96.0.0/16"))
    [found] = calicogen.diagnostics("-", "--service-cidr", "10.96.0.0/12", stdin=text)
    assert "overlaps 10.96.0.0/12" in found["message"]


def test_an_import_says_the_same_as_an_installation(calicogen, manifest):
    edit = variables(CALICO_IPV4POOL_CIDR="10.52.0.0/16", IP_AUTODETECTION_METHOD="interface=bond0")
    text = manifest.replace(*edit).replace('veth_mtu: "0"', 'veth_mtu: "1400"')
    done = calicogen("import", "-", stdin=text)
    assert "3.31.7" in done.stdout
    assert "lacks the rest" in done.stderr
    [installation] = documents(calicogen("render", "-", stdin=done.stdout).stdout)
    assert installation["spec"]["calicoNetwork"] == {
        "ipPools": [{"cidr": "10.52.0.0/16", "encapsulation": "IPIP", "natOutgoing": "Enabled"}],
        "mtu": 1400,
        "nodeAddressAutodetectionV4": {"interface": "bond0"},
    }
