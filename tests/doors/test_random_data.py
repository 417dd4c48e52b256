"""`render --hiera` and `render --ansible-inventory` print the file that the real class and role write.

CALICOGEN_SEED picks other data, and CALICOGEN_SITES says how many hierarchies or hosts to compare.
"""

import json
import os
from random import Random

import pytest

from support.ansible import Controller
from support.layers import Layers, Plain, to_yaml, write_tree
from support.machine import ROOT
from support.puppet import Node, install_module

SEED = int(os.environ.get("CALICOGEN_SEED", "1"))
SITES = int(os.environ.get("CALICOGEN_SITES", "0"))

LEVELS = [
    ({"path": "nodes/%{trusted.certname}.yaml"}, ["data/nodes/cp1.example.com.yaml"]),
    (
        {"paths": ["site/%{facts.site}.yaml", "os/%{facts.os.family}.yaml"]},
        ["data/site/fra.yaml", "data/os/Debian.yaml", "data/site/ams.yaml"],
    ),
    (
        {"glob": "teams/*.{yaml,yml}"},
        ["data/teams/b.yaml", "data/teams/a.yml", "data/teams/a.yaml"],
    ),
    ({"mapped_paths": ["facts.roles", "role", "role/%{role}.yaml"]}, ["data/role/edge.yaml"]),
    ({"path": "%{::site}.json", "data_hash": "json_data", "datadir": "more"}, ["more/fra.json"]),
]
MERGES = [
    "first",
    "hash",
    "deep",
    "deep",
    {"strategy": "deep", "knockout_prefix": "--"},
    {"strategy": "deep", "merge_hash_arrays": True},
]
FACTS = {
    "clientcert": "cp1.example.com",
    "site": "fra",
    "roles": ["control", "edge"],
    "kernel": "Linux",
    "networking": {"fqdn": "cp1.example.com"},
    "os": {"family": "Debian", "hardware": "x86_64"},
}


def shared_values(random, plain=True):
    """The values that other keys refer to."""
    literal = Layers(random, plain=plain)
    return {
        "word": literal.word(),
        "net": literal.net(),
        "nets": literal.net_list(),
        "labels": {"zone": literal.word(), **literal.labels()},
        "number": literal.number(),
    }


def parameters(layers):
    return {
        "version": layers.random.choice(["3.30.7", "3.31.7", "v3.32.1"]),
        "cidr": "10.244.0.0/16",
        "mtu": layers.number(),
        "block_size": layers.random.choice([24, 27]),
        "encapsulation": "VXLAN",
        "ip_autodetection_cidrs": [layers.net()] * layers.random.randint(1, 2),
    }


def hiera_file(random, is_json, is_common, key):
    layers = Layers(
        random,
        words=[
            "%{facts.site}",
            "%{::site}-%{trusted.hostname}",
            "%{lookup('site::word')}",
            "%{hiera('site::labels.zone')}",
            "%{facts.roles.1}%{}",
            "%{scope('kernel')}%{literal('x')}",
        ],
        nets=["%{lookup('site::net')}", "%{alias('site::nets.0')}"],
        net_lists=["%{alias('site::nets')}"],
        label_maps=["%{alias('site::labels')}"],
        numbers=["%{alias('site::number')}"],
        plain=not is_json,
    )
    shared = {f"site::{name}": value for name, value in shared_values(random, not is_json).items()}
    given = parameters(layers) | {"installation_registry": "%{facts.site}.example.com/"}
    data = {
        f"calicogen::install::{name}": value for name, value in layers.some(given, 0.25).items()
    }
    data |= shared if is_common else layers.some(shared, 0.3)
    inventory = layers.inventory()
    sets = inventory.get("global_network_sets", {})
    if "c" in sets:
        sets["of-%{facts.site}"] = sets.pop("c")
    data |= layers.some({key: inventory}, 0.85)
    options = {
        random.choice([key, "^calicogen::.*inv"]): {"merge": random.choice(MERGES)},
        "site::nets": {"merge": random.choice(["unique", "deep"])},
        "site::labels": {"merge": random.choice(["hash", "deep"])},
        "calicogen::install::ip_autodetection_cidrs": {"merge": "unique"},
    }
    data["lookup_options"] = layers.some(options, 0.8 if is_common else 0.1)
    if is_common:
        data["calicogen::install::operator"] = Plain(random.choice(["true", "yes", "On"]))
        if key == "calicogen::inventory":
            data |= {key: inventory, "calicogen::install::lookup_key": key}
            data["calicogen::install::inventory"] = layers.inventory()
    return json.dumps(data) if is_json else f"---{to_yaml(data, random)}"


def environment(random):
    levels = [*random.sample(LEVELS, random.randint(1, 4)), ({"path": "common.yaml"}, [])]
    hierarchy = [{"name": f"level {index}", **level} for index, (level, _) in enumerate(levels)]
    defaults = {"datadir": "data", "data_hash": "yaml_data"}
    key = random.choice(["calicogen::install::inventory"] * 2 + ["calicogen::inventory"])
    paths = [path for _, paths in levels for path in paths if random.random() < 0.8]
    return {
        "hiera.yaml": to_yaml({"version": 5, "defaults": defaults, "hierarchy": hierarchy}, random),
        "manifests/site.pp": "include calicogen::install\n",
        "data/common.yaml": hiera_file(random, False, True, key),
        **{path: hiera_file(random, path.endswith(".json"), False, key) for path in paths},
    }


