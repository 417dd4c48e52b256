"""The operator's kinds: the real operator's verdicts, and the checks that go beyond them."""

import json

import pytest

from findings import findings
from support.cases import load
from support.manifests import manifest
from support.releases import VERSIONS

DIGEST = "sha256:" + "ab" * 32


def operator_resource(kind, name, **spec):
    return manifest("operator.tigera.io/v1", kind, name, spec=spec)


def image_set(name, *images):
    return operator_resource(
        "ImageSet", name, images=[{"image": image, "digest": DIGEST} for image in images]
    )


@pytest.mark.parametrize("case", load("operator.jsonl"), ids=lambda case: case["name"])
def test_the_verdict_is_the_real_operators(calicogen, case):
    inventory = [{"cluster": {"pod_cidrs": case.get("pod_cidrs", [])}}, case["manifest"]]
    errors = {
        code
        for severity, code in findings(calicogen, *inventory, release=case["release"])
        if severity == "error"
    }
    if case["verdict"] == "reject":
        assert case["name"].split("/")[0] in errors
    else:
        assert errors == set()


@pytest.mark.parametrize("release", VERSIONS)
def test_the_quick_start_of_each_release_has_no_finding(calicogen, upstream, release):
    assert (
        calicogen.diagnostics(
            upstream / f"calico-{release}" / "custom-resources.yaml", "--release", release
        )
        == []
    )


@pytest.mark.parametrize(("release", "layer"), [("3.31", "operator"), ("3.32", "crd")])
def test_who_refuses_a_name_depends_on_the_release(calicogen, release, layer):
    answer = calicogen.call(
        "validate", inventory=operator_resource("Installation", "prod"), release=release
    )
    assert [(found["code"], found["layer"]) for found in answer["diagnostics"]] == [
        ("name-not-default", layer)
    ]


@pytest.mark.parametrize(
    "spec",
    [
        {
            "calicoNetwork": {
                "bgp": "Disabled",
                "ipPools": [{"cidr": "fd00::/64", "encapsulation": "vxlan"}],
            }
        },
        {
            "calicoNetwork": {
                "bgp": False,
                "ipPools": [{"cidr": "10.48.0.0/16", "encapsulation": "None"}],
            }
        },
        {"cni": {"type": "calico"}, "calicoNetwork": {"hostPorts": "Enabled"}},
        {"kubernetesProvider": "aks", "azure": {}},
        {"calicoNetwork": {"ipPools": [{"cidr": "10.48.0.0/27", "blockSize": "28"}]}},
        {"calicoNetwork": {"ipPools": [{"cidr": "banana", "encapsulation": "VXLAN"}]}},
    ],
    ids=json.dumps,
)
def test_one_wrong_value_is_one_finding(calicogen, spec):
    assert len(findings(calicogen, operator_resource("Installation", "default", **spec))) == 1


def test_every_fault_is_reported_in_one_run(calicogen):
    installation = {"control_plane_replicas": 0, "flex_volume_path": "none", "fips_mode": "Enabled"}
    codes = {code for _, code in findings(calicogen, {"installation": installation})}
    assert codes == {"no-control-plane-replicas", "relative-volume-path", "fips-unsupported"}


def test_an_overlay_gets_no_defaults(calicogen):
    spec = {"windowsNodes": {}, "azure": {}, "calicoNetwork": {"bpfNetworkBootstrap": "Enabled"}}
    assert findings(calicogen, operator_resource("Installation", "overlay", **spec)) == []
    assert len(findings(calicogen, operator_resource("Installation", "default", **spec))) == 3


def test_the_default_pool_counts_only_on_a_cluster_without_pools(calicogen):
    inventory = {"version": "3.31", "installation": {"calico_network": {"bgp": "Disabled"}}}
    assert findings(calicogen, inventory) == [("error", "pool-needs-bgp")]
    own_pool = {
        "ip_pools": {"pods": {"cidr": "10.48.0.0/16", "vxlan_mode": "Always", "nat_outgoing": True}}
    }
    assert findings(calicogen, inventory | own_pool) == [("warning", "default-pool-beside-own")]


@pytest.mark.parametrize("release", VERSIONS)
def test_the_listed_images_are_exactly_what_an_image_set_needs(calicogen, upstream, release):
    resources = (upstream / f"calico-{release}" / "custom-resources.yaml").read_text()
    _operator, *references = calicogen.call("images", inventory=resources, release=release)[
        "result"
    ]
    tag = references[0].rsplit(":", 1)[1]
    # Only a cluster that serves projectcalico.org/v3 from CRDs runs the webhooks.
    names = [
        reference.split("/", 1)[1].split(":")[0]
        for reference in references
        if "webhooks" not in reference
    ]

    assert findings(calicogen, resources, image_set(f"calico-{tag}", *names), release=release) == []
    for left_out in names:
        lacking = image_set(f"calico-{tag}", *(name for name in names if name != left_out))
        assert findings(calicogen, resources, lacking, release=release) == [
            ("error", "imageset-missing-image")
        ]


def test_sets_for_other_versions_may_stay(calicogen):
    current = image_set(
        "calico-v3.33.0", "calico/calico", "calico/node", "calico/third-party-cni-plugins"
    )
    earlier = image_set("calico-v3.32.1", "calico/typha")
    assert findings(calicogen, earlier, current) == []
    assert findings(calicogen, earlier, current, release="3.33.1") == [
        ("error", "imageset-wrong-version")
    ]


def test_an_image_that_depends_on_an_unseen_installation_is_a_warning(calicogen):
    short = image_set("calico-v3.33.0", "calico/calico", "calico/node")
    assert findings(calicogen, short) == [("warning", "imageset-missing-image")]
    assert findings(calicogen, short, {"installation": {}}) == [("error", "imageset-missing-image")]
    assert (
        findings(calicogen, short, {"installation": {"cni": {"installMode": "CalicoOnly"}}}) == []
    )


def test_an_image_with_its_registry_is_reported_once(calicogen):
    written = image_set(
        "calico-v3.33.0",
        "calico/calico",
        "quay.io/calico/node:v3.33.0",
        "calico/third-party-cni-plugins",
    )
    (found,) = calicogen.call("validate", inventory=written)["diagnostics"]
    assert (found["path"], found["help"]) == (
        "spec.images[1].image",
        "write `calico/node`, without registry or tag",
    )


def test_a_set_of_the_other_variant_is_ignored_whatever_it_lists(calicogen):
    inventory = [{"installation": {}}, image_set("enterprise-v3.22.0", "banana")]
    assert findings(calicogen, *inventory) == [("warning", "imageset-ignored")]
