"""`--hiera`. tests/doors/test_random_data.py compares it with Puppet."""

import json

import pytest

from support.cases import documents
from support.layers import write_tree

HIERARCHY = """\
version: 5
defaults: {datadir: data, data_hash: yaml_data}
hierarchy:
  - {name: site, path: "site/%{facts.site}.yaml"}
  - {name: common, path: common.yaml}
"""
COMMON = """\
calicogen::install::version: "3.31.7"
calicogen::install::operator: true
calicogen::install::inventory:
  global_network_sets:
    admins: {nets: [192.0.2.0/28]}
  workloads:
    shop/web: {labels: {app: web}}
"""
FLAGS = ("--hiera", "hiera.yaml", "--fact", "site=fra")


@pytest.fixture
def site(tmp_path):
    def write(fra="", common=COMMON, hierarchy=HIERARCHY):
        files = {"hiera.yaml": hierarchy, "data/common.yaml": common, "data/site/fra.yaml": fra}
        return write_tree(tmp_path, files)

    return write


def names(done):
    return [f"{each['kind']}/{each['metadata']['name']}" for each in documents(done.stdout)]


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("render", "cidr: 10.245.0.0/16"),
        ("import", "cidr: 10.245.0.0/16"),
        ("images", "quay.io/calico/node:v3.31.7"),
        ("policy map", "shop/web"),
        ("policy can-reach --from shop/web --to 192.0.2.1 --port tcp/80", "allow"),
    ],
)
def test_a_command_takes_it_in_place_of_inputs(calicogen, site, command, shown):
    folder = site("calicogen::install::cidr: 10.245.0.0/16\n")
    assert shown in calicogen(*command.split(), *FLAGS, cwd=folder).stdout


def test_an_operation_takes_it(calicogen, site):
    hierarchy = str(site("calicogen::install::mtu: 1440\n") / "hiera.yaml")
    answer = calicogen.call("render", hiera=hierarchy, fact={"site": "fra"})
    assert answer["result"][0]["spec"]["calicoNetwork"]["mtu"] == 1440


def test_apply_writes_it_under_the_name_that_the_class_uses(calicogen, site, apiservers, upstream):
    cluster = apiservers()
    install = ("install", "--kubeconfig", cluster.kubeconfig, "--source", upstream / "calico-3.31")
    common = COMMON.replace("operator: true", "operator: false")
    calicogen(*install, *FLAGS, cwd=site(common=common))

    admins = cluster.get("crd.projectcalico.org/v1", "GlobalNetworkSet", "admins")
    assert '"calico"' in admins["metadata"]["annotations"]["projectcalico.org/metadata"]
    assert cluster.get("apps/v1", "DaemonSet", "calico-node", "kube-system")
    calicogen(
        "diff", "--kubeconfig", cluster.kubeconfig, "--prune", *FLAGS, cwd=site(common=common)
    )

    folder = site(common=common.replace("192.0.2.0/28", "'ENC[PKCS7,MIIBeQ==]'"))
    done = calicogen(
        "apply", "--kubeconfig", cluster.kubeconfig, "--prune", *FLAGS, cwd=folder, status=1
    )
    assert "guard-unread-input" in done.stderr
    assert "data/common.yaml:5" in done.stderr

    changed = common.replace("192.0.2.0/28", "192.0.2.0/24")
    vault = HIERARCHY + "  - {name: secrets, lookup_key: hiera_vault}\n"
    folder = site(common=changed, hierarchy=vault)
    done = calicogen("apply", "--kubeconfig", cluster.kubeconfig, *FLAGS, cwd=folder, status=1)
    assert "guard-unread-input" in done.stderr
    assert "hiera.yaml:6" in done.stderr
    assert cluster.get("crd.projectcalico.org/v1", "GlobalNetworkSet", "admins") == admins
    cluster.stop()


@pytest.mark.parametrize(
    ("fra", "code", "line"),
    [
        ("\ncalicogen::install::encapsulation: IPIPP", "unknown-value", 2),
        ("calicogen::install::mtu: '1440'", "invalid-value", 1),
        ("calicogen::install::version: 3.30", "invalid-value", 1),
        (
            "calicogen::install::cidr: '%{lookup(\"net\")}'\nnet: 10.0.0.1/8",
            "installation-pool-host-bits",
            2,
        ),
        ("calicogen::install::inventory: |\n  tiers:\n    a: {order: x}\n", "wrong-type", 3),
        (
            "calicogen::install::inventory:\n  tiers: {a: {labels: {b: 2024-01-01}}}",
            "invalid-value",
            2,
        ),
        ("a: '%{alias(\"a\")}'\ncalicogen::install::cidr: '%{alias(\"a\")}'", "invalid-value", 1),
        ("calicogen::install::cidr: '%{facts.net}'", "missing-fact", 1),
        ("calicogen::install::lookup_key: no::such", "invalid-value", 1),
        ("lookup_options: {'^calicogen::install::inv': deep}", "invalid-value", 1),
        ("lookup_options: {'^calicogen::install::inv': {merg: deep}}", "unknown-parameter", 1),
        ("ntp::servers: [a\nb: c: d", "yaml-syntax", 2),
        ("calicogen::install::mtu: 1400\ncalicogen::install::mtu: 1440", "duplicate-key", 2),
    ],
)
def test_a_finding_has_the_data_file_and_line(calicogen, site, fra, code, line):
    (found,) = calicogen.diagnostics(*FLAGS, cwd=site(fra))
    assert (found["code"], found["file"], found["line"]) == (code, "data/site/fra.yaml", line)


