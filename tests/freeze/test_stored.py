"""The files that users keep mean what they meant. tests/nomad/test_released.py has a host's state."""

import json

from support.cases import documents


def assert_same(release, name, today):
    assert release.objects(name, lambda: today) == sorted(today, key=as_text)


def as_text(value):
    return json.dumps(value, sort_keys=True)


def test_an_inventory_renders_the_same_manifests(release, calicogen):
    inventories = (release.files / name for name in ("cluster.yml", "shop.yml"))
    rendered = [calicogen("render", path, "--release", "3.33").stdout for path in inventories]
    assert_same(release, "rendered.jsonl", [each for text in rendered for each in documents(text)])


def test_a_lock_is_current_and_builds_its_bundle(calicogen, files, upstream):
    spec, lock = files / "bundle/crds.yml", files / "bundle/crds.yml.lock"
    stored = lock.read_text()
    calicogen("crds", "lock", spec, "--source", upstream)
    assert lock.read_text() == stored

    built = documents(calicogen("crds", "build", spec, "--source", upstream).stdout)
    locked = [
        name for source in documents(stored)[0]["sources"].values() for name in source["crds"]
    ]
    assert sorted(crd["metadata"]["name"] for crd in built) == sorted(locked)


def test_a_nomad_spec_keeps_every_address(release, calicogen, files, tmp_path):
    """A host's own copy of the spec is a stored file too."""

    def addresses(root):
        conflists = sorted((root / "opt/cni/config").iterdir())
        plugins = [each for path in conflists for each in json.loads(path.read_text())["plugins"]]
        return [(each.get("bridge"), each["ipam"]) for each in plugins if "ipam" in each]

    host = files / "nomad/host"
    assert addresses(host)
    for number, spec in enumerate([files / "nomad/site.yml", host / "etc/calicogen/nomad.yml"]):
        calicogen("nomad", "plan", spec, "--dry-run")
        calicogen("nomad", "render", spec, "--host", "nomad01", "--out-dir", tmp_path / str(number))
        assert addresses(tmp_path / str(number)) == addresses(host)
