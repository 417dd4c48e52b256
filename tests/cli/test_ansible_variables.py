"""`--ansible-inventory`. tests/doors/test_random_data.py compares it with ansible-playbook."""

import json
import re

import pytest

from support.cases import documents
from support.layers import write_tree
from support.machine import need

HOSTS = """\
[fra]
cp-fra
[ams]
cp-ams calicogen_mtu=8980
[workers]
w1
[control_plane:children]
fra
ams
"""
FILES = {
    "hosts": HOSTS,
    "group_vars/all.yml": "calicogen_inventory:\n  tiers:\n    platform: {order: 100}\n",
    "group_vars/control_plane.yml": "calicogen_version: 3.31.7\nkube_version: '{{ a | b }}'\n",
}
FLAGS = ("--ansible-inventory", "hosts")
CIPHERTEXT = "$ANSIBLE_VAULT;1.1;AES256\n  3132333435\n"


@pytest.fixture
def site(tmp_path, monkeypatch):
    need("ansible-inventory")
    monkeypatch.setenv("ANSIBLE_HOME", str(tmp_path / ".ansible"))
    return lambda more: write_tree(tmp_path, FILES | more)


def test_every_host_is_checked_and_a_shared_fault_is_told_once(calicogen, site):
    folder = site(
        {
            "hosts": HOSTS.replace("8980", "-5"),
            "group_vars/all.yml": "calicogen_inventory:\n  tiers:\n    platform: {oder: 100}\n",
            "group_vars/fra/net.yml": "calicogen_cidr: '{{ net.pods }}'\nnet:\n  pods: 10.0.0.0/33\n",
            "host_vars/cp-fra.yml": "calicogen_blocksize: 24\ncalicogen_inventory_x: {tiers: {}}\n",
            "host_vars/w1.yml": "calicogen_encapsulation: IPIPP\n",
        }
    )
    found = {
        (each["file"], each["line"]): each for each in calicogen.diagnostics(*FLAGS, cwd=folder)
    }
    assert sorted(found) == [
        ("group_vars/all.yml", 3),
        ("group_vars/fra/net.yml", 3),
        ("host_vars/cp-fra.yml", 1),
        ("host_vars/cp-fra.yml", 2),
        ("host_vars/w1.yml", 1),
        ("hosts", 4),
    ]
    assert "`calicogen_block_size`" in found["host_vars/cp-fra.yml", 1]["help"]
    assert "`calicogen_inventory__x`" in found["host_vars/cp-fra.yml", 2]["help"]


def test_the_summary_names_the_hosts_and_a_shared_unknown_value_once(calicogen, site):
    folder = site({"group_vars/all.yml": "calicogen_cidr: '{{ a | b }}'\n"})
    said = calicogen("validate", *FLAGS, cwd=folder).stderr
    assert said.count("group_vars/all.yml:1") == 1
    assert re.findall("note: (.*): no findings", said) == ["cp-ams", "cp-fra"]


def test_hosts_that_share_the_roles_variables_differ_in_what_those_name(calicogen, site):
    files = {
        "hosts": "a net=10.1.0.0/16\nb net=10.1.0.0/33\nc\nd\ne\n",
        "group_vars/all.yml": "calicogen_version: 3.31.7\ncalicogen_cidr: '{{ net }}'\n",
        "host_vars/c.yml": "net: 10.1.0.0/16\n",
        "host_vars/d.yml": "net: 10.1.0.0/34\n",
        "host_vars/e.yml": "net: 10.1.0.0/16\ncalicogen_inventory__e: {tiers: {a: {oder: 1}}}\n",
    }
    found = calicogen.diagnostics(*FLAGS, cwd=site(files))
    assert [each["file"] for each in found] == [
        "group_vars/all.yml",
        "host_vars/d.yml",
        "host_vars/e.yml",
    ]


def test_render_needs_a_host_only_where_hosts_differ(calicogen, site):
    assert "`cp-ams`, `cp-fra`" in calicogen("render", *FLAGS, cwd=site({}), status=2).stderr
    assert "mtu: 8980" in calicogen("render", *FLAGS, "--host", "cp-ams", cwd=site({})).stdout
    alike = site({"hosts": HOSTS.replace(" calicogen_mtu=8980", "")})
    assert "kind: Tier" in calicogen("render", *FLAGS, cwd=alike).stdout