def test_other_classes_data_is_not_judged(calicogen, site):
    fra = "ntp::since: 2024\nntp::key: '%{facts.none}'\nntp::a: {b: 1, b: 2}\nip_pools: [x]\n"
    assert calicogen.diagnostics(*FLAGS, cwd=site(fra)) == []


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        ("calicogen::install::cdir", "cidr"),
        ("calicogen::instal::cidr", "cidr"),
        ("calicogen::install:cidr", "cidr"),
        ("calicogen::install::registry", "installation_registry"),
        ("calicogen::mtu", "mtu"),
    ],
)
def test_a_misspelt_key_gets_a_suggestion(calicogen, site, key, meant):
    (found,) = calicogen.diagnostics(*FLAGS, cwd=site(f"{key}: x\n"))
    assert (found["code"], found["line"]) == ("unknown-parameter", 1)
    assert f"`calicogen::install::{meant}`" in found["help"]


@pytest.mark.parametrize("value", ["ENC[PKCS7,MIIBeQ==]", "%{profile::base::net}"])
def test_an_object_with_an_unknown_value_is_left_out_and_the_rest_of_it_is_checked(
    calicogen, site, value
):
    common = COMMON.replace("  workloads:", f"    vpn: {{nets: ['{value}']}}\n  workloads:")
    done = calicogen("render", *FLAGS, cwd=site(common=common))
    assert names(done) == ["Installation/default", "APIServer/default", "GlobalNetworkSet/admins"]
    assert "1 unknown value\n  data/common.yaml:6: " in done.stderr

    folder = site(common=common.replace("vpn: {", "vpn: {lables: {}, "))
    assert [found["line"] for found in calicogen.diagnostics(*FLAGS, cwd=folder)] == [6]


def test_manifests_keep_their_index_and_secrets_stay_hidden(calicogen, site):
    secret = "{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {key: %s}}"
    manifests = [secret % ("a", "'ENC[PKCS7,YQ==]'"), secret % ("b", "\"%{alias('bgp::key')}\"")]
    fra = (
        f"bgp::key: 918273\ncalicogen::install::inventory: {{manifests: [{', '.join(manifests)}]}}"
    )
    said = calicogen("validate", *FLAGS, cwd=site(fra), status=1).stderr
    assert "fra.yaml:1:11\n = note: at manifests[1].stringData.key" in said
    said += calicogen("validate", *FLAGS, cwd=site("bgp::key: 918273: x"), status=1).stderr
    assert "918273" not in said


def test_a_file_that_ends_at_a_sections_key_counts_as_unread(calicogen, site):
    folder = site(common=COMMON + "  global_network_policies:\n")
    done = calicogen("render", *FLAGS, "--passed-over", "json", cwd=folder)
    (entry,) = json.loads(done.stderr)["passed_over"]
    assert (entry["file"], entry["line"], entry["category"]) == ("data/common.yaml", 8, "unread")


def test_a_level_that_only_puppet_can_read_is_named(calicogen, site):
    vault = HIERARCHY + "  - {name: secrets, lookup_key: hiera_vault}\n"
    assert "`secrets`" in calicogen("render", *FLAGS, cwd=site(hierarchy=vault)).stderr


def test_lookup_key_keeps_commons_objects_and_replaces_its_lists(calicogen, site):
    common = COMMON.replace("install::inventory", "inventory")
    fra = "calicogen::inventory:\n  global_network_sets:\n    admins: {nets: [198.51.100.0/28]}\n"
    folder = site(fra + "    vpn: {nets: [203.0.113.0/28]}\n", common)
    rendered = documents(
        calicogen("render", *FLAGS, "--lookup-key", "calicogen::inventory", cwd=folder).stdout
    )
    assert [each["spec"]["nets"] for each in rendered[2:]] == [
        ["198.51.100.0/28"],
        ["203.0.113.0/28"],
    ]


def test_an_inventory_that_the_class_never_gets_is_named(calicogen, site):
    folder = site(common=COMMON.replace("calicogen::install::inventory", "profile::calico::data"))
    assert (
        "`profile::calico::data` may hold an inventory"
        in calicogen("render", *FLAGS, cwd=folder).stderr
    )


