"""`calicogen mirror`."""

import itertools
import json

import pytest

from support.layers import read_tree
from support.machine import run
from support.releases import ReleaseServer, calicoctl


@pytest.fixture
def source(upstream):
    server = ReleaseServer(upstream)
    yield server
    server.stop()


@pytest.fixture
def mirror(calicogen, source, tmp_path):
    """Mirror a version into `folder`, with a cache that is empty each time."""
    folder, runs = tmp_path / "mirror", itertools.count()

    def call(version, *flags, source=source.url, **options):
        inventory = {"version": version, "installation": {"registry": "registry.example.com/"}}
        return calicogen(
            *("mirror", "-", "--out-dir", folder, "--source", source, *flags),
            stdin=json.dumps(inventory),
            env={"XDG_CACHE_HOME": str(tmp_path / f"cache-{next(runs)}")},
            **options,
        )

    call.folder = folder
    return call


def test_a_folder_serves_two_versions(calicogen, mirror, upstream, tmp_path):
    mirror("3.30.7")
    answer = json.loads(mirror("3.31.7", "-o", "json").stdout)
    files = read_tree(mirror.folder)
    assert (answer["changed"], answer["left_out"]) == (True, [])
    for version in ("3.30.7", "3.31.7"):
        for name in ("tigera-operator.yaml", "operator-crds.yaml", "calico.yaml"):
            published = (upstream / f"calico-{version[:4]}" / name).read_bytes()
            assert files[f"v{version}/manifests/{name}"] == published
        binary = tmp_path / "calicoctl"
        flags = ("--release", version, "--arch", "arm64", "--source", mirror.folder)
        calicogen("calicoctl", *flags, "--dest", binary)
        assert binary.read_bytes() == calicoctl(version, "arm64")

    checked = run("sha256sum", "--check", "--strict", "SHA256SUMS", cwd=mirror.folder).stdout
    assert {line.split(":")[0] for line in checked.splitlines()} == set(files) - {"SHA256SUMS"}
    pairs = [line.split() for line in files["image-pairs.txt"].decode().splitlines()]
    assert ["quay.io/calico/node:v3.31.7", "registry.example.com/calico/node:v3.31.7"] in pairs
    assert files["images.txt"].decode().split() == [image for _, image in pairs]
    assert mirror("3.31.7").stdout.endswith(" 0 changed\n")


@pytest.mark.parametrize(
    ("path", "route", "cause"),
    [
        ("manifests/tigera-operator.yaml", b"kind: Other\n", "sha256"),
        ("manifests/calico-typha.yaml", b"kind: Other\n", "sha256"),
        ("manifests/operator-crds.yaml", (404, b""), "operator-crds.yaml"),
        ("calicoctl-linux-arm64", b"cut off", "sha256"),
        ("calicoctl-linux-arm64", (404, b""), "calicoctl-linux-arm64"),
    ],
)
def test_a_bad_download_leaves_the_folder_whole(mirror, source, path, route, cause):
    mirror("3.30.7")
    before = read_tree(mirror.folder)
    source.routes[f"/v3.31.7/{path}"] = route
    assert cause in mirror("3.31.7", status=2).stderr
    assert read_tree(mirror.folder) == before


def test_a_run_for_one_architecture_keeps_the_other(calicogen, mirror, tmp_path):
    mirror("3.31.7", "--arch", "arm64")
    mirror("3.31.7", "--arch", "amd64")
    flags = ("--release", "3.31.7", "--arch", "arm64", "--source", mirror.folder)
    calicogen("calicoctl", *flags, "--dest", tmp_path / "calicoctl")
    assert (tmp_path / "calicoctl").read_bytes() == calicoctl("3.31.7", "arm64")
    assert mirror("3.31.7").stdout.endswith(" 0 changed\n")


def test_the_digests_are_fetched_once_for_all_processors(mirror, source):
    mirror("3.31.7", "--dry-run")
    assert len([path for path in source.requests if path.endswith("/SHA256SUMS")]) == 1


def test_what_the_source_lacks_is_named(mirror, upstream):
    said = mirror("3.29.2", "--dry-run", source=upstream).stderr
    assert "calico-typha.yaml" in said
    assert "calicoctl-linux-amd64" in said
    assert "SHA256SUMS" in mirror("3.29.2", "--arch", "amd64", source=upstream, status=2).stderr
    assert "exact version" in mirror("3.29", status=1).stderr
    assert not mirror.folder.exists()


def test_the_operation_has_the_same_fields(calicogen, source, tmp_path):
    request = {"release": "3.31.7", "source": source.url, "out_dir": str(tmp_path / "mirror")}
    answer = calicogen.call("mirror", **request, arch=["x86_64"], mode="manifest")
    assert set(answer["result"]["files"]) == set(read_tree(tmp_path / "mirror"))
    assert "v3.31.7/calicoctl-linux-amd64" in answer["result"]["files"]
    assert "v3.31.7/calicoctl-linux-arm64" not in answer["result"]["files"]
