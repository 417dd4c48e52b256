"""The commands that need no network."""

import json

import pytest

from support.layers import read_tree
from support.machine import ROOT

SPEC = """\
# Rack 4
hosts:
  nomad02: {address: 10.90.0.12}  # the old one
  nomad01: {address: 10.90.0.11}
networks:
  cni1: {cidr: 192.168.3.0/24, slots: 8}
"""


@pytest.fixture
def spec(tmp_path):
    path = tmp_path / "my site.yml"
    path.write_text(SPEC)
    return path


def test_render_writes_the_files_at_their_real_paths(calicogen, spec, tmp_path):
    done = calicogen("nomad", "render", spec, "--host", "nomad02", "--out-dir", tmp_path / "out")
    assert "warning[nomad-unpinned]" in done.stderr
    files = read_tree(tmp_path / "out")
    assert sorted(files) == [
        "etc/calicogen/nomad.rules",
        "etc/calicogen/nomad.yml",
        "etc/nomad.d/calicogen.hcl",
        "etc/systemd/system/calicogen-nomad.service",
        "etc/systemd/system/calicogen-nomad.timer",
        "opt/cni/config/cni1.conflist",
    ]
    bridge = json.loads(files["opt/cni/config/cni1.conflist"])["plugins"][1]
    assert (bridge["mtu"], bridge["ipam"]["ranges"][0][0]["rangeStart"]) == (1450, "192.168.3.34")

    answer = calicogen.call("nomad_host", spec=SPEC, host="nomad02")
    answered = {file["path"][1:]: file["content"].encode() for file in answer["result"]["files"]}
    assert answered == files


def test_render_removes_only_its_own_stale_conflists(calicogen, spec, tmp_path):
    render = ("nomad", "render", spec, "--host", "nomad01", "--out-dir", tmp_path)
    calicogen(*render)
    (tmp_path / "opt/cni/config/other.conflist").write_text('{"name": "other"}')
    spec.write_text(SPEC.replace("cni1", "cni2"))
    calicogen(*render)
    assert sorted(read_tree(tmp_path / "opt/cni/config")) == ["cni2.conflist", "other.conflist"]


def test_a_password_makes_an_existing_keepalived_config_private(calicogen, spec, tmp_path):
    config = tmp_path / "etc/keepalived/keepalived.conf"
    config.parent.mkdir(parents=True)
    config.write_text("# from the package\n")
    ingress = "ingress: {vip: 10.90.0.20, password: hunter2, hosts: {in: {address: 10.90.0.21}}}"
    spec.write_text(SPEC + ingress)
    calicogen("nomad", "render", spec, "--host", "in", "--out-dir", tmp_path)
    assert config.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("text", "host", "expected"),
    [
        (SPEC, "nomad2", "did you mean `nomad02`"),
        (SPEC.replace("slots: 8", "slots: 1"), "nomad01", "nomad-network-full"),
        (SPEC.replace("slots", "slost"), "nomad01", "my site.yml:6:32"),
        ("", "nomad01", "the file is empty"),
    ],
)
def test_an_error_writes_nothing(calicogen, spec, tmp_path, text, host, expected):
    spec.write_text(text)
    out = tmp_path / "out"
    assert (
        expected
        in calicogen("nomad", "render", spec, "--host", host, "--out-dir", out, status=1).stderr
    )
    assert not out.exists()


def test_plan_edits_in_place_through_a_link_and_keeps_the_mode(calicogen, spec, tmp_path):
    link = tmp_path / "link.yml"
    link.symlink_to(spec)
    spec.chmod(0o640)
    assert (
        "would pin hosts.nomad02.slot: 1"
        in calicogen("nomad", "plan", link, "--dry-run", status=1).stderr
    )
    assert spec.read_text() == SPEC

    calicogen("nomad", "plan", link)
    assert "  nomad02: {address: 10.90.0.12, slot: 1}  # the old one\n" in spec.read_text()
    assert link.is_symlink()
    assert spec.stat().st_mode & 0o777 == 0o640
    assert calicogen("nomad", "plan", "-", stdin=SPEC).stdout == spec.read_text()
    calicogen("nomad", "plan", link, "--dry-run")


def test_explain_knows_the_codes(calicogen):
    assert "free slots in name order" in " ".join(
        calicogen("explain", "nomad-unpinned").stdout.split()
    )


@pytest.mark.parametrize(
    "example", sorted((ROOT / "examples/nomad").glob("*.yml")), ids=lambda path: path.name
)
def test_the_examples_are_pinned_and_clean(calicogen, example, tmp_path):
    calicogen("nomad", "plan", example, "--dry-run")
    done = calicogen("nomad", "render", example, "--host", "nomad02", "--out-dir", tmp_path)
    assert "warning" not in done.stderr
