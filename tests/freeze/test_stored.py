"""The files that users keep mean what they meant. tests/nomad/test_released.py has a host's state."""

import json

import pytest

from support.cases import documents
from support.released import holding

INVENTORIES = ("files/cluster.yml", "files/shop.yml", "files/inventories/*.yml")
# The flags that read each kind of data, in the folder of that name.
DATA = {
    "hiera": ("--hiera", "hiera.yaml", "--facts", "facts.yaml"),
    "ansible": ("--ansible-inventory", "hosts.ini"),
}


def each_release_with(*patterns):
    return pytest.mark.parametrize("release", holding(*patterns), ids=str)


def assert_same(release, name, today):
    assert release.objects(name, lambda: today) == sorted(today, key=as_text)


def as_text(value):
    return json.dumps(value, sort_keys=True)


@each_release_with(*INVENTORIES)
def test_an_inventory_renders_the_same_manifests(release, calicogen):
    inventories = (path for pattern in INVENTORIES for path in release.folder.glob(pattern))
    rendered = [calicogen("render", path, "--release", "3.33").stdout for path in inventories]
    assert_same(release, "rendered.jsonl", [each for text in rendered for each in documents(text)])


@pytest.mark.parametrize(
    ("release", "kind"), [(one, kind) for kind in DATA for one in holding(f"files/{kind}")], ids=str
)
def test_a_sites_data_renders_the_same_manifests(release, kind, calicogen, files):
    rendered = calicogen("render", *DATA[kind], cwd=files / kind).stdout
    assert_same(release, f"rendered-{kind}.jsonl", documents(rendered))


@each_release_with("files/mirror")
def test_a_mirror_is_read_and_keeps_its_layout(calicogen, files, tmp_path):
    """calls.yml installs from it."""
    stored, copy = files / "mirror", tmp_path / "copy"
    calicogen("mirror", files / "offline.yml", "--source", stored, "--out-dir", copy)
    before, today = ((each / "SHA256SUMS").read_text().splitlines() for each in (stored, copy))
    assert set(before) <= set(today)


@each_release_with("files/bundle")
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


@each_release_with("files/nomad/host")
def test_a_nomad_spec_keeps_every_address(calicogen, files, tmp_path):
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
