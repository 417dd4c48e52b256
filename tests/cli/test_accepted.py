"""A real kube-apiserver takes all that is rendered, and editors take all that renders."""

import json

import jsonschema
import pytest
import yaml

from support.cases import documents, render_cases
from support.machine import ROOT

# The other examples are specs of other commands, in folders of their own.
INVENTORIES = [case.path for case in render_cases() if "documents" in case.expected]
INVENTORIES += sorted((ROOT / "examples").glob("*.yml"))


@pytest.fixture(scope="module")
def rendered(calicogen):
    return {path: documents(calicogen("render", path).stdout) for path in INVENTORIES}


@pytest.fixture(scope="module")
def server(apiservers, upstream, rendered):
    server = apiservers()
    manifests = [manifest for each in rendered.values() for manifest in each]
    crds = upstream / "calico-3.33" / "v3_projectcalico_org.yaml"
    server.load_crds(crds, kinds={manifest["kind"] for manifest in manifests})
    server.add_namespaces(*{each["metadata"].get("namespace", "default") for each in manifests})
    yield server
    server.stop()


@pytest.mark.parametrize("path", INVENTORIES, ids=lambda path: path.stem)
def test_the_api_server_accepts(server, rendered, path):
    assert rendered[path]
    for manifest in rendered[path]:
        response = server.create(manifest, dry_run=True)
        # A Namespace that an example brings has been made above.
        assert response.status == (409 if manifest["kind"] == "Namespace" else 201), response.body


def test_the_api_server_is_strict(server):
    wrong = {"apiVersion": "operator.tigera.io/v1", "kind": "Installation", "spec": {"mtu": 1}}
    assert server.create({**wrong, "metadata": {"name": "default"}}, dry_run=True).status == 400


@pytest.fixture(scope="module")
def editor(calicogen):
    schema = json.loads(calicogen("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.mark.parametrize("path", INVENTORIES, ids=lambda path: path.stem)
def test_the_json_schema_accepts(editor, path):
    editor.validate(yaml.safe_load(path.read_bytes()))


@pytest.mark.parametrize(
    "inventory",
    [
        "apiserver: true",
        "installation: {calico_network: {bgp: enabled}}",
        "installation: {calico_network: {ip_pools: [{block_size: 26}]}}",
        "network_policies: {api: {selecter: {app: api}}}",
        "network_policies: {api: {ingress: [{action: Allow, port: 80}]}}",
        "parameters: {generators: {calico: {tiers: {a: {order: first}}}}}",
    ],
)
def test_the_json_schema_refuses(editor, inventory):
    assert not editor.is_valid(yaml.safe_load(inventory))
