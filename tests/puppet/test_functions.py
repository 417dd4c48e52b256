"""The functions under real `puppet apply`."""

import json
import shutil

import pytest

from puppet_site import on_puppet_7_and_8
from support.cases import documents, load
from support.machine import ROOT
from support.puppet import FAILED_TO_COMPILE, LIKE_PUPPET_8, UNCHANGED, Node, data

KUBEINSTALL = {case["name"]: case for case in load("kubeinstall.json")}
INVENTORY = {"installation": {"annotations": {"site": "Zürich"}}, "api_server": True}
WRITE = f"file {{ '/etc/out.yaml': content => calicogen::to_yaml({data(INVENTORY)}) }}"


def expected(calicogen):
    return calicogen("render", "-", stdin=json.dumps(INVENTORY)).stdout


def sections(case):
    """The two calls that stand in for kubeinstall's hand-made hashes."""
    given = case["effective_params"]
    pool = {key: given[key] for key in ("cidr", "block_size", "encapsulation", "nat_outgoing")}
    network = {"ip_pools": [{**pool, "node_selector": "all()"}], "mtu": given.get("mtu")}
    if cidrs := given["ip_autodetection_cidrs"]:
        network["node_address_autodetection_v4"] = {"cidrs": cidrs}
    installation = {
        "name": given["installation_name"],
        "registry": given["installation_registry"],
        "calico_network": network,
    }
    release = data({"release": given["version"]})
    return [
        f"calicogen::installation({data(installation)}, {release})",
        f"calicogen::api_server({data({'name': given['api_server_name']})}, {release})",
    ]


def test_renders_through_the_extension(node, calicogen):
    no_binary = {"CALICOGEN_BIN": "/missing/calicogen"}
    node.apply(WRITE, *LIKE_PUPPET_8, env=no_binary)
    assert node.path("/etc/out.yaml").read_text() == expected(calicogen)
    node.apply(WRITE, status=UNCHANGED, env={"CALICOGEN_BACKEND": "cli"})


@pytest.mark.parametrize("node", [8], indirect=True)
def test_puppet_8_renders_through_the_binary(node, calicogen):
    """Its Ruby is not the one that the extension was built for."""
    versions = "file { '/etc/version': content => inline_template('<%= Puppet.version %>') }"
    deferred = f"file {{ '/etc/late.yaml': content => Deferred('calicogen::to_yaml', [{data(INVENTORY)}]) }}"
    node.apply(f"{WRITE}\n{deferred}\n{versions}")
    assert node.path("/etc/version").read_text().startswith("8.")
    assert node.path("/etc/out.yaml").read_text() == expected(calicogen)
    assert node.path("/etc/late.yaml").read_text() == expected(calicogen)


@on_puppet_7_and_8
def test_gives_the_documents_of_kubeinstall(node):
    cases = [
        case for name, case in KUBEINSTALL.items() if case["documents"] and "invalid" not in name
    ]
    calls = ", ".join(f"[{', '.join(sections(case))}]" for case in cases)
    as_json = "inline_template('<%= JSON.generate(@documents) %>')"
    node.apply(f"$documents = [{calls}]\nfile {{ '/etc/out.json': content => {as_json} }}")

    assert len(cases) == 4
    for case, found in zip(cases, json.loads(node.path("/etc/out.json").read_text()), strict=True):
        wanted = json.loads(json.dumps(case["documents"]))
        for document in wanted:
            document["metadata"]["labels"] = {"name": "default"}
        if mtu := case["params"].get("mtu"):
            wanted[0]["spec"]["calicoNetwork"]["mtu"] = mtu
        assert found == wanted, case["name"]


@on_puppet_7_and_8
def test_what_kubeinstall_let_through_fails_the_catalog_at_the_call(node):
    installation, _ = sections(KUBEINSTALL["operator-invalid-but-compiles"])
    log = node.apply(f"\n\n$x = {installation}", status=FAILED_TO_COMPILE)
    assert "installation.name" in log
    assert "installation.calico_network.ip_pools[0].cidr" in log
    assert "site.pp, line: 3, column: 6" in log


def test_an_expectation_that_does_not_hold_fails_the_catalog(node):
    entry = {"from": "a/b", "to": "192.0.2.1", "port": "tcp/80", "verdict": "deny"}
    inventory = data({"workloads": {"a/b": {}}, "expect": [entry]})
    log = node.apply(f"$x = calicogen::render({inventory})", status=FAILED_TO_COMPILE)
    assert "must be denied, but it is allowed" in log


@on_puppet_7_and_8
def test_values_that_a_manifest_cannot_hold_are_refused_by_key(node):
    values = "a => default, b => /x/, c => Deferred('f'), d => File['/x'], e => {1 => 'x'}"
    log = node.apply(f"calicogen::api_server({{labels => {{{values}}}}})", status=FAILED_TO_COMPILE)
    for key in "abcde":
        assert f"labels.{key}" in log
    assert "defer the whole call" in log
    assert "Regexp" in log


@on_puppet_7_and_8
def test_a_warning_is_logged_with_its_place_and_a_secret_is_not(node):
    settings = "{registry => Sensitive('hunter2.example/'), spec => {registry => 'b.example/'}}"
    content = f"calicogen::to_yaml({{installation => {settings}}})"
    node.write("/etc/out.yaml", "old\n")
    log = node.apply(
        f"\nfile {{ '/etc/out.yaml': content => {content} }}", "--show_diff", "--debug"
    )
    assert "Warning: calicogen:" in log
    assert "site.pp, line: 2)" in log
    assert "hunter2" not in log
    (installation,) = documents(node.path("/etc/out.yaml").read_text())
    assert installation["spec"] == {"registry": "hunter2.example/"}


def test_works_from_the_checkout_with_a_binary_in_path(tmp_path, calicogen):
    (tmp_path / "modules").mkdir()
    (tmp_path / "modules/calicogen").symlink_to(ROOT / "puppet")
    node = Node(tmp_path / "node", tmp_path / "modules")
    node.path("/usr/local/bin").mkdir()
    shutil.copy(calicogen, node.path("/usr/local/bin/calicogen"))
    node.apply(WRITE)
    assert node.path("/etc/out.yaml").read_text() == expected(calicogen)
