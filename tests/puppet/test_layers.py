"""`calicogen::lookup`, `calicogen::fragment`, and the places that a failed catalog names."""

import json

import pytest

from puppet_site import on_puppet_7_and_8
from support.cases import documents
from support.installed import STORED
from support.layers import write_tree
from support.manual import example, example_files
from support.puppet import FAILED_TO_COMPILE, NODE_NAME, UNCHANGED, declare

SITES = example_files("docs/sites.md")
COMPILE_ONLY = ("--tags", "nothing")
# PuppetDB's part: it answers a collector with the resources that other nodes have exported.
EXPORTS = """
require 'puppet/indirector/code'
require 'puppet/resource'
class Puppet::Resource::Json < Puppet::Indirector::Code
  def search(request)
    JSON.parse(File.read(File.join(Puppet[:confdir], 'exported.json'))).map do |title, parameters|
      resource = Puppet::Parser::Resource.new(request.key, title, scope: request.options[:scope])
      parameters.each { |name, value| resource[name] = value }
      resource.tap { resource.collector_id = title }
    end
  end
end
"""


@pytest.fixture
def london(node):
    """The manual's site `lon`."""
    hierarchy = SITES["hiera.yaml"].replace("%{facts.site}", "lon")
    write_tree(node.confdir, SITES | {"hiera.yaml": hierarchy})
    return node


def nets(manifests):
    sets = [each for each in documents(manifests) if each["kind"] == "GlobalNetworkSet"]
    return {each["metadata"]["name"]: each["spec"]["nets"] for each in sets}


def fragment(title, name, net, **more):
    inventory = {"global_network_sets": {name: {"nets": [net]}}}
    return declare("calicogen::fragment", title, inventory=inventory, **more)


def compiled(node, manifest, *flags):
    """The copy of the manifests in the catalog of `include calicogen::install`."""
    summary = ("--write_catalog_summary", "--catalog_cache_terminus", "json")
    node.apply(
        f"include calicogen::install\n{manifest}", *COMPILE_ONLY, *summary, *flags, status=UNCHANGED
    )
    (catalog,) = node.confdir.glob(f"vardir/**/catalog/{NODE_NAME}.json")
    resources = json.loads(catalog.read_bytes())["resources"]
    (copy,) = [each for each in resources if each["title"].endswith("custom-resources.yaml")]
    return copy["parameters"]["content"]


@on_puppet_7_and_8
def test_fragments_merge_in_order_over_every_level_wherever_they_stand(london):
    manifest = f"""
        {example("docs/puppet.md", "puppet", "'monitoring'")}
        define inner {{ {fragment("late", "a", "10.0.0.3/32", order=100)} }}
        define outer {{ inner {{ $title: }} }}
        outer {{ 'x': }}
        {fragment("early", "a", "10.0.0.1/32", order="9")}
        {fragment("y", "b", "10.0.0.5/32")}
        {fragment("x", "b", "10.0.0.4/32")}
        @{fragment("virtual", "c", "10.0.0.6/32")}
    """
    manifests = compiled(london, manifest)
    assert "name: dashboards" in manifests
    assert nets(manifests) == {
        "admins": ["198.51.100.0/28"],
        "scrapers": ["192.0.2.16/28"],
        "a": ["10.0.0.3/32"],
        "b": ["10.0.0.5/32"],
    }


def test_exported_fragments_are_collected(london, tmp_path):
    write_tree(tmp_path, {"puppet/indirector/resource/json.rb": EXPORTS})
    theirs = {"inventory": {"global_network_sets": {"db2": {"nets": ["192.0.2.32/32"]}}}}
    (london.confdir / "exported.json").write_text(json.dumps({"db2": theirs}))
    manifest = example("docs/puppet.md", "puppet", "@@").replace(
        "${facts['networking']['ip']}", "192.0.2.31"
    )
    manifest += "@@" + fragment("for another site", "other", "10.0.0.1/32", tag="ams")
    stored = ("--storeconfigs", "--storeconfigs_backend", "json", "--libdir", tmp_path)

    assert nets(compiled(london, manifest, *stored)).keys() == {"admins", NODE_NAME, "db2"}


def test_fragments_are_applied_and_pruned_as_one(controller, cluster):
    cluster.add_node(NODE_NAME)
    settings = {"version": "3.31.7", "prune": True, "calicoctl": False}
    site = declare("class", "calicogen::install", **settings) + fragment("a", "a", "10.0.0.1/32")
    secret = fragment("b", "b", "NET").replace("'NET'", "Sensitive('10.9.9.9/32')")

    assert "10.9.9.9" not in controller.apply(site + secret, "--show_diff")
    assert cluster.get(STORED, "GlobalNetworkSet", "b")["spec"]["nets"] == ["10.9.9.9/32"]
    controller.apply(site)
    assert cluster.get(STORED, "GlobalNetworkSet", "a")
    assert not cluster.get(STORED, "GlobalNetworkSet", "b")


@on_puppet_7_and_8
def test_a_failed_catalog_names_where_each_value_was_written(london):
    common = SITES["data/common.yaml"].replace("action: Allow", "action: Alow")
    files = {
        "data/common.yaml": common.replace("10.244.0.0/16", "10.244.0.0/33"),
        "data/site/lon.yaml": SITES["data/site/lon.yaml"].replace(
            "198.51.100.0/28", "\"%{lookup('net')}\""
        )
        + "net: 198.51.100.0/33\n",
    }
    write_tree(london.confdir, files)
    manifest = f"class {{ 'calicogen::install':\n  mtu => -5,\n}}\n{fragment('a', 'a', 'nonsense')}"
    log = london.apply(manifest, status=FAILED_TO_COMPILE)

    for place in ["common.yaml:5:", "common.yaml:13:", "lon.yaml:5:", "site.pp:2:", "site.pp:4:"]:
        assert place in log
    assert "install.pp" not in log


def test_a_function_names_the_hiera_file_too(node):
    files = {
        "hiera.yaml": "version: 5\nhierarchy: [{name: role, path: '%{role}.yaml'}]\n",
        "data/edge.yaml": "profile::policies:\n  tiers: {a: {oder: 1}}\n",
    }
    write_tree(node.confdir, files)
    manifest = "node default { $role = 'edge' calicogen::validate(lookup('profile::policies')) }"
    assert "data/edge.yaml:2:" in node.apply(manifest, status=FAILED_TO_COMPILE)


def test_lookup_has_a_default_and_keeps_secrets(london):
    secret = "lookup_options: {calicogen::inventory: {convert_to: Sensitive}}\n"
    write_tree(london.confdir, {"data/common.yaml": SITES["data/common.yaml"] + secret})
    manifest = """
        $found = calicogen::lookup('calicogen::inventory')
        notice($found, $found.unwrap.keys, calicogen::lookup('none', { 'name' => 'a' }))
        calicogen::lookup('none')
    """
    log = london.apply(manifest, status=FAILED_TO_COMPILE)
    assert "[value redacted] [global_network_sets, global_network_policies] {name => a}" in log
    assert "no level of the hierarchy has the key 'none'" in log


def test_a_fragment_without_its_target_fails_the_catalog(node):
    log = node.apply(fragment("a", "a", "10.0.0.1/32", target="edge"), status=FAILED_TO_COMPILE)
    assert "Calicogen_inventory[edge], which is not in the catalog" in log
    assert "site.pp, line: 1" in log