def test_templates_and_vault_values_are_unknown(calicogen, site):
    sets = f"""\
secret: !vault |
  {CIPHERTEXT}
calicogen_inventory__sets:
  global_network_sets:
    a: {{nets: ["{{{{ secret }}}}"]}}
    b: {{nets: "{{{{ groups.workers | map('extract', hostvars, 'ip') }}}}"}}
    c: {{nets: ["{{{{ set_in_the_play }}}}"]}}
    d: {{nets: ["{{{{ ansible_facts.net }}}}"], annotations: {{a: !unsafe "{{{{ b }}}}"}}}}
"""
    folder = site({"group_vars/fra/sets.yml": sets, "group_vars/fra/vault.yml": CIPHERTEXT})
    flags = (*FLAGS, "--host", "cp-fra", "--fact", "ansible_net=192.0.2.0/24")
    done = calicogen("render", *flags, cwd=folder)

    (known,) = [each for each in documents(done.stdout) if each["kind"] == "GlobalNetworkSet"]
    assert (known["spec"]["nets"], known["metadata"]["annotations"]) == (
        ["192.0.2.0/24"],
        {"a": "{{ b }}"},
    )
    assert "passed over 3 unknown values" in done.stderr
    assert "group_vars/fra/vault.yml: it is encrypted" in done.stderr


@pytest.mark.parametrize(
    ("files", "flags", "status", "words"),
    [
        ({}, ("--host", "cp-far"), 2, "did you mean `cp-fra`"),
        ({"hosts": "[a\n"}, (), 2, "ansible-inventory failed"),
        ({"group_vars/fra.yml": "a: [b\nc: d: e\n"}, (), 1, "group_vars/fra.yml:2"),
        (
            {"hosts": "w1\n", "group_vars/all.yml": "calico_mtu: 1\n"},
            (),
            1,
            "no host has a variable",
        ),
    ],
)
def test_what_cannot_be_read_is_named(calicogen, site, files, flags, status, words):
    assert words in calicogen("validate", *FLAGS, *flags, cwd=site(files), status=status).stderr


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("cp1 ansible_password=two hunter2", 2, "Expected key=value"),
        ("cp1 ansible_password='hunter2", 2, "host definition"),
        ("cp1 calicogen_mtu=x ansible_become_pass=hunter2", 1, "hosts:2"),
        ("cp1 calicogen_cidr='{{ creds_db }}' creds_db=hunter2", 1, "[redacted]"),
        ("cp1 calicogen_cidr='{{ api_token }}' api_token=hunter2", 1, "[redacted]"),
    ],
)
def test_a_hosts_password_is_never_shown(calicogen, site, line, status, words):
    folder = site({"hosts": f"[control_plane]\n{line}\n"})
    said = calicogen("validate", *FLAGS, cwd=folder, status=status).stderr
    assert words in said
    assert "hunter2" not in said


def test_a_template_without_quotes_is_told_to_get_them(calicogen):
    variables = "calicogen_version: '3.31'\ncalicogen_cidr: {{ range }}\n"
    assert "in quotes" in calicogen("validate", "-", stdin=variables, status=1).stderr


def test_braces_as_import_writes_them_are_text(calicogen, site):
    text = "{{ $labels.node }} {% if x %} {# y #}"
    tier = {"order": 100, "annotations": {"alert": text.replace("{", "{{ '{' }}")}}
    variables = json.dumps({"calicogen_inventory": {"tiers": {"platform": tier}}})
    folder = site({"group_vars/all.yml": variables})
    rendered = documents(calicogen("render", *FLAGS, "--host", "cp-fra", cwd=folder).stdout)
    (found,) = [each for each in rendered if each["kind"] == "Tier"]
    assert found["metadata"]["annotations"] == {"alert": text}


def test_without_ansible_it_says_what_to_install(calicogen, site):
    done = calicogen("validate", *FLAGS, cwd=site({}), env={"PATH": "/none"}, status=2)
    assert "ansible-core" in done.stderr
