"""The `manifests` module."""

import json
import stat

from steps import task
from support.layers import read_tree
from support.machine import ROOT

SHOP = {
    "installation": {"calico_network": {"mtu": 1400}},
    "network_policies": {
        "shop/api": {"selector": {"app": "api"}, "ingress": [{"action": "Allow", "ports": [3000]}]}
    },
}


def write(name, dest, inventory=SHOP, keywords=None, **options):
    return task(name, "manifests", keywords, inventory=inventory, dest=str(dest), **options)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_writes_what_the_command_writes_and_then_nothing(ansible_with_wheel, calicogen, tmp_path):
    example = ROOT / "examples/cluster.yml"
    inventory = f"{{{{ lookup('file', '{example}') | from_yaml }}}}"
    out = tmp_path / "a folder"
    tasks = [
        write("folder", out / "yaml", inventory),
        write("json folder", out / "json", inventory, format="json"),
        write("stream", out / "all.yaml", inventory),
        write("list", out / "all.json", inventory),
    ]
    assert ansible_with_wheel.play(tasks, "--check").changed == 4
    assert not out.exists()

    assert ansible_with_wheel.play(tasks).changed == 4
    expected = tmp_path / "expected"
    calicogen("render", example, "--out-dir", expected / "yaml")
    calicogen("render", example, "--out-dir", expected / "json", "-o", "json")
    (expected / "all.yaml").write_text(calicogen("render", example).stdout)
    (expected / "all.json").write_text(calicogen("render", example, "-o", "json").stdout)
    assert read_tree(out) == read_tree(expected)

    assert ansible_with_wheel.play(tasks).changed == 0


def test_diff_mode_and_prune(ansible, tmp_path):
    edited = {"installation": {"calico_network": {"mtu": 1380}}}
    kept = [tmp_path / "README.md", tmp_path / ".github/ci.yml"]
    for file in kept:
        file.parent.mkdir(exist_ok=True)
        file.touch()
    tasks = [
        write("first", tmp_path, keywords={"diff": False}),
        write("preview", tmp_path, edited, {"check_mode": True}, prune=True),
        write("untouched", tmp_path),
        write("mode", tmp_path, mode="0640"),
        write("no prune", tmp_path, edited, {"diff": False}),
        write("prune", tmp_path, edited, prune=True),
    ]
    ran = ansible.play(tasks, "--diff")

    assert "-    mtu: 1400\n+    mtu: 1380" in ran.log
    assert ran["preview"]["removed_files"] == [str(tmp_path / "shop/api-np.yml")]
    assert not ran["untouched"]["changed"]
    assert len(ran["mode"]["changed_files"]) == 2
    assert ran["no prune"]["removed_files"] == []
    assert ran["prune"]["changed"]
    assert set(read_tree(tmp_path)) == {"README.md", ".github/ci.yml", "default-installation.yml"}
    assert mode(tmp_path / "default-installation.yml") == 0o640


def test_faults_fail_the_task_and_write_nothing(ansible, tmp_path):
    out = tmp_path / "out"
    (tmp_path / "file").touch()
    # The first of two files could be written here, but not the second.
    half = tmp_path / "half"
    half.mkdir()
    (half / "shop").touch()
    tasks = [
        write("invalid", out, [SHOP, {"installation": {"calico_network": {"mtu": "large"}}}]),
        write("undefined", out, {"installation": {"registry": "{{ no_such_registry }}"}}),
        write("number", out, release=3.30),
        write("option", out, prun=True),
        write("in the way", tmp_path / "file/out"),
        write("no dest", "", keywords={"check_mode": True}, prune=True),
        write("no name", f"{out}/", layout="file"),
        write("half", half),
        write("owner", half / "all.yml", owner="no-such-user"),
        write("omitted", tmp_path / "ok.yml", {"api_server": {"name": "{{ omit }}"}}),
    ]
    ran = ansible.play([{"block": tasks, "ignore_errors": True}])

    assert [found["path"] for found in ran["invalid"]["diagnostics"]] == [
        "installation.calico_network.mtu"
    ]
    assert "installation.calico_network.mtu" in ran["invalid"]["msg"]
    assert "'no_such_registry' is undefined" in ran["undefined"]["msg"]
    assert "in quotes" in ran["number"]["msg"]
    assert "prun" in ran["option"]["msg"]
    assert "Not a directory" in ran["in the way"]["msg"]
    assert "`dest` is empty" in ran["no dest"]["msg"]
    assert "must name a file" in ran["no name"]["msg"]
    assert "no-such-user" in ran["owner"]["msg"]
    assert ran["half"]["failed"]
    assert read_tree(half) == {"shop": b""}
    assert not out.exists()
    assert "name: default" in (tmp_path / "ok.yml").read_text()


