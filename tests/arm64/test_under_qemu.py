"""The packages of `cargo xtask dist --arch amd64,arm64`, with their arm64 programs under qemu-user."""

import json
import zipfile

import pytest

from support.ansible import Controller
from support.machine import CACHE, ROOT, need, run
from support.puppet import Node, install_module

DEBIAN = CACHE / "arm64"
QEMU = ("qemu-aarch64", "-L", DEBIAN)
EXAMPLE = ROOT / "examples/cluster.yml"


@pytest.fixture(scope="module")
def binary(dist):
    need(QEMU[0])
    return dist.find("calicogen-*-linux-arm64")


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.yml")), ids=lambda path: path.stem)
@pytest.mark.parametrize("command", ["render", "images", "policy map -o json", "bgp map"])
def test_the_command_answers_as_on_this_machine(binary, calicogen, command, example):
    ours = calicogen(*command.split(), example, status=None)
    theirs = run(*QEMU, binary, *command.split(), example, status=ours.returncode)
    assert (theirs.stdout, theirs.stderr) == (ours.stdout, ours.stderr)
    assert ours.stdout or ours.stderr


def test_the_command_installs_calico_over_tls(binary, calicogen, apiservers, releases):
    cluster = apiservers()
    inventory = json.dumps({"version": "3.29.2", "tiers": {"security": {"order": 10}}})
    flags = ("-", "--mode", "manifest", "--kubeconfig", cluster.kubeconfig)
    run(*QEMU, binary, "install", *flags, "--source", releases.url, stdin=inventory)
    assert cluster.get("crd.projectcalico.org/v1", "Tier", "security")["spec"]["order"] == 10
    calicogen("diff", "-", "--kubeconfig", cluster.kubeconfig, stdin=inventory)


def test_the_wheel_renders_in_an_arm64_python(dist, calicogen, tmp_path):
    zipfile.ZipFile(dist.find("calicogen-*_aarch64.whl")).extractall(tmp_path)
    script = "import sys, calicogen; print(calicogen.to_yaml(sys.stdin.read()), end='')"
    python = (*QEMU, DEBIAN / "usr/bin/python3", "-c", script)
    done = run(*python, stdin=EXAMPLE.read_text(), env={"PYTHONPATH": tmp_path})
    assert done.stdout == calicogen("render", EXAMPLE).stdout


def test_the_gem_carries_that_command(dist, binary, tmp_path):
    run("gem", "unpack", dist.find("calicogen-*-aarch64-linux.gem"), "--target", tmp_path)
    (packed,) = tmp_path.glob("*/libexec/calicogen")
    assert packed.read_bytes() == binary.read_bytes()


def test_one_module_gives_each_node_its_own_command(dist, binary, tmp_path):
    modules = install_module(dist.puppet_module, tmp_path)
    for hardware, wanted in {"aarch64": binary, "x86_64": dist.binary}.items():
        node = Node(tmp_path / hardware, modules, hardware=hardware)
        node.apply("include calicogen")
        assert node.path("/usr/local/bin/calicogen").read_bytes() == wanted.read_bytes()


def test_one_collection_has_a_command_for_each_host(dist, binary, tmp_path):
    find = {"msg": "{{ ['Linux aarch64', 'Linux x86_64'] | map('calicogen.calico.binary') }}"}
    found = Controller(dist, tmp_path).play([{"name": "a", "debug": find}])["a"]["msg"]
    run("cmp", found[0], binary)
    run("cmp", found[1], dist.binary)