def test_hiera_gives_what_puppet_gives(calicogen, dist, tmp_path):
    modules = install_module(dist.puppet_module, tmp_path)
    node = Node(tmp_path / "node", modules)
    folder = tmp_path / "environments"
    names = [f"site_{index}" for index in range(SITES or 30)]
    for name in names:
        write_tree(folder / name, environment(Random(f"{SEED} {name}")))
    (tmp_path / "facts.json").write_text(json.dumps(FACTS))

    places = ("--confdir", node.confdir, "--environmentpath", folder, "--basemodulepath", modules)
    script = ROOT / "tests/doors/compile_catalogs.rb"
    done = node.run("ruby", script, *places, stdin=json.dumps(dict.fromkeys(names, FACTS)))
    catalogs = json.loads(done.stdout)

    for name in names:
        flags = ("--hiera", folder / name / "hiera.yaml", "--facts", tmp_path / "facts.json")
        ours = calicogen("render", *flags, status=None)
        assert ours.stdout == catalogs[name].get("manifests", ""), (
            name,
            catalogs[name],
            ours.stderr,
        )
        assert ours.returncode == ("error" in catalogs[name]), name
    rendered = {catalog.get("manifests") for catalog in catalogs.values()}
    assert len(rendered) > 0.7 * len(names), "too many catalogs fail to show anything"


def variables(random, is_json=False, is_all=False):
    layers = Layers(
        random,
        words=[
            "{{ inventory_hostname }}",
            "{{site_word}}",
            "{{ site_labels.zone }}-{{ inventory_hostname_short }}",
            "{{ site_labels['zone'] }}",
            "n{{ site_number }}",
            "{{ site_chain }}",
        ],
        nets=["{{ site_net }}", "{{ site_nets[0] }}", "{{ site_nets.0 }}"],
        net_lists=["{{ site_nets }}"],
        label_maps=["{{ site_labels }}"],
        numbers=["{{ site_number }}"],
        plain=not is_json,
    )
    shared = {f"site_{name}": value for name, value in shared_values(random, not is_json).items()}
    shared["site_chain"] = "to-{{ site_word }}"
    given = parameters(layers) | {"registry": "{{ inventory_hostname }}.example.com/"}
    data = layers.some({f"calicogen_{name}": value for name, value in given.items()}, 0.2)
    suffixes = ("", "__10", "__9", "__B", "__a")
    data |= layers.some(
        {f"calicogen_inventory{each}": layers.inventory() for each in suffixes}, 0.25
    )
    if is_all:
        return data | shared | {"calicogen_version": "3.31.7"}
    return data | layers.some(shared, 0.3)


def variable_files(random, stem):
    """The files of one group or host, in one of the layouts that Ansible reads, and some that it does not."""
    layouts = [
        [""],
        [".yml"],
        [".json"],
        [".yml", ".yaml"],
        ["/b.yml", "/a", "/c/d.json", "/.hidden.yml", "/b.yml~", "/e.txt", ".yml"],
    ]
    for ending in random.choice(layouts):
        data = variables(random, is_json=ending.endswith(".json"))
        yield stem + ending, json.dumps(data) if ending.endswith(".json") else to_yaml(data, random)


def variable_tree(random, hosts):
    names = ["web", "db", "fra", "ams", "eu", "prod", "edge"]
    random.shuffle(names)
    groups = {}
    for index, name in enumerate(names):
        own = variables(random) if random.random() < 0.4 else {}
        if random.random() < 0.3:
            own["ansible_group_priority"] = random.choice([0, 5])
        groups[name] = {
            "hosts": {host: {} for host in hosts if random.random() < 0.3},
            "children": {child: {} for child in names[index + 1 :] if random.random() < 0.2},
            "vars": own,
        }
    own = {host: variables(random) if random.random() < 0.3 else {} for host in hosts}
    top = {"hosts": own, "children": groups, "vars": variables(random, is_all=True)}
    files = {"inventory/hosts.yml": to_yaml({"all": top}, random)}
    owners = [f"group_vars/{name}" for name in ["all", *names]]
    for owner in owners + [f"host_vars/{host}" for host in hosts]:
        for folder in ("inventory/", ""):
            if random.random() < 0.5:
                files |= variable_files(random, folder + owner)
    return files


@pytest.mark.parametrize("hash_behaviour", ["replace", "merge"])
def test_variables_give_what_ansible_gives(calicogen, dist, tmp_path, hash_behaviour):
    hosts = [f"host{index}" for index in range(SITES or {"replace": 6, "merge": 2}[hash_behaviour])]
    ansible = Controller(dist, tmp_path)
    files = variable_tree(Random(f"{SEED} {hash_behaviour}"), hosts)
    files["ansible.cfg"] = f"[defaults]\nhash_behaviour = {hash_behaviour}\n"
    write_tree(tmp_path, files)
    dest = f"{tmp_path}/out/{{{{ inventory_hostname }}}}.yml"
    log = ansible.write_manifests(tmp_path, dest, "-i", "inventory", status=None)

    written = {path.stem: path.read_text() for path in tmp_path.glob("out/*.yml")}
    for host in hosts:
        flags = ("--ansible-inventory", "inventory", "--host", host)
        ours = calicogen("render", *flags, cwd=tmp_path, env=ansible.env, status=None)
        assert ours.stdout == written.get(host, ""), (host, log, ours.stderr)
        assert ours.returncode == (host not in written), host
    assert len(set(written.values())) > len(hosts) / 2, log