def test_secrets_reach_the_files_and_no_log(ansible, vault, tmp_path):
    def inventory(which, mtu):
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s", "namespace": "n"}}
        return {
            "installation": {"calico_network": {"mtu": mtu}},
            "tiers": {"a": {"order": 1, "annotations": {"note": f"{{{{ {which}_note }}}}"}}},
            "manifests": [secret | {"stringData": {"key": f"{{{{ 'hunter' ~ '{which}' }}}}"}}],
        }

    (tmp_path / "inline.yml").write_text(f"old_note: {vault.inline('hunter-inline')}")
    (tmp_path / "whole.yml").write_text(vault.encrypt("new_note: hunter-whole"))
    places = [("all.yml", {}), ("yaml", {}), ("json", {"format": "json"})]
    tasks = [
        write(f"{which} {place}", tmp_path / "out" / place, inventory(which, mtu), **options)
        for which, mtu in [("old", 1400), ("new", 1380)]
        for place, options in places
    ]
    files = ("-e", f"@{tmp_path}/inline.yml", "-e", f"@{tmp_path}/whole.yml")
    ran = ansible.play(tasks, "--diff", "-vvv", *files, *vault.flags)

    assert "hunter" not in ran.log
    assert ran.changed == 6
    assert "# Secret: hidden, as it holds a secret, new or changed" in ran.log
    assert ran.log.count("+    mtu: 1380") == 2
    for name, content in read_tree(tmp_path / "out").items():
        assert (b"hunter" in content) == ("installation" not in name)
        assert (mode(tmp_path / "out" / name) == 0o600) == (b"hunter" in content)
    assert "hunter-whole" in (tmp_path / "out/all.yml").read_text()


def test_a_secret_stays_hidden_in_any_form_and_when_it_is_pruned(ansible, tmp_path):
    def noted(name, secret, secrets):
        inventory = {"tiers": {name: {"order": 1, "annotations": {"note": secret}}}}
        return write(name, tmp_path, inventory, secrets=secrets, prune=True)

    escaped = 'hunter\u00a0"one"'
    text = "tiers: {c: {order: 1, annotations: {note: hunter-two}}}"
    tasks = [
        noted("a", escaped, escaped),
        noted("b", "80486", [80486]),
        write("text", tmp_path, text, secrets=[text]),
    ]
    ran = ansible.play(tasks, "--diff")

    assert ran["b"]["removed_files"] == [str(tmp_path / "a-tier.yml")]
    assert "hunter" not in ran.log
    assert "note:" not in ran.log
    assert mode(tmp_path / "b-tier.yml") == mode(tmp_path / "c-tier.yml") == 0o600


def test_a_private_file_is_never_shown(ansible, tmp_path):
    """As keepalived's is written, with a password, with another, and then without."""

    def written(name, content, mode):
        files = [{"path": "a.conf", "content": content, "mode": mode}]
        payload = json.dumps({"files": files, "secrets": []})
        return task(name, "files", dest=str(tmp_path), payload=payload)

    tasks = [
        written("set", "hunter-one", "0600"),
        written("changed", "hunter-two", "0600"),
        written("gone", "open", "0644"),
        written("shown", "wide open", "0644"),
    ]
    ran = ansible.play(tasks, "--diff")

    assert ran.changed == 4
    assert "hunter" not in ran.log
    assert "+wide open" in ran.log


def test_a_target_needs_no_calicogen(ansible, target):
    tasks = [write("etc", "/etc/calico/manifests"), write("home", "~/calico.yml")]
    assert ansible.play(tasks, hosts=target.hosts).changed == 2
    assert "kind: NetworkPolicy" in target.path("/etc/calico/manifests/shop/api-np.yml").read_text()
    assert (target.folder / "calico.yml").exists()