@pytest.mark.parametrize(
    "facts",
    [
        "site: fra\n",
        json.dumps({"name": "cp1", "values": {"site": "fra"}}),
        "--- !ruby/object:Puppet::Node::Facts\nname: cp1\nvalues: {site: fra}\n",
    ],
)
def test_facts_come_from_a_file_and_a_flag_wins(calicogen, site, facts):
    folder = write_tree(site("calicogen::install::mtu: 1440\n"), {"facts": facts})
    flags = ("render", "--hiera", "hiera.yaml", "--facts", "facts")
    assert "mtu: 1440" in calicogen(*flags, cwd=folder).stdout
    assert "mtu" not in calicogen(*flags, "--fact", "site=", cwd=folder).stdout


def test_a_missing_fact_is_named(calicogen, site):
    twice = HIERARCHY + "  - {name: more, path: '%{::site}.yaml'}\n"
    done = calicogen("render", "--hiera", "hiera.yaml", cwd=site(hierarchy=twice), status=1)
    assert done.stderr.count("error[") == 1
    assert done.stdout == ""
    assert "the fact `site` was not given\n --> hiera.yaml:4" in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "words", "line"),
    [
        ("version: 5", ":backends: [yaml]", "version 5", 1),
        ("hierarchy:", "heirarchy:", "did you mean `hierarchy`", 3),
        ("path: common", "pth: common", "did you mean `path`", 5),
        ("name: common", "name: site", "two levels", 5),
        (", path: common.yaml", "", "has no `path`", 5),
        ("path: common.yaml", "paths: common.yaml", "takes a list", 5),
        ("%{facts.site}", "%{lookup('site')}", "no function", 4),
        ('"site/%{facts.site}.yaml"', "%{facts.site}.yaml", "template", 4),
    ],
)
def test_a_broken_hierarchy_is_named(calicogen, site, old, new, words, line):
    (found,) = calicogen.diagnostics(*FLAGS, cwd=site(hierarchy=HIERARCHY.replace(old, new)))
    assert (found["severity"], found["file"], found["line"]) == ("error", "hiera.yaml", line)
    assert words in f"{found['message']} {found['help']}"


def test_a_hierarchy_that_finds_no_file_is_an_error(calicogen, site):
    folder = site(hierarchy=HIERARCHY.replace("datadir: data", "datadir: hieradata"))
    assert [found["code"] for found in calicogen.diagnostics(*FLAGS, cwd=folder)] == ["no-input"]
    assert "none.yaml" in calicogen("render", "--hiera", "none.yaml", cwd=folder, status=2).stderr


def test_references_that_multiply_meet_a_limit(calicogen, site):
    aliases = ([f"%{{alias('k{n + 1}')}}"] * 9 for n in range(12))
    levels = "".join(f"k{n}: {json.dumps(each)}\n" for n, each in enumerate(aliases))
    fra = f"calicogen::install::inventory: \"%{{alias('k0')}}\"\n{levels}k12: []\n"
    assert "limit-exceeded" in calicogen("validate", *FLAGS, cwd=site(fra), status=1).stderr


@pytest.mark.parametrize(
    "data",
    [
        "cidr: \"%{lookup('db::password')}\"\ndb::password: hunter2",
        "cidr: \"%{lookup('db.password')}/16\"\ndb: {password: hunter2}",
        "cidr: \"%{lookup('secrets.db')}\"\nsecrets: {db: hunter2}",
        "cidr: \"%{lookup('db::password_prod')}\"\ndb::password_prod: hunter2",
        "cidr: \"%{lookup('apiToken')}\"\napiToken: hunter2",
        "encapsulation: \"%{alias('api::token')}\"\napi::token: hunter2",
        "mtu: \"%{alias('api::token')}\"\napi::token: hunter2",
        "cidr: \"%{lookup('range')}\"\nrange: \"%{lookup('api::token')}/16\"\napi::token: hunter2",
        "cidr: \"%{lookup('pin')}\"\npin: hunter2\nlookup_options: {pin: {convert_to: Sensitive}}",
    ],
)
def test_a_credential_that_is_looked_up_into_a_field_is_not_shown(calicogen, site, data):
    folder = site(f"calicogen::install::{data}\n")
    for flags in FLAGS, ("data/site/fra.yaml",):
        assert "hunter2" not in calicogen("validate", *flags, cwd=folder, status=1).stderr


def test_an_interpolation_without_quotes_is_told_to_get_them(calicogen, site):
    folder = site("calicogen::install::cidr: %{lookup('range')}\n")
    assert "in quotes" in calicogen("validate", *FLAGS, cwd=folder, status=1).stderr


def test_another_value_that_is_looked_up_is_shown(calicogen, site):
    folder = site("calicogen::install::cidr: \"%{lookup('bypass')}\"\nbypass: nowhere\n")
    assert "`nowhere`" in calicogen("validate", *FLAGS, cwd=folder, status=1).stderr
